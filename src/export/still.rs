//! One frame that depends only on what it is given.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::readback::{Image, Reader};
use crate::compile::Program;
use crate::effect::Memory;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Keyboard, Moment, Mouse, Values};
use crate::render::{Executor, Pace};

const MAX_STEPS: f64 = 1e6;
/// Frames that may wait in the queue while an effect is stepped.
const QUEUED_FRAMES: u64 = 16;

/// Which frame to draw.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub size: [u32; 2],
    pub time: f64,
    /// `None` takes the effect's `@fps`, or 60.
    pub fps: Option<f64>,
    pub mouse: Mouse,
}

pub struct Still {
    gpu: Gpu,
    executor: Executor,
    reader: Reader,
}

impl Still {
    pub fn new(gpu: Gpu) -> Self {
        Self { executor: Executor::new(gpu.clone(), true), reader: Reader::new(gpu.clone()), gpu }
    }

    /// An effect that has state is stepped there from frame 0.
    pub fn draw(
        &mut self,
        program: &Arc<Program>,
        values: &Values,
        Shot { size, time, fps, mouse }: Shot,
    ) -> Result<Image> {
        let (effect, limit) = (&program.effect, self.gpu.limits.side);
        ensure!(size[0].max(size[1]) <= limit, "this graphics device draws {limit} pixels a side at most");
        let fps = fps.or(effect.scene.fps).unwrap_or(60.0);
        ensure!(
            effect.memory == Memory::None || time * fps <= MAX_STEPS,
            "this effect has state, so it can be stepped {MAX_STEPS} frames at most"
        );
        let last = (time * fps).round() as u64;
        self.executor.restart();
        for frame in if effect.memory == Memory::None { last } else { 0 }..=last {
            let (time, pace) =
                if frame == last { (time, Pace::Advance) } else { (frame as f64 / fps, Pace::StateOnly) };
            let moment = Moment {
                time,
                delta_time: 1.0 / fps,
                frame,
                mouse,
                previous_mouse: mouse,
                date: [2000.0, 1.0, 1.0, 0.0],
                levels: program.levels_at(time, true)?,
                framing: Default::default(),
            };
            let mut integrals = Integrals::default();
            integrals.advance(effect, values, time);
            self.executor.draw(
                program,
                &Inputs { values, integrals: &integrals, keyboard: &Keyboard::default(), moment, size },
                pace,
            )?;
            if frame % QUEUED_FRAMES == 0 {
                self.gpu.wait().map_err(anyhow::Error::msg)?;
            }
        }
        self.reader.read(self.executor.picture().context("nothing was drawn")?)
    }
}
