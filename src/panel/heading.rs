//! This module shows the title of a group that folds.

use egui::{Align2, Id, Rect, Role, Sense, TextStyle, Ui, WidgetInfo, pos2, vec2};

use super::icons::{self, Icon};
use super::style::{Palette, row_height, shorten};

/// Each level of groups is indented by this many points.
pub const INDENT: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    StartsOpen,
    StartsClosed,
    /// The group is open whatever the user chose, as it must be to show what a search has found.
    HeldOpen,
}

pub struct Heading<'a> {
    pub id: Id,
    pub title: &'a str,
    pub indent: f32,
    pub folding: Folding,
}

impl Heading<'_> {
    /// Returns whether the group is open. A closed group gets a dot if `has_changes` says so.
    pub fn show(&self, ui: &mut Ui, has_changes: impl Fn() -> bool) -> bool {
        let row = row_height(ui);
        let (_, rect) =
            ui.allocate_space(vec2(ui.available_width(), if self.is_outermost() { row + 6.0 } else { row }));
        let rect = rect.with_min_y(rect.bottom() - row);
        if !ui.is_rect_visible(rect) {
            return self.is_open(ui);
        }
        let response = ui.interact(rect, self.id, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, self.title));
        if response.clicked() {
            let toggled = !self.was_left_open(ui);
            ui.data_mut(|data| data.insert_temp(self.id, toggled));
        }
        let palette = Palette::of(ui);
        if self.is_outermost() || response.hovered() {
            let opacity = if response.hovered() { 1.0 } else { 0.55 };
            ui.painter().rect_filled(rect, 4, palette.control.gamma_multiply(opacity));
        }
        self.paint_title(ui, rect);
        let is_open = self.is_open(ui);
        if !is_open && has_changes() {
            ui.painter().circle_filled(rect.right_center() - vec2(row / 2.0, 0.0), 3.0, palette.changed);
        }
        is_open
    }

    fn paint_title(&self, ui: &Ui, rect: Rect) {
        let palette = Palette::of(ui);
        let painter = ui.painter_at(rect);
        let at = |x: f32| pos2(rect.left() + self.indent + x, rect.center().y);
        let arrow = if self.is_open(ui) { Icon::Unfolded } else { Icon::Folded };
        icons::paint(&painter, arrow, at(14.0), palette.muted);
        let font = TextStyle::Body.resolve(ui.style());
        painter.text(at(26.0), Align2::LEFT_CENTER, shorten(self.title, 60), font, palette.strong);
    }

    fn is_outermost(&self) -> bool {
        self.indent == 0.0
    }

    fn was_left_open(&self, ui: &Ui) -> bool {
        ui.data(|data| data.get_temp(self.id)).unwrap_or(self.folding != Folding::StartsClosed)
    }

    fn is_open(&self, ui: &Ui) -> bool {
        self.folding == Folding::HeldOpen || self.was_left_open(ui)
    }
}
