//! From a recipe to a pipeline.

use std::borrow::Cow;

use super::extract::MAX_NUMBERS;
use super::recipe::{self, Code, Fixed, Recipe, Stages};
use crate::assets::Vertex;
use crate::gpu::Gpu;

pub const MARKS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Stencil8;

pub struct Pipeline {
    /// The light copy, if there is one, then the real shader. None for a compute pass.
    pub render: Vec<wgpu::RenderPipeline>,
    /// With its workgroup's size.
    pub compute: Option<(wgpu::ComputePipeline, [u32; 3])>,
    /// Whether its render pass needs a cleared attachment of [`MARKS_FORMAT`].
    pub marks_pixels: bool,
    /// Of group 0, the effect's resources.
    pub layout: wgpu::BindGroupLayout,
    numbers_layout: wgpu::BindGroupLayout,
}

impl Pipeline {
    /// Blocks while the driver compiles.
    pub fn build(gpu: &Gpu, recipe: &Recipe) -> Result<Self, String> {
        let limit = gpu.device.limits().max_uniform_buffers_per_shader_stage as usize - 1;
        let uniforms = recipe
            .bindings
            .iter()
            .filter(|entry| matches!(entry.ty, wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. }))
            .count();
        if uniforms > limit {
            return Err(format!(
                "it uses {uniforms} uniforms, but this device allows {limit}; gather them in a struct"
            ));
        }
        gpu.catch(|| Self::create(gpu, recipe))
    }

    fn create(gpu: &Gpu, recipe: &Recipe) -> Self {
        let (device, label) = (&gpu.device, Some(recipe.label.as_str()));
        let layout_of =
            |entries: &[_]| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let numbers_layout = layout_of(&[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility,
            ty: recipe::uniform_binding(MAX_NUMBERS * 4),
            count: None,
        }]);
        let mut pipeline = Self {
            render: Vec::new(),
            compute: None,
            marks_pixels: false,
            layout: layout_of(&recipe.bindings),
            numbers_layout,
        };
        let bind_group_layouts = &[Some(&pipeline.layout), Some(&pipeline.numbers_layout)];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size: 0,
        });
        let module = |code: &Code| {
            let source = match code {
                Code::Wgsl(text) => wgpu::ShaderSource::Wgsl(text.into()),
                Code::Ir(module) => wgpu::ShaderSource::Naga(Cow::Owned((**module).clone())),
            };
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
        };
        match &recipe.stages {
            Stages::Compute(code) => {
                let descriptor = wgpu::ComputePipelineDescriptor {
                    label,
                    layout: Some(&layout),
                    module: &module(code),
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                };
                let workgroup =
                    if let Code::Ir(module) = code { module.entry_points[0].workgroup_size } else { [1; 3] };
                pipeline.compute = Some((device.create_compute_pipeline(&descriptor), workgroup));
            }
            Stages::Render { vertex, fragment } => {
                let vertex = module(vertex);
                let create = |fragment: Option<&Code>, fixed: &Fixed| {
                    create_render(device, label, Some(&layout), &vertex, fragment.map(module).as_ref(), fixed)
                };
                let marking =
                    |operation| Fixed { depth_stencil: Some(unmarked_pixels(operation)), ..recipe.fixed.clone() };
                // The stencil test pays without a light copy too: lavapipe compiles a shader twice if nothing can reject its pixels.
                pipeline.marks_pixels = gpu.driver.software && recipe.fixed.depth_stencil.is_none();
                if let (Some(Code::Ir(module)), true) = (fragment, pipeline.marks_pixels && recipe.fixed.covers) {
                    let light = super::shortcut::light_copy(module).map(|light| Code::Ir(Box::new(light)));
                    pipeline
                        .render
                        .extend(light.map(|light| create(Some(&light), &marking(wgpu::StencilOperation::Invert))));
                }
                let fixed = if pipeline.marks_pixels { &marking(wgpu::StencilOperation::Keep) } else { &recipe.fixed };
                pipeline.render.push(create(fragment.as_ref(), fixed));
            }
        }
        pipeline
    }

    /// Group 1. It suits every pipeline.
    pub fn bind_numbers(&self, gpu: &Gpu, numbers: &[u32]) -> wgpu::BindGroup {
        let buffer = gpu.buffer("numbers", MAX_NUMBERS * 4, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
        gpu.bind("numbers", &self.numbers_layout, [buffer.as_entire_binding()])
    }
}

pub fn create_render(
    device: &wgpu::Device,
    label: Option<&str>,
    layout: Option<&wgpu::PipelineLayout>,
    vertex: &wgpu::ShaderModule,
    fragment: Option<&wgpu::ShaderModule>,
    fixed: &Fixed,
) -> wgpu::RenderPipeline {
    let buffer = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &fixed.attributes,
    };
    let buffers = &[Some(buffer)][..usize::from(!fixed.attributes.is_empty())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout,
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers,
        },
        primitive: fixed.primitive,
        depth_stencil: fixed.depth_stencil.clone(),
        multisample: fixed.multisample,
        fragment: fragment.map(|module| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &fixed.targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn unmarked_pixels(pass_op: wgpu::StencilOperation) -> wgpu::DepthStencilState {
    let face =
        wgpu::StencilFaceState { compare: wgpu::CompareFunction::Equal, pass_op, ..wgpu::StencilFaceState::IGNORE };
    let write_mask = u32::from(pass_op != wgpu::StencilOperation::Keep);
    wgpu::DepthStencilState::stencil(
        MARKS_FORMAT,
        wgpu::StencilState { front: face, back: face, read_mask: 1, write_mask },
    )
}
