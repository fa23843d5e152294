//! This module runs an effect's first frame, and reads its buffers back as image files with the numbers that they hold.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use half::f16;
use image::{DynamicImage, ImageFormat, Rgba32FImage};

use super::exporter::Exporter;
use super::job::ExportJob;
use super::output::Output;
use super::picture;
use super::settings::ExportSettings;
use super::source::ExportSource;
use crate::effect::{Effect, TexelFormat};
use crate::gpu::{self, Gpu};
use crate::params::Values;

pub struct BufferReader {
    gpu: Gpu,
    effect: Arc<Effect>,
    exporter: Exporter,
}

impl BufferReader {
    /// Draws the frame at time 0. A buffer that follows the screen gets the size that `render` gives it.
    pub fn new(gpu: Gpu, effect: &Arc<Effect>, values: &Values) -> Result<Self> {
        let source = ExportSource::build(&gpu, effect, values.clone(), None)?;
        let mut buffers = effect.resources.values().filter_map(|resource| resource.buffer());
        // The screen's own size does not matter otherwise, and a small one is quick.
        let size = (!buffers.any(|buffer| buffer.extent.follows_screen())).then_some([16; 2]);
        let job = ExportJob::new(&gpu, source, &ExportSettings { size, ..ExportSettings::new(Output::plain("")) })?;
        let mut exporter = Exporter::new(gpu.clone());
        exporter.image(&job, &mut |_| Ok(()))?;
        Ok(Self { gpu, effect: effect.clone(), exporter })
    }

    /// Returns a PNG of the buffer with this id if it holds bytes, and otherwise an EXR.
    pub fn file(&mut self, id: &str) -> Result<Vec<u8>> {
        let format = self.effect.resources.get(id).and_then(|resource| resource.format());
        let view = self.exporter.executor().buffer(id);
        let (format, view) = format.zip(view).with_context(|| format!("no pass has drawn `{id}`"))?;
        let [width, height] = gpu::size_of(&view);
        let texels = floats(format, &self.read(&view)?)?;
        if format.name().ends_with("16float") {
            let halves: Vec<_> = texels.into_iter().map(|number| f16::from_f32(number).to_bits()).collect();
            return Ok(picture::exr([width, height], bytemuck::cast_slice(&halves), true)?);
        }
        let image =
            DynamicImage::from(Rgba32FImage::from_raw(width, height, texels).context("the buffer is cut short")?);
        let mut file = Cursor::new(Vec::new());
        if format.name().ends_with("8unorm") {
            image.into_rgba8().write_to(&mut file, ImageFormat::Png)?;
        } else {
            image.write_to(&mut file, ImageFormat::OpenExr)?;
        }
        Ok(file.into_inner())
    }

    /// Returns the bytes of a texture's first level, with nothing between its rows.
    fn read(&self, view: &wgpu::TextureView) -> Result<Vec<u8>> {
        let texture = view.texture();
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(0);
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = || {
            let buffer = self.gpu.buffer(
                "a baked buffer",
                stride as usize * texture.height() as usize,
                wgpu::BufferUsages::MAP_READ,
            );
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            let size = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                size,
            );
            self.gpu.queue.submit([encoder.finish()]);
            buffer
        };
        let rows =
            |bytes: &[u8]| bytes.chunks(stride as usize).flat_map(|bytes| &bytes[..row as usize]).copied().collect();
        self.gpu.catch(copy).and_then(|buffer| self.gpu.read(&buffer, rows)).map_err(anyhow::Error::msg)
    }
}

/// Returns four numbers for each texel, as a shader reads them.
fn floats(format: TexelFormat, bytes: &[u8]) -> Result<Vec<f32>> {
    let numbers: Vec<f32> = match format.name().trim_start_matches(['r', 'g', 'b', 'a']) {
        "8unorm" => bytes.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
        "16float" => bytes.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).to_f32()).collect(),
        "32float" => bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect(),
        _ => bail!("no image holds the format `{}`; `rgba16float` would do", format.name()),
    };
    let texels = numbers.chunks(format.channels());
    Ok(texels.flat_map(|texel| texel.iter().chain(&[0.0, 0.0, 0.0, 1.0][texel.len()..])).copied().collect())
}
