//! This module shows a curve: a graph with points to drag, and the coordinates of one.

use egui::{Align2, Pos2, Rect, Shape, Stroke, StrokeKind, TextStyle, Ui, Vec2, pos2, vec2};

use super::stops::{FIELD_GAP, StopLayout, Stops};
use crate::effect::Ramp;
use crate::panel::number::{brief, snap};
use crate::panel::style::{GAP, Palette, row_height, text_scale};

const RAMP: Ramp = Ramp::Curve;
/// The graph is as high as this many lines.
const LINES: f32 = 4.0;
/// Points at the ends of the ranges lie this far inside the frame.
const MARGIN: f32 = 7.0;
/// The ends of the range are written in a strip this wide, left of the graph.
const SCALE_WIDTH: f32 = 22.0;
const HINT: &str = "Click to add a point, and drag it to move it.\nThe Delete key removes the one under the pointer.";

struct Graph {
    rect: Rect,
    /// These are the heights at its bottom and at its top.
    range: [f64; 2],
}

impl Graph {
    fn position_of(&self, x: f64, y: f64) -> Pos2 {
        let [least, greatest] = self.range;
        self.rect.lerp_inside(vec2(x as f32, ((greatest - y) / (greatest - least)) as f32))
    }
}

impl StopLayout for Graph {
    fn distance(&self, point: &[f64], pointer: Pos2) -> f32 {
        self.position_of(point[0], point[1]).distance(pointer)
    }

    fn new_stop(&self, _: &[f64], pointer: Pos2) -> Vec<f64> {
        let mut point = vec![0.0, self.range[0]];
        self.shift(&mut point, pointer - self.rect.left_bottom());
        point
    }

    fn shift(&self, point: &mut [f64], by: Vec2) {
        let [least, greatest] = self.range;
        let share = by / self.rect.size();
        let fine = 10_f64.powf((greatest - least).log10().floor() - 3.0);
        point[0] = snap(point[0] + f64::from(share.x), 0.0, Some(0.001)).clamp(0.0, 1.0);
        point[1] = snap(point[1] - f64::from(share.y) * (greatest - least), 0.0, Some(fine)).clamp(least, greatest);
    }

    /// A point is often dragged past the frame to pin it to an edge, which must not delete it.
    fn is_torn_off(&self, _: Pos2) -> bool {
        false
    }
}

pub fn height(ui: &Ui) -> f32 {
    (LINES + 1.0) * row_height(ui) + GAP
}

/// The graph spans `range`, or 0 to 1, and any point that has been typed outside that.
pub fn show(ui: &mut Ui, name: &str, range: Option<[f64; 2]>, components: &mut Vec<f64>) {
    let widen = |[least, greatest]: [f64; 2], point: &[f64]| [least.min(point[1]), greatest.max(point[1])];
    let given = range.filter(|[least, greatest]| least < greatest).unwrap_or([0.0, 1.0]);
    let needed = RAMP.stops(components).fold(given, widen);
    let mut stops = Stops::load(ui, RAMP, name, components);
    // The scale holds still during a drag.
    let range_id = ui.scope_id().with("range");
    let range = ui.data(|data| data.get_temp(range_id)).filter(|_| stops.is_dragged()).unwrap_or(needed);
    ui.data_mut(|data| data.insert_temp(range_id, range));

    let area = stops.allocate(ui, LINES * row_height(ui));
    let frame = area.rect;
    let scale_width = SCALE_WIDTH * text_scale(ui);
    let graph = Graph { rect: frame.with_min_x(frame.left() + scale_width).shrink(MARGIN), range };
    stops.interact(ui, &area, &graph);
    area.on_hover_text(HINT);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = FIELD_GAP;
        let width = (ui.available_width() - row_height(ui)) / 2.0 - FIELD_GAP;
        stops.field(ui, "x", 0, [0.0, 1.0], width);
        stops.field(ui, "y", 1, [-Ramp::LARGEST, Ramp::LARGEST], width);
        stops.delete_button(ui);
    });
    paint_grid(ui, frame, &graph);
    paint_curve(ui, &graph, &stops);
    stops.store(ui);
}

fn paint_grid(ui: &Ui, frame: Rect, graph: &Graph) {
    let palette = Palette::of(ui);
    let painter = ui.painter();
    painter.rect(frame, 4, palette.sunken, Stroke::new(1.0, palette.line), StrokeKind::Inside);
    let line = Stroke::new(1.0, palette.line.gamma_multiply(0.6));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let crossing = graph.rect.lerp_inside(Vec2::splat(share));
        painter.vline(crossing.x, graph.rect.y_range(), line);
        painter.hline(graph.rect.x_range(), crossing.y, line);
    }
    let font = TextStyle::Small.resolve(ui.style());
    let left = frame.left() + 4.0;
    let [least, greatest] = graph.range;
    painter.text(pos2(left, graph.rect.top() - 4.0), Align2::LEFT_TOP, brief(greatest), font.clone(), palette.muted);
    painter.text(pos2(left, graph.rect.bottom() + 4.0), Align2::LEFT_BOTTOM, brief(least), font, palette.muted);
}

fn paint_curve(ui: &Ui, graph: &Graph, stops: &Stops) {
    let palette = Palette::of(ui);
    let steps = graph.rect.width().max(1.0) as u32;
    let places = (0..=steps).map(|step| f64::from(step) / f64::from(steps));
    let line = places.map(|x| graph.position_of(x, RAMP.at(stops.components, x)[0]));
    ui.painter().add(Shape::line(line.collect(), Stroke::new(1.5, palette.text)));
    for (index, point) in RAMP.stops(stops.components).enumerate() {
        let fill = if index == stops.selected() { palette.accent } else { palette.sunken };
        let radius = if Some(index) == stops.hovered { 5.0 } else { 4.0 };
        ui.painter().circle(graph.position_of(point[0], point[1]), radius, fill, Stroke::new(1.5, palette.accent));
    }
}
