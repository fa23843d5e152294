//! The live loop with a picture read back in place of a window.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use shaderlive::gpu::Gpu;
use shaderlive::live::{Activity, Player, Session, Step};
use shaderlive::params::Tuning;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Viewer {
    pub session: Session,
    player: Player,
    gpu: Gpu,
    size: [u32; 2],
    /// Moves by one frame at 60 a second each time, so that an effect with `@fps` never skips one.
    clock: Instant,
    woken: mpsc::Receiver<()>,
}

pub struct Frame {
    /// Recording and submitting.
    pub host: f64,
    /// Until the GPU has finished.
    pub total: f64,
    /// How the save that this frame was the first to show got there.
    pub reload: Option<Step>,
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.into_iter().collect();
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

impl Viewer {
    pub fn open(gpu: &Gpu, path: &Path, size: [u32; 2]) -> Result<Self> {
        let (wake, woken) = mpsc::channel();
        let session = Session::open(gpu, path, Tuning::new(path, Default::default()), None, move || _ = wake.send(()))?;
        let mut viewer =
            Self { session, player: Player::new(gpu.clone()), gpu: gpu.clone(), size, clock: Instant::now(), woken };
        viewer.settle()?;
        Ok(viewer)
    }

    pub fn frame(&mut self) -> Result<Frame> {
        self.session.update();
        let started = Instant::now();
        self.clock += Duration::from_micros(16_667);
        self.player.draw(&self.session, self.clock, self.size, Default::default());
        let host = milliseconds_since(started);
        self.gpu.wait().map_err(anyhow::Error::msg)?;
        let reload = self.session.frame_finished().map(|reload| reload.step);
        match self.session.problems().chain(self.player.problem()).find(|problem| problem.is_error()) {
            Some(problem) => Err(anyhow!("{problem}")),
            None => Ok(Frame { host, total: milliseconds_since(started), reload }),
        }
    }

    pub fn frames(&mut self, count: usize) -> Result<Vec<Frame>> {
        (0..count).map(|_| self.frame()).collect()
    }

    /// Draws until a save shows, and returns every frame on the way.
    pub fn until_reloaded(&mut self) -> Result<Vec<Frame>> {
        let (started, mut frames) = (Instant::now(), vec![self.frame()?]);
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
