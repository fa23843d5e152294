//! This module draws one texture into another: to show it, to rescale it or to convert its colours.

use std::collections::HashMap;

use wgpu::{CommandEncoder, TextureFormat, TextureSampleType, TextureView};

use super::host::HostTexture;
use super::picture::Picture;
use super::presentation::{Background, Presentation};
use crate::effect::CanvasShape;
use crate::gpu::{Attachments, Gpu, SCREEN_FORMAT};
use crate::params::Viewport;
use crate::pipeline::{FixedState, create_render};

/// This says what a copy does to the texels. Each field is a constant of blit.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Blit {
    pub scaled: bool,
    /// A scaled copy takes the nearest texel, and blends none.
    pub nearest: bool,
    /// A scaled copy is smaller, and each of its pixels is the mean of the texels that it covers.
    pub averaged: bool,
    /// A scaled copy is turned upside down.
    pub flipped: bool,
    /// The target is the next mip level. With `decode` and `encode`, sRGB is averaged as light.
    pub halved: bool,
    /// Colours are multiplied by alpha, as blending needs them.
    pub premultiply: bool,
    pub unpremultiply: bool,
    /// Linear light becomes sRGB.
    pub encode: bool,
    pub decode: bool,
    /// Alpha becomes 1.
    pub opaque: bool,
    /// Colours are clamped and made opaque, for a target that holds sRGB numbers as whole steps.
    pub shown: bool,
    /// The colours are laid over this by their alpha.
    pub background: Option<Background>,
}

impl Blit {
    pub const SCALED: Self = Self {
        scaled: true,
        nearest: false,
        averaged: false,
        flipped: false,
        halved: false,
        premultiply: false,
        unpremultiply: false,
        encode: false,
        decode: false,
        opaque: false,
        shown: false,
        background: None,
    };

    pub fn halving(as_light: bool) -> Self {
        Self { halved: true, encode: as_light, decode: as_light, ..Self::default() }
    }

    pub fn converting(self, from_linear: bool, to_linear: bool) -> Self {
        Self { encode: from_linear && !to_linear, decode: to_linear && !from_linear, ..self }
    }

    /// Returns the last step of a frame, which leaves an opaque picture.
    fn showing(from_linear: bool, to_linear: bool) -> Self {
        Self { opaque: to_linear, shown: !to_linear, ..Self::default() }.converting(from_linear, to_linear)
    }

    /// Returns the same copy, from a picture of this size into a viewport.
    fn stretching(self, picture: [u32; 2], viewport: Viewport, is_pixelated: bool) -> Self {
        let averaged = picture[0] > viewport.size[0] || picture[1] > viewport.size[1];
        let nearest = !averaged && (is_pixelated || picture == viewport.size);
        Self { scaled: true, nearest, averaged, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    blit: Blit,
    source_type: TextureSampleType,
    is_source_multisampled: bool,
    target_format: TextureFormat,
    target_samples: u32,
}

impl PipelineKey {
    const FLOATS: TextureSampleType = TextureSampleType::Float { filterable: false };

    fn new(blit: Blit, source: &wgpu::Texture, target: &wgpu::Texture) -> Self {
        let source_type = match source.format().sample_type(None, None) {
            Some(integers @ (TextureSampleType::Uint | TextureSampleType::Sint)) => integers,
            _ => Self::FLOATS,
        };
        Self {
            blit,
            source_type,
            is_source_multisampled: source.sample_count() > 1,
            target_format: target.format(),
            target_samples: target.sample_count(),
        }
    }

    fn of_floats(blit: Blit, target_format: TextureFormat) -> Self {
        Self { blit, source_type: Self::FLOATS, is_source_multisampled: false, target_format, target_samples: 1 }
    }
}

#[derive(Clone)]
pub struct Blitter {
    gpu: Gpu,
    pipelines: HashMap<PipelineKey, wgpu::RenderPipeline>,
    /// Each source that has been read has its bind group here.
    groups: Vec<(TextureView, wgpu::BindGroup)>,
}

impl Blitter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, pipelines: HashMap::new(), groups: Vec::new() }
    }

    /// Builds the pipelines that most hosts need.
    pub fn build_usual_pipelines(&mut self) {
        use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let plain = Blit::default();
        let into_screen =
            [plain, plain.converting(true, false), plain.converting(false, true), Blit::SCALED, Blit::halving(false)];
        let mut keys = Vec::from(into_screen.map(|blit| PipelineKey::of_floats(blit, SCREEN_FORMAT)));
        keys.push(PipelineKey { target_samples: 4, ..PipelineKey::of_floats(plain, SCREEN_FORMAT) });
        for format in [Bgra8UnormSrgb, Bgra8Unorm, Rgba8UnormSrgb, Rgba8Unorm, SCREEN_FORMAT] {
            let to_linear = format.is_srgb() || format == SCREEN_FORMAT;
            for from_linear in [false, true] {
                keys.push(PipelineKey::of_floats(Blit::showing(from_linear, to_linear), format));
            }
        }
        self.pipelines.extend(keys.into_iter().map(|key| (key, create_pipeline(&self.gpu.device, key))));
    }

    /// Lets go of the textures that it has read.
    pub fn forget(&mut self) {
        self.groups.clear();
    }

    /// Builds the pipelines that [`Self::show`] needs for this format, so that the first soft frame does not wait.
    pub fn build_window_pipelines(&mut self, format: TextureFormat) {
        for from_linear in [false, true] {
            let key = PipelineKey::of_floats(Blit { scaled: true, ..Blit::showing(from_linear, false) }, format);
            self.pipelines.insert(key, create_pipeline(&self.gpu.device, key));
        }
    }

    /// `pass` draws into `target`, which holds sRGB numbers.
    pub fn show(&mut self, pass: &mut wgpu::RenderPass, presentation: Presentation, target: &wgpu::Texture) {
        let Presentation { picture, viewport, is_pixelated, background, compared } = presentation;
        // Two screens take turns on each side of a wipe, and any older picture can be let go.
        self.groups.drain(..self.groups.len().saturating_sub(if compared.is_some() { 4 } else { 2 }));
        set_viewport(pass, viewport);
        let Viewport { origin: [left, top], size: [width, height] } = viewport;
        let (other, split) = compared.unwrap_or((picture, 0));
        for (picture, columns) in [(other, 0..split), (picture, split..width)] {
            if !columns.is_empty() {
                let unpremultiply = picture.premultiplied && background.is_some();
                let blit = Blit { background, unpremultiply, ..Blit::showing(picture.linear, false) };
                pass.set_scissor_rect(left + columns.start, top, columns.end - columns.start, height);
                self.draw(pass, blit.stretching(picture.size(), viewport, is_pixelated), &picture.view, target);
            }
        }
    }

    /// Fills a host's `target` with `picture`, and with black bars where that has a `shape` of its own.
    pub fn show_to_host(
        &mut self,
        encoder: &mut CommandEncoder,
        picture: &Picture,
        shape: CanvasShape,
        target: &HostTexture,
    ) {
        let blit = Blit::showing(picture.linear, target.is_linear());
        if shape == CanvasShape::Free {
            let scaled = !target.has_size(picture.size());
            return self.copy(encoder, Blit { scaled, ..blit }, &picture.view, &target.view);
        }
        let viewport = shape.letterbox(picture.size(), target.size());
        let mut pass = Attachments::cleared(&target.view, wgpu::Color::BLACK).begin(encoder, "blit");
        set_viewport(&mut pass, viewport);
        let blit = blit.stretching(picture.size(), viewport, shape.is_pixelated());
        self.draw(&mut pass, blit, &picture.view, target.view.texture());
    }

    pub fn copy(&mut self, encoder: &mut CommandEncoder, blit: Blit, source: &TextureView, target: &TextureView) {
        let mut pass = Attachments::cleared(target, wgpu::Color::TRANSPARENT).begin(encoder, "blit");
        self.draw(&mut pass, blit, source, target.texture());
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass, blit: Blit, source: &TextureView, target: &wgpu::Texture) {
        let key = PipelineKey::new(blit, source.texture(), target);
        let pipeline = self.pipelines.entry(key).or_insert_with(|| create_pipeline(&self.gpu.device, key));
        let index = self.groups.iter().position(|(known, _)| known == source).unwrap_or_else(|| {
            let group =
                self.gpu.bind("blit", &pipeline.get_bind_group_layout(0), [wgpu::BindingResource::TextureView(source)]);
            self.groups.push((source.clone(), group));
            self.groups.len() - 1
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.groups[index].1, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn set_viewport(pass: &mut wgpu::RenderPass, Viewport { origin: [left, top], size: [width, height] }: Viewport) {
    pass.set_viewport(left as f32, top as f32, width as f32, height as f32, 0.0, 1.0);
}

fn create_pipeline(device: &wgpu::Device, key: PipelineKey) -> wgpu::RenderPipeline {
    let scalar = match key.source_type {
        TextureSampleType::Uint => "u32",
        TextureSampleType::Sint => "i32",
        _ => "f32",
    };
    let Blit { scaled, flipped, halved, premultiply, unpremultiply, encode, decode, opaque, shown, .. } = key.blit;
    let Blit { nearest, averaged, background, .. } = key.blit;
    let has_background = background.is_some();
    let chequer = background == Some(Background::Chequer);
    let multisampled = key.is_source_multisampled;
    let integers = key.source_type != PipelineKey::FLOATS;
    let bytes = matches!(
        key.target_format,
        wgpu::TextureFormat::R8Unorm | wgpu::TextureFormat::Rg8Unorm | wgpu::TextureFormat::Rgba8Unorm
    );
    let texture = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
    let text = format!(
        "alias Source = {texture}<{scalar}>; alias Texel = vec4<{scalar}>;
        const INTEGERS = {integers}; const SCALED = {scaled}; const SHOWN = {shown}; const OPAQUE = {opaque};
        const HALVED = {halved}; const PREMULTIPLY = {premultiply}; const UNPREMULTIPLY = {unpremultiply};
        const ENCODE = {encode}; const DECODE = {decode}; const FLIPPED = {flipped}; const NEAREST = {nearest};
        const AVERAGED = {averaged}; const HAS_BACKGROUND = {has_background}; const CHEQUER = {chequer};
        const BYTES = {bytes};\n{}",
        concat!(include_str!("cover.wgsl"), include_str!("blit.wgsl"))
    );
    let label = Some("blit");
    let module = device
        .create_shader_module(wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(text.into()) });
    let view_dimension = wgpu::TextureViewDimension::D2;
    let ty = wgpu::BindingType::Texture { sample_type: key.source_type, view_dimension, multisampled };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let bind_group_layouts =
        &[Some(&device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries }))];
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 });
    let fixed = FixedState {
        targets: vec![Some(key.target_format.into())],
        multisample: wgpu::MultisampleState { count: key.target_samples, ..Default::default() },
        ..FixedState::default()
    };
    create_render(device, label, Some(&layout), &module, Some(&module), &fixed)
}
