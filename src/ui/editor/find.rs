//! This module shows the editor's bar for finding and replacing.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{Context, FocusDirection, Id, Key, Modifiers, Response, TextEdit, Ui};

use super::search::Query;
use super::text_view::TextView;
use crate::files::Document;
use crate::panel::icons::{self, Icon};
use crate::panel::style::{muted, named, row_from_right};
use crate::ui::theme;

/// The bar counts and steps through this many matches. "Replace all" has no such limit.
const MOST_MATCHES: usize = 10_000;

#[derive(Default)]
pub struct FindBar {
    pub query: Query,
    shows_replacement: bool,
    replacement: String,
    /// This says how "Replace all" went, for as long as the document stays at this revision.
    outcome: Option<(u64, Result<usize, String>)>,
}

fn query_id() -> Id {
    Id::unique("find in the code")
}

fn replacement_id() -> Id {
    Id::unique("replace in the code")
}

pub fn has_focus(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.has_focus(query_id()) || memory.has_focus(replacement_id()))
}

/// Gives a field the focus with its text selected, so that typing replaces that text.
fn focus_field(ctx: &Context, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    TextEdit::store_state(ctx, id, state);
    ctx.memory_mut(|memory| memory.request_focus(id));
}

/// Tab leads from one field to the other. By itself egui would visit the buttons that are laid out between them.
fn take_tab(ctx: &Context) -> bool {
    let is_pressed = has_focus(ctx) && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Tab));
    if is_pressed {
        ctx.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        ctx.request_repaint();
    }
    is_pressed
}

/// Shows a field that fills the rest of its row, and keeps the focus at Enter.
pub fn field(ui: &mut Ui, text: &mut String, id: Id, name: &str, hint: &str) -> Response {
    let field = TextEdit::singleline(text).id(id).hint_text(hint).background_color(theme::PANEL).return_key(None);
    named(ui.add(field.desired_width(ui.available_width())), name)
}

pub fn is_escaped(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Escape))
}

pub fn is_entered(field: &Response) -> bool {
    field.has_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

impl FindBar {
    /// Starts a search. A selection within one line becomes its query.
    pub fn start(&mut self, ctx: &Context, selected: &str, replaces: bool) {
        self.shows_replacement |= replaces;
        if replaces && has_focus(ctx) && !self.query.text.is_empty() {
            return focus_field(ctx, replacement_id(), &self.replacement);
        }
        if !has_focus(ctx) && !selected.is_empty() && !selected.contains(['\n', '\r']) {
            self.query.text = selected.into();
        }
        focus_field(ctx, query_id(), &self.query.text);
    }

    /// Selects the matches in `document`, which `view` shows. Returns whether the bar stays open.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, view: &mut TextView) -> bool {
        let has_replacement = self.shows_replacement && document.lock.is_none();
        let is_tabbed = has_replacement && take_tab(ui.ctx());
        let mut is_closed = row_from_right(ui, |ui| self.find_row(ui, document, view));
        if has_replacement {
            is_closed |= row_from_right(ui, |ui| self.replace_row(ui, document, view));
        }
        if is_tabbed && ui.memory(|memory| memory.has_focus(query_id())) {
            focus_field(ui.ctx(), replacement_id(), &self.replacement);
        } else if is_tabbed {
            focus_field(ui.ctx(), query_id(), &self.query.text);
        }
        self.outcome.take_if(|(revision, _)| *revision != document.revision());
        if let Some((_, Err(refusal))) = &self.outcome {
            ui.colored_label(theme::ERROR, refusal);
        }
        view.wants_focus |= is_closed;
        !is_closed
    }

    /// Returns whether the user closed the bar.
    fn find_row(&mut self, ui: &mut Ui, document: &Document, view: &mut TextView) -> bool {
        let close = icons::button(ui, Icon::Close, "Close the search", "Close  ( Escape )");
        let matches = self.query.matches(document.text(), MOST_MATCHES);
        ui.label(muted(self.count(&matches, &view.caret.selection())));
        let old_query = self.query.clone();
        let mut switch = |is_on: &mut bool, text: &str, name: &str| {
            named(ui.toggle_value(is_on, text), name).on_hover_text(name);
        };
        switch(&mut self.query.is_whole_word, "Word", "Match whole words");
        switch(&mut self.query.matches_case, "Aa", "Match case");
        let field = field(ui, &mut self.query.text, query_id(), "Find", "Find, with Enter for the next");
        let start = view.caret.selection().start;
        if self.query != old_query {
            self.outcome = None;
            field.request_focus();
            self.select_from(start, document, view);
            ui.request_repaint();
        } else if is_entered(&field) {
            if !ui.input(|input| input.modifiers.shift) {
                self.select_from(start + 1, document, view);
            } else if let Some(previous) = matches.iter().rfind(|range| range.start < start).or(matches.last()) {
                view.go_to(previous.clone());
            }
        }
        close.clicked() || is_escaped(&field)
    }

    fn count(&self, matches: &[Range<usize>], selection: &Range<usize>) -> String {
        let total = format!("{}{}", matches.len(), if matches.len() == MOST_MATCHES { "+" } else { "" });
        match (&self.outcome, matches.iter().position(|range| range == selection)) {
            (Some((_, Ok(count))), _) => format!("{count} replaced"),
            _ if self.query.text.is_empty() => String::new(),
            (_, Some(index)) => format!("{} of {total}", index + 1),
            (_, None) => format!("{total} found"),
        }
    }

    /// Returns whether the user closed the bar.
    fn replace_row(&mut self, ui: &mut Ui, document: &mut Document, view: &mut TextView) -> bool {
        let all = ui.button("Replace all").on_hover_text("Replace every match  ( Ctrl+Alt+Enter )");
        let one = ui.button("Replace").on_hover_text("Replace this match, and go to the next  ( Enter )");
        let field = field(ui, &mut self.replacement, replacement_id(), "Replace with", "Replace with");
        if all.clicked() || is_entered(&field) && ui.input(|input| input.modifiers.command) {
            let outcome = self.query.replace_all(document, &self.replacement);
            self.outcome = Some((document.revision(), outcome));
            // With the focus in the code, undo takes the replacement back.
            view.wants_focus = true;
        } else if one.clicked() || is_entered(&field) {
            self.replace_one(document, view);
            field.request_focus();
            ui.request_repaint();
        }
        is_escaped(&field)
    }

    /// Replaces the selection only if it is a match, so that the user sees each match before it changes.
    fn replace_one(&self, document: &mut Document, view: &mut TextView) {
        let selection = view.caret.selection();
        let mut resume_at = selection.start;
        if self.query.matches(document.text(), MOST_MATCHES).contains(&selection) {
            resume_at = document.replace(selection, &self.replacement, false);
            view.go_to(resume_at..resume_at);
        }
        self.select_from(resume_at, document, view);
    }

    /// Selects the first match at or after `offset`, and wraps around at the end of the text.
    fn select_from(&self, offset: usize, document: &Document, view: &mut TextView) {
        let matches = self.query.matches(document.text(), MOST_MATCHES);
        if let Some(next) = matches.iter().find(|range| range.start >= offset).or(matches.first()) {
            view.go_to(next.clone());
        }
    }
}
