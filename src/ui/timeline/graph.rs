//! This module draws what a track does over time: a curve for each number, a band for a colour, or words.

use egui::{Align2, Color32, FontId, Mesh, Painter, Rangef, Rect, Shape, Stroke, pos2};
use serde_json::Value;

use super::scale::Scale;
use crate::effect::{Parameter, Widget, intensity};
use crate::panel::number::brief;
use crate::params::keys::{Key, Track};
use crate::ui::theme;

/// The value is worked out at places that are this many points apart.
const SAMPLE_SPACING: f32 = 3.0;
/// A word is left out where it has fewer points than this before the next key.
const NARROWEST_WORD: f32 = 36.0;
const COMPONENT_COLORS: [Color32; 4] = [
    Color32::from_rgb(0xe0, 0x7a, 0x7a),
    Color32::from_rgb(0x7f, 0xc9, 0x86),
    Color32::from_rgb(0x6c, 0xa6, 0xf0),
    theme::MUTED,
];

/// Returns no shapes for a choice, which has [`words`].
pub fn shapes(lane: Rect, scale: &Scale, track: &Track, parameter: &Parameter) -> Vec<Shape> {
    match parameter.widget {
        Widget::Choice(_) => Vec::new(),
        Widget::Color { .. } => vec![band(lane, &samples(lane, scale, track, parameter))],
        _ if (1..=COMPONENT_COLORS.len()).contains(&parameter.shape.components()) => {
            curves(lane, track, &samples(lane, scale, track, parameter))
        }
        _ => {
            let ends = [0, track.keys.len() - 1].map(|index| scale.x_of(track.keys[index].time));
            vec![Shape::hline(Rangef::new(ends[0], ends[1]), lane.center().y, Stroke::new(1.5, theme::MUTED))]
        }
    }
}

/// Returns the keys whose stretches reach into `x`.
pub fn keys_in<'a>(track: &'a Track, scale: &Scale, x: Rangef) -> &'a [Key] {
    let first = track.keys.index_at(scale.time_at(x.min));
    &track.keys[first..=track.keys.index_at(scale.time_at(x.max))]
}

/// Spells a key's value in a few words.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Null => "its own file".into(),
        Value::Bool(true) => "on".into(),
        Value::Bool(false) => "off".into(),
        Value::Number(number) => brief(number.as_f64().unwrap_or_default()),
        Value::String(text) => text.rsplit('/').next().unwrap_or_default().into(),
        Value::Array(items) => items.iter().map(describe).collect::<Vec<_>>().join(", "),
        Value::Object(ramp) => ramp.keys().map(|kind| format!("a {kind}")).collect(),
    }
}

fn samples(lane: Rect, scale: &Scale, track: &Track, parameter: &Parameter) -> Vec<(f32, Vec<f64>)> {
    let places = (0..=(lane.width() / SAMPLE_SPACING).ceil() as u32).map(|n| lane.left() + n as f32 * SAMPLE_SPACING);
    places.map(|x| (x, track.value_at(parameter, scale.time_at(x)))).collect()
}

fn curves(lane: Rect, track: &Track, samples: &[(f32, Vec<f64>)]) -> Vec<Shape> {
    let numbers = track.components.iter().flatten().copied();
    let least = numbers.clone().fold(f64::INFINITY, f64::min);
    let height = numbers.fold(least, f64::max) - least;
    let y_of = |number: f64| {
        let share = if height > 0.0 { (number - least) / height } else { 0.5 };
        egui::lerp(lane.bottom() - 4.0..=lane.top() + 4.0, share as f32)
    };
    let count = track.components[0].len();
    let curve = |(component, color): (usize, Color32)| {
        let color = if count == 1 { theme::ACCENT } else { color };
        let points = samples.iter().map(|(x, value)| pos2(*x, y_of(value[component])));
        Shape::line(points.collect(), Stroke::new(1.0, color.gamma_multiply(0.8)))
    };
    COMPONENT_COLORS.into_iter().enumerate().take(count).map(curve).collect()
}

fn band(lane: Rect, samples: &[(f32, Vec<f64>)]) -> Shape {
    let mut mesh = Mesh::default();
    for (index, (x, color)) in (0_u32..).zip(samples) {
        let [red, green, blue] = [0, 1, 2].map(|channel| (color[channel] / intensity(color) * 255.0).round() as u8);
        for y in [lane.center().y - 4.0, lane.center().y + 4.0] {
            mesh.colored_vertex(pos2(*x, y), Color32::from_rgb(red, green, blue));
        }
        if let Some(before) = index.checked_sub(1).map(|before| 2 * before) {
            mesh.add_triangle(before, before + 1, before + 2);
            mesh.add_triangle(before + 1, before + 2, before + 3);
        }
    }
    mesh.into()
}

/// Writes each key's value after it, for a choice or a slot.
pub fn words(painter: &Painter, lane: Rect, scale: &Scale, track: &Track) {
    let keys = keys_in(track, scale, lane.x_range());
    for (index, key) in keys.iter().enumerate() {
        let left = scale.x_of(key.time).max(lane.left()) + 10.0;
        let right = keys.get(index + 1).map_or(lane.right(), |next| scale.x_of(next.time) - 8.0);
        if right - left >= NARROWEST_WORD {
            let room = Rect::from_x_y_ranges(left..=right, lane.y_range());
            let font = FontId::proportional(12.0);
            let word = describe(&key.value);
            painter.with_clip_rect(room).text(room.left_center(), Align2::LEFT_CENTER, word, font, theme::MUTED);
        }
    }
}
