//! Keys are set from their rows, and moved, eased and deleted on the timeline.

use egui::{Key, Modifiers, Pos2, Role, pos2, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::json;
use shaderlive::internals::params::keys::Ease;
use shaderlive::internals::params::{Edit, Loop};

use super::{Panel, click, drag, drag_control, enter, panel_for, press, shown};
use crate::keys::{preset, ramp};
use crate::support::shader;

fn looping_panel() -> Panel {
    panel_for(&format!("//! @loop(2)\n{}", shader("speed: f32, // @range(0, 4) @default(1)", "uv, 0")))
}

/// Returns where `time` lies in the ruler or in the first lane.
fn place(panel: &Panel, part: &str, time: f32) -> Pos2 {
    let [start, end] =
        ["start", "end"].map(|end| panel.get_by_label(&format!("Drag the loop's {end}")).rect().center());
    pos2(egui::lerp(start.x..=end.x, time / 2.0), panel.get_by_label(part).rect().top() + 18.0)
}

fn click_at(panel: &mut Panel, part: &str, time: f32) {
    let at = place(panel, part, time);
    panel.hover_at(at);
    panel.drag_at(at);
    panel.drop_at(at);
    panel.run();
}

/// Both happen within one frame, as they do under a heavy shader.
fn quick_click_at(panel: &mut Panel, part: &str, time: f32) {
    let pos = place(panel, part, time);
    panel.hover_at(pos);
    panel.run();
    for pressed in [true, false] {
        let button = egui::PointerButton::Primary;
        panel.input_mut().events.push(egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }
    panel.run();
}

fn drag_key(panel: &mut Panel, from: f32, to: f32) {
    let [from, to] = [from, to].map(|time| place(panel, "Lanes", time));
    drag(panel, from, to - from);
}

fn keys(panel: &Panel) -> Vec<(f64, f64, Ease)> {
    let track = panel.state().parameter_store.values().track("speed");
    let keys = track.iter().flat_map(|track| track.keys.iter().zip(&track.components));
    keys.map(|(key, value)| (key.time, value[0], key.ease)).collect()
}

fn times(panel: &Panel) -> Vec<f64> {
    keys(panel).into_iter().map(|(time, ..)| time).collect()
}

/// Sets the keys 1 at 0 s and 4 at 2 s, as an artist would.
fn keyed_panel() -> Panel {
    let mut panel = looping_panel();
    click(&mut panel, Role::Button, "Key speed");
    click_at(&mut panel, "Ruler", 2.0);
    drag_control(&mut panel, "speed", vec2(300.0, 0.0));
    panel
}

#[test]
fn a_keyed_slider_sets_a_key_while_paused_and_overrules_the_keys_while_playing() {
    let mut panel = keyed_panel();
    assert_eq!(keys(&panel), [(0.0, 1.0, Ease::Linear), (2.0, 4.0, Ease::Linear)]);
    assert!(place(&panel, "Ruler", 2.0).x - place(&panel, "Ruler", 0.0).x > 350.0);
    quick_click_at(&mut panel, "Ruler", 1.0);
    assert_eq!(shown(&panel, "speed"), [2.5]);

    click(&mut panel, Role::Button, "Play");
    drag_control(&mut panel, "speed", vec2(-300.0, 0.0));
    assert_eq!((shown(&panel, "speed"), times(&panel)), (vec![0.0], vec![0.0, 2.0]));
    click(&mut panel, Role::Button, "Play the keys of speed");
    assert_eq!(shown(&panel, "speed"), [2.5]);
}

#[test]
fn keys_are_moved_eased_copied_and_deleted_and_each_of_those_is_one_undo_step() {
    let mut panel = keyed_panel();
    click_at(&mut panel, "Ruler", 1.0);
    press(&mut panel, Modifiers::NONE, Key::K);
    // The drag passes over the middle key.
    drag_key(&mut panel, 2.0, 2.0 / 3.0);
    assert_eq!(times(&panel), [0.0, 0.666667, 1.0]);
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(times(&panel), [0.0, 1.0, 2.0]);

    click_at(&mut panel, "Lanes", 0.0);
    click(&mut panel, Role::Button, "Smooth");
    click_at(&mut panel, "Ruler", 2.0);
    click(&mut panel, Role::Button, "Copy to playhead");
    assert_eq!(keys(&panel), [(0.0, 1.0, Ease::Smooth), (1.0, 2.5, Ease::Linear), (2.0, 1.0, Ease::Smooth)]);
    click(&mut panel, Role::SpinButton, "Key time");
    enter(&mut panel, "1.5");
    assert_eq!(times(&panel), [0.0, 1.0, 1.5]);

    drag_key(&mut panel, 0.5, 1.8);
    press(&mut panel, Modifiers::NONE, Key::Delete);
    assert_eq!(times(&panel), [0.0]);
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(times(&panel), [0.0, 1.0, 1.5]);
}

#[test]
fn the_loop_is_dragged_turned_off_and_comes_back() {
    let mut panel = looping_panel();
    let looping = |panel: &Panel| {
        let store = &panel.state().parameter_store;
        Loop::of(store.effect().unwrap(), store.values())
    };
    let start = panel.get_by_label("Drag the loop's start").rect().center();
    let by = vec2(place(&panel, "Ruler", 0.5).x - start.x, 0.0);
    drag(&mut panel, start, by);
    click(&mut panel, Role::Button, "Loop");
    assert_eq!(looping(&panel), None);
    click(&mut panel, Role::Button, "Loop");
    assert_eq!(looping(&panel), Some(Loop { start: 0.5, end: 2.0 }));
}

#[test]
fn no_control_takes_a_value_between_keys_for_a_change_of_the_users() {
    let members = "level: f32, // @range(0, 1) @step(0.25)\ngain: f32, // @range(1, 9) @log\nturn: f32, // @angle
glow: vec3f, // @color(hdr)\nspot: vec2f, // @pad\nsun: vec3f, // @direction";
    let texture = "@group(0) @binding(1) var heat: texture_2d<f32>; // @gradient(#000000, #ffffff)";
    let mut panel = panel_for(&format!("//! @loop(2)\n{texture}\n{}", shader(members, "uv, 0")));
    let gradient = |stops| json!({ "gradient": stops });
    let ends = [
        ("level", json!(0), json!(1)),
        ("gain", json!(1), json!(7)),
        ("turn", json!(0), json!(1000)),
        ("glow", json!([0.1, 0, 0]), json!([1, 7, 3])),
        ("spot", json!([0, 0]), json!([1, -3])),
        ("sun", json!([0, 1, 0]), json!([1, 0, 0])),
        ("heat", gradient(json!([[0, 0, 0, 1, 0]])), gradient(json!([[1, 0, 0, 1, 0.1], [0, 1, 1, 1, 1]]))),
    ];
    let keys = ends.into_iter().map(|(name, from, to)| (name, ramp(from, to, "smooth"))).collect();
    let path = panel.state().folder.write("presets/a/all.json", preset(keys));
    panel.state_mut().parameter_store.apply(Edit::LoadPreset(path)).unwrap();
    panel.run();
    click_at(&mut panel, "Ruler", 0.7);
    assert!(shown(&panel, "level")[0] > 0.25 && !panel.state().parameter_store.is_modified());
}

#[test]
fn a_lanes_arrows_go_from_key_to_key() {
    let mut panel = keyed_panel();
    let lanes = panel.get_by_label("Lanes").rect();
    panel.hover_at(lanes.left_center() - vec2(100.0, 0.0));
    panel.run();
    click(&mut panel, Role::Button, "Previous key of speed");
    assert_eq!(shown(&panel, "speed"), [1.0]);
    click(&mut panel, Role::Button, "Next key of speed");
    assert_eq!(shown(&panel, "speed"), [4.0]);
}
