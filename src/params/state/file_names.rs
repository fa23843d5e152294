//! Names the files of the state folder after a path, and finds them again after the project has moved.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::disk;

/// What stays the same when a file moves with its folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    /// This holds the folder's time of creation and inode, which outlive a rename and any edit.
    folder: Option<String>,
    /// This holds the file's time of change and length, which outlive a move to another disk.
    file: Option<String>,
}

impl Fingerprint {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        let folder = disk::in_real_folder(path).parent()?.metadata().ok()?;
        let nanoseconds = |time: std::io::Result<std::time::SystemTime>| {
            Some(time.ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos())
        };
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&folder);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self {
            // An inode alone would not do, since a new folder often gets that of a deleted one.
            folder: nanoseconds(folder.created()).map(|created| format!("{created}-{inode}")),
            file: nanoseconds(file.modified()).map(|modified| format!("{modified}-{}", file.len())),
        })
    }

    /// Tells whether `path` is the same file, unchanged, under whatever name.
    pub fn is_of_file(&self, path: &Path) -> bool {
        self.file.is_some() && Self::of(path).is_some_and(|now| self.file == now.file)
    }

    fn fits(&self, path: &Path) -> bool {
        self.is_of_file(path) || self.folder.is_some() && Self::of(path).is_some_and(|now| self.folder == now.folder)
    }
}

/// The part that saved tweaks and the editor's journal have in common.
#[derive(Deserialize)]
struct OwningFile {
    #[serde(alias = "effect")]
    file: PathBuf,
    fingerprint: Fingerprint,
}

impl OwningFile {
    fn has_moved_to(&self, file: &Path) -> bool {
        let is_still_there = disk::in_real_folder(&self.file) != file && self.fingerprint.fits(&self.file);
        self.file.file_name() == file.file_name() && self.fingerprint.fits(file) && !is_still_there
    }
}

/// Gives `file` the entries of `folder` that were written for it while it was somewhere else.
pub fn follow_move(folder: &Path, file: &Path) {
    let file = disk::in_real_folder(file);
    let prefix = prefix_for(&file);
    let own_name = name_for(&file);
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(&prefix)
            && !name.starts_with(&own_name)
            && let Some(rest) = name.get(own_name.len()..)
            && let Ok(bytes) = std::fs::read(&path)
            && serde_json::from_slice::<OwningFile>(&bytes).is_ok_and(|owner| owner.has_moved_to(&file))
        {
            // This fails if the file has an entry of its own already, and both then stay as they are.
            let _ = disk::rename(&path, &folder.join(format!("{own_name}{rest}")));
        }
    }
}

/// Returns the name that stands for a file in the state folder.
pub fn name_for(file: &Path) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(disk::in_real_folder(file).as_os_str().as_encoded_bytes());
    format!("{}{hash:016x}", prefix_for(file))
}

/// Returns the part of that name which stays when the file moves.
fn prefix_for(file: &Path) -> String {
    disk::stem(file).chars().take(40).chain(['-']).collect()
}
