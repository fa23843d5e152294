//! Defines the orbit camera, and its view and projection matrices.

use glam::{Mat4, Quat, Vec2, Vec3};

use super::edit::Edit;
use super::values::Values;
use crate::effect::Effect;

/// Things are drawn between these distances along the view axis.
pub const DEPTH_RANGE: [f32; 2] = [0.05, 1000.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// This is the vertical field of view, in degrees.
    pub fov: f32,
}

/// A view and a projection.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub view: Mat4,
    pub projection: Mat4,
}

impl Eye {
    /// The y axis is up, unless the eye looks straight up or down.
    pub fn looking(from: Vec3, towards: Vec3, projection: Mat4) -> Self {
        let forward = towards.normalize_or(Vec3::NEG_Z);
        let up = if forward.y.abs() > 0.99999 { Vec3::NEG_Z } else { Vec3::Y };
        Self { view: glam::camera::rh::view::look_at_mat4(from, from + forward, up), projection }
    }

    pub fn perspective(degrees: f32, aspect: f32, far: f32) -> Mat4 {
        glam::camera::rh::proj::directx::perspective(
            degrees.clamp(0.1, 175.0).to_radians(),
            aspect,
            DEPTH_RANGE[0],
            far.max(2.0 * DEPTH_RANGE[0]),
        )
    }
}

impl Camera {
    pub fn of(values: &Values) -> Self {
        Self {
            position: values.vec3("camera.position"),
            target: values.vec3("camera.target"),
            fov: values.vec3("camera.fov").x,
        }
    }

    pub fn eye(&self, aspect: f32) -> Eye {
        Eye::looking(self.position, self.target - self.position, Eye::perspective(self.fov, aspect, DEPTH_RANGE[1]))
    }

    /// Returns the edits that move it.
    /// `orbit` and `pan` are in heights of the picture with y down, and `zoom` scales the distance.
    pub fn moved(&self, orbit: Vec2, pan: Vec2, zoom: f32) -> [Edit; 2] {
        let offset = self.position - self.target;
        let length = (offset.length() * zoom).clamp(0.1, 500.0);
        let back = offset.normalize_or(Vec3::Z);
        let pitch = (back.y.clamp(-1.0, 1.0).asin() + orbit.y * 3.0).clamp(-1.55, 1.55);
        let turn = Quat::from_rotation_y(back.x.atan2(back.z) - orbit.x * 3.0) * Quat::from_rotation_x(-pitch);
        let target =
            self.target + turn * Vec3::new(-pan.x, pan.y, 0.0) * length * 2.0 * (self.fov.to_radians() / 2.0).tan();
        let set = |name: &str, point: Vec3| {
            Edit::Set(name.into(), point.to_array().map(|at| (f64::from(at) * 1e4).round() / 1e4).into())
        };
        [set("camera.position", target + turn * Vec3::Z * length), set("camera.target", target)]
    }
}

impl Values {
    /// Returns these values of `effect`, seen through the camera of `other`, with its keys.
    pub fn with_camera_of(&self, other: &Self, effect: &Effect) -> Self {
        let mut values = self.clone();
        for parameter in effect.scene.camera.iter().flatten() {
            values.set(parameter, other.of(parameter).to_vec());
            match other.tracks.get(&parameter.name) {
                track if track == values.tracks.get(&parameter.name) => {}
                Some(track) => _ = values.tracks.insert(parameter.name.clone(), track.clone()),
                None => _ = values.tracks.shift_remove(&parameter.name),
            }
            values.tracks.shift_remove(&parameter.name);
            values.tracks.extend(other.track(&parameter.name).map(|track| (parameter.name.clone(), track.clone())));
        }
        values
    }
}
