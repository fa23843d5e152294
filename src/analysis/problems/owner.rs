//! This module tells whether a file is an effect of ours, and finds the effect that any other file is a part of.

use std::path::{Path, PathBuf};

use crate::diagnostic::File;
use crate::dialect::{self, Dialect};
use crate::files::{access, disk};
use crate::params::PresetFolder;
use crate::source::{Options, Source, folder};

/// An include's effect is looked for in this many folders above it, and then in the editor's folders.
const FOLDERS_ABOVE: usize = 2;
/// An editor's folder may be the user's home, so the search gives up after this many entries.
const MOST_ENTRIES: usize = 20_000;

/// Tells whether the file is surely a whole shader that shaderlive runs. Editors send us other programs' files too.
pub fn is_effect(file: &File) -> bool {
    let is_json = disk::has_ending(&file.path, "json");
    if is_json || !disk::has_shader_ending(&file.path) {
        return dialect::is_export(file) && file.text.contains("\"code\"");
    }
    match Dialect::of(file) {
        // Any program's fragment shader has a `main`.
        Some(Dialect::Glslviewer) => file.text.contains("u_resolution") && !file.text.contains("layout"),
        Some(_) => !dialect::is_side_tab(&file.path),
        None => false,
    }
}

/// Returns an effect that has the file as an include, a tab, a vertex shader, a sidecar or a preset. It reads many files.
pub fn find(path: &Path, folders: &[PathBuf], options: &Options) -> Option<PathBuf> {
    if dialect::is_side_tab(path) {
        return dialect::main_tab(path.parent()?);
    }
    let identity = disk::identity(path);
    let reads_it = |effect: &Path, mentions: fn(&str) -> bool| {
        let file = options.read(effect, access::check_effect).ok();
        let source = file.filter(|file| mentions(&file.text) && is_effect(file)).map(|file| Source::of(file, options));
        source.is_some_and(|source| source.dependencies.iter().any(|read| disk::identity(read) == identity))
    };
    if let Some(effect) = dialect::fragment_shader_of(path).filter(|effect| reads_it(effect, |_| true)) {
        return Some(effect);
    }
    if disk::has_ending(path, "json") {
        let mut beside = [path.with_extension(""), path.with_extension("wgsl")].into_iter();
        return PresetFolder::effect_of(path).or_else(|| beside.find(|effect| reads_it(effect, |_| true)));
    }
    let includes_files = |text: &str| text.contains("include") || text.contains("import");
    shaders_around(path, folders).find(|effect| reads_it(effect, includes_files))
}

/// Returns the shaders that may include the file, the nearest first. One may come more than once.
pub fn shaders_around<'a>(path: &'a Path, folders: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + 'a {
    let near = path.ancestors().skip(1).take(1 + FOLDERS_ABOVE).flat_map(|folder| folder::candidates_in(folder, 1));
    let far = folders.iter().flat_map(|top| disk::walk(top, usize::MAX)).take(MOST_ENTRIES);
    near.chain(far).filter(|candidate| disk::has_shader_ending(candidate))
}
