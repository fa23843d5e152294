//! This module reads depth buffers. It fills `scene_depth`, and copies a host's depth into the screen's.

use std::collections::HashMap;

use wgpu::{BindingResource, BindingType, CommandEncoder, ShaderStages, TextureFormat, TextureView};

use super::host_camera::DepthMapping;
use crate::gpu::{self, Attachments, DEPTH_FORMAT, Gpu, TextureSpec};
use crate::pipeline::{FixedState, create_compute, create_render};

const LABEL: &str = "scene depth";
const DISTANCES_FORMAT: TextureFormat = TextureFormat::R32Float;
const WORKGROUP_SIDE: u32 = 8;

pub fn distances_spec(size: [u32; 2]) -> TextureSpec {
    TextureSpec { storage: true, ..TextureSpec::new(size, DISTANCES_FORMAT) }
}

/// This is a depth buffer, with what its values mean.
#[derive(Clone, PartialEq)]
pub struct DepthSource {
    pub view: TextureView,
    pub mapping: DepthMapping,
}

impl DepthSource {
    fn is_multisampled(&self) -> bool {
        self.view.texture().sample_count() > 1
    }

    fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, distances: Option<&TextureView>) -> wgpu::BindGroup {
        let depth = self
            .view
            .texture()
            .create_view(&wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() });
        // The buffer is never written again, since frames that read it may still wait to be submitted.
        let mapping = gpu.buffer(LABEL, size_of::<DepthMapping>(), wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&mapping, 0, bytemuck::bytes_of(&self.mapping));
        let resources = [BindingResource::TextureView(&depth), mapping.as_entire_binding()];
        gpu.bind(LABEL, layout, resources.into_iter().chain(distances.map(BindingResource::TextureView)))
    }
}

#[derive(Clone)]
struct BoundDepth {
    source: DepthSource,
    target: TextureView,
    group: wgpu::BindGroup,
}

#[derive(Clone)]
pub struct DepthReader {
    gpu: Gpu,
    /// The key says whether the source is multisampled.
    distance_pipelines: HashMap<bool, wgpu::ComputePipeline>,
    /// The key says whether the source is multisampled, and how many samples the target has.
    copy_pipelines: HashMap<(bool, u32), wgpu::RenderPipeline>,
    /// A frame reads the host's depth, the screen's, or both, so the last few bind groups are kept.
    bound: Vec<BoundDepth>,
}

impl DepthReader {
    const GROUPS_KEPT: usize = 3;

    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, distance_pipelines: HashMap::new(), copy_pipelines: HashMap::new(), bound: Vec::new() }
    }

    /// Builds the pipelines that most hosts need.
    pub fn build_usual_pipelines(&mut self) {
        self.distance_pipeline(false);
        self.copy_pipeline(false, 1);
        self.copy_pipeline(false, 4);
    }

    /// This is a compute pass, since not every OpenGL can draw into 32-bit floats.
    pub fn write_distances(&mut self, encoder: &mut CommandEncoder, source: DepthSource, target: &TextureView) {
        let pipeline = self.distance_pipeline(source.is_multisampled());
        let group = self
            .group(source, target, |gpu, source| source.bind(gpu, &pipeline.get_bind_group_layout(0), Some(target)));
        let [width, height] = gpu::size_of(target).map(|side| side.div_ceil(WORKGROUP_SIDE));
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(LABEL), timestamp_writes: None });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(width, height, 1);
    }

    /// Fills the depth of `target` from `source`, and clears its stencil.
    pub fn copy(&mut self, encoder: &mut CommandEncoder, source: DepthSource, target: &TextureView) {
        let pipeline = self.copy_pipeline(source.is_multisampled(), target.texture().sample_count());
        let group =
            self.group(source, target, |gpu, source| source.bind(gpu, &pipeline.get_bind_group_layout(0), None));
        let mut pass = Attachments::cleared_depth(target).begin(encoder, LABEL);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }

    fn group(
        &mut self,
        source: DepthSource,
        target: &TextureView,
        create: impl FnOnce(&Gpu, &DepthSource) -> wgpu::BindGroup,
    ) -> wgpu::BindGroup {
        if let Some(known) = self.bound.iter().find(|known| known.source == source && known.target == *target) {
            return known.group.clone();
        }
        let group = create(&self.gpu, &source);
        self.bound.truncate(Self::GROUPS_KEPT - 1);
        self.bound.insert(0, BoundDepth { source, target: target.clone(), group: group.clone() });
        group
    }

    fn distance_pipeline(&mut self, multisampled: bool) -> wgpu::ComputePipeline {
        let device = &self.gpu.device;
        let create = || {
            let layout = layout(device, multisampled, ShaderStages::COMPUTE);
            create_compute(device, Some(LABEL), Some(&layout), &module(device, multisampled))
        };
        self.distance_pipelines.entry(multisampled).or_insert_with(create).clone()
    }

    fn copy_pipeline(&mut self, multisampled: bool, target_samples: u32) -> wgpu::RenderPipeline {
        let device = &self.gpu.device;
        let create = || {
            let fixed = FixedState {
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: target_samples, ..Default::default() },
                ..FixedState::default()
            };
            let layout = layout(device, multisampled, ShaderStages::FRAGMENT);
            let module = module(device, multisampled);
            create_render(device, Some(LABEL), Some(&layout), &module, Some(&module), &fixed)
        };
        self.copy_pipelines.entry((multisampled, target_samples)).or_insert_with(create).clone()
    }
}

fn module(device: &wgpu::Device, multisampled: bool) -> wgpu::ShaderModule {
    let texture = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
    let text =
        format!("alias Depth = {texture}<f32>;\n{}", concat!(include_str!("cover.wgsl"), include_str!("depth.wgsl")));
    let source = wgpu::ShaderSource::Wgsl(text.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(LABEL), source })
}

fn layout(device: &wgpu::Device, multisampled: bool, visibility: ShaderStages) -> wgpu::PipelineLayout {
    let label = Some(LABEL);
    let view_dimension = wgpu::TextureViewDimension::D2;
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    let mut types = vec![
        BindingType::Texture { sample_type, view_dimension, multisampled },
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None },
    ];
    if visibility == ShaderStages::COMPUTE {
        let access = wgpu::StorageTextureAccess::WriteOnly;
        types.push(BindingType::StorageTexture { access, format: DISTANCES_FORMAT, view_dimension });
    }
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let bind_group_layouts = &[Some(&group)];
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 })
}
