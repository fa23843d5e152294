//! The controls of gradients and curves, driven by the pointer.

use egui::{Key, Modifiers, Pos2, Role, vec2};
use egui_kittest::kittest::Queryable;

use super::showing;
use crate::panel::{Panel, click, drag, enter, panel_for, press};
use crate::support::value;

/// Returns the point at these shares of the control's width and height, within the margin that it leaves for handles.
fn point(panel: &Panel, kind: &str, x: f32, y: f32) -> Pos2 {
    let rect = panel.get_by_role_and_label(Role::Slider, &format!("ramp {kind}")).rect();
    let inner = if kind == "gradient" { rect.shrink(6.0) } else { rect.with_min_x(rect.left() + 22.0).shrink(7.0) };
    inner.lerp_inside(vec2(x, y))
}

fn stops<const N: usize>(panel: &Panel) -> Vec<[f64; N]> {
    value(&panel.state().parameter_store, "ramp").as_chunks().0.into()
}

fn drag_between(panel: &mut Panel, kind: &str, from: [f32; 2], to: [f32; 2]) {
    let [from, to] = [from, to].map(|[x, y]| point(panel, kind, x, y));
    drag(panel, from, to - from);
}

fn type_into(panel: &mut Panel, role: Role, label: &str, text: &str) {
    click(panel, role, label);
    enter(panel, text);
}

#[test]
fn a_stop_is_added_moved_past_another_recoloured_and_torn_off() {
    let mut panel = panel_for(&showing("@gradient(#000, (#f00, 0.5), #fff)", 0.5));
    let original = stops::<5>(&panel);
    drag_between(&mut panel, "gradient", [0.51, 0.9], [0.51, 0.9]);
    assert!(!panel.state().parameter_store.can_undo(), "selecting a stop is no edit");

    drag_between(&mut panel, "gradient", [0.2, 0.3], [0.75, 0.3]);
    assert_eq!(stops::<5>(&panel)[1..3], [[1.0, 0.0, 0.0, 1.0, 0.5], [0.4, 0.0, 0.0, 1.0, 0.75]]);
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(stops::<5>(&panel), original, "adding and dragging are one step");
    press(&mut panel, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);

    type_into(&mut panel, Role::TextInput, "ramp stop hex", "00ff3333");
    type_into(&mut panel, Role::SpinButton, "ramp stop intensity value", "4");
    type_into(&mut panel, Role::SpinButton, "ramp stop at", "0.25");
    assert_eq!(stops::<5>(&panel)[1], [0.0, 4.0, 0.8, 0.2, 0.25]);

    drag_between(&mut panel, "gradient", [0.25, 0.9], [0.3, 6.0]);
    assert_eq!(stops::<5>(&panel), original);
    for _ in 0..3 {
        click(&mut panel, Role::Button, "Delete ramp stop");
    }
    drag_between(&mut panel, "gradient", [0.0, 0.9], [0.0, 6.0]);
    assert_eq!(stops::<5>(&panel), original[..1], "the last stop stays");
}

#[test]
fn a_point_keeps_to_the_graph_unless_it_is_typed() {
    let mut panel = panel_for(&showing("@curve @range(-1, 1)", 0.5));
    drag_between(&mut panel, "curve", [0.25, 0.75], [0.5, 0.25]);
    assert_eq!(stops::<2>(&panel), [[0.0, 0.0], [0.5, 0.5], [1.0, 1.0]]);
    drag_between(&mut panel, "curve", [0.5, 0.25], [0.6, 3.0]);
    assert_eq!(stops::<2>(&panel)[1], [0.6, -1.0]);
    type_into(&mut panel, Role::SpinButton, "ramp point y", "3");
    assert_eq!(stops::<2>(&panel)[1], [0.6, 3.0]);

    panel.hover_at(point(&panel, "curve", 0.0, 0.75));
    press(&mut panel, Modifiers::NONE, Key::Delete);
    assert_eq!(stops::<2>(&panel), [[0.6, 3.0], [1.0, 1.0]]);
}
