//! The editor never loses text, and what is typed shows before it is saved.

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use shaderlive::internals::app::Journal;
use shaderlive::internals::files::{Document, disk};
use shaderlive::internals::ui::{Command, FileCommand};

use crate::panel::{Panel, click, panel_for, press};
use crate::support::{Folder, Live, color_of, plain, shader};

#[test]
fn a_save_keeps_encoding_line_ends_permissions_and_a_link() {
    let folder = Folder::new();
    for mark in [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
        let real = folder.write("real.wgsl", disk::encode_like(mark, "// 雨\r\nb\nc"));
        let (link, mode) = (folder.path("a.wgsl"), std::os::unix::fs::PermissionsExt::from_mode(0o100640));
        let _ = std::os::unix::fs::symlink(&real, &link);
        std::fs::set_permissions(&real, Clone::clone(&mode)).unwrap();
        let mut document = Document::open(&link);
        document.replace(0..0, &format!("x{}", document.line_end()), false);
        document.save().unwrap();
        assert_eq!(std::fs::read(&real).unwrap(), disk::encode_like(mark, "x\r\n// 雨\r\nb\nc"));
        assert!(link.is_symlink() && real.metadata().unwrap().permissions() == mode && !document.is_unsaved());
    }
    let mut latin = Document::open(&folder.write("latin.wgsl", b"// caf\xe9"));
    latin.replace(0..0, "x", false);
    assert!(latin.lock.is_some() && !latin.is_unsaved());
}

#[test]
fn a_change_on_disk_is_followed_while_clean_and_otherwise_never_overwritten() {
    let folder = Folder::new();
    let conflict = || {
        let mut document = Document::open(&folder.write("a.wgsl", "first"));
        folder.write("a.wgsl", "second");
        document.follow_disk();
        assert_eq!((document.text(), document.is_unsaved()), ("second", false));
        document.replace(0..6, "mine", false);
        folder.write("a.wgsl", "theirs");
        assert!(document.save().unwrap_err().message.contains("has changed on disk"));
        assert_eq!(
            (folder.read("a.wgsl").as_str(), document.text(), document.conflicting_text()),
            ("theirs", "mine", Some("theirs".into()))
        );
        document
    };
    let mut document = conflict();
    document.take_disk_version();
    assert!(document.text() == "theirs" && document.undo(false).is_some() && document.text() == "mine");
    let mut document = conflict();
    document.overrule_disk_version();
    document.save().unwrap();
    assert!(folder.read("a.wgsl") == "mine" && document.undo(false).is_some() && document.text() == "theirs");
    conflict().keep_both().unwrap();
    assert_eq!([folder.read("a.wgsl"), folder.read("a-mine-1.wgsl")], ["theirs", "mine"]);
}

#[test]
fn undo_takes_back_any_edits_and_redo_makes_them_again() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let mut document = Document::open(&folder.write("a.wgsl", "fn 雨() {}\r\n"));
    let mut end = 0;
    for _ in 0..300 {
        end = if random.bool() {
            end
        } else {
            document.text().floor_char_boundary(random.usize(..=document.text().len()))
        };
        let start = document.text().floor_char_boundary(end.saturating_sub(random.usize(..4)));
        end = document.replace(start..end, ["", "a", "é\n", "12.5"][random.usize(..4)], random.bool());
    }
    let last = document.text().to_owned();
    while document.undo(false).is_some() {}
    assert!(!document.is_unsaved());
    while document.undo(true).is_some() {}
    assert_eq!(document.text(), last);
}

#[test]
fn each_windows_unsaved_text_comes_back_and_conflicts_with_a_newer_file() {
    let folder = Folder::new();
    let (path, state) = (folder.write("a.wgsl", "saved"), folder.path("state"));
    let open = || {
        let mut document = Document::open(&path);
        (Journal::open(&state, &mut document, || ()), document)
    };
    for ((mut journal, mut document), text) in [open(), open()].into_iter().zip(["one", "two"]) {
        document.replace(0..5, text, false);
        journal.note(&document);
    }
    folder.write("a.wgsl", "newer");
    for ((mut journal, mut document), text) in [open(), open()].into_iter().zip(["one", "two"]) {
        assert_eq!((document.text(), document.conflicting_text()), (text, Some("newer".into())));
        document.take_disk_version();
        journal.note(&document);
    }
    assert!(!Journal::exists(&state, &path));
}

#[test]
fn unsaved_text_is_built_in_place_of_its_file() {
    let folder = Folder::new();
    let (part, text) = (folder.write("part.wgsl", "fn level() -> f32 { return 0.2; }"), |level| {
        format!("fn level() -> f32 {{ return {level}; }}")
    });
    let mut live = Live::open(&folder.write("a.wgsl", format!("#include \"part.wgsl\"\n{}", plain("vec3f(level())"))));
    live.settle();
    for (level, byte) in [("0.4", 102), ("0.2", 51), ("0.6", 153), ("sqrt(0.64)", 204)] {
        live.session.set_unsaved(vec![(part.clone(), text(level).into())]);
        live.shows([byte; 3]);
    }
    live.session.set_unsaved(Vec::new());
    live.shows([51; 3]);
}

pub fn editor(text: &str) -> Panel {
    let mut panel = panel_for(text);
    let document = Document::open(&panel.state().folder.path("a.wgsl"));
    panel.state_mut().interface.editor.documents.push(document);
    press(&mut panel, Modifiers::NONE, Key::C);
    panel.get_by_label("Code").click();
    panel.run();
    panel
}

pub fn text(panel: &Panel) -> &str {
    panel.state().interface.editor.documents[0].text()
}

pub fn type_in(panel: &mut Panel, text: &str) {
    panel.event(egui::Event::Text(text.into()));
    panel.run();
}

pub fn find(panel: &mut Panel, query: &str) {
    press(panel, Modifiers::COMMAND, Key::F);
    type_in(panel, query);
    press(panel, Modifiers::NONE, Key::Escape);
}

#[test]
fn keys_edit_find_undo_and_save_and_reach_nothing_else() {
    let original = plain("uv, 0").replace('\n', "\r\n");
    let mut panel = editor(&original);
    press(&mut panel, Modifiers::COMMAND, Key::Home);
    press(&mut panel, Modifiers::NONE, Key::End);
    press(&mut panel, Modifiers::NONE, Key::Enter);
    type_in(&mut panel, "let r = 1;");
    press(&mut panel, Modifiers::NONE, Key::R);
    find(&mut panel, "uv, 0");
    type_in(&mut panel, "r, uv");
    assert_eq!(text(&panel), original.replace("{\r\n", "{\r\n    let r = 1;\r\n").replace("uv, 0", "r, uv"));
    press(&mut panel, Modifiers::COMMAND, Key::S);
    assert_eq!(panel.state().others, [Command::File(FileCommand::Save, panel.state().folder.path("a.wgsl"))]);
    (0..3).for_each(|_| press(&mut panel, Modifiers::COMMAND, Key::Z));
    assert_eq!(text(&panel), original);
}

#[test]
fn a_closed_editor_tells_of_its_unsaved_text_and_opens_at_a_conflict() {
    let mut panel = editor(&plain("uv, 0"));
    type_in(&mut panel, " ");
    click(&mut panel, Role::Button, "Close the editor");
    click(&mut panel, Role::Link, "unsaved code");
    assert!(panel.state().interface.editor.is_open);

    click(&mut panel, Role::Button, "Close the editor");
    panel.state().folder.write("a.wgsl", plain("uv, 1"));
    panel.state_mut().interface.editor.documents[0].follow_disk();
    panel.run();
    assert!(panel.query_by_label("Keep both").is_some());
    click(&mut panel, Role::Button, "Close the editor");
    assert!(!panel.state().interface.editor.is_open);
}

#[test]
fn a_number_is_dragged_and_becomes_a_slider() {
    let wide = "0.2000000000000000000000000000000000";
    for start in [
        shader("gain: f32 // A last member.", &format!("vec3f(params.gain *\n{wide})")),
        plain(&format!("vec3f(\n{wide})")),
    ] {
        let mut panel = editor(&start);
        let (row, code) =
            (start.lines().position(|line| line.starts_with(wide)).unwrap(), panel.get_by_label("Code").rect());
        let at = code.min + vec2(100.0, 10.0 + 18.0 * row as f32);
        panel.hover_at(at);
        panel.drag_at(at);
        panel.run();
        for points in [30.0, 60.0] {
            panel.hover_at(at + vec2(points, 0.0));
            panel.run();
        }
        panel.drop_at(at + vec2(60.0, 0.0));
        panel.run();
        assert_eq!(text(&panel), start.replace(wide, "0.40"));
        press(&mut panel, Modifiers::COMMAND, Key::Z);
        assert_eq!(text(&panel), start);
        click(&mut panel, Role::Button, "Make a slider");
        assert!(
            text(&panel).contains("value_amount: f32") && text(&panel).contains("@range(0, 0.4) @default(0.2)"),
            "{}",
            text(&panel)
        );
        assert_eq!(color_of(text(&panel)), [51; 3]);
    }
}

#[test]
fn no_keys_or_drags_upset_the_editor_and_undo_takes_them_all_back() {
    let original = format!("/* →\r\n\t-1.5e-3 \u{a0}*/{}", shader("é: f32,", "0.5, .25f, 1 - 2"));
    let (mut panel, mut random) = (editor(&original), fastrand::Rng::with_seed(11));
    let keys = [
        Key::ArrowLeft,
        Key::ArrowRight,
        Key::ArrowUp,
        Key::ArrowDown,
        Key::PageDown,
        Key::Home,
        Key::End,
        Key::Enter,
        Key::Tab,
        Key::Slash,
        Key::Backspace,
        Key::Delete,
        Key::K,
        Key::Z,
    ];
    let with = |modifiers: Modifiers| [modifiers, modifiers | Modifiers::SHIFT];
    let modifiers = [Modifiers::NONE, Modifiers::COMMAND, Modifiers::ALT].map(with).concat();
    let code = panel.get_by_label("Code").rect();
    for _ in 0..400 {
        let at = code.min + vec2(random.f32() * 250.0, 4.0 + random.f32() * 150.0);
        match random.usize(..9) {
            0 => panel
                .event(egui::Event::Paste(["→\r\n", "/*", "*/", "-", "1e", "9.", "\r", "@"][random.usize(..8)].into())),
            1 => panel.hover_at(at),
            2 => panel.drag_at(at),
            3 => panel.drop_at(at),
            4 => panel.event(egui::Event::Text(["}", "{", ".", "s", " several wíde words "][random.usize(..5)].into())),
            _ => {
                panel.key_press_modifiers(modifiers[random.usize(..modifiers.len())], keys[random.usize(..keys.len())])
            }
        }
        panel.step();
    }
    let document = &mut panel.state_mut().interface.editor.documents[0];
    assert!(document.revision() > 50);
    while document.undo(false).is_some() {}
    assert_eq!(document.text(), original);
}
