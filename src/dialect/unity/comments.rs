//! This module finds our annotations in the comments of a Unity shader, so that the user's can take the place of ours.

use std::ops::Range;

use crate::diagnostic::Place;
use crate::syntax::token::leading_word;

/// Returns where each `@word` stands in `text`, with its arguments.
pub fn ranges_of<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let mut starts = text[from..].match_indices('@').map(|(at, _)| from + at);
        let start = starts.find(|start| leading_word(&text[start + 1..]) == word)?;
        let after_word = start + 1 + word.len();
        from = after_word + bracketed_length(&text[after_word..]);
        Some(start..from)
    })
}

/// Measures the brackets that `text` starts with. Those that are not closed reach to its end.
fn bracketed_length(text: &str) -> usize {
    if !text.starts_with('(') {
        return 0;
    }
    let mut depth = 0;
    let mut quote = None;
    let close = text.find(|c| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        depth == 0
    });
    close.map_or(text.len(), |close| close + 1)
}

/// Returns the first annotation called `word`, with its arguments.
pub fn find<'a>(comments: &'a [Place], word: &'a str) -> Option<&'a str> {
    comments.iter().find_map(|comment| ranges_of(comment.text(), word).next().map(|range| &comment.text()[range]))
}

/// Returns `text` with what `new` makes of each annotation called `word`.
pub fn replaced(text: &str, word: &str, new: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for range in ranges_of(text, word) {
        result += &text[copied..range.start];
        result += &new(&text[range.clone()]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// Joins those of `ours` that the user's `comments` do not give themselves.
pub fn not_overruled(ours: &[String], comments: &[Place]) -> String {
    let is_given = |own: &str| own.strip_prefix('@').is_some_and(|own| find(comments, leading_word(own)).is_some());
    ours.iter().filter(|own| !is_given(own)).map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// Returns our annotations and then the user's comments, as one line without slashes before it.
pub fn merged(ours: &[String], comments: &[Place]) -> String {
    let own = comments.iter().flat_map(|comment| [" ", comment.text().trim_start_matches('/').trim()]);
    not_overruled(ours, comments) + &own.collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_ends_at_its_own_bracket() {
        let text = "// @drawn @draw(plane(8), scale = (1, 2, 3)) and @draw(\"a).glb\") @draw(open";
        let found: Vec<_> = ranges_of(text, "draw").map(|range| &text[range]).collect();
        assert_eq!(found, ["@draw(plane(8), scale = (1, 2, 3))", "@draw(\"a).glb\")", "@draw(open"]);
    }
}
