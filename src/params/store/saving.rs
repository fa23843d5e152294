//! Works out the changes to files that save or rename a preset.

use std::path::PathBuf;

use serde_json::Map;

use super::ParameterStore;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::Effect;
use crate::files::{access, disk};
use crate::params::history::{FileChange, contents};
use crate::params::keys::{Key, KeyLists};
use crate::params::preset::Preset;
use crate::params::user_values::UserValues;
use crate::params::values::Values;

impl ParameterStore {
    pub(super) fn save(&mut self, name: &str, user_values: &mut UserValues) -> Result<FileChange, Diagnostic> {
        let path = self.preset_folder.path_for(name)?;
        access::check_replaceable(&path).map_err(|error| disk::failure("write", &path, &error))?;
        let from = contents(&path)?;
        let old = from.as_deref().map(|bytes| Preset::to_overwrite(&path, bytes)).transpose()?.unwrap_or_default();
        if from.is_some() && !self.presets.contains(&path) && self.current_preset() != Some(&path) {
            self.reread_presets();
            let message =
                format!("a preset called `{}` has just appeared, so it was not overwritten", disk::stem(&path));
            return Err(Place::whole(&path).error(message).note("save again to replace it"));
        }
        let old_values = old.values(self.effect.as_deref());
        if from.is_some() && self.current_preset() == Some(&path) {
            // Another window may have saved it since it was read.
            user_values.follow_preset(&old, self.effect.as_deref());
        }
        let mut values = Map::new();
        let mut keys = KeyLists::new();
        if let Some(effect) = &self.effect {
            let animated = user_values.values(effect);
            keys = keys_to_save(effect, user_values, &animated, &old);
            user_values.keys.retain(|name, edited| !edited.is_empty() && !keys.contains_key(name));
            let current = user_values.values_without_keys(effect).with_derived_overrides(effect);
            for (name, parameter) in effect.parameters_and_settings() {
                // A value of the wrong type stays in its file until the user gives the parameter another.
                let is_misfit = old_values.get(name).is_some_and(|saved| parameter.read_json(saved).is_err());
                let is_default = current.of(parameter) == parameter.default;
                if !is_misfit || !is_default {
                    let is_left_out = is_default && effect.settings.contains_key(name);
                    let value = (!is_left_out).then(|| parameter.to_json(current.of(parameter)));
                    values.insert(name.clone(), value.into());
                }
            }
            for name in effect.slots.keys() {
                let is_misfit = old_values.get(name).is_some_and(|saved| !saved.is_string());
                if !is_misfit || current.spelled_file(name).is_some() {
                    values.insert(name.clone(), current.spelled_file(name).into());
                }
            }
            // A tweak of another type is not in the file as it stands, and the parameter may get that type back.
            user_values.tweaks.retain(|name, tweak| match effect.parameter(name) {
                // A tweak that wins over keys goes on doing so, since a value in the file does not.
                _ if animated.track(name).is_some() => !tweak.is_null(),
                Some(parameter) => !tweak.is_null() && parameter.read_json(tweak).is_err(),
                None => !effect.slots.contains_key(name),
            });
        }
        user_values.preset = Some(path.clone());
        let text = old.text_with_keys(&values, &keys);
        let to = disk::encode_like(from.as_deref().unwrap_or_default(), &text);
        if to.len() > disk::MAX_BYTES {
            let message = format!("`{}` would grow past the limit of 16 MiB, so it was not saved", path.display());
            return Err(Place::whole(&path).error(message).note("save the values under another name"));
        }
        // Keys may pass their limit, or meet something else that a version 1 file calls `keys`.
        Preset::parse(&File::new(&path, text)).map_err(|problem| {
            let message = format!("`{}` was not saved, since {}", path.display(), problem.message);
            Place::whole(&path).error(message)
        })?;
        Ok(FileChange::Content { path, from, to: Some(to) })
    }

    pub(super) fn rename(
        &self,
        from: PathBuf,
        name: &str,
        user_values: &mut UserValues,
    ) -> Result<Vec<FileChange>, Diagnostic> {
        let mut to = self.preset_folder.path_for(name)?;
        if to != from && to.exists() {
            return Err(Place::whole(&to).error(format!("there is a preset called `{}` already", disk::stem(&to))));
        }
        to.set_file_name(format!("{}.json", name.trim()));
        if user_values.preset.as_ref() == Some(&from) {
            user_values.preset = Some(to.clone());
        }
        Ok((to != from).then_some(FileChange::Name { from, to }).into_iter().collect())
    }
}

/// Returns each track's keys in its parameter's present type, and an empty list for those that only `old` has.
fn keys_to_save(effect: &Effect, user_values: &UserValues, values: &Values, old: &Preset) -> KeyLists {
    let is_known = |name: &String| effect.parameters.contains_key(name) || effect.slots.contains_key(name);
    let deleted = old.keys().into_keys().filter(|name| is_known(name) && user_values.keys_of(name).is_none());
    let mut lists: KeyLists = deleted.map(|name| (name, Default::default())).collect();
    for (name, track) in values.tracks() {
        let fitted = |(index, key): (usize, &Key)| match effect.parameters.get(name) {
            Some(parameter) if parameter.read_json(&key.value).is_err() => {
                Key { value: parameter.to_json(&track.components[index]), ..*key }
            }
            _ => key.clone(),
        };
        lists.insert(name.clone(), track.keys.iter().enumerate().map(fitted).collect());
    }
    lists
}
