//! This module shows the newest notice over the picture.

use egui::{Align2, Area, Context, Id, Rect, vec2};

use super::theme;
use crate::panel::notice::Notice;

#[derive(Default)]
pub struct Toasts {
    newest: Option<Notice>,
}

impl Toasts {
    pub fn tell(&mut self, text: String) {
        self.newest = Some(Notice::success(text));
    }

    pub fn fail(&mut self, text: String) {
        self.newest = Some(Notice::failure(text));
    }

    pub(super) fn show(&mut self, ctx: &Context, picture: Rect) {
        self.newest.take_if(|notice| notice.has_expired(ctx));
        let Some(notice) = &self.newest else { return };
        let edge = if notice.is_failure { theme::ERROR } else { theme::LINE };
        let area = Area::new(Id::unique(("toast", &notice.text))).interactable(false).constrain_to(picture);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -16.0)).show(ctx, |ui| {
            ui.set_max_width((picture.width() - 32.0).max(100.0));
            theme::card(edge).show(ui, |ui| ui.label(&notice.text));
        });
    }
}
