//! The adapter, the device, and what they can do.

mod choice;
mod driver;
mod quirks;
mod texture;
mod unchecked;
mod upload;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};

use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

pub use choice::Choice;
pub use driver::Driver;
pub use quirks::Quirks;
pub use texture::{
    Attachments, DEPTH_FORMAT, SCREEN_FORMAT, SHADOW_FORMAT, SamplerSpec, TextureSpec, part_of, size_of,
    texture_format, view_dimension,
};
pub use unchecked::SharedWords;
pub use upload::{Assets, Loaded, preview_level};

use crate::params::Limits;
use crate::{diagnostic, effect};

/// Used where the adapter has them.
const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::SHADER_F16
    .union(wgpu::Features::FLOAT32_FILTERABLE)
    .union(wgpu::Features::FLOAT32_BLENDABLE)
    .union(wgpu::Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(wgpu::Features::BGRA8UNORM_STORAGE)
    .union(wgpu::Features::TIMESTAMP_QUERY)
    .union(wgpu::Features::VERTEX_WRITABLE_STORAGE)
    .union(wgpu::Features::SHADER_EARLY_DEPTH_TEST)
    .union(wgpu::Features::MEMORY_DECORATION_COHERENT)
    .union(wgpu::Features::MEMORY_DECORATION_VOLATILE)
    .union(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// The rounds that one pixel, vertex or thread may loop for.
const LOOP_BUDGET: u32 = 1_000_000;

/// Something to bind.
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

#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub driver: Driver,
    pub limits: Limits,
    /// Held to submit from another thread than the frames', and to configure a surface, which fails if that happens meanwhile.
    pub queue_turn: Arc<ReentrantMutex<()>>,
    /// Why the device was lost, once it is.
    loss: Arc<Mutex<Option<String>>>,
    created: Arc<AtomicU64>,
}

impl Gpu {
    /// On the best adapter.
    pub fn headless() -> Result<Self> {
        Choice::default().headless()
    }

    /// Another device on the same adapter, with a queue of its own.
    pub fn sibling(&self) -> Result<Self> {
        Self::on(self.instance.clone(), self.adapter.clone())
    }

    /// For long work on another thread, under the same limits. OpenGL's devices would all share one lock anyway.
    pub fn aside(&self) -> Result<Self> {
        if self.driver.quirks.single_threaded {
            Ok(self.clone())
        } else {
            Ok(Self { limits: self.limits, ..self.sibling()? })
        }
    }

    fn on(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let wanted = OPTIONAL_FEATURES | Driver::unchecked_features(adapter.get_info().backend);
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("shaderlive"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("cannot open the graphics device")?;
        // wgpu would panic. A fault that comes back every frame is said once.
        let last = Mutex::new(String::new());
        device.on_uncaptured_error(Arc::new(move |error| {
            let text = effect::innermost(&error);
            let mut last = last.lock();
            if *last != text {
                diagnostic::say(format_args!("error: {text}"));
                *last = text;
            }
        }));
        let loss = Arc::<Mutex<Option<String>>>::default();
        let noted = loss.clone();
        // It can run inside the call that fails, so it does no more than this.
        device.set_device_lost_callback(move |_, reason| _ = noted.lock().get_or_insert(reason));
        let (driver, offered) = (Driver::of(&device), device.limits());
        let limits = Limits {
            side: offered.max_texture_dimension_2d.min(Limits::default().side),
            storage_bytes: offered.max_storage_buffer_binding_size,
            workgroups: offered.max_compute_workgroups_per_dimension,
            ..Limits::default()
        };
        Ok(Self {
            instance,
            loss,
            adapter,
            device,
            queue,
            driver,
            limits,
            queue_turn: Arc::default(),
            created: Arc::default(),
        })
    }

    pub fn loss(&self) -> Option<String> {
        self.loss.lock().clone()
    }

    /// Gives the device up, and with it all its memory. This is the only sound way to destroy it.
    pub fn abandon(&self, reason: &str) {
        self.loss.lock().get_or_insert(reason.into());
        self.device.destroy();
    }

    pub fn loop_budget(&self) -> u32 {
        self.limits.loop_rounds.or(self.driver.quirks.largest_loop_budget()).unwrap_or(LOOP_BUDGET)
    }

    /// To hold while using a driver that [serves one thread at a time](Quirks::single_threaded).
    pub fn turn(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.driver.quirks.single_threaded.then(|| self.queue_turn.lock())
    }

    /// The same device, with a count of its own for [`Self::resources_created`].
    pub fn counting_afresh(self) -> Self {
        Self { created: Arc::default(), ..self }
    }

    /// How many buffers, textures, samplers and bind groups have been made through this.
    pub fn resources_created(&self) -> u64 {
        self.created.load(Ordering::Relaxed)
    }

    /// The device, to make one resource with.
    fn creating(&self) -> &wgpu::Device {
        self.created.fetch_add(1, Ordering::Relaxed);
        &self.device
    }

    /// What an effect may use here.
    pub fn capabilities(&self) -> naga::valid::Capabilities {
        let downlevel = self.adapter.get_downlevel_capabilities().flags;
        wgpu_naga_bridge::features_to_naga_capabilities(self.device.features(), downlevel)
            & effect::portable_capabilities()
    }

    /// Runs `work`, and returns the first error that wgpu raises on this thread meanwhile.
    pub fn catch<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        let filters = [wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let (_turn, result) = (self.turn(), work());
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        self.ensure_alive()?;
        errors.first().map_or(Ok(result), |error| match error {
            wgpu::Error::OutOfMemory { .. } => Err("it is out of memory".into()),
            _ => Err(effect::innermost(error)),
        })
    }

    /// A loss raises no error in wgpu.
    fn ensure_alive(&self) -> Result<(), String> {
        self.loss().map_or(Ok(()), |reason| Err(format!("the device was lost: {reason}")))
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<(), String> {
        self.wait_for(None)
    }

    /// Waits for one submission and those before it, or for `None`, all.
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
    pub fn read<T>(&self, buffer: &wgpu::Buffer, user_values: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        // A failure to map shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        let result = user_values(&buffer.get_mapped_range(..).map_err(|error| error.to_string())?);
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
