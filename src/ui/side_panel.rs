//! This module shows the window's side panel: the effect picker, then the widgets of `panel` with the window's extras.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Align, Color32, Frame, Label, Layout, Margin, Rect, RichText, ScrollArea, TextStyle, Ui, vec2};

use super::command::Command;
use super::keys::{self, Action};
use super::perform::Perform;
use super::rename_card::{self, RenameOffer};
use super::view::View;
use super::{midi_menu, preset_card, theme, timeline};
use crate::diagnostic::Place;
use crate::effect::Effect;
use crate::files::disk;
use crate::panel::controls;
use crate::panel::icons::{self, Icon};
use crate::panel::parameters::{ListInput, ParameterList};
use crate::panel::presets::{PresetButton, Presets};
use crate::panel::style::{GAP, muted, named, row_from_right};
use crate::panel::toolbar::{self, Tool, Toolbar};

/// A panel that is lower than this leaves its room to the parameters: it has no description and one row of presets,
/// and its footer scrolls with the list.
const LOWEST_FOR_ALL: f32 = 560.0;

#[derive(Default)]
pub struct SidePanel {
    pub presets: Presets,
    pub toolbar: Toolbar,
    /// These slots have been in sight since the list was last emptied.
    pub visible_slots: Vec<String>,
    pub rename_offer: Option<RenameOffer>,
    perform: Perform,
    parameters: ParameterList,
}

impl SidePanel {
    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(12, 10));
        let widest = (ui.available_width() * 0.6).max(200.0);
        let panel = egui::Panel::right("panel").frame(frame).default_size(340.0).size_range(widest.min(280.0)..=widest);
        panel.show(ui, |ui| {
            let is_low = ui.available_height() < LOWEST_FOR_ALL;
            header(ui, view, commands);
            if let Some(offer) = &self.rename_offer {
                rename_card::show(ui, offer, commands);
            }
            let Some(effect) = view.parameter_store.effect() else {
                ui.label(muted("The parameters appear here once the effect has loaded."));
                return ui.take_available_space();
            };
            if !is_low {
                description(ui, effect);
            }
            ui.add_space(4.0);
            // Part of a further row shows that there is more.
            self.show_presets(ui, view, if is_low { 1.2 } else { 2.5 }, commands);
            ui.separator();
            self.show_toolbar(ui, view, commands);
            if !is_low {
                let frame = Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO });
                egui::Panel::bottom("footer")
                    .frame(frame)
                    .resizable(false)
                    .show(ui, |ui| self.show_footer(ui, view, commands));
            }
            ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                self.show_parameters(ui, effect, view, commands);
                if is_low {
                    self.show_footer(ui, view, commands);
                }
            });
        });
    }

    fn show_presets(&mut self, ui: &mut Ui, view: &View, rows: f32, commands: &mut Vec<Command>) {
        let store = view.parameter_store;
        let mut edits = Vec::new();
        self.presets.header(ui, store, &mut edits);
        let height = rows * (preset_card::size(ui.available_width()).y + GAP);
        ScrollArea::vertical().id_salt("presets").max_height(height).min_scrolled_height(0.0).show(ui, |ui| {
            let size = preset_card::size(ui.available_width());
            let card = |ui: &mut Ui, preset: &PresetButton| preset_card::show(ui, preset, view.preset_pictures, size);
            self.presets.buttons(ui, store, card, &mut edits);
        });
        self.presets.name_prompt(ui, store, &mut edits);
        commands.extend(edits.into_iter().map(Command::Edit));
    }

    fn show_toolbar(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let ctx = ui.ctx().clone();
        let tooltip = |tool, description: &str| {
            let action = match tool {
                Tool::Undo => Action::Undo,
                Tool::Redo => Action::Redo,
                Tool::Randomise => Action::Randomise,
            };
            keys::tooltip(&ctx, description, action)
        };
        let mut edits = Vec::new();
        self.toolbar.show(ui, view.parameter_store, tooltip, &mut edits);
        commands.extend(edits.into_iter().map(Command::Edit));
    }

    fn show_footer(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        self.perform.show(ui, view, commands);
        let mut edits = Vec::new();
        toolbar::write_buttons(ui, view.parameter_store, &mut edits);
        commands.extend(edits.into_iter().map(Command::Edit));
    }

    fn show_parameters(&mut self, ui: &mut Ui, effect: &Arc<Effect>, view: &View, commands: &mut Vec<Command>) {
        let input = ListInput {
            effect,
            values: view.parameter_store.values(),
            search: &self.toolbar.search,
            thumbnails: Some(view.thumbnails),
            assets: view.assets,
            is_set_by_host: &|_| false,
        };
        let output = self.parameters.show(ui, &input);
        commands.extend(output.edits.into_iter().map(Command::Edit));
        for row in &output.visible_parameters {
            midi_menu::show(ui, row, view.parameter_store.user_values(), commands);
        }
        timeline::key_buttons(ui, view, &output.gutters, commands);
        self.visible_slots.extend(output.visible_slots);
    }
}

fn description(ui: &mut Ui, effect: &Effect) {
    if !effect.description.is_empty() {
        let font = TextStyle::Small.resolve(ui.style());
        let mut text = LayoutJob::simple(effect.description.clone(), font, theme::MUTED, 0.0);
        text.wrap.max_rows = 2;
        ui.add(Label::new(text).wrap());
    }
}

fn header(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    row_from_right(ui, |ui| {
        let hint = format!("Open {} in your editor", view.path.display());
        let tooltip = keys::tooltip(ui.ctx(), &hint, Action::OpenInEditor);
        if icons::button(ui, Icon::Code, "Open in your editor", &tooltip).clicked() {
            commands.push(Command::OpenInEditor(Place::whole(view.path)));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let title = RichText::new(disk::stem(view.path)).heading().color(Color32::WHITE);
            let picker = controls::drop_down(ui, "effect").selected_text(title);
            let picker = picker.show_ui(ui, |ui| effect_list(ui, view, commands));
            if named(picker.response, "Effect").clicked() {
                commands.push(Command::ListEffects);
            }
        });
    });
}

fn effect_list(ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
    // The list arrives a frame after egui has measured it, and a popup can only shrink.
    if ui.is_sizing_pass() {
        ui.set_min_height(controls::LIST_HEIGHT);
    }
    for path in view.effects {
        let row = vec2(ui.available_width(), ui.spacing().interact_size.y);
        if !ui.is_rect_visible(Rect::from_min_size(ui.cursor().min, row)) {
            ui.allocate_space(row);
            continue;
        }
        let name = path.strip_prefix(view.folder).unwrap_or(path).with_extension("");
        if ui.selectable_label(path == view.path, name.to_string_lossy()).clicked() {
            commands.push(Command::Open(path.clone()));
        }
    }
}
