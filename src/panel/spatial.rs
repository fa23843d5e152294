//! This module shows the controls that are dragged in two dimensions: the dial, the pad and the trackball.

use egui::{Response, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};
use glam::{DQuat, DVec3};

use super::number::snap;
use super::style::{Palette, row_height};

fn allocate(ui: &mut Ui, side: f32, name: &str, kind: &str) -> Response {
    let response = ui.allocate_response(Vec2::splat(side), Sense::drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, format!("{name} {kind}")));
    response.on_hover_cursor(egui::CursorIcon::Grab)
}

/// Zero points right, and degrees run anticlockwise.
pub fn dial(ui: &mut Ui, name: &str, range: Option<[f64; 2]>, step: Option<f64>, degrees: &mut f64) {
    let side = row_height(ui);
    let response = allocate(ui, side, name, "dial");
    let center = response.rect.center();
    if let Some(pointer) = response.interact_pointer_pos() {
        // The dial turns the shorter way round, so that it can be wound past 360 degrees.
        let turn = (f64::from(-(pointer - center).angle().to_degrees()) - *degrees + 180.0).rem_euclid(360.0) - 180.0;
        let [least, greatest] = range.unwrap_or([f64::MIN, f64::MAX]);
        let turned = [0.0, 360.0, -360.0].map(|lap| *degrees + turn + lap);
        let inside = turned.into_iter().find(|turned| (least..=greatest).contains(turned));
        *degrees = snap(inside.unwrap_or(turned[0]), 0.0, step.or(Some(1.0))).max(least).min(greatest);
    }
    let palette = Palette::of(ui);
    let tip = center + Vec2::angled(-degrees.to_radians() as f32) * (side / 2.0 - 2.0);
    ui.painter().circle(
        center,
        side / 2.0 - 0.5,
        palette.control,
        Stroke::new(1.0, if response.hovered() { palette.muted } else { palette.line }),
    );
    ui.painter().line_segment([center, tip], Stroke::new(2.0, palette.accent));
}

/// `ends` has the values at the left and the right, and then those at the top and the bottom.
pub fn pad(ui: &mut Ui, name: &str, side: f32, ends: [[f64; 2]; 2], step: Option<f64>, point: &mut [f64]) {
    let response = allocate(ui, side, name, "pad");
    let rect = response.rect;
    let inner = rect.shrink(4.0);
    if let Some(pointer) = response.interact_pointer_pos() {
        let fraction = (inner.clamp(pointer) - inner.min) / inner.size();
        // Without a step of its own, the pad rounds to a power of ten near a hundredth of its range.
        for (axis, [from, to]) in ends.into_iter().enumerate() {
            let fine = 10_f64.powf(((to - from).abs().max(1e-30) / 100.0).log10().floor());
            point[axis] = snap(egui::lerp(from..=to, f64::from(fraction[axis])), from.min(to), step.or(Some(fine)));
        }
    }
    let fraction = |axis: usize| {
        egui::emath::inverse_lerp(ends[axis][0]..=ends[axis][1], point[axis]).unwrap_or(0.5).clamp(0.0, 1.0) as f32
    };
    let palette = Palette::of(ui);
    let painter = ui.painter();
    let line = Stroke::new(1.0, palette.line);
    painter.rect(rect, 4, palette.sunken, line, egui::StrokeKind::Inside);
    painter.hline(rect.x_range(), rect.center().y, line);
    painter.vline(rect.center().x, rect.y_range(), line);
    painter.circle_filled(inner.lerp_inside(vec2(fraction(0), fraction(1))), 4.0, palette.accent);
}

/// The ball is seen from +z with y up. Dragging rolls it, so the far side can be reached too.
pub fn trackball(ui: &mut Ui, name: &str, side: f32, components: &mut [f64]) {
    let response = allocate(ui, side, name, "trackball");
    let center = response.rect.center();
    let radius = side / 2.0 - 2.0;
    let mut direction = DVec3::from_slice(components).normalize_or(DVec3::Y);
    let roll = response.drag_delta() / radius;
    if roll != Vec2::ZERO {
        direction = DQuat::from_scaled_axis(DVec3::new(roll.y.into(), roll.x.into(), 0.0)) * direction;
        components.copy_from_slice(&direction.to_array().map(|component| snap(component, 0.0, Some(0.001))));
    }
    let palette = Palette::of(ui);
    let painter = ui.painter();
    let line = Stroke::new(1.0, palette.line);
    painter.circle(center, radius, palette.sunken, line);
    for radii in [vec2(radius, radius * 0.3), vec2(radius * 0.3, radius)] {
        painter.add(egui::Shape::ellipse_stroke(center, radii, line));
    }
    let tip = center + vec2(direction.x as f32, -direction.y as f32) * (radius - 2.0);
    let in_front = direction.z >= 0.0;
    painter.line_segment([center, tip], Stroke::new(1.5, if in_front { palette.accent } else { palette.muted }));
    painter.circle(tip, 3.5, if in_front { palette.accent } else { palette.sunken }, Stroke::new(1.0, palette.accent));
}
