//! This module quotes the lines of one file that a problem points at, each once and in order, with carets under them.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, CursorIcon, FontId, Sense, TextStyle, TextWrapMode, Ui, UiBuilder};

use super::style::{Palette, shorten};
use crate::diagnostic::{Label, Place, printable};

/// At most this many characters are quoted before a mark. A row has room for four times as many.
const CONTEXT: usize = 56;
/// The line number and its bar take this many characters.
const GUTTER: usize = 7;

/// This says whether places can be clicked, which is only useful where an editor can be opened.
#[derive(Clone, Copy, PartialEq)]
pub enum PlaceStyle {
    Link,
    Text,
}

pub struct Mark<'a> {
    pub label: &'a Label,
    pub color: Color32,
    /// This quotes the line before the mark too, since a missing `;` is only noticed on the next line.
    pub has_context: bool,
}

/// A row is a line, or the part of a long line that holds these marks.
struct Row<'a> {
    line: usize,
    quoted: Range<usize>,
    marks: Vec<Mark<'a>>,
}

impl Row<'_> {
    fn place(&self) -> &Place {
        &self.marks[0].label.place
    }

    fn holds(&self, place: &Place) -> bool {
        // A file that was read twice may have been saved in between.
        let is_same_text = self.place().file.text == place.file.text;
        is_same_text && self.line == place.line() && place.range.start <= self.quoted.end
    }

    /// Returns the part of a mark that lies in the quoted text.
    fn marked(&self, mark: &Mark) -> Range<usize> {
        let Range { start, end } = mark.label.place.range;
        start.min(self.quoted.end)..end.min(self.quoted.end)
    }
}

/// All of `marks` must be in one file. Returns the place whose line was clicked.
pub fn show(ui: &mut Ui, mut marks: Vec<Mark>, style: PlaceStyle) -> Option<Place> {
    let quoter = Quoter { font: TextStyle::Monospace.resolve(ui.style()), palette: Palette::of(ui) };
    // A narrow panel quotes less before a mark, which would otherwise be cut off on the right.
    let columns = ((ui.available_width() / quoter.width(ui, "^")) as usize).saturating_sub(GUTTER);
    let lead_in = CONTEXT.min(columns.saturating_sub(10) / 3 * 2);

    marks.sort_by_key(|mark| mark.label.place.range.start);
    let mut rows: Vec<Row> = Vec::new();
    for mark in marks {
        let place = &mark.label.place;
        match rows.last_mut() {
            Some(row) if row.holds(place) => row.marks.push(mark),
            _ => rows.push(Row { line: place.line(), quoted: quoted_around(place, lead_in), marks: vec![mark] }),
        }
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
    let mut clicked = None;
    let mut line_above = None;
    for row in &rows {
        let sense = if style == PlaceStyle::Link { Sense::click() } else { Sense::hover() };
        let scope = UiBuilder::new().id_salt((&row.place().file.path, row.quoted.start)).sense(sense);
        let response = ui.scope_builder(scope, |ui| quoter.show_row(ui, row, line_above)).response;
        if style == PlaceStyle::Link && response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            clicked = Some(row.place().clone());
        }
        line_above = Some(row.line);
    }
    clicked
}

/// Returns the part of its line that is quoted for `place`, which starts about `lead_in` characters before it.
fn quoted_around(place: &Place, lead_in: usize) -> Range<usize> {
    let text = &place.file.text;
    let line = place.file.line_range(place.line()).unwrap_or_default();
    let before = &text[line.start..place.range.start.min(line.end)];
    let start = line.start + before.char_indices().rev().nth(lead_in).map_or(0, |(cut, _)| cut);
    let end = text[start..line.end].char_indices().nth(4 * CONTEXT).map_or(line.end, |(cut, _)| start + cut);
    start..end
}

struct Quoter {
    font: FontId,
    palette: Palette,
}

impl Quoter {
    /// `line_above` is the number of the line that was quoted just before.
    fn show_row(&self, ui: &mut Ui, row: &Row, line_above: Option<usize>) {
        let file = &row.place().file;
        let wants_context = row.marks.iter().any(|mark| mark.has_context) && line_above < Some(row.line - 1);
        let context = file.line_range(row.line - 1).map(|range| &file.text[range]);
        let context = context.filter(|text| wants_context && !text.trim().is_empty());
        let first_line = if context.is_some() { row.line - 1 } else { row.line };
        if line_above.is_some_and(|above| above + 1 < first_line) {
            ui.label(self.gutter("…"));
        }
        if let Some(context) = context {
            let mut job = self.gutter(first_line);
            job.append(&displayable(&shorten(context, 3 * CONTEXT)), 0.0, self.format(self.palette.muted));
            ui.label(job);
        }

        let line = file.line_range(row.line).unwrap_or_default();
        let lead = if row.quoted.start > line.start { "…" } else { "" };
        let trail = if row.quoted.end < line.end { "…" } else { "" };
        let plain = self.format(self.palette.text);
        let mut job = self.gutter(row.line);
        job.append(lead, 0.0, plain.clone());
        let mut written = row.quoted.start;
        for mark in &row.marks {
            let marked = row.marked(mark);
            let start = marked.start.max(written);
            let end = marked.end.max(written);
            let highlight =
                TextFormat { background: mark.color.gamma_multiply(0.2), ..self.format(self.palette.strong) };
            job.append(&displayable(&file.text[written..start]), 0.0, plain.clone());
            job.append(&displayable(&file.text[start..end]), 0.0, highlight);
            written = end;
        }
        job.append(&displayable(&file.text[written..row.quoted.end]), 0.0, plain.clone());
        job.append(trail, 0.0, plain);
        ui.label(job);

        for mark in &row.marks {
            let marked = row.marked(mark);
            let before = format!("{lead}{}", &file.text[row.quoted.start..marked.start]);
            self.show_carets(ui, mark, &before, &file.text[marked]);
        }
    }

    /// Underlines `marked`, which follows `before` on its row. A message with no room beside the carets goes below them.
    fn show_carets(&self, ui: &mut Ui, mark: &Mark, before: &str, marked: &str) {
        let indent = self.width(ui, before);
        let count = (self.width(ui, &shorten(marked, CONTEXT)) / self.width(ui, "^")).round().max(1.0);
        let carets = "^".repeat(count as usize);
        let message = printable(&mark.label.message);
        let together = format!("{carets} {message}");
        let fits = GUTTER as f32 * self.width(ui, "^") + indent + self.width(ui, &together) <= ui.available_width();
        let mut job = self.gutter("");
        job.append(if fits { &together } else { &carets }, indent, self.format(mark.color));
        ui.label(job);
        if !fits && !message.is_empty() {
            let message = LayoutJob::single_section(shorten(&message, 4 * CONTEXT), self.format(mark.color));
            ui.add(egui::Label::new(message).wrap());
        }
    }

    /// Widths are measured and not counted, since the glyphs of other scripts have other widths.
    fn width(&self, ui: &Ui, code: &str) -> f32 {
        ui.painter().layout_no_wrap(displayable(code), self.font.clone(), self.palette.text).size().x
    }

    fn format(&self, color: Color32) -> TextFormat {
        TextFormat::simple(self.font.clone(), color)
    }

    fn gutter(&self, number: impl std::fmt::Display) -> LayoutJob {
        LayoutJob::single_section(format!("{number:>4} | "), self.format(self.palette.muted))
    }
}

fn displayable(code: &str) -> String {
    printable(code).replace('\t', "    ")
}
