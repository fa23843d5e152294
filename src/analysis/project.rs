//! This module reads the files of a request, and finds the effects that include a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::File;
use crate::files::{access, disk};
use crate::source::{Options, Source, embedded};

/// Reads an open file, one on disk, or one of the library.
pub fn read(path: &Path, options: &Options) -> Result<Arc<File>, String> {
    if embedded::is_library(path)
        && let Some(file) = embedded::library_file(path.to_string_lossy().trim_matches(['<', '>']))
    {
        return Ok(file);
    }
    options.read(path, access::check_effect).map_err(|error| disk::failure("read", path, &error).message)
}

pub fn open(path: &Path, options: &Options) -> Result<Source, String> {
    Ok(Source::as_written(read(path, options)?, options))
}

/// Joins the effect at `root`, or `file` alone if that effect does not include it. Returns the source's copy of `file`.
pub fn join(file: Arc<File>, root: &Path, options: &Options) -> (Source, Arc<File>) {
    if root != file.path
        && let Ok(source) = open(root, &with_texts(options, [(file.path.clone(), file.text.as_str().into())]))
        && let Some(included) = joined_file(&source, &file.path)
    {
        return (source, included);
    }
    (Source::as_written(file.clone(), options), file)
}

/// Returns options that read these texts in place of their files.
pub fn with_texts(options: &Options, texts: impl IntoIterator<Item = (PathBuf, Arc<str>)>) -> Options {
    let unsaved = texts.into_iter().chain(options.unsaved.iter().cloned()).collect();
    Options { unsaved, ..options.clone() }
}

/// Returns the file at `path`, however that is spelled, if its own text is part of `source`.
pub fn joined_file(source: &Source, path: &Path) -> Option<Arc<File>> {
    let wanted = disk::identity(path);
    let mut files = source.pieces().map(|(_, place)| place).filter(|place| !place.is_translated());
    Some(files.find(|place| place.file.path == path || disk::identity(&place.file.path) == wanted)?.file.clone())
}

/// Returns whether `source` was made from the file at `path`, in any way.
pub fn uses(source: &Source, path: &Path) -> bool {
    let wanted = disk::identity(path);
    let included = source.includes.iter().map(|include| &include.path);
    source.dependencies.iter().chain(included).any(|used| disk::identity(used) == wanted)
}

/// Opens each of the `effects`, once, other than the one at `known`.
pub fn others(known: &Path, effects: &[PathBuf], options: &Options) -> impl Iterator<Item = Source> {
    let mut seen = std::collections::HashSet::from([disk::identity(known)]);
    effects.iter().filter(move |path| seen.insert(disk::identity(path))).filter_map(|path| open(path, options).ok())
}
