//! Makes values between two sets of values, along a range, and at random.

use std::collections::HashSet;

use super::mix::{blendable, mix};
use super::values::Values;
use crate::effect::{Effect, Parameter, Widget, intensity};

impl Values {
    /// Goes `share` of the way to `other`, and leaves the keys of both behind. What has no values in between, or is
    /// compiled in, switches halfway.
    pub fn blend(&self, other: &Self, share: f64, effect: &Effect) -> Self {
        let mut blend = if share < 0.5 { self.clone() } else { other.clone() };
        blend.tracks = Default::default();
        for parameter in blendable(effect).filter(|_| 0.0 < share && share < 1.0) {
            let from = self.of(parameter);
            let to = other.of(parameter);
            if from != to {
                blend.set(parameter, mix(parameter, from, to, share));
            }
        }
        blend
    }

    /// Blends the values that both have at `time`.
    pub fn blend_at(&self, other: &Self, share: f64, effect: &Effect, time: f64) -> Self {
        self.at(effect, time).blend(&other.at(effect, time), share, effect)
    }

    /// Returns the value of one component at `position` along its range, where that runs from 0 to 1.
    pub fn along(&self, parameter: &Parameter, position: f64) -> f64 {
        let range = parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| self.operand(end)));
        let Some(implied_range) = parameter.widget.implied_range() else {
            let Widget::Choice(labels) = &parameter.widget else { return position.round() };
            return (position * labels.len() as f64).floor().min(labels.len() as f64 - 1.0);
        };
        let [least, greatest] = range.unwrap_or(implied_range);
        let value = if parameter.logarithmic && least * greatest > 0.0 {
            least * (greatest / least).powf(position)
        } else {
            least + (greatest - least) * position
        };
        let step = parameter.step.as_ref().map(|step| self.operand(step)).filter(|&step| step > 0.0);
        let stepped = step.map_or(value, |step| (least + ((value - least) / step).round() * step).min(greatest));
        parameter.shape.nearest(stepped)
    }

    /// Picks new values for what the effect's own file gives a range, and for its colours. Switches and keyed values
    /// are left alone.
    pub(super) fn randomised<'a>(&self, effect: &'a Effect, seed: u64) -> Vec<(&'a Parameter, Vec<f64>)> {
        let mut random = fastrand::Rng::with_seed(seed);
        let own: HashSet<&String> = effect.fields().map(|field| &field.name).collect();
        let is_eligible = |parameter: &&Parameter| {
            let has_range = parameter.range.is_some() || parameter.widget != Widget::Number;
            has_range && !parameter.hidden && own.contains(&parameter.name) && self.track(&parameter.name).is_none()
        };
        let pick = |parameter: &'a Parameter| {
            let mut components = self.of(parameter).to_vec();
            // A colour keeps its alpha and its intensity.
            let (count, scale) = match parameter.widget {
                Widget::Color { .. } => (3, intensity(&components)),
                _ => (components.len(), 1.0),
            };
            for component in &mut components[..count] {
                let position = f64::from(random.u32(0..=1000)) / 1000.0;
                *component = self.along(parameter, position) * scale;
            }
            (parameter, components)
        };
        blendable(effect).filter(is_eligible).map(pick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::testing::effect_with_members;
    use crate::params::UserValues;

    /// Blends a value that is declared as `member` from `from` to `to`.
    fn blended(member: &str, from: f64, to: f64, share: f64) -> f64 {
        let effect = effect_with_members(member);
        let parameter = &effect.parameters[0];
        let values_with = |value| {
            let mut values = UserValues::default().values(&effect);
            values.set(parameter, vec![value]);
            values
        };
        values_with(from).blend(&values_with(to), share, &effect).of(parameter)[0]
    }

    #[test]
    fn numbers_blend_along_their_own_scale() {
        assert_eq!(blended("a: f32,", 2.0, 10.0, 0.25), 4.0);
        assert_eq!(blended("a: u32,", 0.0, 3.0, 0.4), 1.0);
        assert_eq!(blended("a: f32, // @range(1, 100) @log", 1.0, 100.0, 0.5), 10.0);
    }

    #[test]
    fn only_an_angle_without_a_range_turns_the_short_way() {
        assert_eq!(blended("a: f32, // @angle", 350.0, 10.0, 0.25), 355.0);
        assert_eq!(blended("a: f32, // @angle @range(0, 360)", 350.0, 10.0, 0.25), 265.0);
    }

    #[test]
    fn a_choice_switches_halfway() {
        let choice = "a: u32, // @choice(one, two, three)";
        assert_eq!(blended(choice, 0.0, 2.0, 0.49), 0.0);
        assert_eq!(blended(choice, 0.0, 2.0, 0.5), 2.0);
    }

    #[test]
    fn a_position_keeps_to_the_range_and_the_step() {
        let effect =
            effect_with_members("a: f32, // @range(1, 6) @step(2)\nb: u32, // @choice(x, y, z)\nc: u32, // @toggle");
        let along = |name: &str| [0.0, 0.45, 1.0].map(|at| Values::default().along(&effect.parameters[name], at));
        assert_eq!(along("a"), [1.0, 3.0, 6.0]);
        assert_eq!(along("b"), [0.0, 1.0, 2.0]);
        assert_eq!(along("c"), [0.0, 0.0, 1.0]);
    }
}
