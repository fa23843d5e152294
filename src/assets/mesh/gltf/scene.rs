//! This module joins the meshes of a glTF scene into one model, at rest and, if the file has animations, with a rig.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::Mat4;
use gltf::{Primitive, Semantic};

use super::accessor::Accessors;
use super::file::{COMPRESSIONS, GltfFile, items};
use super::material::{MATERIAL_EXTENSIONS, Materials};
use super::nodes::{NodeTree, Placement};
use super::{animation, primitive};
use crate::assets::mesh::geometry::{Bounds, Mesh};
use crate::assets::mesh::material::Appearance;
use crate::assets::mesh::model::{Model, left_out};
use crate::assets::mesh::outline::{ModelOutline, Part};
use crate::assets::mesh::rig::{Binding, Joint, Rig};

/// These extensions are read, or say nothing of how a model looks.
const GEOMETRY_EXTENSIONS: [&str; 5] =
    ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_xmp_json_ld", "KHR_xmp"];
/// A skinned mesh's node is ignored, as the specification says, so a vertex without weights follows this joint.
const STILL_JOINT: usize = 0;

/// Holds the ranges of the rig's joints and morph weights that one placement has.
struct Links {
    /// There is one joint for each instance.
    instances: Range<usize>,
    weights: Range<usize>,
}

struct SceneReader<'a> {
    accessors: Accessors<'a>,
    materials: Materials<'a>,
    rig: Rig,
    /// Each skin has these of the rig's joints.
    skins: Vec<Range<usize>>,
    mesh: Mesh,
    outline: ModelOutline,
}

pub(in crate::assets::mesh) fn read(bytes: &[u8], path: &Path) -> Result<(Model, Appearance), String> {
    let file = GltfFile::open(bytes, path)?;
    let tree = NodeTree::of(&file);
    let placements = tree.placements(&file)?;
    let mut reader = SceneReader {
        accessors: Accessors::new(&file.buffers),
        materials: Materials::new(&file, path),
        rig: Rig { nodes: tree.nodes, order: tree.order, ..Rig::default() },
        skins: Vec::new(),
        mesh: Mesh::default(),
        outline: ModelOutline::default(),
    };
    reader.add_skins(&file)?;
    let links = placements.iter().map(|placement| reader.link(placement)).collect::<Result<Vec<_>, _>>()?;

    let nodes = placements.iter().map(|placement| placement.node);
    let weights = nodes.zip(&links).filter_map(|(node, links)| Some((node?, links.weights.clone()))).collect();
    let mut omissions = Vec::new();
    (reader.outline.animations, reader.rig.animations) =
        animation::read_all(&file, &weights, &mut reader.accessors, &mut omissions).into_iter().unzip();
    reader.outline.animation_seconds = reader.rig.animations.iter().map(|animation| animation.seconds).collect();

    let groups = reader.add_groups(&file);
    let joints = reader.rig.joint_matrices(|_| None);
    for (placement, links) in placements.iter().zip(&links) {
        let name = file.mesh_names[placement.mesh.index()].as_str().unwrap_or_default();
        let group = reader.outline.add_group(name, placement.node.map(|node| groups[&node]));
        for primitive in placement.mesh.primitives().filter(primitive::has_triangles) {
            reader.add_part(&primitive, placement, links, &joints, group)?;
        }
    }

    let SceneReader { materials, rig, mesh, mut outline, .. } = reader;
    let mut appearance = materials.appearance;
    outline.set_materials(&appearance.materials);
    let rig = (!rig.animations.is_empty()).then_some(rig);
    let mut model = Model { mesh, outline: Arc::new(outline), rig, ..Model::default() };
    let mut primitives = placements.iter().flat_map(|placement| placement.mesh.primitives());
    if primitives.any(|primitive| !primitive::has_triangles(&primitive)) {
        model.leave_out_points_and_lines()?;
    }
    name_the_rest(&file, &mut omissions, &mut appearance.omissions);
    model.warnings.extend(left_out(omissions));
    Ok((model, appearance))
}

/// Names what else is not read. What only changes materials matters only to an effect that reads those.
fn name_the_rest(file: &GltfFile, of_scene: &mut Vec<String>, of_materials: &mut Vec<String>) {
    let known = [&GEOMETRY_EXTENSIONS[..], &COMPRESSIONS, &MATERIAL_EXTENSIONS].concat();
    for name in file.extensions.iter().filter(|name| !known.contains(&name.as_str())) {
        match name.as_str() {
            "KHR_lights_punctual" => of_scene.push("its lights".into()),
            _ if name.contains("material") || name.contains("texture") => of_materials.push(name.clone()),
            _ => of_scene.push(name.clone()),
        }
    }
    if !items(&file.lists.cameras).is_empty() {
        of_scene.push("its cameras".into());
    }
    if file.document.scenes().filter(|scene| scene.nodes().len() > 0).count() > 1 {
        of_scene.push("its other scenes".into());
    }
}

impl SceneReader<'_> {
    fn add_joints(&mut self, joints: impl Iterator<Item = Joint>) -> Range<usize> {
        let start = self.rig.joints.len();
        self.rig.joints.extend(joints);
        start..self.rig.joints.len()
    }

    fn add_skins(&mut self, file: &GltfFile) -> Result<(), String> {
        self.rig.joints.push(Joint { node: None, inverse_bind: Mat4::IDENTITY });
        for skin in file.document.skins() {
            let count = skin.joints().len();
            let inverses = match skin.inverse_bind_matrices() {
                Some(accessor) => self.accessors.floats(&accessor, count)?.iter().map(Mat4::from_cols_array).collect(),
                None => vec![Mat4::IDENTITY; count],
            };
            let joint = |(node, inverse_bind): (gltf::Node, Mat4)| Joint { node: Some(node.index()), inverse_bind };
            let joints = self.add_joints(skin.joints().zip(inverses).map(joint));
            self.skins.push(joints);
        }
        Ok(())
    }

    /// Gives a placement its joints and its morph weights.
    fn link(&mut self, placement: &Placement) -> Result<Links, String> {
        let matrices = placement.instancing.matrices(&mut self.accessors)?;
        let instances =
            self.add_joints(matrices.into_iter().map(|inverse_bind| Joint { node: placement.node, inverse_bind }));
        let targets = placement.mesh.primitives().map(|primitive| primitive.morph_targets().len()).max().unwrap_or(0);
        let start = self.rig.weights.len();
        self.rig.weights.extend(placement.morph_weights.iter().copied().chain(std::iter::repeat(0.0)).take(targets));
        Ok(Links { instances, weights: start..start + targets })
    }

    /// Returns the outline's group for each node.
    fn add_groups(&mut self, file: &GltfFile) -> HashMap<usize, usize> {
        let mut groups = HashMap::new();
        for &node in &self.rig.order {
            let parent = self.rig.nodes[node].parent.map(|parent| groups[&parent]);
            groups.insert(node, self.outline.add_group(file.node_names[node].as_str().unwrap_or_default(), parent));
        }
        groups
    }

    /// All instances of a primitive make one part. `joints` has the matrix of each of the rig's joints at rest.
    fn add_part(
        &mut self,
        primitive: &Primitive,
        placement: &Placement,
        links: &Links,
        joints: &[Mat4],
        group: usize,
    ) -> Result<(), String> {
        let is_animated = !self.rig.animations.is_empty();
        let skin = placement.skin.as_ref().filter(|_| primitive.get(&Semantic::Joints(0)).is_some());
        let skin = skin.map(|skin| self.skins[skin.index()].clone());
        let weights = &self.rig.weights[links.weights.clone()];
        let (material, uvs) = self.materials.of(primitive);
        let needs_target = |target: usize| is_animated || weights[target] != 0.0;
        let joint_count = skin.as_ref().map(|skin| skin.len());
        let deformable = primitive::read(primitive, uvs, joint_count, needs_target, &mut self.accessors)?;
        let shaped = deformable.shaped(weights, &joints[skin.clone().unwrap_or_default()]);

        let first_vertex = self.mesh.vertices.len();
        let first_triangle = self.mesh.triangles.len() as u32;
        let own_joints = if skin.is_some() { STILL_JOINT..STILL_JOINT + 1 } else { links.instances.clone() };
        let first_skin_joint = skin.map_or(0, |skin| skin.start as u32);
        for (mut copy, own_joint) in std::iter::repeat_n(shaped, own_joints.len()).zip(own_joints.clone()) {
            copy.transform(joints[own_joint]);
            self.mesh.append(copy);
            if is_animated {
                let binding =
                    Binding { own_joint: own_joint as u32, first_skin_joint, first_weight: links.weights.start as u32 };
                self.rig.bind_pose.add(&deformable, binding)?;
            }
        }
        if self.mesh.vertices.len() == first_vertex {
            return Ok(());
        }
        let first_influence = deformable.influences.first().and_then(|influences| influences.first());
        let anchor = first_influence.map_or(own_joints.start as u32, |influence| first_skin_joint + influence.joint);
        self.rig.anchors.push((deformable.mesh.bounds().centre, anchor));
        self.outline.add_part(Part {
            triangles: first_triangle..self.mesh.triangles.len() as u32,
            material,
            centre: Bounds::of(&self.mesh.vertices[first_vertex..]).centre,
            group: Some(group),
        });
        Ok(())
    }
}
