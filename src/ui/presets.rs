//! A button for each preset, and the controls that save, rename and delete them.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Button, Key, RichText, TextEdit, Ui};

use super::card::{self, Card};
use super::panel::row_from_right;
use super::theme::{self, muted, named};
use super::{Command, View};
use crate::files::disk;
use crate::params::{Edit, ParameterStore, PresetFolder};

/// A name being typed.
struct Naming {
    name: String,
    /// The preset to rename; `None` saves a new one.
    renames: Option<PathBuf>,
    is_new: bool,
}

#[derive(Default)]
pub struct Presets {
    naming: Option<Naming>,
}

impl Presets {
    /// Saves over the current preset and returns true, or asks for a name.
    pub fn save(&mut self, parameter_store: &ParameterStore, commands: &mut Vec<Command>) -> bool {
        let current = current(parameter_store).map(|path| Command::Edit(Edit::SavePreset(disk::stem(path))));
        if current.is_none() {
            self.ask_name(None);
        }
        current.map(|command| commands.push(command)).is_some()
    }

    fn ask_name(&mut self, renames: Option<PathBuf>) {
        self.naming =
            Some(Naming { name: renames.as_deref().map(disk::stem).unwrap_or_default(), renames, is_new: true });
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let parameter_store = view.parameter_store;
        row_from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let mut action = |text: &str, possible: bool| {
                ui.add_enabled(possible, Button::new(RichText::new(text).small()).frame_when_inactive(false)).clicked()
            };
            let current = current(parameter_store);
            if action("Delete", current.is_some()) {
                commands.extend(current.map(|path| Command::Edit(Edit::DeletePreset(path.clone()))));
            }
            if action("Rename", current.is_some()) {
                self.ask_name(current.cloned());
            }
            if action("Save as", true) {
                self.ask_name(None);
            }
            if action("Save", true) {
                self.save(parameter_store, commands);
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| ui.label(muted("PRESETS")));
        });
        // Half of a third row shows that there is more.
        let height = 2.5 * (card::size(ui.available_width()).y + theme::GAP);
        egui::ScrollArea::vertical().id_salt("presets").max_height(height).min_scrolled_height(0.0).show(ui, |ui| {
            let size = card::size(ui.available_width());
            ui.horizontal_wrapped(|ui| self.buttons(ui, view, size, commands));
        });
        self.name_field(ui, parameter_store, commands);
    }

    fn buttons(&mut self, ui: &mut Ui, view: &View, size: egui::Vec2, commands: &mut Vec<Command>) {
        let (parameter_store, mut edit) = (view.parameter_store, |edit| commands.push(Command::Edit(edit)));
        let card = |ui: &mut Ui, name: &str, number, path: Option<&Path>| {
            let (is_current, picture) =
                (parameter_store.current_preset() == path, view.desk.previews.get(&path.map(Path::to_owned)));
            Card { name, number, picture, is_current, is_modified: is_current && parameter_store.is_modified() }
                .show(ui, size)
        };
        if card(ui, "Defaults", Some(0), None).clicked() {
            edit(Edit::ResetAll);
        }
        let elsewhere = parameter_store.current_preset().filter(|_| current(parameter_store).is_none());
        for (number, path) in (1..).zip(parameter_store.presets().iter().map(PathBuf::as_path).chain(elsewhere)) {
            let button = card(ui, &disk::stem(path), (elsewhere != Some(path)).then_some(number), Some(path));
            if button.clicked() {
                edit(Edit::LoadPreset(path.to_owned()));
            }
            if elsewhere != Some(path) {
                button.context_menu(|ui| {
                    if ui.button("Replace with the current values").clicked() {
                        edit(Edit::SavePreset(disk::stem(path)));
                    }
                    if ui.button("Rename…").clicked() {
                        self.ask_name(Some(path.to_owned()));
                    }
                    if ui.button("Delete this preset").clicked() {
                        edit(Edit::DeletePreset(path.to_owned()));
                    }
                });
            }
        }
    }

    fn name_field(&mut self, ui: &mut Ui, parameter_store: &ParameterStore, commands: &mut Vec<Command>) {
        let Some(naming) = &mut self.naming else { return };
        let fault = |name: &str| PresetFolder::check_name(name.trim()).err();
        let taken = parameter_store
            .presets()
            .iter()
            .any(|path| disk::stem(path).to_lowercase() == naming.name.trim().to_lowercase());
        let (confirmed, cancelled) = row_from_right(ui, |ui| {
            let cancelled = ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape));
            let verb = if taken && naming.renames.is_none() { "Replace" } else { "OK" };
            let clicked = ui.add_enabled(fault(&naming.name).is_none(), Button::new(verb)).clicked();
            let field = TextEdit::singleline(&mut naming.name)
                .id_salt("name")
                .hint_text("Name")
                .margin(egui::Margin::symmetric(8, 3));
            let mut field = field.desired_width(ui.available_width()).show(ui);
            let response = named((*field.response).clone(), "Preset name");
            let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if std::mem::take(&mut naming.is_new) || entered && fault(&naming.name).is_some() {
                field.state.cursor.set_char_range(Some(CCursorRange::two(
                    CCursor::new(0),
                    CCursor::new(naming.name.chars().count()),
                )));
                field.state.store(ui.ctx(), response.id);
                response.request_focus();
            }
            (clicked || entered, cancelled)
        });
        match fault(&naming.name) {
            Some(fault) if !naming.name.is_empty() => _ = ui.label(muted(fault).color(theme::ERROR)),
            None if confirmed => {
                let name = naming.name.clone();
                commands.push(Command::Edit(
                    naming.renames.take().map_or(Edit::SavePreset(name.clone()), |path| Edit::RenamePreset(path, name)),
                ));
                self.naming = None;
            }
            _ => {}
        }
        self.naming.take_if(|_| cancelled);
    }
}

/// The current preset, if it is one of the effect's own.
fn current(parameter_store: &ParameterStore) -> Option<&PathBuf> {
    parameter_store.presets().iter().find(|path| parameter_store.current_preset() == Some(path))
}
