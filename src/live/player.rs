//! Plays a session's program in real time. One that cannot finish a frame is suspended, and the last good one plays on.

use std::sync::Arc;
use std::time::Instant;

use super::clock::{Clock, Tick, Transport};
use super::session::Session;
use crate::compile::{Plan, Program};
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Keyboard, Moment, Mouse, Values};
use crate::render::{Executor, Pace};

/// Code with its values: a slider can make a loop endless too.
#[derive(Clone)]
struct Take {
    program: Arc<Program>,
    values: Values,
}

impl Take {
    fn is(&self, program: &Arc<Program>, values: &Values) -> bool {
        Arc::ptr_eq(&self.program, program) && self.values == *values
    }
}

enum Suspended {
    /// Until its code, its values or the picture's size change, or time is set back.
    Failed(Take, [u32; 2]),
    /// Until the next save.
    LostDevice(Arc<Plan>),
}

pub struct Player {
    pub clock: Clock,
    pub executor: Executor,
    pub keyboard: Keyboard,
    /// A program, and the same with probes, to be played in its place.
    pub probed: Option<(Arc<Program>, Arc<Program>)>,
    gpu: Gpu,
    integrals: Integrals,
    /// The newest take that finished a frame, last, and one of the version before it: a loop may hang only later on.
    good: Vec<Take>,
    /// Of the last frame that went to the device.
    submitted: Option<Arc<Plan>>,
    suspended: Option<(Suspended, Diagnostic)>,
    /// The picture's size, if the playing text has it as a constant.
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
            suspended: None,
            size_in_text: None,
        }
    }

    /// Why the newest version is not the one that plays.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.suspended.as_ref().map(|(_, problem)| problem)
    }

    pub fn transport(&mut self, transport: Transport) {
        if transport == Transport::Restart {
            self.integrals = Integrals::default();
            self.executor.restart();
        }
        if matches!(transport, Transport::Restart | Transport::Seek(_)) {
            self.suspended.take_if(|(suspended, _)| matches!(suspended, Suspended::Failed(..)));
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
            self.good.retain(|take| !take.program.effect.source.same_as(&plan.effect.source));
            self.suspended = Some((Suspended::LostDevice(plan), problem));
        }
        let rebuild =
            |take: Take| Some(Take { program: Arc::new(Program::build(&gpu, &take.program.plan).ok()?), ..take });
        self.good = self.good.pop().and_then(rebuild).into_iter().collect();
        self.clock.skip_ahead();
        self.probed = None;
        (self.executor, self.gpu) = (Executor::new(gpu.clone(), false), gpu);
    }

    /// Submits the frames that are due at `now`. Time stands still until there is a program.
    pub fn draw(&mut self, session: &Session, now: Instant, size: [u32; 2], mouse: Mouse) {
        let (Some(program), values) = (session.program(), session.parameter_store().values()) else { return };
        // State that was laid out for another size means nothing now.
        let size_in_text = program.effect.source.uses_size.then_some(program.effect.source.options.size);
        if std::mem::replace(&mut self.size_in_text, size_in_text)
            .zip(size_in_text)
            .is_some_and(|(old, new)| old != new)
        {
            self.transport(Transport::Restart);
        }
        let program = &self
            .probed
            .clone()
            .filter(|(plain, _)| Arc::ptr_eq(plain, program))
            .map_or(program.clone(), |(_, probed)| probed);
        if let Err(problem) = self.executor.check()
            && let Some(take) = self.good.pop()
        {
            self.suspended.get_or_insert((Suspended::Failed(take, size), problem));
        }
        self.suspended.take_if(|(suspended, _)| match suspended {
            Suspended::Failed(take, failed_at) => !take.is(program, values) || *failed_at != size,
            Suspended::LostDevice(plan) => !plan.effect.source.same_as(&program.effect.source),
        });
        let mut ticks = self.clock.tick(now, mouse, program.effect.scene.fps);
        while self.gpu.loss().is_none() {
            let newest = self.suspended.is_none().then(|| Take { program: program.clone(), values: values.clone() });
            let Some(take) = newest.or_else(|| self.good.last().cloned()) else { return };
            let is_proven = self.good.last().is_some_and(|good| good.is(&take.program, &take.values));
            let drawn = self.play(&take, &ticks, size, is_proven);
            if is_proven {
                self.good.pop();
            }
            let Err(problem) = drawn else { return self.keep(take) };
            self.suspended.get_or_insert((Suspended::Failed(take, size), problem));
            ticks = ticks.pop().map(|last| Tick { advances: false, elapsed: 0.0, ..last }).into_iter().collect();
        }
    }

    fn keep(&mut self, take: Take) {
        self.good.retain(|good| !good.program.is_same_version(&take.program));
        self.good.drain(..self.good.len().saturating_sub(1));
        self.good.push(take);
    }

    fn play(
        &mut self,
        Take { program, values }: &Take,
        ticks: &[Tick],
        size: [u32; 2],
        is_proven: bool,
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
            self.executor.draw(program, &inputs, pace)?;
            if tick.advances {
                self.keyboard.end_frame();
            }
        }
        // Waiting keeps a spoilt frame off the screen, but costs a running GPU its overlap with the next frame's recording.
        if is_proven && !self.clock.is_paused() && !self.gpu.driver.software { Ok(()) } else { self.executor.verify() }
    }
}
