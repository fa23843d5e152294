//! Makes the keys of a blend of two presets, so that a blend can be edited and saved like any other values.

use super::animate::key_times;
use super::list::{Ease, Key, KeyList};
use super::track::Track;
use crate::effect::Parameter;
use crate::params::mix::mix;
use crate::params::values::Values;

/// Two different curves add up to none of the eases, so their sum gets this many keys a second.
const SAMPLES_A_SECOND: f64 = 60.0;
/// With this many, straight lines miss any ease by under a thousandth of its height.
const MOST_SAMPLES: f64 = 32.0;
/// Where one side jumps while the other moves, a key this long before the jump ends the movement.
const JUMP_SECONDS: f64 = 1e-5;

/// What one side does between two neighbouring keys of both.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    Still,
    Follows(Ease),
    PartOfCurve,
}

impl Course {
    fn of(track: Option<&Track>, start: f64, end: f64) -> Self {
        let Some(track) = track else { return Self::Still };
        let index = track.keys.index_at(start);
        let key = &track.keys[index];
        let moves = |_: &&Key| start >= key.time && track.components[index] != track.components[index + 1];
        let Some(next) = track.keys.get(index + 1).filter(moves) else { return Self::Still };
        match key.ease {
            Ease::Step if end < next.time => Self::Still,
            Ease::Linear | Ease::Step => Self::Follows(key.ease),
            curve if start == key.time && end == next.time => Self::Follows(curve),
            _ => Self::PartOfCurve,
        }
    }

    fn is_curved(self) -> bool {
        !matches!(self, Self::Still | Self::Follows(Ease::Linear | Ease::Step))
    }
}

impl Values {
    /// Returns keys that go `share` of the way to `other` at every time, if either has keys for `parameter`.
    pub(in crate::params) fn blended_keys(&self, other: &Self, share: f64, parameter: &Parameter) -> Option<KeyList> {
        let tracks = [self, other].map(|values| values.playing_track(&parameter.name));
        let times = key_times(tracks.into_iter().flatten());
        let key = |time: f64, ease: Ease| {
            let [from, to] = [(self, tracks[0]), (other, tracks[1])].map(|(values, track)| {
                track.map_or_else(|| values.of(parameter).to_vec(), |track| track.value_at(parameter, time))
            });
            Key { time, value: parameter.to_json(&mix(parameter, &from, &to, share)), ease }
        };
        let mut keys = vec![key(*times.last()?, Ease::Linear)];
        for (&start, &end) in times.iter().zip(&times[1..]) {
            match tracks.map(|track| Course::of(track, start, end)) {
                [Course::Still, Course::Still] => keys.push(key(start, Ease::Linear)),
                [Course::Follows(ease), Course::Still] | [Course::Still, Course::Follows(ease)] => {
                    keys.push(key(start, ease));
                }
                [Course::Follows(ease), Course::Follows(same)] if ease == same => keys.push(key(start, ease)),
                courses => {
                    let most = if courses.into_iter().any(Course::is_curved) { MOST_SAMPLES } else { 1.0 };
                    let count = ((end - start) * SAMPLES_A_SECOND).ceil().min(most);
                    let samples = (0..count as u32).map(|index| start + (end - start) * f64::from(index) / count);
                    keys.extend(samples.map(|time| key(time, Ease::Linear)));
                    if courses.contains(&Course::Follows(Ease::Step)) {
                        keys.push(key((end - JUMP_SECONDS).max(start), Ease::Step));
                    }
                }
            }
        }
        Some(keys.into())
    }
}
