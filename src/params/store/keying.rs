//! Applies edits to keys, and keeps the values at the clock's time.

use super::ParameterStore;
use crate::diagnostic::{Diagnostic, Place};
use crate::params::keys::{KeyList, MAX_KEYS};

impl ParameterStore {
    /// Sets the time that [`Self::values`] are given for.
    pub fn seek(&mut self, time: f64) {
        if std::mem::replace(&mut self.time, time) != time && self.played.is_animated() {
            self.follow_time();
        }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub(super) fn follow_time(&mut self) {
        if let Some(effect) = &self.effect {
            self.present = self.played.at(effect, self.time);
        }
    }

    /// Whoever edits keys wants to see them, so a tweak that won over them goes. Without keys, a value stays as it is.
    pub(super) fn set_keys(&mut self, lists: Vec<(String, KeyList)>, in_gesture: bool) -> Result<(), Diagnostic> {
        let Some(effect) = &self.effect else { return Ok(()) };
        let mut user_values = self.user_values.clone();
        for (name, keys) in lists {
            if keys.is_empty() {
                user_values.tweaks.insert(name.clone(), self.present.to_json(effect, &name));
            } else if user_values.tweaks.contains_key(&name) {
                user_values.tweaks.shift_remove(&name);
            }
            user_values.set_keys(name, keys);
        }
        self.in_gesture = in_gesture;
        if user_values.key_count() > MAX_KEYS.max(self.user_values.key_count()) {
            return Err(Place::whole(&self.path).error(format!("an effect may have {MAX_KEYS} keys at most")));
        }
        if user_values != self.user_values {
            let before = std::mem::replace(&mut self.user_values, user_values);
            if !std::mem::replace(&mut self.in_gesture, true) {
                self.history.remember(before);
            }
            self.resolve();
        }
        Ok(())
    }
}
