//! This module does all that the window does in a frame, without the window: it runs the interface, obeys the user's
//! commands, and plays the [`LiveEffect`]. Benchmarks drive it with no display.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::catalog::Catalog;
use super::documents::{self, OpenDocuments};
use super::editor_link::EditorLink;
use super::exports::Exports;
use super::journal::Journal;
use super::options::{AppOptions, EffectOptions};
use super::waker::Waker;
use super::wipe::WipeSide;
use super::{external_editor, folders, inputs, terminal};
use crate::api::LiveEffect;
use crate::controllers::{Controllers, Device, Signal};
use crate::diagnostic::{self, Diagnostic};
use crate::gpu::Gpu;
use crate::live::{Comparison, FrameRequest, Inspector, PresetPictures, Reload, ShownFrame, Transport};
use crate::params::UserValues;
use crate::params::state::{self, StateFile};
use crate::render::{Presentation, Thumbnail};
use crate::ui::{Command, Interface, InterfaceOutput, PictureLayout, PictureView, Thumbnails, View};

/// The cost on show changes this often, since nobody could read it if it changed any faster.
const COST_SHOWN_FOR: Duration = Duration::from_millis(500);

/// This is what a frame needs to know of the window.
pub struct FrameInput<'a> {
    pub egui: &'a egui::Context,
    pub input: egui::RawInput,
    /// The size is in pixels.
    pub size: [u32; 2],
    pub thumbnails: &'a Thumbnails,
    pub frame_time: Option<Duration>,
    pub fullscreen: bool,
}

pub struct App {
    pub interface: Interface,
    pub catalog: Catalog,
    pub effect: LiveEffect,
    /// A frame is wanted at this time, even if the clock is paused.
    pub repaint_at: Option<Instant>,
    effect_options: EffectOptions,
    gpu: Gpu,
    problems: Vec<Diagnostic>,
    visible_slots: Vec<String>,
    layout: PictureLayout,
    wipe: WipeSide,
    last_request: Option<FrameRequest>,
    /// The status line says this of the picture, and its cost is from that time.
    picture_view: PictureView,
    cost_read_at: Instant,
    /// The user has been told that leaving this effect would lose something.
    is_warned: bool,
    controllers: Controllers,
    preset_pictures: PresetPictures,
    exports: Exports,
    documents: OpenDocuments,
    editor_link: Option<EditorLink>,
    /// This exists only while the inspector is open.
    inspector: Option<Inspector>,
    waker: Waker,
}

impl App {
    pub fn new(gpu: Gpu, options: AppOptions, catalog: Catalog, waker: Waker) -> Result<Self> {
        // The effect is opened first, so that it compiles while the rest is set up.
        let mut effect = open_effect(&gpu, &catalog.current, &options.effect, &waker)?;
        effect.session_mut().set_previews(options.picture.soft_frames);
        let mut controllers = inputs::start(&options.controllers, waker.clone())?;
        inputs::enter_effect(&mut controllers, effect.session())?;
        let mut interface = Interface::default();
        interface.panel_hidden = options.hides_panel;
        interface.picture_settings = options.picture;
        Ok(Self {
            interface,
            catalog,
            effect,
            repaint_at: Some(Instant::now()),
            effect_options: options.effect,
            problems: Vec::new(),
            visible_slots: Vec::new(),
            layout: PictureLayout::default(),
            wipe: WipeSide::default(),
            last_request: None,
            picture_view: PictureView::default(),
            cost_read_at: Instant::now(),
            is_warned: false,
            preset_pictures: start_preset_pictures(&gpu, &controllers)?,
            controllers,
            exports: Exports::new(gpu.clone(), waker.clone())?,
            documents: OpenDocuments::default(),
            editor_link: options.link_folder.and_then(|folder| EditorLink::start(&folder, waker.clone())),
            inspector: None,
            gpu,
            waker,
        })
    }

    /// Refuses once if tweaks or text could not be put on disk, since the window then holds their only copy.
    pub fn may_leave(&mut self) -> bool {
        let journals_flushed = self.documents.journals().try_for_each(Journal::flush);
        let state_flushed = self.effect.session().state().map_or(Ok(()), StateFile::flush);
        match journals_flushed.and(state_flushed) {
            Err(problem) if !self.is_warned => {
                self.report(&anyhow!("{}. Do that again to leave all the same", problem.message));
                self.is_warned = true;
                false
            }
            _ => true,
        }
    }

    /// Finishes what is being written.
    pub fn close(&mut self) {
        self.effect.session_mut().close_state();
        self.effect.player_mut().executor.stop();
        self.wipe.comparison = None;
        self.editor_link = None;
        self.exports.close();
        self.documents = OpenDocuments::default();
    }

    /// Goes on with a new device in place of a lost one.
    pub(super) fn move_to(&mut self, gpu: Gpu) -> Result<()> {
        self.effect.move_to(&gpu)?;
        self.exports.move_to(gpu.clone());
        self.gpu = gpu;
        self.enter_effect()
    }

    /// Restarts whatever was working on another effect, or on another device.
    fn enter_effect(&mut self) -> Result<()> {
        self.inspector = None;
        self.wipe.leave(&mut self.effect);
        self.editor_link.iter_mut().for_each(EditorLink::forget_files);
        self.preset_pictures = start_preset_pictures(&self.gpu, &self.controllers)?;
        inputs::enter_effect(&mut self.controllers, self.effect.session())
    }

    pub(super) fn request_frame(&mut self) {
        self.repaint_at = Some(Instant::now());
    }

    fn request_frame_at(&mut self, time: Option<Instant>) {
        self.repaint_at = self.repaint_at.into_iter().chain(time).min();
    }

    /// Takes in what other threads have sent.
    pub fn woken(&mut self) {
        self.take_notices();
        let effect_has_changed = self.effect.update() | self.effect.player_mut().collect();
        self.follow_editors();
        let old_problems = self.problems.clone();
        self.gather_problems();
        self.note_version();
        // While the inspector or the wipe is open, the news may be that a probe or the other side is ready.
        let is_awaited = self.interface.inspector.is_open || self.interface.wipe.is_open;
        if effect_has_changed || is_awaited || self.problems != old_problems {
            self.request_frame();
        }
    }

    fn follow_editors(&mut self) {
        let Some(link) = &mut self.editor_link else { return };
        let was_marked = self.effect.session().shows_linked_text();
        link.update(self.effect.session_mut(), &self.interface.inspector);
        if self.effect.session().shows_linked_text() != was_marked {
            self.request_frame();
        }
    }

    /// Returns whether the picture is made from text that is being typed, here or in another editor.
    pub(super) fn shows_unsaved_text(&self) -> bool {
        self.interface.editor.has_unsaved() || self.effect.session().shows_linked_text()
    }

    fn note_version(&mut self) {
        if !self.shows_unsaved_text() {
            self.wipe.note_version(&self.effect);
        }
    }

    fn take_notices(&mut self) {
        if self.catalog.take_list() {
            self.request_frame();
        }
        for notices in [self.exports.update(), self.controllers.update(self.effect.session_mut())].into_iter().flatten()
        {
            self.request_frame();
            for notice in notices {
                if let Ok(text) = &notice {
                    diagnostic::say(text);
                }
                self.tell(notice.map(Some));
            }
        }
    }

    fn gather_problems(&mut self) {
        // Half-typed text is not for the terminal.
        if self.shows_unsaved_text() {
            self.problems = self.effect.diagnostics().cloned().collect();
        } else {
            terminal::print_new_problems(&mut self.problems, self.effect.diagnostics());
        }
        self.problems.extend(self.documents.journals().filter_map(Journal::problem));
        self.problems.extend(self.effect.session().state().and_then(StateFile::problem));
    }

    /// Returns whether the effect's clock is running.
    pub(super) fn is_running(&self) -> bool {
        let session = self.effect.session();
        !self.effect.player().clock.is_paused() && (session.program().is_some() || session.preview().is_some())
    }

    /// Returns whether one frame should follow another without a pause. The end of a heavy frame wakes the window.
    pub(super) fn is_animating(&self) -> bool {
        let is_moving = self.is_running()
            || self.exports.is_recording()
            || self.effect.parameter_store().is_fading()
            || self.controllers.switches.is_on(Device::Microphone);
        is_moving && !self.effect.player().is_drawing()
    }

    /// Returns whether there is a save to show, which should not wait for the next scheduled frame.
    pub fn is_due_at_once(&self) -> bool {
        self.effect.player().is_due_at_once(self.effect.session())
    }

    /// Returns what the window shows in the picture's place.
    pub fn picture(&self) -> Option<Presentation<'_>> {
        let presentation = self.layout.in_window(&self.effect.player().shown()?.view);
        let columns = self.interface.wipe.columns_of(presentation.viewport.size[0]);
        let compared = self.wipe.comparison.as_ref().and_then(Comparison::picture).map(|other| (other, columns));
        Some(Presentation { compared, ..presentation })
    }

    /// Returns what a projector's window of this size shows, which is never the wipe or the inspector's view.
    pub fn projected_picture(&self, size: [u32; 2]) -> Option<Presentation<'_>> {
        Some(self.layout.on_projector(&self.effect.player().shown()?.picture, size))
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.exports.is_interrupted()
    }

    /// Runs the interface, obeys it, and submits the picture.
    /// Returns what egui painted, and the commands that only a window can obey.
    pub fn draw(&mut self, frame: FrameInput, started: Instant) -> (egui::FullOutput, Vec<Command>) {
        self.take_notices();
        self.effect.update();
        self.effect.player_mut().collect();
        let for_inspector = self.gather_findings();
        self.update_picture_view(started);
        self.gather_problems();
        let opened = self.documents.open_files(&mut self.interface.editor, self.effect.session(), &self.waker);
        self.tell(opened);

        let window_size = frame.size;
        let egui = frame.egui;
        let (painted, mut output) = self.run_interface(frame);
        self.documents.share_edits(&self.interface.editor, self.effect.session_mut());
        self.repaint_at = if output.commands.is_empty() {
            let viewport = painted.viewport_output.get(&egui::ViewportId::ROOT);
            viewport.and_then(|viewport| started.checked_add(viewport.repaint_delay))
        } else {
            Some(started)
        };
        for command in output.commands.extract_if(.., |command| !command.is_for_window()) {
            let outcome = self.obey(command);
            self.tell(outcome);
        }

        let area = [0, 1].map(|axis| output.area_size[axis].min(window_size[axis]));
        self.layout = self.interface.layout(self.effect.parameter_store(), area);
        self.draw_picture(FrameRequest {
            mouse: output.mouse.scaled(self.layout.render_scale),
            is_dragging: egui.input(|input| input.pointer.any_down()),
            may_be_soft: self.may_be_soft(),
            is_transparent: self.layout.canvas.is_transparent,
            ..FrameRequest::in_window(started, self.layout.drawn_size())
        });
        self.request_frame_at(for_inspector);
        self.visible_slots = output.visible_slots;
        (painted, output.commands)
    }

    fn may_be_soft(&self) -> bool {
        let canvas = self.layout.canvas;
        // The layout follows a new canvas only once its effect is built, so a preview would have the wrong shape.
        let preview = self.effect.session().preview();
        self.interface.picture_settings.soft_frames
            && !self.exports.is_recording()
            && !canvas.shape.is_pixelated()
            && preview.is_none_or(|preview| preview.values.canvas(&preview.program.effect) == canvas)
    }

    fn draw_picture(&mut self, request: FrameRequest) {
        let now = request.now;
        self.last_request = Some(request);
        self.effect.session_mut().set_previews(self.interface.picture_settings.soft_frames);
        let old_problem = self.effect.player().problem().cloned();
        self.effect.session_mut().advance(now);
        self.controllers.feed_inputs(self.effect.session());
        let is_busy = self.exports.is_recording() || self.exports.is_exporting();
        self.preset_pictures
            .follow(self.effect.session(), !self.interface.panel_hidden && old_problem.is_none() && !is_busy);
        if let Err(error) = self.prepare_inspector() {
            self.report(&error);
        }

        self.wipe.choose(self.interface.wipe.subject(), &mut self.effect);
        if !self.effect.player().holds_new_save(self.effect.session()) {
            self.effect.play(request);
        }
        self.wipe.follow(&mut self.effect, request);
        let notice = self.wipe.comparison.as_ref().and_then(Comparison::notice);
        if std::mem::replace(&mut self.interface.wipe.notice, notice) != self.interface.wipe.notice {
            self.repaint_at = Some(now);
        }

        self.controllers.play_sound(self.effect.session(), &self.effect.player().clock, now);
        if let Err(error) = self.exports.take_picture(&self.effect, now) {
            self.report(&error);
        }
        if self.effect.player().problem() != old_problem.as_ref() {
            self.repaint_at = Some(now);
        }
    }

    /// Puts the inspector's probes into the next frame, or takes them out once it has closed.
    fn prepare_inspector(&mut self) -> Result<()> {
        let (session, player) = self.effect.parts_mut();
        if !self.interface.inspector.is_open {
            self.inspector = None;
            player.executor.capture = None;
            player.probed = None;
            return Ok(());
        }
        if self.inspector.is_none() {
            let waker = self.waker.clone();
            self.inspector = Some(Inspector::new(&self.gpu, move || waker())?);
        }
        if let Some(inspector) = &mut self.inspector {
            inspector.prepare(&self.interface.inspector.inspection, session, player);
        }
        Ok(())
    }

    /// Records the drawing of fresh thumbnails, unless none can be seen.
    pub fn thumbnails(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<Vec<Thumbnail>> {
        (!self.interface.panel_hidden || self.interface.inspector.is_open)
            .then(|| self.effect.player_mut().executor.thumbnails(encoder, &self.visible_slots))
    }

    /// Call it once the frame is on the screen. Returns the reload that the frame was the first to show.
    pub fn presented(&mut self) -> Option<Reload> {
        let now = Instant::now();
        let for_inspector = self.gather_findings();
        self.request_frame_at(for_inspector);
        self.follow_editors();
        self.note_version();
        let (session, player) = self.effect.parts_mut();
        let reload = if player.has_tried(session) { session.frame_finished() } else { None };
        if player.shown().zip(session.preview()).is_some_and(|(shown, it)| Arc::ptr_eq(&shown.program, &it.program)) {
            session.preview_shown();
        }
        // The status line was laid out before the picture was drawn, so it catches up in the next frame.
        if self.update_picture_view(now) || reload.is_some() {
            self.request_frame();
        }
        match self.effect.player().sharpens_at(now).zip(self.last_request) {
            // Waiting for the display would only delay the full picture.
            Some((due, request)) if due <= now => {
                self.effect.play(FrameRequest { now, patience: Duration::ZERO, ..request });
                self.request_frame();
            }
            later => self.request_frame_at(later.map(|(due, _)| due)),
        }
        reload
    }

    /// Returns when the inspector wants another frame.
    fn gather_findings(&mut self) -> Option<Instant> {
        self.inspector.as_mut()?.gather(self.effect.player(), &mut self.interface.inspector.findings)
    }

    /// Returns whether the status line has something new to say.
    fn update_picture_view(&mut self, now: Instant) -> bool {
        let player = self.effect.player();
        let old = self.picture_view;
        if old.cost.is_none() || !self.is_running() || now >= self.cost_read_at + COST_SHOWN_FOR {
            self.picture_view.cost = player.frame_cost().or(old.cost.filter(|_| player.shown().is_some()));
            self.cost_read_at = now;
        }
        self.picture_view.divisor = player.shown().map_or(1, |shown| shown.divisor);
        self.picture_view.is_preview = player.shown().is_some_and(ShownFrame::is_preview);
        self.picture_view != old
    }

    fn run_interface(&mut self, frame: FrameInput) -> (egui::FullOutput, InterfaceOutput) {
        let session = self.effect.session();
        let view = View {
            path: &self.catalog.current,
            folder: &self.catalog.folder,
            effects: &self.catalog.effects,
            parameter_store: session.parameter_store(),
            clock: &self.effect.player().clock,
            problems: &self.problems,
            thumbnails: frame.thumbnails,
            preset_pictures: &self.preset_pictures.pictures(),
            controllers: &inputs::view(&self.controllers, session),
            exports: &self.exports.view(session),
            status: session.status(),
            shows_linked_text: session.shows_linked_text(),
            picture: self.picture_view,
            frame_time: frame.frame_time,
            fullscreen: frame.fullscreen,
        };
        let mut output = InterfaceOutput::default();
        let mut commands = Vec::new();
        // egui may run a second pass to settle its layout. The first pass's commands still count.
        let painted = frame.egui.run_ui(frame.input, |ui| {
            output = self.interface.show(ui, &view);
            commands.append(&mut output.commands);
        });
        (painted, InterfaceOutput { commands, ..output })
    }

    /// Returns what to tell the user.
    pub fn obey(&mut self, command: Command) -> Result<Option<String>> {
        match command {
            Command::Edit(edit) => return Ok(self.effect.edit(edit)?),
            Command::File(command, path) => return documents::obey(command, &path, &mut self.interface.editor),
            Command::Transport(transport) => {
                self.effect.player_mut().transport(transport);
                self.wipe
                    .comparison
                    .iter_mut()
                    .filter(|_| transport == Transport::Restart)
                    .for_each(Comparison::restart);
            }
            Command::Open(path) => self.open(&path)?,
            Command::OpenNeighbour(step) => {
                if let Some(path) = self.catalog.neighbour(step) {
                    self.open(&path)?;
                }
            }
            Command::ListEffects => self.catalog.list(self.waker.clone()),
            Command::OpenInEditor(place) => external_editor::open(&place)?,
            Command::Key { code, is_down } => self.effect.player_mut().keyboard.set(code, is_down),
            Command::ReleaseKeys => self.effect.player_mut().keyboard.release_all(),
            Command::Controller(command) => inputs::obey(&mut self.controllers, command)?,
            Command::Export(command) => self.exports.obey(command, &self.effect)?,
            Command::ToggleFullscreen
            | Command::ToggleProjector
            | Command::ToggleProjectorFullscreen
            | Command::Quit => {}
        }
        Ok(None)
    }

    /// Shows the user a command's notice or its error.
    pub(super) fn tell(&mut self, outcome: Result<Option<String>>) {
        match outcome {
            Ok(None) => {}
            Ok(Some(notice)) => {
                self.interface.toasts.tell(notice);
                self.request_frame();
            }
            Err(error) => self.report(&error),
        }
    }

    /// Shows `error` in the window and in the terminal.
    fn report(&mut self, error: &anyhow::Error) {
        terminal::print_error(error);
        let problem = error.downcast_ref::<Diagnostic>();
        self.interface.toasts.fail(problem.map_or_else(|| format!("{error:#}"), Diagnostic::summary));
        self.request_frame();
    }

    fn open(&mut self, path: &Path) -> Result<()> {
        let catalog = self.catalog.moved_to(path)?;
        if catalog.current == self.catalog.current {
            self.catalog = catalog;
            return Ok(());
        }
        if !self.may_leave() {
            return Ok(());
        }
        let effect = open_effect(&self.gpu, &catalog.current, &self.effect_options.for_another_effect(), &self.waker)?;
        let mut old = std::mem::replace(&mut self.effect, effect);
        old.session_mut().close_state();
        // Closing an effect waits for its builds.
        std::thread::spawn(move || old.close());
        self.catalog = catalog;
        self.interface.leave_effect();
        self.documents = OpenDocuments::default();
        self.is_warned = false;
        self.enter_effect()
    }
}

/// Opens the effect with the values that the last window left, unless there is no folder to keep those in.
fn open_effect(gpu: &Gpu, path: &Path, options: &EffectOptions, waker: &Waker) -> Result<LiveEffect> {
    let waker = waker.clone();
    let wake = move || waker();
    let (state, saved) = match folders::state() {
        Ok(folder) => {
            let (state, saved) = state::open(&folder, path, wake.clone());
            (Some(state), saved)
        }
        Err(error) => {
            terminal::print_error(&error);
            (None, UserValues::default())
        }
    };
    Ok(LiveEffect::start(gpu, path, options.resumed_values(path, saved)?, state, wake)?)
}

fn start_preset_pictures(gpu: &Gpu, controllers: &Controllers) -> Result<PresetPictures> {
    let sender = controllers.sender();
    PresetPictures::start(gpu.clone(), move || _ = sender.send(Signal::Repaint))
}
