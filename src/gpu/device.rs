//! This module owns the handle to a device, and the calls on it that catch errors and count resources.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

use super::driver::Driver;
use crate::effect;
use crate::params::Limits;
use crate::rewrite::guard::MAX_LOOP_BUDGET;

/// One pixel, vertex or thread may loop for this many iterations.
const LOOP_BUDGET: u32 = 1_000_000;

/// This is one resource of a bind group.
#[derive(Clone, PartialEq)]
pub enum Bound {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Bound {
    pub fn resource(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

/// These are the instance and the adapter that one of our own devices was opened with.
#[derive(Clone)]
pub struct Opener {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
}

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub driver: Driver,
    pub limits: Limits,
    /// Configuring a surface fails if another thread submits meanwhile, so both hold this lock.
    pub queue_turn: Arc<ReentrantMutex<()>>,
    /// A host's device has none.
    pub(super) opener: Option<Opener>,
    /// The adapter of a host's device is looked up once, when a second device is first needed.
    pub(super) found_opener: Arc<OnceLock<Option<Opener>>>,
    /// This holds the driver's reason once the device is lost. It stays empty for a host's device.
    pub(super) loss: Arc<Mutex<Option<String>>>,
    pub(super) created: Arc<AtomicU64>,
}

impl Gpu {
    /// Returns whether the device is a host's. We never submit to such a device, wait for it or hear of its loss.
    pub fn is_borrowed(&self) -> bool {
        self.opener.is_none()
    }

    pub fn opener(&self) -> Option<&Opener> {
        self.opener.as_ref()
    }

    /// A host's device is taken to be a full one. Where it is not, wgpu refuses the pipeline, which is reported.
    fn downlevel_flags(&self) -> wgpu::DownlevelFlags {
        match &self.opener {
            Some(opener) => opener.adapter.get_downlevel_capabilities().flags,
            None => wgpu::DownlevelFlags::compliant(),
        }
    }

    pub fn allowed_usages(&self, format: wgpu::TextureFormat) -> wgpu::TextureUsages {
        match &self.opener {
            Some(opener) => opener.adapter.get_texture_format_features(format).allowed_usages,
            None => format.guaranteed_format_features(self.device.features()).allowed_usages,
        }
    }

    pub fn loss(&self) -> Option<String> {
        self.loss.lock().clone()
    }

    /// Gives the device up, and with it all its memory.
    pub fn abandon(&self, reason: &str) {
        self.loss.lock().get_or_insert(reason.into());
        self.device.destroy();
    }

    pub fn loop_budget(&self) -> u32 {
        let usual = self.driver.quirks.largest_loop_budget().unwrap_or(LOOP_BUDGET);
        self.limits.loop_rounds.unwrap_or(usual).min(MAX_LOOP_BUDGET)
    }

    /// Returns the lock to hold while using a driver that serves one thread at a time.
    pub fn turn(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.driver.quirks.single_threaded.then(|| self.queue_turn.lock())
    }

    /// Returns the same device, with a count of its own for [`Self::resources_created`].
    pub fn counting_afresh(self) -> Self {
        Self { created: Arc::default(), ..self }
    }

    /// Returns how many buffers, textures, samplers and bind groups have been made through this.
    pub fn resources_created(&self) -> u64 {
        self.created.load(Ordering::Relaxed)
    }

    /// Counts one new resource, and returns the device to make it with.
    pub(super) fn creating(&self) -> &wgpu::Device {
        self.created.fetch_add(1, Ordering::Relaxed);
        &self.device
    }

    /// Returns what an effect may use on this device.
    pub fn capabilities(&self) -> naga::valid::Capabilities {
        wgpu_naga_bridge::features_to_naga_capabilities(self.device.features(), self.downlevel_flags())
            & effect::portable_capabilities()
    }

    /// Runs `work`, and returns the first error that wgpu raises on this thread meanwhile.
    pub fn catch<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        let filters = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let _turn = self.turn();
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.ensure_alive()?;
        errors.first().map_or(Ok(result), |error| match error {
            wgpu::Error::OutOfMemory { .. } => Err("it is out of memory".into()),
            _ => Err(effect::innermost(error)),
        })
    }

    /// A lost device raises no error in wgpu, so this asks for one.
    fn ensure_alive(&self) -> Result<(), String> {
        self.loss().map_or(Ok(()), |reason| Err(format!("the device was lost: {reason}")))
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<(), String> {
        self.wait_for(None)
    }

    /// Waits for one submission and those before it, or for `None`, all. There is no timeout, since wgpu 30 panics if
    /// one runs out while another thread polls or submits.
    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), String> {
        self.ensure_alive()?;
        let _turn = self.turn();
        // wgpu panics if the driver reports a loss meanwhile.
        let polled =
            crate::stack::catch_panic(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        self.ensure_alive()?;
        polled?.map(drop).map_err(|error| error.to_string())
    }

    /// Waits for a buffer that was copied into, and looks at its bytes.
    pub fn read<T>(&self, buffer: &wgpu::Buffer, inspect: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        // A failure to map shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        let result = inspect(&buffer.get_mapped_range(..).map_err(|error| error.to_string())?);
        buffer.unmap();
        Ok(result)
    }

    pub fn buffer(&self, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.creating().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Binds `resources` in order, from binding 0.
    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.creating().create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}
