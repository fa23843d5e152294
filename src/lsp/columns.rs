//! This module converts between the protocol's lines and columns, and offsets in bytes.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};

use crate::diagnostic::File;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// This is the unit that the editor counts columns in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
        }
    }

    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
        }
    }

    pub fn length(self, text: &str) -> u32 {
        text.chars().map(|c| self.width(c)).sum::<usize>() as u32
    }
}

/// This gives the lines and columns of one text, as its editor counts them.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub file: &'a File,
    pub encoding: Encoding,
    /// The editor's text starts with a byte order mark, which the file's does not have.
    pub has_mark: bool,
}

impl Columns<'_> {
    /// Returns the column at which the file's own text starts on a line.
    fn first_column(self, line: u32) -> u32 {
        if self.has_mark && line == 0 { self.encoding.width(BYTE_ORDER_MARK) as u32 } else { 0 }
    }

    /// A position past the end of its line or of the text stands for that end. One inside a character stands for the
    /// start of that.
    pub fn offset(self, position: Position) -> usize {
        let Some(line) = self.file.line_range(position.line as usize + 1) else { return self.file.text.len() };
        let mut column = self.first_column(position.line) as usize;
        let mut characters = self.file.text[line.clone()].char_indices();
        let at_position = characters.find(|&(_, c)| {
            column += self.encoding.width(c);
            column > position.character as usize
        });
        at_position.map_or(line.end, |(index, _)| line.start + index)
    }

    pub fn offsets(self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn position(self, offset: usize) -> Position {
        let number = self.file.line_at(offset);
        let bytes = self.file.line_range(number).unwrap_or_default();
        let before = &self.file.text[bytes.start..self.file.text.floor_char_boundary(offset.min(bytes.end))];
        let line = number as u32 - 1;
        Position { line, character: self.first_column(line) + self.encoding.length(before) }
    }

    pub fn range(self, offsets: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(offsets.start), end: self.position(offsets.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_the_editors_units() {
        let file = File::new("a.wgsl", "a\r\n🌧雨b\rc");
        let b = file.text.find('b').unwrap();
        for (encoding, character) in [(Encoding::Utf16, 3), (Encoding::Utf8, 7)] {
            let columns = Columns { file: &file, encoding, has_mark: true };
            assert_eq!(columns.position(b), Position { line: 1, character });
            assert_eq!(columns.offset(Position { line: 1, character }), b);
            assert_eq!(columns.offset(Position { line: 1, character: 1 }), 3);
            assert_eq!(columns.offset(Position { line: 1, character: u32::MAX }), b + 1);
            assert_eq!(columns.offset(Position { line: u32::MAX, character: 0 }), file.text.len());
            assert_eq!(columns.position(1).character, encoding.length("\u{feff}a"));
            assert_eq!(columns.offset(columns.position(0)), 0);
        }
    }
}
