//! From a recipe to a pipeline.

use super::extract::{MAX_NUMBERS, NUMBERS_BINDING};
use super::guard::{REPORT_BINDING, REPORT_BYTES};
use super::pipeline_desc::{self, Code, Fixed, PipelineDesc, Stages};
use super::shader::{self, Shader};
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
    /// Whether it has guarded loops, and so binds a report.
    pub reports: bool,
    /// Of group 0, the effect's resources.
    pub layout: wgpu::BindGroupLayout,
    extras_layout: wgpu::BindGroupLayout,
    /// Of group 2, which only a probe has, with what it holds.
    pub probe_layout: Option<(wgpu::BindGroupLayout, wgpu::BindingType)>,
}

impl Pipeline {
    /// Blocks while the driver compiles.
    pub fn build(gpu: &Gpu, pipeline_desc: &PipelineDesc) -> Result<Self, String> {
        let limit = gpu.device.limits().max_uniform_buffers_per_shader_stage as usize - 1;
        let uniforms = pipeline_desc
            .bindings
            .iter()
            .filter(|entry| matches!(entry.ty, wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. }))
            .count();
        if uniforms > limit {
            return Err(format!(
                "it uses {uniforms} uniforms, but this device allows {limit}; gather them in a struct"
            ));
        }
        gpu.catch(|| Self::create(gpu, pipeline_desc)).flatten()
    }

    fn create(gpu: &Gpu, pipeline_desc: &PipelineDesc) -> Result<Self, String> {
        let (device, label) = (&gpu.device, Some(pipeline_desc.label.as_str()));
        let marking =
            |operation| Fixed { depth_stencil: Some(unmarked_pixels(operation)), ..pipeline_desc.fixed.clone() };
        let (first, fragment, is_compute) = match &pipeline_desc.stages {
            Stages::Render { vertex, fragment } => (vertex, fragment.as_ref(), false),
            Stages::Compute(code) => (code, None, true),
        };
        // The stencil test pays without a light copy too: lavapipe compiles a shader twice if nothing can reject its pixels.
        let marks_pixels =
            gpu.driver.quirks.runs_untaken_branches && !is_compute && pipeline_desc.fixed.depth_stencil.is_none();
        let fixed = if marks_pixels { &marking(wgpu::StencilOperation::Keep) } else { &pipeline_desc.fixed };
        let shaders = [first].into_iter().chain(fragment).map(|code| Shader::new(gpu, code, fixed));
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;

        let layout_of =
            |entries: &[_]| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let reporting: wgpu::ShaderStages = shaders.iter().map(Shader::reporting_stage).collect();
        let mut pipeline = Self {
            render: Vec::new(),
            compute: None,
            marks_pixels,
            reports: !reporting.is_empty(),
            layout: layout_of(&pipeline_desc.bindings),
            extras_layout: layout_of(&extra_bindings(reporting)),
            probe_layout: shaders.iter().find_map(Shader::probe_binding).map(|entry| (layout_of(&[entry]), entry.ty)),
        };
        let groups = [
            Some(&pipeline.layout),
            Some(&pipeline.extras_layout),
            pipeline.probe_layout.as_ref().map(|(layout, _)| layout),
        ];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..groups.iter().flatten().count()],
            immediate_size: 0,
        });
        let compute = |module| create_compute(device, label, Some(&layout), &module);
        let render = |modules: &[wgpu::ShaderModule], fixed: &Fixed| {
            create_render(device, label, Some(&layout), &modules[0], modules.get(1), fixed)
        };
        let modules: Vec<_> = if pipeline_desc.is_draft {
            gpu.catch(|| {
                let skeletons: Vec<_> = shaders.iter().map(|shader| shader.skeleton(gpu, label)).collect();
                if is_compute { drop(compute(skeletons[0].clone())) } else { drop(render(&skeletons, fixed)) }
            })?;
            // SAFETY: wgpu has just accepted the pipeline that is made below, with the skeletons in it.
            shaders.iter().map(|shader| unsafe { shader.draft(gpu, label) }).collect::<Result<_, _>>()?
        } else {
            shaders.iter().map(|shader| shader.checked(gpu, label)).collect()
        };
        if is_compute {
            pipeline.compute = Some((compute(modules[0].clone()), shaders[0].workgroup_size()));
            return Ok(pipeline);
        }
        if let Some(Code::Ir(module, _)) = fragment.filter(|_| marks_pixels && fixed.covers && !pipeline_desc.is_draft)
            && let Some(mut light) = super::shortcut::light_copy(module)
        {
            shader::adapt(&mut light, gpu.driver)?;
            let modules = [modules[0].clone(), shader::plain(gpu, label, light)];
            pipeline.render.push(render(&modules, &marking(wgpu::StencilOperation::Invert)));
        }
        pipeline.render.push(render(&modules, fixed));
        Ok(pipeline)
    }

    /// A buffer of lifted numbers. It suits every pipeline.
    pub fn numbers(gpu: &Gpu, numbers: &[u32]) -> wgpu::Buffer {
        let buffer = gpu.buffer("numbers", MAX_NUMBERS * 4, wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
        buffer
    }

    /// Group 1. A pipeline that reports needs `report`.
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

/// What we add to a shader: its lifted numbers and, for the stages that are `reporting`, the loop guard's report.
fn extra_bindings(reporting: wgpu::ShaderStages) -> Vec<wgpu::BindGroupLayoutEntry> {
    let entry = |at: naga::ResourceBinding, visibility, ty| wgpu::BindGroupLayoutEntry {
        binding: at.binding,
        visibility,
        ty,
        count: None,
    };
    let everywhere = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
    let mut entries = vec![entry(NUMBERS_BINDING, everywhere, pipeline_desc::uniform_binding(MAX_NUMBERS * 4))];
    entries.extend(
        (!reporting.is_empty())
            .then(|| entry(REPORT_BINDING, reporting, pipeline_desc::writable_binding(REPORT_BYTES))),
    );
    entries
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
