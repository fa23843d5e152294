//! Finds the presets that were left behind when their effect was moved or renamed.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::preset_folder::PresetFolder;
use crate::diagnostic::{Diagnostic, Place};
use crate::files::access::PRESETS;
use crate::files::disk;
use crate::source::folder;

/// This many folders above an effect are searched for the presets that it has left there.
const FOLDERS_ABOVE: usize = 3;

/// Warns of each folder of presets that has no effect, near `effects` or anywhere below `folders`.
pub fn orphaned_presets(effects: &[PathBuf], folders: &[&Path]) -> Vec<Diagnostic> {
    let has_no_presets = |effect: &&Path| PresetFolder::of(effect).list().is_empty();
    let without_presets: Vec<&Path> = effects.iter().map(PathBuf::as_path).filter(has_no_presets).collect();
    orphaned_folders(effects, folders).iter().map(|orphan| warning(orphan, &without_presets)).collect()
}

pub(super) fn orphaned_folders(effects: &[PathBuf], folders: &[&Path]) -> Vec<PresetFolder> {
    let preset_folders: Vec<PresetFolder> = effects.iter().map(|effect| PresetFolder::of(effect)).collect();
    let mut bases: BTreeSet<PathBuf> = preset_folders.iter().map(|preset_folder| preset_folder.base.clone()).collect();
    for top in folders {
        let found = folder::files_in(top, usize::MAX, |path| path.ends_with(PRESETS));
        bases.extend(found.iter().filter_map(|presets| Some(disk::in_real_folder(presets).parent()?.to_owned())));
    }
    for (effect, preset_folder) in
        effects.iter().zip(&preset_folders).filter(|(_, preset_folder)| preset_folder.list().is_empty())
    {
        let above = preset_folder.base.ancestors().skip(1).take(FOLDERS_ABOVE);
        bases.extend(above.filter(|base| base.join(PRESETS).join(disk::stem(effect)).is_dir()).map(Path::to_owned));
    }
    let mut search =
        OwnerSearch { searched: HashSet::new(), owned: preset_folders.iter().filter_map(real_folder).collect() };
    bases.iter().flat_map(|base| search.orphans_in(base)).collect()
}

/// A disk may ignore the case of a name, so folders are compared as it spells them.
fn real_folder(preset_folder: &PresetFolder) -> Option<PathBuf> {
    preset_folder.folder.canonicalize().ok()
}

struct OwnerSearch {
    /// The effects in these folders have been looked at.
    searched: HashSet<PathBuf>,
    /// These folders hold those effects' presets.
    owned: HashSet<PathBuf>,
}

impl OwnerSearch {
    fn orphans_in(&mut self, base: &Path) -> Vec<PresetFolder> {
        let root = base.join(PRESETS);
        let effect_roots = PresetFolder::effect_roots(base);
        let mut orphans = Vec::new();
        let mut entries = walkdir::WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
            let name = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            for effect_root in &effect_roots {
                self.search(effect_root.join(name).with_file_name(""));
            }
            let preset_folder = PresetFolder { folder: entry.into_path(), base: base.to_owned() };
            if real_folder(&preset_folder).is_some_and(|folder| self.owned.contains(&folder)) {
                entries.skip_current_dir();
            } else if !preset_folder.list().is_empty() {
                orphans.push(preset_folder);
            }
        }
        orphans
    }

    fn search(&mut self, place: PathBuf) {
        // The name is enough for most, so that a half-typed effect keeps its presets.
        let may_be_effect =
            |path: &Path| disk::has_shader_ending(path) || disk::has_ending(path, "txt") || folder::is_effect(path);
        if self.searched.insert(place.clone()) {
            let effects = folder::files_in(&place, 1, may_be_effect);
            self.owned.extend(effects.iter().filter_map(|effect| real_folder(&PresetFolder::of(effect))));
        }
    }
}

/// The advice names one of the effects `without_presets`, if the presets are likely to be its own.
fn warning(preset_folder: &PresetFolder, without_presets: &[&Path]) -> Diagnostic {
    let names: Vec<String> = preset_folder.list().iter().map(|path| format!("`{}`", disk::stem(path))).collect();
    let message =
        format!("the presets in `{}` belong to no effect: {}", preset_folder.folder.display(), names.join(", "));
    let namesake = without_presets.iter().find(|effect| effect.file_stem() == preset_folder.folder.file_name());
    let advice = match (namesake, without_presets) {
        (Some(effect), _) | (None, [effect]) => {
            format!(
                "if they are for `{}`, move them to `{}`",
                effect.display(),
                PresetFolder::of(effect).folder.display()
            )
        }
        _ => "if their effect was moved or renamed, move or rename this folder to match".into(),
    };
    Place::whole(&preset_folder.folder).warning(message).note(advice)
}
