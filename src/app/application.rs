//! This module does all that the window does in a frame, without the window: it runs the interface, obeys the user's
//! commands, and plays the [`LiveEffect`]. Benchmarks drive it with no display.

mod picture;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::catalog::Catalog;
use super::documents::{self, OpenDocuments};
use super::editor_link::EditorLink;
use super::exports::Exports;
use super::journal::Journal;
use super::options::{AppOptions, EffectOptions};
use super::renames::{Rename, Renames};
use super::waker::Waker;
use super::wipe::WipeSide;
use super::{external_editor, folders, inputs, terminal};
use crate::api::LiveEffect;
use crate::controllers::{Controllers, Device, Signal};
use crate::diagnostic::{self, Diagnostic};
use crate::gpu::Gpu;
use crate::live::{Comparison, FrameRequest, Inspector, PresetPictures, Transport};
use crate::params::state::{self, StateFile};
use crate::params::{Edit, FormerEffect, UserValues};
use crate::ui::{Command, Interface, InterfaceOutput, PictureLayout, PictureView, Thumbnails, View};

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
    renames: Renames,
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
            renames: Renames::new(&catalog.current, effect.session(), folders::state().ok(), waker.clone()),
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
        let shows_unsaved_text = self.shows_unsaved_text();
        let offer = self.renames.update(self.effect.session(), shows_unsaved_text);
        if self.interface.set_rename_offer(offer) {
            self.request_frame();
        }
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
            assets: session.program().map(|program| &program.assets),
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
            Command::AcceptRename => return self.follow_rename(),
            Command::DeclineRename => self.renames.decline(),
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

    fn follow_rename(&mut self) -> Result<Option<String>> {
        let edit = match self.renames.accept() {
            Rename::Parameters(pairs) => Edit::CarryOver(pairs),
            Rename::From(former) => Edit::Inherit(former),
            Rename::To(path) => {
                let former = FormerEffect::new(&self.catalog.current, self.effect.parameter_store().user_values());
                self.open(&path)?;
                if self.catalog.current != path {
                    return Ok(None);
                }
                // There is no other former effect to look for.
                self.renames = Renames::new(&path, self.effect.session(), None, self.waker.clone());
                Edit::Inherit(former.into())
            }
        };
        Ok(self.effect.edit(edit)?)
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
        self.renames = Renames::new(&catalog.current, self.effect.session(), folders::state().ok(), self.waker.clone());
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
