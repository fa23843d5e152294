//! Corners of the effect format: what other tools' shaders need of it, and mistakes that `check` must catch.

use shaderlive::internals::params::Mouse;

use crate::support::{Shot, at, color_of, draw, draw_with, effect, plain, problems, shader};

const WHITE: [u8; 3] = [255; 3];

#[test]
fn other_names_for_time_size_and_pointer_are_filled() {
    let members = "elapsed: f32, dt: f32, width: u32, height: u32, aspect: f32, cursor: vec2f, mouse_y: f32,";
    let holds = "params.elapsed == 2 && params.dt < 0.02 && params.width == 8 && params.height == 4 \
        && params.aspect == 2 && params.cursor.x == 3 && params.mouse_y == 1";
    let shot = Shot { mouse: Mouse { position: Some([3.0, 1.0]), ..Mouse::default() }, ..at([8, 4], 2.0) };
    assert_eq!(draw(&effect(&shader(members, &format!("vec3f(f32({holds}))"))), shot).pixel(0, 0), WHITE);
    for members in [
        "width: f32, height: f32, resolution: vec2f, zoom: f32,",
        "width: f32, // @range(0, 1)\nheight: f32, zoom: f32,",
    ] {
        assert_eq!(
            effect(&shader(members, "uv, 0")).parameters.keys().collect::<Vec<_>>(),
            ["width", "height", "zoom"]
        );
    }
}

#[test]
fn an_override_can_size_a_workgroup_array() {
    let text = "override n = 3u;\nvar<workgroup> tile: array<f32, n>;
        @group(0) @binding(0) var screen: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1) fn f(@builtin(global_invocation_id) id: vec3u) {
            tile[n - 1] = f32(n) / 255; textureStore(screen, id.xy, vec4f(tile[n - 1]));
        }";
    assert_eq!([color_of(text), draw_with(&effect(text), "n=9", at([1, 1], 0.0)).pixel(0, 0)], [[3; 3], [9; 3]]);
}

#[test]
fn a_pass_that_writes_one_value_runs_once() {
    let text = "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;
        @compute @workgroup_size(1) fn add() { atomicAdd(&sum, 7u); }\n";
    assert_eq!(color_of(&(text.to_owned() + &plain("vec3f(f32(atomicLoad(&sum)) / 255)"))), [7; 3]);
}

#[test]
fn a_short_array_after_a_vector_can_be_bound() {
    let text = "struct List { head: vec4f, rest: array<f32> }
        @group(0) @binding(0) var<storage, read_write> list: List; // @count(1)
        @compute @workgroup_size(1) fn fill() { list.rest[0] = 1.0; }\n";
    assert_eq!(color_of(&(text.to_owned() + &plain("vec3f(list.rest[0])"))), WHITE);
}

#[test]
fn a_choice_picks_a_mesh() {
    let effect = effect(
        "@group(0) @binding(0) var<uniform> shape: u32; // @choice(quad, sphere)
        @vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f { return vec4f(position.xy, 0.5, 1); }
        // @draw(shape) @cull(none)
        @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }",
    );
    let shown = |values: &str| [0, 8].map(|at_| draw_with(&effect, values, at([16, 16], 0.0)).pixel(at_, at_));
    assert_eq!([shown("shape=quad"), shown("shape=sphere")], [[WHITE, WHITE], [[0; 3], WHITE]]);
}

#[test]
fn a_block_comment_leads_the_member_after_it() {
    let effect = effect(&shader("a: f32, /* @default(2) */ b: f32, c: f32, /* @default(4) */", "uv, 0"));
    assert_eq!(["a", "b", "c"].map(|name| effect.parameters[name].default[0]), [1.0, 2.0, 4.0]);
}

#[test]
fn check_catches_what_the_device_would_refuse() {
    let storage = "@group(0) @binding(0) var<storage, read_write> cells: array<f32>;";
    let blended = |ty: &str, format: &str, returns: &str| {
        format!(
            "@group(0) @binding(0) var t: texture_2d<{ty}>; // @buffer(format = {format})\n// @target(t) @blend(alpha)\n\
            @fragment fn f() -> @location(0) {returns} {{ return {returns}(); }}"
        )
    };
    for (text, expected) in [
        (
            format!("{storage} // @count(4)\n@group(0) @binding(1) var<storage> view: array<f32, 8>; // @target(cells)"),
            "`view` takes 32 bytes, but its target has 16",
        ),
        (format!("const N = 4;\n{storage} // @count(N*N)"), "an annotation cannot calculate"),
        (blended("u32", "r32uint", "u32"), "`f` cannot blend into whole numbers"),
        (blended("f32", "r16float", "f32"), "`f` blends, so it must return an alpha too"),
        (
            "enable dual_source_blending;\nstruct Two { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }".into(),
            "this needs the GPU feature \"dual source blending\", which is not available here",
        ),
    ] {
        let found = problems(&format!("{text}\n{}", plain("uv, 0")));
        assert!(found[0].ends_with(expected), "{found:?}");
    }
}

#[test]
fn a_tutorials_triangle_has_three_corners() {
    let effect = effect(
        "@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i32(index) - 1), f32(i32(index & 1u) * 2 - 1), 0, 1);
        }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }",
    );
    let picture = draw(&effect, at([8, 8], 0.0));
    assert_eq!([picture.pixel(4, 4), picture.pixel(7, 0)], [WHITE, [0; 3]]);
}
