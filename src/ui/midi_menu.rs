//! This module adds the menu that gives a parameter a MIDI controller.

use egui::{Button, Popup, SetOpenCommand, Ui, vec2};

use super::command::{Command, ControllerCommand};
use super::theme;
use crate::controllers::LearnTarget;
use crate::effect::Widget;
use crate::panel::parameters::ParameterRow;
use crate::params::{Edit, UserValues};

/// A matrix has too many components for a menu.
const MOST_COMPONENTS: usize = 4;

/// A right click anywhere in `row` opens the menu. A dot marks a parameter that has a controller.
pub fn show(ui: &Ui, row: &ParameterRow, user_values: &UserValues, commands: &mut Vec<Command>) {
    let parameter = row.parameter;
    let count = parameter.shape.components().min(MOST_COMPONENTS);
    if (0..count).any(|component| user_values.controller(parameter, component).is_some()) {
        ui.painter().circle_filled(row.label.rect.right_center() + vec2(4.0, 0.0), 2.0, theme::ACCENT);
    }
    let is_clicked =
        count > 0 && ui.rect_contains_pointer(row.rect) && ui.input(|input| input.pointer.secondary_clicked());
    let menu = Popup::menu(&row.label).open_memory(is_clicked.then_some(SetOpenCommand::Bool(true)));
    menu.at_pointer_fixed().show(|ui| {
        let names = match parameter.widget {
            Widget::Color { .. } => ["red", "green", "blue", "alpha"],
            _ => ["x", "y", "z", "w"],
        };
        for (component, name) in names.into_iter().enumerate().take(count) {
            let suffix = if count == 1 { String::new() } else { format!(" for {name}") };
            let current = user_values.controller(parameter, component).map(|controller| controller.to_string());
            if ui.add(Button::new(format!("Learn MIDI{suffix}")).shortcut_text(current.unwrap_or_default())).clicked() {
                let target = LearnTarget { parameter: parameter.name.clone(), component };
                commands.push(Command::Controller(ControllerCommand::Learn(target)));
            }
            if user_values.learnt(parameter, component).is_some() && ui.button(format!("Forget MIDI{suffix}")).clicked()
            {
                commands.push(Command::Edit(Edit::Learn(parameter.name.clone(), component, None)));
            }
        }
    });
}
