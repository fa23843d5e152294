//! From values and the moment to the bytes of a uniform.

use std::collections::HashMap;

use glam::{Mat4, Quat, Vec3};

use super::camera::Eye;
use super::keyboard::Keyboard;
use super::stage::Stage;
use super::user_values::Values;
use crate::effect::{Builtin, Draw, Effect, Field, Fill, Operand, Shape, Uniform};

/// The pointer, in pixels of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    /// `None` until the pointer has been over the picture.
    pub position: Option<[f64; 2]>,
    /// Where the left button last went down.
    pub press: Option<[f64; 2]>,
    pub down: bool,
    pub drag: Drag,
}

/// The pointer as tools see it that follow it only while a button is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drag {
    /// Where the last drag started, and where it is or ended.
    pub ends: Option<[[f64; 2]; 2]>,
    /// 0 for none, then left, middle and right.
    pub button: u8,
    /// Steps of the wheel so far, upwards.
    pub wheel: f64,
}

impl Mouse {
    /// Resting at `position`, to which it was dragged.
    pub fn at(position: [f64; 2], down: bool) -> Self {
        let drag = Drag { ends: Some([position; 2]), button: down.into(), wheel: 0.0 };
        Self { position: Some(position), press: down.then_some(position), down, drag }
    }

    /// For a picture that is `factor` times as large.
    pub fn scaled(self, factor: f64) -> Self {
        let scale = |point: [f64; 2]| point.map(|at| at * factor);
        let drag = Drag { ends: self.drag.ends.map(|ends| ends.map(scale)), ..self.drag };
        Self { position: self.position.map(scale), press: self.press.map(scale), drag, ..self }
    }

    fn components(&self, screen: [f64; 2], target: [f64; 2], centered: bool) -> Vec<f64> {
        let scaled = |[x, y]: [f64; 2]| [x * (target[0] / screen[0]), y * (target[1] / screen[1])];
        let [x, y] = scaled(self.position.unwrap_or(screen.map(|side| side / 2.0)));
        let [x, y] = if centered { [x / target[0] * 2.0 - 1.0, 1.0 - y / target[1] * 2.0] } else { [x, y] };
        // A press on the very edge must not read as no press.
        let [z, w] = self
            .press
            .map_or([-1.0; 2], |press| scaled(press).map(|at| at.max(1e-3) * if self.down { 1.0 } else { -1.0 }));
        vec![x, y, z, w]
    }
}

/// How an export's screen differs from the window's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// The size of the picture that the screen is one tile of.
    pub whole: Option<[u32; 2]>,
    /// Whether the screen starts transparent, rather than black.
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
    /// Of the sound: all of it, its bass, its mid and its treble.
    pub levels: [f64; 4],
    pub framing: Framing,
}

/// The running sum of each `@integrate` value, by name.
#[derive(Clone, Debug, Default)]
pub struct Integrals(HashMap<String, Vec<f64>>);

impl Integrals {
    pub fn advance(&mut self, effect: &Effect, values: &Values, seconds: f64) {
        for (effect, field) in
            effect.layers().into_iter().flat_map(|layer| layer.fields().map(move |field| (layer, field)))
        {
            let rates = match &field.fill {
                Fill::Integral(Operand::Fixed(rate)) => vec![*rate],
                Fill::Integral(Operand::Parameter(name)) => shader_value(effect, values, name),
                _ => continue,
            };
            let sums = self.0.entry(field.name.clone()).or_default();
            sums.resize(field.shape.components(), 0.0);
            sums.iter_mut().zip(rates.iter().cycle()).for_each(|(sum, rate)| *sum += rate * seconds);
        }
    }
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
pub struct Run<'a> {
    pub stage: &'a Stage,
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
    /// The screen's size as shaders see it.
    pub fn whole_size(&self) -> [u32; 2] {
        self.moment.framing.whole.unwrap_or(self.size)
    }

    /// Fills the fields of `bytes` that last as long as `span`.
    pub fn pack(&self, layer: &Effect, uniform: &Uniform, run: &Run, span: Span, bytes: &mut [u8]) {
        for field in uniform.fields.iter().filter(|field| Span::of(field) == span) {
            let components = match &field.fill {
                Fill::Parameter => shader_value(layer, self.values, &field.name),
                Fill::Builtin(builtin) if builtin.is_lighting() => {
                    lighting(*builtin, field, run, layer.linear).into_iter().map(f64::from).collect()
                }
                Fill::Builtin(builtin) => self.builtin(*builtin, field.shape, run),
                Fill::Integral(_) => self.integrals.0.get(&field.name).cloned().unwrap_or_default(),
            };
            field.shape.write(&components, &mut bytes[field.offset..]);
        }
    }

    fn builtin(&self, builtin: Builtin, shape: Shape, run: &Run) -> Vec<f64> {
        let (moment, screen, target) = (&self.moment, self.whole_size().map(f64::from), run.target.map(f64::from));
        let matrix = |matrix: Mat4| {
            let columns = matrix.to_cols_array_2d();
            columns.iter().flat_map(|column| &column[..shape.rows]).map(|&number| number.into()).collect()
        };
        let drag = |mouse: &Mouse, end: usize| {
            mouse.drag.ends.map(|ends| [0, 1].map(|axis| ends[end][axis] * (target[axis] / screen[axis])))
        };
        let Eye { view, projection } = run.eye;
        match builtin {
            Builtin::Time => vec![moment.time; 4],
            Builtin::DeltaTime => vec![moment.delta_time],
            Builtin::Frame => vec![moment.frame as f64],
            Builtin::Resolution => vec![target[0], target[1], 1.0, 1.0],
            Builtin::Iteration => vec![run.iteration.into()],
            Builtin::Mouse => moment.mouse.components(screen, target, run.centered),
            Builtin::PreviousMouse => moment.previous_mouse.components(screen, target, run.centered),
            Builtin::Drag => drag(&moment.mouse, 1).unwrap_or(target.map(|side| side / 2.0)).into(),
            Builtin::DragStart => drag(&moment.mouse, 0).unwrap_or([-1.0; 2]).into(),
            Builtin::DragStep => match [moment.previous_mouse, moment.mouse]
                .map(|mouse| drag(&mouse, 1).filter(|_| mouse.drag.button > 0))
            {
                [Some(from), Some(to)] => vec![to[0].floor() - from[0].floor(), to[1].floor() - from[1].floor()],
                _ => vec![0.0; 2],
            },
            Builtin::Button => vec![moment.mouse.drag.button.into()],
            Builtin::Transparent => vec![moment.framing.transparent.into()],
            Builtin::Zoom => vec![1.05_f64.powf(moment.mouse.drag.wheel)],
            Builtin::CenteredMouse => {
                let centered = moment.mouse.components(screen, target, true);
                vec![centered[0], -centered[1]]
            }
            Builtin::Side(axis) => vec![target[axis]],
            Builtin::MouseAlong(axis) => vec![moment.mouse.components(screen, target, run.centered)[axis]],
            Builtin::Aspect => vec![target[0] / target[1]],
            Builtin::Viewport => vec![0.0, 0.0, target[0], target[1]],
            Builtin::Date => moment.date.into(),
            Builtin::Audio(band) => vec![moment.levels[band]],
            Builtin::Model => matrix(run.model),
            Builtin::NormalMatrix => {
                matrix(Mat4::from_mat3(glam::Mat3::from_mat4(run.model).inverse_or_zero().transpose()))
            }
            Builtin::View => matrix(view),
            Builtin::Projection => matrix(projection),
            Builtin::ViewProjection => matrix(projection * view),
            Builtin::InverseViewProjection => matrix((projection * view).inverse()),
            Builtin::CameraPosition => run.stage.camera.position.extend(1.0).as_dvec4().to_array().into(),
            Builtin::Light(_) | Builtin::LightCount | Builtin::SkyHarmonic | Builtin::SkyColor => Vec::new(),
        }
    }
}

/// How long a field stays the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    /// Until the values change.
    Tuning,
    Frame,
    Run,
}

impl Span {
    fn of(field: &Field) -> Self {
        match field.fill {
            Fill::Parameter => Self::Tuning,
            Fill::Builtin(Builtin::Light(_)) if field.element.is_none() => Self::Run,
            Fill::Builtin(builtin) if builtin.is_lighting() => Self::Tuning,
            Fill::Builtin(Builtin::Time | Builtin::DeltaTime | Builtin::Frame | Builtin::Date) | Fill::Integral(_) => {
                Self::Frame
            }
            Fill::Builtin(_) => Self::Run,
        }
    }
}

/// Nothing, which leaves zeros, for an index past the end.
fn lighting(builtin: Builtin, field: &Field, run: &Run, linear: bool) -> Vec<f32> {
    let pick = |colors: &[Vec3]| colors.get(field.element.unwrap_or(0)).map(|color| color.to_array().into());
    let components = match builtin {
        Builtin::Light(value) => {
            run.stage.lights.get(field.element.unwrap_or(run.light)).map(|light| light.value(value, linear))
        }
        Builtin::SkyHarmonic => pick(&run.stage.harmonics(linear)),
        Builtin::SkyColor => pick(&run.stage.sky_colors(linear)),
        _ => Some(vec![run.stage.lights.len() as f32]),
    };
    components.unwrap_or_default()
}
