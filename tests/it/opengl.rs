//! OpenGL gives WGSL's values, where GLSL leaves them undefined or lays them out otherwise.

use crate::commands::run;
use crate::support::{Folder, plain, read_png};
use crate::wgsl::{UNUSUAL_UNIFORMS, assert_all_white, checking};

#[track_caller]
fn assert_holds_on_both(declarations: &str, statements: &str, conditions: &[&str]) {
    let folder = Folder::new();
    folder.write("a.wgsl", checking(declarations, statements, conditions));
    for backend in ["vulkan", "gl"] {
        let call = format!("render a.wgsl -o a.png --size {}x1 --backend {backend}", conditions.len());
        assert_eq!(run(&folder, &call), (0, String::new(), String::new()));
        assert_all_white(&read_png(&folder.path("a.png")).pixels, conditions);
    }
}

#[test]
fn the_backend_option_decides_which_adapters_there_are() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("uv, 0"));
    for (backend, other) in [("gl", "vulkan"), ("vulkan", "gl")] {
        let said = run(&folder, &format!("render a.wgsl -o a.png --backend {backend} --adapter nothing")).2;
        assert!(said.contains(&format!(" on {backend}")) && !said.contains(&format!(" on {other}")), "{said}");
    }
}

#[test]
fn integer_arithmetic_is_defined() {
    let conditions = [
        "-one % 3 == -1 && 7 % (-3 * one) == 1",
        "vec2(-7, 7) % vec2(3 * one, zero) == vec2(-1, 0)",
        "5 / zero == 5 && 5u / u32(zero) == 5 && 5u % u32(zero) == 0",
        "least / -one == least && least % -one == 0",
        "one << (33u * u32(one)) == 2",
        "i32(huge) == 2147483520 && i32(-huge) == least",
        "vec2u(vec2(huge, -huge)) == vec2u(4294967040, 0)",
    ];
    assert_holds_on_both("", "let zero = one - 1; let least = one << 31; let huge = 1e20 * f32(one);", &conditions);
}

#[test]
fn uniforms_and_buffers_keep_their_layout() {
    let (declarations, conditions) = UNUSUAL_UNIFORMS;
    assert_holds_on_both(declarations, "", conditions);
    let declarations = "struct Spaced { @size(12) a: u32, b: u32, @align(32) c: u32 }
        const FIRST = Spaced(1, 2, 3);
        @group(0) @binding(0) var<storage, read_write> spaced: array<Spaced, 2>;
        @group(0) @binding(1) var<storage> words: array<u32, 32>; // @target(spaced)
        // @threads(1)
        @compute @workgroup_size(1) fn fill() { spaced[0] = FIRST; spaced[1] = Spaced(4, 0, FIRST.c); spaced[1].b = 5; }";
    let conditions = ["words[0] == 1 && words[3] == 2 && words[8] == 3", "words[16] == 4 && words[19] == 5"];
    assert_holds_on_both(declarations, "", &conditions);
}

#[test]
fn scene_depth_can_be_read() {
    let declarations = "//! @samples(4)\n#include <mesh>
        @group(0) @binding(0) var scene_depth: texture_2d<f32>;
        // @draw(quad, scale = 10)
        @fragment fn wall(surface: Surface) -> @location(0) vec4f { return vec4f(); }";
    assert_holds_on_both(declarations, "", &["abs(textureLoad(scene_depth, vec2(0), 0).r - 4) < 0.01"]);
}
