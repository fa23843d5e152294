//! This module draws frames that depend only on what they are given. An effect that has state is stepped there from
//! frame 0, and takes the same steps whichever of its frames are wanted.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::source::ExportSource;
use super::timing::Rates;
use crate::compile::Program;
use crate::gpu::Gpu;
use crate::params::{Framing, Inputs, Keyboard, Moment, Mouse, wrapped};
use crate::render::{Executor, Pace, Picture};
use crate::rewrite::tile::Tile;

/// This many steps may wait in the GPU's queue.
const QUEUED_STEPS: u64 = 16;

/// What stays the same from frame to frame.
#[derive(Clone, Copy)]
pub struct FrameSetup<'a> {
    pub source: &'a ExportSource,
    pub rates: Rates,
    pub size: [u32; 2],
    pub mouse: Mouse,
    pub transparent: bool,
    pub tile: Option<Tile>,
}

pub struct Stepper {
    gpu: Gpu,
    pub executor: Executor,
    last_program: Option<Arc<Program>>,
    next_frame: u64,
    next_step: u64,
    /// This caches tiles' programs, by the address of the program that each was made from and the tile's origin.
    tiled: HashMap<(usize, [u32; 2]), Arc<Program>>,
}

impl Stepper {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            executor: Executor::new(gpu.clone(), true),
            gpu,
            last_program: None,
            next_frame: 0,
            next_step: 0,
            tiled: HashMap::new(),
        }
    }

    /// Prepares for the first frame of an export.
    pub fn restart(&mut self) {
        self.tiled.clear();
        // What went wrong with the last export has been told, or no longer matters.
        let _ = self.executor.verify();
        self.rewind();
    }

    /// Fails if a frame that has finished is wrong.
    pub fn check(&mut self) -> Result<()> {
        Ok(self.executor.check()?)
    }

    fn rewind(&mut self) {
        self.next_frame = 0;
        self.next_step = 0;
        self.executor.restart();
    }

    /// Submits `frame`. `on_earlier_frame` is told of each earlier one that has to be stepped through, and may end the
    /// work.
    pub fn draw(
        &mut self,
        setup: FrameSetup,
        frame: u64,
        time: f64,
        on_earlier_frame: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<Picture> {
        if !setup.source.has_state() {
            // A pass that runs once sees time 0, wherever the frames start.
            if self.next_frame == 0 && frame > 0 && setup.source.program.effect.has_once_pass() {
                self.step(setup, 0, 0.0, Pace::StateOnly)?;
            }
            self.next_frame = frame.saturating_add(1);
            self.step(setup, setup.rates.step_of(frame), time, Pace::Advance)?;
        } else {
            if frame < self.next_frame {
                self.rewind();
            }
            for earlier in self.next_frame..frame {
                on_earlier_frame(earlier)?;
                self.advance(setup, earlier, earlier as f64 / setup.rates.frames, Pace::StateOnly)?;
            }
            self.advance(setup, frame, time, Pace::Advance)?;
        }
        self.executor.picture().cloned().context("nothing was drawn")
    }

    fn advance(&mut self, setup: FrameSetup, frame: u64, time: f64, pace: Pace) -> Result<()> {
        let last = setup.rates.step_of(frame);
        for step in self.next_step..last {
            self.step(setup, step, step as f64 / setup.rates.steps, Pace::StateOnly)?;
        }
        self.step(setup, last, time, if last < self.next_step { Pace::Redraw } else { pace })?;
        self.next_frame = frame + 1;
        self.next_step = last + 1;
        if pace == Pace::StateOnly && frame.is_multiple_of(QUEUED_STEPS) {
            self.gpu.wait().map_err(anyhow::Error::msg)?;
            self.check()?;
        }
        Ok(())
    }

    fn step(&mut self, setup: FrameSetup, step: u64, time: f64, pace: Pace) -> Result<()> {
        let FrameSetup { source, size, mouse, transparent, tile, .. } = setup;
        let mut program = source.program_at(time);
        if let Some(tile) = tile {
            let key = (Arc::as_ptr(program).addr(), tile.origin);
            if !self.tiled.contains_key(&key) {
                self.tiled.insert(key, Arc::new(program.tiled(&self.gpu, tile)?));
            }
            program = &self.tiled[&key];
        }
        // The executor forgets the faults of a program that it leaves.
        if self.last_program.replace(program.clone()).is_some_and(|last| !Arc::ptr_eq(&last, program)) {
            self.executor.verify()?;
        }
        let effect_time = wrapped(source.looping(), time);
        let moment = Moment {
            time: effect_time,
            delta_time: 1.0 / setup.rates.steps,
            frame: step,
            mouse,
            previous_mouse: mouse,
            date: [2000.0, 1.0, 1.0, 0.0],
            levels: program.levels_at(effect_time, true)?,
            framing: Framing { whole: tile.map(|tile| tile.whole), transparent },
        };
        let values = &source.values_at(time);
        let integrals = &source.integrals_at(time);
        let keyboard = &Keyboard::default();
        Ok(self.executor.draw(program, &Inputs { values, integrals, keyboard, moment, size }, pace)?)
    }
}
