//! This module finds the effects in a folder.

use std::path::{Path, PathBuf};

use crate::dialect::{self, Dialect};
use crate::files::disk;

/// Returns the shaders of any dialect that have a pass, up to `depth` levels below `folder`. Those nearest the top come
/// first.
pub fn effects_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    files_in(folder, depth, is_effect)
}

/// Returns the files that may be effects, going by their names alone.
pub fn candidates_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    files_in(folder, depth, is_candidate)
}

fn is_candidate(path: &Path) -> bool {
    disk::has_shader_ending(path) || disk::has_ending(path, "json")
}

pub fn files_in(folder: &Path, depth: usize, keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = disk::walk(folder, depth).filter(|path| keep(path)).collect();
    paths.sort_by_cached_key(|path| (path.components().count(), path.to_string_lossy().to_lowercase()));
    paths
}

/// A shader that cannot be read counts, so that its problem gets reported.
pub fn is_effect(path: &Path) -> bool {
    if !is_candidate(path) || dialect::is_side_tab(path) {
        return false;
    }
    let is_shader = disk::has_shader_ending(path);
    match disk::read(path) {
        Ok(file) if is_shader => Dialect::of(&file).is_some(),
        Ok(file) => dialect::is_export(&file),
        Err(_) => is_shader,
    }
}

/// Returns the file that `path` means: for a folder of Shadertoy's tabs, its Image tab, and for `glow`, `glow.wgsl`.
pub fn shader_at(path: &Path) -> PathBuf {
    if path.is_dir() {
        return dialect::main_tab(path).unwrap_or_else(|| path.to_owned());
    }
    let with_ending = path.with_added_extension("wgsl");
    if !path.exists() && with_ending.is_file() { with_ending } else { path.to_owned() }
}
