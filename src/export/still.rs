//! This module reads one picture back from the device into memory.

use std::path::Path;

use anyhow::{Context, Result};
use image::{RgbImage, imageops};

use super::frame::{Frame, PixelLayout};
use super::readback::{FrameRegion, Packing, ReadbackRing};
use crate::diagnostic::Diagnostic;
use crate::effect::CanvasShape;
use crate::gpu::Gpu;
use crate::params::Viewport;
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

    /// Returns the image scaled to fit into `size`, with black bars where their shapes differ.
    pub fn letterboxed(self, size: [u32; 2]) -> Self {
        if self.size == size {
            return self;
        }
        let Viewport { origin: [left, top], size: [width, height] } = CanvasShape::Free.letterbox(self.size, size);
        let own = RgbImage::from_fn(self.size[0], self.size[1], |x, y| self.pixel(x, y).into());
        let mut whole = RgbImage::new(size[0], size[1]);
        let scaled = imageops::resize(&own, width, height, imageops::FilterType::Triangle);
        imageops::replace(&mut whole, &scaled, left.into(), top.into());
        Self { size, pixels: whole.as_raw().as_chunks().0.to_vec() }
    }

    pub fn save_png(&self, path: &Path) -> Result<(), Diagnostic> {
        super::picture::save_png(self.size, PixelLayout::Rgb8, self.pixels.as_flattened(), path)
    }
}

pub struct PictureReader(ReadbackRing);

impl PictureReader {
    pub fn new(gpu: Gpu) -> Self {
        Self(ReadbackRing::new(gpu))
    }

    /// Waits for `picture` to be drawn, and reads it.
    pub fn read(&mut self, picture: &Picture) -> Result<Image> {
        Ok(Image::of(&self.read_frame(picture, Packing::opaque(PixelLayout::Rgb8))?))
    }

    /// Reads `picture`, and returns what writes it as a PNG on any thread.
    pub fn read_png(
        &mut self,
        picture: &Picture,
        alpha: bool,
    ) -> Result<impl FnOnce(&Path) -> Result<(), Diagnostic> + Send + use<>> {
        let layout = if alpha { PixelLayout::Rgba8 } else { PixelLayout::Rgb8 };
        let frame = self.read_frame(picture, Packing { alpha, ..Packing::opaque(layout) })?;
        Ok(move |path: &Path| super::picture::save_png(frame.size, layout, &frame.pixels.bytes, path))
    }

    fn read_frame(&mut self, picture: &Picture, packing: Packing) -> Result<Frame> {
        self.0.submit(picture, packing, FrameRegion::whole(0, picture.size()))?;
        self.0.next(true)?.context("nothing was drawn")
    }
}
