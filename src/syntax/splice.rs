//! This module replaces parts of a text, and leads from a place in the result back to the original.

use std::ops::Range;

pub struct Change {
    /// This range is replaced. An empty one inserts.
    pub range: Range<usize>,
    pub text: String,
    /// A place in the new text is reported as this range of the original.
    pub origin: Range<usize>,
}

impl Change {
    /// Makes a change whose new text is reported as the text that it replaces.
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { origin: range.clone(), range, text: text.into() }
    }
}

/// Records where the text of a change went.
struct Applied {
    new: Range<usize>,
    old_end: usize,
    origin: Range<usize>,
}

#[derive(Default)]
pub struct Spliced {
    pub text: String,
    applied: Vec<Applied>,
}

impl Spliced {
    /// Where changes overlap, the one that starts first wins, and then the longer. Insertions keep their order.
    pub fn new(original: &str, mut changes: Vec<Change>) -> Self {
        changes.sort_by_key(|Change { range, .. }| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let mut spliced = Self::default();
        let mut copied = 0;
        for Change { range, text, origin } in changes {
            if range.start >= copied {
                spliced.text.push_str(&original[copied..range.start]);
                let start = spliced.text.len();
                spliced.text.push_str(&text);
                spliced.applied.push(Applied { new: start..spliced.text.len(), old_end: range.end, origin });
                copied = range.end;
            }
        }
        spliced.text.push_str(&original[copied..]);
        spliced
    }

    /// Returns where a range of the new text came from.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let start = match self.last_where(|change| change.new.start <= range.start) {
            Some(change) if range.start < change.new.end => change.origin.start,
            Some(change) => change.old_end + (range.start - change.new.end),
            None => range.start,
        };
        let end = match self.last_where(|change| change.new.start < range.end) {
            Some(change) if range.end <= change.new.end => change.origin.end,
            Some(change) => change.old_end + (range.end - change.new.end),
            None => range.end,
        };
        start..end.max(start)
    }

    /// Returns which change holds this offset of the new text, counting those that were applied in the order of the
    /// text.
    pub fn change_at(&self, offset: usize) -> Option<usize> {
        let index = self.applied.partition_point(|change| change.new.end <= offset);
        self.applied.get(index).filter(|change| change.new.start <= offset).map(|_| index)
    }

    fn last_where(&self, holds: impl Fn(&Applied) -> bool) -> Option<&Applied> {
        self.applied[..self.applied.partition_point(holds)].last()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_lead_back_to_the_original() {
        let changes = vec![Change::new(4..7, "2"), Change::new(5..6, "lost"), Change::new(0..0, "zero ")];
        let spliced = Spliced::new("one two three", changes);
        assert_eq!(spliced.text, "zero one 2 three");
        assert_eq!([5..8, 9..10, 11..16, 5..16].map(|range| spliced.original(range)), [0..3, 4..7, 8..13, 0..13]);
    }
}
