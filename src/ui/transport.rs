//! This module shows the bar under the picture: the time controls, the window's buttons, and the status line.

use egui::{Align, Label, Layout, Margin, Slider, SliderClamping, Ui, vec2};

use super::command::Command;
use super::keys::{self, Action};
use super::picture_menu::{self, PictureMenu};
use super::theme::{self, ROW};
use super::view::View;
use crate::controllers::Device;
use crate::live::{Activity, Transport};
use crate::panel::icons::{self, Icon};
use crate::panel::number;
use crate::panel::style::{Palette, muted, named};
use BarWidth::{Least, Medium, Narrow, Wide};

const HEIGHT: f32 = 56.0;
/// The scrub bar covers at least this many seconds.
const SHORTEST_SPAN: f64 = 30.0;

/// A narrower bar leaves controls out. Their keys still work.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum BarWidth {
    Least,
    Narrow,
    Medium,
    Wide,
}

impl BarWidth {
    fn of(points: f32) -> Self {
        match points {
            ..290.0 => Least,
            ..450.0 => Narrow,
            ..600.0 => Medium,
            _ => Wide,
        }
    }
}

/// This shows the bar's buttons, and remembers the action of the one that was clicked.
struct Buttons {
    width: BarWidth,
    clicked: Option<Action>,
}

impl Buttons {
    fn show(&mut self, ui: &mut Ui, needs: BarWidth, icon: Icon, name: &str, action: Action) {
        if self.width >= needs && icons::button(ui, icon, name, &keys::tooltip(ui.ctx(), name, action)).clicked() {
            self.clicked = Some(action);
        }
    }

    fn playback(&mut self, ui: &mut Ui, view: &View) {
        self.show(ui, Narrow, Icon::Restart, "Restart", Action::Restart);
        self.show(ui, Wide, Icon::StepBack, "One frame back", Action::Step(-1));
        if view.clock.is_paused() {
            self.show(ui, Least, Icon::Play, "Play", Action::Pause);
        } else {
            self.show(ui, Least, Icon::Pause, "Pause", Action::Pause);
        }
        self.show(ui, Wide, Icon::Step, "One frame on", Action::Step(1));
    }

    /// These are laid out from right to left.
    fn tools(&mut self, ui: &mut Ui, view: &View) {
        self.show(ui, Least, Icon::Help, "Keys", Action::Help);
        self.show(ui, Least, Icon::Panel, "Hide the panel", Action::TogglePanel);
        self.show(ui, Medium, Icon::Pencil, "Edit the code", Action::ToggleEditor);
        self.show(ui, Medium, Icon::Loupe, "Inspect", Action::ToggleInspector);
        self.show(ui, Wide, Icon::Fullscreen, "Full screen", Action::Fullscreen);
        self.show(ui, Medium, Icon::Export, "Export", Action::Export);
        match view.exports.recording.map(|length| length.as_secs()) {
            Some(seconds) => {
                ui.label(muted(format!("{}:{:02}", seconds / 60, seconds % 60)).color(theme::ERROR));
                self.show(ui, Least, Icon::Recording, "Stop recording", Action::Record);
            }
            None => self.show(ui, Medium, Icon::Record, "Record", Action::Record),
        }
        self.show(ui, Medium, Icon::Camera, "Screenshot", Action::Screenshot);
        self.show(ui, Medium, Icon::Timeline, "Timeline", Action::ToggleTimeline);
        if view.controllers.has_track {
            if view.controllers.switches.is_on(Device::Speaker) {
                self.show(ui, Medium, Icon::Sound, "Turn the sound off", Action::Mute);
            } else {
                self.show(ui, Medium, Icon::Muted, "Turn the sound on", Action::Mute);
            }
        }
    }
}

#[derive(Default)]
pub struct TransportBar {
    /// While the timeline is open, its ruler takes the place of the scrub bar.
    pub has_timeline: bool,
    /// The scrub bar covers this many seconds. That grows with time, but never under a dragging pointer.
    span: f64,
    is_scrubbing: bool,
}

impl TransportBar {
    /// `hides_edits` says that the closed editor holds unsaved text. Returns the action of whatever was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        picture_menu: PictureMenu,
        hides_edits: bool,
        commands: &mut Vec<Command>,
    ) -> Option<Action> {
        let width = BarWidth::of(ui.available_width());
        let mut buttons = Buttons { width, clicked: None };
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 6));
        let bar = egui::Panel::bottom("transport").frame(frame).exact_size(HEIGHT).resizable(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.horizontal(|ui| {
                buttons.playback(ui, view);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    buttons.tools(ui, view);
                    if width >= Narrow {
                        commands.extend(self.time_controls(ui, view, width).map(Command::Transport));
                    }
                });
            });
            ui.spacing_mut().interact_size.y = 16.0;
            ui.horizontal(|ui| {
                ui.add_space(4.0);
                buttons.clicked = buttons.clicked.or(picture_menu.show(ui, view, commands));
                if width >= Medium {
                    picture_menu::show_speed(ui, view);
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| reload_status(ui, view, width, hides_edits))
                    .inner
            })
            .inner
        });
        buttons.clicked.or(bar.inner)
    }

    /// Shows the speed, the time and the scrub bar, from right to left.
    fn time_controls(&mut self, ui: &mut Ui, view: &View, width: BarWidth) -> Option<Transport> {
        let new_speed = if width == Wide { speed_field(ui, view.clock.speed()) } else { None };
        let mut time = view.clock.time();
        let field =
            number::drag(ui.ctx(), &mut time).speed(0.02).fixed_decimals(2).suffix(" s").update_while_editing(false);
        let field = named(ui.add_sized(vec2(72.0, ROW), field), "Time").on_hover_text("Time: drag, or click to type");
        self.is_scrubbing = !self.has_timeline && self.scrub_bar(ui, view, &mut time);
        let seeks = field.changed() || self.is_scrubbing || time != view.clock.time();
        new_speed.map(Transport::Speed).or(seeks.then_some(Transport::Seek(time)))
    }

    /// Returns whether it is being dragged.
    fn scrub_bar(&mut self, ui: &mut Ui, view: &View, time: &mut f64) -> bool {
        if !self.is_scrubbing {
            // Without a loop, the span doubles each time that the clock reaches its end.
            let doubled = SHORTEST_SPAN * (*time / SHORTEST_SPAN).max(1.0).log2().ceil().exp2();
            self.span = view.clock.looping().map_or(doubled, |looping| looping.end);
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(10.0);
        let scrub =
            Slider::new(time, 0.0..=self.span).show_value(false).smart_aim(false).clamping(SliderClamping::Edits);
        named(ui.add(scrub), "Scrub").is_pointer_button_down_on()
    }
}

/// Returns the new speed, if it was changed.
fn speed_field(ui: &mut Ui, mut speed: f64) -> Option<f64> {
    let field = number::drag(ui.ctx(), &mut speed).speed(0.01).max_decimals(2).suffix("×").update_while_editing(false);
    let field = named(ui.add_sized(vec2(52.0, ROW), field), "Playback speed").on_hover_text("Playback speed");
    field.changed().then_some(speed)
}

/// Shows problems, unsaved code and builds, from right to left. Returns the action of the link that was clicked.
fn reload_status(ui: &mut Ui, view: &View, width: BarWidth, hides_edits: bool) -> Option<Action> {
    ui.spacing_mut().item_spacing.x = 14.0;
    let mut clicked = None;
    if let Some(worst) = view.problems.iter().map(|problem| problem.severity).min() {
        let count = view.problems.iter().filter(|problem| problem.severity == worst).count();
        let text = format!("{count} {}{}", worst.word(), if count == 1 { "" } else { "s" });
        if ui.link(muted(text).color(Palette::of(ui).for_severity(worst))).clicked() {
            clicked = Some(Action::ShowProblems);
        }
    }
    if hides_edits {
        let hint = keys::tooltip(ui.ctx(), "The picture shows code that is not in the file yet", Action::ToggleEditor);
        if ui.link(muted("unsaved code").color(theme::WARNING)).on_hover_text(hint).clicked() {
            clicked = Some(Action::ToggleEditor);
        }
    } else if view.shows_linked_text {
        let hint = "The picture follows what you type in your editor, which is not in the file yet";
        ui.label(muted("unsaved code").color(theme::WARNING)).on_hover_text(hint);
    }
    picture_menu::show_quality(ui, view);
    let is_unsaved = hides_edits || view.shows_linked_text;
    let is_quiet = view.problems.is_empty() && !is_unsaved && view.status.activity == Activity::Idle;
    if let Some(reload) = view.status.last_reload.filter(|_| width == Wide || width >= Narrow && is_quiet) {
        ui.add(Label::new(muted(format!("last reload {reload}"))).truncate());
    }
    match view.status.activity {
        Activity::Compiling => {
            ui.label(muted("compiling…").color(theme::ACCENT));
        }
        Activity::Optimising => {
            let hint = "The picture is current. Builds that make it faster to run and to edit are under way.";
            ui.label(muted("optimising…")).on_hover_text(hint);
        }
        Activity::Idle => {}
    }
    clicked
}
