//! Which members are parameters, and how a `@default` reaches into structs and arrays.

use serde_json::{Value, json};
use shaderlive::internals::effect::Widget;

use crate::support::{color_of, effect, problems, shader};

const STRUCTS: &str = "struct Stop { rgba: vec4f, at: f32 }
struct Ramp { ends: array<Stop, 2>, way: vec3f }
const RAMP = array(Stop(vec4f(1), 0), Stop(vec4f(1, 0, 0, 1), 1));
const UP = vec3f(0, 1, 0);
const LEFT = vec3f(-1, 0, 0);\n";

fn with_default(ty: &str, arguments: &str) -> String {
    format!("{STRUCTS}{}", shader(&format!("a: {ty}, // @default({arguments})"), "uv, 0"))
}

#[track_caller]
fn defaults(text: &str) -> Value {
    effect(text).parameters.values().map(|parameter| parameter.to_json(&parameter.default)).collect()
}

#[test]
fn a_member_that_looks_like_padding_is_a_parameter_if_it_is_read_or_annotated() {
    let members = "_Read: f32, _Ranged: f32, // @range(0, 0.5)\n_Copied: f32, _gap: f32, padding: f32, _pad0: f32,";
    let text = shader(members, "params._Read, copied(params) * 0.2, params.padding");
    let text = format!("{text}fn copied(all: Params) -> f32 {{ return all._Copied; }}");
    assert!(effect(&text).parameters.keys().eq(["_Read", "_Ranged", "_Copied", "padding"]));
    assert_eq!(color_of(&text), [255, 51, 0]);
}

#[test]
fn brackets_in_a_default_follow_structs_and_arrays() {
    let (white, red) = (json!([1, 1, 1, 1]), json!([1, 0, 0, 1]));
    for arguments in [
        "(#fff, 0), (#f00, 1)",
        "#fff, 0, #f00, 1",
        "(1, 0), ((1, 0, 0, 1), 1)",
        "(1, 1, 1, 1, 0), (1, 0, 0, 1, 1)",
        "array(Stop(#fff, 0), Stop(#f00, 1))",
        "RAMP",
    ] {
        assert_eq!(defaults(&with_default("array<Stop, 2>", arguments)), json!([white, 0, red, 1]), "{arguments}");
    }
    for arguments in ["#f00, 3", "(#f00, 3)"] {
        assert_eq!(defaults(&with_default("array<Stop, 2>", arguments)), json!([red, 3, red, 3]), "{arguments}");
    }
    assert_eq!(defaults(&with_default("array<vec3f, 2>", "UP, LEFT")), json!([[0, 1, 0], [-1, 0, 0]]));

    let nested = with_default("Ramp", "((#fff, 0), (#f00, 1)), (1, 2, 3)");
    assert_eq!(defaults(&nested), json!([white, 0, red, 1, [1, 2, 3]]));
    let widget = |name: &str| effect(&nested).parameters[name].widget.clone();
    assert_eq!([widget("a.ends[1].rgba"), widget("a.way")], [Widget::Color { hdr: false }, Widget::Number]);
}

#[test]
fn a_default_that_does_not_fit_is_refused_at_its_place() {
    for (arguments, expected) in [
        ("(#fff, 0), (#f00, 1), (#00f, 2)", "7:23: error: this array has 2 elements, but 3 are given"),
        ("(#fff, 0), (#f00, #f00)", "7:50: error: `a[1].at` must be one number"),
    ] {
        assert_eq!(problems(&with_default("array<Stop, 2>", arguments)), [format!("a.wgsl:{expected}")]);
    }
}

#[test]
fn a_large_array_takes_its_default_and_has_no_widgets() {
    let own = shader("a: array<vec4f, 1100>, // @default(0.2)", "params.a[1099].rgb");
    assert_eq!(color_of(&own), [51; 3]);
    assert!(effect(&own).parameters.values().all(|parameter| parameter.hidden));
    let inner = shader("a: array<Cell, 1100>,", "params.a[1099].value.rgb");
    assert_eq!(color_of(&format!("struct Cell {{\nvalue: vec4f, // @default(0.4)\n}}\n{inner}")), [102; 3]);
}

#[test]
fn a_decimal_comma_that_reads_as_two_numbers_gets_a_warning() {
    let said = |ty, arguments| problems(&with_default(ty, arguments)).concat();
    for ty in ["vec2f", "array<vec4f, 2>"] {
        assert!(said(ty, "0,5").ends_with("warning: `0,5` is read as two numbers"), "{ty}");
    }
    for (ty, arguments) in
        [("vec2f", "0, 5"), ("vec2f", "(0,5)"), ("vec2f", "640,480"), ("vec2u", "3,5"), ("vec3f", "1,2,3")]
    {
        assert_eq!(said(ty, arguments), "", "{arguments}");
    }
}
