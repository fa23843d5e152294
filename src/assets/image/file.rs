//! This module reads an image file. Its kind is taken from its contents, and a photo is turned upright.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat};

use super::error::{MAX_SIDE, check_size, damaged, failure};
use super::profile::Profile;
use super::{openexr, tiff};
use crate::dialect::Wgs;
use crate::effect::{Space, plain};
use crate::files::disk;

/// This much of a file tells its format. No signature is as long as the header of a TGA, which has none.
const TGA_HEADER_BYTES: usize = 18;

/// Reads a texture inside a wgshadertoy file, which a path such as `a.wgs#1` names.
pub fn wgs_texture(path: &Path) -> Result<DynamicImage, String> {
    let missing = || format!("it has no such texture of up to {MAX_SIDE} pixels a side");
    let (file, index) = Wgs::texture_named(path).ok_or_else(missing)?;
    let texture = Wgs::read(&file).map_err(|error| disk::reason(&error))?.textures.into_iter().nth(index);
    let texture = texture.filter(|(size, _)| size[0].max(size[1]) <= MAX_SIDE);
    let image = texture.and_then(|([width, height], bytes)| image::RgbaImage::from_raw(width, height, bytes));
    image.map(DynamicImage::from).ok_or_else(missing)
}

pub struct ImageFile {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
}

/// Holds what a file's header says of how to show its pixels.
pub struct ImageHeader {
    /// This is the size once it is upright.
    pub size: [u32; 2],
    orientation: Orientation,
    profile: Profile,
}

impl ImageHeader {
    pub fn apply(&self, image: DynamicImage) -> Result<DynamicImage, String> {
        Ok(self.upright(self.profile.to_srgb(image)?))
    }

    fn upright(&self, mut image: DynamicImage) -> DynamicImage {
        image.apply_orientation(self.orientation);
        image
    }
}

impl ImageFile {
    /// Returns whether the file at `path` starts as an image does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = Vec::new();
        let read = disk::check_size(path, u64::MAX)
            .and_then(|()| std::fs::File::open(path))
            .and_then(|file| file.take(TGA_HEADER_BYTES as u64).read_to_end(&mut start));
        read.is_ok() && format_of(&start).is_some()
    }

    pub fn read(path: &Path) -> Result<Arc<Self>, String> {
        let bytes = crate::assets::bytes::read(path)?;
        let format = format_of(&bytes).ok_or("it is no PNG, JPEG, WebP, GIF, TGA, TIFF, BMP, HDR or EXR image")?;
        Ok(Arc::new(Self { bytes, format }))
    }

    /// Decodes the first picture. Unless it is data, its colours are sRGB's: linear in floats, and encoded in integers.
    pub fn decode(&self, space: Space, warnings: &mut Vec<String>) -> Result<DynamicImage, String> {
        if self.format == ImageFormat::OpenExr {
            return openexr::decode(&self.bytes, space, warnings).map(DynamicImage::from);
        }
        if self.format == ImageFormat::Tiff {
            let tiff::TiffImage { image, orientation, icc_profile, is_grey } =
                tiff::decode(&self.bytes, space, warnings)?;
            let profile = icc_profile.filter(|_| space != Space::Data).map(|icc| Profile::of_icc(&icc, is_grey));
            let mut image = or_srgb(profile.unwrap_or(Ok(Profile::Srgb)), warnings).to_srgb(image)?;
            image.apply_orientation(orientation);
            return Ok(image);
        }
        let mut header = self.header(space, warnings)?;
        if header.profile.is_cmyk() {
            if let Some(image) = header.profile.decode_cmyk(&self.bytes) {
                return Ok(header.upright(image));
            }
            warnings.push(profile_ignored("it is for CMYK"));
            header.profile = Profile::Srgb;
        }
        header.apply(DynamicImage::from_decoder(self.decoder()?).map_err(failure)?)
    }

    pub fn header(&self, space: Space, warnings: &mut Vec<String>) -> Result<ImageHeader, String> {
        let mut decoder = self.decoder()?;
        let (width, height) = decoder.dimensions();
        check_size(width, height)?;
        let orientation = decoder.orientation().map_err(failure)?;
        let size = match orientation {
            Orientation::Rotate90 | Orientation::Rotate270 => [height, width],
            Orientation::Rotate90FlipH | Orientation::Rotate270FlipH => [height, width],
            _ => [width, height],
        };
        let profile = match (space, self.format) {
            (Space::Data, _) => Ok(Profile::Srgb),
            (_, ImageFormat::Png) => Profile::of_png(self.png_reader()?.info()),
            _ => match decoder.icc_profile().map_err(failure)? {
                Some(icc) => Profile::of_icc(&icc, !decoder.color_type().has_color()),
                None => Ok(Profile::Srgb),
            },
        };
        Ok(ImageHeader { size, orientation, profile: or_srgb(profile, warnings) })
    }

    pub fn png_reader(&self) -> Result<png::Reader<Cursor<&[u8]>>, String> {
        let unlimited = png::Limits { bytes: usize::MAX };
        png::Decoder::new_with_limits(Cursor::new(&self.bytes[..]), unlimited).read_info().map_err(damaged)
    }

    fn decoder(&self) -> Result<Box<dyn ImageDecoder + '_>, String> {
        let bytes = Cursor::new(&self.bytes);
        if self.format == ImageFormat::Hdr {
            // The strict decoder takes no signature but `#?RADIANCE`.
            return Ok(Box::new(HdrDecoder::new_nonstrict(bytes).map_err(failure)?));
        }
        let mut reader = image::ImageReader::with_format(bytes, self.format);
        reader.no_limits();
        Ok(Box::new(reader.into_decoder().map_err(failure)?))
    }
}

fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    // A Radiance file starts with these two characters and the name of the program that wrote it.
    if bytes.starts_with(b"#?") {
        return Some(ImageFormat::Hdr);
    }
    let by_signature = image::guess_format(bytes).ok();
    let is_read = |format: &ImageFormat| format.reading_enabled() || *format == ImageFormat::Tiff;
    by_signature.filter(is_read).or_else(|| is_tga(bytes).then_some(ImageFormat::Tga))
}

/// Tells whether the header's colour map, image type and bits per pixel go together.
fn is_tga(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<TGA_HEADER_BYTES>() else { return false };
    matches!((header[1], header[2], header[16]), (1, 1 | 9, 8 | 16) | (0 | 1, 2 | 3 | 10 | 11, 8 | 15 | 16 | 24 | 32))
}

fn or_srgb(profile: Result<Profile, String>, warnings: &mut Vec<String>) -> Profile {
    profile.unwrap_or_else(|reason| {
        warnings.push(profile_ignored(&reason));
        Profile::Srgb
    })
}

fn profile_ignored(reason: &str) -> String {
    format!("is taken as sRGB, since its colour profile cannot be used: {}", plain(reason))
}
