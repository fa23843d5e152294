//! One frame that depends only on what it is given.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::readback::{Image, Reader};
use crate::compile::Program;
use crate::gpu::Gpu;
use crate::params::{Inputs, Integrals, Moment, Values};
use crate::render::Executor;

pub struct Still {
    gpu: Gpu,
    executor: Executor,
    reader: Reader,
}

impl Still {
    pub fn new(gpu: Gpu) -> Self {
        Self { executor: Executor::new(gpu.clone()), reader: Reader::new(gpu.clone()), gpu }
    }

    pub fn draw(&mut self, program: &Arc<Program>, values: &Values, size: [u32; 2], moment: Moment) -> Result<Image> {
        let ([width, height], limit) = (size, self.gpu.device.limits().max_texture_dimension_2d);
        ensure!(width.max(height) <= limit, "this graphics device draws {limit} pixels a side at most");
        let mut integrals = Integrals::default();
        integrals.advance(&program.effect, values, moment.time);
        let picture = self.gpu.catch(|| {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            let picture = self
                .executor
                .draw(&mut encoder, program, &Inputs { values, integrals: &integrals, moment, size })
                .clone();
            self.gpu.queue.submit([encoder.finish()]);
            picture
        });
        self.reader.read(&picture.map_err(|reason| anyhow!("cannot draw {width}x{height} pixels: {reason}"))?)
    }
}
