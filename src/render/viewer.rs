//! This module draws and measures a texture for the inspector: by channel, magnified, with its faults marked.

use std::collections::HashMap;

use wgpu::{TextureFormat, TextureSampleType, TextureView};

use crate::gpu::{self, Attachments, Gpu};
use crate::probe::UNPAINTED;

/// The loupe has this many texels a side.
pub const LOUPE: usize = 11;
pub const SURVEY_BYTES: usize = 16 * (1 + LOUPE * LOUPE);
pub const VIEW_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// This is `Settings` in viewer.wgsl, which explains the fields.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ViewerSettings {
    pub origin: [f32; 2],
    pub scale: [f32; 2],
    pub pick: [i32; 2],
    pub gain: f32,
    pub channel: u32,
    pub components: u32,
    pub fits_range: u32,
    pub encodes: u32,
    pub marks: u32,
    pub heats: u32,
    pub flips: u32,
    pub padding: [u32; 2],
}

/// This is what `Viewer::measure` found.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub range: Option<[f32; 2]>,
    /// The texels come row by row, and are `None` where there is no value.
    pub loupe: Vec<Option<[f32; 4]>>,
}

impl Survey {
    pub fn read(bytes: &[u8]) -> Self {
        let number = |key: u32| f32::from_bits(if key >> 31 == 1 { key & !(1 << 31) } else { !key });
        let [low, high]: [u32; 2] = bytemuck::pod_read_unaligned(&bytes[..8]);
        let texels = bytes[16..SURVEY_BYTES].chunks(16).map(bytemuck::pod_read_unaligned::<[f32; 4]>);
        Self {
            range: (high != 0).then(|| [number(!low), number(high)]),
            loupe: texels.map(|texel| (texel[0] != UNPAINTED).then_some(texel)).collect(),
        }
    }

    /// Returns the value at the pick itself.
    pub fn color(&self) -> Option<[f32; 4]> {
        *self.loupe.get(LOUPE * LOUPE / 2)?
    }
}

#[derive(Clone)]
struct ViewerPipelines {
    measure: wgpu::ComputePipeline,
    show: wgpu::RenderPipeline,
}

pub struct Viewer {
    gpu: Gpu,
    pub survey: wgpu::Buffer,
    /// The key is the source's scalar type.
    pipelines: HashMap<&'static str, ViewerPipelines>,
}

impl Viewer {
    pub fn new(gpu: Gpu) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_SRC;
        Self { survey: gpu.buffer("survey", SURVEY_BYTES, usage), gpu, pipelines: HashMap::new() }
    }

    pub fn measure(&mut self, encoder: &mut wgpu::CommandEncoder, source: &TextureView, settings: &ViewerSettings) {
        let pipeline = self.pipelines(source).measure;
        let group = self.bind(&pipeline.get_bind_group_layout(0), source, settings, 2);
        let threads = gpu::size_of(source).map(|side| (side.div_ceil(8) * settings.fits_range).max(LOUPE as u32));
        encoder.clear_buffer(&self.survey, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(threads[0].div_ceil(8), threads[1].div_ceil(8), 1);
    }

    /// Where the settings fit the range, that is the range which was last measured.
    pub fn show(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &TextureView,
        target: &TextureView,
        settings: &ViewerSettings,
    ) {
        let pipeline = self.pipelines(source).show;
        let group = self.bind(&pipeline.get_bind_group_layout(0), source, settings, 3);
        let mut pass = Attachments::cleared(target, wgpu::Color::BLACK).begin(encoder, "viewer");
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }

    fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        source: &TextureView,
        settings: &ViewerSettings,
        survey_at: u32,
    ) -> wgpu::BindGroup {
        let buffer = self.gpu.buffer("viewer", size_of::<ViewerSettings>(), wgpu::BufferUsages::UNIFORM);
        self.gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(settings));
        let resources = [
            (0, wgpu::BindingResource::TextureView(source)),
            (1, buffer.as_entire_binding()),
            (survey_at, self.survey.as_entire_binding()),
        ];
        let entries = &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("viewer"), layout, entries })
    }

    fn pipelines(&mut self, source: &TextureView) -> ViewerPipelines {
        let scalar = match source.texture().format().sample_type(None, None) {
            Some(TextureSampleType::Uint) => "u32",
            Some(TextureSampleType::Sint) => "i32",
            _ => "f32",
        };
        let device = &self.gpu.device;
        let label = Some("viewer");
        let create = || {
            let text = format!(
                "alias Source = texture_2d<{scalar}>; const LOUPE = {LOUPE}; const UNPAINTED = {UNPAINTED:e};\n{}",
                include_str!("viewer.wgsl")
            );
            let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label,
                source: wgpu::ShaderSource::Wgsl(text.into()),
            });
            let fixed = crate::pipeline::FixedState { targets: vec![Some(VIEW_FORMAT.into())], ..Default::default() };
            ViewerPipelines {
                measure: crate::pipeline::create_compute(device, label, None, module),
                show: crate::pipeline::create_render(device, label, None, module, Some(module), &fixed),
            }
        };
        self.pipelines.entry(scalar).or_insert_with(create).clone()
    }
}
