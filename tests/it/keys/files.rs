//! Keys in presets and in the state file.

use serde_json::{Value, json};
use shaderlive::internals::params::keys::MAX_KEYS;
use shaderlive::internals::params::{Edit, ParameterStore, state};

use super::{at, effect_text, list, preset, ramp, set_key, store_with};
use crate::commands::run;
use crate::support::{Folder, load, plain, shader, value};

fn save(store: &mut ParameterStore, name: &str) {
    store.apply(Edit::SavePreset(name.into())).unwrap();
}

#[test]
fn a_preset_has_version_2_only_while_it_has_keys() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&format!("//! @loop(2)\n{}", shader("amount: f32,", "uv, 0")));
    let plain = "{\n  \"version\": 1,\n  \"values\": {\n    \"amount\": 1\n  }\n}\n";
    save(&mut store, "x");
    assert_eq!(folder.read("presets/a/x.json"), plain);

    set_key(&mut store, "amount", 1.0 / 60.0, json!(0.5));
    set_key(&mut store, "amount", 2.0, json!(1));
    store.apply(Edit::Set("loop.end".into(), vec![3.0])).unwrap();
    save(&mut store, "x");
    let keyed = r#"{
  "version": 2,
  "values": {
    "amount": 1,
    "loop.end": 3
  },
  "keys": {
    "amount": [
      { "time": 0.016667, "value": 0.5 },
      { "time": 2, "value": 1 }
    ]
  }
}
"#;
    assert_eq!((folder.read("presets/a/x.json"), store.is_modified()), (keyed.into(), false));

    store.seek(2.0);
    store.apply(Edit::Keys(vec![("amount".into(), Default::default())])).unwrap();
    store.apply(Edit::Reset("loop.end".into())).unwrap();
    save(&mut store, "x");
    assert_eq!(folder.read("presets/a/x.json"), plain);
}

#[test]
fn saving_keeps_comments_and_the_keys_that_were_not_edited() {
    let folder = Folder::new();
    let gone = r#""gone": [{"time": 1.50, /* stays */ "value": [1, 2]}]"#;
    let text = format!(
        "{{\"version\": 2, \"keys\": {{\r\n// Later.\r\n{gone},\r\n\"amount\": [ // Fades in.\r\n{{\"time\": 0, \"value\": 0, \"ease\": \"IN\"}},], // End.\r\n}}}}"
    );
    let path = folder.write("presets/a/x.json", text);
    let mut store = folder.parameter_store(&effect_text());
    store.apply(Edit::LoadPreset(path)).unwrap();
    set_key(&mut store, "amount", 2.0, json!(8));
    save(&mut store, "x");
    let saved = folder.read("presets/a/x.json");
    for kept in [gone, "// Later.\r\n", "// Fades in.\r\n", "// End.\r\n", "\"value\": 8, \"ease\": \"in\" }"] {
        assert_eq!(saved.matches(kept).count(), 1, "{kept} in {saved}");
    }
    assert_eq!(at(&mut store, "amount", 1.0), [2.0]);
}

#[test]
fn keys_outlive_their_deleted_preset_and_a_save_under_a_tweak() {
    let folder = Folder::new();
    let mut store = store_with(&folder, json!({ "amount": ramp(json!(0), json!(8), "linear") }));
    store.apply(Edit::Set("amount".into(), vec![7.0])).unwrap();
    save(&mut store, "copy");
    assert_eq!(at(&mut store, "amount", 1.0), [7.0]);
    let copy = folder.path("presets/a/copy.json");
    for edit in [Edit::LoadPreset(copy.clone()), Edit::DeletePreset(copy)] {
        store.apply(edit).unwrap();
        assert_eq!(value(&store, "amount"), [4.0]);
    }
}

#[test]
fn a_bad_key_is_an_error_at_its_place_and_the_last_good_values_stay() {
    let folder = Folder::new();
    let mut store = store_with(&folder, json!({ "amount": ramp(json!(0), json!(8), "linear") }));
    // The error is due at the §.
    for (keys, cause) in [
        (r#"§[]"#, "must be an object"),
        (r#"{"amount": §3}"#, "must be a list"),
        (r#"{"amount": [§[0, 1]]}"#, "must be an object"),
        (r#"{"amount": [§{"value": 1}]}"#, "no `time`"),
        (r#"{"amount": [§{"time": 1}]}"#, "no `value`"),
        (r#"{"amount": [{"time": §-1, "value": 1}]}"#, "from 0 to"),
        (r#"{"amount": [{"time": §1e999, "value": 1}]}"#, "from 0 to"),
        (r#"{"amount": [{"time": §"1", "value": 1}]}"#, "quotes"),
        (r#"{"amount": [{"time": 0, "value": 1, "ease": §"smoth"}]}"#, "one of: linear"),
        (r#"{"amount": [{"time": 0, "value": 1, §"easing": "in"}]}"#, "no `easing`"),
        (r#"{"amount": [{"time": 1, "value": 1}, {"time": §1.0, "value": 2}]}"#, "two keys at 1 s"),
        (r#"{"amount": [], §"amount": []}"#, "already"),
        (r#"{"amount": [{"time": 1, "value": 1}, {"time": 0, "value": §[1, 2]}]}"#, "one number"),
        (r#"{"mode": [{"time": 0, "value": §"loud"}]}"#, "one of: soft"),
        (r#"{§"loop.end": [{"time": 0, "value": 1}]}"#, "takes no keys"),
    ] {
        let text = format!("{{\"version\": 2, \"values\": {{\"count\": 5}}, \"keys\":\n{keys}}}");
        let path = folder.write("presets/a/keyed.json", text.replace('§', ""));
        store.reread_presets();
        let problem = store.problems().next().unwrap().to_string();
        let place = format!("keyed.json:2:{}: error: ", keys.find('§').unwrap() + 1);
        assert!(problem.contains(&place) && problem.contains(cause), "{keys}: {problem}");
        assert!(store.apply(Edit::LoadPreset(path)).is_err(), "{keys}");
        assert_eq!([at(&mut store, "amount", 1.0), value(&store, "count")], [[4.0], [1.0]], "{keys}");
    }
}

#[test]
fn check_names_bad_keys_missing_files_unknown_names_and_a_version_without_keys() {
    let folder = Folder::new();
    let declarations = "override n = 1u;\n@group(0) @binding(0) var photo: texture_2d<f32>;\n";
    folder.write("a.wgsl", format!("{declarations}{}", plain("textureLoad(photo, vec2(n), 0).rgb")));
    let too_many: Vec<_> = (0..=MAX_KEYS).map(|index| (index as f64, json!(1), "step")).collect();
    let unread = preset(json!({ "n": ramp(json!(1), json!(2), "step") })).replace("\"version\":2", "\"version\":1");
    for (text, status, marked, said) in [
        (preset(json!({ "n": ramp(json!(1), json!(0.5), "step") })), 1, "0.5", "error: `n` must be one whole number"),
        (preset(json!({ "photo": ramp(json!(null), json!("gone.png"), "step") })), 1, "\"gone.png", "error: "),
        (preset(json!({ "m": ramp(json!(1), json!(2), "step") })), 0, "\"m\"", "warning: the effect has no parameter"),
        (preset(json!({ "n": list(&too_many) })), 1, "\"n\"", "error: a preset may have 50000 keys at most"),
        (unread, 0, "\"keys\"", "warning: `keys` is read only at version 2"),
    ] {
        folder.write("presets/a/x.json", &text);
        let (found, out, _) = run(&folder, "check a.wgsl --format short");
        let expected = format!("x.json:1:{}: {said}", text.find(marked).unwrap() + 1);
        assert!(found == status && out.contains(&expected) && out.lines().count() == 1, "{expected}\n{out}");
        assert_eq!(run(&folder, "render a.wgsl --preset x --size 2x2 -o a.png").0, status, "{said}");
    }
}

fn state_file(folder: &Folder) -> std::path::PathBuf {
    folder.path(&format!("state/{}.json", state::name_for(&folder.path("a.wgsl"))))
}

fn reopen(folder: &Folder) -> (state::StateFile, ParameterStore) {
    let (file, user_values) = state::open(&folder.path("state"), &folder.path("a.wgsl"), || ());
    let mut store = ParameterStore::new(&folder.path("a.wgsl"), user_values);
    store.adopt(load(&folder.path("a.wgsl")));
    (file, store)
}

/// Returns the file's version after that.
fn keep(folder: &Folder, file: &state::StateFile, store: &ParameterStore) -> Value {
    file.note(store.user_values().clone());
    file.flush().unwrap();
    serde_json::from_slice::<Value>(&std::fs::read(state_file(folder)).unwrap()).unwrap()["version"].clone()
}

#[test]
fn the_keys_of_two_windows_outlive_both_and_only_keys_raise_the_states_version() {
    let folder = Folder::new();
    folder.write("a.wgsl", effect_text());
    let (first_file, mut first) = reopen(&folder);
    let (second_file, mut second) = reopen(&folder);
    first.apply(Edit::Set("loop.end".into(), vec![3.0])).unwrap();
    assert_eq!(keep(&folder, &first_file, &first), 1);
    set_key(&mut first, "amount", 0.0, json!(0));
    set_key(&mut first, "amount", 2.0, json!(8));
    set_key(&mut second, "mode", 1.0, json!("hard"));
    assert_eq!([keep(&folder, &first_file, &first), keep(&folder, &second_file, &second)], [2, 2]);

    let (file, mut next) = reopen(&folder);
    assert_eq!([at(&mut next, "amount", 1.0), value(&next, "mode")], [[4.0], [1.0]]);
    next.apply(Edit::ResetAll).unwrap();
    assert_eq!(keep(&folder, &file, &next), 1);
}

#[test]
fn something_else_that_a_version_1_preset_calls_keys_is_never_read_or_lost() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&shader("keys: f32,", "uv, 0"));
    store.apply(Edit::LoadPreset(folder.write("presets/a/bare.json", r#"{"keys": 3}"#))).unwrap();
    assert_eq!(value(&store, "keys"), [3.0]);

    let text = "{\n  \"version\": 1,\n  \"keys\": {\"jump\": \"Space\"},\n  \"values\": {\n    \"keys\": 4\n  }\n}\n";
    store.apply(Edit::LoadPreset(folder.write("presets/a/x.json", text))).unwrap();
    save(&mut store, "x");
    assert_eq!((value(&store, "keys"), store.problems().count()), (vec![4.0], 0));
    set_key(&mut store, "keys", 0.0, json!(1));
    assert!(store.apply(Edit::SavePreset("x".into())).is_err());
    assert_eq!(folder.read("presets/a/x.json"), text);
}

/// Release 0.1.0 wrote the preset and the state, for a project in the folder that `PROJECT` stands for.
#[test]
fn the_files_of_release_0_1_open_whole_and_are_written_back_as_they_were() {
    let folder = Folder::new();
    let preset = include_str!("release_0_1/preset.json");
    let project = folder.path("a.wgsl").parent().unwrap().display().to_string();
    let old_state = include_str!("release_0_1/state.json").replace("PROJECT", &project);
    folder.write("a.wgsl", include_str!("release_0_1/a.wgsl"));
    let path = folder.write("presets/a/calm.json", preset);
    folder.write(&format!("state/{}.json", state::name_for(&folder.path("a.wgsl"))), &old_state);

    let (file, mut store) = reopen(&folder);
    let found = ["speed", "tint", "on", "mode", "keys", "camera.fov"].map(|name| value(&store, name));
    assert_eq!(found.concat(), [0.75, 1.0, 0.3, 0.1, 1.0, 0.0, 88.0, 30.0]);
    assert_eq!(store.values().swapped("photo").unwrap().label(), "checker");
    assert_eq!((store.current_preset(), store.problems().count()), (Some(&*path), 0));

    assert_eq!(keep(&folder, &file, &store), 1);
    let old: Value = serde_json::from_str(&old_state).unwrap();
    let new: Value = serde_json::from_slice(&std::fs::read(state_file(&folder)).unwrap()).unwrap();
    for part in ["preset", "preset_values", "tweaks", "learnt"] {
        assert_eq!(new[part], old[part]);
    }
    store.apply(Edit::LoadPreset(path)).unwrap();
    save(&mut store, "calm");
    assert_eq!(folder.read("presets/a/calm.json"), preset);
}
