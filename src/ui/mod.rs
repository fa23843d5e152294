//! Everything around the picture, in egui alone. It is shown a [`View`] and returns [`Command`]s,
//! so it runs in tests without a window or a GPU.

mod color;
mod controls;
mod icons;
mod keys;
mod number;
mod overlay;
mod panel;
mod parameters;
mod presets;
mod spatial;
mod theme;
mod toast;
mod transport;

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Rect, Sense, Ui};

use crate::diagnostic::{Diagnostic, Place};
use crate::live::{Activity, Clock, Status, Transport};
use crate::params::{Edit, Mouse, Tuning};
use crate::source::disk;

pub use theme::install;

/// What there is to show.
pub struct View<'a> {
    pub path: &'a Path,
    /// The folder that the picker lists, and its effects.
    pub folder: &'a Path,
    pub effects: &'a [PathBuf],
    pub tuning: &'a Tuning,
    pub clock: &'a Clock,
    pub problems: &'a [Diagnostic],
    pub status: Status,
    pub frame_time: Option<Duration>,
    pub fullscreen: bool,
}

/// What the user asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Edit(Edit),
    Transport(Transport),
    /// An effect, or a folder of them.
    Open(PathBuf),
    /// The effect this many places along in the picker.
    OpenNeighbour(isize),
    /// The picker has opened, so its list should be fresh.
    ListEffects,
    OpenInEditor(Place),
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
}

/// The state that belongs to the interface alone.
#[derive(Default)]
pub struct Interface {
    pub panel_hidden: bool,
    pub toasts: toast::Toasts,
    help_open: bool,
    panel: panel::Panel,
    overlay: overlay::Overlay,
    timeline: transport::Timeline,
    mouse: Mouse,
    in_gesture: bool,
}

impl Interface {
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Output {
        let mut commands = Vec::new();
        for action in keys::pressed(ui.ctx()) {
            self.act(action, view, &mut commands);
        }
        let dropped = ui.input(|input| input.raw.dropped_files.last().map(|file| file.path().to_owned()));
        commands.extend(dropped.map(|path| {
            if disk::has_ending(&path, "json") { Command::Edit(Edit::LoadPreset(path)) } else { Command::Open(path) }
        }));

        if !self.panel_hidden {
            self.panel.show(ui, view, &mut commands);
            if let Some(action) = self.timeline.show(ui, view, &mut commands) {
                self.act(action, view, &mut commands);
            }
        }
        let picture = ui.available_rect_before_wrap();
        self.follow_pointer(ui, picture);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            theme::banner(ui, picture, "Drop an effect, a folder or a preset");
        } else if view.tuning.effect().is_none() && view.status.activity == Activity::Compiling {
            theme::banner(ui, picture, "Compiling…");
        }
        self.overlay.show(ui.ctx(), picture, view, &mut commands);
        self.toasts.show(ui.ctx(), picture);
        self.help_open = self.help_open && keys::help_sheet(ui.ctx());

        self.in_gesture |= commands.iter().any(|command| matches!(command, Command::Edit(Edit::Set(..))));
        if self.in_gesture && !ui.input(|input| input.pointer.any_down()) {
            self.in_gesture = false;
            commands.push(Command::Edit(Edit::EndGesture));
        }
        Output { commands, picture_size: pixels(ui, picture.size()), mouse: self.mouse }
    }

    /// Drops what belongs to the effect that was open.
    pub fn leave_effect(&mut self) {
        (self.panel, self.overlay, self.timeline) = Default::default();
    }

    fn act(&mut self, action: keys::Action, view: &View, commands: &mut Vec<Command>) {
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
            Action::Search => (self.panel_hidden, self.panel.focus_search) = (false, true),
            Action::SavePreset => self.panel_hidden &= self.panel.presets.save(view.tuning, commands),
            Action::Dismiss if self.help_open => self.help_open = false,
            Action::Dismiss if self.overlay.is_showing(view.problems) => self.overlay.dismiss(view.problems),
            Action::Dismiss => commands.extend(view.fullscreen.then_some(Command::ToggleFullscreen)),
        }
    }

    /// Only what happens over the picture itself moves `mouse`: the panel keeps its own input.
    fn follow_pointer(&mut self, ui: &Ui, picture: Rect) {
        let response = ui.interact(picture, ui.scope_id().with("picture"), Sense::DRAG);
        let in_picture = |point: egui::Pos2| {
            <[f32; 2]>::from((point - picture.min) * ui.pixels_per_point())
                .map(|at| f64::from(at * 64.0).round() / 64.0)
        };
        let pointer = ui.input(|input| input.pointer.clone());
        let down = response.is_pointer_button_down_on() && pointer.primary_down();
        let position = pointer.latest_pos().filter(|_| down || response.hovered() && !pointer.any_down());
        self.mouse.position = position.map(in_picture).or(self.mouse.position);
        let clicked = response.hovered() && pointer.primary_pressed();
        if down || clicked {
            self.mouse.press = pointer.press_origin().or(position).map(in_picture);
        }
        // A click that starts and ends between two frames still counts as down for one.
        self.mouse.down = down || clicked;
    }
}

fn pixels(ui: &Ui, size: egui::Vec2) -> [u32; 2] {
    <[f32; 2]>::from(size * ui.pixels_per_point()).map(|side| side.round() as u32)
}
