//! Each form of Bevy's `#import` reaches the item that it names.

use shaderlive::internals::effect::Report;
use shaderlive::internals::source::Source;

use crate::support::{Folder, at, draw, report_of};

/// `color` is the fragment's red, from 0 to 255.
fn open(head: &str, color: &str) -> Report {
    let folder = Folder::new();
    let first = "#define_import_path game::first\nconst BASE = 10.0;\nfn level() -> f32 { return BASE; }\n\
        struct Pair { level: f32, BASE: f32 }\nfn unused() { bevy_pbr::lighting::point_light(); }";
    folder.write("assets/shaders/first.wgsl", first);
    let second = "#import \"shaders/first.wgsl\" as first\nconst BASE = 3.0;\nfn level() -> f32 { return BASE * first::level(); }";
    folder.write("assets/shaders/second.wgsl", second);
    let text = format!(
        "{head}\n@fragment fn fragment() -> @location(0) vec4f {{\n{color}\n\
        return vec4f(f32(red == 40.0), 0, 0, 1);\n}}"
    );
    report_of(Source::load(&folder.write("assets/shaders/a.wgsl", text)))
}

#[track_caller]
fn gives_forty(head: &str, body: &str) {
    let report = open(head, body);
    let effect = report.effect.unwrap_or_else(|| panic!("{head}\n{}", report.problems[0]));
    assert_eq!(draw(&effect, at([1, 1], 2.0)).pixel(0, 0), [255, 0, 0], "{}", effect.source.text);
}

#[test]
fn modules_and_items_take_the_names_that_they_are_given() {
    let sum = "let red = a() + b();";
    gives_forty("#import \"first.wgsl\"::level as a\n#import \"shaders/second.wgsl\"::{level as b};", sum);
    gives_forty("#import game::{\n  first::{level as a, BASE}, // Ten.\n  second::level as b,\n}", sum);
    gives_forty("#import game::first::level as a, game::second::level as b", sum);
    gives_forty("#import game::first BASE, level as a\n#import second level as b", sum);
    gives_forty(
        "#import \"first.wgsl\" as a\n#import game::second as b",
        "let a = a::level(); let red = a + b::level();",
    );
    gives_forty("#import game::{first, second}", "let red = first::BASE + second::level();");
    gives_forty("#import game", "let red = game::first::level() + \"second.wgsl\"::level();");
    gives_forty("#import game::first", "let red = 4.0 * level();");
}

#[test]
fn equal_names_stay_apart() {
    gives_forty("#import game::first as f\nfn level() -> f32 { return 4.0 * f::level(); }", "let red = level();");
    gives_forty("#import game::first::{level as ten}", "let level = 4.0; let red = level * ten();");
    gives_forty(
        "#import game::first::Pair as P\nconst BASE = 5.0; const level = 8.0;",
        "let pair = P(level, BASE); let red = pair.level * pair.BASE;",
    );
}

#[test]
fn bevys_own_modules_take_other_names_too() {
    gives_forty("#import bevy_sprite::mesh2d_view_bindings as b", "let b = 20.0; let red = b * b::globals.time;");
    gives_forty(
        "#import bevy_pbr::{mesh_view_bindings::globals as g, utils::PI as BEVY_PI}\nconst PI = 18.0;",
        "let red = (PI + floor(BEVY_PI) - 1.0) * g.time;",
    );
    gives_forty("#import bevy_pbr::utils", "let red = 20.0 * bevy_pbr::mesh_view_bindings::globals.time;");
}

#[test]
fn a_mistake_in_an_import_is_told_at_its_place() {
    for (head, body, expected) in [
        ("#import game::first as", "", "a.wgsl:1:1: error: expected a name at the end of this `#import`"),
        ("#import game::first::{a b c.}", "", "a.wgsl:1:28: error: expected `,` or `}`, found `.`"),
        ("#import game::third as t", "", "a.wgsl:1:15: error: cannot find the module of `game::third`"),
        ("#import game::first as f", "let red = f::levels();", "a.wgsl:3:11: error: `game::first` has no `levels`"),
        ("#import game::first::levels as l", "let red = l();", "a.wgsl:1:22: error: `game::first` has no `levels`"),
        (
            "#import game::first as f",
            "f::unused();",
            "first.wgsl:5:15: error: Bevy's `point_light` is not available here",
        ),
    ] {
        let found = open(head, body).problems[0].to_string();
        assert!(found.ends_with(expected), "{found}");
    }
}
