//! WGSL's operators, for constants.

use super::value::{Number, Numeric};
use crate::semantics::{Scalar, Shape, math};

pub fn unary(operator: &str, operand: &Numeric) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = *operand;
    let ints = operand.ints().into_iter();
    match (operator, scalar) {
        ("-", _) if scalar.is_float() => Numeric::of_floats(shape, scalar, operand.floats().iter().map(|it| -it)),
        ("-", Scalar::AbstractInt | Scalar::I32) => Numeric::of_ints(shape, scalar, ints.map(i64::wrapping_neg)),
        ("!", Scalar::Bool) => Numeric::of_ints(shape, scalar, ints.map(|truth| 1 - truth)),
        ("~", _) if scalar.is_integer() => Numeric::of_ints(shape, scalar, ints.map(|bits| !bits)),
        _ => None,
    }
}

pub fn binary(operator: &str, left: Numeric, right: Numeric) -> Option<Numeric> {
    if matches!(operator, "<<" | ">>") {
        return shift(operator, &left, &right.converted(Scalar::U32)?);
    }
    let [left, right]: [Numeric; 2] = Numeric::unified(&[left, right], None)?.try_into().ok()?;
    let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/" | "%");
    let shape = match (left.shape, right.shape) {
        (Shape::Matrix { .. }, Shape::Scalar) if operator == "*" => left.shape,
        (Shape::Scalar, Shape::Matrix { .. }) if operator == "*" => right.shape,
        (Shape::Matrix { .. }, _) | (_, Shape::Matrix { .. }) if operator == "*" => return product(&left, &right),
        (Shape::Matrix { .. }, _) if !matches!(operator, "+" | "-") => return None,
        (Shape::Vector(_), Shape::Scalar) if is_arithmetic => left.shape,
        (Shape::Scalar, Shape::Vector(_)) if is_arithmetic => right.shape,
        (shape, other) if shape == other => shape,
        _ => return None,
    };
    let pairs = (0..shape.components()).map(|index| (left.component(index), right.component(index)));
    if let Some(compare) = comparison(operator) {
        return Numeric::of_ints(shape, Scalar::Bool, pairs.map(|(a, b)| compare(&a, &b).into()));
    }
    let numbers = pairs.map(|(a, b)| match left.scalar {
        Scalar::Bool => logical(operator, a.int(), b.int()).map(Number::Int),
        scalar if scalar.is_float() => of_floats(operator, a.float(), b.float()).map(Number::Float),
        scalar => of_integers(operator, scalar, a.int(), b.int()).map(Number::Int),
    });
    Numeric::new(shape, left.scalar, numbers.collect::<Option<Vec<_>>>()?)
}

fn comparison(operator: &str) -> Option<fn(&Number, &Number) -> bool> {
    Some(match operator {
        "==" => Number::eq,
        "!=" => Number::ne,
        "<" => Number::lt,
        ">" => Number::gt,
        "<=" => Number::le,
        ">=" => Number::ge,
        _ => return None,
    })
}

fn logical(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "&&" | "&" => Some(a & b),
        "||" | "|" => Some(a | b),
        _ => None,
    }
}

fn of_floats(operator: &str, a: f64, b: f64) -> Option<f64> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        _ => return None,
    })
}

/// 32-bit integers wrap, and an abstract one that overflows is an error.
fn of_integers(operator: &str, scalar: Scalar, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" if scalar == Scalar::U32 => Some(a.wrapping_mul(b)),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        _ => None,
    }
}

fn shift(operator: &str, value: &Numeric, amounts: &Numeric) -> Option<Numeric> {
    let width = if value.scalar == Scalar::AbstractInt { 64 } else { 32 };
    if !value.scalar.is_integer() || value.shape != amounts.shape || amounts.ints().iter().any(|&by| by >= width) {
        return None;
    }
    let pairs = value.ints().into_iter().zip(amounts.ints());
    let shifted = pairs.map(|(bits, by)| if operator == "<<" { bits << by } else { bits >> by });
    Numeric::of_ints(value.shape, value.scalar, shifted)
}

fn product(left: &Numeric, right: &Numeric) -> Option<Numeric> {
    let shape = left.shape.product(right.shape)?;
    let inner = match left.shape {
        Shape::Matrix { columns, .. } => columns,
        vector => vector.components(),
    };
    Numeric::of_floats(shape, left.scalar, math::product(&left.floats(), &right.floats(), inner))
}
