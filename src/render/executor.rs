//! This module owns the executor, and the route that every frame takes through it. `own_queue.rs` submits frames on a
//! device of our own, and `hosted.rs` records them into a host's encoder.

use std::collections::HashMap;
use std::sync::Arc;

use super::bindings::Bindings;
use super::blit::Blit;
use super::capture::PassCapture;
use super::costs::Costs;
use super::frame::FrameRecorder;
use super::frame_budget;
use super::host::HostInputs;
use super::host_camera::HostCamera;
use super::in_flight::{EarlierMemory, FrameChanges, HostedFrames, LastFrame, OwnFrames};
use super::loop_monitor::LoopMonitor;
use super::pace::Pace;
use super::picture::{Picture, Thumbnail};
use super::resources::{FrameResources, FrameSetting};
use super::slices::SliceQueue;
use super::soft::Softness;
use super::store::{ResourceStore, Role};
use super::videos::VideoTextures;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::{FrameMemory, SlotKind, Space};
use crate::gpu::{self, Gpu, Loaded, TextureSpec};
use crate::params::{Camera, Inputs, SceneState, Values};
use crate::pipeline::interpreter_slowdown;

const THUMBNAIL_SIDE: u32 = 96;

/// This is the program that was last drawn, with what lasts as long as it does.
pub(super) struct CurrentProgram {
    program: Arc<Program>,
    bindings: Bindings,
    pub loop_monitor: Option<Arc<LoopMonitor>>,
    /// A frame was left half way. Its last slices may still write to the monitor, so all of this is made anew.
    pub is_stale: bool,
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

/// This says where and how one frame's commands are recorded.
pub(super) struct RecordInto<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// Without this, every pass goes into the encoder whole.
    pub slices: Option<&'a mut SliceQueue>,
    pub softness: &'a Softness,
    pub uniform_set: usize,
    /// This says which of the two screens is drawn.
    pub screen: usize,
}

pub struct Executor {
    /// This is set while frames are inspected.
    pub capture: Option<PassCapture>,
    /// A slice should take about this long.
    pub slice_seconds: f64,
    pub(super) store: ResourceStore,
    /// An export's frames wait for their videos, and may take longer.
    pub(super) is_export: bool,
    pub(super) was_inspected: bool,
    pub(super) current: Option<CurrentProgram>,
    pub(super) last_frame: Option<LastFrame>,
    pub(super) picture: Option<Picture>,
    /// Each `@once` pass, and each resource that one wrote, has a hash here of what it last ran with.
    pub(super) done_once: HashMap<String, u64>,
    pub(super) hosted: HostedFrames,
    pub(super) costs: Costs,
    pub(super) own: OwnFrames,
}

impl Executor {
    pub fn new(gpu: Gpu, is_export: bool) -> Self {
        Self {
            capture: None,
            slice_seconds: frame_budget::slice_seconds(&gpu, is_export),
            costs: Costs::new(gpu.driver.draws_on_cpu, interpreter_slowdown(gpu.driver)),
            store: ResourceStore::new(gpu),
            is_export,
            was_inspected: false,
            current: None,
            last_frame: None,
            picture: None,
            done_once: HashMap::new(),
            hosted: Default::default(),
            own: Default::default(),
        }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    /// Returns the texture of the `@buffer` with this id, once a frame has used it.
    pub fn buffer(&self, id: &str) -> Option<wgpu::TextureView> {
        self.store.find(Role::Buffer, id).map(|texture| texture.view.clone())
    }

    /// Forgets all that earlier frames left behind.
    pub fn restart(&mut self) {
        if let Some(changes) = self.own.cancel() {
            self.undo(changes, true);
            self.current = None;
        }
        self.own.snapshot = None;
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

    pub(super) fn memory_before_frame(&self) -> EarlierMemory {
        EarlierMemory {
            frame: self.last_frame.clone(),
            picture: self.picture.clone(),
            done_once: self.done_once.clone(),
        }
    }

    pub(super) fn changes_since(&mut self, earlier: EarlierMemory) -> FrameChanges {
        let ran_once = self.done_once.iter().filter(|(key, hash)| earlier.done_once.get(*key) != Some(hash));
        FrameChanges {
            setups: self.store.take_recorded_setups(),
            ran_once: ran_once.map(|(key, _)| key.clone()).collect(),
            earlier_frame: earlier.frame,
            earlier_picture: earlier.picture,
        }
    }

    /// Makes up for a frame whose commands will never run.
    pub(super) fn undo(&mut self, changes: FrameChanges, is_newest: bool) {
        self.store.repeat_setups(changes.setups);
        for key in &changes.ran_once {
            self.done_once.remove(key);
        }
        if is_newest {
            self.last_frame = changes.earlier_frame;
            self.picture = changes.earlier_picture;
        }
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
            Some(current) if Arc::ptr_eq(&current.program, program) && !current.is_stale => current,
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
        // Keys are part of the animation, as `time` is, so what has been learnt of a frame's cost still holds.
        let is_played_on = current.checked.as_ref().is_some_and(|last| {
            last.size == inputs.size
                && last.host_camera == host.camera
                && last.values.differ_only_by_keys(inputs.values)
        });
        let has_new_values = current.check_values(&self.store.gpu, inputs, host.camera, self.is_export)?;
        let has_new_video =
            current.videos.update(&mut self.store, program, inputs.moment.time, pace, self.is_export)?;
        if has_new_values && !is_played_on {
            self.costs.doubt();
            self.own.timed_at = None;
        }
        Ok(has_new_values || has_new_video)
    }

    /// Records the frame that [`Self::prepare`] has readied.
    pub(super) fn record_passes(&mut self, into: RecordInto, inputs: &Inputs, pace: Pace, host: &HostInputs) {
        let RecordInto { encoder, slices, softness, uniform_set, screen } = into;
        let Some(CurrentProgram { program, bindings, checked: Some(checked), .. }) = &mut self.current else { return };
        let is_first = self.last_frame.replace(LastFrame::of(inputs)).is_none();
        let pace = if is_first && pace == Pace::Redraw { Pace::Advance } else { pace };
        bindings.begin_frame(uniform_set);
        if let Some(capture) = &mut self.capture {
            capture.begin_frame();
        }
        self.store.record_waiting_setups(encoder);
        let scene = &checked.scene;
        let setting =
            FrameSetting { program, inputs, host, softness, shadow_maps: scene.shadow_eyes.len(), uniform_set, screen };
        let mut resources = FrameResources::new(&mut self.store, encoder, setting);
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
            softness,
            slices,
            costs: &self.costs,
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
        let loop_monitor = LoopMonitor::new(gpu, program).map(Arc::new);
        let bindings = Bindings::new(gpu, program, loop_monitor.as_deref());
        Self {
            program: program.clone(),
            bindings,
            loop_monitor,
            is_stale: false,
            videos: VideoTextures::default(),
            checked: None,
        }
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
