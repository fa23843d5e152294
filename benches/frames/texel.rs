//! This module reads one texel of a picture back, which is possible only once the device has drawn that picture.

use anyhow::{Error, Result, ensure};
use shaderlive::internals::gpu::{Gpu, SCREEN_FORMAT};

pub struct TexelReader {
    gpu: Gpu,
    buffer: wgpu::Buffer,
}

impl TexelReader {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), buffer: gpu.buffer("texel", 8, wgpu::BufferUsages::MAP_READ) }
    }

    /// Submits `encoder` with a copy of the picture's last texel at its end, and waits for that texel's alpha.
    pub fn read_alpha(&self, mut encoder: wgpu::CommandEncoder, picture: &wgpu::Texture) -> Result<f32> {
        ensure!(picture.format() == SCREEN_FORMAT, "the picture is not in half floats");
        let origin = wgpu::Origin3d { x: picture.width() - 1, y: picture.height() - 1, z: 0 };
        let from = wgpu::TexelCopyTextureInfo { origin, ..picture.as_image_copy() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout: Default::default() };
        encoder.copy_texture_to_buffer(from, to, Default::default());
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., drop);
        // Work that another thread submits after this is not waited for.
        self.gpu.wait_for(Some(self.gpu.queue.submit([encoder.finish()]))).map_err(Error::msg)?;
        let alpha = loop {
            // If another thread's wait has taken the mapping over, that thread is about to finish it.
            if let Ok(texel) = self.buffer.get_mapped_range(..) {
                break half::f16::from_le_bytes([texel[6], texel[7]]);
            }
            ensure!(self.gpu.loss().is_none(), "the device was lost");
            std::thread::yield_now();
        };
        self.buffer.unmap();
        Ok(alpha.to_f32())
    }
}
