//! Everything around the picture, in egui alone. It is shown a [`View`] and returns [`Command`]s,
//! so it runs in tests without a window or a GPU.

mod card;
mod code;
mod color;
mod controls;
mod desk;
mod export;
mod icons;
mod inspect;
mod keycode;
mod keys;
mod learn;
mod number;
mod overlay;
mod panel;
mod parameters;
mod perform;
mod pointer;
mod presets;
mod slots;
mod spatial;
mod theme;
mod toast;
mod transport;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::Ui;

use crate::controllers::Device;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::Content;
use crate::live::{Activity, Clock, Status, Transport};
use crate::params::{Edit, Mouse, ParameterStore};

pub use code::{Editor, FileCommand};
pub use desk::{DeskCommand, DeskView};
pub use inspect::Inspect;
pub use theme::install;

/// By slot: a small picture of what it holds, and the size of that.
pub type Thumbnails = std::collections::HashMap<String, (egui::TextureId, [u32; 2])>;

/// What there is to show.
pub struct View<'a> {
    pub path: &'a Path,
    /// The folder that the picker lists, and its effects.
    pub folder: &'a Path,
    pub effects: &'a [PathBuf],
    pub parameter_store: &'a ParameterStore,
    pub clock: &'a Clock,
    pub problems: &'a [Diagnostic],
    pub thumbnails: &'a Thumbnails,
    pub desk: &'a DeskView,
    pub status: Status,
    pub frame_time: Option<Duration>,
    pub fullscreen: bool,
}

/// What the user asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Edit(Edit),
    Transport(Transport),
    Desk(DeskCommand),
    /// For a document of the editor.
    File(FileCommand, PathBuf),
    /// An effect, or a folder of them.
    Open(PathBuf),
    /// The next effect in the picker, or the previous one if negative.
    OpenNeighbour(isize),
    /// The picker has opened, so its list should be fresh.
    ListEffects,
    OpenInEditor(Place),
    /// For the `keyboard` texture: a browser's key code, and whether it went down.
    Key(u8, bool),
    ReleaseKeys,
    Screenshot,
    ToggleFullscreen,
    Quit,
}

#[derive(Default)]
pub struct Output {
    pub commands: Vec<Command>,
    /// The size in pixels of what the panels leave free. The picture goes there, at the top left.
    pub picture_size: [u32; 2],
    pub mouse: Mouse,
    /// The slots whose thumbnails are in sight.
    pub seen_slots: Vec<String>,
}

/// The state that belongs to the interface alone.
#[derive(Default)]
pub struct Interface {
    pub panel_hidden: bool,
    pub toasts: toast::Toasts,
    pub editor: Editor,
    pub inspect: Inspect,
    /// In the last frame.
    picture_size: [u32; 2],
    help_open: bool,
    export: Option<export::Sheet>,
    panel: panel::Panel,
    overlay: overlay::Overlay,
    timeline: transport::Timeline,
    pointer: pointer::Pointer,
    drop: slots::Drop,
    in_gesture: bool,
}

impl Interface {
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Output {
        let mut commands = Vec::new();
        let shader_has_keys = view.parameter_store.effect().is_some_and(|effect| effect.reads(&Content::Keyboard));
        if shader_has_keys {
            keycode::forward(ui.ctx(), &mut commands);
        }
        let (saves, actions): (Vec<_>, Vec<_>) = keys::pressed(ui.ctx(), shader_has_keys)
            .into_iter()
            .partition(|action| *action == keys::Action::SavePreset);
        for action in actions {
            self.act(ui.ctx(), action, view, &mut commands);
        }
        if !self.panel_hidden {
            self.panel.show(ui, view, &mut commands);
            let hides_edits = !self.editor.is_open && self.editor.has_unsaved();
            if let Some(action) = self.timeline.show(ui, view, self.picture_size, hides_edits, &mut commands) {
                self.act(ui.ctx(), action, view, &mut commands);
            }
        }
        self.inspect.show_panel(ui, view);
        self.editor.show_beside(ui, view, &mut self.inspect, &mut commands);
        let picture = ui.available_rect_before_wrap();
        if std::mem::replace(&mut self.picture_size, pixels(ui, picture.size())) != self.picture_size {
            ui.request_repaint();
        }
        if self.inspect.is_open && !ui.input(|input| input.modifiers.alt) {
            self.inspect.follow_pointer(ui, picture, view);
        } else {
            self.pointer.follow(ui, picture, view.parameter_store, &mut commands);
        }
        self.inspect.show_pick(ui, picture, view);
        if let Some(place) = self.inspect.destination.take() {
            self.editor.go_to(place);
            ui.request_repaint();
        }
        self.editor.show_over(ui, picture, view, &mut self.inspect, &mut commands);
        self.drop.show(ui, picture, view.parameter_store, &mut commands);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            theme::banner(ui, picture, "Drop an effect, a folder, a preset, an image, a video, a sound or a mesh");
        } else if view.parameter_store.effect().is_none() && view.status.activity == Activity::Compiling {
            theme::banner(ui, picture, "Compiling…");
        }
        // The editor shows problems in place.
        if !self.editor.is_open {
            self.overlay.show(ui.ctx(), picture, view, &mut commands);
        }
        desk::cards(ui.ctx(), picture, view.desk, &mut commands);
        if let Some(sheet) = self.export.as_mut().filter(|sheet| sheet.is_open) {
            sheet.show(ui.ctx(), &mut commands);
        }
        number::complaint(ui.ctx()).into_iter().for_each(|complaint| self.toasts.fail(complaint));
        self.toasts.show(ui.ctx(), picture);
        self.help_open = self.help_open && keys::help_sheet(ui.ctx());
        // A save comes last, so that it has what was typed in the same frame.
        for action in saves {
            self.act(ui.ctx(), action, view, &mut commands);
            ui.request_repaint();
        }

        self.in_gesture |=
            commands.iter().any(|command| matches!(command, Command::Edit(Edit::Set(..) | Edit::Blend(..))));
        if self.in_gesture && !ui.input(|input| input.pointer.any_down() || input.is_scrolling()) {
            self.in_gesture = false;
            commands.push(Command::Edit(Edit::EndGesture));
        }
        let seen_slots = std::mem::take(&mut self.panel.parameters.seen_slots);
        Output { commands, picture_size: self.picture_size, mouse: self.pointer.mouse, seen_slots }
    }

    /// Drops what belongs to the effect that was open.
    pub fn leave_effect(&mut self) {
        (self.panel, self.overlay, self.timeline, self.export, self.editor, self.inspect) = Default::default();
    }

    fn act(&mut self, ctx: &egui::Context, action: keys::Action, view: &View, commands: &mut Vec<Command>) {
        use keys::Action;
        let mut transport = |transport| commands.push(Command::Transport(transport));
        match action {
            Action::Pause => transport(Transport::TogglePause),
            Action::Step(frames) => transport(Transport::Step(frames)),
            Action::Scrub(seconds) => transport(Transport::Seek(view.clock.time() + seconds)),
            Action::Speed(factor) => transport(Transport::Speed(view.clock.speed() * factor)),
            Action::Restart => transport(Transport::Restart),
            Action::Undo => commands.push(Command::Edit(Edit::Undo)),
            Action::Redo => commands.push(Command::Edit(Edit::Redo)),
            Action::Screenshot => commands.push(Command::Screenshot),
            Action::Record => commands.push(Command::Desk(DeskCommand::Record)),
            Action::Export => self.export = export::Sheet::open(self.export.take(), view),
            Action::Mute => commands
                .push(Command::Desk(DeskCommand::Switch(Device::Speaker, !view.desk.switches.is_on(Device::Speaker)))),
            Action::Recall(number) => {
                let recall = |preset| Command::Edit(Edit::Recall(preset, view.desk.switches.fade));
                commands.extend(view.parameter_store.numbered_preset(number).map(recall));
            }
            Action::Randomise => commands.push(Command::Edit(Edit::Randomise(fastrand::u64(..)))),
            Action::Fullscreen => commands.push(Command::ToggleFullscreen),
            Action::Quit => commands.push(Command::Quit),
            Action::OpenInEditor => {
                let first = view.problems.first().map(|problem| problem.place().clone());
                commands.push(Command::OpenInEditor(first.unwrap_or_else(|| Place::whole(view.path))));
            }
            Action::NextEffect(step) => commands.push(Command::OpenNeighbour(step)),
            Action::TogglePanel => self.panel_hidden = !self.panel_hidden,
            Action::Help => self.help_open = !self.help_open,
            Action::ShowProblems => self.overlay.reveal(),
            Action::Code => {
                self.editor.is_open = !self.editor.is_open;
                ctx.request_repaint();
            }
            Action::Inspect => {
                self.inspect.toggle();
                // Now, and not at the first pick, which would move the picture under the pointer.
                self.editor.is_open |= self.inspect.is_open;
                ctx.request_repaint();
            }
            Action::Search if self.editor.has_keys(ctx) => self.editor.find(),
            Action::SavePreset if self.editor.has_keys(ctx) || self.editor.has_unsaved() => self.editor.save(commands),
            Action::Search => (self.panel_hidden, self.panel.focus_search) = (false, true),
            Action::SavePreset => self.panel_hidden &= self.panel.presets.save(view.parameter_store, commands),
            Action::Dismiss if self.help_open => self.help_open = false,
            Action::Dismiss if self.export.as_ref().is_some_and(|sheet| sheet.is_open) => {
                self.export.iter_mut().for_each(|sheet| sheet.is_open = false)
            }
            Action::Dismiss if view.desk.switches.learning.is_some() => {
                commands.push(Command::Desk(DeskCommand::Learn(None)))
            }
            Action::Dismiss if self.overlay.is_showing(view.problems) => self.overlay.dismiss(view.problems),
            Action::Dismiss => commands.extend(view.fullscreen.then_some(Command::ToggleFullscreen)),
        }
    }
}

fn pixels(ui: &Ui, size: egui::Vec2) -> [u32; 2] {
    <[f32; 2]>::from(size * ui.pixels_per_point()).map(|side| side.round() as u32)
}
