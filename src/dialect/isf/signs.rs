//! This module finds ISF's header, before the dialect of a text is known.

use std::ops::Range;

use crate::dialect::lex;

/// A header with one of these keys is ISF's.
pub const OWN_KEYS: [&str; 5] = ["ISFVSN", "INPUTS", "CREDIT", "DESCRIPTION", "CATEGORIES"];

/// Returns where the first block comment is that holds a JSON object, even a half-typed one.
pub fn find_header(text: &str) -> Option<Range<usize>> {
    let holds_object = |comment: &str| {
        let members = comment.strip_prefix("/*").and_then(|inside| inside.trim_start().strip_prefix('{'));
        members.is_some_and(|members| members.trim_start().starts_with(['"', '}']) || members.contains("\"INPUTS\""))
    };
    lex::comments(text).find(|comment| holds_object(&text[comment.clone()]))
}
