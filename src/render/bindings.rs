//! This module keeps each draw's uniforms and bind group from frame to frame so that a steady frame makes neither.

use std::collections::HashMap;
use std::sync::Arc;

use super::blanks::Blanks;
use super::draw_call::DrawGroups;
use super::loop_monitor::LoopMonitor;
use super::poses::Poses;
use super::quad_outputs::QuadOutputs;
use crate::compile::{BuiltJob, Program};
use crate::effect::{Effect, MaterialInput};
use crate::gpu::{Bound, Gpu, GpuMaterial, GpuModel};
use crate::params::{DrawInputs, Inputs, UpdateRate};
use crate::pipeline::Pipeline;
use crate::rewrite::placement::Placement;

/// This is where one job reads its [`Placement`].
pub struct PlacementSlot {
    buffer: wgpu::Buffer,
    offset: u64,
    /// The job has this placement in this frame, except while it runs in parts.
    pub usual: Placement,
}

impl PlacementSlot {
    pub fn write(&self, gpu: &Gpu, placement: Placement) {
        gpu.queue.write_buffer(&self.buffer, self.offset, bytemuck::bytes_of(&placement));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct DrawKey {
    /// Frames that wait for the same submit must not share buffers, so each has a set of its own.
    uniform_set: usize,
    job: usize,
    /// The job has been drawn this many times before in the frame.
    ordinal: usize,
}

struct DrawBinding {
    /// This holds all of the draw's uniforms, one after another.
    buffer: wgpu::Buffer,
    bytes: Vec<u8>,
    bound: Vec<Bound>,
    /// This has the serial of the model whose materials are bound, and their indices.
    materials: Option<(u64, Arc<[usize]>)>,
    groups: Arc<[wgpu::BindGroup]>,
}

/// This says what fills one binding.
enum Source {
    /// It takes these bytes of the draw's own buffer.
    Uniform(std::ops::Range<usize>),
    Material(MaterialSource),
    /// It takes the next of the draw's other resources.
    Bound,
}

#[derive(PartialEq)]
enum MaterialSource {
    Factors,
    Map(MaterialInput),
}

/// This is what a job binds besides its uniforms.
pub struct DrawResources<'a> {
    /// These are in order, without those that a material fills.
    pub bound: Vec<Bound>,
    /// Each of these materials of the model gets a group of its own.
    pub materials: Option<(&'a GpuModel, &'a Arc<[usize]>)>,
}

pub struct Bindings {
    gpu: Gpu,
    alignment: usize,
    /// Each job has its group 1 here.
    extras: Vec<wgpu::BindGroup>,
    /// This holds the placement of each job, and `placed` what was last written there for a draw.
    placements: wgpu::Buffer,
    placed: Vec<Placement>,
    entries: HashMap<DrawKey, DrawBinding>,
    pub quad_outputs: QuadOutputs,
    blanks: Blanks,
    plain_material: Option<GpuMaterial>,
    pub poses: Poses,
    uniform_set: usize,
    /// Each job has been drawn this often in the frame.
    counts: Vec<usize>,
    /// These bytes of each uniform hold until the values change. The key is the uniform's address.
    value_bytes: HashMap<usize, Vec<u8>>,
    /// These are the same bytes, with the fields added that hold for the whole frame.
    frame_bytes: HashMap<usize, Vec<u8>>,
}

impl Bindings {
    pub fn new(gpu: &Gpu, program: &Program, loop_monitor: Option<&LoopMonitor>) -> Self {
        let limits = gpu.device.limits();
        let alignment =
            limits.min_uniform_buffer_offset_alignment.max(limits.min_storage_buffer_offset_alignment) as usize;
        let mut whole = bytemuck::bytes_of(&Placement::WHOLE).to_vec();
        whole.resize(placement_stride(alignment), 0);
        let placements = gpu.buffer("placements", whole.len() * program.jobs.len(), wgpu::BufferUsages::UNIFORM);
        gpu.queue.write_buffer(&placements, 0, &whole.repeat(program.jobs.len()));
        let zeros = std::cell::LazyCell::new(|| Pipeline::numbers(gpu, &[]));
        let extras = program.jobs.iter().enumerate().map(|(index, job)| {
            let numbers =
                job.variant.numbers.as_ref().map_or_else(|| zeros.clone(), |numbers| Pipeline::numbers(gpu, numbers));
            let size = wgpu::BufferSize::new(size_of::<Placement>() as u64);
            let placement = wgpu::BufferBinding { buffer: &placements, offset: (index * whole.len()) as u64, size };
            job.pipeline.bind_extras(
                gpu,
                &numbers,
                placement,
                loop_monitor.and_then(|loop_monitor| loop_monitor.report_of(index)),
            )
        });
        Self {
            gpu: gpu.clone(),
            alignment,
            extras: extras.collect(),
            placements,
            placed: vec![Placement::WHOLE; program.jobs.len()],
            entries: HashMap::new(),
            quad_outputs: QuadOutputs::default(),
            blanks: Blanks::default(),
            plain_material: None,
            poses: Poses::default(),
            counts: vec![0; program.jobs.len()],
            uniform_set: 0,
            value_bytes: HashMap::new(),
            frame_bytes: HashMap::new(),
        }
    }

    /// Takes over the buffers and groups of the jobs whose bindings a reload left as they were.
    pub fn inherit(&mut self, old: Self, old_program: &Program, program: &Program) {
        // Interpreted jobs with the same bindings still differ in the length of their code.
        let bindings = |program: &Program, job: usize| {
            let variant = &program.jobs.get(job)?.variant;
            let layer = program.effect.layers()[program.plan.jobs.get(job)?.layer];
            let material_inputs: Vec<_> = variant.resources.iter().map(|name| material_source(layer, name)).collect();
            variant.interpreted.is_none().then(|| (variant.pipeline_desc.bindings.clone(), material_inputs))
        };
        self.blanks = old.blanks;
        self.plain_material = old.plain_material;
        self.poses = old.poses;
        self.poses.sweep();
        self.entries = old.entries;
        self.entries
            .retain(|key, _| bindings(old_program, key.job).is_some_and(|old| Some(old) == bindings(program, key.job)));
    }

    pub fn placement_slot(&self, job: usize) -> PlacementSlot {
        let offset = (job * placement_stride(self.alignment)) as u64;
        PlacementSlot { buffer: self.placements.clone(), offset, usual: self.placed[job] }
    }

    /// Sets the placement of all of a job's draws in this frame.
    pub fn place(&mut self, job: usize, placement: Placement) {
        if std::mem::replace(&mut self.placed[job], placement) != placement {
            self.placement_slot(job).write(&self.gpu, placement);
        }
    }

    pub fn forget_values(&mut self) {
        self.value_bytes.clear();
    }

    pub fn begin_frame(&mut self, uniform_set: usize) {
        self.uniform_set = uniform_set;
        self.poses.begin_frame(uniform_set);
        self.quad_outputs.begin_frame();
        self.counts.fill(0);
        self.frame_bytes.clear();
    }

    /// Fills the uniforms of one draw, and returns its groups.
    pub fn prepare(
        &mut self,
        index: usize,
        job: &BuiltJob,
        layer: &Effect,
        inputs: &Inputs,
        run: &DrawInputs,
        DrawResources { bound, materials }: DrawResources,
    ) -> DrawGroups {
        let mut bytes = Vec::new();
        let mut sources = Vec::new();
        for name in &job.variant.resources {
            if let Some(input) = material_source(layer, name) {
                self.plain_material.get_or_insert_with(|| GpuMaterial::plain(&self.gpu));
                sources.push(Source::Material(input));
                continue;
            }
            let Some(uniform) = layer.bound_uniform(name) else {
                sources.push(Source::Bound);
                continue;
            };
            let filled = |rate, mut bytes: Vec<u8>| {
                inputs.pack(layer, uniform, run, rate, &mut bytes);
                bytes
            };
            let key = std::ptr::from_ref(uniform).addr();
            let value_bytes = self
                .value_bytes
                .entry(key)
                .or_insert_with(|| filled(UpdateRate::OnEdit, vec![0; uniform.padded_size()]));
            let frame_bytes =
                self.frame_bytes.entry(key).or_insert_with(|| filled(UpdateRate::EachFrame, value_bytes.clone()));
            let start = bytes.len().next_multiple_of(self.alignment);
            bytes.resize(start, 0);
            bytes.extend_from_slice(frame_bytes);
            inputs.pack(layer, uniform, run, UpdateRate::EachDraw, &mut bytes[start..]);
            sources.push(Source::Uniform(start..bytes.len()));
        }
        // Each of the draw's groups has one of these.
        let group_materials = || {
            let own = materials.iter().flat_map(|(model, indices)| indices.iter().map(|&at| model.materials.get(at)));
            let has_none = materials.is_none_or(|(_, indices)| indices.is_empty());
            own.chain(has_none.then_some(None)).map(|material| material.or(self.plain_material.as_ref()))
        };
        let mut codes = Vec::new();
        let mut usage = wgpu::BufferUsages::UNIFORM;
        if let Some(interpreted) = &job.variant.interpreted {
            for material in group_materials() {
                let code = interpreted.bytecode.with_uniforms(|binding| match (&sources[binding], material) {
                    (Source::Uniform(range), _) => &bytes[range.clone()],
                    (Source::Material(MaterialSource::Factors), Some(material)) => &material.factor_bytes[..],
                    _ => &[][..],
                });
                let start = bytes.len().next_multiple_of(self.alignment);
                bytes.resize(start, 0);
                bytes.extend_from_slice(bytemuck::cast_slice(&code));
                codes.push(start..bytes.len());
            }
            usage |= wgpu::BufferUsages::STORAGE;
        }
        let key = DrawKey { uniform_set: self.uniform_set, job: index, ordinal: self.counts[index] };
        let label = &job.variant.pipeline_desc.label;
        self.counts[index] += 1;
        let old = self.entries.remove(&key);
        let buffer = old.as_ref().map_or_else(|| self.gpu.buffer(label, bytes.len(), usage), |old| old.buffer.clone());
        if old.as_ref().is_none_or(|old| old.bytes != bytes) && !bytes.is_empty() {
            self.gpu.queue.write_buffer(&buffer, 0, &bytes);
        }
        let material_key = materials.map(|(model, indices)| (model.serial, indices.clone()));
        let kept = old.filter(|old| old.bound == bound && old.materials == material_key);
        let groups = kept.map(|old| old.groups).unwrap_or_else(|| {
            let part = |range: std::ops::Range<usize>| {
                let size = wgpu::BufferSize::new(range.len() as u64);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset: range.start as u64, size })
            };
            let bind = |(group, material): (usize, Option<&GpuMaterial>)| {
                let mut others = bound.iter();
                let resources = sources.iter().filter_map(|source| match source {
                    Source::Uniform(range) => Some(part(range.clone())),
                    Source::Material(MaterialSource::Factors) => Some(material?.factors.as_entire_binding()),
                    Source::Material(MaterialSource::Map(input)) => Some(material?.bound(*input).resource()),
                    Source::Bound => others.next().map(Bound::resource),
                });
                let mut resources: Vec<_> = resources.collect();
                if let Some(interpreted) = &job.variant.interpreted {
                    let code = part(codes[group].clone());
                    resources = self.blanks.fill(&self.gpu, &interpreted.sources, &resources, &code);
                }
                self.gpu.bind(label, &job.pipeline.layout, resources)
            };
            group_materials().enumerate().map(bind).collect()
        });
        self.entries.insert(key, DrawBinding { buffer, bytes, bound, materials: material_key, groups: groups.clone() });
        DrawGroups { resources: groups, extras: self.extras[index].clone(), output: None }
    }
}

fn material_source(layer: &Effect, name: &str) -> Option<MaterialSource> {
    match layer.uniforms.get(name) {
        Some(uniform) => uniform.is_material.then_some(MaterialSource::Factors),
        None => layer.resources.get(name)?.material_input().map(MaterialSource::Map),
    }
}

fn placement_stride(alignment: usize) -> usize {
    size_of::<Placement>().next_multiple_of(alignment)
}
