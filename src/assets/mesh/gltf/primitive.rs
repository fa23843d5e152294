//! This module reads one glTF primitive as triangles in their bind pose, with its joints and morph targets.

use glam::{Affine2, Vec3};
use gltf::accessor::Dimensions;
use gltf::mesh::{Mode, MorphTarget};
use gltf::{Accessor, Primitive, Semantic};

use super::accessor::Accessors;
use super::error::damaged;
use crate::assets::mesh::deformable::{Deformable, Influence, Influences, MorphOffset};
use crate::assets::mesh::geometry::{Mesh, Vertex};
use crate::assets::mesh::rig::check_links;

/// Says how a primitive's uvs are read.
#[derive(Clone, Copy)]
pub struct UvSets {
    /// This gives a quantised first set its true range.
    pub first_transform: Affine2,
    /// This is the number of the set that becomes `uv2`.
    pub second: u32,
}

pub fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

/// `joint_count` is that of its skin, if it has one. `needs_target` tells by its index whether a morph target is read.
pub fn read(
    primitive: &Primitive,
    uvs: UvSets,
    joint_count: Option<usize>,
    needs_target: impl Fn(usize) -> bool,
    accessors: &mut Accessors,
) -> Result<Deformable, String> {
    // The specification says to skip a primitive that has no positions.
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(Deformable::default()) };
    let count = positions.count();
    let mut mesh = Mesh {
        vertices: accessors.floats(&positions, count)?.into_iter().map(Vertex::at).collect(),
        triangles: triangles(primitive, count, accessors)?,
    };
    read_uvs_and_colors(&mut mesh, primitive, uvs, accessors)?;
    let normals = primitive.get(&Semantic::Normals);
    // Each vertex of the mesh is a copy of the file's vertex with this index.
    let originals: Vec<u32> = if let Some(normals) = &normals {
        update(&mut mesh, normals, accessors, |vertex, normal| vertex.normal = normal)?;
        (0..count as u32).collect()
    } else {
        let corners = mesh.triangles.as_flattened().into();
        mesh.unweld();
        mesh.generate_normals();
        corners
    };
    match primitive.get(&Semantic::Tangents).filter(|_| normals.is_some()) {
        Some(tangents) => update(&mut mesh, &tangents, accessors, |vertex, tangent| vertex.tangent = tangent)?,
        None => mesh.generate_tangents(),
    }
    let mut deformable = Deformable { mesh, is_flat: normals.is_none(), ..Deformable::default() };
    if let Some(joint_count) = joint_count {
        let influences = influences(primitive, count, joint_count, accessors)?;
        deformable.influences = originals.iter().map(|&index| influences[index as usize].clone()).collect();
    }
    let mut offset_count = 0;
    for (index, target) in primitive.morph_targets().enumerate().filter(|(index, _)| needs_target(*index)) {
        let offsets = morph_offsets(&deformable, &target, count, &originals, accessors)?;
        deformable.offsets.resize(originals.len(), Vec::new());
        for (all, offset) in deformable.offsets.iter_mut().zip(offsets).filter(|(_, offset)| *offset != [[0.0; 3]; 3]) {
            let [position, normal, tangent] = offset;
            all.push(MorphOffset { target: index as u32, position, normal, tangent });
            offset_count += 1;
        }
        // Flat normals are worked out for every corner of every target.
        check_links(if deformable.is_flat { (index + 1) * originals.len() } else { offset_count })?;
    }
    Ok(deformable)
}

fn read_uvs_and_colors(
    mesh: &mut Mesh,
    primitive: &Primitive,
    sets: UvSets,
    accessors: &mut Accessors,
) -> Result<(), String> {
    if let Some(uvs) = primitive.get(&Semantic::TexCoords(0)) {
        let transform = sets.first_transform;
        update(mesh, &uvs, accessors, |vertex, uv| vertex.uv = transform.transform_point2(uv.into()).into())?;
    }
    if let Some(uvs) = primitive.get(&Semantic::TexCoords(sets.second)) {
        update(mesh, &uvs, accessors, |vertex, uv| vertex.uv2 = uv)?;
    }
    match primitive.get(&Semantic::Colors(0)) {
        Some(colors) if colors.dimensions() == Dimensions::Vec3 => {
            update(mesh, &colors, accessors, |vertex, [red, green, blue]| vertex.color = [red, green, blue, 1.0])
        }
        Some(colors) => update(mesh, &colors, accessors, |vertex, color| vertex.color = color),
        None => Ok(()),
    }
}

fn triangles(primitive: &Primitive, vertex_count: usize, accessors: &mut Accessors) -> Result<Vec<[u32; 3]>, String> {
    let indices = match primitive.indices() {
        Some(indices) => accessors.indices(&indices)?,
        None => (0..vertex_count as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
        return Err(damaged(format!("a mesh of {vertex_count} vertices has the index {index}")));
    }
    let threes = indices.array_windows();
    Ok(match primitive.mode() {
        Mode::TriangleStrip => {
            threes.enumerate().map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
        }
        Mode::TriangleFan => threes.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.into(),
    })
}

/// Calls `change` with each vertex and its element of `accessor`.
fn update<const N: usize>(
    mesh: &mut Mesh,
    accessor: &Accessor,
    accessors: &mut Accessors,
    change: impl Fn(&mut Vertex, [f32; N]),
) -> Result<(), String> {
    let elements = accessors.floats(accessor, mesh.vertices.len())?;
    mesh.vertices.iter_mut().zip(elements).for_each(|(vertex, element)| change(vertex, element));
    Ok(())
}

/// Returns what `target` adds to the position, the normal and the tangent of each vertex. The file has `count`
/// vertices, of which the mesh has the `originals`.
fn morph_offsets(
    deformable: &Deformable,
    target: &MorphTarget,
    count: usize,
    originals: &[u32],
    accessors: &mut Accessors,
) -> Result<Vec<[[f32; 3]; 3]>, String> {
    let given = [target.positions(), target.normals(), target.tangents()];
    if given.iter().all(Option::is_none) {
        return Ok(Vec::new());
    }
    let mut offsets = vec![[[0.0; 3]; 3]; originals.len()];
    for (attribute, accessor) in given.iter().enumerate() {
        let Some(accessor) = accessor else { continue };
        let vectors = accessors.floats::<3>(accessor, count)?;
        offsets.iter_mut().zip(originals).for_each(|(offset, &index)| offset[attribute] = vectors[index as usize]);
    }
    // The specification asks for flat normals of each target.
    if deformable.is_flat {
        let mut morphed = deformable.mesh.clone();
        for (vertex, [position, ..]) in morphed.vertices.iter_mut().zip(&offsets) {
            vertex.position = (Vec3::from(vertex.position) + Vec3::from(*position)).into();
        }
        morphed.generate_normals();
        for ((before, after), [_, normal, _]) in deformable.mesh.vertices.iter().zip(morphed.vertices).zip(&mut offsets)
        {
            *normal = (Vec3::from(after.normal) - Vec3::from(before.normal)).into();
        }
    }
    Ok(offsets)
}

/// Returns the joints of each vertex that have any weight.
fn influences(
    primitive: &Primitive,
    count: usize,
    joint_count: usize,
    accessors: &mut Accessors,
) -> Result<Vec<Influences>, String> {
    let mut all = vec![Influences::new(); count];
    let sets = (0..).map_while(|set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set))));
    for (set, (joints, weights)) in (1..).zip(sets) {
        check_links(set * 4 * count)?;
        let joints = accessors.floats::<4>(&joints, count)?;
        let weights = accessors.floats::<4>(&weights, count)?;
        for ((influences, joints), weights) in all.iter_mut().zip(joints).zip(weights) {
            for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                if joint as usize >= joint_count {
                    return Err(damaged(format!("a skin has no joint {joint}")));
                }
                influences.push(Influence { joint: joint as u32, weight });
            }
        }
    }
    for influences in &mut all {
        let total: f32 = influences.iter().map(|influence| influence.weight).sum();
        influences.iter_mut().for_each(|influence| influence.weight /= total);
    }
    Ok(all)
}
