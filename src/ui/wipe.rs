//! This module shows the wipe over the picture: a divider to drag, and a label for each side.

use egui::{Align, Color32, CursorIcon, Label, Layout, Margin, Rect, Role, Sense, Shape, Stroke, Ui, UiBuilder};
use egui::{WidgetInfo, pos2, vec2};

use super::theme;
use super::view::View;
use crate::files::disk;
use crate::live::Compared;
use crate::panel::controls;
use crate::panel::icons::{self, Icon};
use crate::panel::style::{muted, named, shorten};

const MARGIN: f32 = 8.0;
/// The labels of a narrower picture reach out into the bars beside it.
const LABELS_WIDTH: f32 = 380.0;
const KNOB_RADIUS: f32 = 12.0;

pub struct Wipe {
    pub is_open: bool,
    /// This says why the left side has no picture of its own.
    pub notice: Option<String>,
    /// There is no subject until the wipe is first opened.
    subject: Option<Compared>,
    /// The divider lies this share of the picture's width from the left.
    position: f32,
}

impl Default for Wipe {
    fn default() -> Self {
        Self { is_open: false, notice: None, subject: None, position: 0.5 }
    }
}

impl Wipe {
    /// Returns what is to be shown on the left.
    pub fn subject(&self) -> Option<&Compared> {
        self.subject.as_ref().filter(|_| self.is_open)
    }

    /// Returns how many of a picture's columns lie left of the divider.
    pub fn columns_of(&self, width: u32) -> u32 {
        (self.position * width as f32).round() as u32
    }

    pub fn toggle(&mut self, view: &View) {
        self.is_open = !self.is_open;
        self.subject.get_or_insert(if has_backdrop(view) { Compared::Backdrop } else { Compared::LastVersion });
    }

    /// The `picture` lies within the `area` that the panels leave.
    pub fn show(&mut self, ui: &mut Ui, area: Rect, picture: Rect, view: &View) {
        let Some(mut subject) = self.subject().cloned() else { return };
        self.divider(ui, picture);
        let wider = picture.expand2(vec2((LABELS_WIDTH - picture.width()).max(0.0) / 2.0, 0.0));
        let (left, right) = wider.intersect(area).shrink(MARGIN).split_left_right_at_fraction(0.55);
        card(ui, left, Align::Min, |ui| {
            ui.horizontal(|ui| {
                subject_list(ui, &mut subject, view);
                if icons::button(ui, Icon::Close, "Close the wipe", "Close the wipe  ( W )").clicked() {
                    self.is_open = false;
                }
            });
            if let Some(notice) = &self.notice {
                ui.add(Label::new(muted(notice).color(theme::WARNING)).wrap());
            }
        });
        card(ui, right, Align::Max, |ui| {
            ui.horizontal(|ui| ui.add(Label::new(own_title(&subject, view)).truncate()));
        });
        self.subject = Some(subject);
    }

    fn divider(&mut self, ui: &Ui, picture: Rect) {
        let x_at = |position| egui::lerp(picture.x_range(), position);
        let grip = Rect::from_center_size(pos2(x_at(self.position), picture.center().y), vec2(0.0, picture.height()));
        let response = ui.interact(grip.expand2(vec2(KNOB_RADIUS, 0.0)), ui.scope_id().with("wipe"), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Wipe"));
        let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            self.position = egui::remap_clamp(pointer.x, picture.x_range(), 0.0..=1.0);
        }
        let color = if response.hovered() || response.dragged() { theme::ACCENT } else { Color32::WHITE };
        let center = pos2(x_at(self.position), picture.center().y);
        let painter = ui.painter();
        painter.vline(center.x, picture.y_range(), Stroke::new(3.0, Color32::from_black_alpha(110)));
        painter.vline(center.x, picture.y_range(), Stroke::new(1.0, color));
        painter.circle(center, KNOB_RADIUS, theme::SUNKEN, Stroke::new(1.5, color));
        for side in [-1.0, 1.0] {
            let corners = [(2.5, -4.0), (7.5, 0.0), (2.5, 4.0)].map(|(x, y)| center + side * vec2(x, y));
            painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        }
    }
}

/// Shows `contents` in a top corner of `room`.
fn card(ui: &mut Ui, room: Rect, side: Align, contents: impl FnOnce(&mut Ui)) {
    let builder = UiBuilder::new().id_salt(("wipe label", side)).max_rect(room).layout(Layout::top_down(side));
    theme::card(theme::LINE).inner_margin(Margin::symmetric(8, 4)).show(&mut ui.new_child(builder), contents);
}

fn has_backdrop(view: &View) -> bool {
    view.parameter_store.effect().is_some_and(|effect| effect.backdrop.is_some())
}

fn subject_list(ui: &mut Ui, subject: &mut Compared, view: &View) {
    let backdrop = has_backdrop(view).then_some(Compared::Backdrop);
    let presets = view.parameter_store.presets().iter().cloned().map(Some);
    let offered = backdrop.into_iter().chain([Compared::LastVersion]);
    let offered = offered.chain([None].into_iter().chain(presets).map(Compared::Preset));
    let list = controls::drop_down(ui, "compared").width(130.0).selected_text(title(subject)).show_ui(ui, |ui| {
        for other in offered {
            let title = title(&other);
            ui.selectable_value(subject, other, title);
        }
    });
    named(list.response, "Compare with");
}

fn title(subject: &Compared) -> String {
    match subject {
        Compared::Backdrop => "Backdrop".into(),
        Compared::LastVersion => "Last version".into(),
        Compared::Preset(None) => "Defaults".into(),
        Compared::Preset(Some(path)) => shorten(&disk::stem(path), 40),
    }
}

/// Names the effect's own side by what sets it apart from the other.
fn own_title(other: &Compared, view: &View) -> String {
    let store = view.parameter_store;
    match other {
        Compared::Backdrop => disk::stem(view.path).to_string(),
        Compared::LastVersion => "This version".into(),
        Compared::Preset(_) => {
            let preset = title(&Compared::Preset(store.current_preset().map(Into::into)));
            if store.is_modified() { format!("{preset}, changed") } else { preset }
        }
    }
}
