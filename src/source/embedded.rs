//! This module holds the shader library, the examples and their presets, which are compiled into the binary.

use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::diagnostic::File;

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl")))),*]
    };
}

/// These are listed by name, since their folder may also hold the user's screenshots and recordings, which must not be
/// built in.
static EXAMPLES: &[(&str, &str)] = examples!(
    "bloom",
    "crt",
    "dissolve",
    "life",
    "lighting",
    "partial_lighting",
    "particles",
    "pulse",
    "rain",
    "ripples",
    "sculpture",
    "starter",
    "water",
    "wind",
    "zigzag"
);
static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders/lib");
static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// A new effect starts from this example.
pub const STARTER: &str = "starter";

fn files_in(folder: Option<&'static Dir>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = folder.into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

pub fn library_names() -> Vec<&'static str> {
    files_in(Some(&LIBRARY)).map(|(name, _)| name).collect()
}

pub fn library_file(name: &str) -> Option<Arc<File>> {
    let wanted = name.strip_suffix(".wgsl").unwrap_or(name);
    let (name, text) = files_in(Some(&LIBRARY)).find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
    Some(File::new(format!("<{name}>"), text))
}

/// Returns whether `path` stands for a library file, which is on no disk.
pub fn is_library(path: &Path) -> bool {
    path.to_str().is_some_and(|name| name.starts_with('<') && name.ends_with('>'))
}

/// Returns each example's name and text.
pub fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied()
}

/// Returns the name and text of each of an example's presets.
pub fn presets_of(example: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    files_in(PRESETS.get_dir(example))
}
