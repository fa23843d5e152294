//! Keys are set from their rows, and moved, eased and deleted on the timeline.

use egui::{Key, Modifiers, Pos2, Role, pos2, vec2};
use egui_kittest::kittest::Queryable;
use shaderlive::internals::params::Loop;
use shaderlive::internals::params::keys::Ease;

use super::{Panel, click, drag, drag_control, enter, panel_for, press, shown};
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
    assert!(place(&panel, "Ruler", 2.0).x - place(&panel, "Ruler", 0.0).x > 400.0);
    click_at(&mut panel, "Ruler", 1.0);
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
