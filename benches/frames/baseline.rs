//! This module does the least that any viewer does with a save: parse, build what changed through plain wgpu, and draw.
//! Watching the file and reading its annotations are left out of its time.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Error, Result};
use naga::valid::{ValidationFlags, Validator};
use shaderlive::internals::compile::{BuiltJob, Program};
use shaderlive::internals::gpu::{Gpu, Quirks};
use shaderlive::internals::pipeline::Pipeline;

use crate::common::milliseconds_since;
use crate::subject::{self, Subject};
use crate::viewer::ProgramRenderer;

pub struct Baseline {
    gpu: Gpu,
    pub renderer: ProgramRenderer,
    pub program: Arc<Program>,
}

impl Baseline {
    pub fn open(gpu: &Gpu, subject: &mut Subject, size: [u32; 2]) -> Result<Self> {
        let mut gpu = gpu.clone();
        let text = subject.edit_code();
        gpu.driver.guards = wgpu::ShaderStages::NONE;
        gpu.driver.draws_on_cpu = false;
        gpu.driver.quirks = Quirks::of_backend(gpu.device.adapter_info().backend);
        let program = Arc::new(Program::build(&gpu, &subject::plan(&gpu, &subject.path, &text)?)?);
        let mut renderer = ProgramRenderer::new(&gpu, size);
        renderer.frame(&program)?;
        Ok(Self { gpu, renderer, program })
    }

    /// Returns the milliseconds to the finished frame. Unlike ours it keeps no pipelines for undo, though the driver may.
    pub fn reload(&mut self, subject: &Subject, text: &str) -> Result<f64> {
        let plan = subject::plan(&self.gpu, &subject.path, text)?;
        let started = Instant::now();
        let module = naga::front::wgsl::parse_str(&plan.effect.source.text)?;
        Validator::new(ValidationFlags::all() - ValidationFlags::BINDINGS, self.gpu.capabilities())
            .validate(&module)?;
        let mut program = Program::clone(&self.program);
        for (built, job) in
            program.jobs.iter_mut().zip(&plan.jobs).filter(|(built, job)| built.identity != job.identity())
        {
            let pipeline = Arc::new(Pipeline::build(&self.gpu, &job.exact.pipeline_desc).map_err(Error::msg)?);
            *built = BuiltJob { pipeline, variant: job.exact.clone(), identity: job.identity() };
        }
        self.program = Arc::new(program);
        self.renderer.frame(&self.program)?;
        Ok(milliseconds_since(started))
    }
}
