//! Which files on disk an effect is made from.

use std::path::{Path, PathBuf};

use crate::effect::Effect;
use crate::params::Values;
use crate::source::dialect::Wgs;
use crate::source::disk;

/// The code of the effect and of its backdrops, the files that these name, and those that `values` put in their place.
pub fn files_of(effect: &Effect, values: &Values) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for layer in effect.layers() {
        files.extend_from_slice(&layer.source.dependencies);
        let origins = layer.slots.iter().flat_map(|(name, slot)| slot.default.iter().chain(values.swapped(name)));
        for path in origins.filter_map(|origin| origin.path()) {
            files.push(Wgs::texture_named(path).map_or_else(|| path.to_owned(), |(file, _)| file));
            files.extend(buffers_of(path).iter().map(|name| path.with_file_name(name)));
        }
    }
    files
}

/// The files that hold a glTF model's buffers, as paths from its folder. Any other file has none.
pub fn buffers_of(path: &Path) -> Vec<PathBuf> {
    let read = || disk::read_up_to(path, super::MAX_FILE_BYTES).unwrap_or_default();
    let bytes = if disk::has_ending(path, "gltf") {
        disk::decode(&read()).into_bytes()
    } else if disk::has_ending(path, "glb") {
        read()
    } else {
        return Vec::new();
    };
    let Ok(model) = gltf::Gltf::from_slice_without_validation(&bytes) else { return Vec::new() };
    let file = |buffer: gltf::Buffer| match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            Some(PathBuf::from(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
        }
        _ => None,
    };
    model.buffers().filter_map(file).collect()
}
