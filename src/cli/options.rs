//! This module holds the options that the window and `render` share, and parses sizes, rates and other numbers.

use std::path::PathBuf;

use super::reading::SourceArgs;
use crate::app::{DeviceOptions, EffectOptions};
use crate::effect::SOUND;
use crate::files::number;
use crate::gpu::Choice;
use crate::params::Assignment;
use crate::source::Options;

const LARGEST_SIDE: u32 = 16_384;
const VALUES: &str = "Values";

#[derive(Clone, Default, clap::Args)]
pub struct StartArgs {
    /// Start from this preset of the effect, or from this file
    #[arg(long, value_name = "NAME|FILE", help_heading = VALUES)]
    pub preset: Option<PathBuf>,
    /// Set a parameter, as in @default: --set tint=1,0.5,0. May be repeated
    #[arg(long, value_name = "NAME=VALUE", help_heading = VALUES)]
    set: Vec<Assignment>,
    /// The backdrop, in place of the effect's own: an image, a video, an effect, <pool>, <street>, <hills>, camera or none
    #[arg(long, value_name = "X", allow_hyphen_values = true, help_heading = VALUES)]
    over: Option<PathBuf>,
    /// The sound, in place of the effect's own: a file, beat, input (the microphone) or silence
    #[arg(long, value_name = "X", value_parser = |text: &str| format!("{SOUND}={text}").parse::<Assignment>(), allow_hyphen_values = true)]
    #[arg(value_hint = clap::ValueHint::FilePath, help_heading = VALUES)]
    audio: Option<Assignment>,
    /// Look for saves ten times a second, on a disk that sends no file events. Linux does so by itself on network and WSL mounts
    #[arg(long)]
    poll: bool,
    /// The most GPU memory that an effect may take, such as 512M or 8G [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = Choice::HEADING)]
    max_memory: Option<u64>,
    /// The most loop rounds for one pixel, vertex or thread [default: 1000000; 65000 on lavapipe]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 31))]
    #[arg(help_heading = Choice::HEADING)]
    loop_budget: Option<u32>,
    /// The most time for one frame [default: 1.5; more for large exports, and on a software driver]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = Choice::HEADING)]
    frame_budget: Option<f64>,
    #[command(flatten)]
    reading: SourceArgs,
    #[command(flatten)]
    device: Choice,
}

impl StartArgs {
    pub fn effect_options(&self) -> EffectOptions {
        EffectOptions {
            preset: self.preset.clone(),
            assignments: [&self.set, self.audio.as_slice()].concat(),
            backdrop: self.over.clone(),
            source: Options { poll: self.poll, ..self.reading.options() },
        }
    }

    pub fn device_options(&self) -> DeviceOptions {
        DeviceOptions {
            choice: self.device.clone(),
            max_memory: self.max_memory,
            loop_budget: self.loop_budget,
            frame_seconds: self.frame_budget,
        }
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    size_up_to(text, LARGEST_SIDE)
}

pub fn size_up_to(text: &str, largest: u32) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=largest).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to {largest}, such as 1920x1080"))
}

pub fn number(text: &str) -> Result<f64, String> {
    let advice = number::advice(text);
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("expected a number{advice}"))
}

/// Parses a frame rate. Some of video's rates are exact only as fractions, such as 30000/1001.
pub fn rate(text: &str) -> Result<f64, String> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    Some(number(numerator)? / number(denominator)?)
        .filter(|rate| (0.01..=10_000.0).contains(rate))
        .ok_or_else(|| "expected a rate from 0.01 to 10000".into())
}

pub fn seconds(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&seconds| seconds > 0.0).ok_or_else(|| "expected more than 0 seconds".into())
}

/// Parses an amount of memory, which is in megabytes unless it ends in `G`.
fn bytes(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_uppercase();
    let amount = text.trim_end_matches(['B', 'I']);
    let (amount, unit) =
        amount.strip_suffix('G').map_or((amount.trim_end_matches('M'), 1 << 20), |amount| (amount, 1 << 30));
    Some((number(amount)? * f64::from(unit)) as u64)
        .filter(|&bytes| bytes > 0)
        .ok_or_else(|| "expected a size such as 512M or 8G".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_rates_and_memory_are_read_as_people_write_them() {
        assert_eq!(size("1920 × 1080"), Ok([1920, 1080]));
        assert_eq!(rate("30000/1001"), Ok(30000.0 / 1001.0));
        assert_eq!(["512", "512mb", "0.5GiB"].map(bytes), [Ok(1 << 29), Ok(1 << 29), Ok(1 << 29)]);
        assert!(size("0x10").is_err() && rate("1/0").is_err() && bytes("-1G").is_err());
    }
}
