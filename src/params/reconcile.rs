//! Keeps the user's values through edits to a parameter's default or type.
//!
//! An edited default is shown at once. The value that it displaces is set aside under the old default, and comes back
//! with that, as it does after a switch to another branch and back.

use serde_json::{Value, json};

use super::convert::convert;
use super::user_values::UserValues;
use crate::diagnostic::Diagnostic;
use crate::effect::Effect;

/// One name keeps this many values, since dragging a default in the editor goes through many.
const MAX_SET_ASIDE: usize = 32;

impl UserValues {
    /// Takes in a new version of the effect. Returns the assignments that do not fit it.
    pub fn adopt(&mut self, effect: &Effect) -> Vec<Diagnostic> {
        self.follow_defaults(effect);
        self.assign(effect)
    }

    /// Applies each default that differs from the last one that was seen.
    pub(super) fn follow_defaults(&mut self, effect: &Effect) {
        if self.fixed {
            return;
        }
        for (name, parameter) in effect.parameters_and_settings() {
            let written = parameter.default_is_written.then(|| parameter.to_json(&parameter.default));
            let is_retyped = |old: &Value| convert(old, parameter).is_some_and(|old| old == parameter.default);
            self.follow_default(name, written.unwrap_or_default(), is_retyped);
        }
        for (name, slot) in &effect.slots {
            self.follow_default(name, slot.default.as_ref().map(|origin| origin.label()).into(), |_| false);
        }
    }

    /// `new` is null if the source gives none.
    /// `is_retyped` tells whether an old default is the same one in another type.
    fn follow_default(&mut self, name: &str, new: Value, is_retyped: impl Fn(&Value) -> bool) {
        let old = match self.defaults.get(name) {
            Some(old) if *old == new => return,
            Some(old) => old.clone(),
            None => {
                self.defaults.insert(name.into(), new);
                return;
            }
        };
        let returning = self.take_back(name, &new);
        if new.is_null() && returning.is_none() {
            return;
        }
        self.put_aside(name, &old);
        self.defaults.insert(name.into(), new);
        match returning {
            Some(Value::Null) => {
                self.tweaks.shift_remove(name);
            }
            Some(tweak) => {
                self.tweaks.insert(name.into(), tweak);
            }
            None if is_retyped(&old) => {}
            None => self.reset(name),
        }
    }

    fn put_aside(&mut self, name: &str, default: &Value) {
        let tweak = match self.tweaks.get(name) {
            Some(tweak) if !tweak.is_null() => tweak.clone(),
            // The preset's value is not copied, since a switch of branches may be changing its file too.
            None if self.preset.is_some() => Value::Null,
            _ => return,
        };
        if let Some(by_default) = self.set_aside.entry(name).or_insert_with(|| json!({})).as_object_mut() {
            by_default.insert(default.to_string(), tweak);
            if let Some(oldest) = by_default.keys().next().filter(|_| by_default.len() > MAX_SET_ASIDE).cloned() {
                by_default.shift_remove(&oldest);
            }
        }
    }

    fn take_back(&mut self, name: &str, default: &Value) -> Option<Value> {
        let key = default.to_string();
        // Looking first spares a copy of the shared map.
        self.set_aside.get(name)?.get(&key)?;
        let by_default = self.set_aside.get_mut(name)?.as_object_mut()?;
        let tweak = by_default.shift_remove(&key);
        if by_default.is_empty() {
            self.set_aside.shift_remove(name);
        }
        tweak
    }
}
