//! One build on one of the scheduler's threads, and the priorities that those threads have.

use std::sync::{Arc, LazyLock};

use crate::gpu::{Assets, Gpu};
use crate::pipeline::warm_up::{self, StandIn};
use crate::pipeline::{Job, Pipeline, PipelineDesc, Plan, Variant};

const BUILDS_BETWEEN_TRIMS: u64 = 8;

/// Who is waiting for a build. Each priority has threads of its own, so none can crowd another out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The user is waiting to see an edit.
    Save,
    /// The user is waiting to see the values inside a pass.
    Probe,
    Export,
    /// The build only makes what shows faster to run or to edit.
    Improvement,
    /// The build is of a text that is typed and not yet saved. The save may come to wait for it.
    Ahead,
    /// The build is of an interpreter, which later edits are previewed with.
    Interpreter,
    /// The build is for the small picture of a preset.
    Thumbnail,
}

impl Priority {
    pub(super) fn max_threads(self) -> usize {
        // Counting the cores reads several files on Linux.
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        match self {
            // There are enough that a stale build or two cannot hold up the newest.
            Self::Save => CORES.clamp(3, 8),
            Self::Export => *CORES,
            Self::Improvement | Self::Thumbnail => (*CORES / 2).clamp(1, 6),
            // One may be stale, and the other is for the newest text.
            Self::Ahead => 2,
            Self::Probe | Self::Interpreter => 1,
        }
    }

    /// Returns whether such a build holds off while the user is waiting to see an edit.
    pub(super) fn waits_for_saves(self) -> bool {
        matches!(self, Self::Export | Self::Thumbnail)
    }

    fn runs_in_background(self) -> bool {
        matches!(self, Self::Improvement | Self::Interpreter | Self::Thumbnail)
    }
}

pub struct BuildRequest {
    pub desc: Arc<PipelineDesc>,
    pub priority: Priority,
    /// A pipeline that the window will draw with is warmed up on these resources, where the driver needs that.
    pub stand_ins: Option<Vec<StandIn>>,
}

impl BuildRequest {
    /// Asks for one variant of a job that the window will draw.
    pub fn for_window(plan: &Plan, assets: &Assets, job: &Job, variant: &Variant, priority: Priority) -> Self {
        let stand_ins = warm_up::stand_ins(variant, plan.effect.layers()[job.layer], &plan.values, assets);
        Self { desc: variant.pipeline_desc.clone(), priority, stand_ins: Some(stand_ins) }
    }
}

pub type BuildResult = Result<Arc<Pipeline>, String>;

pub(super) struct BuildThread {
    priority: Priority,
    /// This is opened at the first warm-up, on this thread, so that the driver's threads inherit its niceness. It
    /// holds `None` where no second device can be had.
    scratch: std::cell::OnceCell<Option<Gpu>>,
    builds: u64,
}

impl BuildThread {
    /// Sets the calling thread up to build at `priority`.
    pub fn new(priority: Priority) -> Self {
        if priority.runs_in_background() {
            yield_to_other_threads();
        }
        Self { priority, scratch: Default::default(), builds: 0 }
    }

    pub fn build(&mut self, gpu: &Gpu, request: &BuildRequest) -> BuildResult {
        self.builds += 1;
        let build = || {
            if let Some(stand_ins) = &request.stand_ins
                && gpu.driver.quirks.warms_up_on_second_device()
                && let Some(scratch) = self.scratch.get_or_init(|| gpu.sibling().ok())
            {
                build_and_warm_up(gpu, scratch, &request.desc, stand_ins)
            } else {
                Pipeline::build(gpu, &request.desc)
            }
        };
        crate::stack::catch_panic(build).flatten().map(Arc::new)
    }

    /// Does the housekeeping that should not delay a build's result.
    pub fn tidy(&self, gpu: &Gpu) {
        if !self.builds.is_multiple_of(BUILDS_BETWEEN_TRIMS) {
            return;
        }
        let builds_ahead = self.priority == Priority::Ahead;
        // No frame follows these builds, and a paused window submits nothing. A lost device is noticed by the frames.
        if builds_ahead && gpu.driver.quirks.frees_pipelines_at_submit {
            let _ = gpu.catch(|| gpu.queue.submit([]));
        }
        if builds_ahead || self.priority.runs_in_background() {
            return_free_memory();
        }
    }
}

/// Lavapipe compiles at the first draw, which would stall the frames' queue. A draw on a scratch device takes that
/// stall instead, and leaves the machine code in the driver's disk cache.
fn build_and_warm_up(gpu: &Gpu, scratch: &Gpu, desc: &PipelineDesc, stand_ins: &[StandIn]) -> Result<Pipeline, String> {
    let copy = Pipeline::build(scratch, desc)?;
    std::thread::scope(|scope| {
        let warming = scope.spawn(|| warm_up::run(scratch, &copy, desc, stand_ins));
        let pipeline = Pipeline::build(gpu, desc);
        warming.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(pipeline)
    })
}

/// Compilers leave holes all over the heap, and glibc by itself gives back only its end.
fn return_free_memory() {
    // SAFETY: `malloc_trim` takes no pointers, and may be called from any thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

fn yield_to_other_threads() {
    // SAFETY: `nice` takes no pointers. On Linux it applies to the calling thread alone.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(5);
    }
}
