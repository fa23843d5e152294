//! This module reads a TIFF file. The `image` crate's reader lacks what texture tools write: grey floats, half floats,
//! grey with alpha, and premultiplied alpha.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Primitive, Rgba};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::error::{check_size, damaged, unsupported};
use crate::effect::Space;

/// These are the values of the tag `ExtraSamples` for alpha.
const PREMULTIPLIED: u16 = 1;
const STRAIGHT: u16 = 2;

pub struct TiffImage {
    pub image: DynamicImage,
    pub orientation: Orientation,
    /// Floats are linear light, and get no profile.
    pub icc_profile: Option<Vec<u8>>,
    pub is_grey: bool,
}

/// Says where the samples of each pixel are.
struct SampleLayout {
    size: [u32; 2],
    channels: usize,
    /// Each channel is stored whole, after the one before.
    is_planar: bool,
    divides_by_alpha: bool,
}

/// Decodes the first page. Unless it is data, its alpha is straight.
pub fn decode(bytes: &[u8], space: Space, warnings: &mut Vec<String>) -> Result<TiffImage, String> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = usize::MAX;
    limits.intermediate_buffer_size = usize::MAX;
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(failure)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map_err(failure)?;
    check_size(width, height)?;
    let (channels, bits) = match decoder.colortype() {
        Ok(ColorType::Gray(bits)) => (1, bits),
        Ok(ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, num_samples: 2 }) => (2, bits),
        Ok(ColorType::RGB(bits)) => (3, bits),
        Ok(ColorType::RGBA(bits)) => (4, bits),
        _ => return Err(unsupported("a TIFF that is neither grey nor RGB")),
    };
    let odd_samples = || unsupported("a TIFF that holds neither unsigned 8 or 16 bits, nor floats of 16 or 32");
    if ![8, 16, 32].contains(&bits) {
        return Err(odd_samples());
    }
    let extra_samples: Vec<u16> =
        decoder.find_tag_unsigned_vec(Tag::ExtraSamples).map_err(failure)?.unwrap_or_default();
    let has_alpha = channels == 2 || matches!(extra_samples.first(), Some(&(PREMULTIPLIED | STRAIGHT)));
    if extra_samples.len() > usize::from(has_alpha) {
        warnings.push("has further channels that are not marked as alpha, which are left out".into());
    }
    if decoder.more_images() {
        warnings.push("has further pages or layers, which are left out".into());
    }
    let orientation: Option<u8> = decoder.find_tag_unsigned(Tag::Orientation).map_err(failure)?;

    let mut samples = DecodingResult::U8(Vec::new());
    let planes = decoder.read_image_to_buffer(&mut samples).map_err(failure)?.planes;
    let layout = SampleLayout {
        size: [width, height],
        channels,
        is_planar: planes > 1,
        divides_by_alpha: extra_samples.first() == Some(&PREMULTIPLIED) && space != Space::Data,
    };
    let is_float = matches!(samples, DecodingResult::F16(_) | DecodingResult::F32(_));
    let image = match samples {
        DecodingResult::U8(samples) => layout.rgba(&samples, |ratio| (ratio * 255.0).round() as u8).map(Into::into),
        DecodingResult::U16(samples) => {
            layout.rgba(&samples, |ratio| (ratio * 65_535.0).round() as u16).map(Into::into)
        }
        DecodingResult::F16(halves) => {
            layout.rgba(&halves.into_iter().map(f32::from).collect::<Vec<_>>(), |ratio| ratio).map(Into::into)
        }
        DecodingResult::F32(samples) => layout.rgba(&samples, |ratio| ratio).map(Into::into),
        _ => return Err(odd_samples()),
    };
    Ok(TiffImage {
        image: image.ok_or_else(|| damaged("it has too few samples"))?,
        orientation: orientation.and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms),
        icc_profile: decoder.get_tag_u8_vec(Tag::IccProfile).ok().filter(|_| !is_float),
        is_grey: channels < 3,
    })
}

impl SampleLayout {
    /// `of_ratio` makes a sample from a share of full brightness.
    fn rgba<T>(&self, samples: &[T], of_ratio: fn(f32) -> T) -> Option<ImageBuffer<Rgba<T>, Vec<T>>>
    where
        T: Primitive + Into<f32>,
        Rgba<T>: image::Pixel<Subpixel = T>,
    {
        let [width, height] = self.size;
        let count = width as usize * height as usize;
        let samples = samples.get(..count * self.channels)?;
        let mut rgba = Vec::with_capacity(count * 4);
        for pixel in 0..count {
            let sample = |channel: usize| {
                samples[if self.is_planar { channel * count + pixel } else { pixel * self.channels + channel }]
            };
            let mut color = if self.channels < 3 { [sample(0); 3] } else { [0, 1, 2].map(sample) };
            let alpha = if self.channels.is_multiple_of(2) { sample(self.channels - 1) } else { of_ratio(1.0) };
            if self.divides_by_alpha && alpha.into() > 0.0 {
                color = color.map(|channel| of_ratio(channel.into() / alpha.into()));
            }
            rgba.extend(color);
            rgba.push(alpha);
        }
        ImageBuffer::from_raw(width, height, rgba)
    }
}

fn failure(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(reason) => unsupported(&reason.to_string()),
        other => damaged(other),
    }
}
