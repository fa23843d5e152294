//! The bar under the picture: time controls, and the status line.

use egui::{Align, Layout, Margin, Slider, Ui, vec2};

use super::icons::{self, Icon};
use super::keys::{self, Action};
use super::number;
use super::theme::{self, ROW, muted, named};
use super::{Command, View, overlay};
use crate::controllers::Device;
use crate::live::{Activity, Transport};
use Room::{Least, Medium, Narrow, Wide};

const HEIGHT: f32 = 56.0;
const SHORTEST_SPAN: f64 = 30.0;

/// A narrower bar leaves controls out. Their keys still work.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Room {
    Least,
    Narrow,
    Medium,
    Wide,
}

impl Room {
    fn in_width(width: f32) -> Self {
        match width {
            ..290.0 => Least,
            ..450.0 => Narrow,
            ..600.0 => Medium,
            _ => Wide,
        }
    }
}

#[derive(Default)]
pub struct Timeline {
    /// The seconds that the scrub bar covers. It grows with time, but never under a dragging pointer.
    span: f64,
    scrubbing: bool,
}

impl Timeline {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &View,
        picture_size: [u32; 2],
        hides_edits: bool,
        commands: &mut Vec<Command>,
    ) -> Option<Action> {
        let mut chosen = None;
        let room = Room::in_width(ui.available_width());
        let mut button = |ui: &mut Ui, needs: Room, icon, name: &str, action| {
            let tooltip = keys::tooltip(ui.ctx(), name, action);
            let clicked = room >= needs && icons::button(ui, icon, name, &tooltip).clicked();
            chosen = chosen.or(clicked.then_some(action));
        };
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 6));
        let bar = egui::Panel::bottom("transport").frame(frame).exact_size(HEIGHT).resizable(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.horizontal(|ui| {
                let (icon, name) = if view.clock.is_paused() { (Icon::Play, "Play") } else { (Icon::Pause, "Pause") };
                button(ui, Narrow, Icon::Restart, "Restart", Action::Restart);
                button(ui, Wide, Icon::StepBack, "One frame back", Action::Step(-1));
                button(ui, Least, icon, name, Action::Pause);
                button(ui, Wide, Icon::Step, "One frame on", Action::Step(1));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    button(ui, Least, Icon::Help, "Keys", Action::Help);
                    button(ui, Least, Icon::Panel, "Hide the panel", Action::TogglePanel);
                    button(ui, Medium, Icon::Pencil, "Edit the code", Action::Code);
                    button(ui, Medium, Icon::Loupe, "Inspect", Action::Inspect);
                    button(ui, Wide, Icon::Fullscreen, "Full screen", Action::Fullscreen);
                    button(ui, Medium, Icon::Export, "Export", Action::Export);
                    match view.desk.recording.map(|length| length.as_secs()) {
                        Some(seconds) => {
                            ui.label(muted(format!("{}:{:02}", seconds / 60, seconds % 60)).color(theme::ERROR));
                            button(ui, Least, Icon::Recording, "Stop recording", Action::Record);
                        }
                        None => button(ui, Medium, Icon::Record, "Record", Action::Record),
                    }
                    button(ui, Medium, Icon::Camera, "Screenshot", Action::Screenshot);
                    match view.desk.switches.is_on(Device::Speaker) {
                        _ if !view.desk.has_track => {}
                        true => button(ui, Medium, Icon::Sound, "Turn the sound off", Action::Mute),
                        false => button(ui, Medium, Icon::Muted, "Turn the sound on", Action::Mute),
                    }
                    if room >= Narrow {
                        commands.extend(self.time_controls(ui, view, room).map(Command::Transport));
                    }
                });
            });
            status_line(ui, view, picture_size, room, hides_edits)
        });
        chosen.or(bar.inner)
    }

    /// From right to left.
    fn time_controls(&mut self, ui: &mut Ui, view: &View, room: Room) -> Option<Transport> {
        let (mut time, mut speed) = (view.clock.time(), view.clock.speed());
        let sped = room == Wide && {
            let field =
                number::drag(ui.ctx(), &mut speed).speed(0.01).max_decimals(2).suffix("×").update_while_editing(false);
            named(ui.add_sized(vec2(52.0, ROW), field), "Playback speed").on_hover_text("Playback speed").changed()
        };
        let field =
            number::drag(ui.ctx(), &mut time).speed(0.02).fixed_decimals(2).suffix(" s").update_while_editing(false);
        let typed =
            named(ui.add_sized(vec2(72.0, ROW), field), "Time").on_hover_text("Time: drag, or click to type").changed();
        if !self.scrubbing {
            self.span = SHORTEST_SPAN * (time / SHORTEST_SPAN).max(1.0).log2().ceil().exp2();
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(10.0);
        let scrub = Slider::new(&mut time, 0.0..=self.span)
            .show_value(false)
            .smart_aim(false)
            .clamping(egui::SliderClamping::Edits);
        self.scrubbing = named(ui.add(scrub), "Scrub").is_pointer_button_down_on();
        let sought = typed || self.scrubbing || time != view.clock.time();
        sped.then_some(Transport::Speed(speed)).or(sought.then_some(Transport::Seek(time)))
    }
}

fn status_line(ui: &mut Ui, view: &View, [width, height]: [u32; 2], room: Room, hides_edits: bool) -> Option<Action> {
    let frame = match view.frame_time.filter(|_| !view.clock.is_paused()) {
        Some(time) => format!("{:.1} ms a frame, {:.0} fps", time.as_secs_f64() * 1e3, 1.0 / time.as_secs_f64()),
        None if view.clock.is_paused() => "paused".into(),
        None => "starting".into(),
    };
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal(|ui| {
        ui.add_space(4.0);
        ui.label(muted(if room >= Medium {
            format!("{width} × {height}   ·   {frame}")
        } else {
            format!("{width} × {height}")
        }));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            let worst = view.problems.iter().map(|problem| problem.severity).min();
            let count = |worst| view.problems.iter().filter(|problem| problem.severity == worst).count();
            let badge = worst.map(|worst| {
                let text = format!("{} {}{}", count(worst), worst.word(), if count(worst) == 1 { "" } else { "s" });
                ui.link(muted(text).color(overlay::color_of(worst)))
            });
            let reminder = hides_edits.then(|| {
                let hint = keys::tooltip(ui.ctx(), "The picture shows code that is not in the file yet", Action::Code);
                ui.link(muted("unsaved code").color(theme::WARNING)).on_hover_text(hint)
            });
            let is_quiet = worst.is_none() && !hides_edits && view.status.activity == Activity::Idle;
            if let Some(reload) = view.status.last_reload.filter(|_| room == Wide || room >= Narrow && is_quiet) {
                ui.add(egui::Label::new(muted(format!("last reload {reload}"))).truncate());
            }
            match view.status.activity {
                Activity::Compiling => _ = ui.label(muted("compiling…").color(theme::ACCENT)),
                Activity::Optimising => {
                    _ = ui.label(muted("optimising…")).on_hover_text(
                        "The picture is current. Builds that make it faster to run and to edit are under way.",
                    )
                }
                Activity::Drafting => _ = ui.label(muted("draft").color(theme::ACCENT)).on_hover_text(
                    "The picture is current, but from a quick build that runs slower. The exact build will replace it.",
                ),
                Activity::Idle => {}
            }
            let clicked = |link: Option<egui::Response>, action| link?.clicked().then_some(action);
            clicked(badge, Action::ShowProblems).or(clicked(reminder, Action::Code))
        })
        .inner
    })
    .inner
}
