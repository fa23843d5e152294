//! The one executor that the window and exports share. It draws a program into the screen texture;
//! showing or saving that is a separate, last step.

mod bindings;
mod blit;
mod capture;
mod distances;
mod frame;
mod frame_budget;
mod frame_timeout;
mod loop_monitor;
mod resources;
mod screen;
mod store;
mod viewer;

use std::collections::HashMap;
use std::sync::Arc;

pub use blit::{Blit, Blitter};
pub use capture::{PassCapture, Readings, Request, Subject};
pub use viewer::{LOUPE, Survey};

use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::{SlotKind, Space};
use crate::gpu::{self, Gpu, Loaded, TextureSpec};
use crate::params::{Inputs, Keyboard, Moment, Stage, Values};
use bindings::Bindings;
use loop_monitor::LoopMonitor;
use store::{Role, Store};

/// A finished picture, in floating point.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub view: wgpu::TextureView,
    /// Whether it holds linear light, which must be encoded to be shown.
    pub linear: bool,
    /// Whether its colours are multiplied by its alpha.
    pub premultiplied: bool,
}

impl Picture {
    pub fn size(&self) -> [u32; 2] {
        gpu::size_of(&self.view)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// A new frame.
    Advance,
    /// A new frame that nobody will see: only what later frames depend on is drawn.
    StateOnly,
    /// The same frame with other values, size or code. State stays where it is.
    Redraw,
}

/// A small picture of what a texture slot holds.
pub struct Thumbnail {
    pub slot: String,
    pub view: wgpu::TextureView,
    /// Of the texture itself.
    pub size: [u32; 2],
}

/// What is worked out once for a program, its values and a size.
struct Setting {
    values: Values,
    size: [u32; 2],
    stage: Stage,
}

pub struct Executor {
    /// Set while frames are inspected.
    pub capture: Option<PassCapture>,
    store: Store,
    /// Whether it is for an export, whose frames wait for their videos and may take longer.
    waits: bool,
    was_tapped: bool,
    program: Option<(Arc<Program>, Bindings)>,
    loop_monitor: Option<LoopMonitor>,
    setting: Option<Setting>,
    drawn: Option<(Moment, Keyboard)>,
    picture: Option<Picture>,
    done_once: HashMap<String, u64>,
    /// The bytes that each video slot's texture holds.
    video_frames: HashMap<String, Arc<Vec<u8>>>,
}

impl Executor {
    pub fn new(gpu: Gpu, waits: bool) -> Self {
        Self {
            capture: None,
            store: Store::new(gpu),
            waits,
            was_tapped: false,
            program: None,
            loop_monitor: None,
            setting: None,
            drawn: None,
            picture: None,
            done_once: HashMap::new(),
            video_frames: HashMap::new(),
        }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    /// The picture, or what the inspector shows in its place.
    pub fn view(&self) -> Option<&Picture> {
        self.capture.as_ref().and_then(|capture| capture.view.as_ref()).or(self.picture())
    }

    /// Forgets all that earlier frames left behind.
    pub fn restart(&mut self) {
        self.store.drop_state();
        self.done_once.clear();
        self.drawn = None;
    }

    /// Fails if a frame that has finished since the last failure had to be cut short, which leaves its picture wrong.
    pub fn check(&mut self) -> Result<(), Diagnostic> {
        let (Some(loop_monitor), Some((program, _))) = (&self.loop_monitor, &self.program) else { return Ok(()) };
        // What ran once may have been cut short too.
        loop_monitor
            .check(program)
            .inspect_err(|_| (self.program, self.loop_monitor, self.done_once) = Default::default())
    }

    /// Waits for the submitted frames if they have loops to check, and checks them.
    pub fn verify(&mut self) -> Result<(), Diagnostic> {
        if self.loop_monitor.is_some() {
            // A lost device fails the next call too.
            let _ = self.store.gpu.wait();
        }
        self.check()
    }

    /// Submits one frame. A redraw that would change nothing submits nothing.
    pub fn draw(&mut self, program: &Arc<Program>, inputs: &Inputs, pace: Pace) -> Result<(), Diagnostic> {
        let seconds = frame_budget::seconds(&self.store.gpu, inputs.size, self.waits);
        let (gpu, effect) = (self.store.gpu.clone(), &program.effect);
        let failure = |reason| {
            effect.source.root.place(0..0).error(format!("the graphics device cannot draw this frame: {reason}"))
        };
        if self.program.as_ref().is_none_or(|(current, _)| !Arc::ptr_eq(current, program)) {
            let loop_monitor = gpu.catch(|| LoopMonitor::new(&gpu, program)).map_err(failure)?;
            let mut bindings = gpu.catch(|| Bindings::new(&gpu, program, loop_monitor.as_ref())).map_err(failure)?;
            self.loop_monitor = loop_monitor;
            if let Some((old_program, old)) = self.program.take() {
                bindings.inherit(old, &old_program, program);
            }
            self.program = Some((program.clone(), bindings));
            self.store.sweep(effect);
            (self.setting, self.video_frames) = Default::default();
        }
        self.setting.take_if(|setting| setting.size != inputs.size || setting.values != *inputs.values);
        let mut changed = self.setting.is_none();
        if changed {
            gpu.limits.check(effect, inputs.values, inputs.size, program.assets.values().map(Loaded::bytes).sum())?;
            frame_budget::check_counts(&gpu, program, inputs, seconds)?;
            let map = program
                .assets
                .values()
                .find_map(|loaded| if let Loaded::Sky(map, _) = loaded { Some(*map) } else { None });
            self.program.iter_mut().for_each(|(_, bindings)| bindings.forget_values());
            self.setting = Some(Setting {
                values: inputs.values.clone(),
                size: inputs.size,
                stage: Stage::new(effect, inputs.values, map),
            });
        }
        changed |= self.update_videos(program, inputs, pace)?;
        // Closing the inspector switches its passes on again.
        changed |= self.capture.as_ref().map_or(self.was_tapped, |capture| capture.is_news);
        self.was_tapped = self.capture.is_some();
        let last = self.drawn.replace((inputs.moment, inputs.keyboard.clone()));
        if pace == Pace::Redraw && !changed && last == self.drawn {
            return Ok(());
        }
        let pace = if last.is_none() && pace == Pace::Redraw { Pace::Advance } else { pace };
        let previous = self.picture.clone().filter(|_| last.is_some() && pace != Pace::Redraw);
        let drawn = gpu.catch(|| self.submit(program, inputs, pace, previous.as_ref(), seconds));
        drawn.map_err(failure)
    }

    fn submit(
        &mut self,
        program: &Arc<Program>,
        inputs: &Inputs,
        pace: Pace,
        previous: Option<&Picture>,
        seconds: f64,
    ) {
        let (Some(Setting { stage, .. }), Some((_, bindings))) = (&self.setting, &mut self.program) else { return };
        let gpu = self.store.gpu.clone();
        bindings.begin_frame();
        self.capture.iter_mut().for_each(PassCapture::begin_frame);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let resources = resources::Resources::new(
            &mut self.store,
            &mut encoder,
            program,
            inputs,
            stage.shadow_eyes.len(),
            previous,
        );
        let mut frame = frame::Frame {
            program,
            inputs,
            stage,
            pace,
            bindings,
            resources,
            done_once: &mut self.done_once,
            capture: self.capture.as_mut(),
        };
        frame.record();
        if pace != Pace::StateOnly || program.effect.memory == crate::effect::Memory::Everything {
            self.picture = Some(frame.resources.finish());
        }
        if let (Some(capture), Some(picture)) = (&mut self.capture, &self.picture) {
            capture.end_frame(&mut self.store, &mut encoder, program, picture);
        }
        self.loop_monitor.iter_mut().for_each(|loop_monitor| loop_monitor.guard_frame(&mut encoder, seconds));
        gpu.queue.submit([encoder.finish()]);
    }

    /// Returns whether any has a new frame.
    fn update_videos(&mut self, program: &Program, inputs: &Inputs, pace: Pace) -> Result<bool, Diagnostic> {
        let mut any = false;
        for (slot, loaded) in &program.assets {
            let (Loaded::Video(_, spec) | Loaded::Sound(_, spec)) = loaded else { continue };
            if pace == Pace::StateOnly && !program.effect.state_reads(slot) {
                continue;
            }
            let frame = loaded.texels_at(inputs.moment.time, self.waits);
            let frame = frame.map_err(|reason| {
                program.effect.slots[slot].place.clone().error(format!("cannot play the video: {reason}"))
            })?;
            if let Some(bytes) =
                frame.filter(|bytes| self.video_frames.get(slot).is_none_or(|shown| !Arc::ptr_eq(shown, bytes)))
            {
                let surface = self.store.surface(Role::Video, slot, *spec);
                if program.effect.slots[slot].bottom_up {
                    let rows: Vec<&[u8]> = bytes.rchunks(bytes.len() / spec.size[1] as usize).collect();
                    self.store.gpu.write_rows(&surface.view, 0, [0, 0], &rows.concat());
                } else {
                    self.store.gpu.write_rows(&surface.view, 0, [0, 0], &bytes);
                }
                if spec.mips {
                    let in_srgb = program.effect.slots[slot].kind.space() == Space::Srgb;
                    let mut encoder = self.store.gpu.device.create_command_encoder(&Default::default());
                    self.store.make_mips(&mut encoder, &surface, in_srgb);
                    self.store.gpu.queue.submit([encoder.finish()]);
                }
                self.video_frames.insert(slot.clone(), bytes);
                any = true;
            }
        }
        Ok(any)
    }

    /// A thumbnail for each texture slot that has been drawn or loaded. Those in `seen` are recorded afresh.
    pub fn thumbnails(&mut self, encoder: &mut wgpu::CommandEncoder, seen: &[String]) -> Vec<Thumbnail> {
        let (Some((program, _)), store) = (&self.program, &mut self.store) else { return Vec::new() };
        let slots = program.effect.slots.iter().filter_map(|(name, slot)| {
            let SlotKind::Texture { space, .. } = slot.kind else { return None };
            let (source, size) = match program.assets.get(name) {
                Some(Loaded::Texture { preview, spec, .. }) => (preview.clone(), spec.size),
                loaded => {
                    store.find(if loaded.is_some() { Role::Video } else { Role::Buffer }, name).map(|surface| {
                        (surface.parts[gpu::preview_level(&surface.spec) as usize].clone(), surface.spec.size)
                    })?
                }
            };
            let view = store
                .surface(Role::Thumbnail, name, TextureSpec::new([96; 2], wgpu::TextureFormat::Rgba8Unorm))
                .view
                .clone();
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
