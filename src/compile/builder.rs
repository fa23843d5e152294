//! The pipeline cache, and the choice of what to build next.

use std::sync::Arc;

use indexmap::IndexMap;

use super::pipeline::Pipeline;
use super::plan::{Key, Plan, Variant};
use super::workers::{Built, Urgency, Workers};
use crate::diagnostic::Diagnostic;
use crate::effect::{Effect, Pass};
use crate::gpu::Gpu;

/// Pipelines kept for undo, beyond those that the current version needs.
const SPARE_PIPELINES: usize = 32;

#[derive(Clone)]
pub struct BuiltPass {
    pub pipeline: Arc<Pipeline>,
    pub variant: Arc<Variant>,
}

/// One version of an effect with a pipeline for every pass: the unit that a reload swaps in.
#[derive(Clone)]
pub struct Program {
    pub effect: Arc<Effect>,
    pub passes: Vec<BuiltPass>,
}

impl Program {
    /// Builds the exact pipelines on this thread.
    pub fn build(gpu: &Gpu, plan: &Plan) -> Result<Self, Diagnostic> {
        let passes = plan.passes.iter().zip(&plan.effect.passes).map(|(planned, pass)| {
            let pipeline = Pipeline::build(gpu, &planned.exact.recipe).map_err(|reason| failure(pass, &reason))?;
            Ok(BuiltPass { pipeline: Arc::new(pipeline), variant: planned.exact.clone() })
        });
        Ok(Self { effect: plan.effect.clone(), passes: passes.collect::<Result<_, _>>()? })
    }

    /// Whether no pass stands in for its exact build.
    pub fn is_exact(&self) -> bool {
        self.passes.iter().all(|pass| pass.variant.numbers.is_none())
    }
}

fn failure(pass: &Pass, reason: &str) -> Diagnostic {
    pass.name.clone().error(format!("the graphics device cannot run `{}`: {reason}", pass.name.text()))
}

pub struct Builder {
    workers: Workers,
    /// The least recently used first. Failures are kept too, so that they are not tried again and again.
    cache: IndexMap<Key, Result<Arc<Pipeline>, String>>,
    capacity: usize,
}

impl Builder {
    /// `done` is called on a worker's thread; hand its result to [`Self::finish`].
    pub fn new(gpu: Gpu, done: impl Fn(Built) + Send + Sync + 'static) -> Self {
        Self { workers: Workers::new(gpu, done), cache: IndexMap::new(), capacity: SPARE_PIPELINES }
    }

    pub fn finish(&mut self, Built { key, result }: Built) {
        self.workers.finished(key);
        self.cache.insert(key, result);
        self.cache.drain(..self.cache.len().saturating_sub(self.capacity));
    }

    /// The best program for `plan` that needs no waiting. If there is none, starts the builds that it needs.
    pub fn assemble(&mut self, plan: &Plan) -> Result<Option<Program>, Diagnostic> {
        self.capacity = SPARE_PIPELINES + 4 * plan.passes.len();
        let mut passes = Vec::new();
        for (planned, pass) in plan.passes.iter().zip(&plan.effect.passes) {
            match (self.recall(&planned.exact), self.recall(&planned.lifted)) {
                (Some(Err(reason)), _) => return Err(failure(pass, &reason)),
                (Some(Ok(built)), _) | (None, Some(Ok(built))) => passes.push(built),
                (None, _) => self.workers.offer(&planned.exact.recipe, Urgency::Now),
            }
        }
        Ok((passes.len() == plan.passes.len()).then(|| Program { effect: plan.effect.clone(), passes }))
    }

    /// Starts the builds that make a showing plan faster to edit and, once edits have `settled`, to run.
    /// Returns whether any are still to come.
    pub fn improve(&mut self, plan: &Plan, settled: bool) -> bool {
        let lifted = plan.passes.iter().map(|pass| (&pass.lifted, true));
        let exact = plan.passes.iter().map(|pass| (&pass.exact, settled));
        let missing = exact.chain(lifted).filter(|(variant, _)| !self.cache.contains_key(&variant.recipe.key));
        let mut any = false;
        for (variant, due) in missing {
            any = true;
            if due {
                self.workers.offer(&variant.recipe, Urgency::Spare);
            }
        }
        any
    }

    fn recall(&mut self, variant: &Arc<Variant>) -> Option<Result<BuiltPass, String>> {
        let last = self.cache.len().checked_sub(1)?;
        self.cache.move_index(self.cache.get_index_of(&variant.recipe.key)?, last);
        Some(self.cache[last].clone().map(|pipeline| BuiltPass { pipeline, variant: variant.clone() }))
    }
}
