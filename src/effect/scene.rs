//! The file annotations for the camera, the lights and the sky. Each becomes ordinary parameters.

use std::sync::Arc;

use super::annotation::{Annotation, Keyed, Notes};
use super::argument::Argument;
use super::keyword::LightKind;
use super::operand::Operand;
use super::parameter::{DefaultSite, Home, Parameter, Widget};
use super::scope::Scope;
use super::shape::Shape;
use super::slot::{Slot, SlotKind};
use crate::diagnostic::Diagnostic;

/// The length of `lights` in the library.
pub const MAX_LIGHTS: usize = 16;

#[derive(Clone, Debug)]
pub struct Light {
    /// Its parameters are called `light.<name>.…`.
    pub name: String,
    pub kind: LightKind,
    pub shadows: bool,
    pub parameters: Vec<Parameter>,
}

/// What a chain of effects shares. `None` is left to the backdrop.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub camera: Option<Vec<Parameter>>,
    pub lights: Option<Vec<Light>>,
    pub sky: Option<(Vec<Parameter>, Option<Slot>)>,
    pub samples: Option<u32>,
    pub fps: Option<f64>,
}

/// A key, its widget, its default and its slider's range.
type Setting = (&'static str, Widget, &'static [f64], Option<[f64; 2]>);
const COLOR: Widget = Widget::Color { hdr: false };
const CAMERA: &[Setting] = &[
    ("position", Widget::Number, &[0.0, 0.0, 4.0], None),
    ("target", Widget::Number, &[0.0; 3], None),
    ("fov", Widget::Number, &[45.0], Some([10.0, 120.0])),
];
const SKY: &[Setting] = &[
    ("top", COLOR, &[0.35, 0.5, 0.75], None),
    ("horizon", COLOR, &[0.62, 0.66, 0.7], None),
    ("ground", COLOR, &[0.3, 0.27, 0.24], None),
    INTENSITY,
];
const INTENSITY: Setting = ("intensity", Widget::Number, &[1.0], Some([0.0, 8.0]));
const LIGHT: [Setting; 2] = [("color", COLOR, &[1.0; 3], None), INTENSITY];
const DIRECTION: Setting = ("direction", Widget::Direction, &[-0.4, -0.8, -0.45], None);
const PLACED: [Setting; 2] =
    [("position", Widget::Number, &[0.0, 3.0, 0.0], None), ("range", Widget::Number, &[10.0], Some([0.1, 30.0]))];
const CONE: Setting = ("cone", Widget::Number, &[45.0], Some([1.0, 170.0]));

impl Scene {
    pub(super) fn read(notes: &Notes, scope: &Scope) -> Result<Self, Diagnostic> {
        let number = |word| {
            notes
                .get(word)?
                .map(|annotation| Ok((annotation, scope.numbers(&annotation.exactly::<1>()?[0], &scope.prefix)?)))
                .transpose()
        };
        let mut scene = Self::default();
        if let Some((annotation, count)) = number("samples")? {
            scene.samples = Some(
                [1, 4]
                    .into_iter()
                    .find(|&known| count == [f64::from(known)])
                    .ok_or_else(|| annotation.misuse("takes 1 or 4"))?,
            );
        }
        if let Some((annotation, rate)) = number("fps")? {
            scene.fps = Some(
                rate.first()
                    .copied()
                    .filter(|rate| (0.1..=1000.0).contains(rate))
                    .ok_or_else(|| annotation.misuse("takes a rate from 0.1 to 1000"))?,
            );
        }
        if let Some(annotation) = notes.get("camera")? {
            let arguments = annotation.keyed(&keys(CAMERA))?.without_positional()?;
            scene.camera = Some(parameters("camera", &["Camera"], CAMERA, Some((annotation, &arguments, scope)))?);
        }
        if let Some(annotation) = notes.get("sky")? {
            let arguments = annotation.keyed(&keys(SKY))?;
            let map = match arguments.positional[..] {
                [] => None,
                [file] => Some(Slot::new(
                    "map",
                    "Sky",
                    SlotKind::Sky,
                    Some(SlotKind::Sky.read(file)?),
                    annotation.place.clone(),
                )),
                _ => return Err(annotation.misuse("takes one file, or colours by name")),
            };
            let settings = if map.is_some() { &[INTENSITY] } else { SKY };
            scene.sky = Some((parameters("sky", &["Sky"], settings, Some((annotation, &arguments, scope)))?, map));
        }
        for annotation in notes.all("light") {
            let (lights, light) = (scene.lights.get_or_insert_default(), light(annotation, scope)?);
            if lights.len() == MAX_LIGHTS || lights.iter().any(|other| other.name == light.name) {
                return Err(annotation.misuse(format!("may stand {MAX_LIGHTS} times, each with a name of its own")));
            }
            lights.push(light);
        }
        Ok(scene)
    }

    /// Takes from a backdrop's scene what this one leaves open.
    pub(super) fn over(self, backdrop: Self) -> Self {
        Self {
            camera: self.camera.or(backdrop.camera),
            lights: self.lights.or(backdrop.lights),
            sky: self.sky.or(backdrop.sky),
            samples: self.samples.or(backdrop.samples),
            fps: self.fps.or(backdrop.fps),
        }
    }

    /// Gives defaults to what the shaders need and no file declares.
    pub(super) fn complete(&mut self, needs_camera: bool, needs_lights: bool) -> Result<(), Diagnostic> {
        if self.camera.is_none() && needs_camera {
            self.camera = Some(parameters("camera", &["Camera"], CAMERA, None)?);
        }
        if self.sky.is_none() && needs_lights {
            self.sky = Some((parameters("sky", &["Sky"], SKY, None)?, None));
        }
        if self.lights.is_none() && needs_lights {
            let parameters = parameters("light.sun", &["Lights", "sun"], &settings_of(LightKind::Directional), None)?;
            self.lights =
                Some(vec![Light { name: "sun".into(), kind: LightKind::Directional, shadows: true, parameters }]);
        }
        Ok(())
    }

    pub fn lights(&self) -> &[Light] {
        self.lights.as_deref().unwrap_or_default()
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let lights = self.lights().iter().flat_map(|light| &light.parameters);
        lights.chain(self.sky.iter().flat_map(|(parameters, _)| parameters)).chain(self.camera.iter().flatten())
    }
}

fn keys(settings: &[Setting]) -> Vec<&'static str> {
    settings.iter().map(|setting| setting.0).collect()
}

fn settings_of(kind: LightKind) -> Vec<Setting> {
    match kind {
        LightKind::Directional => [&LIGHT[..], &[DIRECTION]].concat(),
        LightKind::Point => [LIGHT, PLACED].concat(),
        LightKind::Spot => [&LIGHT[..], &PLACED, &[DIRECTION, CONE]].concat(),
    }
}

fn light(annotation: &Annotation, scope: &Scope) -> Result<Light, Diagnostic> {
    let [name, kind, ..] = annotation.arguments()? else { return Err(annotation.misuse("needs a name and a kind")) };
    let kind: LightKind = scope.keyword(kind)?.choices[0];
    let settings = settings_of(kind);
    let arguments = annotation.keyed(&[keys(&settings), vec!["shadows"]].concat())?;
    if arguments.positional.len() != 2 {
        return Err(annotation.misuse("takes a name, a kind, `shadows`, and values by name"));
    }
    let name = name.spelling();
    let parameters =
        parameters(&format!("light.{name}"), &["Lights", name], &settings, Some((annotation, &arguments, scope)))?;
    Ok(Light { name: name.into(), kind, shadows: arguments.has("shadows"), parameters })
}

fn parameters(
    stem: &str,
    groups: &[&str],
    settings: &[Setting],
    given: Option<(&Annotation, &Keyed, &Scope)>,
) -> Result<Vec<Parameter>, Diagnostic> {
    let describe = |(key, widget, default, range): &Setting| {
        let shape = Shape::floats(default.len());
        let mut parameter = Parameter {
            name: format!("{stem}.{key}"),
            label: (*key).into(),
            groups: groups.iter().map(|&group| Arc::from(group)).collect(),
            tooltip: "".into(),
            shape,
            widget: widget.clone(),
            range: range.map(|ends| ends.map(Operand::Fixed)),
            step: None,
            logarithmic: false,
            hidden: false,
            midi: None,
            default: default.iter().map(|&number| shape.nearest(number)).collect(),
            default_is_written: false,
            default_site: None,
            home: Home::Scene,
        };
        let Some((annotation, arguments, scope)) = given else { return Ok(parameter) };
        if let Some(argument) = arguments.get(key) {
            let look_up = |argument: &Argument| scope.numbers(argument, &scope.prefix);
            parameter.default = parameter
                .read_arguments(std::slice::from_ref(argument), &look_up)?
                .ok_or_else(|| parameter.misfit(&argument.place))?;
            (parameter.default_is_written, parameter.default_site) =
                (true, Some(DefaultSite::Argument(argument.place.clone())));
        } else {
            parameter.default_site = Some(DefaultSite::NewArgument(annotation.place.clone()));
        }
        Ok(parameter)
    };
    settings.iter().map(describe).collect()
}
