//! A preset's button: its picture, its name, and the key that recalls it.

use std::sync::Arc;

use egui::{
    Align2, Color32, FontId, Rect, Response, Role, Sense, Stroke, StrokeKind, TextureHandle, Ui, WidgetInfo, vec2,
};

use super::theme::{self, GAP};
use crate::export::Image;

const NARROWEST: f32 = 70.0;
const NAME_HEIGHT: f32 = 17.0;

pub struct Card<'a> {
    pub name: &'a str,
    /// Its place among the presets; the defaults are 0.
    pub number: Option<usize>,
    pub picture: Option<&'a Arc<Image>>,
    pub is_current: bool,
    pub is_modified: bool,
}

/// Of cards that fill a row of this width.
pub fn size(room: f32) -> egui::Vec2 {
    let width = ((room + GAP) / ((room + GAP) / (NARROWEST + GAP)).floor().max(1.0) - GAP).floor();
    vec2(width, (width * 9.0 / 16.0).round() + NAME_HEIGHT)
}

impl Card<'_> {
    pub fn show(&self, ui: &mut Ui, size: egui::Vec2) -> Response {
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, self.is_current, self.name));
        if self.is_modified {
            response.ctx.accesskit_node_builder(response.id, |node| node.set_description("modified"));
        }
        if ui.is_rect_visible(rect) {
            self.paint(ui, rect, response.hovered() || response.has_focus());
        }
        response.on_hover_ui(|ui| {
            self.picture.iter().for_each(|picture| _ = ui.image(&self.texture(ui, picture)));
            ui.label(self.name);
            if self.is_modified {
                ui.label(theme::muted("Modified. Click to go back to it."));
            }
        })
    }

    fn paint(&self, ui: &Ui, rect: Rect, is_lit: bool) {
        let (painter, frame) = (ui.painter(), rect.with_max_y(rect.bottom() - NAME_HEIGHT));
        painter.rect_filled(frame, 4, theme::CONTROL);
        if let Some(picture) = self.picture {
            egui::Image::new(&self.texture(ui, picture)).corner_radius(4).paint_at(ui, frame);
        }
        let edge = if self.is_current {
            Stroke::new(2.0, theme::ACCENT)
        } else {
            Stroke::new(1.0, if is_lit { theme::MUTED } else { theme::LINE })
        };
        painter.rect_stroke(frame, 4, edge, StrokeKind::Inside);
        if let Some(number @ ..=9) = self.number {
            let key = Rect::from_min_size(frame.min + vec2(4.0, 4.0), vec2(12.0, 13.0));
            painter.rect_filled(key, 3, Color32::from_black_alpha(150));
            painter.text(key.center(), Align2::CENTER_CENTER, number, FontId::proportional(10.0), theme::TEXT);
        }
        if self.is_modified {
            painter.circle(frame.right_top() + vec2(-8.0, 8.0), 3.5, theme::CHANGED, Stroke::new(1.5, theme::PANEL));
        }
        let color = if self.is_current || is_lit { Color32::WHITE } else { theme::MUTED };
        let mut name =
            egui::text::LayoutJob::simple_singleline(theme::head(self.name, 40), FontId::proportional(11.5), color);
        name.wrap = egui::text::TextWrapping::truncate_at_width(rect.width());
        let name = painter.layout_job(name);
        painter.galley(frame.center_bottom() + vec2(-name.size().x / 2.0, 2.0), name, color);
    }

    /// Kept with egui, by the card's place, until the picture is another.
    fn texture(&self, ui: &Ui, picture: &Arc<Image>) -> TextureHandle {
        let id = egui::Id::unique(("preset picture", self.number));
        let kept = ui.data(|data| data.get_temp::<(Arc<Image>, TextureHandle)>(id));
        kept.filter(|(known, _)| Arc::ptr_eq(known, picture)).map(|(_, texture)| texture).unwrap_or_else(|| {
            let image =
                egui::ColorImage::from_rgb(picture.size.map(|side| side as usize), picture.pixels.as_flattened());
            let texture = ui.ctx().load_texture("preset", image, egui::TextureOptions::LINEAR);
            ui.data_mut(|data| data.insert_temp(id, (picture.clone(), texture.clone())));
            texture
        })
    }
}
