//! The list of parameters: folding groups, one labelled row each, and search.

use std::sync::Arc;

use egui::{Align, Label, Layout, Rect, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use indexmap::IndexMap;

use super::icons::{self, Icon};
use super::theme::{self, ROW, muted};
use super::{Command, Thumbnails, View, controls, learn, slots};
use crate::effect::{Effect, Fill, SOUND};
use crate::params::{Edit, UserValues, Values};

pub const INDENT: f32 = 10.0;
/// A struct or an array with more rows than this starts folded.
const LONG_GROUP: usize = 24;

/// By its index in the effect.
#[derive(Clone, Copy)]
enum Item {
    Parameter(usize),
    Slot(usize),
}

/// Items outside any inner group come first, so that none seems to belong to one.
#[derive(Default)]
struct Group {
    own: Vec<Item>,
    inner: IndexMap<Arc<str>, Group>,
    all: Vec<Item>,
}

impl Group {
    fn of(effect: &Effect, search: &str, has_sound: bool) -> Self {
        let words: Vec<String> = search.split_whitespace().map(str::to_lowercase).collect();
        let parameters = effect.parameters.iter().enumerate().filter(|(_, (_, parameter))| !parameter.hidden);
        let parameters = parameters
            .map(|(index, (name, parameter))| (Item::Parameter(index), name, &parameter.groups, &*parameter.tooltip));
        let slots =
            effect.slots.iter().enumerate().filter(|(_, (name, slot))| !slot.hidden || has_sound && *name == SOUND);
        let mut items: Vec<_> = parameters
            .chain(slots.map(|(index, (name, slot))| (Item::Slot(index), name, &slot.groups, &*slot.tooltip)))
            .collect();
        items.sort_by_key(|(item, _, groups, _)| {
            (rank(groups.first().map_or("", |title| title)), !matches!(item, Item::Slot(0)))
        });
        let mut root = Self::default();
        for (item, name, groups, tooltip) in items {
            let text = format!("{name} {} {tooltip}", groups.join(" ")).to_lowercase();
            if words.iter().all(|word| text.contains(word)) {
                let group = groups.iter().fold(&mut root, |group, title| {
                    group.all.push(item);
                    group.inner.entry(title.clone()).or_default()
                });
                group.all.push(item);
                group.own.push(item);
            }
        }
        root
    }
}

/// Where a group stands: the effect's own first, then those of the host.
fn rank(title: &str) -> Option<usize> {
    ["Sound", "Textures", "Meshes", "Backdrop", "Lights", "Sky", "Camera"].iter().position(|known| *known == title)
}

#[derive(Default)]
pub struct List {
    /// With the effect and the search that it was made for, and whether the user had given the effect a sound.
    tree: Option<(Arc<Effect>, String, bool, Group)>,
    /// The slots whose rows have been in sight since it was last emptied.
    pub seen_slots: Vec<String>,
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, effect: &Arc<Effect>, view: &View, search: &str, commands: &mut Vec<Command>) {
        let has_sound = view.parameter_store.values().swapped(SOUND).is_some();
        self.tree.take_if(|(made_for, searched, had_sound, _)| {
            !Arc::ptr_eq(made_for, effect) || searched != search || *had_sound != has_sound
        });
        let (.., root) = self.tree.get_or_insert_with(|| {
            (effect.clone(), search.to_owned(), has_sound, Group::of(effect, search, has_sound))
        });
        let searching = !search.trim().is_empty();
        if root.all.is_empty() {
            ui.label(muted(if searching {
                "No parameter matches."
            } else {
                "No parameters yet. Add a member to a uniform, and it appears here."
            }));
        }
        let id = ui.scope_id();
        Rows {
            effect,
            values: view.parameter_store.values(),
            user_values: view.parameter_store.user_values(),
            thumbnails: view.thumbnails,
            searching,
            seen_slots: &mut self.seen_slots,
            commands,
        }
        .group(ui, root, id, 0.0);
        if !searching {
            filled_by_host(ui, effect);
        }
    }
}

struct Rows<'a> {
    effect: &'a Effect,
    values: &'a Values,
    user_values: &'a UserValues,
    thumbnails: &'a Thumbnails,
    searching: bool,
    seen_slots: &'a mut Vec<String>,
    commands: &'a mut Vec<Command>,
}

impl Rows<'_> {
    fn is_changed(&self, item: Item) -> bool {
        match item {
            Item::Parameter(index) => {
                self.values.of(&self.effect.parameters[index]) != self.effect.parameters[index].default
            }
            Item::Slot(index) => {
                self.effect.slots.get_index(index).is_some_and(|(name, _)| self.values.swapped(name).is_some())
            }
        }
    }

    fn group(&mut self, ui: &mut Ui, group: &Group, id: egui::Id, indent: f32) {
        group.own.iter().for_each(|&item| self.row(ui, item, indent));
        for (title, inner) in &group.inner {
            let id = id.with(title);
            let starts_open = inner.own.len() <= LONG_GROUP
                && inner.inner.len() <= LONG_GROUP / 3
                && !matches!(&**title, "Sky" | "Camera");
            if heading(ui, id, title, indent, self.searching.then_some(true), starts_open, || {
                inner.all.iter().any(|&item| self.is_changed(item))
            }) {
                self.group(ui, inner, id, indent + INDENT);
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, item: Item, indent: f32) {
        let (name, title, height) = match item {
            Item::Parameter(index) => (
                &self.effect.parameters[index].name,
                &self.effect.parameters[index].label,
                controls::height(&self.effect.parameters[index]),
            ),
            Item::Slot(index) => (
                &self.effect.slots.keys()[index],
                &self.effect.slots[index].label,
                slots::height(&self.effect.slots[index]),
            ),
        };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        if !ui.is_rect_visible(rect) {
            return;
        }
        let (changed, split) = (self.is_changed(item), rect.left() + (rect.width() * 0.36).round());
        let mut cell = |part: &str, left: f32, right: f32| {
            let area = Rect::from_x_y_ranges(left..=right, rect.y_range());
            ui.new_child(
                UiBuilder::new()
                    .scope_id(egui::Id::unique((part, name)))
                    .max_rect(area)
                    .layout(Layout::top_down(Align::Min)),
            )
        };
        let mut label = cell("label", rect.left() + indent.max(INDENT), split - 4.0);
        let mut control = cell("control", split, rect.right() - ROW - 2.0);
        let mut reset = cell("reset", rect.right() - ROW, rect.right());

        let text = RichText::new(title).color(if changed { theme::CHANGED } else { theme::TEXT });
        let label = label.horizontal(|ui| ui.add(Label::new(text).truncate().show_tooltip_when_elided(false))).inner;
        let (tooltip, kind, default) = match item {
            Item::Parameter(index) => {
                let parameter = &self.effect.parameters[index];
                let mut components = self.values.of(parameter).to_vec();
                controls::show(&mut control, parameter, self.values, &mut components);
                self.commands.extend(
                    (components != self.values.of(parameter) && !learn::is_asking(ui))
                        .then(|| Command::Edit(Edit::Set(name.clone(), components))),
                );
                learn::menu(ui, rect, &label, parameter, self.user_values, self.commands);
                (&*parameter.tooltip, parameter.shape.to_string(), parameter.to_arguments(&parameter.default))
            }
            Item::Slot(index) => {
                let slot = &self.effect.slots[index];
                self.seen_slots.push(name.clone());
                let chosen = slots::control(
                    &mut control,
                    name,
                    slot,
                    self.effect.folder(),
                    self.values.swapped(name),
                    self.thumbnails,
                );
                self.commands.extend(chosen.map(|file| Command::Edit(Edit::SetFile(name.clone(), file))));
                (&*slot.tooltip, "takes a file".to_owned(), slots::describe(slot, None))
            }
        };
        label.on_hover_ui(|ui| {
            ui.set_max_width(300.0);
            if !tooltip.is_empty() {
                ui.label(theme::head(tooltip, 1000));
            }
            ui.label(muted(format!("{name}: {kind}, default {default}")));
        });
        if changed
            && icons::button(&mut reset, Icon::Reset, &format!("Reset {name}"), &format!("Reset to {default}"))
                .clicked()
        {
            self.commands.push(Command::Edit(Edit::Reset(name.clone())));
        }
    }
}

/// The title of a folding group. Returns whether the group is open.
pub fn heading(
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
    let mut filled = effect
        .fields()
        .filter(|field| field.fill != Fill::Parameter && field.element.is_none_or(|index| index == 0))
        .peekable();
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
