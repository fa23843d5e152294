//! This module draws the diamonds that stand for keys. They share one mesh, since there may be thousands.

use egui::{Color32, Mesh, Pos2, Shape, Vec2};

const CORNERS: [Vec2; 4] = [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT];

#[derive(Default)]
pub struct Diamonds(Mesh);

impl Diamonds {
    /// Its edge fades out over one point, as those of egui's own shapes do.
    pub fn add(&mut self, center: Pos2, radius: f32, color: Color32) {
        let mesh = &mut self.0;
        let first = mesh.vertices.len() as u32;
        for corner in CORNERS {
            mesh.colored_vertex(center + corner * (radius - 0.6), color);
            mesh.colored_vertex(center + corner * (radius + 0.6), Color32::TRANSPARENT);
        }
        mesh.add_triangle(first, first + 2, first + 4);
        mesh.add_triangle(first, first + 4, first + 6);
        for side in 0..4 {
            let inner = first + 2 * side;
            let next = first + 2 * ((side + 1) % 4);
            mesh.add_triangle(inner, inner + 1, next + 1);
            mesh.add_triangle(inner, next + 1, next);
        }
    }

    pub fn into_shape(self) -> Shape {
        self.0.into()
    }
}
