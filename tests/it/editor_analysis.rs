//! Completion, hover, signatures and going to a definition in the window's editor.

use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use shaderlive::internals::files::Document;

use crate::editing::{find, text, type_in};
use crate::editor_commands::{editor_with, go_to};
use crate::panel::{Panel, click, press};

const NONE: Modifiers = Modifiers::NONE;

const EFFECT: &str = "struct Params {
    spread: f32, // How far it reaches.
    spin: f32,
}
@group(0) @binding(0) var<uniform> params: Params;
@fragment fn main() -> @location(0) vec4f {

}
";

/// Runs frames until a label holds `words`, since the analysis answers on another thread.
#[track_caller]
fn wait_for(panel: &mut Panel, words: &str) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while panel.query_all_by_label_contains(words).next().is_none() {
        assert!(Instant::now() < deadline, "`{words}` never showed");
        std::thread::sleep(Duration::from_millis(5));
        panel.step();
    }
    panel.run();
}

fn typing_in_main(typed: &str) -> Panel {
    let mut panel = editor_with(EFFECT);
    go_to(&mut panel, "7");
    type_in(&mut panel, typed);
    panel
}

fn body(panel: &Panel) -> &str {
    text(panel).split_once("vec4f {\n").unwrap().1.strip_suffix("\n}\n").unwrap()
}

fn has_list(panel: &Panel) -> bool {
    panel.query_all_by_role(Role::ListBoxOption).next().is_some()
}

#[test]
fn a_member_is_completed_by_keys_or_by_a_click() {
    let mut panel = typing_in_main("let a = params.");
    wait_for(&mut panel, "How far it reaches");
    press(&mut panel, NONE, Key::ArrowDown);
    press(&mut panel, NONE, Key::Enter);
    assert_eq!(body(&panel), "let a = params.spin");
    assert!(!has_list(&panel));

    type_in(&mut panel, " + params.spr");
    wait_for(&mut panel, "How far it reaches");
    click(&mut panel, Role::ListBoxOption, "spread");
    type_in(&mut panel, ";");
    assert_eq!(body(&panel), "let a = params.spin + params.spread;");
}

#[test]
fn escape_closes_only_the_list_and_enter_after_a_whole_word_starts_a_line() {
    let mut panel = typing_in_main("let a = params.spread");
    wait_for(&mut panel, "How far it reaches");
    press(&mut panel, NONE, Key::Escape);
    assert!(!has_list(&panel));
    press(&mut panel, Modifiers::CTRL, Key::Space);
    wait_for(&mut panel, "How far it reaches");
    press(&mut panel, NONE, Key::Enter);
    assert_eq!(body(&panel), "let a = params.spread\n");
}

#[test]
fn a_library_function_brings_its_include_in_the_same_undo_step() {
    let mut panel = typing_in_main("let a = fbm");
    let typed = text(&panel).to_owned();
    wait_for(&mut panel, "fbm2");
    press(&mut panel, NONE, Key::Tab);
    assert!(text(&panel).starts_with("#include <noise>\n"), "{}", text(&panel));
    type_in(&mut panel, ";");
    assert_eq!(body(&panel), "let a = fbm2;");
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(text(&panel), typed);
}

#[test]
fn a_call_shows_its_parameters_until_escape() {
    let mut panel = editor_with("fn wave(height: f32) -> f32 { return height; }\nfn b() {\n\n}");
    go_to(&mut panel, "3");
    type_in(&mut panel, "wave(");
    wait_for(&mut panel, "wave(height: f32)");
    press(&mut panel, NONE, Key::Escape);
    assert!(panel.query_by_label_contains("wave(height").is_none());
    type_in(&mut panel, "1");
    assert!(text(&panel).contains("wave(1"));
}

#[test]
fn the_word_under_the_pointer_is_explained_until_a_key_is_pressed() {
    let mut panel = typing_in_main("params.spread;");
    panel.hover_at(panel.get_by_label("Code").rect().min + vec2(110.0, 10.0 + 6.0 * 18.0));
    wait_for(&mut panel, "How far it reaches");
    panel.get_by_label_contains("spread: f32");
    press(&mut panel, NONE, Key::End);
    assert!(panel.query_by_label_contains("How far it reaches").is_none());
}

#[test]
fn a_definition_is_found_in_an_include_and_in_the_library_and_left_again() {
    let effect = "#include \"part.wgsl\"\n#include <noise>\nfn a() -> f32 { return level() * noise2(vec2f()); }";
    let mut panel = editor_with(effect);
    let part = panel.state().folder.write("part.wgsl", "// 1\nfn level() -> f32 { return 1; }");
    panel.state_mut().interface.editor.documents.push(Document::open(&part));
    let shows = |panel: &mut Panel, name: &str| {
        let deadline = Instant::now() + Duration::from_secs(60);
        while panel.query_all_by_value(name).next().is_none() {
            assert!(Instant::now() < deadline, "`{name}` never showed");
            panel.step();
        }
    };

    find(&mut panel, "leve");
    press(&mut panel, NONE, Key::F12);
    shows(&mut panel, "part.wgsl");
    type_in(&mut panel, "/**/ ");
    assert_eq!(panel.state().interface.editor.documents[1].text(), "// 1\nfn /**/ level() -> f32 { return 1; }");
    press(&mut panel, Modifiers::ALT, Key::ArrowLeft);

    find(&mut panel, "oise2");
    press(&mut panel, NONE, Key::F12);
    shows(&mut panel, "<noise>");
    press(&mut panel, Modifiers::ALT, Key::ArrowLeft);
    type_in(&mut panel, " ");
    assert_eq!(text(&panel), effect.replace("noise2", "noise2 "));

    find(&mut panel, "retu");
    press(&mut panel, NONE, Key::F12);
    wait_for(&mut panel, "No definition found");
    assert!(panel.state().others.is_empty(), "F12 took a screenshot");
}
