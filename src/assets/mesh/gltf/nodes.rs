//! This module finds the tree of a glTF file's nodes, and each use of a mesh in its scene.

use glam::{Mat4, Vec3};
use gltf::{Accessor, Primitive, Semantic, Skin};

use super::accessor::Accessors;
use super::file::GltfFile;
use crate::assets::mesh::animation::unit_rotation;
use crate::assets::mesh::rig::{Node, NodeTransform};

const MAX_VERTICES: usize = 16 << 20;

pub struct NodeTree {
    pub nodes: Vec<Node>,
    /// This lists each node after its parent. One that only a cycle leads to is left out.
    pub order: Vec<usize>,
    is_drawn: Vec<bool>,
}

/// Describes one use of a mesh.
pub struct Placement<'a> {
    pub mesh: gltf::Mesh<'a>,
    pub node: Option<usize>,
    pub morph_weights: &'a [f32],
    pub skin: Option<Skin<'a>>,
    pub instancing: Instancing<'a>,
}

/// Holds the accessors of `EXT_mesh_gpu_instancing`. A node with none of them draws its mesh once.
#[derive(Default)]
pub struct Instancing<'a> {
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl NodeTree {
    pub fn of(file: &GltfFile) -> Self {
        let document = &file.document;
        let count = document.nodes().len();
        let mut is_child = vec![false; count];
        for child in document.nodes().flat_map(|node| node.children()) {
            is_child[child.index()] = true;
        }
        // Nodes outside the scene are visited last, since a skin may have its joints there.
        let outside = document.nodes().filter(|node| !is_child[node.index()]);
        let mut waiting: Vec<_> = outside.map(|node| (node, None, false)).collect();
        let scene = document.default_scene().or(document.scenes().next());
        waiting.extend(scene.into_iter().flat_map(|scene| scene.nodes()).map(|node| (node, None, true)));
        let nodes = document.nodes().map(at_rest).collect();
        let mut tree = Self { nodes, order: Vec::new(), is_drawn: vec![false; count] };
        let mut is_visited = vec![false; count];
        while let Some((node, parent, is_parent_drawn)) = waiting.pop() {
            let index = node.index();
            if !std::mem::replace(&mut is_visited[index], true) {
                let is_hidden = file.node_extensions[index]["KHR_node_visibility"]["visible"] == false;
                let is_drawn = is_parent_drawn && !is_hidden;
                tree.nodes[index].parent = parent;
                tree.is_drawn[index] = is_drawn;
                tree.order.push(index);
                waiting.extend(node.children().map(|child| (child, Some(index), is_drawn)));
            }
        }
        tree
    }

    /// A file with no scene is a library of meshes, and each is drawn as it is.
    pub fn placements<'a>(&self, file: &'a GltfFile) -> Result<Vec<Placement<'a>>, String> {
        let bare = |mesh: gltf::Mesh<'a>| Placement {
            morph_weights: mesh.weights().unwrap_or_default(),
            mesh,
            node: None,
            skin: None,
            instancing: Instancing::default(),
        };
        let place = |node: gltf::Node<'a>| {
            let bare = bare(node.mesh().filter(|_| self.is_drawn[node.index()])?);
            Some(Placement {
                node: Some(node.index()),
                morph_weights: node.weights().unwrap_or(bare.morph_weights),
                skin: node.skin(),
                instancing: Instancing::of(&node, file),
                ..bare
            })
        };
        let placements: Vec<_> = match file.document.scenes().len() {
            0 => file.document.meshes().map(bare).collect(),
            _ => file.document.nodes().filter_map(place).collect(),
        };
        check_size(&placements)?;
        Ok(placements)
    }
}

fn at_rest(node: gltf::Node) -> Node {
    let (translation, rotation, scale) = node.transform().decomposed();
    let rest =
        NodeTransform { scale: scale.into(), rotation: unit_rotation(rotation), translation: translation.into() };
    Node { parent: None, rest, rest_matrix: Mat4::from_cols_array_2d(&node.transform().matrix()) }
}

fn check_size(placements: &[Placement]) -> Result<(), String> {
    let size = |primitive: Primitive| {
        let vertices = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        let triangles = primitive.indices().map_or(0, |indices| indices.count() / 3);
        vertices.max(triangles).max(primitive.morph_targets().len()).max(1)
    };
    let mut total = 0_usize;
    for placement in placements {
        let once = placement.mesh.primitives().map(size).fold(0, usize::saturating_add).max(1);
        total = total.saturating_add(once.saturating_mul(placement.instancing.count().max(1)));
        if total > MAX_VERTICES {
            return Err(format!("it has more than the limit of {MAX_VERTICES} vertices or triangles"));
        }
    }
    Ok(())
}

impl<'a> Instancing<'a> {
    fn of(node: &gltf::Node, file: &'a GltfFile) -> Self {
        let attributes = &file.node_extensions[node.index()]["EXT_mesh_gpu_instancing"]["attributes"];
        let accessor = |name: &str| file.accessor(&attributes[name]);
        Self { translations: accessor("TRANSLATION"), rotations: accessor("ROTATION"), scales: accessor("SCALE") }
    }

    fn count(&self) -> usize {
        [&self.translations, &self.rotations, &self.scales].into_iter().flatten().next().map_or(1, Accessor::count)
    }

    pub fn matrices(&self, accessors: &mut Accessors) -> Result<Vec<Mat4>, String> {
        let count = self.count();
        let translations = self.translations.as_ref().map(|all| accessors.floats::<3>(all, count)).transpose()?;
        let rotations = self.rotations.as_ref().map(|all| accessors.floats::<4>(all, count)).transpose()?;
        let scales = self.scales.as_ref().map(|all| accessors.floats::<3>(all, count)).transpose()?;
        let matrix = |index: usize| {
            Mat4::from_scale_rotation_translation(
                scales.as_ref().map_or(Vec3::ONE, |all| all[index].into()),
                rotations.as_ref().map_or(glam::Quat::IDENTITY, |all| unit_rotation(all[index])),
                translations.as_ref().map_or(Vec3::ZERO, |all| all[index].into()),
            )
        };
        Ok((0..count).map(matrix).collect())
    }
}
