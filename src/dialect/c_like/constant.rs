//! This module works out constant expressions, and tells which of them WGSL would refuse.
//!
//! GLSL lets a constant overflow, divide by zero or leave a function's domain, where WGSL makes that an error. The
//! numbers also size arrays and start uniforms. A matrix's numbers go column by column.

use glam::DMat4;
use half::f16;

use super::builtin_names::{Packing, comparison_operator};
use super::types::{Scalar, Type};
use super::value::Value;
use crate::dialect::calculate;
use crate::semantics::{math, pack_floats, unpack_floats};

/// We work in `f64` and naga partly in `f32`, so a computed number may be this far from naga's.
const ROUNDING: f64 = 1e-6;
/// The square of a larger number overflows an `f32`, as it would inside `length`.
const HUGE: f64 = 1e18;

/// Returns the result of an operator, unless it is not finite. Whole numbers wrap around.
pub fn operation(left: &Value, operator: &str, right: &Value, ty: &Type) -> Option<Vec<f64>> {
    let mut numbers = unbounded(left, operator, right, ty)?;
    if let &Type::Basic(scalar @ (Scalar::Int | Scalar::Uint), _) = ty {
        if operator == "*" {
            // The product of two 32-bit numbers has more digits than an `f64`.
            let product = |pair: &[f64]| Some(f64::from((pair[0] as i64).wrapping_mul(pair[1] as i64) as u32));
            numbers = each_component(&[left.numbers.as_ref()?, right.numbers.as_ref()?], product)?;
        }
        let wrap = |&number: &f64| Value::literal(scalar, number).number().filter(|_| number.is_finite());
        return numbers.iter().map(wrap).collect();
    }
    fits(&numbers, ty).then_some(numbers)
}

/// Returns whether WGSL may refuse this operator for its result.
pub fn overflows(left: &Value, operator: &str, right: &Value, ty: &Type) -> bool {
    let Some(numbers) = unbounded(left, operator, right, ty) else { return false };
    let may_be_zero = |&divisor: &f64| divisor.abs() < uncertainty(right, divisor);
    !fits(&numbers, ty) || operator == "/" && right.numbers.iter().flatten().any(may_be_zero)
}

fn unbounded(left: &Value, operator: &str, right: &Value, ty: &Type) -> Option<Vec<f64>> {
    let a = left.numbers.as_ref()?;
    let b = right.numbers.as_ref()?;
    match (&left.ty, operator, &right.ty) {
        (&Type::Matrix(inner, _), "*", Type::Matrix(..) | Type::Basic(_, 2..))
        | (&Type::Basic(_, inner @ 2..), "*", Type::Matrix(..)) => Some(math::product(a, b, inner)),
        _ => {
            let is_integer = matches!(ty, Type::Basic(scalar, _) if scalar.is_integer());
            each_component(&[a, b], |pair| Some(calculate::operate(operator, pair[0], pair[1], !is_integer)))
        }
    }
}

/// Returns the result of a built-in function, unless it is not finite or we do not know the function.
/// The arguments need not fit it: they are checked later.
pub fn call(name: &str, arguments: &[Value]) -> Option<Vec<f64>> {
    let all = arguments.iter().map(|argument| argument.numbers.as_deref()).collect::<Option<Vec<_>>>()?;
    let first = &arguments.first()?.ty;
    let numbers = match (name, &all[..], first) {
        ("any", [x], _) => vec![x.contains(&1.0).into()],
        ("all", [x], _) => vec![(!x.contains(&0.0)).into()],
        ("dot", [x, y], _) => vec![math::dot(x, y)],
        ("length" | "distance" | "normalize" | "cross" | "reflect" | "refract", ..) => math::geometric(name, &all)?,
        ("faceforward", ..) => math::geometric("faceForward", &all)?,
        ("transpose", [x], &Type::Matrix(columns, _)) => math::transposed(x, columns),
        ("determinant", [x], &Type::Matrix(columns, size)) if columns == size => vec![math::determinant(x, size)],
        ("inverse", [x], &Type::Matrix(_, size)) => {
            let inverse = padded(x, size).try_inverse()?.to_cols_array_2d();
            inverse[..size].iter().flat_map(|column| &column[..size]).copied().collect()
        }
        ("outerProduct", [column, row], _) => row.iter().flat_map(|y| column.iter().map(move |x| x * y)).collect(),
        (_, &[&[bits]], _) if let Some(format) = name.strip_prefix("unpack") => {
            unpack_floats(Packing::named(format)?.wgsl, bits as u32)?
        }
        (_, [vector], _) if let Some(format) = name.strip_prefix("pack") => {
            vec![pack_floats(Packing::named(format)?.wgsl, vector)?.into()]
        }
        _ => each_component(&all, |numbers| of_scalars(name, numbers))?,
    };
    // Only `abs` can overflow a whole number.
    let bounds = if name == "abs" { first.clone() } else { Type::FLOAT };
    fits(&numbers, &bounds).then_some(numbers)
}

fn of_scalars(name: &str, numbers: &[f64]) -> Option<f64> {
    Some(match (name, numbers) {
        ("inversesqrt", _) => math::scalar("inverseSqrt", numbers)?,
        ("atan", &[y, x]) => y.atan2(x),
        ("roundEven", &[x]) => x.round_ties_even(),
        ("mod", &[x, y]) => x - y * (x / y).floor(),
        ("matrixCompMult", &[x, y]) => x * y,
        ("not", &[x]) => 1.0 - x,
        ("isnan" | "isinf", [_]) => 0.0,
        ("floatBitsToUint", &[x]) => (x as f32).to_bits().into(),
        ("floatBitsToInt", &[x]) => (x as f32).to_bits().cast_signed().into(),
        ("intBitsToFloat" | "uintBitsToFloat", &[x]) => f32::from_bits(x as i64 as u32).into(),
        (_, &[x, y]) if let Some(operator) = comparison_operator(name) => calculate::operate(operator, x, y, true),
        _ => math::scalar(name, numbers)?,
    })
}

/// Returns the argument for which WGSL may refuse this call, if it sees that argument as a constant.
pub fn refused_argument(name: &str, arguments: &[Value], is_worked_out: bool) -> Option<usize> {
    let numbers = |at: usize| arguments.get(at).and_then(|argument| argument.numbers.as_deref());
    let any_pair = |first: usize, holds: &dyn Fn(f64, f64) -> bool| {
        let pair = numbers(first).zip(numbers(first + 1));
        pair.and_then(|(a, b)| each_component(&[a, b], |x| Some(holds(x[0], x[1]).into())))
            .is_some_and(|all| all.contains(&1.0))
    };
    // The edges are checked even where the value between them is not known.
    if name == "clamp" && any_pair(1, &|low, high| low > high)
        || name == "smoothstep" && any_pair(0, &|low, high| low == high)
    {
        return Some(1);
    }
    let all = (0..arguments.len()).map(numbers).collect::<Option<Vec<_>>>()?;
    let first = *all.first()?;
    let margin = |number: f64| uncertainty(&arguments[0], number);
    let is_outside_domain = match name {
        "pow" => any_pair(0, &|base, exponent| base < margin(base) || base == 0.0 && exponent <= 0.0),
        "sqrt" | "log" | "log2" | "inversesqrt" => first.iter().any(|&x| x < margin(x)),
        "asin" | "acos" | "atanh" => first.iter().any(|&x| x.abs() > 1.0 - margin(x)),
        "acosh" => first.iter().any(|&x| x < 1.0 + margin(x)),
        "packHalf2x16" => first.iter().any(|x| x.abs() > f16::MAX.to_f64()),
        "normalize" => first.iter().all(|x| x.abs() < ROUNDING),
        _ => false,
    };
    let is_huge = all.iter().copied().flatten().any(|number| number.abs() > HUGE);
    (is_outside_domain || is_huge || !is_worked_out).then_some(0)
}

/// Returns how far naga's result for `value` may be from `number`, which is one of its components.
fn uncertainty(value: &Value, number: f64) -> f64 {
    let is_exact = value.is_literal() || value.ty != Type::FLOAT && number.fract() == 0.0;
    if is_exact { 0.0 } else { ROUNDING }
}

fn fits(numbers: &[f64], ty: &Type) -> bool {
    let range = match ty {
        Type::Basic(Scalar::Int, _) => f64::from(i32::MIN)..=f64::from(i32::MAX),
        Type::Basic(Scalar::Uint, _) => 0.0..=f64::from(u32::MAX),
        _ => f64::from(f32::MIN)..=f64::from(f32::MAX),
    };
    numbers.iter().all(|number| range.contains(number))
}

/// A scalar among the operands stands for each component.
fn each_component(operands: &[&[f64]], work: impl Fn(&[f64]) -> Option<f64>) -> Option<Vec<f64>> {
    let size = operands.iter().map(|numbers| numbers.len()).max()?;
    (0..size).map(|at| work(&operands.iter().map(|numbers| numbers[at % numbers.len()]).collect::<Vec<_>>())).collect()
}

/// Puts a smaller matrix into the corner of the identity.
fn padded(matrix: &[f64], rows: usize) -> DMat4 {
    let mut whole = DMat4::IDENTITY.to_cols_array_2d();
    whole.iter_mut().zip(matrix.chunks(rows)).for_each(|(column, given)| column[..rows].copy_from_slice(given));
    DMat4::from_cols_array_2d(&whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_where_wgsl_would_refuse() {
        let largest = Value::literal(Scalar::Int, i32::MAX.into());
        assert!(overflows(&largest, "*", &largest, &Type::INT));
        assert_eq!(operation(&largest, "*", &largest, &Type::INT), Some(vec![1.0]));
    }

    #[test]
    fn a_call_outside_its_domain_is_left_for_run_time() {
        let arguments = [Value::literal(Scalar::Float, -4.0)];
        assert_eq!(call("sqrt", &arguments), None);
        assert_eq!(refused_argument("sqrt", &arguments, false), Some(0));
        assert_eq!(call("abs", &arguments), Some(vec![4.0]));
        assert_eq!(refused_argument("abs", &arguments, true), None);
    }
}
