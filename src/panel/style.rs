//! This module reads the panel's colours and sizes from egui's style, so that the widgets fit into any theme.

use egui::{Align, Color32, Layout, Response, RichText, TextStyle, Ui};

use crate::diagnostic::Severity;

/// Neighbouring controls are this many points apart.
pub const GAP: f32 = 5.0;
/// Fixed widths are chosen for body text of this size.
pub const BODY_SIZE: f32 = 13.5;
pub const CHANGED_ON_DARK: Color32 = Color32::from_rgb(0xff, 0xb8, 0x5c);
const CHANGED_ON_LIGHT: Color32 = Color32::from_rgb(0x9a, 0x42, 0x00);

#[derive(Clone, Copy)]
pub struct Palette {
    pub text: Color32,
    pub strong: Color32,
    pub muted: Color32,
    pub accent: Color32,
    /// This colour marks what differs from its default or its preset.
    pub changed: Color32,
    /// Buttons have this background.
    pub control: Color32,
    /// Text fields and other sunken areas have this background.
    pub sunken: Color32,
    pub line: Color32,
    pub warning: Color32,
    pub error: Color32,
}

impl Palette {
    pub fn of(ui: &Ui) -> Self {
        let visuals = ui.visuals();
        Self {
            text: visuals.text_color(),
            strong: if visuals.dark_mode { Color32::WHITE } else { Color32::BLACK },
            muted: visuals.weak_text_color(),
            accent: visuals.hyperlink_color,
            changed: if visuals.dark_mode { CHANGED_ON_DARK } else { CHANGED_ON_LIGHT },
            control: visuals.widgets.inactive.weak_bg_fill,
            sunken: visuals.extreme_bg_color,
            line: visuals.widgets.noninteractive.bg_stroke.color,
            warning: visuals.warn_fg_color,
            error: visuals.error_fg_color,
        }
    }

    pub fn for_severity(&self, severity: Severity) -> Color32 {
        if severity == Severity::Error { self.error } else { self.warning }
    }
}

/// Returns the height of one line of controls.
pub fn row_height(ui: &Ui) -> f32 {
    ui.spacing().interact_size.y
}

/// Returns the factor by which a width must grow to hold text in the theme's font size.
pub fn text_scale(ui: &Ui) -> f32 {
    TextStyle::Body.resolve(ui.style()).size / BODY_SIZE
}

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

/// Gives a name to a control that shows no text, for screen readers and tests.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Lays out one line from right to left, so that the last widget can fill what the others leave.
pub fn row_from_right<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), contents).inner).inner
}

/// Cuts `text` after this many characters, and marks the cut with an ellipsis.
pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_between_characters_and_only_if_it_is_too_long() {
        assert_eq!(shorten("größer", 3), "grö…");
        assert_eq!(shorten("größer", 6), "größer");
    }
}
