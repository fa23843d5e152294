//! This module runs the live loop with a picture read back in place of a window.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use shaderlive::internals::compile::Program;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::{Activity, Player, ReloadKind, Session};
use shaderlive::internals::params::{Inputs, Moment, ParameterStore};
use shaderlive::internals::render::{Executor, Pace, Picture};

use crate::common::{PATIENCE, milliseconds_since};

pub struct Viewer {
    pub session: Session,
    player: Player,
    texel: Texel,
    size: [u32; 2],
    /// Moves by one frame at 60 a second each time, so that an effect with `@fps` never skips one.
    clock: Instant,
    woken: mpsc::Receiver<()>,
}

pub struct Frame {
    /// Recording and submitting took this many milliseconds.
    pub host: f64,
    /// The frame took this many milliseconds until a pixel of it was read back.
    pub total: f64,
    /// This frame was the first to show a save, which was built in this way.
    pub reload: Option<ReloadKind>,
}

impl Viewer {
    pub fn open(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Self> {
        let (wake, woken) = mpsc::channel();
        let session =
            Session::open(gpu, path, ParameterStore::new(path, Default::default()), None, move || _ = wake.send(()))?;
        let mut viewer = Self {
            session,
            player: Player::new(gpu.clone()),
            texel: Texel::new(gpu),
            size,
            clock: Instant::now(),
            woken,
        };
        viewer.settle()?;
        Ok(viewer)
    }

    pub fn frame(&mut self) -> Result<Frame> {
        let started = Instant::now();
        self.session.update();
        self.clock += Duration::from_micros(16_667);
        self.player.draw(&self.session, self.clock, self.size, Default::default());
        let host = milliseconds_since(started);
        self.player.executor.picture().map_or(Ok(()), |picture| self.texel.read(picture))?;
        let reload = self.session.frame_finished().map(|reload| reload.kind);
        match self.session.problems().chain(self.player.problem()).find(|problem| problem.is_error()) {
            Some(problem) => Err(anyhow!("{problem}")),
            None => Ok(Frame { host, total: milliseconds_since(started), reload }),
        }
    }

    /// Sleeps until `beat`, or until a save is ready to show.
    pub fn rest_until(&mut self, beat: Instant) {
        while !self.session.has_undrawn_reload()
            && self.woken.recv_timeout(beat.saturating_duration_since(Instant::now())).is_ok()
        {
            self.session.update();
        }
    }

    pub fn frames(&mut self, count: usize) -> Result<Vec<Frame>> {
        (0..count).map(|_| self.frame()).collect()
    }

    /// Draws until a save shows, and returns every frame on the way.
    pub fn until_reloaded(&mut self) -> Result<Vec<Frame>> {
        let started = Instant::now();
        let mut frames = vec![self.frame()?];
        while frames[frames.len() - 1].reload.is_none() {
            ensure!(started.elapsed() < PATIENCE, "a save never showed");
            frames.push(self.frame()?);
        }
        Ok(frames)
    }

    /// Waits until nothing is left to build.
    pub fn settle(&mut self) -> Result<()> {
        while self.session.status().activity != Activity::Idle
            || self.session.program().is_none_or(|program| !program.is_exact())
        {
            self.woken.recv_timeout(PATIENCE)?;
            self.frame()?;
        }
        self.frames(3).map(drop)
    }
}

/// Reads one texel of a picture, which is possible only once all of it is drawn.
struct Texel(Gpu, wgpu::Buffer);

impl Texel {
    fn new(gpu: &Gpu) -> Self {
        Self(gpu.clone(), gpu.buffer("texel", 8, wgpu::BufferUsages::MAP_READ))
    }

    fn read(&self, picture: &Picture) -> Result<()> {
        let Self(gpu, buffer) = self;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(picture.view.texture().as_image_copy(), to, Default::default());
        gpu.queue.submit([encoder.finish()]);
        gpu.read(buffer, |_| ()).map_err(anyhow::Error::msg)
    }
}

/// Draws given programs frame by frame, with no session.
pub struct ProgramRenderer {
    executor: Executor,
    texel: Texel,
    size: [u32; 2],
    frame: u64,
}

impl ProgramRenderer {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self { executor: Executor::new(gpu.clone(), false), texel: Texel::new(gpu), size, frame: 0 }
    }

    pub fn picture(&self) -> Result<&Picture> {
        self.executor.picture().context("nothing was drawn")
    }

    /// Draws one frame, and returns its milliseconds.
    pub fn frame(&mut self, program: &Arc<Program>) -> Result<f64> {
        let started = Instant::now();
        let (integrals, keyboard) = Default::default();
        let moment = Moment {
            time: 2.0 + self.frame as f64 / 60.0,
            delta_time: 1.0 / 60.0,
            frame: self.frame,
            ..Default::default()
        };
        let inputs = Inputs {
            values: &program.plan.values,
            integrals: &integrals,
            keyboard: &keyboard,
            moment,
            size: self.size,
        };
        self.executor.draw(program, &inputs, Pace::Advance)?;
        self.texel.read(self.picture()?)?;
        self.executor.check()?;
        self.frame += 1;
        Ok(milliseconds_since(started))
    }
}
