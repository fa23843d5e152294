//! This module owns the second window, which shows the picture alone.

use std::sync::Arc;

use anyhow::{Context, Result};
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use super::application::App;
use super::desktop;
use super::swap_chain::{Pacing, SwapChain};
use crate::gpu::{Attachments, Gpu};
use crate::render::Blitter;

const TITLE: &str = "Projector - shaderlive";

/// What becomes of an event of the projector's window.
pub enum Handling {
    Done,
    /// The picture needs to be drawn for it again.
    Redraw,
    Close,
    /// It is a key that means what it does in the main window.
    Forward,
}

pub struct Projector {
    window: Arc<Window>,
    gpu: Gpu,
    swap_chain: SwapChain,
    blitter: Blitter,
    /// The window shows the picture with this number, unless it has to be drawn again.
    shown: Option<u64>,
}

impl Projector {
    /// Opens on a monitor that the `main` window is not on, if there is one.
    pub fn open(event_loop: &ActiveEventLoop, main: &Window, gpu: &Gpu) -> Result<Self> {
        let mut attributes = desktop::attributes(TITLE).with_inner_size(winit::dpi::LogicalSize::new(960, 540));
        let is_other = |monitor: &_| main.current_monitor().is_some_and(|own| own != *monitor);
        if let Some(other) = event_loop.available_monitors().find(is_other) {
            attributes = attributes.with_position(other.position());
        }
        // The keys stay with the window that is being worked in.
        let window = event_loop.create_window(attributes.with_active(false));
        Self::on(Arc::new(window.context("cannot open the projector's window")?), gpu)
    }

    fn on(window: Arc<Window>, gpu: &Gpu) -> Result<Self> {
        let instance = &gpu.opener().context("a window needs a device of its own")?.instance;
        let surface = instance.create_surface(window.clone()).context("cannot draw in the projector's window")?;
        // Were both windows to wait for their displays, each frame could take two of their beats.
        let swap_chain = SwapChain::new(gpu.clone(), window.clone(), surface, Pacing::Unpaced)?;
        Ok(Self { window, gpu: gpu.clone(), swap_chain, blitter: Blitter::new(gpu.clone()), shown: None })
    }

    /// Goes on with a new device in place of a lost one.
    pub fn moved_to(mut self, gpu: &Gpu) -> Result<Self> {
        self.swap_chain.release();
        Self::on(self.window, gpu)
    }

    pub fn id(&self) -> WindowId {
        self.window.id()
    }

    pub fn refresh_rate(&self) -> f64 {
        desktop::refresh_rate(&self.window)
    }

    /// Returns the window's size, unless it is minimised.
    pub fn size(&self) -> Option<[u32; 2]> {
        Some(self.swap_chain.limited(self.window.inner_size().into())).filter(|size| !size.contains(&0))
    }

    pub fn toggle_fullscreen(&self) {
        self.window.set_cursor_visible(self.window.fullscreen().is_some());
        desktop::toggle_fullscreen(&self.window);
    }

    pub fn handle_event(&mut self, event: &WindowEvent) -> Handling {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Handling::Close,
            WindowEvent::RedrawRequested | WindowEvent::Resized(_) | WindowEvent::Occluded(false) => {
                self.shown = None;
                Handling::Redraw
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.handle_key(event),
            WindowEvent::ModifiersChanged(_) => Handling::Forward,
            _ => Handling::Done,
        }
    }

    fn handle_key(&self, event: &KeyEvent) -> Handling {
        let toggles = match event.logical_key.as_ref() {
            Key::Character("f" | "F") | Key::Named(NamedKey::F11) => true,
            Key::Named(NamedKey::Escape) => self.window.fullscreen().is_some(),
            _ => return Handling::Forward,
        };
        if toggles && event.state.is_pressed() && !event.repeat {
            self.toggle_fullscreen();
        }
        Handling::Done
    }

    /// Shows the application's picture, unless that shows already. It never waits for the display.
    pub fn present(&mut self, app: &App) {
        let number = app.effect.player().shown().map(|shown| shown.number);
        let Some(size) = self.size().filter(|_| self.shown.is_none() || self.shown != number) else { return };
        let Some(frame) = self.swap_chain.acquire(size) else { return };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let view = frame.texture.create_view(&Default::default());
        let mut pass = Attachments::cleared(&view, wgpu::Color::BLACK).begin(&mut encoder, "projector");
        if let Some(presentation) = app.projected_picture(size) {
            self.blitter.show(&mut pass, presentation, &frame.texture);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        self.shown = number;
    }
}
