//! WGSL's numeric built-in functions, for constants. Floats are worked out in 64 bits and rounded once.

use super::value::{Number, Numeric};
use super::{bits, operators};
use crate::semantics::{Scalar, Shape};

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
        let transposed = (0..numbers.len()).map(|at| numbers[at % columns * rows + at / columns]);
        return Numeric::of_floats(Shape::Matrix { columns: rows, rows: columns }, matrix.scalar, transposed);
    }
    Numeric::of_floats(Shape::Scalar, matrix.scalar, (columns == rows).then(|| determinant(&numbers, rows)))
}

/// Expands along the first column, which is exact for whole numbers.
fn determinant(numbers: &[f64], side: usize) -> f64 {
    if side == 1 {
        return numbers[0];
    }
    let term = |row: usize| {
        let minor: Vec<f64> = (side..numbers.len()).filter(|at| at % side != row).map(|at| numbers[at]).collect();
        let sign = if row.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * numbers[row] * determinant(&minor, side - 1)
    };
    (0..side).map(term).sum()
}

fn geometric(name: &str, arguments: &[Numeric]) -> Option<Numeric> {
    let Numeric { shape, scalar, .. } = *arguments.first()?;
    let is_ratio = |index: usize| name == "refract" && index == 2;
    let wanted = |index: usize| if is_ratio(index) { Shape::Scalar } else { shape };
    if arguments.iter().enumerate().any(|(index, argument)| argument.shape != wanted(index)) {
        return None;
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let weighted = |a: &[f64], a_weight: f64, b: &[f64], b_weight: f64| -> Vec<f64> {
        a.iter().zip(b).map(|(a, b)| a * a_weight + b * b_weight).collect()
    };
    let scaled = |vector: &[f64], factor: f64| -> Vec<f64> { vector.iter().map(|x| x * factor).collect() };
    let length = |vector: &[f64]| dot(vector, vector).sqrt();
    let floats: Vec<Vec<f64>> = arguments.iter().map(Numeric::floats).collect();
    let result = match (name, &floats[..]) {
        ("length", [vector]) => vec![length(vector)],
        ("distance", [a, b]) => vec![length(&weighted(a, 1.0, b, -1.0))],
        _ if shape == Shape::Scalar => return None,
        ("normalize", [vector]) => scaled(vector, length(vector).recip()),
        ("cross", [a, b]) if a.len() == 3 => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into(),
        ("faceForward", [vector, a, b]) => scaled(vector, if dot(a, b) < 0.0 { 1.0 } else { -1.0 }),
        ("reflect", [incident, normal]) => weighted(incident, 1.0, normal, -2.0 * dot(normal, incident)),
        ("refract", [incident, normal, ratio]) => {
            let cosine = dot(normal, incident);
            let k = 1.0 - ratio[0] * ratio[0] * (1.0 - cosine * cosine);
            if k < 0.0 {
                vec![0.0; incident.len()]
            } else {
                weighted(incident, ratio[0], normal, -(ratio[0] * cosine + k.sqrt()))
            }
        }
        _ => return None,
    };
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
        of_floats(name, &floats)
    };
    let scalar = if name == "quantizeToF16" { Scalar::F32.common(scalar)? } else { scalar };
    Numeric::of_floats(shape, scalar, (0..shape.components()).map(component).collect::<Option<Vec<_>>>()?)
}

fn of_floats(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("acos", [x]) => x.acos(),
        ("acosh", [x]) => x.acosh(),
        ("asin", [x]) => x.asin(),
        ("asinh", [x]) => x.asinh(),
        ("atan", [x]) => x.atan(),
        ("atanh", [x]) => x.atanh(),
        ("atan2", [y, x]) => y.atan2(*x),
        ("ceil", [x]) => x.ceil(),
        ("cos", [x]) => x.cos(),
        ("cosh", [x]) => x.cosh(),
        ("degrees", [x]) => x.to_degrees(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("floor", [x]) => x.floor(),
        ("fma", [a, b, c]) => a.mul_add(*b, *c),
        ("fract", [x]) => x - x.floor(),
        ("inverseSqrt", [x]) => x.sqrt().recip(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("mix", [a, b, share]) => a * (1.0 - share) + b * share,
        ("pow", [x, y]) => x.powf(*y),
        ("quantizeToF16", [x]) => half::f16::from_f64(*x).into(),
        ("radians", [x]) => x.to_radians(),
        ("round", [x]) => x.round_ties_even(),
        ("saturate", [x]) => x.clamp(0.0, 1.0),
        ("sin", [x]) => x.sin(),
        ("sinh", [x]) => x.sinh(),
        ("smoothstep", [low, high, x]) if low != high => {
            let share = ((x - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
        ("sqrt", [x]) => x.sqrt(),
        ("step", [edge, x]) => f64::from(edge <= x),
        ("tan", [x]) => x.tan(),
        ("tanh", [x]) => x.tanh(),
        ("trunc", [x]) => x.trunc(),
        _ => return None,
    })
}
