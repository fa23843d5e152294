//! This module builds the pipeline that a description stands for.

use super::bindings;
use super::desc::{PipelineDesc, Stages};
use super::fixed::FixedState;
use super::shader::{GuardLevel, Shader};
use crate::assets::Vertex;
use crate::gpu::Gpu;
use crate::rewrite::extract::MAX_NUMBERS;

pub struct Pipeline {
    /// A compute pass has no render pipeline.
    pub render: Option<wgpu::RenderPipeline>,
    /// A compute pass, or the interpreter of quads, has its pipeline here, with the size of its workgroup.
    pub compute: Option<(wgpu::ComputePipeline, [u32; 3])>,
    /// It has loops that are not short, so it may take far longer than its size suggests.
    pub has_long_loops: bool,
    /// It has guarded loops, and so binds a report.
    pub reports: bool,
    /// This is the layout of group 0, the effect's resources.
    pub layout: wgpu::BindGroupLayout,
    extras_layout: wgpu::BindGroupLayout,
    /// A probe, or the interpreter of quads, has the layout of group 2 here, with its entries.
    pub output_layout: Option<(wgpu::BindGroupLayout, Vec<wgpu::BindGroupLayoutEntry>)>,
}

impl Pipeline {
    /// Blocks while the driver compiles. If it refuses a guarded shader, a plainer guard is tried, and at last none.
    pub fn build(gpu: &Gpu, desc: &PipelineDesc) -> Result<Self, String> {
        check_uniform_count(gpu, desc)?;
        let shaders_at = |level| {
            let shaders = desc.stages.codes().map(|code| Shader::new(gpu, code, &desc.fixed, level));
            gpu.catch(|| shaders.collect::<Result<Vec<_>, _>>()).flatten()
        };
        for level in [GuardLevel::Full, GuardLevel::ConstantBudget] {
            let shaders = shaders_at(level)?;
            let outcome = gpu.catch(|| Self::create(gpu, desc, &shaders));
            if outcome.is_ok() || shaders.iter().all(|shader| shader.reporting_stage().is_empty()) {
                return outcome;
            }
        }
        let shaders = shaders_at(GuardLevel::None)?;
        gpu.catch(|| Self::create(gpu, desc, &shaders))
    }

    fn create(gpu: &Gpu, desc: &PipelineDesc, shaders: &[Shader]) -> Self {
        let device = &gpu.device;
        let label = Some(desc.label.as_str());
        let layout_of =
            |entries: &[_]| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let reporting: wgpu::ShaderStages = shaders.iter().map(Shader::reporting_stage).collect();
        let output_entries: Vec<_> = match desc.stages {
            Stages::Resolved { .. } => vec![bindings::of_quad_outputs()],
            _ => shaders.iter().flat_map(|shader| bindings::of_probe(shader.module())).collect(),
        };
        let mut pipeline = Self {
            render: None,
            compute: None,
            has_long_loops: !reporting.is_empty() || shaders.iter().any(Shader::has_long_loop),
            reports: !reporting.is_empty(),
            layout: layout_of(&desc.bindings),
            extras_layout: layout_of(&bindings::extras(reporting)),
            output_layout: (!output_entries.is_empty()).then(|| (layout_of(&output_entries), output_entries)),
        };
        let layout = pipeline.create_layout(device, label);
        let modules: Vec<_> = shaders.iter().map(|shader| shader.create(gpu, label)).collect();
        let (compute, render) = match desc.stages {
            Stages::Render { .. } => (None, &modules[..]),
            Stages::Compute(_) | Stages::Resolved { .. } => (modules.first(), &modules[1..]),
        };
        pipeline.compute =
            compute.map(|module| (create_compute(device, label, Some(&layout), module), shaders[0].workgroup_size()));
        pipeline.render = render.first().map(|vertex| {
            create_render(device, label, Some(&layout), vertex, render.get(1), &quickest_to_compile(gpu, &desc.fixed))
        });
        pipeline
    }

    fn create_layout(&self, device: &wgpu::Device, label: Option<&str>) -> wgpu::PipelineLayout {
        let mut groups = vec![Some(&self.layout), Some(&self.extras_layout)];
        if let Some((layout, _)) = &self.output_layout {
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
        placement: wgpu::BufferBinding,
        report: Option<wgpu::BufferBinding>,
    ) -> wgpu::BindGroup {
        let report = report.filter(|_| self.reports).map(wgpu::BindingResource::Buffer);
        let uniforms = [numbers.as_entire_binding(), wgpu::BindingResource::Buffer(placement)];
        gpu.bind("extras", &self.extras_layout, uniforms.into_iter().chain(report))
    }
}

fn check_uniform_count(gpu: &Gpu, desc: &PipelineDesc) -> Result<(), String> {
    // The lifted numbers and the placement take one each.
    let limit = gpu.device.limits().max_uniform_buffers_per_shader_stage as usize - 2;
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

/// Returns state that draws just what `fixed` does. Where a driver would compile an opaque draw twice, it blends with
/// factors that only replace the colour.
fn quickest_to_compile(gpu: &Gpu, fixed: &FixedState) -> FixedState {
    let mut fixed = fixed.clone();
    if gpu.driver.quirks.compiles_opaque_draws_twice && fixed.depth_stencil.is_none() {
        let can_blend = |target: &wgpu::ColorTargetState| {
            let features = target.format.guaranteed_format_features(gpu.device.features());
            features.flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
        };
        if let [Some(target)] = &mut fixed.targets[..]
            && can_blend(target)
        {
            target.blend.get_or_insert(wgpu::BlendState::REPLACE);
        }
    }
    fixed
}
