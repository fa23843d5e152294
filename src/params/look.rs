//! What the user has set, by name, so that it outlives any one version of the effect.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{Effect, Home, Operand, Parameter, argument};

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
    fn resolve<'a>(&self, effect: &'a Effect) -> Result<(&'a Parameter, Vec<f64>), Diagnostic> {
        let parameter = super::preset::parameter_named(effect, self.name.text().trim(), &self.name)?;
        let misfit = || parameter.misfit(&self.value);
        // A label may hold spaces, and the shell has already taken its quotes.
        let whole = parameter.read_json(&self.value.text().into());
        let listed =
            || parameter.read_arguments(&argument::parse_bare(&self.value)?, &|_| Err(misfit()))?.ok_or_else(misfit);
        Ok((parameter, whole.or_else(|_| listed())?))
    }
}

/// A parameter's value is its tweak, or else the preset's value, or else its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The preset that was last loaded or saved.
    pub(super) preset: Option<PathBuf>,
    pub(super) preset_values: Map<String, Value>,
    /// Changes since then. Null stands for the default, whatever that becomes.
    pub(super) tweaks: Map<String, Value>,
    /// The last default written in the source for each name, or null: an edit to one applies it.
    pub(super) defaults: Map<String, Value>,
    /// Waiting for an effect that says what they mean.
    #[serde(skip)]
    pub(super) assignments: Vec<Assignment>,
    /// Whether the values depend on the preset and the assignments alone, never on earlier versions.
    #[serde(skip)]
    pub(super) fixed: bool,
}

impl Look {
    /// Takes in a new version of the effect. Returns the assignments that do not fit it.
    pub fn adopt(&mut self, effect: &Effect) -> Vec<Diagnostic> {
        for parameter in effect.parameters.values().filter(|_| !self.fixed).collect::<Vec<_>>() {
            if parameter.default_is_written {
                let written = parameter.to_json(&parameter.default);
                if self.defaults.insert(parameter.name.clone(), written.clone()).is_some_and(|old| old != written) {
                    self.reset(&parameter.name);
                }
            } else {
                self.defaults.entry(&parameter.name).or_insert(Value::Null);
            }
        }
        let assignments = if self.fixed { self.assignments.clone() } else { std::mem::take(&mut self.assignments) };
        let apply = |assignment: &Assignment| {
            assignment.resolve(effect).map(|(parameter, value)| self.set(parameter, &value)).err()
        };
        assignments.iter().filter_map(apply).collect()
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

    /// The value without any tweak.
    pub(super) fn untweaked(&self, parameter: &Parameter) -> Vec<f64> {
        let saved = self.preset_values.get(&parameter.name).and_then(|value| parameter.read_json(value).ok());
        saved.unwrap_or_else(|| parameter.default.clone())
    }

    pub fn values(&self, effect: &Effect) -> Values {
        let value = |parameter: &Parameter| match self.tweaks.get(&parameter.name) {
            Some(Value::Null) => parameter.default.clone(),
            tweak => {
                tweak.and_then(|value| parameter.read_json(value).ok()).unwrap_or_else(|| self.untweaked(parameter))
            }
        };
        Values(effect.parameters.values().map(|parameter| (parameter.name.clone(), value(parameter))).collect())
    }
}

/// The components of every parameter of one version of an effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(HashMap<String, Vec<f64>>);

impl Values {
    pub fn of<'a>(&'a self, parameter: &'a Parameter) -> &'a [f64] {
        self.0.get(&parameter.name).unwrap_or(&parameter.default)
    }

    /// What an annotation's number comes to now.
    pub fn operand(&self, operand: &Operand) -> f64 {
        match operand {
            Operand::Fixed(number) => *number,
            Operand::Parameter(name) => self.0.get(name).map_or(0.0, |components| components[0]),
        }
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
