//! This module selects, adds, moves and deletes the stops of a gradient or a curve.

use egui::{CursorIcon, Id, Key, Modifiers, Pos2, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

use crate::effect::Ramp;
use crate::panel::icons::{self, Icon};
use crate::panel::number::{self, brief};
use crate::panel::style::{named, row_height};

/// A press within this many points of a stop takes it, and any other adds one.
const REACH: f32 = 9.0;
/// Fields in one line are this many points apart.
pub const FIELD_GAP: f32 = 3.0;

/// A drag works from the stops as they were at its start, so that one can pass the others or be put back.
#[derive(Clone)]
struct Drag {
    start: Pos2,
    components: Vec<f64>,
    index: usize,
}

/// This is kept between frames.
#[derive(Clone, Default)]
struct Memory {
    selected: usize,
    drag: Option<Drag>,
}

/// Says how stops lie on the screen.
pub trait StopLayout {
    fn distance(&self, stop: &[f64], pointer: Pos2) -> f32;
    /// Returns the stop that a press at `pointer` adds to `components`.
    fn new_stop(&self, components: &[f64], pointer: Pos2) -> Vec<f64>;
    fn shift(&self, stop: &mut [f64], by: Vec2);
    /// Tells whether a stop that is dragged to `pointer` is deleted.
    fn is_torn_off(&self, pointer: Pos2) -> bool;
}

pub struct Stops<'a> {
    ramp: Ramp,
    name: &'a str,
    pub components: &'a mut Vec<f64>,
    memory: Memory,
    id: Id,
    /// This is the stop that a press would take.
    pub hovered: Option<usize>,
}

impl<'a> Stops<'a> {
    pub fn load(ui: &Ui, ramp: Ramp, name: &'a str, components: &'a mut Vec<f64>) -> Self {
        let id = ui.scope_id().with("stops");
        let memory = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        Self { ramp, name, components, memory, id, hovered: None }
    }

    pub fn store(self, ui: &Ui) {
        ui.data_mut(|data| data.insert_temp(self.id, self.memory));
    }

    fn count(&self) -> usize {
        self.ramp.stops(self.components).len()
    }

    pub fn selected(&self) -> usize {
        self.memory.selected.min(self.count().saturating_sub(1))
    }

    pub fn selected_stop(&self) -> Vec<f64> {
        self.ramp.stops(self.components).nth(self.selected()).unwrap_or_default().to_vec()
    }

    /// Puts `stop` in place of the selected one, and keeps the order. It passes a neighbour only once it is beyond it,
    /// so a hard edge keeps its sides.
    pub fn replace_selected(&mut self, stop: &[f64]) {
        let index = self.selected();
        self.remove_selected();
        let place = self.ramp.place_of(stop);
        let places = self.ramp.stops(self.components).map(|other| self.ramp.place_of(other));
        let earliest = places.clone().filter(|&other| other < place).count();
        let latest = places.filter(|&other| other <= place).count();
        self.insert(index.clamp(earliest, latest), stop);
    }

    fn remove_selected(&mut self) {
        let start = self.selected() * self.ramp.stride();
        self.components.drain(start..start + self.ramp.stride());
    }

    fn insert(&mut self, index: usize, stop: &[f64]) {
        let start = index * self.ramp.stride();
        self.components.splice(start..start, stop.iter().copied());
        self.memory.selected = index;
    }

    /// Of stops that lie on one another, the selected one is taken.
    fn nearest(&self, layout: &impl StopLayout, pointer: Pos2) -> Option<usize> {
        let distances = self.ramp.stops(self.components).map(|stop| layout.distance(stop, pointer)).enumerate();
        let within_reach = distances.filter(|&(_, distance)| distance <= REACH);
        let rank = |&(index, distance): &(usize, f32)| (distance.to_bits(), index != self.selected());
        within_reach.min_by_key(rank).map(|(index, _)| index)
    }

    /// Takes the room in which the stops are dragged.
    pub fn allocate(&self, ui: &mut Ui, height: f32) -> Response {
        let response = ui.allocate_response(vec2(ui.available_width(), height), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, format!("{} {}", self.name, self.ramp.word())));
        response
    }

    /// Follows the pointer and the Delete key over `area`.
    pub fn interact(&mut self, ui: &Ui, area: &Response, layout: &impl StopLayout) {
        let Some(pointer) = area.interact_pointer_pos() else {
            self.memory.drag = None;
            return self.hover(ui, area, layout);
        };
        if ui.input(|input| input.pointer.primary_pressed()) {
            self.press(layout, ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer));
        }
        let Some(Drag { start, components, index }) = self.memory.drag.clone() else { return };
        *self.components = components;
        self.memory.selected = index;
        if layout.is_torn_off(pointer) && self.count() > 1 {
            self.remove_selected();
            return ui.ctx().set_cursor_icon(CursorIcon::NoDrop);
        }
        if pointer != start {
            let mut stop = self.selected_stop();
            layout.shift(&mut stop, pointer - start);
            self.replace_selected(&stop);
        }
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }

    fn press(&mut self, layout: &impl StopLayout, start: Pos2) {
        match self.nearest(layout, start) {
            Some(index) => self.memory.selected = index,
            None if self.count() < Ramp::MAX_STOPS => {
                let stop = layout.new_stop(self.components, start);
                self.insert(0, &stop);
                self.replace_selected(&stop);
            }
            None => return,
        }
        self.memory.drag = Some(Drag { start, components: self.components.clone(), index: self.selected() });
    }

    fn hover(&mut self, ui: &Ui, area: &Response, layout: &impl StopLayout) {
        let Some(pointer) = area.hover_pos() else { return };
        self.hovered = self.nearest(layout, pointer);
        ui.ctx().set_cursor_icon(if self.hovered.is_some() { CursorIcon::Grab } else { CursorIcon::Crosshair });
        let is_typing = ui.memory(|memory| memory.focused().is_some());
        // The key is taken, so that it does not also delete what is selected elsewhere.
        let takes = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if !is_typing && (takes(Key::Delete) || takes(Key::Backspace)) && self.count() > 1 {
            self.memory.selected = self.hovered.take().unwrap_or(self.selected());
            self.remove_selected();
        }
    }

    pub fn is_dragged(&self) -> bool {
        self.memory.drag.is_some()
    }

    /// Returns the name of one of the selected stop's controls, for screen readers and tests.
    pub fn name_of(&self, control: &str) -> String {
        format!("{} {} {control}", self.name, self.ramp.stop_noun())
    }

    /// Shows the field of one component of the selected stop, with `label` before the number.
    pub fn field(&mut self, ui: &mut Ui, label: &str, component: usize, [least, greatest]: [f64; 2], width: f32) {
        let mut stop = self.selected_stop();
        let mut edited = stop[component];
        let field = number::field(ui.ctx(), &mut edited).speed(0.004).prefix(format!("{label}  "));
        let response = named(ui.add_sized(vec2(width, row_height(ui)), field), &self.name_of(label));
        // Leaving a field hands back its rounded text, which is no edit.
        if response.changed() && brief(stop[component]).parse() != Ok(edited) {
            stop[component] = edited.clamp(least, greatest);
            self.replace_selected(&stop);
        }
    }

    pub fn delete_button(&mut self, ui: &mut Ui) {
        let noun = self.ramp.stop_noun();
        let name = format!("Delete {} {noun}", self.name);
        let button = |ui: &mut Ui| icons::button(ui, Icon::Close, &name, &format!("Delete this {noun}"));
        if ui.add_enabled(self.count() > 1, button).clicked() {
            self.remove_selected();
        }
    }
}
