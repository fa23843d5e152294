//! The pipeline cache, and the choice of what to build next.

use std::sync::Arc;

use indexmap::IndexMap;

use super::foresight;
use super::program::{self, BuiltJob, Program};
use super::workers::{Built, Urgency, Workers};
use crate::diagnostic::Diagnostic;
use crate::gpu::{Assets, Driver, Gpu};
use crate::pipeline::{Job, Key, Pipeline, Plan, Variant, warm_up};
use crate::source::embedded;

/// Pipelines kept for undo, beyond those that the current version needs.
const SPARE_PIPELINES: usize = 32;

pub struct Builder {
    workers: Workers,
    /// The least recently used first. Failures are kept too, so that they are not tried again and again.
    cache: IndexMap<Key, Result<Arc<Pipeline>, String>>,
    capacity: usize,
    driver: Driver,
}

impl Builder {
    /// `done` is called on a worker's thread; hand its result to [`Self::finish`].
    pub fn new(gpu: Gpu, done: impl Fn(Built) + Send + Sync + 'static) -> Self {
        Self { driver: gpu.driver, workers: Workers::new(gpu, done), cache: IndexMap::new(), capacity: SPARE_PIPELINES }
    }

    pub fn finish(&mut self, Built { key, result }: Built) {
        self.workers.finished(key);
        self.cache.insert(key, result);
        self.cache.drain(..self.cache.len().saturating_sub(self.capacity));
    }

    /// The best program for `plan` that needs no waiting. If there is none, starts the builds that it needs.
    pub fn assemble(&mut self, plan: &Plan, assets: &Assets) -> Result<Option<Program>, Diagnostic> {
        self.capacity = SPARE_PIPELINES + 4 * plan.jobs.len();
        let mut jobs = Vec::new();
        for job in &plan.jobs {
            match (self.recall(&job.exact), self.recall(&job.lifted)) {
                (Some(Err(reason)), _) => return Err(program::failure(job, &reason)),
                (Some(Ok(pipeline)), _) => jobs.push(BuiltJob::new(job, &job.exact, pipeline)),
                (None, Some(Ok(pipeline))) => jobs.push(BuiltJob::new(job, &job.lifted, pipeline)),
                (None, None) if job.lifted.pipeline_desc.is_draft => {
                    self.offer(plan, assets, job, &job.lifted, Urgency::Now);
                    // In the other pool, so that slow builds of earlier saves never hold up a draft.
                    self.offer(plan, assets, job, &job.exact, Urgency::Spare);
                }
                (None, lifted) => {
                    self.offer(plan, assets, job, &job.exact, Urgency::Now);
                    // A GPU leaves the processor free, so the next edit of a number need not wait.
                    if lifted.is_none() && self.driver.drafts && is_editable(plan, job) {
                        self.offer(plan, assets, job, &job.lifted, Urgency::Spare);
                    }
                }
            }
        }
        Ok((jobs.len() == plan.jobs.len()).then(|| Program::new(plan, jobs, assets.clone())))
    }

    /// The program for `text`, if that is `plan`'s with one float changed and the pipelines for it are here.
    pub fn foresee(&mut self, plan: &Plan, text: &str, assets: &Assets) -> Option<Program> {
        let plan = foresight::foresee(plan, text)?;
        let built = |job: &Job| {
            [&job.exact, &job.lifted]
                .into_iter()
                .find_map(|variant| Some(BuiltJob::new(job, variant, self.recall(variant)?.ok()?)))
        };
        let jobs = plan.jobs.iter().map(built).collect::<Option<_>>()?;
        Some(Program::new(&plan, jobs, assets.clone()))
    }

    /// Starts the builds that make a showing plan faster to edit and, once edits have `settled`, to run.
    /// Returns whether any are still to come.
    pub fn improve(&mut self, plan: &Plan, assets: &Assets, settled: bool) -> bool {
        let exact = plan.jobs.iter().map(|job| (job, &job.exact, settled));
        // The outermost file is the likeliest to be edited. Where a build pauses the picture, none is made in advance.
        let editable =
            plan.jobs.iter().rev().filter(|job| is_editable(plan, job) && !self.driver.quirks.single_threaded);
        let lifted = editable.map(|job| (job, &job.lifted, true));
        let missing: Vec<_> = exact
            .chain(lifted)
            .filter(|(_, variant, _)| !self.cache.contains_key(&variant.pipeline_desc.key))
            .collect();
        missing
            .iter()
            .filter(|(.., due)| *due)
            .for_each(|(job, variant, _)| self.offer(plan, assets, job, variant, Urgency::Spare));
        !missing.is_empty()
    }

    fn offer(&mut self, plan: &Plan, assets: &Assets, job: &Job, variant: &Variant, urgency: Urgency) {
        self.workers.offer(&variant.pipeline_desc, urgency, || {
            warm_up::stand_ins(variant, plan.effect.layers()[job.layer], &plan.values, assets)
        });
    }

    fn recall(&mut self, variant: &Variant) -> Option<Result<Arc<Pipeline>, String>> {
        let last = self.cache.len().checked_sub(1)?;
        self.cache.move_index(self.cache.get_index_of(&variant.pipeline_desc.key)?, last);
        Some(self.cache[last].clone())
    }
}

/// The library is edited only through its overrides.
fn is_editable(plan: &Plan, job: &Job) -> bool {
    let layer = plan.effect.layers()[job.layer];
    !embedded::is_library(&layer.source.root.path) || !layer.module.overrides.is_empty()
}
