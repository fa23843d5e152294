//! This module shows a button for each preset, and the controls that save, rename and delete presets.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Button, Key, Layout, Margin, Response, RichText, TextEdit, Ui};

use super::style::{Palette, muted, named, row_from_right, shorten, text_scale};
use crate::files::disk;
use crate::params::{Edit, ParameterStore, PresetFolder};

/// In a header that is narrower than this, the title leaves its room to the buttons.
const NARROWEST_WITH_TITLE: f32 = 250.0;

/// This describes one preset's button. The caller decides how it looks.
pub struct PresetButton<'a> {
    pub name: &'a str,
    /// The defaults have no file.
    pub path: Option<&'a Path>,
    /// This key recalls the preset. The defaults are 0, and a preset from another folder has no key.
    pub number: Option<usize>,
    pub is_current: bool,
    pub is_modified: bool,
}

impl PresetButton<'_> {
    /// Shows it as a button with text alone.
    pub fn show_plain(&self, ui: &mut Ui) -> Response {
        let response = ui.add(Button::new(shorten(self.name, 40)).selected(self.is_current).truncate());
        if !self.is_modified {
            return response;
        }
        let corner = response.rect.right_top() + egui::vec2(-1.5, 1.5);
        ui.painter().circle(corner, 3.5, Palette::of(ui).changed, (1.0, ui.visuals().panel_fill));
        response.on_hover_text(MODIFIED_HINT)
    }
}

pub const MODIFIED_HINT: &str = "Modified. Click to go back to it.";

/// This is a preset's name while the user types it.
struct NamePrompt {
    name: String,
    /// Without a preset to rename, the name is for a new one.
    renames: Option<PathBuf>,
    wants_focus: bool,
}

#[derive(Default)]
pub struct Presets {
    prompt: Option<NamePrompt>,
}

impl Presets {
    /// Returns the edit that saves over the current preset. If there is no such preset, it asks for a name instead.
    pub fn save(&mut self, store: &ParameterStore) -> Option<Edit> {
        let current = own_current_preset(store);
        if current.is_none() {
            self.ask_name(None);
        }
        current.map(|path| Edit::SavePreset(disk::stem(path)))
    }

    fn ask_name(&mut self, renames: Option<&Path>) {
        let name = renames.map(disk::stem).unwrap_or_default();
        self.prompt = Some(NamePrompt { name, renames: renames.map(Path::to_owned), wants_focus: true });
    }

    /// Shows the title, and the buttons that act on the current preset.
    pub fn header(&mut self, ui: &mut Ui, store: &ParameterStore, edits: &mut Vec<Edit>) {
        let current = own_current_preset(store);
        let has_title = ui.available_width() >= NARROWEST_WITH_TITLE * text_scale(ui);
        row_from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if !has_title {
                ui.spacing_mut().button_padding.x = 3.0;
            }
            let mut is_clicked = |text: &str, is_enabled: bool| {
                ui.add_enabled(is_enabled, Button::new(RichText::new(text).small()).frame_when_inactive(false))
                    .clicked()
            };
            if is_clicked("Delete", current.is_some()) {
                edits.extend(current.map(|path| Edit::DeletePreset(path.to_owned())));
            }
            if is_clicked("Rename", current.is_some()) {
                self.ask_name(current);
            }
            if is_clicked("Save as", true) {
                self.ask_name(None);
            }
            if is_clicked("Save", true) {
                edits.extend(self.save(store));
            }
            if has_title {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.label(muted("PRESETS")));
            }
        });
    }

    /// Lays out the defaults and each preset in wrapping rows. `show_button` draws one of them.
    pub fn buttons(
        &mut self,
        ui: &mut Ui,
        store: &ParameterStore,
        show_button: impl Fn(&mut Ui, &PresetButton) -> Response,
        edits: &mut Vec<Edit>,
    ) {
        let button = |ui: &mut Ui, path: Option<&Path>, number: Option<usize>| {
            let name = path.map_or_else(|| "Defaults".to_owned(), disk::stem);
            let is_current = store.current_preset() == path;
            let is_modified = is_current && store.is_modified();
            let response = show_button(ui, &PresetButton { name: &name, path, number, is_current, is_modified });
            if is_modified {
                response.ctx.accesskit_node_builder(response.id, |node| node.set_description("modified"));
            }
            response
        };
        ui.horizontal_wrapped(|ui| {
            if button(ui, None, Some(0)).clicked() {
                edits.push(Edit::ResetAll);
            }
            for (number, path) in (1..).zip(store.presets()) {
                let response = button(ui, Some(path), Some(number));
                if response.clicked() {
                    edits.push(Edit::LoadPreset(path.clone()));
                }
                if !store.options.embedded {
                    response.context_menu(|ui| self.menu(ui, path, edits));
                }
            }
            if let Some(elsewhere) = store.current_preset().filter(|_| own_current_preset(store).is_none())
                && button(ui, Some(elsewhere), None).clicked()
            {
                edits.push(Edit::LoadPreset(elsewhere.to_owned()));
            }
        });
    }

    fn menu(&mut self, ui: &mut Ui, path: &Path, edits: &mut Vec<Edit>) {
        if ui.button("Replace with the current values").clicked() {
            edits.push(Edit::SavePreset(disk::stem(path)));
        }
        if ui.button("Rename…").clicked() {
            self.ask_name(Some(path));
        }
        if ui.button("Delete this preset").clicked() {
            edits.push(Edit::DeletePreset(path.to_owned()));
        }
    }

    /// Shows the field for a preset's name, while one is being asked for.
    pub fn name_prompt(&mut self, ui: &mut Ui, store: &ParameterStore, edits: &mut Vec<Edit>) {
        let Some(prompt) = &mut self.prompt else { return };
        let mut is_confirmed = false;
        let mut is_cancelled = false;
        row_from_right(ui, |ui| {
            is_cancelled = ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape));
            let verb = if prompt.would_replace(store) { "Replace" } else { "OK" };
            is_confirmed = ui.add_enabled(prompt.fault().is_none(), Button::new(verb)).clicked();
            is_confirmed |= prompt.field(ui);
        });
        match prompt.fault() {
            Some(fault) if !prompt.name.is_empty() => {
                ui.label(muted(fault).color(Palette::of(ui).error));
            }
            None if is_confirmed => edits.extend(self.prompt.take().map(NamePrompt::into_edit)),
            _ => {}
        }
        if is_cancelled {
            self.prompt = None;
        }
    }
}

impl NamePrompt {
    fn fault(&self) -> Option<String> {
        PresetFolder::check_name(self.name.trim()).err()
    }

    fn would_replace(&self, store: &ParameterStore) -> bool {
        let name = self.name.trim().to_lowercase();
        self.renames.is_none() && store.presets().iter().any(|path| disk::stem(path).to_lowercase() == name)
    }

    /// Returns whether Enter was pressed in the field.
    fn field(&mut self, ui: &mut Ui) -> bool {
        let mut field = TextEdit::singleline(&mut self.name)
            .id_salt("name")
            .hint_text("Name")
            .margin(Margin::symmetric(8, 3))
            .desired_width(ui.available_width())
            .show(ui);
        let response = named((*field.response).clone(), "Preset name");
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.wants_focus) || is_entered && self.fault().is_some() {
            let whole_name = CCursorRange::two(CCursor::new(0), CCursor::new(self.name.chars().count()));
            field.state.cursor.set_char_range(Some(whole_name));
            field.state.store(ui.ctx(), response.id);
            response.request_focus();
        }
        is_entered
    }

    fn into_edit(self) -> Edit {
        match self.renames {
            Some(path) => Edit::RenamePreset(path, self.name),
            None => Edit::SavePreset(self.name),
        }
    }
}

/// Returns the current preset, unless it was loaded from outside the effect's own folder of presets.
fn own_current_preset(store: &ParameterStore) -> Option<&Path> {
    store.current_preset().filter(|current| store.presets().iter().any(|path| path == current))
}
