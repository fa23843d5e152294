//! This runs the example game on a virtual screen.

use std::path::Path;

use crate::harness::{Running, Screen};
use crate::support::{Folder, eventually, shader};

#[test]
fn the_example_game_hands_in_colour_depth_and_camera_and_follows_saves() {
    let program = Path::new(env!("CARGO_BIN_EXE_shaderlive")).with_file_name("examples").join("game");
    assert!(program.exists(), "`cargo test` builds the examples, and `cargo test --test it` does not");
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let path = folder.write("game.wgsl", include_str!("../../../examples/game.wgsl"));
    let mut command = screen.command(program, &folder.path(""));
    command.arg(&path).env("WINIT_X11_SCALE_FACTOR", "1").stderr(std::fs::File::create(folder.path("log")).unwrap());
    let _game = Running(command.spawn().unwrap());
    let shows = |point: [i16; 2], expected: [u8; 3]| {
        eventually(&format!("{expected:?} at {point:?}"), || {
            screen.pixel(point).unwrap().iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2)
        });
    };

    // The sky is all fog. The middle is the floor, 13 away, of whose light (0.1, 0.25, 0.1) the fog leaves 74%.
    let middle = [400, 300];
    shows([400, 5], [0x60, 0x80, 0xc0]);
    shows(middle, [91, 135, 127]);

    let text = shader(
        "camera_position: vec3f,",
        "textureLoad(scene_depth, vec2(400, 300), 0).r / 25.5, params.camera_position.y / 25.5, 0",
    );
    folder.write("game.wgsl", text + "@group(0) @binding(1) var scene_depth: texture_2d<f32>;");
    shows(middle, [130, 50, 0]);

    folder.write("game.wgsl", "fn broken(");
    eventually("the error", || folder.read("log").contains("game.wgsl:1:"));
    shows(middle, [130, 50, 0]);
}
