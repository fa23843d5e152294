//! Reads a glTF or OBJ file as one mesh. Materials, animation, points and lines are left out.

mod gltf;
mod obj;
mod polygon;

use std::path::{Path, PathBuf};

use super::mesh::Mesh;
use crate::files::{access, disk};

fn is_gltf(path: &Path) -> bool {
    disk::has_ending(path, "gltf") || disk::has_ending(path, "glb")
}

/// The files that hold a glTF model's buffers, as paths from its folder. Any other file has none.
pub fn buffers_of(path: &Path) -> Vec<PathBuf> {
    let bytes = is_gltf(path).then(|| disk::read_up_to(path, super::MAX_FILE_BYTES).ok()).flatten();
    bytes.and_then(|bytes| gltf::buffer_files(&bytes)).unwrap_or_default()
}

pub fn load(path: &Path, fit: bool) -> Result<Mesh, String> {
    access::check_link(path).map_err(|error| disk::reason(&error))?;
    let bytes = || disk::read_up_to(path, super::MAX_FILE_BYTES).map_err(|error| disk::reason(&error));
    let mut mesh = if disk::has_ending(path, "obj") {
        obj::read(&disk::decode(&bytes()?))?
    } else if is_gltf(path) {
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

/// Reports that the file also has points or lines: as a warning, or as an error if it has nothing else.
fn leave_out_points_and_lines(mesh: &mut Mesh) -> Result<(), String> {
    if mesh.triangles.is_empty() {
        return Err("it holds only points or lines, which are not supported".into());
    }
    mesh.warnings.push("has points or lines, which are not drawn".into());
    Ok(())
}
