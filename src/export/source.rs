//! This module gives the program, the values and the sound for any time of an export. Its times are the export's own,
//! which run on where the effect's time wraps.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use crate::assets::{self, Sample, sample_at};
use crate::compile::{Priority, Program, Scheduler};
use crate::effect::{Effect, FrameMemory};
use crate::gpu::Gpu;
use crate::params::{Integrals, Loop, Values, wrapped};

/// An `@integrate` whose rate is blended is summed in this many pieces.
const PIECES: u32 = 16;
/// Keys may step through this many different sets of overrides and files, all of which are held at once.
const MAX_PROGRAMS: usize = 256;

/// The far end of a blend.
struct Blend {
    values: Values,
    seconds: Range<f64>,
}

impl Blend {
    /// Returns how far it has come at `time`, from 0 to 1.
    fn share_at(&self, time: f64) -> f64 {
        let Range { start, end } = self.seconds;
        ((time - start) / (end - start).max(f64::EPSILON)).clamp(0.0, 1.0)
    }
}

pub struct ExportSource {
    pub program: Arc<Program>,
    pub values: Values,
    blend: Option<Blend>,
    /// These are for the times at which keys or the blend change what is compiled in or loaded.
    other_programs: Vec<Arc<Program>>,
}

impl ExportSource {
    pub fn new(program: Arc<Program>, values: Values) -> Self {
        Self { program, values, blend: None, other_programs: Vec::new() }
    }

    /// Loads the files and waits for the exact pipelines. With `to`, it ends in those values.
    pub fn build(gpu: &Gpu, effect: &Arc<Effect>, values: Values, to: Option<Values>) -> Result<Self> {
        let program = Program::plan_and_build(&Scheduler::default(), Priority::Export, gpu, effect, &values)?;
        let blend = to.map(|values| Blend { values, seconds: 0.0..0.0 });
        let mut source = Self { blend, ..Self::new(Arc::new(program), values) };
        source.build_missing_programs(gpu)?;
        Ok(source)
    }

    pub(super) fn build_missing_programs(&mut self, gpu: &Gpu) -> Result<()> {
        let effect = &self.program.effect;
        let mut programs: Vec<Arc<Program>> = self.programs().cloned().collect();
        for end in self.ends().filter(|_| self.blends() || self.values.is_animated()) {
            for values in end.at_each_rebuild(effect).map(|(_, values)| values).chain([end.clone()]) {
                if !programs.iter().any(|program| program.plan.suits(&values)) {
                    ensure!(
                        programs.len() < MAX_PROGRAMS,
                        "keys may step through {MAX_PROGRAMS} different overrides and files at most"
                    );
                    programs.push(Arc::new(Program::build_beside(&programs, gpu, effect, &values)?));
                }
            }
        }
        self.other_programs = programs.split_off(1);
        Ok(())
    }

    fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        std::iter::once(&self.program).chain(&self.other_programs)
    }

    fn ends(&self) -> impl Iterator<Item = &Values> {
        std::iter::once(&self.values).chain(self.blend.as_ref().map(|blend| &blend.values))
    }

    /// Returns every file that the pictures are made from.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let all_values = self.ends().chain(self.other_programs.iter().map(|program| &program.plan.values));
        all_values.flat_map(|values| assets::files_of(&self.program.effect, values)).collect()
    }

    pub fn blends(&self) -> bool {
        self.blend.is_some()
    }

    pub(super) fn blend_during(&mut self, seconds: Range<f64>) {
        if let Some(blend) = &mut self.blend {
            blend.seconds = seconds;
        }
    }

    pub(super) fn looping(&self) -> Option<Loop> {
        Loop::of(&self.program.effect, &self.values)
    }

    /// Returns whether a frame can be drawn only after those before it. That is so for a pass that runs once too, if
    /// keys can make it run again, since it then keeps the time of that frame.
    pub(super) fn has_state(&self) -> bool {
        let effect = &self.program.effect;
        effect.memory != FrameMemory::None || effect.has_once_pass() && self.ends().any(Values::is_animated)
    }

    pub fn program_at(&self, time: f64) -> &Arc<Program> {
        if self.other_programs.is_empty() {
            return &self.program;
        }
        let values = self.values_at(time);
        self.programs().find(|program| program.plan.suits(&values)).unwrap_or(&self.program)
    }

    pub(super) fn values_at(&self, time: f64) -> Values {
        let effect = &self.program.effect;
        let effect_time = wrapped(self.looping(), time);
        match &self.blend {
            Some(blend) => self.values.blend_at(&blend.values, blend.share_at(time), effect, effect_time),
            None => self.values.at(effect, effect_time),
        }
    }

    /// Returns the `@integrate` sums. They depend on the time alone, so that a range of frames needs no earlier ones.
    pub(super) fn integrals_at(&self, time: f64) -> Integrals {
        let effect = &self.program.effect;
        let effect_time = wrapped(self.looping(), time);
        let mut integrals = Integrals::default();
        let Some(blend) = &self.blend else {
            integrals.advance(effect, &self.values, 0.0..effect_time);
            return integrals;
        };
        let earlier_laps = time - effect_time;
        let ends = [blend.seconds.start, blend.seconds.end];
        let [start, end] = ends.map(|end| (end - earlier_laps).max(0.0).min(effect_time));
        integrals.advance(effect, &self.values, 0.0..start);
        let piece = (end - start) / f64::from(PIECES);
        for from in (0..PIECES).map(|index| start + f64::from(index) * piece) {
            let share = blend.share_at(earlier_laps + from + piece / 2.0);
            integrals.advance_blended(effect, [&self.values, &blend.values], share, from..from + piece);
        }
        integrals.advance(effect, &blend.values, end..effect_time);
        integrals
    }

    pub(super) fn has_sound_track(&self) -> bool {
        self.programs().any(|program| program.sound().is_some_and(|sound| sound.is_track()))
    }

    /// Returns the samples that are heard during these seconds.
    pub(super) fn sound_during(&self, seconds: Range<f64>) -> Result<Vec<Sample>> {
        let count = (sample_at(seconds.end) - sample_at(seconds.start)) as usize;
        let Some(sound) = self.program_at(seconds.start).sound().filter(|sound| sound.is_track()) else {
            return Ok(vec![Sample::default(); count]);
        };
        let looping = self.looping();
        let mut samples = Vec::new();
        let mut first = sample_at(wrapped(looping, seconds.start));
        while samples.len() < count {
            let in_lap = looping.map_or(count, |looping| (sample_at(looping.end) - first).max(0) as usize);
            let read = sound.read(first, in_lap.min(count - samples.len()), true);
            samples.extend(read.map_err(|reason| anyhow!("cannot read the sound: {reason}"))?);
            let Some(looping) = looping else { break };
            first = sample_at(looping.start);
        }
        Ok(samples)
    }
}
