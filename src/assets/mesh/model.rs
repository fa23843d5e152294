//! This module reads a glTF or OBJ file as one mesh. Materials, animation, points and lines are left out.

use std::path::{Path, PathBuf};

use super::geometry::Mesh;
use super::{gltf, obj};
use crate::assets::bytes;
use crate::files::{access, disk};

fn is_gltf(path: &Path) -> bool {
    disk::has_ending(path, "gltf") || disk::has_ending(path, "glb")
}

/// Returns the files that hold a glTF model's buffers, as paths from its folder. Any other file has none.
pub fn buffers_of(path: &Path) -> Vec<PathBuf> {
    if !is_gltf(path) {
        return Vec::new();
    }
    bytes::read(path).ok().and_then(|bytes| gltf::buffer_files(&bytes)).unwrap_or_default()
}

pub fn load(path: &Path) -> Result<Mesh, String> {
    access::check_link(path).map_err(|error| disk::reason(&error))?;
    let mesh = if disk::has_ending(path, "obj") {
        obj::read(&disk::decode(&bytes::read(path)?))?
    } else if is_gltf(path) {
        gltf::read(&bytes::read(path)?, path)?
    } else {
        return Err("a mesh must be a .glb, .gltf or .obj file".into());
    };
    if mesh.triangles.is_empty() {
        return Err("it holds no triangles".into());
    }
    Ok(mesh)
}
