//! A parameter's menu, which gives it a MIDI controller.

use egui::{Popup, Rect, Response, SetOpenCommand, Ui};

use super::{Command, DeskCommand, theme};
use crate::effect::{Parameter, Widget};
use crate::params::{Edit, UserValues};

/// A matrix has too many components for a menu.
const MOST_COMPONENTS: usize = 4;

/// Whether the right button is at work. egui's sliders would follow it as they do the left.
pub fn is_asking(ui: &Ui) -> bool {
    ui.input(|input| input.pointer.secondary_down() || input.pointer.secondary_released())
}

/// A right click anywhere in `row` opens it. A dot marks a parameter that has a controller.
pub fn menu(
    ui: &Ui,
    row: Rect,
    label: &Response,
    parameter: &Parameter,
    user_values: &UserValues,
    commands: &mut Vec<Command>,
) {
    let (name, components) = (&parameter.name, 0..parameter.shape.components().min(MOST_COMPONENTS));
    if components.clone().any(|component| user_values.controller(parameter, component).is_some()) {
        ui.painter().circle_filled(label.rect.left_center() - egui::vec2(6.0, 0.0), 2.0, theme::ACCENT);
    }
    let asked = ui.rect_contains_pointer(row) && ui.input(|input| input.pointer.secondary_clicked());
    Popup::menu(label).open_memory(asked.then_some(SetOpenCommand::Bool(true))).at_pointer_fixed().show(|ui| {
        for component in components.clone() {
            let parts = if matches!(parameter.widget, Widget::Color { .. }) {
                ["red", "green", "blue", "alpha"]
            } else {
                ["x", "y", "z", "w"]
            };
            let part = if components.len() == 1 { String::new() } else { format!(" for {}", parts[component]) };
            let now = user_values.controller(parameter, component).map(|controller| controller.to_string());
            if ui.add(egui::Button::new(format!("Learn MIDI{part}")).shortcut_text(now.unwrap_or_default())).clicked() {
                commands.push(Command::Desk(DeskCommand::Learn(Some((name.clone(), component)))));
            }
            if user_values.learnt(parameter, component).is_some() && ui.button(format!("Forget MIDI{part}")).clicked() {
                commands.push(Command::Edit(Edit::Learn(name.clone(), component, None)));
            }
        }
    });
}
