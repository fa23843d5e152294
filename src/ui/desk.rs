//! What the interface knows of performing and exporting, and the cards that float over the picture meanwhile.

use std::time::Duration;

use egui::{Align2, Context, ProgressBar, Rect, vec2};

use super::{Command, theme};
use crate::controllers::{Device, Switches};
use crate::export::{Natural, Progress, Settings};
use crate::live::Pictures;

#[derive(Clone, Default)]
pub struct DeskView {
    pub switches: Switches,
    /// Whether a slot is waiting for it.
    pub wants_camera: bool,
    pub wants_microphone: bool,
    /// Whether there is something to hear.
    pub has_track: bool,
    /// What an export would be like if nothing were said. `None` until there is a picture.
    pub natural: Option<Natural>,
    pub previews: Pictures,
    pub export: Option<Progress>,
    pub recording: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeskCommand {
    Switch(Device, bool),
    /// Waits for a controller for this component of this parameter, or stops waiting.
    Learn(Option<(String, usize)>),
    Fade(Duration),
    /// Starts or stops.
    Record,
    Export(Box<Settings>),
    CancelExport,
}

pub fn cards(ctx: &Context, picture: Rect, desk: &DeskView, commands: &mut Vec<Command>) {
    if desk.export.is_none() && desk.switches.learning.is_none() {
        return;
    }
    let area = egui::Area::new(egui::Id::unique("desk")).constrain_to(picture);
    area.anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -64.0)).show(ctx, |ui| {
        ui.set_width(270.0);
        let mut card = |title: String, cancel, more: &dyn Fn(&mut egui::Ui)| {
            theme::card(theme::LINE).show(ui, |ui| {
                super::panel::row_from_right(ui, |ui| {
                    commands.extend(ui.button("Cancel").clicked().then_some(Command::Desk(cancel)));
                    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                        ui.add(egui::Label::new(title).truncate())
                    });
                });
                more(ui);
            });
        };
        if let Some((name, _)) = &desk.switches.learning {
            card(format!("Learning {name}"), DeskCommand::Learn(None), &|ui| {
                ui.label(theme::muted("Move a knob or a fader on your controller."));
            });
        }
        if let Some(progress) = desk.export {
            card("Exporting".into(), DeskCommand::CancelExport, &|ui| {
                ui.add(ProgressBar::new(progress.done as f32 / progress.total.max(1) as f32).desired_height(6.0));
                ui.label(theme::muted(progress.to_string()));
            });
        }
    });
}
