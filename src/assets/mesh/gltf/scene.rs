//! This module joins the meshes of a glTF scene, each where its node or its skin puts it when no animation plays.

use std::path::Path;

use glam::{Mat4, Quat, Vec3};
use gltf::{Accessor, Node, Primitive, Semantic, Skin};

use super::accessor::Accessors;
use super::file::GltfFile;
use super::primitive::{self, Pose};
use crate::assets::mesh::Mesh;

const MAX_VERTICES: usize = 16 << 20;

/// Describes one use of a mesh.
struct Placement<'a> {
    mesh: gltf::Mesh<'a>,
    matrix: Mat4,
    morph_weights: Option<&'a [f32]>,
    skin: Option<Skin<'a>>,
    instancing: Instancing<'a>,
}

/// Holds the accessors of `EXT_mesh_gpu_instancing`. A node with none of them draws its mesh once.
#[derive(Default)]
struct Instancing<'a> {
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

/// Says where a node is, after all of its parents' transforms.
#[derive(Clone, Copy)]
struct WorldTransform {
    matrix: Mat4,
    is_drawn: bool,
}

pub fn read(bytes: &[u8], path: &Path) -> Result<Mesh, String> {
    let file = GltfFile::open(bytes, path)?;
    let worlds = locate_nodes(&file);
    let placements = placements(&file, &worlds);
    check_size(&placements)?;
    let mut accessors = Accessors::new(&file.buffers);
    let skins = file.document.skins().map(|skin| joint_matrices(&skin, &worlds, &mut accessors));
    let skins = skins.collect::<Result<Vec<_>, _>>()?;
    let mut whole = Mesh::default();
    for placement in &placements {
        let instances = placement.instancing.matrices(&mut accessors)?;
        let morph_weights = placement.morph_weights.or(placement.mesh.weights()).unwrap_or_default();
        for primitive in placement.mesh.primitives().filter(primitive::has_triangles) {
            // The joints alone place a skinned mesh: the specification says to ignore its node's transform.
            let (joints, matrix) = match &placement.skin {
                Some(skin) if primitive.get(&Semantic::Joints(0)).is_some() => {
                    (&skins[skin.index()][..], Mat4::IDENTITY)
                }
                _ => (&[][..], placement.matrix),
            };
            let part = primitive::read(&primitive, &Pose { morph_weights, joints }, &file, &mut accessors)?;
            for (mut copy, instance) in std::iter::repeat_n(part, instances.len()).zip(&instances) {
                copy.transform(matrix * *instance);
                whole.append(copy);
            }
        }
    }
    let mut primitives = placements.iter().flat_map(|placement| placement.mesh.primitives());
    if primitives.any(|primitive| !primitive::has_triangles(&primitive)) {
        whole.leave_out_points_and_lines()?;
    }
    Ok(whole)
}

/// Returns an entry for each node. It is `None` for one that only a cycle leads to.
fn locate_nodes(file: &GltfFile) -> Vec<Option<WorldTransform>> {
    let document = &file.document;
    let mut is_child = vec![false; document.nodes().len()];
    for child in document.nodes().flat_map(|node| node.children()) {
        is_child[child.index()] = true;
    }
    let root = |is_drawn| move |node| (node, WorldTransform { matrix: Mat4::IDENTITY, is_drawn });
    // Nodes outside the scene are visited last, since a skin may have its joints there.
    let mut waiting: Vec<_> = document.nodes().filter(|node| !is_child[node.index()]).map(root(false)).collect();
    let scene = document.default_scene().or(document.scenes().next());
    waiting.extend(scene.into_iter().flat_map(|scene| scene.nodes()).map(root(true)));
    let mut worlds = vec![None; is_child.len()];
    while let Some((node, parent)) = waiting.pop() {
        if worlds[node.index()].is_none() {
            let is_hidden = file.node_extensions[node.index()]["KHR_node_visibility"]["visible"] == false;
            let matrix = parent.matrix * Mat4::from_cols_array_2d(&node.transform().matrix());
            let world = WorldTransform { matrix, is_drawn: parent.is_drawn && !is_hidden };
            worlds[node.index()] = Some(world);
            waiting.extend(node.children().map(|child| (child, world)));
        }
    }
    worlds
}

/// A file with no scene is a library of meshes, and each is drawn as it is.
fn placements<'a>(file: &'a GltfFile, worlds: &[Option<WorldTransform>]) -> Vec<Placement<'a>> {
    let bare = |mesh| Placement {
        mesh,
        matrix: Mat4::IDENTITY,
        morph_weights: None,
        skin: None,
        instancing: Instancing::default(),
    };
    if file.document.scenes().len() == 0 {
        return file.document.meshes().map(bare).collect();
    }
    let place = |node: Node<'a>| {
        Some(Placement {
            mesh: node.mesh()?,
            matrix: worlds[node.index()].filter(|world| world.is_drawn)?.matrix,
            morph_weights: node.weights(),
            skin: node.skin(),
            instancing: Instancing::of(&node, file),
        })
    };
    file.document.nodes().filter_map(place).collect()
}

fn check_size(placements: &[Placement]) -> Result<(), String> {
    let size = |primitive: Primitive| {
        let vertices = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        let triangles = primitive.indices().map_or(0, |indices| indices.count() / 3);
        vertices.max(triangles).max(1)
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

fn joint_matrices(
    skin: &Skin,
    worlds: &[Option<WorldTransform>],
    accessors: &mut Accessors,
) -> Result<Vec<Mat4>, String> {
    let world_matrix = |joint: Node| worlds[joint.index()].map_or(Mat4::IDENTITY, |world| world.matrix);
    let mut matrices: Vec<Mat4> = skin.joints().map(world_matrix).collect();
    if let Some(accessor) = skin.inverse_bind_matrices() {
        let inverses = accessors.floats(&accessor, matrices.len())?;
        for (matrix, inverse) in matrices.iter_mut().zip(inverses) {
            *matrix *= Mat4::from_cols_array(&inverse);
        }
    }
    Ok(matrices)
}

impl<'a> Instancing<'a> {
    fn of(node: &Node, file: &'a GltfFile) -> Self {
        let attributes = &file.node_extensions[node.index()]["EXT_mesh_gpu_instancing"]["attributes"];
        let accessor = |name: &str| file.document.accessors().nth(attributes[name].as_u64()? as usize);
        Self { translations: accessor("TRANSLATION"), rotations: accessor("ROTATION"), scales: accessor("SCALE") }
    }

    fn count(&self) -> usize {
        [&self.translations, &self.rotations, &self.scales].into_iter().flatten().next().map_or(1, Accessor::count)
    }

    fn matrices(&self, accessors: &mut Accessors) -> Result<Vec<Mat4>, String> {
        let count = self.count();
        let translations = self.translations.as_ref().map(|all| accessors.floats::<3>(all, count)).transpose()?;
        let rotations = self.rotations.as_ref().map(|all| accessors.floats::<4>(all, count)).transpose()?;
        let scales = self.scales.as_ref().map(|all| accessors.floats::<3>(all, count)).transpose()?;
        let matrix = |index: usize| {
            Mat4::from_scale_rotation_translation(
                scales.as_ref().map_or(Vec3::ONE, |all| all[index].into()),
                rotations.as_ref().map_or(Quat::IDENTITY, |all| Quat::from_array(all[index]).normalize()),
                translations.as_ref().map_or(Vec3::ZERO, |all| all[index].into()),
            )
        };
        Ok((0..count).map(matrix).collect())
    }
}
