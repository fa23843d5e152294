//! This module makes a draw of no pixels, which is enough for a driver that compiles at a pipeline's first draw.
//!
//! Lavapipe's machine code depends on each sampler, and on each texture's format, whether it has mipmaps and whether
//! its sides are powers of two. The stand-ins that are bound here agree with the real resources in those.

use super::bindings::{PAINT_FORMAT, visibility_inputs};
use super::build::Pipeline;
use super::desc::PipelineDesc;
use super::fixed::FixedState;
use super::interpreter_bindings::BindingSource;
use super::planner::Variant;
use crate::assets::Vertex;
use crate::effect::{Content, Effect, FilterMode, MaterialInput, Ramp, Resource, ResourceKind, WrapMode};
use crate::gpu::{self, Assets, Attachments, Bound, Gpu, SamplerSpec, TextureSpec};
use crate::params::{SHADOW_SIDE, Values};
use crate::probe::LOG_BYTES;
use crate::rewrite::guard::REPORT_BYTES;

const LABEL: &str = "warm-up";
/// A window's sides are seldom powers of two.
const USUAL_SCREEN: [u32; 2] = [1280, 720];

/// Describes a small resource that is bound in place of a real one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum StandIn {
    Buffer(usize, wgpu::BufferUsages),
    Texture(TextureSpec),
    Sampler(SamplerSpec),
}

impl StandIn {
    fn create(&self, gpu: &Gpu) -> Bound {
        match self {
            Self::Buffer(size, usage) => Bound::Buffer(gpu.buffer(LABEL, *size, *usage)),
            Self::Texture(spec) => Bound::Texture(gpu.texture(LABEL, spec)),
            Self::Sampler(spec) => Bound::Sampler(gpu.sampler(*spec)),
        }
    }
}

/// Returns a stand-in for each binding of group 0.
pub fn stand_ins(variant: &Variant, layer: &Effect, values: &Values, assets: &Assets) -> Vec<StandIn> {
    let stand_in = |name: &String| {
        if let Some(uniform) = layer.bound_uniform(name) {
            return StandIn::Buffer(uniform.padded_size(), wgpu::BufferUsages::UNIFORM);
        }
        let resource = &layer.resources[name];
        match &resource.kind {
            ResourceKind::Storage(storage) => {
                StandIn::Buffer(storage.smallest_bytes() as usize, wgpu::BufferUsages::STORAGE)
            }
            ResourceKind::Sampler { filter, wrap, comparison } => StandIn::Sampler(SamplerSpec {
                filter: values.keyword(filter),
                wrap: values.keyword(wrap),
                comparison: *comparison,
            }),
            ResourceKind::Material(MaterialInput::Texture(map)) => StandIn::Texture(gpu::white_map_spec(map.space())),
            ResourceKind::Material(MaterialInput::Sampler(_)) => {
                StandIn::Sampler(SamplerSpec { filter: FilterMode::Linear, wrap: WrapMode::Repeat, comparison: false })
            }
            ResourceKind::Texture(content) => {
                let real = real_texture(resource, content, values, assets);
                let size = real.size.map(|side| if side.is_power_of_two() { side.min(2) } else { 3 });
                StandIn::Texture(TextureSpec { size, storage: resource.is_storage_texture(), ..real })
            }
        }
    };
    let exact: Vec<_> = variant.resources.iter().map(stand_in).collect();
    match &variant.interpreted {
        Some(interpreted) => interpreter_stand_ins(&interpreted.sources, &exact),
        None => exact,
    }
}

/// Returns a stand-in for each binding of an interpreter, given those of the exact build.
pub fn interpreter_stand_ins(sources: &[BindingSource], exact: &[StandIn]) -> Vec<StandIn> {
    let stand_in = |source: &BindingSource| match *source {
        BindingSource::Exact(binding) => exact[binding].clone(),
        BindingSource::Code => StandIn::Buffer(size_of::<[u32; 4]>(), wgpu::BufferUsages::STORAGE),
        BindingSource::BlankTexture(spec) => StandIn::Texture(spec),
        BindingSource::BlankSampler(spec) => StandIn::Sampler(spec),
    };
    sources.iter().map(stand_in).collect()
}

/// Describes the texture that frames will bind, as far as that is known before the first one.
fn real_texture(resource: &Resource, content: &Content, values: &Values, assets: &Assets) -> TextureSpec {
    if !resource.is_storage_texture()
        && let Some(loaded) = assets.get(&resource.id).and_then(|loaded| loaded.spec())
    {
        return loaded;
    }
    let format = resource.format().map_or(gpu::SHADOW_FORMAT, gpu::texture_format);
    match content {
        Content::Buffer(buffer) => TextureSpec {
            mips: buffer.mips && !resource.is_storage_texture(),
            ..TextureSpec::of_buffer(buffer, values.size_of(buffer, USUAL_SCREEN))
        },
        Content::Blank if let Some(ty) = resource.texture_type() => TextureSpec::blank(ty),
        Content::ShadowMaps => {
            TextureSpec { dimension: wgpu::TextureViewDimension::D2Array, ..TextureSpec::new([SHADOW_SIDE; 2], format) }
        }
        Content::Ramp => TextureSpec::new([Ramp::WIDTH, 1], format),
        Content::Keyboard => TextureSpec::new([256, 3], format),
        _ => TextureSpec::new(USUAL_SCREEN, format),
    }
}

/// Submits the draw, and waits until the driver has compiled for it.
pub fn run(gpu: &Gpu, pipeline: &Pipeline, desc: &PipelineDesc, stand_ins: &[StandIn]) -> Result<(), String> {
    gpu.catch(|| {
        let groups = bind_groups(gpu, pipeline, &desc.fixed, stand_ins);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if let Some((compute, _)) = &pipeline.compute {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(compute);
            for (index, group) in (0..).zip(&groups) {
                pass.set_bind_group(index, group, &[]);
            }
            pass.dispatch_workgroups(0, 0, 0);
        }
        if let Some(render) = &pipeline.render {
            draw_nothing(gpu, &mut encoder, render, &desc.fixed, &groups);
        }
        gpu.queue.submit([encoder.finish()]);
    })?;
    gpu.wait()
}

fn bind_groups(gpu: &Gpu, pipeline: &Pipeline, fixed: &FixedState, stand_ins: &[StandIn]) -> Vec<wgpu::BindGroup> {
    let resources: Vec<_> = stand_ins.iter().map(|stand_in| stand_in.create(gpu)).collect();
    let report = gpu.buffer(LABEL, REPORT_BYTES, wgpu::BufferUsages::STORAGE);
    let numbers = Pipeline::numbers(gpu, &[]);
    let mut groups = vec![
        gpu.bind(LABEL, &pipeline.layout, resources.iter().map(Bound::resource)),
        pipeline.bind_extras(
            gpu,
            &numbers,
            numbers.as_entire_buffer_binding(),
            Some(report.as_entire_buffer_binding()),
        ),
    ];
    if let Some((layout, entries)) = &pipeline.output_layout {
        let output = match entries[0].ty {
            wgpu::BindingType::Buffer { .. } => StandIn::Buffer(LOG_BYTES, wgpu::BufferUsages::STORAGE),
            _ => StandIn::Texture(TextureSpec { storage: true, ..TextureSpec::new([3; 2], PAINT_FORMAT) }),
        };
        let mut resources = vec![output.create(gpu)];
        if entries.len() > 1 {
            let spec = TextureSpec { samples: fixed.multisample.count, ..TextureSpec::new([3; 2], gpu::DEPTH_FORMAT) };
            resources.extend(visibility_inputs(gpu, &gpu.texture(LABEL, &spec), 0));
        }
        groups.push(gpu.bind(LABEL, layout, resources.iter().map(Bound::resource)));
    }
    groups
}

fn draw_nothing(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    fixed: &FixedState,
    groups: &[wgpu::BindGroup],
) {
    let samples = fixed.multisample.count;
    let attachment = |format| gpu.texture(LABEL, &TextureSpec { samples, ..TextureSpec::new([1, 1], format) });
    let colors: Vec<_> = fixed.targets.iter().flatten().map(|target| attachment(target.format)).collect();
    let depth = fixed.depth_stencil.as_ref().map(|state| attachment(state.format));
    let depth_stencil = depth.as_ref().map(|view| (view, true));
    let mut pass = Attachments { colors: &colors, depth_stencil, ..Default::default() }.begin(encoder, LABEL);
    pass.set_scissor_rect(0, 0, 0, 0);
    pass.set_vertex_buffer(0, gpu.buffer(LABEL, 3 * size_of::<Vertex>(), wgpu::BufferUsages::VERTEX).slice(..));
    for (index, group) in (0..).zip(groups) {
        pass.set_bind_group(index, group, &[]);
    }
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
