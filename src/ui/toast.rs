//! A short message over the picture that goes away by itself.

use std::time::Duration;

use egui::{Align2, Color32, Context, Rect, vec2};

use super::theme;

struct Toast {
    text: String,
    edge: Color32,
    seconds: f64,
    shown_at: Option<f64>,
}

#[derive(Default)]
pub struct Toasts(Option<Toast>);

impl Toasts {
    pub fn tell(&mut self, text: String) {
        self.0 = Some(Toast { text, edge: theme::LINE, seconds: 3.0, shown_at: None });
    }

    pub fn fail(&mut self, text: String) {
        self.0 = Some(Toast { text, edge: theme::ERROR, seconds: 8.0, shown_at: None });
    }

    pub(super) fn show(&mut self, ctx: &Context, picture: Rect) {
        let Some(toast) = &mut self.0 else { return };
        let now = ctx.input(|input| input.time);
        let left = *toast.shown_at.get_or_insert(now) + toast.seconds - now;
        if left <= 0.0 {
            self.0 = None;
            return;
        }
        ctx.request_repaint_after(Duration::from_secs_f64(left));
        let area = egui::Area::new(egui::Id::unique(("toast", &toast.text))).interactable(false).constrain_to(picture);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -16.0)).show(ctx, |ui| {
            ui.set_max_width((picture.width() - 32.0).max(100.0));
            theme::card(toast.edge).show(ui, |ui| ui.label(&toast.text));
        });
    }
}
