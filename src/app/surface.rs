//! This module owns the window's surface. It draws the picture there, and egui over it.

use std::sync::Arc;

use anyhow::Result;
use winit::window::Window;

use super::swap_chain::{Pacing, SwapChain};
use crate::gpu::{Attachments, Gpu};
use crate::render::{Blitter, Presentation, Thumbnail};
use crate::ui::{ThumbnailImage, Thumbnails};

pub struct WindowSurface {
    pub swap_chain: SwapChain,
    gpu: Gpu,
    blitter: Blitter,
    /// egui has been told of these thumbnails.
    registered: Vec<(wgpu::TextureView, egui::TextureId)>,
    painter: egui_wgpu::Renderer,
}

impl WindowSurface {
    pub fn new(gpu: Gpu, window: Arc<Window>, surface: wgpu::Surface<'static>) -> Result<Self> {
        let swap_chain = SwapChain::new(gpu.clone(), window, surface, Pacing::Display)?;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, swap_chain.format(), options);
        let mut blitter = Blitter::new(gpu.clone());
        blitter.build_window_pipelines(swap_chain.format());
        Ok(Self { swap_chain, blitter, registered: Vec::new(), gpu, painter })
    }

    /// Makes `thumbnails`, and no others, known to egui.
    pub fn register(&mut self, thumbnails: Vec<Thumbnail>) -> Thumbnails {
        let gone =
            self.registered.extract_if(.., |(view, _)| thumbnails.iter().all(|thumbnail| thumbnail.view != *view));
        for (_, texture) in gone {
            self.painter.free_texture(&texture);
        }
        let register =
            |Thumbnail { slot, view, size }| (slot, ThumbnailImage { texture: self.texture_id(view), full_size: size });
        thumbnails.into_iter().map(register).collect()
    }

    fn texture_id(&mut self, view: wgpu::TextureView) -> egui::TextureId {
        if let Some((_, texture)) = self.registered.iter().find(|(known, _)| *known == view) {
            return *texture;
        }
        let texture = self.painter.register_native_texture(&self.gpu.device, &view, wgpu::FilterMode::Linear);
        self.registered.push((view, texture));
        texture
    }

    /// Keeps egui's textures up to date through a frame that is not shown.
    pub fn skip(&mut self, mut ui: egui::FullOutput) {
        self.upload_textures(&mut ui.textures_delta);
        self.free_textures(&mut ui.textures_delta);
    }

    fn upload_textures(&mut self, textures: &mut egui::TexturesDelta) {
        for (id, deltas) in textures.set.drain() {
            for delta in deltas.iter() {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, delta);
            }
        }
    }

    fn free_textures(&mut self, textures: &mut egui::TexturesDelta) {
        for id in textures.free.drain() {
            self.painter.free_texture(&id);
        }
    }

    pub fn present(
        &mut self,
        frame: wgpu::SurfaceTexture,
        mut encoder: wgpu::CommandEncoder,
        picture: Option<Presentation>,
        egui: &egui::Context,
        mut ui: egui::FullOutput,
    ) {
        self.upload_textures(&mut ui.textures_delta);
        let Gpu { device, queue, .. } = &self.gpu;
        let shapes = egui.tessellate(ui.shapes, ui.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point: ui.pixels_per_point,
        };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let mut pass = Attachments::cleared(&frame.texture.create_view(&Default::default()), wgpu::Color::BLACK)
            .begin(&mut encoder, "window")
            .forget_lifetime();
        if let Some(picture) = picture {
            self.blitter.show(&mut pass, picture, &frame.texture);
        }
        self.painter.render(&mut pass, &shapes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        queue.present(frame);
        self.free_textures(&mut ui.textures_delta);
    }
}
