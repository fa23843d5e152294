//! This module reads the faces of a Wavefront OBJ file.
//!
//! The crates for this format refuse wrapped lines and trailing comments, or want the same attributes on every face.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use indexmap::IndexSet;

use super::geometry::{Bounds, Mesh, Vertex};
use super::material::Appearance;
use super::model::Model;
use super::mtl::{self, Libraries};
use super::outline::{ModelOutline, Part};
use super::polygon;
use super::side_file::{SideFile, SideFileKind};
use crate::diagnostic::line_ranges;
use crate::files::number;

/// Holds indices that count from 0. They are checked once the whole file is read, since a face may come first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// Says which faces share the normals that are generated for them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Smoothing {
    Group(u32),
    /// Where the file names no smoothing group, each object or group of faces is smooth by itself.
    Part(u32),
    /// The face with this index is flat.
    Alone(u32),
}

struct Face {
    line: usize,
    corners: Range<usize>,
    smoothing: Smoothing,
    group: Option<usize>,
    material: usize,
}

#[derive(Default)]
struct ObjFile {
    /// Each of these has only its position and its colour.
    vertices: Vec<Vertex>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    corners: Vec<Corner>,
    faces: Vec<Face>,
    /// Group 0 is flat.
    smoothing_group: Option<u32>,
    part: u32,
    has_points_or_lines: bool,
    outline: ModelOutline,
    /// These are the outline's groups for the last `o`, and for the last `o` or `g`.
    object: Option<usize>,
    group: Option<usize>,
    libraries: IndexSet<PathBuf>,
    /// These are the names of the materials that faces have, and `material` that of the last `usemtl`.
    materials: IndexSet<String>,
    material: String,
}

pub(super) fn read(text: &str, path: &Path) -> Result<(Model, Appearance), String> {
    let mut contents = ObjFile::default();
    for_each_statement(text, |words, line| contents.add(words, line).map_err(|reason| at_line(line, &reason)))?;
    let (mesh, parts) = contents.mesh()?;
    let appearance = Libraries::read(&contents.libraries, path).appearance(contents.materials.iter(), path);
    let mut outline = contents.outline;
    outline.set_materials(&appearance.materials);
    parts.into_iter().for_each(|part| outline.add_part(part));
    let mut model = Model { mesh, outline: Arc::new(outline), ..Model::default() };
    let is_point_cloud = contents.faces.is_empty() && !contents.vertices.is_empty();
    if contents.has_points_or_lines || is_point_cloud {
        model.leave_out_points_and_lines()?;
    }
    Ok((model, appearance))
}

/// Returns the model's .mtl files, and the images that those name.
pub fn side_files(text: &str, path: &Path) -> Vec<SideFile> {
    let mut names = IndexSet::new();
    let Ok(()) = for_each_statement::<std::convert::Infallible>(text, |words, _| {
        if let ["mtllib", words @ ..] = words {
            names.extend(mtl::library_names(words));
        }
        Ok(())
    });
    let images = Libraries::read(&names, path).images();
    let libraries = names.into_iter().map(|name| SideFile { name, kind: SideFileKind::MaterialLibrary });
    libraries.chain(images.into_iter().map(|name| SideFile { name, kind: SideFileKind::Image })).collect()
}

/// Calls `visit` with the words of each statement, and the number of the line that it starts on.
fn for_each_statement<E>(text: &str, mut visit: impl FnMut(&[&str], usize) -> Result<(), E>) -> Result<(), E> {
    let mut lines = (1..).zip(line_ranges(text).map(|range| without_comment(&text[range])));
    let mut words = Vec::new();
    while let Some((number, mut line)) = lines.next() {
        words.clear();
        while let Some(start) = line.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            line = lines.next().map_or("", |(_, next)| next);
        }
        words.extend(line.split_whitespace());
        visit(&words, number)?;
    }
    Ok(())
}

/// A `#` within a name starts no comment, since 3ds Max calls its materials `Material_#1`.
fn without_comment(line: &str) -> &str {
    let is_name = ["usemtl", "mtllib"].iter().any(|keyword| line.trim_start().starts_with(keyword));
    let end = if is_name { line.find(" # ") } else { line.find('#') };
    line[..end.unwrap_or(line.len())].trim_end()
}

fn at_line(line: usize, reason: &str) -> String {
    format!("line {line}: {reason}")
}

impl ObjFile {
    fn add(&mut self, statement: &[&str], line: usize) -> Result<(), String> {
        match statement {
            ["v", words @ ..] => self.vertices.push(match numbers(words)?[..] {
                [x, y, z, red, green, blue] => Vertex { color: [red, green, blue, 1.0], ..Vertex::at([x, y, z]) },
                [x, y, z, red, green, blue, alpha, ..] => {
                    Vertex { color: [red, green, blue, alpha], ..Vertex::at([x, y, z]) }
                }
                // A fourth number is a weight, which only curves use.
                [x, y, z, ..] => Vertex::at([x, y, z]),
                _ => return Err("`v` needs three numbers".into()),
            }),
            ["vt", words @ ..] => self.uvs.push(match numbers(words)?[..] {
                [u] => [u, 1.0],
                [u, v, ..] => [u, 1.0 - v],
                [] => return Err("`vt` needs a number".into()),
            }),
            ["vn", words @ ..] => self.normals.push(*numbers(words)?.first_chunk().ok_or("`vn` needs three numbers")?),
            ["f" | "fo", words @ ..] if words.len() >= 3 => self.add_face(words, line)?,
            ["f" | "fo" | "l" | "p", ..] => self.has_points_or_lines = true,
            ["o", name @ ..] => {
                self.part += 1;
                self.object = Some(self.outline.add_group(&name.join(" "), None));
                self.group = self.object;
            }
            ["g", name @ ..] => {
                self.part += 1;
                self.group = Some(self.outline.add_group(&name.join(" "), self.object));
            }
            ["usemtl", name @ ..] => self.material = name.join(" "),
            ["mtllib", names @ ..] => self.libraries.extend(mtl::library_names(names)),
            ["s", "off"] => self.smoothing_group = Some(0),
            ["s", group] => self.smoothing_group = group.parse().ok(),
            ["surf", ..] => return Err("free-form surfaces are not supported; export them as polygons".into()),
            _ => {}
        }
        Ok(())
    }

    fn add_face(&mut self, words: &[&str], line: usize) -> Result<(), String> {
        let first = self.corners.len();
        for word in words {
            let mut parts = word.split('/');
            let mut next = |count: usize| index(parts.next().unwrap_or_default(), count);
            let position =
                next(self.vertices.len())?.ok_or_else(|| format!("`{word}` names no vertex; they count from 1"))?;
            self.corners.push(Corner { position, uv: next(self.uvs.len())?, normal: next(self.normals.len())? });
        }
        let smoothing = match self.smoothing_group {
            Some(0) => Smoothing::Alone(self.faces.len() as u32),
            Some(group) => Smoothing::Group(group),
            None => Smoothing::Part(self.part),
        };
        let known = self.materials.get_index_of(&self.material);
        let material = known.unwrap_or_else(|| self.materials.insert_full(self.material.clone()).0);
        self.faces.push(Face { line, corners: first..self.corners.len(), smoothing, group: self.group, material });
        Ok(())
    }

    /// The normal is zero where the file gives none that can be used.
    fn vertex(&self, corner: Corner) -> Result<Vertex, String> {
        let mut vertex = look_up(&self.vertices, corner.position, "v")?;
        // Some exporters leave out the whole list, and keep the indices into it.
        if let Some(index) = corner.uv.filter(|_| !self.uvs.is_empty()) {
            vertex.uv = look_up(&self.uvs, index, "vt")?;
        }
        if let Some(index) = corner.normal.filter(|_| !self.normals.is_empty()) {
            vertex.normal = Vec3::from(look_up(&self.normals, index, "vn")?).normalize_or_zero().into();
        }
        Ok(vertex)
    }

    /// Each run of faces with one group and one material is a part.
    fn mesh(&self) -> Result<(Mesh, Vec<Part>), String> {
        let mut mesh = Mesh::default();
        let mut parts: Vec<Part> = Vec::new();
        let mut known: HashMap<(Corner, Option<Smoothing>), u32> = HashMap::new();
        for face in &self.faces {
            let mut indices = Vec::with_capacity(face.corners.len());
            let mut positions = Vec::with_capacity(face.corners.len());
            for &corner in &self.corners[face.corners.clone()] {
                let vertex = self.vertex(corner).map_err(|reason| at_line(face.line, &reason))?;
                let smoothing = (vertex.normal == [0.0; 3]).then_some(face.smoothing);
                indices.push(*known.entry((corner, smoothing)).or_insert_with(|| {
                    mesh.vertices.push(vertex);
                    mesh.vertices.len() as u32 - 1
                }));
                positions.push(vertex.position.map(f64::from));
            }
            let triangles = polygon::triangulate(&positions).map_err(|reason| at_line(face.line, &reason))?;
            let start = mesh.triangles.len() as u32;
            mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| indices[corner])));
            let end = mesh.triangles.len() as u32;
            let Face { group, material, .. } = *face;
            match parts.last_mut().filter(|part| part.group == group && part.material == material) {
                Some(part) => part.triangles.end = end,
                None => parts.push(Part { triangles: start..end, material, centre: Vec3::ZERO, group }),
            }
        }
        for part in &mut parts {
            let corners = mesh.triangles[part.triangles.start as usize..part.triangles.end as usize].as_flattened();
            part.centre = Bounds::of(corners.iter().map(|&index| &mesh.vertices[index as usize])).centre;
        }
        mesh.generate_missing_normals();
        mesh.generate_tangents();
        Ok((mesh, parts))
    }
}

fn numbers(words: &[&str]) -> Result<Vec<f32>, String> {
    let read = |word: &&str| word.parse().map_err(|_| format!("`{word}` is not a number{}", number::advice(word)));
    words.iter().map(read).collect()
}

/// Reads an index that counts from 1, or back from the last of `count` items. A blank and 0 stand for no item.
fn index(word: &str, count: usize) -> Result<Option<u32>, String> {
    if word.is_empty() {
        return Ok(None);
    }
    match word.parse::<i32>().map_err(|_| format!("`{word}` is not an index"))? {
        0 => Ok(None),
        forward @ 1.. => Ok(Some(forward as u32 - 1)),
        back => match (count as u32).checked_add_signed(back) {
            None => Err(format!("`{word}` counts back past the start of the file")),
            index => Ok(index),
        },
    }
}

fn look_up<T: Copy>(items: &[T], index: u32, keyword: &str) -> Result<T, String> {
    let missing = || format!("the face uses `{keyword}` number {}, but the file has {}", index + 1, items.len());
    items.get(index as usize).copied().ok_or_else(missing)
}
