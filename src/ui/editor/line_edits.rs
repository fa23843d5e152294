//! This module changes the whole lines that a selection touches. Each change is one undo step.

use std::ops::Range;

use super::typing::{Caret, INDENT};
use crate::files::Document;
use crate::ui::keys::LineEdit;

const COMMENT: &str = "// ";

/// Returns the caret after the edit.
pub fn apply(edit: LineEdit, caret: Caret, document: &mut Document) -> Caret {
    if document.lock.is_some() {
        return caret;
    }
    let selection = caret.selection();
    let first = document.line_at(selection.start);
    let last = document.line_at(selection.end.saturating_sub(1).max(selection.start));
    let lines = document.line(first).start..document.line(last).end;
    let above = first.checked_sub(1).map(|line| document.line(line));
    let below = (last + 1 < document.line_count()).then(|| document.line(last + 1));
    let moved_to = |start: usize| Caret::over(caret.anchor - lines.start + start..caret.head - lines.start + start);
    let mut caret = match (edit, above, below) {
        (LineEdit::Indent, ..) if first == last && selection.end <= lines.end => {
            let end = document.replace(selection, INDENT, false);
            Caret::over(end..end)
        }
        (LineEdit::Indent, ..) => change_each(document, lines, |indent, code| format!("{indent}{INDENT}{code}")),
        (LineEdit::Unindent, ..) => change_each(document, lines, |indent, code| {
            format!("{}{code}", indent.strip_suffix(INDENT).or(indent.strip_suffix('\t')).unwrap_or_default())
        }),
        (LineEdit::ToggleComment, ..) => toggle_comment(document, lines),
        (LineEdit::MoveUp, Some(above), _) => {
            swap(document, above.clone(), lines.clone());
            moved_to(above.start)
        }
        (LineEdit::MoveDown, _, Some(below)) => {
            swap(document, lines.clone(), below.clone());
            moved_to(below.end - lines.len())
        }
        (LineEdit::MoveUp | LineEdit::MoveDown, ..) => caret,
        (LineEdit::CopyUp | LineEdit::CopyDown, ..) => {
            let copy = format!("{}{}", document.line_end(), &document.text()[lines.clone()]);
            let end = document.replace(lines.end..lines.end, &copy, false);
            moved_to(if edit == LineEdit::CopyDown { end - lines.len() } else { lines.start })
        }
        (LineEdit::Delete, above, below) => {
            let with_line_end = match below {
                Some(below) => lines.start..below.start,
                None => above.map_or(lines.start, |above| above.end)..lines.end,
            };
            let end = document.replace(with_line_end, "", false);
            Caret::over(end..end)
        }
    };
    caret.keep_within(document);
    caret
}

/// The line end between the two stays where it is, since the last line of a file may have none.
fn swap(document: &mut Document, upper: Range<usize>, lower: Range<usize>) {
    let text = document.text();
    let swapped = [&text[lower.clone()], &text[upper.end..lower.start], &text[upper.clone()]].concat();
    document.replace(upper.start..lower.end, &swapped, false);
}

/// Comments the lines out, unless all of them are comments already.
fn toggle_comment(document: &mut Document, lines: Range<usize>) -> Caret {
    let is_code = |line: &str| !line.is_empty() && !line.starts_with(COMMENT);
    if document.text()[lines.clone()].split(['\n', '\r']).map(str::trim_start).any(is_code) {
        change_each(document, lines, |indent, code| format!("{indent}{COMMENT}{code}"))
    } else {
        change_each(document, lines, |indent, code| format!("{indent}{}", code.strip_prefix(COMMENT).unwrap_or(code)))
    }
}

/// `change` makes a line from its indentation and the rest of it. A blank line stays as it is.
fn change_each(document: &mut Document, lines: Range<usize>, change: impl Fn(&str, &str) -> String) -> Caret {
    let change_line = |line: &str| match line.trim_start() {
        "" => line.to_owned(),
        code => change(&line[..line.len() - code.len()], code),
    };
    let changed: String = document.text()[lines.clone()].split_inclusive(['\n', '\r']).map(change_line).collect();
    Caret::over(lines.start..document.replace(lines, &changed, false))
}
