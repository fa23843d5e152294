//! The list of parameters: folding groups, one labelled row each, and search.

use std::sync::Arc;

use egui::{Align, Label, Layout, Rect, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use indexmap::IndexMap;

use super::icons::{self, Icon};
use super::theme::{self, ROW, muted};
use super::{Command, controls};
use crate::effect::{Effect, Fill, Parameter};
use crate::params::{Edit, Values};

const INDENT: f32 = 10.0;
/// A struct or an array with more rows than this starts folded.
const LONG_GROUP: usize = 24;

/// Parameters by their index. Those outside any inner group come first, so none seems to belong to one.
#[derive(Default)]
struct Group {
    own: Vec<usize>,
    inner: IndexMap<Arc<str>, Group>,
    all: Vec<usize>,
}

impl Group {
    fn of(effect: &Effect, search: &str) -> Self {
        let words: Vec<String> = search.split_whitespace().map(str::to_lowercase).collect();
        let matches = |parameter: &Parameter| {
            let text =
                format!("{} {} {}", parameter.name, parameter.groups.join(" "), parameter.tooltip).to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        let mut root = Self::default();
        for (index, parameter) in
            effect.parameters.values().enumerate().filter(|(_, parameter)| !parameter.hidden && matches(parameter))
        {
            let mut group = &mut root;
            group.all.push(index);
            for title in &parameter.groups {
                group = group.inner.entry(title.clone()).or_default();
                group.all.push(index);
            }
            group.own.push(index);
        }
        root
    }
}

#[derive(Default)]
pub struct List {
    /// With the effect and the search that it was made for.
    tree: Option<(Arc<Effect>, String, Group)>,
}

impl List {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        effect: &Arc<Effect>,
        values: &Values,
        search: &str,
        commands: &mut Vec<Command>,
    ) {
        self.tree.take_if(|(made_for, searched, _)| !Arc::ptr_eq(made_for, effect) || searched != search);
        let (.., root) =
            self.tree.get_or_insert_with(|| (effect.clone(), search.to_owned(), Group::of(effect, search)));
        let searching = !search.trim().is_empty();
        if root.all.is_empty() {
            ui.label(muted(if searching {
                "No parameter matches."
            } else {
                "No parameters yet. Add a member to a uniform, and it appears here."
            }));
        }
        let id = ui.scope_id();
        Rows { effect, values, searching, commands }.group(ui, root, id, 0.0);
        if !searching {
            filled_by_host(ui, effect);
        }
    }
}

struct Rows<'a> {
    effect: &'a Effect,
    values: &'a Values,
    searching: bool,
    commands: &'a mut Vec<Command>,
}

impl Rows<'_> {
    fn is_changed(&self, parameter: &Parameter) -> bool {
        self.values.of(parameter) != parameter.default
    }

    fn group(&mut self, ui: &mut Ui, group: &Group, id: egui::Id, indent: f32) {
        group.own.iter().for_each(|&index| self.row(ui, &self.effect.parameters[index], indent));
        for (title, inner) in &group.inner {
            let id = id.with(title);
            let changed = || inner.all.iter().any(|&index| self.is_changed(&self.effect.parameters[index]));
            if heading(ui, id, title, indent, self.searching.then_some(true), inner.all.len() <= LONG_GROUP, changed) {
                self.group(ui, inner, id, indent + INDENT);
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, parameter: &Parameter, indent: f32) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), controls::height(parameter)));
        if !ui.is_rect_visible(rect) {
            return;
        }
        let changed = self.is_changed(parameter);
        let split = rect.left() + (rect.width() * 0.36).round();
        let mut cell = |name: &str, left: f32, right: f32, layout| {
            let id = egui::Id::unique((name, &parameter.name));
            ui.new_child(
                UiBuilder::new()
                    .scope_id(id)
                    .max_rect(Rect::from_x_y_ranges(left..=right, rect.y_range()))
                    .layout(layout),
            )
        };
        let mut label = cell("label", rect.left() + indent.max(INDENT), split - 4.0, Layout::top_down(Align::Min));
        let mut control = cell("control", split, rect.right() - ROW - 2.0, Layout::top_down(Align::Min));
        let mut reset = cell("reset", rect.right() - ROW, rect.right(), Layout::top_down(Align::Min));

        let text = RichText::new(&parameter.label).color(if changed { theme::CHANGED } else { theme::TEXT });
        label.horizontal(|ui| {
            ui.add(Label::new(text).truncate().show_tooltip_when_elided(false)).on_hover_ui(|ui| tooltip(ui, parameter))
        });
        let mut components = self.values.of(parameter).to_vec();
        controls::show(&mut control, parameter, self.values, &mut components);
        if components != self.values.of(parameter) {
            self.commands.push(Command::Edit(Edit::Set(parameter.name.clone(), components)));
        }
        if changed {
            let tooltip = format!("Reset to {}", parameter.to_arguments(&parameter.default));
            if icons::button(&mut reset, Icon::Reset, &format!("Reset {}", parameter.name), &tooltip).clicked() {
                self.commands.push(Command::Edit(Edit::Reset(parameter.name.clone())));
            }
        }
    }
}

fn tooltip(ui: &mut Ui, parameter: &Parameter) {
    ui.set_max_width(300.0);
    if !parameter.tooltip.is_empty() {
        ui.label(theme::head(&parameter.tooltip, 1000));
    }
    ui.label(muted(format!(
        "{}: {}, default {}",
        parameter.name,
        parameter.shape,
        parameter.to_arguments(&parameter.default)
    )));
}

/// The title of a folding group. Returns whether the group is open.
fn heading(
    ui: &mut Ui,
    id: egui::Id,
    title: &str,
    indent: f32,
    forced: Option<bool>,
    starts_open: bool,
    changed: impl Fn() -> bool,
) -> bool {
    let mut open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open);
    let is_outermost = indent == 0.0;
    let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), if is_outermost { ROW + 6.0 } else { ROW }));
    rect.set_top(rect.bottom() - ROW);
    if ui.is_rect_visible(rect) {
        let response = ui.interact(rect, id, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
        if response.clicked() {
            open = !open;
            ui.data_mut(|data| data.insert_temp(id, open));
        }
        let (open, painter) = (forced.unwrap_or(open), ui.painter_at(rect));
        if is_outermost || response.hovered() {
            painter.rect_filled(rect, 4, theme::CONTROL.gamma_multiply(if response.hovered() { 1.0 } else { 0.55 }));
        }
        let at = |x: f32| pos2(rect.left() + indent + x, rect.center().y);
        icons::paint(&painter, if open { Icon::Unfolded } else { Icon::Folded }, at(14.0), theme::MUTED);
        painter.text(
            at(26.0),
            egui::Align2::LEFT_CENTER,
            theme::head(title, 60),
            egui::TextStyle::Body.resolve(ui.style()),
            egui::Color32::WHITE,
        );
        if !open && changed() {
            painter.circle_filled(rect.right_center() - vec2(ROW / 2.0, 0.0), 3.0, theme::CHANGED);
        }
    }
    forced.unwrap_or(open)
}

fn filled_by_host(ui: &mut Ui, effect: &Effect) {
    let mut filled = effect.fields().filter(|field| field.fill != Fill::Parameter).peekable();
    if filled.peek().is_none()
        || !heading(ui, egui::Id::unique("host"), "Filled by shaderlive", 0.0, None, false, || false)
    {
        return;
    }
    for field in filled.take(200) {
        let with = match &field.fill {
            Fill::Builtin(builtin) => builtin.name().to_owned(),
            Fill::Integral(rate) => format!("the sum of {rate} over time"),
            Fill::Parameter => continue,
        };
        ui.horizontal(|ui| {
            ui.add_space(INDENT);
            ui.label(&field.name);
            ui.add(
                Label::new(muted(if with == field.name {
                    field.shape.to_string()
                } else {
                    format!("{}: {with}", field.shape)
                }))
                .truncate(),
            );
        });
    }
}
