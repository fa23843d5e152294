//! From declarations and their comments to parameters.

use serde_json::{Value, json};
use shaderlive::internals::effect::{Builtin, Effect, Fill, Operand, Widget};

use crate::support::{effect, plain, problems, report, shader};

fn defaults(effect: &Effect) -> Value {
    effect
        .parameters
        .values()
        .map(|parameter| (parameter.name.clone(), parameter.to_json(&parameter.default)))
        .collect()
}

fn members(members: &str) -> std::sync::Arc<Effect> {
    effect(&shader(members, "uv, 0"))
}

#[test]
fn types_and_names_give_the_defaults() {
    let effect = members(
        "a: f32, b: i32, // @range(2, 5)\n c: f32, // @range(0, 0.5)\n v: vec2f, uv_scale: vec2f, tiling: vec3f, fog_colour: vec4f, m: mat2x2f,
        on: u32, // @toggle\n mode: u32, // @choice(x, y)\n turn: f32, // @angle\n up: vec3f, // @direction\n _gap: f32, pad0: f32, pad: f32",
    );
    let expected = json!({
        "a": 1, "b": 2, "c": 0.5, "v": [0, 0], "uv_scale": [1, 1], "tiling": [1, 1, 1], "fog_colour": [1, 1, 1, 1],
        "m": [1, 0, 0, 1], "on": false, "mode": "x", "turn": 0, "up": [0, 1, 0],
    });
    assert_eq!(defaults(&effect).to_string(), expected.to_string());
    assert_eq!(effect.parameters["fog_colour"].widget, Widget::Color { hdr: false });
}

#[test]
fn defaults_take_numbers_words_colours_and_names() {
    let text = shader(
        "a: f32, // @default(-HALF) @range(-N, N)\n b: vec3f, // @default(UP)\n c: vec4f, // @default(#ff000033)\n d: vec2f, // @default(3)
        e: u32, // @toggle @default(true)\n f: i32, // @choice(soft, \"very hard\") @default(\"very hard\")\n g: f32, // @default(h) @range(0, h)
        h: f32, // @default(2.5f)",
        "uv, 0",
    );
    let effect = effect(&format!("const N = 4; const HALF = 1.0 / 2.0; const UP = vec3(0, N, 0);\n{text}"));
    let expected = json!({ "a": -0.5, "b": [0, 4, 0], "c": [1, 0, 0, 0.2], "d": [3, 3], "e": true, "f": "very hard", "g": 2.5, "h": 2.5 });
    assert_eq!(defaults(&effect), expected);
    assert_eq!(effect.parameters["a"].range, Some([Operand::Fixed(-4.0), Operand::Fixed(4.0)]));
    assert_eq!(effect.parameters["g"].range, Some([Operand::Fixed(0.0), Operand::Parameter("h".into())]));
}

#[test]
fn names_are_full_paths_and_annotations_reach_into_structs_and_arrays() {
    let text = format!(
        "struct Wave {{ height: f32, // @default(2)\n @size(12) time: f32 }}
        struct Params {{ waves: array<Wave, 2>, big: array<vec4f, 1025>,\n keys: array<vec3f, 2>, // @color @default(#f00, #00f)\n }}
        struct Fog {{ density: f32 }}
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var<uniform> fog: Fog;
        // @range(0, 9)
        @group(2) @binding(7)
        var<uniform> bare: f32;
        override steps: u32 = 8; override twice = steps * 2; @id(3) override fancy: bool;\n{}",
        plain("uv, f32(twice)")
    );
    let expected = json!({
        "waves[0].height": 2, "waves[0].time": 1, "waves[1].height": 2, "waves[1].time": 1, "keys[0]": [1, 0, 0], "keys[1]": [0, 0, 1],
        "fog.density": 1, "bare": 1, "steps": 8, "twice": 16, "fancy": false,
    });
    assert_eq!(defaults(&effect(&text)).to_string(), expected.to_string());
}

#[test]
fn the_host_fills_values_by_name() {
    let effect = members(
        "iTime: f32, u_resolution: vec3f, TimeDelta: f32, frame: i32, iteration: u32,\n t: f32, // @bind(time)\n date: vec4f, // @range(0, 1)\n mouse: f32, iiTime: f32",
    );
    let filled: Vec<_> = effect
        .fields()
        .filter_map(|field| if let Fill::Builtin(builtin) = field.fill { Some(builtin) } else { None })
        .collect();
    use Builtin::*;
    assert_eq!(filled, [Time, Resolution, DeltaTime, Frame, Iteration, Time]);
    assert!(effect.parameters.keys().eq(["date", "mouse", "iiTime"]));
    assert!(Builtin::names().all(|name| Builtin::named(name).unwrap().name() == name));
}

#[test]
fn comments_above_and_beside_make_the_tooltip_and_sections_last_until_the_next() {
    let effect = members(
        "/// How fast,\n /* really */\n a: f32, // in m/s. @range(0, 4) Ask me@range.org, @author\n // @section(\"Foam 泡\")\n b: f32, c: f32 // last",
    );
    assert_eq!(&*effect.parameters["a"].tooltip, "How fast, really in m/s. Ask me@range.org, @author");
    assert_eq!(&*effect.parameters["c"].tooltip, "last");
    assert_eq!(
        effect.parameters.values().map(|parameter| parameter.groups.join("/")).collect::<Vec<_>>(),
        ["", "Foam 泡", "Foam 泡"]
    );
}

#[test]
fn commented_out_code_keeps_its_annotations_to_itself() {
    for dead in [
        "// old: f32, // @range(0, 9) @default(5)",
        "// @default(5)\n// old: vec2<f32>,",
        "/* old: f32, // @default(5)\n */",
        "// // @default(5)\n// @size(16) old: Thing,",
    ] {
        assert_eq!(defaults(&members(&format!("{dead}\nkept: f32,"))), json!({ "kept": 1 }), "{dead}");
    }
    assert_eq!(defaults(&members("// Note: this is prose, @default(5)\nkept: f32,")), json!({ "kept": 5 }));
}

#[test]
fn slips_and_strays_are_warnings() {
    let text = shader("a: f32, // @rnage(0, 1)\n// @default(2)\n\nb: vec3f, // @colour", "uv, 0");
    assert!(report(&text).effect.is_some());
    let expected = [
        "a.wgsl:2:12: warning: unknown annotation `@rnage`; did you mean `@range`?",
        "a.wgsl:3:4: warning: `@default` has no effect here",
        "a.wgsl:5:14: warning: unknown annotation `@colour`; did you mean `@color`?",
    ];
    assert_eq!(problems(&text), expected);
}

#[test]
fn bad_arguments_are_errors_at_their_place() {
    for (member, expected) in [
        ("a: f32, // @range(0)", "12: error: `@range` takes two arguments, but has 1"),
        ("a: f32, // @range(2, 1)", "12: error: `@range` must run from the smaller number to the larger"),
        ("a: f32, // @range(0, 1", "18: error: this bracket is not closed on its line"),
        ("a: f32, // @range(0, nan)", "22: error: `nan` is not a number, a `const` or a parameter"),
        ("a: f32, // @step(0)", "12: error: `@step` must be above zero"),
        ("a: u32, // @default(-1)", "12: error: `a` must be one whole number from 0 to 4294967295"),
        ("a: f32, // @default(1e39)", "12: error: `a` must be one number; this is too large for an `f32`"),
        ("a: vec3f, // @default(1, 2)", "14: error: `a` must be 3 numbers"),
        ("a: vec3f, // @default(#12)", "23: error: a colour is `#rrggbb` or `#rrggbbaa`"),
        ("a: f32, // @color", "12: error: `@color` needs a `vec3f` or a `vec4f`, but `a` is `f32`"),
        ("a: f32, // @toggle @angle", "20: error: `@toggle` and `@angle` ask for different widgets"),
        ("a: u32, // @choice(x) @default(y)", "32: error: `a` must be one of: x"),
        ("a: f32, // @bind(tmie)", "18: error: the host has no value called `tmie`"),
        ("a: f32, // @bind(mouse)", "12: error: `@bind` cannot put `mouse` into a `f32`"),
        ("a: f32, // @integrate(b)", "23: error: `b` is not a number, a `const` or a parameter"),
        ("a: f32, // @default(a)", "21: error: the default of `a` is not known yet"),
        ("a: f32, // @log @log", "17: error: `@log` is given twice"),
    ] {
        assert_eq!(problems(&shader(member, "uv, 0")), [format!("a.wgsl:2:{expected}")]);
    }
}

#[test]
fn no_comment_text_panics() {
    let pieces = [
        "@range",
        "@default",
        "@choice",
        "@color",
        "@section",
        "@integrate",
        "@bind",
        "@",
        "(",
        ")",
        ",",
        "=",
        "\"",
        "'",
        "#",
        "#fff",
        "1",
        "-",
        "1e9",
        "a",
        "b",
        "雨",
        "é",
        " ",
        "\t",
        "\n//",
        "\r\n///",
        "/*",
        "*/",
        "\u{2028}",
        "\u{85}",
        ":",
        "f32",
        "//!",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut noise = || (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let report = report(&shader(
            &format!("// {}\na: f32, // {}\nb: array<vec4f, 2>, // {}\n", noise(), noise(), noise()),
            "uv, 0",
        ));
        assert!(
            report.problems.iter().all(|problem| !problem.to_string().contains("crashed")),
            "{:?}",
            report.problems
        );
        accepted += usize::from(report.effect.is_some());
    }
    assert!((300..1400).contains(&accepted), "{accepted} accepted: the noise no longer reaches both outcomes");
}
