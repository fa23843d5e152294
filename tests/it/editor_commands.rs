//! The editor's commands for replacing, going to a line, changing whole lines and wrapping.

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;

use crate::editing::{editor, find, text, type_in};
use crate::panel::{Panel, click, press};
use crate::support::plain;

const NONE: Modifiers = Modifiers::NONE;
const ALT: Modifiers = Modifiers::ALT;
const SHIFT: Modifiers = Modifiers::SHIFT;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// Opens the editor on any text, with the caret at its start.
pub fn editor_with(text: &str) -> Panel {
    let mut panel = editor(&plain("uv, 0"));
    let document = &mut panel.state_mut().interface.editor.documents[0];
    document.replace(0..document.text().len(), text, false);
    press(&mut panel, COMMAND, Key::Home);
    panel
}

pub fn go_to(panel: &mut Panel, place: &str) {
    press(panel, Modifiers::CTRL, Key::G);
    type_in(panel, place);
    press(panel, NONE, Key::Enter);
}

#[test]
fn one_match_is_replaced_at_a_time_or_all_in_one_undo_step() {
    let mut panel = editor_with("p + pow(p, P);\r\np");
    press(&mut panel, Modifiers::CTRL, Key::H);
    type_in(&mut panel, "p");
    click(&mut panel, Role::Button, "Match whole words");
    click(&mut panel, Role::Button, "Match case");
    panel.get_by_label("1 of 3");
    press(&mut panel, NONE, Key::Tab);
    type_in(&mut panel, "p.xy");
    press(&mut panel, NONE, Key::Enter);
    assert_eq!(text(&panel), "p.xy + pow(p, P);\r\np");
    click(&mut panel, Role::Button, "Replace");
    assert_eq!(text(&panel), "p.xy + pow(p.xy, P);\r\np");

    press(&mut panel, COMMAND | ALT, Key::Enter);
    assert_eq!(text(&panel), "p.xy.xy + pow(p.xy.xy, P);\r\np.xy");
    panel.get_by_label("3 replaced");
    press(&mut panel, COMMAND, Key::Z);
    assert_eq!(text(&panel), "p.xy + pow(p.xy, P);\r\np");
}

#[test]
fn replace_all_starts_from_the_selection_misses_nothing_and_refuses_a_file_too_large_to_open() {
    let original = "ab\n".repeat(20_000);
    let mut panel = editor_with(&original);
    press(&mut panel, SHIFT, Key::ArrowRight);
    press(&mut panel, Modifiers::CTRL, Key::H);
    press(&mut panel, NONE, Key::Tab);
    type_in(&mut panel, &"x".repeat(1000));
    click(&mut panel, Role::Button, "Replace all");
    panel.get_by_label("That would make the file larger than 16 MB");
    assert!(text(&panel) == original);

    click(&mut panel, Role::TextInput, "Replace with");
    press(&mut panel, COMMAND, Key::A);
    type_in(&mut panel, "é");
    click(&mut panel, Role::Button, "Replace all");
    assert!(text(&panel) == "éb\n".repeat(20_000));
}

#[test]
fn going_to_a_line_moves_the_caret_and_anything_else_is_explained() {
    let mut panel = editor_with("one\ntwo\nthree");
    go_to(&mut panel, "2:3");
    type_in(&mut panel, "|");
    go_to(&mut panel, "two");
    panel.get_by_label_contains("Type a line");
    press(&mut panel, NONE, Key::Escape);
    type_in(&mut panel, "|");
    assert_eq!(text(&panel), "one\ntw||o\nthree");
}

#[test]
fn lines_are_moved_copied_and_deleted_with_the_caret_and_their_line_ends() {
    for (modifiers, key, line, expected) in [
        (ALT, Key::ArrowUp, 3, "a\r\nc|c\r\nbb"),
        (ALT, Key::ArrowUp, 1, "a|\r\nbb\r\ncc"),
        (ALT, Key::ArrowDown, 2, "a\r\ncc\r\nb|b"),
        (ALT, Key::ArrowDown, 3, "a\r\nbb\r\nc|c"),
        (SHIFT | ALT, Key::ArrowUp, 2, "a\r\nb|b\r\nbb\r\ncc"),
        (COMMAND | SHIFT | ALT, Key::ArrowDown, 3, "a\r\nbb\r\ncc\r\nc|c"),
        (COMMAND | SHIFT, Key::K, 2, "a\r\n|cc"),
        (COMMAND | SHIFT, Key::K, 3, "a\r\nbb|"),
    ] {
        let mut panel = editor_with("a\r\nbb\r\ncc");
        go_to(&mut panel, &format!("{line}:2"));
        press(&mut panel, modifiers, key);
        type_in(&mut panel, "|");
        assert_eq!(text(&panel), expected);
    }
}

#[test]
fn selected_lines_move_together_and_stay_selected() {
    let mut panel = editor_with("a\nb\nc\nd");
    for (modifiers, key) in [(SHIFT, Key::ArrowDown), (SHIFT, Key::ArrowDown), (ALT, Key::ArrowDown)] {
        press(&mut panel, modifiers, key);
    }
    press(&mut panel, ALT, Key::ArrowDown);
    press(&mut panel, NONE, Key::Tab);
    assert_eq!(text(&panel), "c\nd\n    a\n    b");
    press(&mut panel, COMMAND, Key::Z);
    press(&mut panel, COMMAND, Key::Z);
    assert_eq!(text(&panel), "c\na\nb\nd");
}

#[test]
fn a_closing_brace_goes_under_the_line_that_opened_it() {
    let mut panel = editor_with("");
    for line in ["fn a() {", "if b {", "c(); // {", "}", "}"] {
        type_in(&mut panel, line);
        press(&mut panel, NONE, Key::Enter);
    }
    type_in(&mut panel, "fn d() {}");
    press(&mut panel, NONE, Key::ArrowLeft);
    press(&mut panel, NONE, Key::Enter);
    type_in(&mut panel, "1;");
    assert_eq!(text(&panel), "fn a() {\n    if b {\n        c(); // {\n    }\n}\nfn d() {\n    1;\n}");
}

#[test]
fn a_wrapped_line_is_walked_and_clicked_row_by_row() {
    let long = "word ".repeat(40);
    let mut panel = editor_with(&format!("{long}\nlast"));
    let line_of = |panel: &Panel, mark: char| text(panel).lines().position(|line| line.contains(mark)).unwrap();
    let unwrapped_width = panel.get_by_label("Code").rect().width();
    // A window sends the letter as text too.
    panel.input_mut().events.extend([
        egui::Event::Key { key: Key::Z, physical_key: None, pressed: true, repeat: false, modifiers: ALT },
        egui::Event::Text("z".into()),
    ]);
    panel.run();
    assert!(!text(&panel).contains('z'));
    let code = panel.get_by_label("Code").rect();
    assert!(code.width() < unwrapped_width / 2.0);

    press(&mut panel, NONE, Key::ArrowDown);
    type_in(&mut panel, "|");
    let row_length = text(&panel).find('|').unwrap();
    assert!(row_length > 0 && row_length.is_multiple_of(5) && line_of(&panel, '|') == 0, "{}", text(&panel));
    let third_row = code.min + vec2(4.0, 10.0 + 2.0 * 18.0);
    panel.hover_at(third_row);
    panel.drag_at(third_row);
    panel.drop_at(third_row);
    panel.run();
    type_in(&mut panel, "!");
    assert!(text(&panel).find('!').unwrap() > row_length + 5 && line_of(&panel, '!') == 0, "{}", text(&panel));

    click(&mut panel, Role::Button, "Wrap");
    panel.get_by_label("Code").focus();
    panel.run();
    find(&mut panel, "|");
    press(&mut panel, NONE, Key::ArrowDown);
    type_in(&mut panel, "?");
    assert_eq!(line_of(&panel, '?'), 1);
}

#[test]
fn the_headers_controls_never_overlap_in_a_narrow_pane() {
    for width in [700.0, 900.0, 1150.0, 1400.0] {
        let mut panel = editor(&plain("uv, 0.5"));
        find(&mut panel, "0.5");
        panel.set_size(vec2(width, 900.0));
        panel.run();
        let labels = ["File", "Make a slider", "Save the code", "Wrap", "See-through", "Close the editor"];
        let rects = labels.map(|label| panel.get_by_label(label).rect());
        for (index, rect) in rects.iter().enumerate() {
            assert!(!rects[..index].iter().any(|other| other.intersects(*rect)), "{width}: {rects:?}");
        }
    }
}

#[test]
fn the_key_sheet_opens_from_the_editor_and_lists_its_keys() {
    let mut panel = editor_with("");
    press(&mut panel, NONE, Key::F1);
    for label in ["Keys in the editor", "Ctrl+/", "Move lines", "Ctrl+H"] {
        panel.get_by_label(label);
    }
}
