//! This module holds the window's keys, in one table that also makes the help sheet.

use egui::{Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::theme;
use crate::panel::style::muted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Step(i64),
    Scrub(f64),
    Speed(f64),
    Restart,
    Undo,
    Redo,
    Search,
    Save,
    NextEffect(isize),
    OpenInEditor,
    ShowProblems,
    Screenshot,
    Record,
    Export,
    Mute,
    /// This recalls a preset by its place in the list, where 0 is the defaults.
    Recall(usize),
    Randomise,
    Fullscreen,
    TogglePanel,
    ToggleEditor,
    ToggleInspector,
    Help,
    Dismiss,
    Quit,
}

#[derive(Clone, Copy)]
struct Binding {
    modifiers: Modifiers,
    key: Key,
    action: Action,
}

const fn bind(modifiers: Modifiers, key: Key, action: Action) -> Binding {
    Binding { modifiers, key, action }
}

const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;

const RECALLS: [Binding; 10] = {
    use Key::{Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9};
    let keys = [Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9];
    let mut bindings = [bind(NONE, Num0, Action::Recall(0)); 10];
    let mut number = 0;
    while number < keys.len() {
        bindings[number] = bind(NONE, keys[number], Action::Recall(number));
        number += 1;
    }
    bindings
};

/// Each entry is one line of the help sheet: what the keys do, and the keys.
const KEYS: &[(&str, &[Binding])] = &[
    ("Pause or play", &[bind(NONE, Key::Space, Action::Pause)]),
    ("One frame back or on", &[bind(NONE, Key::Comma, Action::Step(-1)), bind(NONE, Key::Period, Action::Step(1))]),
    (
        "One second back or on",
        &[bind(NONE, Key::ArrowLeft, Action::Scrub(-1.0)), bind(NONE, Key::ArrowRight, Action::Scrub(1.0))],
    ),
    (
        "Half or double speed",
        &[bind(NONE, Key::OpenBracket, Action::Speed(0.5)), bind(NONE, Key::CloseBracket, Action::Speed(2.0))],
    ),
    ("Restart", &[bind(NONE, Key::R, Action::Restart)]),
    ("Fade to the defaults, or to that preset", &RECALLS),
    ("Randomise the values", &[bind(NONE, Key::D, Action::Randomise)]),
    ("Undo", &[bind(COMMAND, Key::Z, Action::Undo)]),
    ("Redo", &[bind(COMMAND.plus(Modifiers::SHIFT), Key::Z, Action::Redo), bind(COMMAND, Key::Y, Action::Redo)]),
    ("Save the preset, or the code", &[bind(COMMAND, Key::S, Action::Save)]),
    ("Search the parameters, or the code", &[bind(COMMAND, Key::F, Action::Search)]),
    ("Edit the code here", &[bind(NONE, Key::C, Action::ToggleEditor)]),
    ("Open the effect, or its first problem, in your editor", &[bind(NONE, Key::E, Action::OpenInEditor)]),
    ("Inspect pixels, passes and buffers", &[bind(NONE, Key::I, Action::ToggleInspector)]),
    (
        "Previous or next effect",
        &[bind(NONE, Key::PageUp, Action::NextEffect(-1)), bind(NONE, Key::PageDown, Action::NextEffect(1))],
    ),
    ("Save a screenshot", &[bind(NONE, Key::S, Action::Screenshot), bind(NONE, Key::F12, Action::Screenshot)]),
    ("Start or stop recording", &[bind(NONE, Key::V, Action::Record)]),
    ("Export a picture or a video", &[bind(NONE, Key::X, Action::Export)]),
    ("Sound off or on", &[bind(NONE, Key::M, Action::Mute)]),
    ("Full screen", &[bind(NONE, Key::F, Action::Fullscreen), bind(NONE, Key::F11, Action::Fullscreen)]),
    ("Hide or show the panel", &[bind(NONE, Key::H, Action::TogglePanel)]),
    ("Hide the problems, or leave full screen", &[bind(NONE, Key::Escape, Action::Dismiss)]),
    ("This sheet", &[bind(NONE, Key::Questionmark, Action::Help), bind(NONE, Key::F1, Action::Help)]),
    ("Quit", &[bind(COMMAND, Key::Q, Action::Quit)]),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    KEYS.iter().flat_map(|(_, bindings)| *bindings)
}

/// Returns the actions of this frame's keys, except for keys that a focused control or an open menu needs.
/// While the shader reads the keyboard, the keys that it could want work only with Alt.
pub fn pressed(ctx: &Context, shader_has_keys: bool) -> Vec<Action> {
    // egui has dropped the focus by the time that the Escape which did it gets here.
    let id = egui::Id::unique("was typing");
    let was_typing = ctx.data(|data| data.get_temp(id)) == Some(true);
    let is_typing = ctx.text_edit_focused();
    ctx.data_mut(|data| data.insert_temp(id, is_typing));
    let has_focus = ctx.memory(|memory| memory.focused().is_some());
    let is_in_menu = egui::Popup::is_any_open(ctx);
    let is_free = |binding: &&Binding| match binding.key {
        _ if matches!(binding.action, Action::Quit | Action::Search | Action::Save) => true,
        Key::Escape => !(is_typing || was_typing || is_in_menu),
        Key::Space | Key::ArrowLeft | Key::ArrowRight => !has_focus,
        _ => !is_typing,
    };
    // egui ignores a Shift that a shortcut does not ask for, so those that do ask come first.
    let with_shift = bindings().filter(|binding| binding.modifiers.shift);
    let without_shift = bindings().filter(|binding| !binding.modifiers.shift);
    let mut actions = Vec::new();
    for binding in with_shift.chain(without_shift).filter(is_free) {
        let modifiers =
            if shader_has_keys && binding.is_wanted_by_shaders() { Modifiers::ALT } else { binding.modifiers };
        let presses = ctx.input_mut(|input| input.count_and_consume_key(modifiers, binding.key));
        actions.extend(std::iter::repeat_n(binding.action, presses));
    }
    actions
}

impl Binding {
    fn is_wanted_by_shaders(&self) -> bool {
        self.modifiers == NONE
            && !matches!(self.key, Key::Escape | Key::F1 | Key::F11 | Key::F12 | Key::PageUp | Key::PageDown)
    }

    fn spell(&self, ctx: &Context) -> String {
        match self.key {
            Key::Comma | Key::Period | Key::OpenBracket | Key::CloseBracket | Key::Questionmark => {
                self.key.symbol_or_name().into()
            }
            key => KeyboardShortcut::new(self.modifiers, key).format(&egui::ModifierNames::NAMES, ctx.os().is_mac()),
        }
    }
}

/// Returns `text`, followed by the key for `action`.
pub fn tooltip(ctx: &Context, text: &str, action: Action) -> String {
    match bindings().find(|binding| binding.action == action) {
        Some(binding) => format!("{text}  ( {} )", binding.spell(ctx)),
        None => text.to_owned(),
    }
}

/// Returns whether the sheet stays open.
pub fn help_sheet(ctx: &Context) -> bool {
    let sheet =
        egui::Modal::new(egui::Id::unique("keys")).frame(theme::card(theme::LINE).inner_margin(20)).show(ctx, |ui| {
            ui.heading("Keys");
            ui.add_space(6.0);
            let height = ctx.content_rect().height() - 120.0;
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                egui::Grid::new("keys").spacing([24.0, 2.0]).show(ui, |ui| {
                    for (meaning, bindings) in KEYS {
                        ui.horizontal(|ui| key_caps(ui, bindings));
                        ui.label(*meaning);
                        ui.end_row();
                    }
                });
            });
            ui.add_space(6.0);
            ui.label(muted("In a scene, drag to orbit, right-drag to pan, and scroll to zoom."));
            ui.label(muted(
                "Hold Alt for those, and for the plain keys, if the effect reads the mouse or the keyboard.",
            ));
        });
    !sheet.should_close()
}

/// A run of more than two keys, such as the digits, is shown by its ends.
fn key_caps(ui: &mut Ui, bindings: &[Binding]) {
    if let [first, _, .., last] = bindings {
        key_cap(ui, first);
        ui.label("to");
        key_cap(ui, last);
    } else {
        for binding in bindings {
            key_cap(ui, binding);
        }
    }
}

fn key_cap(ui: &mut Ui, binding: &Binding) {
    let frame = egui::Frame::new().fill(theme::CONTROL).corner_radius(4).inner_margin(egui::Margin::symmetric(6, 0));
    frame.show(ui, |ui| ui.monospace(binding.spell(ui.ctx())));
}
