//! This module sets keys from outside the lanes: by the diamond in a parameter's row, and by changing a keyed value.

use egui::{Color32, Id, Rect, Role, Sense, Ui, WidgetInfo};

use super::animation::Animation;
use super::diamonds::Diamonds;
use crate::effect::BACKDROP;
use crate::params::Edit;
use crate::params::keys::{self, KeyList};
use crate::ui::command::Command;
use crate::ui::theme;
use crate::ui::view::View;

/// What a click on a diamond would do.
#[derive(Clone, Copy, PartialEq)]
enum KeyState {
    NoKeys,
    BetweenKeys,
    OnKey,
    Overruled,
}

impl KeyState {
    fn of(animation: &Animation, name: &str) -> Self {
        let Some(track) = animation.values.track(name) else { return Self::NoKeys };
        if track.role == keys::Role::Overruled {
            Self::Overruled
        } else if animation.is_paused && track.keys.key_at(animation.key_time(name)).is_some() {
            Self::OnKey
        } else {
            Self::BetweenKeys
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::NoKeys => "Set a key here, to animate this",
            Self::BetweenKeys => "Set a key here. So does changing the value while paused",
            Self::OnKey => "Delete this key",
            Self::Overruled => "Set a key here, with the value that now wins over the keys",
        }
    }
}

/// Shows a diamond in the gutter of each row of the side panel.
pub fn key_buttons(ui: &Ui, view: &View, gutters: &[(String, Rect)], commands: &mut Vec<Command>) {
    let Some(animation) = Animation::of(view) else { return };
    for (name, gutter) in gutters.iter().filter(|(name, _)| name != BACKDROP) {
        show(ui, *gutter, ui.scope_id().with(("key", name)), &animation, name, commands);
    }
}

pub(super) fn show(ui: &Ui, rect: Rect, id: Id, animation: &Animation, name: &str, commands: &mut Vec<Command>) {
    let state = KeyState::of(animation, name);
    // It takes no focus, so that Tab still goes from one value to the next.
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Key {name}")));
    let color = match state {
        _ if response.hovered() => Color32::WHITE,
        KeyState::NoKeys => Color32::from_rgb(0x55, 0x5b, 0x6a),
        KeyState::BetweenKeys | KeyState::OnKey => theme::KEY,
        KeyState::Overruled => theme::CHANGED,
    };
    let mut diamonds = Diamonds::default();
    diamonds.add(rect.center(), 5.0, color);
    if state != KeyState::OnKey {
        diamonds.add(rect.center(), 3.2, theme::PANEL);
    }
    ui.painter().add(diamonds.into_shape());
    if !response.on_hover_text(state.hint()).clicked() {
        return;
    }
    let time = animation.key_time(name);
    match animation.values.track(name).filter(|_| state == KeyState::OnKey) {
        Some(track) => commands.push(Command::Edit(Edit::Keys(vec![(name.to_owned(), track.keys.without(time))]))),
        None => animation.add_key(name, time, commands),
    }
}

/// Gives everything that has keys one at the playhead.
pub fn key_all(view: &View, commands: &mut Vec<Command>) {
    let Some(animation) = Animation::of(view) else { return };
    let time = animation.nearest_frame(animation.time);
    let present = animation.values.at(animation.effect, time);
    let tracks = animation.values.tracks();
    let lists =
        tracks.map(|(name, track)| (name.clone(), track.keys.with(time, present.to_json(animation.effect, name))));
    let lists: Vec<(String, KeyList)> = lists.collect();
    if !lists.is_empty() {
        commands.push(Command::Edit(Edit::Keys(lists)));
        animation.stop_at(time, commands);
    }
}

/// While the clock is paused, a change to a keyed value goes into the key at the playhead. While it runs there is no
/// one time that the user could mean, so the change stays a tweak.
pub fn key_instead_of_setting(view: &View, commands: &mut Vec<Command>) {
    let Some(animation) = Animation::of(view).filter(|animation| animation.is_paused) else { return };
    let mut key_time = None;
    for command in commands.iter_mut() {
        if let Command::Edit(edit) = command
            && let Some((name, value)) = edit.to_key(animation.effect)
            && animation.values.track(name).is_some()
        {
            let time = *key_time.insert(animation.key_time(name));
            *edit = animation.values.key_edit(name, time, value);
        }
    }
    if let Some(time) = key_time {
        animation.stop_at(time, commands);
    }
}
