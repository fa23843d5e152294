//! This module offers a list of completions at the caret, and inserts the one that the user takes.

use std::time::Duration;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Event, FontId, Key, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::grid::Grid;
use super::question::{Analyzer, Question};
use super::typing::Caret;
use super::{highlight, popup};
use crate::analysis::{Completion, Completions, Kind};
use crate::files::Document;
use crate::syntax::token::is_word;
use crate::ui::keys::{self, EditorAction};
use crate::ui::theme;

const SHOWN_ITEMS: usize = 8;
const ITEM_HEIGHT: f32 = 19.0;
/// Besides letters, these may start something that can be completed.
const TRIGGERS: [char; 7] = ['.', '@', '<', '"', '/', '(', '#'];
/// If the list is behind the typing when an item is taken, the editor waits this long for the right one.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Completer {
    question: Question<Completions>,
    /// The user asked for the list, so it shows even before a letter is typed.
    was_requested: bool,
    selected: usize,
    first_shown: usize,
    /// The wheel has turned this many points that have not yet moved the list.
    scrolled: f32,
    /// The pointer was on the list in the last frame.
    is_hovered: bool,
    /// The list found no room under the caret's row.
    pub is_above: bool,
}

impl Completer {
    /// Returns the list, if there is one to show.
    fn list(&self) -> Option<&Completions> {
        let is_wanted = |list: &&Completions| self.was_requested || list.is_specific || !list.range.is_empty();
        self.question.found().filter(|list| !list.items.is_empty()).filter(is_wanted)
    }

    pub fn is_open(&self) -> bool {
        self.list().is_some()
    }

    fn ask(&mut self, analyzer: &Analyzer, document: &Document, caret: &Caret) {
        if document.lock.is_none() {
            self.question.ask(analyzer, document, caret.head, |file, offset| file.complete(offset));
            self.selected = 0;
            self.first_shown = 0;
        }
    }

    /// Returns whether the event was meant for the list.
    pub fn take_key(&mut self, event: &Event, analyzer: &Analyzer, document: &mut Document, caret: &mut Caret) -> bool {
        self.question.forget_unless_about(document, caret.head);
        if keys::editor_action(event) == Some(EditorAction::Complete) {
            self.was_requested = true;
            self.ask(analyzer, document, caret);
            return true;
        }
        let &Event::Key { key, pressed: true, modifiers, .. } = event else { return false };
        let Some(count) = self.list().map(|list| list.items.len()).filter(|_| modifiers.is_none()) else {
            return false;
        };
        match key {
            Key::ArrowDown => self.select((self.selected + 1) % count),
            Key::ArrowUp => self.select((self.selected + count - 1) % count),
            Key::PageDown => self.select((self.selected + SHOWN_ITEMS).min(count - 1)),
            Key::PageUp => self.select(self.selected.saturating_sub(SHOWN_ITEMS)),
            Key::Escape => self.question.forget(),
            Key::Tab => _ = self.accept(document, caret),
            // After a word that is complete already, Enter starts a new line.
            Key::Enter => return self.accept(document, caret),
            _ => return false,
        }
        true
    }

    /// Call this when `event` has changed the text.
    pub fn follow_edit(&mut self, event: &Event, analyzer: &Analyzer, document: &Document, caret: &Caret) {
        match event {
            Event::Text(text) if text.chars().all(is_word) => self.ask(analyzer, document, caret),
            Event::Text(text) if text.ends_with(TRIGGERS) || text.ends_with(is_word) => {
                self.question.forget();
                self.ask(analyzer, document, caret);
            }
            Event::Key { key: Key::Backspace, .. } if self.is_open() => self.ask(analyzer, document, caret),
            _ => self.question.forget(),
        }
        self.was_requested = false;
    }

    fn select(&mut self, index: usize) {
        self.selected = index;
        self.first_shown = self.first_shown.clamp((index + 1).saturating_sub(SHOWN_ITEMS), index);
    }

    /// Inserts the selected item, and closes the list. Returns whether that changed the text.
    fn accept(&mut self, document: &mut Document, caret: &mut Caret) -> bool {
        let old_revision = document.revision();
        self.question.wait(LONGEST_WAIT);
        if let Some(list) = self.list().filter(|_| !self.question.is_pending())
            && let Some(item) = list.items.get(self.selected)
        {
            let end = insert(item, list.range.start.min(caret.head)..caret.head, document);
            caret.move_to(end, false);
        }
        self.question.forget();
        document.revision() != old_revision
    }

    /// Returns the index of the item that was clicked.
    pub fn show(&mut self, ui: &Ui, code: &Response, grid: &Grid, caret: &Caret) -> Option<usize> {
        self.question.forget_unless_about(grid.document, caret.head);
        if !code.has_focus() && !self.is_hovered {
            self.question.forget();
        }
        self.question.poll(ui.ctx());
        let was_hovered = std::mem::take(&mut self.is_hovered);
        self.is_above = false;
        let count = self.list()?.items.len();
        if was_hovered {
            self.follow_wheel(ui, count);
        }
        self.selected = self.selected.min(count - 1);
        let list = self.list()?;
        let start = list.range.start.min(caret.head);
        let word = Some(grid.rect_of(ui, &(start..start))).filter(|word| ui.clip_rect().intersects(*word))?;
        let mut clicked = None;
        let menu = popup::menu(ui, "completions", word.translate(vec2(-10.0, 0.0)), |ui| {
            ui.set_width(popup::WIDTH);
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, item) in list.items.iter().enumerate().skip(self.first_shown).take(SHOWN_ITEMS) {
                    if show_item(ui, item, index == self.selected).clicked() {
                        clicked = Some(index);
                    }
                }
            });
            let docs = &list.items[self.selected].docs;
            if let Some(summary) = docs.split("\n\n").next().filter(|summary| !summary.is_empty()) {
                ui.separator();
                popup::prose(ui, summary, theme::MUTED);
            }
        })?;
        self.is_hovered = menu.contains_pointer();
        self.is_above = menu.rect.top() < word.top();
        clicked
    }

    /// Inserts an item that `show` has returned.
    pub fn take_click(&mut self, index: usize, document: &mut Document, caret: &mut Caret) {
        // While a newer list is due, this index could come to mean another item.
        if !self.question.is_pending() {
            self.selected = index;
            self.accept(document, caret);
        }
    }

    fn follow_wheel(&mut self, ui: &Ui, count: usize) {
        self.scrolled -= ui.input(|input| input.smooth_scroll_delta.y);
        let steps = (self.scrolled / ITEM_HEIGHT) as isize;
        self.scrolled %= ITEM_HEIGHT;
        self.first_shown = self.first_shown.saturating_add_signed(steps).min(count.saturating_sub(SHOWN_ITEMS));
    }
}

/// Replaces `word` with the item, and adds the `#include` that it needs, as one undo step. Returns where the item ends.
fn insert(item: &Completion, word: std::ops::Range<usize>, document: &mut Document) -> usize {
    let text = document.text();
    let Some(include) = &item.include else { return document.replace(word, &item.label, false) };
    let line = include.place.range.clone();
    if line.end <= word.start {
        let both = [&include.text, &text[line.end..word.start], &item.label].concat();
        document.replace(line.start..word.end, &both, false)
    } else {
        let both = [&item.label, &text[word.end..line.start.max(word.end)], &include.text].concat();
        document.replace(word.start..line.end.max(word.end), &both, false);
        word.start + item.label.len()
    }
}

/// Shows the item's name, and at the right as much of its type as fits.
fn show_item(ui: &mut Ui, item: &Completion, is_selected: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(popup::WIDTH, ITEM_HEIGHT), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_selected, &item.label));
    if is_selected {
        ui.painter().rect_filled(rect, 3, ui.visuals().selection.bg_fill.gamma_multiply(0.55));
    } else if response.hovered() {
        ui.painter().rect_filled(rect, 3, theme::CONTROL);
    }
    let write = |text: &str, font: FontId, color, room: Rect, side: Align| {
        let mut job = LayoutJob::simple_singleline(text.into(), font, color);
        job.wrap = TextWrapping::truncate_at_width(room.width());
        let galley = ui.painter().layout_job(job);
        let place = egui::Align2([side, Align::Center]).align_size_within_rect(galley.size(), room);
        ui.painter().galley(place.min, galley, color);
        place
    };
    let room = rect.shrink2(vec2(4.0, 0.0));
    let label = write(&item.label, popup::code_font(), color_of(item.kind), room, Align::Min);
    let rest = Rect::from_min_max(pos2(label.right() + 24.0, room.top()), room.max);
    if rest.width() > 40.0 {
        write(&item.detail, FontId::monospace(11.5), theme::MUTED, rest, Align::Max);
    }
    response
}

/// An item has the colour that it will have in the code.
fn color_of(kind: Kind) -> egui::Color32 {
    match kind {
        Kind::Function => highlight::CALL,
        Kind::Struct | Kind::Type => highlight::TYPE,
        Kind::Keyword => highlight::KEYWORD,
        Kind::Annotation => highlight::ANNOTATION,
        _ => theme::TEXT,
    }
}
