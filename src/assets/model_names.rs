//! This module looks up, in a model, the parts and animations that an effect and its values name.
//!
//! The names in a `@draw` are meant for its own model. One that is swapped in and lacks them is drawn whole, and plays
//! its first animation.

use super::mesh::ModelOutline;
use crate::diagnostic::Diagnostic;
use crate::effect::{Effect, ModelOptions, SlotSource};
use crate::params::Values;

const MOST_LISTED: usize = 24;

/// The model that one mesh slot holds.
#[derive(Clone, Copy)]
pub struct SlotModel<'a> {
    pub effect: &'a Effect,
    pub values: &'a Values,
    pub slot: &'a str,
    pub outline: &'a ModelOutline,
}

impl SlotModel<'_> {
    fn is_swapped(self) -> bool {
        self.values.swapped(self.slot).is_some()
    }

    /// Returns the index of the animation that `animation_slot` picks, unless the model stands still.
    pub fn animation(self, animation_slot: &str) -> Option<usize> {
        let find = |origin: &SlotSource| self.outline.animation_named(origin.animation()?);
        if let Some(chosen) = self.values.swapped(animation_slot)
            && (chosen.animation().is_none() || find(chosen).is_some())
        {
            return find(chosen);
        }
        let written = self.effect.slots.get(animation_slot)?.default.as_ref()?;
        find(written).or((!self.outline.animations.is_empty()).then_some(0))
    }

    /// Returns the indices of the parts that a draw shows, in order.
    pub fn parts(self, options: &ModelOptions) -> Vec<usize> {
        let named = self.outline.parts_named(options.parts.iter().map(|name| name.spelling()));
        if named.is_empty() { (0..self.outline.parts.len()).collect() } else { named }
    }

    /// Returns an error for each name in the source that the slot's own model lacks, and a warning for a chosen
    /// animation that is not there. Each follows the name of the slot that it is about.
    pub fn unknown_names(self) -> Vec<(String, Diagnostic)> {
        let model = self.values.swapped(self.slot).or(self.effect.slots[self.slot].default.as_ref());
        let model = model.map(SlotSource::label).unwrap_or_default();
        let lacks = |kind: &str, name: &str| format!("`{model}` has no {kind} called `{name}`");
        let mut problems = Vec::new();
        for (name, slot) in self.effect.slots.iter().filter(|(name, slot)| slot.animated_mesh(name) == Some(self.slot))
        {
            let missing = |origin: Option<&SlotSource>| {
                origin?.animation().filter(|name| self.outline.animation_named(name).is_none()).map(str::to_owned)
            };
            let known = || self.outline.animations.iter().map(String::as_str);
            if let Some(written) = missing(slot.default.as_ref()).filter(|_| !self.is_swapped()) {
                let error = slot.place.clone().error(lacks("animation", &written));
                problems.push((name.clone(), offering(error, &written, known())));
            }
            if let Some(chosen) = missing(self.values.swapped(name)) {
                let warning =
                    slot.place.clone().warning(format!("{}, which `{name}` names", lacks("animation", &chosen)));
                problems.push((name.clone(), warning.note(list(known()))));
            }
        }
        let draws = self.effect.all_passes().filter_map(|(_, pass)| pass.raster()).flat_map(|raster| &raster.draws);
        let own_draws = draws.filter(|draw| draw.mesh() == Some(self.slot));
        let known = std::cell::LazyCell::new(|| {
            self.outline.part_names().map(str::to_lowercase).collect::<std::collections::HashSet<_>>()
        });
        let mut written = own_draws.flat_map(|draw| &draw.model.parts).filter(|_| !self.is_swapped());
        if let Some(name) = written.find(|name| !known.contains(&name.spelling().to_lowercase())) {
            let problem = name.place.clone().error(lacks("node or material", name.spelling()));
            problems.push((self.slot.into(), offering(problem, name.spelling(), self.outline.part_names())));
        }
        problems
    }
}

fn offering<'a>(problem: Diagnostic, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<&str> = known.collect();
    problem.suggest(name, known.iter().copied()).note(list(known.into_iter()))
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect::<indexmap::IndexSet<_>>().into_iter().collect();
    match names.len() {
        0 => "it has none".into(),
        1..=MOST_LISTED => format!("it has: {}", names.join(", ")),
        count => format!("it has: {}, and {} more", names[..MOST_LISTED].join(", "), count - MOST_LISTED),
    }
}
