//! This module does the least that any viewer does with a save: hand the text to wgpu, build a pipeline, and draw.
//!
//! It is plain wgpu, and none of our pipelines or rewrites take part. We only supply the textures and the uniforms'
//! bytes. Noticing the save, reading the file and joining its includes are left out of its time.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Error, Result, bail, ensure};
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::{Content, Resource, ResourceKind, VertexStage};
use shaderlive::internals::gpu::{Attachments, Bound, Gpu, Loaded, SCREEN_FORMAT, SamplerSpec, TextureSpec};
use shaderlive::internals::params::{Camera, DrawInputs, Inputs, Integrals, Moment, SceneState, UpdateRate};
use shaderlive::internals::pipeline::Plan;
use shaderlive::internals::source::Source;

use crate::common::milliseconds_since;
use crate::editing::Version;
use crate::places;
use crate::texel::TexelReader;

struct Binding {
    name: String,
    index: u32,
    bound: Bound,
}

pub struct Built {
    pipeline: wgpu::RenderPipeline,
    groups: Vec<(u32, wgpu::BindGroup)>,
}

pub struct Baseline {
    gpu: Gpu,
    plan: Plan,
    vertex: wgpu::ShaderModule,
    /// The key is the index of the group.
    bindings: BTreeMap<u32, Vec<Binding>>,
    target: wgpu::TextureView,
    size: [u32; 2],
    reader: TexelReader,
}

impl Baseline {
    /// Readies all that edits leave as it is.
    pub fn new(gpu: &Gpu, path: &Path, text: &str, size: [u32; 2]) -> Result<Self> {
        let plan = places::plan(gpu, path, text)?;
        let effect = &plan.effect;
        let ([pass], None) = (&effect.passes[..], &effect.backdrop) else { bail!("it has more than one pass") };
        let raster = pass.raster().filter(|raster| raster.covers).context("it does not cover the window")?;
        let VertexStage::Generated(vertex) = &raster.draws[0].vertex else { bail!("it has its own vertex stage") };

        let mut bindings: BTreeMap<u32, Vec<Binding>> = BTreeMap::new();
        let uses = effect.info.get_entry_point(pass.entry);
        for (_, global) in effect.module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty()) {
            let (Some(name), Some(place)) = (global.name.clone(), &global.binding) else { continue };
            let bound = match effect.uniforms.get(&name) {
                Some(uniform) => Bound::Buffer(gpu.buffer(&name, uniform.padded_size(), wgpu::BufferUsages::UNIFORM)),
                None => load(gpu, &plan, &effect.resources[&name])?,
            };
            bindings.entry(place.group).or_default().push(Binding { name, index: place.binding, bound });
        }
        Ok(Self {
            gpu: gpu.clone(),
            vertex: create_module(gpu, vertex),
            plan,
            bindings,
            target: gpu.texture("baseline", &TextureSpec::new(size, SCREEN_FORMAT)),
            size,
            reader: TexelReader::new(gpu),
        })
    }

    /// Returns the milliseconds until a pixel of the version's first frame has been read back.
    pub fn rebuild(&self, version: &Version, time: f64) -> Result<(Built, f64)> {
        let source = Source::join(File::new(&self.plan.effect.source.root.path, &version.text));
        self.fill_uniforms(time);
        let started = Instant::now();
        let built = self.build(&source.text)?;
        let alpha = self.draw(&built)?;
        let took = milliseconds_since(started);
        ensure!(version.drew(alpha), "the baseline's picture lacks its stamp");
        Ok((built, took))
    }

    /// Returns the milliseconds of one frame, until a pixel of it has been read back.
    pub fn frame(&self, built: &Built, time: f64) -> Result<f64> {
        self.fill_uniforms(time);
        let started = Instant::now();
        self.draw(built)?;
        Ok(milliseconds_since(started))
    }

    pub fn build(&self, text: &str) -> Result<Built> {
        let device = &self.gpu.device;
        let create = || {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("baseline"),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &self.vertex,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &create_module(&self.gpu, text),
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(SCREEN_FORMAT.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let pipeline = self.gpu.catch(create).map_err(Error::msg).context("plain wgpu refuses it")?;
        let bind = |(&group, bindings): (&u32, &Vec<Binding>)| {
            let entries: Vec<_> = bindings
                .iter()
                .map(|it| wgpu::BindGroupEntry { binding: it.index, resource: it.bound.resource() })
                .collect();
            let layout = &pipeline.get_bind_group_layout(group);
            (group, device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }))
        };
        let groups = self.gpu.catch(|| self.bindings.iter().map(bind).collect()).map_err(Error::msg)?;
        Ok(Built { pipeline, groups })
    }

    fn fill_uniforms(&self, time: f64) {
        let Plan { effect, values, .. } = &self.plan;
        let mut integrals = Integrals::default();
        integrals.advance(effect, values, 0.0..time);
        let moment = Moment { time, delta_time: 1.0 / 60.0, frame: (time * 60.0) as u64, ..Default::default() };
        let inputs = Inputs { values, integrals: &integrals, keyboard: &Default::default(), moment, size: self.size };
        let draw = DrawInputs {
            scene: &SceneState::new(effect, values, None),
            target: self.size,
            iteration: 0,
            light: 0,
            model: glam::Mat4::IDENTITY,
            eye: Camera::of(values).eye(self.size[0] as f32 / self.size[1] as f32),
            centered: false,
        };
        for binding in self.bindings.values().flatten() {
            let Bound::Buffer(buffer) = &binding.bound else { continue };
            let uniform = &effect.uniforms[&binding.name];
            let mut bytes = vec![0; uniform.padded_size()];
            for rate in [UpdateRate::OnEdit, UpdateRate::EachFrame, UpdateRate::EachDraw] {
                inputs.pack(effect, uniform, &draw, rate, &mut bytes);
            }
            self.gpu.queue.write_buffer(buffer, 0, &bytes);
        }
    }

    /// Returns the alpha of one pixel.
    fn draw(&self, built: &Built) -> Result<f32> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = Attachments::cleared(&self.target, wgpu::Color::BLACK).begin(&mut encoder, "baseline");
        pass.set_pipeline(&built.pipeline);
        for (index, group) in &built.groups {
            pass.set_bind_group(*index, group, &[]);
        }
        pass.draw(0..3, 0..1);
        drop(pass);
        self.reader.read_alpha(encoder, self.target.texture())
    }
}

fn create_module(gpu: &Gpu, text: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(text.into());
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("baseline"), source })
}

/// A video or a sound stands still at its first second, and no key is ever down.
fn load(gpu: &Gpu, plan: &Plan, resource: &Resource) -> Result<Bound> {
    if let Some(order) = plan.orders.iter().find(|order| order.slot == resource.id) {
        let loaded = gpu.load(&order.request, || ()).map_err(Error::msg)?;
        if let Loaded::Texture { view, .. } = loaded {
            return Ok(Bound::Texture(view));
        }
        let view = gpu.texture(&resource.id, &loaded.spec().context("it loads something other than a texture")?);
        if let Some(texels) = loaded.texels_at(1.0, true).map_err(Error::msg)? {
            gpu.write_rows(&view, 0, [0, 0], &texels);
        }
        return Ok(Bound::Texture(view));
    }
    match (&resource.kind, resource.texture_type()) {
        (ResourceKind::Sampler { filter, wrap, comparison }, _) => Ok(Bound::Sampler(gpu.sampler(SamplerSpec {
            filter: plan.values.keyword(filter),
            wrap: plan.values.keyword(wrap),
            comparison: *comparison,
        }))),
        (ResourceKind::Texture(Content::Blank | Content::Keyboard), Some(ty)) => {
            Ok(Bound::Texture(gpu.texture(&resource.id, &TextureSpec::blank(ty))))
        }
        _ => bail!("the baseline cannot supply `{}`", resource.id),
    }
}
