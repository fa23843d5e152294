//! This module plays an animated GIF, PNG or WebP. Its pictures are decoded as they are needed, so a long one takes
//! little memory.

use std::io::Cursor;
use std::sync::Arc;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames, ImageFormat};

use super::frame_rate;
use super::frame_source::{FrameBytes, FrameSource};
use crate::assets::image::error::{damaged, failure};
use crate::assets::image::{ImageFile, ImageHeader};
use crate::effect::Space;

/// A GIF rounds its times to hundredths of a second, so a picture may be half of that off a steady rate.
const TOLERANCE: f64 = 0.0051;

/// Holds how long each whole picture of a file lasts, in seconds. A still has one picture at most.
#[derive(Default)]
pub struct Delays {
    seconds: Vec<f64>,
    is_cut_short: bool,
}

impl Delays {
    /// This decodes no pixels.
    pub fn of(file: &ImageFile) -> Self {
        let mut delays = Self::default();
        let end = match file.format {
            ImageFormat::Gif => delays.read_gif(&file.bytes),
            ImageFormat::Png => delays.read_png(file),
            ImageFormat::WebP => delays.read_webp(&file.bytes),
            _ => Some(()),
        };
        delays.is_cut_short = end.is_none();
        delays
    }

    pub fn is_animated(&self) -> bool {
        self.seconds.len() > 1
    }

    /// Browsers play a delay of 10 ms or less as 100 ms, and files rely on it.
    fn push(&mut self, seconds: f64) {
        self.seconds.push(if seconds <= 0.010 { 0.1 } else { seconds });
    }

    fn read_gif(&mut self, bytes: &[u8]) -> Option<()> {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        options.set_memory_limit(gif::MemoryLimit::Unlimited);
        let mut decoder = options.read_info(bytes).ok()?;
        while let Some(frame) = decoder.read_next_frame().ok()? {
            self.push(f64::from(frame.delay) / 100.0);
        }
        Some(())
    }

    fn read_png(&mut self, file: &ImageFile) -> Option<()> {
        let mut reader = file.png_reader().ok()?;
        let Some(animation) = reader.info().animation_control else { return Some(()) };
        // The picture that is shown where there is no animation may or may not be the first of it.
        let mut current = reader.info().frame_control;
        for index in 1..=animation.num_frames {
            let control = match current {
                Some(control) => control,
                None => *reader.next_frame_info().ok()?,
            };
            // A picture is known to be whole once the reader has passed it.
            if index < animation.num_frames {
                current = Some(*reader.next_frame_info().ok()?);
            } else {
                reader.finish().ok()?;
            }
            let denominator = if control.delay_den == 0 { 100 } else { control.delay_den };
            self.push(f64::from(control.delay_num) / f64::from(denominator));
        }
        Some(())
    }

    /// The decoder tells a delay only together with its pixels, so this walks the file's chunks.
    fn read_webp(&mut self, bytes: &[u8]) -> Option<()> {
        let length_at = |chunk: &[u8]| Some(u32::from_le_bytes(*chunk.get(4..)?.first_chunk()?) as usize);
        let end = 8 + length_at(bytes)?;
        let mut at = 12;
        while at < end {
            let chunk = bytes.get(at..)?;
            let contents = chunk.get(8..8 + length_at(chunk)?)?;
            if chunk.starts_with(b"ANMF") {
                let [low, middle, high] = *contents.get(12..)?.first_chunk()?;
                self.push(f64::from(u32::from_le_bytes([low, middle, high, 0])) / 1000.0);
            }
            at += 8 + contents.len().next_multiple_of(2);
        }
        Some(())
    }

    /// Returns the warning for a file of which only the first picture is shown.
    pub fn warning_for_still(&self) -> Option<String> {
        if self.is_animated() {
            Some("is animated, but only its first picture can be shown here".into())
        } else {
            self.warning()
        }
    }

    fn warning(&self) -> Option<String> {
        let count = self.seconds.len();
        (self.is_cut_short && count > 0).then(|| format!("is cut short after picture {count}"))
    }
}

pub struct Animation {
    file: Arc<ImageFile>,
    pub header: ImageHeader,
    pub fps: f64,
    pub frames: u64,
    /// This has the frame at which each picture starts.
    starts: Vec<u64>,
}

impl Animation {
    /// Returns `None` if the file has to be shown as a still.
    pub fn open(
        file: &Arc<ImageFile>,
        delays: &Delays,
        space: Space,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>, String> {
        // The `image` crate puts together no animation of 16 bits.
        let is_deep = || file.png_reader().is_ok_and(|reader| reader.info().bit_depth == png::BitDepth::Sixteen);
        if !delays.is_animated() || is_deep() {
            return Ok(None);
        }
        warnings.extend(delays.warning());
        let mut times = vec![0.0];
        let mut length = 0.0;
        for delay in &delays.seconds {
            length += delay;
            times.push(length);
        }
        let fps = frame_rate::steady(&times, [delays.seconds.len() as f64 / length], TOLERANCE);
        let starts = times[..delays.seconds.len()].iter().map(|&time| frame_rate::frame_of(time, fps)).collect();
        let header = file.header(space, warnings)?;
        Ok(Some(Self { file: file.clone(), header, fps, frames: frame_rate::frame_of(length, fps), starts }))
    }

    pub(super) fn frame_source(&self) -> impl FrameSource {
        AnimationReader { animation: self, pictures: None, decoded: 0, shown: Arc::default() }
    }

    fn pictures(&self) -> image::ImageResult<Frames<'_>> {
        let bytes = Cursor::new(&self.file.bytes);
        Ok(match self.file.format {
            ImageFormat::Gif => GifDecoder::new(bytes)?.into_frames(),
            ImageFormat::Png => PngDecoder::new(bytes)?.apng()?.into_frames(),
            _ => WebPDecoder::new(bytes)?.into_frames(),
        })
    }
}

struct AnimationReader<'a> {
    animation: &'a Animation,
    pictures: Option<Frames<'a>>,
    /// This many have been taken from `pictures`. The last of them is `shown`.
    decoded: usize,
    shown: FrameBytes,
}

impl FrameSource for AnimationReader<'_> {
    fn frame(&mut self, number: u64) -> Result<FrameBytes, String> {
        let wanted = self.animation.starts.partition_point(|&start| start <= number);
        // Each picture is drawn over those before it, so the only way back is from the start.
        let pictures = match &mut self.pictures {
            Some(pictures) if self.decoded <= wanted => pictures,
            stale => {
                self.decoded = 0;
                stale.insert(self.animation.pictures().map_err(failure)?)
            }
        };
        while self.decoded < wanted {
            let picture = pictures.next().ok_or_else(|| damaged("a picture is missing"))?.map_err(failure)?;
            self.decoded += 1;
            if self.decoded == wanted {
                let picture = self.animation.header.apply(picture.into_buffer().into())?;
                self.shown = Arc::new(picture.into_rgba8().into_raw());
            }
        }
        Ok(self.shown.clone())
    }
}
