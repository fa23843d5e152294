//! This module shows the ruler, in which the playhead and the ends of the loop are dragged.

use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use super::animation::{Animation, set_loop};
use super::scale::{REACH, Scale};
use crate::params::Loop;
use crate::ui::command::Command;
use crate::ui::theme;

pub const HEIGHT: f32 = 30.0;
/// The loop's band takes this much of the top.
const BAND_HEIGHT: f32 = 9.0;

pub fn show(ui: &Ui, rect: Rect, scale: &Scale, animation: &Animation, commands: &mut Vec<Command>) {
    let painter = ui.painter().with_clip_rect(rect);
    painter.rect_filled(rect, 0, theme::SUNKEN);
    marks(&painter, rect, scale);
    let response = ui.interact(rect, ui.scope_id().with("ruler"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, "Ruler"));
    // A click may start and end between two slow frames.
    let is_pressed = ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released());
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_pressed) {
        let time = scale.time_at(rect.x_range().clamp(pointer.x));
        // The playhead stops on keys too, since those need not lie on frames.
        let reach = scale.seconds_in(REACH / 2.0);
        let keys = animation.values.tracks().map(|(_, track)| track.keys[track.keys.index_at(time + reach)].time);
        let key =
            keys.filter(|key| (key - time).abs() <= reach).min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
        animation.stop_at(key.unwrap_or_else(|| scale.snap(animation, time)), commands);
    }
    if let Some(looping) = animation.looping {
        loop_band(ui, rect.with_max_y(rect.top() + BAND_HEIGHT), scale, animation, looping, commands);
    }
}

fn marks(painter: &Painter, rect: Rect, scale: &Scale) {
    let step = scale.label_step();
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    // Twos are cut into quarters, and ones and fives into fifths.
    let parts = if (step / 10_f64.powf(step.log10().floor())).round() == 2.0 { 4 } else { 5 };
    let index_at = |x: f32| (scale.time_at(x) / step).floor().max(0.0) as i64;
    for index in index_at(rect.left()) * parts..(index_at(rect.right()) + 1) * parts {
        let time = index as f64 * step / parts as f64;
        let x = painter.round_to_pixel_center(scale.x_of(time));
        let is_numbered = index % parts == 0;
        let length = if is_numbered { 14.0 } else { 4.0 };
        painter.vline(x, rect.bottom() - length..=rect.bottom(), Stroke::new(1.0, theme::MUTED.gamma_multiply(0.5)));
        if is_numbered && x + 24.0 < rect.right() {
            let place = pos2(x + 4.0, rect.bottom() - 5.0);
            let font = FontId::proportional(11.0);
            painter.text(place, Align2::LEFT_BOTTOM, format!("{time:.decimals$}"), font, theme::MUTED);
        }
    }
}

fn loop_band(ui: &Ui, rect: Rect, scale: &Scale, animation: &Animation, looping: Loop, commands: &mut Vec<Command>) {
    let painter = ui.painter().with_clip_rect(rect);
    let band = Rect::from_x_y_ranges(scale.x_of(looping.start)..=scale.x_of(looping.end), rect.y_range());
    painter.rect_filled(band.shrink2(vec2(0.0, 2.0)), 0, theme::ACCENT.gamma_multiply(0.35));
    // An end must not snap to where it is.
    let free = Animation { looping: None, ..*animation };
    let handle = |name: &str, x: f32| {
        let area = Rect::from_x_y_ranges(x - REACH..=x + REACH, rect.top()..=rect.bottom() + 2.0);
        let response = ui.interact(area.intersect(rect.expand2(vec2(0.0, 2.0))), ui.scope_id().with(name), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
        let color = if response.hovered() || response.dragged() { Color32::WHITE } else { theme::ACCENT };
        painter.rect_filled(Rect::from_x_y_ranges(x - 3.0..=x + 3.0, rect.y_range()), 2, color);
        let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).on_hover_text(name);
        let pointer = response.interact_pointer_pos().filter(|_| response.drag_delta().x != 0.0)?;
        Some(scale.snap(&free, scale.time_at(pointer.x)))
    };
    if let Some(start) = handle("Drag the loop's start", band.left()) {
        set_loop(Loop { start: start.min(looping.end - animation.frame_seconds).max(0.0), ..looping }, commands);
    }
    if let Some(end) = handle("Drag the loop's end", band.right()) {
        set_loop(Loop { end: end.max(looping.start + animation.frame_seconds), ..looping }, commands);
    }
}

/// Dims what lies outside the loop, and draws the playhead. `area` covers the ruler and the lanes.
pub fn overlay(painter: &Painter, area: Rect, scale: &Scale, animation: &Animation) {
    let painter = painter.with_clip_rect(area);
    if let Some(looping) = animation.looping {
        let lanes = area.with_min_y(area.top() + HEIGHT);
        let before = lanes.with_max_x(scale.x_of(looping.start) - REACH);
        let after = lanes.with_min_x(scale.x_of(looping.end) + REACH);
        for outside in [before, after].into_iter().filter(|outside| outside.width() > 2.0 * REACH) {
            painter.rect_filled(outside, 0, theme::PANEL.gamma_multiply(0.55));
        }
    }
    let x = painter.round_to_pixel_center(scale.x_of(animation.time));
    let top = area.top() + BAND_HEIGHT + 1.0;
    let head = if area.x_range().contains(x) {
        painter.vline(x, top..=area.bottom(), Stroke::new(1.0, Color32::WHITE));
        vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 7.0)]
    } else {
        // An arrow at the edge points to a playhead that is out of sight.
        let tip = area.x_range().clamp(x);
        let base = tip + 7.0 * (tip - x).signum();
        vec![pos2(base, top), pos2(tip, top + 5.0), pos2(base, top + 10.0)]
    };
    painter.add(Shape::convex_polygon(head, Color32::WHITE, Stroke::NONE));
}
