//! One version of an effect with all that it needs to be drawn: the unit that a reload swaps in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::Effect;
use crate::gpu::{Assets, Gpu};
use crate::pipeline::{Job, Key, Pipeline, Plan, Route, Variant};
use crate::probe::{Goal, Site};
use crate::rewrite::guard::{self, Verdict};

#[derive(Clone)]
pub struct BuiltJob {
    pub pipeline: Arc<Pipeline>,
    pub variant: Arc<Variant>,
    /// See `Job::identity`.
    pub identity: Key,
}

impl BuiltJob {
    pub(super) fn new(job: &Job, variant: &Arc<Variant>, pipeline: Arc<Pipeline>) -> Self {
        Self { pipeline, variant: variant.clone(), identity: job.identity() }
    }
}

/// The pipelines that look inside one fragment pass.
pub struct Probe {
    /// This is the pass's index among all the passes of the chain.
    pub pass: usize,
    pub goal: Goal,
    pub sites: Arc<[Site]>,
    /// The value that it paints has this many components.
    pub components: usize,
    /// Each of these follows the index of the job that it is a copy of.
    pub(super) jobs: Vec<(usize, BuiltJob)>,
}

/// A probe that has been added to a program.
#[derive(Clone)]
pub struct Fitted {
    pub probe: Arc<Probe>,
    pub(super) first_job: usize,
}

impl Fitted {
    /// Returns the index of the program's job that is the probe's copy of `job`.
    pub fn copy_of(&self, job: usize) -> Option<usize> {
        Some(self.first_job + self.probe.jobs.iter().position(|(original, _)| *original == job)?)
    }
}

#[derive(Clone)]
pub struct Program {
    pub effect: Arc<Effect>,
    pub jobs: Vec<BuiltJob>,
    pub routes: Arc<[Vec<Route>]>,
    pub plan: Arc<Plan>,
    /// Their jobs come after the plan's own.
    pub probes: Vec<Fitted>,
    pub assets: Assets,
}

impl Program {
    pub(super) fn new(plan: &Plan, jobs: Vec<BuiltJob>, assets: Assets) -> Self {
        Self {
            effect: plan.effect.clone(),
            jobs,
            routes: plan.routes.clone(),
            plan: Arc::new(plan.clone()),
            probes: Vec::new(),
            assets,
        }
    }

    /// Loads the files and builds the exact pipelines side by side, and waits for them.
    pub fn build(gpu: &Gpu, plan: &Plan) -> Result<Self, Diagnostic> {
        let mut assets = Assets::new();
        for order in &plan.orders {
            gpu.limits.check(&plan.effect, &plan.values, [1, 1], assets.values().map(|loaded| loaded.bytes()).sum())?;
            assets.insert(
                order.slot.clone(),
                gpu.load(&order.request, || ()).map_err(|reason| order.failure(&order.request, &reason))?,
            );
        }
        let mut seen = HashSet::new();
        let distinct: Vec<&Job> = plan.jobs.iter().filter(|job| seen.insert(job.exact.pipeline_desc.key)).collect();
        let mut built = HashMap::new();
        for batch in distinct.chunks(std::thread::available_parallelism().map_or(1, usize::from)) {
            let start = |job: &&Job| {
                let (gpu, pipeline_desc) = (gpu.clone(), job.exact.pipeline_desc.clone());
                crate::stack::spawn("build", move || {
                    crate::stack::catch_panic(|| Pipeline::build(&gpu, &pipeline_desc)).flatten()
                })
            };
            for (job, thread) in batch.iter().zip(batch.iter().map(start).collect::<Vec<_>>()) {
                let thread = thread.map_err(|error| failure(job, &error.to_string()))?;
                let pipeline = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                built.insert(job.exact.pipeline_desc.key, Arc::new(pipeline.map_err(|reason| failure(job, &reason))?));
            }
        }
        let jobs = plan
            .jobs
            .iter()
            .map(|job| BuiltJob::new(job, &job.exact, built[&job.exact.pipeline_desc.key].clone()))
            .collect();
        Ok(Self::new(plan, jobs, assets))
    }

    pub fn has_draft(&self) -> bool {
        self.jobs.iter().any(|job| job.variant.pipeline_desc.is_draft)
    }

    /// Whether both run the same code with the same numbers, however they were built.
    pub fn is_same_version(&self, other: &Self) -> bool {
        self.jobs.iter().map(|job| job.identity).eq(other.jobs.iter().map(|job| job.identity))
    }

    /// The first line of the loop that a job's verdict blames.
    pub fn loop_at(&self, job: usize, verdict: Verdict) -> Option<Place> {
        let mut modules = self.jobs[job].variant.pipeline_desc.stages.modules();
        let module = if verdict.is_fragment { modules.next_back() } else { modules.next() }?;
        let range = guard::survey(module).get(verdict.culprit?)?.span.to_range()?;
        let Place { file, range } = self.effect.layers()[self.plan.jobs[job].layer].source.place(range);
        let head = file.text[range.clone()].split(['{', '\n']).next()?.trim_end();
        Some(file.place(range.start..range.start + head.len()))
    }

    /// Whether no pipeline stands in for its exact build.
    pub fn is_exact(&self) -> bool {
        self.jobs.iter().all(|job| job.variant.numbers.is_none())
    }
}

pub(super) fn failure(job: &Job, reason: &str) -> Diagnostic {
    job.pass_name.clone().error(format!("the graphics device cannot run `{}`: {reason}", job.pass_name.text()))
}
