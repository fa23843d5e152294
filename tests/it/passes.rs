//! Passes, buffers, pipeline state and chains of backdrops.

use std::time::{Duration, Instant};

use shaderlive::internals::export::PictureReader;
use shaderlive::internals::live::{FrameRequest, Player, Transport};
use shaderlive::internals::params::Edit;
use shaderlive::internals::source::Source;

use crate::support::{
    Folder, Live, assert_near, at, color_of, draw, draw_with, effect, gpu, load, plain, problems, report_of, shaders,
    values_with,
};

/// A full-screen pass that returns this `vec4f`, under these annotations.
fn pass(name: &str, annotations: &str, color: &str) -> String {
    format!(
        "// {annotations}\n@fragment fn {name}(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f({color}); }}\n"
    )
}

fn texture(binding: u32, name: &str, annotations: &str) -> String {
    format!("@group(1) @binding({binding}) var {name}: texture_2d<f32>; // {annotations}\n")
}

const SUM: &str = "textureLoad(sum, vec2(0), 0)";

/// Adds 1 of 255 to red each time its first pass runs.
fn counter(annotations: &str) -> String {
    let count = pass("count", &format!("@target(sum) {annotations}"), &format!("{SUM} + vec4f(1, 0, 0, 0)"));
    texture(0, "sum", "@buffer(start = (0, 7, 0))") + &count + &pass("show", "", &format!("{SUM} / 255"))
}

#[test]
fn schedules_decide_how_often_a_pass_runs() {
    let toggle = "@group(0) @binding(0) var<uniform> on: u32; // @toggle
        override mode: u32 = 1; // @choice(soft, hard)\n";
    for (annotations, runs) in [
        ("", 21),
        ("@every(10)", 3),
        ("@repeat(3)", 63),
        ("@once", 1),
        ("@once @repeat(5)", 5),
        ("@enabled(on)", 0),
        ("@enabled(!on)", 21),
        ("@enabled(!on, mode(hard))", 21),
        ("@enabled(!on, mode(soft))", 0),
        ("@enabled(on, mode(hard))", 0),
    ] {
        assert_eq!(
            draw(&effect(&(counter(annotations) + toggle)), at([2, 2], 20.0 / 60.0)).pixel(0, 0),
            [runs, 7, 0],
            "{annotations}"
        );
    }
    assert_eq!(draw(&effect(&format!("//! @fps(10)\n{}", counter(""))), at([2, 2], 1.0)).pixel(0, 0)[0], 11);
}

#[test]
fn each_run_has_its_own_iteration_and_its_targets_resolution() {
    let host = "struct Host { iteration: u32, resolution: vec2f } @group(0) @binding(0) var<uniform> host: Host;\n";
    let add = pass(
        "add",
        "@target(sum) @clear(0, 0, 9, 0) @repeat(4) @blend(add)",
        "f32(host.iteration), host.resolution.x, 0, 0",
    );
    assert_eq!(
        color_of(
            &(host.to_owned()
                + &texture(0, "sum", "@buffer(size = (5, 3))")
                + &add
                + &pass("show", "", &format!("{SUM} / 255")))
        ),
        [6, 20, 9]
    );
}

#[test]
fn compute_passes_fill_buffers_textures_and_the_screen() {
    let text = "@group(0) @binding(0) var<storage, read_write> list: array<atomic<u32>>; // @count(N)
        @group(0) @binding(1) var<storage, read> seen: array<u32>; // @target(list)
        @group(0) @binding(2) var ids: texture_2d<u32>; // @buffer(size = (3, 70), format = r32uint)
        @group(0) @binding(3) var ids_out: texture_storage_2d<r32uint, write>; // @target(ids)
        @group(0) @binding(4) var screen: texture_storage_2d<rgba16float, write>;
        const N = 100;
        @compute @workgroup_size(10) fn tally() { atomicAdd(&list[99], 1u); }
        // @threads(20, 2)
        @compute @workgroup_size(4) fn more() { atomicAdd(&list[0], 1u); }
        @compute @workgroup_size(8, 8) fn number(@builtin(global_invocation_id) id: vec3u) { textureStore(ids_out, id.xy, vec4u(id.y)); }
        @compute @workgroup_size(8, 8) fn show(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy, vec4f(vec4u(seen[99], seen[0], textureLoad(ids, vec2(2, 69), 0).r, 255)) / 255);
        }";
    assert_eq!(draw(&effect(text), at([9, 9], 1.0 / 60.0)).pixel(8, 8), [200, 80, 69]);
}

#[test]
fn blending_masks_and_host_textures_work() {
    let grey = pass("grey", "", "0.4, 0.4, 0.4, 1");
    for (annotations, expected) in [
        ("@blend(alpha)", [153, 102, 51]),
        ("@blend(premultiplied)", [255, 153, 51]),
        ("@blend(add)", [255, 204, 102]),
        ("@blend(multiply)", [82, 41, 0]),
        ("@blend(src = one_minus_dst_color, dst = src_alpha)", [173, 112, 51]),
        ("@blend(dst = one, op = subtract)", [102, 0, 0]),
        ("@blend(op = min)", [102, 102, 0]),
        ("@color_mask(rb)", [204, 102, 0]),
    ] {
        assert_eq!(
            color_of(&(grey.clone() + &pass("over", annotations, "0.8, 0.4, 0, 0.5"))),
            expected,
            "{annotations}"
        );
    }
    let twice = pass("twice", "@repeat(2)", "textureLoad(scene_color, vec2(0), 0) / 2");
    assert_near(color_of(&(grey + &texture(0, "scene_color", "") + &twice)), [25.5; 3], 0.5);
    let trail = texture(0, "previous_frame", "") + &pass("main", "", "textureLoad(previous_frame, vec2(0), 0) + 0.1");
    assert_near(draw(&effect(&trail), at([2, 2], 3.0 / 60.0)).pixel(0, 0), [102.0; 3], 1.0);
    let mipped = texture(0, "sum", "@buffer(size = 8, mips)")
        + &pass("half", "@target(sum)", "step(0.75, uv.x)")
        + &pass("show", "", "textureLoad(sum, vec2(0), 3)");
    assert_eq!(color_of(&mipped), [64; 3]);
}

#[test]
fn meshes_are_tested_for_depth_culled_and_multisampled() {
    let mesh = |name: &str, annotations: &str, color: &str| {
        format!("// {annotations}\n@fragment fn {name}() -> @location(0) vec4f {{ return vec4f({color}, 1); }}\n")
    };
    let scene = |second: &str| {
        format!(
            "#include <mesh>\n{}{}",
            mesh("near", "@draw(quad, position = (0, 0, 1))", "1, 0, 0"),
            mesh("far", second, "0, 1, 0")
        )
    };
    for (second, green) in [
        ("@draw(quad)", false),
        ("@draw(quad) @depth(test = always)", true),
        ("@draw(quad, position = (0, 0, 2), rotation = 180)", false),
        ("@draw(quad, position = (0, 0, 2), rotation = 180) @cull(none)", true),
    ] {
        assert_eq!(color_of(&scene(second)), if green { [0, 255, 0] } else { [255, 0, 0] }, "{second}");
    }
    for (samples, has_blends) in [(1, false), (4, true)] {
        let depth = texture(0, "scene_depth", "")
            + &pass("depth", "@color_mask(b)", "textureLoad(scene_depth, vec2(16), 0).r / 10");
        let image = draw(
            &effect(&format!(
                "//! @samples({samples})\n#include <mesh>\n{}{depth}",
                mesh("ball", "@draw(sphere)", "1, 0, 0")
            )),
            at([32, 32], 0.0),
        );
        assert_eq!(image.pixels.iter().any(|pixel| (1..255).contains(&pixel[0])), has_blends);
        assert_near(image.pixel(16, 16), [255.0, 0.0, 76.7], 1.0);
    }
}

#[test]
fn a_backdrop_is_drawn_first_converted_and_tuned_under_its_prefix() {
    let folder = Folder::new();
    folder.write("deep/inner.wgsl", format!("//! @linear\noverride level = 0.5;\n{}", plain("level, 0, 0")));
    folder.write(
        "deep/middle.wgsl",
        format!("//! @over(\"inner.wgsl\")\n{}", pass("main", "@blend(add)", "0, 0.5, 0, 0")),
    );
    let outer = load(&folder.write(
        "a.wgsl",
        format!("//! @linear @over(\"deep/middle.wgsl\")\n{}", pass("main", "@blend(add)", "0, 0, 0.5, 0")),
    ));
    assert_near(draw(&outer, at([2, 2], 0.0)).pixel(0, 0), [188.0, 128.0, 188.0], 1.0);
    assert_eq!(draw_with(&outer, "backdrop.backdrop.level=1", at([2, 2], 0.0)).pixel(0, 0)[0], 255);

    folder.write("deep/inner.wgsl", format!("//! @over(\"../a.wgsl\")\n{}", plain("uv, 0")));
    let cycle = report_of(Source::load(&folder.path("a.wgsl"))).problems[0].to_string();
    assert!(cycle.contains("inner.wgsl:1:5") && cycle.contains("cycle") && cycle.contains("middle.wgsl"), "{cycle}");
}

#[test]
fn mistakes_are_errors_at_their_annotation() {
    let vertex = "\n@vertex fn place(@location(0) weight: f32) -> @builtin(position) vec4f { return vec4f(weight); }";
    let empty = "\n@fragment fn main() -> @location(0) vec4f { return vec4f(); }";
    for (text, expected) in [
        (format!("// @draw(cube){empty}{vertex}"), "1:4: error: nothing can fill the vertex input `weight: f32`"),
        (format!("// @draw(cube){empty}"), "1:4: error: `@draw` needs a `@vertex` function"),
        (
            format!("// @draw(spehre){empty}\n#include <mesh>"),
            "1:10: error: expected sphere, cube, torus, quad, plane, or a file's name in quotes",
        ),
        (
            format!("// @blend(screen){empty}"),
            "1:11: error: `screen` is not one of: none, alpha, premultiplied, add, multiply",
        ),
        (format!("// @target(nothing){empty}"), "1:12: error: `nothing` is no texture with `@buffer`"),
        (format!("// @stencil(rf = 1){empty}"), "1:13: error: `@stencil` has no `rf` here"),
        (texture(0, "t", "@buffer(format = rgb565)") + empty, "1:67: error: a buffer cannot have the format `rgb565`"),
        (
            texture(0, "t", "@buffer(format = r32uint)") + empty,
            "1:50: error: `t` must be a `texture_2d<u32>`, not a `texture_2d<f32>`",
        ),
        (format!("@group(0) @binding(0) var<storage> list: array<f32>;{empty}"), "1:36: error: `list` needs a length"),
        (format!("//! @light(a, point, cone = 3){empty}"), "1:22: error: `@light` has no `cone` here"),
    ] {
        assert_eq!(problems(&text), [format!("a.wgsl:{expected}")]);
    }
}

#[test]
fn input_past_a_limit_is_refused_before_anything_is_allocated() {
    let folder = Folder::new();
    for (text, cause) in [
        (counter("@repeat(5000)"), "4096 pass runs"),
        (counter("").replace("start = (0, 7, 0)", "size = 20000"), "16384 a side"),
        (counter("").replace("start = (0, 7, 0)", "size = 16384, format = rgba32float"), "past the limit of 4096"),
        (
            format!("@group(0) @binding(0) var<storage> list: array<mat4x4f>; // @count(4e9)\n{}", plain("uv, 0")),
            "GPU memory",
        ),
    ] {
        folder.write("a.wgsl", text);
        let (status, out, _) = crate::commands::run(&folder, "check a.wgsl --format short");
        assert!(status == 1 && out.contains(cause), "{out}");
    }
}

/// A window's player, with a clock that the test winds.
struct Playing {
    live: Live,
    player: Player,
    now: Instant,
    gpu: shaderlive::internals::gpu::Gpu,
}

impl Playing {
    fn new(path: &std::path::Path) -> Self {
        let (mut live, gpu) = (Live::open(path), gpu().counting_afresh());
        live.reloaded();
        Self { live, player: Player::new(gpu.clone(), || ()), now: Instant::now(), gpu }
    }

    fn frames(&mut self, count: u32, size: [u32; 2]) {
        for _ in 0..count {
            self.now += Duration::from_micros(16_667);
            self.player.draw(&self.live.session, FrameRequest::exact(self.now, size));
            assert_eq!(self.player.problem(), None);
        }
    }

    fn after(&mut self, count: u32, size: [u32; 2]) -> [u8; 3] {
        self.frames(count, size);
        PictureReader::new(gpu()).read(self.player.exact_picture().unwrap()).unwrap().pixel(0, 0)
    }
}

#[test]
fn state_survives_a_reload_a_resize_and_a_pause_but_not_a_restart() {
    let folder = Folder::new();
    let mut playing = Playing::new(&folder.write("a.wgsl", counter("")));
    assert_eq!(playing.after(10, [8, 8]), [10, 7, 0]);
    folder.write("a.wgsl", counter("").replace("/ 255", "/ 255 + vec4f(0, 0, 1, 0)"));
    playing.live.reloaded();
    assert_eq!(playing.after(1, [33, 5]), [11, 7, 255]);
    playing.player.transport(Transport::TogglePause);
    assert_eq!(playing.after(5, [8, 8]), [11, 7, 255]);
    playing.player.transport(Transport::Step(1));
    assert_eq!(playing.after(5, [8, 8])[0], 12);
    playing.player.transport(Transport::Restart);
    assert_eq!(playing.after(5, [8, 8])[0], 1);
}

#[test]
fn a_once_pass_runs_again_only_for_its_own_inputs() {
    let members =
        "struct Params { time: f32, seed: f32, other: f32 } @group(0) @binding(0) var<uniform> params: Params;\n";
    let text = members.to_owned()
        + &counter("@once")
            .replace("vec4f(1, 0, 0, 0)", "vec4f(1, 0, params.seed + 0 * params.time, 0)")
            .replace("/ 255", "/ 255 * params.other");
    let folder = Folder::new();
    let mut playing = Playing::new(&folder.write("a.wgsl", &text));
    assert_eq!(playing.after(3, [8, 8])[0], 1);
    for (name, runs) in [("other", 1), ("seed", 2)] {
        playing.live.session.edit(Edit::Set(name.into(), vec![1.001])).unwrap();
        assert_eq!(playing.after(3, [8, 8])[0], runs);
    }
    assert_eq!(playing.after(3, [9, 9])[0], 3);
    folder.write("a.wgsl", text.replace("vec4f(1, 0", "vec4f(10, 0"));
    playing.live.reloaded();
    playing.frames(1, [9, 9]);
    playing.live.settle();
    assert_eq!(playing.after(3, [9, 9])[0], 13);

    // Its buffer is gone with the version between, so it has to run for a third.
    for (text, red) in [(plain("0, 0, 0"), 0), (text.replace("vec4f(1, 0", "vec4f(10, 0"), 10)] {
        folder.write("a.wgsl", text);
        playing.live.reloaded();
        assert_eq!(playing.after(3, [9, 9])[0], red);
    }
}

#[test]
fn the_keyboard_texture_has_held_pressed_and_toggled_rows() {
    let (folder, row) = (Folder::new(), |row: u32| format!("textureLoad(keyboard, vec2(65, {row}), 0).r"));
    let mut playing =
        Playing::new(&folder.write("a.wgsl", texture(0, "keyboard", "") + &plain(&[0, 1, 2].map(row).join(", "))));
    playing.frames(1, [2, 2]);
    playing.player.keyboard.set(65, true);
    assert_eq!([playing.after(1, [2, 2]), playing.after(1, [2, 2])], [[255; 3], [255, 0, 255]]);
    playing.player.keyboard.set(65, false);
    assert_eq!(playing.after(1, [2, 2]), [0, 0, 255]);
}

#[test]
fn steady_frames_create_no_resource() {
    for name in ["wind", "rain"] {
        let mut playing = Playing::new(&shaders().join(format!("{name}.wgsl")));
        playing.frames(2, [32, 18]);
        let created = playing.gpu.resources_created();
        playing.frames(25, [32, 18]);
        assert!(created > 0 && playing.gpu.resources_created() == created, "{name}");
    }
}

#[test]
fn a_full_screen_pass_faces_the_viewer() {
    assert_eq!(color_of(&pass("show", "@cull(back)", "1")), [255; 3]);
    assert_eq!(color_of(&pass("show", "@cull(front)", "1")), [0; 3]);
}

#[test]
fn each_comparison_passes_the_references_that_it_names() {
    let mark = pass("mark", "@stencil(ref = 2, pass = replace) @color_mask(none)", "0");
    for (comparison, expected) in [
        ("never", [0, 0, 0]),
        ("less", [255, 0, 0]),
        ("less_equal", [255, 255, 0]),
        ("equal", [0, 255, 0]),
        ("not_equal", [255, 0, 255]),
        ("greater_equal", [0, 255, 255]),
        ("greater", [0, 0, 255]),
        ("always", [255, 255, 255]),
    ] {
        // Red, green and blue show whether the references 1, 2 and 3 pass against the 2 that is stored.
        let tests = [("r", 1), ("g", 2), ("b", 3)].map(|(channel, reference)| {
            pass(channel, &format!("@stencil(compare = {comparison}, ref = {reference}) @color_mask({channel})"), "1")
        });
        assert_eq!(color_of(&(mark.clone() + &tests.concat())), expected, "{comparison}");
    }
}

#[test]
fn each_stencil_operation_stores_its_own_value() {
    for (operation, before, after) in [
        ("keep", 7, 7),
        ("zero", 7, 0),
        ("replace", 7, 9),
        ("invert", 7, 248),
        ("increment_clamp", 255, 255),
        ("increment_wrap", 255, 0),
        ("decrement_clamp", 0, 0),
        ("decrement_wrap", 0, 255),
    ] {
        let text = pass("mark", &format!("@stencil(ref = {before}, pass = replace)"), "0")
            + &pass("change", &format!("@stencil(ref = 9, pass = {operation})"), "0")
            + &pass("show", &format!("@stencil(ref = {after}, compare = equal)"), "1");
        assert_eq!(color_of(&text), [255; 3], "{operation}");
    }
}

#[test]
fn a_sampler_filters_and_wraps_as_annotated() {
    // The buffer has a black texel and a white one.
    let ramp = texture(0, "ramp", "@buffer(size = (2, 1))") + &pass("fill", "@target(ramp)", "step(0.5, uv.x)");
    let samples = [0.45, 1.25, 1.75].map(|u| format!("textureSample(ramp, reader, vec2f({u}, 0.5)).r")).join(", ");
    for (annotations, expected) in [
        ("", [102.0, 255.0, 255.0]),
        ("@filter(nearest)", [0.0, 255.0, 255.0]),
        ("@wrap(repeat)", [102.0, 0.0, 255.0]),
        ("@wrap(mirror)", [102.0, 255.0, 0.0]),
    ] {
        let sampler = format!("@group(0) @binding(0) var reader: sampler; // {annotations}\n");
        assert_near(color_of(&(sampler + &ramp + &plain(&samples))), expected, 1.0);
    }
}

#[test]
fn a_clear_matches_the_shaders_color() {
    let head = "//! @linear\n@group(0) @binding(0) var<uniform> tint: vec4f; // @color @default(#804020)\n";
    for color in ["tint", "#804020", "(#804020)"] {
        let clear = pass("show", &format!("@clear({color}) @color_mask(none)"), "tint");
        let buffer = format!("@group(0) @binding(1) var start: texture_2d<f32>; // @buffer(start = {color})\n");
        for text in [clear, buffer + &pass("show", "", "textureLoad(start, vec2(0), 0)")] {
            assert_near(color_of(&(head.to_owned() + &text)), [128.0, 64.0, 32.0], 1.0);
        }
    }
}

#[test]
fn a_written_depth_hides_what_is_behind_until_a_clear() {
    let at_depth = |name: &str, annotations: &str, color: &str, depth: f32| {
        format!("// {annotations}\n@fragment fn {name}() -> Out {{ return Out(vec4f({color}), {depth:?}); }}\n")
    };
    let near = "struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }\n".to_owned()
        + &at_depth("near", "", "1, 0, 0, 1", 0.25);
    for (annotations, expected) in [("", [255, 0, 0]), ("@clear(0, 0, 0, 1)", [0, 255, 0])] {
        assert_eq!(color_of(&(near.clone() + &at_depth("far", annotations, "0, 1, 0, 1", 0.5))), expected);
    }
}

#[test]
fn arrays_of_two_lengths_need_a_thread_count() {
    let text = "@group(0) @binding(0) var<storage, read_write> few: array<f32, 4>;
        @group(0) @binding(1) var<storage, read_write> many: array<f32, 100>;
        @compute @workgroup_size(1) fn fill() { few[0] = 1; many[0] = 1; }\n";
    let found = problems(&(text.to_owned() + &pass("show", "", "1")));
    assert!(format!("{found:?}").contains("differ in length"), "{found:?}");
}

#[test]
fn an_annotation_follows_a_derived_override() {
    let text = "override half: u32 = 3; override runs: u32 = half * 2;\n".to_owned()
        + &pass("add", "@repeat(runs) @blend(add)", "10.0 / 255, f32(runs) / 255, 0, 1");
    assert_near(draw_with(&effect(&text), "half=5", at([4, 4], 0.0)).pixel(1, 1), [100.0, 100.0, 0.0], 1.0);
}

#[test]
fn a_derived_angle_follows_its_override_in_degrees() {
    let text = "override turns = 0.25;\noverride tilt = turns * 6.2831853; // @angle\n".to_owned()
        + &pass("show", "", "tilt / 6.2831853");
    let effect = effect(&text);
    let tilt = values_with(&effect, "turns=0.5").of(&effect.parameters["tilt"])[0];
    assert!((tilt - 180.0).abs() < 1e-3, "{tilt}");
}
