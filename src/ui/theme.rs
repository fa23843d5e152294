//! This module owns the look of our own window. The widgets of `panel` read it from egui's style.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Rect, Stroke, TextStyle, Ui, vec2};

use crate::panel::style::{BODY_SIZE, CHANGED_ON_DARK, GAP};

pub const PANEL: Color32 = Color32::from_rgb(0x1a, 0x1c, 0x21);
pub const SUNKEN: Color32 = Color32::from_rgb(0x10, 0x11, 0x15);
pub const CONTROL: Color32 = Color32::from_rgb(0x2a, 0x2d, 0x36);
pub const LINE: Color32 = Color32::from_rgb(0x33, 0x37, 0x41);
pub const TEXT: Color32 = Color32::from_rgb(0xe2, 0xe5, 0xec);
pub const MUTED: Color32 = Color32::from_rgb(0x98, 0x9f, 0xae);
pub const ACCENT: Color32 = Color32::from_rgb(0x6c, 0xb6, 0xff);
pub const CHANGED: Color32 = CHANGED_ON_DARK;
/// Keyframes have this colour.
pub const KEY: Color32 = Color32::from_rgb(0x7e, 0xe0, 0xb5);
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xcc, 0x60);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);

/// One line of controls is this high.
pub const ROW: f32 = 22.0;

pub fn install(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.global_style_mut(|style| {
        let sizes = [
            (TextStyle::Heading, 18.0),
            (TextStyle::Body, BODY_SIZE),
            (TextStyle::Button, BODY_SIZE),
            (TextStyle::Small, 12.0),
        ];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(13.0));
        style.spacing.item_spacing = vec2(GAP, GAP);
        style.spacing.button_padding = vec2(8.0, 2.0);
        style.spacing.interact_size = vec2(ROW, ROW);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = SUNKEN;
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.hyperlink_color = ACCENT;
        visuals.warn_fg_color = WARNING;
        visuals.error_fg_color = ERROR;
        visuals.weak_text_color = Some(MUTED);
        visuals.selection.bg_fill = Color32::from_rgb(0x2f, 0x6a, 0xb0);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.indent_has_left_vline = false;
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        let highlight = Color32::from_rgb(0x3b, 0x40, 0x4d);
        let fills = [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.open, CONTROL),
            (&mut widgets.hovered, highlight),
            (&mut widgets.active, highlight),
        ];
        for (state, fill) in fills {
            state.bg_fill = fill;
            state.weak_bg_fill = fill;
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(4);
            state.expansion = 0.0;
        }
        widgets.hovered.bg_stroke = Stroke::NONE;
        widgets.active.bg_stroke = Stroke::new(1.0, ACCENT);
    });
}

/// Returns the frame for anything that floats over the picture.
pub fn card(edge: Color32) -> Frame {
    Frame::new()
        .fill(SUNKEN.gamma_multiply(0.95))
        .stroke(Stroke::new(1.0, edge))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(14, 10))
}

/// Dims the picture, and writes `text` across it.
pub fn banner(ui: &Ui, picture: Rect, text: &str) {
    ui.painter().rect_filled(picture, 0, Color32::from_black_alpha(170));
    ui.painter().text(picture.center(), egui::Align2::CENTER_CENTER, text, FontId::proportional(20.0), TEXT);
}
