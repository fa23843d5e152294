//! Frames that depend only on what they are given. An effect that has state is stepped there from frame 0, and
//! takes the same steps whichever of its frames are wanted.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::script::Script;
use crate::compile::{Program, Tile};
use crate::effect::{Effect, Memory};
use crate::gpu::Gpu;
use crate::params::{Framing, Inputs, Keyboard, Moment, Mouse};
use crate::render::{Executor, Pace, Picture};

pub const USUAL_FPS: f64 = 60.0;
const MAX_STEPS: u64 = 1_000_000;
/// Steps that may wait in the queue.
const QUEUED_STEPS: u64 = 16;

/// A second. They differ where an effect with an `@fps` of its own lies over a video, or goes into a GIF.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    pub frames: f64,
    pub steps: f64,
}

impl Rates {
    fn step_of(self, frame: u64) -> u64 {
        if self.frames == self.steps { frame } else { (frame as f64 / self.frames * self.steps).round() as u64 }
    }

    pub fn check(self, effect: &Effect, last_frame: u64) -> Result<()> {
        let is_near = effect.memory == Memory::None || self.step_of(last_frame) <= MAX_STEPS;
        ensure!(is_near, "this effect has state, so it can be stepped {MAX_STEPS} frames at most");
        Ok(())
    }
}

/// What stays the same from frame to frame.
#[derive(Clone, Copy)]
pub struct Take<'a> {
    pub script: &'a Script,
    pub rates: Rates,
    pub size: [u32; 2],
    pub mouse: Mouse,
    pub transparent: bool,
    pub tile: Option<Tile>,
}

pub struct Stepper {
    gpu: Gpu,
    pub executor: Executor,
    last: Option<Arc<Program>>,
    next_frame: u64,
    next_step: u64,
    /// By the address of the program that each was made from, and the tile's origin.
    tiled: HashMap<(usize, [u32; 2]), Arc<Program>>,
}

impl Stepper {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            executor: Executor::new(gpu.clone(), true),
            gpu,
            last: None,
            next_frame: 0,
            next_step: 0,
            tiled: HashMap::new(),
        }
    }

    /// Call it before the first frame of a script.
    pub fn restart(&mut self) {
        self.tiled.clear();
        // What went wrong with the last one has been told, or no longer matters.
        let _ = self.executor.verify();
        self.rewind();
    }

    /// Fails if a frame that has finished is wrong.
    pub fn check(&mut self) -> Result<()> {
        Ok(self.executor.check()?)
    }

    fn rewind(&mut self) {
        (self.next_frame, self.next_step) = (0, 0);
        self.executor.restart();
    }

    /// Submits `frame`. `passing` is told of each earlier one that has to be stepped through, and may end the work.
    pub fn draw(
        &mut self,
        take: Take,
        (frame, time): (u64, f64),
        passing: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<Picture> {
        let effect = &take.script.program.effect;
        if effect.memory == Memory::None {
            // What runs once sees time 0, wherever the frames start.
            if self.next_frame == 0 && frame > 0 && effect.all_passes().any(|(_, pass)| pass.schedule.once) {
                self.step(take, 0, 0.0, Pace::StateOnly)?;
            }
            self.next_frame = frame.saturating_add(1);
            self.step(take, take.rates.step_of(frame), time, Pace::Advance)?;
        } else {
            if frame < self.next_frame {
                self.rewind();
            }
            for earlier in self.next_frame..frame {
                passing(earlier)?;
                self.advance(take, earlier, earlier as f64 / take.rates.frames, Pace::StateOnly)?;
            }
            self.advance(take, frame, time, Pace::Advance)?;
        }
        self.executor.picture().cloned().context("nothing was drawn")
    }

    fn advance(&mut self, take: Take, frame: u64, time: f64, pace: Pace) -> Result<()> {
        let last = take.rates.step_of(frame);
        for step in self.next_step..last {
            self.step(take, step, step as f64 / take.rates.steps, Pace::StateOnly)?;
        }
        self.step(take, last, time, if last < self.next_step { Pace::Redraw } else { pace })?;
        (self.next_frame, self.next_step) = (frame + 1, last + 1);
        if pace == Pace::StateOnly && frame.is_multiple_of(QUEUED_STEPS) {
            self.gpu.wait().map_err(anyhow::Error::msg)?;
            self.check()?;
        }
        Ok(())
    }

    fn step(&mut self, take: Take, step: u64, time: f64, pace: Pace) -> Result<()> {
        let Take { script, size, mouse, transparent, tile, .. } = take;
        let mut program = script.program_at(time);
        if let Some(tile) = tile {
            let key = (Arc::as_ptr(program).addr(), tile.origin);
            if !self.tiled.contains_key(&key) {
                self.tiled.insert(key, Arc::new(program.tiled(&self.gpu, tile)?));
            }
            program = &self.tiled[&key];
        }
        // The executor forgets the faults of a program that it leaves.
        if self.last.replace(program.clone()).is_some_and(|last| !Arc::ptr_eq(&last, program)) {
            self.executor.verify()?;
        }
        let moment = Moment {
            time,
            delta_time: 1.0 / take.rates.steps,
            frame: step,
            mouse,
            previous_mouse: mouse,
            date: [2000.0, 1.0, 1.0, 0.0],
            levels: program.levels_at(time, true)?,
            framing: Framing { whole: tile.map(|tile| tile.whole), transparent },
        };
        let (values, integrals, keyboard) = (&script.values_at(time), &script.integrals_at(time), &Keyboard::default());
        Ok(self.executor.draw(program, &Inputs { values, integrals, keyboard, moment, size }, pace)?)
    }
}
