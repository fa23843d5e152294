//! This module writes an animated GIF. Each frame has a palette of its own, so frames are reduced side by side and
//! none is held back.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::frame::Frame;
use super::sink::FrameSink;
use crate::files::disk;
use crate::files::staged::Staged;

pub struct GifFile {
    encoder: gif::Encoder<BufWriter<File>>,
    staged: Staged,
    path: PathBuf,
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

impl GifFile {
    pub fn create(path: &Path, [width, height]: [u32; 2]) -> Result<Self> {
        let create = || {
            let staged = Staged::new(path)?;
            let file = BufWriter::new(File::create(staged.path())?);
            let mut encoder = gif::Encoder::new(file, width as u16, height as u16, &[]).map_err(io_error)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
            Ok(Self { encoder, staged, path: path.to_owned() })
        };
        Ok(create().map_err(|error| disk::failure("write", path, &error))?)
    }
}

impl FrameSink for GifFile {
    type Item = gif::Frame<'static>;

    fn append(&mut self, frame: Self::Item) -> Result<()> {
        let written = self.encoder.write_lzw_pre_encoded_frame(&frame);
        Ok(written.map_err(|error| disk::failure("write", &self.path, &io_error(error)))?)
    }

    fn finish(self) -> Result<()> {
        let flushed = self.encoder.into_inner().map_err(io_error).and_then(|file| Ok(file.into_inner()?));
        Ok(flushed.and_then(|_| self.staged.commit()).map_err(|error| disk::failure("write", &self.path, &error))?)
    }
}

/// Reduces a frame to 256 colours and compresses it. With `alpha`, it is cleared before the next one is shown.
pub fn reduce(frame: Frame, fps: f64, alpha: bool) -> gif::Frame<'static> {
    let cut_out = |&[red, green, blue, alpha]: &[u8; 4]| if alpha < 128 { [0; 4] } else { [red, green, blue, 255] };
    let [width, height] = frame.size;
    let mut pixels: Vec<_> = frame.pixels.bytes.as_chunks().0.iter().map(cut_out).collect();
    if !fits_a_palette(&pixels) {
        dither(&mut pixels, width as usize);
    }
    // The quantiser learns from one pixel in this many, and needs some tens of thousands.
    let sparseness = (pixels.len() / 40_000).clamp(1, 30) as i32;
    let mut reduced = gif::Frame::from_rgba_speed(width as u16, height as u16, pixels.as_flattened_mut(), sparseness);
    // Delays are whole hundredths of a second. Rounding the times, not the delays, keeps the length right.
    let [start, end] = [frame.number, frame.number + 1].map(|number| (number as f64 * 100.0 / fps).round());
    reduced.delay = (end - start) as u16;
    reduced.dispose = if alpha { gif::DisposalMethod::Background } else { gif::DisposalMethod::Keep };
    reduced.make_lzw_pre_encoded();
    reduced
}

fn fits_a_palette(pixels: &[[u8; 4]]) -> bool {
    let mut colors = HashSet::new();
    // Hashing each run of equal pixels once is much quicker than hashing each pixel.
    pixels.chunk_by(|left, right| left == right).all(|run| {
        colors.insert(run[0]);
        colors.len() <= 256
    })
}

/// An ordered pattern hides the bands in gradients, and unlike error diffusion, does not crawl from frame to frame.
fn dither(pixels: &mut [[u8; 4]], width: usize) {
    const BAYER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    for (row, offsets) in pixels.chunks_mut(width).zip(BAYER.iter().cycle()) {
        for (pixel, offset) in row.iter_mut().zip(offsets.iter().cycle()).filter(|(pixel, _)| pixel[3] != 0) {
            for channel in pixel[..3].iter_mut().filter(|channel| !matches!(channel, 0 | 255)) {
                *channel = channel.saturating_add_signed((offset + 1) / 2 - 4);
            }
        }
    }
}
