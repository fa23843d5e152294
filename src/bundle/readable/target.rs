//! This module defines the two languages, and how each spells numbers and their types.

use crate::semantics::{Scalar, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Hlsl,
    Glsl,
}

impl Target {
    /// Returns the one of two spellings that is its own.
    pub fn either<T>(self, hlsl: T, glsl: T) -> T {
        match self {
            Self::Hlsl => hlsl,
            Self::Glsl => glsl,
        }
    }

    /// HLSL indexes a matrix by rows, so each column of WGSL is a row there, and products are turned around.
    pub fn numeric(self, shape: Shape, scalar: Scalar) -> String {
        let (name, prefix) = match scalar.concrete() {
            Scalar::Bool => ("bool", "b"),
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            _ => ("float", ""),
        };
        match (self, shape) {
            (_, Shape::Scalar) => name.into(),
            (Self::Hlsl, Shape::Vector(length)) => format!("{name}{length}"),
            (Self::Hlsl, Shape::Matrix { columns, rows }) => format!("{name}{columns}x{rows}"),
            (Self::Glsl, Shape::Vector(length)) => format!("{prefix}vec{length}"),
            (Self::Glsl, Shape::Matrix { columns, rows }) if columns == rows => format!("mat{columns}"),
            (Self::Glsl, Shape::Matrix { columns, rows }) => format!("mat{columns}x{rows}"),
        }
    }

    /// Spells a scalar or a vector whose components are all `number`.
    pub fn filled(self, shape: Shape, scalar: Scalar, number: f64) -> String {
        let number = literal(number, scalar);
        match shape {
            Shape::Scalar => number,
            _ => {
                let count = self.either(shape.components(), 1);
                format!("{}({})", self.numeric(shape, scalar), vec![number; count].join(", "))
            }
        }
    }
}

pub fn literal(number: f64, scalar: Scalar) -> String {
    match scalar.concrete() {
        Scalar::Bool => (number != 0.0).to_string(),
        // The least integer has no literal, since its sign is an operator.
        Scalar::I32 if number == f64::from(i32::MIN) => format!("({} - 1)", i32::MIN + 1),
        Scalar::I32 => format!("{}", number as i64),
        Scalar::U32 => format!("{}u", number as i64),
        _ => format!("{:?}", number as f32),
    }
}
