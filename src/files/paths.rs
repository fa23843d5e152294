//! This module answers questions about the names of files.

use std::path::{Path, PathBuf};

/// These folders hold other people's files, often by the thousand.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

/// Returns the file's name without its ending.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns an absolute path, with the folder's links resolved but not the file's own.
pub fn in_real_folder(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.parent().and_then(|folder| folder.canonicalize().ok());
    real.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name))
}

/// Returns `path` with each `.` and `..` resolved by its spelling alone, for a file that is on no disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if direct.file_name().is_some() => _ = direct.pop(),
            other => direct.push(other),
        }
    }
    direct
}

/// Returns a path that is the same for every spelling of a file's name, and for every link to it.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| without_dots(&in_real_folder(path)))
}

/// Returns the files and folders up to `depth` levels below `folder`, in no order, less those that are hidden.
pub fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(wanted).flatten();
    entries.map(walkdir::DirEntry::into_path)
}

pub const IMAGE_ENDINGS: &[&str] =
    &["png", "apng", "jpg", "jpeg", "webp", "gif", "tga", "tif", "tiff", "bmp", "hdr", "exr"];

pub const GLSL_ENDINGS: [&str; 5] = ["glsl", "frag", "fs", "fsh", "glslf"];

/// A Unity shader includes files with these endings.
pub const HLSL_ENDINGS: [&str; 5] = ["cginc", "hlsl", "cg", "hlslinc", "fxh"];

/// Returns whether a file of this name may be a shader.
pub fn has_shader_ending(path: &Path) -> bool {
    ["wgsl", "wgs", "shader"].iter().chain(&GLSL_ENDINGS).any(|ending| has_ending(path, ending))
}
