//! Evaluates and integrates the keys of one parameter.

use std::sync::OnceLock;

use indexmap::IndexMap;

use super::list::KeyList;
use crate::effect::Parameter;
use crate::params::mix::interpolate;

/// A stretch is summed in this many pieces. One would be exact for every ease, but not on a logarithmic scale.
const PIECES: u32 = 4;
/// These are the places and weights of Gauss's rule with three points, for a piece from 0 to 1.
const GAUSS_POINTS: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];

pub type Tracks = IndexMap<String, Track>;

/// How a track gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Eased,
    Stepped,
    /// It steps, and each step compiles, loads or allocates something.
    Rebuilt,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Playing,
    /// A tweak wins over the keys.
    Overruled,
    /// The user has not set these keys. They are those of an override whose initialiser reads a keyed one.
    Derived,
}

#[derive(Clone, Debug)]
pub struct Track {
    /// This is never empty.
    pub keys: KeyList,
    /// These are each key's components. A slot's keys have none.
    pub components: Vec<Vec<f64>>,
    pub motion: Motion,
    pub role: Role,
    /// These are the integrals from the first key up to each.
    sums: OnceLock<Vec<Vec<f64>>>,
}

impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        self.role == other.role && self.keys == other.keys
    }
}

impl Track {
    pub(super) fn new(keys: KeyList, components: Vec<Vec<f64>>, motion: Motion, role: Role) -> Self {
        Self { keys, components, motion, role, sums: OnceLock::new() }
    }

    pub fn value_at(&self, parameter: &Parameter, time: f64) -> Vec<f64> {
        self.value_from(parameter, self.keys.index_at(time), time)
    }

    /// Returns the value at `time`, which lies in the stretch that starts at the key with this index.
    fn value_from(&self, parameter: &Parameter, index: usize, time: f64) -> Vec<f64> {
        let key = &self.keys[index];
        let next = self.keys.get(index + 1).filter(|_| self.motion == Motion::Eased && time > key.time + 0.5e-6);
        let Some(next) = next else { return self.components[index].clone() };
        let share = key.ease.apply((time - key.time) / (next.time - key.time));
        interpolate(parameter, &self.components[index], &self.components[index + 1], share)
    }

    /// Returns the integral from the first key to `time` of what a shader gets, which is `linear` or not.
    pub(in crate::params) fn integral_at(&self, parameter: &Parameter, linear: bool, time: f64) -> Vec<f64> {
        let add_stretch = |mut sum: Vec<f64>, index: usize, end: f64| {
            let start = self.keys[index].time;
            let length = (end - start) / f64::from(PIECES);
            for (piece, (place, weight)) in (0..PIECES).flat_map(|piece| GAUSS_POINTS.map(|point| (piece, point))) {
                let value = self.value_from(parameter, index, start + (f64::from(piece) + place) * length);
                for (sum, rate) in sum.iter_mut().zip(parameter.to_shader(&value, linear)) {
                    *sum += rate * weight * length;
                }
            }
            sum
        };
        let sums = self.sums.get_or_init(|| {
            let mut sums = vec![vec![0.0; self.components[0].len()]];
            for (index, next) in self.keys[1..].iter().enumerate() {
                sums.push(add_stretch(sums[index].clone(), index, next.time));
            }
            sums
        });
        let index = self.keys.index_at(time);
        add_stretch(sums[index].clone(), index, time)
    }
}
