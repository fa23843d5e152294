//! This module defines the one format in which all sound is held: 16-bit stereo at one rate.

pub const SAMPLE_RATE: u32 = 48_000;

/// Holds the left and the right channel.
pub type Sample = [i16; 2];

/// Returns the index of the sample that is nearest to a time.
pub fn sample_at(seconds: f64) -> i64 {
    (seconds.clamp(-1e12, 1e12) * f64::from(SAMPLE_RATE)).round() as i64
}

pub fn mix(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|side| from[side] + (to[side] - from[side]) * share)
}

pub fn quantise(sample: [f32; 2]) -> Sample {
    sample.map(|side| (side * 32768.0).round() as i16)
}

pub fn to_floats(sample: Sample) -> [f32; 2] {
    sample.map(|side| f32::from(side) / 32768.0)
}
