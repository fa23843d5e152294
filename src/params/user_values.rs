//! What the user has set, by name, so that it outlives any one version of the effect.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::midi::Learnt;
use super::preset::Preset;
use super::preset_folder::PresetFolder;
use super::reconcile::convert;
use super::shared::Shared;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{
    BACKDROP, Effect, Fill, Home, Keyword, KeywordOperand, Operand, Origin, Parameter, SOUND, SlotKind, argument,
};
use crate::files::disk;

/// A `--set name=value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    name: Place,
    value: Place,
}

impl std::str::FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, _) = text.split_once('=').ok_or("expected name=value")?;
        let file = File::new("--set", text);
        Ok(Self { name: file.place(0..name.len()), value: file.place(name.len() + 1..text.len()) })
    }
}

impl Assignment {
    /// The name, and the value as a preset would hold it.
    fn resolve(&self, effect: &Effect) -> Result<(String, Value), Diagnostic> {
        let name = self.name.text().trim();
        let name = if name == SOUND { effect.sound_slot() } else { name };
        if let Some(slot) = effect.slots.get(name) {
            return Ok((name.into(), spell_file(slot.kind, self.value.text().as_ref(), effect.folder()).into()));
        }
        let parameter = super::preset::parameter_named(effect, name, &self.name).map_err(|problem| {
            match problem.notes.is_empty() {
                true => problem.note(what_can_be_set(effect, name)),
                false => problem,
            }
        })?;
        let misfit = || parameter.misfit(&self.value);
        // A label may hold spaces, and the shell has already taken its quotes.
        let whole = parameter.read_json(&self.value.text().into());
        let listed =
            || parameter.read_arguments(&argument::parse_bare(&self.value)?, &|_| Err(misfit()))?.ok_or_else(misfit);
        Ok((name.into(), parameter.to_json(&whole.or_else(|_| listed())?)))
    }

    /// A warning if its value holds what may be a fraction with a decimal comma.
    fn decimal_comma(&self, effect: &Effect) -> Option<Diagnostic> {
        let parameter = effect.parameters.get(self.name.text().trim())?;
        argument::decimal_comma(&argument::parse_bare(&self.value).ok()?, |fractions| {
            matches!(parameter.read_arguments(fractions, &|it| Err(parameter.misfit(&it.place))), Ok(Some(_)))
        })
    }
}

/// For a `name` that is no parameter, nor nearly one.
fn what_can_be_set(effect: &Effect, name: &str) -> String {
    const FEW: usize = 24;
    let names: Vec<&str> = effect.parameters.keys().map(String::as_str).take(FEW + 1).collect();
    match names.len() {
        _ if effect.fields().any(|field| field.name == name && matches!(field.fill, Fill::Builtin(_))) => {
            "shaderlive fills it; `render` has `--time`, `--size` and `--mouse` for such values".into()
        }
        0 => "it has none".into(),
        1..=FEW => format!("it has: {}", names.join(", ")),
        _ => "`shaderlive reflect` lists those that it has".into(),
    }
}

/// A file that the user named from the current folder, or a built-in word, as presets hold it: from the effect's `folder`.
pub fn spell_file(kind: SlotKind, given: &Path, folder: &Path) -> String {
    let is_word = matches!(kind.origin(&given.to_string_lossy(), folder), Origin::Builtin(..));
    let real_folder = disk::in_real_folder(&folder.join("x")).with_file_name("");
    let relative = pathdiff::diff_paths(disk::in_real_folder(given), real_folder)
        .filter(|_| !is_word && (given.exists() || !folder.join(given).exists()));
    relative.as_deref().unwrap_or(given).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A parameter's value is its tweak, or else the preset's value, or else its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UserValues {
    /// The preset that was last loaded or saved.
    pub(super) preset: Option<PathBuf>,
    pub(super) preset_values: Shared<Map<String, Value>>,
    /// Changes since then. Null stands for the default, whatever that becomes.
    pub(super) tweaks: Shared<Map<String, Value>>,
    /// The last default written in the source for each name, or null: an edit to one applies it.
    pub(super) defaults: Shared<Map<String, Value>>,
    /// By name, and then by an earlier default: the tweak that went with it, or null if the preset's value did.
    #[serde(default, skip_serializing_if = "is_empty")]
    pub(super) set_aside: Shared<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) learnt: Vec<Learnt>,
    /// Waiting for an effect that says what they mean.
    #[serde(skip)]
    pub(super) assignments: Vec<Assignment>,
    /// The tweaks that came from the command line, each with the one that it took the place of.
    #[serde(skip)]
    pub(super) given: HashMap<String, (Value, Option<Value>)>,
    /// Whether the values depend on the preset and the assignments alone, never on earlier versions.
    #[serde(skip)]
    pub(super) fixed: bool,
    /// A host hands in the picture behind the effect, so the effect's own `@over` is left out.
    #[serde(skip)]
    pub(super) has_host_backdrop: bool,
}

fn is_empty(map: &Shared<Map<String, Value>>) -> bool {
    map.is_empty()
}

impl UserValues {
    /// With nothing but a preset's values, or for `None`, the defaults.
    pub fn of_preset(path: Option<&Path>, effect: &Effect) -> Result<Self, Diagnostic> {
        let preset = path.map(Preset::read).transpose()?.unwrap_or_default();
        Ok(Self { preset: path.map(Path::to_owned), ..Self::with_values(&preset, effect) })
    }

    pub fn with_values(preset: &Preset, effect: &Effect) -> Self {
        Self { preset_values: preset.values(Some(effect)).into(), ..Self::default() }
    }

    /// Takes in a new version of the effect. Returns the assignments that do not fit it.
    pub fn adopt(&mut self, effect: &Effect) -> Vec<Diagnostic> {
        self.follow_defaults(effect);
        self.assign(effect)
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

    /// A tweak for this run only.
    pub(super) fn give(&mut self, name: String, value: Value) {
        let replaced = self.tweaks.insert(name.clone(), value.clone());
        let earliest = self.given.remove(&name).map_or(replaced, |(_, earlier)| earlier);
        self.given.insert(name, (value, earliest));
    }

    /// What is to outlive the window: all but the values that still stand as the command line gave them.
    pub(super) fn lasting(&self) -> Self {
        let mut user_values = self.clone();
        for (name, (_, replaced)) in
            self.given.iter().filter(|(name, (value, _))| self.tweaks.get(*name) == Some(value))
        {
            match replaced {
                Some(earlier) => user_values.tweaks.insert(name.clone(), earlier.clone()),
                None => user_values.tweaks.shift_remove(name),
            };
        }
        for (name, (value, replaced)) in &self.given {
            let Some(Value::Object(by_default)) = user_values.set_aside.get_mut(name) else { continue };
            for tweak in by_default.values_mut().filter(|tweak| *tweak == value) {
                *tweak = replaced.clone().unwrap_or_default();
            }
        }
        user_values
    }

    /// Whether it holds anything of the user's that should outlive the window.
    pub(super) fn is_worth_keeping(&self) -> bool {
        !self.tweaks.is_empty() || self.preset.is_some() || self.has_learnt() || !self.set_aside.is_empty()
    }

    /// Follows the current preset, if it has moved with the project from one shelf's surroundings to another's.
    pub(super) fn move_preset(&mut self, from: &PresetFolder, to: &PresetFolder) {
        let moved = self.preset.as_ref().and_then(|preset| Some(to.base.join(preset.strip_prefix(&from.base).ok()?)));
        if let Some(moved) = moved.filter(|moved| moved.exists()) {
            self.preset = Some(moved);
        }
    }

    /// This look, changed wherever `after` differs from `before`.
    pub(super) fn with_changes(mut self, before: &Self, after: &Self) -> Self {
        if before.preset != after.preset || self.preset == after.preset {
            (self.preset, self.preset_values) = (after.preset.clone(), after.preset_values.clone());
        }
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

    /// What the user has put in place of the effect's own `@over`.
    pub fn backdrop(&self) -> Option<&str> {
        if self.has_host_backdrop {
            return Some("none");
        }
        self.tweaks.get(BACKDROP).or(self.preset_values.get(BACKDROP))?.as_str()
    }

    pub(super) fn set(&mut self, parameter: &Parameter, components: &[f64]) {
        let components: Vec<f64> = components.iter().map(|&number| parameter.shape.nearest(number)).collect();
        self.tweaks.insert(parameter.name.clone(), parameter.to_json(&components));
    }

    pub(super) fn reset(&mut self, name: &str) {
        if self.preset_values.contains_key(name) {
            self.tweaks.insert(name.to_owned(), Value::Null);
        } else {
            self.tweaks.shift_remove(name);
        }
    }

    /// With no tweaks.
    pub(super) fn untweaked(&self) -> Self {
        Self { tweaks: Shared::default(), ..self.clone() }
    }

    /// The first that fits counts, but nothing after a null.
    fn candidates(&self, name: &str) -> impl Iterator<Item = &Value> {
        [self.tweaks.get(name), self.preset_values.get(name)].into_iter().flatten().take_while(|value| !value.is_null())
    }

    /// Unless it is an override that follows others.
    pub(super) fn value_of(&self, parameter: &Parameter) -> Vec<f64> {
        let tweak = self.tweaks.get(&parameter.name).and_then(|tweak| convert(tweak, parameter));
        let set = tweak.or_else(|| self.candidates(&parameter.name).find_map(|value| parameter.read_json(value).ok()));
        set.unwrap_or_else(|| parameter.default.clone())
    }

    pub fn values(&self, effect: &Effect) -> Values {
        let numbers =
            effect.parameters.iter().map(|(name, parameter)| (name[..].into(), self.value_of(parameter).into()));
        let files = effect.slots.iter().filter_map(|(name, slot)| {
            let text = self.candidates(name).find_map(Value::as_str)?;
            let origin = slot.kind.origin(text, effect.folder());
            let is_default = slot.default.as_ref().map_or(text == "none", |default| {
                *default == origin || default.path().is_none() && default.label() == text
            });
            (!is_default).then(|| (name.clone(), (text.to_owned(), origin)))
        });
        let mut values = Values { numbers: HashMap::from_iter(numbers).into(), files: files.collect() };
        let given = values.overrides(effect);
        if !given.is_empty() {
            for (name, derived) in effect.derived_overrides(&given) {
                let Some(parameter) = effect.parameters.get(&name) else { continue };
                // An angle's value is in degrees, and its override in radians.
                if values.of(parameter) == parameter.default && parameter.to_shader(&derived, false) == derived {
                    values.set(parameter, derived);
                }
            }
        }
        values
    }
}

/// The components of every parameter of one version of an effect, and the files that the user gave its slots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    numbers: Shared<HashMap<Arc<str>, Arc<[f64]>>>,
    /// As spelled in presets, and as found from here.
    files: HashMap<String, (String, Origin)>,
}

impl Values {
    pub fn of<'a>(&'a self, parameter: &'a Parameter) -> &'a [f64] {
        self.numbers.get(&*parameter.name).map_or(&parameter.default, |components| components)
    }

    pub(super) fn set(&mut self, parameter: &Parameter, components: Vec<f64>) {
        match self.numbers.get_mut(&*parameter.name) {
            Some(known) => *known = components.into(),
            None => _ = self.numbers.insert(parameter.name[..].into(), components.into()),
        }
    }

    /// The first three components of a parameter, or zeros where there are none.
    pub fn vec3(&self, name: &str) -> glam::Vec3 {
        let components = self.numbers.get(name).map_or(&[][..], |components| components);
        glam::Vec3::from([0, 1, 2].map(|index| components.get(index).map_or(0.0, |&number| number as f32)))
    }

    /// What an annotation's number comes to now.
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

    /// What stands in a slot in place of its default.
    pub fn swapped(&self, slot: &str) -> Option<&Origin> {
        self.files.get(slot).map(|(_, origin)| origin)
    }

    /// Whether `problem` warns of a stand-in that these values replace.
    pub fn answers(&self, problem: &Diagnostic) -> bool {
        problem.stand_in_slot().is_some_and(|slot| self.swapped(slot).is_some())
    }

    pub(super) fn spelled_file(&self, slot: &str) -> Option<&str> {
        self.files.get(slot).map(|(text, _)| text.as_str())
    }

    /// The overrides to compile with. One that is left alone keeps following its initialiser.
    pub fn overrides(&self, effect: &Effect) -> naga::back::PipelineConstants {
        let given = effect.parameters.values().filter_map(|parameter| {
            let Home::Override { key, follows_initialiser } = &parameter.home else { return None };
            let value = self.of(parameter);
            (!follows_initialiser || value != parameter.default)
                .then(|| (key.clone(), parameter.to_shader(value, false)[0]))
        });
        given.collect()
    }
}
