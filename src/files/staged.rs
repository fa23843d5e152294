//! This module writes a file under another name or none, so that it replaces its target only when it is whole.
//!
//! Its writer keeps it locked, and the system drops that lock however the writer ends. So [`remove_abandoned`] can tell
//! what a killed process left from what a living one is writing.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{access, paths};

const PREFIX: &str = ".shaderlive-";
const SUFFIX: &str = ".tmp";
const RANDOM_LETTERS: usize = 8;

/// Dropping it removes what was written.
pub struct Staged {
    file: File,
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn new(target: &Path) -> io::Result<Self> {
        Self::create(target, PREFIX, SUFFIX, create_locked)
    }

    /// Stages what cannot be made again. If the process is killed, the file stays in plain sight beside its target.
    pub fn visible(target: &Path) -> io::Result<Self> {
        Self::create(target, &format!("{}-", paths::stem(target)), ".part", create_locked)
    }

    fn create(
        target: &Path,
        prefix: &str,
        suffix: &str,
        make: impl FnMut(&Path) -> io::Result<File>,
    ) -> io::Result<Self> {
        access::writable(target)?;
        let target = std::path::absolute(target)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).suffix(suffix).rand_bytes(RANDOM_LETTERS);
        let (file, temporary) = builder.make_in(target.with_file_name(""), make)?.into_parts();
        if let Ok(old) = target.metadata() {
            // Only a privileged process can give a file away, and others keep it as their own.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, temporary, target })
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Commits it beside its target, with another ending.
    pub fn commit_as(self, ending: &str) -> io::Result<()> {
        Self { target: self.target.with_extension(ending), ..self }.commit()
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.temporary.persist(&self.target)?;
        // The new name outlives a power cut once its folder is synced, which not every system can do.
        let _ = File::open(self.target.with_file_name("")).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Replaces a file whole or not at all, and keeps its permissions.
pub fn write_with(target: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    access::writable(target)?;
    #[cfg(target_os = "linux")]
    if let Ok(mut file) = unnamed::create(&std::path::absolute(target)?.with_file_name("")) {
        let _ = file.lock();
        fill(&mut file)?;
        file.sync_all()?;
        return Staged::create(target, PREFIX, SUFFIX, |name| unnamed::link(&file, name))?.commit();
    }
    let mut staged = Staged::new(target)?;
    fill(&mut staged.file)?;
    staged.commit()
}

/// Linux can write a file before it has a name, so that Ctrl+C or a kill in the meantime leaves nothing.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::ffi::CString;
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    pub fn create(folder: &Path) -> io::Result<File> {
        File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<File> {
        let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
        let to = CString::new(name.as_os_str().as_encoded_bytes())?;
        // SAFETY: both strings end in a zero and outlive the call.
        let status = unsafe {
            libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW)
        };
        if status == 0 { file.try_clone() } else { Err(io::Error::last_os_error()) }
    }
}

fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // On Windows a lock would keep ffmpeg out, and holding the file open does as well.
    if cfg!(unix) {
        // Where locks fail, they fail for `remove_abandoned` too, which then removes nothing.
        let _ = file.lock();
    }
    // Another process may have removed it before it was locked. This error asks for another name.
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

/// Removes the temporary files that killed processes have left in the folder of `path`.
pub fn remove_abandoned(path: &Path) {
    let entries = std::fs::read_dir(paths::in_real_folder(path).with_file_name("")).into_iter().flatten().flatten();
    for entry in entries {
        let name = entry.file_name();
        let letters = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        let is_ours = letters.is_some_and(|letters| letters.len() == RANDOM_LETTERS);
        if is_ours && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            let _ = remove_if_unused(&entry.path());
        }
    }
}

#[cfg(not(windows))]
fn remove_if_unused(path: &Path) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    file.try_lock()?;
    std::fs::remove_file(path)
}

#[cfg(windows)]
fn remove_if_unused(path: &Path) -> io::Result<()> {
    std::os::windows::fs::OpenOptionsExt::share_mode(File::options().write(true), 0).open(path)?;
    std::fs::remove_file(path)
}
