//! This module says where the rows of a document are on the screen in one frame, and lays one of them out.

use std::ops::Range;
use std::sync::Arc;

use egui::text::CCursor;
use egui::{FontId, Galley, Pos2, Rect, Ui, Vec2, vec2};

use super::value_rows::ValueRows;
use super::wrapping::{self, Row, Wrapping};
use super::{highlight, typing};
use crate::files::Document;

/// This holds what is worked out for a whole document, once for each revision.
#[derive(Default)]
pub struct TextShape {
    pub wrapping: Wrapping,
    block_comments: Vec<Range<usize>>,
    /// The block comments were found in this revision of the document.
    comments_revision: u64,
}

impl TextShape {
    pub fn update(&mut self, document: &Document) {
        self.wrapping.update(document);
        if self.comments_revision != document.revision() {
            self.comments_revision = document.revision();
            self.block_comments = highlight::block_comments(document.text());
        }
    }
}

pub struct Metrics {
    pub font: FontId,
    /// The first character of the first line has its corner here.
    pub origin: Pos2,
    pub cell: Vec2,
}

pub struct Grid<'a> {
    pub document: &'a Document,
    pub shape: &'a TextShape,
    pub values: &'a ValueRows,
    pub metrics: &'a Metrics,
}

/// This is one row as it is drawn.
pub struct DrawnRow<'a> {
    pub row: Row,
    pub text: &'a str,
    pub galley: Arc<Galley>,
    pub rect: Rect,
}

impl<'a> Grid<'a> {
    /// Counts the rows of text and of values above a line. Lines past the end count as one row each.
    pub fn rows_above(&self, line: usize) -> usize {
        line + self.shape.wrapping.breaks_before(self.document.line(line).start) + self.values.rows_above(line)
    }

    /// Returns the index of the row of text that is at height `y` of the screen, or whose values are.
    pub fn row_at_height(&self, y: f32) -> usize {
        let wrapping = &self.shape.wrapping;
        let rows_down = ((y - self.metrics.origin.y) / self.metrics.cell.y) as usize;
        let last_row_of = |line| wrapping.row_at(self.document, self.document.line(line).end);
        self.values.text_row(rows_down, last_row_of).min(wrapping.row_count(self.document) - 1)
    }

    /// Returns the rectangle of a range of the document, cut to the row in which it starts.
    pub fn rect_of(&self, ui: &Ui, range: &Range<usize>) -> Rect {
        self.lay_out(ui, self.shape.wrapping.row_at(self.document, range.start)).rect_of(range)
    }

    pub fn lay_out(&self, ui: &Ui, index: usize) -> DrawnRow<'a> {
        let Metrics { font, origin, cell } = self.metrics;
        let row = self.shape.wrapping.row(self.document, index);
        let line = wrapping::drawn_part(self.document, row.line);
        let line_text = &self.document.text()[line.clone()];
        let comments = &self.shape.block_comments;
        let earlier_comments = &comments[..comments.partition_point(|comment| comment.start < line.start)];
        let commented = earlier_comments.last().map_or(0, |comment| comment.end.saturating_sub(line.start));
        let shown = row.range.start - line.start..row.range.end - line.start;
        let brightness = if self.values.is_dimmed(row.line) { 0.35 } else { 1.0 };
        let job = highlight::line(line_text, shown, line_text.floor_char_boundary(commented), font, brightness);
        let galley = ui.painter().layout_job(job);
        let corner = *origin + *cell * vec2(row.indent as f32, (index + self.values.rows_above(row.line)) as f32);
        let rect = Rect::from_min_size(corner, vec2(galley.size().x, cell.y));
        DrawnRow { text: &self.document.text()[row.range.clone()], row, galley, rect }
    }
}

impl DrawnRow<'_> {
    /// Returns the rectangle of a range of the document, cut to this row.
    pub fn rect_of(&self, range: &Range<usize>) -> Rect {
        let x = |offset: usize| {
            let before = &self.text[..self.text.floor_char_boundary(offset.saturating_sub(self.row.range.start))];
            self.rect.left() + self.galley.pos_from_cursor(CCursor::new(before.chars().count())).left()
        };
        Rect::from_x_y_ranges(x(range.start)..=x(range.end), self.rect.y_range())
    }

    pub fn touches(&self, range: &Range<usize>) -> bool {
        let own = &self.row.range;
        let starts_in_time = range.start < own.end || self.row.ends_line && range.start == own.end;
        starts_in_time && (range.end > own.start || range.start == own.start)
    }

    /// Returns the word at `position`, or else the one character there.
    pub fn word_at(&self, position: Pos2, document: &Document) -> Option<Range<usize>> {
        let text = document.text();
        let nearest = self.offset_at(position.x, document);
        let characters = [
            text.floor_char_boundary(nearest.saturating_sub(1))..nearest,
            nearest..text.ceil_char_boundary(nearest + 1),
        ];
        let mut candidates = std::iter::once(typing::word_around(text, nearest)).chain(characters);
        candidates.find(|range| !text[range.clone()].trim().is_empty() && self.rect_of(range).contains(position))
    }

    /// Returns the offset in the document that is nearest to `x`.
    pub fn offset_at(&self, x: f32, document: &Document) -> usize {
        let cursor = self.galley.cursor_from_pos(vec2(x - self.rect.left(), self.galley.size().y / 2.0));
        let within = self.text.char_indices().nth(cursor.index.0).map_or(self.text.len(), |(at, _)| at);
        (self.row.range.start + within).min(self.row.last_offset(document.text()))
    }
}
