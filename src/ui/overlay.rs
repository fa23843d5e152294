//! Errors and warnings, over the last good picture.

mod excerpt;

use std::path::Path;

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, Context, FontId, Layout, Rect, RichText, Ui, vec2};
use indexmap::IndexMap;

use super::icons::{self, Icon};
use super::theme::{self, head};
use super::{Command, View};
use crate::diagnostic::{Diagnostic, Severity, printable};
use excerpt::Mark;

const MARGIN: f32 = 14.0;
const WIDEST: f32 = 780.0;

#[derive(Default)]
pub struct Overlay {
    /// These stay hidden until they change.
    dismissed: Vec<Diagnostic>,
}

pub fn color_of(severity: Severity) -> Color32 {
    if severity == Severity::Error { theme::ERROR } else { theme::WARNING }
}

impl Overlay {
    pub fn is_showing(&self, problems: &[Diagnostic]) -> bool {
        !problems.is_empty() && problems != self.dismissed
    }

    pub fn dismiss(&mut self, problems: &[Diagnostic]) {
        self.dismissed = problems.to_vec();
    }

    pub fn reveal(&mut self) {
        self.dismissed.clear();
    }

    pub fn show(&mut self, ctx: &Context, picture: Rect, view: &View, commands: &mut Vec<Command>) {
        if !self.is_showing(view.problems) {
            self.dismissed.retain(|_| !view.problems.is_empty());
            return;
        }
        self.reveal();
        let worst = view.problems.iter().map(|problem| problem.severity).min().unwrap_or(Severity::Error);
        let area =
            egui::Area::new(egui::Id::unique("problems")).fixed_pos(picture.min + vec2(MARGIN, MARGIN)).fade_in(false);
        area.show(ctx, |ui| {
            theme::card(color_of(worst).gamma_multiply(0.7)).show(ui, |ui| {
                ui.set_width((picture.width() - 4.0 * MARGIN).clamp(120.0, WIDEST));
                let height = (picture.height() * 0.6).max(150.0);
                egui::ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .auto_shrink([false, true])
                    .show(ui, |ui| {
                        for (index, problem) in view.problems.iter().enumerate() {
                            if index > 0 {
                                ui.separator();
                            }
                            ui.push_id(index, |ui| show_problem(ui, problem, commands));
                        }
                    });
                ui.horizontal(|ui| {
                    let stale = worst == Severity::Error && view.parameter_store.effect().is_some();
                    ui.label(theme::muted(if stale {
                        "The last good version is still running. Click a line to open it."
                    } else {
                        "Click a line to open it in your editor."
                    }));
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        if icons::button(ui, Icon::Close, "Hide the problems", "Hide until they change  ( Escape )")
                            .clicked()
                        {
                            self.dismiss(view.problems);
                        }
                    });
                });
            });
        });
    }
}

fn show_problem(ui: &mut Ui, problem: &Diagnostic, commands: &mut Vec<Command>) {
    let color = color_of(problem.severity);
    let mut title = LayoutJob::default();
    title.append(problem.severity.word(), 0.0, TextFormat::simple(FontId::proportional(15.0), color));
    title.append(
        &head(&printable(&problem.message), 600),
        8.0,
        TextFormat::simple(FontId::proportional(15.0), Color32::WHITE),
    );
    ui.label(title);
    let mut files: IndexMap<&Path, Vec<Mark>> = IndexMap::new();
    for (index, label) in problem.labels().iter().enumerate() {
        let is_first = index == 0;
        let mark = Mark { label, color: if is_first { color } else { theme::ACCENT }, has_context: is_first };
        files.entry(&label.place.file.path).or_default().push(mark);
    }
    for mut marks in files.into_values() {
        let place = &marks[0].label.place;
        if ui.link(RichText::new(place.to_string()).small()).clicked() {
            commands.push(Command::OpenInEditor(place.clone()));
        }
        marks.retain(|mark| !mark.label.place.file.text.is_empty());
        if !marks.is_empty() {
            commands.extend(ui.scope(|ui| excerpt::show(ui, marks)).inner.map(Command::OpenInEditor));
        }
    }
    for note in &problem.notes {
        ui.label(RichText::new(head(&printable(note), 600)).color(theme::MUTED));
    }
}
