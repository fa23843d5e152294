//! Tweaks outlive edited defaults, new types and moves, and writing them into the source never breaks it.

use egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use shaderlive::internals::app::Journal;
use shaderlive::internals::files::Document;
use shaderlive::internals::params::{Edit, ParameterStore, Selection, state};
use shaderlive::internals::ui::{Command, FileCommand};

use crate::commands::run;
use crate::panel::{click, panel_for, press};
use crate::support::{Folder, effect, load, plain, shader, value};

fn set(parameter_store: &mut ParameterStore, name: &str, components: &[f64]) {
    parameter_store.apply(Edit::Set(name.into(), components.into())).unwrap();
    parameter_store.apply(Edit::EndGesture).unwrap();
}

fn branch(annotation: &str) -> String {
    shader(&format!("k: f32, // {annotation}\nj: f32, // {annotation}"), "uv, 0")
}

fn both(parameter_store: &ParameterStore) -> Vec<f64> {
    [value(parameter_store, "k"), value(parameter_store, "j")].concat()
}

/// `k` is 0.25 from the preset `low`, and `j` is tweaked to 0.75.
fn tuned(folder: &Folder, annotation: &str) -> ParameterStore {
    let mut parameter_store = folder.parameter_store(&branch(annotation));
    parameter_store.apply(Edit::LoadPreset(folder.write("presets/a/low.json", r#"{"k": 0.25}"#))).unwrap();
    set(&mut parameter_store, "j", &[0.75]);
    parameter_store
}

/// As a window opens `effect`.
fn reopen(folder: &Folder, effect: &str) -> (state::StateFile, ParameterStore) {
    let (state, user_values) = state::open(&folder.path("state"), &folder.path(effect), || ());
    let mut parameter_store = ParameterStore::new(&folder.path(effect), user_values);
    parameter_store.adopt(load(&folder.path(effect)));
    state.note(parameter_store.user_values().clone());
    (state, parameter_store)
}

#[test]
fn values_come_back_with_the_default_that_they_went_with() {
    for own in ["@default(0.5)", "No default."] {
        let folder = Folder::new();
        let mut parameter_store = tuned(&folder, own);
        parameter_store.adopt(effect(&branch("@default(2)")));
        assert_eq!(both(&parameter_store), [2.0, 2.0]);
        set(&mut parameter_store, "j", &[2.5]);
        parameter_store.adopt(effect(&branch("@default(3)")));
        parameter_store.adopt(effect(&branch(own)));
        assert_eq!(both(&parameter_store), [0.25, 0.75]);
        parameter_store.apply(Edit::SavePreset("low".into())).unwrap();
        assert!(folder.read("presets/a/low.json").contains("\"k\": 0.25,\n    \"j\": 0.75"));
        parameter_store.adopt(effect(&branch("@default(2)")));
        assert_eq!(both(&parameter_store), [2.0, 2.5]);
    }
}

#[test]
fn values_come_back_after_a_restart_on_the_other_branch_but_those_of_the_command_line_do_not() {
    let folder = Folder::new();
    let mut parameter_store = tuned(&folder, "@default(0.5)");
    parameter_store.start_with(None, &["j=9".parse().unwrap()], false).unwrap();
    parameter_store.adopt(load(&folder.path("a.wgsl")));
    parameter_store.adopt(load(&folder.write("a.wgsl", branch("@default(2)"))));
    state::open(&folder.path("state"), &folder.path("a.wgsl"), || ()).0.note(parameter_store.user_values().clone());
    assert_eq!(both(&reopen(&folder, "a.wgsl").1), [2.0, 2.0]);
    folder.write("a.wgsl", branch("@default(0.5)"));
    assert_eq!(both(&reopen(&folder, "a.wgsl").1), [0.25, 0.75]);
}

#[test]
fn applying_a_default_can_be_undone() {
    let mut parameter_store = tuned(&Folder::new(), "@default(0.5)");
    let edited = effect(&branch("@default(2)"));
    parameter_store.adopt(edited.clone());
    parameter_store.apply(Edit::Undo).unwrap();
    parameter_store.adopt(edited);
    assert_eq!(both(&parameter_store), [0.25, 0.75]);
    parameter_store.apply(Edit::Redo).unwrap();
    assert_eq!(both(&parameter_store), [2.0, 2.0]);
}

#[test]
fn a_tweak_outlives_a_change_of_type_and_a_save_meanwhile() {
    let cases: [(&str, &[f64], &str, &[f64]); 6] = [
        ("k: f32, // @default(2)", &[2.75], "k: vec2f, // @default(2)", &[2.75, 2.75]),
        ("k: f32,", &[2.75], "k: u32,", &[3.0]),
        (
            "k: vec3f, // @default(1, 2, 3)",
            &[4.0, 5.0, 6.0],
            "k: vec4f, // @default(1, 2, 3, 9)",
            &[4.0, 5.0, 6.0, 9.0],
        ),
        ("k: vec3f,", &[4.0, 5.0, 6.0], "k: vec2i,", &[4.0, 5.0]),
        ("k: u32, // @choice(a, b)", &[1.0], "k: vec2f,", &[0.0, 0.0]),
        ("k: f32, // @default(0.5)", &[2.75], "k: f32, // @default(0)", &[0.0]),
    ];
    for (old, tweak, new, shown) in cases {
        let folder = Folder::new();
        let mut parameter_store = folder.parameter_store(&shader(old, "uv, 0"));
        set(&mut parameter_store, "k", tweak);
        parameter_store.adopt(effect(&shader(new, "uv, 0")));
        assert_eq!(value(&parameter_store, "k"), shown, "{new}");
        parameter_store.apply(Edit::SavePreset("p".into())).unwrap();
        assert!(!parameter_store.is_modified());
        parameter_store.adopt(effect(&shader(old, "uv, 0")));
        assert_eq!(value(&parameter_store, "k"), tweak, "{new}");
    }
}

#[test]
fn tweaks_the_preset_and_unsaved_text_follow_a_renamed_folder_but_reach_no_other_project() {
    let folder = Folder::new();
    let path = folder.write("old/shaders/a.wgsl", branch("@default(0.5)"));
    let (state, mut parameter_store) = reopen(&folder, "old/shaders/a.wgsl");
    parameter_store.apply(Edit::LoadPreset(folder.write("old/presets/a/low.json", r#"{"k": 0.25}"#))).unwrap();
    set(&mut parameter_store, "j", &[0.75]);
    state.note(parameter_store.user_values().clone());
    drop(state);
    let mut document = Document::open(&path);
    document.replace(0..0, "// typed\n", false);
    Journal::open(&folder.path("state"), &mut document, || ()).note(&document);

    folder.write("other/shaders/a.wgsl", branch("@default(0.50)"));
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    assert_eq!(both(&reopen(&folder, "other/shaders/a.wgsl").1), [0.5, 0.5]);
    for _ in 0..2 {
        let (_, parameter_store) = reopen(&folder, "new/shaders/a.wgsl");
        assert_eq!(both(&parameter_store), [0.25, 0.75]);
        assert_eq!(parameter_store.current_preset(), Some(&*folder.path("new/presets/a/low.json")));
    }
    let mut moved = Document::open(&folder.path("new/shaders/a.wgsl"));
    Journal::open(&folder.path("state"), &mut moved, || ());
    assert_eq!(moved.text(), document.text());
}

#[test]
fn state_without_the_newer_keys_opens_whole() {
    let folder = Folder::new();
    let path = folder.write("a.wgsl", branch("@default(0.5)"));
    let saved = serde_json::json!({
        "version": 1, "effect": path, "preset": null,
        "preset_values": {"k": 0.25}, "tweaks": {"j": 0.75}, "defaults": {"k": 0.5, "j": 0.5, "@over": null},
    });
    folder.write(&format!("state/{}.json", state::name_for(&path)), saved.to_string());
    assert_eq!(both(&reopen(&folder, "a.wgsl").1), [0.25, 0.75]);
}

#[test]
fn check_names_the_presets_that_an_effect_has_left_behind() {
    let folder = Folder::new();
    folder.write("shaders/renamed.wgsl", branch(""));
    folder.write("shaders/fx/half_typed.wgsl", "fn");
    folder.write("loose/deep/moved.wgsl", branch(""));
    for name in ["presets/old/low", "presets/old/high", "presets/fx/half_typed/kept", "loose/presets/moved/mine"] {
        folder.write(&format!("{name}.json"), r#"{"k": 1}"#);
    }
    for (arguments, named) in [
        ("shaders/renamed.wgsl", &["`high`, `low`"][..]),
        ("loose/deep/moved.wgsl", &["`mine`"]),
        (".", &["`high`, `low`", "`mine`"]),
    ] {
        let (status, out, _) = run(&folder, &format!("check {arguments} --format short"));
        let found: Vec<_> = out.lines().map(|line| line.split_once("belong to no effect: ").expect(line).1).collect();
        assert_eq!((status, &found[..]), (0, named));
    }
    assert!(run(&folder, "check shaders").1.contains("if they are for `shaders/renamed.wgsl`, move them to"));
}

#[test]
fn check_loads_a_file_that_only_a_preset_names() {
    let folder = Folder::new();
    folder.write("a.wgsl", format!("@group(0) @binding(0) var t: texture_2d<f32>;\n{}", plain("uv, 0")));
    folder.write("broken.png", "no picture");
    for key in ["t", "@over", "@audio"] {
        folder.write("presets/a/p.json", format!("{{\"{key}\": \"broken.png\"}}"));
        let (status, out, _) = run(&folder, "check a.wgsl --format short");
        assert!(status == 1 && out.contains("p.json:1:") && out.contains("cannot load `broken.png`"), "{key}: {out}");
    }
}

#[test]
fn a_value_is_found_behind_any_number_of_others_and_a_huge_one_is_kept() {
    let folder = Folder::new();
    let mut parameter_store = folder.parameter_store(&branch("@default(0.5)"));
    let others: String = (0..12_000).map(|number| format!("\"n{number}\": 0,")).collect();
    let huge = format!("[{}]", "0,".repeat(1000));
    let text = format!("{{{others} \"j\": {huge}, \"\\u006b\": 0.25}}");
    parameter_store.apply(Edit::LoadPreset(folder.write("presets/a/p.json", text))).unwrap();
    assert_eq!(both(&parameter_store), [0.25, 0.5]);
    parameter_store.apply(Edit::SavePreset("p".into())).unwrap();
    let saved = folder.read("presets/a/p.json");
    assert!(saved.contains(&huge) && saved.contains("\"n11999\": 0") && saved.contains("\"k\": 0.25"));
}

#[test]
fn a_preset_is_not_saved_if_it_would_then_be_too_large_to_load() {
    let folder = Folder::new();
    let text = format!("{{\"note\":\"{}\"}}", "x".repeat((16 << 20) - 20));
    folder.write("presets/a/p.json", &text);
    let problem = folder.parameter_store(&branch("")).apply(Edit::SavePreset("p".into())).unwrap_err();
    assert!(problem.message.contains("past the limit") && folder.read("presets/a/p.json") == text);
}

fn write(parameter_store: &mut ParameterStore, selection: Selection) -> String {
    parameter_store.apply(Edit::WriteDefaults(selection)).unwrap().unwrap()
}

#[test]
fn scene_values_are_written_into_any_form_of_annotation_and_the_camera_only_on_request() {
    for (before, after) in [
        ("@camera()", "@camera(position = (1, 2, 3), fov = 30)"),
        ("@camera", "@camera(position = (1, 2, 3), fov = 30)"),
        ("@camera( fov = 50 )", "@camera( fov = 30, position = (1, 2, 3) )"),
        ("@camera(target = (0, 1, 0),)", "@camera(target = (0, 1, 0), position = (1, 2, 3), fov = 30)"),
    ] {
        let text = |camera: &str, sky: &str| format!("//! {camera}\n//! @sky(top = #ff0000,{sky})\n{}", plain("uv, 0"));
        let folder = Folder::new();
        let mut parameter_store = folder.parameter_store(&text(before, ""));
        set(&mut parameter_store, "camera.position", &[1.0, 2.0, 3.0]);
        set(&mut parameter_store, "camera.fov", &[30.0]);
        assert!(!parameter_store.has_defaults_to_write(Selection::Parameters));
        set(&mut parameter_store, "sky.intensity", &[0.5]);
        write(&mut parameter_store, Selection::Parameters);
        assert_eq!(folder.read("a.wgsl"), text(before, " intensity = 0.5"));
        parameter_store.adopt(load(&folder.path("a.wgsl")));
        write(&mut parameter_store, Selection::Camera);
        assert_eq!(folder.read("a.wgsl"), text(after, " intensity = 0.5"));
    }
}

#[test]
fn a_bright_colour_is_written_as_hex_and_an_intensity() {
    for (bytes, intensity, spelled) in
        [([0xff, 0xf6, 0xc0], 4.0, "#fff6c0 * 4"), ([0x83, 0x41, 0x20], 7.3, "#834120 * 7.3")]
    {
        let folder = Folder::new();
        let mut parameter_store = folder.parameter_store(&shader("glow: vec3f, // @color(hdr)", "uv, 0"));
        set(&mut parameter_store, "glow", &bytes.map(|byte| f64::from(byte) / 255.0 * intensity));
        write(&mut parameter_store, Selection::Parameters);
        assert!(folder.read("a.wgsl").contains(&format!("@default({spelled})")), "{}", folder.read("a.wgsl"));
        assert_eq!(load(&folder.path("a.wgsl")).parameters["glow"].default, value(&parameter_store, "glow"));
    }
}

#[test]
fn a_declaration_that_a_backdrop_shares_is_written_only_where_both_agree() {
    let folder = Folder::new();
    let common = "struct P {\n    a: f32,\n}\n@group(0) @binding(0) var<uniform> params: P;\n";
    folder.write("common.wgsl", common);
    let layer = format!("#include \"common.wgsl\"\n{}", plain("uv, params.a"));
    folder.write("under.wgsl", &layer);
    let mut parameter_store = folder.parameter_store(&format!("//! @over(\"under.wgsl\")\n\n{layer}"));
    set(&mut parameter_store, "a", &[0.25]);
    assert!(write(&mut parameter_store, Selection::Parameters).contains("Left out a, backdrop.a"));
    assert_eq!(folder.read("common.wgsl"), common);
    set(&mut parameter_store, "backdrop.a", &[0.25]);
    write(&mut parameter_store, Selection::Parameters);
    assert_eq!(folder.read("common.wgsl"), common.replace("f32,", "f32, // @default(0.25)"));
}

#[test]
fn values_that_would_break_the_source_are_not_written() {
    let folder = Folder::new();
    // The backdrop reads the same `@default` for a type that cannot take a fraction.
    let common = "struct P {\n    a: Number,\n}\n@group(0) @binding(0) var<uniform> params: P;\n";
    folder.write("common.wgsl", common);
    let layer = |ty: &str| format!("alias Number = {ty};\n#include \"common.wgsl\"\n{}", plain("uv, 0"));
    folder.write("under.wgsl", layer("f32"));
    let mut parameter_store = folder.parameter_store(&format!("//! @over(\"under.wgsl\")\n\n{}", layer("f32")));
    for name in ["a", "backdrop.a"] {
        set(&mut parameter_store, name, &[0.25]);
    }
    folder.write("under.wgsl", layer("u32"));
    let problem = parameter_store.apply(Edit::WriteDefaults(Selection::Parameters)).unwrap_err();
    assert!(problem.message.contains("would not compile"), "{problem}");
    assert_eq!(folder.read("common.wgsl"), common);
}

#[test]
fn the_panel_offers_to_write_the_camera_once_it_has_moved() {
    let mut panel = panel_for(&format!("//! @camera()\n{}", plain("uv, 0")));
    let label = "Write the camera into the source";
    assert!(panel.query_by_label(label).is_none());
    set(&mut panel.state_mut().parameter_store, "camera.fov", &[30.0]);
    panel.run();
    click(&mut panel, Role::Button, label);
    assert!(panel.state().folder.read("a.wgsl").starts_with("//! @camera(fov = 30)"));
}

#[test]
fn a_save_in_the_editor_has_the_key_that_was_typed_in_the_same_frame() {
    let mut panel = panel_for(&plain("uv, 0"));
    let path = panel.state().folder.path("a.wgsl");
    panel.state_mut().interface.editor.documents.push(Document::open(&path));
    press(&mut panel, Modifiers::NONE, Key::C);
    panel.get_by_label("Code").click();
    panel.run();
    let modifiers = Modifiers::COMMAND;
    let save = Event::Key { key: Key::S, physical_key: None, pressed: true, repeat: false, modifiers };
    panel.input_mut().events.extend([Event::Text("x".into()), save]);
    panel.step();
    assert!(panel.state().interface.editor.documents[0].is_unsaved(), "the key is not in the text yet");
    assert_eq!(panel.state().others, [Command::File(FileCommand::Save, path)]);
}
