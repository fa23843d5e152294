//! From values and the moment to the bytes of a uniform.

use std::collections::HashMap;

use glam::Mat4;

use super::camera::Camera;
use super::look::Values;
use crate::effect::{Builtin, Effect, Field, Fill, Operand, Shape, Uniform};

/// The pointer, in pixels of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    /// `None` until the pointer has been over the picture.
    pub position: Option<[f64; 2]>,
    /// Where the left button last went down.
    pub press: Option<[f64; 2]>,
    pub down: bool,
}

impl Mouse {
    fn components(&self, [width, height]: [f64; 2], centered: bool) -> Vec<f64> {
        let [x, y] = self.position.unwrap_or([width / 2.0, height / 2.0]);
        let [x, y] = if centered { [x / width * 2.0 - 1.0, 1.0 - y / height * 2.0] } else { [x, y] };
        let [z, w] = self.press.map_or([-1.0; 2], |press| press.map(|at| if self.down { at } else { -at }));
        vec![x, y, z, w]
    }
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
}

/// The running sum of each `@integrate` value, by name.
#[derive(Clone, Debug, Default)]
pub struct Integrals(HashMap<String, Vec<f64>>);

impl Integrals {
    pub fn advance(&mut self, effect: &Effect, values: &Values, seconds: f64) {
        for field in effect.fields() {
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
    pub moment: Moment,
    pub size: [u32; 2],
}

impl Inputs<'_> {
    pub fn pack(&self, effect: &Effect, uniform: &Uniform, centered: bool) -> Vec<u8> {
        let mut bytes = vec![0; uniform.size.next_multiple_of(16)];
        for Field { name, offset, shape, fill } in &uniform.fields {
            let components = match fill {
                Fill::Parameter => shader_value(effect, self.values, name),
                Fill::Builtin(builtin) => self.builtin(*builtin, *shape, centered),
                Fill::Integral(_) => self.integrals.0.get(name).cloned().unwrap_or_default(),
            };
            shape.write(&components, &mut bytes[*offset..]);
        }
        bytes
    }

    fn builtin(&self, builtin: Builtin, shape: Shape, centered: bool) -> Vec<f64> {
        let (moment, size, camera) = (&self.moment, self.size.map(f64::from), Camera::default());
        let matrix = |matrix: Mat4| {
            let columns = matrix.to_cols_array_2d();
            columns.iter().flat_map(|column| &column[..shape.rows]).map(|&number| number.into()).collect()
        };
        let projection = || camera.projection((size[0] / size[1]) as f32);
        match builtin {
            Builtin::Time => vec![moment.time; 4],
            Builtin::DeltaTime => vec![moment.delta_time],
            Builtin::Frame => vec![moment.frame as f64],
            Builtin::Resolution => vec![size[0], size[1], 1.0, 1.0],
            Builtin::Iteration => vec![0.0],
            Builtin::Mouse => moment.mouse.components(size, centered),
            Builtin::PreviousMouse => moment.previous_mouse.components(size, centered),
            Builtin::Date => moment.date.into(),
            Builtin::Model | Builtin::NormalMatrix => matrix(Mat4::IDENTITY),
            Builtin::View => matrix(camera.view()),
            Builtin::Projection => matrix(projection()),
            Builtin::ViewProjection => matrix(projection() * camera.view()),
            Builtin::InverseViewProjection => matrix((projection() * camera.view()).inverse()),
            Builtin::CameraPosition => camera.position.extend(1.0).as_dvec4().to_array().into(),
        }
    }
}
