//! This module holds an animation's keys, and finds their value at a time as the glTF specification defines it.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has an incoming tangent, a value and an outgoing tangent.
    CubicSpline,
}

/// Says what a channel moves.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Translation {
        node: usize,
    },
    Rotation {
        node: usize,
    },
    Scale {
        node: usize,
    },
    /// The range is of all the model's morph weights.
    Weights(Range<usize>),
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub target: Target,
    pub interpolation: Interpolation,
    /// There is at least one, and they never fall.
    pub times: Arc<[f32]>,
    pub values: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Animation {
    pub channels: Vec<Channel>,
    /// This is the time of its last key.
    pub seconds: f32,
}

/// Says between which two keys a time lies. Before the first and after the last, both are the same.
struct Segment {
    keys: [usize; 2],
    share: f32,
    seconds: f32,
}

impl Channel {
    fn segment(&self, time: f32) -> Segment {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return Segment { keys: [next.saturating_sub(1); 2], share: 0.0, seconds: 0.0 };
        }
        let seconds = self.times[next] - self.times[next - 1];
        Segment { keys: [next - 1, next], share: (time - self.times[next - 1]) / seconds, seconds }
    }

    /// Fills `value`, which is as long as one key's.
    pub fn sample(&self, time: f32, value: &mut [f32]) {
        let Segment { keys: [from, to], share, seconds } = self.segment(time);
        let width = value.len();
        for (component, number) in value.iter_mut().enumerate() {
            let element = |index: usize| self.values[index * width + component];
            *number = match self.interpolation {
                Interpolation::Step | Interpolation::Linear => element(from) + (element(to) - element(from)) * share,
                Interpolation::CubicSpline => {
                    let rest = 1.0 - share;
                    let start = (1.0 + 2.0 * share) * element(3 * from + 1) + share * seconds * element(3 * from + 2);
                    let end = (1.0 + 2.0 * rest) * element(3 * to + 1) - rest * seconds * element(3 * to);
                    rest * rest * start + share * share * end
                }
            };
        }
    }

    pub fn vector(&self, time: f32) -> Vec3 {
        let mut value = [0.0; 3];
        self.sample(time, &mut value);
        value.into()
    }

    pub fn rotation(&self, time: f32) -> Quat {
        if self.interpolation == Interpolation::CubicSpline {
            let mut value = [0.0; 4];
            self.sample(time, &mut value);
            return unit_rotation(value);
        }
        let Segment { keys, share, .. } = self.segment(time);
        let [from, to] = keys.map(|key| unit_rotation(self.values.as_chunks().0[key]));
        from.slerp(to, share)
    }
}

/// Quantised rotations are not quite of unit length, and some exporters write zeros.
pub fn unit_rotation(components: [f32; 4]) -> Quat {
    Quat::from_vec4(glam::Vec4::from(components).normalize_or(glam::Vec4::W))
}
