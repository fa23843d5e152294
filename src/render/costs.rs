//! This module remembers how long each pass has taken, and predicts from that how long it will take.

use std::collections::HashMap;

use crate::pipeline::PipelineKey;

/// A soft frame is guessed to take this much longer than its share of the pixels, until one has been timed.
const USUAL_SOFT_FACTOR: f64 = 1.5;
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
    soft_factor: f64,
    preview_factor: f64,
    /// This is the size of all of its runs in the last frame, as if that had been a full one.
    frame_size: f64,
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

    /// Returns the time of all of a pass's runs in a frame at full size, if the pass has ever been timed.
    pub fn frame_seconds(&self, pass: PassKey, quality: Quality) -> Option<f64> {
        self.passes.get(&pass).map(|cost| cost.frame_size * cost.rate_at(quality))
    }

    /// Takes in the times of one frame. `full_size` converts a load's size to what it would be in a full frame.
    pub fn learn(&mut self, measurements: &[Measurement], full_size: impl Fn(&Load) -> f64) {
        #[derive(Default)]
        struct Sums {
            frame_size: f64,
            timed_size: f64,
            seconds: f64,
        }
        let mut sums: HashMap<PassKey, (Quality, Sums)> = HashMap::new();
        for Measurement { load, seconds } in measurements {
            self.drawn.insert(load.pass, load.pipelines);
            let (_, sum) = sums.entry(load.pass).or_insert((load.quality, Sums::default()));
            sum.frame_size += full_size(load);
            if let Some(seconds) = seconds {
                sum.timed_size += load.size;
                sum.seconds += seconds;
            }
        }
        self.passes.values_mut().for_each(|cost| cost.frame_size = 0.0);
        for (pass, (quality, sum)) in sums {
            if sum.seconds > 0.0 {
                self.learn_rate(pass, quality, sum.seconds / sum.timed_size);
            }
            if let Some(cost) = self.passes.get_mut(&pass) {
                cost.frame_size = sum.frame_size;
            }
        }
    }

    fn learn_rate(&mut self, pass: PassKey, quality: Quality, rate: f64) {
        let fresh = self.fresh(rate / self.fresh(1.0).rate_at(quality));
        let cost = self.passes.entry(pass).or_insert(PassCost { ..fresh });
        match quality {
            Quality::Soft => cost.soft_factor = rate / cost.rate,
            Quality::Preview => cost.preview_factor = rate / cost.rate,
            // The factors may have been measured on code that the rate did not know yet, so they start afresh too.
            Quality::Full if !(0.5..2.0).contains(&(rate / cost.rate)) => *cost = fresh,
            Quality::Full => cost.rate = cost.rate.midpoint(rate),
        }
        cost.is_current |= quality == Quality::Full;
    }

    fn fresh(&self, rate: f64) -> PassCost {
        PassCost {
            rate,
            soft_factor: USUAL_SOFT_FACTOR,
            preview_factor: self.usual_preview_factor,
            frame_size: 0.0,
            is_current: false,
        }
    }
}

impl PassCost {
    fn rate_at(&self, quality: Quality) -> f64 {
        match quality {
            Quality::Full => self.rate,
            Quality::Soft => self.rate * self.soft_factor,
            Quality::Preview => self.rate * self.preview_factor,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: PassKey = PassKey::Pass(0);

    fn load(quality: Quality, size: f64) -> Load {
        Load { pass: PASS, quality, pipelines: 7, size, may_take_long: true }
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
    fn a_soft_frame_of_far_slower_code_does_not_spoil_later_predictions() {
        let mut costs = Costs::new(false, 20.0);
        learn(&mut costs, Quality::Full, 64.0, 1.0);
        learn(&mut costs, Quality::Soft, 1.0, 2.0);
        assert_eq!(costs.frame_seconds(PASS, Quality::Soft), Some(128.0));
        learn(&mut costs, Quality::Full, 64.0, 100.0);
        assert_eq!(costs.frame_seconds(PASS, Quality::Soft), Some(150.0));
    }

    #[test]
    fn a_preview_gives_a_first_idea_of_the_exact_build() {
        let mut costs = Costs::new(false, 16.0);
        learn(&mut costs, Quality::Preview, 1.0, 1.0);
        assert_eq!(costs.frame_seconds(PASS, Quality::Preview), Some(64.0));
        assert_eq!(costs.frame_seconds(PASS, Quality::Full), Some(4.0));
    }
}
