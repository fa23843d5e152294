//! Hands out a preset's keyframes, and checks them against an effect.

use super::{Preset, parameter_named};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{BACKDROP, Effect};
use crate::files::json;
use crate::params::keys::list::KeyLists;
use crate::params::keys::text::WrittenList;

impl Preset {
    pub fn keys(&self) -> KeyLists {
        self.keys.to_lists()
    }

    /// Returns where each keyed name, with its quotes, and the values of its keys are written.
    pub fn keyed_entries(&self) -> impl Iterator<Item = (Place, Vec<Place>)> {
        self.keys.lists.iter().map(|list| {
            let values = list.values.iter().map(|value| self.file.place(value.clone()));
            (self.file.place(list.member.key.clone()), values.collect())
        })
    }

    /// Returns where the value is written that the keys of `name` give at `time`.
    pub fn place_of_key(&self, name: &str, time: f64) -> Option<Place> {
        let list = self.keys.lists.iter().find(|list| list.name == name)?;
        Some(self.file.place(list.values.get(list.keys.index_at(time))?.clone()))
    }

    /// Fails for the first key that `effect` cannot take.
    pub fn check_keys(&self, effect: &Effect) -> Result<(), Diagnostic> {
        self.keys.lists.iter().try_for_each(|list| self.check_list(list, effect))
    }

    /// Returns an error for each list with a bad key, and a warning for each name that `effect` lacks, unless it
    /// `is_left_over` from another backdrop.
    pub(super) fn key_misfits(
        &self,
        effect: &Effect,
        is_left_over: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Diagnostic> {
        let misfits = self.keys.lists.iter().filter_map(move |list| {
            if is_left_over(&list.name) {
                None
            } else if effect.slots.contains_key(&list.name) || effect.parameter(&list.name).is_some() {
                self.check_list(list, effect).err()
            } else {
                let problem = parameter_named(effect, &list.name, &self.file.place(list.member.key.clone())).err()?;
                Some(problem.into_warning().labelled("its keys are ignored, and kept in the file"))
            }
        });
        self.unread_keys().into_iter().chain(misfits)
    }

    fn check_list(&self, list: &WrittenList, effect: &Effect) -> Result<(), Diagnostic> {
        let name = &list.name;
        if name == BACKDROP || effect.settings.contains_key(name) {
            return Err(self.file.place(list.member.key.clone()).error(format!("`{name}` takes no keys")));
        }
        let parameter = effect.parameters.get(name);
        let is_slot = effect.slots.contains_key(name);
        for (key, value) in list.keys.iter().zip(&list.values) {
            let place = || self.file.place(value.clone());
            match parameter {
                Some(parameter) if parameter.read_json(&key.value).is_err() => return Err(parameter.misfit(&place())),
                None if is_slot && !key.names_a_file() => {
                    return Err(place().error(format!("`{name}` must be a file's name, or null for its own file")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Warns of keyframes in a file whose version has none. Anything else that is called `keys` there is the user's.
    fn unread_keys(&self) -> Option<Diagnostic> {
        let text = &self.file.text;
        let member = self.extras.iter().find(|member| self.name(member) == "keys")?;
        let first_list = json::members(text, member.value.start).next().filter(|_| self.is_object(member))?;
        let looks_like_keys = text[first_list.value].contains("\"time\"");
        let problem = self.file.place(member.key.clone()).warning("`keys` is read only at version 2");
        looks_like_keys.then(|| problem.note("write \"version\": 2"))
    }
}
