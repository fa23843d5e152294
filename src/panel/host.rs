//! This module puts the widgets together into the panel that another program shows in its own egui.

use std::sync::Arc;

use egui::{Frame, Id, Layout, Response, Stroke, TextStyle, Ui, UiBuilder, Vec2};
use parking_lot::Mutex;

use super::excerpt::PlaceStyle;
use super::gesture::Gesture;
use super::notice::Notice;
use super::parameters::{ListInput, ParameterList};
use super::presets::Presets;
use super::style::{GAP, Palette, muted, text_scale};
use super::toolbar::{self, Toolbar};
use super::{number, problems};
use crate::api::LiveEffect;
use crate::diagnostic::Severity;
use crate::effect::BACKDROP;
use crate::params::{Edit, ParameterStore};

/// In a wider space, labels would be too far from their controls.
const WIDEST: f32 = 520.0;
/// The icons need a line at least this high.
const LOWEST_ROW: f32 = 20.0;

/// Shows an effect's problems, presets and parameters, and applies what the user does there. The response counts as
/// [changed](egui::Response::changed) in a frame in which the user edited anything.
///
/// The panel takes its colours and fonts from `ui`, and fills its width. It is as high as its contents, so put it in a
/// scroll area. It reads no keys outside its own fields. Several effects can be shown in one `ui`.
///
/// ```no_run
/// # fn frame(ui: &mut egui::Ui, effect: &mut shaderlive::LiveEffect) {
/// egui::Panel::right("effect").show(ui, |ui| {
///     egui::ScrollArea::vertical().show(ui, |ui| shaderlive::panel::show(ui, effect));
/// });
/// # }
/// ```
pub fn show(ui: &mut Ui, effect: &mut LiveEffect) -> Response {
    effect.update();
    let id = ui.scope_id().with(("shaderlive", effect.id()));
    let panel = HostPanel::load(ui, id);
    let mut panel = panel.lock();

    let mut edits = Vec::new();
    let scope = UiBuilder::new().scope_id(id).layout(Layout::top_down(egui::Align::Min));
    let contents = |ui: &mut Ui| {
        adapt_style(ui);
        panel.contents(ui, effect, &mut edits);
    };
    let mut response = ui.scope_builder(scope, contents).response;
    if !edits.is_empty() {
        response.mark_changed();
        ui.request_repaint();
    }
    let end_of_gesture = panel.gesture.follow(ui, edits.iter());
    for edit in edits.into_iter().chain(end_of_gesture) {
        match effect.edit(edit) {
            Ok(None) => {}
            Ok(Some(text)) => panel.notice = Some(Notice::success(text)),
            Err(problem) => panel.notice = Some(Notice::failure(problem.summary())),
        }
    }
    if let Some(message) = number::take_parse_error(ui.ctx()) {
        panel.notice = Some(Notice::failure(message));
        ui.request_repaint();
    }
    response
}

/// Sets the spacing that the rows are laid out for, at the size of the host's fonts. Only the panel's own `ui` changes.
fn adapt_style(ui: &mut Ui) {
    let text_height = ui.text_style_height(&TextStyle::Button);
    let body_size = TextStyle::Body.resolve(ui.style()).size;
    ui.set_max_width(ui.available_width().min(WIDEST * text_scale(ui)));
    let style = ui.style_mut();
    let spacing = &mut style.spacing;
    let row = (text_height + 2.0 * spacing.button_padding.y).max(spacing.interact_size.y).max(LOWEST_ROW);
    spacing.interact_size = Vec2::splat(row.ceil());
    spacing.item_spacing = Vec2::splat(GAP);
    style.wrap_mode = None;
    // egui's own small and weak text is hard to read in the sentences, buttons and icons that use it here.
    style.visuals.weak_text_alpha = style.visuals.weak_text_alpha.max(0.85);
    if let Some(small) = style.text_styles.get_mut(&TextStyle::Small) {
        small.size = small.size.max(0.9 * body_size);
    }
}

/// egui keeps this between frames, for each effect.
#[derive(Default)]
struct HostPanel {
    presets: Presets,
    toolbar: Toolbar,
    parameters: ParameterList,
    gesture: Gesture,
    notice: Option<Notice>,
}

impl HostPanel {
    fn load(ui: &Ui, id: Id) -> Arc<Mutex<Self>> {
        ui.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<Self>>>(id).clone())
    }

    /// Each part has a scope of its own, so that a control keeps its id, and its drag, when a part above it changes.
    fn contents(&mut self, ui: &mut Ui, effect: &LiveEffect, edits: &mut Vec<Edit>) {
        let store = effect.parameter_store();
        if effect.diagnostics().next().is_some() {
            part(ui, "problems", |ui| show_problems(ui, effect));
        }
        let Some(loaded) = store.effect() else {
            if effect.diagnostics().next().is_none() {
                ui.label(muted("Compiling…"));
                // A host that draws only on demand must still get to see the first build.
                ui.request_repaint_after_secs(0.1);
            }
            return;
        };
        // An embedded effect has no files that presets or defaults could be written to.
        let has_files = !store.options.embedded;
        if has_files || !store.presets().is_empty() {
            part(ui, "presets", |ui| self.show_presets(ui, store, edits));
        }
        part(ui, "toolbar", |ui| self.toolbar.show(ui, store, |_, description| description.to_owned(), edits));
        part(ui, "parameters", |ui| {
            let input = ListInput {
                effect: loaded,
                values: store.values(),
                search: &self.toolbar.search,
                thumbnails: None,
                assets: effect.session().program().map(|program| &program.assets),
                is_set_by_host: &|name| is_set_by_host(effect, name),
            };
            edits.extend(self.parameters.show(ui, &input).edits);
        });
        if has_files {
            part(ui, "defaults", |ui| toolbar::write_buttons(ui, store, edits));
        }
        self.show_notice(ui);
    }

    fn show_presets(&mut self, ui: &mut Ui, store: &ParameterStore, edits: &mut Vec<Edit>) {
        if !store.options.embedded {
            self.presets.header(ui, store, edits);
        }
        self.presets.buttons(ui, store, |ui, preset| preset.show_plain(ui), edits);
        self.presets.name_prompt(ui, store, edits);
        ui.separator();
    }

    /// The notice floats over the bottom of the panel's visible part, so it is in sight and moves no control.
    fn show_notice(&mut self, ui: &Ui) {
        self.notice.take_if(|notice| notice.has_expired(ui.ctx()));
        let Some(notice) = &self.notice else { return };
        let visible = ui.min_rect().intersect(ui.clip_rect());
        let palette = Palette::of(ui);
        let color = if notice.is_failure { palette.error } else { palette.strong };
        let area = egui::Area::new(ui.scope_id().with(("notice", &notice.text))).order(egui::Order::Tooltip);
        area.interactable(false).pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(visible.center_bottom()).show(
            ui.ctx(),
            |ui| {
                Frame::popup(ui.style()).show(ui, |ui| {
                    ui.set_max_width((visible.width() - 16.0).max(100.0));
                    ui.colored_label(color, &notice.text);
                });
            },
        );
    }
}

fn part(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.scope_builder(UiBuilder::new().scope_id(ui.scope_id().with(name)), contents);
}

fn show_problems(ui: &mut Ui, effect: &LiveEffect) {
    let Some(worst) = effect.diagnostics().map(|problem| problem.severity).min() else { return };
    let palette = Palette::of(ui);
    let edge = Stroke::new(1.0, palette.for_severity(worst).gamma_multiply(0.7));
    Frame::new().fill(palette.sunken).stroke(edge).corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        problems::show(ui, effect.diagnostics(), PlaceStyle::Text);
        if worst == Severity::Error && effect.parameter_store().effect().is_some() {
            ui.label(muted("The last good version is still running."));
        }
    });
}

fn is_set_by_host(effect: &LiveEffect, name: &str) -> bool {
    let host = effect.host_inputs();
    host.textures.contains_key(name)
        || name == BACKDROP && host.color().is_some()
        || name.starts_with("camera.") && host.camera.is_some()
}
