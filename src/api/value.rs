//! This module holds a parameter's value as a host gives and gets it.

use serde_json::{Value as Json, json};

use crate::effect::{Ramp, Widget};

/// This is a parameter's value, as the panel shows it and a preset holds it: an angle is in degrees, and a colour is in
/// sRGB.
///
/// ```
/// use shaderlive::Value;
///
/// assert_eq!(Value::from(2), Value::Number(2.0));
/// assert_eq!(Value::from([1.0_f32, 0.5]), Value::Numbers(vec![1.0, 0.5]));
/// assert_eq!(Value::from("#ff8000"), Value::Text("#ff8000".into()));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// This is one number.
    Number(f64),
    /// These are the components of a vector or a colour, or those of a matrix, column by column.
    Numbers(Vec<f64>),
    /// This is the state of a `@toggle`.
    Bool(bool),
    /// This is the label of a `@choice`, a colour as `#rrggbb`, or stops as a `@gradient` or a `@curve` lists them.
    Text(String),
    /// These are the stops of a `@gradient`, from left to right: red, green and blue times any intensity, alpha, place.
    Gradient(Vec<[f64; 5]>),
    /// These are the points of a `@curve`, from left to right.
    Curve(Vec<[f64; 2]>),
}

impl Value {
    /// A number that is not finite becomes null, which fits no parameter.
    pub(super) fn to_json(&self) -> Json {
        match self {
            Self::Number(number) => Json::from(*number),
            Self::Numbers(numbers) => Json::from(numbers.clone()),
            Self::Bool(is_on) => Json::from(*is_on),
            Self::Text(text) => Json::from(text.clone()),
            Self::Gradient(stops) => json!({ Ramp::Gradient.word(): stops }),
            Self::Curve(points) => json!({ Ramp::Curve.word(): points }),
        }
    }

    pub(super) fn of(parameter: &crate::effect::Parameter, components: &[f64]) -> Self {
        match (parameter.to_json(components), components) {
            _ if parameter.widget == Widget::Ramp(Ramp::Gradient) => Self::Gradient(components.as_chunks().0.into()),
            _ if parameter.widget == Widget::Ramp(Ramp::Curve) => Self::Curve(components.as_chunks().0.into()),
            (Json::Bool(is_on), _) => Self::Bool(is_on),
            (Json::String(label), _) => Self::Text(label),
            (_, [number]) => Self::Number(*number),
            _ => Self::Numbers(components.to_vec()),
        }
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                Self::Number(number.into())
            }
        }

        impl<const N: usize> From<[$number; N]> for Value {
            fn from(numbers: [$number; N]) -> Self {
                Self::Numbers(numbers.map(f64::from).into())
            }
        }
    )*};
}
from_numbers!(f64, f32, i32, u32);

impl From<bool> for Value {
    fn from(is_on: bool) -> Self {
        Self::Bool(is_on)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
