//! Keeps the sums of `@integrate`.

use std::collections::HashMap;
use std::ops::Range;

use super::values::Values;
use crate::effect::{Effect, Fill, Operand, Parameter};

/// The running sum of each `@integrate` value, by name.
#[derive(Clone, Debug, Default)]
pub struct Integrals(HashMap<String, Vec<f64>>);

impl Integrals {
    pub(super) fn of(&self, field: &str) -> Vec<f64> {
        self.0.get(field).cloned().unwrap_or_default()
    }

    /// Adds what the rates come to over these seconds, which may run backwards.
    pub fn advance(&mut self, effect: &Effect, values: &Values, seconds: Range<f64>) {
        self.add(effect, &seconds, |layer, rate| mean_rate(values, layer, rate, &seconds));
    }

    /// Works like [`Self::advance`], with rates that are `share` of the way between two sets of values.
    #[cfg(feature = "app")]
    pub fn advance_blended(&mut self, effect: &Effect, ends: [&Values; 2], share: f64, seconds: Range<f64>) {
        use super::mix::{interpolate, mix};
        self.add(effect, &seconds, |layer, rate| {
            let [from, to] = ends.map(|values| mean_rate(values, layer, rate, &seconds));
            if !super::mix::blendable(effect).any(|parameter| parameter.name == rate.name) {
                if share < 0.5 { from } else { to }
            } else if ends.iter().any(|values| values.playing_track(&rate.name).is_some()) {
                interpolate(rate, &from, &to, share)
            } else {
                rate.to_shader(&mix(rate, ends[0].of(rate), ends[1].of(rate), share), layer.linear)
            }
        });
    }

    fn add(&mut self, effect: &Effect, seconds: &Range<f64>, mean: impl Fn(&Effect, &Parameter) -> Vec<f64>) {
        if seconds.start == seconds.end {
            return;
        }
        let layers = effect.layers().into_iter();
        for (layer, field) in layers.flat_map(|layer| layer.fields().map(move |field| (layer, field))) {
            let rates = match &field.fill {
                Fill::Integral(Operand::Fixed(rate)) => vec![*rate],
                Fill::Integral(Operand::Parameter(name)) => mean(layer, &layer.parameters[name]),
                _ => continue,
            };
            let sums = self.0.entry(field.name.clone()).or_default();
            sums.resize(field.shape.components(), 0.0);
            for (sum, rate) in sums.iter_mut().zip(rates.iter().cycle()) {
                *sum += rate * (seconds.end - seconds.start);
            }
        }
    }
}

/// Returns the mean of what the layer's shaders get for `rate` during these seconds.
fn mean_rate(values: &Values, layer: &Effect, rate: &Parameter, seconds: &Range<f64>) -> Vec<f64> {
    let Some(track) = values.playing_track(&rate.name) else { return rate.to_shader(values.of(rate), layer.linear) };
    let [before, after] = [seconds.start, seconds.end].map(|time| track.integral_at(rate, layer.linear, time));
    before.iter().zip(after).map(|(before, after)| (after - before) / (seconds.end - seconds.start)).collect()
}
