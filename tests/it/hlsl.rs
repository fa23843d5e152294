//! What HLSL means survives its translation, and its mistakes are told in its own terms.

pub mod glslang;
mod rules;
mod stages;
mod surface;
mod universal;

use std::sync::Arc;

use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::{Effect, Report};
use shaderlive::internals::source::Source;

use crate::support::report_of;

fn read(shader: &str) -> Report {
    report_of(Source::join(File::new("a.shader", shader)))
}

#[track_caller]
fn open(shader: &str) -> Arc<Effect> {
    let report = read(shader);
    report.effect.unwrap_or_else(|| panic!("{}\n{}", report.problems[0], report.sources[0].text))
}

/// Puts a program with `vert` and `frag` into a pass that covers the screen. The program starts at line 6.
fn screen_shader(program: &str) -> String {
    format!(
        "Shader \"Test\" {{ SubShader {{\n// @draw(screen)\nPass {{ CGPROGRAM\n#pragma vertex vert\n#pragma fragment frag\n\
        {program}\nENDCG }} }} }}"
    )
}

const VERT: &str = "float4 vert(float4 corner : POSITION) : SV_POSITION { return UnityObjectToClipPos(corner); }";

fn first_problem(program: &str) -> String {
    read(&screen_shader(&format!("{program}\n{VERT}"))).problems.first().map(ToString::to_string).unwrap_or_default()
}

#[test]
fn mistakes_are_told_at_their_place() {
    for (line, expected) in [
        ("half3 c = half2(1, 2);", "7:11: error: the value of `c` must be `float3`, not `float2`"),
        ("float x = 1\nx++;", "7:11: error: expected `;`, found `x`"),
        ("fixd4 c;", "7:1: error: `fixd4` is not a type"),
        ("p = _Tme;", "7:5: error: `_Tme` is not declared"),
        ("p = mix(p, p, 0.5);", "7:5: error: there is no function `mix`"),
        ("p = lerp(p, p);", "7:5: error: `lerp` cannot take (float4, float4)"),
        ("p = unity_ObjectToWorld * p;", "7:25: error: `*` cannot combine `float4x4` and `float4`"),
        ("p.x = unity_ObjectToWorld._m44;", "7:27: error: `float4x4` has no `_m44`"),
        ("p = (float4)p.xy;", "7:5: error: `float2` cannot be cast to `float4`"),
        ("float2 a[2] = { 1, 2, 3 };", "7:15: error: `float2[2]` needs 4 components, but gets 3"),
        ("p = p.Sample(p);", "7:7: error: `float4` has no method `Sample`"),
        ("p = UnityObjectToClipPos(p.xy);", "7:5: error: `UnityObjectToClipPos` cannot take (float2)"),
        ("p = frag(p);", "7:5: error: `frag` calls itself, which HLSL does not allow"),
        ("StructuredBuffer<float> b;", "7:1: error: `StructuredBuffer` is not supported"),
        ("[unroll for (;;) {}", "7:1: error: this `[` is not closed"),
    ] {
        let program = format!("float4 frag(float4 p : SV_POSITION) : SV_Target {{\n{line}\nreturn p; }}");
        assert_eq!(first_problem(&program), format!("a.shader:{expected}"));
    }
}

#[test]
fn a_name_is_declared_once_unless_a_stand_in_has_it() {
    let frag = "float4 frag() : SV_Target { return 1; }";
    assert_eq!(first_problem(&format!("float a;\nhalf a;\n{frag}")), "a.shader:7:6: error: `a` is declared twice");
    assert_eq!(first_problem(&format!("{frag}\n{frag}")), "a.shader:7:8: error: `frag` is defined twice");
    let own = "#include \"UnityCG.cginc\"\nfloat4 _Time; struct v2f_img { float a; };
        float2 Luminance(float3 color) { return color.rg; }
        float4 frag() : SV_Target { v2f_img mine = { 1 }; return float4(Luminance(_Time.xyz), mine.a, 1); }";
    assert_eq!(first_problem(own), "");
}

#[test]
fn an_error_inside_a_stand_in_is_told_at_the_call() {
    let program = "#include \"UnityCG.cginc\"\nstatic float2x2 _ZBufferParams;
float4 frag() : SV_Target { return Linear01Depth(1); }";
    assert_eq!(first_problem(program), "a.shader:8:36: error: `float2x2` has no `z`");
}

#[test]
fn only_what_the_stages_reach_is_written() {
    let program = format!(
        "#include \"Lighting.cginc\"\nstruct Spare {{ float a; }}; float _Spare; static const float spare = 1;
        float used(float x) {{ return x; }} float2 used(float2 x) {{ return _Spare; }}
        {VERT} float4 frag() : SV_Target {{ return used(0.5); }}"
    );
    let text = read(&screen_shader(&program)).sources[0].text.to_lowercase();
    assert_eq!(text.matches("fn used").count(), 1, "{text}");
    assert!(["spare", "appdata", "luminance", "brdf"].iter().all(|word| !text.contains(word)), "{text}");
}

#[test]
fn runaway_input_is_refused() {
    let doubling: String = (0..40).map(|level| format!("struct S{} {{ S{level} a, b; }};", level + 1)).collect();
    let frag = |body: &str| format!("float4 frag() : SV_Target {{ {body} return 1; }}");
    for (program, expected) in [
        (format!("struct S0 {{ float a; }}; {doubling} {}", frag("S40 s = (S40)1;")), "limit of 65536 components"),
        (format!("struct S0 {{ float a[]; }}; {doubling} {}", frag("S40 s = (S40)1;")), "needs a size"),
        (format!("struct S0 {{ float a; }}; {doubling} float4 frag(S40 s) {{ return 1; }}"), "limit of 64 inputs"),
        (frag(&format!("float x = {}1;", "(float)".repeat(9000))), "nested more than"),
        (frag(&format!("f({}1);", "(float[60000])1, ".repeat(9000))), "the translation passes the limit"),
    ] {
        let problem = first_problem(&program);
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn half_typed_programs_never_crash() {
    let text = "cbuffer B : register(b0) { half4 _Tint[2]; float4x4 _Turn; }; Texture2D<float4> _Map; SamplerState sampler_Map;
        typedef vector<float, 2> Pair; struct V { float4 pos : SV_POSITION; nointerpolation Pair uv[2] : TEXCOORD0; };
        static const Pair ends[] = { 0, 1, { 2, 3 } }; inline float f(inout Pair p, float k = 2.0h) { sincos(k, p.x, p.y); return p % k; }
        void vert(float4 v : POSITION, out V o) { o = (V)0; o.pos = mul(_Turn, v.xyz); _Turn._m00_m11 = ends[v.x]; }
        fixed4 frag(V i, float side : VFACE) : COLOR { [unroll] for (int n = 0; n < 2; n++) clip(f(i.uv[n]));
        return i.pos > 1.0.xxxx && side ? _Map.SampleLevel(sampler_Map, i.uv[1], n) : (float4)(float2x2)_Turn + _Tint[0]; }";
    let words: Vec<_> = text.split_inclusive([' ', '(', ')', '.', '[', '\n']).collect();
    let mut random = fastrand::Rng::with_seed(17);
    open(&screen_shader(text));
    for _ in 0..300 {
        let mut changed = words.clone();
        let at = random.usize(..words.len());
        match random.u8(..3) {
            0 => changed.truncate(at),
            1 => drop(changed.remove(at)),
            _ => changed[at] = words[random.usize(..words.len())],
        }
        let problems = read(&screen_shader(&changed.concat())).problems;
        assert!(problems.iter().all(|problem| !problem.message.contains("crashed")), "{}", changed.concat());
    }
}
