//! This module shows the side panel's offer to carry values and presets over a rename.

use egui::{Button, Label, Margin, RichText, Ui};

use super::command::Command;
use super::theme;
use crate::panel::style::{muted, shorten};

const LONGEST_QUESTION: usize = 240;

#[derive(Clone, Debug, PartialEq)]
pub struct RenameOffer {
    pub question: String,
    pub detail: String,
    /// This is the text of the button that accepts.
    pub action: &'static str,
}

pub fn show(ui: &mut Ui, offer: &RenameOffer, commands: &mut Vec<Command>) {
    theme::card(theme::ACCENT).inner_margin(Margin::symmetric(10, 8)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(shorten(&offer.question, LONGEST_QUESTION)).wrap());
        ui.add(Label::new(muted(&offer.detail)).wrap());
        ui.horizontal_wrapped(|ui| {
            if ui.add(Button::new(RichText::new(offer.action).color(theme::ACCENT))).clicked() {
                commands.push(Command::AcceptRename);
            }
            if ui.button("No").clicked() {
                commands.push(Command::DeclineRename);
            }
        });
    });
}
