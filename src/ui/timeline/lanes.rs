//! This module shows a lane for each track, in which keys are selected, moved and added.

use egui::{Align, CursorIcon, Label, Layout, PointerButton, Pos2, Rangef, Rect, Response, RichText, Sense};
use egui::{Stroke, StrokeKind, Ui, UiBuilder, WidgetInfo, vec2};

use super::animation::Animation;
use super::lane_drawings::LaneDrawings;
use super::scale::{REACH, Scale};
use super::selection::{KeyMove, KeySelection};
use super::{graph, key_button, tools};
use crate::panel::icons::{self, Icon};
use crate::params::Edit;
use crate::params::keys::{Key, Motion, Role, Track, microseconds};
use crate::ui::command::Command;
use crate::ui::theme::{self, ROW};

pub const HEIGHT: f32 = 28.0;
/// A narrower header leaves its room to the name.
const NARROWEST_FOR_ARROWS: f32 = 140.0;

enum Drag {
    Keys(KeyMove),
    /// A box is being drawn from this corner, and adds to this selection.
    Box(Pos2, KeySelection),
}

#[derive(Default)]
pub struct Lanes {
    pub selection: KeySelection,
    drag: Option<Drag>,
    drawings: LaneDrawings,
}

/// This says where each track lies in this frame.
struct LaneLayout<'a> {
    tracks: Vec<(&'a String, &'a Track)>,
    rect: Rect,
    scale: &'a Scale,
}

impl<'a> LaneLayout<'a> {
    fn lane(&self, index: usize) -> Rect {
        Rect::from_min_size(self.rect.min + vec2(0.0, index as f32 * HEIGHT), vec2(self.rect.width(), HEIGHT))
    }

    /// Returns the tracks whose lanes reach into `y`, each with its lane.
    fn tracks_in(&self, y: Rangef) -> impl Iterator<Item = (&'a String, &'a Track, Rect)> {
        let [first, last] = [y.min, y.max].map(|y| ((y - self.rect.top()) / HEIGHT) as usize);
        let tracks = self.tracks.iter().enumerate().take(last.saturating_add(1)).skip(first);
        tracks.map(|(index, &(name, track))| (name, track, self.lane(index)))
    }

    fn key_at(&self, pointer: Pos2) -> Option<(&'a String, &'a Track, &'a Key)> {
        let (name, track, _) = self.tracks_in(Rangef::point(pointer.y)).next()?;
        let distance = |key: &Key| (self.scale.x_of(key.time) - pointer.x).abs();
        let near = graph::keys_in(track, self.scale, Rangef::point(pointer.x).expand(REACH));
        let key = near.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        (distance(key) <= REACH).then_some((name, track, key))
    }
}

impl Lanes {
    /// The names take all of the width that lies left of `x`.
    pub fn show(&mut self, ui: &mut Ui, x: Rangef, scale: &Scale, animation: &Animation, commands: &mut Vec<Command>) {
        let tracks: Vec<_> = animation.values.tracks().collect();
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), tracks.len() as f32 * HEIGHT));
        let layout = LaneLayout { tracks, rect: Rect::from_x_y_ranges(x, whole.y_range()), scale };
        let response = ui.interact(layout.rect, ui.scope_id().with("lanes"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Group, true, "Lanes"));
        self.follow_clicks(ui, &response, &layout, animation, commands);
        self.follow_drag(ui, &response, &layout, animation, commands);

        self.drawings.follow(animation.values, &self.selection, layout.rect, *scale);
        for (name, track, lane) in layout.tracks_in(ui.clip_rect().y_range()) {
            let header = Rect::from_x_y_ranges(whole.left()..=lane.left() - 4.0, lane.y_range());
            self.header(ui, header, name, track, animation, commands);
            self.drawings.paint(ui, lane, animation.effect, name, track);
        }
        if let (Some(Drag::Box(corner, _)), Some(pointer)) = (&self.drag, response.interact_pointer_pos()) {
            let area = Rect::from_two_pos(*corner, pointer).intersect(layout.rect);
            let edge = Stroke::new(1.0, theme::ACCENT);
            ui.painter().rect(area, 0, theme::ACCENT.gamma_multiply(0.12), edge, StrokeKind::Inside);
        }
        if self.selection.first_time(animation.values).is_some() {
            response.context_menu(|ui| tools::key_actions(ui, &mut self.selection, animation, commands));
        }
        if let Some((_, track, key)) = response.hover_pos().and_then(|pointer| layout.key_at(pointer)) {
            let ease = if track.motion == Motion::Eased { key.ease.word() } else { "step" };
            let text = format!("{} at {:.2} s, {ease}", graph::describe(&key.value), key.time);
            response.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text_at_pointer(text);
        }
    }

    fn follow_clicks(
        &mut self,
        ui: &Ui,
        response: &Response,
        layout: &LaneLayout,
        animation: &Animation,
        commands: &mut Vec<Command>,
    ) {
        let is_clicked = response.clicked() || response.secondary_clicked();
        let Some(pointer) = response.interact_pointer_pos().filter(|_| is_clicked) else { return };
        match layout.key_at(pointer) {
            Some((name, _, key)) if adds_to_selection(ui) => self.selection.toggle(name, key.time),
            Some((name, _, key)) if response.secondary_clicked() => self.take_hold(name, key),
            Some((name, _, key)) => {
                self.selection = KeySelection::of(name, key.time);
                animation.stop_at(key.time, commands);
            }
            None if response.double_clicked() => {
                let time = layout.scale.snap(animation, layout.scale.time_at(pointer.x));
                if let Some((name, ..)) = layout.tracks_in(Rangef::point(pointer.y)).next() {
                    animation.add_key(name, time, commands);
                    self.selection = KeySelection::of(name, time);
                }
            }
            None if response.secondary_clicked() || adds_to_selection(ui) => {}
            None => self.selection = KeySelection::default(),
        }
    }

    /// Selects `key` alone, unless it is selected already.
    fn take_hold(&mut self, name: &str, key: &Key) {
        if !self.selection.contains(name, key.time) {
            self.selection = KeySelection::of(name, key.time);
        }
    }

    fn follow_drag(
        &mut self,
        ui: &Ui,
        response: &Response,
        layout: &LaneLayout,
        animation: &Animation,
        commands: &mut Vec<Command>,
    ) {
        let origin = ui.input(|input| input.pointer.press_origin());
        let pointer = response.interact_pointer_pos().filter(|_| response.dragged_by(PointerButton::Primary));
        let Some((origin, pointer)) = origin.zip(pointer) else {
            self.drag = None;
            return;
        };
        if self.drag.is_none() {
            self.drag = Some(match layout.key_at(origin) {
                Some((name, _, key)) => {
                    self.take_hold(name, key);
                    Drag::Keys(KeyMove::new(animation.values, &self.selection, key.time))
                }
                None if adds_to_selection(ui) => Drag::Box(origin, self.selection.clone()),
                None => Drag::Box(origin, KeySelection::default()),
            });
        }
        let scale = layout.scale;
        match &mut self.drag {
            Some(Drag::Keys(moving)) => {
                let time = scale.snap(animation, moving.from + scale.seconds_in(pointer.x - origin.x));
                commands.extend(moving.to(time, &mut self.selection).map(Command::Edit));
            }
            Some(Drag::Box(corner, earlier)) => {
                let area = Rect::from_two_pos(*corner, pointer);
                self.selection = earlier.clone();
                for (name, track, _) in layout.tracks_in(area.y_range()) {
                    let times = graph::keys_in(track, scale, area.x_range()).iter().map(|key| key.time);
                    self.selection.extend(name, times.filter(|&time| area.x_range().contains(scale.x_of(time))));
                }
            }
            None => {}
        }
    }

    /// Shows a track's name, and under the pointer, the buttons that step through its keys.
    fn header(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        name: &str,
        track: &Track,
        animation: &Animation,
        commands: &mut Vec<Command>,
    ) {
        let scope = UiBuilder::new().scope_id(ui.scope_id().with(name)).max_rect(rect);
        let mut ui = ui.new_child(scope.layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().item_spacing.x = 0.0;
        let now = microseconds(animation.time);
        let earlier = track.keys[..track.keys.partition_point(|key| microseconds(key.time) < now)].last();
        let later = track.keys.get(track.keys.count_up_to(animation.time));
        let is_pointed_at = ui.rect_contains_pointer(rect);
        let mut step = |ui: &mut Ui, icon: Icon, title: &str, key: Option<&Key>, commands: &mut Vec<Command>| {
            let button = |ui: &mut Ui| icons::button(ui, icon, &format!("{title} of {name}"), title);
            let has_room = rect.width() >= NARROWEST_FOR_ARROWS;
            if !has_room || !is_pointed_at {
                ui.add_space(if has_room { ROW } else { 0.0 });
            } else if ui.add_enabled(key.is_some(), button).clicked()
                && let Some(key) = key
            {
                self.selection = KeySelection::of(name, key.time);
                animation.stop_at(key.time, commands);
            }
        };
        step(&mut ui, Icon::Next, "Next key", later, commands);
        let (_, diamond) = ui.allocate_space(vec2(14.0, ROW));
        key_button::show(&ui, diamond, ui.scope_id().with("key"), animation, name, commands);
        step(&mut ui, Icon::Previous, "Previous key", earlier, commands);

        let is_overruled = track.role == Role::Overruled;
        let hint = "A tweak, such as a change while playing, wins over these keys. Click to go back to them";
        if is_overruled && icons::button(&mut ui, Icon::Reset, &format!("Play the keys of {name}"), hint).clicked() {
            commands.push(Command::Edit(Edit::Reset(name.to_owned())));
        }
        let title = RichText::new(name).color(if is_overruled { theme::CHANGED } else { theme::TEXT });
        let title = Label::new(title).truncate().sense(Sense::CLICK);
        let title = ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(title)).inner;
        if title.on_hover_text("Click to select all of its keys").clicked() {
            if !adds_to_selection(&ui) {
                self.selection = KeySelection::default();
            }
            self.selection.extend(name, track.keys.iter().map(|key| key.time));
        }
    }
}

fn adds_to_selection(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.shift || input.modifiers.command)
}
