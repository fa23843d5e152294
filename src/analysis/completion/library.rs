//! This module offers the names of library files that are not included yet, each with the edit that includes its file.

use std::sync::{Arc, LazyLock};

use super::ranking::Offers;
use crate::analysis::answers::{Completion, Edit, Kind};
use crate::analysis::index::Index;
use crate::diagnostic::File;
use crate::dialect::Dialect;
use crate::source::{Source, embedded, library_include};
use crate::syntax::Definition;

/// A file of the library that is meant to be included, as a stock scene is not.
pub struct Module {
    pub name: &'static str,
    pub file: Arc<File>,
    items: Vec<Completion>,
}

pub static MODULES: LazyLock<Vec<Module>> = LazyLock::new(|| {
    let module = |name| {
        let file = embedded::library_file(name).filter(|file| Dialect::of(file).is_none())?;
        let items = Index::with(&Source::join(file.clone()), |index| {
            let own = index.tree.declarations.iter().filter(|it| Arc::ptr_eq(&index.place(it.name).file, &file));
            own.map(|it| index.completion(index.text(it.name), Definition::of(it))).collect()
        });
        Some(Module { name, items: items.ok()?, file })
    };
    embedded::library_names().into_iter().filter_map(module).collect()
});

pub fn offer(index: &Index, is_wanted: impl Fn(Kind) -> bool, offers: &mut Offers) {
    // Other tools have no such library, though a half-typed effect may look like a Glowberry shader.
    if !matches!(index.source.dialect, Dialect::Wgsl | Dialect::Glowberry) {
        return;
    }
    // This leaves out the files that are included already, and those whose names would clash with the user's.
    let is_free = |module: &&Module| module.items.iter().all(|it| index.semantics.names.global(&it.label).is_none());
    for module in MODULES.iter().filter(is_free) {
        let (place, text) = library_include(&offers.cursor.file, module.name);
        let include = Edit { place, text };
        for item in module.items.iter().filter(|item| is_wanted(item.kind)) {
            offers.add(&item.label, || Completion { include: Some(include.clone()), ..item.clone() });
        }
    }
}
