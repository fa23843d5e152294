//! One version of an effect with all that it needs to be drawn: the unit that a reload swaps in.

use std::collections::HashMap;
use std::sync::Arc;

use super::pipeline::Pipeline;
use super::plan::{Job, Plan, Route, Variant};
use super::recipe::Key;
use crate::diagnostic::Diagnostic;
use crate::effect::Effect;
use crate::gpu::{Assets, Gpu};

#[derive(Clone)]
pub struct BuiltJob {
    pub pipeline: Arc<Pipeline>,
    pub variant: Arc<Variant>,
    /// Stands for the code and its numbers, whichever variant runs them.
    pub identity: Key,
}

impl BuiltJob {
    pub(super) fn new(job: &Job, variant: &Arc<Variant>, pipeline: Arc<Pipeline>) -> Self {
        Self { pipeline, variant: variant.clone(), identity: job.exact.recipe.key }
    }
}

#[derive(Clone)]
pub struct Program {
    pub effect: Arc<Effect>,
    pub jobs: Vec<BuiltJob>,
    pub routes: Arc<[Vec<Route>]>,
    pub assets: Assets,
}

impl Program {
    pub(super) fn new(plan: &Plan, jobs: Vec<BuiltJob>, assets: Assets) -> Self {
        Self { effect: plan.effect.clone(), jobs, routes: plan.routes.clone(), assets }
    }

    /// Loads the files and builds the exact pipelines on this thread.
    pub fn build(gpu: &Gpu, plan: &Plan) -> Result<Self, Diagnostic> {
        let mut assets = Assets::new();
        for order in &plan.orders {
            gpu.limits.check(&plan.effect, &plan.values, [1, 1], assets.values().map(|loaded| loaded.bytes()).sum())?;
            assets.insert(
                order.slot.clone(),
                gpu.load(&order.request, || ()).map_err(|reason| order.failure(&order.request, &reason))?,
            );
        }
        let mut built: HashMap<Key, Arc<Pipeline>> = HashMap::new();
        let mut jobs = Vec::new();
        for job in &plan.jobs {
            let recipe = &job.exact.recipe;
            let pipeline = built
                .get(&recipe.key)
                .cloned()
                .map_or_else(|| Pipeline::build(gpu, recipe).map(Arc::new), Ok)
                .map_err(|reason| failure(job, &reason))?;
            built.insert(recipe.key, pipeline.clone());
            jobs.push(BuiltJob::new(job, &job.exact, pipeline));
        }
        Ok(Self::new(plan, jobs, assets))
    }

    /// Whether no pipeline stands in for its exact build.
    pub fn is_exact(&self) -> bool {
        self.jobs.iter().all(|job| job.variant.numbers.is_none())
    }
}

pub(super) fn failure(job: &Job, reason: &str) -> Diagnostic {
    job.pass_name.clone().error(format!("the graphics device cannot run `{}`: {reason}", job.pass_name.text()))
}
