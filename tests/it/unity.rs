//! Unity shaders, opened as they are.

mod conventions;
mod files;
mod materials;
mod passes;
mod properties;

use std::sync::Arc;

use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::{Effect, Report};
use shaderlive::internals::source::Source;

use crate::support::{at, draw_with, report_of};

/// A pass that draws its mesh, with `code` above its fragment function and `body` inside it.
fn pass(commands: &str, code: &str, body: &str) -> String {
    format!(
        "Pass {{ {commands}
        CGPROGRAM
        #pragma vertex vert
        #pragma fragment frag
        #include \"UnityCG.cginc\"
        struct v2f {{
            float4 pos : SV_POSITION; float2 uv : TEXCOORD0; float4 local : TEXCOORD1; float3 world : TEXCOORD2;
            float3 normal : TEXCOORD3; float4 tangent : TEXCOORD4; float4 clip : TEXCOORD5;
        }};
        v2f vert(appdata_tan v) {{
            float4 pos = UnityObjectToClipPos(v.vertex);
            v2f o = {{ pos, v.texcoord.xy, v.vertex, mul(unity_ObjectToWorld, v.vertex).xyz, v.normal, v.tangent, pos }};
            return o;
        }}
        {code}
        float4 frag(v2f i, float face : VFACE) : SV_Target {{ {body} }}
        ENDCG }}\n"
    )
}

/// A pass of one colour.
fn flat(commands: &str, color: &str) -> String {
    pass(commands, "", &format!("return float4({color});"))
}

/// A shader on a quad that just fills a square picture: the camera is 1 away, and sees 90 degrees.
fn shader(properties: &str, passes: &str) -> String {
    let scene = "//! @camera(position = (0, 0, 1), fov = 90)";
    format!("{scene}\nShader \"Test\" {{ Properties {{\n{properties}\n}}\n// @draw(quad)\nSubShader {{\n{passes}}} }}")
}

fn report(text: &str) -> Report {
    report_of(Source::join(File::new("a.shader", text)))
}

#[track_caller]
fn effect(text: &str) -> Arc<Effect> {
    let report = report(text);
    assert_eq!(report.problems.iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0], "in {text}");
    report.effect.unwrap()
}

/// Returns the pixel in the middle of the picture.
#[track_caller]
fn color_with(effect: &Arc<Effect>, assignments: &str) -> [u8; 3] {
    draw_with(effect, assignments, at([5, 5], 0.0)).pixel(2, 2)
}

#[track_caller]
fn color_of(text: &str) -> [u8; 3] {
    color_with(&effect(text), "")
}
