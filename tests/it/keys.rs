//! Keyframes and loops, by value: in the store, in files, in a running effect and in exports.

mod exports;
mod files;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use shaderlive::internals::live::{Clock, Transport};
use shaderlive::internals::params::{Edit, Loop, Mouse, ParameterStore};

use crate::support::{Folder, load, shader, value};

const MEMBERS: &str = "amount: f32, // @range(0, 10) @default(1)\ncount: u32,\ntint: vec3f,\nturn: f32, // @angle
gain: f32, // @range(1, 100) @log\non: u32, // @toggle\nmode: u32, // @choice(soft, hard, off)";

fn effect_text() -> String {
    format!("//! @camera() @light(lamp, point)\n{}", shader(MEMBERS, "uv, 0"))
}

/// Each key is a time, a value and an ease.
pub fn list(keys: &[(f64, Value, &str)]) -> Value {
    keys.iter().map(|(time, value, ease)| json!({ "time": time, "value": value, "ease": ease })).collect()
}

pub fn ramp(from: Value, to: Value, ease: &str) -> Value {
    list(&[(0.0, from, ease), (2.0, to, "linear")])
}

pub fn preset(keys: Value) -> String {
    json!({ "version": 2, "values": {}, "keys": keys }).to_string()
}

fn store_with(folder: &Folder, keys: Value) -> ParameterStore {
    let path = folder.write("presets/a/keyed.json", preset(keys));
    let mut store = folder.parameter_store(&effect_text());
    store.apply(Edit::LoadPreset(path)).unwrap();
    store
}

fn at(store: &mut ParameterStore, name: &str, time: f64) -> Vec<f64> {
    store.seek(time);
    value(store, name)
}

fn set_key(store: &mut ParameterStore, name: &str, time: f64, value: Value) {
    store.apply(store.values().key_edit(name, time, value)).unwrap();
    store.apply(Edit::EndGesture).unwrap();
}

#[test]
fn each_ease_shapes_the_stretch_after_its_key_and_the_ends_hold() {
    let folder = Folder::new();
    for (ease, quarter, half) in
        [("linear", 2.0, 4.0), ("smooth", 1.25, 4.0), ("in", 0.5, 2.0), ("out", 3.5, 6.0), ("step", 0.0, 0.0)]
    {
        // The keys need not be in order.
        let keys = list(&[(3.0, json!(8), "in"), (1.0, json!(0), ease)]);
        let mut store = store_with(&folder, json!({ "amount": keys }));
        let found = [-1.0, 1.0, 1.5, 2.0, 3.0, 99.0].map(|time| at(&mut store, "amount", time)[0]);
        assert_eq!(found, [0.0, 0.0, quarter, half, 8.0, 8.0], "{ease}");
    }
}

#[test]
fn every_kind_of_value_moves_on_its_own_scale_or_steps() {
    let folder = Folder::new();
    let cases = [
        ("count", json!(0), json!(3), vec![2.0]),
        ("tint", json!("#ff0000"), json!([0, 0, 1]), vec![0.5, 0.0, 0.5]),
        ("turn", json!(0), json!(360), vec![180.0]),
        ("gain", json!(1), json!(100), vec![10.0]),
        ("on", json!(false), json!(true), vec![0.0]),
        ("mode", json!("soft"), json!("off"), vec![0.0]),
        ("camera.position", json!([0, 0, 4]), json!([2, 2, 2]), vec![1.0, 1.0, 3.0]),
        ("light.lamp.intensity", json!(0), json!(5), vec![2.5]),
    ];
    let keys = cases.iter().map(|(name, from, to, _)| (*name, ramp(from.clone(), to.clone(), "linear")));
    let mut store = store_with(&folder, keys.collect());
    for (name, .., halfway) in cases {
        assert_eq!(at(&mut store, name, 1.0), halfway, "{name}");
    }
    // A frame whose time has been rounded down still meets its key.
    assert_eq!(at(&mut store, "mode", 2.0 - 1e-9), [2.0]);
}

#[test]
fn a_curve_moves_point_by_point() {
    let folder = Folder::new();
    let texture = "@group(0) @binding(1) var fade: texture_2d<f32>; // @curve((0, 0), (1, 1))";
    let mut store = folder.parameter_store(&format!("{texture}\n{}", effect_text()));
    set_key(&mut store, "fade", 0.0, json!({ "curve": [[0, 0], [1, 1]] }));
    set_key(&mut store, "fade", 2.0, json!({ "curve": [[0, 1], [0.5, 0]] }));
    store.apply(Edit::SavePreset("x".into())).unwrap();
    store.apply(Edit::LoadPreset(folder.path("presets/a/x.json"))).unwrap();
    assert_eq!(at(&mut store, "fade", 1.0), [0.0, 0.5, 0.75, 0.5]);
}

#[test]
fn a_tweak_wins_over_keys_until_it_is_reset_and_a_new_default_leaves_them_alone() {
    let folder = Folder::new();
    let mut store = store_with(&folder, json!({ "amount": ramp(json!(0), json!(8), "linear") }));
    store.apply(Edit::Set("amount".into(), vec![7.0])).unwrap();
    assert_eq!((at(&mut store, "amount", 1.0), store.is_modified()), (vec![7.0], true));
    store.apply(Edit::Reset("amount".into())).unwrap();
    assert_eq!((at(&mut store, "amount", 1.0), store.is_modified()), (vec![4.0], false));

    store.apply(Edit::Randomise(1)).unwrap();
    store.adopt(load(&folder.write("a.wgsl", effect_text().replace("@default(1)", "@default(2)"))));
    assert_eq!(at(&mut store, "amount", 0.5), [2.0]);
    store.adopt(load(&folder.write("a.wgsl", effect_text().replace("amount: f32", "amount: vec2f"))));
    assert_eq!(at(&mut store, "amount", 1.5), [6.0, 6.0]);
}

#[test]
fn playing_keys_is_told_from_an_edit() {
    let folder = Folder::new();
    let mut store = store_with(&folder, json!({ "amount": ramp(json!(0), json!(8), "linear") }));
    let first = store.values().clone();
    store.seek(1.0);
    assert!(*store.values() != first && store.values().differ_only_by_keys(&first));
    store.apply(Edit::Set("count".into(), vec![7.0])).unwrap();
    assert!(!store.values().differ_only_by_keys(&first));
}

#[test]
fn edits_to_keys_are_undone_and_the_last_key_leaves_its_value() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&effect_text());
    set_key(&mut store, "amount", 0.0, json!(2));
    for dragged in 3..=6 {
        store.apply(store.values().key_edit("amount", 2.0, json!(dragged))).unwrap();
    }
    assert_eq!(at(&mut store, "amount", 1.0), [4.0]);
    store.apply(Edit::Undo).unwrap();
    assert_eq!(value(&store, "amount"), [2.0]);
    store.apply(Edit::Redo).unwrap();
    store.apply(Edit::Keys(vec![("amount".into(), Default::default())])).unwrap();
    assert_eq!((at(&mut store, "amount", 2.0), store.values().is_animated()), (vec![4.0], false));
}

#[test]
fn a_blend_is_the_mix_of_both_presets_at_every_time() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..40 {
        let paths = ["one", "two"].map(|name| {
            let mut times: Vec<u8> = (0..8).collect();
            random.shuffle(&mut times);
            times.truncate(random.usize(0..5));
            let ease = |index: usize| ["linear", "smooth", "in", "out", "step"][index];
            let keys =
                times.iter().map(|&time| (f64::from(time) * 0.75, json!(random.u8(0..=10)), ease(random.usize(..5))));
            let keys = list(&keys.collect::<Vec<_>>());
            folder.write(&format!("presets/a/{name}.json"), preset(json!({ "amount": keys })))
        });
        let mut store = folder.parameter_store(&effect_text());
        let mut over_time = |edit: Edit| {
            store.apply(edit).unwrap();
            (0..130).map(|step| at(&mut store, "amount", f64::from(step) * 0.05)[0]).collect::<Vec<f64>>()
        };
        let [one, two] = paths.clone().map(|path| over_time(Edit::LoadPreset(path)));
        let blend = over_time(Edit::Blend(paths.map(Some), 0.3));
        for ((one, two), blend) in one.iter().zip(two).zip(blend) {
            assert!((one * 0.7 + two * 0.3 - blend).abs() < 0.01, "{blend} is not between {one} and {two}");
        }
    }
}

#[test]
fn a_crossfade_follows_moving_keys_and_leaves_them_playing() {
    let folder = Folder::new();
    let path = folder.write("presets/a/keyed.json", preset(json!({ "amount": ramp(json!(1), json!(9), "linear") })));
    let mut store = folder.parameter_store(&effect_text());
    store.apply(Edit::Recall(Some(path), Duration::from_secs(2))).unwrap();
    let start = Instant::now();
    store.advance(start);
    store.seek(1.0);
    store.advance(start + Duration::from_secs(1));
    assert_eq!(value(&store, "amount"), [3.0]);
    store.advance(start + Duration::from_secs(2));
    assert_eq!(at(&mut store, "amount", 1.5), [7.0]);
}

#[test]
fn a_running_clock_wraps_and_a_paused_one_can_stand_on_the_loops_end() {
    let mut clock = Clock::default();
    clock.set_loop(Some(Loop { start: 1.0, end: 2.0 }));
    let start = Instant::now();
    let tick = |clock: &mut Clock, seconds: f64| {
        let moment = clock.tick(start + Duration::from_secs_f64(seconds), Mouse::default(), None)[0].moment;
        (moment.time, moment.frame)
    };
    assert_eq!(
        [0.0, 0.5, 1.75, 2.25, 5.0].map(|now| tick(&mut clock, now)),
        [(0.0, 0), (0.5, 1), (1.75, 2), (1.25, 3), (1.0, 4)]
    );
    clock.apply(Transport::Step(-30));
    assert_eq!(tick(&mut clock, 6.0).0, 1.5);
    clock.apply(Transport::Seek(2.0));
    assert_eq!(tick(&mut clock, 7.0).0, 2.0);
    clock.apply(Transport::Restart);
    assert_eq!(tick(&mut clock, 8.0), (1.0, 0));

    // Each lap starts on its first frame, however the frame's time is rounded.
    let tenths = Loop { start: 0.0, end: 0.3 };
    assert!((0..3000).all(|frame| (tenths.wrap(f64::from(frame) / 10.0) * 10.0).round() == f64::from(frame % 3)));
}
