//! This module runs the live loop with a picture read back in place of a window.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use shaderlive::internals::compile::Program;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::live::{Activity, FrameRequest, Player, Session};
use shaderlive::internals::params::ParameterStore;

use crate::common::{PATIENCE, milliseconds_since};
use crate::texel::TexelReader;

/// As in the window, a frame that is done early waits for the next beat, or for a save.
pub const BEAT: Duration = Duration::from_micros(16_667);

pub struct Viewer {
    session: Session,
    player: Player,
    gpu: Gpu,
    reader: TexelReader,
    size: [u32; 2],
    woken: mpsc::Receiver<()>,
    next_beat: Instant,
    /// The player's clock is this far ahead of the real one.
    clock_lead: Duration,
    /// This is the number of the last picture that was read back.
    last_read: Option<u64>,
    /// This many saves have shown.
    reloads: usize,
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

impl Viewer {
    /// Returns at once, before there is a picture.
    pub fn start(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Self> {
        let (sender, woken) = mpsc::channel();
        let wake = move || _ = sender.send(());
        let mut session = Session::open(gpu, path, ParameterStore::new(path, Default::default()), None, wake.clone())?;
        session.set_previews(true);
        Ok(Self {
            session,
            player: Player::new(gpu.clone(), wake),
            gpu: gpu.clone(),
            reader: TexelReader::new(gpu),
            size,
            woken,
            next_beat: Instant::now(),
            clock_lead: Duration::ZERO,
            last_read: None,
            reloads: 0,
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

    /// Draws one frame from its start to its end, and returns its milliseconds until a pixel was read back.
    pub fn whole_frame(&mut self) -> Result<f64> {
        let started = Instant::now();
        self.skip_to_beat();
        self.session.update();
        self.draw(FrameRequest::in_window(started, self.size));
        self.finish_frame()?;
        self.present()?;
        Ok(milliseconds_since(started))
    }

    /// Returns the milliseconds for which a frame holds the frame thread, if that does not wait for the device.
    pub fn host_time(&mut self) -> Result<f64> {
        let started = Instant::now();
        self.skip_to_beat();
        self.draw(FrameRequest { patience: Duration::ZERO, ..FrameRequest::in_window(started, self.size) });
        let took = milliseconds_since(started);
        self.finish_frame()?;
        Ok(took)
    }

    /// An effect with `@fps` would draw nothing in a frame that follows another at once.
    fn skip_to_beat(&mut self) {
        self.clock_lead += self.next_beat.saturating_duration_since(Instant::now());
    }

    fn draw(&mut self, request: FrameRequest) {
        self.next_beat = request.now + BEAT;
        if !self.player.holds_new_save(&self.session) {
            self.player.draw(&self.session, FrameRequest { now: request.now + self.clock_lead, ..request });
        }
    }

    fn finish_frame(&mut self) -> Result<()> {
        while self.player.is_drawing() {
            self.woken.recv_timeout(PATIENCE).context("a frame never ended")?;
            self.player.collect();
        }
        Ok(())
    }

    /// Reads back the picture that shows, if it is new, and tells the session what has been seen.
    fn present(&mut self) -> Result<Option<Shown>> {
        if let Some(problem) = self.session.problems().chain(self.player.problem()).find(|problem| problem.is_error()) {
            bail!("{}", problem.summary());
        }
        if self.player.has_tried(&self.session) && self.session.frame_finished().is_some() {
            self.reloads += 1;
        }
        let Some(frame) = self.player.shown().filter(|frame| Some(frame.number) != self.last_read) else {
            return Ok(None);
        };
        self.last_read = Some(frame.number);
        let encoder = self.gpu.device.create_command_encoder(&Default::default());
        let alpha = self.reader.read_alpha(encoder, frame.picture.view.texture())?;
        let read_at = Instant::now();
        if self.session.preview().is_some_and(|preview| Arc::ptr_eq(&preview.program, &frame.program)) {
            self.session.preview_shown();
        }
        let width = f64::from(frame.picture.size()[0]) / f64::from(self.size[0]);
        Ok(Some(Shown { program: frame.program.clone(), width, is_preview: frame.is_preview(), alpha, read_at }))
    }

    /// Plays as the window does until `is_done`, which is given each new picture.
    pub fn play_until(&mut self, mut is_done: impl FnMut(&Session, Option<&Shown>) -> Result<bool>) -> Result<()> {
        let started = Instant::now();
        loop {
            self.wait_until_due();
            // As in the window, the next frame may start before the one that has just ended is shown.
            self.draw(FrameRequest::in_window(Instant::now(), self.size));
            let shown = self.present()?;
            if is_done(&self.session, shown.as_ref())? {
                return Ok(());
            }
            ensure!(started.elapsed() < PATIENCE, "what was waited for never came");
        }
    }

    /// Sleeps until the next beat, until a frame ends, or until there is a save to show.
    fn wait_until_due(&mut self) {
        loop {
            self.session.update();
            if self.player.collect() || self.player.is_due_at_once(&self.session) {
                return;
            }
            if self.woken.recv_timeout(self.next_beat.saturating_duration_since(Instant::now())).is_err() {
                return;
            }
        }
    }

    /// Waits until nothing is left to build, and leaves the device idle.
    pub fn settle(&mut self) -> Result<()> {
        self.play_until(|session, shown| {
            Ok(session.status().activity == Activity::Idle && shown.is_some_and(Shown::is_exact))
        })?;
        self.finish_frame()
    }

    pub fn frames(&mut self, count: usize) -> Result<Vec<f64>> {
        (0..count).map(|_| self.whole_frame()).collect()
    }

    /// Draws until a save shows, and returns the milliseconds of every frame on the way.
    pub fn until_reloaded(&mut self) -> Result<Vec<f64>> {
        let started = Instant::now();
        let reloads = self.reloads;
        let mut frames = Vec::new();
        while self.reloads == reloads {
            ensure!(started.elapsed() < PATIENCE, "a save never showed");
            frames.push(self.whole_frame()?);
        }
        Ok(frames)
    }
}
