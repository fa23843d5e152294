//! This module holds what all the shaders of one export share.

use std::path::Path;

use super::adapters::Adapters;
use crate::dialect::quoted;
use crate::effect::{Effect, SlotKind, SlotSource};
use crate::files::disk;
use crate::params::Values;
use crate::source::embedded;
use crate::syntax::Tree;

pub struct Export<'a> {
    pub effect: &'a Effect,
    pub values: &'a Values,
    pub adapters: Adapters,
    /// This is true if the parameters are constants, and no properties.
    pub bakes: bool,
    /// This is the file that the user asked for.
    pub output: &'a Path,
    /// The embedded library declares these.
    pub library: Vec<&'a str>,
}

impl<'a> Export<'a> {
    pub fn library_names(effect: &'a Effect) -> Vec<&'a str> {
        let tree = Tree::parse(&effect.source.text);
        let names = tree.declarations.iter().map(|declaration| declaration.name);
        let own = names.filter(|name| embedded::is_library(&effect.source.place(name.range()).file.path));
        own.map(|name| tree.text_of(name)).collect()
    }

    /// Returns a file or a built-in word as an annotation in the output spells it.
    pub fn spelled(&self, origin: &SlotSource) -> String {
        let Some(path) = origin.path() else { return origin.label() };
        let folder = disk::in_real_folder(self.output).with_file_name("");
        let path = disk::in_real_folder(path);
        quoted(&pathdiff::diff_paths(&path, folder).unwrap_or(path).to_string_lossy().replace('\\', "/"))
    }

    /// Tells whether a mesh of the effect comes from a file.
    pub fn draws_model(&self) -> bool {
        let mut meshes = self.effect.slots.iter().filter(|(_, slot)| slot.kind == SlotKind::Mesh);
        meshes.any(|(name, slot)| {
            self.values.swapped(name).or(slot.default.as_ref()).and_then(SlotSource::path).is_some()
        })
    }
}
