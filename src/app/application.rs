//! All that the window does in a frame, without the window: the effect, the interface, and the user's commands.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::catalog::Catalog;
use super::documents::OpenDocuments;
use super::exports::Exports;
use super::journal::Journal;
use super::options::{AppOptions, EffectOptions};
use super::waker::Waker;
use super::{external_editor, folders, terminal};
use crate::diagnostic::{self, Diagnostic};
use crate::gpu::Gpu;
use crate::live::{Player, Reload, Session};
use crate::params::state::{self, StateFile};
use crate::render::Thumbnail;
use crate::ui::{self, Command, Interface, View};

/// What a frame needs to know of the window.
pub struct FrameInput<'a> {
    pub egui: &'a egui::Context,
    pub input: egui::RawInput,
    /// In pixels.
    pub size: [u32; 2],
    pub thumbnails: &'a ui::Thumbnails,
    pub frame_time: Option<Duration>,
    pub fullscreen: bool,
}

pub struct App {
    pub interface: Interface,
    pub catalog: Catalog,
    pub session: Session,
    pub player: Player,
    /// When a frame is wanted, if the clock does not want one anyway.
    pub repaint_at: Option<Instant>,
    effect_options: EffectOptions,
    gpu: Gpu,
    problems: Vec<Diagnostic>,
    seen_slots: Vec<String>,
    /// Whether the user has been told that leaving this effect would lose something.
    is_warned: bool,
    exports: Exports,
    documents: OpenDocuments,
    waker: Waker,
}

impl App {
    pub fn new(gpu: Gpu, options: AppOptions, catalog: Catalog, waker: Waker) -> Result<Self> {
        // First, so that the effect compiles while the rest is set up.
        let session = open_session(&gpu, &catalog.current, &options.effect, &waker)?;
        let mut exports = Exports::new(&options.controllers, &gpu, &waker)?;
        exports.enter(&session)?;
        let mut interface = Interface::default();
        interface.panel_hidden = options.hides_panel;
        Ok(Self {
            interface,
            catalog,
            session,
            player: Player::new(gpu.clone()),
            repaint_at: Some(Instant::now()),
            effect_options: options.effect,
            gpu,
            problems: Vec::new(),
            seen_slots: Vec::new(),
            is_warned: false,
            exports,
            documents: OpenDocuments::default(),
            waker,
        })
    }

    /// Refuses once if tweaks or text could not be put on disk, since the window is then their only home.
    pub fn may_leave(&mut self) -> bool {
        let flushed = self.documents.journals().try_for_each(Journal::flush);
        let failure = flushed.and(self.session.state().map_or(Ok(()), StateFile::flush)).err();
        let Some(problem) = failure.filter(|_| !self.is_warned) else { return true };
        self.tell(Err(anyhow!("{}. Do that again to leave all the same", problem.message)));
        self.is_warned = true;
        false
    }

    /// Finishes what is being written.
    pub fn close(&mut self) {
        self.session.close_state();
        self.exports.close();
        self.documents = OpenDocuments::default();
    }

    /// Goes on with a new device in place of a lost one.
    pub(super) fn move_to(&mut self, gpu: Gpu) -> Result<()> {
        let waker = self.waker.clone();
        self.session.move_to(&gpu, &self.catalog.current, move || waker())?;
        self.player.move_to(gpu.clone());
        self.documents.leave_device();
        self.gpu = gpu;
        self.exports.move_to(&self.gpu, &self.session)
    }

    /// Takes in what other threads have sent.
    pub fn woken(&mut self) {
        self.take_notices();
        // Or a probe is ready.
        let (has_news, problems) = (self.session.update() || self.interface.inspect.is_open, self.problems.clone());
        self.gather_problems();
        if has_news || problems != self.problems {
            self.repaint_at = Some(Instant::now());
        }
    }

    fn take_notices(&mut self) {
        if self.catalog.take_list() {
            self.repaint_at = Some(Instant::now());
        }
        if let Some(notices) = self.exports.update(&mut self.session) {
            self.repaint_at = Some(Instant::now());
            for notice in notices {
                notice.iter().for_each(diagnostic::say);
                self.tell(notice.map(Some));
            }
        }
    }

    fn gather_problems(&mut self) {
        let problems = self.session.problems().chain(self.player.problem());
        // Half-typed text in the editor is not for the terminal.
        if self.interface.editor.has_unsaved() {
            self.problems = problems.cloned().collect();
        } else {
            terminal::print_new_problems(&mut self.problems, problems);
        }
        self.problems.extend(self.documents.journals().filter_map(Journal::problem));
        self.problems.extend(self.session.state().and_then(StateFile::problem));
    }

    pub(super) fn is_running(&self) -> bool {
        !self.player.clock.is_paused() && self.session.program().is_some()
    }

    pub(super) fn is_moving(&self) -> bool {
        self.is_running() || self.exports.wants_frames(&self.session)
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.exports.is_interrupted()
    }

    /// Runs the interface, obeys it, and submits the picture.
    /// Returns what egui painted, and the commands that only a window can obey.
    pub fn draw(&mut self, frame: FrameInput, started: Instant) -> (egui::FullOutput, Vec<Command>) {
        self.take_notices();
        self.session.update();
        self.gather_problems();

        let opened = self.documents.open_files(&mut self.interface.editor, &self.session, &self.waker);
        self.tell(opened);
        let room = frame.size;
        let (painted, mut output) = self.run_interface(frame);
        self.documents.share_edits(&self.interface.editor, &mut self.session);
        let delay = painted.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.repaint_at =
            if output.commands.is_empty() { delay.and_then(|delay| started.checked_add(delay)) } else { Some(started) };
        for command in output.commands.extract_if(.., |it| !matches!(it, Command::ToggleFullscreen | Command::Quit)) {
            let outcome = self.obey(command);
            self.tell(outcome);
        }

        let size = [0, 1].map(|axis| output.picture_size[axis].clamp(1, room[axis]));
        let had_problem = self.player.problem().cloned();
        self.exports.before_frame(&mut self.session, started, !self.interface.panel_hidden && had_problem.is_none());
        self.session.resize(size);
        let prepared = self.documents.before_frame(
            &self.interface.inspect,
            &self.session,
            &mut self.player,
            (&self.gpu, &self.waker),
        );
        self.tell(prepared.map(|()| None));
        self.player.draw(&self.session, started, size, output.mouse);
        let captured = self.exports.after_frame(&self.session, &self.player, started);
        self.tell(captured.map(|()| None));
        if had_problem.as_ref() != self.player.problem() {
            self.repaint_at = Some(started);
        }
        self.seen_slots = output.seen_slots;
        (painted, output.commands)
    }

    /// Records them afresh, unless none can be seen.
    pub fn thumbnails(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<Vec<Thumbnail>> {
        (!self.interface.panel_hidden || self.interface.inspect.is_open)
            .then(|| self.player.executor.thumbnails(encoder, &self.seen_slots))
    }

    /// Call it once the frame is on the screen. Returns the reload that it was the first to show.
    pub fn presented(&mut self) -> Option<Reload> {
        let again = self.documents.after_frame(&mut self.interface.inspect, &self.player);
        let reload = self.session.frame_finished();
        self.repaint_at = self.repaint_at.into_iter().chain(again).chain(reload.map(|_| Instant::now())).min();
        reload
    }

    fn run_interface(&mut self, frame: FrameInput) -> (egui::FullOutput, ui::Output) {
        let FrameInput { egui, input, thumbnails, frame_time, fullscreen, .. } = frame;
        let view = View {
            path: &self.catalog.current,
            folder: &self.catalog.folder,
            effects: &self.catalog.effects,
            parameter_store: self.session.parameter_store(),
            clock: &self.player.clock,
            problems: &self.problems,
            thumbnails,
            desk: &self.exports.view(&self.session),
            status: self.session.status(),
            frame_time,
            fullscreen,
        };
        let mut output = ui::Output::default();
        // egui may run a second pass to settle its layout; the first one's commands still count.
        let painted = egui.run_ui(input, |ui| {
            let earlier = std::mem::replace(&mut output, self.interface.show(ui, &view));
            output.commands.splice(0..0, earlier.commands);
        });
        (painted, output)
    }

    /// Returns what to tell the user.
    pub fn obey(&mut self, command: Command) -> Result<Option<String>> {
        match command {
            Command::Edit(edit) => return Ok(self.session.edit(edit)?),
            Command::File(command, path) => return OpenDocuments::obey(command, &path, &mut self.interface.editor),
            Command::Transport(transport) => self.player.transport(transport),
            Command::Open(path) => self.open(&path)?,
            Command::OpenNeighbour(step) => self.catalog.neighbour(step).map_or(Ok(()), |path| self.open(&path))?,
            Command::ListEffects => self.catalog.list(self.waker.clone()),
            Command::OpenInEditor(place) => external_editor::open(&place)?,
            Command::Key(code, down) => self.player.keyboard.set(code, down),
            Command::ReleaseKeys => self.player.keyboard.release_all(),
            Command::Screenshot => self.exports.screenshot(&self.catalog.current, &self.player)?,
            Command::Desk(command) => self.exports.obey(command, &self.catalog.current, &self.session, &self.player)?,
            Command::ToggleFullscreen | Command::Quit => {}
        }
        Ok(None)
    }

    pub(super) fn tell(&mut self, outcome: Result<Option<String>>) {
        match outcome {
            Ok(None) => return,
            Ok(Some(notice)) => self.interface.toasts.tell(notice),
            Err(error) => {
                terminal::print_error(&error);
                let problem = error.downcast_ref::<Diagnostic>();
                self.interface.toasts.fail(problem.map_or_else(|| format!("{error:#}"), Diagnostic::summary));
            }
        }
        self.repaint_at = Some(Instant::now());
    }

    fn open(&mut self, path: &Path) -> Result<()> {
        let catalog = self.catalog.moved_to(path)?;
        if catalog.current != self.catalog.current {
            if !self.may_leave() {
                return Ok(());
            }
            let session =
                open_session(&self.gpu, &catalog.current, &self.effect_options.for_another_effect(), &self.waker)?;
            let mut old = std::mem::replace(&mut self.session, session);
            old.close_state();
            // Dropping it waits for its builds.
            std::thread::spawn(move || drop(old));
            self.player = Player::new(self.gpu.clone());
            self.interface.leave_effect();
            (self.documents, self.is_warned) = (OpenDocuments::default(), false);
            self.exports.enter(&self.session)?;
        }
        self.catalog = catalog;
        Ok(())
    }
}

fn open_session(gpu: &Gpu, path: &Path, options: &EffectOptions, waker: &Waker) -> Result<Session> {
    let (waker, state_waker) = (waker.clone(), waker.clone());
    let opened = folders::state().map(|folder| state::open(&folder, path, move || state_waker()));
    let (state, user_values) = opened.inspect_err(terminal::print_error).ok().unzip();
    Ok(Session::open(gpu, path, options.resumed_values(path, user_values.unwrap_or_default())?, state, move || {
        waker()
    })?)
}
