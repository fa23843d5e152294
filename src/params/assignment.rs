//! Reads `--set name=value`, and the file names that a user gives to slots.

use std::path::Path;

use serde_json::Value;

use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{Effect, Fill, Parameter, SOUND, SlotKind, argument};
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
    /// Returns the name, and the value as a preset would hold it.
    pub(super) fn resolve(&self, effect: &Effect) -> Result<(String, Value), Diagnostic> {
        let name = self.name.text().trim();
        let name = if name == SOUND { effect.sound_slot() } else { name };
        if let Some(slot) = effect.slots.get(name) {
            return Ok((name.into(), spell_file(slot.kind, self.value.text().as_ref(), effect.folder()).into()));
        }
        let parameter = parameter_named(effect, name, &self.name).map_err(|problem| {
            if problem.notes.is_empty() { problem.note(what_can_be_set(effect, name)) } else { problem }
        })?;
        let misfit = || parameter.misfit(&self.value);
        // A label may hold spaces, and the shell has already taken its quotes.
        let components = match parameter.read_json(&self.value.text().into()) {
            Ok(components) => components,
            Err(_) => {
                let arguments = argument::parse_bare(&self.value)?;
                parameter.read_arguments(&arguments, &|_| Err(misfit()))?.ok_or_else(misfit)?
            }
        };
        Ok((name.into(), parameter.to_json(&components)))
    }

    /// Warns if its value holds what may be a fraction with a decimal comma.
    pub(super) fn decimal_comma(&self, effect: &Effect) -> Option<Diagnostic> {
        let parameter = effect.parameters.get(self.name.text().trim())?;
        argument::decimal_comma(&argument::parse_bare(&self.value).ok()?, |fractions| {
            matches!(parameter.read_arguments(fractions, &|word| Err(parameter.misfit(&word.place))), Ok(Some(_)))
        })
    }
}

/// Gives advice for a `name` that is no parameter, nor nearly one.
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

/// Spells a built-in word, or a file that the user named from the current folder, as presets hold it: relative to the
/// effect's `folder`.
pub fn spell_file(kind: SlotKind, given: &Path, folder: &Path) -> String {
    let is_word = kind.origin(&given.to_string_lossy(), folder).path().is_none();
    let real_folder = disk::in_real_folder(&folder.join("x")).with_file_name("");
    let relative = pathdiff::diff_paths(disk::in_real_folder(given), real_folder)
        .filter(|_| !is_word && (given.exists() || !folder.join(given).exists()));
    relative.as_deref().unwrap_or(given).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub(super) fn parameter_named<'a>(effect: &'a Effect, name: &str, place: &Place) -> Result<&'a Parameter, Diagnostic> {
    effect.parameter(name).ok_or_else(|| {
        let problem = place.clone().error(format!("the effect has no parameter `{name}`"));
        let names = effect.parameters_and_settings().map(|(name, _)| name).chain(effect.slots.keys());
        problem.suggest(name, names.map(String::as_str))
    })
}
