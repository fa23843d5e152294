//! From what the user asked for to what is drawn: the size, the rates, the frames and the tiles.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::animation;
use super::encoder::Stream;
use super::output::{Format, Output};
use super::ring::Development;
use super::script::Script;
use super::stepper::{Rates, USUAL_FPS};
use super::tiling::Tiling;
use crate::compile::Program;
use crate::effect::BACKDROP;
use crate::gpu::{Gpu, Loaded};
use crate::params::{Mouse, Values};

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const DEFAULT_SECONDS: f64 = 10.0;
pub const LARGEST_SIDE: u32 = 65_535;
/// A frame is held in memory whole.
const MOST_PIXELS: u64 = 1 << 30;

/// What is left out follows the video behind the effect, or its sound, or else a default.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub output: Output,
    pub size: Option<[u32; 2]>,
    /// Of a still, or of the first frame.
    pub time: f64,
    pub duration: Option<f64>,
    /// Counted from time 0, whatever `time` is.
    pub frames: Option<Range<u64>>,
    pub fps: Option<f64>,
    pub mouse: Mouse,
    pub supersample: u32,
    /// The side of a tile, to draw in tiles where the device does not need it.
    pub tile: Option<u32>,
}

impl Settings {
    /// The screen's size as a shader sees it, unless a backdrop decides it.
    pub fn drawn_size(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE).map(|side| side.saturating_mul(self.supersample))
    }

    pub fn new(output: Output) -> Self {
        let (size, duration, frames, fps, tile) = Default::default();
        Self { output, size, time: 0.0, duration, frames, fps, mouse: Mouse::default(), supersample: 1, tile }
    }

    /// What is wrong with them, whatever the effect.
    pub fn check(&self) -> Result<()> {
        self.output.check().map_err(anyhow::Error::msg)?;
        let Output { path, format, .. } = &self.output;
        let several = self.frames.as_ref().map_or(self.duration.is_some(), |frames| frames.end - frames.start > 1);
        let numbered = format!("{}_%04d.{}", path.with_extension("").display(), format.ending());
        ensure!(!(several && self.output.is_still()), "several frames need a number in the name, as in `{numbered}`");
        ensure!(self.time >= 0.0 || self.output.is_still(), "only a single picture can have a time before 0");
        ensure!(
            *format != Format::Gif || self.fps.is_none_or(|fps| fps <= animation::FASTEST),
            "a GIF plays {} frames a second at most",
            animation::FASTEST
        );
        let pixels = self.size.map_or(0, |[width, height]| u64::from(width) * u64::from(height));
        ensure!(pixels <= MOST_PIXELS, "a picture may have {MOST_PIXELS} pixels at most, such as 32768x32768");
        Ok(())
    }
}

/// What an effect has of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Natural {
    pub size: [u32; 2],
    pub fps: f64,
    pub seconds: f64,
}

impl Natural {
    /// A video behind it gives all three, and an image that the user put there gives the size.
    pub fn of(program: &Program, values: &Values) -> Self {
        let picture = program.effect.picture_slot().and_then(|slot| program.assets.get(slot)).and_then(Loaded::spec);
        let picture = picture.filter(|_| program.clip().is_some() || values.swapped(BACKDROP).is_some());
        Self {
            size: picture.map_or(DEFAULT_SIZE, |spec| spec.size),
            fps: program.clip().map(|clip| clip.fps).or(program.effect.scene.fps).unwrap_or(USUAL_FPS),
            seconds: length_of(program).unwrap_or(DEFAULT_SECONDS),
        }
    }
}

fn length_of(program: &Program) -> Option<f64> {
    program.clip().map(|clip| clip.frames as f64 / clip.fps).or_else(|| program.sound()?.seconds())
}

pub struct Job {
    pub script: Script,
    pub output: Output,
    pub stream: Stream,
    pub frames: Range<u64>,
    /// A still may lie between two frames.
    exact_time: Option<f64>,
    pub(super) rates: Rates,
    pub(super) mouse: Mouse,
    pub(super) development: Development,
    pub(super) tiling: Tiling,
}

impl Job {
    pub fn new(gpu: &Gpu, mut script: Script, settings: &Settings) -> Result<Self> {
        settings.check()?;
        let (program, output) = (script.program.clone(), settings.output.clone());
        let (effect, clip, natural) = (&program.effect, program.clip(), Natural::of(&program, &script.values));
        let (size, fps) =
            (settings.size.unwrap_or(natural.size), settings.fps.unwrap_or(output.format.rate_for(natural.fps)));
        let rates = Rates { frames: fps, steps: settings.fps.or(effect.scene.fps).unwrap_or(natural.fps) };

        let count = |seconds: f64| (seconds * fps).round() as u64;
        let first = count(settings.time);
        let rest = length_of(&program).map(|length| count(length).saturating_sub(first)).filter(|&rest| rest > 0);
        let known = settings.duration.map(count).or(rest).map(|frames| first..first.saturating_add(frames.max(1)));
        let whole = match (known, &settings.frames) {
            (Some(whole), _) => whole,
            (None, Some(frames)) if frames.start == first || !script.blends() => frames.clone(),
            (None, Some(_)) => bail!("to draw part of a blend, give the length of all of it with `--duration`"),
            (None, None) => first..first.saturating_add(count(DEFAULT_SECONDS).max(1)),
        };
        script.blend_during(whole.start as f64 / fps..(whole.end - 1) as f64 / fps);
        let is_instant = output.is_still() && settings.frames.is_none();
        ensure!(
            !(is_instant && script.blends()),
            "a blend needs several frames, or `--frames` and `--duration` to pick one"
        );
        let frames = settings.frames.clone().unwrap_or(if is_instant { first..first.saturating_add(1) } else { whole });
        rates.check(effect, frames.end.saturating_sub(1))?;
        output.check_files(&frames, || script.files())?;

        let supersample = settings.supersample;
        Ok(Self {
            tiling: Tiling::new(gpu, &script, size, settings, frames.end - frames.start)?,
            stream: Stream { size, fps, is_srgb: clip.is_none_or(|clip| clip.is_srgb), is_live: false },
            development: Development { layout: output.layout(size), alpha: output.alpha, supersample },
            mouse: settings.mouse,
            exact_time: is_instant.then_some(settings.time),
            script,
            output,
            frames,
            rates,
        })
    }

    pub fn is_one_whole_frame(&self) -> bool {
        self.frames.end - self.frames.start == 1 && self.tiling.screen() == self.stream.size && self.tiling.count() == 1
    }

    pub(super) fn time_of(&self, frame: u64) -> f64 {
        self.exact_time.unwrap_or(frame as f64 / self.stream.fps)
    }

    /// What the user should know of the result.
    pub fn warning(&self) -> Option<&'static str> {
        let is_odd = self.stream.size.iter().any(|side| side % 2 == 1);
        if self.output.format == Format::Mp4 && is_odd {
            Some("with an odd side an MP4 has to be 4:4:4, which many browsers and phones do not play")
        } else if self
            .script
            .program
            .videos()
            .any(|video| video.is_camera() || video.sound().is_some_and(|sound| sound.is_microphone()))
        {
            Some(
                "the camera and the microphone are blank in an export; record in the window, or give their slots a file",
            )
        } else {
            None
        }
    }
}

impl std::fmt::Display for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Stream { size: [width, height], fps, .. }, frames) = (self.stream, self.frames.end - self.frames.start);
        write!(f, "{width} x {height}")?;
        if !self.output.is_still() {
            write!(f, ", {frames} frame{} at {} fps", if frames == 1 { "" } else { "s" }, (fps * 1e3).round() / 1e3)?;
        }
        let has_sound =
            self.output.format.is_movie() && self.script.program.sound().is_some_and(|sound| sound.is_track());
        f.write_str(if has_sound { ", with sound" } else { "" })
    }
}
