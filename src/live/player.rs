//! This module plays a session's program. A version that cannot finish a frame is suspended, and the last good one
//! plays on.

use std::sync::Arc;
use std::time::Instant;

use super::clock::{Clock, Tick, Transport};
use super::session::Session;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Keyboard, Moment, Mouse, Values};
use crate::pipeline::Plan;
use crate::render::{Executor, FrameReport, HostInputs, Pace};

/// This is code with its values, since a slider can make a loop endless too.
#[derive(Clone)]
struct Version {
    program: Arc<Program>,
    values: Values,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.values == other.values
    }
}

/// A failed frame is tried again once any of this changes.
#[derive(Clone, PartialEq)]
struct Attempt {
    version: Version,
    size: [u32; 2],
    retries: u64,
    host_layout: u64,
}

enum SuspensionCause {
    /// The suspension also ends when time is set back.
    Failed(Attempt),
    /// The suspension lasts until the text changes.
    LostDevice(Arc<Plan>),
}

struct Suspension {
    cause: SuspensionCause,
    problem: Diagnostic,
}

impl Suspension {
    fn holds_for(&self, newest: &Attempt) -> bool {
        match &self.cause {
            SuspensionCause::Failed(failed) => failed == newest,
            SuspensionCause::LostDevice(plan) => plan.effect.source.same_as(&newest.version.program.effect.source),
        }
    }
}

/// This is a frame that nobody sees, drawn to learn whether a suspended effect works again. A host cannot wait for
/// the answer, so without it, every change of a value would put a spoilt frame on its screen.
struct Trial {
    executor: Executor,
    attempt: Attempt,
}

/// This says where frames are recorded.
enum Destination<'a> {
    /// The executor submits each frame itself.
    OwnQueue,
    Host {
        encoder: &'a mut wgpu::CommandEncoder,
        inputs: &'a HostInputs,
    },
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
}

impl Player {
    pub fn new(gpu: Gpu) -> Self {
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
        }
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
        self.executor = Executor::new(gpu.clone(), false);
        self.gpu = gpu;
    }

    /// Submits the frames that are due at `now`. Time stands still until there is a program.
    pub fn draw(&mut self, session: &Session, now: Instant, size: [u32; 2], mouse: Mouse) {
        let Some(newest) = self.newest(session, size, HostInputs::NONE) else { return };
        if let Err(problem) = self.executor.check()
            && let Some(version) = self.good.pop()
        {
            self.suspend(Attempt { version, ..newest.clone() }, problem);
        }
        self.suspension.take_if(|suspension| !suspension.holds_for(&newest));
        let ticks = self.clock.tick(now, mouse, newest.version.program.effect.scene.fps);
        self.play_best(&newest, ticks, &mut Destination::OwnQueue);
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
        self.play_best(&newest, ticks, &mut Destination::Host { encoder, inputs: host })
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
        let version = Version { program: program.clone(), values: session.parameter_store().values().clone() };
        Some(Attempt { version, size, retries: session.retries(), host_layout: host.layout_hash() })
    }

    fn suspend(&mut self, attempt: Attempt, problem: Diagnostic) {
        self.suspension.get_or_insert(Suspension { cause: SuspensionCause::Failed(attempt), problem });
    }

    fn take_report(&mut self, report: FrameReport, newest: &Attempt) {
        let version = Version { program: report.program, values: report.values };
        match report.problem {
            None => self.keep(version),
            Some(problem) => {
                self.good.retain(|good| *good != version);
                self.suspend(Attempt { version, size: report.size, ..newest.clone() }, problem);
            }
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
        let Version { program, values } = &attempt.version;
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
    fn play_best(&mut self, newest: &Attempt, mut ticks: Vec<Tick>, destination: &mut Destination) -> bool {
        while self.gpu.loss().is_none() {
            let best = if self.suspension.is_none() { Some(&newest.version) } else { self.good.last() };
            let Some(version) = best.cloned() else { break };
            let is_proven = self.good.last() == Some(&version);
            let mut played = self.play(&version, &ticks, newest.size, destination);
            let is_hosted = matches!(destination, Destination::Host { .. });
            // Waiting keeps a spoilt frame off the screen, but costs a running GPU its overlap with the next frame.
            let can_skip_waiting = is_proven && !self.clock.is_paused() && !self.gpu.driver.draws_on_cpu;
            if !is_hosted && !can_skip_waiting {
                played = played.and_then(|()| self.executor.verify());
            }
            match played {
                // A host's frame counts as good only once its report has come.
                Ok(()) if is_hosted => return true,
                Ok(()) => {
                    self.keep(version);
                    return true;
                }
                Err(problem) => {
                    if is_proven {
                        self.good.pop();
                    }
                    self.suspend(Attempt { version, ..newest.clone() }, problem);
                }
            }
            ticks = ticks.pop().map(|last| Tick { advances: false, elapsed: 0.0, ..last }).into_iter().collect();
        }
        false
    }

    fn keep(&mut self, version: Version) {
        self.good.retain(|good| !good.program.is_same_version(&version.program));
        self.good.drain(..self.good.len().saturating_sub(1));
        self.good.push(version);
    }

    fn play(
        &mut self,
        Version { program, values }: &Version,
        ticks: &[Tick],
        size: [u32; 2],
        destination: &mut Destination,
    ) -> Result<(), Diagnostic> {
        self.submitted = Some(program.plan.clone());
        for (index, tick) in ticks.iter().enumerate() {
            let pace = if !tick.advances {
                Pace::Redraw
            } else if index + 1 < ticks.len() {
                Pace::StateOnly
            } else {
                Pace::Advance
            };
            self.integrals.advance(&program.effect, values, tick.elapsed);
            let moment = Moment { levels: program.levels_at(tick.moment.time, false)?, ..tick.moment };
            let inputs = Inputs { values, integrals: &self.integrals, keyboard: &self.keyboard, moment, size };
            match destination {
                Destination::OwnQueue => self.executor.draw(program, &inputs, pace)?,
                Destination::Host { encoder, inputs: host } => {
                    self.executor.record(encoder, program, &inputs, pace, host)?
                }
            }
            if tick.advances {
                self.keyboard.end_frame();
            }
        }
        Ok(())
    }
}
