//! Plays a session's program in real time.

use std::time::Instant;

use super::clock::{Clock, Transport};
use super::session::Session;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Mouse};
use crate::render::{Executor, Picture};

pub struct Player {
    pub clock: Clock,
    integrals: Integrals,
    executor: Executor,
}

impl Player {
    pub fn new(gpu: Gpu) -> Self {
        Self { clock: Clock::default(), integrals: Integrals::default(), executor: Executor::new(gpu) }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.executor.picture()
    }

    pub fn transport(&mut self, transport: Transport) {
        if transport == Transport::Restart {
            self.integrals = Integrals::default();
        }
        self.clock.apply(transport);
    }

    /// Records the frame for now. Time stands still until there is a program.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, session: &Session, size: [u32; 2], mouse: Mouse) {
        let (Some(program), values) = (session.program(), session.tuning().values()) else { return };
        let (moment, elapsed) = self.clock.tick(Instant::now(), mouse);
        self.integrals.advance(&program.effect, values, elapsed);
        self.executor.draw(encoder, program, &Inputs { values, integrals: &self.integrals, moment, size });
    }
}
