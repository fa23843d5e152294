//! Errors and warnings, over the last good picture.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, Context, FontId, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::icons::{self, Icon};
use super::theme::{self, head};
use super::{Command, View};
use crate::diagnostic::{Diagnostic, Label, Place, Severity, printable};

const MARGIN: f32 = 14.0;
const WIDEST: f32 = 780.0;
/// Characters quoted on each side of a problem, and of the problem itself.
const CONTEXT: usize = 56;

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
                    let stale = worst == Severity::Error && view.tuning.effect().is_some();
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
    for (index, label) in problem.labels().iter().enumerate() {
        let place = &label.place;
        let mut clicked = false;
        if index == 0 || place.file.path != problem.place().file.path {
            clicked |= ui.link(RichText::new(place.to_string()).small()).clicked();
        }
        if !place.file.text.is_empty() {
            let lines = ui.scope_builder(UiBuilder::new().id_salt(index).sense(Sense::click()), |ui| {
                quote(ui, label, if index == 0 { color } else { theme::ACCENT }, index == 0);
            });
            clicked |= lines.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked();
        }
        commands.extend(clicked.then(|| Command::OpenInEditor(place.clone())));
    }
    for note in &problem.notes {
        ui.label(RichText::new(head(&printable(note), 600)).color(theme::MUTED));
    }
}

/// The line of a label with carets under its place, and for context the line before: a missing `;` is
/// only noticed on the next line.
fn quote(ui: &mut Ui, Label { place, message }: &Label, color: Color32, with_context: bool) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let font = FontId::monospace(13.0);
    let format = |color| TextFormat::simple(font.clone(), color);
    let gutter = |number: &dyn std::fmt::Display| format!("{number:>4} | ");
    let previous = place.file.line_range(place.line() - 1).map(|range| &place.file.text[range]);
    if let Some(previous) = previous.filter(|text| with_context && !text.trim().is_empty()) {
        ui.label(LayoutJob::single_section(
            gutter(&(place.line() - 1)) + &shown(&head(previous, 3 * CONTEXT)),
            format(theme::MUTED),
        ));
    }
    let [before, marked, after] = split_line(place);
    let mut line = LayoutJob::single_section(gutter(&place.line()), format(theme::MUTED));
    line.append(&before, 0.0, format(theme::TEXT));
    line.append(&marked, 0.0, TextFormat { background: color.gamma_multiply(0.2), ..format(Color32::WHITE) });
    line.append(&after, 0.0, format(theme::TEXT));
    ui.label(line);

    // Measured rather than counted, since glyphs of other scripts have other widths.
    let width = |text: &str| ui.painter().layout_no_wrap(text.to_owned(), font.clone(), color).size().x;
    let carets = "^".repeat((width(&marked) / width("^")).round().max(1.0) as usize);
    let mut pointer = LayoutJob::single_section(gutter(&""), format(theme::MUTED));
    pointer.append(&format!("{carets} {}", printable(message)), width(&before), format(color));
    ui.label(pointer);
}

fn split_line(place: &Place) -> [String; 3] {
    let (text, line) = (&place.file.text, place.file.line_range(place.line()).unwrap_or_default());
    let (start, end) = (place.range.start.min(line.end), place.range.end.min(line.end));
    let before = &text[line.start..start];
    let before = match before.char_indices().rev().nth(CONTEXT) {
        Some((cut, _)) => format!("…{}", &before[cut..]),
        None => before.to_owned(),
    };
    [before, head(&text[start..end], CONTEXT), head(&text[end..line.end], 2 * CONTEXT)].map(|part| shown(&part))
}

fn shown(code: &str) -> String {
    printable(code).replace('\t', "    ")
}
