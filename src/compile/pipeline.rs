//! From a recipe to a pipeline, and what it takes to draw with one.

use std::borrow::Cow;

use wgpu::util::DeviceExt;

use super::extract::MAX_NUMBERS;
use super::plan::{Code, Recipe};
use crate::effect::{Attribute, Geometry};
use crate::gpu::{self, Gpu, SCREEN_FORMAT};

pub const MARKS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Stencil8;
const QUAD_CORNERS: [[f32; 2]; 6] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

pub struct Pipeline {
    /// The light copy, if there is one, then the real shader.
    pipelines: Vec<wgpu::RenderPipeline>,
    marks_pixels: bool,
    /// The effect's resources, then the lifted numbers.
    layouts: [wgpu::BindGroupLayout; 2],
    uniform_sizes: Vec<usize>,
    geometry: Geometry,
    quad: Option<wgpu::Buffer>,
}

/// A pipeline's buffers, ready to fill and draw with.
pub struct Bindings {
    pub uniforms: Vec<wgpu::Buffer>,
    groups: [wgpu::BindGroup; 2],
}

impl Pipeline {
    /// Blocks while the driver compiles.
    pub fn build(gpu: &Gpu, recipe: &Recipe) -> Result<Self, String> {
        let limit = gpu.device.limits().max_uniform_buffers_per_shader_stage as usize - 1;
        if recipe.uniforms.len() > limit {
            return Err(format!(
                "it uses {} uniforms, but this device allows {limit}; gather them in a struct",
                recipe.uniforms.len()
            ));
        }
        gpu.catch(|| Self::create(gpu, recipe))
    }

    fn create(gpu: &Gpu, recipe: &Recipe) -> Self {
        let device = &gpu.device;
        let label = Some(recipe.label.as_str());
        let module = |code: &Code| {
            let source = match code {
                Code::Wgsl(text) => wgpu::ShaderSource::Wgsl(text.into()),
                Code::Ir(module) => wgpu::ShaderSource::Naga(Cow::Owned((**module).clone())),
            };
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source })
        };
        let layout_of = |sizes: &[usize]| {
            let entries: Vec<_> = (0..).zip(sizes).map(|(binding, &size)| uniform_entry(binding, size)).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries })
        };
        let layouts = [layout_of(&recipe.uniforms), layout_of(&[MAX_NUMBERS * 4])];
        let bind_group_layouts: Vec<_> = layouts.iter().map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &bind_group_layouts,
            immediate_size: 0,
        });

        let geometry = recipe.geometry.clone();
        let attributes = quad_attributes(&geometry);
        let buffer = wgpu::VertexBufferLayout {
            array_stride: 64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        let quad = (!attributes.is_empty()).then(|| quad_buffer(device));
        let topology =
            if geometry.strip { wgpu::PrimitiveTopology::TriangleStrip } else { wgpu::PrimitiveTopology::TriangleList };
        let vertex = module(&recipe.vertex);
        let create = |fragment: &Code, depth_stencil| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &vertex,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[Some(buffer.clone())][..usize::from(quad.is_some())],
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module: &module(fragment),
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(SCREEN_FORMAT.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let mut pipelines = Vec::new();
        let marks_pixels = gpu.is_software();
        if let (Code::Ir(module), true) = (&recipe.fragment, marks_pixels) {
            let light = super::shortcut::light_copy(module).map(|light| Code::Ir(Box::new(light)));
            pipelines.extend(light.map(|light| create(&light, Some(unmarked_pixels(wgpu::StencilOperation::Invert)))));
        }
        // The stencil test pays without a light copy too: lavapipe compiles a shader twice if nothing can reject its pixels.
        pipelines.push(create(&recipe.fragment, marks_pixels.then(|| unmarked_pixels(wgpu::StencilOperation::Keep))));
        Self { pipelines, marks_pixels, layouts, uniform_sizes: recipe.uniforms.clone(), geometry, quad }
    }

    pub fn bind(&self, gpu: &Gpu, label: &str, numbers: &[u32]) -> Bindings {
        let uniform = |size| gpu.buffer(label, size, wgpu::BufferUsages::UNIFORM);
        let uniforms: Vec<_> = self.uniform_sizes.iter().copied().map(uniform).collect();
        let buffer = uniform(MAX_NUMBERS * 4);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
        let groups = [
            gpu.bind(label, &self.layouts[0], uniforms.iter().map(wgpu::Buffer::as_entire_binding)),
            gpu.bind(label, &self.layouts[1], [buffer.as_entire_binding()]),
        ];
        Bindings { uniforms, groups }
    }

    /// Whether its render pass needs a cleared attachment of [`MARKS_FORMAT`].
    pub fn marks_pixels(&self) -> bool {
        self.marks_pixels
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, bindings: &Bindings) {
        (0..).zip(&bindings.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        if let Some(quad) = &self.quad {
            pass.set_vertex_buffer(0, quad.slice(..));
        }
        for pipeline in &self.pipelines {
            pass.set_pipeline(pipeline);
            pass.draw(0..self.geometry.vertices, 0..1);
        }
    }

    /// Draws no pixels, which is enough to make a software driver compile.
    pub fn warm_up(&self, gpu: &Gpu) -> Result<(), String> {
        gpu.catch(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let marks = self.marks_pixels().then(|| gpu.target("warm-up", [1, 1], MARKS_FORMAT));
            let mut pass = gpu::continue_pass(
                &mut encoder,
                "warm-up",
                &gpu.target("warm-up", [1, 1], SCREEN_FORMAT),
                true,
                marks.as_ref(),
            );
            pass.set_scissor_rect(0, 0, 0, 0);
            self.draw(&mut pass, &self.bind(gpu, "warm-up", &[]));
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
        })?;
        gpu.wait()
    }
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

fn uniform_entry(binding: u32, size: usize) -> wgpu::BindGroupLayoutEntry {
    let min_binding_size = wgpu::BufferSize::new(size as u64);
    let ty =
        wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }
}

/// Four floats for each [`Attribute`], in its order.
fn quad_buffer(device: &wgpu::Device) -> wgpu::Buffer {
    let vertices = QUAD_CORNERS
        .map(|[x, y]| [[x, y, 0.0, 1.0], [(x + 1.0) / 2.0, (1.0 - y) / 2.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0], [1.0; 4]]);
    let contents = bytemuck::cast_slice(&vertices);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("quad"),
        contents,
        usage: wgpu::BufferUsages::VERTEX,
    })
}

fn quad_attributes(geometry: &Geometry) -> Vec<wgpu::VertexAttribute> {
    use wgpu::VertexFormat::{Float32, Float32x2, Float32x3, Float32x4};
    let offset = |attribute: Attribute| attribute as u64 * 16;
    let attribute = |input: &crate::effect::VertexInput| wgpu::VertexAttribute {
        format: [Float32, Float32x2, Float32x3, Float32x4][input.components - 1],
        offset: offset(input.attribute),
        shader_location: input.location,
    };
    geometry.inputs.iter().map(attribute).collect()
}
