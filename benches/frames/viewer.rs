//! This module runs the live loop with a picture read back in place of a window.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use shaderlive::internals::compile::Program;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::{Activity, FrameRequest, Player, Session};
use shaderlive::internals::params::ParameterStore;

use crate::common::{BEAT, PATIENCE, milliseconds_since};
use crate::texel::TexelReader;

pub struct Viewer {
    session: Session,
    player: Player,
    gpu: Gpu,
    reader: TexelReader,
    size: [u32; 2],
    woken: mpsc::Receiver<()>,
    next_beat: Instant,
}

/// This is a picture of which a pixel has been read back.
#[derive(Clone)]
pub struct Shown {
    pub program: Arc<Program>,
    /// It was drawn at this share of the width.
    pub width: f64,
    pub is_preview: bool,
    pub alpha: f32,
    pub read_at: Instant,
}

impl Shown {
    pub fn is_full(&self) -> bool {
        self.width >= 1.0 && !self.is_preview
    }

    pub fn is_exact(&self) -> bool {
        self.is_full() && self.program.is_exact()
    }
}

pub struct Frame {
    /// The frame thread worked for this many milliseconds.
    pub host: f64,
    /// The frame took this many milliseconds until a pixel of it was read back.
    pub total: f64,
    pub shown: Option<Shown>,
    /// This frame was the first to show a save.
    pub is_reload: bool,
}

impl Viewer {
    /// Returns at once, before there is a picture.
    pub fn start(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Self> {
        let (wake, woken) = mpsc::channel();
        let session =
            Session::open(gpu, path, ParameterStore::new(path, Default::default()), None, move || _ = wake.send(()))?;
        Ok(Self {
            session,
            player: Player::new(gpu.clone(), || ()),
            gpu: gpu.clone(),
            reader: TexelReader::new(gpu),
            size,
            woken,
            next_beat: Instant::now(),
        })
    }

    /// Returns once frames are steady.
    pub fn open(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Self> {
        let mut viewer = Self::start(gpu, path, size)?;
        viewer.settle()?;
        viewer.frames(3)?;
        Ok(viewer)
    }

    /// Returns the effect's time, in seconds.
    pub fn time(&self) -> f64 {
        self.player.clock.time()
    }

    /// Draws one frame from its start to its end, and leaves the device idle.
    pub fn whole_frame(&mut self) -> Result<Frame> {
        let started = Instant::now();
        self.next_beat = started + BEAT;
        self.session.update();
        self.player.draw(&self.session, FrameRequest::exact(started, self.size));
        let host = milliseconds_since(started);
        let shown = self.read_picture()?;
        let is_reload = self.session.frame_finished().is_some();
        if let Some(problem) = self.session.problems().chain(self.player.problem()).find(|problem| problem.is_error()) {
            bail!("{}", problem.summary());
        }
        Ok(Frame { host, total: milliseconds_since(started), shown, is_reload })
    }

    fn read_picture(&self) -> Result<Option<Shown>> {
        let Some((picture, program)) = self.player.exact_picture().zip(self.session.program()) else {
            return Ok(None);
        };
        let encoder = self.gpu.device.create_command_encoder(&Default::default());
        let alpha = self.reader.read_alpha(encoder, picture.view.texture())?;
        Ok(Some(Shown { program: program.clone(), width: 1.0, is_preview: false, alpha, read_at: Instant::now() }))
    }

    /// Plays as the window does until `is_done`, which is given each new picture.
    pub fn play_until(&mut self, mut is_done: impl FnMut(&Session, Option<&Shown>) -> Result<bool>) -> Result<()> {
        let started = Instant::now();
        loop {
            while !self.session.has_undrawn_reload()
                && self.woken.recv_timeout(self.next_beat.saturating_duration_since(Instant::now())).is_ok()
            {
                self.session.update();
            }
            let frame = self.whole_frame()?;
            if is_done(&self.session, frame.shown.as_ref())? {
                return Ok(());
            }
            ensure!(started.elapsed() < PATIENCE, "what was waited for never came");
        }
    }

    /// Waits until nothing is left to build, and leaves the device idle.
    pub fn settle(&mut self) -> Result<()> {
        self.play_until(|session, shown| {
            Ok(session.status().activity == Activity::Idle && shown.is_some_and(Shown::is_exact))
        })
    }

    pub fn frames(&mut self, count: usize) -> Result<Vec<Frame>> {
        (0..count).map(|_| self.whole_frame()).collect()
    }

    /// Draws until a save shows, and returns every frame on the way.
    pub fn until_reloaded(&mut self) -> Result<Vec<Frame>> {
        let started = Instant::now();
        let mut frames = vec![self.whole_frame()?];
        while !frames[frames.len() - 1].is_reload {
            ensure!(started.elapsed() < PATIENCE, "a save never showed");
            frames.push(self.whole_frame()?);
        }
        Ok(frames)
    }
}
