//! This module keeps the offers that match what has been typed, and puts the best first.

use std::collections::HashSet;
use std::ops::Range;

use crate::analysis::answers::{Completion, Completions, Kind};
use crate::diagnostic::Place;

/// Once this many of one [`Match`] have been offered, the rest are dropped before they are described.
const MOST_ITEMS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Whole,
    Start,
    StartInOtherCase,
    /// A later word of the name starts with it, as in `sd_box` for `box`.
    Word,
    /// Its letters are there in order.
    Letters,
}

impl Match {
    fn of(typed: &str, name: &str) -> Option<Self> {
        if let Some(rest) = name.strip_prefix(typed) {
            return Some(if rest.is_empty() { Self::Whole } else { Self::Start });
        }
        let mut letters = name.chars();
        if !typed.chars().all(|wanted| letters.any(|letter| letter.to_lowercase().eq(wanted.to_lowercase()))) {
            return None;
        }
        let starts_at = |at: usize| name[at..].get(..typed.len()).is_some_and(|part| part.eq_ignore_ascii_case(typed));
        let starts_word = |(at, letter): (usize, char)| letter.is_uppercase() || name[..at].ends_with(['_', '.']);
        Some(match name.char_indices().filter(|&letter| starts_word(letter)).any(|(at, _)| starts_at(at)) {
            _ if starts_at(0) => Self::StartInOtherCase,
            true => Self::Word,
            false => Self::Letters,
        })
    }
}

/// Collects offers. Of those that match equally well, the one that was added first is ranked first.
pub struct Offers {
    /// This is the cursor in the file as the user has it.
    pub cursor: Place,
    /// An offer replaces this range, and must match the part of it that is before the cursor.
    pub range: Range<usize>,
    pub is_specific: bool,
    by_match: [Vec<Completion>; Match::Letters as usize + 1],
    labels: HashSet<String>,
}

impl Offers {
    pub fn new(cursor: &Place, range: Range<usize>) -> Self {
        Self { cursor: cursor.clone(), range, is_specific: true, by_match: Default::default(), labels: HashSet::new() }
    }

    pub fn typed(&self) -> &str {
        &self.cursor.file.text[self.range.start..self.cursor.range.start]
    }

    /// Adds the offer if `name` matches. An earlier one with its label hides it, as a local hides a global.
    pub fn add(&mut self, name: &str, describe: impl FnOnce() -> Completion) {
        let Some(quality) = Match::of(self.typed(), name).filter(|_| !name.is_empty()) else { return };
        let items = &mut self.by_match[quality as usize];
        if items.len() < MOST_ITEMS {
            let item = describe();
            if self.labels.insert(item.label.clone()) {
                items.push(item);
            }
        }
    }

    /// Adds words that need no description.
    pub fn add_words<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        for word in words {
            self.add(word, || Completion::new(word, Kind::Value, "", ""));
        }
    }

    pub fn finish(self) -> Completions {
        let items = self.by_match.into_iter().flatten().take(MOST_ITEMS).collect();
        Completions { range: self.range, items, is_specific: self.is_specific }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_by_its_start_its_words_or_its_letters() {
        let found = ["box", "boxes", "Boxes", "sd_box", "sdBox", "b_o_x", "xob"].map(|name| Match::of("box", name));
        use Match::*;
        assert_eq!(
            found,
            [Some(Whole), Some(Start), Some(StartInOtherCase), Some(Word), Some(Word), Some(Letters), None]
        );
    }
}
