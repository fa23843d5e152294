//! This module plays a sound without a break, while following a clock that is read only now and then.

use super::sample::{SAMPLE_RATE, Sample, mix, quantise, to_floats};
use super::source::Sound;

/// The playhead jumps once it is this many samples away from the clock.
const MAX_DRIFT: f64 = 0.08 * SAMPLE_RATE as f64;

#[derive(Default)]
pub struct Playhead {
    /// This is where the last call ended, in samples of the sound.
    position: Option<f64>,
}

impl Playhead {
    /// Returns `count` samples that lie `step` of the sound's own apart, from about its sample `due` on.
    pub fn play(&mut self, sound: &Sound, due: f64, step: f64, count: usize) -> impl Iterator<Item = Sample> + use<> {
        let from = self.position.filter(|position| (position - due).abs() < MAX_DRIFT * step.max(1.0)).unwrap_or(due);
        let length = count as f64 * step;
        self.position = Some(from + length);
        let first = from.floor();
        let needed = length.ceil() as usize + 2;
        let samples = sound.read(first as i64, needed, false).unwrap_or_else(|_| vec![[0; 2]; needed]);
        (0..count).map(move |index| {
            let at = from - first + index as f64 * step;
            let before = to_floats(samples[at as usize]);
            let after = to_floats(samples[at as usize + 1]);
            quantise(mix(before, after, at.fract() as f32))
        })
    }
}
