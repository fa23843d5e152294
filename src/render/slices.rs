//! This module cuts a frame into slices of a few milliseconds while it is recorded.
//!
//! Light passes are recorded at once, several to a slice. A heavy one is kept as data, and cut as it is drawn, when
//! the time of its earlier parts is known.

use std::collections::VecDeque;

use wgpu::{CommandBuffer, CommandEncoder};

use super::costs::{Costs, Estimate, Load, Quality};
use super::work::{Division, PassWork};
use crate::gpu::Gpu;

/// A pass whose time is in doubt is drawn in at least this many parts.
const PARTS_IN_DOUBT: u64 = 4;
/// A part that would take longer than this is cut further, even if that leaves much of the device idle.
const LONGEST_SECONDS: f64 = 0.05;
/// The exact picture waits for a preview's slice, so those are kept shorter.
const LONGEST_PREVIEW_SECONDS: f64 = 0.008;

/// This is work with the time that it should take.
#[derive(Clone, Copy)]
pub struct Planned {
    pub load: Load,
    pub estimate: Estimate,
}

enum Step {
    Recorded { commands: CommandBuffer, passes: Vec<Planned> },
    Divided { work: Box<PassWork<'static>>, division: Division, whole: Planned, next_unit: u64 },
}

/// This is one submission.
#[derive(Default)]
pub struct Slice {
    pub commands: Vec<CommandBuffer>,
    pub work: Vec<Planned>,
    /// The slice holds the last part of this pass.
    pub ended: Option<Box<PassWork<'static>>>,
}

pub struct SliceQueue {
    gpu: Gpu,
    slice_seconds: f64,
    steps: VecDeque<Step>,
    /// These passes are in the encoder that is still open.
    open_passes: Vec<Planned>,
    pub expected_seconds: f64,
}

pub fn expected_seconds(work: &[Planned]) -> f64 {
    work.iter().map(|planned| planned.estimate.seconds).sum()
}

impl SliceQueue {
    pub fn new(gpu: Gpu, slice_seconds: f64) -> Self {
        Self { gpu, slice_seconds, steps: VecDeque::new(), open_passes: Vec::new(), expected_seconds: 0.0 }
    }

    /// Adds `work` after all that `encoder` holds. That may put a new encoder in its place.
    pub fn add(&mut self, encoder: &mut CommandEncoder, costs: &Costs, work: PassWork) {
        let load = work.load(&self.gpu);
        let whole = Planned { load, estimate: costs.estimate(&load) };
        let division = work.division(&self.gpu);
        self.expected_seconds += whole.estimate.seconds;
        if evened(part_units(division, whole, self.slice_seconds), division.units) < division.units {
            self.close(encoder);
            self.steps.push_back(Step::Divided { work: Box::new(work.into_owned()), division, whole, next_unit: 0 });
            return;
        }
        let together = expected_seconds(&self.open_passes) + whole.estimate.seconds;
        if !self.open_passes.is_empty() && together > self.slice_seconds {
            self.close(encoder);
        }
        work.record(encoder);
        self.open_passes.push(whole);
    }

    fn close(&mut self, encoder: &mut CommandEncoder) {
        let next = self.gpu.device.create_command_encoder(&Default::default());
        self.end_with(std::mem::replace(encoder, next));
    }

    pub fn end_with(&mut self, encoder: CommandEncoder) {
        let passes = std::mem::take(&mut self.open_passes);
        self.steps.push_back(Step::Recorded { commands: encoder.finish(), passes });
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Takes the next slice. `latest` is the last part that was timed, with its real time as its estimate.
    pub fn next(&mut self, latest: Option<Planned>) -> Slice {
        let mut slice = Slice::default();
        while let Some(step) = self.steps.pop_front() {
            match step {
                Step::Recorded { commands, passes } if passes.is_empty() || slice.work.is_empty() => {
                    slice.commands.push(commands);
                    slice.work.extend(passes);
                }
                Step::Divided { work, division, whole, next_unit } if slice.work.is_empty() => {
                    let estimate = refined(whole, latest);
                    let units = part_units(division, Planned { estimate, ..whole }, self.slice_seconds);
                    let end = next_unit + evened(units, division.units - next_unit);
                    let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                    work.record_part(&self.gpu, &mut encoder, division, next_unit..end);
                    slice.commands.push(encoder.finish());
                    let share = (end - next_unit) as f64 / division.units as f64;
                    let is_first_draw = estimate.is_first_draw && next_unit == 0;
                    slice.work.push(Planned {
                        load: Load { size: whole.load.size * share, ..whole.load },
                        estimate: Estimate { seconds: estimate.seconds * share, is_first_draw, ..estimate },
                    });
                    if end < division.units {
                        self.steps.push_front(Step::Divided { work, division, whole, next_unit: end });
                        break;
                    }
                    slice.ended = Some(work);
                }
                later => {
                    self.steps.push_front(later);
                    break;
                }
            }
        }
        slice
    }
}

/// Returns the estimate for all of a pass, given how its latest part went. Cheap rows, such as the sky's, say little
/// about the next ones, so they lower only an estimate that was in doubt.
fn refined(whole: Planned, latest: Option<Planned>) -> Estimate {
    let Some(part) = latest.filter(|part| part.load.pass == whole.load.pass) else { return whole.estimate };
    let seconds = part.estimate.seconds * whole.load.size / part.load.size;
    let seconds = if whole.estimate.is_doubtful { seconds } else { seconds.max(whole.estimate.seconds) };
    Estimate { seconds, ..whole.estimate }
}

/// Returns how many units the next part of a pass should have. The estimate is for all of the pass.
fn part_units(division: Division, Planned { load, estimate }: Planned, slice_seconds: f64) -> u64 {
    let within = |seconds: f64| (division.units as f64 * seconds / estimate.seconds) as u64;
    let most = if estimate.is_doubtful { division.units.div_ceil(PARTS_IN_DOUBT) } else { division.units };
    let longest = match load.quality {
        Quality::Preview => within(LONGEST_PREVIEW_SECONDS).max(division.concurrent_units),
        Quality::Full | Quality::Soft => within(LONGEST_SECONDS),
    };
    let least = division.least_units.min(longest);
    within(slice_seconds).min(most).max(least).max(1)
}

/// Returns a size near `units` that cuts what is `left` into equal parts, since a small last part costs a submission too.
fn evened(units: u64, left: u64) -> u64 {
    left.div_ceil((left.saturating_add(units / 2) / units).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::costs::PassKey;
    use crate::render::work::Unit;

    #[test]
    fn a_part_fits_a_slice_unless_that_would_leave_the_device_idle() {
        let load = Load {
            pass: PassKey::Pass(0),
            quality: Quality::Full,
            pipelines: 0,
            size: 1.0,
            may_take_long: true,
            is_vertex_bound: false,
        };
        let units_at = |quality, seconds, is_doubtful| {
            let estimate = Estimate { seconds, is_doubtful, is_first_draw: false };
            part_units(
                Division { unit: Unit::Band, units: 128, least_units: 4, concurrent_units: 2 },
                Planned { load: Load { quality, ..load }, estimate },
                1.0 / 256.0,
            )
        };
        let units = |seconds, is_doubtful| units_at(Quality::Full, seconds, is_doubtful);
        assert_eq!(units(0.001, false), 128);
        assert_eq!(units(0.001, true), 32);
        assert_eq!(units(1.0 / 32.0, false), 16);
        assert_eq!(units(1.0, false), 4);
        assert_eq!(units(60.0, false), 1);
        assert_eq!(units_at(Quality::Preview, 60.0, false), 2);
        assert_eq!([evened(10, 3), evened(10, 14), evened(10, 16), evened(10, 95)], [3, 14, 8, 10]);
    }
}
