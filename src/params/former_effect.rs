//! Finds the values and presets that an effect left behind under an earlier name of its file.

use std::collections::HashSet;
use std::path::Path;

use super::name_matching::is_own;
use super::orphans::orphaned_folders;
use super::preset::Preset;
use super::preset_folder::PresetFolder;
use super::state;
use super::user_values::UserValues;
use crate::effect::Effect;

#[derive(Clone, Debug, PartialEq)]
pub struct FormerEffect {
    pub(super) preset_folder: PresetFolder,
    pub(super) user_values: UserValues,
}

impl FormerEffect {
    pub fn new(path: &Path, user_values: &UserValues) -> Self {
        Self { preset_folder: PresetFolder::of(path), user_values: user_values.lasting() }
    }

    /// This reads many files, so it is not for the frame thread.
    pub fn find(effect: &Effect, path: &Path, state_folder: &Path) -> Option<Self> {
        let own_folder = PresetFolder::of(path);
        let has_presets = !own_folder.list().is_empty();
        let has_state = state::path_for(state_folder, path).exists();
        if has_presets && has_state {
            return None;
        }
        let orphans = if has_presets { Vec::new() } else { orphaned_folders(&[path.to_owned()], &[]) };
        let mut candidates = Vec::new();
        for saved in state::abandoned(state_folder) {
            let former = Self::new(saved.effect.as_ref(), &saved.user_values);
            let is_same_file = saved.fingerprint.is_some_and(|fingerprint| fingerprint.is_of_file(path));
            let is_near = former.preset_folder.base == own_folder.base || orphans.contains(&former.preset_folder);
            let has_news = former.has_presets_for(&own_folder) || !has_state && former.has_values();
            if has_news && !former.is_taken(&own_folder) && (is_same_file || is_near && former.resembles(effect)) {
                candidates.push((is_same_file, former));
            }
        }
        let without_state =
            orphans.into_iter().map(|preset_folder| Self { preset_folder, user_values: UserValues::default() });
        candidates.extend(without_state.filter(|former| former.resembles(effect)).map(|former| (false, former)));
        // Each earlier name of a file has left its state behind. Of equals the first wins, which has the newest.
        let rank = |(is_same_file, former): &(bool, Self)| (!is_same_file, !former.has_presets_for(&own_folder));
        candidates.into_iter().min_by_key(rank).map(|(_, former)| former)
    }

    /// Returns its file's name, without the ending.
    pub fn name(&self) -> String {
        self.preset_folder.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn has_values(&self) -> bool {
        self.user_values.is_worth_keeping()
    }

    pub fn preset_count(&self) -> usize {
        self.preset_folder.list().len()
    }

    fn has_presets_for(&self, own_folder: &PresetFolder) -> bool {
        own_folder.list().is_empty() && !self.preset_folder.list().is_empty()
    }

    /// Tells whether its presets are another effect's by now, as those of `a.wgsl` are those of `a.glsl`.
    fn is_taken(&self, own_folder: &PresetFolder) -> bool {
        let owner = self.preset_folder.list().first().and_then(|preset| PresetFolder::effect_of(preset));
        owner.is_some() && self.preset_folder != *own_folder
    }

    /// Tells whether `effect` has most of the names that have values here.
    fn resembles(&self, effect: &Effect) -> bool {
        let presets = self.preset_folder.list().into_iter().filter_map(|path| Preset::read(&path).ok());
        let in_presets = presets.flat_map(|preset| preset.names().collect::<Vec<_>>());
        let names: HashSet<String> = in_presets
            .chain(self.user_values.tweaks.keys().chain(self.user_values.keys.keys()).cloned())
            .filter(|name| is_own(name))
            .collect();
        let shared =
            names.iter().filter(|name| effect.parameters.contains_key(*name) || effect.slots.contains_key(*name));
        2 * shared.count() > names.len()
    }
}
