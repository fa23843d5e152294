//! One picture in memory: as `render` draws it, or as it is on the screen.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::exporter::Exporter;
use super::frame::{Frame, Layout};
use super::job::{Job, Settings};
use super::ring::{Development, Part, Ring};
use super::script::Script;
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::params::{Mouse, Values};
use crate::render::Picture;

/// Opaque pixels, row by row from the top.
pub struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub(super) fn of(frame: &Frame) -> Self {
        Self { size: frame.size, pixels: frame.pixels.bytes.as_chunks().0.to_vec() }
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[y as usize * self.size[0] as usize + x as usize]
    }

    pub fn save_png(&self, path: &Path) -> Result<(), Diagnostic> {
        super::picture::save_png(self.size, Layout::Rgb8, self.pixels.as_flattened(), path)
    }
}

pub struct Reader(Ring);

impl Reader {
    pub fn new(gpu: Gpu) -> Self {
        Self(Ring::new(gpu))
    }

    /// Waits for `picture` to be drawn, and reads it.
    pub fn read(&mut self, picture: &Picture) -> Result<Image> {
        self.0.submit(picture, Development::opaque(Layout::Rgb8), Part::whole(0, picture.size()))?;
        Ok(Image::of(&self.0.next(true)?.context("nothing was drawn")?))
    }
}

/// Which frame to draw.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub size: [u32; 2],
    pub time: f64,
    /// `None` takes the effect's `@fps`, or 60.
    pub fps: Option<f64>,
    pub mouse: Mouse,
}

pub struct Still {
    gpu: Gpu,
    exporter: Exporter,
}

impl Still {
    pub fn new(gpu: Gpu) -> Self {
        Self { exporter: Exporter::new(gpu.clone()), gpu }
    }

    /// An effect that has state is stepped there from frame 0.
    pub fn draw(
        &mut self,
        program: &Arc<Program>,
        values: &Values,
        Shot { size, time, fps, mouse }: Shot,
    ) -> Result<Image> {
        let settings = Settings { size: Some(size), time, fps, mouse, ..Settings::new(super::Output::plain("")) };
        let job = Job::new(&self.gpu, Script::new(program.clone(), values.clone()), &settings)?;
        self.exporter.image(&job, &mut |_| Ok(()))
    }
}
