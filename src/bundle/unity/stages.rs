//! This module writes the functions that Unity calls, each around one of the effect's own stages.

use anyhow::{Context, Result, bail};
use naga::{Binding, BuiltIn};

use super::adapters::is_used;
use super::host::UnityHost;
use super::plan::ScreenPass;
use super::properties::Property;
use crate::bundle::hlsl::parameter;
use crate::bundle::readable::{Role, Stage, StageValue, Target, Writer, indented};
use crate::effect::{Attribute, CoverInput, Geometry, Operand, cover_inputs};
use crate::semantics::Scalar;

const ATTRIBUTES: &str = "struct Attributes {
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
    float2 uv2 : TEXCOORD1;
    float4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};
";

/// The stages of one shader, which have been written as plain functions.
pub struct Stages<'a> {
    host: &'a UnityHost<'a>,
    /// These are the outputs of the vertex stages that have a location, each with its name in `Varyings`.
    varyings: Vec<(StageValue, String)>,
    /// This is true if the shader has a mesh, and Unity's shadows fall on it.
    has_shadow_coordinates: bool,
    has_mesh: bool,
}

/// What a fragment function does with the result of its pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Color,
    /// It runs the pass only for its `discard`.
    Depth,
}

fn type_of(value: &StageValue) -> String {
    Target::Hlsl.numeric(value.shape, value.scalar)
}

/// Gives `value` the first components of `code`, which has `count` floats. The rest are as in (0, 0, 0, 1).
fn fitted(code: &str, count: usize, value: &StageValue) -> String {
    match value.shape.components() {
        wanted if wanted < count => fitted(&format!("{code}.{}", &"xyzw"[..wanted]), wanted, value),
        wanted if wanted == count && value.scalar == Scalar::F32 => code.into(),
        wanted => format!("{}({code}{})", type_of(value), [", 0.0", ", 0.0", ", 0.0", ", 1.0"][count..wanted].concat()),
    }
}

impl<'a> Stages<'a> {
    pub fn new(host: &'a UnityHost<'a>, writer: &mut Writer, passes: &[ScreenPass]) -> Result<Self> {
        let entries = &host.export.effect.module.entry_points;
        let mut varyings = Vec::new();
        for pass in passes {
            writer.stage(&entries[pass.pass.entry])?;
            let Some(index) = pass.vertex_stage() else { continue };
            let stage = writer.stage(&entries[index])?;
            varyings.clear();
            for output in stage.outputs().filter(|output| output.location().is_some()) {
                let is_taken = matches!(&*output.name, "pos" | "effectClip");
                let name = writer.identifiers.of(if is_taken { Role::Generated } else { Role::Member }, &output.name);
                varyings.push((output.clone(), name));
            }
        }
        Ok(Self {
            host,
            varyings,
            has_shadow_coordinates: is_used(writer, "FragmentInput"),
            has_mesh: passes[0].vertex_stage().is_some(),
        })
    }

    /// Returns the structs that the stages take and give.
    pub fn structs(&self) -> Result<String> {
        let mut members = String::from("float4 pos : SV_POSITION;\n");
        for (index, (value, name)) in (0..).zip(&self.varyings) {
            let mut value = value.clone();
            if let Binding::Location { location, .. } = &mut value.binding {
                *location = index;
            }
            members += &format!("{};\n", parameter(&value, name, "TEXCOORD")?);
        }
        let count = self.varyings.len();
        members += &if self.has_mesh {
            format!("float4 effectClip : TEXCOORD{count};\n")
        } else {
            "float2 uv : TEXCOORD0;\n".into()
        };
        if self.has_shadow_coordinates {
            members += &format!("UNITY_SHADOW_COORDS({})\n", count + 1);
        }
        Ok(format!("{ATTRIBUTES}\nstruct Varyings {{\n{}    UNITY_VERTEX_OUTPUT_STEREO\n}};\n", indented(&members, 1)))
    }

    /// Writes the vertex function of a pass unless it is there, and returns its name.
    pub fn vertex(&self, writer: &mut Writer, pass: &ScreenPass) -> Result<String> {
        let entry = pass.vertex_stage().map(|index| &self.host.export.effect.module.entry_points[index]);
        writer.helper(&format!("vert_{}", entry.map_or("screen", |entry| &entry.name)), "", |writer, name| {
            writer.place_last();
            let mut body =
                "Varyings o = (Varyings)0;\nUNITY_SETUP_INSTANCE_ID(v);\nUNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);\n"
                    .to_owned();
            body += &match entry {
                Some(entry) => self.mesh_vertex(&writer.stage(entry)?, pass)?,
                None => self.screen_vertex()?,
            };
            if self.has_shadow_coordinates {
                body += "UNITY_TRANSFER_SHADOW(o, v.uv);\n";
            }
            self.host
                .export
                .adapters
                .using(writer, format!("Varyings {name}(Attributes v) {{\n{}    return o;\n}}", indented(&body, 1)))
        })
    }

    fn screen_vertex(&self) -> Result<String> {
        let make = |name: &str| Property::new(name, "Cover the screen", "Float", 1).with("[ToggleUI] ");
        let covers = self.host.properties.borrow_mut().get_or("the cover", "cover screen", make)?;
        let placed = self.host.export.adapters.pipeline.either("UnityObjectToClipPos", "TransformObjectToHClip");
        Ok(format!(
            "// A quad is stretched over the screen, or any mesh shows the picture where it stands.
o.pos = {covers} != 0.0 ? ToUnityClip(float4(v.uv * 2.0 - 1.0, 0.5, 1.0)) : {placed}(v.vertex.xyz);
o.uv = FlipY(v.uv);\n"
        ))
    }

    fn mesh_vertex(&self, stage: &Stage, pass: &ScreenPass) -> Result<String> {
        let Geometry::Mesh { inputs, .. } = &pass.draws[0].geometry else { bail!("a draw with no mesh") };
        let mut body = String::from("LoadUniforms();\n");
        body += &stage.call(|input| {
            let attribute = inputs.iter().find(|it| Some(it.location) == input.location()).map(|it| it.attribute);
            let (code, count) = match (attribute, &input.binding) {
                // Such a stage expects a quad from -1 to 1.
                (Some(Attribute::Position), _) if pass.raster.covers => ("float3(v.uv * 2.0 - 1.0, 0.0)", 3),
                (Some(Attribute::Position), _) => ("MirrorZ(v.vertex.xyz)", 3),
                (Some(Attribute::Normal), _) => ("MirrorZ(v.normal)", 3),
                (Some(Attribute::Uv), _) => ("FlipY(v.uv)", 2),
                (Some(Attribute::Uv2), _) => ("FlipY(v.uv2)", 2),
                // A mirror turns a cross product around.
                (Some(Attribute::Tangent), _) => ("float4(MirrorZ(v.tangent.xyz), -v.tangent.w)", 4),
                (Some(Attribute::Color), _) => ("v.color", 4),
                (None, Binding::BuiltIn(BuiltIn::InstanceIndex)) => return Ok("0u".into()),
                (None, _) => bail!("the vertex input `{}`", input.name),
            };
            Ok(fitted(code, count, input))
        })?;
        let position = &stage.outputs().find(|output| output.is_position()).context("a vertex with no position")?.place;
        body += &format!("o.pos = ToUnityClip({position});\no.effectClip = {position};\n");
        for (output, (_, name)) in stage.outputs().filter(|output| output.location().is_some()).zip(&self.varyings) {
            body += &format!("o.{name} = {};\n", output.place);
        }
        Ok(body)
    }

    /// Returns the code for one input of a fragment stage. One that Unity gives adds to the `parameters`.
    fn fragment_input(&self, pass: &ScreenPass, input: &StageValue, parameters: &mut Vec<String>) -> Result<String> {
        let module = &self.host.export.effect.module;
        match input.binding {
            _ if input.is_position() && self.has_mesh => Ok("PixelOf(i.effectClip)".into()),
            _ if input.is_position() => Ok("float4(PixelAt(i.uv), 0.0, 1.0)".into()),
            Binding::BuiltIn(BuiltIn::FrontFacing) => {
                parameters.truncate(1);
                parameters.push("bool isFront : SV_IsFrontFace".into());
                Ok("isFront".into())
            }
            Binding::BuiltIn(_) => bail!("the built-in value `{}`", input.name),
            Binding::Location { location, .. } if self.has_mesh => {
                let given = self.varyings.iter().find(|(value, _)| value.location() == Some(location));
                Ok(format!("i.{}", given.context("an input that no vertex stage gives")?.1))
            }
            Binding::Location { location, .. } => {
                let inputs = cover_inputs(module, &module.entry_points[pass.pass.entry].function);
                let (code, count) = match inputs.iter().find(|(at, _)| *at == location).map(|(_, value)| value) {
                    Some(CoverInput::Uv) => ("i.uv", 2),
                    Some(CoverInput::Clip) => ("(FlipY(i.uv) * 2.0 - 1.0)", 2),
                    Some(CoverInput::Normal) => ("float4(0.0, 0.0, 1.0, 0.0)", 4),
                    Some(CoverInput::One) => ("float4(1.0, 1.0, 1.0, 1.0)", 4),
                    Some(CoverInput::Zero) | None => ("float4(0.0, 0.0, 0.0, 0.0)", 4),
                };
                Ok(fitted(code, count, input))
            }
        }
    }

    /// Returns the test for when `@enabled` turns a pass off, unless it never does.
    fn disabled(&self, pass: &ScreenPass) -> Result<Option<String>> {
        let export = self.host.export;
        let value = |name: &str| self.host.parameter(&export.effect.parameters[name]);
        let mut tests = Vec::new();
        for condition in pass.pass.schedule.enabled.conditions() {
            tests.extend(match condition {
                Operand::Parameter(name) | Operand::Chosen(name, _) => Some(format!("{} == 0.0", value(name)?)),
                Operand::Not(name) => Some(format!("{} != 0.0", value(name)?)),
                Operand::Is(name, index) => {
                    let chosen = export.effect.parameters[name].to_shader(&[*index], false)[0];
                    Some(format!("{} != {chosen:?}", value(name)?))
                }
                other => (export.values.operand(other) == 0.0).then(|| "true".into()),
            });
        }
        Ok((!tests.is_empty()).then(|| tests.join(" || ")))
    }

    /// Returns the function `frag`. It runs `pass`, and then those that are `per_light` for each of URP's other lights.
    pub fn fragment(
        &self,
        writer: &mut Writer,
        pass: Option<&ScreenPass>,
        per_light: &[ScreenPass],
        purpose: Purpose,
    ) -> Result<String> {
        let export = self.host.export;
        let entries = &export.effect.module.entry_points;
        let color = writer.identifiers.of(Role::Generated, "output");
        let mut parameters = vec!["Varyings i".to_owned()];
        let mut body = String::from("UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);\nLoadUniforms();\n");
        if self.has_shadow_coordinates {
            body += "FragmentInput = i;\n";
        }
        let mut depth = None;
        let mut result = "float4(0.0, 0.0, 0.0, 0.0)".to_owned();
        if let Some(pass) = pass {
            if let Some(test) = self.disabled(pass)? {
                body += &format!("if ({test}) {{\n    {}\n}}\n", writer.discard()?);
            }
            let stage = writer.stage(&entries[pass.pass.entry])?;
            body += &stage.call(|input| self.fragment_input(pass, input, &mut parameters))?;
            result = color_of(&stage).filter(|_| purpose == Purpose::Color).unwrap_or(result);
            let is_depth = |output: &&StageValue| output.binding == Binding::BuiltIn(BuiltIn::FragDepth);
            depth = stage.outputs().find(is_depth).map(|output| output.place.clone());
        }
        if !per_light.is_empty() {
            body += &format!("float4 {color} = {result};\n");
            result = color.clone();
        }
        for pass in per_light {
            let stage = writer.stage(&entries[pass.pass.entry])?;
            let skipped = pass.pass.schedule.per_light.as_ref().map_or(0, |skip| export.values.count(skip));
            let end = if skipped == 0 { String::new() } else { format!(" - {skipped}") };
            let test = self.disabled(pass)?.map_or(String::new(), |test| format!(" && !({test})"));
            let index = writer.identifiers.fresh("lightIndex");
            let mut run = format!("LoadLight(SceneLightAt({index}));\n");
            run += &stage.call(|input| self.fragment_input(pass, input, &mut parameters))?;
            run += &color_of(&stage).map_or(String::new(), |added| format!("{color}.rgb += {added}.rgb;\n"));
            body += &format!(
                "for (int {index} = 1; {index} < SceneLightCount(){end}{test}; {index}++) {{\n{}}}\n",
                indented(&run, 1)
            );
        }
        if let Some(depth) = depth {
            parameters.push("out float unityDepth : SV_Depth".into());
            body += &format!("unityDepth = ToUnityDepth({depth});\n");
        }
        body += &format!(
            "return {};\n",
            if purpose == Purpose::Color { format!("ToUnityColor({result})") } else { result }
        );
        export
            .adapters
            .using(writer, format!("float4 frag({}) : SV_Target {{\n{}}}\n", parameters.join(", "), indented(&body, 1)))
    }
}

/// Returns the code for the colour that a stage has given, as four floats.
fn color_of(stage: &Stage) -> Option<String> {
    let color = stage.outputs().find(|output| output.location() == Some(0))?;
    let whole = StageValue { shape: crate::semantics::Shape::Vector(4), scalar: Scalar::F32, ..color.clone() };
    Some(fitted(&color.place, color.shape.components(), &whole))
}
