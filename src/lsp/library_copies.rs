//! This module gives each file of the embedded library a read-only copy on disk, which any editor can open.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::File;
use crate::files::disk;
use crate::source::embedded;

pub struct LibraryCopies {
    /// The user may have no folder to keep copies in.
    pub folder: Option<PathBuf>,
}

impl LibraryCopies {
    /// Each text has a folder of its own, so that versions of shaderlive never replace each other's copies.
    fn path_of(&self, file: &File) -> Option<PathBuf> {
        let version = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(file.text.as_bytes()));
        let name = format!("{}.wgsl", file.path.to_str()?.trim_matches(['<', '>']));
        Some(self.folder.as_ref()?.join(version).join(name))
    }

    /// Returns the copy of a file of the library, and writes it first if there is none.
    pub fn copy_of(&self, file: &File) -> io::Result<PathBuf> {
        let path = self.path_of(file).ok_or_else(|| io::Error::other("there is no cache folder"))?;
        if !path.exists() {
            disk::write_with(&path, |copy| copy.write_all(file.text.as_bytes()))?;
            let mut permissions = path.metadata()?.permissions();
            permissions.set_readonly(true);
            std::fs::set_permissions(&path, permissions)?;
        }
        Ok(path)
    }

    /// Returns the library's own path, such as `<noise>`, if `path` is a copy.
    pub fn original_of(&self, path: &Path) -> Option<PathBuf> {
        let file = embedded::library_file(&disk::stem(path))?;
        (disk::identity(&self.path_of(&file)?) == disk::identity(path)).then(|| file.path.clone())
    }
}
