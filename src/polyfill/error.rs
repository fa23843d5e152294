//! The error for a text that could not be made into a module.

use std::ops::Range;

#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    /// The first label is at the error's own place.
    pub labels: Vec<(Range<usize>, String)>,
    pub notes: Vec<String>,
}

impl SyntaxError {
    pub(super) fn at(span: naga::Span, message: String) -> Self {
        let labels = span.to_range().map(|range| (range, String::new())).into_iter().collect();
        Self { message, labels, notes: Vec::new() }
    }
}
