//! The real window, under a headless Wayland compositor.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::commands::command;
use crate::harness::Running;
use crate::support::{Folder, eventually, plain};

#[test]
fn the_window_draws_each_save_has_an_app_id_and_ends_with_the_compositor() {
    let folder = Folder::new();
    let here = |mut command: Command| {
        command.current_dir(folder.path("")).env("WAYLAND_DISPLAY", "display").env_remove("DISPLAY");
        for name in ["XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_PICTURES_DIR"] {
            command.env(name, folder.path(""));
        }
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    // `--debug` allows screenshots.
    let options = "--backend=headless-backend.so --use-pixman --no-config --debug \
        --socket=display --width=320 --height=200";
    let weston = Running(here(Command::new("weston")).args(options.split(' ')).spawn().unwrap());
    eventually("the compositor", || folder.path("display").exists());
    let on_screen = || {
        here(Command::new("weston-screenshooter")).status().unwrap();
        let files = std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
        let shot = files.filter(|path| path.extension().is_some_and(|ending| ending == "png")).max()?;
        Some(image::open(shot).unwrap().to_rgb8().get_pixel(160, 100).0)
    };

    folder.write("a.wgsl", plain("0.5, 0.2, 1"));
    let mut window = here(command(&folder, "a.wgsl --fullscreen --no-panel --max-fps 20"));
    window.env("WAYLAND_DEBUG", "client").stderr(File::create(folder.path("log")).unwrap());
    let mut window = Running(window.spawn().unwrap());
    eventually("the picture", || on_screen() == Some([128, 51, 255]));
    folder.write("a.wgsl", plain("0, 1, 0"));
    eventually("the new picture", || on_screen() == Some([0, 255, 0]));
    assert!(folder.read("log").contains("set_app_id(\"shaderlive\")"));

    drop(weston);
    eventually("the end", || window.0.try_wait().unwrap().is_some());
    assert!(folder.read("log").contains("error: the display has closed"));
}
