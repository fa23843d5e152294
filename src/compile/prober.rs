//! This module builds probes: copies of a fragment pass that log or paint its values.
//!
//! The copy draws right after the pass, into nothing, against the depth that the pass left, and it stores into copies
//! of the pass's buffers. So it sees the pass's own inputs, only for fragments that are visible, and changes nothing.

use std::sync::Arc;

use naga::BinaryOperator as Op;
use wgpu::CompareFunction;

use super::build_thread::{BuildRequest, Priority};
use super::program::{AttachedProbe, BuiltJob, Probe, Program};
use super::scheduler::Scheduler;
use crate::gpu::Gpu;
use crate::pipeline::{
    FixedState, PassPlanner, Pipeline, PipelineDesc, PipelineKey, Plan, StageCode, Stages, Variant, decides_coverage,
    warm_up,
};
use crate::probe::{self, Comparison, MarkedModule, ProbeGoal, StoreCost, VisibilityTest};

/// A lifted vertex stage may round its depth differently from the exact one, by this many units.
const LIFTED_DEPTH_BIAS: i32 = 4;

impl Program {
    /// Returns the same program with probes that were built for its plan.
    pub fn with_probes(&self, probes: impl IntoIterator<Item = Arc<Probe>>) -> Self {
        let mut program = self.clone();
        let mut plan = Plan::clone(&self.plan);
        for probe in probes {
            let first_job = program.jobs.len();
            program.jobs.extend(probe.jobs.iter().map(|(_, job)| job.clone()));
            plan.jobs.extend(probe.jobs.iter().map(|(original, _)| self.plan.jobs[*original].clone()));
            program.probes.push(AttachedProbe { probe, first_job });
        }
        Self { plan: Arc::new(plan), ..program }
    }
}

/// Makes probes on the thread that calls it, which needs the stack that naga does, and waits for their pipelines.
pub struct Prober {
    gpu: Gpu,
    is_live: bool,
    recent: Vec<(PipelineKey, Arc<Pipeline>)>,
}

impl Prober {
    const KEPT_PIPELINES: usize = 8;

    /// A prober that `is_live` lifts numbers, so that editing them builds nothing, and keeps the frames from stalling.
    pub fn new(gpu: Gpu, is_live: bool) -> Self {
        Self { gpu, is_live, recent: Vec::new() }
    }

    /// Builds a probe where there is no scheduler to share.
    pub fn build(&mut self, program: &Program, index: usize, goal: ProbeGoal) -> Result<Probe, String> {
        self.build_with(&Scheduler::default(), program, index, goal)
    }

    /// Builds a probe for the pass at `index` among all the passes of the chain.
    pub fn build_with(
        &mut self,
        scheduler: &Scheduler,
        program: &Program,
        index: usize,
        goal: ProbeGoal,
    ) -> Result<Probe, String> {
        let (layer, pass) = program.effect.all_passes().nth(index).ok_or("that pass is gone")?;
        let raster = pass.raster().ok_or("a compute pass has no pixels to look into")?;
        let driver = self.gpu.driver;
        let values = &program.plan.values;
        let marked = MarkedModule::new(layer, &values.overrides(layer), self.gpu.capabilities())?;
        let painted = match &goal {
            ProbeGoal::Paint(variable) => Some(marked.find(variable)?),
            ProbeGoal::Log | ProbeGoal::PaintRounds => None,
        };
        let store_cost = if driver.quirks.compiles_stores_slowly { StoreCost::Quadratic } else { StoreCost::Linear };
        let planner = PassPlanner { layer, module: &marked.module, info: &marked.info, pass, driver };
        let mut jobs: Vec<(usize, BuiltJob)> = Vec::new();
        for route in &program.routes[index] {
            if jobs.iter().any(|(original, _)| *original == route.main) {
                continue;
            }
            let mut fixed = self.read_only_state(&program.jobs[route.main].variant.pipeline_desc.fixed);
            let vertex = Some(&raster.draws[route.draw].vertex);
            let plain =
                if self.is_live { planner.lifted(vertex, &fixed, None)? } else { planner.exact(vertex, &fixed)? };
            let Stages::Render { vertex, fragment: Some(fragment) } = &plain.pipeline_desc.stages else { continue };
            let mut fragment = fragment.to_module()?;
            let may_be_hidden = fixed.depth_stencil.is_some() && !decides_coverage(&fragment);
            match goal {
                ProbeGoal::Log => probe::add_logging(&mut fragment, &marked, store_cost)?,
                ProbeGoal::Paint(_) | ProbeGoal::PaintRounds => probe::add_painting(&mut fragment, &marked, painted),
            }
            let tests_early = may_be_hidden && driver.tests_early;
            fragment.entry_points[0].early_depth_test = tests_early.then_some(naga::EarlyDepthTest::Force);
            if let Some(state) = fixed.depth_stencil.take_if(|_| may_be_hidden && !tests_early) {
                probe::add_visibility_test(&mut fragment, visibility_test(&state, fixed.multisample.count));
            }
            let stages = Stages::Render { vertex: vertex.clone(), fragment: Some(StageCode::from_module(fragment)) };
            let desc = PipelineDesc::new("probe", stages, fixed, plain.pipeline_desc.bindings.clone())?;
            let variant = Variant { pipeline_desc: Arc::new(desc), ..plain };
            let stand_ins = self.is_live.then(|| warm_up::stand_ins(&variant, layer, values, &program.assets));
            let request = BuildRequest { desc: variant.pipeline_desc.clone(), priority: Priority::Probe, stand_ins };
            let pipeline = self.pipeline(scheduler, request)?;
            let identity = variant.pipeline_desc.key;
            jobs.push((route.main, BuiltJob { pipeline, identity, variant: Arc::new(variant) }));
        }
        let components = painted.map_or(1, |id| marked.sites[id.site].parts[id.part].shape.rows);
        Ok(Probe { pass: index, goal, sites: marked.sites.into(), components, jobs })
    }

    fn pipeline(&mut self, scheduler: &Scheduler, request: BuildRequest) -> Result<Arc<Pipeline>, String> {
        let key = request.desc.key;
        let pipeline = match self.recent.iter().position(|(recent, _)| *recent == key) {
            Some(index) => self.recent.remove(index).1,
            None => scheduler.build_all(&self.gpu, vec![request]).remove(0)?,
        };
        self.recent.truncate(Self::KEPT_PIPELINES - 1);
        self.recent.insert(0, (key, pipeline.clone()));
        Ok(pipeline)
    }

    /// Returns state that writes nothing, and lets through the fragments that a pass with `fixed` has just left
    /// visible.
    fn read_only_state(&self, fixed: &FixedState) -> FixedState {
        let mut fixed = fixed.clone();
        for target in fixed.targets.iter_mut().flatten() {
            target.write_mask = wgpu::ColorWrites::empty();
        }
        let Some(state) = &mut fixed.depth_stencil else { return fixed };
        if state.depth_write_enabled == Some(true) {
            let bias = if self.is_live && fixed.primitive.topology.is_triangles() { LIFTED_DEPTH_BIAS } else { 0 };
            if matches!(state.depth_compare, Some(CompareFunction::Greater | CompareFunction::GreaterEqual)) {
                state.depth_compare = Some(CompareFunction::GreaterEqual);
                state.bias.constant = state.bias.constant.saturating_add(bias);
            } else {
                state.depth_compare = Some(CompareFunction::LessEqual);
                state.bias.constant = state.bias.constant.saturating_sub(bias);
            }
        }
        state.depth_write_enabled = Some(false);
        // A pass that has changed the stencil would now fail its own test.
        if !state.stencil.is_read_only(None) {
            state.stencil = Default::default();
        }
        fixed
    }
}

fn visibility_test(state: &wgpu::DepthStencilState, samples: u32) -> VisibilityTest {
    let comparison = |function| match function {
        CompareFunction::Never => Comparison::Constant(false),
        CompareFunction::Always => Comparison::Constant(true),
        CompareFunction::Less => Comparison::Operator(Op::Less),
        CompareFunction::LessEqual => Comparison::Operator(Op::LessEqual),
        CompareFunction::Greater => Comparison::Operator(Op::Greater),
        CompareFunction::GreaterEqual => Comparison::Operator(Op::GreaterEqual),
        CompareFunction::Equal => Comparison::Operator(Op::Equal),
        CompareFunction::NotEqual => Comparison::Operator(Op::NotEqual),
    };
    VisibilityTest {
        depth: comparison(state.depth_compare.unwrap_or(CompareFunction::Always)),
        depth_bias: state.bias.constant,
        slope_bias: state.bias.slope_scale,
        front_stencil: comparison(state.stencil.front.compare),
        back_stencil: comparison(state.stencil.back.compare),
        stencil_mask: state.stencil.read_mask,
        samples,
    }
}
