//! A draw of no pixels, which is enough to make a software driver compile.
//!
//! Lavapipe's machine code depends on each texture's format, whether it has mipmaps and whether its sides
//! are powers of two, and on each sampler, so the stand-ins here agree with the real ones in those.

use super::guard::REPORT_BYTES;
use super::pipeline::{MARKS_FORMAT, Pipeline};
use super::pipeline_desc::PipelineDesc;
use super::plan::Variant;
use super::probe::{LOG_BYTES, PAINT_FORMAT};
use crate::assets::Vertex;
use crate::effect::{Content, Effect, Kind};
use crate::gpu::{self, Assets, Attachments, Bound, Gpu, SamplerSpec, TextureSpec};
use crate::params::{SHADOW_SIDE, Values};

/// A window's sides are seldom powers of two.
const USUAL_SCREEN: [u32; 2] = [1280, 720];

pub enum StandIn {
    Buffer(usize, wgpu::BufferUsages),
    Texture(TextureSpec),
    Sampler(SamplerSpec),
}

/// One for each binding.
pub fn stand_ins(variant: &Variant, layer: &Effect, values: &Values, assets: &Assets) -> Vec<StandIn> {
    let stand_in = |name: &String| {
        if let Some(uniform) = layer.bound_uniform(name) {
            return StandIn::Buffer(uniform.padded_size(), wgpu::BufferUsages::UNIFORM);
        }
        let resource = &layer.resources[name];
        match &resource.kind {
            Kind::Storage(storage) => StandIn::Buffer(storage.smallest_bytes() as usize, wgpu::BufferUsages::STORAGE),
            Kind::Sampler { filter, wrap, comparison } => StandIn::Sampler(SamplerSpec {
                filter: values.word(filter),
                wrap: values.word(wrap),
                comparison: *comparison,
            }),
            Kind::Texture(content) => {
                let loaded = assets
                    .get(&resource.id)
                    .and_then(|loaded| loaded.spec())
                    .filter(|_| !resource.is_storage_texture());
                let format = resource.format().map_or(gpu::SHADOW_FORMAT, gpu::texture_format);
                let real = loaded.unwrap_or_else(|| match content {
                    Content::Buffer(buffer) => TextureSpec {
                        mips: buffer.mips && !resource.is_storage_texture(),
                        ..TextureSpec::of_buffer(buffer, values.size_of(buffer, USUAL_SCREEN))
                    },
                    Content::Blank if let Some(ty) = resource.texture_type() => TextureSpec::blank(ty),
                    Content::ShadowMaps => TextureSpec {
                        dimension: wgpu::TextureViewDimension::D2Array,
                        ..TextureSpec::new([SHADOW_SIDE; 2], format)
                    },
                    Content::Keyboard => TextureSpec::new([256, 3], format),
                    _ => TextureSpec::new(USUAL_SCREEN, format),
                });
                StandIn::Texture(TextureSpec {
                    size: real.size.map(|side| if side.is_power_of_two() { side.min(2) } else { 3 }),
                    storage: resource.is_storage_texture(),
                    ..real
                })
            }
        }
    };
    variant.resources.iter().map(stand_in).collect()
}

pub fn run(gpu: &Gpu, pipeline: &Pipeline, pipeline_desc: &PipelineDesc, stand_ins: &[StandIn]) -> Result<(), String> {
    const LABEL: &str = "warm-up";
    gpu.catch(|| {
        let make = |stand_in: &StandIn| match stand_in {
            StandIn::Buffer(size, usage) => Bound::Buffer(gpu.buffer(LABEL, *size, *usage)),
            StandIn::Texture(spec) => Bound::Texture(gpu.texture(LABEL, spec)),
            StandIn::Sampler(spec) => Bound::Sampler(gpu.sampler(*spec)),
        };
        let bound: Vec<_> = stand_ins.iter().map(make).collect();
        let report = gpu.buffer(LABEL, REPORT_BYTES, wgpu::BufferUsages::STORAGE);
        let extras = pipeline.bind_extras(gpu, &Pipeline::numbers(gpu, &[]), Some(report.as_entire_buffer_binding()));
        let mut groups = vec![gpu.bind(LABEL, &pipeline.layout, bound.iter().map(Bound::resource)), extras];
        if let Some((layout, ty)) = &pipeline.probe_layout {
            let output = make(&match ty {
                wgpu::BindingType::Buffer { .. } => StandIn::Buffer(LOG_BYTES, wgpu::BufferUsages::STORAGE),
                _ => StandIn::Texture(TextureSpec { storage: true, ..TextureSpec::new([3; 2], PAINT_FORMAT) }),
            });
            groups.push(gpu.bind(LABEL, layout, [output.resource()]));
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if let Some((compute, _)) = &pipeline.compute {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(compute);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(0, 0, 0);
        } else {
            let fixed = &pipeline_desc.fixed;
            let attachment = |format| {
                gpu.texture(
                    LABEL,
                    &TextureSpec { samples: fixed.multisample.count, ..TextureSpec::new([1, 1], format) },
                )
            };
            let colors: Vec<_> = fixed.targets.iter().flatten().map(|target| attachment(target.format)).collect();
            let depth = fixed
                .depth_stencil
                .as_ref()
                .map(|state| state.format)
                .or(pipeline.marks_pixels.then_some(MARKS_FORMAT))
                .map(attachment);
            let mut pass = Attachments {
                colors: &colors,
                depth_stencil: depth.as_ref().map(|view| (view, true)),
                ..Default::default()
            }
            .begin(&mut encoder, LABEL);
            pass.set_scissor_rect(0, 0, 0, 0);
            pass.set_vertex_buffer(0, gpu.buffer(LABEL, 3 * size_of::<Vertex>(), wgpu::BufferUsages::VERTEX).slice(..));
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            for render in &pipeline.render {
                pass.set_pipeline(render);
                pass.draw(0..3, 0..1);
            }
        }
        gpu.queue.submit([encoder.finish()]);
    })?;
    gpu.wait()
}
