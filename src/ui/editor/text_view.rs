//! This module shows one document. Only the lines in view are laid out, so a keystroke costs the same in any file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use egui::text::CCursor;
use egui::{Align2, Color32, CursorIcon, FontId, Galley, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::highlight;
use super::literal::NumberLiteral;
use super::typing::{self, Caret};
use super::value_rows::ValueRows;
use crate::diagnostic::Diagnostic;
use crate::files::Document;
use crate::panel::style::{Palette, named};
use crate::ui::inspector::InspectorState;
use crate::ui::theme;

/// Only this many bytes of a line are drawn.
const LONGEST_LINE: usize = 4000;

pub fn id() -> egui::Id {
    egui::Id::unique("the code")
}

/// These are drawn under and over the text.
pub struct Decorations<'a> {
    pub problems: &'a [Diagnostic],
    pub query: &'a str,
    pub is_see_through: bool,
}

/// This says how the view is to scroll to the caret.
#[derive(Clone, Copy)]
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

/// This is a line in view that should not move, with the number of value rows that were above it.
#[derive(Default)]
struct ScrollAnchor {
    line: usize,
    rows_above: usize,
}

#[derive(Default)]
pub struct TextView {
    pub caret: Caret,
    reveal: Option<Reveal>,
    dragged_number: Option<DraggedNumber>,
    block_comments: Vec<Range<usize>>,
    /// The block comments were found in this revision of the document.
    comments_revision: u64,
    /// The widest line that has been in view sets how far the view scrolls sideways.
    widest: f32,
    anchor: ScrollAnchor,
}

/// This says where things are in one frame.
struct Grid {
    font: FontId,
    /// The first character of the first line has its corner here.
    origin: Pos2,
    cell: egui::Vec2,
    values: ValueRows,
}

/// This is one line as it is drawn.
struct Line<'a> {
    /// Lines are counted from 0.
    index: usize,
    text: &'a str,
    start: usize,
    galley: Arc<Galley>,
    row: Rect,
}

impl Line<'_> {
    /// Returns the rectangle of a range of the document, cut to this line.
    fn rect(&self, range: &Range<usize>) -> Rect {
        let x = |offset: usize| {
            let before = &self.text[..self.text.floor_char_boundary(offset.saturating_sub(self.start))];
            self.row.left() + self.galley.pos_from_cursor(CCursor::new(before.chars().count())).left()
        };
        Rect::from_x_y_ranges(x(range.start)..=x(range.end), self.row.y_range())
    }

    fn touches(&self, range: &Range<usize>) -> bool {
        range.start <= self.start + self.text.len() && range.end >= self.start
    }

    fn offset_at(&self, x: f32) -> usize {
        let cursor = self.galley.cursor_from_pos(vec2(x - self.row.left(), self.galley.size().y / 2.0));
        self.start + self.text.char_indices().nth(cursor.index.0).map_or(self.text.len(), |(at, _)| at)
    }
}

impl TextView {
    pub fn go_to(&mut self, range: Range<usize>) {
        self.caret = Caret::over(range);
        self.reveal = Some(Reveal::Centred);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        decorations: &Decorations,
        inspector: &mut InspectorState,
    ) {
        let font = FontId::monospace(if decorations.is_see_through { 16.0 } else { 13.0 });
        let cell = ui.painter().layout_no_wrap("0".into(), font.clone(), theme::TEXT).size() + vec2(0.0, 3.0);
        let gutter = cell.x * (document.line_count().ilog10().max(1) + 3) as f32;
        self.caret.keep_within(document);
        self.take_keys(ui, document, (ui.available_height() / cell.y) as usize);
        let scroll_area = egui::ScrollArea::both().id_salt(&document.path).auto_shrink(false).animated(false);
        scroll_area.show_viewport(ui, |ui, viewport| {
            let values = ValueRows::new(document, inspector, ((viewport.width() - gutter) / 7.0) as usize);
            let rows = values.row_of(document.line_count()) + 2;
            let size = vec2(gutter + self.widest + 4.0 * cell.x, cell.y * rows as f32);
            let (_, area) = ui.allocate_space(size.max(viewport.size()));
            let response = named(ui.interact(area, id(), Sense::click_and_drag()), "Code");
            let grid = Grid { font, origin: area.min + vec2(gutter, 2.0), cell, values };
            self.follow_pointer(ui, &response, document, &grid);
            if self.comments_revision != document.revision() {
                self.comments_revision = document.revision();
                self.block_comments = highlight::block_comments(document.text());
            }
            let [first, last] = [viewport.top(), viewport.bottom()].map(|y| grid.values.line_of((y / cell.y) as usize));
            self.hold_still(ui, &grid, first..last, document.line_at(self.caret.head));
            for index in first..(last + 1).min(document.line_count()) {
                let line = self.lay_out(ui, document, index, &grid);
                self.widest = self.widest.max(line.row.width());
                self.paint(ui, &line, &grid, decorations, &document.path);
                let indent = line.start + line.text.len() - line.text.trim_start().len();
                grid.values.show(ui, index, line.rect(&(indent..indent)).left_bottom(), cell.y, inspector);
            }
            self.show_caret(ui, &response, document, &grid);
        });
    }

    /// Keeps the text in place when rows of values come and go above it.
    fn hold_still(&mut self, ui: &Ui, grid: &Grid, in_view: Range<usize>, caret_line: usize) {
        let rows_above = |line| grid.values.row_of(line) - line;
        let lost_rows = self.anchor.rows_above as f32 - rows_above(self.anchor.line) as f32;
        let line = if lost_rows != 0.0 {
            ui.scroll_with_delta(vec2(0.0, lost_rows * grid.cell.y));
            ui.request_repaint();
            self.anchor.line
        } else if in_view.contains(&caret_line) || self.reveal.is_some() {
            caret_line
        } else {
            in_view.start
        };
        self.anchor = ScrollAnchor { line, rows_above: rows_above(line) };
    }

    fn take_keys(&mut self, ui: &Ui, document: &mut Document, page_lines: usize) {
        if !ui.memory(|memory| memory.has_focus(id())) {
            return;
        }
        let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: false };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id(), filter));
        // This is how egui, and so our keys, tell that text is being typed.
        egui::TextEdit::store_state(ui.ctx(), id(), Default::default());
        let old_caret = self.caret;
        let old_revision = document.revision();
        for event in ui.input(|input| input.events.clone()) {
            self.caret.handle(ui.ctx(), &event, document, page_lines);
        }
        if self.caret != old_caret || document.revision() != old_revision {
            self.reveal.get_or_insert(Reveal::Nearest);
        }
    }

    fn lay_out<'a>(&self, ui: &Ui, document: &'a Document, index: usize, grid: &Grid) -> Line<'a> {
        let Range { start, end } = document.line(index);
        let text = &document.text()[start..end];
        let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
        let earlier_comments =
            &self.block_comments[..self.block_comments.partition_point(|comment| comment.start < start)];
        let commented = earlier_comments.last().map_or(0, |comment| comment.end.saturating_sub(start));
        let brightness = if grid.values.is_dimmed(index) { 0.35 } else { 1.0 };
        let galley =
            ui.painter().layout_job(highlight::line(text, text.floor_char_boundary(commented), &grid.font, brightness));
        let corner = grid.origin + vec2(0.0, grid.values.row_of(index) as f32 * grid.cell.y);
        Line { index, text, start, row: Rect::from_min_size(corner, vec2(galley.size().x, grid.cell.y)), galley }
    }

    /// The pointer places the caret, selects, and drags numbers.
    fn follow_pointer(&mut self, ui: &Ui, response: &Response, document: &mut Document, grid: &Grid) {
        let pointer = ui.input(|input| input.pointer.clone());
        let shift = ui.input(|input| input.modifiers.shift);
        let Some(latest) = pointer.latest_pos().filter(|_| response.hovered() || response.dragged()) else { return };
        let press_origin = pointer.press_origin().unwrap_or(latest);
        let is_new_press = response.hovered() && pointer.primary_pressed();
        let position = if is_new_press { press_origin } else { latest };
        let row = ((position.y - grid.origin.y) / grid.cell.y) as usize;
        let line = self.lay_out(ui, document, grid.values.line_of(row), grid);
        let offset = line.offset_at(position.x);
        let number = NumberLiteral::at(document, offset)
            .filter(|number| line.rect(&number.range).contains(position) && !shift && document.lock.is_none());
        let is_on_number = if response.dragged() { self.dragged_number.is_some() } else { number.is_some() };
        ui.ctx().set_cursor_icon(if is_on_number { CursorIcon::ResizeHorizontal } else { CursorIcon::Text });
        if is_new_press {
            response.request_focus();
            self.caret.move_to(offset, shift);
            self.dragged_number = number.map(|literal| DraggedNumber { literal, end: None });
        } else if response.triple_clicked() {
            self.caret = Caret::over(document.line(document.line_at(offset)));
        } else if response.double_clicked() {
            let word = number.map_or_else(|| typing::word_around(document.text(), offset), |number| number.range);
            self.caret = Caret::over(word);
        } else if response.dragged() && self.dragged_number.is_some() {
            self.drag_number(document, latest.x - press_origin.x);
        } else if response.dragged() {
            self.reveal = Some(Reveal::Nearest);
            self.caret.move_to(offset, true);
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

    fn paint(&self, ui: &Ui, line: &Line, grid: &Grid, decorations: &Decorations, path: &Path) {
        let painter = ui.painter();
        let across = Rect::from_x_y_ranges(ui.clip_rect().x_range(), line.row.y_range());
        if decorations.is_see_through && !line.text.trim().is_empty() {
            painter.rect_filled(across.with_max_x(line.row.right() + 4.0), 0, Color32::from_black_alpha(210));
        }
        if grid.values.nan_line == Some(line.index) {
            painter.rect_filled(across, 0, theme::ERROR.gamma_multiply(0.2));
        }
        for found in typing::matches(line.text, decorations.query) {
            let found = line.start + found.start..line.start + found.end;
            painter.rect_filled(line.rect(&found), 2, theme::WARNING.gamma_multiply(0.25));
        }
        let selection = self.caret.selection();
        if line.touches(&selection) {
            painter.rect_filled(line.rect(&selection), 0, ui.visuals().selection.bg_fill.gamma_multiply(0.7));
        }
        painter.galley(line.row.min + vec2(0.0, 1.5), line.galley.clone(), theme::TEXT);

        let number = line.index + 1;
        let is_on_line = |problem: &&Diagnostic| problem.place().file.path == path && problem.place().line() == number;
        let mut number_color = theme::MUTED.gamma_multiply(0.6);
        for problem in decorations.problems.iter().filter(is_on_line) {
            number_color = Palette::of(ui).for_severity(problem.severity);
            let marked = line.rect(&problem.place().range);
            let steps = (marked.width().max(grid.cell.x) / 2.5) as u16;
            let wave = (0..=steps)
                .map(|step| marked.left_bottom() + vec2(2.5 * f32::from(step), -0.5 - 2.0 * f32::from(step % 2)));
            painter.line(wave.collect(), Stroke::new(1.2, number_color));
        }
        let margin = pos2(line.row.left() - 1.5 * grid.cell.x, line.row.center().y);
        painter.text(margin, Align2::RIGHT_CENTER, number, grid.font.clone(), number_color);
    }

    fn show_caret(&mut self, ui: &Ui, response: &Response, document: &Document, grid: &Grid) {
        let head = self.caret.head;
        let caret = self.lay_out(ui, document, document.line_at(head), grid).rect(&(head..head));
        match self.reveal.take() {
            Some(Reveal::Nearest) => ui.scroll_to_rect(caret.expand2(vec2(8.0 * grid.cell.x, grid.cell.y)), None),
            Some(Reveal::Centred) => {
                ui.scroll_to_rect(caret.with_min_x(grid.origin.x - 400.0), Some(egui::Align::Center))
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
