//! Values reach the stages by their semantics, and each way of reading a texture sees v run up.

use super::{VERT, open, screen_shader};
use crate::support::{Folder, assert_near, at, draw, image_file, load};

/// Returns the top left pixel of four, whose uv is (0.25, 0.75).
#[track_caller]
fn top_left(program: &str) -> [u8; 3] {
    draw(&open(&screen_shader(program)), at([2, 2], 0.0)).pixel(0, 0)
}

#[test]
fn outputs_meet_inputs_by_semantic() {
    for program in [
        // The two stages have different structs, in another order.
        "struct A { float4 pos : POSITION; float2 uv : TEXCOORD; float spare : TEXCOORD1; float4 tint : COLOR0; };
        struct B { float tint : color; float4 uv : TEXCOORD0; float absent : TEXCOORD5; };
        A vert(float4 v : POSITION, float2 uv : TEXCOORD0) { A a = { UnityObjectToClipPos(v), uv, 9, 1, 0, 0, 0 }; return a; }
        float3 frag(B b) : COLOR { return float3(b.uv.xy, b.tint * b.uv.w + b.absent); }",
        "void vert(inout float4 v : POSITION, inout float2 uv : TEXCOORD0, out int n : TEXCOORD1) { v = UnityObjectToClipPos(v); n = 1; }
        void frag(int n : TEXCOORD1, float2 uv : TEXCOORD0, out float4 color : SV_Target0) { color = float4(uv, n, 1); }",
        // Arrays and matrices take one semantic after another.
        "struct A { float4 pos : SV_POSITION; float2 uv[2] : TEXCOORD0; float2x2 m : TEXCOORD2; };
        A vert(float4 v : POSITION) { A a = (A)0; a.pos = UnityObjectToClipPos(v); a.uv[1] = v.xy; a.m[1].x = 1; return a; }
        float4 frag(float2 uv : TEXCOORD1, float b : TEXCOORD3) : SV_Target { return float4(uv, b, 1); }",
        "float4 vert(uint id : SV_VertexID) : SV_POSITION { return float4(id % 2 * 2.0 - 1, id / 2 * 2.0 - 1, 0.5, 1); }
        struct Result { float depth : SV_Depth; float4 color : SV_Target; };
        Result frag(float2 pixel : VPOS, float side : VFACE) { Result r = { 0.5, pixel / 2, abs(side), 1 }; return r; }",
    ] {
        assert_near(top_left(program), [63.75, 191.25, 255.0], 1.0);
    }
}

#[test]
fn clip_discards_below_zero_and_ddy_points_up() {
    let frag = |body: &str| format!("{VERT} float4 frag(float4 p : SV_POSITION) : SV_Target {{ {body} }}");
    assert_eq!(top_left(&frag("clip(float2(1, p.x - 0.5)); return 1;")), [255; 3]);
    assert_eq!(top_left(&frag("clip(float2(1, p.x - 0.6)); return 1;")), [0; 3]);
    assert_eq!(top_left(&frag("return float4(ddx(p.x), ddy(p.y), ddy(p.x), 1);")), [255, 255, 0]);
}

#[test]
fn every_way_to_read_a_texture_finds_the_same_texel() {
    let folder = Folder::new();
    image_file(&folder, "a.png", [2, 2], |x, y| [255 * x as u8, 255 * y as u8, 128]);
    let reads = [
        "tex2D(_Old, UV)",
        "tex2D(_Old, UV.xyxy, 0, 0)",
        "tex2Dlod(_Old, float4(UV, 9, 0))",
        "tex2Dbias(_Old, float4(UV, 9, 0))",
        "tex2Dproj(_Old, float4(UV * 3, 9, 3))",
        "through(_Old)",
        "_New.Sample(sampler_New, UV)",
        "_New.SampleLevel(my_point_repeat_sampler, UV + 1.1, 0)",
        "_New.SampleGrad(sampler_New, UV, 0, 0)",
        "_New.SampleLevel(sampler_New, UV.yx, 0, int2(1, -1))",
        "_New.Load(int3(1, 0, 0))",
        "_New[uint2(1, 0)]",
        "through(_New, sampler_New)",
        // The third texel of a gather is the one with the greater u and the lesser v.
        "float4(_New.GatherRed(sampler_New, 0.5).z, _New.GatherGreen(sampler_New, 0.5).z, size() / 4, 1)",
    ];
    let choices: String = reads.iter().enumerate().map(|(at, read)| format!("(int)p.x == {at} ? {read} : ")).collect();
    let program = format!(
        "#define UV float2(0.75, 0.25)
        sampler2D _Old; Texture2D<float4> _New; SamplerState sampler_New, my_point_repeat_sampler;
        float4 through(sampler2D image) {{ sampler2D upright = image; return tex2D(upright, UV); }}
        float4 through(Texture2D image, SamplerState state) {{ return image.SampleBias(state, UV, 0); }}
        float size() {{ uint width; float height; _New.GetDimensions(width, height); return (width + height) / 2; }}
        {VERT} float4 frag(float4 p : SV_POSITION) : SV_Target {{ return {choices} 0; }}"
    );
    let property = |name: &str| format!("{name} (\"\", 2D) = \"\" {{}} // @image(\"a.png\")\n");
    let properties = format!("Properties {{\n{}{}}} SubShader", property("_Old"), property("_New"));
    let shader = folder.write("a.shader", screen_shader(&program).replace("SubShader", &properties));
    let image = draw(&load(&shader), at([reads.len() as u32, 1], 0.0));
    for (x, read) in (0..).zip(reads) {
        let [red, green, blue] = image.pixel(x, 0);
        assert!([red, green] == [255; 2] && blue.abs_diff(128) <= 1, "{read} gives {red}, {green}, {blue}");
    }
}

#[test]
fn a_file_is_included_again_unless_it_asks_not_to_be() {
    let folder = Folder::new();
    folder.write("sized.cginc", "float last(float all[SIZE]) { return all[SIZE - 1]; }");
    folder.write("once.cginc", "#pragma once\n#define HAS_RED (defined(RED) && RED)\nstatic const float full = 1;");
    let program = format!(
        "#include \"once.cginc\"\n#include \"once.cginc\"\n#define RED 1
        #define SIZE 1\n#include \"sized.cginc\"\n#undef SIZE\n#define SIZE 2\n#include \"sized.cginc\"
        #if HAS_RED
        {VERT} float4 frag() : SV_Target {{ float a[] = {{ 1 }}, b[] = {{ 0, 0.2 }}; return float4(last(a), last(b), full, 1); }}
        #endif"
    );
    let image = draw(&load(&folder.write("a.shader", screen_shader(&program))), at([1, 1], 0.0));
    assert_eq!(image.pixel(0, 0), [255, 51, 255]);
}
