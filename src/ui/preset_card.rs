//! This module draws a preset's button in the window: its picture, its name, and the key that recalls it.

use std::path::Path;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Rect, Response, Role, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2};
use egui::{WidgetInfo, vec2};

use super::theme;
use crate::export::Image;
use crate::live::Pictures;
use crate::panel::presets::{MODIFIED_HINT, PresetButton};
use crate::panel::style::{GAP, muted, shorten};

const NARROWEST: f32 = 70.0;
const NAME_HEIGHT: f32 = 17.0;

/// Returns the size at which cards exactly fill a row of this width.
pub fn size(row_width: f32) -> Vec2 {
    let count = ((row_width + GAP) / (NARROWEST + GAP)).floor().max(1.0);
    let width = ((row_width + GAP) / count - GAP).floor();
    vec2(width, (width * 9.0 / 16.0).round() + NAME_HEIGHT)
}

pub fn show(ui: &mut Ui, preset: &PresetButton, pictures: &Pictures, size: Vec2) -> Response {
    let picture = pictures.get(&preset.path.map(Path::to_owned));
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, preset.is_current, preset.name));
    if ui.is_rect_visible(rect) {
        paint(ui, &response, preset, picture);
    }
    response.on_hover_ui(|ui| {
        if let Some(picture) = picture {
            ui.image(&texture(ui, preset, picture));
        }
        ui.label(preset.name);
        if preset.is_modified {
            ui.label(muted(MODIFIED_HINT));
        }
    })
}

fn paint(ui: &Ui, response: &Response, preset: &PresetButton, picture: Option<&Arc<Image>>) {
    let painter = ui.painter();
    let is_lit = response.hovered() || response.has_focus();
    let frame = response.rect.with_max_y(response.rect.bottom() - NAME_HEIGHT);
    painter.rect_filled(frame, 4, theme::CONTROL);
    if let Some(picture) = picture {
        egui::Image::new(&texture(ui, preset, picture)).corner_radius(4).paint_at(ui, frame);
    }
    let edge = if preset.is_current {
        Stroke::new(2.0, theme::ACCENT)
    } else {
        Stroke::new(1.0, if is_lit { theme::MUTED } else { theme::LINE })
    };
    painter.rect_stroke(frame, 4, edge, StrokeKind::Inside);
    if let Some(number @ ..=9) = preset.number {
        let key = Rect::from_min_size(frame.min + vec2(4.0, 4.0), vec2(12.0, 13.0));
        painter.rect_filled(key, 3, Color32::from_black_alpha(150));
        painter.text(key.center(), Align2::CENTER_CENTER, number, FontId::proportional(10.0), theme::TEXT);
    }
    if preset.is_modified {
        painter.circle(frame.right_top() + vec2(-8.0, 8.0), 3.5, theme::CHANGED, Stroke::new(1.5, theme::PANEL));
    }
    let color = if preset.is_current || is_lit { Color32::WHITE } else { theme::MUTED };
    let mut name = LayoutJob::simple_singleline(shorten(preset.name, 40), FontId::proportional(11.5), color);
    name.wrap = TextWrapping::truncate_at_width(frame.width());
    let name = painter.layout_job(name);
    painter.galley(frame.center_bottom() + vec2(-name.size().x / 2.0, 2.0), name, color);
}

#[derive(Clone)]
struct UploadedPicture {
    picture: Arc<Image>,
    texture: TextureHandle,
}

/// egui keeps each card's texture under the card's number, until the card has another picture.
fn texture(ui: &Ui, preset: &PresetButton, picture: &Arc<Image>) -> TextureHandle {
    let id = egui::Id::unique(("preset picture", preset.number));
    if let Some(uploaded) = ui.data(|data| data.get_temp::<UploadedPicture>(id))
        && Arc::ptr_eq(&uploaded.picture, picture)
    {
        return uploaded.texture;
    }
    let image = egui::ColorImage::from_rgb(picture.size.map(|side| side as usize), picture.pixels.as_flattened());
    let texture = ui.ctx().load_texture("preset", image, egui::TextureOptions::LINEAR);
    ui.data_mut(|data| data.insert_temp(id, UploadedPicture { picture: picture.clone(), texture: texture.clone() }));
    texture
}
