//! Guesses the plan of a text that differs from the last one only in plain floats, as it does while a number or a
//! colour is tuned. That needs no parsing, so it is quick at any file size.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::pipeline::{Job, Plan, Variant};

/// Each edited literal is checked against all the text before it, so a text with more of them is left to the parser.
const MAX_EDITS: usize = 16;

/// Returns `plan` with the lifted numbers of `text`, if that differs from the plan's own text in plain floats and
/// nothing else. A job that changes has only its lifted variant, and serves only until the text has been parsed.
pub fn guess_plan(plan: &Plan, text: &str) -> Option<Plan> {
    let old = &plan.effect.source.text;
    let own_layer = plan.effect.layers().len() - 1;
    let is_own = |job: &Job| job.layer == own_layer;
    let floats = plan.jobs.iter().filter(|job| is_own(job)).flat_map(|job| &job.lifted.floats);
    let mut spans: Vec<&Range<usize>> = floats.map(|(_, span)| span).collect();
    spans.sort_unstable_by_key(|span| span.start);
    let edits = edited_literals(old, text, &spans).filter(|edits| !edits.is_empty())?;

    let has_overrides = !plan.effect.module.overrides.is_empty();
    let mut guessed = plan.clone();
    for job in guessed.jobs.iter_mut().filter(|job| is_own(job)) {
        let mut numbers = job.lifted.numbers.clone()?;
        for (slot, span) in &job.lifted.floats {
            // A span that overlaps an edited literal, and is not that literal, is of a constant that was folded from it.
            let overlapped = edits.range(..span.end).next_back().filter(|(_, edit)| edit.span.end > span.start);
            if let Some((_, edit)) = overlapped {
                let number = edit.new_float(old, numbers[*slot], has_overrides).filter(|_| edit.span == *span)?;
                numbers[*slot] = number.to_bits();
            }
        }
        if Some(&numbers) != job.lifted.numbers.as_ref() {
            let lifted = Arc::new(Variant { numbers: Some(numbers), ..Variant::clone(&job.lifted) });
            *job = Job { exact: lifted.clone(), lifted, ..job.clone() };
        }
    }
    Some(guessed)
}

/// One literal of the old text, and what stands in its place in the new one.
struct EditedLiteral<'a> {
    span: Range<usize>,
    new: &'a str,
}

/// Returns the edits that turn `old` into `new`, by their starts, if each replaces one of the sorted `spans` with
/// something that looks like a number.
fn edited_literals<'a>(old: &str, new: &'a str, spans: &[&Range<usize>]) -> Option<BTreeMap<usize, EditedLiteral<'a>>> {
    let mut edits = BTreeMap::new();
    let mut old_at = 0;
    let mut new_at = 0;
    loop {
        let old_rest = &old.as_bytes()[old_at..];
        let new_rest = &new.as_bytes()[new_at..];
        if old_rest == new_rest {
            return Some(edits);
        }
        let difference = old_at + old_rest.iter().zip(new_rest).take_while(|(a, b)| a == b).count();
        let span = *spans[..spans.partition_point(|span| span.start <= difference)].last()?;
        if span.start < old_at || span.end < difference || span.is_empty() {
            return None;
        }
        let new_start = new_at + (span.start - old_at);
        let literal = leading_number(new.get(new_start..)?);
        if edits.len() == MAX_EDITS {
            return None;
        }
        edits.insert(span.start, EditedLiteral { span: span.clone(), new: literal });
        old_at = span.end;
        new_at = new_start + literal.len();
    }
}

/// Returns as much of the start of `text` as could belong to one number, with a minus sign.
fn leading_number(text: &str) -> &str {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'-' if at == 0 => true,
        b'+' | b'-' => at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    &text[..(0..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())]
}

impl EditedLiteral<'_> {
    /// Returns what the literal has become, if it had `old_bits` in the `old` text and changing them is all that the
    /// edit does.
    fn new_float(&self, old: &str, old_bits: u32, has_overrides: bool) -> Option<f32> {
        let span = &self.span;
        let before = old.get(span.clone())?;
        let number = parse_float(self.new)?;
        if parse_float(before)?.to_bits() != old_bits || before.ends_with('f') != self.new.ends_with('f') {
            return None;
        }
        let head = statement_head(&old[..span.start]);
        let has_word = |word| head.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word);
        // An expression that uses a named constant is folded, and keeps no trace of where its numbers came from.
        let is_constant = has_word("const") || has_word("override");
        // When naga fills in overrides it folds once more, and then through a `let` of a literal or a vector too.
        let is_whole_operand =
            head.trim_end().ends_with(['=', '(', ',']) && old[span.end..].trim_start().starts_with([';', ')', ',']);
        let is_folded_let = has_overrides && has_word("let") && is_whole_operand;
        // A whole exponent is compiled in.
        let is_exponent = has_word("pow") && number.fract() == 0.0;
        (!is_constant && !is_folded_let && !is_exponent).then_some(number)
    }
}

/// Returns the part of the last statement of `text` that has been written so far. Where it is in doubt, it returns more.
fn statement_head(text: &str) -> &str {
    let is_in_comment = |at: usize| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        line.contains("//") || text[at..].matches("*/").count() > text[at..].matches("/*").count()
    };
    let boundary = text.rmatch_indices([';', '{', '}']).map(|(at, _)| at).find(|at| !is_in_comment(*at));
    &text[boundary.map_or(0, |at| at + 1)..]
}

/// Reads a decimal literal with a point or an exponent, which may be negated, as naga does.
fn parse_float(text: &str) -> Option<f32> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_literal = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && digits.contains(['.', 'e', 'E']);
    let number = match text.strip_suffix('f') {
        Some(narrow) => narrow.parse().ok()?,
        None => text.parse::<f64>().ok()? as f32,
    };
    (is_literal && number.is_finite()).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Changes the first `0.25` of `old` to `number`, and returns the float that is guessed.
    fn guess(old: &str, number: &str, has_overrides: bool) -> Option<f32> {
        let start = old.find("0.25").unwrap();
        EditedLiteral { span: start..start + 4, new: number }.new_float(old, 0.25_f32.to_bits(), has_overrides)
    }

    #[test]
    fn a_float_that_other_constants_may_be_folded_from_is_not_guessed() {
        for text in [
            "const A = 0.25;",
            "@id(3) override a: f32 = 0.25;",
            "const A = array( // First; then the rest.\n 0.25, 0.5);",
            "const A = /* { */ 0.25;",
            "fn f() { let a = 0.25; }",
            "fn f() { let a = vec2f(1.0, 0.25); }",
        ] {
            assert_eq!(guess(text, "0.5", true), None, "{text}");
        }
    }

    #[test]
    fn any_other_float_is_guessed() {
        for text in ["const A = 1.0; fn f() { let constant = x * 0.25; }", "fn f() { /* a; b */ return 0.25; }"] {
            assert_eq!(guess(text, "0.5", true), Some(0.5), "{text}");
        }
        assert_eq!(guess("fn f() { let a = 0.25; }", "-3e2", false), Some(-300.0));
    }

    #[test]
    fn a_whole_exponent_is_not_guessed() {
        assert_eq!(guess("fn f() { return pow(x, 0.25); }", "2.0", false), None);
        assert_eq!(guess("fn f() { return pow(x, 0.25); }", "2.5", false), Some(2.5));
    }
}
