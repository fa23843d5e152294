//! The language server under a real client. The scripts are in `tests/neovim/`.

use std::process::{Command, Stdio};

use crate::harness::{Running, Screen, keep_under};
use crate::support::{Folder, plain, shader};
use crate::window::Window;

fn neovim(folder: &Folder, script: &str) -> Command {
    let scripts = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/neovim");
    let mut command = Command::new("nvim");
    command.args(["--headless", "--clean", "-n", "-c", "set hidden", "-c"]);
    command.arg(format!("lua package.path = vim.env.SCRIPTS .. '/?.lua;' .. package.path; require('{script}')"));
    command.env("SCRIPTS", scripts).env("SHADERLIVE", env!("CARGO_BIN_EXE_shaderlive"));
    keep_under(&mut command, &folder.path("")).env("XDG_CACHE_HOME", folder.path("cache")).env("LC_ALL", "C.UTF-8");
    command.current_dir(folder.path("")).stdin(Stdio::null());
    command
}

const MISSING: &str = "cannot start nvim; scripts/test installs it";

#[test]
fn fix_complete_look_up_and_rename() {
    let folder = Folder::new();
    let file = |header: &str, member: &str, amount: &str, color: &str| {
        let effect = shader(&format!("{member}: f32, // How fast it rains."), color);
        let helpers = format!(
            "/* 🌧 雨 */ const 量 = {amount}(0.0, 1.0, 0.5);\n/* 👩‍👧 */ fn n() -> f32 {{ return noise2(vec2f()); }}\n"
        );
        format!("\u{feff}{header}{effect}{helpers}").replace('\n', "\r\n")
    };
    folder.write("shaders/雨 夜.wgsl", file("", "speed", "lerp", "/* 🌧 */ 量, 0, n()"));
    folder.write("presets/雨 夜/fast.json", "{\"version\": 1, \"values\": {\"speed\": 2}}\n");
    let output = neovim(&folder, "editing").output().expect(MISSING);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = file("#include <noise>\n\n", "速さ", "mix", "/* 🌧 */ 量 * params.速さ, 0, n()");
    assert_eq!(folder.read("shaders/雨 夜.wgsl"), expected);
    assert_eq!(folder.read("presets/雨 夜/fast.json"), "{\"version\": 1, \"values\": {\"速さ\": 2}}\n");
}

#[test]
fn the_picture_follows_the_typing_until_the_editor_is_killed() {
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    folder.write("a.wgsl", plain("1, 0, 0"));
    let editor = Running(neovim(&folder, "following").spawn().expect(MISSING));
    let window = Window::open(&screen, &folder, &["--max-fps", "20"]);
    window.shows([595, 395], [0, 255, 0]);
    drop(editor);
    window.shows([595, 395], [255, 0, 0]);
}
