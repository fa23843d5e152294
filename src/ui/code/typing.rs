//! What keys do to a document.

use std::ops::Range;

use egui::{Context, Event, Key, Modifiers};

use crate::files::Document;
use crate::syntax::token::is_word;

const INDENT: &str = "    ";
const MOST_MATCHES: usize = 10_000;

/// In bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Caret {
    pub head: usize,
    pub anchor: usize,
    /// The column that moving up and down keeps to.
    column: Option<usize>,
    /// Whether the last thing done was to type a letter or a digit.
    is_in_word: bool,
}

/// Case counts only if the query has a capital.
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

/// One character or one word along. A CRLF is one character.
fn step(text: &str, at: usize, is_forward: bool, by_word: bool) -> usize {
    let is_gap = |c: char| !is_word(c);
    match (is_forward, by_word) {
        (true, true) => text.len() - text[at..].trim_start_matches(is_gap).trim_start_matches(is_word).len(),
        (false, true) => text[..at].trim_end_matches(is_gap).trim_end_matches(is_word).len(),
        (true, false) => text.ceil_char_boundary(at + 1 + usize::from(text[at..].starts_with("\r\n"))),
        (false, false) => text.floor_char_boundary(at.saturating_sub(1 + usize::from(text[..at].ends_with("\r\n")))),
    }
}

impl Caret {
    pub fn over(range: Range<usize>) -> Self {
        Self { anchor: range.start, head: range.end, ..Self::default() }
    }

    pub fn selection(&self) -> Range<usize> {
        self.head.min(self.anchor)..self.head.max(self.anchor)
    }

    /// The text may have changed under it.
    pub fn keep_within(&mut self, document: &Document) {
        let fit = |at: usize| document.text().floor_char_boundary(at).min(document.line(document.line_at(at)).end);
        (self.head, self.anchor) = (fit(self.head), fit(self.anchor));
    }

    pub fn move_to(&mut self, head: usize, selects: bool) {
        *self = Self::over(if selects { self.anchor } else { head }..head);
    }

    fn insert(&mut self, document: &mut Document, text: &str) {
        let is_in_word = text.chars().all(is_word) && text.len() < 5;
        let end = document.replace(self.selection(), text, self.is_in_word && is_in_word);
        *self = Self { is_in_word, ..Self::over(end..end) };
    }

    /// `page` is the number of lines on show.
    pub fn handle(&mut self, ctx: &Context, event: &Event, document: &mut Document, page: usize) {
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
            &Event::Key { key, pressed: true, modifiers, .. } => self.press(key, modifiers, document, page),
            _ => {}
        }
    }

    fn press(
        &mut self,
        key: Key,
        Modifiers { shift, command, alt, .. }: Modifiers,
        document: &mut Document,
        page: usize,
    ) {
        let (text, selection, row) = (document.text(), self.selection(), document.line_at(self.head));
        let line = document.line(row);
        let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
        let along = |is_forward| step(text, self.head, is_forward, command || alt);
        match key {
            Key::ArrowLeft | Key::ArrowRight if !selection.is_empty() && !shift => {
                self.move_to(if key == Key::ArrowLeft { selection.start } else { selection.end }, false)
            }
            Key::ArrowLeft | Key::ArrowRight => self.move_to(along(key == Key::ArrowRight), shift),
            Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown => {
                let rows = if matches!(key, Key::PageUp | Key::PageDown) { page } else { 1 };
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
                    self.anchor = along(key == Key::Delete);
                }
                self.insert(document, "");
            }
            Key::Enter => {
                let deeper = if text[..selection.start].ends_with(['{', '(']) { INDENT } else { "" };
                let indent = &indent[..indent.len().min(self.head - line.start)];
                self.insert(document, &format!("{}{indent}{deeper}", document.line_end()));
            }
            Key::Tab if !shift && !text[selection].contains(['\n', '\r']) => self.insert(document, INDENT),
            Key::Tab => self.prefix_lines(document, INDENT, Some(!shift)),
            Key::Slash if command => self.prefix_lines(document, "// ", None),
            Key::A if command => *self = Self::over(0..text.len()),
            Key::Z | Key::Y if command => {
                document.undo(shift || key == Key::Y).into_iter().for_each(|at| self.move_to(at, false))
            }
            _ => {}
        }
    }

    /// Adds `prefix` to the selected lines, or takes it off. `None` takes it off if all have it.
    fn prefix_lines(&mut self, document: &mut Document, prefix: &str, adds: Option<bool>) {
        let selection = self.selection();
        let last = document.line_at(selection.end.saturating_sub(1).max(selection.start));
        let range = document.line(document.line_at(selection.start)).start..document.line(last).end;
        let lines = || document.text()[range.clone()].split_inclusive(['\n', '\r']);
        let adds = adds
            .unwrap_or_else(|| lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with(prefix)));
        let change = |line: &str| match line.split_at(line.len() - line.trim_start().len()) {
            (_, "") => line.into(),
            (indent, rest) if adds => format!("{indent}{prefix}{rest}"),
            (indent, rest) if prefix == INDENT => {
                format!("{}{rest}", indent.strip_suffix(INDENT).or(indent.strip_suffix('\t')).unwrap_or_default())
            }
            (indent, rest) => format!("{indent}{}", rest.strip_prefix(prefix).unwrap_or(rest)),
        };
        let changed: String = lines().map(change).collect();
        *self = Self::over(range.start..document.replace(range.clone(), &changed, false));
    }
}
