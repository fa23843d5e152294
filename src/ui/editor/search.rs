//! This module finds a query in a text, and replaces its matches.

use std::ops::Range;

use crate::files::{Document, disk};
use crate::syntax::token::is_word;

#[derive(Default, Clone, PartialEq)]
pub struct Query {
    pub text: String,
    /// Without this, case counts only if the query has a capital.
    pub matches_case: bool,
    pub is_whole_word: bool,
}

impl Query {
    /// Returns the first matches in `text`, up to `limit` of them.
    pub fn matches(&self, text: &str, limit: usize) -> Vec<Range<usize>> {
        if self.text.is_empty() {
            return Vec::new();
        }
        let minds_case = self.matches_case || self.text.contains(char::is_uppercase);
        let folded = if minds_case { text.into() } else { text.to_ascii_lowercase() };
        let stands_alone =
            |found: &Range<usize>| !text[..found.start].ends_with(is_word) && !text[found.end..].starts_with(is_word);
        folded
            .match_indices(&self.text)
            .map(|(at, found)| at..at + found.len())
            .filter(|found| !self.is_whole_word || stands_alone(found))
            .take(limit)
            .collect()
    }

    /// Replaces every match as one undo step, and returns how many there were.
    pub fn replace_all(&self, document: &mut Document, replacement: &str) -> Result<usize, String> {
        let text = document.text();
        let matches = self.matches(text, usize::MAX);
        let (Some(first), Some(last)) = (matches.first(), matches.last()) else { return Ok(0) };
        let growth = replacement.len().saturating_sub(self.text.len()).saturating_mul(matches.len());
        if text.len().saturating_add(growth) > disk::MAX_BYTES {
            return Err(format!("That would make the file larger than {} MB", disk::MAX_BYTES >> 20));
        }
        let mut replaced = String::new();
        let mut copied_to = first.start;
        for found in &matches {
            replaced.push_str(&text[copied_to..found.start]);
            replaced.push_str(replacement);
            copied_to = found.end;
        }
        document.replace(first.start..last.end, &replaced, false);
        Ok(matches.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(text: &str) -> Query {
        Query { text: text.into(), ..Query::default() }
    }

    #[test]
    fn a_capital_or_the_switch_makes_a_search_mind_the_case() {
        assert_eq!(query("uv").matches("uv UV", 9), [0..2, 3..5]);
        assert_eq!(query("UV").matches("UV uv UV", 9), [0..2, 6..8]);
        assert_eq!(Query { matches_case: true, ..query("uv") }.matches("uv UV uv", 9), [0..2, 6..8]);
        assert!(query("").matches("uv", 9).is_empty());
    }

    #[test]
    fn a_whole_word_touches_no_other_letter_of_any_script() {
        assert_eq!(Query { is_whole_word: true, ..query("p") }.matches("p.x pow ép p", 9), [0..1, 12..13]);
    }
}
