//! This module turns a host's view and projection into a camera for effects, and depths into distances.

use glam::{DMat4, Mat4, Vec3};

use crate::params::{Camera, DEPTH_RANGE, Eye};

/// `scene_depth` holds no more than this where nothing was drawn, even if the projection has no far plane.
const GREATEST_DISTANCE: f64 = 1e6;

/// This says how a depth buffer's values become distances along the view axis. It is `Mapping` in depth.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DepthMapping {
    /// With `t` going from 0 at the far plane to 1 at the near one, the distance is `(a + b t) / (c + d t)`.
    coefficients: [f32; 4],
    /// The distance is this where nothing was drawn.
    empty_distance: f32,
    /// This is 1 if the far plane's depth is 0, and 0 if its depth is 1.
    reversed: u32,
    padding: [u32; 2],
}

impl DepthMapping {
    /// This is the mapping of an effect's own camera.
    pub const OWN: Self = {
        let [near, far] = DEPTH_RANGE;
        Self { coefficients: [near * far, 0.0, near, far - near], empty_distance: far, reversed: 0, padding: [0; 2] }
    };

    /// Returns the mapping for the executor's own depth buffer, whose far plane is always at 1.
    pub fn unreversed(self) -> Self {
        Self { reversed: 0, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostCamera {
    view: Mat4,
    /// Depth runs from 0 at the near plane to 1 at the far one, whichever way the host's runs.
    projection: Mat4,
    position: Vec3,
    forward: Vec3,
    pub depth_mapping: DepthMapping,
}

impl HostCamera {
    /// Returns `None` unless both matrices can be inverted. An orthographic projection is taken to look along -z.
    pub fn new(view: Mat4, projection: Mat4) -> Option<Self> {
        let is_invertible = |matrix: Mat4| matrix.is_finite() && matrix.as_dmat4().determinant() != 0.0;
        if !is_invertible(view) || !is_invertible(projection) {
            return None;
        }
        let mut projection = projection.as_dmat4();
        let forward_z = if projection.z_axis.w > 0.0 { 1.0 } else { -1.0 };
        let depth_slope = projection.z_axis.z * projection.w_axis.w - projection.w_axis.z * projection.z_axis.w;
        let is_reversed = depth_slope * forward_z < 0.0;
        if is_reversed {
            // Effects test depth with `less`, so clip z becomes w - z.
            for column in 0..4 {
                projection.col_mut(column).z = projection.col(column).w - projection.col(column).z;
            }
        }
        let camera_to_world = view.inverse();
        Some(Self {
            view,
            projection: projection.as_mat4(),
            position: camera_to_world.w_axis.truncate(),
            forward: (camera_to_world.z_axis.truncate() * forward_z as f32).normalize_or(Vec3::NEG_Z),
            depth_mapping: DepthMapping { reversed: is_reversed.into(), ..mapping_of(&projection, forward_z) },
        })
    }

    pub fn eye(&self) -> Eye {
        Eye { view: self.view, projection: self.projection }
    }

    /// Returns this camera, aimed as far ahead as the effect's `own` is. The sun's shadows cover that distance.
    pub fn in_place_of(&self, own: Camera) -> Camera {
        let reach = own.position.distance(own.target);
        Camera { position: self.position, target: self.position + self.forward * reach, ..own }
    }
}

/// Solves `1 - t = clip z / clip w` for the view's z.
fn mapping_of(projection: &DMat4, forward_z: f64) -> DepthMapping {
    let z_column = projection.z_axis;
    let w_column = projection.w_axis;
    let coefficients =
        [forward_z * (w_column.z - w_column.w), forward_z * w_column.w, z_column.w - z_column.z, -z_column.w];
    let far = (coefficients[0] / coefficients[2]).abs();
    DepthMapping {
        coefficients: coefficients.map(|number| number as f32),
        empty_distance: far.clamp(DEPTH_RANGE[1].into(), GREATEST_DISTANCE) as f32,
        ..DepthMapping::OWN
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::{lh, rh};

    use super::*;

    /// Projects a point that lies `distance` ahead, and reads its depth back as depth.wgsl does.
    fn assert_round_trip(projection: Mat4, forward_z: f32) {
        let camera = HostCamera::new(Mat4::IDENTITY, projection).unwrap();
        assert_eq!(camera.forward, Vec3::Z * forward_z);
        for distance in [0.5, 7.0, 40.0] {
            let point = Vec3::new(0.1, 0.2, distance * forward_z);
            let depth = projection.project_point3(point).z;
            let from_far = if camera.depth_mapping.reversed == 1 { depth } else { 1.0 - depth };
            let [a, b, c, d] = camera.depth_mapping.coefficients;
            let found = (a + b * from_far) / (c + d * from_far);
            assert!((found - distance).abs() < 0.01, "{found} for {distance} with {projection}");
            assert!((camera.projection.project_point3(point).z - (1.0 - from_far)).abs() < 1e-5);
        }
    }

    #[test]
    fn every_usual_projection_gives_distances_back() {
        assert_round_trip(rh::proj::directx::perspective(1.0, 1.5, 0.1, 100.0), -1.0);
        assert_round_trip(lh::proj::directx::perspective(1.0, 1.5, 0.1, 100.0), 1.0);
        assert_round_trip(rh::proj::directx::perspective(1.0, 1.5, 100.0, 0.1), -1.0);
        assert_round_trip(rh::proj::directx::perspective_infinite_reverse(1.0, 1.5, 0.1), -1.0);
        assert_round_trip(rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, -10.0, 100.0), -1.0);
        assert_round_trip(rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, 100.0, 0.0), -1.0);
    }

    #[test]
    fn empty_pixels_lie_behind_all_that_was_drawn() {
        let empty = |projection| HostCamera::new(Mat4::IDENTITY, projection).unwrap().depth_mapping.empty_distance;
        assert_eq!(empty(rh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0)), 1000.0);
        assert!((empty(rh::proj::directx::perspective(1.0, 1.0, 1.0, 5000.0)) - 5000.0).abs() < 5.0);
        assert_eq!(empty(rh::proj::directx::perspective_infinite_reverse(1.0, 1.0, 0.1)), 1e6);
    }

    #[test]
    fn a_matrix_without_an_inverse_is_refused() {
        assert_eq!(HostCamera::new(Mat4::IDENTITY, Mat4::ZERO), None);
        assert_eq!(HostCamera::new(Mat4::NAN, Mat4::IDENTITY), None);
    }
}
