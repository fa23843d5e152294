//! This module holds the window's keys, in the tables that also make the help sheet.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::theme;
use crate::panel::style::muted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pause,
    Step(i64),
    Scrub(f64),
    Speed(f64),
    Restart,
    KeyAll,
    ToggleTimeline,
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
    ToggleProjector,
    ProjectorFullscreen,
    ToggleWipe,
    TogglePanel,
    ToggleEditor,
    ToggleInspector,
    Help,
    Dismiss,
    Quit,
}

/// These keys work in the editor.
#[derive(Clone, Copy, PartialEq)]
pub enum EditorAction {
    Pane(PaneAction),
    Lines(LineEdit),
    Complete,
}

/// These keys work wherever in the editor the focus is.
#[derive(Clone, Copy, PartialEq)]
pub enum PaneAction {
    Replace,
    GoToLine,
    GoToDefinition,
    GoBack,
    ToggleWrapping,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineEdit {
    Indent,
    Unindent,
    ToggleComment,
    MoveUp,
    MoveDown,
    CopyUp,
    CopyDown,
    Delete,
}

#[derive(Clone, Copy)]
struct Binding<A = Action> {
    modifiers: Modifiers,
    key: Key,
    action: A,
}

/// Each entry is one line of the help sheet: what the keys do, and the keys.
type KeyTable<A> = &'static [(&'static str, &'static [Binding<A>])];

const fn bind<A>(modifiers: Modifiers, key: Key, action: A) -> Binding<A> {
    Binding { modifiers, key, action }
}

const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
/// This is Ctrl on macOS too, where the system keeps Cmd+H and Cmd+Space for itself.
const CTRL: Modifiers = Modifiers::CTRL;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;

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

const KEYS: KeyTable<Action> = &[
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
    ("Hide or show the timeline", &[bind(NONE, Key::T, Action::ToggleTimeline)]),
    ("Set a key here in every lane", &[bind(NONE, Key::K, Action::KeyAll)]),
    ("Fade to the defaults, or to that preset", &RECALLS),
    ("Randomise the values", &[bind(NONE, Key::D, Action::Randomise)]),
    ("Undo", &[bind(COMMAND, Key::Z, Action::Undo)]),
    ("Redo", &[bind(COMMAND.plus(SHIFT), Key::Z, Action::Redo), bind(COMMAND, Key::Y, Action::Redo)]),
    ("Save the preset, or the code", &[bind(COMMAND, Key::S, Action::Save)]),
    ("Search the parameters, or the code", &[bind(COMMAND, Key::F, Action::Search)]),
    ("Edit the code here", &[bind(NONE, Key::C, Action::ToggleEditor)]),
    ("Open the effect, or its first problem, in your editor", &[bind(NONE, Key::E, Action::OpenInEditor)]),
    ("Inspect pixels, passes and buffers", &[bind(NONE, Key::I, Action::ToggleInspector)]),
    ("Compare with the backdrop, a preset or the last code", &[bind(NONE, Key::W, Action::ToggleWipe)]),
    (
        "Previous or next effect",
        &[bind(NONE, Key::PageUp, Action::NextEffect(-1)), bind(NONE, Key::PageDown, Action::NextEffect(1))],
    ),
    ("Save a screenshot", &[bind(NONE, Key::S, Action::Screenshot), bind(NONE, Key::F12, Action::Screenshot)]),
    ("Start or stop recording", &[bind(NONE, Key::V, Action::Record)]),
    ("Export a picture or a video", &[bind(NONE, Key::X, Action::Export)]),
    ("Sound off or on", &[bind(NONE, Key::M, Action::Mute)]),
    ("Full screen", &[bind(NONE, Key::F, Action::Fullscreen), bind(NONE, Key::F11, Action::Fullscreen)]),
    (
        "Projector window, or that in full screen",
        &[bind(NONE, Key::P, Action::ToggleProjector), bind(SHIFT, Key::P, Action::ProjectorFullscreen)],
    ),
    ("Hide or show the panel", &[bind(NONE, Key::H, Action::TogglePanel)]),
    ("Hide the problems, or leave full screen", &[bind(NONE, Key::Escape, Action::Dismiss)]),
    ("This sheet", &[bind(NONE, Key::Questionmark, Action::Help), bind(NONE, Key::F1, Action::Help)]),
    ("Quit", &[bind(COMMAND, Key::Q, Action::Quit)]),
];

/// These are VS Code's keys.
const EDITOR_KEYS: KeyTable<EditorAction> = {
    use EditorAction::{Complete, Lines, Pane};
    // On macOS, Option and an arrow move by a word.
    const BACK: (Modifiers, Key) = if cfg!(target_os = "macos") { (CTRL, Key::Minus) } else { (ALT, Key::ArrowLeft) };
    &[
        ("Complete the word", &[bind(CTRL, Key::Space, Complete)]),
        ("Go to the definition. So does a click with Ctrl", &[bind(NONE, Key::F12, Pane(PaneAction::GoToDefinition))]),
        ("Go back from there", &[bind(BACK.0, BACK.1, Pane(PaneAction::GoBack))]),
        ("Replace", &[bind(CTRL, Key::H, Pane(PaneAction::Replace))]),
        ("Go to a line", &[bind(CTRL, Key::G, Pane(PaneAction::GoToLine))]),
        (
            "Move lines",
            &[bind(ALT, Key::ArrowUp, Lines(LineEdit::MoveUp)), bind(ALT, Key::ArrowDown, Lines(LineEdit::MoveDown))],
        ),
        ("Copy lines up", &[bind(SHIFT.plus(ALT), Key::ArrowUp, Lines(LineEdit::CopyUp))]),
        ("Copy lines down", &[bind(SHIFT.plus(ALT), Key::ArrowDown, Lines(LineEdit::CopyDown))]),
        ("Delete lines", &[bind(COMMAND.plus(SHIFT), Key::K, Lines(LineEdit::Delete))]),
        (
            "Indent more or less",
            &[bind(NONE, Key::Tab, Lines(LineEdit::Indent)), bind(SHIFT, Key::Tab, Lines(LineEdit::Unindent))],
        ),
        ("Comment lines out or in", &[bind(COMMAND, Key::Slash, Lines(LineEdit::ToggleComment))]),
        ("Wrap long lines", &[bind(ALT, Key::Z, Pane(PaneAction::ToggleWrapping))]),
    ]
};

fn bindings<A>(table: KeyTable<A>) -> impl Iterator<Item = &'static Binding<A>> {
    table.iter().flat_map(|(_, bindings)| *bindings)
}

/// Returns what the press of a key does in the editor.
pub fn editor_action(event: &Event) -> Option<EditorAction> {
    let &Event::Key { key, pressed: true, mut modifiers, .. } = event else { return None };
    match key {
        // Many keyboard layouts need Shift for a slash.
        Key::Slash => modifiers.shift = false,
        // VS Code for Linux copies lines with Ctrl held too, since desktops there take Shift+Alt for themselves.
        Key::ArrowUp | Key::ArrowDown if modifiers.shift && modifiers.alt => modifiers = SHIFT.plus(ALT),
        _ => {}
    }
    let found = bindings(EDITOR_KEYS).find(|binding| binding.key == key && modifiers.matches_exact(binding.modifiers));
    found.map(|binding| binding.action)
}

/// Removes the keys for the editor's pane from this frame's input, and returns their actions.
pub fn take_pane_actions(ctx: &Context) -> Vec<PaneAction> {
    let mut actions = Vec::new();
    let mut follows_alt_key = false;
    ctx.input_mut(|input| {
        input.events.retain(|event| {
            // A letter that is pressed with Alt also arrives as text.
            let is_echo = std::mem::take(&mut follows_alt_key) && matches!(event, Event::Text(_));
            let Some(EditorAction::Pane(action)) = editor_action(event) else { return !is_echo };
            follows_alt_key = action == PaneAction::ToggleWrapping;
            actions.push(action);
            false
        })
    });
    actions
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
        Key::F1 => true,
        Key::Escape => !(is_typing || was_typing || is_in_menu),
        Key::Space | Key::ArrowLeft | Key::ArrowRight => !has_focus,
        _ => !is_typing,
    };
    // egui ignores a Shift that a shortcut does not ask for, so those that do ask come first.
    let with_shift = bindings(KEYS).filter(|binding| binding.modifiers.shift);
    let without_shift = bindings(KEYS).filter(|binding| !binding.modifiers.shift);
    let mut actions = Vec::new();
    for binding in with_shift.chain(without_shift).filter(is_free) {
        let needs_alt = shader_has_keys && binding.is_wanted_by_shaders();
        let modifiers = if needs_alt { binding.modifiers.plus(ALT) } else { binding.modifiers };
        let presses = ctx.input_mut(|input| input.count_and_consume_key(modifiers, binding.key));
        actions.extend(std::iter::repeat_n(binding.action, presses));
    }
    actions
}

impl<A> Binding<A> {
    fn is_wanted_by_shaders(&self) -> bool {
        (self.modifiers == NONE || self.modifiers == SHIFT)
            && !matches!(self.key, Key::Escape | Key::F1 | Key::F11 | Key::F12 | Key::PageUp | Key::PageDown)
    }

    fn spell(&self, ctx: &Context) -> String {
        let shortcut = KeyboardShortcut::new(self.modifiers, self.key);
        let spelled = shortcut.format(&egui::ModifierNames::NAMES, ctx.os().is_mac());
        match self.key {
            Key::Comma | Key::Period | Key::OpenBracket | Key::CloseBracket | Key::Questionmark | Key::Slash => {
                spelled.replace(self.key.name(), self.key.symbol_or_name())
            }
            _ => spelled,
        }
    }
}

/// Returns `text`, followed by the key for `action`.
pub fn tooltip(ctx: &Context, text: &str, action: Action) -> String {
    with_key(ctx, text, KEYS, action)
}

/// Returns `text`, followed by the editor's key for `action`.
pub fn editor_tooltip(ctx: &Context, text: &str, action: EditorAction) -> String {
    with_key(ctx, text, EDITOR_KEYS, action)
}

fn with_key<A: PartialEq>(ctx: &Context, text: &str, table: KeyTable<A>, action: A) -> String {
    match bindings(table).find(|binding| binding.action == action) {
        Some(binding) => format!("{text}  ( {} )", binding.spell(ctx)),
        None => text.to_owned(),
    }
}

/// Returns whether the sheet stays open. While the editor is open, its keys come first.
pub fn help_sheet(ctx: &Context, editor_is_open: bool) -> bool {
    let sheet =
        egui::Modal::new(egui::Id::unique("keys")).frame(theme::card(theme::LINE).inner_margin(20)).show(ctx, |ui| {
            let height = ctx.content_rect().height() - 120.0;
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                egui::Grid::new("keys").spacing([24.0, 2.0]).show(ui, |ui| {
                    if editor_is_open {
                        key_rows(ui, "Keys in the editor", EDITOR_KEYS);
                        ui.end_row();
                    }
                    key_rows(ui, "Keys", KEYS);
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

fn key_rows<A>(ui: &mut Ui, heading: &str, table: KeyTable<A>) {
    ui.heading(heading);
    ui.end_row();
    for (meaning, bindings) in table {
        ui.horizontal(|ui| key_caps(ui, bindings));
        ui.label(*meaning);
        ui.end_row();
    }
}

/// A run of more than two keys, such as the digits, is shown by its ends.
fn key_caps<A>(ui: &mut Ui, bindings: &[Binding<A>]) {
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

fn key_cap<A>(ui: &mut Ui, binding: &Binding<A>) {
    let frame = egui::Frame::new().fill(theme::CONTROL).corner_radius(4).inner_margin(egui::Margin::symmetric(6, 0));
    frame.show(ui, |ui| ui.monospace(binding.spell(ui.ctx())));
}
