//! This module holds a mesh in its bind pose, with the joints and morph targets that move each vertex.

use glam::{Mat4, Vec3};
use smallvec::SmallVec;

use super::geometry::{Mesh, Vertex};

/// Says how much one joint moves a vertex. A vertex's weights add up to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// This is what one morph target adds to a vertex, at a weight of 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MorphOffset {
    pub target: u32,
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: [f32; 3],
}

pub type Influences = SmallVec<[Influence; 4]>;

#[derive(Default)]
pub struct Deformable {
    pub mesh: Mesh,
    /// This has an entry for each vertex, or none at all where there is no skin.
    pub influences: Vec<Influences>,
    /// This has an entry for each vertex, or none at all where there are no morph targets.
    pub offsets: Vec<Vec<MorphOffset>>,
    /// The file gave no normals, so each triangle has vertices of its own.
    pub is_flat: bool,
}

impl Deformable {
    /// Returns the mesh as these morph `weights` and then these `joints` shape it.
    pub fn shaped(&self, weights: &[f32], joints: &[Mat4]) -> Mesh {
        let mut mesh = self.mesh.clone();
        for (vertex, offsets) in mesh.vertices.iter_mut().zip(&self.offsets) {
            offsets.iter().for_each(|offset| offset.add_to(vertex, weights[offset.target as usize]));
        }
        if !self.influences.is_empty() {
            let blend = |influences: &Influences| {
                let weighted = influences.iter().map(|influence| joints[influence.joint as usize] * influence.weight);
                weighted.reduce(|sum, matrix| sum + matrix).unwrap_or(Mat4::IDENTITY)
            };
            mesh.transform_each(&self.influences.iter().map(blend).collect::<Vec<_>>());
        }
        if self.is_flat {
            mesh.generate_normals();
        }
        mesh
    }
}

impl MorphOffset {
    fn add_to(&self, vertex: &mut Vertex, weight: f32) {
        let add = |vector: &mut [f32], offset| {
            (Vec3::from_slice(vector) + weight * Vec3::from(offset)).write_to_slice(vector);
        };
        add(&mut vertex.position, self.position);
        add(&mut vertex.normal, self.normal);
        add(&mut vertex.tangent, self.tangent);
    }
}
