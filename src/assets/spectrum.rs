//! What a shader gets of a sound: a texture and four levels. Both depend on the time alone, never on earlier frames.

use std::f32::consts::TAU;
use std::sync::Arc;

use phastft::planner::PlannerR2c32;

use super::sound::{SAMPLE_RATE, Sound};

/// The spectrum, above the waveform.
pub const SIZE: [u32; 2] = [BINS as u32, 2];
const BINS: usize = 512;
pub const WINDOW: usize = 2048;
/// The spectrum's 0 and 1. With the window's length and shape, these are a Web Audio analyser's defaults.
const DECIBELS: [f32; 2] = [-100.0, -30.0];
/// In hertz: everything, bass, mid and treble.
const BANDS: [[usize; 2]; 4] = [[0, 24_000], [20, 250], [250, 4_000], [4_000, 20_000]];
/// A peak shows at once and then fades: this many windows are looked at, each a hop earlier and weaker.
const ECHOES: usize = 16;
const HOP: usize = 800;
const FADE: f32 = 0.7;

pub struct Analysis {
    pub texels: Arc<Vec<u8>>,
    pub levels: [f64; 4],
}

pub struct Analyser {
    planner: PlannerR2c32,
    /// Blackman's.
    taper: Vec<f32>,
    /// With the samples that it was made from.
    last: Option<(Vec<f32>, Analysis)>,
}

impl Default for Analyser {
    fn default() -> Self {
        let turns = (0..WINDOW).map(|index| TAU * index as f32 / WINDOW as f32);
        let taper = turns.map(|turn| 0.42 - 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos()).collect();
        Self { planner: PlannerR2c32::new(WINDOW), taper, last: None }
    }
}

impl Analyser {
    /// The newest window is centred on `time`, so that the picture is not late.
    pub fn at(&mut self, sound: &Sound, time: f64, wait: bool) -> Result<&Analysis, String> {
        let count = WINDOW + (ECHOES - 1) * HOP;
        let samples = sound.read(sound.position(time) + WINDOW as i64 / 2 - count as i64, count, wait)?;
        let mono: Vec<f32> =
            samples.iter().map(|&[left, right]| (f32::from(left) + f32::from(right)) / 65536.0).collect();
        let last = self.last.take().filter(|(known, _)| *known == mono);
        let analysis = last.map_or_else(|| self.analyse(&mono), |(_, analysis)| analysis);
        Ok(&self.last.insert((mono, analysis)).1)
    }

    fn analyse(&self, mono: &[f32]) -> Analysis {
        let (mut magnitudes, mut amplitudes) = ([0_f32; BINS], [0_f32; 4]);
        let [mut real, mut imaginary] = [[0.0; WINDOW / 2 + 1]; 2];
        // What the powers of a full-scale sine add up to.
        let full_scale = WINDOW as f32 / 4.0 * self.taper.iter().map(|weight| weight * weight).sum::<f32>();
        for (echo, window) in (0..).zip(mono.windows(WINDOW).rev().step_by(HOP)) {
            let tapered: Vec<f32> = window.iter().zip(&self.taper).map(|(sample, weight)| sample * weight).collect();
            phastft::r2c_fft_f32_with_planner(&tapered, &mut real, &mut imaginary, &self.planner);
            let (power, fade) = (|bin: usize| real[bin] * real[bin] + imaginary[bin] * imaginary[bin], FADE.powi(echo));
            for (bin, magnitude) in magnitudes.iter_mut().enumerate() {
                *magnitude = magnitude.max(power(bin).sqrt() / WINDOW as f32 * fade);
            }
            for (amplitude, band) in amplitudes.iter_mut().zip(BANDS) {
                let [low, high] = band.map(|hertz| (hertz * WINDOW).div_ceil(SAMPLE_RATE as usize));
                *amplitude = amplitude.max(((low..high).map(power).sum::<f32>() / full_scale).sqrt() * fade);
            }
        }
        let spectrum =
            magnitudes.map(|magnitude| (20.0 * magnitude.log10() - DECIBELS[0]) / (DECIBELS[1] - DECIBELS[0]));
        let waveform = mono[mono.len() - (WINDOW + BINS) / 2..][..BINS].iter().map(|sample| 0.5 + 0.5 * sample);
        let bytes = spectrum.into_iter().chain(waveform).map(|value| (value * 255.0).round() as u8);
        Analysis {
            texels: Arc::new(bytes.flat_map(|byte| [byte, byte, byte, 255]).collect()),
            // The root brings quiet bands, such as most music's treble, into a range that can be used as it is.
            levels: amplitudes.map(|amplitude| amplitude.sqrt().min(1.0).into()),
        }
    }
}
