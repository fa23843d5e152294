//! The running window: when a frame is due, and how it gets to the screen.

use std::panic::{AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window};

use super::canvas::Canvas;
use super::catalog::Catalog;
use super::pacer::Pacer;
use super::studio::{Studio, Surroundings};
use super::{Args, Waker};
use crate::cli::options::Start;
use crate::diagnostic;
use crate::gpu::Gpu;
use crate::live::Activity;
use crate::ui::{self, Command};

/// How soon to try again when the display takes no frame.
const RETRY: Duration = Duration::from_millis(50);

pub struct App {
    window: Arc<Window>,
    start: Start,
    gpu: Gpu,
    canvas: Canvas,
    input: egui_winit::State,
    studio: Studio,
    pacer: Pacer,
    thumbnails: ui::Thumbnails,
    /// Set while the window cannot be seen.
    resting_until: Option<Instant>,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, args: &Args, catalog: Catalog, waker: Waker) -> Result<Self> {
        let size =
            args.size.map_or(Size::from(LogicalSize::new(1280, 720)), |size| PhysicalSize::<u32>::from(size).into());
        let fullscreen = args.fullscreen.then_some(Fullscreen::Borderless(None));
        let attributes = Window::default_attributes()
            .with_title(title(&catalog.current))
            .with_inner_size(size)
            .with_fullscreen(fullscreen);
        // Wayland's app id and X11's class, by which a desktop groups windows and applies its rules.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "shaderlive", "shaderlive");
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (gpu, surface) = args.start.gpu_for(&window)?;
        hush_panics_after_loss(&gpu);
        let studio = Studio::new(gpu.clone(), args, catalog, waker)?;
        let input = start_egui(&window, &gpu);
        // A software driver may not wait for the display at all.
        let millihertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .filter(|&rate| rate >= 20_000);
        let pacer =
            Pacer::new(args.max_fps.or(gpu.driver.software.then(|| f64::from(millihertz.unwrap_or(60_000)) / 1e3)));
        Ok(Self {
            canvas: Canvas::new(gpu.clone(), window.clone(), surface)?,
            start: args.start.clone(),
            window,
            gpu,
            input,
            studio,
            pacer,
            thumbnails: Default::default(),
            resting_until: None,
        })
    }

    /// Finishes what is being written. The rest is left to the end of the process, which waits for no build.
    pub fn close(mut self) {
        self.studio.close();
        std::mem::forget(self);
    }

    pub fn woken(&mut self) {
        self.studio.woken();
        // A save does not wait for the next beat.
        if self.studio.session.has_undrawn_reload() {
            self.window.request_redraw();
        }
    }

    pub fn window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) {
        match event {
            WindowEvent::CloseRequested if !self.studio.may_leave() => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.redraw(event_loop),
            WindowEvent::Occluded(true) => self.resting_until = Some(Instant::now() + Duration::from_secs(3600)),
            other => {
                self.resting_until = None;
                if self.input.on_window_event(&self.window, other).repaint {
                    self.studio.repaint_at = Some(Instant::now());
                }
            }
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.studio.is_interrupted()
    }

    /// Asks for a frame if one is due, and says how long the loop may sleep.
    pub fn schedule(&self) -> ControlFlow {
        let now = Instant::now();
        let Some(wanted) = self.studio.is_moving().then_some(now).or(self.studio.repaint_at) else {
            return ControlFlow::Wait;
        };
        let leave_room = self.gpu.driver.software && self.studio.session.status().activity == Activity::Compiling;
        let due = wanted.max(self.pacer.earliest(leave_room)).max(self.resting_until.unwrap_or(now));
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
            self.resting_until = outcome.is_err().then(|| Instant::now() + 40 * RETRY);
            self.studio.tell(outcome.map(|()| Some("The graphics device was lost, and has been opened again".into())));
        }
    }

    fn reconnect(&mut self) -> Result<()> {
        self.canvas.release();
        let (gpu, surface) = self.start.gpu_for(&self.window)?;
        hush_panics_after_loss(&gpu);
        self.canvas = Canvas::new(gpu.clone(), self.window.clone(), surface)?;
        // Its glyphs were on the old device.
        (self.input, self.thumbnails) = (start_egui(&self.window, &gpu), Default::default());
        self.gpu = gpu.clone();
        self.studio.move_to(gpu)
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        let size: [u32; 2] = self.window.inner_size().into();
        let is_visible = !size.contains(&0) && self.gpu.loss().is_none();
        let Some(frame) = is_visible.then(|| self.canvas.acquire(size)).flatten() else {
            self.resting_until = Some(Instant::now() + if is_visible { RETRY } else { 20 * RETRY });
            self.studio.repaint_at = self.resting_until;
            return;
        };
        // After the wait for the display, so that the frame shows the newest save.
        let (started, was_showing) = (Instant::now(), self.studio.catalog.current.clone());
        let surroundings = Surroundings {
            input: self.input.take_egui_input(&self.window),
            egui: self.input.egui_ctx(),
            size: [frame.texture.width(), frame.texture.height()],
            thumbnails: &self.thumbnails,
            frame_time: self.pacer.frame_time(),
            fullscreen: self.window.fullscreen().is_some(),
        };
        let (mut painted, commands) = self.studio.draw(surroundings, started);
        self.input.handle_platform_output(&self.window, std::mem::take(&mut painted.platform_output));
        for command in commands {
            match command {
                Command::Quit if !self.studio.may_leave() => {}
                Command::Quit => event_loop.exit(),
                _ => self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None)))),
            }
        }
        if self.studio.catalog.current != was_showing {
            self.window.set_title(&title(&self.studio.catalog.current));
        }

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let thumbnails = self.studio.thumbnails(&mut encoder);
        self.window.pre_present_notify();
        self.canvas.present(frame, encoder, self.studio.player.executor.view(), self.input.egui_ctx(), painted);
        if self.gpu.driver.software {
            // It would otherwise queue frames faster than it draws them.
            let _ = self.gpu.wait();
        }
        if let Some(thumbnails) = thumbnails.map(|thumbnails| self.canvas.register(thumbnails))
            && std::mem::replace(&mut self.thumbnails, thumbnails) != self.thumbnails
        {
            self.studio.repaint_at = Some(started);
        }
        let reload = self.studio.presented();
        self.pacer.frame_drawn(started, self.studio.is_running());
        if let Some(reload) = reload.filter(|_| !self.studio.interface.editor.has_unsaved()) {
            diagnostic::say(format_args!("loaded {} in {reload}", self.studio.catalog.current.display()));
        }
    }
}

/// The loss is told as an error, and the panics that it causes would only bury that.
fn hush_panics_after_loss(gpu: &Gpu) {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    static USUAL: LazyLock<Hook> = LazyLock::new(std::panic::take_hook);
    let (usual, gpu) = (&*USUAL, gpu.clone());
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
    let (scale, largest) =
        (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d.min(4096) as usize);
    egui_winit::State::new(egui, egui::ViewportId::ROOT, window, Some(scale), None, Some(largest))
}

fn title(path: &Path) -> String {
    format!("{} - shaderlive", diagnostic::printable(&path.file_name().unwrap_or_default().to_string_lossy()))
}
