//! This module applies keys to a document and its caret.

use std::ops::Range;

use egui::{Context, Event, Key, Modifiers};

use crate::files::Document;
use crate::syntax::token::is_word;

const INDENT: &str = "    ";
const COMMENT: &str = "// ";
const MOST_MATCHES: usize = 10_000;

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

/// Finds `query` in `text`. Case counts only if the query has a capital.
pub fn matches(text: &str, query: &str) -> Vec<Range<usize>> {
    let folded = if query.contains(char::is_uppercase) { text.into() } else { text.to_ascii_lowercase() };
    folded
        .match_indices(query)
        .take(if query.is_empty() { 0 } else { MOST_MATCHES })
        .map(|(at, _)| at..at + query.len())
        .collect()
}

pub fn word_around(text: &str, at: usize) -> Range<usize> {
    text[..at].trim_end_matches(is_word).len()..text.len() - text[at..].trim_start_matches(is_word).len()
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

#[derive(Clone, Copy)]
enum LineChange {
    Indent,
    Unindent,
    Comment,
    Uncomment,
}

impl LineChange {
    /// A blank line stays as it is.
    fn apply(self, line: &str) -> String {
        let code = line.trim_start();
        let indent = &line[..line.len() - code.len()];
        match self {
            _ if code.is_empty() => line.into(),
            Self::Indent => format!("{indent}{INDENT}{code}"),
            Self::Unindent => {
                format!("{}{code}", indent.strip_suffix(INDENT).or(indent.strip_suffix('\t')).unwrap_or_default())
            }
            Self::Comment => format!("{indent}{COMMENT}{code}"),
            Self::Uncomment => format!("{indent}{}", code.strip_prefix(COMMENT).unwrap_or(code)),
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

    /// Page Up and Page Down move by `page_lines`.
    pub fn handle(&mut self, ctx: &Context, event: &Event, document: &mut Document, page_lines: usize) {
        match event {
            Event::Text(text) | Event::Paste(text) | Event::Ime(egui::ImeEvent::Commit(text)) if !text.is_empty() => {
                self.insert(document, &text.replace("\r\n", "\n").replace('\n', document.line_end()))
            }
            Event::Copy | Event::Cut if self.head != self.anchor => {
                ctx.copy_text(document.text()[self.selection()].into());
                if *event == Event::Cut {
                    self.insert(document, "");
                }
            }
            &Event::Key { key, pressed: true, modifiers, .. } => self.press(key, modifiers, document, page_lines),
            _ => {}
        }
    }

    fn press(
        &mut self,
        key: Key,
        Modifiers { shift, command, alt, .. }: Modifiers,
        document: &mut Document,
        page_lines: usize,
    ) {
        let text = document.text();
        let selection = self.selection();
        let row = document.line_at(self.head);
        let line = document.line(row);
        let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
        let stride = if command || alt { Stride::Word } else { Stride::Character };
        match key {
            Key::ArrowLeft | Key::ArrowRight if !selection.is_empty() && !shift => {
                self.move_to(if key == Key::ArrowLeft { selection.start } else { selection.end }, false)
            }
            Key::ArrowLeft => self.move_to(stride.back(text, self.head), shift),
            Key::ArrowRight => self.move_to(stride.forward(text, self.head), shift),
            Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown => {
                let rows = if matches!(key, Key::PageUp | Key::PageDown) { page_lines } else { 1 };
                let target = document.line(if matches!(key, Key::ArrowUp | Key::PageUp) {
                    row.saturating_sub(rows)
                } else {
                    row + rows
                });
                let column = self.column.unwrap_or_else(|| text[line.start..self.head].chars().count());
                self.move_to(
                    text[target.clone()].char_indices().nth(column).map_or(target.end, |(at, _)| target.start + at),
                    shift,
                );
                self.column = Some(column);
            }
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
            Key::Enter => {
                let deeper = if text[..selection.start].ends_with(['{', '(']) { INDENT } else { "" };
                let indent = &indent[..indent.len().min(self.head - line.start)];
                self.insert(document, &format!("{}{indent}{deeper}", document.line_end()));
            }
            Key::Tab if !shift && !text[selection].contains(['\n', '\r']) => self.insert(document, INDENT),
            Key::Tab if shift => self.change_lines(document, LineChange::Unindent),
            Key::Tab => self.change_lines(document, LineChange::Indent),
            Key::Slash if command => self.toggle_comment(document),
            Key::A if command => *self = Self::over(0..text.len()),
            Key::Z | Key::Y if command => {
                if let Some(offset) = document.undo(shift || key == Key::Y) {
                    self.move_to(offset, false);
                }
            }
            _ => {}
        }
    }

    /// Returns the range of the whole lines that the selection touches.
    fn selected_lines(&self, document: &Document) -> Range<usize> {
        let selection = self.selection();
        let last = document.line_at(selection.end.saturating_sub(1).max(selection.start));
        document.line(document.line_at(selection.start)).start..document.line(last).end
    }

    /// Comments the selected lines out, unless all of them are comments already.
    fn toggle_comment(&mut self, document: &mut Document) {
        let mut lines = document.text()[self.selected_lines(document)].split(['\n', '\r']).map(str::trim_start);
        let has_code = lines.any(|line| !line.is_empty() && !line.starts_with(COMMENT));
        self.change_lines(document, if has_code { LineChange::Comment } else { LineChange::Uncomment });
    }

    fn change_lines(&mut self, document: &mut Document, change: LineChange) {
        let range = self.selected_lines(document);
        let lines = document.text()[range.clone()].split_inclusive(['\n', '\r']);
        let changed: String = lines.map(|line| change.apply(line)).collect();
        *self = Self::over(range.start..document.replace(range, &changed, false));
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

    #[test]
    fn only_a_capital_makes_a_search_mind_the_case() {
        assert_eq!(matches("uv UV", "uv"), [0..2, 3..5]);
        assert_eq!(matches("UV uv UV", "UV"), [0..2, 6..8]);
        assert!(matches("uv", "").is_empty());
    }
}
