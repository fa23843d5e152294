//! Reads WGSL's literals.

use super::value::{Number, Numeric};
use crate::semantics::{Scalar, Shape};

pub fn read(text: &str) -> Option<Numeric> {
    if let Ok(truth) = text.parse::<bool>() {
        return Numeric::of_ints(Shape::Scalar, Scalar::Bool, [truth.into()]);
    }
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let spelled = hex.unwrap_or(text);
    // Without an exponent, the `f` at the end of a hexadecimal number is a digit.
    let has_suffix =
        spelled.ends_with(['i', 'u', 'h']) || spelled.ends_with('f') && (hex.is_none() || spelled.contains(['p', 'P']));
    let (digits, suffix) = spelled.split_at(spelled.len() - usize::from(has_suffix));
    let whole = i64::from_str_radix(digits, if hex.is_some() { 16 } else { 10 }).ok();
    let (number, scalar) = match (whole, hex) {
        (Some(whole), _) => (Number::Int(whole), Scalar::AbstractInt),
        (None, Some(_)) => (Number::Float(hexadecimal_float(digits)?), Scalar::AbstractFloat),
        (None, None) => (Number::Float(digits.parse().ok()?), Scalar::AbstractFloat),
    };
    Numeric::new(Shape::Scalar, scalar, [number])?.converted(Scalar::of_suffix(suffix).unwrap_or(scalar))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * fraction.len() as i32)?;
    Some(digits as f64 * 2_f64.powi(exponent))
}
