//! The picked pixel: a ring on the picture, and a card with its neighbours, its colour and what became of it.

use egui::{Color32, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::{Inspect, spell};
use crate::effect::{Effect, encode_srgb};
use crate::render::{LOUPE, Survey};
use crate::ui::theme::{self, muted};

const CELL: f32 = 7.0;
const CARD_WIDTH: f32 = 214.0;

pub fn show(ui: &Ui, picture: Rect, effect: &Effect, inspect: &mut Inspect) {
    let (request, readings) = (&inspect.inspection.request, &inspect.findings.readings);
    let (Some(pick), Some([x, y])) = (request.pick, request.picked_texel(readings.size.map(|side| side.max(1)))) else {
        return;
    };
    let at = picture.center() + (Vec2::from(pick) - Vec2::from(request.center)) * request.zoom * picture.size();
    for (width, color) in [(3.5, Color32::BLACK), (1.5, Color32::WHITE)] {
        ui.painter().with_clip_rect(picture).circle_stroke(at, 7.0, Stroke::new(width, color));
    }
    // In the half of the picture that the pick is not in.
    let (pivot, corner) = if at.y > picture.center().y {
        (egui::Align2::LEFT_TOP, picture.left_top() + vec2(8.0, 8.0))
    } else {
        (egui::Align2::LEFT_BOTTOM, picture.left_bottom() + vec2(8.0, -8.0))
    };
    let area = egui::Area::new(egui::Id::unique("loupe")).pivot(pivot).fixed_pos(corner).fade_in(false);
    let mut destination = None;
    area.show(ui.ctx(), |ui| {
        theme::card(theme::LINE).inner_margin(8).show(ui, |ui| {
            ui.set_width(CARD_WIDTH);
            ui.horizontal(|ui| {
                magnify(ui, &readings.survey, readings.is_linear);
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.label(muted(format!("{x}, {y}{}", if readings.is_linear { ", linear" } else { "" })));
                    let names = if readings.components < 4 { ["x", "y", "z", "w"] } else { ["r", "g", "b", "a"] };
                    for (name, channel) in
                        names.into_iter().take(readings.components).zip(readings.survey.color().into_iter().flatten())
                    {
                        let color = if channel.is_finite() { theme::TEXT } else { theme::ERROR };
                        ui.label(RichText::new(format!("{name} {}", spell(channel.into()))).monospace().color(color));
                    }
                });
            });
            let pass = inspect.inspection.pass_of(effect).and_then(|index| effect.all_passes().nth(index));
            let (Some(trace), Some((_, pass))) = (inspect.trace(), pass) else { return };
            let name = pass.name.text();
            ui.label(muted(match () {
                () if trace.events.is_empty() => {
                    format!("{name} draws nothing visible here. Choose another pass below.")
                }
                () if trace.was_discarded() => format!("{name} discards this pixel."),
                () if trace.is_abridged() => {
                    format!("Values of {name}. Its later rounds are too many to step through.")
                }
                () => format!("Values of {name}."),
            }));
            if let Some(site) = trace.first_nan() {
                let file = site.place.file.path.file_name().unwrap_or_default().to_string_lossy();
                let link =
                    ui.link(RichText::new(format!("First NaN: {file}:{}", site.place.line())).color(theme::ERROR));
                destination = link.on_hover_text("Show that line").clicked().then(|| site.place.clone());
            }
        });
    });
    inspect.destination = destination.or(inspect.destination.take());
}

fn magnify(ui: &mut Ui, survey: &Survey, is_linear: bool) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(CELL * LOUPE as f32), Sense::hover());
    let cell = |index: usize| {
        Rect::from_min_size(rect.min + vec2((index % LOUPE) as f32, (index / LOUPE) as f32) * CELL, Vec2::splat(CELL))
    };
    for (index, texel) in survey.loupe.iter().enumerate() {
        let [low, high] = survey.range.unwrap_or([0.0, 1.0]);
        let byte = |channel: f32| {
            let channel = (channel - low) / (high - low);
            (255.0 * if is_linear { encode_srgb(channel.clamp(0.0, 1.0).into()) } else { channel.into() }).round() as u8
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
