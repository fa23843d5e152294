//! Values, presets, undo, saved state, and writing defaults back.

use shaderlive::internals::files::disk;
use shaderlive::internals::params::{Edit, ParameterStore, PresetFolder, Selection, state};

use crate::support::{Folder, effect, load, plain, shader, value};

const MEMBERS: &str =
    "speed: f32, // @default(2)\ntint: vec3f,\non: u32, // @toggle\nmode: u32, // @choice(soft, hard)";

fn parameter_store(folder: &Folder) -> ParameterStore {
    folder.parameter_store(&shader(MEMBERS, "uv, 0"))
}

fn set(parameter_store: &mut ParameterStore, name: &str, components: &[f64]) {
    parameter_store.apply(Edit::Set(name.into(), components.into())).unwrap();
    parameter_store.apply(Edit::EndGesture).unwrap();
}

#[test]
fn a_saved_preset_has_every_value_in_source_order_and_shortest_form() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    set(&mut parameter_store, "mode", &[1.0]);
    set(&mut parameter_store, "tint", &[0.1 + 0.2, 0.5, 1.0]);
    assert!(parameter_store.is_modified());
    parameter_store.apply(Edit::SavePreset("雨 day".into())).unwrap();
    let expected = "{\n  \"version\": 1,\n  \"values\": {\n    \"speed\": 2,\n    \"tint\": [0.3, 0.5, 1],\n    \"on\": false,\n    \"mode\": \"hard\"\n  }\n}\n";
    assert_eq!(folder.read("presets/a/雨 day.json"), expected);
    assert!(!parameter_store.is_modified());
}

#[test]
fn any_value_survives_a_round_trip() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let mut parameter_store = folder.parameter_store(&shader("v: vec4f, n: i32,", "uv, 0"));
    for round in 0..40 {
        let floats = [f32::from_bits(random.u32(..0x7f80_0000)), -random.f32(), f32::MAX, f32::MIN_POSITIVE];
        let whole = f64::from(random.i32(..));
        set(&mut parameter_store, "v", &floats.map(f64::from));
        set(&mut parameter_store, "n", &[whole]);
        parameter_store.apply(Edit::SavePreset("x".into())).unwrap();
        parameter_store.apply(Edit::ResetAll).unwrap();
        assert_eq!(value(&parameter_store, "v"), [0.0; 4], "only the file holds the values");
        parameter_store.apply(Edit::LoadPreset(folder.path("presets/a/x.json"))).unwrap();
        assert!(value(&parameter_store, "v").iter().map(|&number| number as f32).eq(floats), "round {round}");
        assert_eq!(value(&parameter_store, "n"), [whole]);
    }
}

#[test]
fn presets_sit_beside_the_nearest_shaders_folder() {
    let folder = Folder::new();
    assert_eq!(
        PresetFolder::of(&folder.write("shaders/game/Shaders/fx/rain.v2.wgsl", "")).folder,
        folder.path("shaders/game/presets/fx/rain.v2")
    );
    assert_eq!(PresetFolder::of(&folder.write("art/rain.WGSL", "")).folder, folder.path("art/presets/rain"));
}

#[test]
fn loading_resets_the_rest_and_can_be_undone() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    set(&mut parameter_store, "speed", &[9.0]);
    parameter_store
        .apply(Edit::LoadPreset(folder.write("x.json", "\u{feff}{\"on\": true, // why\r\n\"tint\": \"#ff0000\",}")))
        .unwrap();
    assert_eq!(
        [value(&parameter_store, "speed"), value(&parameter_store, "on"), value(&parameter_store, "tint")].concat(),
        [2.0, 1.0, 1.0, 0.0, 0.0]
    );
    parameter_store.apply(Edit::Undo).unwrap();
    assert_eq!([value(&parameter_store, "speed"), value(&parameter_store, "on")].concat(), [9.0, 0.0]);
    parameter_store.apply(Edit::Redo).unwrap();
    assert_eq!(value(&parameter_store, "on"), [1.0]);
}

#[test]
fn what_does_not_fit_is_reported_by_name_and_kept() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    let text = "// Mine\n{\"version\": 1, \"by\": \"me\", \"values\": {\n\"gone\": [1, 2], // for later\n\"speed\": \"1,5\", \"mode\": \"sfot\"}}";
    parameter_store.apply(Edit::LoadPreset(folder.write("presets/a/x.json", text))).unwrap();
    let messages: Vec<_> = parameter_store.problems().map(|problem| problem.message.as_str()).collect();
    let quoted = "`speed` must be one number; write numbers without quotes, and with a decimal point";
    assert_eq!(messages, ["the effect has no parameter `gone`", quoted, "`mode` must be one of: soft, hard"]);
    set(&mut parameter_store, "mode", &[1.0]);
    parameter_store.apply(Edit::SavePreset("X".into())).unwrap();
    let saved = folder.read("presets/a/x.json");
    for kept in [
        "// Mine\n{",
        "\"by\": \"me\"",
        "// for later\n    \"gone\": [1, 2]",
        "\"speed\": \"1,5\"",
        "\"mode\": \"hard\"",
    ] {
        assert!(saved.contains(kept), "{kept} is not in {saved}");
    }
}

#[test]
fn a_save_keeps_repeated_keys_numbers_of_any_size_and_the_files_encoding() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    let text = |speed: &str, on: &str| {
        let members = [
            "\"speed\": 3,",
            &format!("\"speed\": {speed},"),
            &format!("\"on\": {on},"),
            "\"tint\": [1e999, /* inside */ 0, 0],",
            "\"mode\": null,",
            "\"@over\": 5,",
            "\"seed\": 123456789012345678901234567890,",
            "\"gone\": {\"a\": 1e-999, \"a\": 2}",
        ];
        let text = format!(
            "{{\n  \"version\": 1,\n  \"id\": 1.10,\n  \"values\": {{\n    {}\n  }}\n}}\n",
            members.join("\n    ")
        );
        disk::encode_like(b"\xff\xfe", &text.replace('\n', "\r\n"))
    };
    let path = folder.write("presets/a/x.json", text("4", "false"));
    parameter_store.apply(Edit::LoadPreset(path.clone())).unwrap();
    let messages: Vec<_> = parameter_store.problems().map(|problem| problem.message.as_str()).collect();
    assert!(messages[0] == "`speed` is given again further on" && messages[1].contains("too large"), "{messages:?}");
    assert_eq!(value(&parameter_store, "speed"), [4.0]);
    set(&mut parameter_store, "speed", &[5.0]);
    set(&mut parameter_store, "on", &[1.0]);
    parameter_store.apply(Edit::SavePreset("x".into())).unwrap();
    assert!(std::fs::read(&path).unwrap() == text("5", "true"), "{}", disk::read(&path).unwrap().text);

    folder.write("presets/a/x.json", b"// caf\xe9\n{}");
    assert!(parameter_store.apply(Edit::SavePreset("x".into())).unwrap_err().message.contains("not UTF-8"));
}

#[test]
fn a_newer_or_broken_file_is_reported_and_never_overwritten() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    for (text, cause) in [
        (r#"{"version": 3, "values": {}}"#, "version 3"),
        (r#"{"speed": 1,5}"#, "decimal point"),
        ("[]", "object"),
        ("", "object"),
    ] {
        let path = folder.write("presets/a/x.json", text);
        for edit in [Edit::LoadPreset(path), Edit::SavePreset("x".into())] {
            let summary = parameter_store.apply(edit).unwrap_err().summary();
            assert!(summary.contains(cause), "{summary}");
        }
        assert_eq!(folder.read("presets/a/x.json"), text);
    }
}

#[test]
fn names_stay_inside_the_folder() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    parameter_store.apply(Edit::SavePreset("ok".into())).unwrap();
    for name in ["../x", "a/b", "a\\b", "/tmp/x", "..", "", " ", "CON", "com1.txt", "a\nb", &"x".repeat(300)] {
        assert!(parameter_store.apply(Edit::SavePreset(name.into())).is_err(), "{name}");
        assert!(
            parameter_store.apply(Edit::RenamePreset(folder.path("presets/a/ok.json"), name.into())).is_err(),
            "{name}"
        );
    }
    assert_eq!(walkdir::WalkDir::new(folder.path("presets")).into_iter().count(), 3);
}

#[test]
fn renaming_deleting_and_replacing_can_be_undone_unless_the_file_changed_since() {
    let folder = Folder::new();
    let mut parameter_store = parameter_store(&folder);
    let (old, new) = (folder.write("presets/a/old.json", r#"{"speed": 5}"#), folder.path("presets/a/new.json"));
    folder.write("presets/a/taken.json", "{}");
    assert!(parameter_store.apply(Edit::RenamePreset(old.clone(), "Taken".into())).is_err());
    for edit in [
        Edit::LoadPreset(old.clone()),
        Edit::RenamePreset(old.clone(), "new".into()),
        Edit::SavePreset("new".into()),
        Edit::DeletePreset(new.clone()),
    ] {
        parameter_store.apply(edit).unwrap();
    }
    assert_eq!(
        (parameter_store.presets().len(), parameter_store.current_preset(), value(&parameter_store, "speed")),
        (1, None, vec![5.0])
    );
    (0..3).for_each(|_| _ = parameter_store.apply(Edit::Undo).unwrap());
    assert_eq!(
        (&*folder.read("presets/a/old.json"), new.exists(), parameter_store.current_preset()),
        (r#"{"speed": 5}"#, false, Some(&*old))
    );

    parameter_store.apply(Edit::SavePreset("old".into())).unwrap();
    folder.write("presets/a/old.json", r#"{"speed": 6}"#);
    assert!(parameter_store.apply(Edit::Undo).is_err());
    assert_eq!(folder.read("presets/a/old.json"), r#"{"speed": 6}"#);
}

#[test]
fn tweaks_follow_their_names_and_an_edited_default_applies() {
    let mut parameter_store = parameter_store(&Folder::new());
    set(&mut parameter_store, "speed", &[7.0]);
    set(&mut parameter_store, "mode", &[1.0]);
    parameter_store.adopt(effect(&shader(
        "mode: u32, // @choice(hard, off, soft) @default(off)\n// speed: f32, // @default(2)",
        "uv, 0",
    )));
    assert_eq!(value(&parameter_store, "mode"), [1.0], "a new default applies");
    set(&mut parameter_store, "mode", &[2.0]);
    parameter_store.adopt(effect(&shader(
        "mode: u32, // @choice(soft, off) @default(off)\nspeed: f32, // @range(0, 3) @default(2)",
        "uv, 0",
    )));
    assert_eq!([value(&parameter_store, "speed"), value(&parameter_store, "mode")].concat(), [7.0, 0.0]);
    parameter_store.adopt(effect(&shader("speed: f32, // @default(3)", "uv, 0")));
    assert_eq!(value(&parameter_store, "speed"), [3.0]);
    set(&mut parameter_store, "speed", &[8.0]);
    parameter_store.apply(Edit::Reset("speed".into())).unwrap();
    assert_eq!(value(&parameter_store, "speed"), [3.0]);
}

#[test]
fn a_drag_is_one_undo_step() {
    let mut parameter_store = parameter_store(&Folder::new());
    set(&mut parameter_store, "speed", &[3.0]);
    (4..9).for_each(|speed| _ = parameter_store.apply(Edit::Set("speed".into(), vec![speed.into()])).unwrap());
    parameter_store.apply(Edit::Undo).unwrap();
    assert_eq!(value(&parameter_store, "speed"), [3.0]);
}

#[test]
fn tweaks_and_the_preset_outlive_a_restart_and_a_newer_state_file_is_left_alone() {
    let folder = Folder::new();
    let mut before = parameter_store(&folder);
    before.apply(Edit::LoadPreset(folder.write("presets/a/x.json", r#"{"on": true}"#))).unwrap();
    set(&mut before, "speed", &[7.0]);
    let open = || state::open(&folder.path("state"), &folder.path("a.wgsl"), || ());
    open().0.note(before.user_values().clone());

    let mut after = ParameterStore::new(&folder.path("a.wgsl"), open().1);
    after.adopt(load(&folder.path("a.wgsl")));
    assert_eq!(
        (after.values(), after.current_preset(), after.is_modified()),
        (before.values(), before.current_preset(), true)
    );

    let file = std::fs::read_dir(folder.path("state")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&file, r#"{"version": 3}"#).unwrap();
    let (state, _) = open();
    state.note(before.user_values().clone());
    assert!(state.flush().unwrap_err().message.contains("newer"));
    assert_eq!(std::fs::read_to_string(file).unwrap(), r#"{"version": 3}"#);
}

#[test]
fn values_are_written_back_as_defaults_in_the_files_own_encoding() {
    let folder = Folder::new();
    let text = |[a, b, c, d, waves, e]: [&str; 6]| {
        let members = format!(
            "a: f32, // Tip. @default({a}) @range(0, 9)\nb: vec3f, // @color{b}\nc: u32{c}, d: f32,{d}\n@align(16) waves: array<Wave, 2>,{waves}"
        );
        let text = format!(
            "// 雨\nstruct Wave {{ @size(16) at: vec2f, // @default(1)\n}}\noverride e = {e};\n{}",
            shader(&members, "uv, 0")
        );
        std::iter::once(0xfeff)
            .chain(text.replace('\n', "\r\n").encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let original = text(["1", "", "", "", "", "0.5"]);
    let path = folder.write("a.wgsl", &original);
    let mut parameter_store = ParameterStore::new(&path, Default::default());
    parameter_store.adopt(load(&path));
    let changes: [(_, &[f64]); 6] = [
        ("a", &[2.5]),
        ("b", &[1.0, 0.2, 0.0]),
        ("c", &[3.0]),
        ("d", &[-1.0]),
        ("waves[1].at", &[4.0, 5.0]),
        ("e", &[2.0]),
    ];
    changes.iter().for_each(|(name, components)| set(&mut parameter_store, name, components));
    let tuned = parameter_store.values().clone();

    parameter_store.apply(Edit::WriteDefaults(Selection::Parameters)).unwrap();
    let expected = text([
        "2.5",
        " @default(#ff3300)",
        " /* @default(3) */",
        " // @default(-1)",
        " // @default((1, 1), (4, 5))",
        "2.0",
    ]);
    assert!(std::fs::read(&path).unwrap() == expected, "{}", disk::read(&path).unwrap().text);
    parameter_store.adopt(load(&path));
    assert_eq!((parameter_store.values(), parameter_store.is_modified()), (&tuned, false));

    parameter_store.apply(Edit::Undo).unwrap();
    assert!(std::fs::read(&path).unwrap() == original);
    parameter_store.adopt(load(&path));
    assert_eq!(parameter_store.values(), &tuned);

    folder.write("a.wgsl", plain("newer, text"));
    assert!(parameter_store.apply(Edit::WriteDefaults(Selection::Parameters)).is_err());
    assert_eq!(folder.read("a.wgsl"), plain("newer, text"));
}
