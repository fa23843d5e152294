//! This module shows the colour control: a swatch that opens a picker, a hex field, and for HDR an intensity.

use egui::color_picker::{self, Alpha};
use egui::ecolor::{Hsva, gamma_from_linear, linear_from_gamma};
use egui::{Align2, Color32, FontId, Id, Key, Popup, PopupCloseBehavior, Role, Sense, Slider, SliderClamping};
use egui::{RectAlign, SetOpenCommand, Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo, vec2};

use super::number;
use super::style::{GAP, Palette, named, row_height, text_scale};
use crate::effect::{argument, intensity};

const HEX_WIDTH: f32 = 84.0;
const INTENSITY_WIDTH: f32 = 96.0;

/// The picker knows more than the value does, since a grey has no hue and a dim colour has no intensity. It is kept
/// while the value still equals `components`, so that neither of those jumps during a drag.
#[derive(Clone)]
pub struct Picker {
    hsva: Hsva,
    intensity: f64,
    components: Vec<f64>,
}

impl Picker {
    fn new(components: &[f64], intensity: f64) -> Self {
        let [red, green, blue] =
            [0, 1, 2].map(|index| linear_from_gamma((components[index] / intensity).clamp(0.0, 1.0) as f32));
        let alpha = components.get(3).map_or(1.0, |&alpha| alpha.clamp(0.0, 1.0) as f32);
        Self { hsva: Hsva::from_rgba_unmultiplied(red, green, blue, alpha), intensity, components: components.to_vec() }
    }

    /// Returns sRGB and alpha, as the picker's own fields show them.
    fn bytes(&self) -> [u8; 4] {
        let [red, green, blue] = self.hsva.to_rgb().map(gamma_from_linear);
        [red, green, blue, self.hsva.a].map(|channel| (channel * 255.0).round() as u8)
    }

    fn matches(&self, components: &[f64]) -> bool {
        self.components.iter().map(|&known| known as f32).eq(components.iter().map(|&given| given as f32))
    }

    fn id(ui: &Ui) -> Id {
        ui.scope_id().with("picker")
    }

    pub fn load(ui: &Ui, components: &[f64], intensity: f64) -> Self {
        let remembered = ui.data(|data| data.get_temp::<Self>(Self::id(ui)));
        remembered.filter(|picker| picker.matches(components)).unwrap_or_else(|| Self::new(components, intensity))
    }

    /// Writes the picked colour into `components`, and remembers the picker for the next frame.
    pub fn store(mut self, ui: &Ui, components: &mut [f64]) {
        let scales = [self.intensity, self.intensity, self.intensity, 1.0];
        for ((component, byte), scale) in components.iter_mut().zip(self.bytes()).zip(scales) {
            *component = f64::from(byte) / 255.0 * scale;
        }
        self.components = components.to_vec();
        let id = Self::id(ui);
        ui.data_mut(|data| data.insert_temp(id, self));
    }
}

pub fn show(ui: &mut Ui, name: &str, components: &mut [f64]) {
    let mut picker = Picker::load(ui, components, 1.0);
    if color_row(ui, name, &mut picker) {
        picker.store(ui, components);
    }
}

/// Shows a colour whose channels may exceed 1, with a second line for its intensity.
pub fn show_hdr(ui: &mut Ui, name: &str, components: &mut [f64]) {
    let mut picker = Picker::load(ui, components, intensity(components));
    let color_changed = color_row(ui, name, &mut picker);
    let intensity_changed = ui.horizontal(|ui| intensity_controls(ui, name, &mut picker)).inner;
    if color_changed || intensity_changed {
        picker.store(ui, components);
    }
}

pub fn field_size(ui: &Ui) -> Vec2 {
    vec2(HEX_WIDTH * text_scale(ui), row_height(ui))
}

/// Returns the width that is left beside the field at the end of the line.
fn width_beside_field(ui: &Ui) -> f32 {
    (ui.available_width() - field_size(ui).x - GAP).max(row_height(ui))
}

/// Returns whether the colour changed.
fn color_row(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    ui.horizontal(|ui| {
        let is_picked = swatch(ui, name, picker, width_beside_field(ui), false);
        let is_typed = hex_field(ui, name, picker);
        is_picked || is_typed
    })
    .inner
}

/// Returns whether the intensity changed.
fn intensity_controls(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    let field_width = intensity_width(ui);
    ui.spacing_mut().slider_width = (ui.available_width() - field_width - GAP).max(10.0);
    let slider = Slider::new(&mut picker.intensity, 1.0..=64.0)
        .logarithmic(true)
        .show_value(false)
        .clamping(SliderClamping::Edits);
    let is_slid = named(ui.add(slider), &format!("{name} intensity")).changed();
    let is_typed = intensity_field(ui, name, picker);
    is_slid || is_typed
}

pub fn intensity_width(ui: &Ui) -> f32 {
    INTENSITY_WIDTH * text_scale(ui)
}

/// Returns whether the intensity changed.
pub fn intensity_field(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    ui.spacing_mut().button_padding.x = 2.0;
    let field = number::field(ui.ctx(), &mut picker.intensity).range(1.0..=1e4).clamp_existing_to_range(false);
    let field = field.speed(0.02).max_decimals(2).prefix("intensity ");
    named(ui.add_sized(vec2(intensity_width(ui), row_height(ui)), field), &format!("{name} intensity value")).changed()
}

/// Returns whether a colour was picked in the popup. With `opens`, that opens without a click on the swatch.
pub fn swatch(ui: &mut Ui, name: &str, picker: &mut Picker, width: f32, opens: bool) -> bool {
    let response = ui.allocate_response(vec2(width, row_height(ui)), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, name));
    let before @ [red, green, blue, alpha] = picker.bytes();
    let rect = response.rect;
    let palette = Palette::of(ui);
    let edge = Stroke::new(1.0, if response.hovered() { palette.text } else { palette.line });
    ui.painter().rect(rect, 4, Color32::from_rgb(red, green, blue), edge, StrokeKind::Inside);
    let has_alpha = picker.components.len() == 4;
    if has_alpha {
        let gauge = rect.shrink(4.0).with_min_y(rect.bottom() - 7.0);
        let level = gauge.with_max_x(gauge.left() + gauge.width() * f32::from(alpha) / 255.0);
        ui.painter().rect_filled(gauge, 1, Color32::BLACK);
        ui.painter().rect_filled(level, 1, Color32::WHITE);
    }
    // Above the swatch, the picker would hide a gradient.
    let mut popup = Popup::menu(&response).align_alternatives(&[
        RectAlign::LEFT,
        RectAlign::LEFT_END,
        RectAlign::RIGHT,
        RectAlign::RIGHT_END,
        RectAlign::TOP_START,
    ]);
    if opens {
        popup = popup.open_memory(SetOpenCommand::Bool(true));
    }
    let popup = popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = 250.0;
        let alpha_mode = if has_alpha { Alpha::OnlyBlend } else { Alpha::Opaque };
        color_picker::color_picker_hsva_2d(ui, &mut picker.hsva, alpha_mode)
    });
    // egui reports its own rounding as a change, so only a change that shows, or a drag, counts.
    popup.is_some_and(|popup| popup.inner) && (picker.bytes() != before || ui.ctx().dragged_id().is_some())
}

/// Returns whether a new colour was typed.
pub fn hex_field(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    let id = ui.scope_id().with("hex");
    let count = picker.components.len();
    let digits: String = picker.bytes()[..count].iter().map(|byte| format!("{byte:02x}")).collect();
    let current = format!("#{digits}");
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current.clone());
    let font = FontId::monospace(12.0 * text_scale(ui));
    let field = TextEdit::singleline(&mut text).id(id).font(font).align(Align2::CENTER_CENTER);
    let response = named(ui.add_sized(field_size(ui), field), &format!("{name} hex"));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return false;
    }
    if !response.lost_focus() || text == current || ui.input(|input| input.key_pressed(Key::Escape)) {
        return false;
    }
    let Some(mut typed) = argument::parse_color(&format!("#{}", text.trim().trim_start_matches('#'))) else {
        return false;
    };
    typed.resize(count, picker.hsva.a.into());
    *picker = Picker { intensity: picker.intensity, ..Picker::new(&typed, 1.0) };
    true
}
