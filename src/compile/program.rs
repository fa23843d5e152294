//! A program is one version of an effect with all that it needs to be drawn, and is what a reload swaps in.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use super::build_thread::{BuildRequest, Priority};
use super::scheduler::Scheduler;
use super::tier::Tier;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::Effect;
use crate::gpu::{Assets, Gpu};
use crate::params::Values;
use crate::pipeline::{DrawJobs, Job, Pipeline, PipelineKey, Plan, Variant};
use crate::probe::{ProbeGoal, Site};
use crate::rewrite::guard::{self, Verdict};

#[derive(Clone)]
pub struct BuiltJob {
    pub pipeline: Arc<Pipeline>,
    pub variant: Arc<Variant>,
    /// This stands for the code and its numbers, whichever variant runs them.
    pub identity: PipelineKey,
}

impl BuiltJob {
    pub(super) fn new(job: &Job, variant: &Arc<Variant>, pipeline: Arc<Pipeline>) -> Self {
        Self { pipeline, variant: variant.clone(), identity: job.identity() }
    }

    pub fn is_preview(&self) -> bool {
        Tier::of(&self.variant) == Tier::Preview
    }
}

/// The pipelines that look inside one fragment pass.
pub struct Probe {
    /// This is the pass's index among all the passes of the chain.
    pub pass: usize,
    pub goal: ProbeGoal,
    pub sites: Arc<[Site]>,
    /// The value that it paints has this many components.
    pub components: usize,
    /// Each of these follows the index of the job that it is a copy of.
    pub(super) jobs: Vec<(usize, BuiltJob)>,
}

/// A probe that has been added to a program.
#[derive(Clone)]
pub struct AttachedProbe {
    pub probe: Arc<Probe>,
    pub(super) first_job: usize,
}

impl AttachedProbe {
    /// Returns the index of the program's job that is the probe's copy of `job`.
    pub fn copy_of(&self, job: usize) -> Option<usize> {
        Some(self.first_job + self.probe.jobs.iter().position(|(original, _)| *original == job)?)
    }
}

#[derive(Clone)]
pub struct Program {
    pub effect: Arc<Effect>,
    pub jobs: Vec<BuiltJob>,
    pub routes: Arc<[Vec<DrawJobs>]>,
    pub plan: Arc<Plan>,
    /// The probes' jobs come after the plan's own.
    pub probes: Vec<AttachedProbe>,
    pub assets: Assets,
    /// For a preview, this is how long after its making the exact build is expected. For any other tier it is zero.
    pub expected_wait: Duration,
    /// Its numbers are those of a text that is not parsed yet, and its effect is that of the text before.
    pub is_guessed: bool,
    /// The passes of the outermost file are left out.
    pub is_backdrop_alone: bool,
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
            expected_wait: Duration::ZERO,
            is_guessed: false,
            is_backdrop_alone: false,
        }
    }

    /// Builds the exact program where there is no scheduler to share.
    pub fn build(gpu: &Gpu, plan: &Plan) -> Result<Self, Diagnostic> {
        Self::build_with(&Scheduler::default(), Priority::Export, gpu, plan, &[])
    }

    /// Checks `effect` against the limits, plans it for `values`, and builds its exact program.
    pub fn plan_and_build(
        scheduler: &Scheduler,
        priority: Priority,
        gpu: &Gpu,
        effect: &Arc<Effect>,
        values: &Values,
    ) -> Result<Self, Diagnostic> {
        Self::build_with(scheduler, priority, gpu, &checked_plan(gpu, effect, values)?, &[])
    }

    /// Builds an export's program for other `values`. It shares all files and pipelines that it can with `others`.
    #[cfg(feature = "app")]
    pub fn build_beside(
        others: &[Arc<Self>],
        gpu: &Gpu,
        effect: &Arc<Effect>,
        values: &Values,
    ) -> Result<Self, Diagnostic> {
        Self::build_with(&Scheduler::default(), Priority::Export, gpu, &checked_plan(gpu, effect, values)?, others)
    }

    /// Loads the files, has the exact pipelines built side by side, and waits for them.
    fn build_with(
        scheduler: &Scheduler,
        priority: Priority,
        gpu: &Gpu,
        plan: &Plan,
        others: &[Arc<Self>],
    ) -> Result<Self, Diagnostic> {
        let of_others = others.iter().flat_map(|other| {
            let orders = other.plan.orders.iter();
            orders.filter_map(|order| Some(((&order.slot, &order.request), other.assets.get(&order.slot)?.clone())))
        });
        let mut all_loaded: HashMap<_, _> = of_others.collect();
        let mut assets = Assets::new();
        for order in &plan.orders {
            gpu.limits.check(&plan.effect, &plan.values, [1, 1], all_loaded.values().map(|it| it.bytes()).sum())?;
            let loaded = match all_loaded.entry((&order.slot, &order.request)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new
                    .insert(gpu.load(&order.request, || ()).map_err(|reason| order.failure(&order.request, &reason))?),
            };
            assets.insert(order.slot.clone(), loaded.clone());
        }
        let for_models = plan.for_models(&assets, gpu.driver)?;
        let plan = for_models.as_ref().unwrap_or(plan);
        let built = others.iter().flat_map(|other| &other.jobs);
        let mut pipelines: HashMap<_, _> =
            built.map(|job| (job.variant.pipeline_desc.key, job.pipeline.clone())).collect();
        let missing: Vec<&Job> =
            plan.jobs.iter().filter(|job| !pipelines.contains_key(&job.exact.pipeline_desc.key)).collect();
        let request = |job: &&Job| BuildRequest { desc: job.exact.pipeline_desc.clone(), priority, stand_ins: None };
        for (job, result) in missing.iter().zip(scheduler.build_all(gpu, missing.iter().map(request).collect())) {
            pipelines.insert(job.exact.pipeline_desc.key, result.map_err(|reason| build_failure(job, &reason))?);
        }
        let jobs =
            plan.jobs.iter().map(|job| BuiltJob::new(job, &job.exact, pipelines[&job.exact.pipeline_desc.key].clone()));
        Ok(Self::new(plan, jobs.collect(), assets))
    }

    /// Returns the lowest tier of its pipelines.
    pub fn tier(&self) -> Tier {
        if self.is_guessed { Tier::Guessed } else { lowest_tier(&self.jobs) }
    }

    /// Returns whether both run the same code with the same numbers, however they were built.
    pub fn is_same_version(&self, other: &Self) -> bool {
        self.jobs.iter().map(|job| job.identity).eq(other.jobs.iter().map(|job| job.identity))
    }

    /// Returns the first line of the loop that a job's verdict blames.
    pub fn loop_at(&self, job: usize, verdict: Verdict) -> Option<Place> {
        let mut modules = self.jobs[job].variant.pipeline_desc.stages.modules();
        let module = if verdict.is_fragment { modules.next_back() } else { modules.next() }?;
        let range = guard::survey(module).get(verdict.culprit?)?.span.to_range()?;
        let Place { file, range } = self.effect.layers()[self.plan.jobs[job].layer].source.place(range);
        let head = file.text[range.clone()].split(['{', '\n']).next()?.trim_end();
        Some(file.place(range.start..range.start + head.len()))
    }

    /// Returns whether no pipeline stands in for its exact build.
    pub fn is_exact(&self) -> bool {
        self.tier() == Tier::Exact
    }
}

fn checked_plan(gpu: &Gpu, effect: &Arc<Effect>, values: &Values) -> Result<Plan, Diagnostic> {
    gpu.limits.check(effect, values, [1, 1], 0)?;
    Plan::new(effect.clone(), values.clone(), gpu.driver)
}

pub(super) fn lowest_tier(jobs: &[BuiltJob]) -> Tier {
    jobs.iter().map(|job| Tier::of(&job.variant)).min().unwrap_or(Tier::Exact)
}

pub(super) fn build_failure(job: &Job, reason: &str) -> Diagnostic {
    job.pass_name.clone().error(format!("the graphics device cannot run `{}`: {reason}", job.pass_name.text()))
}
