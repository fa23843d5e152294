//! This module shows errors and warnings: each one's message, the lines that it points at, and its notes.

use std::path::Path;

use egui::text::{LayoutJob, TextFormat};
use egui::{FontId, RichText, Ui};
use indexmap::IndexMap;

use super::excerpt::{self, Mark, PlaceStyle};
use super::style::{Palette, muted, shorten, text_scale};
use crate::diagnostic::{Diagnostic, Place, printable};

const LONGEST_MESSAGE: usize = 600;

/// Returns the place that was clicked.
pub fn show<'a>(ui: &mut Ui, problems: impl IntoIterator<Item = &'a Diagnostic>, style: PlaceStyle) -> Option<Place> {
    let mut clicked = None;
    for (index, problem) in problems.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        clicked = ui.push_id(index, |ui| show_problem(ui, problem, style)).inner.or(clicked);
    }
    clicked
}

fn show_problem(ui: &mut Ui, problem: &Diagnostic, style: PlaceStyle) -> Option<Place> {
    let palette = Palette::of(ui);
    let color = palette.for_severity(problem.severity);
    let font = FontId::proportional(15.0 * text_scale(ui));
    let mut title = LayoutJob::default();
    title.append(problem.severity.word(), 0.0, TextFormat::simple(font.clone(), color));
    title.append(
        &shorten(&printable(&problem.message), LONGEST_MESSAGE),
        8.0,
        TextFormat::simple(font, palette.strong),
    );
    ui.label(title);

    let mut marks_by_file: IndexMap<&Path, Vec<Mark>> = IndexMap::new();
    for (index, label) in problem.labels().iter().enumerate() {
        let is_primary = index == 0;
        let mark = Mark { label, color: if is_primary { color } else { palette.accent }, has_context: is_primary };
        marks_by_file.entry(&label.place.file.path).or_default().push(mark);
    }
    let mut clicked = None;
    for mut marks in marks_by_file.into_values() {
        let place = &marks[0].label.place;
        let response = match style {
            PlaceStyle::Link => ui.link(RichText::new(place.to_string()).small()),
            PlaceStyle::Text => ui.label(muted(place.to_string())),
        };
        if style == PlaceStyle::Link && response.clicked() {
            clicked = Some(place.clone());
        }
        marks.retain(|mark| !mark.label.place.file.text.is_empty());
        if !marks.is_empty() {
            clicked = ui.scope(|ui| excerpt::show(ui, marks, style)).inner.or(clicked);
        }
    }
    for note in &problem.notes {
        ui.label(RichText::new(shorten(&printable(note), LONGEST_MESSAGE)).weak());
    }
    clicked
}
