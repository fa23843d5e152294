//! This module builds the pipeline that a description stands for.

use wgpu::StencilOperation;

use super::bindings;
use super::desc::{PipelineDesc, Stages};
use super::fixed::FixedState;
use super::shader::Shader;
use crate::assets::Vertex;
use crate::gpu::Gpu;
use crate::rewrite::extract::MAX_NUMBERS;
use crate::rewrite::light_copy::light_copy;

/// A light copy marks the pixels that it has drawn in a stencil attachment of this format.
pub const MARKS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Stencil8;

pub struct Pipeline {
    /// These draw in order: the light copy, if there is one, and then the real shader. A compute pass has none.
    pub render: Vec<wgpu::RenderPipeline>,
    /// A compute pass has its pipeline here, with the size of its workgroup.
    pub compute: Option<(wgpu::ComputePipeline, [u32; 3])>,
    /// Its render pass needs a cleared attachment of [`MARKS_FORMAT`].
    pub marks_pixels: bool,
    /// It has guarded loops, and so binds a report.
    pub reports: bool,
    /// This is the layout of group 0, the effect's resources.
    pub layout: wgpu::BindGroupLayout,
    extras_layout: wgpu::BindGroupLayout,
    /// A probe has the layout of group 2 here, with the type of its one binding.
    pub probe_layout: Option<(wgpu::BindGroupLayout, wgpu::BindingType)>,
}

impl Pipeline {
    /// Blocks while the driver compiles.
    pub fn build(gpu: &Gpu, desc: &PipelineDesc) -> Result<Self, String> {
        check_uniform_count(gpu, desc)?;
        gpu.catch(|| Self::create(gpu, desc)).flatten()
    }

    fn create(gpu: &Gpu, desc: &PipelineDesc) -> Result<Self, String> {
        let device = &gpu.device;
        let label = Some(desc.label.as_str());
        let is_compute = matches!(desc.stages, Stages::Compute(_));
        // The stencil test pays without a light copy too: lavapipe compiles a shader twice if nothing can reject its
        // pixels.
        let marks_pixels = gpu.driver.quirks.runs_untaken_branches && !is_compute && desc.fixed.depth_stencil.is_none();
        let fixed = if marks_pixels { &on_unmarked_pixels(&desc.fixed, StencilOperation::Keep) } else { &desc.fixed };
        let shaders = desc.stages.codes().map(|code| Shader::new(gpu.driver, code, fixed));
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;

        let layout_of =
            |entries: &[_]| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let reporting: wgpu::ShaderStages = shaders.iter().map(Shader::reporting_stage).collect();
        let probe_output = shaders.iter().find_map(|shader| bindings::probe_output(shader.module()));
        let mut pipeline = Self {
            render: Vec::new(),
            compute: None,
            marks_pixels,
            reports: !reporting.is_empty(),
            layout: layout_of(&desc.bindings),
            extras_layout: layout_of(&bindings::extras(reporting)),
            probe_layout: probe_output.map(|entry| (layout_of(&[entry]), entry.ty)),
        };
        let layout = pipeline.create_layout(device, label);
        let compute = |modules: &[wgpu::ShaderModule]| create_compute(device, label, Some(&layout), &modules[0]);
        let render = |modules: &[wgpu::ShaderModule], fixed: &FixedState| {
            create_render(device, label, Some(&layout), &modules[0], modules.get(1), fixed)
        };

        let modules: Vec<_> = if desc.is_draft {
            if !bindings::suit_passthrough(&desc.bindings) {
                return Err("its bindings do not suit a draft".into());
            }
            gpu.catch(|| {
                let skeletons: Vec<_> = shaders.iter().map(|shader| shader.create_skeleton(gpu, label)).collect();
                if is_compute { drop(compute(&skeletons)) } else { drop(render(&skeletons, fixed)) }
            })?;
            // SAFETY: wgpu has just accepted the pipeline that is made below, with the skeletons in it. Group 0 has
            // been checked above, and the others are our own, which suit passthrough.
            shaders.iter().map(|shader| unsafe { shader.create_draft(gpu, label) }).collect::<Result<_, _>>()?
        } else {
            shaders.iter().map(|shader| shader.create(gpu, label)).collect()
        };
        if is_compute {
            pipeline.compute = Some((compute(&modules), shaders[0].workgroup_size()));
            return Ok(pipeline);
        }
        if marks_pixels
            && fixed.covers
            && !desc.is_draft
            && let Stages::Render { fragment: Some(fragment), .. } = &desc.stages
            && let Some(light) = fragment.extracted().and_then(light_copy)
        {
            let modules = [modules[0].clone(), Shader::unguarded(gpu.driver, light)?.create(gpu, label)];
            pipeline.render.push(render(&modules, &on_unmarked_pixels(&desc.fixed, StencilOperation::Invert)));
        }
        pipeline.render.push(render(&modules, fixed));
        Ok(pipeline)
    }

    fn create_layout(&self, device: &wgpu::Device, label: Option<&str>) -> wgpu::PipelineLayout {
        let mut groups = vec![Some(&self.layout), Some(&self.extras_layout)];
        if let Some((layout, _)) = &self.probe_layout {
            groups.push(Some(layout));
        }
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        })
    }

    /// Creates a buffer of lifted numbers, which suits every pipeline.
    pub fn numbers(gpu: &Gpu, numbers: &[u32]) -> wgpu::Buffer {
        let buffer = gpu.buffer("numbers", MAX_NUMBERS * 4, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
        buffer
    }

    /// Binds group 1. A pipeline that reports needs `report`.
    pub fn bind_extras(
        &self,
        gpu: &Gpu,
        numbers: &wgpu::Buffer,
        report: Option<wgpu::BufferBinding>,
    ) -> wgpu::BindGroup {
        let report = report.filter(|_| self.reports).map(wgpu::BindingResource::Buffer);
        gpu.bind("extras", &self.extras_layout, [numbers.as_entire_binding()].into_iter().chain(report))
    }
}

fn check_uniform_count(gpu: &Gpu, desc: &PipelineDesc) -> Result<(), String> {
    // The lifted numbers take one.
    let limit = gpu.device.limits().max_uniform_buffers_per_shader_stage as usize - 1;
    let is_uniform = |entry: &&wgpu::BindGroupLayoutEntry| {
        matches!(entry.ty, wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. })
    };
    let uniforms = desc.bindings.iter().filter(is_uniform).count();
    if uniforms > limit {
        return Err(format!("it uses {uniforms} uniforms, but this device allows {limit}; gather them in a struct"));
    }
    Ok(())
}

pub fn create_compute(
    device: &wgpu::Device,
    label: Option<&str>,
    layout: Option<&wgpu::PipelineLayout>,
    module: &wgpu::ShaderModule,
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

pub fn create_render(
    device: &wgpu::Device,
    label: Option<&str>,
    layout: Option<&wgpu::PipelineLayout>,
    vertex: &wgpu::ShaderModule,
    fragment: Option<&wgpu::ShaderModule>,
    fixed: &FixedState,
) -> wgpu::RenderPipeline {
    let buffer = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &fixed.attributes,
    };
    let buffers: &[_] = if fixed.attributes.is_empty() { &[] } else { &[Some(buffer)] };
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

/// Returns `fixed` with a stencil test that passes only unmarked pixels, and does `pass_op` to their marks.
fn on_unmarked_pixels(fixed: &FixedState, pass_op: StencilOperation) -> FixedState {
    let face =
        wgpu::StencilFaceState { compare: wgpu::CompareFunction::Equal, pass_op, ..wgpu::StencilFaceState::IGNORE };
    let write_mask = u32::from(pass_op != StencilOperation::Keep);
    let stencil = wgpu::StencilState { front: face, back: face, read_mask: 1, write_mask };
    FixedState { depth_stencil: Some(wgpu::DepthStencilState::stencil(MARKS_FORMAT, stencil)), ..fixed.clone() }
}
