//! From a picture on the GPU to pixels, and from those to a PNG.

use std::path::Path;

use anyhow::{Result, anyhow};

use crate::diagnostic::Diagnostic;
use crate::gpu::{Attachments, Gpu, TextureSpec};
use crate::render::{Blitter, Picture};
use crate::source::disk;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Rows are read back in bands of this many bytes, well below any device's limit for a buffer.
const BAND_BYTES: u32 = 32 << 20;

/// Opaque pixels, row by row from the top.
pub struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[y as usize * self.size[0] as usize + x as usize]
    }

    pub fn save_png(&self, path: &Path) -> Result<(), Diagnostic> {
        let written = disk::write_with(path, |file| {
            let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        });
        written.map_err(|error| disk::failure("write", path, &error))
    }
}

pub struct Reader {
    gpu: Gpu,
    blitter: Blitter,
}

impl Reader {
    pub fn new(gpu: Gpu) -> Self {
        Self { blitter: Blitter::new(gpu.clone()), gpu }
    }

    /// Waits for `picture` to be drawn, and reads it.
    pub fn read(&mut self, picture: &Picture) -> Result<Image> {
        let gpu = self.gpu.clone();
        let image = gpu.catch(|| self.resolve_and_copy(picture)).flatten();
        image.map_err(|reason| anyhow!("cannot read the picture back: {reason}"))
    }

    fn resolve_and_copy(&mut self, picture: &Picture) -> Result<Image, String> {
        let (gpu, size @ [width, height]) = (&self.gpu, picture.size());
        let target = gpu.texture("export", &TextureSpec::new(size, FORMAT));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.blitter.show(
            &mut Attachments::cleared(&target, wgpu::Color::BLACK).begin(&mut encoder, "export"),
            picture,
            target.texture(),
        );
        gpu.queue.submit([encoder.finish()]);

        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = (BAND_BYTES / stride).min(height);
        let buffer = gpu.buffer("export", (band * stride) as usize, wgpu::BufferUsages::MAP_READ);
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for top in (0..height).step_by(band as usize) {
            let rows = band.min(height - top);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let from = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                ..target.texture().as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let extent = wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 };
            encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, extent);
            gpu.queue.submit([encoder.finish()]);
            gpu.read(&buffer, |bytes| {
                for row in bytes.chunks(stride as usize).take(rows as usize) {
                    pixels.extend(
                        row.as_chunks().0[..width as usize].iter().map(|&[red, green, blue, _]| [red, green, blue]),
                    );
                }
            })?;
        }
        Ok(Image { size, pixels })
    }
}
