//! This module shows the control that each kind of parameter gets.

use egui::style::WidgetVisuals;
use egui::{Button, ComboBox, Rect, Slider, SliderClamping, Ui, vec2};

use super::icons::{self, Icon};
use super::number::{self, brief, snap};
use super::ramp::{curve, gradient};
use super::style::{GAP, Palette, named, row_height, text_scale};
use super::{color, spatial};
use crate::effect::{Parameter, Ramp, Widget};
use crate::params::Values;

const FIELD_WIDTH: f32 = 54.0;
const FIELD_GAP: f32 = 3.0;
/// A pad or a trackball is as high as this many lines.
const PAD_LINES: usize = 3;
/// An open drop-down is at most this high.
pub const LIST_HEIGHT: f32 = 420.0;

fn height_of_lines(ui: &Ui, count: usize) -> f32 {
    count as f32 * (row_height(ui) + GAP) - GAP
}

/// The height is known beforehand, so that rows which are scrolled out of sight need not be laid out.
pub fn height(ui: &Ui, parameter: &Parameter) -> f32 {
    let lines = match parameter.widget {
        Widget::Number if parameter.shape.columns > 1 || parameter.range.is_some() => parameter.shape.rows,
        Widget::Color { hdr: true } => 2,
        Widget::Pad { .. } | Widget::Direction => PAD_LINES,
        Widget::Ramp(Ramp::Gradient) => return gradient::height(ui),
        Widget::Ramp(Ramp::Curve) => return curve::height(ui),
        _ => 1,
    };
    height_of_lines(ui, lines)
}

/// Shows the control for `parameter`, which edits `components` in place.
pub fn show(ui: &mut Ui, parameter: &Parameter, values: &Values, components: &mut Vec<f64>) {
    let range = parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| values.operand(end)));
    let integer_step = (!parameter.shape.is_float()).then_some(1.0);
    let step = parameter.step.as_ref().map(|step| values.operand(step)).filter(|&step| step > 0.0).or(integer_step);
    let numbers = NumberControls { parameter, range, step };
    let shape = parameter.shape;
    let name = &parameter.name;
    match &parameter.widget {
        Widget::Number if numbers.has_sliders() => {
            for (index, value) in components.iter_mut().enumerate() {
                ui.horizontal(|ui| numbers.slider(ui, index, value));
            }
        }
        Widget::Number if shape.columns == 1 => numbers.fields(ui, components, 0..shape.rows),
        Widget::Number => {
            // A matrix is stored column by column.
            for row in 0..shape.rows {
                numbers.fields(ui, components, (row..shape.components()).step_by(shape.rows));
            }
        }
        Widget::Color { hdr: false } => color::show(ui, name, components),
        Widget::Color { hdr: true } => color::show_hdr(ui, name, components),
        Widget::Toggle => {
            let mut is_on = components[0] != 0.0;
            if named(ui.checkbox(&mut is_on, ""), name).changed() {
                components[0] = is_on.into();
            }
        }
        Widget::Button => button(ui, parameter, &mut components[0]),
        Widget::Choice(labels) => {
            let mut index = components[0] as usize;
            let choice = drop_down(ui, name).show_index(ui, &mut index, labels.len(), |index| labels[index].as_str());
            if named(choice, name).changed() {
                components[0] = index as f64;
            }
        }
        Widget::Angle => {
            ui.horizontal(|ui| {
                spatial::dial(ui, name, range, step, &mut components[0]);
                numbers.field(ui, 0, &mut components[0], ui.available_width());
            });
        }
        &Widget::Pad { y_up } => {
            ui.horizontal_top(|ui| {
                let [least, greatest] = range.unwrap_or([-1.0, 1.0]);
                let ends = [[least, greatest], if y_up { [greatest, least] } else { [least, greatest] }];
                spatial::pad(ui, name, height_of_lines(ui, PAD_LINES), ends, step, components);
                numbers.stacked_fields(ui, components);
            });
        }
        Widget::Ramp(Ramp::Gradient) => gradient::show(ui, name, components),
        Widget::Ramp(Ramp::Curve) => curve::show(ui, name, range, components),
        Widget::Direction => {
            ui.horizontal_top(|ui| {
                spatial::trackball(ui, name, height_of_lines(ui, PAD_LINES), components);
                numbers.stacked_fields(ui, components);
            });
        }
    }
}

/// Shows a button that sets `value` to 1 while it is held. A click within one frame holds it for that frame.
fn button(ui: &mut Ui, parameter: &Parameter, value: &mut f64) {
    let button = Button::new(parameter.title()).selected(*value != 0.0).truncate();
    let response = named(ui.add_sized(vec2(ui.available_width(), row_height(ui)), button), &parameter.name);
    let is_held = response.is_pointer_button_down_on() || response.clicked();
    // Only a change sets the value, so that a controller can hold the button too.
    let was_held = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(response.id), is_held));
    if is_held != was_held {
        *value = is_held.into();
    }
    if response.clicked() {
        ui.ctx().request_repaint();
    }
}

/// Returns a drop-down that fills the width that is left.
pub fn drop_down(ui: &Ui, id_salt: &str) -> ComboBox<'static> {
    let arrow = |ui: &Ui, rect: Rect, _: &WidgetVisuals, _| {
        icons::paint(ui.painter(), Icon::Unfolded, rect.center(), Palette::of(ui).muted)
    };
    ComboBox::from_id_salt(id_salt).icon(arrow).width(ui.available_width()).height(LIST_HEIGHT).truncate()
}

/// This shows the sliders and number fields of one parameter.
struct NumberControls<'a> {
    parameter: &'a Parameter,
    range: Option<[f64; 2]>,
    step: Option<f64>,
}

impl NumberControls<'_> {
    fn has_sliders(&self) -> bool {
        self.range.is_some() && self.parameter.widget == Widget::Number && self.parameter.shape.columns == 1
    }

    fn component_name(&self, index: usize) -> String {
        let Parameter { name, shape, .. } = self.parameter;
        match (shape.columns, shape.rows) {
            (1, 1) => name.clone(),
            (1, _) => format!("{name}.{}", &"xyzw"[index..=index]),
            (_, rows) => format!("{name}[{}][{}]", index / rows, index % rows),
        }
    }

    /// Shows a slider with its field, or nothing if there is no range.
    fn slider(&self, ui: &mut Ui, index: usize, value: &mut f64) {
        let Some([least, greatest]) = self.range else { return };
        let field_width = FIELD_WIDTH * text_scale(ui);
        ui.spacing_mut().slider_width = (ui.available_width() - field_width - GAP).max(10.0);
        let mut moved = *value;
        let slider = Slider::new(&mut moved, least..=greatest)
            .show_value(false)
            .clamping(SliderClamping::Edits)
            .logarithmic(self.parameter.logarithmic)
            .step_by(self.step.unwrap_or(0.0));
        if named(ui.add(slider), &self.component_name(index)).changed() {
            *value = moved;
        }
        self.field(ui, index, value, field_width);
    }

    /// Shows fields side by side, which share the width.
    fn fields(&self, ui: &mut Ui, components: &mut [f64], indices: impl ExactSizeIterator<Item = usize>) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = FIELD_GAP;
            let width = (ui.available_width() + FIELD_GAP) / indices.len() as f32 - FIELD_GAP;
            for index in indices {
                self.field(ui, index, &mut components[index], width);
            }
        });
    }

    fn stacked_fields(&self, ui: &mut Ui, components: &mut [f64]) {
        ui.vertical(|ui| {
            for index in 0..components.len() {
                self.fields(ui, components, index..index + 1);
            }
        });
    }

    /// Dragging a field keeps to the range and the step. Typing into it does not.
    fn field(&self, ui: &mut Ui, index: usize, value: &mut f64, width: f32) {
        let suffix = self.parameter.widget.unit();
        let mut edited = *value;
        let field = number::field(ui.ctx(), &mut edited).speed(self.drag_speed(index, *value)).suffix(suffix);
        ui.spacing_mut().button_padding.x = 2.0;
        let mut name = self.component_name(index);
        if self.has_sliders() {
            name.push_str(" value");
        }
        let response = named(ui.add_sized(vec2(width.max(0.0), row_height(ui)), field), &name);
        if response.dragged() && edited != *value {
            let origin = self.range.map_or(0.0, |[least, _]| least);
            let [least, greatest] = self.range.unwrap_or([f64::MIN, f64::MAX]);
            // A value that was typed beyond the range does not jump back into it.
            *value = snap(edited, origin, self.step).max(least.min(*value)).min(greatest.max(*value));
        } else if response.changed() && brief(*value).parse() != Ok(edited) {
            // Leaving a field hands back its rounded text, which is no edit.
            *value = edited;
        }
    }

    /// Returns how much a field's value changes for each point that it is dragged.
    fn drag_speed(&self, index: usize, value: f64) -> f64 {
        if self.parameter.widget == Widget::Angle {
            return 1.0;
        }
        if self.parameter.logarithmic {
            return value.abs().max(1e-4) / 100.0;
        }
        match (self.range, self.step) {
            (Some([least, greatest]), _) => (greatest - least).abs() / 300.0,
            (None, Some(step)) => step / 8.0,
            (None, None) => self.parameter.default[index].abs().max(1.0) / 100.0,
        }
    }
}
