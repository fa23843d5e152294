//! This module shows the inspector's pane under the picture: its controls, its status, and the strip of passes.

use egui::scroll_area::ScrollBarVisibility;
use egui::{Color32, Margin, RichText, ScrollArea, Ui};

use super::state::{InspectorState, format_value};
use super::{strip, table};
use crate::panel::icons::{self, Icon};
use crate::panel::number;
use crate::panel::style::{muted, named};
use crate::probe::ProbeGoal;
use crate::ui::keys::{self, Action};
use crate::ui::theme;
use crate::ui::view::View;

/// These explain the colours with which the picture marks faulty pixels.
const FAULT_LEGEND: [(&str, Color32); 4] = [
    ("NaN", Color32::from_rgb(255, 0, 255)),
    ("infinite", Color32::from_rgb(0, 255, 255)),
    ("below 0", Color32::from_rgb(90, 140, 255)),
    ("above 1", Color32::from_rgb(255, 140, 26)),
];

pub fn show(ui: &mut Ui, view: &View, state: &mut InspectorState) {
    let Some(effect) = view.parameter_store.effect().filter(|_| state.is_open) else { return };
    let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 8));
    let pane = egui::Panel::bottom("inspector").frame(frame).resizable(false).exact_size(strip::HEIGHT + 52.0);
    pane.show(ui, |ui| {
        ui.style_mut().always_scroll_the_only_direction = true;
        // In a narrow window the controls scroll, and do not reach into the side panel.
        ScrollArea::horizontal().id_salt("controls").scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden).show(
            ui,
            |ui| {
                ui.horizontal(|ui| {
                    controls(ui, state);
                    status(ui, state);
                });
            },
        );
        strip::show(ui, effect, view.thumbnails, state);
    });
    table::show(ui.ctx(), effect, view.parameter_store.values(), state);
}

fn controls(ui: &mut Ui, state: &mut InspectorState) {
    let tooltip = keys::tooltip(ui.ctx(), "Close", Action::ToggleInspector);
    if icons::button(ui, Icon::Close, "Close the inspector", &tooltip).clicked() {
        state.toggle();
    }
    let request = &mut state.inspection.request;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for (channel, name) in (0..).zip(["RGB", "R", "G", "B", "A"]) {
            ui.selectable_value(&mut request.channel, channel, name);
        }
    });
    let exposure =
        number::drag(ui.ctx(), &mut request.exposure).speed(0.05).range(-24.0..=24.0).fixed_decimals(1).suffix(" EV");
    named(ui.add(exposure), "Exposure").on_hover_text("Exposure, in stops");
    let zoom = ui.button(format!("{:.1}×", request.zoom));
    if zoom.on_hover_text("Scroll to zoom, right-drag to pan, and click here to see it all").clicked() {
        request.zoom = 1.0;
        request.center = [0.5; 2];
    }
    ui.toggle_value(&mut request.marks_faults, "Faults").on_hover_text("Mark NaN, infinite and out-of-range pixels");
    let shows_rounds = state.painted() == Some(&ProbeGoal::PaintRounds);
    let rounds = ui.selectable_label(shows_rounds, "Loop rounds");
    if rounds.on_hover_text("A heat map of each pixel's rounds, in the chosen pass").clicked() {
        state.paint((!shows_rounds).then_some(ProbeGoal::PaintRounds));
    }
}

fn status(ui: &mut Ui, state: &InspectorState) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    if let Some(failure) = &state.findings.failure {
        ui.label(muted(failure).color(theme::ERROR));
    } else if state.findings.is_building {
        ui.label(muted("building the probe…").color(theme::ACCENT));
    } else if let Some(goal) = state.painted() {
        let name = if let ProbeGoal::Paint(variable) = goal { &variable.name } else { "rounds" };
        let text = match state.findings.readings.survey.range {
            Some([low, high]) => format!("{name}: from {} to {}", format_value(low.into()), format_value(high.into())),
            None => format!("{name}: no finite value"),
        };
        ui.label(RichText::new(text).color(theme::ACCENT));
    } else if state.inspection.request.marks_faults {
        for (name, color) in FAULT_LEGEND {
            ui.label(muted(name).color(color));
        }
    } else if state.inspection.request.pick.is_none() {
        ui.label(muted("Click the picture to pick a pixel."));
    }
}
