//! This module fills a surface function's `Input`, whose members say by their names and semantics what they want.

use crate::dialect::c_like::hlsl::MemberOutline;

/// These are the members of a vertex that hold each set of texture coordinates, by the start of an input's name.
const UV_SETS: [(&str, &str); 4] =
    [("uv2", "texcoord1"), ("uv3", "texcoord2"), ("uv4", "texcoord3"), ("uv", "texcoord")];

/// Holds the pieces of HLSL that bring the inputs from the mesh to the surface function.
#[derive(Default)]
pub struct InputCode {
    pub uniforms: String,
    /// These are members of the vertex stage's result.
    pub varyings: String,
    /// These statements read `mesh` and `custom`, and set `result`.
    pub vertex: String,
    /// These follow the first parameter of the fragment function.
    pub parameters: String,
    /// These statements read `pixel` and `frame`, and set `data`.
    pub fragment: String,
}

/// Says which of the user's choices change an input.
#[derive(Clone, Copy)]
pub struct InputContext {
    /// The surface function sets its normal, and so works in tangent space.
    pub has_tangent_space: bool,
    /// The vertex function fills an `Input` of its own.
    pub has_custom_data: bool,
}

impl InputCode {
    pub fn of(members: &[MemberOutline], context: InputContext) -> Self {
        let mut code = Self::default();
        for member in members {
            if let Some(value) = code.source(member, context) {
                code.fragment += &format!("    data.{} = {value};\n", member.name.text);
            }
        }
        code
    }

    /// Returns the member's value in the fragment stage, or `None` if nothing fills it.
    fn source(&mut self, member: &MemberOutline, context: InputContext) -> Option<String> {
        let name = &*member.name.text;
        let ty = &member.type_name.text;
        let semantic = member.semantic.as_ref().map_or("", |semantic| &semantic.name);
        let uv_set = UV_SETS.iter().find_map(|(start, set)| Some((name.strip_prefix(start)?, set)));
        Some(match (name, semantic) {
            ("worldPos", _) => "frame.position".into(),
            ("worldNormal", _) => "frame.normal".into(),
            ("worldRefl", _) => "reflect(-frame.toCamera, frame.normal)".into(),
            ("viewDir", _) if context.has_tangent_space => "mul(frame.axes, frame.toCamera)".into(),
            ("viewDir" | "internalToCamera", _) => "frame.toCamera".into(),
            ("internalAxes", _) if context.has_tangent_space => "frame.axes".into(),
            ("internalAxes", _) => "float3x3(1, 0, 0, 0, 1, 0, 0, 0, 1)".into(),
            ("screenPos", _) => self.varying(member, "ComputeScreenPos(result.pos)"),
            (_, "VFACE" | "ISFRONTFACE") => {
                let written = if semantic == "VFACE" { semantic } else { "SV_IsFrontFace" };
                self.parameters += &format!(", {ty} input_{name} : {written}");
                format!("input_{name}")
            }
            (_, "COLOR") if !context.has_custom_data || member.semantic.as_ref()?.index == 0 => {
                self.varying(member, "mesh.color")
            }
            // A name such as `uvOffset` is the user's own, where the vertex function may fill it.
            _ if let Some((texture, set)) = uv_set
                .filter(|(texture, _)| texture.starts_with('_') || !texture.is_empty() && !context.has_custom_data) =>
            {
                self.uniforms += &format!("float4 {texture}_ST;\n");
                self.varying(member, &format!("float4(TRANSFORM_TEX(mesh.{set}, {texture}), 0, 0)"))
            }
            _ if context.has_custom_data => self.varying(member, &format!("custom.{name}")),
            _ => return None,
        })
    }

    /// Hands a value of the vertex stage to the fragment stage, and returns its name there.
    fn varying(&mut self, member: &MemberOutline, value: &str) -> String {
        let name = &member.name.text;
        self.varyings += &format!("    {} input_{name};\n", member.type_name.text);
        self.vertex += &format!("    result.input_{name} = {value};\n");
        format!("pixel.input_{name}")
    }
}
