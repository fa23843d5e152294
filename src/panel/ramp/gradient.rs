//! This module shows a gradient: a bar with a handle for each stop, and the colour, place and intensity of one.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::stops::{FIELD_GAP, StopLayout, Stops};
use crate::effect::{Ramp, intensity};
use crate::panel::color::{self, Picker};
use crate::panel::number::snap;
use crate::panel::style::{GAP, Palette, row_height, text_scale};

const RAMP: Ramp = Ramp::Gradient;
const PLACE: usize = 4;
const HANDLE: Vec2 = vec2(12.0, 12.0);
/// A handle's tip is this high.
const TIP: f32 = 5.0;
/// A stop that is dragged this far above or below the bar is deleted.
const TEAR_OFF: f32 = 60.0;
const PLACE_WIDTH: f32 = 58.0;
const HINT: &str =
    "Click to add a stop, and drag it to move it.\nDouble-click it for its colour. Drag it away to delete it.";

/// This is where the gradient is painted. The handles hang below it.
struct Bar(Rect);

impl Bar {
    fn x_of(&self, place: f64) -> f32 {
        egui::lerp(self.0.x_range(), place as f32)
    }

    fn place_after(&self, place: f64, shift: f32) -> f64 {
        snap(place + f64::from(shift / self.0.width()), 0.0, Some(0.001)).clamp(0.0, 1.0)
    }
}

impl StopLayout for Bar {
    fn distance(&self, stop: &[f64], pointer: Pos2) -> f32 {
        (self.x_of(stop[PLACE]) - pointer.x).abs()
    }

    /// The colour is one that the picker can show, so that it is written into the source as hex.
    fn new_stop(&self, components: &[f64], pointer: Pos2) -> Vec<f64> {
        let mut stop = RAMP.stop_at(components, self.place_after(0.0, pointer.x - self.0.left()));
        let scale = (intensity(&stop) * 100.0).round() / 100.0;
        for (channel, scale) in stop.iter_mut().zip([scale, scale, scale, 1.0]) {
            *channel = (*channel / scale * 255.0).round().min(255.0) / 255.0 * scale;
        }
        stop
    }

    fn shift(&self, stop: &mut [f64], by: Vec2) {
        stop[PLACE] = self.place_after(stop[PLACE], by.x);
    }

    fn is_torn_off(&self, pointer: Pos2) -> bool {
        (pointer.y - self.0.bottom()).abs() > TEAR_OFF
    }
}

fn bar_with_handles(ui: &Ui) -> f32 {
    row_height(ui) + TIP + HANDLE.y
}

pub fn height(ui: &Ui) -> f32 {
    bar_with_handles(ui) + GAP + row_height(ui)
}

pub fn show(ui: &mut Ui, name: &str, components: &mut Vec<f64>) {
    let mut stops = Stops::load(ui, RAMP, name, components);
    let area = stops.allocate(ui, bar_with_handles(ui));
    let bar = Bar(area.rect.shrink2(vec2(HANDLE.x / 2.0, 0.0)).with_max_y(area.rect.top() + row_height(ui)));
    stops.interact(ui, &area, &bar);
    let opens_picker = area.on_hover_text(HINT).double_clicked();
    ui.horizontal(|ui| stop_fields(ui, name, &mut stops, opens_picker));

    paint_bar(ui, &bar, stops.components);
    let mut handles: Vec<_> = RAMP.stops(stops.components).enumerate().collect();
    handles.sort_by_key(|&(index, _)| index == stops.selected());
    let palette = Palette::of(ui);
    for (index, stop) in handles {
        let outline = match index {
            _ if index == stops.selected() => Stroke::new(2.0, palette.accent),
            _ if Some(index) == stops.hovered => Stroke::new(1.5, palette.strong),
            _ => Stroke::new(1.0, palette.muted),
        };
        paint_handle(ui.painter(), pos2(bar.x_of(stop[PLACE]), bar.0.bottom() - 1.0), stop, outline);
    }
    stops.store(ui);
}

fn stop_fields(ui: &mut Ui, name: &str, stops: &mut Stops, opens_picker: bool) {
    ui.spacing_mut().item_spacing.x = FIELD_GAP;
    ui.spacing_mut().button_padding.x = 2.0;
    let row = row_height(ui);
    let place_width = PLACE_WIDTH * text_scale(ui);
    let color_width = ui.available_width() - place_width - color::intensity_width(ui) - row - 3.0 * FIELD_GAP;
    let beside_hex = color_width - color::field_size(ui).x - FIELD_GAP;
    let has_room_for_hex = beside_hex >= row / 2.0;

    let mut stop = stops.selected_stop();
    let mut picker = Picker::load(ui, &stop[..PLACE], intensity(&stop));
    let name = format!("{name} stop");
    let swatch_width = if has_room_for_hex { beside_hex } else { color_width.max(row) };
    let mut has_changed = color::swatch(ui, &name, &mut picker, swatch_width, opens_picker);
    has_changed |= has_room_for_hex && color::hex_field(ui, &name, &mut picker);
    has_changed |= color::intensity_field(ui, &name, &mut picker);
    if has_changed {
        picker.store(ui, &mut stop[..PLACE]);
        stops.replace_selected(&stop);
    }
    stops.field(ui, "at", PLACE, [0.0, 1.0], place_width);
    stops.delete_button(ui);
}

/// A colour that is brighter than white is clipped, as on the screen.
fn shown(color: [f64; 4]) -> Color32 {
    let [red, green, blue, alpha] = color.map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

fn paint_bar(ui: &Ui, bar: &Bar, components: &[f64]) {
    let rect = bar.0;
    if RAMP.stops(components).any(|stop| stop[3] < 1.0) {
        egui::color_picker::show_color_at(ui.painter(), Color32::TRANSPARENT, rect);
    }
    let columns = rect.width().max(1.0) as u32;
    let mut mesh = Mesh::default();
    for column in 0..columns {
        let [left, middle, right] = [0.0, 0.5, 1.0].map(|offset| (f64::from(column) + offset) / f64::from(columns));
        let strip = Rect::from_x_y_ranges(bar.x_of(left)..=bar.x_of(right), rect.y_range());
        mesh.add_colored_rect(strip, shown(RAMP.at(components, middle)));
    }
    ui.painter().add(mesh);
    ui.painter().rect_stroke(rect, 0, Stroke::new(1.0, Palette::of(ui).line), StrokeKind::Outside);
}

/// A handle shows the picker's colour, without intensity or alpha.
fn paint_handle(painter: &Painter, tip: Pos2, stop: &[f64], outline: Stroke) {
    let [red, green, blue] = [0, 1, 2].map(|channel| stop[channel] / intensity(stop));
    let side = HANDLE.x / 2.0 - 1.0;
    let bottom = TIP + HANDLE.y - 1.0;
    let corners = [Vec2::ZERO, vec2(side, TIP), vec2(side, bottom), vec2(-side, bottom), vec2(-side, TIP)];
    let corners = corners.map(|corner| tip + corner).into();
    painter.add(Shape::convex_polygon(corners, shown([red, green, blue, 1.0]), outline));
}
