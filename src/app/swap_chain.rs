//! This module gets textures to draw into from a window's surface, and keeps that configured for the window's size.

use std::sync::Arc;

use anyhow::{Context, Result};
use wgpu::{CurrentSurfaceTexture, PresentMode};
use winit::window::Window;

use crate::gpu::Gpu;

#[derive(Clone, Copy)]
pub enum Pacing {
    /// Each frame waits for the display.
    Display,
    /// No frame waits, and the display shows the newest.
    Unpaced,
}

pub struct SwapChain {
    gpu: Gpu,
    window: Arc<Window>,
    /// A lost surface is dropped before a new one is made, since a window takes only one at a time.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl SwapChain {
    pub fn new(gpu: Gpu, window: Arc<Window>, surface: wgpu::Surface<'static>, pacing: Pacing) -> Result<Self> {
        let adapter = &gpu.opener().context("a window needs a device of its own")?.adapter;
        let mut configuration =
            surface.get_default_config(adapter, 1, 1).context("the graphics adapter cannot show this window")?;
        let capabilities = surface.get_capabilities(adapter);
        configuration.format = egui_wgpu::preferred_framebuffer_format(&capabilities.formats)?;
        configuration.present_mode = match pacing {
            Pacing::Display => PresentMode::Fifo,
            // wgpu's own choice would put a mode that tears first.
            Pacing::Unpaced if capabilities.present_modes.contains(&PresentMode::Mailbox) => PresentMode::Mailbox,
            Pacing::Unpaced => PresentMode::AutoNoVsync,
        };
        configuration.desired_maximum_frame_latency = match pacing {
            // Each frame that waits in a queue is time between a save and its pixels.
            Pacing::Display => 1,
            // One texture is on the display and one waits for it, so a third must be free.
            Pacing::Unpaced => 2,
        };
        Ok(Self { gpu, window, surface: Some(surface), configuration, is_configured: false })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// Returns the size of the textures for a window of this `size`.
    pub fn limited(&self, size: [u32; 2]) -> [u32; 2] {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        size.map(|side| side.min(limit))
    }

    /// Waits for the display to have room for a frame. Returns `None` if it takes none at the moment.
    pub fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let [width, height] = self.limited(size);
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
}
