//! A rename reaches code, annotations and presets, or is refused with its reason.

use std::collections::BTreeMap;

use shaderlive::internals::diagnostic::File;
use shaderlive::internals::source::embedded;

use super::Workspace;
use crate::support::{effect, plain};

/// Returns the new text of each file that changes, by the file's name.
fn renamed(workspace: &Workspace, new: &str) -> Result<BTreeMap<String, String>, String> {
    let mut edits = workspace.document().rename(workspace.offset, new, &workspace.effects())?;
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.place.range.start));
    let mut texts = BTreeMap::new();
    for edit in edits {
        let File { path, text, .. } = &*edit.place.file;
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        texts.entry(name).or_insert_with(|| text.clone()).replace_range(edit.place.range, &edit.text);
    }
    Ok(texts)
}

/// Each `$` in the `files` is `old` at first, and must be `new` afterwards. Nothing else may change.
#[track_caller]
fn assert_renames(old: &str, new: &str, files: &[(&str, &str)]) {
    let before: Vec<_> = files.iter().map(|(name, text)| (*name, text.replace('$', old))).collect();
    let workspace = Workspace::with(&before.iter().map(|(name, text)| (*name, &**text)).collect::<Vec<_>>());
    let changed = files.iter().filter(|(_, text)| text.contains('$'));
    let expected =
        changed.map(|(name, text)| (name.rsplit('/').next().unwrap().into(), text.replace('§', "").replace('$', new)));
    assert_eq!(renamed(&workspace, new), Ok(expected.collect()));
}

#[track_caller]
fn assert_refused(marked: &str, new: &str, reason: &str) {
    let found = renamed(&Workspace::new(marked), new).unwrap_err();
    assert!(found.contains(reason), "{found}");
}

fn with_params(members: &str, annotations: &str) -> String {
    let pass = plain("uv, 0").trim_start().to_owned();
    format!("struct P {{\n{members}\n}}\n@group(0) @binding(0) var<uniform> params: P;\n// {annotations}\n{pass}")
}

#[test]
fn only_the_uses_of_that_declaration_change() {
    let code = "const a = 1; struct S { a: f32 } // a\r\nfn f(s: S) { let §$ = a + s.a; /* 🌊 */ oops $ { let a = $; _ = a; } g($";
    assert_renames("a", "速さ", &[("a.wgsl", code)]);
    assert_renames("position", "p", &[("a.wgsl", "fn f(@builtin(position) §$: vec4f) { _ = $; }")]);
    assert_renames("view", "v", &[("a.wgsl", "#import bevy_render::view::View\nvar<uniform> §$: View;")]);
    assert_renames("f", "g", &[("a.wgsl", "fn h(§$: f32) { _ = $ + 1.f; }")]);
}

#[test]
fn a_parameter_takes_its_annotations_and_presets_along() {
    let effect = with_params(
        "§$: f32, // The speed. @range(0, 9)\nphase: f32, // @integrate($)",
        "@repeat(params.$) @enabled(!$)",
    );
    let preset =
        "// Fast speed.\r\n{ \"values\": {\t\"$\":2.50, /* speed */ \"speed2\": \"speed\", }, \"version\": 1 }";
    let files = [("a.wgsl", &*effect), ("presets/a/fast.json", preset), ("presets/b/other.json", "{\"speed\": 1}")];
    assert_renames("speed", "rate", &files);
}

#[test]
fn keyframes_follow_a_renamed_parameter_and_a_renamed_label() {
    let preset =
        r#"{"version": 2, "values": {"$": 1}, "keys": {"$": [{"time": 0, "value": 1}, {"time": 1, "value": 2}]}}"#;
    assert_renames("value", "rate", &[("a.wgsl", &with_params("§$: f32,", "")), ("presets/a/p.json", preset)]);
    let preset = r#"{"version": 2, "keys": {"mode": [{"time": 1, "value": "$"}, {"time": 0, "value": "hard"}]}}"#;
    let effect = with_params("mode: u32, // @choice(§$, hard)", "");
    assert_renames("soft", "mild", &[("a.wgsl", &effect), ("presets/a/p.json", preset)]);
}

#[test]
fn a_shared_member_is_renamed_in_each_effect_and_in_those_over_them() {
    let user = |uniform: &str| {
        format!("#include \"wave.wgsl\"\n@group(0) @binding(0) var<uniform> {uniform};\n{}", plain("uv, 0"))
    };
    assert_renames(
        "height",
        "size_y",
        &[
            ("shaders/a.wgsl", &user("waves: array<Wave, 2>")),
            ("shaders/wave.wgsl", "struct Wave { §$: f32 }"),
            ("shaders/b.wgsl", &user("params: Wave")),
            ("shaders/top.wgsl", &format!("//! @over(\"b.wgsl\")\noverride height = 1.0;\n{}", plain("uv, height"))),
            ("presets/a/one.json", r#"{"waves[0].$": 1, "waves[1].$": 2}"#),
            ("presets/b/two.json", r#"{"$": 1}"#),
            ("presets/top/three.json", r#"{"backdrop.$": 1, "height": 2}"#),
        ],
    );
}

#[test]
fn slots_lights_labels_and_stages_are_followed() {
    let check =
        |old, effect: &str, preset| assert_renames(old, "other", &[("a.wgsl", effect), ("presets/a/p.json", preset)]);
    let texture = "@group(0) @binding(1) var $: texture_2d<f32>; // @buffer\n";
    check("trail", &(texture.to_owned() + &with_params("a: f32", "@target(§$)")), r#"{"$": "trail.png"}"#);
    check(
        "lamp",
        &format!("//! @light(§$, point)\n{}", plain("uv, 0")),
        r#"{"light.$.range": 2, "light.lamp2.range": 2}"#,
    );
    let choices = with_params("a: u32, // @choice(§$, hard) @default($)\nb: u32, // @choice(soft, hard)", "");
    check("soft", &choices, r#"{"a": "$", "b": "soft"}"#);
    check("place", "@vertex fn §$() {}\n// @draw(cube, vertex = $)\n@fragment fn f() {}", "{}");
}

#[test]
fn the_name_params_is_added_to_keys_and_dropped_from_them() {
    let files = |effect: &str, preset: &str, new| {
        renamed(&Workspace::with(&[("a.wgsl", effect), ("presets/a/p.json", preset)]), new).unwrap()
    };
    let effect = with_params("top: f32,\nlow: f32, // @range(0, top)", "@repeat(top)");
    let longer = files(&effect.replace("params", "§params"), r#"{"top": 2}"#, "u");
    assert_eq!(longer["a.wgsl"], effect.replace("params", "u").replace("@repeat(top)", "@repeat(u.top)"));
    assert_eq!(longer["p.json"], r#"{"u.top": 2}"#);
    assert_eq!(files(&longer["a.wgsl"].replace("> u", "> §u"), &longer["p.json"], "params")["p.json"], r#"{"top": 2}"#);
    let taking = format!("override §gain = 1.0;\n{}", with_params("top: f32", ""));
    assert_eq!(files(&taking, r#"{"top": 2, "gain": 3}"#, "top")["p.json"], r#"{"params.top": 2, "top": 3}"#);
}

#[test]
fn a_name_that_is_invalid_taken_or_hiding_another_is_refused() {
    let code = "#include <noise>\nconst §A = 1;\nconst B = 2;\nfn f(c: f32) { _ = A; }";
    for (new, reason) in [
        ("loop", "`loop` is a reserved word"),
        ("filter", "`filter` is a reserved word"),
        ("2a", "not a valid name"),
        ("a = 1; const b", "not a valid name"),
        ("🌊", "not a valid name"),
        ("", "not a valid name"),
        ("vec3f", "built into WGSL"),
        ("B", "already declared on line 3 of a.wgsl"),
        ("hash1", "the library's `<noise>` already declares"),
        ("c", "`c` would mean something else on line 4"),
    ] {
        assert_refused(code, new, reason);
    }
    assert_refused("fn f(a: f32) { let §b = 1; }", "a", "already declared");
    assert_refused("fn f() { let §b = 1;\n_ = sin(1.0); }", "sin", "would hide the `sin` that is used on line 2");
    assert_refused("struct S { §a: f32, b: f32 }", "b", "already declared");
    assert_refused("override §mode = 0; // @choice(add, none)\n// @blend(mode)\nfn f() {}", "alpha", "`alpha` would");
    assert_refused("struct S { §a: f32 }\nfn f() { _ = g().a; }", "b", "before `.a` on line 2 of a.wgsl is unknown");
    assert_refused("#workgroup_count f 1 1 1\n@compute @workgroup_size(1) fn §f() {}", "g", "what `f` means on line 1");
}

#[test]
fn a_rename_that_would_change_the_picture_is_refused() {
    assert_refused(&with_params("§t: f32", ""), "frame", "the host fills anything called `frame`");
    assert_refused(&with_params("§tint: vec3f", ""), "glow", "another widget");
    assert_refused(&with_params("§uv_scale: vec2f", ""), "zoom_by", "add a `@default` first");
    assert_refused(&plain("uv, 0").replacen("uv", "§uv", 1), "coord", "would get other inputs");
    assert_refused(&with_params("m: u32, // @choice(§add, none)", "@blend(m)"), "sum", "would have an error");
    assert_renames("time", "elapsed", &[("a.wgsl", &with_params("§$: f32", ""))]);
    assert_renames("time", "t", &[("a.wgsl", &with_params("§$: f32, // @bind(time)", ""))]);
}

#[test]
fn a_value_that_the_host_fills_by_name_gains_a_bind() {
    for (before, after) in [
        ("§time: f32, \r", "t: f32, // @bind(time) \r"),
        ("§iTime: f32 // Seconds.", "t: f32 // Seconds. @bind(time)"),
        ("§mouse: vec2f, a: f32,", "t: vec2f /* @bind(mouse) */, a: f32,"),
    ] {
        let text = renamed(&Workspace::new(&with_params(before, "")), "t").unwrap().remove("a.wgsl").unwrap();
        assert_eq!(text, with_params(after, ""));
        assert!(!effect(&text).parameters.contains_key("t"));
    }
}

#[test]
fn an_include_is_not_changed_under_another_effect_that_declares_the_name_itself() {
    let effect = format!("#include \"b.wgsl\"\nconst N = 1;\n{}", plain("uv, f()"));
    let marked = effect.replace("N =", "§N =");
    let files = [("a.wgsl", &*marked), ("b.wgsl", "fn f() -> f32 { return N; }"), ("c.wgsl", &effect)];
    assert!(renamed(&Workspace::with(&files), "M").unwrap_err().ends_with("b.wgsl` too, with a `N` of its own"));
    assert_eq!(renamed(&Workspace::with(&files[..2]), "M").unwrap()["b.wgsl"], "fn f() -> f32 { return M; }");
}

#[test]
fn a_preset_that_would_lose_a_value_stops_the_rename() {
    let reason = |preset| {
        let files = [("a.wgsl", &*with_params("§a: f32", "")), ("presets/a/p.json", preset)];
        renamed(&Workspace::with(&files), "b").unwrap_err()
    };
    assert!(reason(r#"{"a": 1, "b": 2}"#).ends_with("already has a value called `b`"));
    assert!(reason(r#"{"a": 1"#).contains("cannot be read"));
}

#[test]
fn preparing_names_the_word_or_the_reason() {
    let prepare = |marked| {
        let workspace = Workspace::new(marked);
        workspace.document().prepare_rename(workspace.offset).map(|range| workspace.text[range].to_owned())
    };
    assert_eq!(prepare("const lo§ng = 1;"), Ok("long".into()));
    assert_eq!(prepare("const a = s§in(1);"), Err("`sin` is built into WGSL".into()));
    assert_eq!(prepare("const a = §b;"), Err("`b` is not declared anywhere".into()));
    assert!(prepare("#include <noise>\nconst a = §hash1;").unwrap_err().contains("library"));
    assert!(prepare("// so§me words").is_err());
}

#[test]
fn each_parameter_of_an_example_keeps_its_presets_values() {
    let text = embedded::examples().find(|(name, _)| *name == "life").unwrap().1;
    let (_, preset) = embedded::presets_of("life").next().unwrap();
    let names = |text: &str| effect(text).parameters.keys().cloned().collect::<Vec<_>>();
    for name in names(text) {
        let marked = text.replacen(&format!("    {name}:"), &format!("    §{name}:"), 1);
        let after = renamed(&Workspace::with(&[("a.wgsl", &marked), ("presets/a/p.json", preset)]), "other").unwrap();
        assert_eq!(after["p.json"], preset.replace(&format!("\"{name}\""), "\"other\""));
        assert!(names(&after["a.wgsl"]).contains(&"other".into()));
    }
}
