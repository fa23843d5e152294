//! This module holds one run of a pass as data, so that it can be recorded whole, or later and in parts.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{CommandEncoder, TextureView};

use super::bindings::PlacementSlot;
use super::costs::{Load, PassKey, Quality};
use super::draw_call::{DrawCall, DrawGroups, share_of};
use super::store::DrawTarget;
use crate::bytecode::QUAD_WORKGROUP_PIXELS;
use crate::gpu::{self, Attachments, Gpu};
use crate::pipeline::{Pipeline, PipelineKey};

/// Drivers shade blocks of up to this many rows together, as the interpreter does.
const ROWS_PER_BAND: u32 = QUAD_WORKGROUP_PIXELS[1];
/// A part with fewer fragments or threads than this leaves much of the device idle, and so takes hardly less time.
const GPU_INVOCATIONS: u64 = 64 << 10;
const SOFTWARE_INVOCATIONS: u64 = 16 << 10;
/// Even a small GPU runs this many at once.
const CONCURRENT_INVOCATIONS: u64 = 8 << 10;
/// Each band of rows runs all of the vertices again, so a pass with more primitives than this is divided by those.
const GPU_PRIMITIVES: u64 = 64 << 10;
const SOFTWARE_PRIMITIVES: u64 = 8 << 10;
/// A part that is divided by primitives starts with this many, since each may cover the whole target.
const FIRST_PRIMITIVES: u64 = 256;
/// Without a loop, this many primitives cannot take long, however they overlap.
const FEW_PRIMITIVES: u64 = 64;

pub struct RasterWork {
    pub colors: Vec<TextureView>,
    pub clear: Option<wgpu::Color>,
    pub depth_stencil: Option<DrawTarget>,
    pub stencil_reference: Option<u32>,
    /// These work out the pixels that the interpreter's draws then give. Each row of their workgroups is one band.
    pub dispatches: Vec<Dispatch>,
    pub draws: Vec<DrawCall>,
}

pub struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    pub groups: DrawGroups,
    pub workgroups: [u32; 3],
    pub placement: PlacementSlot,
}

pub enum WorkKind {
    Raster(RasterWork),
    Compute(Dispatch),
}

pub struct PassWork<'a> {
    pub label: std::borrow::Cow<'a, str>,
    pub pass: PassKey,
    pub quality: Quality,
    /// This stands for all of its pipelines.
    pub pipelines: PipelineKey,
    pub kind: WorkKind,
}

/// This says along what a pass is divided. Parts are runs of whole units, and give the same result as the whole.
#[derive(Clone, Copy, Debug)]
pub struct Division {
    pub unit: Unit,
    pub units: u64,
    /// A part with fewer units than this wastes time.
    pub least_units: u64,
    /// The device runs this many units at once, so a part with fewer takes just as long.
    pub concurrent_units: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Band,
    Primitive,
    /// This is a plane of workgroups across that axis.
    Workgroups(usize),
}

impl PassWork<'_> {
    pub fn into_owned(self) -> PassWork<'static> {
        PassWork { label: self.label.into_owned().into(), ..self }
    }

    pub fn load(&self, gpu: &Gpu) -> Load {
        let (size, may_take_long) = match &self.kind {
            WorkKind::Raster(raster) => {
                let [width, height] = raster.size().map(f64::from);
                let has_loops = raster.draws.iter().any(|draw| draw.pipeline.has_long_loops);
                (width * height * raster.primitives() as f64, has_loops || raster.primitives() > FEW_PRIMITIVES)
            }
            WorkKind::Compute(dispatch) => (dispatch.threads() as f64, dispatch.pipeline.has_long_loops),
        };
        Load {
            pass: self.pass,
            quality: self.quality,
            pipelines: self.pipelines,
            size: size.max(1.0),
            is_vertex_bound: self.is_vertex_bound(gpu),
            may_take_long,
        }
    }

    fn is_vertex_bound(&self, gpu: &Gpu) -> bool {
        let most = if gpu.driver.draws_on_cpu { SOFTWARE_PRIMITIVES } else { GPU_PRIMITIVES };
        matches!(&self.kind, WorkKind::Raster(raster) if raster.primitives() > most)
    }

    pub fn division(&self, gpu: &Gpu) -> Division {
        let invocations = if gpu.driver.draws_on_cpu { SOFTWARE_INVOCATIONS } else { GPU_INVOCATIONS };
        let (unit, units, least_units) = match &self.kind {
            WorkKind::Raster(raster) if self.is_vertex_bound(gpu) && raster.divisible_units() > 1 => {
                (Unit::Primitive, raster.divisible_units(), FIRST_PRIMITIVES)
            }
            WorkKind::Raster(raster)
                if gpu.driver.quirks.shifts_multisampled_scissors
                    && raster.is_multisampled()
                    && raster.divisible_units() > 1 =>
            {
                (Unit::Primitive, raster.divisible_units(), raster.divisible_units() / FEW_PRIMITIVES)
            }
            WorkKind::Raster(raster) => {
                let [width, height] = raster.size();
                let pixels = if raster.dispatches.is_empty() { invocations } else { 4 * invocations };
                (Unit::Band, height.div_ceil(ROWS_PER_BAND).into(), pixels / u64::from(width * ROWS_PER_BAND))
            }
            WorkKind::Compute(dispatch) => {
                let axis = (0..3).max_by_key(|&axis| dispatch.workgroups[axis]).unwrap_or(0);
                let planes = u64::from(dispatch.workgroups[axis]);
                (Unit::Workgroups(axis), planes, invocations * planes / dispatch.threads().max(1))
            }
        };
        let concurrent_units =
            if gpu.driver.draws_on_cpu { 0 } else { least_units * CONCURRENT_INVOCATIONS / invocations };
        Division { unit, units: units.max(1), least_units: least_units.max(1), concurrent_units }
    }

    pub fn record(&self, encoder: &mut CommandEncoder) {
        match &self.kind {
            WorkKind::Raster(raster) => raster.record(encoder, &self.label, None),
            WorkKind::Compute(dispatch) => dispatch.record(encoder, &self.label, dispatch.workgroups),
        }
    }

    /// Records the units in `part`. Submit the encoder before the next part is recorded, and with no other pass in it,
    /// since a dispatch's placement is written through the queue.
    pub fn record_part(&self, gpu: &Gpu, encoder: &mut CommandEncoder, division: Division, part: Range<u64>) {
        match (&self.kind, division.unit) {
            (WorkKind::Compute(dispatch), Unit::Workgroups(axis)) => {
                dispatch.record_part(gpu, encoder, &self.label, axis, &part);
            }
            (WorkKind::Raster(raster), Unit::Band) => {
                let [width, height] = raster.size();
                let top = part.start as u32 * ROWS_PER_BAND;
                let bottom = (part.end as u32 * ROWS_PER_BAND).min(height);
                raster.dispatches.iter().for_each(|dispatch| dispatch.record_part(gpu, encoder, &self.label, 1, &part));
                let mut pass = raster.begin(encoder, &self.label, part.start == 0);
                pass.set_scissor_rect(0, top, width, bottom - top);
                raster.draws.iter().for_each(|draw| draw.record(&mut pass, 0..draw.units()));
            }
            (WorkKind::Raster(raster), _) => {
                if part.start == 0 {
                    raster.dispatch(encoder, &self.label);
                }
                let mut pass = raster.begin(encoder, &self.label, part.start == 0);
                let mut first = 0;
                for draw in &raster.draws {
                    draw.record(&mut pass, share_of(&part, first, draw.units()));
                    first += draw.units();
                }
            }
            (WorkKind::Compute(_), _) => self.record(encoder),
        }
    }

    /// Call this once the last part has been submitted.
    pub fn end_parts(&self, gpu: &Gpu) {
        let dispatches = match &self.kind {
            WorkKind::Raster(raster) => &raster.dispatches[..],
            WorkKind::Compute(dispatch) => std::slice::from_ref(dispatch),
        };
        dispatches.iter().for_each(|dispatch| dispatch.placement.write(gpu, dispatch.placement.usual));
    }
}

impl RasterWork {
    fn size(&self) -> [u32; 2] {
        let depth = self.depth_stencil.as_ref().map(|target| &target.view);
        self.colors.first().or(depth).map_or([1; 2], gpu::size_of)
    }

    fn is_multisampled(&self) -> bool {
        self.colors.iter().any(|color| color.texture().sample_count() > 1)
    }

    fn primitives(&self) -> u64 {
        self.draws.iter().map(DrawCall::primitives).fold(0, u64::saturating_add)
    }

    fn divisible_units(&self) -> u64 {
        self.draws.iter().map(DrawCall::units).fold(0, u64::saturating_add)
    }

    /// Records all of the draws, for every pixel or for only one.
    pub fn record(&self, encoder: &mut CommandEncoder, label: &str, only_pixel: Option<[u32; 2]>) {
        self.dispatch(encoder, label);
        let mut pass = self.begin(encoder, label, true);
        if let Some([x, y]) = only_pixel {
            pass.set_scissor_rect(x, y, 1, 1);
        }
        self.draws.iter().for_each(|draw| draw.record(&mut pass, 0..draw.units()));
    }

    fn dispatch(&self, encoder: &mut CommandEncoder, label: &str) {
        self.dispatches.iter().for_each(|dispatch| dispatch.record(encoder, label, dispatch.workgroups));
    }

    fn begin<'e>(&self, encoder: &'e mut CommandEncoder, label: &str, is_first_part: bool) -> wgpu::RenderPass<'e> {
        let attachments = Attachments {
            colors: &self.colors,
            clear: self.clear.filter(|_| is_first_part),
            resolve: None,
            depth_stencil: self.depth_stencil.as_ref().map(|target| (&target.view, target.is_blank && is_first_part)),
        };
        let mut pass = attachments.begin(encoder, label);
        if let Some(reference) = self.stencil_reference {
            pass.set_stencil_reference(reference);
        }
        pass
    }
}

impl Dispatch {
    fn threads(&self) -> u64 {
        let workgroup = self.pipeline.compute.as_ref().map_or([1; 3], |(_, size)| *size);
        self.workgroups.into_iter().chain(workgroup).map(u64::from).fold(1, u64::saturating_mul)
    }

    fn record_part(&self, gpu: &Gpu, encoder: &mut CommandEncoder, label: &str, axis: usize, part: &Range<u64>) {
        let mut workgroups = self.workgroups;
        let part = part.start as u32..(part.end as u32).min(workgroups[axis]);
        self.placement.write(gpu, self.placement.usual.with_workgroups(axis, part.clone(), workgroups[axis]));
        workgroups[axis] = part.end - part.start;
        self.record(encoder, label, workgroups);
    }

    fn record(&self, encoder: &mut CommandEncoder, label: &str, [x, y, z]: [u32; 3]) {
        let Some((pipeline, _)) = &self.pipeline.compute else { return };
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        let DrawGroups { resources, extras, output } = &self.groups;
        for (index, group) in (0..).zip([&resources[0], extras].into_iter().chain(output)) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.dispatch_workgroups(x, y, z);
    }
}
