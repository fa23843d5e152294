//! This module gathers frames into the cells of a sprite sheet, and writes that as one picture.

use std::sync::Arc;

use anyhow::Result;

use super::bleed::bleed;
use super::frame::{Frame, PixelLayout};
use super::output::Output;
use super::picture;
use super::sink::FrameSink;
use super::sprite_sheet::SpriteSheet;

pub struct SheetFile {
    output: Output,
    grid: SpriteSheet,
    size: [u32; 2],
    layout: PixelLayout,
    bytes: Vec<u8>,
}

impl SheetFile {
    pub fn new(output: &Output, grid: SpriteSheet, cell_size: [u32; 2]) -> Result<Self> {
        let size = grid.size_for(cell_size)?;
        let layout = output.layout(size);
        Ok(Self { output: output.clone(), grid, size, layout, bytes: vec![0; layout.bytes(size)] })
    }

    /// Bleeds a frame's colours on its own, so that no cell takes any from the next. An EXR needs none, since its
    /// colours are multiplied by alpha.
    pub fn prepare(mut frame: Frame) -> Frame {
        let width = frame.size[0] as usize;
        let bytes = &mut Arc::make_mut(&mut frame.pixels).bytes;
        match frame.layout {
            PixelLayout::Rgba8 => bleed::<1>(bytemuck::cast_slice_mut(bytes), width),
            PixelLayout::Rgba16 => bleed::<2>(bytemuck::cast_slice_mut(bytes), width),
            PixelLayout::Rgb8 | PixelLayout::Rgb16 | PixelLayout::Half | PixelLayout::Nv12 => {}
        }
        frame
    }
}

impl FrameSink for SheetFile {
    type Item = Frame;

    fn append(&mut self, cell: Frame) -> Result<()> {
        let columns = self.grid.columns as usize;
        let length = cell.size[0] as usize * self.layout.pixel_bytes();
        let left = cell.number as usize % columns * length;
        let top = cell.number as usize / columns * cell.size[1] as usize;
        for (from, to) in cell.pixels.bytes.chunks(length).zip(self.bytes.chunks_mut(columns * length).skip(top)) {
            to[left..][..length].copy_from_slice(from);
        }
        Ok(())
    }

    fn finish(self) -> Result<()> {
        Ok(picture::save(self.size, self.layout, &self.bytes, &self.output.path, self.output.alpha)?)
    }
}
