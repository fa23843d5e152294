//! This module draws frames on a device of our own, in slices. An export waits for each heavy frame. The window leaves
//! one to another thread, and may drop it half way.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::costs::{Load, Measurement, PassKey, Quality};
use super::executor::{Executor, RecordInto, device_failure};
use super::frame_budget;
use super::host::HostInputs;
use super::in_flight::{Drawer, FrameChanges, FrameUnderWay, LastFrame};
use super::pace::Pace;
use super::picture::Picture;
use super::slice_runner::{Ending, SliceRunner};
use super::slices::SliceQueue;
use super::snapshot::Snapshot;
use super::soft::{self, SoftFrame, Softness};
use crate::compile::{Program, Tier};
use crate::diagnostic::Diagnostic;
use crate::effect::FrameMemory;
use crate::params::Inputs;

/// The end of a light frame is waited for only this often, to time it. The others overlap with the caller's work.
const TIMED_EVERY: Duration = Duration::from_millis(100);
/// A frame that takes longer than this is worth dropping for a save, so its state is copied first.
const WORTH_DROPPING_SECONDS: f64 = 0.02;

/// This is one step of an effect. A picture takes several if the effect has a fixed rate.
pub struct Step<'a> {
    pub inputs: Inputs<'a>,
    pub pace: Pace,
}

/// This says how the window wants a frame drawn.
pub struct WindowFrame<'a> {
    pub softness: Softness,
    /// The calling thread draws a frame that should take no longer than this, for at most this long.
    pub patience: Duration,
    /// It stops sooner once this returns true.
    pub has_news: &'a dyn Fn() -> bool,
    /// Any other frame ends on another thread, which then calls this.
    pub wake: &'a Arc<dyn Fn() + Send + Sync>,
}

impl Executor {
    /// Submits one frame, and waits for it unless it is known to be light. A redraw that would change nothing submits
    /// nothing.
    pub fn draw(&mut self, program: &Arc<Program>, inputs: &Inputs, pace: Pace) -> Result<(), Diagnostic> {
        let steps = [Step { inputs: *inputs, pace }];
        let Some(queue) = self.record_slices(program, &steps, &Softness::NONE)? else {
            return Ok(());
        };
        self.store.take_recorded_setups();
        let ending = self.runner(queue, &steps).run(|| false);
        ending.map_or(Ok(()), |ending| self.conclude(program, ending, &Softness::NONE))
    }

    /// Starts the window's next picture, and returns whether that differs from the last. [`Self::finish`] hands it out.
    pub fn start(&mut self, program: &Arc<Program>, steps: &[Step], frame: WindowFrame) -> Result<bool, Diagnostic> {
        let WindowFrame { softness, patience, has_news, wake } = frame;
        let earlier = self.memory_before_frame();
        let Some(queue) = self.record_slices(program, steps, &softness)? else { return Ok(false) };
        let changes = self.changes_since(earlier);
        let patience = if queue.expected_seconds <= patience.as_secs_f64() { patience } else { Duration::ZERO };
        let mut runner = self.runner(queue, steps);
        let control = runner.control();
        let started = Instant::now();
        let drawer = match runner.run(|| started.elapsed() >= patience || has_news()) {
            Some(ending) => Drawer::Ended(ending),
            None => {
                let (ending, thread) = draw_aside(runner, wake.clone()).map_err(|it| device_failure(program, &it))?;
                Drawer::Thread { ending, thread }
            }
        };
        self.own.under_way =
            Some(FrameUnderWay { program: program.clone(), softness, started, changes, control, drawer });
        Ok(true)
    }

    pub fn is_drawing(&self) -> bool {
        self.own.under_way.is_some()
    }

    /// Returns the picture of the frame that was started, once that has ended. The next frame leaves it as it is.
    pub fn finish(&mut self) -> Option<Result<Picture, Diagnostic>> {
        let under_way = self.own.under_way.as_mut()?;
        if let Drawer::Thread { ending, .. } = &under_way.drawer {
            under_way.drawer = Drawer::Ended(match ending.try_recv() {
                Ok(ending) => ending,
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => Ending::Failed("its thread has ended".into()),
            });
        }
        let FrameUnderWay { program, softness, changes, drawer: Drawer::Ended(ending), .. } =
            self.own.under_way.take()?
        else {
            return None;
        };
        // Only this frame can be the spoilt one, so the `@once` passes of earlier ones must not run again.
        let done_once = std::mem::take(&mut self.done_once);
        let outcome = self.conclude(&program, ending, &softness).and_then(|()| self.check());
        self.done_once = done_once;
        if let Err(problem) = outcome {
            self.take_back(changes);
            return Some(Err(problem));
        }
        self.own.back_screen ^= 1;
        let picture = self.picture.clone();
        if softness.divisor > 1 {
            // The next frame may read the last one, and must not see a soft one.
            self.picture = changes.earlier_picture;
        }
        picture.map(Ok)
    }

    /// Gives up the frame under way, unless that would leave the effect's state half changed. Returns whether it did.
    pub fn drop_frame(&mut self) -> bool {
        let is_stateless = |frame: &FrameUnderWay| frame.program.effect.memory == FrameMemory::None;
        let has_snapshot = self.own.snapshot.as_ref().is_some_and(|snapshot| snapshot.is_of(&self.store));
        let can_drop = has_snapshot || self.own.under_way.as_ref().is_some_and(is_stateless);
        // A preview that never ends in time would otherwise never be timed, and be tried for every edit.
        if let Some(frame) = self.own.under_way.as_ref().filter(|it| can_drop && it.program.tier() == Tier::Preview)
            && let Some(expected) = self.frame_seconds(&frame.program, &frame.softness).filter(|&it| it > 0.0)
        {
            self.costs.learn_overrun(frame.started.elapsed().as_secs_f64() / expected);
        }
        let Some(changes) = can_drop.then(|| self.own.cancel()).flatten() else { return false };
        self.take_back(changes);
        true
    }

    /// Ends the frame under way wherever it is, and waits until its thread has left the driver.
    pub fn stop(&mut self) {
        self.own = Default::default();
    }

    /// Makes the frame under way leave most of the device's time free, or take all of it again.
    pub fn make_way(&self, makes_way: bool) {
        if let Some(frame) = &self.own.under_way {
            frame.control.make_way(makes_way);
        }
    }

    /// Returns how long a frame of `program` should take at full size, if its passes have been timed.
    pub fn full_frame_seconds(&self, program: &Program) -> Option<f64> {
        self.frame_seconds(program, &Softness::NONE)
    }

    pub fn frame_seconds(&self, program: &Program, softness: &Softness) -> Option<f64> {
        softness.frame_seconds(&self.costs, program)
    }

    /// Returns the sharpest frame that should take no longer than `seconds`, or else the softest that there is.
    pub fn soft_frame(&self, program: &Program, seconds: f64, last_divisor: Option<u32>) -> Option<SoftFrame> {
        soft::choose(&self.costs, program, seconds, last_divisor).filter(|_| self.capture.is_none())
    }

    /// Returns `None` if the steps would only draw the last picture again.
    fn record_slices(
        &mut self,
        program: &Arc<Program>,
        steps: &[Step],
        softness: &Softness,
    ) -> Result<Option<SliceQueue>, Diagnostic> {
        let gpu = self.store.gpu.clone();
        // Closing the inspector switches its passes on again.
        let mut has_changed = self.capture.as_ref().map_or(self.was_inspected, |capture| capture.has_new_request);
        self.was_inspected = self.capture.is_some();
        has_changed |= std::mem::replace(&mut self.own.last_divisor, softness.divisor) != softness.divisor;
        let record = || {
            let mut queue = SliceQueue::new(gpu.clone(), self.slice_seconds);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let screen = self.own.back_screen;
            for (index, Step { inputs, pace }) in steps.iter().enumerate() {
                has_changed |= self.prepare(program, inputs, *pace, HostInputs::NONE)?;
                if *pace == Pace::Redraw && !has_changed && self.last_frame == Some(LastFrame::of(inputs)) {
                    return Ok(None);
                }
                if index == 0 {
                    self.take_snapshot(&mut encoder, program);
                }
                // Steps that share a submission need their own uniforms, and each screen its own bind groups.
                let uniform_set = 2 * index + screen;
                let into =
                    RecordInto { encoder: &mut encoder, slices: Some(&mut queue), softness, uniform_set, screen };
                self.record_passes(into, inputs, *pace, HostInputs::NONE);
            }
            queue.end_with(encoder);
            Ok(Some(queue))
        };
        gpu.catch(record).map_err(|reason| device_failure(program, &reason))?
    }

    fn take_snapshot(&mut self, encoder: &mut wgpu::CommandEncoder, program: &Program) {
        let old = self.own.snapshot.take();
        if program.effect.memory != FrameMemory::None
            && !self.is_export
            && self.full_frame_seconds(program).is_some_and(|seconds| seconds > WORTH_DROPPING_SECONDS)
        {
            self.own.snapshot = Snapshot::take(&self.store, encoder, old);
        }
    }

    fn runner(&self, queue: SliceQueue, steps: &[Step]) -> SliceRunner {
        let gpu = &self.store.gpu;
        let budget = steps.iter().map(|step| frame_budget::seconds(gpu, step.inputs.size, self.is_export)).sum();
        let loop_monitor = self.current.as_ref().and_then(|current| current.loop_monitor.clone());
        if let Some(monitor) = &loop_monitor {
            monitor.refill_budgets();
        }
        // An export checks the guard when it reads a frame back. The window must know before it shows one.
        let must_check = loop_monitor.is_some() && !self.is_export;
        let mut runner = SliceRunner::new(gpu.clone(), queue, loop_monitor, budget);
        runner.waits_for_end = must_check || self.own.timed_at.is_none_or(|at| at.elapsed() > TIMED_EVERY);
        runner
    }

    fn conclude(&mut self, program: &Program, ending: Ending, softness: &Softness) -> Result<(), Diagnostic> {
        let pass = match ending {
            Ending::Finished(measurements) => {
                self.learn(program, &measurements, softness);
                return Ok(());
            }
            Ending::Submitted => return Ok(()),
            Ending::Cancelled => return Err(device_failure(program, "it was cancelled")),
            Ending::Failed(reason) => return Err(device_failure(program, &reason)),
            Ending::TooHeavy(pass) => pass,
        };
        // The guard's verdict also names the loop.
        self.check()?;
        self.forget_spoilt_program();
        let index = match pass {
            PassKey::Pass(index) => Some(index),
            PassKey::Shadows => program.routes.iter().position(|draws| draws.iter().any(|it| it.shadow.is_some())),
            PassKey::Probe => program.probes.first().map(|attached| attached.probe.pass),
        };
        let name = program.effect.all_passes().nth(index.unwrap_or(0)).map(|(_, pass)| pass.name.clone());
        Err(frame_budget::stopped(name.unwrap_or_else(|| program.effect.source.root.place(0..0)), None))
    }

    fn learn(&mut self, program: &Program, measurements: &[Measurement], softness: &Softness) {
        let passes = program.effect.all_passes().enumerate();
        let is_reduced: Vec<bool> = passes.map(|(index, (_, pass))| softness.reduces(index, pass)).collect();
        let full_size = |load: &Load| match load.pass {
            PassKey::Pass(index) if is_reduced[index] => load.size * f64::from(softness.divisor.pow(2)),
            _ => load.size,
        };
        self.costs.learn(measurements, full_size);
        let is_timed = |it: &Measurement| it.seconds.is_some() && it.load.quality == Quality::Full;
        self.own.timed_at = measurements.iter().all(is_timed).then(Instant::now);
    }

    /// Makes up for a frame that has run only in part.
    fn take_back(&mut self, changes: FrameChanges) {
        self.undo(changes, true);
        if let Some(current) = &mut self.current {
            current.is_stale = true;
        }
        let Some(snapshot) = self.own.snapshot.as_ref().filter(|snapshot| snapshot.is_of(&self.store)) else { return };
        let gpu = &self.store.gpu;
        // A device that fails here fails the next frame too.
        let _ = gpu.catch(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            snapshot.restore(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
        });
    }
}

fn draw_aside(
    mut runner: SliceRunner,
    wake: Arc<dyn Fn() + Send + Sync>,
) -> Result<(Receiver<Ending>, JoinHandle<()>), String> {
    let (sender, ending) = mpsc::channel();
    let draw = move || {
        // wgpu panics at many calls on a device that has just been lost.
        let ending = crate::stack::catch_panic(|| runner.run(|| false)).unwrap_or_else(|it| Some(Ending::Failed(it)));
        if ending.is_some_and(|ending| sender.send(ending).is_ok()) {
            wake();
        }
    };
    Ok((ending, crate::stack::spawn("slices", draw).map_err(|error| error.to_string())?))
}
