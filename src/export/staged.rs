//! A file that takes long to write. It grows under another name, and replaces its target only when it is whole.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::source::disk;

/// Dropping it removes what was written.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn new(path: &Path) -> io::Result<Self> {
        let target = std::path::absolute(disk::writable(path)?)?;
        let (mut builder, folder) = (tempfile::Builder::new(), target.with_file_name(""));
        // Made as any new file is: the crate's own would be for its owner alone.
        let file =
            builder.prefix(".shaderlive-").suffix(".part").make_in(folder, |path| std::fs::File::create_new(path))?;
        Ok(Self { temporary: file.into_temp_path(), target })
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Commits it beside its target, with another ending.
    pub fn commit_as(self, ending: &str) -> io::Result<()> {
        Self { target: self.target.with_extension(ending), ..self }.commit()
    }

    pub fn commit(self) -> io::Result<()> {
        std::fs::File::options().append(true).open(self.path())?.sync_all()?;
        if let Ok(old) = self.target.metadata() {
            std::fs::set_permissions(self.path(), old.permissions())?;
        }
        Ok(self.temporary.persist(&self.target)?)
    }
}
