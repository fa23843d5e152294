//! This module owns the open window. It decides when a frame is due, and gets that frame to the screen.

use std::panic::{AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window};

use super::application::{App, FrameInput};
use super::catalog::Catalog;
use super::options::{AppOptions, DeviceOptions, WindowOptions};
use super::pacer::Pacer;
use super::surface::WindowSurface;
use super::waker::Waker;
use crate::diagnostic;
use crate::gpu::Gpu;
use crate::live::Activity;
use crate::ui::{self, Command};

/// When the display takes no frame, the window tries again after this long.
const RETRY_BUSY: Duration = Duration::from_millis(50);
const RETRY_MINIMISED: Duration = Duration::from_secs(1);
const RETRY_LOST_DEVICE: Duration = Duration::from_secs(2);
/// A covered window waits for an event, such as being uncovered, so this is only a fallback.
const RETRY_COVERED: Duration = Duration::from_secs(3600);

pub struct AppWindow {
    window: Arc<Window>,
    title: String,
    device_options: DeviceOptions,
    gpu: Gpu,
    surface: WindowSurface,
    input: egui_winit::State,
    app: App,
    pacer: Pacer,
    thumbnails: ui::Thumbnails,
    /// While the window cannot be seen, no frame is drawn before this time.
    resting_until: Option<Instant>,
}

impl AppWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        options: WindowOptions,
        app_options: AppOptions,
        catalog: Catalog,
        waker: Waker,
    ) -> Result<Self> {
        let size =
            options.size.map_or(Size::from(LogicalSize::new(1280, 720)), |size| PhysicalSize::<u32>::from(size).into());
        let fullscreen = options.fullscreen.then_some(Fullscreen::Borderless(None));
        let title = title(&catalog.current, false);
        let attributes =
            Window::default_attributes().with_title(&title).with_inner_size(size).with_fullscreen(fullscreen);
        // This sets Wayland's app id and X11's class, by which a desktop groups windows and applies its rules.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "shaderlive", "shaderlive");
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (gpu, surface) = options.device.open_for(&window)?;
        silence_panics_after_loss(&gpu);
        let app = App::new(gpu.clone(), app_options, catalog, waker)?;
        let input = start_egui(&window, &gpu);
        // A software driver may not wait for the display at all.
        let pacer = Pacer::new(options.max_fps.or(gpu.driver.draws_on_cpu.then(|| refresh_rate(&window))));
        Ok(Self {
            surface: WindowSurface::new(gpu.clone(), window.clone(), surface)?,
            device_options: options.device,
            window,
            title,
            gpu,
            input,
            app,
            pacer,
            thumbnails: Default::default(),
            resting_until: None,
        })
    }

    /// Finishes what is being written. The rest is left to the end of the process, which waits for no build.
    pub fn close(mut self) {
        self.app.close();
        std::mem::forget(self);
    }

    pub fn woken(&mut self) {
        self.app.woken();
        // A save does not wait for the next scheduled frame.
        if self.app.is_due_at_once() {
            self.window.request_redraw();
        }
    }

    pub fn handle_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) {
        match event {
            WindowEvent::CloseRequested if !self.app.may_leave() => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.redraw(event_loop),
            WindowEvent::Occluded(true) => self.resting_until = Some(Instant::now() + RETRY_COVERED),
            other => {
                self.resting_until = None;
                if self.input.on_window_event(&self.window, other).repaint {
                    self.app.request_frame();
                }
            }
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.app.is_interrupted()
    }

    /// Asks for a frame if one is due, and says how long the loop may sleep.
    pub fn schedule(&self) -> ControlFlow {
        let now = Instant::now();
        let Some(wanted) = self.app.is_animating().then_some(now).or(self.app.repaint_at) else {
            return ControlFlow::Wait;
        };
        let earliest = if !self.gpu.driver.draws_on_cpu {
            self.pacer.earliest()
        } else if self.app.effect.session().status().activity == Activity::Compiling {
            self.pacer.earliest_while_compiling()
        } else if self.app.effect.player().is_drawing() {
            self.pacer.earliest_while_drawing()
        } else {
            self.pacer.earliest()
        };
        let due = wanted.max(earliest).max(self.resting_until.unwrap_or(now));
        if due > now {
            return ControlFlow::WaitUntil(due);
        }
        self.window.request_redraw();
        ControlFlow::Wait
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) {
        let gpu = self.gpu.clone();
        let _turn = gpu.turn();
        // wgpu and egui panic at many calls on a device that has just been lost.
        if let Err(panic) = std::panic::catch_unwind(AssertUnwindSafe(|| self.frame(event_loop)))
            && gpu.loss().is_none()
        {
            std::panic::resume_unwind(panic);
        }
        if let Some(reason) = gpu.loss() {
            gpu.abandon(&reason);
            let outcome = self.reconnect().context("the graphics device was lost, and cannot be opened again yet");
            self.resting_until = outcome.is_err().then(|| Instant::now() + RETRY_LOST_DEVICE);
            self.app.tell(outcome.map(|()| Some("The graphics device was lost, and has been opened again".into())));
        }
    }

    fn reconnect(&mut self) -> Result<()> {
        self.surface.release();
        let (gpu, surface) = self.device_options.open_for(&self.window)?;
        silence_panics_after_loss(&gpu);
        self.surface = WindowSurface::new(gpu.clone(), self.window.clone(), surface)?;
        // egui starts afresh, since its glyphs were on the old device.
        self.input = start_egui(&self.window, &gpu);
        self.thumbnails.clear();
        self.gpu = gpu.clone();
        self.app.move_to(gpu)
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        let size: [u32; 2] = self.window.inner_size().into();
        let is_visible = !size.contains(&0) && self.gpu.loss().is_none();
        let Some(frame) = is_visible.then(|| self.surface.acquire(size)).flatten() else {
            self.resting_until = Some(Instant::now() + if is_visible { RETRY_BUSY } else { RETRY_MINIMISED });
            self.app.repaint_at = self.resting_until;
            return;
        };
        // The frame starts after the wait for the display, so that it shows the newest save.
        let started = Instant::now();
        let frame_input = FrameInput {
            input: self.input.take_egui_input(&self.window),
            egui: self.input.egui_ctx(),
            size: [frame.texture.width(), frame.texture.height()],
            thumbnails: &self.thumbnails,
            frame_time: self.pacer.frame_time(),
            fullscreen: self.window.fullscreen().is_some(),
        };
        let (mut painted, commands) = self.app.draw(frame_input, started);
        self.input.handle_platform_output(&self.window, std::mem::take(&mut painted.platform_output));
        for command in commands {
            match command {
                Command::Quit if !self.app.may_leave() => {}
                Command::Quit => event_loop.exit(),
                Command::ToggleFullscreen if self.window.fullscreen().is_some() => self.window.set_fullscreen(None),
                Command::ToggleFullscreen => self.window.set_fullscreen(Some(Fullscreen::Borderless(None))),
                _ => {}
            }
        }
        let title = title(&self.app.catalog.current, self.app.shows_unsaved_text());
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let thumbnails = self.app.thumbnails(&mut encoder);
        self.window.pre_present_notify();
        self.surface.present(frame, encoder, self.app.picture(), self.input.egui_ctx(), painted);
        if self.gpu.driver.draws_on_cpu {
            // A software driver would otherwise queue frames faster than it draws them.
            let _ = self.gpu.wait();
        }
        if let Some(thumbnails) = thumbnails.map(|thumbnails| self.surface.register(thumbnails))
            && thumbnails != self.thumbnails
        {
            self.thumbnails = thumbnails;
            self.app.repaint_at = Some(started);
        }
        let reload = self.app.presented();
        self.pacer.frame_drawn(started);
        match self.app.effect.player().shown().filter(|_| self.app.is_running()) {
            Some(shown) => self.pacer.count_picture(shown.number, started),
            None => self.pacer.stop_counting(),
        }
        if let Some(reload) = reload.filter(|_| !self.app.shows_unsaved_text()) {
            diagnostic::say(format_args!("loaded {} in {reload}", self.app.catalog.current.display()));
        }
    }
}

/// A lost device is reported as an error, and the panics that it causes would only bury that.
fn silence_panics_after_loss(gpu: &Gpu) {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    static USUAL: LazyLock<Hook> = LazyLock::new(std::panic::take_hook);
    let usual = &*USUAL;
    let gpu = gpu.clone();
    std::panic::set_hook(Box::new(move |panic| {
        if gpu.loss().is_none() {
            usual(panic);
        }
    }));
}

fn start_egui(window: &Window, gpu: &Gpu) -> egui_winit::State {
    let egui = egui::Context::default();
    ui::install(&egui);
    egui.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    let scale = window.scale_factor() as f32;
    let largest = gpu.device.limits().max_texture_dimension_2d.min(4096) as usize;
    egui_winit::State::new(egui, egui::ViewportId::ROOT, window, Some(scale), None, Some(largest))
}

fn title(path: &Path, is_unsaved: bool) -> String {
    let name = diagnostic::printable(&path.file_name().unwrap_or_default().to_string_lossy());
    format!("{name}{} - shaderlive", if is_unsaved { " (unsaved)" } else { "" })
}

/// Returns the monitor's frames a second. Virtual screens report none, or an implausibly low number.
fn refresh_rate(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    f64::from(millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)) / 1e3
}
