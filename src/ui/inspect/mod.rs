//! The inspector: pick a pixel, choose what the picture shows, and see what each pass drew and cost.

mod loupe;
mod strip;
mod table;

use egui::{Margin, Rect, RichText, Sense, Ui, Vec2};

use super::icons::{self, Icon};
use super::keys::{self, Action};
use super::theme::{self, muted, named};
use super::{View, number};
use crate::compile::{Focus, Goal, Trace};
use crate::diagnostic::Place;
use crate::effect::Effect;
use crate::live::{Findings, Inspection};
use crate::render::Subject;

const MOST_ZOOM: f32 = 256.0;

#[derive(Default)]
pub struct Inspect {
    pub is_open: bool,
    pub inspection: Inspection,
    /// The window keeps these fresh.
    pub findings: Findings,
    pub(super) focus: Option<Focus>,
    /// A place for the editor to show.
    pub(super) destination: Option<Place>,
}

pub fn spell(value: f64) -> String {
    if value.is_finite() && value.fract() != 0.0 || value.is_finite() && value.abs() > 5e9 {
        number::brief(value)
    } else {
        value.to_string()
    }
}

impl Inspect {
    pub(super) fn trace(&self) -> Option<&Trace> {
        self.findings.readings.trace.as_ref().filter(|_| self.is_open)
    }

    /// Closing it leaves the picture as it is without it.
    pub(super) fn toggle(&mut self) {
        *self = Self { is_open: !self.is_open, ..Self::default() };
    }

    /// `None` goes back to the picture.
    pub(super) fn paint(&mut self, goal: Option<Goal>) {
        self.inspection.request.subject = if goal.is_some() { Subject::Painting } else { Subject::Picture };
        self.inspection.painting = goal;
    }

    fn user_values_into(&mut self, effect: &Effect, pass: Option<usize>) {
        (self.inspection.pass, self.focus) = (pass, None);
        let pass = self.inspection.pass_of(effect).and_then(|index| effect.all_passes().nth(index));
        self.destination =
            pass.filter(|_| self.inspection.request.pick.is_some()).map(|(_, pass)| pass.name.clone().written());
    }

    pub(super) fn show_panel(&mut self, ui: &mut Ui, view: &View) {
        let Some(effect) = view.parameter_store.effect().filter(|_| self.is_open) else { return };
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 8));
        egui::Panel::bottom("inspector").frame(frame).resizable(false).exact_size(strip::HEIGHT + 52.0).show(
            ui,
            |ui| {
                ui.horizontal(|ui| self.controls(ui));
                strip::show(ui, effect, view.thumbnails, self);
            },
        );
        table::show(ui.ctx(), effect, view.parameter_store.values(), self);
    }

    fn controls(&mut self, ui: &mut Ui) {
        if icons::button(ui, Icon::Close, "Close the inspector", &keys::tooltip(ui.ctx(), "Close", Action::Inspect))
            .clicked()
        {
            self.toggle();
        }
        let request = &mut self.inspection.request;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            (0..)
                .zip(["RGB", "R", "G", "B", "A"])
                .for_each(|(channel, name)| _ = ui.selectable_value(&mut request.channel, channel, name));
        });
        let exposure = number::drag(ui.ctx(), &mut request.exposure)
            .speed(0.05)
            .range(-24.0..=24.0)
            .fixed_decimals(1)
            .suffix(" EV");
        named(ui.add(exposure), "Exposure").on_hover_text("Exposure, in stops");
        if ui
            .button(format!("{:.1}×", request.zoom))
            .on_hover_text("Scroll to zoom, right-drag to pan, and click here to see it all")
            .clicked()
        {
            (request.zoom, request.center) = (1.0, [0.5; 2]);
        }
        ui.toggle_value(&mut request.marks_faults, "Faults")
            .on_hover_text("Mark NaN, infinite and out-of-range pixels");
        let (marks, is_painting) = (request.marks_faults, request.subject == Subject::Painting);
        let shows_rounds = is_painting && self.inspection.painting == Some(Goal::PaintRounds);
        if ui
            .selectable_label(shows_rounds, "Loop rounds")
            .on_hover_text("A heat map of each pixel's rounds, in the chosen pass")
            .clicked()
        {
            self.paint((!shows_rounds).then_some(Goal::PaintRounds));
        }
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        if let Some(failure) = &self.findings.failure {
            ui.label(muted(failure).color(theme::ERROR));
        } else if self.findings.is_building {
            ui.label(muted("building the probe…").color(theme::ACCENT));
        } else if let (true, Some(goal)) = (is_painting, &self.inspection.painting) {
            let name = if let Goal::Paint(variable) = goal { &variable.name } else { "rounds" };
            let range = self.findings.readings.survey.range.map(|range| range.map(|end| spell(end.into())));
            ui.label(
                RichText::new(range.map_or_else(
                    || format!("{name}: no finite value"),
                    |[low, high]| format!("{name}: from {low} to {high}"),
                ))
                .color(theme::ACCENT),
            );
        } else if marks {
            for (name, [r, g, b]) in [
                ("NaN", [255, 0, 255]),
                ("infinite", [0, 255, 255]),
                ("below 0", [90, 140, 255]),
                ("above 1", [255, 140, 26]),
            ] {
                ui.label(muted(name).color(egui::Color32::from_rgb(r, g, b)));
            }
        } else if self.inspection.request.pick.is_none() {
            ui.label(muted("Click the picture to pick a pixel."));
        }
    }

    /// Picks, zooms and pans. It takes the pointer from the effect.
    pub(super) fn follow_pointer(&mut self, ui: &Ui, picture: Rect, view: &View) {
        let response = ui
            .interact(picture, ui.scope_id().with("picking"), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(egui::CursorIcon::Crosshair);
        let (request, size) =
            (&mut self.inspection.request, Vec2::from(self.findings.readings.size.map(|side| side.max(1) as f32)));
        let (had_pick, mut center) = (request.pick.is_some(), Vec2::from(request.center));
        if let Some(position) = response.hover_pos().or(response.interact_pointer_pos()) {
            let offset = (position - picture.center()) / picture.size();
            let under = center + offset / request.zoom;
            if response.clicked() || response.dragged_by(egui::PointerButton::Primary) {
                let texel = (under * size).floor().clamp(Vec2::ZERO, size - Vec2::splat(1.0));
                request.pick = Some(((texel + Vec2::splat(0.5)) / size).into());
            } else {
                request.zoom = (request.zoom * (ui.input(|input| input.smooth_scroll_delta.y) / 200.0).exp())
                    .clamp(1.0, MOST_ZOOM);
                center = under - (offset + response.drag_delta() / picture.size()) / request.zoom;
            }
        }
        let edge = Vec2::splat(0.5 / request.zoom);
        let center = center.clamp(edge, Vec2::splat(1.0) - edge);
        if (center - Vec2::from(request.center)).length() > 1e-6 {
            request.center = center.into();
        }
        if let Some(effect) = view.parameter_store.effect().filter(|_| !had_pick && request.pick.is_some()) {
            self.user_values_into(effect, self.inspection.pass);
        }
    }

    pub(super) fn show_pick(&mut self, ui: &Ui, picture: Rect, view: &View) {
        if let Some(effect) = view.parameter_store.effect().filter(|_| self.is_open) {
            loupe::show(ui, picture, effect, self);
        }
    }
}
