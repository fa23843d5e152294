//! This module feeds a frame's slices to the device and times them.
//!
//! At most two slices are queued at once, so whatever else is submitted, such as the window's own frame, waits for
//! no more than those.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wgpu::SubmissionIndex;

use super::costs::{Estimate, Measurement, PassKey};
use super::loop_monitor::LoopMonitor;
use super::slices::{self, Planned, SliceQueue};
use crate::gpu::Gpu;

/// The next slice is queued behind one that is shorter than this, so that the device does not run dry between them. After a
/// longer one that gap matters less than the wait that a second slice would add to a save.
const OVERLAP_BELOW_SECONDS: f64 = 0.004;
/// A frame that makes way for a compiler rests this many times as long as each slice took.
const REST_FOR_COMPILER: u32 = 2;

/// Another thread steers a frame through this.
pub struct FrameControl {
    /// The queue is gone once the frame has been cancelled.
    queue: Mutex<Option<SliceQueue>>,
    makes_way: AtomicBool,
}

impl FrameControl {
    /// No slice is submitted after this returns. It does not wait for the device.
    pub fn cancel(&self) {
        self.queue.lock().take();
    }

    /// Makes the frame leave most of the device's time free, or take all of it again.
    pub fn make_way(&self, makes_way: bool) {
        self.makes_way.store(makes_way, Ordering::Relaxed);
    }
}

pub enum Ending {
    Finished(Vec<Measurement>),
    /// All of the frame has been submitted, and nobody waits for its end.
    Submitted,
    /// The frame ran out of time, most of which went to this pass.
    TooHeavy(PassKey),
    Cancelled,
    Failed(String),
}

struct SliceInFlight {
    submission: SubmissionIndex,
    /// The device began the slice at about this time.
    began: Instant,
    work: Vec<Planned>,
}

pub struct SliceRunner {
    gpu: Gpu,
    control: Arc<FrameControl>,
    loop_monitor: Option<Arc<LoopMonitor>>,
    budget_seconds: f64,
    spent_seconds: f64,
    /// Without this, the runner ends as soon as it has submitted the last slice.
    pub waits_for_end: bool,
    has_more: bool,
    is_overdue: bool,
    in_flight: VecDeque<SliceInFlight>,
    latest: Option<Planned>,
    measurements: Vec<Measurement>,
}

impl SliceRunner {
    pub fn new(gpu: Gpu, queue: SliceQueue, loop_monitor: Option<Arc<LoopMonitor>>, budget_seconds: f64) -> Self {
        Self {
            gpu,
            control: Arc::new(FrameControl { queue: Mutex::new(Some(queue)), makes_way: false.into() }),
            loop_monitor,
            budget_seconds,
            spent_seconds: 0.0,
            waits_for_end: true,
            has_more: true,
            is_overdue: false,
            in_flight: VecDeque::new(),
            latest: None,
            measurements: Vec::new(),
        }
    }

    pub fn control(&self) -> Arc<FrameControl> {
        self.control.clone()
    }

    /// Draws until the frame ends, or until `should_pause` says so between two waits. It submits at least one slice.
    pub fn run(&mut self, should_pause: impl Fn() -> bool) -> Option<Ending> {
        loop {
            let step = if self.can_submit() {
                self.submit_next()
            } else if !self.has_more && !self.is_overdue && !self.waits_for_end {
                return Some(Ending::Submitted);
            } else if self.in_flight.is_empty() {
                return Some(self.ending());
            } else if should_pause() {
                return None;
            } else {
                self.wait_for_oldest().map_err(Ending::Failed)
            };
            if let Err(ending) = step {
                return Some(ending);
            }
        }
    }

    fn can_submit(&self) -> bool {
        let may_overlap = |oldest: &SliceInFlight| {
            // The first part of a pass in doubt may show it to be far heavier.
            let is_first_in_doubt = self.latest.is_none() && oldest.work.iter().any(|it| it.estimate.is_doubtful);
            self.in_flight.len() == 1
                && !self.gpu.driver.draws_on_cpu
                && slices::expected_seconds(&oldest.work) < OVERLAP_BELOW_SECONDS
                && !is_first_in_doubt
        };
        self.has_more && self.in_flight.front().is_none_or(may_overlap)
    }

    fn submit_next(&mut self) -> Result<(), Ending> {
        let gpu = &self.gpu;
        // What else a software driver has to draw, such as the interface, would be counted as the slice's time.
        if gpu.driver.draws_on_cpu {
            gpu.wait().map_err(Ending::Failed)?;
        }
        let _turn = gpu.queue_turn.lock();
        let mut queue = self.control.queue.lock();
        let queue = queue.as_mut().ok_or(Ending::Cancelled)?;
        // One more slice runs with its loops stopped, so that the guard names the loop that took the time.
        self.is_overdue = self.spent_seconds > self.budget_seconds;
        let submit = || {
            let mut slice = queue.next(self.latest);
            if let Some(monitor) = &self.loop_monitor {
                if self.is_overdue {
                    monitor.stop_loops();
                }
                slice.commands.push(monitor.watch_submission(self.budget_seconds));
            }
            let began = Instant::now();
            let submission = gpu.queue.submit(slice.commands);
            if let Some(work) = slice.ended {
                work.end_parts(gpu);
            }
            SliceInFlight { submission, began, work: slice.work }
        };
        self.in_flight.push_back(gpu.catch(submit).map_err(Ending::Failed)?);
        self.has_more = !queue.is_empty() && !self.is_overdue;
        Ok(())
    }

    fn wait_for_oldest(&mut self) -> Result<(), String> {
        let Some(oldest) = self.in_flight.front_mut() else { return Ok(()) };
        self.gpu.wait_for(Some(oldest.submission.clone()))?;
        let ended = Instant::now();
        let took = ended.saturating_duration_since(oldest.began);
        let work = std::mem::take(&mut oldest.work);
        self.in_flight.pop_front();
        if let Some(next) = self.in_flight.front_mut() {
            next.began = ended;
        }
        self.account(&work, took.as_secs_f64());
        if self.has_more && self.control.makes_way.load(Ordering::Relaxed) {
            std::thread::sleep(took.min(Duration::from_millis(20)) * REST_FOR_COMPILER);
        }
        Ok(())
    }

    /// Shares a slice's time among its passes, as their estimates do.
    fn account(&mut self, work: &[Planned], seconds: f64) {
        let has_compiled =
            self.gpu.driver.quirks.compiles_at_first_draw && work.iter().any(|part| part.estimate.is_first_draw);
        if !has_compiled {
            // One slice alone never ends a frame, since the whole machine may have stalled or slept.
            self.spent_seconds += seconds.min(self.budget_seconds / 2.0);
        }
        let expected = slices::expected_seconds(work);
        for part in work {
            let share = (!has_compiled).then_some(seconds * part.estimate.seconds / expected);
            self.measurements.push(Measurement { load: part.load, seconds: share });
            self.latest = share.map(|seconds| Planned { estimate: Estimate { seconds, ..part.estimate }, ..*part });
        }
    }

    fn ending(&mut self) -> Ending {
        let measurements = std::mem::take(&mut self.measurements);
        if !self.is_overdue {
            return Ending::Finished(measurements);
        }
        let mut totals: Vec<(PassKey, f64)> = Vec::new();
        for Measurement { load, seconds } in measurements {
            match totals.last_mut() {
                Some((pass, total)) if *pass == load.pass => *total += seconds.unwrap_or(0.0),
                _ => totals.push((load.pass, seconds.unwrap_or(0.0))),
            }
        }
        let heaviest = totals.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        Ending::TooHeavy(heaviest.map_or(PassKey::Shadows, |(pass, _)| pass))
    }
}
