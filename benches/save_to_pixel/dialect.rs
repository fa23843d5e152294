//! This module rewrites a scene as each dialect's tool wants it.

use shaderlive::internals::dialect::Dialect;

const GLOBALS: &str =
    "struct Globals { mouse: vec2f, time: f32 }\n@group(0) @binding(0) var<uniform> globals: Globals;\n";
const GLSL_MAIN: &str = "void main() { gl_FragColor = picture(gl_FragCoord.xy); }";
/// HLSL's constructors take no single number, so the scene calls these.
const UNITY_HEAD: &str = "Shader \"Scene\" { SubShader { Pass { CGPROGRAM
#pragma vertex vert_img
#pragma fragment frag
#include \"UnityCG.cginc\"
#define mix lerp
#define fract frac
float3 spread(float a) { return a; }
float3 spread(float x, float y, float z) { return float3(x, y, z); }
";

pub fn file_name(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Unity => "scene.shader",
        _ if dialect.is_c_like() => "scene.frag",
        _ => "scene.wgsl",
    }
}

/// Returns the size of every viewer's window. wgsl-playground and wgpu-compute-toy each have only one.
pub fn window_size(dialect: Dialect) -> [u32; 2] {
    if dialect == Dialect::ComputeToys { [1280, 720] } else { [600, 600] }
}

pub fn rewrite(scene: &str, dialect: Dialect) -> String {
    let (head, time, entry) = match dialect {
        Dialect::Wgsl => return scene.into(),
        Dialect::ComputeToys => (
            "",
            "time.elapsed",
            "@compute @workgroup_size(16, 16)
            fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(screen, id.xy, picture(vec2f(id.xy))); }",
        ),
        Dialect::Shadertoy => ("", "iTime", "void mainImage(out vec4 color, vec2 pixel) { color = picture(pixel); }"),
        Dialect::Glslviewer => ("uniform float u_time;\n", "u_time", GLSL_MAIN),
        Dialect::Isf => ("/*{ \"ISFVSN\": \"2\" }*/\n", "TIME", GLSL_MAIN),
        Dialect::Bonzomatic => ("uniform float fGlobalTime;\n", "fGlobalTime", GLSL_MAIN),
        Dialect::Unity => {
            (UNITY_HEAD, "_Time.y", "float4 frag(v2f_img i) : SV_Target { return picture(i.pos.xy); }\nENDCG } } }")
        }
        Dialect::Shadplay => (
            "#import bevy_sprite::{mesh2d_vertex_output::VertexOutput, mesh2d_view_bindings::globals}\n",
            "globals.time",
            "@fragment fn fragment(in: VertexOutput) -> @location(0) vec4f { return picture(in.position.xy); }",
        ),
        Dialect::Wgshadertoy => {
            ("", "u.time", "fn main_image(color: vec4f, pixel: vec2f) -> vec4f { return picture(pixel); }")
        }
        Dialect::WebgpuShaderToy | Dialect::Glowberry => (
            "",
            if dialect == Dialect::Glowberry { "iTime" } else { "inputs.time" },
            "@fragment fn fragmentMain(@builtin(position) p: vec4f) -> @location(0) vec4f { return picture(p.xy); }",
        ),
    };
    let body = scene.split("@fragment").next().unwrap_or_default().replace(GLOBALS, "").replace("globals.time", time);
    let body = if dialect.is_c_like() { body.lines().map(glsl_line).collect() } else { body };
    let body = if dialect == Dialect::Unity { body.replace("vec3(", "spread(").replace("vec", "float") } else { body };
    format!("{head}{body}{entry}\n")
}

/// This translation is only enough for the scene, which spells out every type.
fn glsl_line(line: &str) -> String {
    let line = line.replace("vec2f", "vec2").replace("vec3f", "vec3").replace("vec4f", "vec4");
    let mut line = line.replace("f32", "float").replace("i32", "int").replace("let ", "").replace("var ", "");
    while let Some((before, after)) = line.split_once(": ") {
        let (start, name) = before.split_at(before.trim_end_matches(char::is_alphanumeric).len());
        let (ty, rest) = after.split_at(after.find([' ', ',', ')']).unwrap_or(after.len()));
        line = format!("{start}{ty} {name}{rest}");
    }
    match line.strip_prefix("fn ").and_then(|function| function.split_once(" -> ")) {
        Some((head, returns)) => format!("{} {head} {{\n", returns.trim_end_matches(" {")),
        None => line + "\n",
    }
}
