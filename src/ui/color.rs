//! The colour control: a swatch that opens a picker, a hex field, and for HDR an intensity.

use egui::color_picker::{self, Alpha};
use egui::ecolor::{Hsva, gamma_from_linear, linear_from_gamma};
use egui::{Color32, Popup, Role, Sense, TextEdit, Ui, WidgetInfo, vec2};

use super::number;
use super::theme::{self, GAP, ROW, named};
use crate::effect::{argument, intensity};

const HEX_WIDTH: f32 = 84.0;

/// More than the value holds: a grey has no hue, and a dim colour no intensity. Kept while the value
/// still equals `components`, so that neither jumps during a drag.
#[derive(Clone)]
struct Picker {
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

    /// sRGB and alpha, as the picker's own fields show them.
    fn bytes(&self) -> [u8; 4] {
        let [red, green, blue] = self.hsva.to_rgb().map(gamma_from_linear);
        [red, green, blue, self.hsva.a].map(|channel| (channel * 255.0).round() as u8)
    }

    fn matches(&self, components: &[f64]) -> bool {
        self.components.iter().map(|&known| known as f32).eq(components.iter().map(|&given| given as f32))
    }
}

pub fn show(ui: &mut Ui, name: &str, hdr: bool, components: &mut [f64]) {
    let id = ui.scope_id().with("picker");
    let remembered = ui.data(|data| data.get_temp::<Picker>(id)).filter(|picker| picker.matches(components));
    let mut picker =
        remembered.unwrap_or_else(|| Picker::new(components, if hdr { intensity(components) } else { 1.0 }));
    let mut changed = ui.horizontal(|ui| swatch(ui, name, &mut picker) | hex_field(ui, name, &mut picker)).inner;
    if hdr {
        changed |= ui
            .horizontal(|ui| {
                ui.spacing_mut().slider_width = ui.available_width() - HEX_WIDTH - GAP;
                let slider = egui::Slider::new(&mut picker.intensity, 1.0..=64.0)
                    .logarithmic(true)
                    .show_value(false)
                    .clamping(egui::SliderClamping::Edits);
                let slid = named(ui.add(slider), &format!("{name} intensity")).on_hover_text("Intensity").changed();
                let field = number::field(ui.ctx(), &mut picker.intensity).range(1.0..=1e4).speed(0.02).suffix("×");
                slid | named(ui.add_sized(vec2(HEX_WIDTH, ROW), field), &format!("{name} intensity value")).changed()
            })
            .inner;
    }
    if changed {
        let scales = [picker.intensity, picker.intensity, picker.intensity, 1.0];
        for ((component, byte), scale) in components.iter_mut().zip(picker.bytes()).zip(scales) {
            *component = f64::from(byte) / 255.0 * scale;
        }
        picker.components = components.to_vec();
        ui.data_mut(|data| data.insert_temp(id, picker));
    }
}

fn swatch(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    let response = ui.allocate_response(vec2((ui.available_width() - HEX_WIDTH - GAP).max(ROW), ROW), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, name));
    let ([red, green, blue, alpha], rect) = (picker.bytes(), response.rect);
    let edge = egui::Stroke::new(1.0, if response.hovered() { theme::TEXT } else { theme::LINE });
    ui.painter().rect(rect, 4, Color32::from_rgb(red, green, blue), edge, egui::StrokeKind::Inside);
    let has_alpha = picker.components.len() == 4;
    if has_alpha {
        let gauge = rect.shrink(4.0).with_min_y(rect.bottom() - 7.0);
        ui.painter().rect_filled(gauge, 1, Color32::BLACK);
        ui.painter().rect_filled(
            gauge.with_max_x(gauge.left() + gauge.width() * f32::from(alpha) / 255.0),
            1,
            Color32::WHITE,
        );
    }
    let popup = Popup::menu(&response).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = 250.0;
        color_picker::color_picker_hsva_2d(
            ui,
            &mut picker.hsva,
            if has_alpha { Alpha::OnlyBlend } else { Alpha::Opaque },
        )
    });
    // egui reports its own rounding as a change; only one that shows counts.
    popup.is_some_and(|popup| popup.inner)
        && (picker.bytes() != [red, green, blue, alpha] || ui.ctx().dragged_id().is_some())
}

fn hex_field(ui: &mut Ui, name: &str, picker: &mut Picker) -> bool {
    let (id, count) = (ui.scope_id().with("hex"), picker.components.len());
    let current: String = picker.bytes()[..count].iter().fold("#".into(), |hex, byte| hex + &format!("{byte:02x}"));
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current.clone());
    let field =
        TextEdit::singleline(&mut text).id(id).font(egui::FontId::monospace(12.0)).align(egui::Align2::CENTER_CENTER);
    let response = named(ui.add_sized(vec2(HEX_WIDTH, ROW), field), &format!("{name} hex"));
    let typed = argument::parse_color(&format!("#{}", text.trim().trim_start_matches('#')))
        .filter(|_| response.lost_focus() && text != current);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
    let Some(mut typed) = typed.filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape))) else {
        return false;
    };
    typed.resize(count, picker.hsva.a.into());
    *picker = Picker { intensity: picker.intensity, ..Picker::new(&typed, 1.0) };
    true
}
