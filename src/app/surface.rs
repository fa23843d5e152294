//! The window's surface: the picture, then egui over it.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use crate::gpu::{Attachments, Gpu};
use crate::render::{Blitter, Picture, Thumbnail};

pub struct WindowSurface {
    gpu: Gpu,
    window: Arc<Window>,
    /// `None` from its loss until a new one is made, since a window takes only one at a time.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blitter: Blitter,
    /// The thumbnails that egui has been told of.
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
        Ok(Self {
            blitter: Blitter::new(gpu.clone()),
            registered: Vec::new(),
            gpu,
            window,
            surface: Some(surface),
            configuration,
            is_configured: false,
            painter,
        })
    }

    /// Waits for the display to have room for a frame. `None` if it takes none now.
    pub fn acquire(&mut self, [width, height]: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let size = (width.min(limit), height.min(limit));
        if self.surface.is_none() {
            self.surface = self.gpu.opener()?.instance.create_surface(self.window.clone()).ok();
        }
        let surface = self.surface.as_ref()?;
        if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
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
        (self.surface, self.is_configured) = (None, false);
    }

    /// Makes `thumbnails`, and no others, known to egui.
    pub fn register(&mut self, thumbnails: Vec<Thumbnail>) -> crate::ui::Thumbnails {
        let gone =
            self.registered.extract_if(.., |(view, _)| thumbnails.iter().all(|thumbnail| thumbnail.view != *view));
        gone.for_each(|(_, id)| self.painter.free_texture(&id));
        let register = |Thumbnail { slot, view, size }| {
            let id = self.registered.iter().find(|(known, _)| *known == view).map(|&(_, id)| id).unwrap_or_else(|| {
                let id = self.painter.register_native_texture(&self.gpu.device, &view, wgpu::FilterMode::Linear);
                self.registered.push((view, id));
                id
            });
            (slot, (id, size))
        };
        thumbnails.into_iter().map(register).collect()
    }

    pub fn present(
        &mut self,
        frame: wgpu::SurfaceTexture,
        mut encoder: wgpu::CommandEncoder,
        picture: Option<&Picture>,
        egui: &egui::Context,
        mut ui: egui::FullOutput,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in ui.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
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
        if let Some(picture) = picture {
            self.blitter.show(&mut pass, picture, &frame.texture);
        }
        self.painter.render(&mut pass, &shapes, &screen);
        drop(pass);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        queue.present(frame);
        ui.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}
