//! The side panel: which effect, its presets, and its parameters.

use egui::{Align, Layout, Margin, RichText, TextEdit, Ui};

use super::icons::{self, Icon};
use super::keys::{self, Action};
use super::perform::Perform;
use super::presets::Presets;
use super::theme::{self, ROW, muted, named};
use super::{Command, View, controls, parameters};
use crate::diagnostic::Place;
use crate::files::disk;
use crate::params::{Edit, Selection};

#[derive(Default)]
pub struct Panel {
    pub presets: Presets,
    pub focus_search: bool,
    perform: Perform,
    search: String,
    pub parameters: parameters::List,
}

impl Panel {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(12, 10));
        let widest = (ui.available_width() * 0.6).max(200.0);
        egui::Panel::right("panel").frame(frame).default_size(340.0).size_range(280.0_f32.min(widest)..=widest).show(
            ui,
            |ui| {
                header(ui, view, commands);
                let Some(effect) = view.parameter_store.effect() else {
                    ui.label(muted("The parameters appear here once the effect has loaded."));
                    return ui.take_available_space();
                };
                if !effect.description.is_empty() {
                    let mut summary = egui::text::LayoutJob::simple(
                        effect.description.clone(),
                        egui::TextStyle::Small.resolve(ui.style()),
                        theme::MUTED,
                        0.0,
                    );
                    summary.wrap.max_rows = 2;
                    ui.add(egui::Label::new(summary).wrap());
                }
                ui.add_space(4.0);
                self.presets.show(ui, view, commands);
                self.perform.show(ui, view, commands);
                ui.separator();
                self.toolbar(ui, view, commands);
                let footer = egui::Frame::new().inner_margin(Margin { top: 8, ..Margin::ZERO });
                egui::Panel::bottom("footer").frame(footer).resizable(false).show(ui, |ui| {
                    write_buttons(ui, view, commands);
                });
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    self.parameters.show(ui, effect, view, &self.search, commands);
                });
            },
        );
    }

    fn toolbar(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        row_from_right(ui, |ui| {
            let history = [
                (Icon::Redo, "Redo", Action::Redo, Edit::Redo, view.parameter_store.can_redo()),
                (Icon::Undo, "Undo", Action::Undo, Edit::Undo, view.parameter_store.can_undo()),
            ];
            for (icon, name, action, edit, possible) in history {
                let tooltip = keys::tooltip(ui.ctx(), name, action);
                if ui.add_enabled_ui(possible, |ui| icons::button(ui, icon, name, &tooltip)).inner.clicked() {
                    commands.push(Command::Edit(edit));
                }
            }
            let tooltip = keys::tooltip(ui.ctx(), "Randomise within the ranges", Action::Randomise);
            if icons::button(ui, Icon::Dice, "Randomise", &tooltip).clicked() {
                commands.push(Command::Edit(Edit::Randomise(fastrand::u64(..))));
            }
            let field =
                TextEdit::singleline(&mut self.search).hint_text("Search parameters").margin(Margin::symmetric(8, 3));
            let field = named(ui.add(field.desired_width(ui.available_width())), "Search");
            if std::mem::take(&mut self.focus_search) {
                field.request_focus();
            }
            if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                self.search.clear();
            }
        });
    }
}

fn write_buttons(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    let mut button = |selection: Selection, label: &str, hint: &str| {
        let button = egui::Button::new(label).min_size(egui::vec2(ui.available_width(), ROW + 2.0)).truncate();
        if ui.add_enabled(view.parameter_store.has_defaults_to_write(selection), button).on_hover_text(hint).clicked() {
            commands.push(Command::Edit(Edit::WriteDefaults(selection)));
        }
    };
    if view.parameter_store.has_defaults_to_write(Selection::Camera) {
        let hint = "Sets this view in the effect's @camera. Undo takes it back.";
        button(Selection::Camera, "Write the camera into the source", hint);
    }
    let hint = "Sets each changed value's @default in the effect's file, but not the camera. Undo takes it back.";
    button(Selection::Parameters, "Write values into the source as defaults", hint);
}

pub fn row_from_right<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner).inner
}

fn header(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    row_from_right(ui, |ui| {
        let tooltip =
            keys::tooltip(ui.ctx(), &format!("Open {} in your editor", view.path.display()), Action::OpenInEditor);
        if icons::button(ui, Icon::Code, "Open in your editor", &tooltip).clicked() {
            commands.push(Command::OpenInEditor(Place::whole(view.path)));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let title = RichText::new(disk::stem(view.path)).heading().color(egui::Color32::WHITE);
            let picker = controls::drop_down(ui, "effect").selected_text(title).show_ui(ui, |ui| {
                // The list arrives a frame after egui has measured it, and a popup can only shrink.
                if ui.is_sizing_pass() {
                    ui.set_min_height(controls::LIST_HEIGHT);
                }
                for path in view.effects {
                    let row = egui::vec2(ui.available_width(), ui.spacing().interact_size.y);
                    if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, row)) {
                        ui.allocate_space(row);
                        continue;
                    }
                    let name = path.strip_prefix(view.folder).unwrap_or(path).with_extension("");
                    if ui.selectable_label(path == view.path, name.to_string_lossy()).clicked() {
                        commands.push(Command::Open(path.clone()));
                    }
                }
            });
            commands.extend(named(picker.response, "Effect").clicked().then_some(Command::ListEffects));
        });
    });
}
