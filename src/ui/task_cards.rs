//! This module shows the cards that float over the picture while an export runs or a MIDI controller is awaited.

use egui::{Align, Align2, Area, Context, Id, Label, Layout, ProgressBar, Rect, Ui, vec2};

use super::command::{Command, ControllerCommand, ExportCommand};
use super::theme;
use super::view::View;
use crate::panel::style::{muted, row_from_right};

pub fn show(ctx: &Context, picture: Rect, view: &View, commands: &mut Vec<Command>) {
    let learning = view.controllers.switches.learning.as_ref();
    if view.exports.progress.is_none() && learning.is_none() {
        return;
    }
    let area = Area::new(Id::unique("tasks")).constrain_to(picture);
    area.anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -64.0)).show(ctx, |ui| {
        ui.set_width(270.0);
        if let Some(target) = learning {
            let is_cancelled = card(ui, &format!("Learning {}", target.parameter), |ui| {
                ui.label(muted("Move a knob or a fader on your controller."));
            });
            if is_cancelled {
                commands.push(Command::Controller(ControllerCommand::CancelLearning));
            }
        }
        if let Some(progress) = view.exports.progress {
            let is_cancelled = card(ui, "Exporting", |ui| {
                ui.add(ProgressBar::new(progress.done as f32 / progress.total.max(1) as f32).desired_height(6.0));
                ui.label(muted(progress.to_string()));
            });
            if is_cancelled {
                commands.push(Command::Export(ExportCommand::Cancel));
            }
        }
    });
}

/// Returns whether the card's Cancel button was clicked.
fn card(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    let mut is_cancelled = false;
    theme::card(theme::LINE).show(ui, |ui| {
        row_from_right(ui, |ui| {
            is_cancelled = ui.button("Cancel").clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(title).truncate()));
        });
        contents(ui);
    });
    is_cancelled
}
