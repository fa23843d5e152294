//! This module shows errors and warnings over the last good picture.

use egui::{Area, Context, Id, Rect, ScrollArea, Ui, vec2};

use super::command::Command;
use super::theme;
use super::view::View;
use crate::diagnostic::{Diagnostic, Severity};
use crate::panel::excerpt::PlaceStyle;
use crate::panel::icons::{self, Icon};
use crate::panel::problems;
use crate::panel::style::{Palette, muted};

const MARGIN: f32 = 14.0;
const WIDEST: f32 = 780.0;

#[derive(Default)]
pub struct Overlay {
    /// These problems stay hidden until they change.
    dismissed: Vec<Diagnostic>,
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
        if view.problems == self.dismissed {
            return;
        }
        self.reveal();
        let Some(worst) = view.problems.iter().map(|problem| problem.severity).min() else { return };
        let area = Area::new(Id::unique("problems")).fixed_pos(picture.min + vec2(MARGIN, MARGIN)).fade_in(false);
        area.show(ctx, |ui| {
            theme::card(Palette::of(ui).for_severity(worst).gamma_multiply(0.7)).show(ui, |ui| {
                ui.set_width((picture.width() - 4.0 * MARGIN).clamp(120.0, WIDEST));
                let height = (picture.height() * 0.6).max(150.0);
                let list =
                    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]);
                let clicked = list.show(ui, |ui| problems::show(ui, view.problems, PlaceStyle::Link)).inner;
                commands.extend(clicked.map(Command::OpenInEditor));
                ui.horizontal(|ui| self.footer(ui, worst, view));
            });
        });
    }

    fn footer(&mut self, ui: &mut Ui, worst: Severity, view: &View) {
        let is_stale = worst == Severity::Error && view.parameter_store.effect().is_some();
        let hint = if is_stale {
            "The last good version is still running. Click a line to open it."
        } else {
            "Click a line to open it in your editor."
        };
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if icons::button(ui, Icon::Close, "Hide the problems", "Hide until they change  ( Escape )").clicked() {
                self.dismiss(view.problems);
            }
            ui.vertical(|ui| ui.add(egui::Label::new(muted(hint)).wrap()));
        });
    }
}
