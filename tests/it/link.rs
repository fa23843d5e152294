//! The link between real language servers and real windows.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::{Value, json};
use shaderlive::internals::source::folder;
use x11rb::protocol::xproto::{
    AtomEnum, BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ClientMessageEvent, ConnectionExt, EventMask,
    MOTION_NOTIFY_EVENT,
};

use crate::editor::{Editor, place, range, uri};
use crate::harness::{Running, Screen};
use crate::language_server::start;
use crate::support::{Folder, eventually, plain};
use crate::window::Window;

/// Neither the overlay nor a notice covers this pixel.
const CORNER: [i16; 2] = [595, 395];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn open<'a>(screen: &'a Screen, folder: &Folder) -> Window<'a> {
    Window::open(screen, folder, &["--max-fps", "20"])
}

fn followed_editor(folder: &Folder) -> Editor {
    start(folder, json!({ "initializationOptions": { "followTyping": true } }))
}

fn signal(process: &Running, signal: libc::c_int) {
    // SAFETY: `kill` takes no pointers, and the process is a child that has not been waited for.
    assert_eq!(unsafe { libc::kill(process.0.id().cast_signed(), signal) }, 0);
}

fn is_marked_unsaved(screen: &Screen, window: &Window) -> bool {
    let title = screen.connection.get_property(false, window.id, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 100).unwrap();
    String::from_utf8_lossy(&title.reply().unwrap().value).contains("unsaved")
}

/// Asks the window to close, as a window manager does, and waits for its end.
fn close(screen: &Screen, window: &mut Window) {
    let atom = |name: &str| screen.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let request = ClientMessageEvent::new(32, window.id, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    screen.connection.send_event(false, window.id, EventMask::NO_EVENT, request).unwrap().check().unwrap();
    eventually("the end", || window.process.0.try_wait().unwrap().is_some());
}

fn files_of_link(folder: &Folder) -> usize {
    std::fs::read_dir(folder.path("link")).unwrap().count()
}

#[test]
fn typed_text_is_built_ahead_and_shows_only_when_it_is_saved() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let path = folder.write("a.wgsl", plain("1, 0, 0"));
    let window = open(&screen, &folder);
    let mut editor = start(&folder, json!({}));
    editor.open(&path, &plain("1, 0, 0")).unwrap();
    let mut shown = RED;
    let mut term = String::from("uv.x");
    // Nothing tells when a build ahead has ended, so each try has new code and waits longer before it saves.
    eventually("a save that finds its build ready", || {
        window.shows(CORNER, shown);
        term = format!("sin({term})");
        let (color, next) = if shown == RED { ("0, 1", GREEN) } else { ("1, 0", RED) };
        let text = plain(&format!("{color}, step(2.0, {term})"));
        editor.set_text(&path, &text).unwrap();
        std::thread::sleep(Duration::from_millis(60) * term.len() as u32);
        assert_eq!((window.pixel(CORNER), is_marked_unsaved(&screen, &window)), (shown, false));
        let earlier = folder.read("log").len();
        folder.write("a.wgsl", text);
        editor.tell("didSave", &path).unwrap();
        shown = next;
        eventually("the reload", || folder.read("log")[earlier..].ends_with('\n'));
        folder.read("log")[earlier..].contains("nothing to build")
    });
}

#[test]
fn followed_text_is_marked_and_never_reaches_the_disk() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let include = |color: &str| format!("const COLOR = vec3f({color});");
    let path = folder.write("lib/color.wgsl", include("1, 0, 0"));
    folder.write("a.wgsl", format!("#include \"lib/../lib/color.wgsl\"\n{}", plain("COLOR")));
    let mut editor = followed_editor(&folder);
    editor.open(&path, &include("1, 0, 0")).unwrap();
    editor.set_text(&path, &(include("0, 1, 0") + " const never_saved = 1;")).unwrap();
    let mut window = open(&screen, &folder);
    window.shows(CORNER, GREEN);
    eventually("the mark", || is_marked_unsaved(&screen, &window));

    editor.tell("didClose", &path).unwrap();
    window.shows(CORNER, RED);
    eventually("the mark go", || !is_marked_unsaved(&screen, &window));

    // The window's own editor journals its documents, and the terminal may be a file.
    editor.open(&path, &(include("0, 0, 1") + " const never_saved = 1;")).unwrap();
    window.shows(CORNER, BLUE);
    editor.set_text(&path, "/* never_saved").unwrap();
    eventually("the overlay", || window.pixel([40, 60]) != BLUE);
    assert_eq!(window.pixel(CORNER), BLUE);
    screen.press('c').unwrap();
    eventually("the window's editor", || window.pixel(CORNER) != BLUE);
    close(&screen, &mut window);
    assert_eq!(files_of_link(&folder), 0);
    for file in folder::files_in(&folder.path(""), usize::MAX, |path| path.is_file()) {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("never_saved"), "{}", file.display());
    }
}

#[test]
fn a_stopped_or_killed_program_leaves_the_others_working() {
    let folder = Folder::new();
    let screens = [(); 2].map(|()| Screen::start().unwrap());
    let path = folder.write("a.wgsl", plain("1, 0, 0"));
    let [first, second] = screens.each_ref().map(|screen| open(screen, &folder));
    let mut editor = followed_editor(&folder);
    editor.open(&path, &plain("0, 1, 0")).unwrap();
    first.shows(CORNER, GREEN);
    second.shows(CORNER, GREEN);

    // These texts are far more than a socket holds.
    signal(&first.process, libc::SIGSTOP);
    for round in 0..10 {
        editor.set_text(&path, &format!("{}// {round}{}", plain("0, 0, 1"), " ".repeat(200_000))).unwrap();
        assert!(editor.ask("textDocument/hover", place(&path, [1, 12])).unwrap().is_object());
    }
    second.shows(CORNER, BLUE);
    editor.set_text(&path, &plain("1, 1, 1")).unwrap();
    signal(&first.process, libc::SIGCONT);
    first.shows(CORNER, [255; 3]);

    drop(first);
    eventually("the killed window's files go", || files_of_link(&folder) == 2);
    signal(&editor.server, libc::SIGSTOP);
    let mut other_editor = start(&folder, json!({}));
    let settings = json!({ "settings": { "shaderlive": { "followTyping": true } } });
    other_editor.notify("workspace/didChangeConfiguration", settings).unwrap();
    other_editor.open(&path, &plain("0, 1, 0")).unwrap();
    second.shows(CORNER, GREEN);
    drop(other_editor);
    second.shows(CORNER, [255; 3]);
    drop(editor);
    second.shows(CORNER, RED);
}

#[test]
fn only_a_folder_that_is_closed_to_other_users_serves() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    folder.write("a.wgsl", plain("1, 0, 0"));
    let window = open(&screen, &folder);
    window.shows(CORNER, RED);
    assert_eq!(folder.path("link").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    drop(window);

    std::fs::set_permissions(folder.path("link"), PermissionsExt::from_mode(0o755)).unwrap();
    let left_by_the_kill = files_of_link(&folder);
    let window = open(&screen, &folder);
    assert!(Window::says(&folder, "warning: editors and windows cannot link").contains("other users can open it"));
    window.shows(CORNER, RED);
    let is_warning =
        |(_, warning): &(String, Value)| warning["message"].to_string().contains("other users can open it");
    start(&folder, json!({})).until(|editor| editor.heard.iter().any(is_warning)).unwrap();
    assert_eq!(files_of_link(&folder), left_by_the_kill);
}

#[test]
fn picked_values_are_hints_on_the_text_that_ran() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let text = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {\r\n\
        let green = step(-1.0, uv.x); // 🌧\r\nreturn vec4f(0, green, 0, 1);\r\n}";
    let path = folder.write("a.wgsl", text);
    let mut editor =
        start(&folder, json!({ "capabilities": { "workspace": { "inlayHint": { "refreshSupport": true } } } }));
    editor.open(&path, &text.replace('\r', "")).unwrap();
    let window = open(&screen, &folder);
    window.shows(CORNER, GREEN);
    let hints = |editor: &mut Editor| {
        let second_line = json!({ "textDocument": { "uri": uri(&path) }, "range": range([[1, 0], [1, 99]]) });
        editor.ask("textDocument/inlayHint", second_line).unwrap()
    };
    assert_eq!(hints(&mut editor), json!([]));

    screen.press('i').unwrap();
    eventually("the inspector", || window.pixel(CORNER) != GREEN);
    eventually("a hint", || {
        let mut grid = (20..400).step_by(40).flat_map(|y| (20..600).step_by(40).map(move |x| [x, y]));
        if let Some(in_picture) = grid.find(|&point| window.pixel(point) == GREEN) {
            screen.send(MOTION_NOTIFY_EVENT, 0, in_picture).unwrap();
            screen.send(BUTTON_PRESS_EVENT, 1, [0; 2]).unwrap();
            screen.send(BUTTON_RELEASE_EVENT, 1, [0; 2]).unwrap();
        }
        std::thread::sleep(Duration::from_millis(700));
        hints(&mut editor) != json!([])
    });
    let hint = json!([{ "position": { "line": 1, "character": 35 }, "label": "green = 1", "paddingLeft": true }]);
    assert_eq!(hints(&mut editor), hint);
    assert!(editor.heard.iter().any(|(method, _)| method == "workspace/inlayHint/refresh"));

    editor.set_text(&path, &format!("\n{text}")).unwrap();
    assert_eq!(hints(&mut editor), json!([]));
    editor.set_text(&path, text).unwrap();
    assert_eq!(hints(&mut editor), hint);
    drop(window);
    eventually("the hint go", || hints(&mut editor) == json!([]));
}
