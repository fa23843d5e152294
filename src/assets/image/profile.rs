//! This module reads what an image file says of its colours, in an ICC profile or a PNG's own chunks, and converts them
//! to sRGB.

use image::{DynamicImage, ImageBuffer, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformOptions};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::assets::color::{Conversion, Curve, Primaries};

pub enum Profile {
    Srgb,
    Icc(Box<ColorProfile>),
    Coded(Conversion),
}

impl Profile {
    /// The chunks count in the order that the PNG specification gives them: `cICP`, `iCCP`, `sRGB`, then the rest.
    pub fn of_png(info: &png::Info) -> Result<Self, String> {
        if let Some(codes) = info.coding_independent_code_points {
            let curve = Curve::from_code(codes.transfer_function);
            let primaries = Primaries::from_code(codes.color_primaries);
            return Ok(Self::coded(curve, primaries, !codes.is_video_full_range_image));
        }
        if let Some(icc) = &info.icc_profile {
            let is_grey = matches!(info.color_type, png::ColorType::Grayscale | png::ColorType::GrayscaleAlpha);
            return Self::of_icc(icc, is_grey);
        }
        // Programs write a gamma near 2.2 for whatever an ordinary screen shows.
        let curve = match info.gamma().map(|gamma| 1.0 / f64::from(gamma.into_value())) {
            Some(exponent) if exponent.is_finite() && !(1.9..2.5).contains(&exponent) => Curve::Power(exponent),
            _ => Curve::Srgb,
        };
        let primaries = info.chromaticities().map_or(Primaries::SRGB, |given| {
            let points = [given.red, given.green, given.blue, given.white];
            Primaries::from_chromaticities(points.map(|(x, y)| (x.into_value(), y.into_value())))
        });
        Ok(Self::coded(curve, primaries, false))
    }

    pub fn of_icc(bytes: &[u8], is_grey: bool) -> Result<Self, String> {
        let profile = ColorProfile::new_from_slice(bytes).map_err(|error| error.to_string())?;
        // An ICC curve ends at white, so an HDR profile names its real curve by a code.
        if let Some(codes) = profile.cicp
            && let curve = Curve::from_code(codes.transfer_characteristics as u8)
            && curve.is_hdr()
        {
            return Ok(Self::coded(curve, Primaries::from_code(codes.color_primaries as u8), false));
        }
        match profile.color_space {
            DataColorSpace::Gray if !is_grey => Err("it is for a grey image".into()),
            DataColorSpace::Cmyk => Ok(Self::Icc(profile.into())),
            _ if is_srgb(&profile).map_err(|error| error.to_string())? => Ok(Self::Srgb),
            _ => Ok(Self::Icc(profile.into())),
        }
    }

    fn coded(curve: Curve, primaries: Primaries, is_narrow: bool) -> Self {
        Conversion::new(curve, primaries, is_narrow).map_or(Self::Srgb, Self::Coded)
    }

    /// Decodes a JPEG through its CMYK profile, which the `image` crate would ignore. Returns `None` unless `file` is a
    /// JPEG that holds CMYK.
    pub fn decode_cmyk(&self, file: &[u8]) -> Option<DynamicImage> {
        let Self::Icc(profile) = self else { return None };
        let as_inks = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::CMYK);
        let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(file), as_inks);
        // A JPEG stores 255 for no ink.
        let inks: Vec<u8> = decoder.decode().ok()?.into_iter().map(|stored| 255 - stored).collect();
        let (width, height) = decoder.dimensions()?;
        let mut image = image::RgbImage::new(width as u32, height as u32);
        let transform = profile.create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgb, options());
        transform.ok()?.transform(&inks, &mut image).ok()?;
        Some(image.into())
    }

    /// The result has as many bits a channel as `image`.
    pub fn to_srgb(&self, image: DynamicImage) -> Result<DynamicImage, String> {
        match self {
            Self::Srgb => Ok(image),
            Self::Icc(profile) => {
                transform(profile, image).map_err(|error| format!("its colour profile cannot be applied: {error}"))
            }
            Self::Coded(conversion) => {
                let had_bytes = has_bytes(&image);
                let mut deep = image.into_rgba16();
                for pixel in deep.pixels_mut() {
                    pixel.0 = conversion.apply(pixel.0);
                }
                let deep = DynamicImage::from(deep);
                Ok(if had_bytes { deep.into_rgba8().into() } else { deep })
            }
        }
    }

    pub fn is_cmyk(&self) -> bool {
        matches!(self, Self::Icc(profile) if profile.color_space == DataColorSpace::Cmyk)
    }
}

fn has_bytes(image: &DynamicImage) -> bool {
    image.color().bytes_per_pixel() == image.color().channel_count()
}

fn transform(profile: &ColorProfile, image: DynamicImage) -> Result<DynamicImage, CmsError> {
    let srgb = ColorProfile::new_srgb();
    let is_grey = profile.color_space == DataColorSpace::Gray;
    let layout = if is_grey { Layout::GrayAlpha } else { Layout::Rgba };
    if has_bytes(&image) {
        let mut converted = RgbaImage::new(image.width(), image.height());
        let source = if is_grey { image.into_luma_alpha8().into_raw() } else { image.into_rgba8().into_raw() };
        profile.create_transform_8bit(layout, &srgb, Layout::Rgba, options())?.transform(&source, &mut converted)?;
        Ok(converted.into())
    } else {
        let mut converted = ImageBuffer::new(image.width(), image.height());
        let source = if is_grey { image.into_luma_alpha16().into_raw() } else { image.into_rgba16().into_raw() };
        profile.create_transform_16bit(layout, &srgb, Layout::Rgba, options())?.transform(&source, &mut converted)?;
        Ok(DynamicImage::ImageRgba16(converted))
    }
}

/// Fixed point would be off by several steps in dark colours.
fn options() -> TransformOptions {
    TransformOptions { prefer_fixed_point: false, ..TransformOptions::default() }
}

/// sRGB has many profiles, which differ by rounding. An image with one of them keeps its exact values.
fn is_srgb(profile: &ColorProfile) -> Result<bool, CmsError> {
    let mut samples: Vec<[u8; 4]> = (0..=255).map(|grey| [grey, grey, grey, 255]).collect();
    if profile.color_space != DataColorSpace::Gray {
        samples.extend([[224, 48, 48, 255], [48, 224, 48, 255], [48, 48, 224, 255]]);
    }
    let samples = RgbaImage::from_fn(samples.len() as u32, 1, |x, _| samples[x as usize].into());
    let converted = transform(profile, samples.clone().into())?;
    Ok(samples.iter().zip(converted.as_bytes()).all(|(before, after)| before.abs_diff(*after) <= 1))
}
