//! This module describes and makes textures, samplers and render passes.

use naga::{ImageClass, ImageDimension, ScalarKind};
use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

use super::device::Gpu;
use crate::effect::{Buffer, FilterMode, Keyword, TexelFormat, TextureType, WrapMode};

/// Effects draw into a texture of this format.
pub const SCREEN_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth24PlusStencil8;
pub const SHADOW_FORMAT: TextureFormat = TextureFormat::Depth32Float;

pub fn texture_format(format: TexelFormat) -> TextureFormat {
    wgpu_naga_bridge::map_storage_format_from_naga(format.0)
}

/// A 1D texture is bound as a 2D one.
pub fn view_dimension(ty: TextureType) -> TextureViewDimension {
    match (ty.dimension, ty.arrayed) {
        (ImageDimension::D1 | ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D1 | ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureSpec {
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub dimension: TextureViewDimension,
    pub layers: u32,
    pub mips: bool,
    pub samples: u32,
    pub storage: bool,
}

impl TextureSpec {
    pub fn new(size: [u32; 2], format: TextureFormat) -> Self {
        Self { size, format, dimension: TextureViewDimension::D2, layers: 1, mips: false, samples: 1, storage: false }
    }

    pub fn of_buffer(buffer: &Buffer, size: [u32; 2]) -> Self {
        let dimension = match buffer.layers {
            None => TextureViewDimension::D2,
            Some(_) if buffer.is_volume => TextureViewDimension::D3,
            Some(_) => TextureViewDimension::D2Array,
        };
        let layers = buffer.layers.unwrap_or(1);
        Self { dimension, layers, mips: buffer.mips, ..Self::new(size, texture_format(buffer.format)) }
    }

    /// Returns the smallest texture that can be bound to this type.
    pub fn blank(ty: TextureType) -> Self {
        let format = match ty.class {
            ImageClass::Depth { .. } => SHADOW_FORMAT,
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureFormat::Rgba8Uint,
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => TextureFormat::Rgba8Sint,
            _ => TextureFormat::Rgba8Unorm,
        };
        Self {
            dimension: view_dimension(ty),
            layers: if ty.dimension == ImageDimension::Cube { 6 } else { 1 },
            samples: if ty.class.is_multisampled() { 4 } else { 1 },
            ..Self::new([1, 1], format)
        }
    }

    pub fn levels(&self) -> u32 {
        if self.mips { self.size[0].max(self.size[1]).ilog2() + 1 } else { 1 }
    }
}

pub fn size_of(view: &TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

/// Returns one mip level of one layer, to draw into or to store to.
pub fn part_of(view: &TextureView, level: u32, layer: u32) -> TextureView {
    view.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_mip_level: level,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerSpec {
    pub filter: FilterMode,
    pub wrap: WrapMode,
    pub comparison: bool,
}

pub(super) fn address_mode(wrap: WrapMode) -> wgpu::AddressMode {
    match wrap {
        WrapMode::Repeat => wgpu::AddressMode::Repeat,
        WrapMode::Mirror => wgpu::AddressMode::MirrorRepeat,
        WrapMode::Clamp => wgpu::AddressMode::ClampToEdge,
    }
}

/// Returns how texels are blended within a mipmap, and between two.
fn filter_modes(filter: FilterMode) -> (wgpu::FilterMode, wgpu::MipmapFilterMode) {
    match filter {
        FilterMode::Nearest => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
        FilterMode::Bilinear => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Nearest),
        FilterMode::Linear => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
    }
}

impl Gpu {
    /// Returns a view of all of a new texture.
    pub fn texture(&self, label: &str, spec: &TextureSpec) -> TextureView {
        let is_volume = spec.dimension == TextureViewDimension::D3;
        let mut usage = TextureUsages::TEXTURE_BINDING;
        if !is_volume {
            usage |= self.allowed_usages(spec.format) & TextureUsages::RENDER_ATTACHMENT;
        }
        usage.set(
            TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            spec.samples == 1 && spec.format.has_color_aspect(),
        );
        usage.set(TextureUsages::STORAGE_BINDING, spec.storage);
        let mut layers = spec.layers;
        if self.driver.quirks.cannot_read_multisampled {
            usage.set(TextureUsages::TEXTURE_BINDING, spec.samples == 1);
        }
        if self.driver.quirks.guesses_texture_dimension {
            layers +=
                u32::from(spec.dimension == TextureViewDimension::D2Array && (layers == 1 || layers.is_multiple_of(6)));
            layers *= if spec.dimension == TextureViewDimension::CubeArray { 2 } else { 1 };
        }
        let texture = self.creating().create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: spec.size[0], height: spec.size[1], depth_or_array_layers: layers },
            mip_level_count: spec.levels(),
            sample_count: spec.samples,
            dimension: spec.dimension.compatible_texture_dimension(),
            format: spec.format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(spec.dimension), ..Default::default() })
    }

    pub fn sampler(&self, spec: SamplerSpec) -> wgpu::Sampler {
        let wrap = address_mode(spec.wrap);
        let (filter, mipmap_filter) = filter_modes(spec.filter);
        self.creating().create_sampler(&wgpu::SamplerDescriptor {
            label: Some(spec.filter.word()),
            address_mode_u: wrap,
            address_mode_v: wrap,
            address_mode_w: wrap,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter,
            compare: spec.comparison.then_some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        })
    }
}

/// This says what a render pass draws into, and which of it is cleared first.
#[derive(Default)]
pub struct Attachments<'a> {
    pub colors: &'a [TextureView],
    pub clear: Option<wgpu::Color>,
    pub resolve: Option<&'a TextureView>,
    /// The flag says whether the depth and stencil are cleared first.
    pub depth_stencil: Option<(&'a TextureView, bool)>,
}

impl<'a> Attachments<'a> {
    pub fn cleared(target: &'a TextureView, color: wgpu::Color) -> Self {
        Self { colors: std::slice::from_ref(target), clear: Some(color), ..Self::default() }
    }

    pub fn cleared_depth(target: &'a TextureView) -> Self {
        Self { depth_stencil: Some((target, true)), ..Self::default() }
    }

    pub fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder, label: &str) -> wgpu::RenderPass<'e> {
        fn keep<T>(clear: Option<T>) -> wgpu::Operations<T> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let color = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: self.resolve,
                ops: keep(self.clear),
            })
        };
        let depth_stencil_attachment = self.depth_stencil.map(|(view, clear)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: view.texture().format().has_depth_aspect().then(|| keep(clear.then_some(1.0))),
            stencil_ops: view.texture().format().has_stencil_aspect().then(|| keep(clear.then_some(0))),
        });
        let color_attachments = &self.colors.iter().map(color).collect::<Vec<_>>();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments,
            depth_stencil_attachment,
            ..Default::default()
        })
    }
}
