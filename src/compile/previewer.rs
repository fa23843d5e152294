//! Makes previews: programs in which an interpreter runs the passes that the driver is still compiling.
//!
//! An interpreter's pipeline does not depend on the code that it runs, so it is built before the edit that needs it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::build_thread::{BuildRequest, BuildResult, Priority};
use super::builder::{Builder, is_editable};
use super::program::{BuiltJob, Program};
use super::scheduler::{BuildQueue, FinishedBuild, Scheduler};
use crate::effect::Content;
use crate::gpu::{Assets, Driver, Gpu};
use crate::pipeline::warm_up::{self, StandIn};
use crate::pipeline::{DrawJobs, Job, Pipeline, PipelineKey, Plan, Variant, common_interpreters};

/// A build that takes less than this, which is one display frame, is offered no preview. The frame thread knows what
/// the frames will take, and has the last word.
pub const PREVIEW_AFTER: Duration = Duration::from_millis(16);
/// This many interpreters are kept, beyond one for each job of the current plan.
const SPARE_INTERPRETERS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
struct InterpreterKey {
    pipeline: PipelineKey,
    /// A driver that needs warming up compiles a pipeline anew for other textures and samplers, so they count too.
    warmed_up_on: Vec<StandIn>,
}

pub struct Previewer {
    queue: BuildQueue,
    /// This has the interpreter that each outstanding build is for.
    requested: HashMap<PipelineKey, InterpreterKey>,
    /// The least recently used comes first. One that has failed is not tried again.
    interpreters: IndexMap<InterpreterKey, BuildResult>,
    capacity: usize,
    driver: Driver,
    is_on: bool,
}

impl Previewer {
    /// A build thread calls `done`, whose caller hands the build to [`Self::take`]. It starts switched off.
    pub fn new(gpu: &Gpu, scheduler: &Scheduler, done: impl Fn(FinishedBuild) + Send + Sync + 'static) -> Self {
        Self {
            queue: scheduler.queue(gpu, done),
            requested: HashMap::new(),
            interpreters: IndexMap::new(),
            capacity: SPARE_INTERPRETERS,
            driver: gpu.driver,
            is_on: false,
        }
    }

    /// While it is off, it makes no previews and asks for no interpreters. Switching it on builds the common ones.
    pub fn switch(&mut self, is_on: bool) {
        // Where a build pauses the picture, no preview could be drawn during one.
        self.is_on = is_on && !self.driver.quirks.single_threaded;
        // On a software driver they would take the processor from the first build, whose preview they are for.
        if !self.is_on || self.driver.draws_on_cpu {
            return;
        }
        for (desc, sources) in common_interpreters(self.driver) {
            let stand_ins = Some(warm_up::interpreter_stand_ins(&sources, &[]));
            self.interpreter(BuildRequest { desc, priority: Priority::Interpreter, stand_ins });
        }
    }

    pub fn take(&mut self, FinishedBuild { desc, result, .. }: FinishedBuild) {
        self.queue.forget(desc.key);
        self.interpreters.extend(self.requested.remove(&desc.key).map(|key| (key, result)));
        self.interpreters.drain(..self.interpreters.len().saturating_sub(self.capacity));
    }

    /// Returns a preview of a plan whose exact builds `builder` has started, if they are slow enough to need one and
    /// the interpreters are ready. The builds are `is_late` once they have taken [`PREVIEW_AFTER`].
    pub fn preview(&mut self, builder: &mut Builder, plan: &Plan, assets: &Assets, is_late: bool) -> Option<Program> {
        if !self.is_on {
            return None;
        }
        let built: Vec<Option<BuiltJob>> = plan.jobs.iter().map(|job| builder.built_job(job)).collect();
        let lacking = || plan.jobs.iter().zip(&built).filter(|(_, built)| built.is_none()).map(|(job, _)| job);
        let forecasts: Vec<_> = lacking().map(|job| builder.forecast(job)).collect();
        let is_slow = is_late || forecasts.iter().any(|forecast| forecast.in_all > PREVIEW_AFTER);
        if !is_slow || reaches_later_frames(plan, |job| built[job].is_none()) {
            return None;
        }
        let variants: Vec<Variant> = lacking().map(|job| job.interpreted(self.driver).ok()).collect::<Option<_>>()?;
        // Every job is looked up, so that all the interpreters that are lacking get built.
        let interpreted: Vec<_> =
            lacking().zip(variants).map(|(job, variant)| self.with_interpreter(plan, assets, job, variant)).collect();
        let mut interpreted = interpreted.into_iter();
        let jobs = built.into_iter().map(|built| built.or_else(|| interpreted.next()?)).collect::<Option<_>>()?;
        let expected_wait = forecasts.iter().map(|forecast| forecast.remaining()).max()?;
        Some(Program { expected_wait, ..Program::new(plan, jobs, assets.clone()) })
    }

    /// Has the interpreters built that previews of later edits to `plan` would need. Returns whether all are, and
    /// is otherwise to be called again after the next build.
    pub fn prepare_for(&mut self, plan: &Plan, assets: &Assets) -> bool {
        if !self.is_on {
            return true;
        }
        // Finding out which are needed makes bytecode, so it waits for the builds that were asked for before.
        if !self.requested.is_empty() {
            return false;
        }
        // The outermost file is the likeliest to be edited.
        for (index, job) in plan.jobs.iter().enumerate().rev() {
            if is_editable(plan, job)
                && !reaches_later_frames(plan, |job| job == index)
                && let Ok(variant) = job.interpreted(self.driver)
            {
                self.with_interpreter(plan, assets, job, variant);
            }
        }
        self.requested.is_empty()
    }

    fn with_interpreter(&mut self, plan: &Plan, assets: &Assets, job: &Job, variant: Variant) -> Option<BuiltJob> {
        self.capacity = SPARE_INTERPRETERS + plan.jobs.len();
        let pipeline =
            self.interpreter(BuildRequest::for_window(plan, assets, job, &variant, Priority::Interpreter))?;
        Some(BuiltJob::new(job, &Arc::new(variant), pipeline))
    }

    /// Returns the pipeline that `request` asks for if that is built, and otherwise has it built.
    fn interpreter(&mut self, request: BuildRequest) -> Option<Arc<Pipeline>> {
        let changes_code = |stand_in: &&StandIn| {
            self.driver.quirks.warms_up_on_second_device() && !matches!(stand_in, StandIn::Buffer(..))
        };
        let warmed_up_on = request.stand_ins.iter().flatten().filter(changes_code).cloned().collect();
        let key = InterpreterKey { pipeline: request.desc.key, warmed_up_on };
        let Some(result) = self.interpreters.shift_remove(&key) else {
            self.requested.entry(key.pipeline).or_insert(key);
            self.queue.add(request);
            return None;
        };
        self.interpreters.insert(key, result.clone());
        result.ok()
    }
}

/// Returns whether a later frame could find anything that was worked out from the results of the interpreted jobs.
fn reaches_later_frames(plan: &Plan, is_interpreted: impl Fn(usize) -> bool) -> bool {
    let has_interpreted = |draw: &DrawJobs| is_interpreted(draw.main);
    // Shadow maps are drawn before the passes that cast into them.
    let mut screen_depends = plan.routes.iter().flatten().any(|draw| draw.shadow.is_some_and(&is_interpreted));
    let mut dependent_buffers = HashSet::new();
    for ((layer, pass), draws) in plan.effect.all_passes().zip(&*plan.routes) {
        let id = |name: &String| layer.resources[name].id.as_str();
        let depends = draws.iter().any(has_interpreted)
            || screen_depends && pass.sees_screen(&layer.resources)
            || pass.usage.reads.iter().any(|name| dependent_buffers.contains(id(name)));
        if depends && pass.outlives_frame {
            return true;
        }
        if depends {
            screen_depends |= pass.writes_screen;
            dependent_buffers.extend(pass.writes.iter().map(id));
        }
    }
    screen_depends && plan.effect.reads(&Content::PreviousFrame)
}
