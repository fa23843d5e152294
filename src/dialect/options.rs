//! This module says how the files of an effect are read.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kind::Dialect;
use crate::diagnostic::File;
use crate::files::disk;

/// Says how files are read, and what else than the files a text depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// With `None`, the dialect is told from the file.
    pub dialect: Option<Dialect>,
    pub include_dirs: Vec<PathBuf>,
    /// This is the picture's size, for a dialect that has it as a constant.
    pub size: [u32; 2],
    /// These are the editor's texts, which are read in place of their files.
    pub unsaved: Vec<(PathBuf, Arc<str>)>,
    /// This makes the watcher find saves by looking at the files, and not by events.
    pub poll: bool,
    /// The effect is compiled into a host. Its shaders are `unsaved` alone, and no file is watched or written.
    pub embedded: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: None,
            include_dirs: Vec::new(),
            size: [1280, 720],
            unsaved: Vec::new(),
            poll: false,
            embedded: false,
        }
    }
}

impl Options {
    /// Reads a file, which must pass `check`, one of the rules in [`crate::files::access`].
    pub fn read(&self, path: &Path, check: fn(&File) -> std::io::Result<()>) -> std::io::Result<Arc<File>> {
        if self.embedded {
            let path = disk::without_dots(path);
            let found = self.unsaved.iter().find(|(known, _)| disk::without_dots(known) == path);
            let (path, text) = found.ok_or_else(|| std::io::Error::other("it is not among the embedded files"))?;
            return Ok(File::new(path, &**text));
        }
        let file = self.unsaved_text(path).map_or_else(|| disk::read(path), |text| Ok(File::new(path, text)))?;
        check(&file)?;
        Ok(file)
    }

    /// Returns the first text for the file at `path`, which an include may spell otherwise than the editor does.
    fn unsaved_text(&self, path: &Path) -> Option<&str> {
        let identity = LazyCell::new(|| disk::identity(path));
        // An editor may have many files open, so the disk is asked only about those that have this name.
        let has_same_name = |known: &Path| {
            known.file_name().zip(path.file_name()).is_some_and(|(known, wanted)| known.eq_ignore_ascii_case(wanted))
        };
        let is_same_file = |known: &Path| {
            known == path || known == *identity || has_same_name(known) && disk::identity(known) == *identity
        };
        self.unsaved.iter().find(|(known, _)| is_same_file(known)).map(|(_, text)| &**text)
    }
}
