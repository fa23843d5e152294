//! The value of a constant expression, its conversions, and its spelling in WGSL.

use std::fmt;
use std::rc::Rc;

use half::f16;

use crate::semantics::{Scalar, Shape};

/// A `bool` is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(whole) => whole as f64,
            Self::Float(number) => number,
        }
    }

    pub fn int(self) -> i64 {
        match self {
            Self::Int(whole) => whole,
            Self::Float(number) => number as i64,
        }
    }

    /// Rounds a float and wraps an integer. A float that is not finite is no constant.
    fn fitted(self, scalar: Scalar) -> Option<Self> {
        let finite = |number: f64| number.is_finite().then_some(Self::Float(number));
        match scalar {
            Scalar::Bool => Some(Self::Int((self.float() != 0.0).into())),
            Scalar::AbstractInt => Some(Self::Int(self.int())),
            Scalar::I32 => Some(Self::Int((self.int() as i32).into())),
            Scalar::U32 => Some(Self::Int((self.int() as u32).into())),
            Scalar::AbstractFloat => finite(self.float()),
            Scalar::F32 => finite((self.float() as f32).into()),
            Scalar::F16 => finite(f16::from_f64(self.float()).into()),
        }
    }
}

/// A scalar, a vector, or a matrix by columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Numeric {
    pub shape: Shape,
    pub scalar: Scalar,
    pub numbers: Vec<Number>,
}

impl Numeric {
    pub fn new(shape: Shape, scalar: Scalar, numbers: impl IntoIterator<Item = Number>) -> Option<Self> {
        let numbers = numbers.into_iter().map(|number| number.fitted(scalar)).collect::<Option<Vec<_>>>()?;
        (numbers.len() == shape.components()).then_some(Self { shape, scalar, numbers })
    }

    pub fn of_floats(shape: Shape, scalar: Scalar, floats: impl IntoIterator<Item = f64>) -> Option<Self> {
        Self::new(shape, scalar, floats.into_iter().map(Number::Float))
    }

    pub fn of_ints(shape: Shape, scalar: Scalar, ints: impl IntoIterator<Item = i64>) -> Option<Self> {
        Self::new(shape, scalar, ints.into_iter().map(Number::Int))
    }

    pub fn floats(&self) -> Vec<f64> {
        self.numbers.iter().map(|number| number.float()).collect()
    }

    pub fn ints(&self) -> Vec<i64> {
        self.numbers.iter().map(|number| number.int()).collect()
    }

    /// A scalar stands for each component.
    pub fn component(&self, index: usize) -> Number {
        self.numbers[if self.shape == Shape::Scalar { 0 } else { index }]
    }

    /// The conversion that WGSL makes by itself.
    pub fn converted(&self, scalar: Scalar) -> Option<Self> {
        let converted = Self::new(self.shape, scalar, self.numbers.iter().copied())?;
        let fits = !scalar.is_integer() || converted.numbers == self.numbers;
        (self.scalar.converts_to(scalar) && fits).then_some(converted)
    }

    /// The conversion that `i32(x)` asks for.
    pub fn cast(&self, scalar: Scalar) -> Option<Self> {
        let (least, most) = match scalar {
            _ if self.scalar == Scalar::AbstractInt && scalar.is_integer() => return self.converted(scalar),
            Scalar::I32 if self.scalar.is_float() => (i32::MIN.into(), i32::MAX.into()),
            Scalar::U32 if self.scalar.is_float() => (0, u32::MAX.into()),
            _ => return Self::new(self.shape, scalar, self.numbers.iter().copied()),
        };
        // A float saturates at the largest integer that its own type can hold.
        let most = match self.scalar {
            Scalar::F32 => ((most as f32).next_down()) as i64,
            _ => most,
        };
        Self::of_ints(self.shape, scalar, self.ints().into_iter().map(|whole| whole.clamp(least, most)))
    }

    /// Converts them all to the one scalar that they have in common, which is at least `least`.
    pub fn unified(values: &[Self], least: Option<Scalar>) -> Option<Vec<Self>> {
        let first = least.or(values.first().map(|value| value.scalar))?;
        let scalar = values.iter().try_fold(first, |scalar, value| scalar.common(value.scalar))?;
        values.iter().map(|value| value.converted(scalar)).collect()
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.shape {
            Shape::Scalar => write!(out, "(")?,
            Shape::Vector(length) => write!(out, "vec{length}(")?,
            Shape::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}(")?,
        }
        for (index, number) in self.numbers.iter().enumerate() {
            write!(out, "{}", if index == 0 { "" } else { ", " })?;
            match (self.scalar, number.int()) {
                (Scalar::Bool, whole) => write!(out, "{}", whole != 0),
                // The least integer has no literal, since its sign is an operator.
                (Scalar::AbstractInt, i64::MIN) => write!(out, "{} - 1", i64::MIN + 1),
                (Scalar::I32, whole) if whole == i64::from(i32::MIN) => write!(out, "{}i - 1i", whole + 1),
                (Scalar::AbstractInt, whole) => write!(out, "{whole}"),
                (Scalar::I32, whole) => write!(out, "{whole}i"),
                (Scalar::U32, whole) => write!(out, "{whole}u"),
                (Scalar::AbstractFloat, _) => write!(out, "{:?}", number.float()),
                (Scalar::F32, _) => write!(out, "{:?}f", number.float() as f32),
                (Scalar::F16, _) => write!(out, "{:?}h", number.float()),
            }?;
        }
        write!(out, ")")
    }
}

#[derive(Clone, Debug)]
pub enum Value<'t> {
    Numeric(Numeric),
    Array(Rc<[Value<'t>]>),
    Struct {
        name: &'t str,
        members: Rc<[(&'t str, Value<'t>)]>,
    },
    /// The result of `modf` or `frexp` for this argument. Its type has no name, so only the call can spell it.
    Split {
        function: &'t str,
        argument: Numeric,
    },
}

impl Value<'_> {
    pub fn into_numeric(self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(numeric) } else { None }
    }

    /// The value as an index or a length.
    pub fn index(self) -> Option<usize> {
        let numeric = self.into_numeric().filter(|it| it.shape == Shape::Scalar && it.scalar.is_integer())?;
        numeric.numbers[0].int().try_into().ok()
    }

    /// The scalar of its numbers, unless it is a struct or holds one.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Numeric(numeric) => Some(numeric.scalar),
            Self::Array(elements) => elements.first()?.scalar(),
            Self::Struct { .. } | Self::Split { .. } => None,
        }
    }

    /// The conversion that WGSL makes by itself.
    pub fn converted(&self, scalar: Scalar) -> Option<Self> {
        match self {
            _ if self.scalar()? == scalar => Some(self.clone()),
            Self::Numeric(numeric) => numeric.converted(scalar).map(Self::Numeric),
            Self::Array(elements) => {
                elements.iter().map(|element| element.converted(scalar)).collect::<Option<_>>().map(Self::Array)
            }
            Self::Struct { .. } | Self::Split { .. } => None,
        }
    }
}
