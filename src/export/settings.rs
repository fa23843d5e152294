//! This module holds what the user asks of an export, and the defaults that an effect gives for the rest.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::enlargement::Enlargement;
use super::output::{FileFormat, MAX_GIF_FPS, Output};
use super::sprite_sheet::SpriteSheet;
use crate::compile::Program;
use crate::effect::{BACKDROP, Canvas, CanvasShape};
use crate::gpu::Loaded;
use crate::params::{Loop, Mouse, Values};

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];
pub const DEFAULT_SECONDS: f64 = 10.0;
const DEFAULT_FPS: f64 = 60.0;
pub const LARGEST_SIDE: u32 = 65_535;
/// A frame is held in memory whole.
const MAX_PIXELS: u64 = 1 << 30;

/// What is left out follows the video behind the effect, or its sound, or else a default.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportSettings {
    pub output: Output,
    pub size: Option<[u32; 2]>,
    /// This is the time of a still, or of the first frame.
    pub time: f64,
    pub duration: Option<f64>,
    /// These are counted from time 0, whatever `time` is.
    pub frames: Option<Range<u64>>,
    pub fps: Option<f64>,
    pub mouse: Mouse,
    pub supersample: u32,
    /// This asks for tiles of this side, even where the device does not need them.
    pub tile: Option<u32>,
}

impl ExportSettings {
    /// Returns the screen's size as a shader sees it, unless a backdrop decides it.
    pub fn drawn_size(&self, shape: CanvasShape) -> [u32; 2] {
        let size = self.size.or(size_of_canvas(shape)).unwrap_or(DEFAULT_SIZE);
        let size = Enlargement::of_canvas(shape, size).map_or(size, |enlargement| enlargement.picture);
        size.map(|side| side.saturating_mul(self.supersample))
    }

    /// Keeps the alpha of a transparent canvas, where the format has any.
    pub fn for_canvas(mut self, canvas: Canvas) -> Self {
        self.output.alpha |= canvas.is_transparent && self.output.format.has_alpha();
        self
    }

    pub fn new(output: Output) -> Self {
        Self {
            output,
            size: None,
            time: 0.0,
            duration: None,
            frames: None,
            fps: None,
            mouse: Mouse::default(),
            supersample: 1,
            tile: None,
        }
    }

    /// Gives several frames the loop's length unless they have one, and starts them no earlier than the loop.
    pub(super) fn over_loop(&self, looping: Option<Loop>) -> Self {
        let Some(looping) = looping else { return self.clone() };
        let time =
            if self.output.is_still() && self.frames.is_none() { self.time } else { self.time.max(looping.start) };
        Self { time, duration: self.duration.or(Some(looping.length())), ..self.clone() }
    }

    /// Fails if the settings are wrong whatever the effect.
    pub fn check(&self) -> Result<()> {
        self.output.check().map_err(anyhow::Error::msg)?;
        let Output { path, format, .. } = &self.output;
        let several = self.frames.as_ref().map_or(self.duration.is_some(), |frames| frames.end - frames.start > 1);
        let numbered = format!("{}_%04d.{}", path.with_extension("").display(), format.ending());
        ensure!(!(several && self.output.is_still()), "several frames need a number in the name, as in `{numbered}`");
        ensure!(self.time >= 0.0 || self.output.is_still(), "only a single picture can have a time before 0");
        ensure!(
            *format != FileFormat::Gif || self.fps.is_none_or(|fps| fps <= MAX_GIF_FPS),
            "a GIF plays {MAX_GIF_FPS} frames a second at most"
        );
        let pixels = self.size.map_or(0, |[width, height]| u64::from(width) * u64::from(height));
        ensure!(pixels <= MAX_PIXELS, "a picture may have {MAX_PIXELS} pixels at most, such as 32768x32768");
        if let Some(grid) = self.output.sheet {
            let most = SpriteSheet::MAX_CELLS;
            ensure!((1..=most.into()).contains(&grid.cells()), "a sprite sheet may have 1 to {most} cells");
            ensure!(self.frames.is_none(), "a sprite sheet is written whole, so it takes no `--frames`");
            grid.size_for(self.size.unwrap_or([1; 2]))?;
        }
        Ok(())
    }
}

/// The size, rate and length that an export of an effect has unless the user says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExportDefaults {
    pub size: [u32; 2],
    pub fps: f64,
    pub seconds: f64,
}

impl ExportDefaults {
    /// A video behind the effect gives all three, and an image that the user put there gives the size. A canvas
    /// wins over both.
    pub fn of(program: &Program, values: &Values) -> Self {
        let picture = program.effect.picture_slot().and_then(|slot| program.assets.get(slot)).and_then(Loaded::spec);
        let picture = picture.filter(|_| program.clip().is_some() || values.swapped(BACKDROP).is_some());
        Self {
            size: size_of_canvas(values.canvas(&program.effect).shape)
                .or(picture.map(|spec| spec.size))
                .unwrap_or(DEFAULT_SIZE),
            fps: program.clip().map(|clip| clip.fps).or(program.effect.scene.fps).unwrap_or(DEFAULT_FPS),
            seconds: export_loop(program, values).map(Loop::length).or(length_of(program)).unwrap_or(DEFAULT_SECONDS),
        }
    }
}

fn size_of_canvas(shape: CanvasShape) -> Option<[u32; 2]> {
    let CanvasShape::Aspect(aspect) = shape else { return shape.size() };
    let [_, height] = DEFAULT_SIZE;
    // Videos want even sides.
    Some([2 * (aspect * f64::from(height) / 2.0).round() as u32, height])
}

/// Returns the loop that gives an export its range, unless a video behind the effect does.
pub(super) fn export_loop(program: &Program, values: &Values) -> Option<Loop> {
    Loop::of(&program.effect, values).filter(|_| program.clip().is_none())
}

/// Returns the seconds of the video behind an effect, or else of its sound.
pub fn length_of(program: &Program) -> Option<f64> {
    program.clip().map(|clip| clip.frames as f64 / clip.fps).or_else(|| program.sound()?.seconds())
}
