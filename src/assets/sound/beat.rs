//! This module synthesises the built-in `beat`: four bars of drums, bass and plucks, so that an effect can react to
//! sound without a file.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::sample::{SAMPLE_RATE, Sample, quantise};

pub const SECONDS: f64 = 8.0;
/// A sixteenth note at 120 beats a minute has this many samples.
const STEP: usize = SAMPLE_RATE as usize / 8;
/// These are each bar's root and third, in semitones from A: A minor, F, C and G.
const CHORDS: [(f32, f32); 4] = [(0.0, 3.0), (-4.0, 4.0), (3.0, 4.0), (-2.0, 4.0)];

pub fn samples() -> &'static [Sample] {
    static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let mut random = fastrand::Rng::with_seed(1);
        let mut last_noise = 0.0;
        let play = |at| {
            let noise = random.f32() - 0.5;
            let hiss = noise - last_noise;
            last_noise = noise;
            quantise(sample(at, noise, hiss))
        };
        (0..SECONDS as usize * SAMPLE_RATE as usize).map(play).collect()
    });
    &SAMPLES
}

/// `hiss` is `noise` less its low frequencies.
fn sample(at: usize, noise: f32, hiss: f32) -> [f32; 2] {
    // This gives the seconds since a note that comes every `steps`, and how loud it is then. Its ends are eased against
    // clicks.
    let note = |steps: usize, offset: usize, decay: f32| {
        let since = (at + (steps - offset) * STEP) % (steps * STEP);
        let [age, left] = [since, steps * STEP - since].map(|samples| samples as f32 / SAMPLE_RATE as f32);
        (age, (-age * decay).exp() * (age * 600.0).min(left * 100.0).min(1.0))
    };
    let tone = |semitones: f32, age: f32, overtones: f32| {
        let phase = TAU * 55.0 * (semitones / 12.0).exp2() * age;
        (phase + overtones * phase.sin()).sin()
    };
    let step = at / STEP;
    let (root, third) = CHORDS[at / STEP / 16];

    let (age, loudness) = note(4, 0, 11.0);
    let kick = 0.62 * loudness * (TAU * (48.0 * age + 3.0 * (1.0 - (-age * 35.0).exp()))).sin();
    let snare = 0.25 * note(8, 4, 22.0).1 * noise;
    let hat = hiss * (0.14 * note(4, 2, 30.0).1 + 0.04 * note(1, 0, 70.0).1);
    let (age, loudness) = note(4, 2, 9.0);
    let bass = 0.16 * loudness * tone(root, age, 1.5 * loudness);
    let (age, loudness) = note(1, 0, 16.0);
    let pluck =
        0.1 * loudness * tone(root + 36.0 + [0.0, 7.0, 12.0, third + 12.0, 7.0, third][step % 16 % 6], age, loudness);
    let side = if step.is_multiple_of(2) { 0.3 } else { -0.3 };
    [side, -side].map(|side| kick + snare + hat + bass + pluck * (1.0 + side))
}
