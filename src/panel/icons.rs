//! This module draws icons from lines, so that they need no font.

use egui::{Color32, Painter, Pos2, Response, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::style::{Palette, row_height};

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    StepBack,
    Step,
    Restart,
    Undo,
    Redo,
    Reset,
    Close,
    Camera,
    Record,
    Recording,
    Export,
    Sound,
    Muted,
    Dice,
    Fullscreen,
    Panel,
    Code,
    Pencil,
    Loupe,
    Help,
    Folded,
    Unfolded,
    Next,
    Previous,
    Timeline,
}

/// `name` is for screen readers and tests.
pub fn button(ui: &mut Ui, icon: Icon, name: &str, tooltip: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(row_height(ui)), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let is_lit = response.hovered() || response.has_focus();
    if is_lit {
        ui.painter().rect_filled(rect, 4, ui.visuals().widgets.hovered.bg_fill);
    }
    let palette = Palette::of(ui);
    let color = match icon {
        Icon::Recording => palette.error,
        _ if is_lit => palette.text,
        _ => palette.muted,
    };
    paint(ui.painter(), icon, rect.center(), color);
    response.on_hover_text(tooltip)
}

/// Each icon is about 14 points wide. Its coordinates are relative to `center`, with y growing downwards.
pub fn paint(painter: &Painter, icon: Icon, center: Pos2, color: Color32) {
    let stroke = Stroke::new(1.5, color);
    let mirror = if matches!(icon, Icon::Redo | Icon::StepBack | Icon::Previous) { -1.0 } else { 1.0 };
    let place = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| center + vec2(x * mirror, y)).collect();
    let line = |points: &[(f32, f32)]| _ = painter.add(Shape::line(place(points), stroke));
    let solid = |points: &[(f32, f32)]| _ = painter.add(Shape::convex_polygon(place(points), color, Stroke::NONE));
    let bar = |x: f32, width: f32| solid(&[(x, -5.0), (x + width, -5.0), (x + width, 5.0), (x, 5.0)]);
    let arc = |(x, y): (f32, f32), radius: f32, from: f32, to: f32| {
        let angles = (0..=16_u8).map(|step| egui::lerp(from..=to, f32::from(step) / 16.0).to_radians());
        line(&angles.map(|angle| (x + radius * angle.cos(), y + radius * angle.sin())).collect::<Vec<_>>());
    };
    match icon {
        Icon::Play => solid(&[(-4.0, -6.0), (6.0, 0.0), (-4.0, 6.0)]),
        Icon::Pause => {
            bar(-4.5, 3.0);
            bar(1.5, 3.0);
        }
        Icon::Step | Icon::StepBack => {
            line(&[(-4.0, -4.5), (0.5, 0.0), (-4.0, 4.5)]);
            bar(3.0, 1.5);
        }
        Icon::Restart => {
            bar(-5.0, 2.0);
            solid(&[(5.0, -5.0), (5.0, 5.0), (-3.0, 0.0)]);
        }
        Icon::Undo | Icon::Redo => {
            line(&[(-2.5, -5.5), (-5.5, -2.5), (-2.5, 0.5)]);
            line(&[(-5.5, -2.5), (1.5, -2.5)]);
            arc((1.5, 1.25), 3.75, -90.0, 90.0);
            line(&[(1.5, 5.0), (-2.0, 5.0)]);
        }
        Icon::Reset => {
            arc((0.0, 0.0), 4.5, -150.0, 160.0);
            line(&[(-4.6, -5.6), (-4.2, -2.0), (-0.6, -2.2)]);
        }
        Icon::Close => {
            line(&[(-4.0, -4.0), (4.0, 4.0)]);
            line(&[(-4.0, 4.0), (4.0, -4.0)]);
        }
        Icon::Camera => {
            line(&[
                (-6.5, 5.0),
                (-6.5, -3.0),
                (-3.5, -3.0),
                (-2.0, -5.0),
                (2.0, -5.0),
                (3.5, -3.0),
                (6.5, -3.0),
                (6.5, 5.0),
                (-7.2, 5.0),
            ]);
            painter.circle_stroke(center + vec2(0.0, 0.7), 1.6, stroke);
        }
        Icon::Record => {
            painter.circle_stroke(center, 5.5, stroke);
            painter.circle_filled(center, 2.75, color);
        }
        Icon::Recording => _ = painter.rect_filled(egui::Rect::from_center_size(center, Vec2::splat(10.0)), 2, color),
        Icon::Export => {
            line(&[(-5.5, 1.0), (-5.5, 5.0), (5.5, 5.0), (5.5, 1.0)]);
            line(&[(0.0, 2.0), (0.0, -5.5)]);
            line(&[(-3.0, -2.5), (0.0, -5.5), (3.0, -2.5)]);
        }
        Icon::Sound | Icon::Muted => {
            solid(&[(-6.5, -2.0), (-3.5, -2.0), (-3.5, 2.0), (-6.5, 2.0)]);
            solid(&[(-4.0, -2.0), (0.0, -5.5), (0.0, 5.5), (-4.0, 2.0)]);
            match icon {
                Icon::Sound => {
                    arc((0.0, 0.0), 3.0, -45.0, 45.0);
                    arc((0.0, 0.0), 6.0, -45.0, 45.0);
                }
                _ => {
                    line(&[(2.3, -2.2), (6.7, 2.2)]);
                    line(&[(2.3, 2.2), (6.7, -2.2)]);
                }
            }
        }
        Icon::Dice => {
            painter.rect_stroke(
                egui::Rect::from_center_size(center, Vec2::splat(12.0)),
                3,
                stroke,
                egui::StrokeKind::Middle,
            );
            for offset in [-2.6, 0.0, 2.6] {
                painter.circle_filled(center + vec2(offset, -offset), 1.15, color);
            }
        }
        Icon::Fullscreen => {
            for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                line(&[(5.5 * x, 2.0 * y), (5.5 * x, 5.5 * y), (2.0 * x, 5.5 * y)]);
            }
        }
        Icon::Panel => {
            line(&[(6.0, -4.5), (-6.0, -4.5), (-6.0, 4.5), (6.0, 4.5)]);
            bar(2.0, 4.5);
        }
        Icon::Code => {
            line(&[(-2.5, -4.0), (-6.5, 0.0), (-2.5, 4.0)]);
            line(&[(2.5, -4.0), (6.5, 0.0), (2.5, 4.0)]);
        }
        Icon::Pencil => line(&[(-5.5, 5.5), (-4.7, 2.0), (3.0, -5.7), (5.7, -3.0), (-2.0, 4.7), (-5.5, 5.5)]),
        Icon::Loupe => {
            painter.circle_stroke(center + vec2(-1.2, -1.2), 3.8, stroke);
            line(&[(2.0, 2.0), (6.0, 6.0)]);
        }
        Icon::Help => {
            arc((0.0, -2.5), 3.0, -180.0, 80.0);
            line(&[(0.3, 0.3), (0.0, 2.3)]);
            painter.circle_filled(center + vec2(0.0, 5.0), 1.1, color);
        }
        Icon::Timeline => {
            line(&[(-7.0, 0.0), (7.0, 0.0)]);
            solid(&[(0.0, -5.0), (5.0, 0.0), (0.0, 5.0), (-5.0, 0.0)]);
        }
        Icon::Folded | Icon::Next | Icon::Previous => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
        Icon::Unfolded => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
    }
}
