//! Finds the keys that the user's values hold for a name, and makes tracks of them for one version of the effect.

use std::collections::HashSet;

use serde_json::Value;

use super::list::KeyList;
use super::track::{Motion, Role, Track, Tracks};
use crate::effect::{BACKDROP, Effect};
use crate::params::convert::convert;
use crate::params::mix::{blendable, is_rebuilt, rebuilt_uniforms};
use crate::params::user_values::UserValues;

impl UserValues {
    /// Returns the keys as they were last edited, or else the preset's.
    pub(in crate::params) fn keys_of(&self, name: &str) -> Option<&KeyList> {
        self.keys.get(name).or_else(|| self.preset_keys.get(name)).filter(|keys| !keys.is_empty())
    }

    pub(in crate::params) fn set_keys(&mut self, name: String, keys: KeyList) {
        if self.preset_keys.get(&name).map_or(keys.is_empty(), |saved| *saved == keys) {
            self.keys.shift_remove(&name);
        } else {
            self.keys.insert(name, keys);
        }
    }

    pub(in crate::params) fn has_keys(&self) -> bool {
        !self.keys.is_empty() || !self.preset_keys.is_empty()
    }

    pub(in crate::params) fn key_count(&self) -> usize {
        let unedited = self.preset_keys.iter().filter(|(name, _)| !self.keys.contains_key(*name));
        self.keys.iter().chain(unedited).map(|(_, keys)| keys.len()).sum()
    }

    /// Keys of another type are carried over as a tweak is. A list with one that cannot be is left out.
    pub(in crate::params) fn tracks(&self, effect: &Effect) -> Tracks {
        if !self.has_keys() {
            return Tracks::new();
        }
        let rebuilt = rebuilt_uniforms(effect);
        let eased: HashSet<&String> = blendable(effect).map(|parameter| &parameter.name).collect();
        let role = |name: &str, fits: &dyn Fn(&Value) -> bool| {
            if self.tweaks.get(name).is_some_and(fits) { Role::Overruled } else { Role::Playing }
        };
        let of_parameters = effect.parameters.iter().filter_map(|(name, parameter)| {
            let keys = self.keys_of(name)?;
            let components = keys.iter().map(|key| convert(&key.value, parameter)).collect::<Option<_>>()?;
            let motion = if eased.contains(name) {
                Motion::Eased
            } else if is_rebuilt(parameter, &rebuilt) {
                Motion::Rebuilt
            } else {
                Motion::Stepped
            };
            let role = role(name, &|tweak| convert(tweak, parameter).is_some());
            Some((name.clone(), Track::new(keys.clone(), components, motion, role)))
        });
        let of_slots = effect.slots.keys().filter(|name| *name != BACKDROP).filter_map(|name| {
            let keys = self.keys_of(name).filter(|keys| keys.iter().all(|key| key.names_a_file()))?;
            Some((name.clone(), Track::new(keys.clone(), Vec::new(), Motion::Rebuilt, role(name, &Value::is_string))))
        });
        of_parameters.chain(of_slots).collect()
    }
}
