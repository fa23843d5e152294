//! This module shows a card for each pass and buffer: its thumbnail and, for a pass, its switch and its time.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::state::InspectorState;
use crate::effect::{Effect, Resource, ResourceKind};
use crate::live::TIMES_KEPT;
use crate::panel::slots::{ThumbnailImage, Thumbnails};
use crate::panel::style::muted;
use crate::render::Subject;
use crate::ui::theme;

const THUMBNAIL: Vec2 = vec2(112.0, 63.0);
pub const HEIGHT: f32 = 108.0;

pub fn show(ui: &mut Ui, effect: &Effect, thumbnails: &Thumbnails, state: &mut InspectorState) {
    // Each card that is in sight asks for its thumbnail again.
    state.inspection.request.thumbnails.clear();
    ui.style_mut().always_scroll_the_only_direction = true;
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            for (index, (_, pass)) in effect.all_passes().enumerate() {
                card(ui, ("pass", index), |ui| pass_card(ui, effect, index, pass.name.text(), thumbnails, state));
            }
            for (index, (_, resource)) in effect.buffers().enumerate() {
                card(ui, ("buffer", index), |ui| buffer_card(ui, resource, thumbnails, state));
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
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().interact_size.y = 16.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        contents(&mut ui);
    }
}

/// A click shows a texture in place of the picture, and a storage buffer as a table.
fn buffer_card(ui: &mut Ui, resource: &Resource, thumbnails: &Thumbnails, state: &mut InspectorState) {
    let request = &mut state.inspection.request;
    let name = resource.name.text();
    let subject = Subject::Buffer(resource.id.clone());
    request.thumbnails.push(subject.clone());
    let image = thumbnails.get(&subject.thumbnail_name()).copied();
    if matches!(resource.kind, ResourceKind::Storage(_)) {
        let is_shown = request.table.as_ref().is_some_and(|(id, _)| *id == resource.id);
        if thumbnail(ui, name, image, "table", is_shown).clicked() {
            request.table = (!is_shown).then(|| (resource.id.clone(), 0));
        }
    } else {
        let is_shown = request.subject == subject;
        if thumbnail(ui, name, image, "table", is_shown).clicked() {
            request.subject = if is_shown { Subject::Picture } else { subject };
        }
    }
    ui.label(name);
    ui.label(muted(match image {
        Some(ThumbnailImage { full_size: [width, height], .. }) => format!("{width} × {height}"),
        None => "storage buffer".into(),
    }));
}

fn pass_card(
    ui: &mut Ui,
    effect: &Effect,
    index: usize,
    name: &str,
    thumbnails: &Thumbnails,
    state: &mut InspectorState,
) {
    let request = &mut state.inspection.request;
    let subject = Subject::Pass(index);
    let mut is_on = !request.switched_off.contains(&index);
    request.thumbnails.push(subject.clone());
    let image = thumbnails.get(&subject.thumbnail_name()).copied().filter(|_| is_on);
    let is_shown = request.subject == subject;
    let response = thumbnail(ui, name, image, if is_on { "no picture" } else { "off" }, is_shown);
    if response.on_hover_text("Show its target just after it, and look into it").clicked() {
        request.subject = if is_shown { Subject::Picture } else { subject };
        state.choose_pass(effect, Some(index));
    }
    let color = if state.inspection.pass_of(effect) == Some(index) { theme::ACCENT } else { theme::TEXT };
    let switch = ui.checkbox(&mut is_on, egui::RichText::new(name).color(color));
    if switch.on_hover_text("Switch this pass off or on").changed() {
        let switched_off = &mut state.inspection.request.switched_off;
        if is_on {
            switched_off.remove(&index);
        } else {
            switched_off.insert(index);
        }
    }
    if let Some(times) = state.findings.times.get(&index).filter(|_| is_on) {
        graph(ui, times);
    }
}

/// `placeholder` is written where there is no image.
fn thumbnail(ui: &mut Ui, name: &str, image: Option<ThumbnailImage>, placeholder: &str, is_shown: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(THUMBNAIL, Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("View {name}")));
    ui.painter().rect_filled(rect, 3, theme::SUNKEN);
    match image {
        Some(ThumbnailImage { texture, full_size }) => {
            let size = Vec2::from(full_size.map(|side| side as f32));
            let fitted = Rect::from_center_size(rect.center(), size * (THUMBNAIL / size).min_elem());
            egui::Image::new((texture, THUMBNAIL)).corner_radius(3).paint_at(ui, fitted)
        }
        None => {
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                placeholder,
                FontId::proportional(12.0),
                theme::MUTED,
            );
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

/// Plots the times of a pass, which come with the newest first, beside the mean of the last few.
fn graph(ui: &mut Ui, times: &VecDeque<f32>) {
    let (rect, response) = ui.allocate_exact_size(vec2(THUMBNAIL.x, 14.0), Sense::hover());
    let most = times.iter().copied().fold(1e-6, f32::max);
    let recent = times.len().min(5);
    let plot = Rect::from_min_max(pos2(rect.left() + 56.0, rect.top()), rect.max);
    let point = |(age, time): (usize, &f32)| {
        plot.lerp_inside(vec2(1.0 - age as f32 / TIMES_KEPT as f32, 1.0 - 0.9 * time / most))
    };
    ui.painter().rect_filled(plot, 2, theme::SUNKEN);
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
