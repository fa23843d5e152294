//! Holds what the user has set, by name, so that it outlives any one version of the effect.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::assignment::Assignment;
use super::convert::convert;
use super::copy_on_write::CopyOnWrite;
use super::keys::KeyLists;
use super::midi::{Controller, Learnt};
use super::preset::Preset;
use super::preset_folder::PresetFolder;
use super::values::Values;
use crate::diagnostic::Diagnostic;
use crate::effect::{BACKDROP, Effect, Parameter};

/// A tweak that came from the command line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct GivenTweak {
    value: Value,
    /// The user's own tweak, if it took the place of one, is what the state file keeps.
    replaced: Option<Value>,
}

/// A parameter's value is its tweak, or else what its keys give, or else the preset's value, or else its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UserValues {
    /// This preset was last loaded or saved.
    pub(super) preset: Option<PathBuf>,
    pub(super) preset_values: CopyOnWrite<Map<String, Value>>,
    /// These are the changes since then. Null stands for the default, whatever that becomes.
    pub(super) tweaks: CopyOnWrite<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "has_no_lists")]
    pub(super) preset_keys: CopyOnWrite<KeyLists>,
    /// These lists have been edited, and take the place of the preset's.
    #[serde(default, skip_serializing_if = "has_no_lists")]
    pub(super) keys: CopyOnWrite<KeyLists>,
    /// This has the last default that the source gave each name, or null, so that an edit to one can be noticed.
    pub(super) defaults: CopyOnWrite<Map<String, Value>>,
    /// By name and then by an earlier default, this has the tweak that went with it, or null if the preset's value did.
    #[serde(default, skip_serializing_if = "is_empty")]
    pub(super) set_aside: CopyOnWrite<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) learnt: Vec<Learnt>,
    /// These wait for an effect that says what they mean.
    #[serde(skip)]
    pub(super) assignments: Vec<Assignment>,
    #[serde(skip)]
    pub(super) given: HashMap<String, GivenTweak>,
    /// This is true if the values depend on the preset and the assignments alone, never on earlier versions.
    #[serde(skip)]
    pub(super) fixed: bool,
    /// A host hands in the picture behind the effect, so the effect's own `@over` is left out.
    #[serde(skip)]
    pub(super) has_host_backdrop: bool,
}

fn is_empty(map: &CopyOnWrite<Map<String, Value>>) -> bool {
    map.is_empty()
}

fn has_no_lists(lists: &CopyOnWrite<KeyLists>) -> bool {
    lists.is_empty()
}

impl UserValues {
    /// Holds nothing but a preset's values, or without a `path`, nothing at all, which gives the defaults.
    pub fn of_preset(path: Option<&Path>, effect: &Effect) -> Result<Self, Diagnostic> {
        let preset = path.map(Preset::read).transpose()?.unwrap_or_default();
        Ok(Self { preset: path.map(Path::to_owned), ..Self::with_values(&preset, effect) })
    }

    pub fn with_values(preset: &Preset, effect: &Effect) -> Self {
        let mut user_values = Self::default();
        user_values.follow_preset(preset, Some(effect));
        user_values
    }

    /// Takes a preset's values and keys, under the user's own.
    pub(super) fn follow_preset(&mut self, preset: &Preset, effect: Option<&Effect>) {
        self.preset_values = preset.values(effect).into();
        self.preset_keys = preset.keys().into();
    }

    pub(super) fn drop_changes(&mut self) {
        self.tweaks = Default::default();
        self.keys = Default::default();
    }

    /// Makes the preset's values and keys the user's own, so that the picture stays as it is without the preset.
    pub(super) fn leave_preset(&mut self) {
        self.preset = None;
        let mut values = std::mem::take(&mut self.preset_values);
        // As a tweak, the value of a name would win over its keys.
        values.retain(|name, _| self.keys_of(name).is_none());
        let tweaks = std::mem::replace(&mut self.tweaks, values);
        self.tweaks.extend(Map::clone(&tweaks));
        let keys = std::mem::replace(&mut self.keys, std::mem::take(&mut self.preset_keys));
        self.keys.extend(KeyLists::clone(&keys));
    }

    /// Applies the assignments, and returns those that do not fit.
    pub(super) fn assign(&mut self, effect: &Effect) -> Vec<Diagnostic> {
        let assignments = if self.fixed { self.assignments.clone() } else { std::mem::take(&mut self.assignments) };
        let apply = |assignment: &Assignment| match assignment.resolve(effect) {
            Ok((name, value)) => {
                self.give(name, value);
                assignment.decimal_comma(effect)
            }
            Err(problem) => Some(problem),
        };
        assignments.iter().filter_map(apply).collect()
    }

    /// Sets a tweak that lasts for this run only.
    pub(super) fn give(&mut self, name: String, value: Value) {
        let previous = self.tweaks.insert(name.clone(), value.clone());
        let replaced = self.given.remove(&name).map_or(previous, |earlier| earlier.replaced);
        self.given.insert(name, GivenTweak { value, replaced });
    }

    /// Returns what is to outlive the window: all but the values that still stand as the command line gave them.
    pub(super) fn lasting(&self) -> Self {
        let mut user_values = self.clone();
        for (name, GivenTweak { value, replaced }) in &self.given {
            if self.tweaks.get(name) == Some(value) {
                match replaced {
                    Some(earlier) => user_values.tweaks.insert(name.clone(), earlier.clone()),
                    None => user_values.tweaks.shift_remove(name),
                };
            }
            let Some(Value::Object(by_default)) = user_values.set_aside.get_mut(name) else { continue };
            for tweak in by_default.values_mut().filter(|tweak| *tweak == value) {
                *tweak = replaced.clone().unwrap_or_default();
            }
        }
        user_values
    }

    /// Tells whether it holds anything of the user's that should outlive the window.
    pub(super) fn is_worth_keeping(&self) -> bool {
        !self.tweaks.is_empty()
            || self.has_keys()
            || self.preset.is_some()
            || self.has_learnt()
            || !self.set_aside.is_empty()
    }

    /// Follows the current preset, if it has moved with the project since the presets were in `from`.
    pub(super) fn move_preset(&mut self, from: &PresetFolder, to: &PresetFolder) {
        let moved = self.preset.as_ref().and_then(|preset| Some(to.base.join(preset.strip_prefix(&from.base).ok()?)));
        if let Some(moved) = moved.filter(|moved| moved.exists()) {
            self.preset = Some(moved);
        }
    }

    /// Returns these values, changed wherever `after` differs from `before`.
    pub(super) fn with_changes(mut self, before: &Self, after: &Self) -> Self {
        if before.preset != after.preset || self.preset == after.preset {
            self.preset = after.preset.clone();
            self.preset_values = after.preset_values.clone();
            self.preset_keys = after.preset_keys.clone();
        }
        self.keys.retain(|name, _| after.keys.contains_key(name) || !before.keys.contains_key(name));
        let changed = after.keys.iter().filter(|(name, keys)| before.keys.get(*name) != Some(keys));
        self.keys.extend(changed.map(|(name, keys)| (name.clone(), keys.clone())));
        for (own, before, after) in [
            (&mut self.tweaks, &before.tweaks, &after.tweaks),
            (&mut self.defaults, &before.defaults, &after.defaults),
            (&mut self.set_aside, &before.set_aside, &after.set_aside),
        ] {
            own.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
            let changed = after.iter().filter(|(name, value)| before.get(*name) != Some(value));
            own.extend(changed.map(|(name, value)| (name.clone(), value.clone())));
        }
        self.learnt.retain(|learnt| after.learnt.contains(learnt) || !before.learnt.contains(learnt));
        for new in after.learnt.iter().filter(|learnt| !before.learnt.contains(learnt)) {
            self.learn(new.parameter.clone(), new.component, Some(new.controller));
        }
        self
    }

    pub fn has_learnt(&self) -> bool {
        !self.learnt.is_empty()
    }

    /// Gives a value a MIDI controller, or takes it away. A controller moves one value, and a value has one controller.
    pub(super) fn learn(&mut self, parameter: String, component: usize, controller: Option<Controller>) {
        self.learnt.retain(|learnt| Some(learnt.controller) != controller && !learnt.moves(&parameter, component));
        self.learnt.extend(controller.map(|controller| Learnt { parameter, component, controller }));
    }

    /// Returns what the user has put in place of the effect's own `@over`.
    pub fn backdrop(&self) -> Option<&str> {
        if self.has_host_backdrop {
            return Some("none");
        }
        self.tweaks.get(BACKDROP).or(self.preset_values.get(BACKDROP))?.as_str()
    }

    /// Returns these values over the backdrop of `other`, unless they name one of their own.
    pub fn over_backdrop_of(mut self, other: &Self) -> Self {
        if let (None, Some(backdrop)) = (self.backdrop(), other.backdrop()) {
            self.tweaks.insert(BACKDROP.into(), backdrop.into());
        }
        self
    }

    pub(super) fn set(&mut self, parameter: &Parameter, components: &[f64]) {
        self.tweaks.insert(parameter.name.clone(), parameter.nearest_json(components));
    }

    pub(super) fn reset(&mut self, name: &str) {
        if self.preset_values.contains_key(name) {
            self.tweaks.insert(name.to_owned(), Value::Null);
        } else {
            self.tweaks.shift_remove(name);
        }
    }

    pub(super) fn untweaked(&self) -> Self {
        Self { tweaks: CopyOnWrite::default(), keys: CopyOnWrite::default(), ..self.clone() }
    }

    /// Returns the tweak and then the preset's value. The first that fits counts, but nothing after a null.
    fn candidates(&self, name: &str) -> impl Iterator<Item = &Value> {
        [self.tweaks.get(name), self.preset_values.get(name)].into_iter().flatten().take_while(|value| !value.is_null())
    }

    /// Does not work out an override that follows others, as [`Self::values`] does.
    pub(super) fn value_of(&self, parameter: &Parameter) -> Vec<f64> {
        let tweak = self.tweaks.get(&parameter.name).and_then(|tweak| convert(tweak, parameter));
        let set = tweak.or_else(|| self.candidates(&parameter.name).find_map(|value| parameter.read_json(value).ok()));
        set.unwrap_or_else(|| parameter.default.clone())
    }

    pub fn values(&self, effect: &Effect) -> Values {
        self.values_without_keys(effect).animated(effect, self.tracks(effect))
    }

    /// Does not work out an override that follows others either.
    pub(super) fn values_without_keys(&self, effect: &Effect) -> Values {
        let numbers = effect
            .parameters_and_settings()
            .map(|(name, parameter)| (name[..].into(), self.value_of(parameter).into()));
        let mut values = Values::new(numbers.collect());
        for name in effect.slots.keys() {
            values.set_file(effect, name, self.candidates(name).find_map(Value::as_str));
        }
        values
    }

    /// Returns the values that `effect` would have once it was adopted, and changes nothing.
    pub fn values_if_adopted(&self, effect: &Effect) -> Values {
        let mut scratch = self.clone();
        scratch.adopt(effect);
        scratch.values(effect)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_saved_form_keeps_its_field_names() {
        let saved = json!({
            "preset": "presets/a/calm.json",
            "preset_values": { "speed": 2 },
            "tweaks": { "speed": null },
            "defaults": { "speed": 1 },
            "set_aside": { "speed": { "3": 4 } },
            "learnt": [{ "parameter": "speed", "component": 0, "number": 21, "channel": 1 }],
        });
        let user_values: UserValues = serde_json::from_value(saved.clone()).unwrap();
        assert_eq!(json!(user_values), saved);
    }

    #[test]
    fn a_value_from_the_command_line_does_not_outlive_the_window() {
        let mut user_values = UserValues::default();
        user_values.tweaks.insert("own".into(), json!(1));
        for (name, value) in [("own", 2), ("own", 3), ("new", 4), ("changed", 5)] {
            user_values.give(name.into(), json!(value));
        }
        user_values.tweaks.insert("changed".into(), json!(6));
        assert_eq!(json!(user_values.lasting().tweaks), json!({ "own": 1, "changed": 6 }));
    }
}
