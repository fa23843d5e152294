//! Makes the edits that set one key from a value.

use serde_json::Value;

use crate::effect::Effect;
use crate::params::assignment::spell_file;
use crate::params::edit::Edit;
use crate::params::values::Values;

impl Values {
    /// Returns the value of a parameter or a slot as a key holds it.
    pub fn to_json(&self, effect: &Effect, name: &str) -> Value {
        match effect.parameters.get(name) {
            Some(parameter) => parameter.nearest_json(self.of(parameter)),
            None => self.spelled_file(name).into(),
        }
    }

    /// Returns the edit that gives `name` a key with this value.
    pub fn key_edit(&self, name: &str, time: f64, value: Value) -> Edit {
        let keys = self.track(name).map(|track| track.keys.clone()).unwrap_or_default();
        Edit::Keys(vec![(name.to_owned(), keys.with(time, value))])
    }
}

impl Edit {
    /// Returns the name that it sets, and the value as a key would hold it.
    pub fn to_key(&self, effect: &Effect) -> Option<(&str, Value)> {
        match self {
            Self::Set(name, components) => Some((name, effect.parameters.get(name)?.nearest_json(components))),
            Self::SetFile(name, file) => {
                Some((name, spell_file(effect.slots.get(name)?.kind, file, effect.folder()).into()))
            }
            _ => None,
        }
    }
}
