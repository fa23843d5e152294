//! Every type of texture can be declared, and those that passes write hold what was written.

use crate::support::{Folder, at, color_of, draw, image_file, load, problems, report};
use crate::wgsl::{assert_all_white, assert_holds, checking};

#[test]
fn rows_volumes_and_rare_formats_hold_what_a_pass_stores() {
    let declarations = "@group(0) @binding(0) var row: texture_storage_1d<r32uint, write>; // @buffer(size = 5)
        @group(0) @binding(1) var row_view: texture_1d<u32>; // @target(row)
        @group(0) @binding(2) var fog: texture_storage_3d<rgba16float, write>; // @buffer(size = (2, 3), layers = 4)
        @group(0) @binding(3) var fog_view: texture_3d<f32>; // @target(fog)
        @group(0) @binding(4) var signs: texture_storage_2d<rgba8sint, write>;
        @group(0) @binding(5) var signs_view: texture_2d<i32>; // @target(signs)
        @group(0) @binding(6) var between: sampler;
        @group(0) @binding(7) var exact: sampler;
        @compute @workgroup_size(1) fn a(@builtin(global_invocation_id) id: vec3u) { textureStore(row, id.x, id.xxxx); }
        @compute @workgroup_size(1) fn b(@builtin(global_invocation_id) id: vec3u) { textureStore(fog, id, vec4f(id.xyzz)); }
        @compute @workgroup_size(1) fn c(@builtin(global_invocation_id) id: vec3u) { textureStore(signs, id.xy, vec4(-3)); }";
    let conditions = [
        "textureDimensions(row_view) == 5 && textureLoad(row_view, 4 * one, 0).r == 4",
        "textureDimensions(fog_view) == vec3u(2, 3, 4)",
        "textureLoad(fog_view, vec3(1, 2, 3), 0) == vec4f(1, 2, 3, 3)",
        "textureSample(fog_view, between, vec3(0.5)).b == 1.5",
        "textureGather(0, signs_view, exact, vec2(0.5)) == vec4(-3)",
    ];
    assert_holds(declarations, "", &conditions);
}

#[test]
fn an_image_fills_a_1d_or_an_external_texture() {
    let folder = Folder::new();
    image_file(&folder, "ramp.png", [2, 2], |x, y| [255 * x as u8, 255 * y as u8, 0]);
    let declarations = "@group(0) @binding(0) var ramp: texture_1d<f32>; // @image(\"ramp.png\")
        @group(0) @binding(1) var frame: texture_external; // @image(\"ramp.png\")
        @group(0) @binding(2) var between: sampler;
        fn last(row: texture_1d<f32>) -> vec4f { return textureLoad(row, textureDimensions(row) - 1, 0); }";
    let conditions = [
        "last(ramp) == vec4f(1, 0, 0, 1)",
        "abs(textureSample(ramp, between, 0.5).rg - vec2(0.5, 0)) < vec2(0.01)",
        "textureLoad(frame, vec2(0, one)) == vec4f(0, 1, 0, 1)",
        "textureSampleBaseClampToEdge(frame, between, vec2(1.0)) == vec4f(1, 1, 0, 1)",
    ];
    let path = folder.write("a.wgsl", checking(declarations, "", &conditions));
    assert_all_white(&draw(&load(&path), at([4, 1], 0.0)).pixels, &conditions);
}

#[test]
fn a_texture_that_nothing_fills_reads_as_zeros_with_a_warning() {
    for (ty, read) in [
        ("texture_2d_array<f32>", "textureSample(t, s, vec2(0.5), 0).a"),
        ("texture_cube_array<f32>", "textureSample(t, s, vec3(0.5), 0).a"),
        ("texture_3d<u32>", "textureLoad(t, vec3(0), 0).a"),
        ("texture_multisampled_2d<i32>", "textureLoad(t, vec2(0), 3).a"),
        ("texture_depth_cube", "textureSample(t, s, vec3(0.5))"),
        ("texture_depth_multisampled_2d", "textureLoad(t, vec2(0), 1)"),
        ("texture_storage_2d_array<r32float, read>", "textureLoad(t, vec2(0), 0).r"),
    ] {
        let declarations = format!("@group(0) @binding(0) var t: {ty}; @group(0) @binding(1) var s: sampler;");
        let report = report(&checking(&declarations, "", &[&format!("{read} == 0")]));
        let said: Vec<_> = report.problems.iter().map(ToString::to_string).collect();
        assert_eq!(said, ["a.wgsl:1:27: warning: nothing fills `t`, so it reads as zeros"]);
        assert_all_white(&draw(&report.effect.unwrap(), at([1, 1], 0.0)).pixels, &[ty]);
    }
}

#[test]
fn a_compute_shader_draws_on_the_screen_through_a_canvas_format() {
    let drawing = |format| {
        format!(
            "@group(0) @binding(0) var t: texture_storage_2d<{format}, write>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
                textureStore(t, id.xy, vec4f(1, 0.5, 0, 1));
            }}"
        )
    };
    assert_eq!(color_of(&drawing("rgba8unorm")), [255, 128, 0]);
    assert_eq!(problems(&drawing("r32float")), ["a.wgsl:1:27: warning: `t` is not the screen, and nothing reads it"]);
}
