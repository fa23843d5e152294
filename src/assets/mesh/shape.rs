//! This module generates the built-in meshes. Each reaches from -1 to 1.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::geometry::{Mesh, Vertex};

const TORUS_THICKNESS: f32 = 0.3;

pub fn generate(name: &str, divisions: u32) -> Mesh {
    // This gives the outward and the tangent direction on a circle around y. The middle of the image faces +z.
    let around = |u: f32| {
        (Vec3::new(-(u * TAU).sin(), 0.0, -(u * TAU).cos()), Vec3::new(-(u * TAU).cos(), 0.0, (u * TAU).sin()))
    };
    match name {
        "quad" => face(Vec3::Z, Vec3::X, 0.0, 1),
        "plane" => face(Vec3::Y, Vec3::X, 0.0, divisions),
        "cube" => {
            let sides = [
                (Vec3::Z, Vec3::X),
                (Vec3::NEG_Z, Vec3::NEG_X),
                (Vec3::X, Vec3::NEG_Z),
                (Vec3::NEG_X, Vec3::Z),
                (Vec3::Y, Vec3::X),
                (Vec3::NEG_Y, Vec3::X),
            ];
            let mut cube = Mesh::default();
            for (normal, tangent) in sides {
                cube.append(face(normal, tangent, 1.0, 1));
            }
            cube
        }
        "torus" => grid([64, 24], |u, v| {
            let (outwards, tangent) = around(u);
            let normal = Vec3::Y * (v * TAU).sin() - outwards * (v * TAU).cos();
            [outwards * (1.0 - TORUS_THICKNESS) + normal * TORUS_THICKNESS, normal, tangent]
        }),
        _ => grid([64, 32], |u, v| {
            let (outwards, tangent) = around(u);
            let normal = outwards * (v * PI).sin() + Vec3::Y * (v * PI).cos();
            [normal, normal, tangent]
        }),
    }
}

fn face(normal: Vec3, tangent: Vec3, distance: f32, divisions: u32) -> Mesh {
    grid([divisions; 2], |u, v| {
        [normal * distance + tangent * (2.0 * u - 1.0) + normal.cross(tangent) * (1.0 - 2.0 * v), normal, tangent]
    })
}

/// `surface` gives the position, the normal and the tangent at a uv.
fn grid([columns, rows]: [u32; 2], surface: impl Fn(f32, f32) -> [Vec3; 3]) -> Mesh {
    let cells = |columns: u32, rows: u32| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let vertices = cells(columns + 1, rows + 1).map(|(column, row)| {
        let uv = [column as f32 / columns as f32, row as f32 / rows as f32];
        let [position, normal, tangent] = surface(uv[0], uv[1]);
        Vertex { uv, normal: normal.into(), tangent: tangent.extend(1.0).into(), ..Vertex::at(position.into()) }
    });
    let triangles = cells(columns, rows).flat_map(|(column, row)| {
        let top = row * (columns + 1) + column;
        let bottom = (row + 1) * (columns + 1) + column;
        [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
    });
    Mesh { vertices: vertices.collect(), triangles: triangles.collect() }
}
