//! This module shows one document. Only the rows in view are laid out, so a keystroke costs little in any file.

use std::ops::Range;

use egui::{Align2, Color32, CursorIcon, Event, FontId, Key, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::completion::Completer;
use super::definition::DefinitionFinder;
use super::grid::{DrawnRow, Grid, Metrics, TextShape};
use super::hover::HoverTip;
use super::literal::NumberLiteral;
use super::question::Analyzer;
use super::search::Query;
use super::signature::SignatureTip;
use super::typing::{self, Caret};
use super::value_rows::ValueRows;
use super::{line_edits, wrapping};
use crate::diagnostic::{Diagnostic, Place};
use crate::files::Document;
use crate::panel::style::{Palette, named};
use crate::ui::inspector::InspectorState;
use crate::ui::keys::{self, EditorAction};
use crate::ui::theme;

/// This many columns stay free to the right of the text, for the caret and the scroll bar.
const MARGIN_COLUMNS: f32 = 2.0;

pub fn id() -> egui::Id {
    egui::Id::unique("the code")
}

/// This says how the text looks, and what is drawn under and over it.
pub struct Decorations<'a> {
    pub problems: &'a [Diagnostic],
    pub query: Option<&'a Query>,
    pub is_see_through: bool,
    pub wraps: bool,
}

/// This says how the view is to scroll to the caret.
#[derive(Clone, Copy, PartialEq)]
enum Reveal {
    Nearest,
    Centred,
}

/// This is a number that the pointer has pressed, and may drag.
struct DraggedNumber {
    literal: NumberLiteral,
    /// Once the drag has rewritten the number, its text ends here.
    end: Option<usize>,
}

/// This is a line in view that should not move, with the number of rows that were above it.
#[derive(Default)]
struct ScrollAnchor {
    line: usize,
    rows_above: usize,
}

/// This is what the pointer is on.
struct Pointed {
    offset: usize,
    word: Option<Range<usize>>,
    number: Option<NumberLiteral>,
}

#[derive(Default)]
pub struct TextView {
    pub caret: Caret,
    /// The code takes the focus after this frame's keys and clicks, which were meant for something else.
    pub wants_focus: bool,
    reveal: Option<Reveal>,
    dragged_number: Option<DraggedNumber>,
    shape: TextShape,
    /// The widest line that has been in view sets how far the view scrolls sideways.
    widest: f32,
    anchor: ScrollAnchor,
    completer: Completer,
    signature: SignatureTip,
    hover: HoverTip,
    pub definition: DefinitionFinder,
}

impl TextView {
    pub fn go_to(&mut self, range: Range<usize>) {
        self.caret = Caret::over(range);
        self.reveal = Some(Reveal::Centred);
    }

    /// Returns the declaration that the user asked to go to, once it is found.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        decorations: &Decorations,
        inspector: &mut InspectorState,
        analyzer: &Analyzer,
    ) -> Option<Place> {
        let font = FontId::monospace(if decorations.is_see_through { 16.0 } else { 13.0 });
        let ruler = ui.painter().layout_no_wrap("0".repeat(100), font.clone(), theme::TEXT).size();
        let cell = vec2(ruler.x / 100.0, ruler.y + 3.0);
        let gutter = cell.x * (document.line_count().ilog10().max(1) + 3) as f32;
        self.caret.keep_within(document);
        self.take_keys(ui, analyzer, document, (ui.available_height() / cell.y) as usize);
        let scroll_area = egui::ScrollArea::both().id_salt(&document.path).auto_shrink(false).animated(false);
        let output = scroll_area.show_viewport(ui, |ui, viewport| {
            let text_width = viewport.width() - gutter;
            let columns = (text_width / cell.x - MARGIN_COLUMNS) as usize;
            self.shape.wrapping.set_columns(decorations.wraps.then_some(columns));
            self.shape.update(document);
            if decorations.wraps {
                self.widest = 0.0;
            }
            let values = ValueRows::new(document, inspector, (text_width / 7.0) as usize);
            let rows = self.shape.wrapping.row_count(document) + values.rows_above(document.line_count()) + 2;
            let size = vec2(gutter + self.widest + 2.0 * MARGIN_COLUMNS * cell.x, cell.y * rows as f32);
            let (_, area) = ui.allocate_space(size.max(viewport.size()));
            let response = named(ui.interact(area, id(), Sense::click_and_drag()), "Code");
            if std::mem::take(&mut self.wants_focus) {
                response.request_focus();
                ui.request_repaint();
            }
            let metrics = Metrics { font, origin: area.min + vec2(gutter, 2.0), cell };

            let grid = Grid { document, shape: &self.shape, values: &values, metrics: &metrics };
            let pointed = pointed_at(ui, &response, &grid);
            if let Some(pointed) = &pointed {
                self.follow_pointer(ui, &response, pointed, document);
                self.shape.update(document);
            }

            let grid = Grid { document, shape: &self.shape, values: &values, metrics: &metrics };
            let first = grid.row_at_height(area.top() + viewport.top());
            let last = grid.row_at_height(area.top() + viewport.bottom());
            self.anchor = self.hold_still(ui, &grid, first..last);
            for index in first..=last {
                let drawn = grid.lay_out(ui, index);
                self.widest = self.widest.max(drawn.rect.width());
                self.paint(ui, &drawn, &grid, decorations);
                if drawn.row.ends_line {
                    let indent = drawn.row.range.end - drawn.text.trim_start().len();
                    values.show(ui, drawn.row.line, drawn.rect_of(&(indent..indent)).left_bottom(), cell.y, inspector);
                }
            }
            let caret = grid.rect_of(ui, &(self.caret.head..self.caret.head));

            self.hover.show(ui, analyzer, &grid, pointed.and_then(|pointed| pointed.word), decorations.problems);
            if let Some(item) = self.completer.show(ui, &response, &grid, &self.caret) {
                let old_line = document.line_at(self.caret.head);
                self.completer.take_click(item, document, &mut self.caret);
                response.request_focus();
                ui.request_repaint();
                self.follow_include(old_line, document);
            }
            // The tip goes above the caret, and gives way to a list that needs the same place.
            if !self.completer.is_above {
                self.signature.show(ui, analyzer, document, self.caret.head, caret);
            }
            self.show_caret(ui, &response, caret, &metrics);
            self.definition.show(ui, analyzer, document, self.caret.head, caret)
        });
        self.keep_keys(ui);
        output.inner
    }

    /// Keeps the text in place when rows come and go above it. Returns the anchor for the next frame.
    fn hold_still(&self, ui: &Ui, grid: &Grid, rows_in_view: Range<usize>) -> ScrollAnchor {
        let wrapping = &self.shape.wrapping;
        let lost_rows = self.anchor.rows_above as f32 - grid.rows_above(self.anchor.line) as f32;
        let line = if lost_rows != 0.0 && self.reveal != Some(Reveal::Centred) {
            ui.scroll_with_delta(vec2(0.0, lost_rows * grid.metrics.cell.y));
            ui.request_repaint();
            self.anchor.line
        } else if rows_in_view.contains(&wrapping.row_at(grid.document, self.caret.head)) || self.reveal.is_some() {
            grid.document.line_at(self.caret.head)
        } else {
            wrapping.row(grid.document, rows_in_view.start).line
        };
        ScrollAnchor { line, rows_above: grid.rows_above(line) }
    }

    /// A completion may add an `#include` above the caret's line, which should stay where it is on the screen.
    fn follow_include(&mut self, old_line: usize, document: &Document) {
        self.anchor.line += document.line_at(self.caret.head).saturating_sub(old_line);
    }

    /// Stops egui from moving the focus at the next frame's keys. Escape gives the focus up unless it closes a popup.
    fn keep_keys(&self, ui: &Ui) {
        let escape = self.completer.is_open() || self.signature.is_open();
        let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id(), filter));
    }

    fn take_keys(&mut self, ui: &Ui, analyzer: &Analyzer, document: &mut Document, page_rows: usize) {
        if !ui.memory(|memory| memory.has_focus(id())) {
            return self.signature.close();
        }
        // This is how egui, and so our keys, tell that text is being typed.
        egui::TextEdit::store_state(ui.ctx(), id(), Default::default());
        // egui locks the keys in only from the second frame with the focus, and a quick key may come before that.
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        let old_caret = self.caret;
        let old_revision = document.revision();
        for event in ui.input(|input| input.events.clone()) {
            let old_line = document.line_at(self.caret.head);
            if self.completer.take_key(&event, analyzer, document, &mut self.caret) {
                self.follow_include(old_line, document);
                continue;
            }
            if matches!(event, Event::Key { key: Key::Escape, pressed: true, .. }) {
                self.signature.close();
            }
            let revision = document.revision();
            match keys::editor_action(&event) {
                Some(EditorAction::Lines(edit)) => self.caret = line_edits::apply(edit, self.caret, document),
                _ => self.caret.handle(ui.ctx(), &event, document, &mut self.shape.wrapping, page_rows),
            }
            if document.revision() != revision {
                self.completer.follow_edit(&event, analyzer, document, &self.caret);
                self.signature.follow_edit(&event);
            }
        }
        if self.caret != old_caret || document.revision() != old_revision {
            self.reveal.get_or_insert(Reveal::Nearest);
        }
    }

    /// The pointer places the caret, selects, drags numbers, and with Ctrl goes to a definition.
    fn follow_pointer(&mut self, ui: &Ui, response: &Response, pointed: &Pointed, document: &mut Document) {
        let Pointed { offset, word, number } = pointed;
        let pointer = ui.input(|input| input.pointer.clone());
        let is_on_number = if response.dragged() { self.dragged_number.is_some() } else { number.is_some() };
        let is_on_link = word.is_some() && ui.input(|input| input.modifiers.command);
        ui.ctx().set_cursor_icon(match (is_on_number, is_on_link) {
            (true, _) => CursorIcon::ResizeHorizontal,
            (false, true) => CursorIcon::PointingHand,
            (false, false) => CursorIcon::Text,
        });
        self.definition.is_wanted |= is_on_link && response.clicked();
        if is_new_press(response) {
            response.request_focus();
            self.caret.move_to(*offset, ui.input(|input| input.modifiers.shift));
            self.dragged_number = number.clone().map(|literal| DraggedNumber { literal, end: None });
        } else if response.triple_clicked() {
            self.caret = Caret::over(document.line(document.line_at(*offset)));
        } else if response.double_clicked() {
            self.caret = Caret::over(match number {
                Some(number) => number.range.clone(),
                None => typing::word_around(document.text(), *offset),
            });
        } else if response.dragged() && self.dragged_number.is_some() {
            let dragged = pointer.latest_pos().zip(pointer.press_origin()).map_or(0.0, |(to, from)| to.x - from.x);
            self.drag_number(document, dragged);
        } else if response.dragged() {
            self.reveal = Some(Reveal::Nearest);
            self.caret.move_to(*offset, true);
        }
    }

    /// Rewrites the pressed number for a drag of this many points. The whole drag is one undo step.
    fn drag_number(&mut self, document: &mut Document, points: f32) {
        let Some(DraggedNumber { literal, end }) = &mut self.dragged_number else { return };
        let range = literal.range.start..end.unwrap_or(literal.range.end);
        // The file may have been saved from elsewhere during the drag.
        if document.text().get(range.clone()).is_none() {
            return;
        }
        let text = literal.dragged(points, &document.text()[..range.start]);
        *end = Some(document.replace(range, &text, end.is_some()));
        self.caret.move_to(literal.range.start + text.len(), false);
    }

    fn paint(&self, ui: &Ui, drawn: &DrawnRow, grid: &Grid, decorations: &Decorations) {
        let painter = ui.painter();
        let Metrics { font, origin, cell } = grid.metrics;
        let across = Rect::from_x_y_ranges(ui.clip_rect().x_range(), drawn.rect.y_range());
        if decorations.is_see_through && !drawn.text.trim().is_empty() {
            painter.rect_filled(across.with_max_x(drawn.rect.right() + 4.0), 0, Color32::from_black_alpha(210));
        }
        if grid.values.nan_line == Some(drawn.row.line) {
            painter.rect_filled(across, 0, theme::ERROR.gamma_multiply(0.2));
        }
        let fill = |range: &Range<usize>, radius: u8, color: Color32| {
            if drawn.touches(range) {
                painter.rect_filled(drawn.rect_of(range), radius, color);
            }
        };
        if let Some(query) = decorations.query {
            let line = wrapping::drawn_part(grid.document, drawn.row.line);
            for found in query.matches(&grid.document.text()[line.clone()], usize::MAX) {
                fill(&(line.start + found.start..line.start + found.end), 2, theme::WARNING.gamma_multiply(0.25));
            }
        }
        fill(&self.caret.selection(), 0, ui.visuals().selection.bg_fill.gamma_multiply(0.7));
        painter.galley(drawn.rect.min + vec2(0.0, 1.5), drawn.galley.clone(), theme::TEXT);

        let number = drawn.row.line + 1;
        let is_on_line =
            |problem: &&Diagnostic| problem.place().file.path == grid.document.path && problem.place().line() == number;
        let mut number_color = theme::MUTED.gamma_multiply(0.6);
        for problem in decorations.problems.iter().filter(is_on_line) {
            number_color = Palette::of(ui).for_severity(problem.severity);
            if drawn.touches(&problem.place().range) {
                let marked = drawn.rect_of(&problem.place().range);
                let steps = (marked.width().max(cell.x) / 2.5) as u16;
                let wave = (0..=steps)
                    .map(|step| marked.left_bottom() + vec2(2.5 * f32::from(step), -0.5 - 2.0 * f32::from(step % 2)));
                painter.line(wave.collect(), Stroke::new(1.2, number_color));
            }
        }
        if drawn.row.starts_line {
            let margin = pos2(origin.x - 1.5 * cell.x, drawn.rect.center().y);
            painter.text(margin, Align2::RIGHT_CENTER, number, font.clone(), number_color);
        }
    }

    fn show_caret(&mut self, ui: &Ui, response: &Response, caret: Rect, metrics: &Metrics) {
        match self.reveal.take() {
            Some(Reveal::Nearest) => ui.scroll_to_rect(caret.expand2(metrics.cell * vec2(8.0, 1.0)), None),
            Some(Reveal::Centred) => {
                ui.scroll_to_rect(caret.with_min_x(metrics.origin.x - 400.0), Some(egui::Align::Center))
            }
            None => {}
        }
        if response.has_focus() {
            ui.painter().vline(caret.left(), caret.y_range(), Stroke::new(1.5, Color32::WHITE));
            let rect = ui.clip_rect();
            ui.output_mut(|output| {
                output.ime = Some(egui::output::IMEOutput {
                    purpose: Default::default(),
                    rect,
                    cursor_rect: caret,
                    should_interrupt_composition: false,
                })
            });
        }
    }
}

fn is_new_press(response: &Response) -> bool {
    response.hovered() && response.ctx.input(|input| input.pointer.primary_pressed())
}

fn pointed_at(ui: &Ui, response: &Response, grid: &Grid) -> Option<Pointed> {
    let pointer = ui.input(|input| input.pointer.clone());
    let latest = pointer.latest_pos().filter(|_| response.hovered() || response.dragged())?;
    let position = pointer.press_origin().filter(|_| is_new_press(response)).unwrap_or(latest);
    let drawn = grid.lay_out(ui, grid.row_at_height(position.y));
    let offset = drawn.offset_at(position.x, grid.document);
    let may_drag = !ui.input(|input| input.modifiers.shift) && grid.document.lock.is_none();
    let number = NumberLiteral::at(grid.document, offset)
        .filter(|number| may_drag && drawn.rect_of(&number.range).contains(position));
    Some(Pointed { offset, word: drawn.word_at(position, grid.document), number })
}
