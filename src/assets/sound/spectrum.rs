//! This module works out what a shader gets of a sound: a texture and four levels. Both depend on the time alone, never
//! on earlier frames.

use std::f32::consts::TAU;
use std::sync::Arc;

use phastft::planner::PlannerR2c32;

use super::sample::{SAMPLE_RATE, Sample};

/// The texture has the spectrum in its top row, and the waveform below it.
pub const SIZE: [u32; 2] = [BINS as u32, 2];
const BINS: usize = 512;
pub const WINDOW: usize = 2048;
/// These become 0 and 1 in the spectrum. With the window's length and shape, they are a Web Audio analyser's defaults.
const DECIBELS: [f32; 2] = [-100.0, -30.0];
/// The levels measure these bands, in hertz: everything, bass, mid and treble.
const BANDS: [[usize; 2]; 4] = [[0, 24_000], [20, 250], [250, 4_000], [4_000, 20_000]];
/// A peak shows at once and then fades: this many windows are looked at, each a hop earlier and weaker.
const WINDOW_COUNT: usize = 16;
const HOP: usize = 800;
const FADE: f32 = 0.7;
/// One analysis looks at this many samples.
pub const SAMPLES: usize = WINDOW + (WINDOW_COUNT - 1) * HOP;

#[derive(Clone)]
pub struct Analysis {
    pub texels: Arc<Vec<u8>>,
    pub levels: [f64; 4],
}

pub struct Analyser {
    planner: PlannerR2c32,
    /// These are the weights of a Blackman window.
    taper: Vec<f32>,
    /// This is the last result, with the samples that it was made from.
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
    /// Analyses [`SAMPLES`] samples. Equal samples give the same `Arc` of texels, so that a pause uploads nothing.
    pub fn analysis_of(&mut self, samples: &[Sample]) -> Analysis {
        let mono: Vec<f32> =
            samples.iter().map(|&[left, right]| (f32::from(left) + f32::from(right)) / 65536.0).collect();
        if let Some((known, analysis)) = &self.last
            && *known == mono
        {
            return analysis.clone();
        }
        let analysis = self.analyse(&mono);
        self.last = Some((mono, analysis.clone()));
        analysis
    }

    fn analyse(&self, mono: &[f32]) -> Analysis {
        let mut magnitudes = [0_f32; BINS];
        let mut amplitudes = [0_f32; 4];
        let mut real = [0.0; WINDOW / 2 + 1];
        let mut imaginary = [0.0; WINDOW / 2 + 1];
        // The powers of a full-scale sine add up to this.
        let full_scale = WINDOW as f32 / 4.0 * self.taper.iter().map(|weight| weight * weight).sum::<f32>();
        for (age, window) in (0..).zip(mono.windows(WINDOW).rev().step_by(HOP)) {
            let tapered: Vec<f32> = window.iter().zip(&self.taper).map(|(sample, weight)| sample * weight).collect();
            phastft::r2c_fft_f32_with_planner(&tapered, &mut real, &mut imaginary, &self.planner);
            let power = |bin: usize| real[bin] * real[bin] + imaginary[bin] * imaginary[bin];
            let fade = FADE.powi(age);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_scale_sine_fills_its_own_band_alone() {
        let sine = |index: usize| (32_767.0 * (TAU * 1500.0 * index as f32 / SAMPLE_RATE as f32).sin()) as i16;
        let samples: Vec<Sample> = (0..SAMPLES).map(|index| [sine(index); 2]).collect();
        let [all, bass, mid, treble] = Analyser::default().analysis_of(&samples).levels;
        assert!(all > 0.99 && mid > 0.99 && bass < 0.02 && treble < 0.02, "{all} {bass} {mid} {treble}");
    }
}
