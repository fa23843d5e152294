//! Values between two looks, and values by chance.

use std::collections::HashSet;

use super::user_values::Values;
use crate::effect::{Effect, Home, Kind, Parameter, Storage, Widget};

impl Values {
    /// `share` of the way to `other`. What has no values in between, or is compiled in, switches halfway.
    pub fn blend(&self, other: &Self, share: f64, effect: &Effect) -> Self {
        let mut blend = if share < 0.5 { self.clone() } else { other.clone() };
        for parameter in gliding(effect).filter(|_| 0.0 < share && share < 1.0) {
            let (from, to) = (self.of(parameter), other.of(parameter));
            if from != to && from.len() == to.len() {
                let between = |(&from, &to)| parameter.shape.nearest(between(parameter, from, to, share));
                blend.set(parameter, from.iter().zip(to).map(between).collect());
            }
        }
        blend
    }

    /// The value of one component when a controller or a die stands at `position`, from 0 to 1.
    pub fn along(&self, parameter: &Parameter, position: f64) -> f64 {
        let range = parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| self.operand(end)));
        let [least, greatest] = match &parameter.widget {
            Widget::Toggle => return position.round(),
            Widget::Choice(labels) => return (position * labels.len() as f64).floor().min(labels.len() as f64 - 1.0),
            Widget::Angle => range.unwrap_or([0.0, 360.0]),
            Widget::Pad | Widget::Direction => range.unwrap_or([-1.0, 1.0]),
            Widget::Number | Widget::Color { .. } => range.unwrap_or([0.0, 1.0]),
        };
        let value = match parameter.logarithmic && least * greatest > 0.0 {
            true => least * (greatest / least).powf(position),
            false => least + (greatest - least) * position,
        };
        let step = parameter.step.as_ref().map(|step| self.operand(step)).filter(|&step| step > 0.0);
        let stepped = step.map_or(value, |step| (least + ((value - least) / step).round() * step).min(greatest));
        parameter.shape.nearest(stepped)
    }

    /// New values for what the effect's own file gives a range, and for its colours. Switches are left alone.
    pub(super) fn by_chance<'a>(&self, effect: &'a Effect, seed: u64) -> Vec<(&'a Parameter, Vec<f64>)> {
        let mut random = fastrand::Rng::with_seed(seed);
        let own: HashSet<&String> = effect.fields().map(|field| &field.name).collect();
        let is_open = |parameter: &&Parameter| {
            let has_range = parameter.range.is_some() || parameter.widget != Widget::Number;
            has_range && !parameter.hidden && own.contains(&parameter.name)
        };
        let roll = |parameter: &'a Parameter| {
            let mut components = self.of(parameter).to_vec();
            // A colour keeps its alpha and its intensity.
            let (count, scale) = match parameter.widget {
                Widget::Color { .. } => (3, crate::effect::intensity(&components)),
                _ => (components.len(), 1.0),
            };
            let positions = std::iter::repeat_with(|| f64::from(random.u32(0..=1000)) / 1000.0);
            components[..count]
                .iter_mut()
                .zip(positions)
                .for_each(|(value, at)| *value = self.along(parameter, at) * scale);
            (parameter, components)
        };
        gliding(effect).filter(is_open).map(roll).collect()
    }
}

/// The length of a storage buffer is not among them, since each change empties the buffer.
fn gliding(effect: &Effect) -> impl Iterator<Item = &Parameter> {
    let resources = effect.layers().into_iter().flat_map(|layer| layer.resources.values());
    let lengths = resources.filter_map(|resource| match &resource.kind {
        Kind::Storage(Storage { elements: Some((_, count)), .. }) => count.parameter(),
        _ => None,
    });
    let lengths: HashSet<&String> = lengths.collect();
    effect.parameters.values().filter(move |parameter| {
        matches!(parameter.home, Home::Uniform { .. } | Home::Scene)
            && !matches!(parameter.widget, Widget::Toggle | Widget::Choice(_))
            && !lengths.contains(&parameter.name)
    })
}

fn between(parameter: &Parameter, from: f64, to: f64, share: f64) -> f64 {
    match parameter.widget {
        // A dial without ends turns the short way round.
        Widget::Angle if parameter.range.is_none() => from + ((to - from + 180.0).rem_euclid(360.0) - 180.0) * share,
        _ if parameter.logarithmic && from * to > 0.0 => from * (to / from).powf(share),
        _ => from + (to - from) * share,
    }
}
