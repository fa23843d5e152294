//! The control for each kind of parameter.

use egui::{Slider, SliderClamping, Ui, vec2};

use super::icons::{self, Icon};
use super::number::{brief, field, snap};
use super::theme::{self, GAP, ROW, named};
use super::{color, spatial};
use crate::effect::{Parameter, Widget};
use crate::params::Values;

const FIELD_WIDTH: f32 = 54.0;

fn lines(count: usize) -> f32 {
    count as f32 * (ROW + GAP) - GAP
}

/// Known beforehand, so that rows which are scrolled out of sight cost nothing.
pub fn height(parameter: &Parameter) -> f32 {
    lines(match parameter.widget {
        Widget::Number if parameter.shape.columns > 1 || parameter.range.is_some() => parameter.shape.rows,
        Widget::Color { hdr: true } => 2,
        Widget::Pad | Widget::Direction => 3,
        _ => 1,
    })
}

pub fn show(ui: &mut Ui, parameter: &Parameter, values: &Values, components: &mut [f64]) {
    let range = parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| values.operand(end)));
    let whole = (!parameter.shape.is_float()).then_some(1.0);
    let step = parameter.step.as_ref().map(|step| values.operand(step)).filter(|&step| step > 0.0).or(whole);
    let number = Number { parameter, range, step };
    let (shape, name) = (parameter.shape, &parameter.name);
    match &parameter.widget {
        Widget::Number if range.is_some() && shape.columns == 1 => {
            components
                .iter_mut()
                .enumerate()
                .for_each(|(index, value)| _ = ui.horizontal(|ui| number.slider(ui, index, value)));
        }
        Widget::Number if shape.columns == 1 => number.fields(ui, components, 0..shape.rows),
        Widget::Number => {
            (0..shape.rows).for_each(|row| number.fields(ui, components, (row..shape.components()).step_by(shape.rows)))
        }
        Widget::Color { hdr } => color::show(ui, name, *hdr, components),
        Widget::Toggle => {
            let mut on = components[0] != 0.0;
            if named(ui.checkbox(&mut on, ""), name).changed() {
                components[0] = on.into();
            }
        }
        Widget::Choice(labels) => {
            let mut index = components[0] as usize;
            let choice = drop_down(ui, name).show_index(ui, &mut index, labels.len(), |index| labels[index].as_str());
            if named(choice, name).changed() {
                components[0] = index as f64;
            }
        }
        Widget::Angle => {
            _ = ui.horizontal(|ui| {
                spatial::dial(ui, name, range, step, &mut components[0]);
                number.field(ui, 0, &mut components[0], ui.available_width());
            })
        }
        Widget::Pad | Widget::Direction => {
            _ = ui.horizontal_top(|ui| {
                if parameter.widget == Widget::Pad {
                    spatial::pad(ui, name, lines(3), range.unwrap_or([-1.0, 1.0]), step, components);
                } else {
                    spatial::trackball(ui, name, lines(3), components);
                }
                ui.vertical(|ui| (0..shape.rows).for_each(|index| number.fields(ui, components, index..index + 1)));
            })
        }
    }
}

/// The most that an open drop-down takes.
pub const LIST_HEIGHT: f32 = 420.0;

/// One that fills the width that is left.
pub fn drop_down(ui: &Ui, id: &str) -> egui::ComboBox<'static> {
    let arrow = |ui: &Ui, rect: egui::Rect, _: &egui::style::WidgetVisuals, _| {
        icons::paint(ui.painter(), Icon::Unfolded, rect.center(), theme::MUTED)
    };
    egui::ComboBox::from_id_salt(id).icon(arrow).width(ui.available_width()).height(LIST_HEIGHT).truncate()
}

struct Number<'a> {
    parameter: &'a Parameter,
    range: Option<[f64; 2]>,
    step: Option<f64>,
}

impl Number<'_> {
    fn name(&self, index: usize) -> String {
        let (name, shape) = (&self.parameter.name, self.parameter.shape);
        match (shape.columns, shape.rows) {
            (1, 1) => name.clone(),
            (1, _) => format!("{name}.{}", &"xyzw"[index..=index]),
            (_, rows) => format!("{name}[{}][{}]", index / rows, index % rows),
        }
    }

    fn slider(&self, ui: &mut Ui, index: usize, value: &mut f64) {
        let Some([least, greatest]) = self.range else { return };
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - GAP).max(10.0);
        let mut moved = *value;
        let slider = Slider::new(&mut moved, least..=greatest).show_value(false).clamping(SliderClamping::Edits);
        let slider = slider.logarithmic(self.parameter.logarithmic).step_by(self.step.unwrap_or(0.0));
        if named(ui.add(slider), &self.name(index)).changed() {
            *value = moved;
        }
        self.field(ui, index, value, FIELD_WIDTH);
    }

    /// Fields side by side, sharing the width.
    fn fields(&self, ui: &mut Ui, components: &mut [f64], indices: impl ExactSizeIterator<Item = usize>) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let width = (ui.available_width() + 3.0) / indices.len() as f32 - 3.0;
            indices.for_each(|index| self.field(ui, index, &mut components[index], width));
        });
    }

    /// Dragging keeps to the range and the step. Typing does not.
    fn field(&self, ui: &mut Ui, index: usize, value: &mut f64, width: f32) {
        let is_angle = self.parameter.widget == Widget::Angle;
        let speed = match self.range {
            _ if is_angle => 1.0,
            _ if self.parameter.logarithmic => value.abs().max(1e-4) / 100.0,
            Some([least, greatest]) => (greatest - least).abs() / 300.0,
            None => self.step.map_or(self.parameter.default[index].abs().max(1.0) / 100.0, |step| step / 8.0),
        };
        let mut edited = *value;
        let field = field(ui.ctx(), &mut edited).speed(speed).suffix(if is_angle { "°" } else { "" });
        ui.spacing_mut().button_padding.x = 2.0;
        let has_slider =
            self.range.is_some() && self.parameter.widget == Widget::Number && self.parameter.shape.columns == 1;
        let name = if has_slider { format!("{} value", self.name(index)) } else { self.name(index) };
        let response = named(ui.add_sized(vec2(width, ROW), field), &name);
        if response.dragged() && edited != *value {
            let [least, greatest] = self.range.unwrap_or([f64::MIN, f64::MAX]);
            *value = snap(edited, self.range.map_or(0.0, |[least, _]| least), self.step)
                .max(least.min(*value))
                .min(greatest.max(*value));
        } else if response.changed() && brief(*value).parse() != Ok(edited) {
            // Leaving a field hands back its rounded text, which is no edit.
            *value = edited;
        }
    }
}
