//! One document on show. Only the lines in view are laid out, so a keystroke costs the same in any file.

use std::ops::Range;
use std::sync::Arc;

use egui::text::CCursor;
use egui::{Align2, Color32, CursorIcon, FontId, Galley, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use super::highlight;
use super::literal::Number;
use super::notes::Notes;
use super::typing::{self, Caret};
use crate::diagnostic::Diagnostic;
use crate::files::Document;
use crate::ui::inspect::Inspect;
use crate::ui::{overlay, theme};

/// Bytes of a line that are drawn.
const LONGEST_LINE: usize = 4000;

pub fn id() -> egui::Id {
    egui::Id::unique("the code")
}

pub struct Surroundings<'a> {
    pub problems: &'a [Diagnostic],
    pub query: &'a str,
    pub is_see_through: bool,
}

#[derive(Default)]
pub struct Page {
    pub caret: Caret,
    /// How the view is to come to the caret: by the least, or with it in the middle.
    reveal: Option<Option<egui::Align>>,
    /// The number under a press, with where its text now ends.
    scrub: Option<(Number, Option<usize>)>,
    /// Of the revision that they were found in.
    comments: (u64, Vec<Range<usize>>),
    widest: f32,
    /// A line in view, with the rows of values that were above it.
    anchor: (usize, usize),
}

/// Where things are in one frame.
struct Grid {
    font: FontId,
    /// Of the first character of the first line.
    origin: Pos2,
    cell: egui::Vec2,
    notes: Notes,
}

/// A line as it is drawn.
struct Line<'a> {
    text: &'a str,
    start: usize,
    galley: Arc<Galley>,
    row: Rect,
}

impl Line<'_> {
    /// Of a range of the document, cut to this line.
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

impl Page {
    pub fn go_to(&mut self, range: Range<usize>) {
        (self.caret, self.reveal) = (Caret::over(range), Some(Some(egui::Align::Center)));
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, around: &Surroundings, inspect: &mut Inspect) {
        let font = FontId::monospace(if around.is_see_through { 16.0 } else { 13.0 });
        let cell = ui.painter().layout_no_wrap("0".into(), font.clone(), theme::TEXT).size() + vec2(0.0, 3.0);
        let gutter = cell.x * (document.line_count().ilog10().max(1) + 3) as f32;
        self.caret.keep_within(document);
        self.take_keys(ui, document, (ui.available_height() / cell.y) as usize);
        egui::ScrollArea::both().id_salt(&document.path).auto_shrink(false).animated(false).show_viewport(
            ui,
            |ui, viewport| {
                let notes = Notes::new(document, inspect, ((viewport.width() - gutter) / 7.0) as usize);
                let size = vec2(
                    gutter + self.widest + 4.0 * cell.x,
                    cell.y * (notes.row_of(document.line_count()) + 2) as f32,
                );
                let (_, area) = ui.allocate_space(size.max(viewport.size()));
                let response = theme::named(ui.interact(area, id(), Sense::click_and_drag()), "Code");
                let grid = Grid { font, origin: area.min + vec2(gutter, 2.0), cell, notes };
                self.point(ui, &response, document, &grid);
                if self.comments.0 != document.revision() {
                    self.comments = (document.revision(), highlight::block_comments(document.text()));
                }
                let [first, last] =
                    [viewport.top(), viewport.bottom()].map(|y| grid.notes.line_of((y / cell.y) as usize));
                self.hold_still(ui, &grid, first..last, document.line_at(self.caret.head));
                for number in first..(last + 1).min(document.line_count()) {
                    let line = self.lay_out(ui, document, number, &grid);
                    self.widest = self.widest.max(line.row.width());
                    self.paint(ui, &line, number, &grid, around, &document.path);
                    let indent = line.start + line.text.len() - line.text.trim_start().len();
                    grid.notes.show(ui, number, line.rect(&(indent..indent)).left_bottom(), cell.y, inspect);
                }
                self.show_caret(ui, &response, document, &grid);
            },
        );
    }

    /// Keeps the text in place when rows of values come and go above it.
    fn hold_still(&mut self, ui: &Ui, grid: &Grid, in_view: Range<usize>, caret_line: usize) {
        let above = |line| grid.notes.row_of(line) - line;
        let (line, before) = self.anchor;
        let line = if above(line) != before {
            ui.scroll_with_delta(vec2(0.0, (before as f32 - above(line) as f32) * grid.cell.y));
            ui.request_repaint();
            line
        } else if in_view.contains(&caret_line) || self.reveal.is_some() {
            caret_line
        } else {
            in_view.start
        };
        self.anchor = (line, above(line));
    }

    fn take_keys(&mut self, ui: &Ui, document: &mut Document, page: usize) {
        if ui.memory(|memory| memory.has_focus(id())) {
            let filter = egui::EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: false };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(id(), filter));
            // This is how egui, and so our keys, tell that text is being typed.
            egui::TextEdit::store_state(ui.ctx(), id(), Default::default());
            let before = (self.caret, document.revision());
            ui.input(|input| input.events.clone())
                .iter()
                .for_each(|event| self.caret.handle(ui.ctx(), event, document, page));
            self.reveal = self.reveal.or((before != (self.caret, document.revision())).then_some(None));
        }
    }

    fn lay_out<'a>(&self, ui: &Ui, document: &'a Document, number: usize, grid: &Grid) -> Line<'a> {
        let Range { start, end } = document.line(number);
        let text = &document.text()[start..end];
        let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
        let open = self.comments.1[..self.comments.1.partition_point(|comment| comment.start < start)].last();
        let commented = text.floor_char_boundary(open.map_or(0, |comment| comment.end.saturating_sub(start)));
        let galley = ui.painter().layout_job(highlight::line(
            text,
            commented,
            &grid.font,
            if grid.notes.is_dimmed(number) { 0.35 } else { 1.0 },
        ));
        let corner = grid.origin + vec2(0.0, grid.notes.row_of(number) as f32 * grid.cell.y);
        Line { text, start, row: Rect::from_min_size(corner, vec2(galley.size().x, grid.cell.y)), galley }
    }

    fn point(&mut self, ui: &Ui, response: &Response, document: &mut Document, grid: &Grid) {
        let (pointer, shift) = ui.input(|input| (input.pointer.clone(), input.modifiers.shift));
        let Some(position) = pointer.latest_pos().filter(|_| response.hovered() || response.dragged()) else { return };
        let is_new_press = response.hovered() && pointer.primary_pressed();
        let at = if is_new_press { pointer.press_origin().unwrap_or(position) } else { position };
        let line =
            self.lay_out(ui, document, grid.notes.line_of(((at.y - grid.origin.y) / grid.cell.y) as usize), grid);
        let offset = line.offset_at(at.x);
        let number = Number::at(document, offset)
            .filter(|it| line.rect(&it.range).contains(at) && !shift && document.lock.is_none());
        let is_scrubbing = if response.dragged() { self.scrub.is_some() } else { number.is_some() };
        ui.ctx().set_cursor_icon(if is_scrubbing { CursorIcon::ResizeHorizontal } else { CursorIcon::Text });
        if is_new_press {
            response.request_focus();
            self.caret.move_to(offset, shift);
            self.scrub = number.map(|number| (number, None));
        } else if response.triple_clicked() {
            self.caret = Caret::over(document.line(document.line_at(offset)));
        } else if response.double_clicked() {
            self.caret =
                Caret::over(number.map_or_else(|| typing::word_around(document.text(), offset), |it| it.range));
        } else if response.dragged() {
            let Some((number, end)) = &mut self.scrub else {
                self.reveal = Some(None);
                return self.caret.move_to(offset, true);
            };
            let range = number.range.start..end.unwrap_or(number.range.end);
            let (Some(before), Some(_)) = (document.text().get(..range.start), document.text().get(range.clone()))
            else {
                return;
            };
            let text = number.dragged(position.x - pointer.press_origin().unwrap_or(position).x, before);
            *end = Some(document.replace(range, &text, end.is_some()));
            self.caret.move_to(number.range.start + text.len(), false);
        }
    }

    fn paint(&self, ui: &Ui, line: &Line, number: usize, grid: &Grid, around: &Surroundings, path: &std::path::Path) {
        let (painter, margin) = (ui.painter(), line.row.left() - 1.5 * grid.cell.x);
        let across = Rect::from_x_y_ranges(ui.clip_rect().x_range(), line.row.y_range());
        if around.is_see_through && !line.text.trim().is_empty() {
            painter.rect_filled(across.with_max_x(line.row.right() + 4.0), 0, Color32::from_black_alpha(210));
        }
        if grid.notes.nan_line == Some(number) {
            painter.rect_filled(across, 0, theme::ERROR.gamma_multiply(0.2));
        }
        for found in typing::matches(line.text, around.query) {
            painter.rect_filled(
                line.rect(&(line.start + found.start..line.start + found.end)),
                2,
                theme::WARNING.gamma_multiply(0.25),
            );
        }
        if line.touches(&self.caret.selection()) {
            painter.rect_filled(
                line.rect(&self.caret.selection()),
                0,
                ui.visuals().selection.bg_fill.gamma_multiply(0.7),
            );
        }
        painter.galley(line.row.min + vec2(0.0, 1.5), line.galley.clone(), theme::TEXT);
        let mut color = theme::MUTED.gamma_multiply(0.6);
        for problem in
            around.problems.iter().filter(|it| it.place().file.path == path && it.place().line() == number + 1)
        {
            color = overlay::color_of(problem.severity);
            let marked = line.rect(&problem.place().range);
            let marked = marked.with_max_x(marked.right().max(marked.left() + grid.cell.x));
            let wave = (0..=(marked.width() / 2.5) as u16)
                .map(|step| marked.left_bottom() + vec2(2.5 * f32::from(step), -0.5 - 2.0 * f32::from(step % 2)));
            painter.line(wave.collect(), Stroke::new(1.2, color));
        }
        painter.text(pos2(margin, line.row.center().y), Align2::RIGHT_CENTER, number + 1, grid.font.clone(), color);
    }

    fn show_caret(&mut self, ui: &Ui, response: &Response, document: &Document, grid: &Grid) {
        let head = self.caret.head;
        let caret = self.lay_out(ui, document, document.line_at(head), grid).rect(&(head..head));
        match self.reveal.take() {
            Some(None) => ui.scroll_to_rect(caret.expand2(vec2(8.0 * grid.cell.x, grid.cell.y)), None),
            Some(align) => ui.scroll_to_rect(caret.with_min_x(grid.origin.x - 400.0), align),
            None => {}
        }
        if response.has_focus() {
            ui.painter().vline(caret.left(), caret.y_range(), Stroke::new(1.5, Color32::WHITE));
            let (rect, purpose) = (ui.clip_rect(), Default::default());
            ui.output_mut(|output| {
                output.ime = Some(egui::output::IMEOutput {
                    purpose,
                    rect,
                    cursor_rect: caret,
                    should_interrupt_composition: false,
                })
            });
        }
    }
}
