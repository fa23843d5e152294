//! This module times a short message that goes away by itself.

use std::time::Duration;

use egui::Context;

const SUCCESS_SECONDS: f64 = 3.0;
const FAILURE_SECONDS: f64 = 8.0;

pub struct Notice {
    pub text: String,
    pub is_failure: bool,
    /// This is egui's time in the first frame that showed the notice.
    shown_at: Option<f64>,
}

impl Notice {
    pub fn success(text: String) -> Self {
        Self { text, is_failure: false, shown_at: None }
    }

    pub fn failure(text: String) -> Self {
        Self { text, is_failure: true, shown_at: None }
    }

    /// Returns whether the notice's time is up. Until then, it asks for a frame at that moment.
    pub fn has_expired(&mut self, ctx: &Context) -> bool {
        let now = ctx.input(|input| input.time);
        let seconds = if self.is_failure { FAILURE_SECONDS } else { SUCCESS_SECONDS };
        let left = *self.shown_at.get_or_insert(now) + seconds - now;
        if left > 0.0 {
            ctx.request_repaint_after(Duration::from_secs_f64(left));
        }
        left <= 0.0
    }
}
