//! This module gives the program and the values for any time of an export: one set of values, or a blend of two.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::assets;
use crate::compile::{Priority, Program, Scheduler};
use crate::effect::{Effect, Fill};
use crate::gpu::Gpu;
use crate::params::{Integrals, Values};

/// An `@integrate` whose rate is blended is summed in this many pieces.
const PIECES: u32 = 16;

/// The far end of a blend.
struct Blend {
    values: Values,
    /// This is a program of its own if something that is compiled in or loaded differs.
    program: Arc<Program>,
    seconds: Range<f64>,
}

pub struct ExportSource {
    pub program: Arc<Program>,
    pub values: Values,
    blend: Option<Blend>,
}

impl ExportSource {
    pub fn new(program: Arc<Program>, values: Values) -> Self {
        Self { program, values, blend: None }
    }

    /// Loads the files and waits for the exact pipelines. With `to`, it ends in those values.
    pub fn build(gpu: &Gpu, effect: &Arc<Effect>, values: Values, to: Option<Values>) -> Result<Self> {
        let scheduler = Scheduler::default();
        let build =
            |values: &Values| Program::plan_and_build(&scheduler, Priority::Export, gpu, effect, values).map(Arc::new);
        let mut source = Self::new(build(&values)?, values);
        if let Some(values) = to {
            let program = if source.program.plan.suits(&values) { source.program.clone() } else { build(&values)? };
            source.blend = Some(Blend { values, program, seconds: 0.0..0.0 });
        }
        Ok(source)
    }

    /// Returns every file that the pictures are made from.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let ends = std::iter::once(&self.values).chain(self.blend.as_ref().map(|blend| &blend.values));
        ends.flat_map(|values| assets::files_of(&self.program.effect, values)).collect()
    }

    pub fn blends(&self) -> bool {
        self.blend.is_some()
    }

    pub(super) fn blend_during(&mut self, seconds: Range<f64>) {
        if let Some(blend) = &mut self.blend {
            blend.seconds = seconds;
        }
    }

    /// Returns the blend, and how far it has come at `time`, from 0 to 1.
    fn blend_at(&self, time: f64) -> Option<(&Blend, f64)> {
        let blend = self.blend.as_ref()?;
        let Range { start, end } = blend.seconds;
        Some((blend, ((time - start) / (end - start).max(f64::EPSILON)).clamp(0.0, 1.0)))
    }

    pub(super) fn program_at(&self, time: f64) -> &Arc<Program> {
        self.blend_at(time).filter(|(_, share)| *share >= 0.5).map_or(&self.program, |(blend, _)| &blend.program)
    }

    pub(super) fn values_at(&self, time: f64) -> Cow<'_, Values> {
        let blended = |(blend, share): (&Blend, f64)| self.values.blend(&blend.values, share, &self.program.effect);
        self.blend_at(time).map(blended).map_or(Cow::Borrowed(&self.values), Cow::Owned)
    }

    /// Returns the `@integrate` sums. They depend on the time alone, so that a range of frames needs no earlier ones.
    pub(super) fn integrals_at(&self, time: f64) -> Integrals {
        let effect = &self.program.effect;
        let mut integrals = Integrals::default();
        let integrates = || {
            effect.layers().into_iter().flat_map(Effect::fields).any(|field| matches!(field.fill, Fill::Integral(_)))
        };
        let Some(Blend { values, seconds, .. }) = self.blend.as_ref().filter(|_| integrates()) else {
            integrals.advance(effect, &self.values, time);
            return integrals;
        };
        integrals.advance(effect, &self.values, time.min(seconds.start));
        let piece = (time.clamp(seconds.start, seconds.end) - seconds.start) / f64::from(PIECES);
        for index in 0..PIECES {
            integrals.advance(effect, &self.values_at(seconds.start + (f64::from(index) + 0.5) * piece), piece);
        }
        integrals.advance(effect, values, (time - seconds.end).max(0.0));
        integrals
    }
}
