//! WGSL's numeric built-in functions, for constants. Floats are worked out in 64 bits and rounded once.

use super::value::{Number, Numeric};
use super::{bits, operators};
use crate::semantics::{Scalar, Shape, math};

pub fn call(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    match (name, arguments) {
        ("all" | "any", [truths]) if truths.scalar == Scalar::Bool => {
            let holds = if name == "all" { !truths.ints().contains(&0) } else { truths.ints().contains(&1) };
            Numeric::of_ints(Shape::Scalar, Scalar::Bool, [holds.into()])
        }
        ("select", [_, _, condition]) => select(&Numeric::unified(&arguments[..2], None)?, condition),
        ("ldexp", [_, exponents]) => ldexp(&as_floats(&arguments[..1])?[0], exponents),
        ("abs" | "sign" | "min" | "max" | "clamp" | "dot", _) => of_any_numbers(name, arguments),
        ("transpose" | "determinant", [matrix]) => of_matrix(name, matrix),
        ("dot4I8Packed" | "dot4U8Packed", [left, right]) => {
            let layout = if name == "dot4I8Packed" { "4xI8" } else { "4xU8" };
            of_any_numbers("dot", &[bits::unpack(layout, left)?, bits::unpack(layout, right)?])
        }
        _ => bits::call(name, arguments).or_else(|| {
            let arguments = as_floats(arguments)?;
            geometric(name, &arguments).or_else(|| componentwise(name, &arguments))
        }),
    }
}

/// The arguments of a function that takes scalars or vectors of one kind of float.
pub fn as_floats(arguments: &[Numeric]) -> Option<Vec<Numeric>> {
    let has_matrix = arguments.iter().any(|argument| matches!(argument.shape, Shape::Matrix { .. }));
    Numeric::unified(arguments, Some(Scalar::AbstractFloat)).filter(|_| !has_matrix)
}

fn select(choices: &[Numeric], condition: &Numeric) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = choices[0];
    let fits = condition.scalar == Scalar::Bool && [Shape::Scalar, shape].contains(&condition.shape);
    if !fits || choices[1].shape != shape {
        return None;
    }
    let chosen = (0..shape.components()).map(|at| choices[condition.component(at).int() as usize].numbers[at]);
    Numeric::new(shape, scalar, chosen)
}

fn ldexp(values: &Numeric, exponents: &Numeric) -> Option<Numeric> {
    if values.shape != exponents.shape {
        return None;
    }
    let scalar = if exponents.scalar == Scalar::I32 { values.scalar.concrete() } else { values.scalar };
    let pairs = values.floats().into_iter().zip(exponents.converted(Scalar::I32)?.ints());
    Numeric::of_floats(values.shape, scalar, pairs.map(|(value, exponent)| value * 2_f64.powi(exponent as i32)))
}

/// A member of the result of `modf` or `frexp`.
pub fn split(function: &str, argument: &Numeric, member: &str) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = *argument;
    // A normal float has the exponent -1 at 0.5, and a bias of 1023.
    let exponent = |x: f64| if x.is_normal() { (x.to_bits() >> 52 & 0x7ff) as i32 - 1022 } else { 0 };
    let floats = argument.floats().into_iter();
    match (function, member) {
        ("modf", "fract") => Numeric::of_floats(shape, scalar, floats.map(f64::fract)),
        ("modf", "whole") => Numeric::of_floats(shape, scalar, floats.map(f64::trunc)),
        ("frexp", "fract") => Numeric::of_floats(shape, scalar, floats.map(|x| x * 2_f64.powi(-exponent(x)))),
        ("frexp", "exp") => {
            let whole = if scalar == Scalar::AbstractFloat { Scalar::AbstractInt } else { Scalar::I32 };
            Numeric::of_ints(shape, whole, floats.map(|x| exponent(x).into()))
        }
        _ => None,
    }
}

/// The functions that take integers as well as floats.
fn of_any_numbers(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    let arguments = Numeric::unified(arguments, Some(Scalar::AbstractInt))?;
    let Numeric { shape, scalar, .. } = arguments[0];
    if matches!(shape, Shape::Matrix { .. }) || arguments.iter().any(|argument| argument.shape != shape) {
        return None;
    }
    if let ("dot", [left, right], Shape::Vector(_)) = (name, &arguments[..], shape) {
        let products = operators::binary("*", left.clone(), right.clone())?;
        let terms = products.numbers.iter().map(|&term| Numeric::new(Shape::Scalar, scalar, [term]));
        return terms.reduce(|sum, term| operators::binary("+", sum?, term?))?;
    }
    let least = |a: Number, b: Number| if b < a { b } else { a };
    let greatest = |a: Number, b: Number| if b > a { b } else { a };
    let component = |at: usize| {
        let numbers: Vec<Number> = arguments.iter().map(|argument| argument.numbers[at]).collect();
        Some(match (name, &numbers[..]) {
            ("abs", [Number::Int(whole)]) => Number::Int(whole.wrapping_abs()),
            ("abs", [Number::Float(x)]) => Number::Float(x.abs()),
            ("sign", [x]) => Number::Int(i64::from(x.float() > 0.0) - i64::from(x.float() < 0.0)),
            ("min", &[a, b]) => least(a, b),
            ("max", &[a, b]) => greatest(a, b),
            ("clamp", &[x, low, high]) if low <= high => least(greatest(x, low), high),
            _ => return None,
        })
    };
    Numeric::new(shape, scalar, (0..shape.components()).map(component).collect::<Option<Vec<_>>>()?)
}

fn of_matrix(name: &str, matrix: &Numeric) -> Option<Numeric> {
    let Shape::Matrix { columns, rows } = matrix.shape else { return None };
    let numbers = matrix.floats();
    if name == "transpose" {
        let transposed = math::transposed(&numbers, columns);
        return Numeric::of_floats(Shape::Matrix { columns: rows, rows: columns }, matrix.scalar, transposed);
    }
    Numeric::of_floats(Shape::Scalar, matrix.scalar, (columns == rows).then(|| math::determinant(&numbers, rows)))
}

fn geometric(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = *arguments.first()?;
    let is_ratio = |index: usize| name == "refract" && index == 2;
    let wanted = |index: usize| if is_ratio(index) { Shape::Scalar } else { shape };
    let lacks_vectors = shape == Shape::Scalar && !matches!(name, "length" | "distance");
    if lacks_vectors || arguments.iter().enumerate().any(|(index, argument)| argument.shape != wanted(index)) {
        return None;
    }
    let floats: Vec<Vec<f64>> = arguments.iter().map(Numeric::floats).collect();
    let result = math::geometric(name, &floats.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    Numeric::of_floats(Shape::of_length(result.len()), scalar, result)
}

fn componentwise(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = *arguments.first()?;
    let fits = |(index, argument): (usize, &Numeric)| {
        argument.shape == shape || name == "mix" && index == 2 && argument.shape == Shape::Scalar
    };
    if !arguments.iter().enumerate().all(fits) {
        return None;
    }
    let component = |at: usize| {
        let floats: Vec<f64> = arguments.iter().map(|argument| argument.component(at).float()).collect();
        math::scalar(name, &floats)
    };
    let scalar = if name == "quantizeToF16" { Scalar::F32.common(scalar)? } else { scalar };
    Numeric::of_floats(shape, scalar, (0..shape.components()).map(component).collect::<Option<Vec<_>>>()?)
}
