//! This module finds the numbers in the source, and rewrites one as it is dragged.

use std::ops::Range;

use crate::files::Document;
use crate::syntax::token::is_word;

/// A float changes by one step for each this many points of a drag. An integer takes four times as many.
const POINTS_A_STEP: f32 = 3.0;
/// A number that starts more than this many bytes before the pointer is not found.
const LONGEST_NUMBER: usize = 40;

/// Returns the decimal number that starts at `start`, with its suffix and without its sign.
pub fn starting_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let is_inside_name = text[..start].ends_with(|c| is_word(c) || c == '.');
    let starts_with_digit = rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
    if is_inside_name || !starts_with_digit {
        return None;
    }
    let continues =
        |at: usize, c: char| is_word(c) || c == '.' || matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']);
    let length = rest.char_indices().find(|&(at, c)| !continues(at, c)).map_or(rest.len(), |(at, _)| at);
    Some(start..start + length)
}

#[derive(Clone)]
pub struct NumberLiteral {
    /// The range includes a minus sign, unless that subtracts.
    pub range: Range<usize>,
    pub value: f64,
    /// A dragged float is written with this many decimals. An integer has none.
    decimals: Option<usize>,
    suffix: String,
}

impl NumberLiteral {
    /// Returns the number that touches `offset`.
    pub fn at(document: &Document, offset: usize) -> Option<Self> {
        let text = document.text();
        let line = document.line(document.line_at(offset));
        let starts = offset.saturating_sub(LONGEST_NUMBER).max(line.start)..=offset.min(line.end);
        let mut numbers = starts.filter(|&at| text.is_char_boundary(at)).filter_map(|at| starting_at(text, at));
        let mut range = numbers.find(|range| range.end >= offset)?;
        if text[..range.start].strip_suffix('-').is_some_and(|before| !ends_with_operand(before.trim_end())) {
            range.start -= 1;
        }
        let digits = text[range.clone()].trim_end_matches(['f', 'h', 'i', 'u']);
        let value = digits.parse().ok()?;
        let suffix = &text[range.start + digits.len()..range.end];
        let is_float = digits.contains(['.', 'e', 'E']) || suffix.starts_with(['f', 'h']);
        Some(Self { decimals: is_float.then(|| decimals_for(value)), value, suffix: suffix.into(), range })
    }

    pub fn is_integer(&self) -> bool {
        self.decimals.is_none()
    }

    /// Returns the number's text after a drag of this many points. `before` is the text up to the number.
    pub fn dragged(&self, points: f32, before: &str) -> String {
        let steps = f64::from(points / POINTS_A_STEP);
        let digits = match self.decimals {
            Some(decimals) => {
                let step = 0.1_f64.powi(decimals as i32).max(self.value.abs() / 1000.0);
                format!("{:.decimals$}", self.value + steps.round() * step)
            }
            None => {
                let least = if self.suffix == "u" { 0 } else { i64::MIN };
                (self.value as i64).saturating_add((steps / 4.0).round() as i64).max(least).to_string()
            }
        };
        // Two minus signs in a row would be another operator.
        let gap = if before.ends_with('-') && digits.starts_with('-') { " " } else { "" };
        format!("{gap}{digits}{}", self.suffix)
    }
}

/// A minus sign after an operand subtracts, so it is no part of the next number.
fn ends_with_operand(text: &str) -> bool {
    text.ends_with([')', ']', '.']) || text.ends_with(is_word) && !text.ends_with("return")
}

/// Chooses the decimals so that one step is about a hundredth of the value.
fn decimals_for(value: f64) -> usize {
    match value.abs() {
        0.0 => 2,
        size @ ..=1.0 => (2.0 - size.log10().ceil()).min(30.0) as usize,
        ..10.0 => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drag(text: &str, offset: usize, points: f32) -> String {
        let number = NumberLiteral::at(&Document::read_only("a.wgsl".as_ref(), text), offset).unwrap();
        let before = &text[..number.range.start];
        format!("{before}{}{}", number.dragged(points, before), &text[number.range.end..])
    }

    #[test]
    fn a_step_is_about_a_hundredth_of_the_value() {
        let stepped = ["0.0", "0.005", "0.5", "5.0", "50.0"].map(|text| drag(text, 1, POINTS_A_STEP));
        assert_eq!(stepped, ["0.01", "0.0051", "0.51", "5.01", "50.1"]);
    }

    #[test]
    fn a_drag_past_zero_keeps_the_code_valid() {
        assert_eq!(drag("x -1", 4, -36.0), "x - -2");
        assert_eq!(drag("(-1)", 3, 36.0), "(2)");
        assert_eq!(drag("1u", 1, -36.0), "0u");
    }
}
