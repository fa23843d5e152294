//! This module divides a document's lines into rows. It counts columns instead of laying text out, so that a long
//! file costs little.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::files::Document;

/// Only this many bytes of a line are drawn.
const LONGEST_LINE: usize = 4000;
/// egui draws a tab as this many spaces.
const TAB_COLUMNS: usize = 4;
/// A narrower view scrolls sideways.
const FEWEST_COLUMNS: usize = 16;

/// A row starts here in the middle of a line.
struct Break {
    offset: usize,
    row: usize,
}

#[derive(Default)]
pub struct Wrapping {
    /// Without a number of columns, each line is one row.
    columns: Option<usize>,
    /// The breaks were found in this revision of the document.
    revision: Option<u64>,
    breaks: Vec<Break>,
}

/// This is a whole line, or one piece of a wrapped line.
pub struct Row {
    /// Lines are counted from 0.
    pub line: usize,
    pub range: Range<usize>,
    /// A row that continues a line is drawn this many columns to the right.
    pub indent: usize,
    pub starts_line: bool,
    pub ends_line: bool,
}

impl Row {
    /// Returns the last place for the caret in this row. The very end of a piece belongs to the next piece.
    pub fn last_offset(&self, text: &str) -> usize {
        if self.ends_line { self.range.end } else { text.floor_char_boundary(self.range.end - 1) }
    }
}

/// Returns the part of a line that is drawn.
pub fn drawn_part(document: &Document, line: usize) -> Range<usize> {
    let line = document.line(line);
    line.start..line.end.min(document.text().floor_char_boundary(line.start + LONGEST_LINE))
}

fn width(character: char) -> usize {
    if character == '\t' { TAB_COLUMNS } else { character.width().unwrap_or(1) }
}

/// Later rows of a line start a little to the right of its first word, unless that leaves them less than half of the view.
fn hanging_indent(line: &str, columns: usize) -> usize {
    let indent: usize = line.chars().take_while(|c| c.is_whitespace()).map(width).sum();
    (indent + 2).min(columns / 2)
}

/// Returns where the later rows of a line start: after a space if there is one, or else wherever the row is full.
fn breaks_in(line: &str, columns: usize) -> Vec<usize> {
    let mut breaks = Vec::new();
    let mut row_start = 0;
    let mut room = columns;
    loop {
        let rest = &line[row_start..];
        let mut used = 0;
        let is_past_edge = |&(_, character): &(usize, char)| {
            used += width(character);
            used > room
        };
        let Some((full, _)) = rest.char_indices().find(is_past_edge) else { return breaks };
        let last_space = rest[..full].rfind([' ', '\t']).filter(|&space| !rest[..space].trim().is_empty());
        row_start += last_space.map_or(full, |space| space + 1);
        breaks.push(row_start);
        room = columns - hanging_indent(line, columns);
    }
}

impl Wrapping {
    pub fn set_columns(&mut self, columns: Option<usize>) {
        let columns = columns.map(|columns| columns.max(FEWEST_COLUMNS));
        if self.columns != columns {
            self.columns = columns;
            self.revision = None;
        }
    }

    /// Call this after any change to the document, and before asking about rows.
    pub fn update(&mut self, document: &Document) {
        if self.revision.replace(document.revision()) == Some(document.revision()) {
            return;
        }
        self.breaks.clear();
        let Some(columns) = self.columns else { return };
        for line in 0..document.line_count() {
            let range = drawn_part(document, line);
            let text = &document.text()[range.clone()];
            // Apart from a tab, no character has more columns than bytes.
            if text.len() <= columns && !text.contains('\t') {
                continue;
            }
            for at in breaks_in(text, columns) {
                self.breaks.push(Break { offset: range.start + at, row: line + self.breaks.len() + 1 });
            }
        }
    }

    pub fn row_count(&self, document: &Document) -> usize {
        document.line_count() + self.breaks.len()
    }

    /// Counts the breaks up to `offset`.
    pub fn breaks_before(&self, offset: usize) -> usize {
        self.breaks.partition_point(|at| at.offset <= offset)
    }

    /// Returns the index of the row that holds `offset`.
    pub fn row_at(&self, document: &Document, offset: usize) -> usize {
        document.line_at(offset) + self.breaks_before(offset)
    }

    /// An index past the end stands for the last row.
    pub fn row(&self, document: &Document, index: usize) -> Row {
        let index = index.min(self.row_count(document) - 1);
        let (earlier, later) = self.breaks.split_at(self.breaks.partition_point(|at| at.row <= index));
        let line = index - earlier.len();
        let whole = drawn_part(document, line);
        let start = earlier.last().filter(|at| at.row == index).map(|at| at.offset);
        let end = later.first().filter(|at| at.row == index + 1).map(|at| at.offset);
        let indent = match self.columns {
            Some(columns) if start.is_some() => hanging_indent(&document.text()[whole.clone()], columns),
            _ => 0,
        };
        let range = start.unwrap_or(whole.start)..end.unwrap_or(whole.end);
        Row { line, range, indent, starts_line: start.is_none(), ends_line: end.is_none() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, columns: usize) -> Vec<String> {
        let document = Document::read_only("a.wgsl".as_ref(), text);
        let mut wrapping = Wrapping::default();
        wrapping.set_columns(Some(columns));
        wrapping.update(&document);
        let show = |index| {
            let row = wrapping.row(&document, index);
            assert_eq!(wrapping.row_at(&document, row.range.start), index);
            assert_eq!(wrapping.row_at(&document, row.last_offset(text)), index);
            " ".repeat(row.indent) + &text[row.range]
        };
        (0..wrapping.row_count(&document)).map(show).collect()
    }

    #[test]
    fn a_line_breaks_after_a_space_and_goes_on_indented() {
        assert_eq!(rows("a\r\n  let sum = one + other;\r\nb", 16), ["a", "  let sum = one ", "    + other;", "b"]);
    }

    #[test]
    fn a_long_word_is_cut_and_wide_characters_count_twice() {
        assert_eq!(rows("  abcdefghijklmnopq", 16), ["  abcdefghijklmn", "    opq"]);
        assert_eq!(rows(&"雨".repeat(9), 16), ["雨".repeat(8), "  雨".into()]);
        assert_eq!(rows(&"\t".repeat(7), 1).len(), 3);
    }
}
