//! Plays a session's program in real time.

use std::time::Instant;

use super::clock::{Clock, Transport};
use super::session::Session;
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Keyboard, Mouse};
use crate::render::{Executor, Pace};

pub struct Player {
    pub clock: Clock,
    pub executor: Executor,
    pub keyboard: Keyboard,
    integrals: Integrals,
    /// Why the last frame could not be drawn. The picture before it stays.
    problem: Option<Diagnostic>,
}

impl Player {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            clock: Clock::default(),
            executor: Executor::new(gpu, false),
            keyboard: Keyboard::default(),
            integrals: Integrals::default(),
            problem: None,
        }
    }

    pub fn problem(&self) -> Option<&Diagnostic> {
        self.problem.as_ref()
    }

    pub fn transport(&mut self, transport: Transport) {
        if transport == Transport::Restart {
            self.integrals = Integrals::default();
            self.executor.restart();
        }
        self.clock.apply(transport);
    }

    /// Submits the frames that are due at `now`. Time stands still until there is a program.
    pub fn draw(&mut self, session: &Session, now: Instant, size: [u32; 2], mouse: Mouse) {
        let (Some(program), values) = (session.program(), session.tuning().values()) else { return };
        let ticks = self.clock.tick(now, mouse, program.effect.scene.fps);
        for (index, tick) in ticks.iter().enumerate() {
            let pace = if !tick.advances {
                Pace::Redraw
            } else if index + 1 < ticks.len() {
                Pace::StateOnly
            } else {
                Pace::Advance
            };
            self.integrals.advance(&program.effect, values, tick.elapsed);
            let inputs =
                Inputs { values, integrals: &self.integrals, keyboard: &self.keyboard, moment: tick.moment, size };
            self.problem = self.executor.draw(program, &inputs, pace).err();
            if tick.advances {
                self.keyboard.end_frame();
            }
        }
    }
}
