//! This module holds the folder in which windows announce themselves, and which only their user can open.
//!
//! A window has the file `ID.window` there, and keeps it locked. So a file without a lock was left by a window that was
//! killed, and whoever finds it removes it. The window listens on the socket `ID.socket`, or on Windows a pipe.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::{GenericFilePath, Listener, Stream, ToFsName};

use super::messages::VERSION;
use crate::files::disk;

const WINDOW_ENDING: &str = "window";

#[derive(Clone, Debug)]
pub struct LinkFolder(PathBuf);

/// Dropping this takes a window's files out of the folder.
pub(super) struct Announcement {
    path: PathBuf,
    _lock: File,
}

impl Drop for Announcement {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn remove(window: &Path) {
    #[cfg(unix)]
    let _ = std::fs::remove_file(system::address(window));
    let _ = std::fs::remove_file(window);
}

impl LinkFolder {
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// Returns `$SHADERLIVE_LINK_DIR`, or else a folder that depends on the user alone. An editor often runs with
    /// another environment than the window.
    pub fn of_user() -> Self {
        let chosen = std::env::var_os("SHADERLIVE_LINK_DIR").filter(|path| !path.is_empty());
        Self(chosen.map_or_else(system::usual_folder, PathBuf::from))
    }

    pub(super) fn announce(&self) -> io::Result<(Listener, Announcement)> {
        let announce = || {
            system::create_private(&self.0)?;
            self.live_windows()?;
            // The file gets its name last, so that nobody finds it before it is locked and the window listens.
            let lock = tempfile::NamedTempFile::new_in(&self.0)?;
            lock.as_file().lock()?;
            let path = self.0.join(format!("{VERSION}-{:016x}.{WINDOW_ENDING}", fastrand::u64(..)));
            let name = system::address(&path).to_fs_name::<GenericFilePath>()?;
            let listener = system::private_listener()?.name(name).create_sync()?;
            Ok((listener, Announcement { _lock: lock.persist(&path)?, path }))
        };
        announce().map_err(|error| self.explained(&error))
    }

    /// Returns the file of each window that is running and has our version of the link.
    pub(super) fn windows(&self) -> io::Result<Vec<PathBuf>> {
        match self.live_windows() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            listed => listed.map_err(|error| self.explained(&error)),
        }
    }

    fn live_windows(&self) -> io::Result<Vec<PathBuf>> {
        system::check_private(&self.0)?;
        let paths = std::fs::read_dir(&self.0)?.flatten().map(|entry| entry.path());
        let mut live = Vec::new();
        for path in paths.filter(|path| disk::has_ending(path, WINDOW_ENDING)) {
            if File::open(&path).is_ok_and(|file| file.try_lock_shared().is_ok()) {
                remove(&path);
            } else if disk::stem(&path).starts_with(&format!("{VERSION}-")) {
                live.push(path);
            }
        }
        Ok(live)
    }

    fn explained(&self, error: &io::Error) -> io::Error {
        let folder = self.0.display();
        let reason = disk::reason(error);
        io::Error::other(format!(
            "editors and windows cannot link through `{folder}`: {reason}. Set SHADERLIVE_LINK_DIR to another folder for both"
        ))
    }
}

pub(super) fn connect(window: &Path) -> io::Result<Stream> {
    Stream::connect(system::address(window).to_fs_name::<GenericFilePath>()?)
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::{Path, PathBuf};

    use interprocess::local_socket::ListenerOptions;

    fn user() -> u32 {
        // SAFETY: `geteuid` takes no arguments, and cannot fail.
        unsafe { libc::geteuid() }
    }

    pub fn usual_folder() -> PathBuf {
        format!("/tmp/shaderlive-{}", user()).into()
    }

    pub fn create_private(folder: &Path) -> io::Result<()> {
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
    }

    /// Anybody can make a folder in `/tmp`, so this one may not be ours.
    pub fn check_private(folder: &Path) -> io::Result<()> {
        let metadata = folder.symlink_metadata()?;
        if !metadata.is_dir() {
            Err(io::Error::other("it is a link or a file, and not a folder"))
        } else if metadata.uid() != user() {
            Err(io::Error::other("it belongs to another user"))
        } else if metadata.mode() & 0o077 != 0 {
            Err(io::Error::other("other users can open it, so its mode must be 700"))
        } else {
            Ok(())
        }
    }

    pub fn address(window: &Path) -> PathBuf {
        window.with_extension("socket")
    }

    /// The folder keeps other users from the socket.
    pub fn private_listener() -> io::Result<ListenerOptions<'static>> {
        Ok(ListenerOptions::new())
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::path::{Path, PathBuf};

    use etcetera::BaseStrategy;
    use interprocess::local_socket::ListenerOptions;
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;

    use crate::files::disk;

    pub fn usual_folder() -> PathBuf {
        let local = etcetera::choose_base_strategy().map_or_else(|_| std::env::temp_dir(), |base| base.cache_dir());
        local.join("shaderlive").join("link")
    }

    /// A folder in the user's profile inherits rights that keep other users out.
    pub fn create_private(folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    pub fn check_private(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn address(window: &Path) -> PathBuf {
        format!(r"\\.\pipe\shaderlive-{}", disk::stem(window)).into()
    }

    /// The descriptor gives all rights to the pipe's owner, and none to anybody else. `interprocess` refuses clients on
    /// other machines by itself.
    pub fn private_listener() -> io::Result<ListenerOptions<'static>> {
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        Ok(ListenerOptions::new().security_descriptor(owner_only))
    }
}
