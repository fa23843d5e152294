//! This module remembers how long each pass has taken, and predicts from that how long it will take.

use std::collections::HashMap;

use crate::pipeline::PipelineKey;

/// Neighbouring pixels of a soft frame are less alike, so each takes this many times as long.
const SOFT_FACTOR: f64 = 1.2;
/// Each full frame moves what soft frames and previews have shown this far back towards the usual. One that was slow by
/// chance would otherwise never be tried again.
const FORGETTING: f64 = 0.02;
/// These are guesses at the seconds that one simple fragment or thread takes.
const GPU_RATE: f64 = 5e-10;
const SOFTWARE_RATE: f64 = 1e-8;
/// A pass that may take long, and has never been timed, is guessed to be this many times slower than that.
const CAUTION: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PassKey {
    /// This is the pass with that index in the chain.
    Pass(usize),
    Shadows,
    Probe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Full,
    /// The pass is drawn at a lower resolution.
    Soft,
    /// The interpreter runs the pass.
    Preview,
}

/// This describes some of a pass's work.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub pass: PassKey,
    pub quality: Quality,
    pub pipelines: PipelineKey,
    /// Time is taken to grow in proportion to this: threads, or pixels times primitives.
    pub size: f64,
    /// It has loops or many primitives, so a small change can make it far slower.
    pub may_take_long: bool,
    /// It has so many primitives that fewer pixels would hardly make it faster.
    pub is_vertex_bound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub seconds: f64,
    /// The code or the values have changed since the pass was timed, and it may take long.
    pub is_doubtful: bool,
    /// The pipelines have not drawn yet, so a driver may still have to compile them.
    pub is_first_draw: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub load: Load,
    /// A time that includes a compile is left out.
    pub seconds: Option<f64>,
}

struct PassCost {
    /// This is the time for each unit of [`Load::size`] at full quality.
    rate: f64,
    /// The last two soft frames took this much longer than their pixels explain, as they do where vertices count most.
    soft_overheads: [f64; 2],
    preview_factor: f64,
    /// A preview has been timed since the last full frame, so it was of the code that the next one has.
    is_previewed: bool,
    /// This is the size of all of its runs in the last frame, as if that had been a full one.
    frame_size: f64,
    is_vertex_bound: bool,
    is_current: bool,
}

pub struct Costs {
    passes: HashMap<PassKey, PassCost>,
    /// Each pass was last drawn with these pipelines.
    drawn: HashMap<PassKey, PipelineKey>,
    usual_rate: f64,
    usual_preview_factor: f64,
}

impl Costs {
    /// An interpreted pass is guessed to take `preview_factor` times as long as its exact build.
    pub fn new(draws_on_cpu: bool, preview_factor: f64) -> Self {
        let usual_rate = if draws_on_cpu { SOFTWARE_RATE } else { GPU_RATE };
        Self { passes: HashMap::new(), drawn: HashMap::new(), usual_rate, usual_preview_factor: preview_factor }
    }

    /// Call this when the code or the values change.
    pub fn doubt(&mut self) {
        self.passes.values_mut().for_each(|cost| cost.is_current = false);
    }

    pub fn estimate(&self, load: &Load) -> Estimate {
        let known = self.passes.get(&load.pass);
        let guess = || {
            let caution = if load.may_take_long { CAUTION } else { 1.0 };
            self.fresh(self.usual_rate * caution).rate_at(load.quality)
        };
        Estimate {
            seconds: load.size * known.map_or_else(guess, |cost| cost.rate_at(load.quality)),
            // A soft frame is a small part of the work already.
            is_doubtful: load.may_take_long && load.quality == Quality::Full && known.is_none_or(|it| !it.is_current),
            is_first_draw: self.drawn.get(&load.pass) != Some(&load.pipelines),
        }
    }

    /// Returns the time of all of a pass's runs in a frame with this share of its pixels, if it has ever been timed.
    pub fn frame_seconds(&self, pass: PassKey, quality: Quality, share: f64) -> Option<f64> {
        let cost = self.passes.get(&pass)?;
        // The lesser of two is taken, since a pipeline's first frame can be slow by itself.
        let overhead = if quality == Quality::Soft { cost.soft_overheads[0].min(cost.soft_overheads[1]) } else { 0.0 };
        let share = if cost.is_vertex_bound { 1.0 } else { share };
        Some(overhead + share * cost.frame_size * cost.rate_at(quality))
    }

    /// Takes in the times of one frame. `full_size` converts a load's size to what it would be in a full frame.
    pub fn learn(&mut self, measurements: &[Measurement], full_size: impl Fn(&Load) -> f64) {
        #[derive(Default)]
        struct Sums {
            frame_size: f64,
            timed_size: f64,
            seconds: f64,
        }
        let mut sums: HashMap<PassKey, (Load, Sums)> = HashMap::new();
        for Measurement { load, seconds } in measurements {
            self.drawn.insert(load.pass, load.pipelines);
            let (_, sum) = sums.entry(load.pass).or_insert((*load, Sums::default()));
            sum.frame_size += full_size(load);
            if let Some(seconds) = seconds {
                sum.timed_size += load.size;
                sum.seconds += seconds;
            }
        }
        self.passes.values_mut().for_each(|cost| cost.frame_size = 0.0);
        for (pass, (load, sum)) in sums {
            if sum.seconds > 0.0 {
                self.learn_pass(pass, load.quality, sum.timed_size, sum.seconds);
            }
            if let Some(cost) = self.passes.get_mut(&pass) {
                cost.frame_size = sum.frame_size;
                cost.is_vertex_bound = load.is_vertex_bound;
            }
        }
    }

    /// Takes in that a preview was dropped unfinished after this many times its expected time.
    pub fn learn_overrun(&mut self, overrun: f64) {
        let untimed = self.passes.values_mut().filter(|cost| !cost.is_previewed);
        untimed.for_each(|cost| cost.preview_factor *= overrun.max(1.0));
    }

    fn learn_pass(&mut self, pass: PassKey, quality: Quality, size: f64, seconds: f64) {
        let rate = seconds / size;
        let fresh = self.fresh(rate / self.fresh(1.0).rate_at(quality));
        let cost = self.passes.entry(pass).or_insert(PassCost { ..fresh });
        match quality {
            Quality::Soft => {
                cost.soft_overheads = [(seconds - size * cost.rate_at(quality)).max(0.0), cost.soft_overheads[0]];
            }
            Quality::Preview => {
                cost.preview_factor = rate / cost.rate;
                cost.is_previewed = true;
            }
            // Soft frames may have been timed on code that the rate did not know yet, so they are forgotten too.
            Quality::Full if !(0.5..2.0).contains(&(rate / cost.rate)) => {
                let preview_factor = cost.preview_factor * if cost.is_previewed { cost.rate / rate } else { 1.0 };
                *cost = PassCost { preview_factor, ..fresh };
            }
            Quality::Full => {
                cost.is_previewed = false;
                cost.rate = cost.rate.midpoint(rate);
                cost.soft_overheads = cost.soft_overheads.map(|overhead| overhead * (1.0 - FORGETTING));
                cost.preview_factor -= FORGETTING * (cost.preview_factor - self.usual_preview_factor).max(0.0);
            }
        }
        cost.is_current |= quality == Quality::Full;
    }

    fn fresh(&self, rate: f64) -> PassCost {
        PassCost {
            rate,
            soft_overheads: [0.0; 2],
            preview_factor: self.usual_preview_factor,
            is_previewed: false,
            frame_size: 0.0,
            is_vertex_bound: false,
            is_current: false,
        }
    }
}

impl PassCost {
    fn rate_at(&self, quality: Quality) -> f64 {
        match quality {
            Quality::Full => self.rate,
            Quality::Soft => self.rate * SOFT_FACTOR,
            Quality::Preview => self.rate * self.preview_factor,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: PassKey = PassKey::Pass(0);

    fn load(quality: Quality, size: f64) -> Load {
        Load { pass: PASS, quality, pipelines: 7, size, may_take_long: true, is_vertex_bound: false }
    }

    fn learn(costs: &mut Costs, quality: Quality, size: f64, seconds: f64) {
        costs.learn(&[Measurement { load: load(quality, size), seconds: Some(seconds) }], |_| 64.0);
    }

    #[test]
    fn a_pass_is_doubted_until_it_is_timed_and_again_after_a_change() {
        let mut costs = Costs::new(false, 20.0);
        let estimate = |costs: &Costs| costs.estimate(&load(Quality::Full, 32.0));
        assert!(estimate(&costs).is_doubtful && estimate(&costs).is_first_draw);
        learn(&mut costs, Quality::Full, 64.0, 2.0);
        assert_eq!(estimate(&costs), Estimate { seconds: 1.0, is_doubtful: false, is_first_draw: false });
        costs.doubt();
        assert_eq!(estimate(&costs), Estimate { seconds: 1.0, is_doubtful: true, is_first_draw: false });
    }

    #[test]
    fn soft_frames_are_predicted_slow_only_after_two_slow_ones_and_until_the_code_proves_slower() {
        let mut costs = Costs::new(false, 20.0);
        let soft = |costs: &Costs| costs.frame_seconds(PASS, Quality::Soft, 1.0 / 64.0).unwrap();
        learn(&mut costs, Quality::Full, 64.0, 64.0);
        learn(&mut costs, Quality::Soft, 1.0, 50.0);
        assert_eq!(soft(&costs), SOFT_FACTOR);
        learn(&mut costs, Quality::Soft, 1.0, 50.0);
        assert_eq!(soft(&costs), 50.0);
        learn(&mut costs, Quality::Full, 64.0, 2048.0);
        assert_eq!(soft(&costs), 32.0 * SOFT_FACTOR);
    }

    #[test]
    fn a_preview_gives_a_first_idea_of_the_exact_build() {
        let mut costs = Costs::new(false, 16.0);
        learn(&mut costs, Quality::Preview, 1.0, 1.0);
        assert_eq!(costs.frame_seconds(PASS, Quality::Preview, 1.0), Some(64.0));
        assert_eq!(costs.frame_seconds(PASS, Quality::Full, 1.0), Some(4.0));
    }

    #[test]
    fn what_a_preview_took_holds_for_its_own_code_and_scales_with_later_code() {
        let mut costs = Costs::new(false, 16.0);
        let preview = |costs: &Costs| costs.frame_seconds(PASS, Quality::Preview, 1.0);
        learn(&mut costs, Quality::Preview, 1.0, 1.0);
        learn(&mut costs, Quality::Full, 64.0, 128.0);
        assert_eq!(preview(&costs), Some(64.0));
        learn(&mut costs, Quality::Full, 64.0, 512.0);
        assert_eq!(preview(&costs), Some(256.0));
        [0.5, 3.0].into_iter().for_each(|overrun| costs.learn_overrun(overrun));
        assert_eq!(preview(&costs), Some(768.0));
    }
}
