//! This module turns what the user asked for into what is drawn: the size, the rates, the frames and the tiles.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::enlargement::Enlargement;
use super::output::{FileFormat, Output};
use super::readback::{FrameRegion, Packing};
use super::settings::{ExportDefaults, ExportSettings, export_loop, length_of};
use super::sink::StreamInfo;
use super::source::ExportSource;
use super::tiling::Tiling;
use super::timing::{Rates, Timing, ValuesOverTime};
use crate::gpu::Gpu;
use crate::params::Mouse;
use crate::rewrite::tile::Tile;

const MAX_STEPS: u64 = 1_000_000;
/// A sheet's length need be no whole number of frames, so it is measured in this many parts of a second.
const SHEET_RESOLUTION: f64 = 1e6;

/// The cells of a sprite sheet are spread evenly over its length, with the end left out.
#[derive(Clone, Copy)]
struct CellTimes {
    first: f64,
    interval: f64,
}

impl CellTimes {
    /// `length` is counted in the parts of [`SHEET_RESOLUTION`].
    fn new(length: Range<u64>, cells: u64) -> Self {
        let interval = (length.end - length.start) as f64 / SHEET_RESOLUTION / cells as f64;
        Self { first: length.start as f64 / SHEET_RESOLUTION, interval }
    }

    fn of(self, cell: u64) -> f64 {
        self.first + cell as f64 * self.interval
    }
}

pub struct ExportJob {
    pub source: ExportSource,
    pub output: Output,
    pub stream: StreamInfo,
    /// A sprite sheet's frames are its cells, counted from 0.
    pub frames: Range<u64>,
    /// A still has this time, which may lie between two frames.
    exact_time: Option<f64>,
    cell_times: Option<CellTimes>,
    enlargement: Option<Enlargement>,
    pub(super) rates: Rates,
    pub(super) mouse: Mouse,
    pub(super) packing: Packing,
    pub(super) tiling: Tiling,
}

impl ExportJob {
    pub fn new(gpu: &Gpu, mut source: ExportSource, settings: &ExportSettings) -> Result<Self> {
        settings.check()?;
        source.build_missing_programs(gpu)?;
        let program = source.program.clone();
        let settings = &settings.over_loop(export_loop(&program, &source.values));
        let effect = &program.effect;
        let output = settings.output.clone();
        let defaults = ExportDefaults::of(&program, &source.values);
        let size = settings.size.unwrap_or(defaults.size);
        let mut rates = Rates::new(settings, defaults.fps, effect.scene.fps);
        let values = if source.blends() { ValuesOverTime::Blended } else { ValuesOverTime::Constant };
        let resolution = if output.sheet.is_some() { SHEET_RESOLUTION } else { rates.frames };
        let Timing { mut frames, mut blend_seconds, exact_time } =
            Timing::new(settings, resolution, length_of(&program), values)?;
        let mut cell_times = None;
        if let Some(grid) = output.sheet {
            grid.size_for(size)?;
            let times = *cell_times.insert(CellTimes::new(frames, grid.cells()));
            frames = 0..grid.cells();
            blend_seconds = times.first..times.of(grid.cells() - 1);
            // Two cells of one frame would make an effect with state start again.
            rates.frames = rates.frames.max(1.0 / times.interval);
        }
        source.blend_during(blend_seconds);
        output.check_files(&frames, || source.files())?;

        let enlargement = Enlargement::of_canvas(source.values.canvas(effect).shape, size);
        let picture_size = enlargement.map_or(size, |enlargement| enlargement.picture);
        let tiling = Tiling::new(gpu, &source, picture_size, settings, frames.end - frames.start)?;
        ensure!(enlargement.is_none() || tiling.count() == 1, "a pixelated canvas cannot be both tiled and enlarged");
        let job = Self {
            tiling,
            stream: StreamInfo {
                size,
                fps: cell_times.map_or(rates.frames, |times| 1.0 / times.interval),
                is_srgb: program.clip().is_none_or(|clip| clip.is_srgb),
                is_live: false,
            },
            packing: Packing {
                layout: output.layout(size),
                alpha: output.alpha,
                supersample: settings.supersample,
                zoom: enlargement.map_or(1, Enlargement::zoom),
            },
            mouse: settings.mouse,
            exact_time,
            cell_times,
            enlargement,
            source,
            output,
            frames,
            rates,
        };
        let last = job.frame_of(job.frames.end.saturating_sub(1));
        ensure!(
            !job.source.has_state() || last.max(rates.step_of(last)) <= MAX_STEPS,
            "this effect has state, so it can be stepped {MAX_STEPS} frames at most"
        );
        Ok(job)
    }

    /// Returns the picture's size, if the job is one frame with no tiles and no supersampling.
    pub fn size_of_only_frame(&self) -> Option<[u32; 2]> {
        let is_whole = self.packing.supersample == 1 && self.tiling.count() == 1;
        (is_whole && self.frames.end - self.frames.start == 1).then(|| self.tiling.screen())
    }

    pub(super) fn time_of(&self, number: u64) -> f64 {
        let of_cell = self.cell_times.map(|times| times.of(number));
        self.exact_time.or(of_cell).unwrap_or(number as f64 / self.stream.fps)
    }

    /// Returns the frame of the effect, counted from time 0, that the output's frame with this `number` shows.
    pub(super) fn frame_of(&self, number: u64) -> u64 {
        self.cell_times.map_or(number, |times| (times.of(number) * self.rates.frames).round() as u64)
    }

    /// Returns the regions of the output's frame with this `number`, each with its tile unless it is the only one.
    pub(super) fn regions(&self, number: u64) -> impl Iterator<Item = (FrameRegion, Option<Tile>)> {
        let enlarged = self.enlargement.map(|enlargement| enlargement.region(number));
        self.tiling.regions(number).map(move |(region, tile)| (enlarged.unwrap_or(region), tile))
    }

    /// Returns what the user should know of the result.
    pub fn warning(&self) -> Option<&'static str> {
        let is_odd = self.stream.size.iter().any(|side| side % 2 == 1);
        let shape = self.source.values.canvas(&self.source.program.effect).shape;
        if shape.is_pixelated() && self.enlargement.is_none() && shape.size() != Some(self.stream.size) {
            Some("the pixelated canvas does not fit into that size, so the effect is drawn with fewer pixels")
        } else if self.output.format == FileFormat::Mp4 && is_odd {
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
        if let Some(grid) = self.output.sheet {
            write!(f, "{} x {} cells of ", grid.columns, grid.rows)?;
        }
        write!(f, "{width} x {height}")?;
        if !self.output.is_still() {
            write!(f, ", {frames} frame{} at {} fps", if frames == 1 { "" } else { "s" }, (fps * 1e3).round() / 1e3)?;
        }
        let has_sound = self.output.format.is_movie() && self.source.has_sound_track();
        f.write_str(if has_sound { ", with sound" } else { "" })
    }
}
