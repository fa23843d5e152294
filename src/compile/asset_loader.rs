//! Loads a plan's files on other threads, and keeps them while they are wanted.

use std::collections::HashMap;
use std::sync::Arc;

use crate::assets::{NO_FFMPEG, Order, Request};
use crate::diagnostic::Diagnostic;
use crate::effect::Origin;
use crate::gpu::{Assets, Gpu, Loaded};

/// A large image takes much memory while it is decoded.
const LOADS_AT_ONCE: usize = 2;

pub enum Delivery {
    Loaded(Request, Box<Result<Loaded, String>>),
    /// A video has a new frame to show.
    Frame,
}

pub struct AssetLoader {
    gpu: Gpu,
    deliver: Arc<dyn Fn(Delivery) + Send + Sync>,
    /// `None` while it loads.
    cache: HashMap<Request, Option<Result<Loaded, String>>>,
}

impl AssetLoader {
    /// `deliver` is called on other threads; hand what is loaded to [`Self::receive`].
    pub fn new(gpu: Gpu, deliver: impl Fn(Delivery) + Send + Sync + 'static) -> Self {
        Self { gpu, deliver: Arc::new(deliver), cache: HashMap::new() }
    }

    pub fn receive(&mut self, request: Request, result: Result<Loaded, String>) {
        self.cache.insert(request, Some(result));
    }

    /// The assets, if all are in; otherwise starts loading them. A file that the user swapped in and that fails
    /// gives way to the slot's default, as a video without ffmpeg does to a test card: those errors come with the
    /// assets, as do the files' warnings.
    pub fn gather(&mut self, orders: &[Order]) -> Result<Option<(Assets, Vec<Diagnostic>)>, Diagnostic> {
        let (mut assets, mut problems, mut used) = (Assets::new(), Vec::new(), Vec::new());
        let mut complete = true;
        for order in orders {
            let (mut request, mut unswapped) = (Some(order.request.clone()), order.unswapped.clone());
            while let Some(current) = request.take() {
                match self.poll(&current) {
                    None => complete = false,
                    Some(Ok(loaded)) => {
                        problems.extend(order.warnings(&current, loaded.warnings()));
                        assets.insert(order.slot.clone(), loaded);
                    }
                    Some(Err(reason)) => {
                        let problem = order.failure(&current, &reason);
                        let test_card = (reason == NO_FFMPEG)
                            .then(|| Some(Request::new(Origin::Builtin("testcard", 1), current.kind, false)));
                        request = unswapped.take().or(test_card).ok_or(problem.clone())?;
                        problems.push(problem);
                    }
                }
                used.push(current);
            }
            if assets.values().map(Loaded::bytes).sum::<u64>() > self.gpu.limits.memory {
                return Err(order.failure(
                    &order.request,
                    "the effect's files are past the limit on GPU memory, which `--max-memory` raises",
                ));
            }
        }
        self.cache.retain(|request, state| !complete || state.is_none() || used.contains(request));
        Ok(complete.then_some((assets, problems)))
    }

    fn poll(&mut self, request: &Request) -> Option<Result<Loaded, String>> {
        if !self.cache.contains_key(request)
            && self.cache.values().filter(|state| state.is_none()).count() < LOADS_AT_ONCE
        {
            self.cache.insert(request.clone(), None);
            let (gpu, deliver, request) = (self.gpu.clone(), self.deliver.clone(), request.clone());
            std::thread::spawn(move || {
                let on_frame = deliver.clone();
                let result = gpu.load(&request, move || on_frame(Delivery::Frame));
                deliver(Delivery::Loaded(request, Box::new(result)));
            });
        }
        self.cache.get(request)?.clone()
    }
}
