//! This module writes the vertex and the fragment function around the user's surface, vertex and lighting functions.

use super::input::{InputCode, InputContext};
use super::options::{Surface, Transparency};
use super::passes::PassKind;
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::c_like::PassCode;
use crate::dialect::c_like::hlsl::{MemberOutline, Outline};
use crate::dialect::lex::Token;

/// A vertex function may change these members of its vertex.
const ATTRIBUTES: [&str; 8] =
    ["vertex", "normal", "tangent", "color", "texcoord", "texcoord1", "texcoord2", "texcoord3"];

impl Surface {
    /// Returns the code that follows the user's preprocessed `code`.
    pub fn stages(&self, kind: PassKind, code: &PassCode) -> Result<Place, Diagnostic> {
        let outline = Outline::of(code, &self.place)?;
        let &[input, output] = &parameters(&self.function, &outline)?[..] else {
            let problem = self.function.error(format!("`{}` must have two parameters", self.function.text));
            return Err(problem.note("as in `void surf(Input IN, inout SurfaceOutputStandard o)`"));
        };
        let vertex_parameters =
            self.vertex.as_ref().map(|name| parameters(name, &outline)).transpose()?.unwrap_or_default();
        let context = InputContext {
            has_tangent_space: outline.assigns_member(&self.function.text, "Normal"),
            has_custom_data: vertex_parameters.len() > 1,
        };
        let inputs = InputCode::of(&members(input, &outline)?, context);
        let vertex = self.vertex_stage(&vertex_parameters, &inputs, &outline)?;
        let surface = self.surface_call(input, output, &inputs, context, &outline)?;
        let lighting = self.lighting(kind, &outline)?;
        let finish = self.finish(kind, &outline)?;
        let InputCode { uniforms, varyings, parameters, .. } = inputs;
        let cutoff = self.alpha_test.as_ref().map(|name| format!("float {};", name.text)).unwrap_or_default();
        let is_shadowed = self.transparency == Transparency::Opaque
            && !self.has("noshadow")
            && (kind == PassKind::Base || self.has("fullforwardshadows"));
        let shadow = if is_shadowed { " * StandInShadow(frame.position, frame.normal)" } else { "" };
        Ok(self.generated(format!(
            "{uniforms}{cutoff}

struct SurfaceVaryings
{{
    float4 pos : SV_POSITION;
    SurfacePoint world;
{varyings}}};

{vertex}
float4 surface_fragment(SurfaceVaryings pixel{parameters}) : SV_Target
{{
    SurfaceFrame frame = SurfaceFrameAt(pixel.world);
{surface}
    float attenuation = StandInAttenuation(frame.position){shadow};
    float4 color = 0;
{lighting}{finish}    return color;
}}
"
        )))
    }

    /// `parameters` are the types that the user's vertex function takes, if there is one.
    fn vertex_stage(&self, parameters: &[&Token], inputs: &InputCode, outline: &Outline) -> Result<String, Diagnostic> {
        let mut own_vertex = String::new();
        let mut statements = String::new();
        if let (Some(function), [vertex, custom @ ..]) = (&self.vertex, parameters) {
            own_vertex = format!(", {} own", vertex.text);
            statements = match custom {
                [] => format!("    {}(own);\n", function.text),
                [ty, ..] => format!("    {} custom;\n    {}(own, custom);\n", ty.text, function.text),
            };
            for member in members(vertex, outline)?.iter().filter(|member| ATTRIBUTES.contains(&&*member.name.text)) {
                statements += &format!("    SurfaceReplace(mesh.{0}, own.{0});\n", member.name.text);
            }
        }
        Ok(format!(
            "SurfaceVaryings surface_vertex(SurfaceVertex mesh{own_vertex})
{{
{statements}    SurfaceVaryings result;
    result.pos = UnityObjectToClipPos(mesh.vertex);
    result.world = SurfacePointOf(mesh);
{}    return result;
}}
",
            inputs.vertex
        ))
    }

    /// Returns statements that fill `data` and `surface`, whose normal is then in the world.
    fn surface_call(
        &self,
        input: &Token,
        output: &Token,
        inputs: &InputCode,
        context: InputContext,
        outline: &Outline,
    ) -> Result<String, Diagnostic> {
        let outputs = members(output, outline)?;
        let has = |name: &str| outputs.iter().any(|member| member.name.is(name));
        if let Some(missing) = ["Albedo", "Normal", "Emission", "Alpha"].into_iter().find(|name| !has(name)) {
            return Err(output.error(format!("`{}` needs a member `{missing}`, to describe a surface", output.text)));
        }
        let normal = if context.has_tangent_space { "float3(0, 0, 1)" } else { "frame.normal" };
        let mut text = format!("    {} data;\n{}\n    {} surface;\n", input.text, inputs.fragment, output.text);
        text += &format!("    surface.Normal = {normal};\n");
        text.extend(has("Occlusion").then_some("    surface.Occlusion = 1;\n"));
        text += &format!("    {}(data, surface);\n", self.function.text);
        text.extend(self.alpha_test.as_ref().map(|name| format!("    clip(surface.Alpha - {});\n", name.text)));
        if context.has_tangent_space {
            text += "    surface.Normal = normalize(mul(surface.Normal, frame.axes));\n";
        }
        Ok(text)
    }

    /// Returns the statements that follow the lighting.
    fn finish(&self, kind: PassKind, outline: &Outline) -> Result<String, Diagnostic> {
        let mut text = String::from_iter((kind == PassKind::Base).then_some("    color.rgb += surface.Emission;\n"));
        if let Some(function) = &self.final_color {
            parameters(function, outline)?;
            text += &format!("    {}(data, surface, color);\n", function.text);
        }
        if self.transparency == Transparency::Opaque && self.alpha_test.is_none() && !self.has("keepalpha") {
            text += "    color.a = 1;\n";
        }
        Ok(text)
    }
}

/// Returns the parameters' types of a function that the `#pragma` names.
fn parameters<'o>(function: &Token, outline: &'o Outline) -> Result<Vec<&'o Token>, Diagnostic> {
    outline.parameters(&function.text).ok_or_else(|| {
        function
            .error(format!("there is no function `{}`", function.text))
            .suggest(&function.text, outline.function_names())
    })
}

fn members<'o>(structure: &Token, outline: &'o Outline) -> Result<Vec<MemberOutline<'o>>, Diagnostic> {
    outline.members(&structure.text).ok_or_else(|| structure.error(format!("there is no struct `{}`", structure.text)))
}
