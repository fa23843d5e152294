//! Loads a plan's files on other threads, and keeps them while they are wanted.

use std::collections::HashMap;
use std::sync::Arc;

use crate::assets::{AssetRequest, NO_FFMPEG, SlotRequest};
use crate::diagnostic::Diagnostic;
use crate::effect::SlotSource;
use crate::gpu::{Assets, Gpu, Loaded};

/// A large image takes much memory while it is decoded.
const LOADS_AT_ONCE: usize = 2;

pub struct FinishedLoad {
    request: AssetRequest,
    result: Result<Loaded, String>,
}

pub enum AssetEvent {
    Loaded(Box<FinishedLoad>),
    /// A video has a new frame to show.
    VideoFrame,
}

/// Everything that a plan loads.
#[derive(Default)]
pub struct PlanAssets {
    pub assets: Assets,
    /// These are the files' warnings, and the errors of files that something else stands in for.
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone)]
enum LoadState {
    Loading,
    Loaded(Box<Loaded>),
    Failed(String),
}

pub struct AssetLoader {
    gpu: Gpu,
    notify: Arc<dyn Fn(AssetEvent) + Send + Sync>,
    cache: HashMap<AssetRequest, LoadState>,
}

impl AssetLoader {
    /// Other threads call `notify`, whose caller hands each finished load to [`Self::take`].
    pub fn new(gpu: Gpu, notify: impl Fn(AssetEvent) + Send + Sync + 'static) -> Self {
        Self { gpu, notify: Arc::new(notify), cache: HashMap::new() }
    }

    pub fn take(&mut self, FinishedLoad { request, result }: FinishedLoad) {
        self.cache.insert(request, result.map(Box::new).map_or_else(LoadState::Failed, LoadState::Loaded));
    }

    pub fn forget_failures(&mut self) {
        self.cache.retain(|_, state| !matches!(state, LoadState::Failed(_)));
    }

    /// Returns the assets if all are loaded, and otherwise starts loading them. A file that the user swapped in and
    /// that fails gives way to the slot's default, as a video without ffmpeg does to a test card.
    pub fn gather(&mut self, orders: &[SlotRequest]) -> Result<Option<PlanAssets>, Diagnostic> {
        let mut gathered = PlanAssets::default();
        let mut used = Vec::new();
        let mut is_complete = true;
        for order in orders {
            let mut next = Some(order.request.clone());
            let mut default = order.unswapped.clone();
            while let Some(request) = next.take() {
                match self.load(&request) {
                    LoadState::Loading => is_complete = false,
                    LoadState::Loaded(loaded) => {
                        gathered.problems.extend(order.warnings(&request, loaded.warnings()));
                        gathered.assets.insert(order.slot.clone(), *loaded);
                    }
                    LoadState::Failed(reason) => {
                        let problem = order.failure(&request, &reason);
                        let test_card = || AssetRequest::new(SlotSource::Builtin("testcard", 1), request.kind, false);
                        next = match default.take() {
                            // A slot whose default is to be empty has nothing more to load.
                            Some(default) => default,
                            None if reason == NO_FFMPEG => Some(test_card()),
                            None => {
                                // This plan ends here, and the next one gets its own try.
                                self.cache.remove(&request);
                                return Err(problem);
                            }
                        };
                        gathered.problems.push(problem);
                    }
                }
                used.push(request);
            }
            if gathered.assets.values().map(Loaded::bytes).sum::<u64>() > self.gpu.limits.memory {
                let reason = "the effect's files are past the limit on GPU memory, which `--max-memory` raises";
                return Err(order.failure(&order.request, reason));
            }
        }
        if !is_complete {
            return Ok(None);
        }
        self.cache.retain(|request, state| matches!(state, LoadState::Loading) || used.contains(request));
        Ok(Some(gathered))
    }

    /// Returns how far `request` has got, and starts it if it is new and there is room.
    fn load(&mut self, request: &AssetRequest) -> LoadState {
        if let Some(state) = self.cache.get(request) {
            return state.clone();
        }
        if self.cache.values().filter(|state| matches!(state, LoadState::Loading)).count() < LOADS_AT_ONCE {
            self.cache.insert(request.clone(), LoadState::Loading);
            let gpu = self.gpu.clone();
            let notify = self.notify.clone();
            let request = request.clone();
            std::thread::spawn(move || {
                let on_frame = notify.clone();
                let result = gpu.load(&request, move || on_frame(AssetEvent::VideoFrame));
                notify(AssetEvent::Loaded(Box::new(FinishedLoad { request, result })));
            });
        }
        LoadState::Loading
    }
}
