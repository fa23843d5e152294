//! Threads that build pipelines, so that the frame thread never waits for the driver.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use crate::gpu::Gpu;
use crate::pipeline::warm_up::{self, StandIn};
use crate::pipeline::{Key, Pipeline, PipelineDesc};

const BUILDS_BETWEEN_TRIMS: u64 = 8;

/// A finished build.
pub struct Built {
    pub(super) key: Key,
    pub(super) result: Result<Arc<Pipeline>, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// The user is waiting for it.
    Now,
    /// It only makes things faster, so it yields the processor.
    Spare,
}

struct Worker {
    urgency: Urgency,
    job: Option<Key>,
    jobs: Sender<(Arc<PipelineDesc>, Vec<StandIn>)>,
    thread: JoinHandle<()>,
}

/// A driver's compile cannot be cancelled, so nothing is ever queued: work is offered to an idle
/// worker or not at all, and is offered again if it is still wanted when one has finished.
pub struct Workers {
    gpu: Gpu,
    done: Arc<dyn Fn(Built) + Send + Sync>,
    workers: Vec<Worker>,
}

impl Workers {
    pub fn new(gpu: Gpu, done: impl Fn(Built) + Send + Sync + 'static) -> Self {
        Self { gpu, done: Arc::new(done), workers: Vec::new() }
    }

    pub fn offer(
        &mut self,
        pipeline_desc: &Arc<PipelineDesc>,
        urgency: Urgency,
        stand_ins: impl FnOnce() -> Vec<StandIn>,
    ) {
        if self.workers.iter().any(|worker| worker.job == Some(pipeline_desc.key)) {
            return;
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Enough urgent ones that a stale build or two cannot hold up the newest.
        let most = if urgency == Urgency::Now { cores.clamp(3, 8) } else { (cores / 2).clamp(1, 6) };
        let peers = || self.workers.iter().filter(|worker| worker.urgency == urgency);
        if peers().count() < most && peers().all(|worker| worker.job.is_some()) {
            self.workers.extend(self.spawn(urgency));
        }
        let idle = self.workers.iter_mut().find(|worker| worker.urgency == urgency && worker.job.is_none());
        if let Some(worker) = idle
            && worker.jobs.send((pipeline_desc.clone(), stand_ins())).is_ok()
        {
            worker.job = Some(pipeline_desc.key);
        }
    }

    pub fn finished(&mut self, key: Key) {
        self.workers.iter_mut().for_each(|worker| _ = worker.job.take_if(|job| *job == key));
    }

    fn spawn(&self, urgency: Urgency) -> Option<Worker> {
        let (gpu, done) = (self.gpu.clone(), self.done.clone());
        let (jobs, recipes) = mpsc::channel::<(Arc<PipelineDesc>, Vec<StandIn>)>();
        let work = move || {
            if urgency == Urgency::Spare {
                yield_to_other_threads();
            }
            // Made here so that the driver's threads for it inherit this one's priority.
            let scratch = scratch_for(&gpu);
            for (count, (pipeline_desc, stand_ins)) in (1..).zip(recipes) {
                let result = crate::stack::catch_panic(|| build(&gpu, scratch.as_ref(), &pipeline_desc, &stand_ins))
                    .flatten()
                    .map(Arc::new);
                done(Built { key: pipeline_desc.key, result });
                if urgency == Urgency::Spare && count % BUILDS_BETWEEN_TRIMS == 0 {
                    return_free_memory();
                }
            }
        };
        Some(Worker { urgency, job: None, jobs, thread: crate::stack::spawn("build", work).ok()? })
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        for Worker { jobs, thread, .. } in self.workers.drain(..) {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

pub(super) fn scratch_for(gpu: &Gpu) -> Option<Gpu> {
    gpu.driver.quirks.warms_up_on_second_device().then(|| gpu.sibling().ok()).flatten()
}

/// A software driver compiles at the first draw, which would stall the frames' queue. A draw on a
/// scratch device takes that stall instead, and leaves the machine code in the driver's disk cache.
pub(super) fn build(
    gpu: &Gpu,
    scratch: Option<&Gpu>,
    pipeline_desc: &PipelineDesc,
    stand_ins: &[StandIn],
) -> Result<Pipeline, String> {
    let Some(scratch) = scratch else { return Pipeline::build(gpu, pipeline_desc) };
    let twin = Pipeline::build(scratch, pipeline_desc)?;
    std::thread::scope(|scope| {
        let warming = scope.spawn(|| warm_up::run(scratch, &twin, pipeline_desc, stand_ins));
        let pipeline = Pipeline::build(gpu, pipeline_desc);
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
