//! Works out the camera, the lights and the sky from the current values, as shaders get them.

use glam::{Mat4, Vec3};

use super::camera::{Camera, Eye};
use super::sky::{self, Harmonics};
use super::values::Values;
use crate::effect::{Effect, LightKind, LightValue, decode_srgb};

/// This is the order of a point light's shadow maps, which the library relies on.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

#[derive(Clone, Debug)]
pub struct Light {
    kind: LightKind,
    color: Vec3,
    intensity: f32,
    position: Vec3,
    direction: Vec3,
    range: f32,
    cone: f32,
    shadow: Option<Shadow>,
}

#[derive(Clone, Copy, Debug)]
struct Shadow {
    /// This is the layer of the light's first shadow map.
    layer: usize,
    /// This leads from the world into the map. For a point light, it is the projection alone.
    matrix: Mat4,
}

impl Light {
    pub fn value(&self, value: LightValue, linear: bool) -> Vec<f32> {
        match value {
            LightValue::Kind => vec![f32::from(self.kind as u8)],
            LightValue::Color => (to_shader_color(self.color, linear) * self.intensity).to_array().into(),
            LightValue::Position => self.position.to_array().into(),
            LightValue::Direction => self.direction.to_array().into(),
            LightValue::Range => vec![self.range],
            LightValue::Cone => [0.5, 0.4].map(|share| (self.cone * share).to_radians().cos()).into(),
            LightValue::ShadowLayer => vec![self.shadow.map_or(-1.0, |shadow| shadow.layer as f32)],
            LightValue::ShadowMatrix => {
                self.shadow.map_or(Mat4::IDENTITY, |shadow| shadow.matrix).to_cols_array().into()
            }
        }
    }

    /// Returns an eye for each of its shadow maps. A directional light's covers what lies around the camera's target.
    fn eyes(&self, camera: &Camera) -> Vec<Eye> {
        let reach = camera.position.distance(camera.target).max(1.0);
        match self.kind {
            LightKind::Directional => {
                let projection = glam::camera::rh::proj::directx::orthographic(
                    -reach,
                    reach,
                    -reach,
                    reach,
                    -8.0 * reach,
                    8.0 * reach,
                );
                vec![Eye::looking(camera.target, self.direction, projection)]
            }
            // Each view is a little wider than it must be, to leave room for filtering.
            LightKind::Spot => {
                vec![Eye::looking(self.position, self.direction, Eye::perspective(self.cone + 2.0, 1.0, self.range))]
            }
            LightKind::Point => {
                CUBE_FACES.map(|face| Eye::looking(self.position, face, Eye::perspective(92.0, 1.0, self.range))).into()
            }
        }
    }
}

fn to_shader_color(color: Vec3, linear: bool) -> Vec3 {
    if linear { color.map(|channel| decode_srgb(channel.into()) as f32) } else { color }
}

#[derive(Clone, Debug)]
pub struct SceneState {
    pub camera: Camera,
    pub lights: Vec<Light>,
    /// Each shadow map is drawn through one of these.
    pub shadow_eyes: Vec<Eye>,
    gradient: [Vec3; 3],
    map: Option<Harmonics>,
    sky_intensity: f32,
}

impl SceneState {
    pub fn new(effect: &Effect, values: &Values, map: Option<Harmonics>) -> Self {
        Self::seen_by(Camera::of(values), effect, values, map)
    }

    /// Works with a camera that may be a host's, and not the effect's own.
    pub fn seen_by(camera: Camera, effect: &Effect, values: &Values, map: Option<Harmonics>) -> Self {
        let mut shadow_eyes = Vec::new();
        let lights = effect.scene.lights().iter().map(|declared| {
            let value = |key| values.vec3(&format!("light.{}.{key}", declared.name));
            let mut light = Light {
                kind: declared.kind,
                color: value("color"),
                intensity: value("intensity").x,
                position: value("position"),
                direction: value("direction").normalize_or(Vec3::NEG_Y),
                range: value("range").x,
                cone: value("cone").x,
                shadow: None,
            };
            if declared.shadows && light.intensity != 0.0 {
                let eyes = light.eyes(&camera);
                let view = if eyes.len() == 1 { eyes[0].view } else { Mat4::IDENTITY };
                light.shadow = Some(Shadow { layer: shadow_eyes.len(), matrix: eyes[0].projection * view });
                shadow_eyes.extend(eyes);
            }
            light
        });
        let lights = lights.collect();
        let gradient = ["sky.top", "sky.horizon", "sky.ground"].map(|name| values.vec3(name));
        Self { camera, lights, shadow_eyes, gradient, map, sky_intensity: values.vec3("sky.intensity").x }
    }

    /// Returns the colours of the top, the horizon and the ground.
    pub fn sky_colors(&self, linear: bool) -> [Vec3; 3] {
        let from_map =
            self.map.map(|map| [Vec3::Y, Vec3::NEG_Z, Vec3::NEG_Y].map(|normal| sky::evaluate(&map, normal)));
        from_map
            .unwrap_or_else(|| self.gradient.map(|color| to_shader_color(color, linear)))
            .map(|color| color * self.sky_intensity)
    }

    pub fn harmonics(&self, linear: bool) -> Harmonics {
        self.map.map_or_else(
            || sky::of_gradient(self.sky_colors(linear)),
            |map| map.map(|coefficient| coefficient * self.sky_intensity),
        )
    }
}
