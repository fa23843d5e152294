//! Holds the values that one version of an effect is drawn with.

use std::collections::HashMap;
use std::sync::Arc;

use super::copy_on_write::CopyOnWrite;
use super::keys::track::Tracks;
use crate::diagnostic::Diagnostic;
use crate::effect::{Effect, Keyword, KeywordOperand, Operand, Parameter, ParameterLocation, SlotSource};

/// A file or a built-in word that the user has put into a slot.
#[derive(Clone, Debug, PartialEq)]
struct SlotFile {
    /// Presets hold this text, which is relative to the effect's folder.
    spelling: String,
    origin: SlotSource,
}

/// The components of every parameter of one version of an effect, and the files that the user gave its slots.
/// Those that have keys are as at time 0, until [`Self::at`] moves them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    numbers: CopyOnWrite<HashMap<Arc<str>, Arc<[f64]>>>,
    files: HashMap<String, SlotFile>,
    pub(super) tracks: CopyOnWrite<Tracks>,
}

impl Values {
    pub(super) fn new(numbers: HashMap<Arc<str>, Arc<[f64]>>) -> Self {
        Self { numbers: numbers.into(), ..Self::default() }
    }

    pub fn of<'a>(&'a self, parameter: &'a Parameter) -> &'a [f64] {
        self.numbers.get(&*parameter.name).map_or(&parameter.default, |components| components)
    }

    /// Tells whether these are the values of `other`, but for what their keys have moved.
    pub fn differ_only_by_keys(&self, other: &Self) -> bool {
        let is_kept = |(name, components): (&Arc<str>, &Arc<[f64]>)| {
            self.playing_track(name).is_some() || other.numbers.get(name) == Some(components)
        };
        self.is_animated()
            && self.tracks == other.tracks
            && self.files == other.files
            && self.numbers.iter().all(is_kept)
    }

    /// Returns the value of a setting, unless a parameter has taken its name.
    pub fn setting<'a>(&'a self, effect: &'a Effect, name: &str) -> Option<&'a [f64]> {
        effect.settings.get(name).map(|setting| self.of(setting))
    }

    pub(super) fn set(&mut self, parameter: &Parameter, components: Vec<f64>) {
        match self.numbers.get_mut(&*parameter.name) {
            Some(known) => *known = components.into(),
            None => {
                self.numbers.insert(parameter.name[..].into(), components.into());
            }
        }
    }

    /// Puts a file or a built-in word, as presets spell it, into a slot. Without one, the slot has its own.
    pub(super) fn set_file(&mut self, effect: &Effect, name: &str, spelling: Option<&str>) {
        self.files.remove(name);
        let Some((slot, text)) = effect.slots.get(name).zip(spelling) else { return };
        let origin = slot.kind.origin(text, effect.folder());
        let is_default = slot.default.as_ref().map_or(text == "none", |default| {
            *default == origin || default.path().is_none() && default.label() == text
        });
        if !is_default {
            self.files.insert(name.to_owned(), SlotFile { spelling: text.to_owned(), origin });
        }
    }

    /// Works out the overrides whose initialisers read others, unless they have values of their own.
    pub(super) fn with_derived_overrides(&self, effect: &Effect) -> Self {
        let mut values = self.clone();
        let given = self.overrides(effect);
        if !given.is_empty() {
            for (name, derived) in effect.derived_overrides(&given) {
                let Some(parameter) = effect.parameters.get(&name) else { continue };
                if values.of(parameter) == parameter.default {
                    values.set(parameter, derived.iter().map(|&number| parameter.widget.to_shown(number)).collect());
                }
            }
        }
        values
    }

    /// Returns the first three components of a parameter, or zeros where there are none.
    pub fn vec3(&self, name: &str) -> glam::Vec3 {
        let components = self.numbers.get(name).map_or(&[][..], |components| components);
        glam::Vec3::from([0, 1, 2].map(|index| components.get(index).map_or(0.0, |&number| number as f32)))
    }

    /// Returns what an annotation's number comes to with these values.
    pub fn operand(&self, operand: &Operand) -> f64 {
        operand.evaluate(|name| Some(&**self.numbers.get(name)?)).unwrap_or(0.0)
    }

    pub fn count(&self, operand: &Operand) -> u32 {
        self.operand(operand).round() as u32
    }

    pub fn keyword<K: Copy>(&self, operand: &KeywordOperand<K>) -> K {
        let index = self.count(&operand.index) as usize;
        operand.choices[index.min(operand.choices.len() - 1)]
    }

    /// Returns the keyword as an annotation spells it.
    pub fn word<K: Keyword>(&self, operand: &KeywordOperand<K>) -> &'static str {
        self.keyword(operand).word()
    }

    /// Returns what stands in a slot in place of its default.
    pub fn swapped(&self, slot: &str) -> Option<&SlotSource> {
        self.files.get(slot).map(|file| &file.origin)
    }

    /// Tells whether `problem` warns of a stand-in that these values replace.
    pub fn answers(&self, problem: &Diagnostic) -> bool {
        problem.stand_in_slot().is_some_and(|slot| self.swapped(slot).is_some())
    }

    pub(super) fn spelled_file(&self, slot: &str) -> Option<&str> {
        self.files.get(slot).map(|file| file.spelling.as_str())
    }

    /// Returns the overrides to compile with. One that is left alone keeps following its initialiser.
    pub fn overrides(&self, effect: &Effect) -> naga::back::PipelineConstants {
        let given = effect.parameters.values().filter_map(|parameter| {
            let ParameterLocation::Override { key, follows_initialiser } = &parameter.location else { return None };
            let value = self.of(parameter);
            (!follows_initialiser || value != parameter.default)
                .then(|| (key.clone(), parameter.to_shader(value, false)[0]))
        });
        given.collect()
    }
}
