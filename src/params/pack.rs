//! Packs parameters, and what the host knows of a frame, into the bytes of a uniform.

use glam::{Mat4, Quat, Vec3};

use super::camera::Eye;
use super::integrals::Integrals;
use super::keyboard::Keyboard;
use super::mouse::{Mouse, rescale};
use super::scene_state::SceneState;
use super::values::Values;
use crate::effect::{Builtin, Draw, Effect, Field, Fill, Operand, Shape, Uniform};

/// How an export's screen differs from the window's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// If the screen is one tile of a picture, this is the size of that picture.
    pub whole: Option<[u32; 2]>,
    /// This is true if the screen starts transparent, rather than black.
    pub transparent: bool,
}

/// What the host knows about one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    pub time: f64,
    pub delta_time: f64,
    pub frame: u64,
    pub mouse: Mouse,
    pub previous_mouse: Mouse,
    pub date: [f64; 4],
    /// These are the levels of all of the sound, and of its bass, its mid and its treble.
    pub levels: [f64; 4],
    pub framing: Framing,
}

fn shader_value(effect: &Effect, values: &Values, name: &str) -> Vec<f64> {
    let parameter = &effect.parameters[name];
    parameter.to_shader(values.of(parameter), effect.linear)
}

/// Everything that decides a frame, other than the code.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub values: &'a Values,
    pub integrals: &'a Integrals,
    pub keyboard: &'a Keyboard,
    pub moment: Moment,
    pub size: [u32; 2],
}

/// What differs from one draw to the next within a frame.
#[derive(Clone, Copy)]
pub struct DrawInputs<'a> {
    pub scene: &'a SceneState,
    pub target: [u32; 2],
    pub iteration: u32,
    pub light: usize,
    pub model: Mat4,
    pub eye: Eye,
    pub centered: bool,
}

impl Values {
    pub fn model_matrix(&self, draw: &Draw) -> Mat4 {
        let vector =
            |operands: &[Operand; 3]| Vec3::from(operands.each_ref().map(|operand| self.operand(operand) as f32));
        let turn = vector(&draw.rotation).map(f32::to_radians);
        let rotation = Quat::from_euler(glam::EulerRot::YXZ, turn.y, turn.x, turn.z);
        Mat4::from_scale_rotation_translation(vector(&draw.scale), rotation, vector(&draw.position))
    }
}

impl Inputs<'_> {
    /// Returns the screen's size as shaders see it.
    pub fn whole_size(&self) -> [u32; 2] {
        self.moment.framing.whole.unwrap_or(self.size)
    }

    /// Fills the fields of `bytes` that change at `rate`.
    pub fn pack(&self, layer: &Effect, uniform: &Uniform, draw: &DrawInputs, rate: UpdateRate, bytes: &mut [u8]) {
        for field in uniform.fields.iter().filter(|field| UpdateRate::of(field) == rate) {
            let components = match &field.fill {
                Fill::Parameter => shader_value(layer, self.values, &field.name),
                Fill::Builtin(builtin) if builtin.is_lighting() => {
                    lighting(*builtin, field, draw, layer.linear).into_iter().map(f64::from).collect()
                }
                Fill::Builtin(builtin) => self.builtin(*builtin, field.shape, draw),
                Fill::Integral(_) => self.integrals.of(&field.name),
            };
            field.shape.write(&components, &mut bytes[field.offset..]);
        }
    }

    fn builtin(&self, builtin: Builtin, shape: Shape, draw: &DrawInputs) -> Vec<f64> {
        let moment = &self.moment;
        let screen = self.whole_size().map(f64::from);
        let target = draw.target.map(f64::from);
        let matrix = |matrix: Mat4| {
            let columns = matrix.to_cols_array_2d();
            columns.iter().flat_map(|column| &column[..shape.rows]).map(|&number| number.into()).collect()
        };
        let position_and_press = |mouse: &Mouse| {
            let position =
                if draw.centered { mouse.centered_position(screen, target) } else { mouse.position_in(screen, target) };
            [position, mouse.signed_press(screen, target)].concat()
        };
        let drag_start = |mouse: &Mouse| mouse.drag.ends.map(|[start, _]| rescale(start, screen, target));
        let drag_end = |mouse: &Mouse| mouse.drag.ends.map(|[_, end]| rescale(end, screen, target));
        let held_at = |mouse: &Mouse| drag_end(mouse).filter(|_| mouse.drag.button > 0);
        let Eye { view, projection } = draw.eye;
        match builtin {
            Builtin::Time => vec![moment.time; 4],
            Builtin::DeltaTime => vec![moment.delta_time],
            Builtin::Frame => vec![moment.frame as f64],
            Builtin::Resolution => vec![target[0], target[1], 1.0, 1.0],
            Builtin::Iteration => vec![draw.iteration.into()],
            Builtin::Mouse => position_and_press(&moment.mouse),
            Builtin::PreviousMouse => position_and_press(&moment.previous_mouse),
            Builtin::Drag => drag_end(&moment.mouse).unwrap_or(target.map(|side| side / 2.0)).into(),
            Builtin::DragStart => drag_start(&moment.mouse).unwrap_or([-1.0; 2]).into(),
            Builtin::DragStep => match (held_at(&moment.previous_mouse), held_at(&moment.mouse)) {
                (Some(from), Some(to)) => vec![to[0].floor() - from[0].floor(), to[1].floor() - from[1].floor()],
                _ => vec![0.0; 2],
            },
            Builtin::Button => vec![moment.mouse.drag.button.into()],
            Builtin::Transparent => vec![moment.framing.transparent.into()],
            Builtin::Zoom => vec![1.05_f64.powf(moment.mouse.drag.wheel)],
            Builtin::CenteredMouse => {
                let [x, y] = moment.mouse.centered_position(screen, target);
                vec![x, -y]
            }
            Builtin::Side(axis) => vec![target[axis]],
            Builtin::MouseAlong(axis) => vec![position_and_press(&moment.mouse)[axis]],
            Builtin::Aspect => vec![target[0] / target[1]],
            Builtin::Viewport => vec![0.0, 0.0, target[0], target[1]],
            Builtin::Date => moment.date.into(),
            Builtin::Audio(band) => vec![moment.levels[band]],
            Builtin::Model => matrix(draw.model),
            Builtin::NormalMatrix => {
                matrix(Mat4::from_mat3(glam::Mat3::from_mat4(draw.model).inverse_or_zero().transpose()))
            }
            Builtin::View => matrix(view),
            Builtin::Projection => matrix(projection),
            Builtin::ViewProjection => matrix(projection * view),
            Builtin::InverseViewProjection => matrix((projection * view).inverse()),
            Builtin::CameraPosition => draw.scene.camera.position.extend(1.0).as_dvec4().to_array().into(),
            Builtin::Light(_) | Builtin::LightCount | Builtin::SkyHarmonic | Builtin::SkyColor => Vec::new(),
        }
    }
}

/// How often a field changes.
#[derive(Clone, Copy, PartialEq)]
pub enum UpdateRate {
    /// The field stays the same until the values change.
    OnEdit,
    EachFrame,
    EachDraw,
}

impl UpdateRate {
    fn of(field: &Field) -> Self {
        match field.fill {
            Fill::Parameter => Self::OnEdit,
            Fill::Builtin(Builtin::Light(_)) if field.element.is_none() => Self::EachDraw,
            Fill::Builtin(builtin) if builtin.is_lighting() => Self::OnEdit,
            Fill::Builtin(Builtin::Time | Builtin::DeltaTime | Builtin::Frame | Builtin::Date) | Fill::Integral(_) => {
                Self::EachFrame
            }
            Fill::Builtin(_) => Self::EachDraw,
        }
    }
}

/// Returns no components for an index past the last light, which leaves the field's zeros.
fn lighting(builtin: Builtin, field: &Field, draw: &DrawInputs, linear: bool) -> Vec<f32> {
    let pick = |colors: &[Vec3]| colors.get(field.element.unwrap_or(0)).map(|color| color.to_array().into());
    let components = match builtin {
        Builtin::Light(value) => {
            draw.scene.lights.get(field.element.unwrap_or(draw.light)).map(|light| light.value(value, linear))
        }
        Builtin::SkyHarmonic => pick(&draw.scene.harmonics(linear)),
        Builtin::SkyColor => pick(&draw.scene.sky_colors(linear)),
        _ => Some(vec![draw.scene.lights.len() as f32]),
    };
    components.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::testing::effect_with_members;
    use crate::params::UserValues;

    /// Packs the fields of `params` that change at `rates`, into a target of 50 x 25 on a screen of 100 x 50.
    fn packed(effect: &Effect, moment: Moment, integrals: &Integrals, rates: &[UpdateRate]) -> Vec<f32> {
        let values = UserValues::default().values(effect);
        let inputs = Inputs { values: &values, integrals, keyboard: &Keyboard::default(), moment, size: [100, 50] };
        let scene = SceneState::new(effect, &values, None);
        let eye = scene.camera.eye(1.0);
        let draw = DrawInputs {
            scene: &scene,
            target: [50, 25],
            iteration: 0,
            light: 0,
            model: Mat4::IDENTITY,
            eye,
            centered: false,
        };
        let uniform = &effect.uniforms["params"];
        let mut floats = vec![0.0; uniform.size / 4];
        for &rate in rates {
            inputs.pack(effect, uniform, &draw, rate, bytemuck::cast_slice_mut(&mut floats));
        }
        floats
    }

    #[test]
    fn each_field_is_packed_at_its_offset_and_only_for_its_own_rate() {
        let effect = effect_with_members("time: f32,\nplace: vec3f, // @default(1, 2, 3)\nresolution: vec2f,");
        let pack = |rate| packed(&effect, Moment { time: 9.0, ..Moment::default() }, &Integrals::default(), &[rate]);
        assert_eq!(pack(UpdateRate::EachFrame), [9.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(pack(UpdateRate::OnEdit), [0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(pack(UpdateRate::EachDraw), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 50.0, 25.0, 0.0, 0.0]);
    }

    #[test]
    fn the_mouse_is_in_pixels_of_the_target_and_its_press_is_negative_once_released() {
        let effect = effect_with_members("mouse: vec4f,");
        let pack = |mouse| {
            packed(&effect, Moment { mouse, ..Moment::default() }, &Integrals::default(), &[UpdateRate::EachDraw])
        };
        let held = Mouse::at([20.0, 10.0], true);
        assert_eq!(pack(Mouse::default()), [25.0, 12.5, -1.0, -1.0]);
        assert_eq!(pack(held), [10.0, 5.0, 10.0, 5.0]);
        assert_eq!(pack(Mouse { down: false, ..held }), [10.0, 5.0, -10.0, -5.0]);
    }

    #[test]
    fn an_integral_sums_its_rate_over_time() {
        let effect = effect_with_members("speed: f32, // @default(3)\nphase: f32, // @integrate(speed)");
        let values = UserValues::default().values(&effect);
        let mut integrals = Integrals::default();
        integrals.advance(&effect, &values, 0.0..0.5);
        integrals.advance(&effect, &values, 0.5..2.0);
        assert_eq!(
            packed(&effect, Moment::default(), &integrals, &[UpdateRate::OnEdit, UpdateRate::EachFrame]),
            [3.0, 6.0]
        );
    }
}
