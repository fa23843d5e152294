//! This module shows the editor's bar for going to a line.

use egui::{Context, Id, Ui};

use super::find::{field, is_entered, is_escaped};
use super::text_view::TextView;
use crate::files::Document;
use crate::panel::icons::{self, Icon};
use crate::panel::style::row_from_right;
use crate::ui::theme;

pub struct LineBar {
    typed: String,
}

pub fn id() -> Id {
    Id::unique("go to a line of the code")
}

impl LineBar {
    pub fn open(ctx: &Context) -> Self {
        ctx.memory_mut(|memory| memory.request_focus(id()));
        Self { typed: String::new() }
    }

    /// Returns whether the bar stays open.
    pub fn show(&mut self, ui: &mut Ui, document: &Document, view: &mut TextView) -> bool {
        let (close, field) = row_from_right(ui, |ui| {
            let close = icons::button(ui, Icon::Close, "Close the line number", "Close  ( Escape )");
            let hint = format!("Go to a line from 1 to {}, or to line:column", document.line_count());
            (close, field(ui, &mut self.typed, id(), "Go to line", &hint))
        });
        let mut is_closed = close.clicked() || is_escaped(&field);
        match offset_of(&self.typed, document) {
            Some(offset) if is_entered(&field) => {
                view.go_to(offset..offset);
                is_closed = true;
            }
            None if !self.typed.is_empty() => {
                ui.colored_label(theme::ERROR, "Type a line, such as 12, or a line and a column, such as 12:5");
            }
            _ => {}
        }
        view.wants_focus |= is_closed;
        !is_closed
    }
}

/// Reads `line` or `line:column`, both counted from 1. A number past the end stands for the last line or column.
fn offset_of(typed: &str, document: &Document) -> Option<usize> {
    let index = |number: &str| Some(number.trim().parse::<usize>().ok()?.saturating_sub(1));
    let typed = typed.trim().trim_matches(':');
    let (line, column) = typed.split_once(':').unwrap_or((typed, "1"));
    let line = document.line(index(line)?);
    let character = document.text()[line.clone()].char_indices().nth(index(column)?);
    Some(character.map_or(line.end, |(at, _)| line.start + at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_numbers_past_the_end_stop_there() {
        let document = Document::read_only("a.wgsl".as_ref(), "a\r\néé\r\nb");
        let offsets = ["2", " 2:2 ", "2:", "2:9", "0", "99", "x", "2:x"].map(|typed| offset_of(typed, &document));
        assert_eq!(offsets, [Some(3), Some(5), Some(3), Some(7), Some(0), Some(9), None, None]);
    }
}
