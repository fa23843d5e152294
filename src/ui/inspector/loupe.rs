//! This module shows the picked pixel: a ring on the picture, and a card with its neighbours, its colour and its fate.

use egui::{Align2, Color32, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::state::{InspectorState, format_value};
use crate::diagnostic::Place;
use crate::effect::{Effect, encode_srgb};
use crate::panel::style::muted;
use crate::probe::Trace;
use crate::render::{LOUPE, Readings};
use crate::ui::theme;

const CELL: f32 = 7.0;
const CARD_WIDTH: f32 = 214.0;

/// The card may lie anywhere in the `area` around the `picture`.
pub fn show(ui: &Ui, area: Rect, picture: Rect, effect: &Effect, state: &mut InspectorState) {
    let request = &state.inspection.request;
    let readings = &state.findings.readings;
    let Some(pick) = request.pick else { return };
    let Some(texel) = request.picked_texel(readings.size.map(|side| side.max(1))) else { return };
    let ring = picture.center() + (Vec2::from(pick) - Vec2::from(request.center)) * request.zoom * picture.size();
    for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, Color32::WHITE)] {
        ui.painter().with_clip_rect(picture).circle_stroke(ring, 7.0, stroke);
    }
    // The card goes in the half of the picture that the pick is not in.
    let corner = if ring.y > picture.center().y { Align2::LEFT_TOP } else { Align2::LEFT_BOTTOM };
    let position = corner.pos_in_rect(&area.shrink(8.0));
    let area = egui::Area::new(egui::Id::unique("loupe")).pivot(corner).fixed_pos(position).fade_in(false);
    let mut clicked = None;
    area.show(ui.ctx(), |ui| {
        theme::card(theme::LINE).inner_margin(8).show(ui, |ui| {
            ui.set_width(CARD_WIDTH);
            ui.horizontal(|ui| {
                magnify(ui, readings);
                ui.vertical(|ui| channels(ui, texel, readings));
            });
            let pass = state.inspection.pass_of(effect).and_then(|index| effect.all_passes().nth(index));
            if let (Some(trace), Some((_, pass))) = (state.trace(), pass) {
                clicked = summarise(ui, trace, pass.name.text());
            }
        });
    });
    if clicked.is_some() {
        state.destination = clicked;
    }
}

fn channels(ui: &mut Ui, [x, y]: [u32; 2], readings: &Readings) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.label(muted(format!("{x}, {y}{}", if readings.is_linear { ", linear" } else { "" })));
    let names = if readings.components < 4 { ["x", "y", "z", "w"] } else { ["r", "g", "b", "a"] };
    let Some(values) = readings.survey.color() else { return };
    for (name, value) in names.into_iter().zip(values).take(readings.components) {
        let color = if value.is_finite() { theme::TEXT } else { theme::ERROR };
        ui.label(RichText::new(format!("{name} {}", format_value(value.into()))).monospace().color(color));
    }
}

/// Says what `pass` did with the pixel. Returns the place of the first NaN, if its link was clicked.
fn summarise(ui: &mut Ui, trace: &Trace, pass: &str) -> Option<Place> {
    ui.label(muted(if trace.events.is_empty() {
        format!("{pass} draws nothing visible here. Choose another pass below.")
    } else if trace.was_discarded() {
        format!("{pass} discards this pixel.")
    } else if trace.is_abridged() {
        format!("Values of {pass}. Its later rounds are too many to step through.")
    } else {
        format!("Values of {pass}.")
    }));
    let place = &trace.first_nan()?.place;
    let file = place.file.path.file_name().unwrap_or_default().to_string_lossy();
    let link = ui.link(RichText::new(format!("First NaN: {file}:{}", place.line())).color(theme::ERROR));
    link.on_hover_text("Show that line").clicked().then(|| place.clone())
}

fn magnify(ui: &mut Ui, Readings { survey, is_linear, .. }: &Readings) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(CELL * LOUPE as f32), Sense::hover());
    let cell = |index: usize| {
        Rect::from_min_size(rect.min + vec2((index % LOUPE) as f32, (index / LOUPE) as f32) * CELL, Vec2::splat(CELL))
    };
    for (index, texel) in survey.loupe.iter().enumerate() {
        let [low, high] = survey.range.unwrap_or([0.0, 1.0]);
        let byte = |channel: f32| {
            let channel = (channel - low) / (high - low);
            (255.0 * if *is_linear { encode_srgb(channel.clamp(0.0, 1.0).into()) } else { channel.into() }).round()
                as u8
        };
        let color = match *texel {
            Some(texel) if texel.iter().any(|channel| channel.is_nan()) => Color32::from_rgb(255, 0, 255),
            Some([r, g, b, _]) => Color32::from_rgb(byte(r), byte(g), byte(b)),
            None => theme::PANEL,
        };
        ui.painter().rect_filled(cell(index), 0, color);
    }
    for (width, color) in [(2.0, Color32::BLACK), (1.0, Color32::WHITE)] {
        ui.painter().rect_stroke(cell(LOUPE * LOUPE / 2), 0, Stroke::new(width, color), StrokeKind::Outside);
    }
}
