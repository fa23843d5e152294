//! Labels, buttons, choices with values, pads whose y is up, and formulas for a buffer's size.

use egui::{Role, vec2};
use egui_kittest::kittest::Queryable;

use crate::commands::run;
use crate::panel::{Panel, panel_for};
use crate::support::{Folder, at, draw_with, effect, problems, shader, value};

const MEMBERS: &str = "rim: f32, // @label(\"Rim power\")\ngo: u32, // @button\nspot: vec2f, // @pad(y_up)";

/// The pass runs `taps` times, and each run adds 1 of 255 to a buffer. The picture shows that, and the buffer's size.
const COUNTING: &str = "struct Params { taps: u32, /* @choice(few, many, values = (2, 8)) @default(8) */ }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var sum: texture_2d<f32>; // @buffer(size = (\"floor(screen_width / taps)\", 3))
// @target(sum) @repeat(taps)
@fragment fn add() -> @location(0) vec4f { return textureLoad(sum, vec2u(), 0) + 1.0; }
@fragment fn show() -> @location(0) vec4f {
    return vec4f(textureLoad(sum, vec2u(), 0).r, f32(params.taps), f32(textureDimensions(sum).x), 255) / 255;
}";

fn shown(panel: &Panel, name: &str) -> Vec<f64> {
    value(&panel.state().parameter_store, name)
}

#[test]
fn a_choice_gives_its_value_to_the_shader_to_annotations_and_to_formulas() {
    let effect = effect(COUNTING);
    for (assignment, expected) in [("", [8, 8, 2]), ("taps=few", [2, 2, 9]), ("taps=2", [2, 2, 9])] {
        assert_eq!(draw_with(&effect, assignment, at([19, 1], 0.0)).pixel(0, 0), expected, "{assignment}");
    }
    assert!(effect.parameters["taps"].read_json(&1.into()).is_err());
}

#[test]
fn a_bundle_writes_the_value_into_a_formula() {
    let folder = Folder::new();
    folder.write("a.wgsl", COUNTING);
    assert_eq!(run(&folder, "bundle a.wgsl --bake --set taps=few -o b.wgsl").0, 0);
    assert_eq!(draw_with(&effect(&folder.read("b.wgsl")), "", at([19, 1], 0.0)).pixel(0, 0), [2, 2, 9]);
}

#[test]
fn values_and_formulas_that_do_not_fit_are_errors() {
    for (right, wrong, message) in [
        ("(2, 8)", "(2, 8, 9)", "with a number for each"),
        ("(2, 8)", "(-2, 8)", "has the value -2, which does not fit `u32`"),
        ("@default(8)", "@default(1)", "must be one of: few, many"),
        ("/ taps", "/ tapz", "`tapz` is not a number, a `const` or a parameter"),
    ] {
        let found = problems(&COUNTING.replace(right, wrong));
        assert!(found.iter().any(|problem| problem.contains(message)), "{found:?}");
    }
}

#[test]
fn a_button_is_on_while_it_is_held_and_leaves_nothing_to_undo() {
    let mut panel = panel_for(&shader(MEMBERS, "uv, 0"));
    let center = panel.get_by_role_and_label(Role::Button, "go").rect().center();
    panel.hover_at(center);
    panel.drag_at(center);
    panel.run();
    assert_eq!(shown(&panel, "go"), [1.0]);
    panel.drop_at(center);
    panel.run();
    assert_eq!(shown(&panel, "go"), [0.0]);
    assert!(!panel.state().parameter_store.is_modified() && !panel.state().parameter_store.can_undo());
}

#[test]
fn the_panel_shows_a_label_and_a_pad_whose_top_is_the_greatest() {
    let mut panel = panel_for(&shader(MEMBERS, "uv, 0"));
    assert!(panel.query_by_label("Rim power").is_some());
    let top = panel.get_by_role_and_label(Role::Slider, "spot pad").rect().center_top() + vec2(0.0, 1.0);
    panel.hover_at(top);
    panel.drag_at(top);
    panel.drop_at(top);
    panel.run();
    assert_eq!(shown(&panel, "spot"), [0.0, 1.0]);
}
