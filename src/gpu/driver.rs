//! This module holds what planning and building must know of a device, all of which it learns from the device alone.

use naga::MemoryDecorations;
use wgpu::{Features, ShaderStages};

use super::quirks::Quirks;
use crate::effect::{Content, Effect, Raster};

/// What a device can do, and what its driver gets wrong.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// The device draws on the processor, so it is slow and competes with our threads. Nothing else follows from
    /// this: what one such driver gets wrong is in `quirks`.
    pub draws_on_cpu: bool,
    pub quirks: Quirks,
    pub filters_float32: bool,
    /// The device has `rgba16unorm` textures that can be filtered and drawn into.
    pub has_unorm16: bool,
    /// Plans include lifted builds.
    pub lifts: bool,
    /// The device can run the interpreter, which needs subgroups and writes a report.
    pub interprets: bool,
    /// These stages can write to a buffer, which the loop guard needs.
    pub guards: ShaderStages,
    /// A shader can ask for depth and stencil to be tested before it runs.
    pub tests_early: bool,
    /// These decorations make a shader see the writes to a buffer that happen while it runs.
    pub uncached: MemoryDecorations,
}

impl Driver {
    /// Plans are made with this when there is no device to ask.
    pub const USUAL: Self = Self {
        draws_on_cpu: false,
        quirks: Quirks::NONE,
        filters_float32: true,
        has_unorm16: true,
        lifts: false,
        interprets: false,
        guards: ShaderStages::all(),
        tests_early: false,
        uncached: MemoryDecorations::empty(),
    };

    /// Describes any device, also a host's. It raises no error that the device's own handler would see.
    pub fn of(device: &wgpu::Device) -> Self {
        let adapter = device.adapter_info();
        let features = device.features();
        let draws_on_cpu = adapter.device_type == wgpu::DeviceType::Cpu;
        let guards = ShaderStages::COMPUTE
            | [ShaderStages::VERTEX, ShaderStages::FRAGMENT]
                .into_iter()
                .filter(|&stage| can_write_storage(device, stage))
                .collect();
        let mut uncached = MemoryDecorations::empty();
        uncached.set(MemoryDecorations::COHERENT, features.contains(Features::MEMORY_DECORATION_COHERENT));
        uncached.set(MemoryDecorations::VOLATILE, features.contains(Features::MEMORY_DECORATION_VOLATILE));
        Self {
            draws_on_cpu,
            quirks: Quirks::of(&adapter),
            filters_float32: features.contains(Features::FLOAT32_FILTERABLE),
            has_unorm16: has_unorm16(device),
            lifts: true,
            interprets: features.contains(Features::SUBGROUP) && guards.contains(ShaderStages::FRAGMENT),
            guards,
            tests_early: features.contains(Features::SHADER_EARLY_DEPTH_TEST),
            uncached,
        }
    }

    /// Returns the features that stopping a running frame needs, on the back end where we can use them.
    pub fn unchecked_features(backend: wgpu::Backend) -> Features {
        match backend {
            wgpu::Backend::Vulkan => Features::MAPPABLE_PRIMARY_BUFFERS,
            _ => Features::empty(),
        }
    }

    /// Returns the screen's sample count. An effect that reads the screen's depth gets 1 where more cannot be read.
    pub fn samples(self, effect: &Effect) -> u32 {
        if self.quirks.cannot_read_multisampled && effect.reads(&Content::SceneDepth) {
            return 1;
        }
        effect.scene.samples.unwrap_or(1)
    }

    pub fn samples_of(self, effect: &Effect, raster: &Raster) -> u32 {
        effect.samples_of(raster).min(self.samples(effect))
    }
}

/// Returns whether wgpu raises no error for `attempt`. Only an adapter lists some abilities, so a device is tried.
fn accepts<T>(device: &wgpu::Device, attempt: impl FnOnce() -> T) -> bool {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    attempt();
    pollster::block_on(scope.pop()).is_none()
}

fn layout_of(device: &wgpu::Device, visibility: ShaderStages, ty: wgpu::BindingType) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("capability test"),
        entries: &[wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }],
    })
}

fn can_write_storage(device: &wgpu::Device, stage: ShaderStages) -> bool {
    let writable = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    accepts(device, || layout_of(device, stage, writable))
}

fn has_unorm16(device: &wgpu::Device) -> bool {
    let needed = Features::TEXTURE_FORMAT_16BIT_NORM | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let bind_filtered_attachment = || {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("capability test"),
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba16Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        let filtered = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("capability test"),
            layout: &layout_of(device, ShaderStages::FRAGMENT, filtered),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }],
        })
    };
    device.features().contains(needed) && accepts(device, bind_filtered_attachment)
}
