//! This module lays out the timeline above the transport bar, and decides which seconds it shows.

use egui::{Align, Frame, Key, Layout, Margin, Modifiers, Rangef, Rect, ScrollArea, Ui, UiBuilder, vec2};

use super::animation::Animation;
use super::lanes::{self, Lanes};
use super::ruler;
use super::scale::{Scale, Span};
use super::tools::Tools;
use crate::panel::style::muted;
use crate::ui::command::Command;
use crate::ui::theme::{self, ROW};
use crate::ui::view::View;

const MARGIN: Margin = Margin::symmetric(10, 6);
/// The lanes take at most this share of the window's height, and scroll past that.
const LANES_SHARE: f32 = 0.25;
const NAMES_WIDTH: f32 = 200.0;
/// In less room, the loop's tools give way to those of the selected keys.
const ALL_TOOLS_WIDTH: f32 = 800.0;
/// In a lower window, the timeline stays closed until it is asked for.
const LOWEST_WINDOW: f32 = 360.0;
/// Without a loop, at least this many seconds are in sight.
const SHORTEST_FIT: f64 = 4.0;

#[derive(Default)]
pub struct Timeline {
    /// Until the user says otherwise, it is open where there is a loop or a key.
    wants_open: Option<bool>,
    is_open: bool,
    span: Span,
    is_zoomed: bool,
    lanes: Lanes,
    tools: Tools,
}

impl Timeline {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn toggle(&mut self) {
        self.wants_open = Some(!self.is_open);
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let Some(animation) = Animation::of(view) else { return };
        let track_count = animation.values.tracks().count();
        let has_room = ui.available_height() >= LOWEST_WINDOW;
        // It stays when the last key or the loop goes, since the user is at work in it.
        let is_needed = track_count > 0 || animation.looping.is_some() || self.is_open;
        let is_open = self.wants_open.unwrap_or(is_needed && has_room);
        if std::mem::replace(&mut self.is_open, is_open) != is_open {
            // The transport bar, which was laid out before, has a scrub bar only while this is closed.
            ui.request_repaint();
        }
        if !is_open {
            return;
        }
        let lanes_in_sight = (ui.available_height() * LANES_SHARE / lanes::HEIGHT).floor().max(1.0) + 0.5;
        let lanes_height = (track_count as f32).min(lanes_in_sight) * lanes::HEIGHT;
        let height = MARGIN.sum().y + ROW + 4.0 + ruler::HEIGHT + lanes_height + 1.0;
        let frame = Frame::new().fill(theme::PANEL).inner_margin(MARGIN);
        let panel = egui::Panel::bottom("timeline").frame(frame).exact_size(height).resizable(false);
        panel.show(ui, |ui| self.contents(ui, &animation, commands));
    }

    fn contents(&mut self, ui: &mut Ui, animation: &Animation, commands: &mut Vec<Command>) {
        let whole = ui.available_rect_before_wrap();
        let (tools, rest) = whole.split_top_bottom_at_y(whole.top() + ROW + 4.0);
        let (names, area) = rest.split_left_right_at_x(rest.left() + NAMES_WIDTH.min(0.33 * rest.width()));
        let part = |ui: &mut Ui, name: &str, rect: Rect, layout: Layout| {
            ui.new_child(UiBuilder::new().scope_id(ui.scope_id().with(name)).max_rect(rect).layout(layout))
        };
        let line = Layout::left_to_right(Align::Center);
        self.show_tools(&mut part(ui, "tools", tools.with_max_y(tools.top() + ROW), line), animation, commands);
        self.show_corner(&mut part(ui, "corner", names.with_max_y(names.top() + ruler::HEIGHT), line), animation);

        let scale = self.follow_view(ui, area, animation);
        ruler::show(ui, area.with_max_y(area.top() + ruler::HEIGHT), &scale, animation, commands);
        let below = rest.with_min_y(rest.top() + ruler::HEIGHT);
        let mut lanes = part(ui, "lanes", below, Layout::top_down(Align::Min));
        lanes.shrink_clip_rect(below);
        ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(&mut lanes, |ui| {
            let x = Rangef::new(area.left(), ui.max_rect().right());
            self.lanes.show(ui, x, &scale, animation, commands);
        });
        ruler::overlay(ui.painter(), area, &scale, animation);
        self.follow_delete_key(ui, animation, commands);
        ui.take_available_space();
    }

    /// A narrow window scrolls them.
    fn show_tools(&mut self, ui: &mut Ui, animation: &Animation, commands: &mut Vec<Command>) {
        let bar = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
        ui.style_mut().always_scroll_the_only_direction = true;
        let has_selection = self.lanes.selection.keys(animation.values).next().is_some();
        let shows_loop = !has_selection || ui.available_width() >= ALL_TOOLS_WIDTH;
        ScrollArea::horizontal().scroll_bar_visibility(bar).show(ui, |ui| {
            if shows_loop {
                self.tools.loop_range(ui, animation, commands);
                ui.separator();
            }
            self.tools.selected_keys(ui, &mut self.lanes.selection, animation, commands);
        });
    }

    fn show_corner(&mut self, ui: &mut Ui, animation: &Animation) {
        let frame = (animation.time / animation.frame_seconds).round();
        ui.add_sized(vec2(0.0, ROW), egui::Label::new(muted(format!("frame {frame}"))).extend())
            .on_hover_text("Scroll over the ruler to zoom, and hold Shift to move along it");
        if self.is_zoomed && ui.small_button("Fit").on_hover_text("Show the whole loop and every key").clicked() {
            self.is_zoomed = false;
        }
    }

    /// Zooms and pans with the wheel and the middle button. Until then the span fits the loop and the keys.
    fn follow_view(&mut self, ui: &Ui, area: Rect, animation: &Animation) -> Scale {
        // The span never changes under a dragging pointer.
        if !self.is_zoomed && (self.span.length == 0.0 || ui.input(|input| !input.pointer.any_down())) {
            self.span = Span { start: 0.0, length: fitting_length(animation) };
        }
        let scale = Scale::new(self.span, area.x_range());
        let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| ui.rect_contains_pointer(area));
        let Some(pointer) = pointer else { return scale };
        let (zoom, pan) = ui.input(|input| {
            let scroll = input.smooth_scroll_delta;
            // Over the lanes, the plain wheel scrolls those.
            let wheel = if pointer.y < area.top() + ruler::HEIGHT { (scroll.y / 200.0).exp() } else { 1.0 };
            let drag = if input.pointer.middle_down() { input.pointer.delta().x } else { 0.0 };
            (input.zoom_delta() * wheel, scroll.x + drag)
        });
        if zoom != 1.0 || pan != 0.0 {
            self.span = self.span.zoomed(zoom.into(), scale.time_at(pointer.x)).moved(-scale.seconds_in(pan));
            self.is_zoomed = true;
        }
        Scale::new(self.span, area.x_range())
    }

    fn follow_delete_key(&self, ui: &Ui, animation: &Animation, commands: &mut Vec<Command>) {
        let selection = &self.lanes.selection;
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if ui.memory(|memory| memory.focused().is_none())
            && selection.keys(animation.values).next().is_some()
            && (is_pressed(Key::Delete) || is_pressed(Key::Backspace))
        {
            commands.push(Command::Edit(selection.deleted(animation.values)));
        }
    }
}

/// The span does not follow a clock that runs on past the keys, or they would shrink to nothing.
fn fitting_length(animation: &Animation) -> f64 {
    match (animation.looping, animation.last_key_time()) {
        (Some(looping), last_key) => looping.end.max(last_key.unwrap_or(0.0)),
        (None, Some(last_key)) => (last_key * 1.25).ceil().max(SHORTEST_FIT),
        (None, None) => SHORTEST_FIT * (animation.time / SHORTEST_FIT).max(1.0).log2().ceil().exp2(),
    }
}
