//! This module records the window's picture and sound as they happen. It never makes a frame wait: where the encoder
//! or the window falls behind, the video repeats a picture and keeps its time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::encoder::Encoder;
use super::enlargement::Enlargement;
use super::frame::PixelLayout;
use super::output::Output;
use super::readback::{FrameRegion, Packing, ReadbackRing};
use super::sink::StreamInfo;
use crate::assets::{Playhead, SAMPLE_RATE, Sample, Sound, sample_at};
use crate::effect::CanvasShape;
use crate::gpu::{Gpu, TextureSpec};
use crate::render::{Blit, Blitter, Picture};

/// A microphone may be early or late by this many samples.
const MAX_DRIFT: usize = SAMPLE_RATE as usize / 8;

/// A small pixelated picture is enlarged to fill most of this, since a video would smear the colours of single pixels.
const PIXELATED_SIZE: [u32; 2] = [1920, 1080];

/// A sound, the clock's time in it, and the clock's speed, which is 0 while it is paused.
pub type Heard<'a> = (&'a Sound, f64, f64);

pub struct Recorder {
    gpu: Gpu,
    ring: ReadbackRing,
    encoder: Encoder,
    stream: StreamInfo,
    is_pixelated: bool,
    path: PathBuf,
    started: Option<Instant>,
    next_frame: u64,
    dropped: u64,
    playhead: Playhead,
    /// This was the microphone's position at the last frame.
    heard_until: Option<i64>,
    /// This counts the samples that have been recorded.
    samples: i64,
    /// This sound goes with the next frame that the encoder takes.
    sound: Vec<Sample>,
    blitter: Blitter,
    /// A picture whose size has changed since the start is scaled into this one.
    fitted: Option<Picture>,
}

impl Recorder {
    /// The video has the picture's `size`, less a pixel where that is odd.
    pub fn start(gpu: Gpu, path: &Path, size: [u32; 2], shape: CanvasShape, fps: f64) -> Result<Self> {
        let zoom = Enlargement::of_canvas(shape, PIXELATED_SIZE).map(Enlargement::zoom);
        let size = zoom.map_or(size, |zoom| size.map(|side| (side * zoom).next_multiple_of(2)));
        let stream = StreamInfo { size: size.map(|side| side.max(2) & !1), fps, is_srgb: true, is_live: true };
        let output = Output::new(path).map_err(anyhow::Error::msg)?;
        Ok(Self {
            encoder: Encoder::start(&output, stream, u64::MAX, &Default::default())?,
            ring: ReadbackRing::new(gpu.clone()),
            blitter: Blitter::new(gpu.clone()),
            gpu,
            stream,
            is_pixelated: shape.is_pixelated(),
            path: path.to_owned(),
            started: None,
            next_frame: 0,
            dropped: 0,
            playhead: Playhead::default(),
            heard_until: None,
            samples: 0,
            sound: Vec::new(),
            fitted: None,
        })
    }

    pub fn length(&self) -> Duration {
        self.started.map(|started| started.elapsed()).unwrap_or_default()
    }

    /// Returns whether the recording has failed. [`Self::finish`] then says why.
    pub fn has_failed(&self) -> bool {
        self.encoder.has_failed()
    }

    /// Records a frame, which must have been submitted.
    pub fn capture(&mut self, picture: &Picture, now: Instant, heard: Option<Heard>) -> Result<()> {
        let seconds = (now - *self.started.get_or_insert(now)).as_secs_f64();
        self.record_sound(heard, sample_at(seconds));
        while let Some(mut frame) = self.ring.next(false)? {
            frame.sound = std::mem::take(&mut self.sound);
            if let Some(mut refused) = self.encoder.try_push(frame) {
                self.sound = std::mem::take(&mut refused.sound);
                self.dropped += 1;
            }
        }
        let number = (seconds * self.stream.fps).round() as u64;
        if number >= self.next_frame && !self.ring.is_full() {
            self.next_frame = number + 1;
            self.read_back(picture, number)?;
        }
        Ok(())
    }

    fn read_back(&mut self, picture: &Picture, number: u64) -> Result<()> {
        let packing = Packing::opaque(PixelLayout::Nv12);
        if let Some(enlargement) = Enlargement::new(picture.size(), self.stream.size).filter(|_| self.is_pixelated) {
            let packing = Packing { zoom: enlargement.zoom(), ..packing };
            return self.ring.submit(picture, packing, enlargement.region(number));
        }
        let picture = self.fit(picture);
        let corner = [0, 1].map(|axis| (picture.size()[axis] as i32 - self.stream.size[axis] as i32) / 2);
        self.ring.submit(&picture, packing, FrameRegion { corner, ..FrameRegion::whole(number, self.stream.size) })
    }

    /// Makes the sound `length` samples long.
    fn record_sound(&mut self, heard: Option<Heard>, length: i64) {
        let missing = (length - self.samples).max(0) as usize;
        let fresh = match heard {
            // A microphone's sound comes in bursts, by a clock of its own. All of it is kept unless that has drifted
            // far.
            Some((sound, ..)) if sound.is_microphone() => {
                let end = sound.position(0.0);
                let start = self.heard_until.replace(end).unwrap_or(end).clamp(end - (missing + MAX_DRIFT) as i64, end);
                let mut fresh = sound.read(start, (end - start) as usize, false).unwrap_or_default();
                if fresh.len() + MAX_DRIFT < missing || self.samples - length > MAX_DRIFT as i64 {
                    fresh.resize(missing, [0; 2]);
                }
                fresh
            }
            Some((sound, time, speed)) if speed > 0.0 => {
                let due = sound.position(time) as f64 - missing as f64 * speed;
                self.playhead.play(sound, due, speed, missing).collect()
            }
            _ => vec![[0; 2]; missing],
        };
        self.samples += fresh.len() as i64;
        self.sound.extend(fresh);
    }

    /// Returns `picture`, scaled to lie within the video.
    fn fit(&mut self, picture: &Picture) -> Picture {
        if picture.size().map(|side| side & !1) == self.stream.size {
            return picture.clone();
        }
        let size = CanvasShape::Free.letterbox(picture.size(), self.stream.size).size;
        let view = self.fitted.take().filter(|fitted| fitted.size() == size).map_or_else(
            || self.gpu.texture("recording", &TextureSpec::new(size, crate::gpu::SCREEN_FORMAT)),
            |fitted| fitted.view,
        );
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&mut encoder, Blit::SCALED, &picture.view, &view);
        self.blitter.forget();
        self.gpu.queue.submit([encoder.finish()]);
        self.fitted.insert(Picture { view, ..*picture }).clone()
    }

    /// Reads the last frames. What it returns waits for ffmpeg, on any thread, and gives what to tell the user.
    pub fn finish(mut self) -> impl FnOnce() -> Result<String> + Send {
        let last: Vec<_> = std::iter::from_fn(|| self.ring.next(true).ok()?).collect();
        let Self { mut encoder, mut sound, path, dropped, .. } = self;
        move || {
            for mut frame in last {
                frame.sound = std::mem::take(&mut sound);
                encoder.push(frame);
            }
            encoder.finish()?;
            let loss =
                if dropped > 0 { format!("; the encoder was too slow for {dropped} frames") } else { String::new() };
            Ok(format!("Saved {}{loss}", path.display()))
        }
    }
}
