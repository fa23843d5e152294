//! The lines of one file that a problem points at, each quoted once and in order, with carets under them.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, Sense, Ui, UiBuilder};

use crate::diagnostic::{Label, Place, printable};
use crate::ui::theme::{self, head};

/// Characters quoted before a problem. A row has room for four times as many.
const CONTEXT: usize = 56;

pub struct Mark<'a> {
    pub label: &'a Label,
    pub color: Color32,
    /// Whether the line before it is quoted too, since a missing `;` is only noticed on the next line.
    pub has_context: bool,
}

/// A line, or the part of a long one that holds these marks.
struct Row<'a> {
    line: usize,
    quoted: Range<usize>,
    marks: Vec<Mark<'a>>,
}

impl Row<'_> {
    fn holds(&self, place: &Place) -> bool {
        // A file that was read twice may have been saved in between.
        let is_same_text = self.marks[0].label.place.file.text == place.file.text;
        is_same_text && self.line == place.line() && place.range.start <= self.quoted.end
    }
}

/// All of `marks` are in one file. Returns the place whose line was clicked.
pub fn show(ui: &mut Ui, mut marks: Vec<Mark>) -> Option<Place> {
    marks.sort_by_key(|mark| mark.label.place.range.start);
    let mut rows: Vec<Row> = Vec::new();
    for mark in marks {
        let place = &mark.label.place;
        match rows.last_mut() {
            Some(row) if row.holds(place) => row.marks.push(mark),
            _ => rows.push(Row { line: place.line(), quoted: quoted_around(place), marks: vec![mark] }),
        }
    }
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let mut clicked = None;
    let mut last_line = None;
    for row in &rows {
        let place = &row.marks[0].label.place;
        let scope = UiBuilder::new().id_salt((&place.file.path, row.quoted.start)).sense(Sense::click());
        let response = ui.scope_builder(scope, |ui| show_row(ui, row, last_line)).response;
        if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            clicked = Some(place.clone());
        }
        last_line = Some(row.line);
    }
    clicked
}

fn quoted_around(place: &Place) -> Range<usize> {
    let text = &place.file.text;
    let line = place.file.line_range(place.line()).unwrap_or_default();
    let before = &text[line.start..place.range.start.min(line.end)];
    let start = line.start + before.char_indices().rev().nth(CONTEXT).map_or(0, |(cut, _)| cut);
    let end = text[start..line.end].char_indices().nth(4 * CONTEXT).map_or(line.end, |(cut, _)| start + cut);
    start..end
}

/// `last_line` is the one that was quoted just above.
fn show_row(ui: &mut Ui, row: &Row, last_line: Option<usize>) {
    let file = &row.marks[0].label.place.file;
    let wants_context = row.marks.iter().any(|mark| mark.has_context) && last_line < Some(row.line - 1);
    let context = file.line_range(row.line - 1).map(|range| &file.text[range]);
    let context = context.filter(|text| wants_context && !text.trim().is_empty());
    if last_line.is_some_and(|last| last + 1 + usize::from(context.is_some()) < row.line) {
        ui.label(gutter("…"));
    }
    if let Some(context) = context {
        let mut job = gutter(row.line - 1);
        job.append(&shown(&head(context, 3 * CONTEXT)), 0.0, format(theme::MUTED));
        ui.label(job);
    }

    let line = file.line_range(row.line).unwrap_or_default();
    let lead = if row.quoted.start > line.start { "…" } else { "" };
    let marked = |mark: &Mark| {
        let Range { start, end } = mark.label.place.range;
        start.min(row.quoted.end)..end.min(row.quoted.end)
    };
    let mut job = gutter(row.line);
    job.append(lead, 0.0, format(theme::TEXT));
    let mut written = row.quoted.start;
    for mark in &row.marks {
        let Range { start, end } = marked(mark);
        let highlight = TextFormat { background: mark.color.gamma_multiply(0.2), ..format(Color32::WHITE) };
        job.append(&shown(&file.text[written..start.max(written)]), 0.0, format(theme::TEXT));
        job.append(&shown(&file.text[start.max(written)..end.max(written)]), 0.0, highlight);
        written = written.max(end);
    }
    job.append(&shown(&file.text[written..row.quoted.end]), 0.0, format(theme::TEXT));
    job.append(if row.quoted.end < line.end { "…" } else { "" }, 0.0, format(theme::TEXT));
    ui.label(job);

    for mark in &row.marks {
        // Widths are measured rather than counted, since glyphs of other scripts have other widths.
        let width = |text: &str| ui.painter().layout_no_wrap(shown(text), font(), mark.color).size().x;
        let range = marked(mark);
        let indent = width(&format!("{lead}{}", &file.text[row.quoted.start..range.start]));
        let carets = (width(&head(&file.text[range], CONTEXT)) / width("^")).round().max(1.0);
        let pointer = format!("{} {}", "^".repeat(carets as usize), printable(&mark.label.message));
        let mut job = gutter("");
        job.append(&pointer, indent, format(mark.color));
        ui.label(job);
    }
}

fn font() -> FontId {
    FontId::monospace(13.0)
}

fn format(color: Color32) -> TextFormat {
    TextFormat::simple(font(), color)
}

fn gutter(number: impl std::fmt::Display) -> LayoutJob {
    LayoutJob::single_section(format!("{number:>4} | "), format(theme::MUTED))
}

fn shown(code: &str) -> String {
    printable(code).replace('\t', "    ")
}
