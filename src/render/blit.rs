//! Draws one texture into another: to show it, rescale it or convert its colours.
//! The window and PNGs both come through here, so they agree.

use std::collections::HashMap;

use wgpu::{TextureFormat, TextureSampleType, TextureView};

use super::Picture;
use crate::compile::{Fixed, create_render};
use crate::gpu::{Attachments, Gpu};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Blit {
    pub scaled: bool,
    /// Turns a scaled copy upside down.
    pub flipped: bool,
    /// Into the next mip level. With `decode` and `encode`, sRGB is averaged as light.
    pub halved: bool,
    /// Multiplies colours by alpha, as blending needs them.
    pub premultiply: bool,
    pub unpremultiply: bool,
    /// From linear light to sRGB.
    pub encode: bool,
    pub decode: bool,
    /// Clamped and opaque, for an 8-bit target that is not an sRGB one.
    pub shown: bool,
}

impl Blit {
    pub const SCALED: Self = Self {
        scaled: true,
        flipped: false,
        halved: false,
        premultiply: false,
        unpremultiply: false,
        encode: false,
        decode: false,
        shown: false,
    };

    pub fn halving(as_light: bool) -> Self {
        Self { halved: true, encode: as_light, decode: as_light, ..Self::default() }
    }

    pub fn converting(self, from_linear: bool, to_linear: bool) -> Self {
        Self { encode: from_linear && !to_linear, decode: to_linear && !from_linear, ..self }
    }
}

/// A texture's format and count of samples.
type Shape = (TextureFormat, u32);

pub struct Blitter {
    gpu: Gpu,
    pipelines: HashMap<(Blit, Shape, Shape), wgpu::RenderPipeline>,
    groups: Vec<(TextureView, wgpu::BindGroup)>,
}

fn shape_of(texture: &wgpu::Texture) -> Shape {
    (texture.format(), texture.sample_count())
}

impl Blitter {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, pipelines: HashMap::new(), groups: Vec::new() }
    }

    /// Lets go of the textures that it has read.
    pub fn forget(&mut self) {
        self.groups.clear();
    }

    /// Draws `picture` at the top left of `target`, which `pass` draws into.
    pub fn show(&mut self, pass: &mut wgpu::RenderPass, picture: &Picture, target: &wgpu::Texture) {
        let [width, height] = picture.size();
        self.groups.retain(|(source, _)| *source == picture.view);
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        self.draw(pass, Blit { shown: true, encode: picture.linear, ..Blit::default() }, &picture.view, target);
    }

    pub fn copy(&mut self, encoder: &mut wgpu::CommandEncoder, blit: Blit, source: &TextureView, target: &TextureView) {
        self.draw(
            &mut Attachments::cleared(target, wgpu::Color::TRANSPARENT).begin(encoder, "blit"),
            blit,
            source,
            target.texture(),
        );
    }

    fn draw(&mut self, pass: &mut wgpu::RenderPass, blit: Blit, source: &TextureView, target: &wgpu::Texture) {
        let key @ (_, from, to) = (blit, shape_of(source.texture()), shape_of(target));
        let pipeline = self.pipelines.entry(key).or_insert_with(|| create(&self.gpu.device, blit, from, to));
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

fn create(device: &wgpu::Device, blit: Blit, (from, from_samples): Shape, (to, count): Shape) -> wgpu::RenderPipeline {
    let (scalar, sample_type) = match from.sample_type(None, None) {
        Some(kind @ TextureSampleType::Uint) => ("u32", kind),
        Some(kind @ TextureSampleType::Sint) => ("i32", kind),
        _ => ("f32", TextureSampleType::Float { filterable: false }),
    };
    let Blit { scaled, flipped, halved, premultiply, unpremultiply, encode, decode, shown } = blit;
    let multisampled = from_samples > 1;
    let integers = scalar != "f32";
    let texture = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
    let text = format!(
        "alias Source = {texture}<{scalar}>; alias Texel = vec4<{scalar}>;
        const INTEGERS = {integers}; const SCALED = {scaled}; const SHOWN = {shown};
        const HALVED = {halved}; const PREMULTIPLY = {premultiply}; const UNPREMULTIPLY = {unpremultiply};
        const ENCODE = {encode}; const DECODE = {decode}; const FLIPPED = {flipped};\n{}",
        include_str!("blit.wgsl")
    );
    let label = Some("blit");
    let module = device
        .create_shader_module(wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(text.into()) });
    let ty = wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
    let bind_group_layouts =
        &[Some(&device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries }))];
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 });
    let fixed = Fixed {
        targets: vec![Some(to.into())],
        multisample: wgpu::MultisampleState { count, ..Default::default() },
        ..Fixed::default()
    };
    create_render(device, label, Some(&layout), &module, Some(&module), &fixed)
}
