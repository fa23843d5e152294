//! A frame's bytes, on their way from the GPU to an encoder.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::assets::Sample;

/// Rows run from the top, with nothing between them. Colours are sRGB with straight alpha, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    Rgb8,
    Rgba8,
    /// Big-endian, as PNG has it.
    Rgb16,
    Rgba16,
    /// Four halves of linear light, times alpha.
    Half,
    /// Luma, then the two chromas side by side at half the size: BT.709 in limited range. Sides must be even.
    Nv12,
}

impl Layout {
    /// In each plane.
    pub fn pixel_bytes(self) -> usize {
        match self {
            Self::Nv12 => 1,
            Self::Rgb8 => 3,
            Self::Rgba8 => 4,
            Self::Rgb16 => 6,
            Self::Rgba16 | Self::Half => 8,
        }
    }

    /// For each plane, how many rows of the picture one of its rows stands for.
    pub(super) fn planes(self) -> &'static [usize] {
        if self == Self::Nv12 { &[1, 2] } else { &[1] }
    }

    pub fn bytes(self, size: [u32; 2]) -> usize {
        self.planes().iter().map(|share| size[0] as usize * self.pixel_bytes() * (size[1] as usize / share)).sum()
    }
}

#[derive(Clone)]
pub struct Frame {
    pub number: u64,
    pub size: [u32; 2],
    pub layout: Layout,
    pub pixels: Arc<Pixels>,
    /// What is heard between the last frame's sound and the next one's.
    pub sound: Vec<Sample>,
}

pub struct Pixels {
    pub bytes: Vec<u8>,
    /// Where the bytes go afterwards, to be filled again: fresh pages would cost more than the copy into them.
    pub(super) home: Sender<Vec<u8>>,
}

impl Drop for Pixels {
    fn drop(&mut self) {
        let _ = self.home.send(std::mem::take(&mut self.bytes));
    }
}
