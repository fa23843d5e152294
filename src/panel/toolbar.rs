//! This module shows the controls around the parameters: search, randomise, undo, redo, and writing defaults.

use egui::{Button, Key, Margin, TextEdit, Ui, vec2};

use super::icons::{self, Icon};
use super::style::{named, row_from_right, row_height};
use crate::params::{Edit, ParameterStore, Selection};

#[derive(Clone, Copy)]
pub enum Tool {
    Undo,
    Redo,
    Randomise,
}

#[derive(Default)]
pub struct Toolbar {
    pub search: String,
    /// Setting this moves the keyboard's focus to the search field when it is next shown.
    pub wants_focus: bool,
}

impl Toolbar {
    /// `tooltip` turns a tool's description into its tooltip, so that the caller can add a key.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        store: &ParameterStore,
        tooltip: impl Fn(Tool, &str) -> String,
        edits: &mut Vec<Edit>,
    ) {
        row_from_right(ui, |ui| {
            let redo = |ui: &mut Ui| icons::button(ui, Icon::Redo, "Redo", &tooltip(Tool::Redo, "Redo"));
            if ui.add_enabled(store.can_redo(), redo).clicked() {
                edits.push(Edit::Redo);
            }
            let undo = |ui: &mut Ui| icons::button(ui, Icon::Undo, "Undo", &tooltip(Tool::Undo, "Undo"));
            if ui.add_enabled(store.can_undo(), undo).clicked() {
                edits.push(Edit::Undo);
            }
            let hint = tooltip(Tool::Randomise, "Randomise within the ranges");
            if icons::button(ui, Icon::Dice, "Randomise", &hint).clicked() {
                edits.push(Edit::Randomise(fastrand::u64(..)));
            }
            self.search_field(ui);
        });
    }

    fn search_field(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.search)
            .id_salt("search")
            .hint_text("Search parameters")
            .margin(Margin::symmetric(8, 3))
            .desired_width(ui.available_width());
        let field = named(ui.add(field), "Search");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.search.clear();
        }
    }
}

/// Shows the buttons that write the current values into the effect's file.
pub fn write_buttons(ui: &mut Ui, store: &ParameterStore, edits: &mut Vec<Edit>) {
    let mut button = |selection: Selection, label: &str, hint: &str| {
        let button = Button::new(label).min_size(vec2(ui.available_width(), row_height(ui) + 2.0)).truncate();
        if ui.add_enabled(store.has_defaults_to_write(selection), button).on_hover_text(hint).clicked() {
            edits.push(Edit::WriteDefaults(selection));
        }
    };
    if store.has_defaults_to_write(Selection::Camera) {
        let hint = "Sets this view in the effect's @camera. Undo takes it back.";
        button(Selection::Camera, "Write the camera into the source", hint);
    }
    let hint = "Sets each changed value's @default in the effect's file, but not the camera. Undo takes it back.";
    button(Selection::Parameters, "Write values into the source as defaults", hint);
}
