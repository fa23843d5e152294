//! This module records frames into a host's encoder, which may be submitted late, with other frames, or never.
//!
//! Three rules make that safe. Each frame in flight has its own set of uniform buffers, since a write through the queue
//! lands before every frame of the next submit. What a frame did only once is done again if its encoder is dropped.
//! And a new kind of frame is first recorded into an encoder of our own, since wgpu reports a faulty command only when
//! its encoder is finished, and would report it to the host.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use wgpu::CommandEncoder;

use super::blit::Blitter;
use super::depth::DepthReader;
use super::executor::{CurrentProgram, Executor, RecordInto, device_failure};
use super::host::{HostInputs, HostTexture};
use super::in_flight::{FrameChanges, FrameInFlight, FrameReport};
use super::loop_monitor::ReportCopy;
use super::pace::Pace;
use super::picture::Picture;
use super::soft::Softness;
use super::submission::{Submission, SubmissionState};
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::CanvasShape;
use crate::effect::ResourceKind;
use crate::gpu::Gpu;
use crate::params::Inputs;

/// A window that is resized for long would otherwise fill the set of rehearsed frames without end.
const MOST_REHEARSALS: usize = 256;

/// These are the executor's own pipelines, built ahead so that a host's thread does not wait for them.
pub struct HelperPipelines {
    blitter: Blitter,
    depth_reader: DepthReader,
}

impl HelperPipelines {
    /// Blocks while the driver compiles.
    pub fn build(gpu: &Gpu) -> Result<Self, String> {
        gpu.catch(|| {
            let mut built = Self { blitter: Blitter::new(gpu.clone()), depth_reader: DepthReader::new(gpu.clone()) };
            built.blitter.build_usual_pipelines();
            built.depth_reader.build_usual_pipelines();
            reserve_mappable_memory(gpu);
            built
        })
    }
}

/// The first mappable buffer of each kind makes wgpu's allocator ask the driver for a block, which takes some 20 ms.
/// The allocator keeps that block when the buffer is dropped, so the first frame's uploads and reports find it there.
fn reserve_mappable_memory(gpu: &Gpu) {
    use wgpu::BufferUsages as Usages;
    for usage in [Usages::MAP_WRITE | Usages::COPY_SRC, Usages::MAP_READ | Usages::COPY_DST] {
        let descriptor = wgpu::BufferDescriptor { label: Some("reserve"), size: 4, usage, mapped_at_creation: false };
        drop(gpu.device.create_buffer(&descriptor));
    }
}

impl Executor {
    pub fn adopt(&mut self, pipelines: HelperPipelines) {
        self.store.blitter = pipelines.blitter;
        self.store.depth_reader = pipelines.depth_reader;
    }

    /// Returns an executor with the same helper pipelines, and with no state.
    pub fn blank_copy(&self) -> Self {
        let mut copy = Self::new(self.store.gpu.clone(), self.is_export);
        copy.store.blitter = self.store.blitter.clone();
        copy.store.depth_reader = self.store.depth_reader.clone();
        copy
    }

    pub fn has_frames_in_flight(&self) -> bool {
        !self.hosted.in_flight.is_empty()
    }

    /// Records one frame into a host's encoder. It neither waits nor submits, and if it fails, it records nothing.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        program: &Arc<Program>,
        inputs: &Inputs,
        pace: Pace,
        host: &HostInputs,
    ) -> Result<(), Diagnostic> {
        let gpu = self.store.gpu.clone();
        let failure = |reason: String| device_failure(program, &reason);
        self.follow_host_textures(host);
        gpu.catch(|| self.prepare(program, inputs, pace, host)).map_err(failure)??;
        let uniform_set = self.hosted.free_uniform_set();

        let commands = command_hash(program, inputs, pace, host);
        if !self.hosted.rehearsed.contains(&commands) {
            let rehearse = || {
                let mut own_encoder = gpu.device.create_command_encoder(&Default::default());
                let changes = self.record_changes(&mut own_encoder, inputs, pace, host, uniform_set);
                self.undo(changes, true);
                drop(own_encoder.finish());
            };
            if let Err(reason) = gpu.catch(rehearse) {
                // Its bind groups may be invalid, and another program must not inherit those.
                self.current = None;
                return Err(failure(reason));
            }
            if self.hosted.rehearsed.len() >= MOST_REHEARSALS {
                self.hosted.forget_rehearsals();
            }
            self.hosted.rehearsed.insert(commands);
        }

        let changes = self.record_changes(encoder, inputs, pace, host, uniform_set);
        let loop_report = match &self.current {
            Some(CurrentProgram { loop_monitor: Some(monitor), .. }) => {
                monitor.guard_hosted_frame(encoder, uniform_set)
            }
            _ => None,
        };
        let report =
            FrameReport { program: program.clone(), values: inputs.values.clone(), size: inputs.size, problem: None };
        self.hosted.recorded += 1;
        self.hosted.in_flight.push(FrameInFlight {
            number: self.hosted.recorded,
            submission: Submission::follow(encoder),
            uniform_set,
            changes,
            loop_report,
            report: Some(report),
        });
        Ok(())
    }

    /// Fills a host's `target` with the last picture.
    pub fn show_picture(&mut self, encoder: &mut CommandEncoder, shape: CanvasShape, target: &HostTexture) {
        if let Some(picture) = &self.picture {
            self.store.blitter.show_to_host(encoder, picture, shape, target);
        }
    }

    /// Fills a host's `target` with the host's own colour, for when there is no effect to draw.
    pub fn show_host_color(&mut self, encoder: &mut CommandEncoder, host: &HostInputs, target: &HostTexture) {
        self.follow_host_textures(host);
        let Some(color) = host.color().filter(|color| color.view.texture() != target.view.texture()) else { return };
        let picture = Picture { view: color.view.clone(), linear: color.is_linear(), premultiplied: false };
        self.store.blitter.show_to_host(encoder, &picture, CanvasShape::Free, target);
    }

    /// Returns how each frame has ended that the device has finished since the last call, the oldest first.
    pub fn collect_reports(&mut self) -> Vec<FrameReport> {
        let is_dropped = |frame: &mut FrameInFlight| frame.submission.progress() == SubmissionState::Dropped;
        let dropped: Vec<_> = self.hosted.in_flight.extract_if(.., is_dropped).collect();
        for frame in dropped.into_iter().rev() {
            let is_newest = frame.number == self.hosted.recorded;
            self.hosted.recorded -= u64::from(is_newest);
            self.undo(frame.changes, is_newest);
        }
        let mut reports = Vec::new();
        let is_finished = |frame: &mut FrameInFlight| frame.submission.progress() == SubmissionState::Finished;
        while let Some(index) = self.hosted.in_flight.iter_mut().position(is_finished) {
            let frame = self.hosted.in_flight.remove(index);
            reports.extend(self.report_of(frame));
        }
        reports
    }

    fn report_of(&mut self, frame: FrameInFlight) -> Option<FrameReport> {
        let verdict = frame.loop_report.and_then(ReportCopy::read);
        let mut report = frame.report?;
        if let Some(verdict) = verdict {
            report.problem = Some(verdict.explain(&self.store.gpu, &report.program));
            for later in &mut self.hosted.in_flight {
                later.report.take_if(|later| Arc::ptr_eq(&later.program, &report.program));
            }
            self.forget_spoilt_program();
        }
        Some(report)
    }

    /// The blitter would otherwise keep every texture alive that the host has ever handed in.
    fn follow_host_textures(&mut self, host: &HostInputs) {
        let textures = host.identity_hash();
        if self.hosted.host_textures != textures {
            self.hosted.host_textures = textures;
            self.store.blitter.forget();
        }
    }

    fn record_changes(
        &mut self,
        encoder: &mut CommandEncoder,
        inputs: &Inputs,
        pace: Pace,
        host: &HostInputs,
        uniform_set: usize,
    ) -> FrameChanges {
        let earlier = self.memory_before_frame();
        let into = RecordInto { encoder, slices: None, softness: &Softness::NONE, uniform_set, screen: 0 };
        self.record_passes(into, inputs, pace, host);
        self.changes_since(earlier)
    }
}

/// Returns a hash of all that decides which commands a program's frame has, and which resources they use.
fn command_hash(program: &Program, inputs: &Inputs, pace: Pace, host: &HostInputs) -> u64 {
    let values = inputs.values;
    let mut hasher = std::hash::DefaultHasher::new();
    (pace, inputs.size, host.layout_hash()).hash(&mut hasher);
    for (_, pass) in program.effect.all_passes() {
        let is_on = values.operand(&pass.schedule.enabled) != 0.0;
        let is_due = inputs.moment.frame.is_multiple_of(values.count(&pass.schedule.every).max(1).into());
        (is_on, is_due, values.count(&pass.schedule.repeat).min(1)).hash(&mut hasher);
        for draw in pass.raster().iter().flat_map(|raster| &raster.draws) {
            (values.is_chosen(draw), values.operand(&draw.shadows) != 0.0).hash(&mut hasher);
        }
    }
    for (_, resource) in program.effect.buffers() {
        resource.buffer().map(|buffer| values.size_of(buffer, inputs.size)).hash(&mut hasher);
        if let ResourceKind::Storage(storage) = &resource.kind {
            values.bytes_of(storage).hash(&mut hasher);
        }
    }
    hasher.finish()
}
