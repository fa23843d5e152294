//! Guesses the plan of a text that differs from the last one in a single float, which is the commonest edit. That
//! needs no parsing, so it is quick at any file size.

use std::ops::Range;
use std::sync::Arc;

use crate::pipeline::{Job, Plan, Variant};

/// Returns `plan` with the lifted numbers of `text`, if that differs from the plan's own text in one plain float and
/// nothing else. A job that changes has only its lifted variant, and serves only until the text has been parsed.
pub fn guess_plan(plan: &Plan, text: &str) -> Option<Plan> {
    let edit = TextEdit::between(&plan.effect.source.text, text);
    let has_overrides = !plan.effect.module.overrides.is_empty();
    let own_layer = plan.effect.layers().len() - 1;
    let mut guessed = plan.clone();
    let mut found = false;
    for job in guessed.jobs.iter_mut().filter(|job| job.layer == own_layer) {
        let mut numbers = job.lifted.numbers.clone()?;
        for (slot, span) in job.lifted.floats.iter().filter(|(_, span)| edit.lies_in(span)) {
            numbers[*slot] = edit.new_float(span, numbers[*slot], has_overrides)?.to_bits();
            found = true;
        }
        if Some(&numbers) != job.lifted.numbers.as_ref() {
            let lifted = Arc::new(Variant { numbers: Some(numbers), ..Variant::clone(&job.lifted) });
            *job = Job { exact: lifted.clone(), lifted, ..job.clone() };
        }
    }
    found.then_some(guessed)
}

struct TextEdit<'a> {
    old: &'a str,
    new: &'a str,
    /// These are the bytes of the old text that lie between the start and the end that both texts share.
    replaced: Range<usize>,
}

impl<'a> TextEdit<'a> {
    fn between(old: &'a str, new: &'a str) -> Self {
        let is_same = |(a, b): &(u8, u8)| a == b;
        let start = old.bytes().zip(new.bytes()).take_while(is_same).count();
        let tail = old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev()).take_while(is_same).count();
        Self { old, new, replaced: start..old.len() - tail }
    }

    fn lies_in(&self, span: &Range<usize>) -> bool {
        span.start <= self.replaced.start && self.replaced.end <= span.end
    }

    /// Returns what the literal at `span` has become, if it had `old_bits` and changing them is all that the edit does.
    fn new_float(&self, span: &Range<usize>, old_bits: u32, has_overrides: bool) -> Option<f32> {
        let before = self.old.get(span.clone())?;
        let after = self.new.get(span.start..self.new.len().checked_sub(self.old.len() - span.end)?)?;
        let number = parse_float(after)?;
        if parse_float(before)?.to_bits() != old_bits || before.ends_with('f') != after.ends_with('f') {
            return None;
        }
        let head = statement_head(&self.old[..span.start]);
        let has_word = |word| head.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word);
        // An expression that uses a named constant is folded, and keeps no trace of where its numbers came from.
        let is_constant = has_word("const") || has_word("override");
        // When naga fills in overrides it folds once more, and then through a `let` of a literal or a vector too.
        let is_whole_operand = head.trim_end().ends_with(['=', '(', ','])
            && self.old[span.end..].trim_start().starts_with([';', ')', ',']);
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
        let new = old.replacen("0.25", number, 1);
        TextEdit::between(old, &new).new_float(&(start..start + 4), 0.25_f32.to_bits(), has_overrides)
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
