//! The keys, in one table that also makes the help sheet.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::theme;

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
    SavePreset,
    NextEffect(isize),
    OpenInEditor,
    ShowProblems,
    Screenshot,
    Record,
    Export,
    Mute,
    /// By its place among the presets; 0 is the defaults.
    Recall(usize),
    Randomise,
    Fullscreen,
    TogglePanel,
    Code,
    Inspect,
    Help,
    Dismiss,
    Quit,
}

type Binding = (Modifiers, Key, Action);
const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;

const RECALLS: [Binding; 10] = {
    use Key::{Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9};
    let keys = [Num0, Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9];
    let (mut bindings, mut number) = ([(NONE, Num0, Action::Recall(0)); 10], 0);
    while number < keys.len() {
        bindings[number] = (NONE, keys[number], Action::Recall(number));
        number += 1;
    }
    bindings
};

const KEYS: &[(&str, &[Binding])] = &[
    ("Pause or play", &[(NONE, Key::Space, Action::Pause)]),
    ("One frame back or on", &[(NONE, Key::Comma, Action::Step(-1)), (NONE, Key::Period, Action::Step(1))]),
    (
        "One second back or on",
        &[(NONE, Key::ArrowLeft, Action::Scrub(-1.0)), (NONE, Key::ArrowRight, Action::Scrub(1.0))],
    ),
    (
        "Half or double speed",
        &[(NONE, Key::OpenBracket, Action::Speed(0.5)), (NONE, Key::CloseBracket, Action::Speed(2.0))],
    ),
    ("Restart", &[(NONE, Key::R, Action::Restart)]),
    ("Fade to the defaults, or to that preset", &RECALLS),
    ("Randomise the values", &[(NONE, Key::D, Action::Randomise)]),
    ("Undo", &[(COMMAND, Key::Z, Action::Undo)]),
    ("Redo", &[(COMMAND.plus(Modifiers::SHIFT), Key::Z, Action::Redo), (COMMAND, Key::Y, Action::Redo)]),
    ("Save the preset, or the code", &[(COMMAND, Key::S, Action::SavePreset)]),
    ("Search the parameters, or the code", &[(COMMAND, Key::F, Action::Search)]),
    ("Edit the code here", &[(NONE, Key::C, Action::Code)]),
    ("Open the effect, or its first problem, in your editor", &[(NONE, Key::E, Action::OpenInEditor)]),
    ("Inspect pixels, passes and buffers", &[(NONE, Key::I, Action::Inspect)]),
    (
        "Previous or next effect",
        &[(NONE, Key::PageUp, Action::NextEffect(-1)), (NONE, Key::PageDown, Action::NextEffect(1))],
    ),
    ("Save a screenshot", &[(NONE, Key::S, Action::Screenshot), (NONE, Key::F12, Action::Screenshot)]),
    ("Start or stop recording", &[(NONE, Key::V, Action::Record)]),
    ("Export a picture or a video", &[(NONE, Key::X, Action::Export)]),
    ("Sound off or on", &[(NONE, Key::M, Action::Mute)]),
    ("Full screen", &[(NONE, Key::F, Action::Fullscreen), (NONE, Key::F11, Action::Fullscreen)]),
    ("Hide or show the panel", &[(NONE, Key::H, Action::TogglePanel)]),
    ("Hide the problems, or leave full screen", &[(NONE, Key::Escape, Action::Dismiss)]),
    ("This sheet", &[(NONE, Key::Questionmark, Action::Help), (NONE, Key::F1, Action::Help)]),
    ("Quit", &[(COMMAND, Key::Q, Action::Quit)]),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    KEYS.iter().flat_map(|(_, bindings)| *bindings)
}

/// The actions of this frame's keys, less those that a focused control or an open menu needs.
/// While the shader reads the keyboard, the keys that it could want take Alt.
pub fn pressed(ctx: &Context, shader_has_keys: bool) -> Vec<Action> {
    // egui has dropped the focus by the time that the Escape which did it gets here.
    let id = egui::Id::unique("was typing");
    let was_typing = ctx.data(|data| data.get_temp(id)) == Some(true);
    let typing = ctx.text_edit_focused();
    ctx.data_mut(|data| data.insert_temp(id, typing));
    let (focused, in_menu) = (ctx.memory(|memory| memory.focused().is_some()), egui::Popup::is_any_open(ctx));
    let is_free = |&&(_, key, action): &&Binding| match key {
        _ if matches!(action, Action::Quit | Action::Search | Action::SavePreset) => true,
        Key::Escape => !(typing || was_typing || in_menu),
        Key::Space | Key::ArrowLeft | Key::ArrowRight => !focused,
        _ => !typing,
    };
    let presses = |&(modifiers, key, action): &Binding| {
        let is_taken = shader_has_keys
            && modifiers == NONE
            && !matches!(key, Key::Escape | Key::F1 | Key::F11 | Key::F12 | Key::PageUp | Key::PageDown);
        let modifiers = if is_taken { Modifiers::ALT } else { modifiers };
        std::iter::repeat_n(action, ctx.input_mut(|input| input.count_and_consume_key(modifiers, key)))
    };
    // egui ignores a Shift that a shortcut does not ask for, so those that do ask come first.
    let with_shift = |shift: bool| bindings().filter(move |binding| binding.0.shift == shift);
    with_shift(true).chain(with_shift(false)).filter(is_free).flat_map(presses).collect()
}

fn spell(ctx: &Context, &(modifiers, key, _): &Binding) -> String {
    match key {
        Key::Comma | Key::Period | Key::OpenBracket | Key::CloseBracket | Key::Questionmark => {
            key.symbol_or_name().into()
        }
        _ => KeyboardShortcut::new(modifiers, key).format(&egui::ModifierNames::NAMES, ctx.os().is_mac()),
    }
}

/// `name`, with the key that does the same.
pub fn tooltip(ctx: &Context, name: &str, action: Action) -> String {
    bindings()
        .find(|binding| binding.2 == action)
        .map_or_else(|| name.to_owned(), |binding| format!("{name}  ( {} )", spell(ctx, binding)))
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
                        ui.horizontal(|ui| {
                            for (index, binding) in bindings.iter().enumerate() {
                                if index > 0 && index + 1 < bindings.len() {
                                    if index == 1 {
                                        ui.label("to");
                                    }
                                    continue;
                                }
                                let cap = egui::Frame::new()
                                    .fill(theme::CONTROL)
                                    .corner_radius(4)
                                    .inner_margin(egui::Margin::symmetric(6, 0));
                                cap.show(ui, |ui| ui.monospace(spell(ctx, binding)));
                            }
                        });
                        ui.label(*meaning);
                        ui.end_row();
                    }
                });
            });
            ui.add_space(6.0);
            ui.label(theme::muted("In a scene, drag to orbit, right-drag to pan, and scroll to zoom."));
            ui.label(theme::muted(
                "Hold Alt for those, and for the plain keys, if the effect reads the mouse or the keyboard.",
            ));
        });
    !sheet.should_close()
}
