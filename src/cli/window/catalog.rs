//! The effect that is open, and its neighbours for the picker.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::source::{dialect, disk, folder};

pub struct Catalog {
    pub current: PathBuf,
    pub folder: PathBuf,
    pub effects: Vec<PathBuf>,
    /// A folder that the user named is searched to the bottom; one that merely holds their file is not.
    depth: usize,
}

impl Catalog {
    /// For an effect, or for a folder and the first effect in it.
    pub fn at(path: &Path) -> Result<Self> {
        let path = &folder::shader_at(path);
        if path.is_dir() {
            let effects = folder::effects_in(path, usize::MAX);
            let current = effects.first().cloned().with_context(|| {
                format!("`{}` holds no effect; start one with `shaderlive new NAME`", path.display())
            })?;
            return Ok(Self { current, folder: path.to_owned(), effects, depth: usize::MAX });
        }
        // A shader that is missing may be about to be saved; anything else is a slip.
        ensure!(
            dialect::has_shader_ending(path) || path.exists(),
            "there is no command, file or folder `{}`; see `shaderlive --help`",
            path.display()
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { current: path.to_owned(), folder: folder.to_owned(), effects: Vec::new(), depth: 1 })
    }

    /// The catalog after opening `path`, which keeps this folder if `path` is in it.
    pub fn moved_to(&self, path: &Path) -> Result<Self> {
        if self.effects.iter().any(|known| known == path) {
            return Ok(Self {
                current: path.to_owned(),
                folder: self.folder.clone(),
                effects: self.effects.clone(),
                depth: self.depth,
            });
        }
        ensure!(
            path.is_dir() || dialect::has_shader_ending(path) || disk::has_ending(path, "json"),
            "`{}` is not a shader, a .json preset or a folder",
            path.display()
        );
        Self::at(path)
    }

    pub fn list(&mut self) {
        self.effects = folder::effects_in(&self.folder, self.depth);
        // Spelled as the user did, so that it is known as the current one.
        let bare = Path::new(".").join(&self.current);
        self.effects.iter_mut().filter(|path| **path == bare).for_each(|path| path.clone_from(&self.current));
    }

    /// The effect `step` places along in the picker.
    pub fn neighbour(&mut self, step: isize) -> Option<PathBuf> {
        self.list();
        let current = self.effects.iter().position(|path| *path == self.current).unwrap_or(0);
        let next = (current as isize + step).checked_rem_euclid(self.effects.len() as isize)?;
        Some(self.effects[next as usize].clone())
    }
}
