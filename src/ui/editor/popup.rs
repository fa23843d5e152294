//! This module draws the boxes that the editor shows next to its text, and the code and prose in them.

use egui::text::{LayoutJob, TextFormat};
use egui::{FontId, Frame, Id, Margin, Popup, PopupKind, Rect, RectAlign, Response, Stroke, Ui, vec2};

use super::highlight;
use crate::diagnostic::printable;
use crate::panel::style::shorten;
use crate::ui::theme;

/// A box is at most this many points wide.
pub const WIDTH: f32 = 440.0;
/// A box shows this many characters of a text, and this many lines of code.
const MOST_CHARACTERS: usize = 700;
const MOST_LINES: usize = 14;

pub fn code_font() -> FontId {
    FontId::monospace(12.5)
}

fn beside<'a>(ui: &Ui, name: &str, text: Rect, side: RectAlign) -> Popup<'a> {
    let frame = Frame::new().fill(theme::PANEL).stroke(Stroke::new(1.0, theme::LINE)).corner_radius(4);
    let popup = Popup::new(Id::unique(name), ui.ctx().clone(), text, ui.layer_id())
        .align(side)
        .align_alternatives(&[RectAlign::BOTTOM_START, RectAlign::TOP_START])
        .gap(2.0)
        .width(WIDTH)
        .frame(frame.inner_margin(Margin::symmetric(6, 4)));
    // At the window's edge the box slides to the left, so that only its height decides which side it is on.
    let width = popup.get_expected_size().map_or(WIDTH, |size| size.x);
    let overhang = (text.left() + width + 4.0 - ui.ctx().content_rect().right()).max(0.0);
    popup.anchor(text.translate(vec2(-overhang, 0.0)))
}

/// Shows a box under `text`, or above it if there is no room.
pub fn menu(ui: &Ui, name: &str, text: Rect, contents: impl FnOnce(&mut Ui)) -> Option<Response> {
    Some(beside(ui, name, text, RectAlign::BOTTOM_START).show(contents)?.response)
}

/// Shows a box above `text`, or under it if there is no room. The pointer passes through it.
pub fn tip(ui: &Ui, name: &str, text: Rect, contents: impl FnOnce(&mut Ui)) {
    beside(ui, name, text, RectAlign::TOP_START).kind(PopupKind::Tooltip).interactable(false).show(|ui| {
        ui.set_max_width(WIDTH);
        contents(ui);
    });
}

/// Shows WGSL in the editor's colours.
pub fn code(ui: &mut Ui, code: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, line) in shorten(code, MOST_CHARACTERS).lines().take(MOST_LINES + 1).enumerate() {
            let line = if index == MOST_LINES { "…" } else { line };
            ui.label(highlight::line(line, 0..line.len(), 0, &code_font(), 1.0));
        }
    });
}

/// Shows paragraphs, in which backticks mark code.
pub fn prose(ui: &mut Ui, text: &str, color: egui::Color32) {
    for paragraph in shorten(text, MOST_CHARACTERS).split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()) {
        let mut job = LayoutJob::default();
        for (index, span) in printable(paragraph.trim()).split('`').enumerate() {
            let format = match index % 2 {
                0 => TextFormat::simple(FontId::proportional(13.0), color),
                _ => TextFormat::simple(FontId::monospace(12.0), theme::TEXT),
            };
            job.append(span, 0.0, TextFormat { valign: egui::Align::Center, ..format });
        }
        ui.label(job);
    }
}
