//! This module spells a number in JSON, and recognises the usual mistakes in writing one.

use serde_json::Value;

/// A whole number gets no decimal point.
pub fn to_json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

/// Returns what to add to a message that `text` is not the number, or the numbers, that were due. It may be empty.
pub fn advice(text: &str) -> &'static str {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_numeric = |c: char| is_digit(c) || "+-.eE".contains(c);
    let only_numbers = |part: &str| part.contains(is_digit) && part.chars().all(|c| is_numeric(c) || ", ".contains(c));
    let is_quoted = text.split(['"', '\'', '“', '”']).skip(1).step_by(2).any(only_numbers);
    let runs = || text.split(|c| !is_numeric(c) && c != ',');
    let has_comma = runs().any(|run| {
        let mut pairs = run.split(',').zip(run.split(',').skip(1));
        !run.contains('.') && pairs.any(|(whole, fraction)| whole.ends_with(is_digit) && fraction.starts_with(is_digit))
    });
    let is_too_large = runs().flat_map(|run| run.split(',')).any(|part| part.parse().is_ok_and(f32::is_infinite));
    match (is_quoted, has_comma) {
        (true, true) => "; write numbers without quotes, and with a decimal point",
        (true, false) => "; write numbers without quotes",
        (false, true) => "; write fractions with a decimal point, not a comma",
        _ if is_too_large => "; this is too large for an `f32`",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_gets_its_advice() {
        assert!(advice("0,5").contains("not a comma"));
        assert!(advice("\"0.5\"").ends_with("without quotes"));
        assert!(advice("1e99").contains("too large"));
        assert_eq!(advice("0.5,1.5, 2"), "");
    }
}
