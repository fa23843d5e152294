//! This module holds what the user has asked the inspector for, and what it has found.

use crate::diagnostic::Place;
use crate::effect::{Effect, Scalar};
use crate::live::{Findings, Inspection};
use crate::panel::number;
use crate::panel::style::shorten;
use crate::probe::{Focus, ProbeGoal, Site, Trace};
use crate::render::Subject;

#[derive(Default)]
pub struct InspectorState {
    pub is_open: bool,
    pub inspection: Inspection,
    /// The application refreshes these after each frame.
    pub findings: Findings,
    /// The user has stepped to this iteration of a loop, or this call of a function.
    pub focus: Option<Focus>,
    /// The editor should go to this place.
    pub destination: Option<Place>,
}

impl InspectorState {
    pub fn trace(&self) -> Option<&Trace> {
        self.findings.readings.trace.as_ref().filter(|_| self.is_open)
    }

    /// Closing the inspector forgets its choices, so the picture goes back to normal.
    pub fn toggle(&mut self) {
        *self = Self { is_open: !self.is_open, ..Self::default() };
    }

    /// Shows a value of the shader in place of the picture. Without a goal, the picture comes back.
    pub fn paint(&mut self, goal: Option<ProbeGoal>) {
        self.inspection.request.subject = if goal.is_some() { Subject::Painting } else { Subject::Picture };
        self.inspection.painting = goal;
    }

    /// Returns the value that is shown in place of the picture.
    pub fn painted(&self) -> Option<&ProbeGoal> {
        self.inspection.painting.as_ref().filter(|_| self.inspection.request.subject == Subject::Painting)
    }

    /// Chooses the pass whose values are shown. If a pixel is picked, the editor goes to that pass.
    pub fn choose_pass(&mut self, effect: &Effect, pass: Option<usize>) {
        self.inspection.pass = pass;
        self.focus = None;
        let pass = self.inspection.pass_of(effect).and_then(|index| effect.all_passes().nth(index));
        let has_pick = self.inspection.request.pick.is_some();
        self.destination = pass.filter(|_| has_pick).map(|(_, pass)| pass.name.clone().written());
    }
}

/// Spells a shader's value. Whole numbers that a `u32` could hold are exact, and others are rounded.
pub fn format_value(value: f64) -> String {
    let is_rounded = value.is_finite() && (value.fract() != 0.0 || value.abs() > 5e9);
    if is_rounded { number::brief(value) } else { value.to_string() }
}

/// Spells one part of a site's value, as `name = 1, 2`.
pub fn format_part(site: &Site, part: usize, numbers: &[f64]) -> String {
    let spell = |&number: &f64| match site.parts[part].shape.scalar {
        Scalar::Bool => (number != 0.0).to_string(),
        _ => format_value(number),
    };
    let numbers: Vec<String> = numbers.iter().map(spell).collect();
    format!("{} = {}", shorten(&site.variable(part).name, 40), numbers.join(", "))
}
