//! This module shows the picture's part of the status line: its size, with a menu of how it is drawn, and its cost.

use std::time::Duration;

use egui::style::StyleModifier;
use egui::{Label, Popup, PopupCloseBehavior, Ui};

use super::command::Command;
use super::keys::{self, Action};
use super::picture_layout::PictureLayout;
use super::view::View;
use super::{canvas_menu, theme};
use crate::panel::style::{muted, named};

const OFFERED_SCALES: [f64; 5] = [0.25, 0.5, 0.75, 1.0, 2.0];
const MENU_WIDTH: f32 = 350.0;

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

/// This is what the menu shows and changes.
pub struct PictureMenu<'a> {
    pub settings: &'a mut PictureSettings,
    pub layout: PictureLayout,
    pub has_wipe: bool,
    pub has_projector: bool,
}

impl PictureMenu<'_> {
    /// Shows the picture's size as a button that opens the menu. Returns the action of whatever was clicked.
    pub fn show(mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) -> Option<Action> {
        let [width, height] = self.layout.drawn_size();
        let scale = match self.layout.viewport.size[0] / width {
            zoom @ 1.. if self.layout.canvas.shape.is_pixelated() => format!("×{zoom}"),
            0 if self.layout.canvas.shape.is_pixelated() => "shrunk".into(),
            _ => percent(self.layout.render_scale),
        };
        let text = muted(format!("{width} × {height} ({scale})")).color(ui.visuals().text_color());
        let button = named(ui.link(text), "Picture settings").on_hover_text("Canvas, render scale, wipe and projector");
        // A menu's own style would leave the number fields without their frames.
        let menu = Popup::menu(&button).style(StyleModifier::default());
        let menu = menu.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.set_width(MENU_WIDTH);
            if let Some(effect) = view.parameter_store.effect() {
                canvas_menu::show(ui, effect, &self.layout, commands);
                ui.separator();
            }
            ui.add_enabled_ui(!self.layout.canvas.shape.is_pixelated(), |ui| self.quality_controls(ui))
                .response
                .on_disabled_hover_text("A pixelated canvas is always drawn at its own size");
            ui.separator();
            self.switches(ui)
        });
        menu?.inner
    }

    fn quality_controls(&mut self, ui: &mut Ui) {
        ui.label(muted("Render scale"));
        ui.horizontal(|ui| {
            for scale in OFFERED_SCALES {
                ui.selectable_value(&mut self.settings.render_scale, scale, percent(scale));
            }
        });
        ui.checkbox(&mut self.settings.soft_frames, "Soft frames and previews")
            .on_hover_text("Where the full picture would be late, a save or a drag shows at a lower resolution first");
    }

    fn switches(&self, ui: &mut Ui) -> Option<Action> {
        let switches = [
            (self.has_wipe, "Wipe", "Compare with the backdrop, a preset or the last code", Action::ToggleWipe),
            (self.has_projector, "Projector", "Show the picture alone in a second window", Action::ToggleProjector),
        ];
        let mut clicked = None;
        for (mut is_on, name, hint, action) in switches {
            if ui.checkbox(&mut is_on, name).on_hover_text(keys::tooltip(ui.ctx(), hint, action)).changed() {
                clicked = Some(action);
                ui.close();
            }
        }
        clicked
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
