//! This module lists the files on disk that an effect is made from.

use std::path::PathBuf;

use super::mesh::side_files_of;
use crate::dialect::Wgs;
use crate::effect::Effect;
use crate::params::Values;

/// Returns the code of the effect and of its backdrops, the files that these name, and those that `values` put in their
/// place.
pub fn files_of(effect: &Effect, values: &Values) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for layer in effect.layers() {
        files.extend_from_slice(&layer.source.dependencies);
        let origins = layer.slots.iter().flat_map(|(name, slot)| slot.default.iter().chain(values.swapped(name)));
        for path in origins.filter_map(|origin| origin.path()) {
            files.push(Wgs::texture_named(path).map_or_else(|| path.to_owned(), |(file, _)| file));
            files.extend(side_files_of(path).iter().map(|file| path.with_file_name(&file.name)));
        }
    }
    files
}
