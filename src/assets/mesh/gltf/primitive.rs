//! This module reads one glTF primitive as triangles, in the pose that its morph weights and its joints give it.

use glam::{Affine2, Mat4, Vec2};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::Accessors;
use super::error::damaged;
use super::file::GltfFile;
use crate::assets::mesh::{Mesh, Vertex};

pub struct Pose<'a> {
    pub morph_weights: &'a [f32],
    /// Each moves a vertex from the bind pose into the scene. A mesh with no skin has none.
    pub joints: &'a [Mat4],
}

pub fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

pub fn read(primitive: &Primitive, pose: &Pose, file: &GltfFile, accessors: &mut Accessors) -> Result<Mesh, String> {
    // The specification says to skip a primitive that has no positions.
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(Mesh::default()) };
    let count = positions.count();
    let mut mesh = Mesh {
        vertices: accessors.floats(&positions, count)?.into_iter().map(Vertex::at).collect(),
        triangles: triangles(primitive, count, accessors)?,
        warnings: Vec::new(),
    };
    if let Some(uvs) = primitive.get(&Semantic::TexCoords(0)) {
        let is_quantised = file.is_quantised && uvs.data_type() != DataType::F32;
        let material = primitive.material().index().filter(|_| is_quantised).map(|index| &file.materials[index]);
        let transform = material.and_then(texture_transform).unwrap_or_default();
        update(&mut mesh, &uvs, accessors, |vertex, uv| vertex.uv = transform.transform_point2(uv.into()).into())?;
    }
    match primitive.get(&Semantic::Colors(0)) {
        Some(colors) if colors.dimensions() == Dimensions::Vec3 => {
            update(&mut mesh, &colors, accessors, |vertex, [red, green, blue]| vertex.color = [red, green, blue, 1.0])?
        }
        Some(colors) => update(&mut mesh, &colors, accessors, |vertex, color| vertex.color = color)?,
        None => {}
    }
    let normals = primitive.get(&Semantic::Normals);
    if let Some(normals) = &normals {
        update(&mut mesh, normals, accessors, |vertex, normal| vertex.normal = normal)?;
    }
    let tangents = primitive.get(&Semantic::Tangents).filter(|_| normals.is_some());
    if let Some(tangents) = &tangents {
        update(&mut mesh, tangents, accessors, |vertex, tangent| vertex.tangent = tangent)?;
    }
    morph(&mut mesh, primitive, pose.morph_weights, accessors)?;
    if !pose.joints.is_empty() {
        let matrices = skin_matrices(primitive, count, pose.joints, accessors)?;
        mesh.transform_each(&matrices);
    }
    if normals.is_none() {
        mesh.unweld();
        mesh.generate_normals();
    }
    if tangents.is_none() {
        mesh.generate_tangents();
    }
    Ok(mesh)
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

fn morph(mesh: &mut Mesh, primitive: &Primitive, weights: &[f32], accessors: &mut Accessors) -> Result<(), String> {
    for (target, &weight) in primitive.morph_targets().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        let displace = |vector: &mut [f32], offset: [f32; 3]| {
            vector.iter_mut().zip(offset).for_each(|(component, offset)| *component += weight * offset)
        };
        if let Some(offsets) = target.positions() {
            update(mesh, &offsets, accessors, |vertex, offset| displace(&mut vertex.position, offset))?;
        }
        if let Some(offsets) = target.normals() {
            update(mesh, &offsets, accessors, |vertex, offset| displace(&mut vertex.normal, offset))?;
        }
        if let Some(offsets) = target.tangents() {
            update(mesh, &offsets, accessors, |vertex, offset| displace(&mut vertex.tangent, offset))?;
        }
    }
    Ok(())
}

/// Returns the weighted mean of each vertex's joints. A vertex with no weights stays where it is.
fn skin_matrices(
    primitive: &Primitive,
    count: usize,
    joints: &[Mat4],
    accessors: &mut Accessors,
) -> Result<Vec<Mat4>, String> {
    let mut sums = vec![Mat4::ZERO; count];
    let sets = (0..).map_while(|set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set))));
    for (indices, weights) in sets {
        let indices = accessors.floats::<4>(&indices, count)?;
        let weights = accessors.floats::<4>(&weights, count)?;
        for ((sum, indices), weights) in sums.iter_mut().zip(indices).zip(weights) {
            for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                let joint =
                    joints.get(index as usize).ok_or_else(|| damaged(format!("a skin has no joint {index}")))?;
                *sum += *joint * weight;
            }
        }
    }
    // Each joint's matrix ends in 1, so the last element of a sum is the total of its weights.
    Ok(sums.into_iter().map(|sum| if sum.w_axis.w > 0.0 { sum / sum.w_axis.w } else { Mat4::IDENTITY }).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u64>,
}

/// Quantised uvs get their true range from the `KHR_texture_transform` of the textures that use them.
/// The base colour's is preferred, since each texture may add a transform of its own.
fn texture_transform(material: &Value) -> Option<Affine2> {
    let mut waiting = vec![material, &material["pbrMetallicRoughness"]["baseColorTexture"]];
    while let Some(value) = waiting.pop() {
        if let Ok(found) = TextureTransform::deserialize(&value["extensions"]["KHR_texture_transform"])
            && found.tex_coord.or(value["texCoord"].as_u64()).unwrap_or(0) == 0
        {
            let scale = found.scale.map_or(Vec2::ONE, Vec2::from);
            let offset = found.offset.map_or(Vec2::ZERO, Vec2::from);
            return Some(Affine2::from_scale_angle_translation(scale, -found.rotation.unwrap_or(0.0), offset));
        }
        waiting.extend(value.as_object().into_iter().flat_map(|members| members.values()));
    }
    None
}
