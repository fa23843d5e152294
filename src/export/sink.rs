//! This module says what an encoder's writing thread needs of each file format.

use anyhow::Result;

/// What all the frames of an export have in common.
#[derive(Clone, Copy, Debug)]
pub struct StreamInfo {
    pub size: [u32; 2],
    pub fps: f64,
    /// A video is tagged with sRGB's transfer curve, rather than BT.709's.
    pub is_srgb: bool,
    /// The frames come in real time, perhaps with gaps.
    pub is_live: bool,
}

/// Takes prepared frames in order, and writes them into a file. Dropping one leaves no file.
pub trait FrameSink: Send + Sized + 'static {
    type Item: Send + 'static;

    fn append(&mut self, item: Self::Item) -> Result<()>;

    fn finish(self) -> Result<()>;

    /// This is called in place of `finish`, after an error.
    fn abandon(self, error: anyhow::Error) -> Result<()> {
        Err(error)
    }
}
