//! Looks inside a fragment pass: a copy of it that logs every value at one pixel, or paints one value at all of them.
//!
//! The copy draws right after the pass, into nothing, against the depth that the pass left, and it stores into copies
//! of the pass's buffers. So it sees the pass's own inputs, only for fragments that are visible, and changes nothing.

mod keeping;
mod log;
mod marks;
mod record;
mod sites;
mod trace;

use std::path::PathBuf;
use std::sync::Arc;

use wgpu::CompareFunction;

pub use log::LOG_BYTES;
pub use record::{PAINT_FORMAT, UNPAINTED};
pub use sites::{Role, Site};
pub use trace::{Event, Focus, Trace};

use super::pipeline::Pipeline;
use super::pipeline_desc::{Code, Fixed, Key, PipelineDesc, Stages};
use super::plan::{Plan, Variant, variant_from};
use super::program::{BuiltJob, Program};
use super::{draft, shader, warm_up, workers};
use crate::gpu::Gpu;

/// Where a probe binds its log or its texture.
pub const PROBE_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 2, binding: 0 };

/// A value, named in a way that outlasts most edits.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub file: PathBuf,
    pub line: usize,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Log,
    /// Its last value at each pixel.
    Paint(Variable),
    PaintRounds,
}

pub struct Probe {
    /// Among all the passes of the chain.
    pub pass: usize,
    pub goal: Goal,
    pub sites: Arc<[Site]>,
    /// Of what it paints.
    pub components: usize,
    /// Each with the job that it copies.
    jobs: Vec<(usize, BuiltJob)>,
}

/// A probe in a program.
#[derive(Clone)]
pub struct Fitted {
    pub probe: Arc<Probe>,
    first_job: usize,
}

impl Fitted {
    /// The program's job that copies `job`.
    pub fn copy_of(&self, job: usize) -> Option<usize> {
        Some(self.first_job + self.probe.jobs.iter().position(|(original, _)| *original == job)?)
    }
}

impl Program {
    /// The same program with probes that were built for its plan.
    pub fn with_probes(&self, probes: impl IntoIterator<Item = Arc<Probe>>) -> Self {
        let (mut program, mut plan) = (self.clone(), Plan::clone(&self.plan));
        for probe in probes {
            let first_job = program.jobs.len();
            program.jobs.extend(probe.jobs.iter().map(|(_, job)| job.clone()));
            plan.jobs.extend(probe.jobs.iter().map(|(original, _)| self.plan.jobs[*original].clone()));
            program.probes.push(Fitted { probe, first_job });
        }
        Self { plan: Arc::new(plan), ..program }
    }
}

/// Builds probes on the thread that calls it, which needs the stack that naga does.
pub struct Prober {
    gpu: Gpu,
    scratch: Option<Gpu>,
    is_live: bool,
    recent: Vec<(Key, Arc<Pipeline>)>,
}

impl Prober {
    const KEPT_PIPELINES: usize = 8;

    /// One that `is_live` lifts numbers, so that editing them builds nothing, and keeps the frames from stalling.
    pub fn new(gpu: Gpu, is_live: bool) -> Self {
        Self { scratch: is_live.then(|| workers::scratch_for(&gpu)).flatten(), gpu, is_live, recent: Vec::new() }
    }

    pub fn build(&mut self, program: &Program, index: usize, goal: Goal) -> Result<Probe, String> {
        let (layer, pass) = program.effect.all_passes().nth(index).ok_or("that pass is gone")?;
        let raster = pass.raster().ok_or("a compute pass has no pixels to look into")?;
        let (driver, values) = (self.gpu.driver, &program.plan.values);
        let marked = sites::Marked::new(layer, &values.overrides(layer), self.gpu.capabilities())?;
        let painted = if let Goal::Paint(variable) = &goal { Some(marked.find(variable)?) } else { None };
        let mut jobs: Vec<(usize, BuiltJob)> = Vec::new();
        for (draw, route) in raster.draws.iter().zip(&program.routes[index]) {
            if jobs.iter().any(|(original, _)| *original == route.main) {
                continue;
            }
            let fixed = onlooking(&program.jobs[route.main].variant.pipeline_desc.fixed, self.is_live);
            let code = (&marked.module, &marked.info);
            let variant = variant_from(layer, code, pass, &draw.vertex, &fixed, driver, self.is_live)?;
            let Stages::Render { vertex, fragment: Some(Code::Ir(fragment, _)) } = &variant.pipeline_desc.stages else {
                continue;
            };
            let mut fragment = fragment.clone();
            let tests_early =
                driver.tests_early && fixed.depth_stencil.is_some() && !shader::decides_coverage(&fragment);
            match goal {
                Goal::Log => log::add(&mut fragment, &marked, driver.quirks.compiles_stores_slowly)?,
                _ => record::add_painting(&mut fragment, &marked, painted),
            }
            fragment.entry_points[0].early_depth_test = tests_early.then_some(naga::EarlyDepthTest::Force);
            let is_draft = self.is_live && driver.drafts && draft::pays(&fragment);
            let stages = Stages::Render { vertex: vertex.clone(), fragment: Some(Code::Ir(fragment, Vec::new())) };
            let pipeline_desc =
                PipelineDesc::new("probe", stages, fixed, variant.pipeline_desc.bindings.clone(), is_draft);
            let variant =
                Variant { pipeline_desc: Arc::new(pipeline_desc.map_err(|error| error.to_string())?), ..variant };
            let pipeline =
                self.pipeline(&variant.pipeline_desc, &warm_up::stand_ins(&variant, layer, values, &program.assets))?;
            jobs.push((
                route.main,
                BuiltJob { pipeline, identity: variant.pipeline_desc.key, variant: Arc::new(variant) },
            ));
        }
        let components = painted.map_or(1, |(site, part)| marked.sites[site].parts[part].shape.rows);
        Ok(Probe { pass: index, goal, sites: marked.sites.into(), components, jobs })
    }

    fn pipeline(
        &mut self,
        pipeline_desc: &PipelineDesc,
        stand_ins: &[warm_up::StandIn],
    ) -> Result<Arc<Pipeline>, String> {
        let pipeline = match self.recent.iter().position(|(key, _)| *key == pipeline_desc.key) {
            Some(index) => self.recent.remove(index).1,
            None => Arc::new(workers::build(&self.gpu, self.scratch.as_ref(), pipeline_desc, stand_ins)?),
        };
        self.recent.truncate(Self::KEPT_PIPELINES - 1);
        self.recent.insert(0, (pipeline_desc.key, pipeline.clone()));
        Ok(pipeline)
    }
}

/// State that writes nothing, and lets through the fragments that the pass has just left visible.
fn onlooking(fixed: &Fixed, is_lifted: bool) -> Fixed {
    let mut fixed = fixed.clone();
    fixed.targets.iter_mut().flatten().for_each(|target| target.write_mask = wgpu::ColorWrites::empty());
    if let Some(state) = &mut fixed.depth_stencil {
        if state.depth_write_enabled.replace(false) == Some(true) {
            // The bias allows for a lifted vertex stage that rounds otherwise than the exact one.
            let (compare, bias) = match state.depth_compare {
                Some(CompareFunction::Greater | CompareFunction::GreaterEqual) => (CompareFunction::GreaterEqual, 4),
                _ => (CompareFunction::LessEqual, -4),
            };
            state.depth_compare = Some(compare);
            state.bias.constant = if is_lifted && fixed.primitive.topology.is_triangles() { bias } else { 0 };
        }
        // A pass that has changed the stencil would now fail its own test.
        if !state.stencil.is_read_only(None) {
            state.stencil = Default::default();
        }
    }
    fixed
}
