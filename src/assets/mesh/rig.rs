//! This module works out where an animation puts a model's joints. The GPU then moves the vertices by those.
//!
//! A mesh without a skin has one joint, which is its node, so skins and rigid parts are posed alike.

use glam::{Mat4, Quat, Vec3};

use super::animation::{Animation, Target};
use super::deformable::{Deformable, Influence, MorphOffset};
use super::geometry::Vertex;

/// A small file can repeat a mesh's joints and morph targets through many nodes.
const MAX_LINKS: usize = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub struct NodeTransform {
    pub scale: Vec3,
    pub rotation: Quat,
    pub translation: Vec3,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub parent: Option<usize>,
    pub rest: NodeTransform,
    /// A file may give a matrix that no `rest` stands for exactly.
    pub rest_matrix: Mat4,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Without a node, the joint stands still.
    pub node: Option<usize>,
    /// This takes a vertex into the node's space.
    pub inverse_bind: Mat4,
}

/// Says what moves one copy of a mesh, as indices into the whole model's joints and morph weights.
#[derive(Clone, Copy)]
pub struct Binding {
    /// This moves each vertex that no joint of a skin does.
    pub own_joint: u32,
    pub first_skin_joint: u32,
    pub first_weight: u32,
}

/// Holds what the GPU needs of each vertex.
#[derive(Default)]
pub struct BindPose {
    pub vertices: Vec<Vertex>,
    /// Each vertex's influences and offsets end at these indices, and start where those of the one before end.
    pub ends: Vec<[u32; 2]>,
    pub influences: Vec<Influence>,
    pub offsets: Vec<MorphOffset>,
}

#[derive(Default)]
pub struct Rig {
    pub bind_pose: BindPose,
    pub joints: Vec<Joint>,
    /// The morph targets have these weights while no channel moves them.
    pub weights: Vec<f32>,
    pub(super) nodes: Vec<Node>,
    /// This lists each node after its parent.
    pub(super) order: Vec<usize>,
    pub(super) animations: Vec<Animation>,
    /// Each part's centre is this point, moved by this joint.
    pub(super) anchors: Vec<(Vec3, u32)>,
    /// This moves the whole model.
    pub(super) placement: Mat4,
}

pub struct Pose {
    pub joints: Vec<Mat4>,
    pub weights: Vec<f32>,
}

impl Rig {
    /// An animation repeats from time 0.
    pub fn pose(&self, animation: usize, time: f64) -> Pose {
        let animation = &self.animations[animation];
        let time = if animation.seconds > 0.0 { time.rem_euclid(animation.seconds.into()) as f32 } else { 0.0 };
        let mut weights = self.weights.clone();
        let mut moved: Vec<Option<NodeTransform>> = vec![None; self.nodes.len()];
        for channel in &animation.channels {
            match channel.target {
                Target::Translation { node } => {
                    moved[node].get_or_insert(self.nodes[node].rest).translation = channel.vector(time)
                }
                Target::Rotation { node } => {
                    moved[node].get_or_insert(self.nodes[node].rest).rotation = channel.rotation(time)
                }
                Target::Scale { node } => moved[node].get_or_insert(self.nodes[node].rest).scale = channel.vector(time),
                Target::Weights(ref range) => channel.sample(time, &mut weights[range.clone()]),
            }
        }
        Pose { joints: self.joint_matrices(|node| moved[node]), weights }
    }

    /// `moved` gives the transform of each node that is not at rest.
    pub(super) fn joint_matrices(&self, moved: impl Fn(usize) -> Option<NodeTransform>) -> Vec<Mat4> {
        let mut worlds = vec![self.placement; self.nodes.len()];
        for &index in &self.order {
            let node = &self.nodes[index];
            let local = moved(index).map_or(node.rest_matrix, |NodeTransform { scale, rotation, translation }| {
                Mat4::from_scale_rotation_translation(scale, rotation, translation)
            });
            worlds[index] = node.parent.map_or(self.placement, |parent| worlds[parent]) * local;
        }
        let matrix = |joint: &Joint| joint.node.map_or(self.placement, |node| worlds[node]) * joint.inverse_bind;
        self.joints.iter().map(matrix).collect()
    }

    pub fn centre_of(&self, part: usize, pose: &Pose) -> Vec3 {
        let (point, joint) = self.anchors[part];
        pose.joints[joint as usize].transform_point3(point)
    }
}

impl BindPose {
    pub(super) fn add(&mut self, mesh: &Deformable, binding: Binding) -> Result<(), String> {
        self.vertices.extend(&mesh.mesh.vertices);
        for index in 0..mesh.mesh.vertices.len() {
            match mesh.influences.get(index).filter(|influences| !influences.is_empty()) {
                Some(influences) => self.influences.extend(
                    influences.iter().map(|it| Influence { joint: binding.first_skin_joint + it.joint, ..*it }),
                ),
                None => self.influences.push(Influence { joint: binding.own_joint, weight: 1.0 }),
            }
            let offsets = mesh.offsets.get(index).into_iter().flatten();
            self.offsets.extend(offsets.map(|it| MorphOffset { target: binding.first_weight + it.target, ..*it }));
            self.ends.push([self.influences.len() as u32, self.offsets.len() as u32]);
            check_links(self.influences.len() + self.offsets.len())?;
        }
        Ok(())
    }
}

/// Refuses more than the limit of joint weights and morph offsets.
pub fn check_links(count: usize) -> Result<(), String> {
    if count > MAX_LINKS {
        return Err(format!("it has more than the limit of {MAX_LINKS} joint weights and morph offsets"));
    }
    Ok(())
}
