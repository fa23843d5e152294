//! The window offers to carry values and presets over a rename, of a parameter or of the effect's file.

use std::path::Path;
use std::sync::Arc;

use egui::Role;
use shaderlive::internals::app::{Rename, Renames};
use shaderlive::internals::params::{
    Controller, Edit, FormerEffect, ParameterStore, RenamedParameters, UserValues, state,
};
use shaderlive::internals::ui::{Command, RenameOffer};

use crate::panel::{click, panel};
use crate::support::{Folder, Live, effect, eventually, load, shader, value};

const KNOB: Controller = Controller { number: 21, channel: None };

fn with(members: &str) -> String {
    shader(&members.replace("; ", "\n"), "uv, 0")
}

/// Returns the pairs after each of these versions has been saved in turn.
fn pairs_after(versions: &[&str]) -> Vec<String> {
    let mut renamed = RenamedParameters::new(&ParameterStore::new(Path::new("gone/a.wgsl"), UserValues::default()));
    for members in versions {
        renamed.follow(&effect(&with(members)));
    }
    renamed.pairs().iter().map(|pair| format!("{}>{}", pair.from, pair.to)).collect()
}

fn set(store: &mut ParameterStore, name: &str, number: f64) {
    store.apply(Edit::Set(name.into(), vec![number])).unwrap();
    store.apply(Edit::EndGesture).unwrap();
}

/// Saves `members`, and returns the edit that accepts the offer.
fn rename(folder: &Folder, store: &mut ParameterStore, members: &str) -> Edit {
    let mut renamed = RenamedParameters::new(store);
    renamed.follow(store.effect().unwrap());
    store.adopt(load(&folder.write("a.wgsl", with(members))));
    renamed.follow(store.effect().unwrap());
    Edit::CarryOver(store.worth_carrying(renamed.pairs()))
}

fn former(folder: &Folder, name: &str) -> Option<FormerEffect> {
    FormerEffect::find(&load(&folder.path(name)), &folder.path(name), &folder.path("state"))
}

#[test]
fn a_rename_is_told_from_other_edits() {
    let cases: [(&[&str], &[&str]); 10] = [
        (&["a: f32, k: f32, b: vec2f,", "x: f32, k: f32, y: vec2f,"], &["a>x", "b>y"]),
        (&["a: array<vec4f, 2>,", "x: array<vec4f, 2>,"], &["a[0]>x[0]", "a[1]>x[1]"]),
        (&["speed: f32, k: f32,", "k: f32, gain: f32, wave_speed: f32,"], &["speed>wave_speed"]),
        (&["a: f32, // @default(3); k: f32,", "x: f32,; y: f32, // @default(3); k: f32,"], &["a>y"]),
        (&["a: f32,", "b: f32,", "c: f32,"], &["b>c", "a>c"]),
        (&["a: f32,", "b: f32,", "a: f32,"], &["b>a"]),
        (&["a: f32, k: f32,", "k: f32,", "x: f32, k: f32,"], &["a>x"]),
        (&["a: f32,", "x: vec3f,"], &[]),
        (&["a: f32, k: f32,", "k: f32, x: f32,"], &[]),
        (&["a: f32, k: f32,", "x: f32, y: f32, k: f32,"], &[]),
    ];
    for (versions, expected) in cases {
        assert_eq!(pairs_after(versions), expected, "{versions:?}");
    }
}

#[test]
fn another_backdrop_is_no_rename() {
    let mut renamed = RenamedParameters::new(&ParameterStore::new(Path::new("gone/a.wgsl"), UserValues::default()));
    let folder = Folder::new();
    folder.write("one.wgsl", with("deck: f32,"));
    folder.write("other.wgsl", with("road: f32,"));
    let mut pairs_over = |backdrop: &str| {
        renamed.follow(&load(&folder.write("a.wgsl", format!("//! @over(\"{backdrop}\")\n{}", with("k: f32,")))));
        renamed.pairs().len()
    };
    assert_eq!([pairs_over("one.wgsl"), pairs_over("other.wgsl")], [0, 0]);
    folder.write("other.wgsl", with("street: f32,"));
    assert_eq!(pairs_over("other.wgsl"), 1);
}

#[test]
fn tweaks_keys_controllers_and_presets_are_carried_over_and_back() {
    let folder = Folder::new();
    let text = "\u{feff}{\"version\": 2,\r\n  \"values\": { /* Brisk. */ \"speed\" : 3, \"k\": 2 },\r\n  \"keys\": {\"speed\": [{\"time\": 0, \"value\": 7}]}}";
    folder.write("presets/a/keyed.json", text);
    let mut store = folder.parameter_store(&with("speed: f32, k: f32, size: f32, unused: f32,"));
    store.apply(Edit::LoadPreset(folder.path("presets/a/keyed.json"))).unwrap();
    let keys = store.values().track("speed").unwrap().keys.clone();
    store.apply(Edit::Keys(vec![("k".into(), keys)])).unwrap();
    store.apply(Edit::EndGesture).unwrap();
    set(&mut store, "size", 0.25);
    store.apply(Edit::Learn("size".into(), 0, Some(KNOB))).unwrap();

    let carry = rename(&folder, &mut store, "rate: f32, j: f32, größe: f32, spare: f32,");
    assert!(matches!(&carry, Edit::CarryOver(pairs) if pairs.len() == 3), "{carry:?}");
    let before = store.user_values().clone();
    let notice = store.apply(carry).unwrap().unwrap();
    assert_eq!(notice, "Carried the values and 1 preset over. Undo takes it back.");
    assert_eq!(["rate", "j", "größe"].map(|name| value(&store, name)[0]), [7.0, 7.0, 0.25]);
    assert_eq!(store.user_values().learnt(&store.effect().unwrap().parameters["größe"], 0), Some(KNOB));
    assert_eq!(folder.read("presets/a/keyed.json"), text.replace("speed", "rate").replace("\"k\"", "\"j\""));
    assert_eq!(store.problems().count(), 0);

    store.apply(Edit::Undo).unwrap();
    assert_eq!((store.user_values(), &*folder.read("presets/a/keyed.json")), (&before, text));
}

#[test]
fn a_value_under_the_new_name_is_never_replaced() {
    let folder = Folder::new();
    let untouched = [("both", r#"{"speed": 2, "rate": 3}"#), ("broken", r#"{"speed": 2"#)];
    for (name, text) in untouched.into_iter().chain([("old", r#"{"speed": 4}"#)]) {
        folder.write(&format!("presets/a/{name}.json"), text);
    }
    let mut store = folder.parameter_store(&with("speed: f32,"));
    set(&mut store, "speed", 5.0);
    let carry = rename(&folder, &mut store, "rate: f32,");
    set(&mut store, "rate", 6.0);
    assert!(store.apply(carry).unwrap().unwrap().contains("Left out “both”, “broken”"));
    assert_eq!((value(&store, "rate"), &*folder.read("presets/a/old.json")), (vec![6.0], r#"{"rate": 4}"#));
    for (name, text) in untouched {
        assert_eq!(folder.read(&format!("presets/a/{name}.json")), text);
    }
    store.adopt(effect(&with("speed: f32,")));
    assert_eq!(value(&store, "speed"), [5.0]);
}

#[test]
fn a_rename_while_the_window_was_closed_is_seen_in_the_state_or_the_presets() {
    let folder = Folder::new();
    let mut old = folder.parameter_store(&with("k: f32, speed: f32,"));
    set(&mut old, "speed", 5.0);
    let renamed = load(&folder.write("a.wgsl", with("k: f32, rate: f32,")));
    let offered = |user_values| {
        let mut store = ParameterStore::new(&folder.path("a.wgsl"), user_values);
        let mut parameters = RenamedParameters::new(&store);
        store.adopt(renamed.clone());
        parameters.follow(&renamed);
        store.worth_carrying(parameters.pairs()).into_iter().map(|pair| pair.from + ">" + &pair.to).collect::<Vec<_>>()
    };
    assert_eq!(offered(old.user_values().clone()), ["speed>rate"]);
    assert_eq!(offered(UserValues::default()), [""; 0]);
    folder.write("presets/a/fast.json", r#"{"k": 1, "speed": 2}"#);
    assert_eq!(offered(UserValues::default()), ["speed>rate"]);
}

#[test]
fn a_renamed_effect_inherits_its_presets_and_tweaks_and_an_unrelated_one_does_not() {
    let folder = Folder::new();
    let mut old = folder.parameter_store(&with("speed: f32, k: f32,"));
    old.apply(Edit::LoadPreset(folder.write("presets/a/fast.json", r#"{"speed": 2}"#))).unwrap();
    set(&mut old, "k", 5.0);
    state::open(&folder.path("state"), &folder.path("a.wgsl"), || ()).0.note(old.user_values().clone());
    folder.write("copy.wgsl", folder.read("a.wgsl"));
    assert_eq!(former(&folder, "copy.wgsl"), None, "the original is still there");

    std::fs::remove_file(folder.path("a.wgsl")).unwrap();
    folder.write("other.wgsl", with("k: f32, gain: f32,"));
    assert_eq!(former(&folder, "other.wgsl"), None);
    let path = folder.write("b.wgsl", with("speed: f32, k: f32, added: f32,"));
    let mut store = ParameterStore::new(&path, UserValues::default());
    store.adopt(load(&path));
    store.apply(Edit::Inherit(former(&folder, "b.wgsl").unwrap().into())).unwrap();
    assert_eq!([value(&store, "speed"), value(&store, "k")], [[2.0], [5.0]]);
    assert_eq!(store.current_preset(), Some(&*folder.path("presets/b/fast.json")));
    assert!(!folder.path("presets/a").exists());

    state::open(&folder.path("state"), &path, || ()).0.note(store.user_values().clone());
    std::fs::rename(&path, folder.path("c.wgsl")).unwrap();
    folder.write("c.wgsl", with("speed: f32, k: f32,"));
    assert_eq!(former(&folder, "c.wgsl").unwrap().name(), "b", "the latest name counts");

    store.apply(Edit::Undo).unwrap();
    assert_eq!((value(&store, "k"), store.presets().len()), (vec![1.0], 0));
    assert_eq!(folder.read("presets/a/fast.json"), r#"{"speed": 2}"#);
}

#[test]
fn a_live_effect_is_followed_through_both_kinds_of_rename() {
    let folder = Folder::new();
    let path = folder.write("shaders/a.wgsl", with("speed: f32,"));
    folder.write("presets/a/fast.json", r#"{"speed": 2}"#);
    let mut live = Live::open(&path);
    let mut renames = Renames::new(&path, &live.session, None, Arc::new(|| ()));
    let question_about = |live: &mut Live, renames: &mut Renames, word: &str| {
        eventually(word, || {
            live.session.update();
            renames.update(&live.session, false).is_some_and(|offer| offer.question.contains(word))
        });
    };
    live.settle();
    assert_eq!(renames.update(&live.session, false), None);
    folder.write("shaders/a.wgsl", with("rate: f32,"));
    question_about(&mut live, &mut renames, "rename “speed” to “rate”?");
    assert_eq!(renames.update(&live.session, true), None, "presets must not follow unsaved text");
    renames.decline();
    assert_eq!(renames.update(&live.session, false), None);

    std::fs::create_dir(folder.path("shaders/fx")).unwrap();
    std::fs::rename(&path, folder.path("shaders/fx/b.wgsl")).unwrap();
    question_about(&mut live, &mut renames, "b.wgsl");
    assert!(matches!(renames.accept(), Rename::To(new) if new == folder.path("shaders/fx/b.wgsl")));
}

#[test]
fn the_panel_shows_the_offer_and_gives_the_answer() {
    let mut panel = panel();
    let offer = RenameOffer { question: "Did you rename a to b?".into(), detail: String::new(), action: "Carry over" };
    panel.state_mut().interface.set_rename_offer(Some(offer));
    panel.run();
    click(&mut panel, Role::Button, "Carry over");
    click(&mut panel, Role::Button, "No");
    assert_eq!(panel.state().others, [Command::AcceptRename, Command::DeclineRename]);
}
