//! This module shows the line above the ruler: the loop's range, and what can be done with the selected keys.

use egui::{Button, Label, Response, Ui, vec2};

use super::animation::{Animation, set_loop};
use super::selection::{KeyMove, KeySelection};
use crate::panel::number;
use crate::panel::style::{muted, named};
use crate::params::Loop;
use crate::params::keys::{Ease, LATEST_TIME, Motion};
use crate::ui::command::Command;
use crate::ui::theme::ROW;

/// A new loop is this long, unless the effect or its keys give a length.
const USUAL_LOOP_SECONDS: f64 = 4.0;

#[derive(Default)]
pub struct Tools {
    /// The loop was this before it was turned off.
    last_loop: Option<Loop>,
    /// The time's field is being dragged.
    moving: Option<KeyMove>,
}

impl Tools {
    pub fn loop_range(&mut self, ui: &mut Ui, animation: &Animation, commands: &mut Vec<Command>) {
        let toggle = ui.add(Button::new("Loop").selected(animation.looping.is_some()));
        if toggle.on_hover_text("Repeat a range of time, here and in exports").clicked() {
            self.toggle_loop(animation, commands);
        }
        let Some(mut looping) = animation.looping else { return };
        let latest_start = (looping.end - animation.frame_seconds).max(0.0);
        let start = seconds_field(ui, "Loop start", &mut looping.start, 0.0..=latest_start);
        ui.label(muted("to"));
        let end =
            seconds_field(ui, "Loop end", &mut looping.end, looping.start + animation.frame_seconds..=LATEST_TIME);
        if start.changed() || end.changed() {
            set_loop(looping, commands);
        }
    }

    fn toggle_loop(&mut self, animation: &Animation, commands: &mut Vec<Command>) {
        if animation.looping.is_some() {
            self.last_loop = animation.looping;
            return set_loop(Loop { start: 0.0, end: 0.0 }, commands);
        }
        let keyed = animation.last_key_time().filter(|&time| time > 0.0);
        let end = animation.effect.scene.loop_seconds.or(keyed).unwrap_or(USUAL_LOOP_SECONDS);
        set_loop(self.last_loop.unwrap_or(Loop { start: 0.0, end }), commands);
    }

    pub fn selected_keys(
        &mut self,
        ui: &mut Ui,
        selection: &mut KeySelection,
        animation: &Animation,
        commands: &mut Vec<Command>,
    ) {
        let Some(first) = selection.first_time(animation.values) else {
            ui.add(Label::new(muted(hint(animation))).extend());
            return;
        };
        ui.label(muted(match selection.keys(animation.values).count() {
            1 => "Key at".to_owned(),
            count => format!("{count} keys from"),
        }));
        let mut time = first;
        let field = seconds_field(ui, "Key time", &mut time, 0.0..=LATEST_TIME);
        if field.changed() {
            let moving = self.moving.get_or_insert_with(|| KeyMove::new(animation.values, selection, first));
            commands.extend(moving.to(time, selection).map(Command::Edit));
        }
        self.moving.take_if(|_| !field.dragged());
        key_actions(ui, selection, animation, commands);
    }
}

fn hint(animation: &Animation) -> &'static str {
    if animation.values.tracks().next().is_none() {
        "Click the diamond beside a parameter to animate it."
    } else if animation.is_paused {
        "Change a keyed value to set a key at the playhead. Click a key to ease it."
    } else {
        "Click the ruler or a key to pause, and then change a value to set a key."
    }
}

/// Shows the buttons that ease, copy and delete the selected keys.
pub fn key_actions(ui: &mut Ui, selection: &mut KeySelection, animation: &Animation, commands: &mut Vec<Command>) {
    let values = animation.values;
    let eased = selection.keys(values).filter(|(track, _)| track.motion == Motion::Eased);
    let eases: Vec<Ease> = eased.map(|(_, key)| key.ease).collect();
    for ease in Ease::ALL {
        let (title, hint) = match ease {
            Ease::Linear => ("Linear", "Go to the next key at an even pace"),
            Ease::Smooth => ("Smooth", "Start slowly, and arrive slowly at the next key"),
            Ease::In => ("In", "Start slowly, and speed up towards the next key"),
            Ease::Out => ("Out", "Start quickly, and slow down towards the next key"),
            Ease::Step => ("Step", "Hold the value until the next key"),
        };
        let is_chosen = if eases.is_empty() { ease == Ease::Step } else { eases.iter().all(|&own| own == ease) };
        let button = ui.add_enabled(!eases.is_empty(), Button::selectable(is_chosen, title));
        if button.on_hover_text(hint).on_disabled_hover_text("This has no values in between, so it steps").clicked() {
            commands.push(Command::Edit(selection.eased(values, ease)));
        }
    }
    ui.separator();
    if ui.button("Copy to playhead").on_hover_text("A copy of the first key at the loop's end closes it").clicked() {
        let (edit, copies) = selection.copied(values, animation.nearest_frame(animation.time));
        commands.push(Command::Edit(edit));
        *selection = copies;
    }
    if ui.button("Delete").on_hover_text("Delete the selected keys (Delete)").clicked() {
        commands.push(Command::Edit(selection.deleted(values)));
    }
}

fn seconds_field(ui: &mut Ui, name: &str, seconds: &mut f64, range: std::ops::RangeInclusive<f64>) -> Response {
    let field = number::drag(ui.ctx(), seconds).speed(0.01).min_decimals(2).max_decimals(3).suffix(" s");
    let field = field.range(range).clamp_existing_to_range(false).update_while_editing(false);
    named(ui.add_sized(vec2(62.0, ROW), field), name).on_hover_text(name)
}
