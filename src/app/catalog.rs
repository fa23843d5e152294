//! This module knows which effect is open, and lists its neighbours for the picker.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};

use super::waker::Waker;
use crate::files::disk;
use crate::source::folder;

pub struct Catalog {
    pub current: PathBuf,
    pub folder: PathBuf,
    /// These are the folder's effects as they were last listed.
    pub effects: Vec<PathBuf>,
    listing: Option<mpsc::Receiver<Vec<PathBuf>>>,
    /// A folder that the user named is searched to the bottom; one that merely holds their file is not.
    depth: usize,
}

impl Catalog {
    /// `path` is an effect, or a folder whose first effect is opened.
    pub fn at(path: &Path) -> Result<Self> {
        let path = &folder::shader_at(path);
        if path.is_dir() {
            let first = folder::candidates_in(path, usize::MAX).into_iter().find(|path| folder::is_effect(path));
            let current = first.with_context(|| {
                format!("`{}` holds no effect; start one with `shaderlive new NAME`", path.display())
            })?;
            return Ok(Self {
                current,
                folder: path.to_owned(),
                effects: Vec::new(),
                listing: None,
                depth: usize::MAX,
            });
        }
        // A shader that is missing may be about to be saved; anything else is a typing mistake.
        ensure!(
            disk::has_shader_ending(path) || path.exists(),
            "there is no command, file or folder `{}`; see `shaderlive --help`",
            path.display()
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { current: path.to_owned(), folder: folder.to_owned(), effects: Vec::new(), listing: None, depth: 1 })
    }

    /// Returns the catalog after opening `path`, which keeps this folder if `path` is in it.
    pub fn moved_to(&self, path: &Path) -> Result<Self> {
        if self.holds(path) {
            return Ok(Self {
                current: path.to_owned(),
                folder: self.folder.clone(),
                effects: self.effects.clone(),
                listing: None,
                depth: self.depth,
            });
        }
        ensure!(
            path.is_dir() || disk::has_shader_ending(path) || disk::has_ending(path, "json"),
            "`{}` is not a shader, a .json preset or a folder",
            path.display()
        );
        Self::at(path)
    }

    fn holds(&self, path: &Path) -> bool {
        let below = Path::new(".")
            .join(path)
            .strip_prefix(Path::new(".").join(&self.folder))
            .map(|relative| relative.iter().count());
        below.is_ok_and(|levels| levels <= self.depth) && folder::is_effect(path)
    }

    /// Starts to list the effects. That reads every file, so it runs on a thread of its own.
    pub fn list(&mut self, wake: Waker) {
        let (sender, listing) = mpsc::channel();
        let folder = self.folder.clone();
        let depth = self.depth;
        self.listing = Some(listing);
        std::thread::spawn(move || sender.send(folder::effects_in(&folder, depth)).map(|()| wake()));
    }

    /// Returns whether a list has arrived.
    pub fn take_list(&mut self) -> bool {
        let Some(list) = self.listing.as_ref().and_then(|listing| listing.try_recv().ok()) else { return false };
        self.effects = self.with_users_spelling(list);
        true
    }

    /// Spells the current effect in `paths` as the user did, so that the two compare equal.
    fn with_users_spelling(&self, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let bare = Path::new(".").join(&self.current);
        for path in paths.iter_mut().filter(|path| **path == bare) {
            path.clone_from(&self.current);
        }
        paths
    }

    /// Returns the next effect in the picker, or for a negative `step`, the one before.
    pub fn neighbour(&self, step: isize) -> Option<PathBuf> {
        let mut paths = self.with_users_spelling(folder::candidates_in(&self.folder, self.depth));
        if step < 0 {
            paths.reverse();
        }
        let after = paths.iter().position(|path| *path == self.current).map_or(0, |current| current + 1);
        paths.rotate_left(after);
        paths.into_iter().find(|path| folder::is_effect(path))
    }
}
