//! This module shows the picture's part of the status line: its size, with a menu of how it is drawn, and its cost.

use std::time::Duration;

use egui::{Label, Popup, PopupCloseBehavior, Ui};

use super::theme;
use super::view::View;
use crate::panel::style::{muted, named};

const OFFERED_SCALES: [f64; 5] = [0.25, 0.5, 0.75, 1.0, 2.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureSettings {
    /// The effect is drawn at this many times the size that it has in the window.
    pub render_scale: f64,
    /// A change may show soft, or as a preview, before it shows in full.
    pub soft_frames: bool,
}

impl Default for PictureSettings {
    fn default() -> Self {
        Self { render_scale: 1.0, soft_frames: true }
    }
}

impl PictureSettings {
    pub fn size_in(&self, area: [u32; 2]) -> [u32; 2] {
        area.map(|side| ((f64::from(side) * self.render_scale).round() as u32).max(1))
    }

    /// Shows the picture's size as a button that opens the settings.
    pub fn show(&mut self, ui: &mut Ui, area: [u32; 2]) {
        let [width, height] = self.size_in(area);
        let text =
            muted(format!("{width} × {height} ({})", percent(self.render_scale))).color(ui.visuals().text_color());
        let button = named(ui.link(text), "Picture settings").on_hover_text("Render scale and soft frames");
        Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.label(muted("Render scale"));
            ui.horizontal(|ui| {
                for scale in OFFERED_SCALES {
                    ui.selectable_value(&mut self.render_scale, scale, percent(scale));
                }
            });
            ui.separator();
            ui.checkbox(&mut self.soft_frames, "Soft frames and previews").on_hover_text(
                "Where the full picture would be late, a save or a drag shows at a lower resolution first",
            );
        });
    }
}

fn percent(scale: f64) -> String {
    format!("{:.0}%", scale * 100.0)
}

fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*} ms", usize::from(milliseconds < 100.0))
}

/// Shows what a full frame costs the device, and how often the picture changes.
pub fn show_speed(ui: &mut Ui, view: &View) {
    let rate = match view.frame_time.map(|time| 1.0 / time.as_secs_f64()) {
        _ if view.clock.is_paused() => Some("paused".into()),
        Some(rate) => Some(format!("{rate:.*} fps", usize::from(rate < 10.0))),
        None => None,
    };
    let cost = view.picture.cost.map(|cost| format!("{} to draw", milliseconds(cost)));
    for text in [cost, rate].into_iter().flatten() {
        ui.label(muted("·"));
        ui.label(muted(text));
    }
}

/// Names a picture that is not exact.
pub fn show_quality(ui: &mut Ui, view: &View) {
    let divisor = view.picture.divisor;
    let size = if divisor > 1 { format!(" at 1/{divisor}") } else { String::new() };
    let (name, hint) = if view.picture.is_preview {
        ("preview", "An interpreter draws the new code until the driver has compiled it")
    } else if divisor > 1 {
        ("soft", "The picture is drawn at a lower resolution until the full one is ready")
    } else {
        return;
    };
    ui.add(Label::new(muted(format!("{name}{size}")).color(theme::ACCENT))).on_hover_text(hint);
}
