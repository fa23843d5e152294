//! Carries values and presets over a rename, of parameters or of the effect's file.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::ParameterStore;
use crate::diagnostic::Diagnostic;
use crate::files::{access, disk, json};
use crate::params::former_effect::FormerEffect;
use crate::params::history::{FileChange, contents};
use crate::params::name_matching::Renamed;
use crate::params::preset::Preset;
use crate::params::user_values::UserValues;

impl ParameterStore {
    /// Returns those of `pairs` whose old names hold something to carry over, here or in a preset.
    pub fn worth_carrying(&self, pairs: &[Renamed]) -> Vec<Renamed> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let presets = self.presets.iter().filter_map(|path| Preset::read(path).ok());
        let mut holders: Vec<HashSet<String>> = presets.map(|preset| preset.names().collect()).collect();
        holders.extend(self.user_values.names_by_kind());
        let can_move =
            |pair: &&Renamed| holders.iter().any(|names| names.contains(&pair.from) && !names.contains(&pair.to));
        pairs.iter().filter(can_move).cloned().collect()
    }

    /// Adds the changes to presets to `files`, and returns what to tell the user. Where the new name has a value already, both stay.
    pub(super) fn carry_over(
        &self,
        pairs: &[Renamed],
        user_values: &mut UserValues,
        files: &mut Vec<FileChange>,
    ) -> Result<String, Diagnostic> {
        user_values.rename(pairs);
        let mut left_out = Vec::new();
        let old_names: HashSet<&String> = pairs.iter().map(|pair| &pair.from).collect();
        for path in &self.presets {
            let Some(bytes) = contents(path)? else { continue };
            let Ok(preset) = Preset::to_overwrite(path, &bytes) else {
                left_out.push(path);
                continue;
            };
            let moves = free_moves(pairs, preset.names().collect());
            if preset.names().any(|name| !moves.contains_key(&name) && old_names.contains(&name)) {
                left_out.push(path);
            }
            if !moves.is_empty() {
                access::check_folders(&self.preset_folder.base, path)?;
                let to = Some(disk::encode_like(&bytes, &renamed_text(&preset, &disk::decode(&bytes), &moves)));
                files.push(FileChange::Content { path: path.clone(), from: Some(bytes), to });
            }
        }
        Ok(notice(files.len(), &left_out, "it has an error, or a value under the new name too"))
    }

    /// Adds the moves of presets to `files`, and returns what to tell the user. The former values win over the present.
    pub(super) fn inherit(
        &self,
        former: FormerEffect,
        user_values: &mut UserValues,
        files: &mut Vec<FileChange>,
    ) -> Result<String, Diagnostic> {
        let FormerEffect { preset_folder, user_values: mut inherited } = former;
        let presets = if preset_folder == self.preset_folder { Vec::new() } else { preset_folder.list() };
        let mut left_out = Vec::new();
        for old in &presets {
            let new = self.preset_folder.folder.join(old.file_name().unwrap_or_default());
            if self.preset_folder.path_for(&disk::stem(old)).is_ok_and(|namesake| namesake.exists()) {
                left_out.push(old);
                continue;
            }
            access::check_folders(&preset_folder.base, old)?;
            access::check_folders(&self.preset_folder.base, &new)?;
            if inherited.preset.as_ref() == Some(old) {
                inherited.preset = Some(new.clone());
            }
            files.push(FileChange::Name { from: old.clone(), to: new });
        }
        // These describe the source as it was, and the present ones as it is.
        inherited.defaults = Default::default();
        *user_values = std::mem::take(user_values).with_changes(&UserValues::default(), &inherited);
        Ok(notice(files.len(), &left_out, "this effect has a preset of that name"))
    }
}

impl UserValues {
    /// Returns the names that have a tweak, those that have keys, and those that have a MIDI controller.
    fn names_by_kind(&self) -> [HashSet<String>; 3] {
        [
            self.tweaks.keys().cloned().collect(),
            self.keys.keys().cloned().collect(),
            self.learnt.iter().map(|learnt| learnt.parameter.clone()).collect(),
        ]
    }

    fn rename(&mut self, pairs: &[Renamed]) {
        let [tweaks, keys, controllers] = self.names_by_kind().map(|names| free_moves(pairs, names));
        let renamed = |moves: &Moves, name: &String| (*moves.get(name).unwrap_or(&name)).clone();
        *self.tweaks = self.tweaks.iter().map(|(name, tweak)| (renamed(&tweaks, name), tweak.clone())).collect();
        *self.keys = self.keys.iter().map(|(name, list)| (renamed(&keys, name), list.clone())).collect();
        self.given = self.given.drain().map(|(name, given)| (renamed(&tweaks, &name), given)).collect();
        for learnt in &mut self.learnt {
            learnt.parameter = renamed(&controllers, &learnt.parameter);
        }
        // An undo does not bring back what is set aside, so that is copied.
        for Renamed { from, to } in pairs {
            if let Some(by_default) = self.set_aside.get(from).cloned() {
                self.set_aside.entry(to).or_insert(by_default);
            }
        }
    }
}

/// This gives the new name by the old.
type Moves<'a> = HashMap<&'a String, &'a String>;

/// Returns the pairs whose old name is among `names`, and whose new one is neither there nor taken by an earlier pair.
fn free_moves(pairs: &[Renamed], mut names: HashSet<String>) -> Moves<'_> {
    let free = pairs.iter().filter(|pair| names.contains(&pair.from) && names.insert(pair.to.clone()));
    free.map(|pair| (&pair.from, &pair.to)).collect()
}

/// Only the names are replaced in `text`, so the preset keeps its comments and its layout.
fn renamed_text(preset: &Preset, text: &str, moves: &Moves) -> String {
    let mut places: Vec<_> = preset.name_places().collect();
    places.sort_by_key(|place| place.range.start);
    let mut renamed = String::new();
    let mut copied = 0;
    for place in places {
        if let Some(&to) = moves.get(&json::unquoted(place.text()).into_owned()) {
            renamed += &text[copied..place.range.start];
            renamed += &Value::from(to.as_str()).to_string();
            copied = place.range.end;
        }
    }
    renamed + &text[copied..]
}

fn notice(presets: usize, left_out: &[&PathBuf], reason: &str) -> String {
    let mut notice = match presets {
        0 => "Carried the values over.".to_owned(),
        1 => "Carried the values and 1 preset over.".to_owned(),
        _ => format!("Carried the values and {presets} presets over."),
    };
    if !left_out.is_empty() {
        let names: Vec<String> = left_out.iter().map(|path| format!("“{}”", disk::stem(path))).collect();
        notice += &format!(" Left out {}: {reason}.", names.join(", "));
    }
    notice + " Undo takes it back."
}
