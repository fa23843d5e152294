//! This module keeps each draw's uniforms and bind group from frame to frame so that a steady frame makes neither.

use std::collections::HashMap;

use super::blanks::Blanks;
use super::loop_monitor::LoopMonitor;
use crate::compile::{BuiltJob, Program};
use crate::effect::Effect;
use crate::gpu::{Bound, Gpu};
use crate::params::{DrawInputs, Inputs, UpdateRate};
use crate::pipeline::Pipeline;
use crate::rewrite::placement::Placement;

/// This is where one job reads its [`Placement`].
pub struct PlacementSlot {
    buffer: wgpu::Buffer,
    offset: u64,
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
    group: wgpu::BindGroup,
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
    blanks: Blanks,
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
            blanks: Blanks::default(),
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
            variant.interpreted.is_none().then(|| variant.pipeline_desc.bindings.clone())
        };
        self.blanks = old.blanks;
        self.entries = old.entries;
        self.entries
            .retain(|key, _| bindings(old_program, key.job).is_some_and(|old| Some(old) == bindings(program, key.job)));
    }

    pub fn placement_slot(&self, job: usize) -> PlacementSlot {
        PlacementSlot { buffer: self.placements.clone(), offset: (job * placement_stride(self.alignment)) as u64 }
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
        self.counts.fill(0);
        self.frame_bytes.clear();
    }

    /// Fills the uniforms of one draw, and returns its two groups. `bound` is what else the job binds, in order.
    pub fn prepare(
        &mut self,
        index: usize,
        job: &BuiltJob,
        layer: &Effect,
        inputs: &Inputs,
        run: &DrawInputs,
        bound: Vec<Bound>,
    ) -> [wgpu::BindGroup; 2] {
        let mut bytes = Vec::new();
        let mut ranges = Vec::new();
        for name in &job.variant.resources {
            let Some(uniform) = layer.bound_uniform(name) else {
                ranges.push(None);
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
            ranges.push(Some(start..bytes.len()));
        }
        let code_start = bytes.len().next_multiple_of(self.alignment);
        let mut usage = wgpu::BufferUsages::UNIFORM;
        if let Some(interpreted) = &job.variant.interpreted {
            let code =
                interpreted.bytecode.with_uniforms(|binding| &bytes[ranges[binding].clone().unwrap_or_default()]);
            bytes.resize(code_start, 0);
            bytes.extend_from_slice(bytemuck::cast_slice(&code));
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
        let group = old.filter(|old| old.bound == bound).map(|old| old.group).unwrap_or_else(|| {
            let mut others = bound.iter().map(Bound::resource);
            let part = |range: std::ops::Range<usize>| {
                let size = wgpu::BufferSize::new(range.len() as u64);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset: range.start as u64, size })
            };
            let mut resources: Vec<_> =
                ranges.into_iter().filter_map(|range| range.map(part).or_else(|| others.next())).collect();
            if let Some(interpreted) = &job.variant.interpreted {
                let code = part(code_start..bytes.len());
                resources = self.blanks.fill(&self.gpu, &interpreted.sources, &resources, &code);
            }
            self.gpu.bind(label, &job.pipeline.layout, resources)
        });
        self.entries.insert(key, DrawBinding { buffer, bytes, bound, group: group.clone() });
        [group, self.extras[index].clone()]
    }
}

fn placement_stride(alignment: usize) -> usize {
    size_of::<Placement>().next_multiple_of(alignment)
}
