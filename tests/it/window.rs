//! The real window, on a virtual screen.

use std::os::unix::fs::PermissionsExt;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConfigureWindowAux, ConnectionExt, InputFocus};
use x11rb::protocol::xtest::ConnectionExt as _;

use crate::harness::{Running, Save, Screen};
use crate::support::{Folder, eventually, read_png, shader};

struct Window<'a> {
    screen: &'a Screen,
    id: u32,
    process: Running,
}

impl<'a> Window<'a> {
    /// At twice the usual scale, as on a HiDPI screen.
    fn open(screen: &'a Screen, folder: &Folder, arguments: &[&str]) -> Self {
        let mut command = screen.command(env!("CARGO_BIN_EXE_shaderlive"), &folder.path(""));
        command.args(["a.wgsl", "--size", "600x400", "--no-panel"]).args(arguments).current_dir(folder.path(""));
        command.env("WINIT_X11_SCALE_FACTOR", "2").env("SHADERLIVE_EDITOR", folder.path("editor"));
        let process = Running(command.stderr(std::fs::File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let x = &screen.connection;
        let is_shown = |id: &u32| {
            x.get_window_attributes(*id)
                .unwrap()
                .reply()
                .is_ok_and(|window| window.map_state == xproto::MapState::VIEWABLE)
        };
        let mut id = None;
        eventually("the window", || {
            id = x.query_tree(screen.root).unwrap().reply().unwrap().children.into_iter().find(is_shown);
            id.is_some()
        });
        x.set_input_focus(InputFocus::PARENT, id.unwrap(), x11rb::CURRENT_TIME).unwrap();
        Self { screen, id: id.unwrap(), process }
    }

    fn input(&self, kinds: &[u8], detail: u8, [x, y]: [i16; 2]) {
        kinds.iter().for_each(|&kind| {
            _ = self.screen.connection.xtest_fake_input(kind, detail, 0, self.screen.root, x, y, 0).unwrap()
        });
        self.screen.connection.flush().unwrap();
    }

    fn point_at(&self, point: [i16; 2]) {
        self.input(&[xproto::MOTION_NOTIFY_EVENT], 0, point);
    }

    fn press(&self, key: char) {
        let map = self.screen.connection.get_keyboard_mapping(8, 248).unwrap().reply().unwrap();
        let code =
            map.keysyms.chunks(map.keysyms_per_keycode.into()).position(|symbols| symbols[0] == key as u32).unwrap();
        self.input(&[xproto::KEY_PRESS_EVENT, xproto::KEY_RELEASE_EVENT], code as u8 + 8, [0, 0]);
    }

    fn resize(&self, width: u32, height: u32) {
        self.screen
            .connection
            .configure_window(self.id, &ConfigureWindowAux::new().width(width).height(height))
            .unwrap()
            .check()
            .unwrap();
    }

    fn pixel(&self, point: [i16; 2]) -> [u8; 3] {
        self.screen.pixel(point).unwrap()
    }

    #[track_caller]
    fn shows(&self, point: [i16; 2], color: [u8; 3]) {
        eventually(&format!("{color:?} at {point:?}"), || self.pixel(point) == color);
    }
}

#[test]
fn edit_break_fix_tune_and_restart() {
    let (folder, screen) = (Folder::new(), Screen::start().unwrap());
    let editor = folder.write("editor", "#!/bin/sh\necho \"$@\" > opened.tmp && mv opened.tmp opened");
    std::fs::set_permissions(editor, PermissionsExt::from_mode(0o755)).unwrap();
    let text = |color: &str| shader("time: f32, mouse: vec2f, resolution: vec2f,\nblue: f32, // @default(0)", color);
    let path = folder.write("a.wgsl", text("0.5, 0.2, params.blue"));
    let corner = [595, 395];
    let mut window = Window::open(&screen, &folder, &["--set", "blue=0.8"]);
    window.shows(corner, [128, 51, 204]);

    // The screenshot has the window's size and colour.
    window.press('s');
    let screenshot = || {
        std::fs::read_dir(folder.path("screenshots"))
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .find(|path| path.extension().is_some_and(|ending| ending == "png"))
    };
    eventually("the screenshot", || screenshot().is_some());
    let image = read_png(&screenshot().unwrap());
    assert_eq!((image.size, image.pixel(0, 0)), ([600, 400], [128, 51, 204]));

    // A mistake: the overlay covers the top, the terminal says the same, and the picture moves on.
    Save::Rename.write(&path, &text("1, fract(params.time), 1")).unwrap();
    eventually("the edit", || window.pixel([60, 40])[0] == 255);
    Save::Backup.write(&path, &text("1, oops, 1")).unwrap();
    eventually("the overlay", || window.pixel([40, 60])[0] < 60);
    let before = window.pixel(corner);
    eventually("the picture move", || window.pixel(corner) != before);
    assert!(folder.read("log").contains("a.wgsl:7:21"));
    window.press('e');
    eventually("the editor", || folder.path("opened").exists());
    assert_eq!(folder.read("opened"), format!("+7 {}\n", path.display()));

    // The fix clears it. The pointer and the size are in physical pixels.
    Save::InPlace.write(&path, &text("params.mouse / 255, params.resolution.x / 1000")).unwrap();
    window.point_at([100, 200]);
    window.shows([40, 60], [100, 200, 153]);
    window.resize(1, 1);
    window.resize(800, 500);
    window.shows([795, 495], [100, 200, 204]);

    // The tweak outlives even a kill.
    Save::InPlace.write(&path, &text("0, 0, params.blue")).unwrap();
    window.shows(corner, [0, 0, 204]);
    assert!(window.process.0.try_wait().unwrap().is_none());
    drop(window);
    eventually("the window go", || screen.pixel(corner).unwrap() == [0; 3]);
    Window::open(&screen, &folder, &[]).shows(corner, [0, 0, 204]);
}
