//! This module shows the list of parameters and slots: groups that fold, with one labelled row for each item.

use std::sync::{Arc, Weak};

use egui::text::LayoutJob;
use egui::{Align, Id, Label, Layout, Rect, Response, TextStyle, Ui, UiBuilder, vec2};

use super::controls;
use super::groups::{Filter, Group, Item};
use super::heading::{Folding, Heading, INDENT};
use super::icons::{self, Icon};
use super::labels::{LABEL_GAP, LabelLayout, LabelPlace};
use super::slots::{self, SlotControl, Thumbnails};
use super::style::{Palette, muted, row_height, shorten};
use crate::assets::SlotModel;
use crate::effect::{Effect, Fill, Parameter, SOUND, SlotKind};
use crate::gpu::Assets;
use crate::params::keys::Role;
use crate::params::{Edit, Values};

const GUTTER_WIDTH: f32 = 16.0;
const MOST_FILLED_FIELDS: usize = 200;

pub struct ListInput<'a> {
    pub effect: &'a Arc<Effect>,
    pub values: &'a Values,
    pub search: &'a str,
    /// Without these, a texture's row has no picture.
    pub thumbnails: Option<&'a Thumbnails>,
    /// These are the files of the version that shows, whose models have the animations to choose from.
    pub assets: Option<&'a Assets>,
    /// This tells whether the host program supplies the parameter or slot of that name, which then has no control.
    pub is_set_by_host: &'a dyn Fn(&str) -> bool,
}

/// This is a parameter's row that is in sight. The caller may add a menu to it.
pub struct ParameterRow<'a> {
    pub parameter: &'a Parameter,
    pub rect: Rect,
    pub label: Response,
}

#[derive(Default)]
pub struct ListOutput<'a> {
    pub edits: Vec<Edit>,
    pub visible_parameters: Vec<ParameterRow<'a>>,
    pub visible_slots: Vec<String>,
    /// Each row in sight has this room before its label, for a button of the caller's.
    pub gutters: Vec<(String, Rect)>,
}

/// The groups are kept between frames, since an effect may have thousands of parameters.
struct CachedGroups {
    effect: Weak<Effect>,
    filter: Filter,
    root: Group,
    labels: LabelLayout,
}

#[derive(Default)]
pub struct ParameterList {
    cache: Option<CachedGroups>,
}

impl ParameterList {
    /// Every id derives from the scope of `ui`, so lists in different scopes share no state.
    pub fn show<'a>(&mut self, ui: &mut Ui, input: &ListInput<'a>) -> ListOutput<'a> {
        let effect = Arc::downgrade(input.effect);
        let filter = Filter { search: input.search.to_owned(), shows_sound: input.values.swapped(SOUND).is_some() };
        self.cache.take_if(|cache| !cache.effect.ptr_eq(&effect) || cache.filter != filter);
        let cache = self.cache.get_or_insert_with(|| CachedGroups {
            root: Group::of(input.effect, &filter),
            effect,
            filter,
            labels: LabelLayout::default(),
        });

        let is_searching = !input.search.trim().is_empty();
        if cache.root.all.is_empty() {
            ui.label(muted(if is_searching {
                "No parameter matches."
            } else {
                "No parameters yet. Add a member to a uniform, and it appears here."
            }));
        }
        let id = ui.scope_id();
        cache.labels.fit_column(ui, input.effect, &cache.root.all, GUTTER_WIDTH);
        let mut rows = Rows { input, id, is_searching, labels: &mut cache.labels, output: ListOutput::default() };
        rows.group(ui, &cache.root, id, 0.0);
        if !is_searching {
            filled_fields(ui, input.effect);
        }
        rows.output
    }
}

/// These are the three parts of one row.
struct Cells {
    rect: Rect,
    label: Ui,
    control: Ui,
    reset: Ui,
}

/// This is what a row's label and its reset button say.
struct RowText<'a> {
    name: &'a str,
    title: &'a str,
    tooltip: &'a str,
    kind: String,
    default: String,
}

struct Rows<'a, 'b> {
    input: &'b ListInput<'a>,
    id: Id,
    is_searching: bool,
    labels: &'b mut LabelLayout,
    output: ListOutput<'a>,
}

impl Rows<'_, '_> {
    /// What has keys counts as changed only while a tweak wins over them, since that is all that a reset undoes.
    fn is_changed(&self, item: Item) -> bool {
        let ListInput { effect, values, .. } = self.input;
        let (name, differs) = match item {
            Item::Parameter(index) => {
                let parameter = &effect.parameters[index];
                (&parameter.name, values.of(parameter) != parameter.default)
            }
            Item::Slot(index) => (&effect.slots.keys()[index], values.swapped(&effect.slots.keys()[index]).is_some()),
        };
        values.track(name).map_or(differs, |track| track.role == Role::Overruled)
    }

    fn group(&mut self, ui: &mut Ui, group: &Group, id: Id, indent: f32) {
        for &item in &group.own {
            match item {
                Item::Parameter(index) => self.parameter_row(ui, index, indent),
                Item::Slot(index) => self.slot_row(ui, index, indent),
            }
        }
        for (title, inner) in &group.inner {
            let folding = if self.is_searching {
                Folding::HeldOpen
            } else if inner.starts_open(title) {
                Folding::StartsOpen
            } else {
                Folding::StartsClosed
            };
            let heading = Heading { id: id.with(title), title, indent, folding };
            if heading.show(ui, || inner.all.iter().any(|&item| self.is_changed(item))) {
                self.group(ui, inner, heading.id, indent + INDENT);
            }
        }
    }

    fn parameter_row(&mut self, ui: &mut Ui, index: usize, indent: f32) {
        let ListInput { effect, values, is_set_by_host, .. } = *self.input;
        let parameter = &effect.parameters[index];
        let name = &parameter.name;
        if is_set_by_host(name) {
            return self.host_row(ui, Item::Parameter(index), name, parameter.title(), indent);
        }
        let Some(mut cells) = self.allocate(ui, Item::Parameter(index), name, controls::height(ui, parameter), indent)
        else {
            return;
        };
        let text = RowText {
            name,
            title: parameter.title(),
            tooltip: &parameter.tooltip,
            kind: parameter.type_name(),
            default: parameter.to_arguments(&parameter.default),
        };
        let is_changed = self.is_changed(Item::Parameter(index));
        let label = label(&mut cells.label, &text, is_changed);

        let mut components = values.of(parameter).to_vec();
        controls::show(&mut cells.control, parameter, values, &mut components);
        // egui's sliders follow the right button as they do the left, but here that button opens menus.
        let is_right_click = || ui.input(|input| input.pointer.secondary_down() || input.pointer.secondary_released());
        if components != values.of(parameter) && !is_right_click() {
            self.output.edits.push(Edit::Set(name.clone(), components));
        }
        if is_changed {
            self.reset_button(&mut cells.reset, &text);
        }
        self.output.visible_parameters.push(ParameterRow { parameter, rect: cells.rect, label });
    }

    fn slot_row(&mut self, ui: &mut Ui, index: usize, indent: f32) {
        let ListInput { effect, values, thumbnails, assets, is_set_by_host, .. } = *self.input;
        let name = &effect.slots.keys()[index];
        let slot = &effect.slots[index];
        if is_set_by_host(name) {
            return self.host_row(ui, Item::Slot(index), name, &slot.label, indent);
        }
        let is_changed = self.is_changed(Item::Slot(index));
        let model = slot.animated_mesh(name).and_then(|mesh| assets?.get(mesh)?.model().map(|model| (mesh, model)));
        let model = model.map(|(slot, model)| SlotModel { effect, values, slot, outline: &model.outline });
        // A choice that was made for another model stays in sight, so that it can be reset.
        if slot.kind == SlotKind::Animation && !is_changed && model.is_none_or(|it| it.outline.animations.is_empty()) {
            return;
        }
        let swapped = values.swapped(name);
        let control = SlotControl { name, slot, folder: effect.folder(), swapped, thumbnails, model };
        let Some(mut cells) = self.allocate(ui, Item::Slot(index), name, control.height(ui), indent) else { return };
        let text = RowText {
            name,
            title: &slot.label,
            tooltip: &slot.tooltip,
            kind: if model.is_some() { "takes a name" } else { "takes a file" }.to_owned(),
            default: slots::describe(slot, None),
        };
        label(&mut cells.label, &text, is_changed);
        if let Some(file) = control.show(&mut cells.control) {
            self.output.edits.push(Edit::SetFile(name.clone(), file));
        }
        if is_changed {
            self.reset_button(&mut cells.reset, &text);
        }
        self.output.visible_slots.push(name.clone());
    }

    fn host_row(&mut self, ui: &mut Ui, item: Item, name: &str, title: &str, indent: f32) {
        if let Some(mut cells) = self.allocate(ui, item, name, row_height(ui), indent) {
            title_label(&mut cells.label, title, Palette::of(ui).text);
            cells.control.horizontal(|ui| ui.add(Label::new(muted("set by the program")).truncate()));
        }
    }

    /// Takes the room for one row. A row that is scrolled out of sight gets no cells, and so costs nothing more.
    fn allocate(&mut self, ui: &mut Ui, item: Item, name: &str, control_height: f32, indent: f32) -> Option<Cells> {
        let row = row_height(ui);
        let start = indent.max(INDENT) - INDENT + GUTTER_WIDTH;
        let place = self.labels.place_of(ui, self.input.effect, item, start, row);
        let above = match place {
            LabelPlace::Beside(_) => 0.0,
            LabelPlace::Above(lines) => row + (lines - 1) as f32 * ui.text_style_height(&TextStyle::Body),
        };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), above + control_height));
        if !ui.is_rect_visible(rect) {
            return None;
        }
        let indented = rect.with_min_x(rect.left() + start);
        let gutter = Rect::from_min_size(indented.min - vec2(GUTTER_WIDTH + 1.0, 0.0), vec2(GUTTER_WIDTH, row));
        self.output.gutters.push((name.to_owned(), gutter));
        let reset = rect.with_min_x(rect.right() - row);
        let [label, control] = match place {
            LabelPlace::Above(_) => {
                let (top, bottom) = indented.split_top_bottom_at_y(rect.top() + above);
                [top.with_max_x(reset.left()), bottom]
            }
            LabelPlace::Beside(column) => {
                let split = rect.left() + column;
                let label = indented.with_max_x(split - LABEL_GAP).with_max_y(rect.top() + row);
                [label, rect.with_min_x(split).with_max_x(reset.left() - 2.0)]
            }
        };
        let mut cell = |part: &str, area: Rect| {
            let scope = UiBuilder::new().scope_id(self.id.with((part, name)));
            ui.new_child(scope.max_rect(area).layout(Layout::top_down(Align::Min)))
        };
        Some(Cells {
            rect,
            label: cell("label", label),
            control: cell("control", control),
            reset: cell("reset", reset),
        })
    }

    fn reset_button(&mut self, ui: &mut Ui, RowText { name, default, .. }: &RowText) {
        let has_keys = self.input.values.track(name).is_some();
        let hint = if has_keys { "Go back to its keys".to_owned() } else { format!("Reset to {default}") };
        if icons::button(ui, Icon::Reset, &format!("Reset {name}"), &hint).clicked() {
            self.output.edits.push(Edit::Reset((*name).to_owned()));
        }
    }
}

/// Shows `title` on as many lines as its cell has room for.
fn title_label(ui: &mut Ui, title: &str, color: egui::Color32) -> Response {
    let mut text = LayoutJob::simple(title.into(), TextStyle::Body.resolve(ui.style()), color, ui.available_width());
    text.wrap.max_rows = if ui.available_height() > row_height(ui) + 1.0 { 2 } else { 1 };
    text.wrap.break_anywhere = text.wrap.max_rows == 1;
    let galley = ui.fonts_mut(|fonts| fonts.layout_job(text));
    ui.horizontal_centered(|ui| ui.add(Label::new(galley).show_tooltip_when_elided(false))).inner
}

fn label(ui: &mut Ui, text: &RowText, is_changed: bool) -> Response {
    let palette = Palette::of(ui);
    let label = title_label(ui, text.title, if is_changed { palette.changed } else { palette.text });
    label.on_hover_ui(|ui| {
        ui.set_max_width(300.0);
        if !text.tooltip.is_empty() {
            ui.label(shorten(text.tooltip, 1000));
        }
        ui.label(muted(format!("{}: {}, default {}", text.name, text.kind, text.default)));
    })
}

/// Lists the uniforms that are no parameters, such as `time`, so that the user can see why they have no control.
fn filled_fields(ui: &mut Ui, effect: &Effect) {
    let mut filled = effect
        .fields()
        .filter(|field| field.fill != Fill::Parameter && field.element.is_none_or(|index| index == 0))
        .peekable();
    let id = ui.scope_id().with(("filled", "fields"));
    let heading = Heading { id, title: "Filled by shaderlive", indent: 0.0, folding: Folding::StartsClosed };
    if filled.peek().is_none() || !heading.show(ui, || false) {
        return;
    }
    for field in filled.take(MOST_FILLED_FIELDS) {
        let detail = match &field.fill {
            Fill::Builtin(builtin) if builtin.name() == field.name => field.shape.to_string(),
            Fill::Builtin(builtin) => format!("{}: {}", field.shape, builtin.name()),
            Fill::Integral(rate) => format!("{}: the sum of {rate} over time", field.shape),
            Fill::Parameter => continue,
        };
        ui.horizontal(|ui| {
            ui.add_space(INDENT);
            ui.add(Label::new(&field.name).truncate());
            ui.add(Label::new(muted(detail)).truncate());
        });
    }
}
