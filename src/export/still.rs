//! This module reads one picture back from the device into memory.

use std::path::Path;

use anyhow::{Context, Result};

use super::frame::{Frame, PixelLayout};
use super::readback::{FrameRegion, Packing, ReadbackRing};
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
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
        self.0.submit(picture, Packing::opaque(PixelLayout::Rgb8), FrameRegion::whole(0, picture.size()))?;
        Ok(Image::of(&self.0.next(true)?.context("nothing was drawn")?))
    }
}
