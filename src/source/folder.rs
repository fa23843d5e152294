//! Finding the effects in a folder.

use std::path::{Path, PathBuf};

use super::disk;
use super::token::{Kind, Tokens};

/// Folders that hold other people's files, often by the thousand.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

/// The `.wgsl` files up to `depth` levels below `folder` that have a pass, those nearest the top first.
pub fn effects_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    files_in(folder, depth, |path| disk::has_ending(path, "wgsl") && !is_include(path))
}

pub fn files_in(folder: &Path, depth: usize, keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(wanted).flatten();
    let mut paths: Vec<PathBuf> = entries.map(walkdir::DirEntry::into_path).filter(|path| keep(path)).collect();
    paths.sort_by_cached_key(|path| (path.components().count(), path.to_string_lossy().to_lowercase()));
    paths
}

/// A file that cannot be read counts as an effect, so that its problem gets reported.
fn is_include(path: &Path) -> bool {
    disk::read(path).is_ok_and(|file| {
        !Tokens::new(&file.text).any(|token| {
            let after = &file.text[token.range.end..];
            token.kind == Kind::Symbol('@') && (after.starts_with("fragment") || after.starts_with("compute"))
        })
    })
}
