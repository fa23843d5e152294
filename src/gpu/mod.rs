//! The adapter, the device, and what they can do.

mod texture;
mod upload;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};

use parking_lot::Mutex;
pub use texture::{
    Attachments, DEPTH_FORMAT, SCREEN_FORMAT, SHADOW_FORMAT, SamplerSpec, TextureSpec, part_of, size_of, texture_format,
};
pub use upload::{Assets, Loaded, preview_level};

use crate::params::Limits;
use crate::{diagnostic, effect};

/// Used where the adapter has them.
const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::SHADER_F16
    .union(wgpu::Features::FLOAT32_FILTERABLE)
    .union(wgpu::Features::FLOAT32_BLENDABLE)
    .union(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// What a plan must know of the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Driver {
    /// Whether it draws on the processor. Those compile at a pipeline's first draw.
    pub software: bool,
    pub filters_float32: bool,
}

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
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub driver: Driver,
    pub limits: Limits,
    /// Held to submit from another thread than the frames', and to configure a surface, which fails if that happens meanwhile.
    pub queue_turn: Arc<Mutex<()>>,
    created: Arc<AtomicU64>,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    }

    pub fn headless() -> Result<Self> {
        Self::new(&Self::instance(), None)
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options =
            wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .context("found no graphics adapter; on Linux, install a Vulkan driver such as mesa-vulkan-drivers")?;
        Self::on(adapter)
    }

    /// Another device on the same adapter, with a queue of its own.
    pub fn sibling(&self) -> Result<Self> {
        Self::on(self.adapter.clone())
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("shaderlive"),
            required_features: adapter.features() & OPTIONAL_FEATURES,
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
        let (software, offered) = (adapter.get_info().device_type == wgpu::DeviceType::Cpu, device.limits());
        let driver =
            Driver { software, filters_float32: device.features().contains(wgpu::Features::FLOAT32_FILTERABLE) };
        let limits = Limits {
            side: offered.max_texture_dimension_2d.min(Limits::default().side),
            storage_bytes: offered.max_storage_buffer_binding_size,
            workgroups: offered.max_compute_workgroups_per_dimension,
            ..Limits::default()
        };
        Ok(Self { adapter, device, queue, driver, limits, queue_turn: Arc::default(), created: Arc::default() })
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
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(result), |error| Err(effect::innermost(error)))
    }

    /// Waits for all submitted work.
    pub fn wait(&self) -> Result<(), String> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|error| error.to_string())
    }

    /// Waits for a buffer that was copied into, and looks at its bytes.
    pub fn read<T>(&self, buffer: &wgpu::Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        // A failure to map shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        let result = look(&buffer.get_mapped_range(..).map_err(|error| error.to_string())?);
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
