//! Reads a glTF or OBJ file as one mesh. Materials, animation, points and lines are left out.

mod gltf;
mod obj;
mod polygon;

use std::path::Path;

use super::mesh::Mesh;
use crate::source::{access, disk};

const ONLY_POINTS_OR_LINES: &str = "it holds only points or lines, which are not supported";

pub fn load(path: &Path, fit: bool) -> Result<Mesh, String> {
    access::check_copy(path).map_err(|error| disk::reason(&error))?;
    let bytes = || disk::read_up_to(path, super::MAX_FILE_BYTES).map_err(|error| disk::reason(&error));
    let mut mesh = if disk::has_ending(path, "obj") {
        obj::read(&disk::decode(&bytes()?))?
    } else if disk::has_ending(path, "gltf") || disk::has_ending(path, "glb") {
        gltf::read(&bytes()?, path)?
    } else {
        return Err("a mesh must be a .glb, .gltf or .obj file".into());
    };
    if mesh.triangles.is_empty() {
        return Err("it holds no triangles".into());
    }
    if fit {
        mesh.fit();
    }
    Ok(mesh)
}
