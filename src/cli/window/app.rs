//! The running window: one frame after another, and the user's commands between them.

use std::panic::{AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Fullscreen, Window};

use super::canvas::Canvas;
use super::catalog::Catalog;
use super::desk::Desk;
use super::pacer::Pacer;
use super::workshop::Workshop;
use super::{Args, editor};
use crate::cli::options::Start;
use crate::cli::{folders, tell_changes};
use crate::diagnostic::{self, Diagnostic};
use crate::gpu::Gpu;
use crate::live::{Activity, Player, Session};
use crate::params::state::StateFile;
use crate::ui::{self, Command, Interface, View};

/// How soon to try again when the display takes no frame.
const RETRY: Duration = Duration::from_millis(50);

pub struct App {
    window: Arc<Window>,
    start: Start,
    gpu: Gpu,
    canvas: Canvas,
    input: egui_winit::State,
    interface: Interface,
    catalog: Catalog,
    session: Session,
    player: Player,
    problems: Vec<Diagnostic>,
    pacer: Pacer,
    thumbnails: ui::Thumbnails,
    /// When a frame is wanted, if the clock does not want one anyway.
    repaint_at: Option<Instant>,
    /// Set while the window cannot be seen.
    resting_until: Option<Instant>,
    waker: EventLoopProxy<()>,
    desk: Desk,
    workshop: Workshop,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, args: &Args, catalog: Catalog, waker: EventLoopProxy<()>) -> Result<Self> {
        let size =
            args.size.map_or(Size::from(LogicalSize::new(1280, 720)), |size| PhysicalSize::<u32>::from(size).into());
        let fullscreen = args.fullscreen.then_some(Fullscreen::Borderless(None));
        let attributes = Window::default_attributes()
            .with_title(title(&catalog.current))
            .with_inner_size(size)
            .with_fullscreen(fullscreen);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (gpu, surface) = args.start.gpu_for(&window)?;
        hush_panics_after_loss(&gpu);
        // First, so that the effect compiles while the rest is set up.
        let session = open_session(&gpu, &catalog.current, &args.start, &waker)?;

        let mut desk = Desk::new(&args.desk, &gpu, &waker)?;
        desk.enter(&session)?;
        let input = start_egui(&window, &gpu);
        let mut interface = Interface::default();
        interface.panel_hidden = args.no_panel;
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
            player: Player::new(gpu.clone()),
            window,
            gpu,
            input,
            interface,
            catalog,
            session,
            problems: Vec::new(),
            pacer,
            thumbnails: Default::default(),
            repaint_at: Some(Instant::now()),
            resting_until: None,
            waker,
            desk,
            workshop: Workshop::default(),
        })
    }

    /// Finishes what is being written. The rest is left to the end of the process, which waits for no build.
    pub fn close(mut self) {
        self.session.close_state();
        self.desk.close();
        drop(std::mem::take(&mut self.workshop));
        std::mem::forget(self);
    }

    fn take_notices(&mut self) {
        if let Some(notices) = self.desk.update(&mut self.session) {
            self.repaint_at = Some(Instant::now());
            for notice in notices {
                notice.iter().for_each(diagnostic::say);
                self.tell(notice.map(Some));
            }
        }
    }

    pub fn woken(&mut self) {
        self.take_notices();
        // Or a probe is ready.
        if self.session.update() || self.interface.inspect.is_open {
            self.gather_problems();
            self.repaint_at = Some(Instant::now());
        }
        // A save does not wait for the next beat.
        if self.session.has_undrawn_reload() {
            self.window.request_redraw();
        }
    }

    pub fn window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.redraw(event_loop),
            WindowEvent::Occluded(true) => self.resting_until = Some(Instant::now() + Duration::from_secs(3600)),
            other => {
                self.resting_until = None;
                if self.input.on_window_event(&self.window, other).repaint {
                    self.repaint_at = Some(Instant::now());
                }
            }
        }
    }

    fn gather_problems(&mut self) {
        let problems = self.session.problems().chain(self.player.problem());
        // Half-typed text in the editor is not for the terminal.
        if self.interface.editor.has_unsaved() {
            self.problems = problems.cloned().collect();
        } else {
            tell_changes(&mut self.problems, problems);
        }
    }

    fn is_running(&self) -> bool {
        !self.player.clock.is_paused() && self.session.program().is_some()
    }

    pub fn is_interrupted(&self) -> bool {
        self.desk.is_interrupted()
    }

    /// Asks for a frame if one is due, and says how long the loop may sleep.
    pub fn schedule(&self) -> ControlFlow {
        let now = Instant::now();
        let is_moving = self.is_running() || self.desk.wants_frames(&self.session);
        let Some(wanted) = is_moving.then_some(now).or(self.repaint_at) else { return ControlFlow::Wait };
        let leave_room = self.gpu.driver.software && self.session.status().activity == Activity::Compiling;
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
            self.tell(outcome.map(|()| Some("The graphics device was lost, and has been opened again".into())));
        }
    }

    fn reconnect(&mut self) -> Result<()> {
        self.canvas.release();
        let ((gpu, surface), waker) = (self.start.gpu_for(&self.window)?, self.waker.clone());
        hush_panics_after_loss(&gpu);
        self.canvas = Canvas::new(gpu.clone(), self.window.clone(), surface)?;
        self.session.move_to(&gpu, &self.catalog.current, move || _ = waker.send_event(()))?;
        self.player.move_to(gpu.clone());
        self.workshop.leave_device();
        // Its glyphs were on the old device.
        (self.input, self.thumbnails) = (start_egui(&self.window, &gpu), Default::default());
        self.gpu = gpu;
        self.desk.move_to(&self.gpu, &self.session)
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        let size: [u32; 2] = self.window.inner_size().into();
        let is_visible = !size.contains(&0) && self.gpu.loss().is_none();
        let Some(frame) = is_visible.then(|| self.canvas.acquire(size)).flatten() else {
            self.resting_until = Some(Instant::now() + if is_visible { RETRY } else { 20 * RETRY });
            self.repaint_at = self.resting_until;
            return;
        };
        // After the wait for the display, so that the frame shows the newest save.
        let started = Instant::now();
        self.take_notices();
        self.session.update();
        self.gather_problems();

        let opened = self.workshop.open_files(&mut self.interface.editor, &self.session);
        self.tell(opened);
        let (mut painted, output) = self.run_interface();
        self.workshop.share_edits(&self.interface.editor, &mut self.session);
        let delay = painted.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.repaint_at =
            if output.commands.is_empty() { delay.and_then(|delay| started.checked_add(delay)) } else { Some(started) };
        self.input.handle_platform_output(&self.window, std::mem::take(&mut painted.platform_output));
        for command in output.commands {
            let outcome = self.obey(command, event_loop);
            self.tell(outcome);
        }

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let room = [frame.texture.width(), frame.texture.height()];
        let size = [0, 1].map(|axis| output.picture_size[axis].clamp(1, room[axis]));
        let had_problem = self.player.problem().cloned();
        self.desk.before_frame(&mut self.session, started, !self.interface.panel_hidden && had_problem.is_none());
        self.session.resize(size);
        let prepared = self.workshop.before_frame(
            &self.interface.inspect,
            &self.session,
            &mut self.player,
            (&self.gpu, &self.waker),
        );
        self.tell(prepared.map(|()| None));
        self.player.draw(&self.session, started, size, output.mouse);
        let captured = self.desk.after_frame(&self.session, &self.player, started);
        self.tell(captured.map(|()| None));
        let thumbnails = if self.interface.panel_hidden && !self.interface.inspect.is_open {
            None
        } else {
            Some(self.player.executor.thumbnails(&mut encoder))
        };
        self.window.pre_present_notify();
        self.canvas.present(frame, encoder, self.player.executor.view(), self.input.egui_ctx(), painted);
        if self.gpu.driver.software {
            // It would otherwise queue frames faster than it draws them.
            let _ = self.gpu.wait();
        }
        let thumbnails =
            thumbnails.map_or_else(|| self.thumbnails.clone(), |thumbnails| self.canvas.register(thumbnails));
        if std::mem::replace(&mut self.thumbnails, thumbnails) != self.thumbnails
            || had_problem.as_ref() != self.player.problem()
        {
            self.repaint_at = Some(started);
        }
        let again = self.workshop.after_frame(&mut self.interface.inspect, &self.player);
        self.repaint_at = self.repaint_at.into_iter().chain(again).min();
        self.pacer.frame_drawn(started, self.is_running());
        if let Some(reload) = self.session.frame_finished() {
            if !self.interface.editor.has_unsaved() {
                diagnostic::say(format_args!("loaded {} in {reload}", self.catalog.current.display()));
            }
            self.repaint_at = Some(started);
        }
    }

    fn run_interface(&mut self) -> (egui::FullOutput, ui::Output) {
        let view = View {
            path: &self.catalog.current,
            folder: &self.catalog.folder,
            effects: &self.catalog.effects,
            tuning: self.session.tuning(),
            clock: &self.player.clock,
            problems: &self.problems,
            thumbnails: &self.thumbnails,
            desk: &self.desk.view(&self.session),
            status: self.session.status(),
            frame_time: self.pacer.frame_time(),
            fullscreen: self.window.fullscreen().is_some(),
        };
        let (input, mut output) = (self.input.take_egui_input(&self.window), ui::Output::default());
        // egui may run a second pass to settle its layout; the first one's commands still count.
        let painted = self.input.egui_ctx().run_ui(input, |ui| {
            let earlier = std::mem::replace(&mut output, self.interface.show(ui, &view));
            output.commands.splice(0..0, earlier.commands);
        });
        (painted, output)
    }

    fn obey(&mut self, command: Command, event_loop: &ActiveEventLoop) -> Result<Option<String>> {
        match command {
            Command::Edit(edit) => return Ok(self.session.edit(edit)?),
            Command::File(command, path) => return Workshop::obey(command, &path, &mut self.interface.editor),
            Command::Transport(transport) => self.player.transport(transport),
            Command::Open(path) => self.open(&path)?,
            Command::OpenNeighbour(step) => self.catalog.neighbour(step).map_or(Ok(()), |path| self.open(&path))?,
            Command::ListEffects => self.catalog.list(),
            Command::OpenInEditor(place) => editor::open(&place)?,
            Command::Key(code, down) => self.player.keyboard.set(code, down),
            Command::ReleaseKeys => self.player.keyboard.release_all(),
            Command::Screenshot => self.desk.screenshot(&self.catalog.current, &self.player)?,
            Command::Desk(command) => self.desk.obey(command, &self.catalog.current, &self.session, &self.player)?,
            Command::ToggleFullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            Command::Quit => event_loop.exit(),
        }
        Ok(None)
    }

    fn tell(&mut self, outcome: Result<Option<String>>) {
        match outcome {
            Ok(None) => return,
            Ok(Some(notice)) => self.interface.toasts.tell(notice),
            Err(error) => {
                crate::cli::report(&error);
                let problem = error.downcast_ref::<Diagnostic>();
                self.interface.toasts.fail(problem.map_or_else(|| format!("{error:#}"), Diagnostic::summary));
            }
        }
        self.repaint_at = Some(Instant::now());
    }

    fn open(&mut self, path: &Path) -> Result<()> {
        let catalog = self.catalog.moved_to(path)?;
        if catalog.current != self.catalog.current {
            let session = open_session(&self.gpu, &catalog.current, &self.start.for_another(), &self.waker)?;
            let mut old = std::mem::replace(&mut self.session, session);
            old.close_state();
            // Dropping it waits for its builds.
            std::thread::spawn(move || drop(old));
            self.player = Player::new(self.gpu.clone());
            self.interface.leave_effect();
            self.workshop = Workshop::default();
            self.desk.enter(&self.session)?;
            self.window.set_title(&title(&catalog.current));
        }
        self.catalog = catalog;
        Ok(())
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
    format!("{} – shaderlive", diagnostic::printable(&path.file_name().unwrap_or_default().to_string_lossy()))
}

fn open_session(gpu: &Gpu, path: &Path, start: &Start, waker: &EventLoopProxy<()>) -> Result<Session> {
    let opened = folders::state().and_then(|folder| Ok(StateFile::open(&folder, path)?));
    let (state, look) = opened.inspect_err(|error| _ = crate::cli::report(error)).ok().unzip();
    let waker = waker.clone();
    Session::open(gpu, path, start.resuming(path, look.unwrap_or_default())?, state, move || _ = waker.send_event(()))
}
