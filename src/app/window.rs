//! This module owns the open window. It decides when a frame is due, and gets that frame to the screen.

use std::panic::{AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window, WindowId};

use super::application::{App, FrameInput};
use super::catalog::Catalog;
use super::desktop;
use super::options::{AppOptions, DeviceOptions, WindowOptions};
use super::pacer::Pacer;
use super::projector::{Handling, Projector};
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
/// A hidden window may get no frames. Once it has kept one waiting for this long, the projector goes on without it.
const PROJECTOR_PATIENCE: Duration = Duration::from_millis(50);

/// These windows get a frame.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Everywhere,
    OnProjector,
}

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
    /// A frame has been due since then, and this window has not shown it.
    overdue_since: Option<Instant>,
    projector: Option<Projector>,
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
        let fullscreen = (options.fullscreen && !options.projector).then_some(Fullscreen::Borderless(None));
        let title = title(&catalog.current, false);
        let attributes = desktop::attributes(&title).with_inner_size(size).with_fullscreen(fullscreen);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (gpu, surface) = options.device.open_for(&window)?;
        silence_panics_after_loss(&gpu);
        let app = App::new(gpu.clone(), app_options, catalog, waker)?;
        let input = start_egui(&window, &gpu);
        // A software driver may not wait for the display at all.
        let pacer = Pacer::new(options.max_fps.or(gpu.driver.draws_on_cpu.then(|| desktop::refresh_rate(&window))));
        let mut opened = Self {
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
            overdue_since: None,
            projector: None,
        };
        if options.projector {
            let command =
                if options.fullscreen { Command::ToggleProjectorFullscreen } else { Command::ToggleProjector };
            opened.obey(event_loop, command);
        }
        Ok(opened)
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

    pub fn handle_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: &WindowEvent) {
        if id != self.window.id() {
            return self.handle_projector_event(id, event);
        }
        match event {
            WindowEvent::CloseRequested if !self.app.may_leave() => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.redraw(event_loop, Shown::Everywhere),
            WindowEvent::Occluded(true) => self.resting_until = Some(Instant::now() + RETRY_COVERED),
            other => {
                self.resting_until = None;
                if self.input.on_window_event(&self.window, other).repaint {
                    self.app.request_frame();
                }
            }
        }
    }

    /// A window that has been closed may still send events.
    fn handle_projector_event(&mut self, id: WindowId, event: &WindowEvent) {
        let Some(projector) = self.projector.as_mut().filter(|projector| projector.id() == id) else { return };
        match projector.handle_event(event) {
            Handling::Done => return,
            Handling::Redraw => {}
            Handling::Close => self.projector = None,
            Handling::Forward => _ = self.input.on_window_event(&self.window, event),
        }
        self.app.request_frame();
    }

    pub fn is_interrupted(&self) -> bool {
        self.app.is_interrupted()
    }

    /// Asks for a frame if one is due, and says how long the loop may sleep.
    pub fn schedule(&mut self, event_loop: &ActiveEventLoop) -> ControlFlow {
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
        let due = wanted.max(earliest);
        if due > now {
            return ControlFlow::WaitUntil(due);
        }
        let resting_until = self.resting_until.filter(|until| *until > now);
        if resting_until.is_none() {
            self.window.request_redraw();
        }
        let given_up_at = *self.overdue_since.get_or_insert(now) + PROJECTOR_PATIENCE;
        let projector = self.projector.as_ref().filter(|_| self.gpu.loss().is_none());
        let projector_due = projector.map(|it| given_up_at.max(self.pacer.earliest_at(it.refresh_rate())));
        if projector_due.is_some_and(|due| due <= now) {
            self.redraw(event_loop, Shown::OnProjector);
        }
        projector_due.into_iter().chain(resting_until).min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop, shown: Shown) {
        let gpu = self.gpu.clone();
        let _turn = gpu.turn();
        // wgpu and egui panic at many calls on a device that has just been lost.
        if let Err(panic) = std::panic::catch_unwind(AssertUnwindSafe(|| self.frame(event_loop, shown)))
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
        self.surface.swap_chain.release();
        let (gpu, surface) = self.device_options.open_for(&self.window)?;
        silence_panics_after_loss(&gpu);
        self.surface = WindowSurface::new(gpu.clone(), self.window.clone(), surface)?;
        // egui starts afresh, since its glyphs were on the old device.
        self.input = start_egui(&self.window, &gpu);
        self.thumbnails.clear();
        self.gpu = gpu.clone();
        let moved = self.projector.take().map(|projector| projector.moved_to(&gpu));
        self.keep_projector(moved);
        self.app.move_to(gpu)
    }

    fn keep_projector(&mut self, opened: Option<Result<Projector>>) {
        let outcome = opened.transpose().map(|projector| self.projector = projector);
        self.app.tell(outcome.map(|()| None));
    }

    fn obey(&mut self, event_loop: &ActiveEventLoop, command: Command) {
        match command {
            Command::Quit if !self.app.may_leave() => {}
            Command::Quit => event_loop.exit(),
            Command::ToggleFullscreen => desktop::toggle_fullscreen(&self.window),
            Command::ToggleProjector if self.projector.is_some() => self.projector = None,
            Command::ToggleProjector | Command::ToggleProjectorFullscreen => {
                if self.projector.is_none() {
                    self.keep_projector(Some(Projector::open(event_loop, &self.window, &self.gpu)));
                }
                if let Some(projector) = self.projector.as_ref().filter(|_| command != Command::ToggleProjector) {
                    projector.toggle_fullscreen();
                }
            }
            _ => {}
        }
    }

    /// Returns the texture for this window's next frame, or starts a rest if it takes none.
    fn acquire(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let is_visible = !size.contains(&0) && self.gpu.loss().is_none();
        let frame = is_visible.then(|| self.surface.swap_chain.acquire(size)).flatten();
        if frame.is_some() {
            self.overdue_since = None;
        } else {
            self.resting_until = Some(Instant::now() + if is_visible { RETRY_BUSY } else { RETRY_MINIMISED });
            self.app.request_frame();
        }
        frame
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop, shown: Shown) {
        let size = self.surface.swap_chain.limited(self.window.inner_size().into());
        let frame = if shown == Shown::Everywhere { self.acquire(size) } else { None };
        if frame.is_none() && shown == Shown::Everywhere {
            return;
        }
        // The frame starts after the wait for the display, so that it shows the newest save.
        let started = Instant::now();
        let projector_size = &mut self.app.interface.projector_size;
        *projector_size = self.projector.as_ref().and_then(|projector| projector.size().or(*projector_size));
        let frame_input = FrameInput {
            input: self.input.take_egui_input(&self.window),
            egui: self.input.egui_ctx(),
            size: frame.as_ref().map_or(size, |frame| [frame.texture.width(), frame.texture.height()]),
            thumbnails: &self.thumbnails,
            frame_time: self.pacer.frame_time(),
            fullscreen: self.window.fullscreen().is_some(),
        };
        let (mut painted, commands) = self.app.draw(frame_input, started);
        self.input.handle_platform_output(&self.window, std::mem::take(&mut painted.platform_output));
        for command in commands {
            self.obey(event_loop, command);
        }
        let title = title(&self.app.catalog.current, self.app.shows_unsaved_text());
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }

        match frame {
            Some(frame) => self.present(frame, painted),
            None => self.surface.skip(painted),
        }
        if let Some(projector) = &mut self.projector {
            projector.present(&self.app);
        }
        if self.gpu.driver.draws_on_cpu {
            // A software driver would otherwise queue frames faster than it draws them.
            let _ = self.gpu.wait();
        }
        self.finish_frame(started);
    }

    fn present(&mut self, frame: wgpu::SurfaceTexture, painted: egui::FullOutput) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let thumbnails = self.app.thumbnails(&mut encoder);
        self.window.pre_present_notify();
        self.surface.present(frame, encoder, self.app.picture(), self.input.egui_ctx(), painted);
        if let Some(thumbnails) = thumbnails.map(|thumbnails| self.surface.register(thumbnails))
            && thumbnails != self.thumbnails
        {
            self.thumbnails = thumbnails;
            self.app.request_frame();
        }
    }

    fn finish_frame(&mut self, started: Instant) {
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
