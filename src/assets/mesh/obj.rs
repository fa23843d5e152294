//! This module reads the faces of a Wavefront OBJ file.
//!
//! The crates for this format refuse wrapped lines and trailing comments, or want the same attributes on every face.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use super::geometry::{Mesh, Vertex};
use super::polygon;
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
}

pub fn read(text: &str) -> Result<Mesh, String> {
    let mut contents = ObjFile::default();
    let mut lines = (1..).zip(line_ranges(text).map(|range| without_comment(&text[range])));
    let mut words = Vec::new();
    while let Some((number, mut line)) = lines.next() {
        words.clear();
        while let Some(start) = line.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            line = lines.next().map_or("", |(_, next)| next);
        }
        words.extend(line.split_whitespace());
        contents.add(&words, number).map_err(|reason| at_line(number, &reason))?;
    }
    let mut mesh = contents.mesh()?;
    let is_point_cloud = contents.faces.is_empty() && !contents.vertices.is_empty();
    if contents.has_points_or_lines || is_point_cloud {
        mesh.leave_out_points_and_lines()?;
    }
    Ok(mesh)
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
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
            ["o" | "g", ..] => self.part += 1,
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
        self.faces.push(Face { line, corners: first..self.corners.len(), smoothing });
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

    fn mesh(&self) -> Result<Mesh, String> {
        let mut mesh = Mesh::default();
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
            mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| indices[corner])));
        }
        mesh.generate_missing_normals();
        mesh.generate_tangents();
        Ok(mesh)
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
