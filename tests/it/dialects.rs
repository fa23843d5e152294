//! Each dialect's conventions, by the pixels that they give.

mod bevy;

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use shaderlive::internals::effect::{Effect, Report};
use shaderlive::internals::files::Document;
use shaderlive::internals::live::ReloadKind;
use shaderlive::internals::params::{Edit, Mouse};
use shaderlive::internals::source::{Options, Source};

use crate::commands::run;
use crate::support::{
    Folder, Live, Shot, at, draw, draw_with, image_file, largest_difference, load, plain, read_png, report_of,
};

const WHITE: [u8; 3] = [255; 3];

fn open(path: &Path, options: &Options) -> Report {
    report_of(Source::open(path, options))
}

fn messages(report: &Report) -> Vec<String> {
    let short = |problem: &shaderlive::internals::diagnostic::Diagnostic| {
        problem.to_string().rsplit("test").next().unwrap()[7..].to_owned()
    };
    report.problems.iter().map(short).collect()
}

fn effect_in(name: &str, text: &str) -> Arc<Effect> {
    load(&Folder::new().write(name, text))
}

fn image(body: &str) -> String {
    format!("void mainImage(out vec4 o, in vec2 p) {{\n{body}\n}}\n")
}

fn toy(body: &str) -> String {
    format!("@compute @workgroup_size(8, 8)\nfn paint(@builtin(global_invocation_id) id: uint3) {{\n{body}\n}}\n")
}

/// Buffer A counts frames in its bottom row, and Buffer B doubles that.
fn export(is_api: bool) -> String {
    let ids = if is_api { [json!(257), json!(258)] } else { [json!("4dXGR8"), json!("XsXGR8")] };
    let kind = if is_api { "ctype" } else { "type" };
    let input = |channel: u8, id: usize| json!({ "channel": channel, kind: "buffer", "id": ids[id], "sampler": { "filter": "nearest", "vflip": "true" } });
    let shader = json!({ "info": { "name": "Count @over(x)", "username": "someone", "id": "abc" }, "renderpass": [
        { "type": "image", "inputs": [input(2, 1), { "channel": 0, kind: "keyboard" }],
          "code": image("o = READ(iChannel2) / 255. + texelFetch(iChannel0, ivec2(32, 0), 0).x;") },
        { "type": "common", "code": "// Shared.\n#define READ(c) get(c, p)\nvec4 get(sampler2D s, vec2 p) { return texture(s, p / iResolution.xy); }" },
        { "type": "buffer", "inputs": [input(0, 0)], "outputs": [{ "id": ids[0] }], "code": image("o = READ(iChannel0) + float(p.y < 1.);") },
        { "type": "buffer", "inputs": [input(0, 0)], "outputs": [{ "id": ids[1] }], "code": image("o = READ(iChannel0) * 2.;") },
    ] });
    if is_api { json!({ "Shader": shader }) } else { shader }.to_string()
}

#[test]
fn shadertoy_counts_from_the_bottom_left() {
    let effect = effect_in("a.glsl", &image("o = vec4(floor(p) / 255., iResolution.z, 0);"));
    assert_eq!(draw(&effect, at([4, 8], 0.0)).pixel(1, 2), [1, 5, 255]);
    let shows = |mouse: Mouse, expected: &str| {
        let effect = effect_in("a.glsl", &image(&format!("o = vec4(iMouse == vec4({expected}) && iDate.y == 0.);")));
        assert_eq!(draw(&effect, Shot { mouse, ..at([8, 8], 0.0) }).pixel(0, 0), WHITE, "{expected}");
    };
    shows(Mouse { position: Some([3.0; 2]), ..Mouse::default() }, "0");
    shows(Mouse::at([3.0, 2.0], true), "3, 6, 3, -6");
    shows(Mouse { position: Some([7.0; 2]), ..Mouse::at([3.0, 2.0], false) }, "3, 6, -3, -6");
}

#[test]
fn exported_json_runs_its_buffers_in_order() {
    for is_api in [true, false] {
        let effect = effect_in("a.json", &export(is_api));
        let picture = draw(&effect, at([2, 2], 2.0 / 60.0));
        assert_eq!([picture.pixel(0, 0), picture.pixel(0, 1)], [[0; 3], [6; 3]]);
        assert_eq!(effect.source.text.matches("fn get").count(), 1);
    }
    let folder = Folder::new();
    let problems = |text: String| messages(&open(&folder.write("a.json", text), &Options::default()));
    assert_eq!(problems(export(true).replace("* 2.", "* two")), ["a.json#Buffer B:2:23: error: `two` is not declared"]);
    assert!(
        problems(export(true).replace("\"common\"", "\"cubemap\""))[0]
            .ends_with("error: a Cubemap pass is not supported")
    );
    assert!(
        problems(export(true).replace("\"common\"", "\"sound\""))[0].contains("error: a Sound pass is not supported")
    );
    assert_eq!(
        problems(export(true).replace("\"keyboard\"", "\"texture\",\"src\":\"/media/a/rock.jpg\"")),
        ["a.json#Image:2:41: warning: `iChannel0` has a stand-in for `/media/a/rock.jpg`, which is not fetched"]
    );
}

#[test]
fn a_folder_of_tabs_is_one_shader() {
    let folder = Folder::new();
    folder.write("sea/Common.glsl", "const float STEP = 10. / 255.;");
    folder.write(
        "sea/Buffer A.glsl",
        format!("#iChannel1 \"self\"\n{}", image("o = texelFetch(iChannel1, ivec2(p), 0) + STEP;")),
    );
    folder.write("sea/Image.glsl", image("o = texelFetch(iChannel0, ivec2(p), 0) + STEP;"));
    let (status, _, said) = run(&folder, "render sea -o a.png --size 2x2 --time 0.05");
    assert!(status == 0 && said.contains("`iChannel0` is taken to be buffer_a"), "{said}");
    assert_eq!(read_png(&folder.path("a.png")).pixel(0, 0), [50; 3]);
    assert!(run(&folder, "check .").2.contains("checked 1 file"));
}

#[test]
fn the_editor_extensions_directives_give_files_and_widgets() {
    let folder = Folder::new();
    image_file(&folder, "art/a b.png", [1, 2], |_, y| [200 * y as u8, 0, 0]);
    let head = "#iChannel0 \"file://art/a b.png\"\n#iChannel0::MagFilter \"Nearest\"\n#iKeyboard\n\
        #iUniform float gain = 0.2 in { 0.0, 2.0 } step 0.1\n#iUniform color3 glow = color3(0, 0, 1)\n";
    let body = "o = vec4(texture(iChannel0, vec2(.5, .1)).r, gain, isKeyDown(Key_A) ? 0. : glow.b, 1);";
    let effect = load(&folder.write("a.glsl", head.to_owned() + &image(body)));
    assert_eq!(draw(&effect, at([2, 2], 0.0)).pixel(0, 0), [200, 51, 255]);
    assert!(effect.parameters["gain"].range.is_some() && effect.parameters["gain"].default_site.is_none());
    assert_eq!(effect.parameters["glow"].widget, shaderlive::internals::effect::Widget::Color { hdr: false });
}

#[test]
fn glsl_viewers_loose_uniforms_become_widgets() {
    let text = "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform vec2 u_resolution, u_mouse;\nuniform float u_time;\n\
        uniform float u_gain; // @range(0, 2) @default(0.5)\nuniform bool u_on;\nuniform float u_table[2];\n\
        uniform sampler2D u_buffer0;\nvarying vec2 v_texcoord;\nvoid main() {\n#ifdef BUFFER_0\ngl_FragColor = vec4(v_texcoord.y);\n#else\n\
        gl_FragColor = vec4(texture2D(u_buffer0, gl_FragCoord.xy / u_resolution).r, u_on ? u_gain * u_time : u_table[1], u_mouse.y / 255, 1);\n#endif\n}";
    let (effect, shot) = (effect_in("a.frag", text), Shot { mouse: Mouse::at([0.0, 0.0], false), ..at([2, 2], 0.4) });
    assert_eq!(effect.parameters.keys().collect::<Vec<_>>(), ["u_gain", "u_on", "u_table_0", "u_table_1"]);
    assert_eq!(draw(&effect, shot).pixel(0, 0), [191, 0, 2]);
    assert_eq!(draw_with(&effect, "u_on=true", shot).pixel(0, 1), [64, 51, 2]);
}

#[test]
fn compute_toys_directives_and_sidecar() {
    let folder = Folder::new();
    folder.write("lib/std/twice.wgsl", "fn twice(x: uint) -> uint { return 2u * x; }");
    folder.write(
        "a.wgsl.json",
        r#"{"uniforms": [{"name": "time", "value": 3, "minRange": 2, "maxRange": 5}], "textures": []}"#,
    );
    let head = "#include <twice>\n#define N 4 // groups\n#calcdefine CELLS N * 2 ^ 1 + 7 / 8\n#data primes u32 2,3\n#data primes u32 5\n\
        #storage sums array<atomic<u32>>\n#ifdef N\ntype Count = uint;\n#else\nnot code\n#endif\nlet TEN = 10u;\n\
        #dispatch_once start\n#workgroup_count start 1 1 1\n@stage(compute) @workgroup_size(1)\nfn start() { atomicAdd(&sums[1], TEN); }\n\
        #workgroup_count add N 1 1\n#dispatch_count add 3\n@compute @workgroup_size(2) fn add() { atomicAdd(&sums[0], dispatch.id); }\n\
        @compute @workgroup_size(8, 8) fn feed(@builtin(global_invocation_id) id: uint3) {\n#assert id.z == 0u\n\
        passStore(3, int2(id.xy), passLoad(3, int2(id.xy), 0) + 1.); }\n";
    let checks = "atomicLoad(&sums[0]) == 48u && atomicLoad(&sums[1]) == 10u && twice(data.primes[2]) == Count(CELLS + 2) \
        && passLoad(3, int2(id.xy), 0).x == 2. && custom.time == 3. && SCREEN_WIDTH == 9 && time.frame == 1u && !keyDown(32u)";
    let path = folder.write(
        "a.wgsl",
        head.to_owned() + &toy(&format!("textureStore(screen, id.xy, float4(float({checks}), .216, 0., 0.));")),
    );
    let missing = open(&path, &Options::default());
    assert_eq!(messages(&missing), ["a.wgsl:1:10: error: cannot find `std/twice.wgsl`"]);
    assert!(missing.problems[0].notes[0].contains("--include-dir"));

    let report = open(&path, &Options { include_dirs: vec![folder.path("lib")], size: [9, 9], ..Options::default() });
    assert_eq!(messages(&report), [""; 0]);
    let effect = report.effect.unwrap();
    assert_eq!(draw(&effect, at([9, 9], 1.0 / 60.0)).pixel(8, 8), [255, 128, 0]);
    assert_eq!(effect.parameters["custom.time"].range.as_ref().unwrap()[1].to_string(), "5");
}

#[test]
fn compute_toys_of_both_engines_follow_the_pointer() {
    for kind in ["int2", "uint2"] {
        let effect = effect_in(
            "a.wgsl",
            &toy(&format!(
                "textureStore(screen, id.xy, float4(float(all(mouse.pos == {kind}(id.xy)) && mouse.click == 1)));"
            )),
        );
        let picture = draw(&effect, Shot { mouse: Mouse::at([1.0, 0.0], true), ..at([4, 4], 0.0) });
        assert_eq!([picture.pixel(1, 0), picture.pixel(1, 3)], [WHITE, [0; 3]]);
    }
    let report = open(
        &Folder::new().write("a.wgsl", format!("#define BIG 1. + 2.\n{}", toy("let a: float3 = BIG * screen2;"))),
        &Options::default(),
    );
    assert_eq!(messages(&report), ["a.wgsl:4:23: error: no definition in scope for identifier: `screen2`"]);
}

/// Each draws red where `LEVEL` says, and green from the top down.
const SAMPLES: [(&str, &str); 7] = [
    (
        "a.wgsl",
        "@fragment fn f(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(LEVEL, f32(at.y > iResolution.y / 2), 0, 1); }",
    ),
    (
        "a.glsl",
        "// By someone. MIT licence.\n\n#define RED LEVEL\nvoid mainImage(out vec4 o, vec2 p) { o = vec4(RED, p.y < 1., 0, 1); }",
    ),
    ("a.frag", "void main() { gl_FragColor = vec4(LEVEL, gl_FragCoord.y < 1., 0, 1); }"),
    (
        "a.wgsl",
        "#define RED LEVEL\n@compute @workgroup_size(2, 2) fn f(@builtin(global_invocation_id) id: uint3) { textureStore(screen, id.xy, float4(RED, float(id.y), 0, 1)); }",
    ),
    (
        "a.wgsl",
        "fn main_image(color: vec4f, at: vec2f) -> vec4f { return vec4f(LEVEL, f32(at.y < u.resolution.y / 2), 0, 1); }",
    ),
    (
        "a.wgsl",
        "@fragment fn fragmentMain(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(LEVEL, f32(at.y > inputs.size.y / 2), inputs.mouse.z + 1, 1); }",
    ),
    (
        "a.wgsl",
        "#import bevy_sprite::{mesh2d_vertex_output::VertexOutput,\n mesh2d_view_bindings::globals}\n#import bevy_render::view View\n#import game::tools::half\n\
      @group(0) @binding(0) var<uniform> view: View;\n#ifdef SKINNED\nnot code\n#endif\n\
      @fragment fn fragment(in: VertexOutput) -> @location(0) vec4f { return vec4f(LEVEL, f32(in.uv.y * view.viewport.w > half(2.0)), globals.time, 1); }",
    ),
];

fn sample_folder() -> Folder {
    let folder = Folder::new();
    folder.write(
        "src/tools.wgsl",
        "#define_import_path game::tools\nfn half(x: f32) -> f32 { return x / 2; }\nfn unused() { broken(); }",
    );
    folder
}

#[test]
fn number_edits_are_patched_in_every_dialect() {
    for (name, text) in SAMPLES {
        let folder = sample_folder();
        let mut live = Live::open(&folder.write(name, text.replace("LEVEL", "1.0")));
        live.shows([255, 0, 0]);
        assert_eq!(live.picture(at([2, 2], 0.0)).unwrap().pixel(0, 1), [255, 255, 0], "{text}");
        live.settle();
        folder.write(name, text.replace("LEVEL", "0.0"));
        assert_eq!(live.reloaded(), ReloadKind::Patched, "{text}");
        live.shows([0; 3]);
    }
}

#[test]
fn every_dialect_takes_any_line_end() {
    let native = "// A level.\n#include <sdf>\nstruct Params {\n// @default(LEVEL)\nred: f32, // @range(0, 1)\n}\n\
        @group(0) @binding(0) var<uniform> params: Params;\n@fragment fn f() -> @location(0) vec4f { return vec4f(params.red * LEVEL, 0, 0, 1); }";
    for (name, text) in SAMPLES.into_iter().chain([("a.wgsl", native)]) {
        let text = format!("/* A comment\n of two lines. */\n// Another.\n{text}\n");
        let outcome = |ending: &str| {
            let folder = sample_folder();
            let write = |text: String| folder.write(name, text.replace('\n', ending));
            let picture = draw(&load(&write(text.replace("LEVEL", "0.5"))), at([2, 2], 0.0));
            write(text.replace("(LEVEL)", "(1)").replace("LEVEL", "undeclared"));
            let (status, said, _) = run(&folder, &format!("check {name}"));
            assert!(status == 1 && said.contains("undeclared"), "{said}");
            (picture.pixels, said.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"))
        };
        let expected = outcome("\n");
        assert_eq!([outcome("\r"), outcome("\r\n")], [expected.clone(), expected]);
    }
}

#[test]
fn an_import_is_a_native_effect_that_draws_the_same() {
    let (json, textured) =
        (export(true), format!("#iChannel0 \"file://art/a.png\"\n{}", image("o = texture(iChannel0, p / 2.);")));
    for (name, text) in SAMPLES.into_iter().chain([("a.json", &*json), ("a.glsl", &*textured)]) {
        let folder = sample_folder();
        image_file(&folder, "art/a.png", [2, 2], |x, y| [x as u8 * 99, y as u8 * 99, 0]);
        folder.write("LICENSE", "terms");
        let original = load(&folder.write(name, text.replace("LEVEL", "0.5")));
        assert_eq!(run(&folder, &format!("import {name} -o out")).0, 0);
        let (imported, written) = (load(&folder.path("out/a.wgsl")), folder.read("out/a.wgsl"));
        assert_eq!((imported.source.dialect.name(), &*folder.read("out/a/LICENSE")), ("wgsl", "terms"));
        assert_eq!(largest_difference(&draw(&original, at([2, 2], 0.05)), &draw(&imported, at([2, 2], 0.05))), 0);
        assert_eq!(written.contains("someone"), text.contains("someone"), "{written}");
        assert_eq!(written.contains("const RED = 0.5;"), text.contains("RED"), "{written}");
        assert!(run(&folder, &format!("import {name} -o out")).2.contains("exists already"));
    }
}

#[test]
fn a_wgs_file_brings_its_textures() {
    let folder = Folder::new();
    let code = b"fn main_image(color: vec4f, at: vec2f) -> vec4f { return image(texture0, sampler0, at); }";
    let bytes = [b"Dot\0\x01\x01\0\0\0", &code[..], b"\0\x01\0\0\0\x01\0\0\0\x0a\x14\x1e\xff"].concat();
    folder.write("a.wgs", &bytes);
    assert_eq!(run(&folder, "import a.wgs -o out").0, 0);
    for name in ["a.wgs", "out/a.wgsl"] {
        assert_eq!(draw(&load(&folder.path(name)), at([1, 1], 0.0)).pixel(0, 0), [10, 20, 30]);
    }
    folder.write("a.wgs", &bytes[..bytes.len() - 1]);
    assert!(run(&folder, "check a.wgs").1.contains("it is cut short"));
}

#[test]
fn a_texture_that_is_tested_for_starts_empty() {
    let text = "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;
        void main() { gl_FragColor = u_tex0Resolution != vec2(0) ? texture2D(u_tex0, vec2(0.04)) : vec4(1); }";
    let (effect, shot) = (effect_in("a.frag", text), at([1, 1], 0.0));
    assert_eq!(
        [draw(&effect, shot), draw_with(&effect, "u_tex0=testcard", shot)].map(|shown| shown.pixel(0, 0)),
        [WHITE, [55, 85, 215]]
    );
}

#[test]
fn the_dialect_option_settles_a_doubt() {
    let folder = Folder::new();
    folder.write("a.txt", "void main() { gl_FragColor = vec4(1, 1, 1, .2); }");
    let shown = |option: &str| {
        assert_eq!(run(&folder, &format!("render a.txt -o a.png --size 1x1 {option}")).0, 0);
        read_png(&folder.path("a.png")).pixel(0, 0)
    };
    assert_eq!([shown(""), shown("--dialect shadertoy")], [[51; 3], WHITE]);
}

#[test]
fn the_editor_keeps_the_lines_of_a_file_that_ends_them_with_cr() {
    let document = Document::open(&Folder::new().write("a.wgsl", "one\rtwo\r"));
    assert_eq!((document.line_count(), document.line(1), document.line_end()), (3, 4..7, "\r"));
}

#[test]
fn a_stand_in_is_warned_of_only_until_its_slot_gets_a_file() {
    let folder = Folder::new();
    let photo = image_file(&folder, "a.png", [1, 1], |_, _| [0, 255, 0]);
    folder
        .write("viewer.frag", "uniform sampler2D u_tex0;\nvoid main() { gl_FragColor = texture2D(u_tex0, vec2(0)); }");
    let two_channels = folder.write("toy.glsl", image("o = texture(iChannel0, p) + texture(iChannel1, p);"));
    folder.write("over.wgsl", format!("//! @over(\"viewer.frag\")\n{}", plain("1, 1, 1")));
    folder.write("compute.wgsl", toy("textureStore(screen, id.xy, textureLoad(channel0, vec2i(), 0));"));
    folder.write("compute.wgsl.json", r#"{"uniforms": [], "textures": [{"img": "/textures/rock.jpg"}]}"#);
    folder.write("given.json", r#"{"u_tex0": "a.png"}"#);
    let said = |arguments: &str| {
        let (status, _, said) = run(&folder, &format!("render {arguments} -o out.png --size 1x1"));
        assert_eq!(status, 0, "{said}");
        said
    };
    for (name, slot) in [("viewer.frag", "u_tex0"), ("over.wgsl", "backdrop.u_tex0"), ("compute.wgsl", "channel0")] {
        assert!(said(name).contains(&format!("--set {slot}=FILE")), "{name}");
        assert!(!said(&format!("{name} --set {slot}=a.png")).contains("stand-in"), "{name}");
    }
    assert!(!said("viewer.frag --preset given.json").contains("stand-in"));

    let mut live = Live::open(&two_channels);
    live.until("both warnings", |live| live.problems().len() == 2 && live.session.program().is_some());
    live.session.edit(Edit::SetFile("iChannel0".into(), photo)).unwrap();
    assert!(matches!(&live.problems()[..], [only] if only.contains("`iChannel1` has a stand-in")));
}
