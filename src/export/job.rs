//! This module turns what the user asked for into what is drawn: the size, the rates, the frames and the tiles.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::output::{FileFormat, Output};
use super::readback::Packing;
use super::settings::{ExportDefaults, ExportSettings, length_of};
use super::sink::StreamInfo;
use super::source::ExportSource;
use super::tiling::Tiling;
use super::timing::{Rates, Timing, ValuesOverTime};
use crate::effect::FrameMemory;
use crate::gpu::Gpu;
use crate::params::Mouse;

const MAX_STEPS: u64 = 1_000_000;

pub struct ExportJob {
    pub source: ExportSource,
    pub output: Output,
    pub stream: StreamInfo,
    pub frames: Range<u64>,
    /// A still has this time, which may lie between two frames.
    exact_time: Option<f64>,
    pub(super) rates: Rates,
    pub(super) mouse: Mouse,
    pub(super) packing: Packing,
    pub(super) tiling: Tiling,
}

impl ExportJob {
    pub fn new(gpu: &Gpu, mut source: ExportSource, settings: &ExportSettings) -> Result<Self> {
        settings.check()?;
        let program = source.program.clone();
        let effect = &program.effect;
        let output = settings.output.clone();
        let defaults = ExportDefaults::of(&program, &source.values);
        let size = settings.size.unwrap_or(defaults.size);
        let rates = Rates::new(settings, defaults.fps, effect.scene.fps);
        let values = if source.blends() { ValuesOverTime::Blended } else { ValuesOverTime::Constant };
        let Timing { frames, blend_seconds, exact_time } =
            Timing::new(settings, rates.frames, length_of(&program), values)?;
        source.blend_during(blend_seconds);
        ensure!(
            effect.memory == FrameMemory::None || rates.step_of(frames.end.saturating_sub(1)) <= MAX_STEPS,
            "this effect has state, so it can be stepped {MAX_STEPS} frames at most"
        );
        output.check_files(&frames, || source.files())?;

        let supersample = settings.supersample;
        Ok(Self {
            tiling: Tiling::new(gpu, &source, size, settings, frames.end - frames.start)?,
            stream: StreamInfo {
                size,
                fps: rates.frames,
                is_srgb: program.clip().is_none_or(|clip| clip.is_srgb),
                is_live: false,
            },
            packing: Packing { layout: output.layout(size), alpha: output.alpha, supersample },
            mouse: settings.mouse,
            exact_time,
            source,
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

    /// Returns what the user should know of the result.
    pub fn warning(&self) -> Option<&'static str> {
        let is_odd = self.stream.size.iter().any(|side| side % 2 == 1);
        if self.output.format == FileFormat::Mp4 && is_odd {
            Some("with an odd side an MP4 has to be 4:4:4, which many browsers and phones do not play")
        } else if self
            .source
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

impl std::fmt::Display for ExportJob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let StreamInfo { size: [width, height], fps, .. } = self.stream;
        let frames = self.frames.end - self.frames.start;
        write!(f, "{width} x {height}")?;
        if !self.output.is_still() {
            write!(f, ", {frames} frame{} at {} fps", if frames == 1 { "" } else { "s" }, (fps * 1e3).round() / 1e3)?;
        }
        let has_sound =
            self.output.format.is_movie() && self.source.program.sound().is_some_and(|sound| sound.is_track());
        f.write_str(if has_sound { ", with sound" } else { "" })
    }
}
