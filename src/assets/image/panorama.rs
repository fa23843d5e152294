//! This module turns a panorama into the faces of a cube, or into ambient light. Its middle lies towards -z.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::{Rgba, Rgba32FImage};

use crate::params::sky::{self, Harmonics};

pub fn cube_side(panorama_width: u32) -> u32 {
    (panorama_width / 4).clamp(1, 2048)
}

pub fn cube_faces(panorama: &Rgba32FImage) -> Vec<Rgba32FImage> {
    (0..6).map(|face| cube_face(panorama, face)).collect()
}

fn cube_face(panorama: &Rgba32FImage, face: usize) -> Rgba32FImage {
    let side = cube_side(panorama.width());
    Rgba32FImage::from_fn(side, side, |x, y| {
        let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
        let directions = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
        let ray = Vec3::from(directions[face]).normalize();
        let u = 0.5 + ray.x.atan2(-ray.z) / TAU;
        let v = ray.y.acos() / PI;
        image::imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0)).unwrap_or(Rgba([0.0; 4]))
    })
}

/// `panorama` holds linear light.
pub fn harmonics(panorama: &Rgba32FImage) -> Harmonics {
    // A picture of a few pixels still covers the whole sphere.
    let width = panorama.width().max(64);
    let height = panorama.height().max(32);
    sky::project((0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| {
        let u = (x as f32 + 0.5) / width as f32;
        let v = (y as f32 + 0.5) / height as f32;
        let pixel = panorama.get_pixel((u * panorama.width() as f32) as u32, (v * panorama.height() as f32) as u32);
        let longitude = (u - 0.5) * TAU;
        let radius = (v * PI).sin();
        (
            Vec3::new(radius * longitude.sin(), (v * PI).cos(), -radius * longitude.cos()),
            Vec3::from_slice(&pixel.0),
            radius,
        )
    }))
}
