//! Reads the file annotations for the camera, the lights and the sky. Each becomes ordinary parameters.

mod looping;

use std::sync::Arc;

use super::annotations::annotation::{Annotation, KeyedArguments};
use super::annotations::argument::Argument;
use super::annotations::comments::Comments;
use super::annotations::keyword::LightKind;
use super::annotations::operand::Operand;
use super::annotations::widget::Widget;
use super::canvas::Canvas;
use super::parameters::parameter::{DefaultSite, Parameter, ParameterLocation};
use super::parameters::scope::Scope;
use super::resources::slot::{Slot, SlotKind};
use super::shape::Shape;
use crate::diagnostic::Diagnostic;

/// This is the length of `lights` in the shader library.
pub const MAX_LIGHTS: usize = 16;

#[derive(Clone, Debug)]
pub struct Light {
    /// Its parameters are called `light.<name>.…`.
    pub name: String,
    pub kind: LightKind,
    pub shadows: bool,
    pub parameters: Vec<Parameter>,
}

/// What the files of a chain share. A part that is `None` is left to the backdrop.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub camera: Option<Vec<Parameter>>,
    pub lights: Option<Vec<Light>>,
    /// The sky has its parameters, and a slot if it is a picture.
    pub sky: Option<(Vec<Parameter>, Option<Slot>)>,
    pub samples: Option<u32>,
    pub fps: Option<f64>,
    pub loop_seconds: Option<f64>,
    pub canvas: Option<Canvas>,
}

/// One key of a scene annotation, such as the `fov` of `@camera`.
#[derive(Clone)]
struct SceneKey {
    name: &'static str,
    widget: Widget,
    default: &'static [f64],
    range: Option<[f64; 2]>,
}

impl SceneKey {
    const fn new(name: &'static str, widget: Widget, default: &'static [f64]) -> Self {
        Self { name, widget, default, range: None }
    }

    const fn slider(name: &'static str, default: &'static [f64], range: [f64; 2]) -> Self {
        Self { name, widget: Widget::Number, default, range: Some(range) }
    }
}

const COLOR: Widget = Widget::Color { hdr: false };
const CAMERA: &[SceneKey] = &[
    SceneKey::new("position", Widget::Number, &[0.0, 0.0, 4.0]),
    SceneKey::new("target", Widget::Number, &[0.0; 3]),
    SceneKey::slider("fov", &[45.0], [10.0, 120.0]),
];
const SKY: &[SceneKey] = &[
    SceneKey::new("top", COLOR, &[0.35, 0.5, 0.75]),
    SceneKey::new("horizon", COLOR, &[0.62, 0.66, 0.7]),
    SceneKey::new("ground", COLOR, &[0.3, 0.27, 0.24]),
    INTENSITY,
];
const INTENSITY: SceneKey = SceneKey::slider("intensity", &[1.0], [0.0, 8.0]);
const LIGHT_COLOR: SceneKey = SceneKey::new("color", COLOR, &[1.0; 3]);
const DIRECTION: SceneKey = SceneKey::new("direction", Widget::Direction, &[-0.4, -0.8, -0.45]);
const POSITION: SceneKey = SceneKey::new("position", Widget::Number, &[0.0, 3.0, 0.0]);
const RANGE: SceneKey = SceneKey::slider("range", &[10.0], [0.1, 30.0]);
const CONE: SceneKey = SceneKey::slider("cone", &[45.0], [1.0, 170.0]);

/// A scene annotation as the user wrote it.
#[derive(Clone, Copy)]
struct WrittenKeys<'a> {
    annotation: &'a Annotation,
    arguments: &'a KeyedArguments<'a>,
    scope: &'a Scope,
}

impl Scene {
    pub(super) fn read(comments: &Comments, scope: &Scope) -> Result<Self, Diagnostic> {
        let mut scene = Self::default();
        if let Some(annotation) = comments.get("samples")? {
            scene.samples = match scope.numbers(annotation.only_argument()?, &scope.prefix)?[..] {
                [1.0] => Some(1),
                [4.0] => Some(4),
                _ => return Err(annotation.misuse("takes 1 or 4")),
            };
        }
        if let Some(annotation) = comments.get("fps")? {
            scene.fps = match scope.numbers(annotation.only_argument()?, &scope.prefix)?[..] {
                [rate @ 0.1..=1000.0, ..] => Some(rate),
                _ => return Err(annotation.misuse("takes a rate from 0.1 to 1000")),
            };
        }
        scene.loop_seconds = comments.get("loop")?.map(|annotation| Self::read_loop(annotation, scope)).transpose()?;
        scene.canvas = comments.get("canvas")?.map(|annotation| Canvas::read(annotation, scope)).transpose()?;
        if let Some(annotation) = comments.get("camera")? {
            let arguments = annotation.by_key()?.without_positional()?;
            scene.camera = Some(parameters(
                "camera",
                &["Camera"],
                CAMERA,
                Some(WrittenKeys { annotation, arguments: &arguments, scope }),
            )?);
        }
        if let Some(annotation) = comments.get("sky")? {
            let arguments = annotation.by_key()?;
            let map = match arguments.positional[..] {
                [] => None,
                [file] => {
                    let origin = SlotKind::Sky.read(file)?;
                    Some(Slot::new("map", "Sky", SlotKind::Sky, Some(origin), annotation.place.clone()))
                }
                _ => return Err(annotation.misuse("takes one file, or colours by name")),
            };
            let keys = if map.is_some() { &[INTENSITY] } else { SKY };
            scene.sky = Some((
                parameters("sky", &["Sky"], keys, Some(WrittenKeys { annotation, arguments: &arguments, scope }))?,
                map,
            ));
        }
        for annotation in comments.all("light") {
            let light = light(annotation, scope)?;
            let lights = scene.lights.get_or_insert_default();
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
            loop_seconds: self.loop_seconds.or(backdrop.loop_seconds),
            canvas: self.canvas.or(backdrop.canvas),
        }
    }

    /// Adds the default camera, if no file declares one.
    pub(super) fn ensure_camera(&mut self) -> Result<(), Diagnostic> {
        if self.camera.is_none() {
            self.camera = Some(parameters("camera", &["Camera"], CAMERA, None)?);
        }
        Ok(())
    }

    /// Adds the default sky and the sun, where no file declares a sky or lights.
    pub(super) fn ensure_lighting(&mut self) -> Result<(), Diagnostic> {
        if self.sky.is_none() {
            self.sky = Some((parameters("sky", &["Sky"], SKY, None)?, None));
        }
        if self.lights.is_none() {
            let kind = LightKind::Directional;
            let parameters = parameters("light.sun", &["Lights", "sun"], &keys_of(kind), None)?;
            self.lights = Some(vec![Light { name: "sun".into(), kind, shadows: true, parameters }]);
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

fn names(keys: &[SceneKey]) -> Vec<&'static str> {
    keys.iter().map(|key| key.name).collect()
}

fn keys_of(kind: LightKind) -> Vec<SceneKey> {
    match kind {
        LightKind::Directional => vec![LIGHT_COLOR, INTENSITY, DIRECTION],
        LightKind::Point => vec![LIGHT_COLOR, INTENSITY, POSITION, RANGE],
        LightKind::Spot => vec![LIGHT_COLOR, INTENSITY, POSITION, RANGE, DIRECTION, CONE],
    }
}

fn light(annotation: &Annotation, scope: &Scope) -> Result<Light, Diagnostic> {
    let [name, kind, ..] = annotation.arguments()? else { return Err(annotation.misuse("needs a name and a kind")) };
    let kind: LightKind = scope.keyword(kind)?.choices[0];
    let keys = keys_of(kind);
    let arguments = annotation.keyed(&[names(&keys), vec!["shadows"]].concat())?;
    if arguments.positional.len() != 2 {
        return Err(annotation.misuse("takes a name, a kind, `shadows`, and values by name"));
    }
    let name = name.spelling();
    let parameters = parameters(
        &format!("light.{name}"),
        &["Lights", name],
        &keys,
        Some(WrittenKeys { annotation, arguments: &arguments, scope }),
    )?;
    Ok(Light { name: name.into(), kind, shadows: arguments.has("shadows"), parameters })
}

/// Makes a parameter called `stem.key` for each key, with the default that is `written` for it, if any.
fn parameters(
    stem: &str,
    groups: &[&str],
    keys: &[SceneKey],
    written: Option<WrittenKeys>,
) -> Result<Vec<Parameter>, Diagnostic> {
    let describe = |SceneKey { name: key, widget, default, range }: &SceneKey| {
        let shape = Shape::floats(default.len());
        let mut parameter = Parameter {
            name: format!("{stem}.{key}"),
            label: (*key).into(),
            caption: None,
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
            location: ParameterLocation::Scene,
        };
        let Some(WrittenKeys { annotation, arguments, scope }) = written else { return Ok(parameter) };
        if let Some(argument) = arguments.get(key) {
            let look_up = |argument: &Argument| scope.numbers(argument, &scope.prefix);
            parameter.default = parameter
                .read_arguments(std::slice::from_ref(argument), &look_up)?
                .ok_or_else(|| parameter.misfit(&argument.place))?;
            parameter.default_is_written = true;
            parameter.default_site = Some(DefaultSite::Argument(argument.place.clone()));
        } else {
            parameter.default_site = Some(DefaultSite::NewArgument(annotation.place.clone()));
        }
        Ok(parameter)
    };
    keys.iter().map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::annotations::known;

    #[test]
    fn each_key_that_an_annotation_offers_becomes_a_parameter() {
        let light = [names(&keys_of(LightKind::Spot)), vec!["shadows"]].concat();
        for (word, keys) in [("camera", names(CAMERA)), ("sky", names(SKY)), ("light", light)] {
            let usage = known::all().find(|usage| usage.word == word).unwrap();
            assert_eq!(usage.keys.iter().map(|key| key.name).collect::<Vec<_>>(), keys);
        }
    }
}
