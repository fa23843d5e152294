//! This module picks the reader for a model file.

use std::path::Path;

use super::model::{Model, left_out};
use super::side_file::SideFile;
use super::{gltf, images, obj};
use crate::assets::bytes;
use crate::effect::Space;
use crate::files::{access, disk};

fn is_gltf(path: &Path) -> bool {
    disk::has_ending(path, "gltf") || disk::has_ending(path, "glb")
}

/// Returns each file that a model names, once. A file that is no model, or that cannot be read, names none.
pub fn side_files_of(path: &Path) -> Vec<SideFile> {
    let files = if disk::has_ending(path, "obj") {
        bytes::read(path).ok().map(|bytes| obj::side_files(&disk::decode(&bytes), path))
    } else if is_gltf(path) {
        bytes::read(path).ok().and_then(|bytes| gltf::side_files(&bytes))
    } else {
        None
    };
    files.into_iter().flatten().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// The materials are for an effect in the colour space `shaded_in`. Without one, they and their images are skipped.
pub fn model(path: &Path, shaded_in: Option<Space>) -> Result<Model, String> {
    access::check_link(path).map_err(|error| disk::reason(&error))?;
    let (mut model, mut appearance) = if disk::has_ending(path, "obj") {
        obj::read(&disk::decode(&bytes::read(path)?), path)?
    } else if is_gltf(path) {
        gltf::read(&bytes::read(path)?, path)?
    } else {
        return Err("a mesh must be a .glb, .gltf or .obj file".into());
    };
    if model.mesh.triangles.is_empty() {
        return Err("it holds no triangles".into());
    }
    if let Some(space) = shaded_in {
        model.images = images::decode(&mut appearance);
        model.materials = appearance.materials;
        model.materials.iter_mut().for_each(|material| material.gives_srgb = space != Space::Linear);
        model.warnings.extend(left_out(appearance.omissions));
    }
    Ok(model)
}
