//! This module writes the code that fills an effect's uniforms, from the material's properties and Unity's own values.

use std::collections::HashSet;

use anyhow::{Result, bail};
use naga::TypeInner;

use super::host::UnityHost;
use super::plan::ScreenPass;
use super::properties::Property;
use crate::bundle::readable::{Role, Target, Writer, indented};
use crate::bundle::uniforms::uniforms_of;
use crate::effect::{Builtin, Field, Fill, LightValue, Operand, Parameter, Scalar, Shape};
use crate::params::Loop;
use crate::semantics;

/// The way from a uniform to one of its values.
struct FieldPath {
    /// It has `[i]` for the innermost array, where that holds lights.
    code: String,
    /// This is the length of that array.
    length: u32,
}

fn path_to(
    writer: &mut Writer,
    module: &naga::Module,
    variable: &naga::GlobalVariable,
    field: &Field,
) -> Result<FieldPath> {
    let mut path = FieldPath { code: writer.global(variable.name.as_deref().unwrap_or_default())?, length: 1 };
    let mut ty = variable.ty;
    let mut offset = field.offset as u32;
    loop {
        match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                let member = &members[members.partition_point(|member| member.offset <= offset) - 1];
                path.code +=
                    &format!(".{}", writer.identifiers.of(Role::Member, member.name.as_deref().unwrap_or_default()));
                offset -= member.offset;
                ty = member.ty;
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride } => {
                path.code += &format!("[{}]", offset / stride);
                path.length = length.get();
                offset %= stride;
                ty = *base;
            }
            _ => break,
        }
    }
    if let (Fill::Builtin(Builtin::Light(_)), Some(index)) = (&field.fill, path.code.rfind("[0]")) {
        path.code.replace_range(index..index + 3, "[i]");
    }
    Ok(path)
}

fn type_name(shape: Shape) -> String {
    let scalar = match shape.scalar {
        Scalar::I32 => semantics::Scalar::I32,
        Scalar::U32 => semantics::Scalar::U32,
        Scalar::Bool => semantics::Scalar::Bool,
        Scalar::F32 | Scalar::F16 => semantics::Scalar::F32,
    };
    let Shape { columns, rows, .. } = shape;
    let shape =
        if columns > 1 { semantics::Shape::Matrix { columns, rows } } else { semantics::Shape::of_length(rows) };
    Target::Hlsl.numeric(shape, scalar)
}

/// Code for some numbers. Where a field has more, the rest are `filler`.
struct Numbers {
    code: String,
    count: usize,
    filler: &'static str,
    /// This is true if they have the type that such a field usually has, and not floats.
    is_whole: bool,
}

impl Numbers {
    fn new(code: impl Into<String>, count: usize) -> Self {
        Self { code: code.into(), count, filler: "0.0", is_whole: false }
    }

    fn then(self, filler: &'static str) -> Self {
        Self { filler, ..self }
    }

    fn whole(code: &str) -> Self {
        Self { is_whole: true, ..Self::new(code, 1) }
    }

    fn matrix(code: String, shape: Shape) -> Self {
        Self::new(if shape.rows == 3 { format!("(float3x3){code}") } else { code }, shape.components())
    }

    fn fitted(self, shape: Shape) -> String {
        let Self { code, count, filler, is_whole } = self;
        match shape.components() {
            wanted if wanted > count => {
                format!("{}({code}{})", type_name(shape), format!(", {filler}").repeat(wanted - count))
            }
            wanted if wanted < count => Self::new(format!("{code}.{}", &"xyzw"[..wanted]), wanted).fitted(shape),
            _ if shape.is_float() || is_whole => code,
            _ => format!("{}({code})", type_name(shape)),
        }
    }
}

impl UnityHost<'_> {
    /// Returns the functions `LoadLight`, which takes the light of a pass, and `LoadUniforms`. They fill what `passes`
    /// read of the uniforms that have been written, after the lines of `startup`.
    pub fn loaders(&self, writer: &mut Writer, passes: &[ScreenPass], startup: &str) -> Result<String> {
        let effect = self.export.effect;
        let read = passes.iter().flat_map(|pass| effect.fields_read_by(pass.pass));
        let read: HashSet<_> = read.map(|field| std::ptr::from_ref(field).addr()).collect();
        let mut lines = startup.to_owned();
        let mut of_pass_light = String::new();
        let mut of_each_light = String::new();
        let mut light_count = 0;
        for (_, variable, uniform) in uniforms_of(effect) {
            if !writer.is_written(uniform.name.text()) {
                continue;
            }
            for field in uniform.fields.iter().filter(|field| read.contains(&std::ptr::from_ref(*field).addr())) {
                let target = match (&field.fill, field.element) {
                    (Fill::Builtin(Builtin::Light(LightValue::ShadowMatrix)), _) => continue,
                    (Fill::Builtin(Builtin::Light(_)), None) => &mut of_pass_light,
                    (Fill::Builtin(Builtin::Light(_)), Some(0)) => &mut of_each_light,
                    (Fill::Builtin(Builtin::Light(_)), Some(_)) => continue,
                    _ => &mut lines,
                };
                let FieldPath { code, length } = path_to(writer, &effect.module, variable, field)?;
                light_count = if code.contains("[i]") { length } else { light_count };
                *target += &format!("{code} = {};\n", self.field(field)?.fitted(field.shape));
            }
        }
        let mut text = String::new();
        if !of_pass_light.is_empty() || !of_each_light.is_empty() || passes.iter().any(ScreenPass::is_per_light) {
            text += &format!("void LoadLight(SceneLight source) {{\n{}}}\n\n", indented(&of_pass_light, 1));
            lines += "LoadLight(PassLight());\n";
        }
        if !of_each_light.is_empty() {
            lines += &format!("for (int i = 0; i < min(SceneLightCount(), {light_count}); i++) {{\n");
            lines += &format!("    SceneLight source = SceneLightAt(i);\n{}}}\n", indented(&of_each_light, 1));
        }
        text += "// Gives the effect the material's properties, and Unity's own values.\n";
        self.export.adapters.using(writer, format!("{text}void LoadUniforms() {{\n{}}}", indented(&lines, 1)))
    }

    /// Returns the code for a parameter's value: its property, or in a baked bundle, its numbers.
    pub fn parameter(&self, parameter: &Parameter) -> Result<String> {
        let export = self.export;
        if !export.bakes && matches!(parameter.location, crate::effect::ParameterLocation::Uniform { .. }) {
            return self.properties.borrow_mut().value(parameter);
        }
        let numbers = parameter.to_shader(export.values.of(parameter), export.effect.linear);
        let numbers: Vec<_> = numbers.iter().map(|&number| format!("{:?}", number as f32)).collect();
        let ty = type_name(Shape { scalar: Scalar::F32, ..parameter.shape });
        Ok(if let [only] = &numbers[..] { only.clone() } else { format!("{ty}({})", numbers.join(", ")) })
    }

    fn field(&self, field: &Field) -> Result<Numbers> {
        let effect = self.export.effect;
        let count = field.shape.components();
        Ok(match &field.fill {
            Fill::Parameter => Numbers::new(self.parameter(&effect.parameters[&field.name])?, count),
            Fill::Integral(Operand::Parameter(rate)) => {
                Numbers::new(format!("{} * {}", self.parameter(&effect.parameters[rate])?, self.time()), count)
            }
            Fill::Integral(rate) => {
                Numbers::new(format!("{:?} * {}", self.export.values.operand(rate), self.time()), count)
            }
            Fill::Builtin(builtin) => self.builtin(*builtin, field)?,
        })
    }

    fn time(&self) -> String {
        match Loop::of(self.export.effect, self.export.values) {
            Some(looping) => format!("LoopedTime({:?}, {:?})", looping.start as f32, looping.length() as f32),
            None => "_Time.y".into(),
        }
    }

    /// Only a script knows some things. Each is a property that it may set, and that starts as in `render`.
    fn scripted(&self, name: &str, label: &str, default: &str) -> Result<String> {
        let make = |name: &str| Property {
            rank: usize::MAX - 1,
            section: Some("For a script to set".into()),
            ..Property::new(name, label, "Vector", default)
        };
        self.properties.borrow_mut().get_or(name, name, make)
    }

    fn builtin(&self, builtin: Builtin, field: &Field) -> Result<Numbers> {
        let shape = field.shape;
        let pointer =
            || self.scripted("pointer place", "Pointer (xy from 0 to 1, from the top left)", "(0.5, 0.5, -1, -1)");
        // A column of WGSL is a row here.
        let matrix = |code: &str| Numbers::matrix(format!("transpose({code})"), shape);
        Ok(match builtin {
            Builtin::Time => Numbers::new(self.time(), shape.rows),
            Builtin::DeltaTime => Numbers::new("unity_DeltaTime.x", 1),
            Builtin::Frame => {
                Numbers::new(format!("floor(_Time.y * {:?} + 0.001)", self.export.effect.scene.fps.unwrap_or(60.0)), 1)
            }
            Builtin::Resolution => Numbers::new("ScreenSize()", 2).then("1.0"),
            Builtin::Side(axis) => Numbers::new(format!("ScreenSize().{}", &"xy"[axis..=axis]), 1),
            Builtin::Aspect => Numbers::new("ScreenSize().x / ScreenSize().y", 1),
            Builtin::Viewport => Numbers::new("float4(0.0, 0.0, ScreenSize())", 4),
            Builtin::Mouse | Builtin::PreviousMouse | Builtin::Drag => {
                Numbers::new(format!("({} * float4(ScreenSize(), 1.0, 1.0))", pointer()?), 4)
            }
            Builtin::MouseAlong(axis) => {
                Numbers::new(format!("({}.xy * ScreenSize()).{}", pointer()?, &"xy"[axis..=axis]), 1)
            }
            Builtin::CenteredMouse => Numbers::new(format!("{}.xy * 2.0 - 1.0", pointer()?), 2),
            Builtin::DragStart => Numbers::new("-1.0", 1).then("-1.0"),
            Builtin::Zoom => Numbers::new("1.0", 1),
            Builtin::Iteration | Builtin::DragStep | Builtin::Button | Builtin::Transparent => Numbers::new("0.0", 1),
            Builtin::Date => {
                Numbers::new(self.scripted("calendar", "Year, month, day and seconds", "(2000, 1, 1, 0)")?, 4)
            }
            Builtin::Audio(band) => {
                let levels = self.scripted("audio levels", "Level, bass, mid and treble", "(0, 0, 0, 0)")?;
                Numbers::new(format!("{levels}.{}", &"xyzw"[band..=band]), 1)
            }
            Builtin::Model => matrix("mul(MirrorMatrix, mul(unity_ObjectToWorld, MirrorMatrix))"),
            Builtin::NormalMatrix => {
                Numbers::matrix("mul(MirrorMatrix, mul(unity_WorldToObject, MirrorMatrix))".into(), shape)
            }
            Builtin::View => matrix("mul(UNITY_MATRIX_V, MirrorMatrix)"),
            Builtin::Projection => matrix("FromUnityClip(UNITY_MATRIX_P)"),
            Builtin::ViewProjection => matrix("FromUnityClip(mul(UNITY_MATRIX_VP, MirrorMatrix))"),
            Builtin::InverseViewProjection => matrix("ClipToWorld()"),
            Builtin::CameraPosition => Numbers::new("MirrorZ(_WorldSpaceCameraPos)", 3).then("1.0"),
            Builtin::Light(LightValue::Kind) => Numbers::whole("source.kind"),
            Builtin::Light(LightValue::Color) => Numbers::new("source.color", 3),
            Builtin::Light(LightValue::Position) => Numbers::new("source.position", 3),
            Builtin::Light(LightValue::Direction) => Numbers::new("source.direction", 3),
            Builtin::Light(LightValue::Range) => Numbers::new("source.range", 1),
            Builtin::Light(LightValue::Cone) => Numbers::new("source.cone", 2),
            Builtin::Light(LightValue::ShadowLayer) => Numbers::whole("source.index"),
            Builtin::LightCount => Numbers::new("SceneLightCount()", 1),
            Builtin::SkyColor => match ["Sky", "Equator", "Ground"].get(field.element.unwrap_or(0)) {
                Some(part) => Numbers::new(format!("FromUnityColor(unity_Ambient{part})"), 4),
                None => Numbers::new("0.0", 1),
            },
            Builtin::SkyHarmonic | Builtin::Light(LightValue::ShadowMatrix) => {
                bail!("`{}` outside the library's `ambient` and `shadow`", builtin.name())
            }
        })
    }
}
