//! Tells a misspelt annotation from prose and from WGSL's own attributes.

use super::usage;
use crate::diagnostic::{Diagnostic, Place, closest};

pub const WGSL_ATTRIBUTES: &[&str] = &[
    "align",
    "binding",
    "builtin",
    "compute",
    "fragment",
    "group",
    "id",
    "interpolate",
    "location",
    "size",
    "vertex",
    "workgroup_size",
];

/// Warns of an unknown `@word` at `place` that is close to a known one.
pub fn misspelling(place: Place) -> Option<Diagnostic> {
    let spelled = &place.text()[1..];
    let has_brackets = place.file.text[place.range.end..].starts_with('(');
    // Without brackets, a short word is more likely a name than a misspelling.
    let candidates = usage::all().map(|usage| usage.word).filter(|word| has_brackets || word.len() > 4);
    let near = closest(spelled, candidates).filter(|_| !WGSL_ATTRIBUTES.contains(&spelled))?;
    let message = format!("unknown annotation `@{spelled}`; did you mean `@{near}`?");
    Some(place.clone().warning(message).labelled("ignored").replacing(spelled, near))
}
