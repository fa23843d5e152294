//! glTF and OBJ files, each as one mesh. Materials and animation are left out.

use std::collections::HashSet;
use std::path::Path;

use glam::Mat4;
use gltf::mesh::Mode;

use super::mesh::{Mesh, Vertex};
use crate::effect::plain;
use crate::source::disk;

const MAX_VERTICES: usize = 16 << 20;
/// These change how geometry is stored. Other extensions concern things that we do not read.
const UNREADABLE: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];

pub fn load(path: &Path, fit: bool) -> Result<Mesh, String> {
    let bytes = || disk::read_up_to(path, super::MAX_FILE_BYTES).map_err(|error| disk::reason(&error));
    let mut mesh = match ["obj", "gltf", "glb"].map(|ending| disk::has_ending(path, ending)) {
        [true, ..] => obj(&encoding_rs::UTF_8.decode(&bytes()?).0)?,
        [_, true, _] => gltf(encoding_rs::UTF_8.decode(&bytes()?).0.as_bytes(), path)?,
        [.., true] => gltf(&bytes()?, path)?,
        _ => return Err("a mesh must be a .glb, .gltf or .obj file".into()),
    };
    if mesh.triangles.is_empty() {
        return Err("it holds no triangles".into());
    }
    if fit {
        mesh.fit();
    }
    Ok(mesh)
}

fn obj(text: &str) -> Result<Mesh, String> {
    let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, |_| Ok(Default::default()));
    let mut whole = Mesh::default();
    for tobj::Model { mesh, .. } in loaded.map_err(|error| format!("the OBJ file is damaged: {error}"))?.0 {
        let mut part = Mesh {
            vertices: mesh.positions.as_chunks().0.iter().copied().map(Vertex::at).collect(),
            triangles: mesh.indices.as_chunks().0.into(),
        };
        fill(&mut part, Some(mesh.texcoords.as_chunks().0), |vertex, &[u, v]| vertex.uv = [u, 1.0 - v]);
        fill(&mut part, Some(mesh.vertex_color.as_chunks().0), |vertex, &[red, green, blue]| {
            vertex.color = [red, green, blue, 1.0]
        });
        fill(&mut part, Some(mesh.normals.as_chunks().0), |vertex, &normal| vertex.normal = normal);
        if mesh.normals.len() != mesh.positions.len() {
            part.generate_normals();
        }
        part.generate_tangents();
        whole.append(part);
    }
    Ok(whole)
}

/// Returns whether there were any `values`.
fn fill<T>(mesh: &mut Mesh, values: Option<impl IntoIterator<Item = T>>, set: impl Fn(&mut Vertex, T)) -> bool {
    values.map(|values| mesh.vertices.iter_mut().zip(values).for_each(|(vertex, value)| set(vertex, value))).is_some()
}

fn gltf(bytes: &[u8], path: &Path) -> Result<Mesh, String> {
    let damaged = |error: gltf::Error| format!("the glTF file is damaged: {}", plain(&error.to_string()));
    let gltf::Gltf { document, mut blob } = gltf::Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut json = document.into_json();
    if let Some(needed) = json.extensions_required.drain(..).find(|name| UNREADABLE.contains(&&**name)) {
        return Err(format!("it needs {needed}; export it without compression"));
    }
    (json.materials, json.textures, json.animations) = Default::default();
    json.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).for_each(|primitive| primitive.material = None);
    let document = gltf::Document::from_json(json).map_err(damaged)?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
            disk::read_up_to(&path.with_file_name(&*name), super::MAX_FILE_BYTES)
                .map_err(|error| format!("its buffer `{name}`: {}", disk::reason(&error)))
        }
        source => gltf::buffer::Data::from_source_and_blob(source, Some(Path::new("")), &mut blob)
            .map(|data| data.0)
            .map_err(damaged),
    });
    let buffers = buffers.collect::<Result<Vec<_>, _>>()?;

    let mut placed = Vec::new();
    match document.default_scene().or(document.scenes().next()) {
        None => placed.extend(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY))),
        Some(scene) => {
            let (mut waiting, mut seen): (Vec<_>, _) =
                (scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect(), HashSet::new());
            while let Some((node, parent)) = waiting.pop() {
                if seen.insert(node.index()) {
                    let matrix = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
                    placed.extend(node.mesh().map(|mesh| (mesh, matrix)));
                    waiting.extend(node.children().map(|child| (child, matrix)));
                }
            }
        }
    }
    let primitives =
        || placed.iter().flat_map(|(mesh, matrix)| mesh.primitives().map(move |primitive| (primitive, *matrix)));
    let count = |primitive: gltf::Primitive| {
        primitive
            .attributes()
            .map(|(_, values)| values.count())
            .chain(primitive.indices().map(|indices| indices.count() / 3))
            .max()
    };
    if primitives().filter_map(|(primitive, _)| count(primitive)).fold(0, usize::saturating_add) > MAX_VERTICES {
        return Err(format!("it has more than the limit of {MAX_VERTICES} vertices or triangles"));
    }
    let mut whole = Mesh::default();
    for (primitive, matrix) in primitives() {
        let mut part =
            read_primitive(&primitive, &buffers).ok_or("the glTF file is damaged: a mesh reaches past its data")?;
        part.transform(matrix);
        whole.append(part);
    }
    Ok(whole)
}

fn read_primitive(primitive: &gltf::Primitive, buffers: &[Vec<u8>]) -> Option<Mesh> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let vertices: Vec<Vertex> = reader.read_positions()?.map(Vertex::at).collect();
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader
            .read_indices()?
            .into_u32()
            .map(|index| ((index as usize) < vertices.len()).then_some(index))
            .collect::<Option<_>>()?,
        None => (0..vertices.len() as u32).collect(),
    };
    let threes = indices.array_windows();
    let triangles = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.into(),
        Mode::TriangleStrip => {
            threes.enumerate().map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
        }
        Mode::TriangleFan => threes.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => return Some(Mesh::default()),
    };
    let mut mesh = Mesh { vertices, triangles };
    fill(&mut mesh, reader.read_tex_coords(0).map(|uvs| uvs.into_f32()), |vertex, uv| vertex.uv = uv);
    fill(&mut mesh, reader.read_colors(0).map(|colors| colors.into_rgba_f32()), |vertex, color| vertex.color = color);
    let has_normals = fill(&mut mesh, reader.read_normals(), |vertex, normal| vertex.normal = normal);
    if !has_normals {
        mesh.unweld();
        mesh.generate_normals();
    }
    if !(has_normals && fill(&mut mesh, reader.read_tangents(), |vertex, tangent| vertex.tangent = tangent)) {
        mesh.generate_tangents();
    }
    Some(mesh)
}
