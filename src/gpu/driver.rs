//! What planning and building must know of a device.

use naga::MemoryDecorations;
use wgpu::{DownlevelFlags, Features, ShaderStages};

use crate::effect::{Content, Effect, Raster};

#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// Whether it draws on the processor. Those compile at a pipeline's first draw.
    pub software: bool,
    /// OpenGL serves one thread at a time, and wgpu panics on a thread that has waited 6 s for it.
    pub takes_turns: bool,
    /// Whether shaders reach it as GLSL.
    pub reads_glsl: bool,
    /// Whether a multisampled depth buffer can be read, which wgpu cannot do on OpenGL.
    pub reads_samples: bool,
    pub filters_float32: bool,
    /// Whether it has `rgba16unorm` textures that can be filtered and drawn into.
    pub has_unorm16: bool,
    /// Whether lifted builds are planned.
    pub lifts: bool,
    /// Whether drafts can be built, and are quicker to.
    pub drafts: bool,
    /// The stages that can write to a buffer, which the loop guard needs.
    pub guards: ShaderStages,
    /// Whether a shader can ask for depth and stencil to be tested before it runs.
    pub tests_early: bool,
    /// What makes a shader see writes to a buffer while it runs.
    pub uncached: MemoryDecorations,
}

impl Driver {
    /// To plan with when there is no device to ask.
    pub const USUAL: Self = Self {
        software: false,
        takes_turns: false,
        reads_glsl: false,
        reads_samples: true,
        filters_float32: true,
        has_unorm16: true,
        lifts: false,
        drafts: false,
        guards: ShaderStages::all(),
        tests_early: false,
        uncached: MemoryDecorations::empty(),
    };

    /// The samples of the screen's depth. An effect that reads that gets one, where more could not be read.
    pub fn samples(self, effect: &Effect) -> u32 {
        effect.scene.samples.filter(|_| self.reads_samples || !effect.reads(&Content::SceneDepth)).unwrap_or(1)
    }

    pub fn samples_of(self, effect: &Effect, raster: &Raster) -> u32 {
        effect.samples_of(raster).min(self.samples(effect))
    }

    pub(super) fn of(adapter: &wgpu::Adapter, features: Features) -> Self {
        let (info, downlevel) = (adapter.get_info(), adapter.get_downlevel_capabilities().flags);
        let software = info.device_type == wgpu::DeviceType::Cpu;
        let (mut guards, mut uncached) = (ShaderStages::COMPUTE, MemoryDecorations::empty());
        guards.set(ShaderStages::VERTEX, features.contains(Features::VERTEX_WRITABLE_STORAGE));
        guards.set(ShaderStages::FRAGMENT, downlevel.contains(DownlevelFlags::FRAGMENT_WRITABLE_STORAGE));
        uncached.set(MemoryDecorations::COHERENT, features.contains(Features::MEMORY_DECORATION_COHERENT));
        uncached.set(MemoryDecorations::VOLATILE, features.contains(Features::MEMORY_DECORATION_VOLATILE));
        Self {
            software,
            takes_turns: info.backend == wgpu::Backend::Gl,
            reads_glsl: info.backend == wgpu::Backend::Gl,
            reads_samples: info.backend != wgpu::Backend::Gl,
            filters_float32: features.contains(Features::FLOAT32_FILTERABLE),
            has_unorm16: has_unorm16(adapter, features),
            lifts: true,
            drafts: !software
                && features.contains(Features::PASSTHROUGH_SHADERS)
                && guards.contains(ShaderStages::VERTEX_FRAGMENT),
            guards,
            tests_early: features.contains(Features::SHADER_EARLY_DEPTH_TEST),
            uncached,
        }
    }
}

fn has_unorm16(adapter: &wgpu::Adapter, features: Features) -> bool {
    let offered = adapter.get_texture_format_features(wgpu::TextureFormat::Rgba16Unorm);
    features.contains(Features::TEXTURE_FORMAT_16BIT_NORM | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && offered.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        && offered.flags.contains(wgpu::TextureFormatFeatureFlags::FILTERABLE)
}
