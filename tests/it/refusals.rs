//! What no device would run is refused without one, and its near neighbours run.

use crate::commands::run;
use crate::support::{Folder, color_of, plain, problems};

fn bound(declarations: &[&str]) -> String {
    (0..).zip(declarations).map(|(at, declaration)| format!("@group(0) @binding({at}) var{declaration}\n")).collect()
}

#[test]
fn targets_views_and_samplers_that_cannot_work_are_errors_without_a_device() {
    let whole = " whole: texture_2d<u32>; // @buffer";
    let words = "<storage, read_write> words: array<u32>; // @count(4)";
    let nine: String = (0..9).map(|at| format!("@location({at}) at{at}: vec4f, ")).collect();
    for (declarations, code, expected) in [
        (
            vec![words, "<storage> view: array<u32>; // @target(words)"],
            plain("uv, f32(words[0] + view[0])"),
            "`main` uses both `words` and `view`, which are views of one resource",
        ),
        (
            vec![" one: texture_storage_2d<rgba16float, write>;", " other: texture_storage_2d<rgba16float, read>;"],
            "@compute @workgroup_size(1) fn main() { textureStore(one, vec2(0), textureLoad(other, vec2(0))); }".into(),
            "`main` writes `one` and uses it in another way too",
        ),
        (
            vec![whole],
            "// @target(whole) @blend(add) @depth(test = less)\n@fragment fn mark() {}".into(),
            "`mark` cannot blend into whole numbers",
        ),
        (
            vec![whole, " linear: sampler; // @filter(linear)"],
            plain("vec3f(textureGather(0, whole, linear, uv).rgb)"),
            "`@filter` must be `nearest` for a sampler that reads whole numbers or depths",
        ),
        (
            vec![],
            format!("struct Nine {{ {nine} }} @fragment fn main() -> Nine {{ return Nine(); }}"),
            "`main` may have 8 targets at most",
        ),
    ] {
        let said = problems(&(bound(&declarations) + &code)).concat();
        assert!(said.ends_with(&format!("error: {expected}")), "{said}");
    }
}

#[test]
fn a_scalar_can_be_added_to_its_target_but_has_no_alpha_to_blend_by() {
    let text = |blend: &str| {
        format!(
            "{}// @target(heat) @clear(0.2) @blend({blend})\n@fragment fn warm() -> @location(0) f32 {{ return 0.2; }}\n{}",
            bound(&[" heat: texture_2d<f32>; // @buffer(format = r16float)"]),
            plain("textureLoad(heat, vec2(0), 0).rrr")
        )
    };
    assert_eq!(color_of(&text("add")), [102; 3]);
    assert!(problems(&text("alpha")).concat().ends_with("`warm` blends, so it must return an alpha too"));
}

#[test]
fn an_alias_matches_its_type_between_stages() {
    let vertex = "alias Pair = vec2f;
        struct Out { @builtin(position) clip: vec4f, @location(0) uv: Pair }
        @vertex fn place(@location(0) position: vec3f) -> Out { return Out(vec4f(position, 1), Pair(0.2)); }\n";
    assert_eq!(color_of(&format!("{vertex}{}", plain("uv, 0"))), [51, 51, 0]);
}

#[test]
fn check_fails_a_preset_whose_values_cannot_be_compiled() {
    let folder = Folder::new();
    let fill = "override width = 8u;\n@compute @workgroup_size(width) fn fill() { word = 1; }";
    folder.write("a.wgsl", bound(&["<storage, read_write> word: u32;"]) + fill);
    folder.write("presets/a/wide.json", r#"{"width": 16}"#);
    assert_eq!(run(&folder, "check a.wgsl").0, 0);
    folder.write("presets/a/empty.json", r#"{"width": 0}"#);
    let (status, out, _) = run(&folder, "check a.wgsl");
    assert!(status == 1 && out.contains("workgroup_size") && out.contains("empty.json"), "{out}");
}
