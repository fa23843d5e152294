//! Defines a value that the user tunes. Its components are held as the user sees them: degrees, sRGB, a choice's index.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::argument::{self, Argument, Term};
use crate::effect::annotations::operand::Operand;
use crate::effect::annotations::widget::Widget;
use crate::effect::color::Hex;
use crate::effect::shape::{Scalar, Shape};
use crate::files::number;

pub type Parameters = IndexMap<String, Parameter>;

/// Where the shader reads a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterLocation {
    Uniform {
        variable: String,
        offset: usize,
    },
    /// `key` is naga's name for it. Without a value from us, one that has an initialiser takes that.
    Override {
        key: String,
        follows_initialiser: bool,
    },
    /// It is a gradient or a curve, which fills the texture of its own name.
    Texture,
    /// It is an override of a backdrop.
    Backdrop,
    /// It belongs to the camera, a light or the sky, or is a setting.
    Scene,
}

/// Where a parameter's `@default` is, or would go. Parameters that share one are listed in it in order.
#[derive(Clone, Debug, PartialEq)]
pub enum DefaultSite {
    Annotation(Place),
    /// This is an override's own value.
    Initialiser(Place),
    /// There is no `@default` yet, and one would follow this token.
    After(Place),
    /// This is the value of a `key = value`.
    Argument(Place),
    /// This annotation lacks the parameter's key.
    NewArgument(Place),
}

impl DefaultSite {
    pub fn place(&self) -> &Place {
        let (Self::Annotation(place)
        | Self::Initialiser(place)
        | Self::After(place)
        | Self::Argument(place)
        | Self::NewArgument(place)) = self;
        place
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// The name is the full path, such as `waves[2].height`.
    pub name: String,
    /// The label is the last part of the name.
    pub label: String,
    /// This is the text of its `@label`.
    pub caption: Option<Arc<str>>,
    /// These are the sections, structs and arrays around it, outermost first.
    pub groups: Vec<Arc<str>>,
    pub tooltip: Arc<str>,
    /// That of a gradient or a curve has no components, since their number changes with its stops.
    pub shape: Shape,
    pub widget: Widget,
    pub range: Option<[Operand; 2]>,
    pub step: Option<Operand>,
    pub logarithmic: bool,
    pub hidden: bool,
    /// This is the MIDI controller of its first component. Those of the others follow.
    pub midi: Option<u8>,
    pub default: Vec<f64>,
    /// This is true if the source gives the default, rather than the type.
    pub default_is_written: bool,
    pub default_site: Option<DefaultSite>,
    pub location: ParameterLocation,
}

impl Parameter {
    /// Makes one of an effect's settings. `is_written` says that an annotation gives the default.
    pub fn setting(name: &str, shape: Shape, widget: Widget, default: Vec<f64>, is_written: bool) -> Self {
        Self {
            name: name.into(),
            label: name.into(),
            caption: None,
            groups: Vec::new(),
            tooltip: "".into(),
            shape,
            widget,
            range: None,
            step: None,
            logarithmic: false,
            hidden: true,
            midi: None,
            default,
            default_is_written: is_written,
            default_site: None,
            location: ParameterLocation::Scene,
        }
    }

    /// Returns what the panel calls it.
    pub fn title(&self) -> &str {
        self.caption.as_deref().unwrap_or(&self.label)
    }

    /// Returns the value as presets and `reflect` spell it.
    pub fn to_json(&self, components: &[f64]) -> Value {
        match (&self.widget, components) {
            (Widget::Toggle | Widget::Button, [on]) => json!(*on != 0.0),
            (Widget::Choice(labels), [index]) => json!(labels.get(*index as usize)),
            (Widget::Ramp(ramp), _) => ramp.to_json(components),
            (_, &[single]) => number::to_json(single),
            _ => components.iter().copied().map(number::to_json).collect(),
        }
    }

    /// Works like [`Self::to_json`], for numbers that the parameter's type may not hold exactly.
    pub fn nearest_json(&self, components: &[f64]) -> Value {
        self.to_json(&components.iter().map(|&number| self.shape.nearest(number)).collect::<Vec<_>>())
    }

    /// Returns the components that `value` stands for, or why it does not fit.
    pub fn read_json(&self, value: &Value) -> Result<Vec<f64>, String> {
        let numbers = match (value, &self.widget) {
            (_, Widget::Ramp(ramp)) => return ramp.read_json(value).map_err(|rest| format!("`{}` {rest}", self.name)),
            (Value::Bool(on), Widget::Toggle | Widget::Button) => Some(vec![f64::from(*on)]),
            (Value::String(label), Widget::Choice(_)) => self.choice(label).map(|index| vec![index]),
            (Value::String(hex), Widget::Color { .. }) => argument::parse_color(hex),
            (Value::Number(number), _) => number.as_f64().map(|number| vec![self.component_for(number)]),
            (Value::Array(columns), _) if self.shape.columns > 1 && columns.iter().all(Value::is_array) => {
                columns.iter().filter_map(Value::as_array).flatten().map(Value::as_f64).collect()
            }
            (Value::Array(items), _) if self.shape.components() > 1 => items.iter().map(Value::as_f64).collect(),
            _ => None,
        };
        numbers
            .and_then(|numbers| self.fit(numbers))
            .ok_or_else(|| format!("`{}` must be {}", self.name, self.expectation()))
    }

    /// Returns the components that the arguments of `@default` or `--set` stand for. One number fills a vector.
    pub fn read_arguments(
        &self,
        arguments: &[Argument],
        look_up: &dyn Fn(&Argument) -> Result<Vec<f64>, Diagnostic>,
    ) -> Result<Option<Vec<f64>>, Diagnostic> {
        if let Widget::Ramp(ramp) = self.widget {
            return (!arguments.is_empty()).then(|| ramp.read_arguments(arguments, look_up)).transpose();
        }
        let mut numbers = self.flatten(arguments, look_up)?;
        if let ([single], 1) = (&numbers[..], self.shape.columns) {
            let is_color = matches!(self.widget, Widget::Color { .. });
            numbers = vec![*single; if is_color { 3 } else { self.shape.rows }];
        }
        Ok(self.fit(numbers))
    }

    fn flatten(
        &self,
        arguments: &[Argument],
        look_up: &dyn Fn(&Argument) -> Result<Vec<f64>, Diagnostic>,
    ) -> Result<Vec<f64>, Diagnostic> {
        let mut numbers = Vec::new();
        for argument in arguments {
            match (self.choice(argument.spelling()), &argument.term) {
                (Some(index), _) => numbers.push(index),
                (_, Term::Number(number)) => numbers.push(self.component_for(*number)),
                (_, Term::Color(color)) => numbers.extend(color),
                (_, Term::List(_, inner)) => numbers.extend(self.flatten(inner, look_up)?),
                (_, Term::Word(word)) if word.eq_ignore_ascii_case("true") => numbers.push(1.0),
                (_, Term::Word(word)) if word.eq_ignore_ascii_case("false") => numbers.push(0.0),
                _ if matches!(self.widget, Widget::Choice(_)) => {
                    let values = look_up(argument).map_err(|_| self.misfit(&argument.place))?;
                    numbers.extend(values.into_iter().map(|value| self.component_for(value)));
                }
                _ => numbers.extend(look_up(argument)?),
            }
        }
        Ok(numbers)
    }

    /// Makes the error for a value at `place` that this parameter cannot take.
    pub fn misfit(&self, place: &Place) -> Diagnostic {
        place.clone().error(format!("`{}` must be {}{}", self.name, self.expectation(), number::advice(place.text())))
    }

    /// Returns the value as `@default` spells it.
    pub fn to_arguments(&self, components: &[f64]) -> String {
        match self.widget {
            Widget::Ramp(ramp) => return ramp.to_arguments(components),
            Widget::Color { .. } if let Some(Hex { digits, intensity }) = Hex::of(components) => {
                return if intensity == 1.0 { format!("#{digits}") } else { format!("#{digits} * {intensity}") };
            }
            _ => {}
        }
        match self.to_json(components) {
            Value::String(label) if !label.is_empty() && label.chars().all(crate::syntax::token::is_word) => label,
            Value::String(label) if label.contains('"') => format!("'{label}'"),
            Value::String(label) => format!("\"{label}\""),
            Value::Array(numbers) => numbers.iter().map(Value::to_string).collect::<Vec<_>>().join(", "),
            single => single.to_string(),
        }
    }

    /// Returns its type, as `reflect` and the panel give it.
    pub fn type_name(&self) -> String {
        if let Widget::Ramp(ramp) = self.widget { ramp.word().into() } else { self.shape.to_string() }
    }

    /// Returns the numbers that the shader gets.
    pub fn to_shader(&self, components: &[f64], linear: bool) -> Vec<f64> {
        self.widget.to_shader(components, linear)
    }

    /// A number that the user gives a choice is a value of it, and not an index.
    fn component_for(&self, number: f64) -> f64 {
        if matches!(self.widget, Widget::Choice(_)) { self.widget.to_shown(number) } else { number }
    }

    fn choice(&self, label: &str) -> Option<f64> {
        let Widget::Choice(labels) = &self.widget else { return None };
        let exact = labels.iter().position(|known| known == label);
        exact.or_else(|| labels.iter().position(|known| known.eq_ignore_ascii_case(label))).map(|index| index as f64)
    }

    /// Returns `numbers` as a value of this parameter, if their count and range allow. A colour may lack its alpha.
    pub(super) fn fit(&self, mut numbers: Vec<f64>) -> Option<Vec<f64>> {
        if matches!(self.widget, Widget::Color { .. }) && numbers.len() == 3 {
            numbers.resize(self.shape.rows, 1.0);
        }
        let ([least, greatest], whole) = match &self.widget {
            Widget::Toggle | Widget::Button => ([0.0, 1.0], true),
            Widget::Choice(labels) => ([0.0, labels.len() as f64 - 1.0], true),
            _ => (self.shape.limits(), !self.shape.is_float()),
        };
        // The shortest spelling of the greatest f32 is a little above it.
        let fits = |&number: &f64| match self.shape.scalar {
            Scalar::F32 if !whole => (number as f32).is_finite(),
            _ => (least..=greatest).contains(&number) && (!whole || number.fract() == 0.0),
        };
        let fitting = numbers.len() == self.shape.components() && numbers.iter().all(fits);
        fitting.then(|| numbers.into_iter().map(|number| self.shape.nearest(number)).collect())
    }

    fn expectation(&self) -> String {
        let (kind, limits) = match self.shape.scalar {
            Scalar::U32 => ("whole number", " from 0 to 4294967295"),
            Scalar::I32 => ("whole number", " that fits an `i32`"),
            _ => ("number", ""),
        };
        match (&self.widget, self.shape.components()) {
            (Widget::Toggle | Widget::Button, _) => "true or false".into(),
            (Widget::Choice(labels), _) => format!("one of: {}", labels.join(", ")),
            (Widget::Ramp(ramp), _) => ramp.expectation().into(),
            (Widget::Color { .. }, 3) => "a colour: 3 numbers or #rrggbb".into(),
            (Widget::Color { .. }, _) => "a colour: 3 or 4 numbers, #rrggbb or #rrggbbaa".into(),
            (_, 1) => format!("one {kind}{limits}"),
            (_, count) => format!("{count} {kind}s{limits}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::testing::effect_with_members;

    #[test]
    fn a_preset_value_must_fit_the_type_and_the_widget() {
        let effect = effect_with_members("count: u32,\nmode: u32, // @choice(soft, hard)\ntint: vec4f,");
        let read = |name: &str, value| effect.parameters[name].read_json(&value);
        assert_eq!(read("mode", json!("HARD")), Ok(vec![1.0]));
        assert_eq!(read("mode", json!(2)), Err("`mode` must be one of: soft, hard".into()));
        assert_eq!(read("tint", json!("#ff0000")), Ok(vec![1.0, 0.0, 0.0, 1.0]));
        for misfit in [json!(-1), json!(1.5), json!(true), json!([1])] {
            assert!(read("count", misfit).is_err());
        }
    }

    #[test]
    fn a_colour_is_spelled_in_hex_only_where_that_is_exact() {
        let effect = effect_with_members("tint: vec3f,");
        let spell = |color: [f64; 3]| effect.parameters["tint"].to_arguments(&color);
        assert_eq!(spell([1.0, 0.2, 0.0]), "#ff3300");
        assert_eq!(spell([4.0, 0.8, 0.0]), "#ff3300 * 4");
        assert_eq!(spell([1.0, 0.5, 0.0]), "1, 0.5, 0");
    }
}
