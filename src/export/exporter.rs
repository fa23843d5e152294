//! This module runs a job: the GPU draws one frame while an earlier one is read back and still earlier ones are
//! encoded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::encoder::Encoder;
use super::frame::Frame;
use super::job::ExportJob;
use super::readback::{FrameRegion, ReadbackRing};
use super::stepper::{FrameSetup, Stepper};
use super::still::Image;
use crate::gpu::Gpu;
use crate::render::{Executor, Picture};

/// The error of a job that the user stopped.
#[derive(Debug)]
pub struct Cancelled;

impl std::fmt::Display for Cancelled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// This names what is counted: frames, tiles, or the steps to the first frame.
    pub unit: &'static str,
    pub done: u64,
    pub total: u64,
    pub left: Option<Duration>,
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.left.map(|left| left.as_secs_f64().ceil() as u64) {
            _ if self.total == 0 => f.write_str("starting"),
            _ if self.done == self.total => f.write_str("finishing"),
            None => write!(f, "{} of {} {}", self.done, self.total, self.unit),
            Some(left) => {
                write!(f, "{} of {} {}, {}:{:02} left", self.done, self.total, self.unit, left / 60, left % 60)
            }
        }
    }
}

/// Times one kind of work from its first unit's end, which leaves the driver's compile out.
#[derive(Default)]
struct Stopwatch {
    started: Option<Instant>,
    done_at_start: u64,
}

impl Stopwatch {
    fn progress(&mut self, unit: &'static str, done: u64, total: u64) -> Progress {
        // The count starts again for each tile.
        if self.started.is_none() || done < self.done_at_start {
            *self = Self { started: Some(Instant::now()), done_at_start: done };
        }
        let elapsed = self.started.map_or(0.0, |started| started.elapsed().as_secs_f64());
        // This is no finite number until a second unit has ended, and then there is no estimate.
        let seconds = elapsed / (done - self.done_at_start) as f64 * (total - done) as f64;
        Progress { unit, done, total, left: Duration::try_from_secs_f64(seconds).ok() }
    }
}

pub struct Exporter {
    stepper: Stepper,
    ring: ReadbackRing,
}

impl Exporter {
    pub fn new(gpu: Gpu) -> Self {
        Self { stepper: Stepper::new(gpu.clone()), ring: ReadbackRing::new(gpu) }
    }

    pub fn executor(&mut self) -> &mut Executor {
        &mut self.stepper.executor
    }

    /// Writes the job's output. If it fails or is cancelled, the only files that it leaves are whole pictures.
    pub fn run(
        &mut self,
        job: &ExportJob,
        cancelled: &Arc<AtomicBool>,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let ensure_not_cancelled = || if cancelled.load(Ordering::Relaxed) { Err(anyhow!(Cancelled)) } else { Ok(()) };
        let mut encoder = Encoder::start(&job.output, job.stream, job.frames.end - job.frames.start, cancelled)?;
        let encode = &mut |frame| {
            encoder.push(frame);
            ensure!(!encoder.has_failed(), "the encoder has failed");
            Ok(())
        };
        let drawn =
            self.read_frames(job, encode, &mut |progress| ensure_not_cancelled().map(|()| on_progress(progress)));
        let outcome = if drawn.is_ok() || encoder.has_failed() { encoder.finish().and(drawn) } else { drawn };
        // Cancelling kills ffmpeg, and the error that follows from that is not the one to report.
        outcome.or_else(|error| ensure_not_cancelled().and(Err(error)))
    }

    /// Hands each of the job's frames to `take`, with its sound.
    pub fn read_frames(
        &mut self,
        job: &ExportJob,
        take: &mut dyn FnMut(Frame) -> Result<()>,
        on_progress: &mut dyn FnMut(Progress) -> Result<()>,
    ) -> Result<()> {
        let ring = &mut self.ring;
        let mut hand_over = |stepper: &mut Stepper, ring: &mut ReadbackRing, wait| {
            while let Some(frame) = ring.next(wait)? {
                stepper.check()?;
                take(with_sound(job, frame)?)?;
            }
            Ok(())
        };
        ring.clear();
        let read = &mut |stepper: &mut Stepper, picture: &Picture, region| {
            ring.submit(picture, job.packing, region).and_then(|()| hand_over(stepper, ring, false))
        };
        draw_frames(&mut self.stepper, job, read, on_progress)?;
        hand_over(&mut self.stepper, ring, true)
    }

    /// Submits the job's frames, and leaves each to `drawn`.
    pub fn draw_frames(
        &mut self,
        job: &ExportJob,
        mut drawn: impl FnMut(&Picture, FrameRegion) -> Result<()>,
    ) -> Result<()> {
        draw_frames(&mut self.stepper, job, &mut |_, picture, region| drawn(picture, region), &mut |_| Ok(()))
    }

    /// Returns the last frame of a job whose output is [plain](super::Output::plain).
    pub fn image(&mut self, job: &ExportJob, on_progress: &mut dyn FnMut(Progress) -> Result<()>) -> Result<Image> {
        let mut images = Vec::new();
        let keep = &mut |frame| {
            images.push(Image::of(&frame));
            Ok(())
        };
        self.read_frames(job, keep, on_progress)?;
        images.pop().context("nothing was drawn")
    }
}

fn draw_frames(
    stepper: &mut Stepper,
    job: &ExportJob,
    drawn: &mut dyn FnMut(&mut Stepper, &Picture, FrameRegion) -> Result<()>,
    on_progress: &mut dyn FnMut(Progress) -> Result<()>,
) -> Result<()> {
    let setup = FrameSetup {
        source: &job.source,
        rates: job.rates,
        size: job.tiling.screen(),
        mouse: job.mouse.scaled(job.packing.supersample.into()),
        transparent: job.output.alpha,
        tile: None,
    };
    let total = (job.frames.end - job.frames.start).saturating_mul(job.tiling.count());
    let unit = if job.tiling.count() > 1 { "tiles" } else { "frames" };
    let mut stepping = Stopwatch::default();
    let mut drawing = Stopwatch::default();
    stepper.restart();
    for (done, (region, tile)) in (1..).zip(job.frames.clone().flat_map(|number| job.regions(number))) {
        let frame = job.frame_of(region.number);
        let time = job.time_of(region.number);
        let on_earlier_frame =
            &mut |earlier| on_progress(stepping.progress("steps to the first frame", earlier, frame));
        let picture = stepper.draw(FrameSetup { tile, ..setup }, frame, time, on_earlier_frame)?;
        drawn(stepper, &picture, region)?;
        on_progress(drawing.progress(unit, done, total))?;
    }
    Ok(())
}

fn with_sound(job: &ExportJob, mut frame: Frame) -> Result<Frame> {
    let [start, end] = [frame.number, frame.number + 1].map(|number| job.time_of(number));
    if job.output.format.is_movie() && job.source.has_sound_track() {
        frame.sound = job.source.sound_during(start..end)?;
    }
    Ok(frame)
}
