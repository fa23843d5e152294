//! This module shows the editor's find bar.

use egui::{Id, Key, TextEdit, Ui};

use super::text_view::{self, TextView};
use super::typing;
use crate::panel::icons::{self, Icon};
use crate::panel::style::{muted, named, row_from_right};

#[derive(Default)]
pub struct FindBar {
    pub query: String,
    pub wants_focus: bool,
}

pub fn id() -> Id {
    Id::unique("find in the code")
}

impl FindBar {
    /// Selects the matches in `text`, which `view` shows. Returns whether the bar stays open.
    pub fn show(&mut self, ui: &mut Ui, text: &str, view: &mut TextView) -> bool {
        let is_closed = row_from_right(ui, |ui| {
            let close = icons::button(ui, Icon::Close, "Close the search", "Close  ( Escape )");
            let found = typing::matches(text, &self.query);
            ui.label(muted(match found.iter().position(|range| *range == view.caret.selection()) {
                Some(index) => format!("{} of {}", index + 1, found.len()),
                None => found.len().to_string(),
            }));
            let field = TextEdit::singleline(&mut self.query)
                .id(id())
                .hint_text("Find: Enter for the next, Shift+Enter for the last")
                .desired_width(ui.available_width())
                .return_key(None);
            let field = named(ui.add(field), "Find");
            let start = view.caret.selection().start;
            if field.changed() {
                self.select_from(start, text, view);
            } else if field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                if !ui.input(|input| input.modifiers.shift) {
                    self.select_from(start + 1, text, view);
                } else if let Some(previous) = found.iter().rfind(|range| range.start < start).or(found.last()) {
                    view.go_to(previous.clone());
                }
            }
            if std::mem::take(&mut self.wants_focus) {
                field.request_focus();
            }
            close.clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape))
        });
        if is_closed {
            ui.memory_mut(|memory| memory.request_focus(text_view::id()));
        }
        !is_closed
    }

    /// Selects the first match at or after `offset`, and wraps around at the end of the text.
    fn select_from(&self, offset: usize, text: &str, view: &mut TextView) {
        let found = typing::matches(text, &self.query);
        if let Some(next) = found.iter().find(|range| range.start >= offset).or(found.first()) {
            view.go_to(next.clone());
        }
    }
}
