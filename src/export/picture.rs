//! This module writes one frame as a PNG or an EXR file.

use std::io::{self, Cursor};
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};

use super::frame::PixelLayout;
use crate::diagnostic::Diagnostic;
use crate::files::disk;

pub fn save(size: [u32; 2], layout: PixelLayout, bytes: &[u8], path: &Path, alpha: bool) -> Result<(), Diagnostic> {
    if layout != PixelLayout::Half {
        return save_png(size, layout, bytes, path);
    }
    let written = disk::write_with(path, |file| file.write_all(&exr(size, bytes, alpha).map_err(io::Error::other)?));
    written.map_err(|error| disk::failure("write", path, &error))
}

pub fn save_png([width, height]: [u32; 2], layout: PixelLayout, bytes: &[u8], path: &Path) -> Result<(), Diagnostic> {
    let written = disk::write_with(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        let has_alpha = matches!(layout, PixelLayout::Rgba8 | PixelLayout::Rgba16);
        let is_deep = layout.pixel_bytes() > 4;
        encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_depth(if is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(bytes)?;
        Ok(writer.finish()?)
    });
    written.map_err(|error| disk::failure("write", path, &error))
}

pub fn exr([width, height]: [u32; 2], bytes: &[u8], alpha: bool) -> exr::error::Result<Vec<u8>> {
    let size = Vec2(width as usize, height as usize);
    let pixels = bytes.as_chunks::<8>().0;
    let pixel = |Vec2(x, y): Vec2<usize>| {
        let halves: [[u8; 2]; 4] = bytemuck::cast(pixels[y * size.0 + x]);
        halves.map(f16::from_le_bytes)
    };
    let mut file = Cursor::new(Vec::new());
    let encoding = Encoding::SMALL_LOSSLESS;
    if alpha {
        let channels = SpecificChannels::rgba(|at| <(f16, f16, f16, f16)>::from(pixel(at)));
        Image::from_encoded_channels(size, encoding, channels).write().non_parallel().to_buffered(&mut file)?;
    } else {
        let channels = SpecificChannels::rgb(|at| {
            let [red, green, blue, _] = pixel(at);
            (red, green, blue)
        });
        Image::from_encoded_channels(size, encoding, channels).write().non_parallel().to_buffered(&mut file)?;
    }
    Ok(file.into_inner())
}
