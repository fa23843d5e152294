//! This module cuts a face of any shape, in any plane, into triangles that keep its winding.

use glam::DVec2;

/// Ear clipping can take the square of a face's corners.
const MAX_CONCAVE_CORNERS: usize = 50_000;

/// Returns indices into `corners`, of which there must be three or more.
pub fn triangulate(corners: &[[f64; 3]]) -> Result<Vec<[usize; 3]>, String> {
    // The projection looks at the face from its front, so the outline runs anticlockwise.
    let mut outline = Vec::new();
    let has_plane = corners.len() > 3
        && corners.as_flattened().iter().all(|coordinate| coordinate.is_finite())
        && earcut::utils3d::project3d_to_2d(corners, corners.len(), &mut outline);
    let fan: Vec<_> = (2..corners.len()).map(|corner| [0, corner - 1, corner]).collect();
    // A fan is right wherever none of its triangles turns over, and it keeps the diagonal that other tools draw.
    if !has_plane || fan.iter().all(|&triangle| signed_area(&outline, triangle) >= 0.0) {
        return Ok(fan);
    }
    if corners.len() > MAX_CONCAVE_CORNERS {
        return Err(format!("a concave face has more than the limit of {MAX_CONCAVE_CORNERS} corners"));
    }
    let mut indices = Vec::new();
    earcut::Earcut::new().earcut_slice::<usize>(&outline, &[], &mut indices);
    let facing_front =
        |&[a, b, c]: &[usize; 3]| if signed_area(&outline, [a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
    Ok(indices.as_chunks().0.iter().map(facing_front).collect())
}

/// The area is positive for an anticlockwise triangle.
fn signed_area(outline: &[[f64; 2]], triangle: [usize; 3]) -> f64 {
    let [a, b, c] = triangle.map(|corner| DVec2::from(outline[corner]));
    (b - a).perp_dot(c - a) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triangles_of_a_concave_face_stay_inside_it() {
        let arrow = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
        let triangles = triangulate(&arrow.map(|[x, y]| [x, y, 5.0])).unwrap();
        let areas: Vec<f64> = triangles.iter().map(|&triangle| signed_area(&arrow, triangle)).collect();
        assert_eq!(areas, [2.0, 2.0]);
    }
}
