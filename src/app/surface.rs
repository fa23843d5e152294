//! This module owns the window's surface. It draws the picture there, and egui over it.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use crate::gpu::{Attachments, Gpu};
use crate::render::{Blitter, Picture, Thumbnail};
use crate::ui::{ThumbnailImage, Thumbnails};

pub struct WindowSurface {
    gpu: Gpu,
    window: Arc<Window>,
    /// A lost surface is dropped before a new one is made, since a window takes only one at a time.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blitter: Blitter,
    /// egui has been told of these thumbnails.
    registered: Vec<(wgpu::TextureView, egui::TextureId)>,
    painter: egui_wgpu::Renderer,
}

impl WindowSurface {
    pub fn new(gpu: Gpu, window: Arc<Window>, surface: wgpu::Surface<'static>) -> Result<Self> {
        let adapter = &gpu.opener().context("a window needs a device of its own")?.adapter;
        let mut configuration =
            surface.get_default_config(adapter, 1, 1).context("the graphics adapter cannot show this window")?;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(adapter).formats)?;
        configuration.present_mode = wgpu::PresentMode::Fifo;
        // Each frame that waits in a queue is time between a save and its pixels.
        configuration.desired_maximum_frame_latency = 1;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let mut blitter = Blitter::new(gpu.clone());
        blitter.build_window_pipelines(configuration.format);
        Ok(Self {
            blitter,
            registered: Vec::new(),
            gpu,
            window,
            surface: Some(surface),
            configuration,
            is_configured: false,
            painter,
        })
    }

    /// Waits for the display to have room for a frame. Returns `None` if it takes none at the moment.
    pub fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let [width, height] = size.map(|side| side.min(limit));
        if self.surface.is_none() {
            self.surface = self.gpu.opener()?.instance.create_surface(self.window.clone()).ok();
        }
        let surface = self.surface.as_ref()?;
        if !self.is_configured || width != self.configuration.width || height != self.configuration.height {
            self.configuration.width = width;
            self.configuration.height = height;
            let configure = || {
                let _turn = self.gpu.queue_turn.lock();
                surface.configure(&self.gpu.device, &self.configuration)
            };
            if self.gpu.catch(configure).is_err() {
                self.release();
                return None;
            }
        }
        let current = surface.get_current_texture();
        self.surface.take_if(|_| matches!(current, CurrentSurfaceTexture::Lost));
        self.is_configured = matches!(
            current,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match current {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Some(frame),
            _ => None,
        }
    }

    /// Lets go of the window, so that another surface can have it.
    pub fn release(&mut self) {
        self.surface = None;
        self.is_configured = false;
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

    /// The picture comes with the size that it is stretched to.
    pub fn present(
        &mut self,
        frame: wgpu::SurfaceTexture,
        mut encoder: wgpu::CommandEncoder,
        picture: Option<(&Picture, [u32; 2])>,
        egui: &egui::Context,
        mut ui: egui::FullOutput,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in ui.textures_delta.set.drain() {
            for delta in deltas.iter() {
                self.painter.update_texture(device, queue, id, delta);
            }
        }
        let shapes = egui.tessellate(ui.shapes, ui.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point: ui.pixels_per_point,
        };
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let mut pass = Attachments::cleared(&frame.texture.create_view(&Default::default()), wgpu::Color::BLACK)
            .begin(&mut encoder, "window")
            .forget_lifetime();
        if let Some((picture, area)) = picture {
            self.blitter.show(&mut pass, picture, area, &frame.texture);
        }
        self.painter.render(&mut pass, &shapes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        queue.present(frame);
        for id in ui.textures_delta.free.drain() {
            self.painter.free_texture(&id);
        }
    }
}
