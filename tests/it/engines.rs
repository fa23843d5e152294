//! Bundles and Rust structs, judged by outside tools.

use std::process::Command;

use serde_json::{Value, json};

use crate::commands::run;
use crate::support::{Folder, at, draw, draw_with, largest_difference, load, plain, shaders};

const EFFECT: &str = "//! By someone. MIT licence.
#include <noise>
struct Wave { height: f32, direction: vec3f }
struct Params {
    time: f32,
    speed: f32, // @default(0.25)
    tint: vec3f, // @color @default(#ff8040)
    in: i32, // @default(-3)
    waves: array<Wave, 2>,
    turn: mat3x3f,
    points: array<vec3f, 2>, // @default(0.5)
    mode: u32, // @choice(none, add)
    clock: f32, // @integrate(speed)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> gain: f32;
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var smooth_: sampler;
override level = 0.5;
fn lift(all: Params) -> f32 { return all.waves[1].height * all.time; }
// @blend(mode) @clear(tint)
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let speed = params.speed * f32(params.in) / gain + params.clock;
    return vec4f(params.turn * params.tint * level + speed + lift(params) * params.points[1], 1) * textureSample(picture, smooth_, uv);
}";

#[track_caller]
pub fn accepts(folder: &Folder, command: &str) -> String {
    let words = shlex::split(command).unwrap();
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(folder.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {}, which scripts/test installs: {error}", words[0]));
    let said = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command}: {said}{}", String::from_utf8_lossy(&output.stderr));
    said
}

#[track_caller]
pub fn ours(folder: &Folder, arguments: &str) -> String {
    let (status, out, said) = run(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {said}");
    out
}

#[test]
fn a_baked_bundle_draws_its_preset() {
    let folder = Folder::new();
    let original = load(&folder.write("a.wgsl", EFFECT));
    folder.write("presets/a/dim.json", r#"{"speed": 0.125, "mode": "add", "level": 0.25, "tint": [0, 0.25, 0.5]}"#);
    ours(&folder, "bundle a.wgsl -o baked.wgsl --preset dim --set waves[1].height=2");
    ours(&folder, "bundle a.wgsl -o open.wgsl");
    let [baked, open] = ["baked.wgsl", "open.wgsl"].map(|name| load(&folder.path(name)));
    let (shot, values) = (at([8, 8], 0.5), "speed=0.125 mode=add level=0.25 tint=0,0.25,0.5 waves[1].height=2");
    assert_eq!((baked.parameters.len(), open.parameters.len()), (0, original.parameters.len()));
    assert!(largest_difference(&draw(&baked, shot), &draw_with(&original, values, shot)) <= 1);
    assert!(largest_difference(&draw(&baked, shot), &draw(&original, shot)) > 20);
    assert_eq!(largest_difference(&draw(&open, shot), &draw(&original, shot)), 0);
    assert!(run(&folder, "bundle a.wgsl -o a.wgsl").2.contains("is a source of the effect"));
}

#[test]
fn outside_tools_accept_bundles() {
    let folder = Folder::new();
    folder.write("a.wgsl", EFFECT);
    for (output, judge) in [
        ("a.frag", "glslangValidator -V a.frag"),
        ("a.vert --bake", "glslangValidator a.vert"),
        ("a.glsl --glsl-version 300es", "glslangValidator -l -S vert -DENTRY_vertex_main a.glsl"),
        ("a.glsl --glsl-version 330 --bake", "glslangValidator -S frag a.glsl"),
        ("a.hlsl", "glslangValidator -D -V -S frag -e main a.hlsl"),
        ("a.spv --bake", "spirv-val --target-env vulkan1.1 a.spv"),
    ] {
        ours(&folder, &format!("bundle a.wgsl -o {output}"));
        accepts(&folder, judge);
    }
    ours(&folder, "bundle a.wgsl -o a.metal");
    assert!(
        folder.read("a.metal").contains("picture [[texture(0)]]") && folder.read("a.metal").contains("By someone. MIT")
    );
    for example in ["particles", "lighting", "rain"] {
        let path = shlex::try_quote(shaders().join(format!("{example}.wgsl")).to_str().unwrap()).unwrap().into_owned();
        for output in ["b.spv", "b.frag", "b.wgsl"] {
            ours(&folder, &format!("bundle {path} -o {output} --bake"));
        }
        accepts(&folder, "spirv-val --target-env vulkan1.1 b.spv");
        accepts(&folder, "glslangValidator b.frag");
        ours(&folder, "check b.wgsl");
    }
}

#[test]
fn the_rust_struct_has_nagas_offsets_and_the_presets_values() {
    let folder = Folder::new();
    let effect = load(&folder.write("a.wgsl", EFFECT));
    folder.write("uniforms.rs", ours(&folder, "reflect a.wgsl --format rust --set waves[1].direction=1,2,3"));
    folder
        .write("main.rs", "pub mod uniforms; fn main() { print!(\"{:?}\", uniforms::Params::default().as_bytes()); }");
    accepts(&folder, "rustc --edition 2021 -A dead_code main.rs -o printer");
    let bytes: Vec<u8> =
        serde_json::from_str(&accepts(&folder, &format!("'{}'", folder.path("printer").display()))).unwrap();
    let uniform = &effect.uniforms["params"];
    let mut expected = vec![0; uniform.size];
    for field in &uniform.fields {
        let Some(parameter) = effect.parameters.get(&field.name) else { continue };
        let value = if field.name == "waves[1].direction" { &[1.0, 2.0, 3.0][..] } else { &parameter.default };
        field.shape.write(value, &mut expected[field.offset..]);
    }
    assert_eq!(bytes, expected);
}

#[test]
fn rust_structs_compile_without_warnings_whatever_the_names() {
    let folder = Folder::new();
    let uniforms = ["a: Default", "b: u8", "c: dyn", "d: KUniform", "k: f32", "K: f32", "overrides: f32", "_2d: f32"];
    let uniforms: String = (0..)
        .zip(uniforms)
        .map(|(at, uniform)| format!("@group(0) @binding({at}) var<uniform> {uniform};\n"))
        .collect();
    let structs = "struct Default { x: f32, _after_x: vec4f } struct u8 { x: f32 } struct dyn { box: f32 }
        struct KUniform { x: vec2f } override level = 1.0;";
    folder.write("a.wgsl", format!("{structs}\n{uniforms}{}", plain("uv, 0")));
    folder.write("uniforms.rs", ours(&folder, "reflect a.wgsl --format rust"));
    accepts(&folder, "rustc --edition 2024 --crate-type lib --emit metadata -D warnings uniforms.rs");
}

#[test]
fn reflect_lists_what_an_engine_must_set_up() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "override side = 320u;
        @group(0) @binding(0) var low: texture_2d<f32>; // @buffer(size = (side, 180), mips)
        @group(0) @binding(1) var half: texture_storage_2d<r32float, write>; // @buffer(scale = 0.5)
        // @repeat(3)
        @compute @workgroup_size(side / 8, 2) fn fill() { textureStore(half, vec2(0), vec4f(1)); }
        // @target(low) @clear(0.5) @depth(test = less) @cull(front) @stencil(ref = 2, pass = replace)
        @fragment fn first() -> @location(0) vec4f { return vec4f(1); }
        // @blend(add)
        @fragment fn second() -> @location(0) vec4f { return textureLoad(low, vec2(0), 0); }
        const vertex_second = 1;",
    );
    let reflection: Value = serde_json::from_str(&ours(&folder, "reflect a.wgsl --set side=64")).unwrap();
    for (path, expected) in [
        ("/resources/0/size", json!([64, 180])),
        ("/resources/0/mips", json!(true)),
        ("/resources/1/scale", json!(0.5)),
        ("/passes/0/workgroup_size", json!([8, 2, 1])),
        ("/passes/0/threads", json!("half")),
        ("/passes/0/repeat", json!(3)),
        ("/passes/1/targets", json!(["low"])),
        ("/passes/1/clear", json!([0.5, 0.5, 0.5, 0.5])),
        ("/passes/1/depth", json!({ "test": "less", "write": true, "bias": 0.0, "slope_bias": 0.0 })),
        ("/passes/1/cull", json!("front")),
        ("/passes/1/stencil/pass", json!("replace")),
        ("/passes/1/draws/0/vertex", json!("vertex_first")),
        ("/passes/2/blend", json!("add")),
        ("/passes/2/draws/0/vertex", json!("vertex_second_")),
        ("/passes/2/draws/0/vertices", json!(3)),
    ] {
        assert_eq!(reflection.pointer(path), Some(&expected), "{path}");
    }
    ours(&folder, "bundle a.wgsl -o b.wgsl");
    assert!(["fn vertex_first(", "fn vertex_second_("].iter().all(|stage| folder.read("b.wgsl").contains(stage)));
}
