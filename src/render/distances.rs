//! Fills `scene_depth` from the depth buffer. It is a compute pass, since not every OpenGL can draw into 32-bit floats.

use wgpu::{BindingResource, BindingType, TextureFormat, TextureView};

use crate::compile::create_compute;
use crate::gpu::{self, Gpu, TextureSpec};
use crate::params::DEPTH_RANGE;

const LABEL: &str = "scene depth";
const FORMAT: TextureFormat = TextureFormat::R32Float;
const WORKGROUP_SIDE: u32 = 8;

pub fn spec(size: [u32; 2]) -> TextureSpec {
    TextureSpec { storage: true, ..TextureSpec::new(size, FORMAT) }
}

#[derive(Default)]
pub struct Distances {
    /// The first is for one sample, and the second for several.
    pipelines: [Option<wgpu::ComputePipeline>; 2],
    /// The bind group of the last depth buffer and target.
    bound: Option<([TextureView; 2], wgpu::BindGroup)>,
}

impl Distances {
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, depth: &TextureView, target: &TextureView) {
        let multisampled = depth.texture().sample_count() > 1;
        let pipeline = self.pipelines[usize::from(multisampled)].get_or_insert_with(|| create(gpu, multisampled));
        let views = [depth.clone(), target.clone()];
        self.bound.take_if(|(known, _)| *known != views);
        let (_, group) = self.bound.get_or_insert_with(|| {
            let aspect = wgpu::TextureAspect::DepthOnly;
            let depth = depth.texture().create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() });
            let resources = [&depth, target].map(BindingResource::TextureView);
            (views, gpu.bind(LABEL, &pipeline.get_bind_group_layout(0), resources))
        });
        let [width, height] = gpu::size_of(target).map(|side| side.div_ceil(WORKGROUP_SIDE));
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(LABEL), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.dispatch_workgroups(width, height, 1);
    }
}

fn create(gpu: &Gpu, multisampled: bool) -> wgpu::ComputePipeline {
    let label = Some(LABEL);
    let [near, far] = DEPTH_RANGE;
    let texture = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
    let code = include_str!("distances.wgsl");
    let text = format!("alias Depth = {texture}<f32>; const NEAR = {near:?}; const FAR = {far:?};\n{code}");
    let source = wgpu::ShaderSource::Wgsl(text.into());
    let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    let view_dimension = wgpu::TextureViewDimension::D2;
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    let types = [
        BindingType::Texture { sample_type, view_dimension, multisampled },
        BindingType::StorageTexture { access: wgpu::StorageTextureAccess::WriteOnly, format: FORMAT, view_dimension },
    ];
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    let group = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let layout = wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], immediate_size: 0 };
    create_compute(&gpu.device, label, Some(&gpu.device.create_pipeline_layout(&layout)), &module)
}
