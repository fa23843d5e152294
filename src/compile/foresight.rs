//! The commonest save changes one float. Its plan can be had from the last one without parsing, at any file size.

use std::ops::Range;
use std::sync::Arc;

use crate::pipeline::{Job, Plan, Variant};

/// `plan` with the lifted numbers of `text`, if that differs from the plan's own in one plain float and nothing
/// else. Only its lifted variants are of use, and only until the text has been read properly.
pub fn foresee(plan: &Plan, text: &str) -> Option<Plan> {
    let old = &plan.effect.source.text;
    let start = old.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    let tail = old.bytes().skip(start).rev().zip(text.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
    let changed = start..old.len() - tail;
    let (mut foreseen, layer, mut found) = (plan.clone(), plan.effect.layers().len() - 1, false);
    for job in foreseen.jobs.iter_mut().filter(|job| job.layer == layer) {
        let holds_change = |span: &Range<usize>| span.start <= changed.start && changed.end <= span.end;
        let mut numbers = job.lifted.numbers.clone()?;
        for (slot, span) in job.lifted.floats.iter().filter(|(_, span)| holds_change(span)) {
            let (before, after) =
                (old.get(span.clone())?, text.get(span.start..text.len().checked_sub(old.len() - span.end)?)?);
            // What a `const` is folded into keeps no trace of it, and a whole exponent is compiled in.
            let statement = old[..span.start].rsplit([';', '{', '}']).next()?;
            let is_plain =
                |number: &f32| !statement.contains("const") && (number.fract() != 0.0 || !statement.contains("pow"));
            let number = float(after).filter(is_plain)?;
            if float(before)?.to_bits() != numbers[*slot] || before.ends_with('f') != after.ends_with('f') {
                return None;
            }
            (numbers[*slot], found) = (number.to_bits(), true);
        }
        if Some(&numbers) != job.lifted.numbers.as_ref() {
            let lifted = Arc::new(Variant { numbers: Some(numbers), ..Variant::clone(&job.lifted) });
            *job = Job { exact: lifted.clone(), lifted, ..job.clone() };
        }
    }
    found.then_some(foreseen)
}

/// As naga reads a decimal literal with a point or an exponent, which may be negated.
fn float(text: &str) -> Option<f32> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_literal = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && digits.contains(['.', 'e', 'E']);
    let number = text.strip_suffix('f').map_or_else(|| text.parse::<f64>().map(|wide| wide as f32), str::parse).ok()?;
    (is_literal && number.is_finite()).then_some(number)
}
