//! This module holds a parameter's value as a host gives and gets it.

use serde_json::Value as Json;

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
    /// This is the label of a `@choice`, or a colour as `#rrggbb`.
    Text(String),
}

impl Value {
    /// A number that is not finite becomes null, which fits no parameter.
    pub(super) fn to_json(&self) -> Json {
        match self {
            Self::Number(number) => Json::from(*number),
            Self::Numbers(numbers) => Json::from(numbers.clone()),
            Self::Bool(is_on) => Json::from(*is_on),
            Self::Text(text) => Json::from(text.clone()),
        }
    }

    pub(super) fn of(parameter: &crate::effect::Parameter, components: &[f64]) -> Self {
        match (parameter.to_json(components), components) {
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
