//! Finds the folder that holds one effect's presets, and the names that they may have.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Place};
use crate::files::{access, disk};
use crate::source::folder;

/// This leaves room for an ending and a temporary name within the usual 255 bytes.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct PresetFolder {
    pub folder: PathBuf,
    /// The folder called `presets` is in this one.
    pub base: PathBuf,
}

impl PresetFolder {
    /// The folder is `presets/<effect>` beside the nearest `shaders` folder above the effect, or else beside the
    /// effect.
    pub fn of(effect: &Path) -> Self {
        let effect = disk::in_real_folder(effect);
        let mut folders = effect.ancestors().skip(1);
        let shaders = folders.find(|folder| folder.file_name().is_some_and(Self::is_shaders));
        let top = shaders.or(effect.parent()).unwrap_or(&effect);
        let beside = shaders.and_then(Path::parent).unwrap_or(top);
        let name = effect.strip_prefix(top).unwrap_or(&effect).with_extension("");
        Self { folder: beside.join(access::PRESETS).join(name), base: beside.to_owned() }
    }

    /// Returns the effect whose folder holds `preset`, if there is one.
    pub fn effect_of(preset: &Path) -> Option<PathBuf> {
        let preset = disk::in_real_folder(preset);
        let own_folder = preset.parent()?;
        let presets = own_folder.ancestors().skip(1).find(|folder| folder.ends_with(access::PRESETS))?;
        let name = own_folder.strip_prefix(presets).ok()?;
        let places = Self::effect_roots(presets.parent()?).into_iter().map(|root| root.join(name).with_file_name(""));
        let mut candidates = places.flat_map(|place| folder::candidates_in(&place, 1));
        candidates.find(|path| Self::of(path).folder == own_folder && folder::is_effect(path))
    }

    /// Returns the folders in and below which effects keep their presets in `base`.
    pub(super) fn effect_roots(base: &Path) -> Vec<PathBuf> {
        let mut roots = folder::files_in(base, 1, |path| path.file_name().is_some_and(Self::is_shaders));
        roots.push(base.to_owned());
        roots
    }

    fn is_shaders(folder_name: &std::ffi::OsStr) -> bool {
        folder_name.eq_ignore_ascii_case("shaders")
    }

    /// Returns the presets' files, sorted by name.
    pub fn list(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            entries.filter(|path| disk::has_ending(path, "json") && !disk::stem(path).starts_with('.')).collect();
        paths.sort_by_cached_key(|path| (disk::stem(path).to_lowercase(), path.clone()));
        paths
    }

    fn existing(&self, name: &str) -> Option<PathBuf> {
        let paths = self.list();
        let exact = paths.iter().find(|path| disk::stem(path) == name);
        exact.or_else(|| paths.iter().find(|path| disk::stem(path).to_lowercase() == name.to_lowercase())).cloned()
    }

    /// Finds the file that `--preset` means: one of this folder's by name, or any by its path.
    pub fn find(&self, name_or_file: &Path) -> Result<PathBuf, Diagnostic> {
        let name = name_or_file.to_string_lossy();
        let file = || name_or_file.canonicalize().ok().filter(|path| path.is_file());
        let with_ending = || self.list().into_iter().find(|path| path.file_name() == Some(name_or_file.as_os_str()));
        self.existing(&name).or_else(file).or_else(with_ending).ok_or_else(|| {
            let names: Vec<String> = self.list().iter().map(|path| disk::stem(path)).collect();
            let known = if names.is_empty() {
                "this effect has none".into()
            } else {
                format!("this effect has: {}", names.join(", "))
            };
            Place::whole(&self.folder).error(format!("there is no preset `{name}`")).note(known)
        })
    }

    /// Returns where a preset called `name` is saved. Names that differ only in case are one, as on most disks.
    pub fn path_for(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let name = name.trim();
        if let Some(existing) = self.existing(name) {
            return Ok(existing);
        }
        Self::check_name(name).map_err(|reason| Place::whole(&self.folder).error(reason))?;
        Ok(self.folder.join(format!("{name}.json")))
    }

    /// Allows the names that are safe as a file's on every system, since presets travel with a project.
    pub fn check_name(name: &str) -> Result<(), String> {
        let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
        let is_port = stem.strip_suffix(|c: char| c.is_ascii_digit()).is_some_and(|port| matches!(port, "COM" | "LPT"));
        if let Some(bad) = name.chars().find(|&c| c.is_control() || "/\\:*?\"<>|".contains(c)) {
            Err(format!("a name cannot hold `{}`", bad.escape_debug()))
        } else if name.is_empty() || name.len() > LONGEST_NAME {
            Err(format!("a name has 1 to {LONGEST_NAME} bytes"))
        } else if name.starts_with('.') {
            Err("a name cannot start with a dot".into())
        } else if is_port || matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL") {
            Err(format!("Windows keeps the name `{stem}` for a device"))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_suit_every_system() {
        for name in ["calm sea", "夜", "v1.2", "console", "com10"] {
            assert_eq!(PresetFolder::check_name(name), Ok(()));
        }
        for name in ["", "a/b", "a\\b", ".hidden", "tab\t", "nul", "Com1.old", &"x".repeat(201)] {
            assert!(PresetFolder::check_name(name).is_err(), "{name}");
        }
    }
}
