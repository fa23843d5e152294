//! This module works out the size at which the picture is drawn, and where it lies in the room that the panels leave.

use egui::{Rect, Vec2};

use crate::effect::Canvas;
use crate::params::Viewport;
use crate::render::{Background, Picture, Presentation};

/// Sizes are in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PictureLayout {
    pub canvas: Canvas,
    /// The picture has this size at a render scale of 1.
    pub full_size: [u32; 2],
    pub render_scale: f64,
    pub viewport: Viewport,
}

impl PictureLayout {
    /// While there is a `projector` of some size, the picture is made for that, and the window's `area` only shows it.
    pub fn new(canvas: Canvas, area: [u32; 2], projector: Option<[u32; 2]>, render_scale: f64) -> Self {
        let area = area.map(|side| side.max(1));
        let full_size = canvas.shape.size_for(projector.unwrap_or(area));
        Self {
            canvas,
            full_size,
            render_scale: if canvas.shape.is_pixelated() { 1.0 } else { render_scale },
            viewport: canvas.shape.letterbox(full_size, area),
        }
    }

    pub fn drawn_size(&self) -> [u32; 2] {
        self.full_size.map(|side| ((f64::from(side) * self.render_scale).round() as u32).max(1))
    }

    /// Returns the viewport in points, given the `area` in points.
    pub fn rect_in(&self, area: Rect, pixels_per_point: f32) -> Rect {
        let to_points = |pixels: [u32; 2]| Vec2::from(pixels.map(|count| count as f32 / pixels_per_point));
        Rect::from_min_size(area.min + to_points(self.viewport.origin), to_points(self.viewport.size))
    }

    pub fn in_window<'a>(&self, picture: &'a Picture) -> Presentation<'a> {
        self.present(picture, self.viewport, Background::Chequer)
    }

    pub fn on_projector<'a>(&self, picture: &'a Picture, size: [u32; 2]) -> Presentation<'a> {
        self.present(picture, self.canvas.shape.letterbox(self.full_size, size), Background::Black)
    }

    fn present<'a>(&self, picture: &'a Picture, viewport: Viewport, background: Background) -> Presentation<'a> {
        Presentation {
            is_pixelated: self.canvas.shape.is_pixelated(),
            background: self.canvas.is_transparent.then_some(background),
            ..Presentation::opaque(picture, viewport)
        }
    }
}
