//! This module warns of what an effect has and its bundle cannot hold.

use super::languages::Language;
use crate::diagnostic::Diagnostic;
use crate::effect::{BACKDROP, Effect, ParameterLocation};
use crate::params::Values;

pub fn omissions(effect: &Effect, values: &Values, language: Language) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    if effect.backdrop.is_some() || values.swapped(BACKDROP).is_some() {
        let warning = effect.slots[BACKDROP].place.clone().warning("the backdrop is not in the bundle");
        warnings.push(warning.note("in an engine, your own scene takes its place"));
    }
    for (name, slot) in effect.slots.iter().filter(|(name, _)| !name.starts_with("backdrop.") && *name != BACKDROP) {
        let message = match values.swapped(name) {
            Some(origin) => {
                format!("a bundle holds only code, so the engine must load `{}` as `{name}`", origin.label())
            }
            None if slot.default.as_ref().is_some_and(|origin| origin.path().is_some()) => {
                format!("a bundle holds only code, so the engine must load `{name}`")
            }
            None => continue,
        };
        warnings.push(slot.place.clone().warning(message));
    }
    // A WGSL bundle keeps the scene's values in its annotations.
    let changed = effect.parameters.values().filter(|parameter| {
        parameter.location == ParameterLocation::Scene && values.of(parameter) != parameter.default
    });
    let changed: Vec<_> = changed.map(|parameter| format!("`{}`", parameter.name)).collect();
    if language != Language::Wgsl && !changed.is_empty() {
        let message =
            format!("the engine fills the camera, the lights and the sky, so it must set {}", changed.join(", "));
        let warning = crate::diagnostic::Place::whole(&effect.source.root.path).warning(message);
        warnings.push(warning.note("`shaderlive reflect` with the same `--preset` and `--set` prints their values"));
    }
    warnings
}
