//! A card for each pass and buffer: its thumbnail and, for a pass, its switch and its time.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::Inspect;
use crate::effect::{Effect, Kind};
use crate::live::TIMES_KEPT;
use crate::render::Subject;
use crate::ui::Thumbnails;
use crate::ui::theme::{self, muted};

const THUMBNAIL: Vec2 = vec2(112.0, 63.0);
pub const HEIGHT: f32 = 108.0;

pub fn show(ui: &mut Ui, effect: &Effect, thumbnails: &Thumbnails, inspect: &mut Inspect) {
    inspect.inspection.request.thumbnails.clear();
    ui.style_mut().always_scroll_the_only_direction = true;
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for (index, (_, pass)) in effect.all_passes().enumerate() {
                card(ui, ("pass", index), |ui| pass_card(ui, (effect, index, pass.name.text()), thumbnails, inspect));
            }
            for (index, (_, resource)) in effect.buffers().enumerate() {
                let (name, request) = (resource.name.text(), &mut inspect.inspection.request);
                card(ui, ("buffer", index), |ui| {
                    let subject = Subject::Buffer(resource.id.clone());
                    request.thumbnails.push(subject.clone());
                    let (picture, is_table) =
                        (thumbnails.get(&subject.thumbnail_name()), matches!(resource.kind, Kind::Storage(_)));
                    let is_shown = if is_table {
                        request.table.as_ref().is_some_and(|(id, _)| *id == resource.id)
                    } else {
                        request.subject == subject
                    };
                    match thumbnail(ui, name, picture.copied(), "table", is_shown).clicked() {
                        true if is_table => request.table = (!is_shown).then(|| (resource.id.clone(), 0)),
                        true => request.subject = if is_shown { Subject::Picture } else { subject },
                        false => {}
                    }
                    ui.label(name);
                    ui.label(muted(
                        picture.map_or("storage buffer".into(), |(_, [width, height])| format!("{width} × {height}")),
                    ));
                });
            }
        });
    });
}

fn card(ui: &mut Ui, id: (&str, usize), contents: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(THUMBNAIL.x + 4.0, HEIGHT - 4.0));
    if ui.is_rect_visible(rect) {
        let mut ui = ui.new_child(
            egui::UiBuilder::new().id_salt(id).max_rect(rect).layout(egui::Layout::top_down(egui::Align::Min)),
        );
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (3.0, 16.0);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        contents(&mut ui);
    }
}

fn pass_card(
    ui: &mut Ui,
    (effect, index, name): (&Effect, usize, &str),
    thumbnails: &Thumbnails,
    inspect: &mut Inspect,
) {
    let (subject, mut is_on) = (Subject::Pass(index), !inspect.inspection.request.switched_off.contains(&index));
    inspect.inspection.request.thumbnails.push(subject.clone());
    let picture = thumbnails.get(&subject.thumbnail_name()).copied().filter(|_| is_on);
    let is_shown = inspect.inspection.request.subject == subject;
    let response = thumbnail(ui, name, picture, if is_on { "no picture" } else { "off" }, is_shown);
    if response.on_hover_text("Show its target just after it, and look into it").clicked() {
        inspect.inspection.request.subject = if is_shown { Subject::Picture } else { subject };
        inspect.user_values_into(effect, Some(index));
    }
    let color = if inspect.inspection.pass_of(effect) == Some(index) { theme::ACCENT } else { theme::TEXT };
    if ui
        .checkbox(&mut is_on, egui::RichText::new(name).color(color))
        .on_hover_text("Switch this pass off or on")
        .changed()
    {
        let off = &mut inspect.inspection.request.switched_off;
        _ = off.remove(&index) || off.insert(index);
    }
    if let Some(times) = inspect.findings.times.get(&index).filter(|_| is_on) {
        graph(ui, times);
    }
}

fn thumbnail(
    ui: &mut Ui,
    name: &str,
    texture: Option<(egui::TextureId, [u32; 2])>,
    otherwise: &str,
    is_shown: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(THUMBNAIL, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("View {name}")));
    ui.painter().rect_filled(rect, 3, theme::WELL);
    match texture {
        Some((texture, size)) => {
            let size = Vec2::from(size.map(|side| side as f32));
            let fitted = Rect::from_center_size(rect.center(), size * (THUMBNAIL / size).min_elem());
            egui::Image::new((texture, THUMBNAIL)).corner_radius(3).paint_at(ui, fitted)
        }
        None => {
            _ = ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                otherwise,
                FontId::proportional(12.0),
                theme::MUTED,
            )
        }
    }
    let stroke = if is_shown {
        Stroke::new(2.0, theme::ACCENT)
    } else {
        Stroke::new(1.0, if response.hovered() { Color32::WHITE } else { theme::LINE })
    };
    ui.painter().rect_stroke(rect, 3, stroke, StrokeKind::Inside);
    response
}

/// The newest time comes first.
fn graph(ui: &mut Ui, times: &VecDeque<f32>) {
    let (rect, response) = ui.allocate_exact_size(vec2(THUMBNAIL.x, 14.0), Sense::hover());
    let (most, recent) = (times.iter().copied().fold(1e-6, f32::max), times.len().min(5));
    let plot = Rect::from_min_max(pos2(rect.left() + 56.0, rect.top()), rect.max);
    let point = |(age, time): (usize, &f32)| {
        plot.lerp_inside(vec2(1.0 - age as f32 / TIMES_KEPT as f32, 1.0 - 0.9 * time / most))
    };
    ui.painter().rect_filled(plot, 2, theme::WELL);
    ui.painter().line(times.iter().enumerate().map(point).collect(), Stroke::new(1.0, theme::ACCENT));
    let mean = times.iter().take(recent).sum::<f32>() / recent as f32;
    ui.painter().text(
        rect.left_center(),
        Align2::LEFT_CENTER,
        format!("{mean:.0$} ms", if mean < 10.0 { 2 } else { 1 }),
        FontId::proportional(12.0),
        theme::MUTED,
    );
    response.on_hover_text(format!("Its time on the GPU. The graph goes up to {most:.2} ms."));
}
