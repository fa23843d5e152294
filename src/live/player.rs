//! This module plays a session's program. A version that cannot finish a frame is suspended, and the last good one
//! plays on. This file has what the window and a host share, and the host's side. `player/` has the window's.

pub(super) mod comparison;
mod quality;
mod windowed;

use std::sync::Arc;

use super::clock::{Clock, Tick, Transport};
use super::session::Session;
use super::versions::{Attempt, Suspension, SuspensionCause, Version};
use super::window_frames::WindowFrames;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Keyboard, Loop, Moment, Mouse, Values};
use crate::pipeline::Plan;
use crate::render::{Executor, FrameReport, HostInputs, Pace, Step};

/// This is a frame that nobody sees, drawn to learn whether a suspended effect works again. A host cannot wait for
/// the answer, so without it, every change of a value would put a spoilt frame on its screen.
struct Trial {
    executor: Executor,
    attempt: Attempt,
}

/// This is one tick with all else that its frame reads.
struct ReadyTick {
    moment: Moment,
    pace: Pace,
    values: Values,
    integrals: Integrals,
    keyboard: Keyboard,
}

impl ReadyTick {
    fn step(&self, size: [u32; 2]) -> Step<'_> {
        let Self { moment, pace, values, integrals, keyboard } = self;
        Step { inputs: Inputs { values, integrals, keyboard, moment: *moment, size }, pace: *pace }
    }
}

pub struct Player {
    pub clock: Clock,
    pub executor: Executor,
    pub keyboard: Keyboard,
    /// The second program is the first with probes, and is played in its place.
    pub probed: Option<(Arc<Program>, Arc<Program>)>,
    gpu: Gpu,
    integrals: Integrals,
    /// The last is the newest version that finished a frame. One with older code comes before it, since a loop may
    /// hang only later on.
    good: Vec<Version>,
    /// The last frame that went to the device was of this plan.
    submitted: Option<Arc<Plan>>,
    suspension: Option<Suspension>,
    trial: Option<Trial>,
    /// The playing text has this size of the picture as a constant.
    size_in_text: Option<[u32; 2]>,
    window: WindowFrames,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Player {
    /// Another thread calls `wake` when it has finished a frame for the window.
    pub fn new(gpu: Gpu, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            clock: Clock::default(),
            executor: Executor::new(gpu.clone(), false),
            keyboard: Keyboard::default(),
            probed: None,
            gpu,
            integrals: Integrals::default(),
            good: Vec::new(),
            submitted: None,
            suspension: None,
            trial: None,
            size_in_text: None,
            window: WindowFrames::default(),
            wake: Arc::new(wake),
        }
    }

    /// Returns why the newest version is not the one that plays.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.suspension.as_ref().map(|suspension| &suspension.problem)
    }

    pub fn transport(&mut self, transport: Transport) {
        if transport == Transport::Restart {
            self.integrals = Integrals::default();
            self.executor.restart();
            self.window.dropped_ticks = None;
        }
        self.window.has_sought |= matches!(transport, Transport::Seek(_));
        if matches!(transport, Transport::Restart | Transport::Seek(_)) {
            self.suspension.take_if(|suspension| matches!(suspension.cause, SuspensionCause::Failed(_)));
        }
        self.clock.apply(transport);
    }

    /// Goes on with a new device in place of a lost one. The version that was being drawn is suspended.
    pub fn move_to(&mut self, gpu: Gpu) {
        let reason = self.gpu.loss().unwrap_or_default();
        if let Some(plan) = self.submitted.take() {
            let problem =
                plan.effect.source.root.place(0..0).error("the graphics device was lost while it drew this version");
            let problem =
                problem.note(format!("the driver says: {reason}")).note("it is suspended until you save a change");
            self.good.retain(|good| !good.program.effect.source.same_as(&plan.effect.source));
            self.suspension = Some(Suspension { cause: SuspensionCause::LostDevice(plan), problem });
        }
        let rebuild = |good: Version| {
            let program = Program::build(&gpu, &good.program.plan).ok()?;
            Some(Version { program: Arc::new(program), ..good })
        };
        self.good = self.good.pop().and_then(rebuild).into_iter().collect();
        self.clock.skip_ahead();
        self.probed = None;
        self.window = WindowFrames::default();
        let old = std::mem::replace(&mut self.executor, Executor::new(gpu.clone(), false));
        // Dropping it waits for its threads, which may be waiting for a lock that the caller holds.
        let _ = crate::stack::spawn("drop", move || drop(old));
        self.gpu = gpu;
    }

    /// Records the frames that are due at a host's `time` into its encoder. Returns whether any version could be drawn.
    pub fn record(
        &mut self,
        session: &Session,
        encoder: &mut wgpu::CommandEncoder,
        host: &HostInputs,
        size: [u32; 2],
        time: f64,
        mouse: Mouse,
    ) -> bool {
        let Some(newest) = self.newest(session, size, host) else { return false };
        for report in self.executor.collect_reports() {
            self.take_report(report, &newest);
        }
        self.end_trial();
        let ticks = self.clock.follow(time, mouse, newest.version.program.effect.scene.fps);
        let is_worth_trying = self.suspension.as_ref().is_some_and(|suspension| !suspension.holds_for(&newest));
        if is_worth_trying && self.trial.is_none() {
            self.start_trial(&newest, ticks[0].moment, encoder, host);
        }
        self.play_best(&newest, ticks, |player, version, ticks| {
            for tick in player.ready(version, ticks)? {
                let Step { inputs, pace } = tick.step(size);
                player.executor.record(encoder, &version.program, &inputs, pace, host)?;
            }
            Ok(())
        })
    }

    fn newest(&mut self, session: &Session, size: [u32; 2], host: &HostInputs) -> Option<Attempt> {
        let program = session.program()?;
        let sized_layer = program.effect.layers().into_iter().find(|layer| layer.source.uses_size);
        let size_in_text = sized_layer.map(|layer| layer.source.options.size);
        // State that was laid out for another size means nothing at this one.
        if self.size_in_text.zip(size_in_text).is_some_and(|(old, new)| old != new) {
            self.transport(Transport::Restart);
        }
        self.size_in_text = size_in_text;
        let program = match &self.probed {
            Some((plain, probed)) if Arc::ptr_eq(plain, program) => probed,
            _ => program,
        };
        let version = Version { program: program.clone(), values: session.parameter_store().played_values().clone() };
        self.clock.set_loop(Loop::of(&program.effect, &version.values));
        Some(Attempt { version, size, retries: session.retries(), host_layout: host.layout_hash() })
    }

    fn fail(&mut self, attempt: Attempt, problem: Diagnostic) {
        self.good.retain(|good| *good != attempt.version);
        self.suspension.get_or_insert(Suspension { cause: SuspensionCause::Failed(attempt), problem });
    }

    fn take_report(&mut self, report: FrameReport, newest: &Attempt) {
        let version = Version { values: report.values.at(&report.program.effect, 0.0), program: report.program };
        match report.problem {
            None => self.keep(version),
            Some(problem) => self.fail(Attempt { version, size: report.size, ..newest.clone() }, problem),
        }
    }

    fn start_trial(
        &mut self,
        attempt: &Attempt,
        moment: Moment,
        encoder: &mut wgpu::CommandEncoder,
        host: &HostInputs,
    ) {
        let mut executor = self.executor.blank_copy();
        let program = &attempt.version.program;
        let values = &attempt.version.values.at(&program.effect, moment.time);
        let inputs =
            Inputs { values, integrals: &self.integrals, keyboard: &self.keyboard, moment, size: attempt.size };
        match executor.record(encoder, program, &inputs, Pace::Advance, host) {
            Ok(()) => self.trial = Some(Trial { executor, attempt: attempt.clone() }),
            Err(problem) => {
                self.suspension = Some(Suspension { cause: SuspensionCause::Failed(attempt.clone()), problem })
            }
        }
    }

    /// Lifts or renews the suspension once the trial's frame has finished.
    fn end_trial(&mut self) {
        let Some(mut trial) = self.trial.take() else { return };
        match trial.executor.collect_reports().pop() {
            Some(report) => {
                let cause = SuspensionCause::Failed(trial.attempt);
                self.suspension = report.problem.map(|problem| Suspension { cause, problem });
            }
            None if trial.executor.has_frames_in_flight() => self.trial = Some(trial),
            None => {}
        }
    }

    /// Plays the newest version, or where that is suspended or fails, a good one. Returns whether any played.
    fn play_best(
        &mut self,
        newest: &Attempt,
        mut ticks: Vec<Tick>,
        mut play: impl FnMut(&mut Self, &Version, &[Tick]) -> Result<(), Diagnostic>,
    ) -> bool {
        while self.gpu.loss().is_none() {
            let Some(version) = self.best(newest).cloned() else { break };
            let Err(problem) = play(self, &version, &ticks) else { return true };
            self.fail(Attempt { version, ..newest.clone() }, problem);
            ticks = ticks.pop().map(|last| Tick { advances: false, elapsed: 0.0, ..last }).into_iter().collect();
        }
        false
    }

    fn best<'a>(&'a self, newest: &'a Attempt) -> Option<&'a Version> {
        if self.suspension.is_none() { Some(&newest.version) } else { self.good.last() }
    }

    fn keep(&mut self, version: Version) {
        self.good.retain(|good| !good.program.is_same_version(&version.program));
        self.good.drain(..self.good.len().saturating_sub(1));
        self.good.push(version);
    }

    /// Moves the keys, the sums and the keyboard on through `ticks`, and returns what each tick's frame reads.
    fn ready(&mut self, Version { program, values }: &Version, ticks: &[Tick]) -> Result<Vec<ReadyTick>, Diagnostic> {
        self.submitted = Some(program.plan.clone());
        let mut ready = Vec::new();
        for (index, tick) in ticks.iter().enumerate() {
            let pace = if !tick.advances {
                Pace::Redraw
            } else if index + 1 < ticks.len() {
                Pace::StateOnly
            } else {
                Pace::Advance
            };
            let time = tick.moment.time;
            let mut since = time - tick.elapsed;
            // A moved slider leaves its mark on a sum. Each lap, and each look back at keys, starts without that.
            if tick.elapsed < 0.0 && (self.clock.looping().is_some() || values.is_animated()) {
                self.integrals = Integrals::default();
                since = 0.0;
            }
            self.integrals.advance(&program.effect, values, since..time);
            let moment = Moment { levels: program.levels_at(tick.moment.time, false)?, ..tick.moment };
            ready.push(ReadyTick {
                moment,
                pace,
                values: values.at(&program.effect, time),
                integrals: self.integrals.clone(),
                keyboard: self.keyboard.clone(),
            });
            if tick.advances {
                self.keyboard.end_frame();
            }
        }
        Ok(ready)
    }
}
