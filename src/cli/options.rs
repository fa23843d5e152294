//! Options that the window and `render` share.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::params::{Assignment, Look, Tuning};

const LARGEST_SIDE: u32 = 16_384;

#[derive(Clone, Default, clap::Args)]
pub struct Start {
    /// Start from this preset of the effect, or from this file
    #[arg(long, value_name = "NAME|FILE")]
    preset: Option<PathBuf>,
    /// Set a parameter, as in @default: --set tint=1,0.5,0. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
}

impl Start {
    /// For output that depends on the arguments and the files alone.
    pub fn fixed(&self, effect: &Path) -> Result<Tuning> {
        self.tuning(effect, Look::default(), true)
    }

    /// On top of the tweaks that the last window left.
    pub fn resuming(&self, effect: &Path, look: Look) -> Result<Tuning> {
        self.tuning(effect, look, false)
    }

    fn tuning(&self, effect: &Path, look: Look, fixed: bool) -> Result<Tuning> {
        let mut tuning = Tuning::new(effect, look);
        tuning.start_with(self.preset.as_deref(), &self.set, fixed)?;
        Ok(tuning)
    }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to {LARGEST_SIDE}, such as 1920x1080"))
}

pub fn number(text: &str) -> Result<f64, String> {
    let hint = if text.contains(',') { ", with a decimal point" } else { "" };
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| format!("expected a number{hint}"))
}

pub fn rate(text: &str) -> Result<f64, String> {
    Some(number(text)?)
        .filter(|rate| (0.01..=10_000.0).contains(rate))
        .ok_or_else(|| "expected a rate from 0.01 to 10000".into())
}
