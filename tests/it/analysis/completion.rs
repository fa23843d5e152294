//! Completion offers what is due at the cursor, with the likeliest first.

use shaderlive::internals::analysis::{Completion, Kind};
use shaderlive::internals::effect::{Builtin, known};

use super::Workspace;
use crate::support::{plain, problems};

const PARAMS: &str = "struct Fog { density: f32, depth: f32 }
struct Params { time: f32, speed: f32, fog: Fog,
    mode: u32, // @choice(add, alpha)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var trail: texture_2d<f32>; // @buffer
const COUNT = 4;
";

fn items_in(workspace: &Workspace) -> Vec<Completion> {
    workspace.document().complete(workspace.offset).unwrap().items
}

fn labels_in(workspace: &Workspace) -> Vec<String> {
    items_in(workspace).into_iter().map(|item| item.label).collect()
}

/// Returns the labels that are offered in `marked`, which follows [`PARAMS`].
fn labels(marked: &str) -> Vec<String> {
    labels_in(&Workspace::new(&format!("{PARAMS}{marked}")))
}

#[track_caller]
fn assert_starts(marked: &str, expected: &[&str]) {
    let found = labels(marked);
    assert_eq!(found[..expected.len().min(found.len())], *expected, "in {marked}");
}

#[test]
fn the_nearest_locals_come_first_and_those_out_of_scope_not_at_all() {
    assert_starts("fn f(sa: f32) { let sb = 1; { let sc = 2; } for (var sd = 0; sd < s§", &["sd", "sb", "sa"]);
    assert!(
        !labels("fn f() { { let inner = 1; } let a = inn§; let inner2 = 2; }").iter().any(|it| it.starts_with("inner"))
    );
    assert_starts("fn f() { let forward = 1; for§ }", &["for", "forward"]);
    assert_starts("fn f() { oops(\n if true { let deep = 1; _ = dee§ } }", &["deep"]);
    assert_starts("fn f() { let 速さ = 1; /* 🌊 */\r\n let a = 速§", &["速さ"]);
}

#[test]
fn a_dot_offers_members_or_swizzles() {
    assert_eq!(labels("fn f() { let a = params.§\n sin(1.0); }"), ["time", "speed", "fog", "mode"]);
    assert_eq!(labels("fn f(p: ptr<function, array<Fog, 2>>) { p[0].de§"), ["density", "depth"]);
    assert_eq!(labels("fn f() { _ = modf(1.5).§ }"), ["fract", "whole"]);
    assert_eq!(labels("fn f(v: vec2f) { _ = v.y§ }"), ["y", "yx", "yy"]);
    assert_starts("fn f() { _ = textureLoad(trail, vec2u(), 0).§ }", &["x", "y", "z", "w", "xy", "xyz", "xyzw"]);
    assert_eq!(labels("fn f() { _ = 1.§ }"), [""; 0]);
    assert_eq!(labels("fn f() { _ = unknown(vec2f()).§ }"), [""; 0]);
}

#[test]
fn each_place_in_code_gets_its_own_kind_of_word() {
    assert_starts("fn f() { _ = smo§ }", &["smoothstep"]);
    assert_starts("fn f() { _ = spe§ }", &["params.speed"]);
    assert_starts("fn f(a: F§", &["Fog", "f32"]);
    assert_starts("fn f() -> @location(0) vec4§", &["vec4", "vec4f"]);
    assert_starts("var<private> a: array<vec2<§", &["Fog", "Params", "f32"]);
    assert_eq!(labels("var<private> a: array<f32, §"), ["COUNT"]);
    assert_starts("@fr§", &["fragment"]);
    assert_starts("fn f(@builtin(§", &["position"]);
    assert_starts("var<§", &["uniform", "storage"]);
    assert_starts("var<storage, §", &["read_write"]);
    assert_eq!(labels("var t: texture_storage_2d<rgba16f§"), ["rgba16float"]);
    assert_starts("st§\nfn f() {}", &["struct"]);
    assert_starts("fn f() { re§ }", &["return"]);
    assert_starts("fn f() { switch 1 { case CO§", &["COUNT"]);
    assert!(!labels("fn f() { let a = re§ }").contains(&"return".into()));
    for nothing in ["fn f() { let s§", "fn s§", "fn f(s§", "// so s§", "/* s§ */", "// me@s§"] {
        assert_eq!(labels(nothing), [""; 0], "{nothing}");
    }
}

#[test]
fn an_item_has_a_kind_a_detail_and_docs_and_replaces_the_whole_word() {
    let workspace = Workspace::new("// Doubles it.\nfn twice(x: f32) -> f32 { return 2 * x; } fn f() { tw§ce }");
    let found = workspace.document().complete(workspace.offset).unwrap();
    let Completion { label, kind, detail, docs, .. } = &found.items[0];
    assert_eq!((&**label, *kind, &**detail, &**docs), ("twice", Kind::Function, "fn(x: f32) -> f32", "Doubles it."));
    assert_eq!(&workspace.text[found.range], "twce");
    assert!(!found.is_specific);
    assert_eq!(items_in(&Workspace::new("const a = pow§"))[0].detail, "fn(base: T, exponent: T) -> T");
}

#[test]
fn a_library_name_brings_its_include_once() {
    let effect = format!("//! Clouds.\r\n{}", plain("uv, fbm§(uv, 3)"));
    let workspace = Workspace::new(&effect);
    let item = items_in(&workspace).remove(0);
    let include = item.include.unwrap();
    let mut text = effect.replace("fbm§", &item.label);
    text.replace_range(include.place.range, &include.text);
    assert!(text.starts_with("//! Clouds.\r\n\r\n#include <noise>\r\n"), "{text}");
    assert_eq!(problems(&text), [""; 0]);
    assert!(items_in(&Workspace::new(&text.replace("fbm2", "fbm§")))[0].include.is_none());
    assert!(!labels("fn hash1() {} fn f() { fbm§ }").contains(&"fbm2".into()));
}

#[test]
fn the_names_that_the_host_fills_are_offered_with_types_that_work() {
    assert_starts("struct More { a: f32, resol§ }", &["resolution: vec2f"]);
    assert_starts("@group(0) @binding(2) var<uniform> mo§: vec2f;", &["mouse"]);
    assert_starts("@group(0) @binding(2) var prev§", &["previous_frame: texture_2d<f32>"]);
    assert_starts("struct More { a: f32, // @bind(zo§", &["zoom"]);
    for builtin in Builtin::all() {
        let uniform = format!("var<uniform> a: {}; // @bind({})", builtin.usual_type(), builtin.name());
        assert_eq!(problems(&format!("@group(0) @binding(0) {uniform}\n{}", plain("uv, 0"))), [""; 0]);
    }
}

#[test]
fn annotations_suit_what_they_stand_on() {
    assert_eq!(labels("override a = 1.0; // Fast. @ra§"), ["range", "integrate"]);
    assert_eq!(labels("@group(0) @binding(2) var s: sampler; // @§"), ["filter", "wrap"]);
    assert_starts("// @d§\n@fragment fn f() {}", &["draw", "depth"]);
    assert_starts("override a = 1.0; // @range(0, 1) @§", &["default", "toggle", "button", "choice", "angle"]);
    assert_eq!(labels("//! @li§"), ["linear", "light"]);
    for usage in known::all() {
        assert!(usage.summary.ends_with('.') && usage.example.contains(&format!("@{}", usage.word)));
    }
}

#[test]
fn an_annotations_arguments_are_keys_words_and_names() {
    let pass = |annotation: &str| labels(&format!("@vertex fn place() {{}}\n// {annotation}\n@fragment fn f() {{}}"));
    assert_eq!(pass("@blend(§)"), ["none", "alpha", "premultiplied", "add", "multiply", "mode"]);
    assert_eq!(pass("@depth(write = true, §"), ["test = ", "bias = ", "slope_bias = "]);
    assert_eq!(pass("@depth(test = less_§"), ["less_equal"]);
    assert_eq!(pass("@draw(cube, vertex = §"), ["place"]);
    assert_eq!(pass("@draw(vertices(3, line§"), ["line_list", "line_strip"]);
    assert_eq!(pass("@target(§"), ["trail"]);
    assert_eq!(pass("@repeat(§"), ["speed", "fog", "mode", "COUNT", "true", "false"]);
    assert_eq!(pass("@enabled(!fog.§"), ["density", "depth"]);
    assert_eq!(pass("@repeat(2) and s§"), [""; 0]);
    assert_eq!(labels("override a = 0; // @choice(soft, \"very hard\") @default(§"), ["soft", "\"very hard\""]);
    assert_eq!(labels("//! @over(<po§"), ["pool"]);
    assert_eq!(labels("var t: texture_2d<f32>; // @buffer(format = rg16§"), ["rg16float", "rgba16float", "rgba16uint"]);
}

#[test]
fn paths_come_from_the_folder_and_the_library() {
    let paths = |marked| {
        let files =
            [("a.wgsl", marked), ("common.wgsl", ""), ("my lib/sky box.wgsl", ""), ("wall.png", ""), (".git/x", "")];
        labels_in(&Workspace::with(&files))
    };
    assert_eq!(paths("#inc§"), ["include"]);
    assert_eq!(paths("#include \"§\""), ["common.wgsl", "my lib/"]);
    assert_eq!(paths("#include \"my lib/sky b§"), ["sky box.wgsl"]);
    assert_eq!(paths("#include <§"), ["color", "lighting", "material", "mesh", "noise", "sdf"]);
    assert_eq!(paths("var t: texture_2d<f32>; // @image(\"w§"), ["wall.png"]);
}

#[test]
fn an_include_sees_its_root_and_a_half_typed_include_line_hides_nothing() {
    let root = "#include \"lib/../b.wgsl\"\nconst FROM_ROOT = 1;";
    let files = [("a.wgsl", root), ("b.wgsl", "fn f() { _ = FROM§ }"), ("lib/c.wgsl", "")];
    assert_eq!(labels_in(&Workspace::with(&files))[0], "FROM_ROOT");
    assert_starts("#include \"\nfn f(later: f32) { lat§ }", &["later"]);
}

#[test]
fn a_wgsl_dialect_offers_what_its_host_declares() {
    let toy =
        "#define N 4\n@compute @workgroup_size(8, 8) fn main_image() { textureStore(screen, vec2u(), vec4f(time.§)); }";
    assert!(labels_in(&Workspace::new(toy)).contains(&"elapsed".into()));
    assert_eq!(labels_in(&Workspace::new(&toy.replace("time.", "int2().y"))), ["y", "yx", "yy"]);
}
