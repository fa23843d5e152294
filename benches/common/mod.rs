//! This module holds what the benchmarks share: statistics, and the window's frames without a window.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use egui::{Event, Modifiers, PointerButton, Pos2, Rect, vec2};
use shaderlive::internals::app::{App, AppOptions, Catalog, ControllerOptions, FrameInput, Pacer};
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::Activity;

pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.into_iter().collect();
    numbers.sort_by(f64::total_cmp);
    numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])
}

/// The timed runs follow one that is not counted. `measure` is told which run it is.
pub fn median_of(runs: usize, measure: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    Ok(median((0..=runs).map(measure).collect::<Result<Vec<_>>>()?.split_off(1)))
}

/// This records the drawing of a frame's picture and interface.
type Paint = Box<dyn FnMut(&App, &mut wgpu::CommandEncoder, &mut egui::TexturesDelta, &[egui::ClippedPrimitive])>;

/// Unless its fields are changed, the interface is laid out at 1920 x 1080 and tessellated, but not drawn.
pub struct Window {
    pub app: App,
    /// This many saves have shown.
    pub reloads: usize,
    pub screen: [u32; 2],
    pub paint: Paint,
    gpu: Gpu,
    egui: egui::Context,
    picture_size: [u32; 2],
    woken: std::sync::mpsc::Receiver<()>,
    pacer: Pacer,
}

impl Window {
    pub fn open(gpu: &Gpu, path: &Path, picture_size: [u32; 2]) -> Result<Self> {
        let mut window = Self::start(gpu, path, picture_size)?;
        window.until(|window| window.app.picture().is_some())?;
        Ok(window)
    }

    /// Returns before the first frame.
    pub fn start(gpu: &Gpu, path: &Path, picture_size: [u32; 2]) -> Result<Self> {
        let options =
            AppOptions { controllers: ControllerOptions { mute: true, ..Default::default() }, ..Default::default() };
        let (wake, woken) = std::sync::mpsc::channel();
        let egui = egui::Context::default();
        let app = App::new(gpu.clone(), options, Catalog::at(path)?, Arc::new(move || _ = wake.send(())))?;
        shaderlive::internals::ui::install(&egui);
        Ok(Self {
            app,
            reloads: 0,
            screen: [1920, 1080],
            paint: Box::new(|_, _, _, shapes| _ = std::hint::black_box(shapes)),
            gpu: gpu.clone(),
            egui,
            picture_size,
            woken,
            pacer: Pacer::new(Some(60.0)),
        })
    }

    /// Waits for the next beat or save. Returns the frame thread's milliseconds, less its last wait for the device.
    pub fn frame(&mut self, events: Vec<Event>) -> Result<f64> {
        while !self.app.is_due_at_once()
            && self.woken.recv_timeout(self.next_frame_due().saturating_duration_since(Instant::now())).is_ok()
        {
            self.app.woken();
        }
        let started = Instant::now();
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(self.screen[0] as f32, self.screen[1] as f32)));
        let frame_input = FrameInput {
            egui: &self.egui,
            input: egui::RawInput { events, screen_rect, ..Default::default() },
            size: self.picture_size,
            thumbnails: &Default::default(),
            frame_time: None,
            fullscreen: false,
        };
        let (mut painted, _) = self.app.draw(frame_input, started);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.app.thumbnails(&mut encoder);
        let shapes = self.egui.tessellate(painted.shapes, 1.0);
        (self.paint)(&self.app, &mut encoder, &mut painted.textures_delta, &shapes);
        painted.textures_delta.clear();
        let submission = self.gpu.queue.submit([encoder.finish()]);
        let spent = milliseconds_since(started);
        self.gpu.wait_for(Some(submission)).map_err(anyhow::Error::msg)?;
        self.reloads += usize::from(self.app.presented().is_some());
        self.pacer.frame_drawn(started);
        match self.app.effect.diagnostics().find(|problem| problem.is_error()) {
            Some(problem) => bail!("{problem}"),
            None => Ok(spent),
        }
    }

    fn next_frame_due(&self) -> Instant {
        if self.gpu.driver.draws_on_cpu && self.app.effect.player().is_drawing() {
            self.pacer.earliest_while_drawing()
        } else {
            self.pacer.earliest()
        }
    }

    /// Waits for the effect's threads, since a driver may crash if the process ends while they use it.
    pub fn close(mut self) {
        self.app.close();
        self.app.effect.close();
    }

    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) -> Result<()> {
        let started = Instant::now();
        while !holds(self) {
            ensure!(started.elapsed() < PATIENCE, "what was waited for never came");
            self.frame(Vec::new())?;
        }
        Ok(())
    }

    /// Waits until nothing is left to build.
    pub fn settle(&mut self) -> Result<()> {
        self.until(|window| {
            let session = window.app.effect.session();
            session.status().activity == Activity::Idle && session.program().is_some_and(|program| program.is_exact())
        })
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) -> Result<f64> {
        self.frame(vec![Event::PointerMoved(pos)])?;
        self.frame(vec![Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }])
    }

    pub fn click(&mut self, pos: Pos2) -> Result<f64> {
        self.button(pos, true)?;
        self.button(pos, false)
    }
}
