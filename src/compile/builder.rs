//! The window's cache of pipelines, and the choice of which tiers of a plan to build next.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::build_thread::{BuildRequest, Priority};
use super::guess::guess_plan;
use super::program::{self, BuiltJob, Program};
use super::scheduler::{BuildQueue, FinishedBuild, Scheduler};
use super::tier::Tier;
use crate::diagnostic::Diagnostic;
use crate::gpu::{Assets, Driver, Gpu};
use crate::pipeline::{Job, Pipeline, PipelineKey, Plan, Variant, warm_up};
use crate::source::embedded;

/// This many pipelines are kept for undo, beyond those that the current plan needs.
const SPARE_PIPELINES: usize = 32;
/// Each job may have two variants in each of two plans: the one that shows, and the one that is being built.
const PIPELINES_PER_JOB: usize = 4;

pub struct Builder {
    queue: BuildQueue,
    /// The least recently used pipeline comes first.
    cache: IndexMap<PipelineKey, Arc<Pipeline>>,
    capacity: usize,
    /// These builds are not tried again until they are forgotten.
    failures: HashMap<PipelineKey, String>,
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
            driver: gpu.driver,
        }
    }

    pub fn take(&mut self, FinishedBuild { key, result }: FinishedBuild) {
        self.queue.forget(key);
        match result {
            Ok(pipeline) => _ = self.cache.insert(key, pipeline),
            Err(reason) => _ = self.failures.insert(key, reason),
        }
        self.cache.drain(..self.cache.len().saturating_sub(self.capacity));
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

    /// Returns the program for `text`, if that is the text of `plan` with one float changed and needs no build.
    pub fn guess(&mut self, plan: &Plan, text: &str, assets: &Assets) -> Option<Program> {
        let plan = guess_plan(plan, text)?;
        Some(Program::new(&plan, self.built_jobs(&plan)?, assets.clone()))
    }

    /// Starts the builds that give `plan` a picture soonest.
    pub fn build_first_picture(&mut self, plan: &Plan, assets: &Assets) {
        let mut requests = Vec::new();
        for job in plan.jobs.iter().filter(|job| !self.is_built(&job.exact) && !self.is_built(&job.lifted)) {
            let mut request =
                |variant: &Variant, priority| requests.push(request(plan, assets, job, variant, priority));
            let can_lift = self.is_untried(&job.lifted);
            if can_lift && Tier::of(&job.lifted) == Tier::Draft {
                request(&job.lifted, Priority::Save);
                // It runs on the other threads, so that slow builds of earlier saves never hold up a draft.
                request(&job.exact, Priority::Improvement);
            } else {
                request(&job.exact, Priority::Save);
                // A GPU leaves the processor free, so the next edit of a number need not wait.
                if can_lift && self.driver.drafts && is_editable(plan, job) {
                    request(&job.lifted, Priority::Improvement);
                }
            }
        }
        self.queue.replace_waiting(requests);
    }

    /// Starts the missing builds of a plan that shows, in the tiers up to `highest`. Returns whether any is missing
    /// in any tier.
    pub fn improve(&mut self, plan: &Plan, assets: &Assets, highest: Tier) -> bool {
        let exact = plan.jobs.iter().map(|job| (job, &job.exact));
        // Where a build pauses the picture, none is made in advance.
        let lifts_in_advance = |job: &&Job| is_editable(plan, job) && !self.driver.quirks.single_threaded;
        // The outermost file is the likeliest to be edited.
        let lifted = plan.jobs.iter().rev().filter(lifts_in_advance).map(|job| (job, &job.lifted));
        let missing: Vec<_> = exact.chain(lifted).filter(|(_, variant)| self.is_untried(variant)).collect();
        let requests = missing
            .iter()
            .filter(|(_, variant)| Tier::of(variant) <= highest)
            .map(|(job, variant)| request(plan, assets, job, variant, Priority::Improvement));
        self.queue.replace_waiting(requests.collect());
        !missing.is_empty()
    }

    fn is_built(&self, variant: &Variant) -> bool {
        self.cache.contains_key(&variant.pipeline_desc.key)
    }

    fn is_untried(&self, variant: &Variant) -> bool {
        !self.is_built(variant) && !self.failures.contains_key(&variant.pipeline_desc.key)
    }

    /// Returns each job in its best variant that is built, if every job has one.
    fn built_jobs(&mut self, plan: &Plan) -> Option<Vec<BuiltJob>> {
        let mut jobs = Vec::new();
        for job in &plan.jobs {
            // Both are looked up for every job, so that none that the plan needs is the next to be evicted.
            let exact = self.use_cached(job, &job.exact);
            let lifted = self.use_cached(job, &job.lifted);
            jobs.extend(exact.or(lifted));
        }
        (jobs.len() == plan.jobs.len()).then_some(jobs)
    }

    fn use_cached(&mut self, job: &Job, variant: &Arc<Variant>) -> Option<BuiltJob> {
        let index = self.cache.get_index_of(&variant.pipeline_desc.key)?;
        let last = self.cache.len() - 1;
        self.cache.move_index(index, last);
        Some(BuiltJob::new(job, variant, self.cache[last].clone()))
    }
}

fn request(plan: &Plan, assets: &Assets, job: &Job, variant: &Variant, priority: Priority) -> BuildRequest {
    let stand_ins = warm_up::stand_ins(variant, plan.effect.layers()[job.layer], &plan.values, assets);
    BuildRequest { desc: variant.pipeline_desc.clone(), priority, stand_ins: Some(stand_ins) }
}

/// The library is edited only through its overrides.
fn is_editable(plan: &Plan, job: &Job) -> bool {
    let layer = plan.effect.layers()[job.layer];
    !embedded::is_library(&layer.source.root.path) || !layer.module.overrides.is_empty()
}
