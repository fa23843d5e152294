//! This module paints the lanes. It keeps their shapes, since only the playhead changes while keys play.

use std::collections::HashMap;

use egui::{Color32, Rect, Shape, Ui, pos2};

use super::diamonds::Diamonds;
use super::graph;
use super::scale::{REACH, Scale};
use super::selection::KeySelection;
use crate::effect::{Effect, Widget};
use crate::params::Values;
use crate::params::keys::{Role, Track};
use crate::ui::theme;

/// Of keys that are nearer than this many points, only one is drawn.
const DENSEST: f32 = 5.0;

/// The shapes were made from all of this.
struct DrawnFrom {
    values: Values,
    selection: KeySelection,
    lanes: Rect,
    scale: Scale,
}

#[derive(Default)]
pub struct LaneDrawings {
    from: Option<DrawnFrom>,
    shapes: HashMap<String, Vec<Shape>>,
}

impl LaneDrawings {
    /// Forgets the shapes if they are out of date. `lanes` covers all of the lanes.
    pub fn follow(&mut self, values: &Values, selection: &KeySelection, lanes: Rect, scale: Scale) {
        let is_current = |from: &DrawnFrom| {
            from.values.shares_tracks_with(values)
                && from.selection == *selection
                && from.lanes == lanes
                && from.scale == scale
        };
        if !self.from.as_ref().is_some_and(is_current) {
            self.from = Some(DrawnFrom { values: values.clone(), selection: selection.clone(), lanes, scale });
            self.shapes.clear();
        }
    }

    pub fn paint(&mut self, ui: &Ui, lane: Rect, effect: &Effect, name: &str, track: &Track) {
        let Some(DrawnFrom { selection, scale, .. }) = &self.from else { return };
        let mut painter = ui.painter().with_clip_rect(lane);
        painter.rect_filled(lane.with_min_y(lane.top() + 2.0), 0, theme::SUNKEN);
        if track.role == Role::Overruled {
            painter.multiply_opacity(0.4);
        }
        let parameter = effect.parameters.get(name);
        if parameter.is_none_or(|parameter| matches!(parameter.widget, Widget::Choice(_))) {
            graph::words(&painter, lane, scale, track);
        }
        let shapes = self.shapes.entry(name.to_owned()).or_insert_with(|| {
            let mut shapes = parameter.map(|it| graph::shapes(lane, scale, track, it)).unwrap_or_default();
            shapes.push(diamonds(lane, scale, track, |time| selection.contains(name, time)));
            shapes
        });
        painter.extend(shapes.iter().cloned());
    }
}

fn diamonds(lane: Rect, scale: &Scale, track: &Track, is_selected: impl Fn(f64) -> bool) -> Shape {
    let mut diamonds = Diamonds::default();
    let mut last_x = f32::NEG_INFINITY;
    for key in graph::keys_in(track, scale, lane.x_range().expand(REACH)) {
        let center = pos2(scale.x_of(key.time), lane.center().y);
        let (spacing, radius, color) =
            if is_selected(key.time) { (1.0, 7.0, Color32::WHITE) } else { (DENSEST, 5.5, theme::KEY) };
        if center.x - last_x >= spacing {
            last_x = center.x;
            diamonds.add(center, radius + 1.5, theme::SUNKEN);
            diamonds.add(center, radius, color);
        }
    }
    diamonds.into_shape()
}
