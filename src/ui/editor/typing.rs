//! This module applies keys to a document and its caret.

use std::ops::Range;

use egui::{Context, Event, Key, Modifiers};

use super::wrapping::Wrapping;
use crate::files::Document;
use crate::syntax::token::{Kind, Tokens, is_word};

pub const INDENT: &str = "    ";
/// A line that ends in one of these pairs' first bracket is followed by a deeper one.
const BRACKETS: [(char, char); 2] = [('{', '}'), ('(', ')')];

/// The caret's offsets are in bytes. The selection lies between `anchor` and `head`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Caret {
    pub head: usize,
    pub anchor: usize,
    /// Moving up and down keeps to this column.
    column: Option<usize>,
    /// The last thing done was to type a letter or a digit, so the next one joins its undo step.
    is_in_word: bool,
}

pub fn word_around(text: &str, at: usize) -> Range<usize> {
    text[..at].trim_end_matches(is_word).len()..text.len() - text[at..].trim_start_matches(is_word).len()
}

/// Returns the blank space at the start of the line that holds `offset`.
fn indentation_at(document: &Document, offset: usize) -> &str {
    let line = &document.text()[document.line(document.line_at(offset))];
    &line[..line.len() - line.trim_start().len()]
}

/// Returns the offset of the last `open` bracket that `text` leaves unclosed.
fn unclosed_bracket(text: &str, open: char, close: char) -> Option<usize> {
    let mut unclosed = Vec::new();
    for token in Tokens::new(text) {
        if token.kind == Kind::Symbol(open) {
            unclosed.push(token.range.start);
        } else if token.kind == Kind::Symbol(close) {
            unclosed.pop();
        }
    }
    unclosed.pop()
}

/// This says how far an arrow key or a deletion reaches. A CRLF counts as one character.
#[derive(Clone, Copy)]
enum Stride {
    Character,
    Word,
}

impl Stride {
    fn forward(self, text: &str, offset: usize) -> usize {
        let rest = &text[offset..];
        match self {
            Self::Word => text.len() - rest.trim_start_matches(|c| !is_word(c)).trim_start_matches(is_word).len(),
            Self::Character if rest.starts_with("\r\n") => offset + 2,
            Self::Character => text.ceil_char_boundary(offset + 1),
        }
    }

    fn back(self, text: &str, offset: usize) -> usize {
        let before = &text[..offset];
        match self {
            Self::Word => before.trim_end_matches(|c| !is_word(c)).trim_end_matches(is_word).len(),
            Self::Character if before.ends_with("\r\n") => offset - 2,
            Self::Character => text.floor_char_boundary(offset.saturating_sub(1)),
        }
    }
}

impl Caret {
    pub fn over(range: Range<usize>) -> Self {
        Self { anchor: range.start, head: range.end, ..Self::default() }
    }

    pub fn selection(&self) -> Range<usize> {
        self.head.min(self.anchor)..self.head.max(self.anchor)
    }

    /// Moves the caret back into the text, which may have changed under it.
    pub fn keep_within(&mut self, document: &Document) {
        let fit = |at: usize| document.text().floor_char_boundary(at).min(document.line(document.line_at(at)).end);
        self.head = fit(self.head);
        self.anchor = fit(self.anchor);
    }

    pub fn move_to(&mut self, head: usize, selects: bool) {
        *self = Self::over(if selects { self.anchor } else { head }..head);
    }

    fn insert(&mut self, document: &mut Document, text: &str) {
        let is_in_word = text.chars().all(is_word) && text.len() < 5;
        let end = document.replace(self.selection(), text, self.is_in_word && is_in_word);
        *self = Self { is_in_word, ..Self::over(end..end) };
    }

    /// Page Up and Page Down move by `page_rows`.
    pub fn handle(
        &mut self,
        ctx: &Context,
        event: &Event,
        document: &mut Document,
        wrapping: &mut Wrapping,
        page_rows: usize,
    ) {
        match event {
            Event::Text(text) if let Some(indent) = self.indentation_to_close(document, text) => {
                let line_start = document.line(document.line_at(self.selection().start)).start;
                *self = Self::over(line_start..self.selection().end);
                self.insert(document, &(indent + text));
            }
            Event::Text(text) | Event::Paste(text) | Event::Ime(egui::ImeEvent::Commit(text)) if !text.is_empty() => {
                self.insert(document, &text.replace("\r\n", "\n").replace('\n', document.line_end()))
            }
            Event::Copy | Event::Cut if self.head != self.anchor => {
                ctx.copy_text(document.text()[self.selection()].into());
                if *event == Event::Cut {
                    self.insert(document, "");
                }
            }
            &Event::Key { key, pressed: true, modifiers, .. } => match key {
                Key::ArrowUp => self.move_by_rows(-1, modifiers.shift, document, wrapping),
                Key::ArrowDown => self.move_by_rows(1, modifiers.shift, document, wrapping),
                Key::PageUp => self.move_by_rows(-page_rows.cast_signed(), modifiers.shift, document, wrapping),
                Key::PageDown => self.move_by_rows(page_rows.cast_signed(), modifiers.shift, document, wrapping),
                _ => self.press(key, modifiers, document),
            },
            _ => {}
        }
    }

    /// A closing bracket that is typed first on its line goes under the start of the line that opened it.
    fn indentation_to_close(&self, document: &Document, typed: &str) -> Option<String> {
        let (open, close) = BRACKETS.into_iter().find(|&(_, close)| typed.chars().eq([close]))?;
        let start = self.selection().start;
        let before = &document.text()[..start];
        if !before[document.line(document.line_at(start)).start..].trim().is_empty() {
            return None;
        }
        Some(indentation_at(document, unclosed_bracket(before, open, close)?).to_owned())
    }

    /// Starts a line as deep as this one, or deeper after a bracket. That bracket's partner gets a line of its own.
    fn break_line(&mut self, document: &mut Document) {
        let selection = self.selection();
        let before = &document.text()[document.line(document.line_at(selection.start)).start..selection.start];
        let indent = &before[..before.len() - before.trim_start().len()];
        let new_line = format!("{}{indent}", document.line_end());
        let Some((_, close)) = BRACKETS.into_iter().find(|&(open, _)| before.trim_end().ends_with(open)) else {
            return self.insert(document, &new_line);
        };
        let closing_line = if document.text()[selection.end..].starts_with(close) { new_line.as_str() } else { "" };
        self.insert(document, &format!("{new_line}{INDENT}{closing_line}"));
        if document.lock.is_none() {
            self.move_to(self.head - closing_line.len(), false);
        }
    }

    fn move_by_rows(&mut self, rows: isize, selects: bool, document: &Document, wrapping: &mut Wrapping) {
        wrapping.update(document);
        let text = document.text();
        let index = wrapping.row_at(document, self.head);
        let own = wrapping.row(document, index);
        let column = self.column.unwrap_or_else(|| own.indent + text[own.range.start..self.head].chars().count());
        let target = wrapping.row(document, index.saturating_add_signed(rows));
        let character = text[target.range.clone()].char_indices().nth(column.saturating_sub(target.indent));
        self.move_to(character.map_or(target.last_offset(text), |(at, _)| target.range.start + at), selects);
        self.column = Some(column);
    }

    fn press(&mut self, key: Key, Modifiers { shift, command, alt, .. }: Modifiers, document: &mut Document) {
        let text = document.text();
        let selection = self.selection();
        let line = document.line(document.line_at(self.head));
        let indent = indentation_at(document, self.head);
        let stride = if command || alt { Stride::Word } else { Stride::Character };
        match key {
            Key::ArrowLeft | Key::ArrowRight if !selection.is_empty() && !shift => {
                self.move_to(if key == Key::ArrowLeft { selection.start } else { selection.end }, false)
            }
            Key::ArrowLeft => self.move_to(stride.back(text, self.head), shift),
            Key::ArrowRight => self.move_to(stride.forward(text, self.head), shift),
            Key::Home if command => self.move_to(0, shift),
            Key::End if command => self.move_to(text.len(), shift),
            Key::Home => {
                self.move_to(line.start + if self.head == line.start + indent.len() { 0 } else { indent.len() }, shift)
            }
            Key::End => self.move_to(line.end, shift),
            Key::Backspace | Key::Delete => {
                if selection.is_empty() {
                    self.anchor =
                        if key == Key::Delete { stride.forward(text, self.head) } else { stride.back(text, self.head) };
                }
                self.insert(document, "");
            }
            Key::Enter => self.break_line(document),
            Key::A if command => *self = Self::over(0..text.len()),
            Key::Z | Key::Y if command => {
                if let Some(offset) = document.undo(shift || key == Key::Y) {
                    self.move_to(offset, false);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_never_lands_inside_a_character_or_a_line_end() {
        let text = "é\r\n+ ab";
        assert_eq!([0, 2, 8].map(|offset| Stride::Character.forward(text, offset)), [2, 4, 8]);
        assert_eq!([0, 2, 4].map(|offset| Stride::Character.back(text, offset)), [0, 0, 2]);
        assert_eq!([Stride::Word.forward(text, 2), Stride::Word.back(text, 8)], [8, 6]);
    }
}
