//! This module holds a frame's bytes on their way from the GPU to an encoder.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::assets::Sample;

/// Rows run from the top, with nothing between them. Colours are sRGB with straight alpha, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PixelLayout {
    Rgb8,
    Rgba8,
    /// The 16-bit layouts are big-endian, as PNG has it.
    Rgb16,
    Rgba16,
    /// A pixel is four half floats of linear light, multiplied by alpha.
    Half,
    /// Luma is followed by the two chromas side by side at half the size, as BT.709 in limited range. Sides must be
    /// even.
    Nv12,
}

impl PixelLayout {
    /// Returns the bytes that a pixel takes in a row of each plane.
    pub fn pixel_bytes(self) -> usize {
        match self {
            Self::Nv12 => 1,
            Self::Rgb8 => 3,
            Self::Rgba8 => 4,
            Self::Rgb16 => 6,
            Self::Rgba16 | Self::Half => 8,
        }
    }

    /// Returns, for each plane, how many rows of the picture one of its rows stands for.
    pub(super) fn planes(self) -> &'static [usize] {
        if self == Self::Nv12 { &[1, 2] } else { &[1] }
    }

    pub fn bytes(self, size: [u32; 2]) -> usize {
        self.planes()
            .iter()
            .map(|rows_per_row| size[0] as usize * self.pixel_bytes() * (size[1] as usize / rows_per_row))
            .sum()
    }
}

#[derive(Clone)]
pub struct Frame {
    pub number: u64,
    pub size: [u32; 2],
    pub layout: PixelLayout,
    pub pixels: Arc<FrameBytes>,
    /// These samples lie between the last frame's and the next one's.
    pub sound: Vec<Sample>,
}

#[derive(Clone)]
pub struct FrameBytes {
    pub bytes: Vec<u8>,
    /// The bytes are sent back here to be filled again, since fresh pages would cost more than the copy into them.
    pub(super) recycle: Sender<Vec<u8>>,
}

impl Drop for FrameBytes {
    fn drop(&mut self) {
        let _ = self.recycle.send(std::mem::take(&mut self.bytes));
    }
}
