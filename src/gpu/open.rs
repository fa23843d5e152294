//! This module makes a [`Gpu`]: from a device that a host lends us, or by opening one of our own.

use std::sync::Arc;

use parking_lot::Mutex;
use wgpu::Features;

use super::device::{Gpu, Opener};
use super::driver::Driver;
use crate::params::Limits;
use crate::{diagnostic, effect};

/// Our own devices get each of these features that their adapter has.
const OPTIONAL_FEATURES: Features = Features::SHADER_F16
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::SUBGROUP)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::SHADER_EARLY_DEPTH_TEST)
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::MEMORY_DECORATION_VOLATILE)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

/// This says why a device could not be opened.
#[derive(Debug)]
pub struct OpenError(String);

impl std::fmt::Display for OpenError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot open the graphics device: {}", self.0)
    }
}

impl std::error::Error for OpenError {}

impl Gpu {
    /// Works on a host's device, whose error and loss callbacks stay the host's.
    pub fn borrow(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let mut gpu = Self::on(device, queue);
        // A host's frames are always drawn in full, at which size a preview would stall them.
        gpu.driver.interprets = false;
        gpu
    }

    fn on(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let offered = device.limits();
        let limits = Limits {
            side: offered.max_texture_dimension_2d.min(Limits::default().side),
            storage_bytes: offered.max_storage_buffer_binding_size,
            workgroups: offered.max_compute_workgroups_per_dimension,
            ..Limits::default()
        };
        Self {
            device: device.clone(),
            queue: queue.clone(),
            driver: Driver::of(device),
            limits,
            queue_turn: Arc::default(),
            opener: None,
            found_opener: Arc::default(),
            loss: Arc::default(),
            created: Arc::default(),
        }
    }

    /// Opens a device with all that effects can use of `adapter`. Its errors are printed.
    pub fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, OpenError> {
        let wanted = OPTIONAL_FEATURES | Driver::unchecked_features(adapter.get_info().backend);
        let features = adapter.features() & wanted;
        let limits = adapter.limits();
        let gpu = Self::request(Opener { instance, adapter }, features, limits)?;
        // A fault that comes back in every frame is printed once.
        let last_text = Mutex::new(String::new());
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            let text = effect::innermost(&error);
            let mut last_text = last_text.lock();
            if *last_text != text {
                diagnostic::say(format_args!("error: {text}"));
                *last_text = text;
            }
        }));
        Ok(gpu)
    }

    /// Opens another device like this one on the same adapter, with a queue of its own.
    pub fn sibling(&self) -> Result<Self, OpenError> {
        if let Some(opener) = &self.opener {
            return Self::open(opener.instance.clone(), opener.adapter.clone());
        }
        let found = self.found_opener.get_or_init(|| self.find_adapter()).clone();
        let opener = found.ok_or_else(|| OpenError("its adapter is gone".into()))?;
        // An instance that keeps strictly to WebGPU reports 0 for this limit, which ours would enforce.
        let mut limits = self.device.limits();
        limits.max_buffers_and_acceleration_structures_per_shader_stage =
            opener.adapter.limits().max_buffers_and_acceleration_structures_per_shader_stage;
        Self::request(opener, self.device.features(), limits)
    }

    /// A host does not hand in its adapter, so the same one is looked up in a new instance.
    fn find_adapter(&self) -> Option<Opener> {
        let wanted = self.device.adapter_info();
        let backends = wanted.backend.into();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(backends));
        let adapter = adapters.into_iter().find(|adapter| adapter.get_info().name == wanted.name)?;
        Some(Opener { instance, adapter })
    }

    fn request(opener: Opener, features: Features, limits: wgpu::Limits) -> Result<Self, OpenError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("shaderlive"),
            required_features: features,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let requested = pollster::block_on(opener.adapter.request_device(&descriptor));
        let (device, queue) = requested.map_err(|error| OpenError(error.to_string()))?;
        // Without a handler, wgpu panics at an error.
        device.on_uncaptured_error(Arc::new(drop));
        let gpu = Self { opener: Some(opener), ..Self::on(&device, &queue) };
        let loss = gpu.loss.clone();
        // The callback can run inside the call that fails, so it only takes a note.
        device.set_device_lost_callback(move |_, reason| _ = loss.lock().get_or_insert(reason));
        Ok(gpu)
    }
}
