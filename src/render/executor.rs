//! This module owns the executor, and the route that every frame takes through it. [`Executor::draw`] submits a frame
//! on a device of our own. `hosted.rs` records one into a host's encoder.

use std::collections::HashMap;
use std::sync::Arc;

use super::bindings::Bindings;
use super::blit::Blit;
use super::capture::PassCapture;
use super::frame::FrameRecorder;
use super::frame_budget;
use super::host::HostInputs;
use super::host_camera::HostCamera;
use super::in_flight::{HostedFrames, LastFrame};
use super::loop_monitor::LoopMonitor;
use super::pace::Pace;
use super::picture::{Picture, Thumbnail};
use super::resources::FrameResources;
use super::store::{ResourceStore, Role};
use super::videos::VideoTextures;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::{FrameMemory, SlotKind, Space};
use crate::gpu::{self, Gpu, Loaded, TextureSpec};
use crate::params::{Camera, Inputs, SceneState, Values};

const THUMBNAIL_SIDE: u32 = 96;

/// This is the program that was last drawn, with what lasts as long as it does.
pub(super) struct CurrentProgram {
    program: Arc<Program>,
    bindings: Bindings,
    pub loop_monitor: Option<LoopMonitor>,
    videos: VideoTextures,
    checked: Option<CheckedValues>,
}

/// These values were found to be within the limits at this size. The scene is worked out once for them.
struct CheckedValues {
    values: Values,
    size: [u32; 2],
    host_camera: Option<HostCamera>,
    scene: SceneState,
}

pub struct Executor {
    /// This is set while frames are inspected.
    pub capture: Option<PassCapture>,
    pub(super) store: ResourceStore,
    /// An export's frames wait for their videos, and may take longer.
    pub(super) is_export: bool,
    was_inspected: bool,
    pub(super) current: Option<CurrentProgram>,
    pub(super) last_frame: Option<LastFrame>,
    pub(super) picture: Option<Picture>,
    /// Each `@once` pass, and each resource that one wrote, has a hash here of what it last ran with.
    pub(super) done_once: HashMap<String, u64>,
    pub(super) hosted: HostedFrames,
}

impl Executor {
    pub fn new(gpu: Gpu, is_export: bool) -> Self {
        Self {
            capture: None,
            store: ResourceStore::new(gpu),
            is_export,
            was_inspected: false,
            current: None,
            last_frame: None,
            picture: None,
            done_once: HashMap::new(),
            hosted: Default::default(),
        }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    /// Returns the picture, or what the inspector shows in its place.
    pub fn view(&self) -> Option<&Picture> {
        self.capture.as_ref().and_then(|capture| capture.view.as_ref()).or(self.picture())
    }

    /// Forgets all that earlier frames left behind.
    pub fn restart(&mut self) {
        self.store.drop_state();
        self.done_once.clear();
        self.last_frame = None;
    }

    /// Fails if a frame that has finished since the last failure had to be cut short, which leaves its picture wrong.
    pub fn check(&mut self) -> Result<(), Diagnostic> {
        let Some(CurrentProgram { program, loop_monitor: Some(monitor), .. }) = &self.current else { return Ok(()) };
        monitor.check(program).inspect_err(|_| self.forget_spoilt_program())
    }

    /// A report stays in its monitor, and what ran once may have been cut short too.
    pub(super) fn forget_spoilt_program(&mut self) {
        self.current = None;
        self.done_once.clear();
    }

    /// Waits for the submitted frames if they have loops to check, and checks them.
    pub fn verify(&mut self) -> Result<(), Diagnostic> {
        if self.current.as_ref().is_some_and(|current| current.loop_monitor.is_some()) {
            // A lost device fails the next call too.
            let _ = self.store.gpu.wait();
        }
        self.check()
    }

    /// Submits one frame. A redraw that would change nothing submits nothing.
    pub fn draw(&mut self, program: &Arc<Program>, inputs: &Inputs, pace: Pace) -> Result<(), Diagnostic> {
        let mut has_changed = self.prepare(program, inputs, pace, HostInputs::NONE)?;
        // Closing the inspector switches its passes on again.
        has_changed |= self.capture.as_ref().map_or(self.was_inspected, |capture| capture.has_new_request);
        self.was_inspected = self.capture.is_some();
        if pace == Pace::Redraw && !has_changed && self.last_frame == Some(LastFrame::of(inputs)) {
            return Ok(());
        }
        let gpu = self.store.gpu.clone();
        let seconds = frame_budget::seconds(&gpu, inputs.size, self.is_export);
        let submit = || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            // Each frame is submitted before the next is recorded, so all can share the first set of uniforms.
            self.record_passes(&mut encoder, inputs, pace, HostInputs::NONE, 0);
            self.store.take_recorded_setups();
            if let Some(CurrentProgram { loop_monitor: Some(monitor), .. }) = &mut self.current {
                monitor.guard_frame(&mut encoder, seconds);
            }
            gpu.queue.submit([encoder.finish()]);
        };
        gpu.catch(submit).map_err(|reason| device_failure(program, &reason))
    }

    /// Readies all that a frame needs but its commands. Returns whether any of that differs from the last frame's.
    pub(super) fn prepare(
        &mut self,
        program: &Arc<Program>,
        inputs: &Inputs,
        pace: Pace,
        host: &HostInputs,
    ) -> Result<bool, Diagnostic> {
        let current = match &mut self.current {
            Some(current) if Arc::ptr_eq(&current.program, program) => current,
            other => {
                let gpu = &self.store.gpu;
                let started = gpu.catch(|| CurrentProgram::new(gpu, program));
                let mut started = started.map_err(|reason| device_failure(program, &reason))?;
                if let Some(old) = other.take() {
                    started.bindings.inherit(old.bindings, &old.program, program);
                }
                self.store.sweep(&program.effect);
                self.hosted.forget_rehearsals();
                other.insert(started)
            }
        };
        let has_new_values = current.check_values(&self.store.gpu, inputs, host.camera, self.is_export)?;
        let has_new_video =
            current.videos.update(&mut self.store, program, inputs.moment.time, pace, self.is_export)?;
        Ok(has_new_values || has_new_video)
    }

    /// Records the frame that [`Self::prepare`] has readied.
    pub(super) fn record_passes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        inputs: &Inputs,
        pace: Pace,
        host: &HostInputs,
        uniform_set: usize,
    ) {
        let Some(CurrentProgram { program, bindings, checked: Some(checked), .. }) = &mut self.current else { return };
        let is_first = self.last_frame.replace(LastFrame::of(inputs)).is_none();
        let pace = if is_first && pace == Pace::Redraw { Pace::Advance } else { pace };
        bindings.begin_frame(uniform_set);
        if let Some(capture) = &mut self.capture {
            capture.begin_frame();
        }
        self.store.record_waiting_setups(encoder);
        let scene = &checked.scene;
        let mut resources =
            FrameResources::new(&mut self.store, encoder, program, inputs, host, scene.shadow_eyes.len());
        if let Some(previous) = self.picture.as_ref().filter(|_| !is_first && pace != Pace::Redraw) {
            resources.keep_previous_frame(previous);
        }
        resources.start_from_host_color();
        let mut frame = FrameRecorder {
            program,
            inputs,
            host,
            scene,
            pace,
            bindings,
            resources,
            done_once: &mut self.done_once,
            capture: self.capture.as_mut(),
        };
        frame.record();
        if pace != Pace::StateOnly || program.effect.memory == FrameMemory::Everything {
            self.picture = Some(frame.resources.finish());
        }
        if let (Some(capture), Some(picture)) = (&mut self.capture, &self.picture) {
            capture.end_frame(&mut self.store, encoder, program, picture);
        }
    }

    /// Returns a thumbnail for each texture slot that has been drawn or loaded. Those in `seen` are recorded afresh.
    pub fn thumbnails(&mut self, encoder: &mut wgpu::CommandEncoder, seen: &[String]) -> Vec<Thumbnail> {
        let Some(CurrentProgram { program, .. }) = &self.current else { return Vec::new() };
        let store = &mut self.store;
        let slots = program.effect.slots.iter().filter_map(|(name, slot)| {
            let SlotKind::Texture { space, .. } = slot.kind else { return None };
            let (source, size) = match program.assets.get(name) {
                Some(Loaded::Texture { preview, spec, .. }) => (preview.clone(), spec.size),
                loaded => {
                    let surface = store.find(if loaded.is_some() { Role::Video } else { Role::Buffer }, name)?;
                    (surface.parts[gpu::preview_level(&surface.spec) as usize].clone(), surface.spec.size)
                }
            };
            let spec = TextureSpec::new([THUMBNAIL_SIDE; 2], wgpu::TextureFormat::Rgba8Unorm);
            let view = store.surface(Role::Thumbnail, name, spec).view.clone();
            if seen.contains(name) {
                let blit =
                    Blit { shown: true, encode: space == Space::Linear, flipped: slot.bottom_up, ..Blit::SCALED };
                store.blitter.copy(encoder, blit, &source, &view);
            }
            Some(Thumbnail { slot: name.clone(), view, size })
        });
        slots.chain(self.capture.iter().flat_map(PassCapture::thumbnails)).collect()
    }
}

impl CurrentProgram {
    fn new(gpu: &Gpu, program: &Arc<Program>) -> Self {
        let loop_monitor = LoopMonitor::new(gpu, program);
        let bindings = Bindings::new(gpu, program, loop_monitor.as_ref());
        Self { program: program.clone(), bindings, loop_monitor, videos: VideoTextures::default(), checked: None }
    }

    /// Checks the values and the size against the limits, and returns whether they or the camera are new.
    fn check_values(
        &mut self,
        gpu: &Gpu,
        inputs: &Inputs,
        host_camera: Option<HostCamera>,
        is_export: bool,
    ) -> Result<bool, Diagnostic> {
        let program = &*self.program;
        let checked = self.checked.as_ref().filter(|it| it.size == inputs.size && it.values == *inputs.values);
        match checked {
            Some(checked) if checked.host_camera == host_camera => return Ok(false),
            Some(_) => {}
            None => {
                self.checked = None;
                let asset_bytes = program.assets.values().map(Loaded::bytes).sum();
                gpu.limits.check(&program.effect, inputs.values, inputs.size, asset_bytes)?;
                frame_budget::check_counts(gpu, program, inputs, frame_budget::seconds(gpu, inputs.size, is_export))?;
            }
        }
        let sky_map = program.assets.values().find_map(|loaded| match loaded {
            Loaded::Sky(map, _) => Some(*map),
            _ => None,
        });
        let own_camera = Camera::of(inputs.values);
        let camera = host_camera.map_or(own_camera, |host_camera| host_camera.in_place_of(own_camera));
        let scene = SceneState::seen_by(camera, &program.effect, inputs.values, sky_map);
        self.bindings.forget_values();
        self.checked = Some(CheckedValues { values: inputs.values.clone(), size: inputs.size, host_camera, scene });
        Ok(true)
    }
}

pub(super) fn device_failure(program: &Program, reason: &str) -> Diagnostic {
    program.effect.source.root.place(0..0).error(format!("the graphics device cannot draw this frame: {reason}"))
}
