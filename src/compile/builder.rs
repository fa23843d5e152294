//! The window's cache of pipelines, and the choice of which tiers of a plan to build next.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::build_thread::{BuildRequest, BuildResult, Priority};
use super::build_times::{BuildTimes, Forecast};
use super::guess::guess_plan;
use super::program::{self, BuiltJob, Program};
use super::scheduler::{BuildQueue, FinishedBuild, Scheduler};
use super::tier::Tier;
use crate::diagnostic::Diagnostic;
use crate::gpu::{Assets, Driver, Gpu};
use crate::pipeline::{Job, Pipeline, PipelineKey, Plan, Variant};
use crate::source::embedded;

/// This many pipelines are kept for undo, beyond those that the current plan needs.
const SPARE_PIPELINES: usize = 32;
/// Each job may have two variants in each of two plans: the one that shows, and the one that is being built.
const PIPELINES_PER_JOB: usize = 4;
/// This many pipelines of earlier keystrokes are kept, so that deleting what was just typed builds nothing.
const SPARE_AHEAD: usize = 4;

pub struct Builder {
    queue: BuildQueue,
    /// The least recently used pipeline comes first.
    cache: IndexMap<PipelineKey, Arc<Pipeline>>,
    capacity: usize,
    /// These builds are not tried again until they are forgotten.
    failures: HashMap<PipelineKey, String>,
    /// These were built ahead of a save, the oldest first. One enters the cache only when a save needs it, so typing
    /// evicts nothing from there.
    ahead: IndexMap<PipelineKey, BuildResult>,
    ahead_capacity: usize,
    /// This has the key of each lifted variant that the last first picture lacked, with the identity of the job that
    /// first lacked it.
    awaited: HashMap<PipelineKey, PipelineKey>,
    times: BuildTimes,
    driver: Driver,
}

impl Builder {
    /// A build thread calls `done`, whose caller hands the build to [`Self::take`].
    pub fn new(gpu: &Gpu, scheduler: &Scheduler, done: impl Fn(FinishedBuild) + Send + Sync + 'static) -> Self {
        Self {
            queue: scheduler.queue(gpu, done),
            cache: IndexMap::new(),
            capacity: SPARE_PIPELINES,
            failures: HashMap::new(),
            ahead: IndexMap::new(),
            ahead_capacity: SPARE_AHEAD,
            awaited: HashMap::new(),
            times: BuildTimes::new(gpu.driver),
            driver: gpu.driver,
        }
    }

    pub fn take(&mut self, FinishedBuild { desc, priority, result, took }: FinishedBuild) {
        self.queue.forget(desc.key);
        // Builds in the background yield to all others, so their times say little.
        if result.is_ok() && priority != Priority::Improvement {
            self.times.record(&desc, took);
        }
        match result {
            _ if priority == Priority::Ahead => _ = self.ahead.insert(desc.key, result),
            Ok(pipeline) => _ = self.cache.insert(desc.key, pipeline),
            Err(reason) => _ = self.failures.insert(desc.key, reason),
        }
        self.cache.drain(..self.cache.len().saturating_sub(self.capacity));
        self.ahead.drain(..self.ahead.len().saturating_sub(self.ahead_capacity));
    }

    pub fn forget_failures(&mut self) {
        self.failures.clear();
    }

    /// Withdraws the builds that have not started.
    pub fn cancel_waiting(&mut self) {
        self.queue.replace_waiting(Vec::new());
    }

    /// Returns the best program for `plan` that needs no waiting, if there is one and it is better than `to_beat`.
    /// A failed exact build is an error, as it would be in an export.
    pub fn best_program(
        &mut self,
        plan: &Plan,
        assets: &Assets,
        to_beat: Option<Tier>,
    ) -> Result<Option<Program>, Diagnostic> {
        self.capacity = SPARE_PIPELINES + PIPELINES_PER_JOB * plan.jobs.len();
        for job in &plan.jobs {
            if let Some(reason) = self.failures.get(&job.exact.pipeline_desc.key) {
                return Err(program::build_failure(job, reason));
            }
        }
        let jobs = self.built_jobs(plan).filter(|jobs| Some(program::lowest_tier(jobs)) > to_beat);
        Ok(jobs.map(|jobs| Program::new(plan, jobs, assets.clone())))
    }

    /// Returns the program for `text`, if that is the text of `plan` with floats changed and needs no build.
    pub fn guess(&mut self, plan: &Plan, text: &str, assets: &Assets) -> Option<Program> {
        let plan = guess_plan(plan, text)?;
        Some(Program { is_guessed: true, ..Program::new(&plan, self.built_jobs(&plan)?, assets.clone()) })
    }

    /// Starts the builds that give `plan` a picture soonest.
    pub fn build_first_picture(&mut self, plan: &Plan, assets: &Assets) {
        let mut requests = Vec::new();
        let mut awaited = HashMap::new();
        for job in plan.jobs.iter().filter(|job| !self.is_built(&job.exact) && !self.is_built(&job.lifted)) {
            requests.push(BuildRequest::for_window(plan, assets, job, &job.exact, Priority::Save));
            let lifted_key = job.lifted.pipeline_desc.key;
            let first_identity = self.awaited.get(&lifted_key).copied().unwrap_or(job.identity());
            awaited.insert(lifted_key, first_identity);
            // A lifted build would slow the exact one, so it starts only when numbers change faster than that can
            // follow, as they do in a drag.
            if first_identity != job.identity() && self.is_untried(&job.lifted) && self.lifts_in_advance(plan, job) {
                requests.push(BuildRequest::for_window(plan, assets, job, &job.lifted, Priority::Improvement));
            }
        }
        self.awaited = awaited;
        self.queue.replace_waiting(requests);
    }

    /// Starts the first exact build that a plan which is not yet saved still lacks. Returns whether there was one.
    pub fn build_ahead(&mut self, plan: &Plan, assets: &Assets) -> bool {
        if self.driver.quirks.single_threaded {
            return false;
        }
        self.ahead_capacity = SPARE_AHEAD + plan.jobs.len();
        let mut lacking = None;
        for job in &plan.jobs {
            let key = job.exact.pipeline_desc.key;
            if let Some(result) = self.ahead.shift_remove(&key) {
                // It moves to the end, so that the builds of the plan's other jobs do not evict it.
                self.ahead.insert(key, result);
            } else if self.is_untried(&job.exact) && self.queue.age(key).is_none() {
                lacking = lacking.or(Some(job));
            }
        }
        let Some(job) = lacking else { return false };
        self.queue.add(BuildRequest::for_window(plan, assets, job, &job.exact, Priority::Ahead));
        true
    }

    /// Predicts the exact build of a job.
    pub(super) fn forecast(&self, job: &Job) -> Forecast {
        let desc = &job.exact.pipeline_desc;
        Forecast { in_all: self.times.predict(desc), elapsed: self.queue.age(desc.key).unwrap_or_default() }
    }

    /// Starts the missing builds of a plan that shows, in the tiers up to `highest`. Returns whether any is missing
    /// in any tier.
    pub fn improve(&mut self, plan: &Plan, assets: &Assets, highest: Tier) -> bool {
        let exact = plan.jobs.iter().map(|job| (job, &job.exact));
        // The outermost file is the likeliest to be edited.
        let lifted =
            plan.jobs.iter().rev().filter(|job| self.lifts_in_advance(plan, job)).map(|job| (job, &job.lifted));
        let missing: Vec<_> = exact.chain(lifted).filter(|(_, variant)| self.is_untried(variant)).collect();
        let requests = missing
            .iter()
            .filter(|(_, variant)| Tier::of(variant) <= highest)
            .map(|(job, variant)| BuildRequest::for_window(plan, assets, job, variant, Priority::Improvement));
        self.queue.replace_waiting(requests.collect());
        !missing.is_empty()
    }

    /// Where a build pauses the picture, none is made in advance.
    fn lifts_in_advance(&self, plan: &Plan, job: &Job) -> bool {
        is_editable(plan, job) && !self.driver.quirks.single_threaded
    }

    fn is_built(&self, variant: &Variant) -> bool {
        let key = &variant.pipeline_desc.key;
        self.cache.contains_key(key) || self.ahead.get(key).is_some_and(Result::is_ok)
    }

    fn is_untried(&self, variant: &Variant) -> bool {
        !self.is_built(variant) && !self.failures.contains_key(&variant.pipeline_desc.key)
    }

    /// Returns each job in its best variant that is built, if every job has one.
    fn built_jobs(&mut self, plan: &Plan) -> Option<Vec<BuiltJob>> {
        // Every job is looked up, so that no pipeline that the plan needs is the next to be evicted.
        let jobs: Vec<_> = plan.jobs.iter().map(|job| self.built_job(job)).collect();
        jobs.into_iter().collect()
    }

    /// Returns a job in its best variant that is built.
    pub(super) fn built_job(&mut self, job: &Job) -> Option<BuiltJob> {
        let exact = self.use_cached(job, &job.exact);
        let lifted = self.use_cached(job, &job.lifted);
        exact.or(lifted)
    }

    fn use_cached(&mut self, job: &Job, variant: &Arc<Variant>) -> Option<BuiltJob> {
        let key = variant.pipeline_desc.key;
        // A build that failed ahead of the save is left behind, and the save has a try of its own.
        let pipeline = self.cache.shift_remove(&key).or_else(|| self.ahead.shift_remove(&key)?.ok())?;
        self.cache.insert(key, pipeline.clone());
        Some(BuiltJob::new(job, variant, pipeline))
    }
}

/// The library is edited only through its overrides.
pub(super) fn is_editable(plan: &Plan, job: &Job) -> bool {
    let layer = plan.effect.layers()[job.layer];
    !embedded::is_library(&layer.source.root.path) || !layer.module.overrides.is_empty()
}
