//! The one scheduler of pipeline builds, for the window, probes, exports and the presets' pictures.
//!
//! A driver's compile cannot be cancelled, so stale work must not start. Each client has a [`BuildQueue`], and what it
//! asks for replaces all of its requests that are still waiting.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::build_thread::{BuildRequest, BuildResult, BuildThread, Priority};
use crate::gpu::Gpu;
use crate::pipeline::{PipelineDesc, PipelineKey};

pub struct FinishedBuild {
    pub(super) desc: Arc<PipelineDesc>,
    pub priority: Priority,
    pub(super) result: BuildResult,
    pub(super) took: Duration,
}

/// Clones share one set of threads, which start on demand. Dropping the last clone waits for them to end.
#[derive(Clone, Default)]
pub struct Scheduler(Arc<PoolOwner>);

impl Scheduler {
    /// Makes a queue of builds for `gpu`. A build thread calls `done`, whose caller then tells [`BuildQueue::forget`].
    pub(super) fn queue(&self, gpu: &Gpu, done: impl Fn(FinishedBuild) + Send + Sync + 'static) -> BuildQueue {
        let client = Arc::new(Client { gpu: gpu.clone(), done: Box::new(done) });
        BuildQueue { scheduler: self.clone(), client, outstanding: HashMap::new() }
    }

    /// Builds side by side and waits. Equal requests are built once, and the results are in the requests' order.
    pub(super) fn build_all(&self, gpu: &Gpu, requests: Vec<BuildRequest>) -> Vec<BuildResult> {
        let keys: Vec<PipelineKey> = requests.iter().map(|request| request.desc.key).collect();
        let (sender, finished) = mpsc::channel();
        let mut queue = self.queue(gpu, move |build| _ = sender.send(build));
        queue.replace_waiting(requests);
        let results: HashMap<PipelineKey, BuildResult> =
            finished.iter().take(queue.outstanding.len()).map(|build| (build.desc.key, build.result)).collect();
        keys.iter().map(|key| results[key].clone()).collect()
    }
}

/// One client's builds. Dropping it withdraws those that wait, and waits for those that have started.
pub(super) struct BuildQueue {
    scheduler: Scheduler,
    client: Arc<Client>,
    /// These builds are waiting, running, or finished and not yet forgotten. Each has the time when it was asked for.
    outstanding: HashMap<PipelineKey, Instant>,
}

impl BuildQueue {
    /// Asks for these builds, in this order, in place of all that have not started. A build ahead of a save stays,
    /// since it is asked for only when a thread is free to start it.
    pub fn replace_waiting(&mut self, requests: Vec<BuildRequest>) {
        let pool = self.scheduler.0.0.clone();
        let mut state = pool.state.lock();
        let is_replaced =
            |task: &mut Task| Arc::ptr_eq(&task.client, &self.client) && task.request.priority != Priority::Ahead;
        for withdrawn in state.waiting.extract_if(.., is_replaced) {
            self.outstanding.remove(&withdrawn.request.desc.key);
        }
        for request in requests {
            self.enqueue(&mut state, request);
        }
        pool.changed.notify_all();
    }

    /// Asks for one more build, and leaves the others as they are.
    pub fn add(&mut self, request: BuildRequest) {
        let pool = self.scheduler.0.0.clone();
        self.enqueue(&mut pool.state.lock(), request);
        pool.changed.notify_all();
    }

    fn enqueue(&mut self, state: &mut PoolState, request: BuildRequest) {
        if self.outstanding.contains_key(&request.desc.key) {
            return;
        }
        self.outstanding.insert(request.desc.key, Instant::now());
        let task = Task { client: self.client.clone(), request };
        match self.scheduler.0.0.provide_thread(state, task.request.priority) {
            Ok(()) => state.waiting.push(task),
            Err(error) => task.finish(Err(format!("cannot start a thread to build it on: {error}")), Duration::ZERO),
        }
    }

    /// Returns how long ago a build was asked for, if it is still outstanding.
    pub fn age(&self, key: PipelineKey) -> Option<Duration> {
        self.outstanding.get(&key).map(Instant::elapsed)
    }

    /// Notes that a finished build was received, so that it can be asked for again.
    pub fn forget(&mut self, key: PipelineKey) {
        self.outstanding.remove(&key);
    }
}

impl Drop for BuildQueue {
    fn drop(&mut self) {
        let pool = &self.scheduler.0.0;
        let mut state = pool.state.lock();
        state.waiting.retain(|task| !Arc::ptr_eq(&task.client, &self.client));
        pool.changed.notify_all();
        // Each running task holds the client, and lets go of it under the lock.
        pool.changed.wait_while(&mut state, |_| Arc::strong_count(&self.client) > 1);
    }
}

struct Client {
    gpu: Gpu,
    done: Box<dyn Fn(FinishedBuild) + Send + Sync>,
}

struct Task {
    client: Arc<Client>,
    request: BuildRequest,
}

impl Task {
    fn finish(self, result: BuildResult, took: Duration) {
        let BuildRequest { desc, priority, .. } = self.request;
        (self.client.done)(FinishedBuild { desc, priority, result, took });
    }
}

#[derive(Default)]
struct PoolState {
    waiting: Vec<Task>,
    /// This has one entry for each build under way.
    running: Vec<Priority>,
    /// A thread serves one priority for life, since it cannot take back the processor time that it has yielded.
    threads: Vec<(Priority, JoinHandle<()>)>,
    is_closed: bool,
}

impl PoolState {
    /// Returns how many builds of this priority are waiting or running.
    fn demand(&self, priority: Priority) -> usize {
        let waiting = self.waiting.iter().map(|task| task.request.priority);
        waiting.chain(self.running.iter().copied()).filter(|other| *other == priority).count()
    }

    fn start_task(&mut self, priority: Priority) -> Option<Task> {
        if priority.waits_for_saves() && self.demand(Priority::Save) > 0 {
            return None;
        }
        let index = self.waiting.iter().position(|task| task.request.priority == priority)?;
        self.running.push(priority);
        Some(self.waiting.remove(index))
    }
}

#[derive(Default)]
struct Pool {
    state: Mutex<PoolState>,
    changed: Condvar,
}

impl Pool {
    /// Starts a thread for one more build, unless one is idle or there are enough. Fails only if there is none at all.
    fn provide_thread(self: &Arc<Self>, state: &mut PoolState, priority: Priority) -> std::io::Result<()> {
        let threads = state.threads.iter().filter(|(served, _)| *served == priority).count();
        if threads > state.demand(priority) || threads >= priority.max_threads() {
            return Ok(());
        }
        let pool = self.clone();
        match crate::stack::spawn("build", move || pool.serve(priority)) {
            Ok(thread) => state.threads.push((priority, thread)),
            Err(error) if threads == 0 => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    fn serve(&self, priority: Priority) {
        let mut thread = BuildThread::new(priority);
        let mut state = self.state.lock();
        while !state.is_closed {
            let Some(task) = state.start_task(priority) else {
                self.changed.wait(&mut state);
                continue;
            };
            let gpu = task.client.gpu.clone();
            let started = Instant::now();
            let result = MutexGuard::unlocked(&mut state, || thread.build(&gpu, &task.request));
            if let Some(index) = state.running.iter().position(|running| *running == priority) {
                state.running.swap_remove(index);
            }
            task.finish(result, started.elapsed());
            self.changed.notify_all();
            // The device is let go of outside the lock, since dropping its last share waits for it.
            MutexGuard::unlocked(&mut state, || {
                thread.tidy(&gpu);
                drop(gpu);
            });
        }
    }
}

/// The threads hold the pool too, so closing it needs an owner that they do not hold.
#[derive(Default)]
struct PoolOwner(Arc<Pool>);

impl Drop for PoolOwner {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.is_closed = true;
        let threads = std::mem::take(&mut state.threads);
        drop(state);
        self.0.changed.notify_all();
        for (_, thread) in threads {
            let _ = thread.join();
        }
    }
}
