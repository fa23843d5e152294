//! A bundle does what its effect does, or says what it leaves out.

mod readable;
mod unity;
mod unity_conventions;

use crate::commands::run;
use crate::engines::{accepts, ours};
use crate::support::{Folder, at, draw, draw_with, largest_difference, load, plain, shader};

/// The baked bundle must load without a warning, and draw what `text` does with these values.
#[track_caller]
fn assert_bakes(text: &str, assignments: &str) {
    let folder = Folder::new();
    let original = load(&folder.write("a.wgsl", text));
    let options: String = assignments.split_whitespace().map(|assignment| format!(" --set {assignment}")).collect();
    assert_eq!(run(&folder, &format!("bundle a.wgsl -o b.wgsl --bake{options}")).2, "");
    let baked = load(&folder.path("b.wgsl"));
    let shot = at([16, 16], 0.5);
    let picture = draw(&baked, shot);
    assert!(largest_difference(&picture, &draw_with(&original, assignments, shot)) <= 1, "{}", folder.read("b.wgsl"));
    assert!(largest_difference(&picture, &draw(&original, shot)) > 8, "the values change nothing");
    assert!(baked.parameters.keys().all(|name| ["light.", "sky.", "camera."].iter().any(|it| name.starts_with(it))));
}

#[test]
fn file_annotations_outlast_the_declarations_below_them() {
    let tint = "tint: vec3f, //@color @default(#804020)";
    assert_bakes(&format!("//! @linear\n{}", shader(tint, "params.tint")), "tint=#204080");
    for declaration in ["@group(0) @binding(0) var<uniform> gain: f32;", "override gain: f32;"] {
        let text = format!("//! @linear\n// @range(0, 1)\n{declaration} // @step(0.1)\n{}", plain("vec3f(gain)"));
        assert_bakes(&text, "gain=0.2");
    }
    assert_bakes(&format!("override gain: f32;\nfn unused() {{}} //! @linear\n{}", plain("vec3f(gain)")), "gain=0.2");
}

#[test]
fn only_the_arguments_that_name_a_parameter_are_replaced() {
    let text = "//! @linear
        struct Params {
            add: f32, none: f32, nearest: f32, mips: f32, rgb: f32, shown: f32, times: f32,
            back: vec4f, // @color
            mode: u32, // @choice(Add, Multiply)
        }
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var sum: texture_2d<f32>; // @buffer(mips)
        @group(0) @binding(2) var blocky: sampler; // @filter(nearest)
        // @target(sum) @clear(back) @blend(add) @cull(none) @color_mask(rgb) @repeat(times) @enabled(shown)
        @fragment fn fill() -> @location(0) vec4f { return vec4f(params.add); }
        // @clear(0.1) @blend(mode)
        @fragment fn show() -> @location(0) vec4f { return textureSample(sum, blocky, vec2f(0.5)); }";
    assert_bakes(text, "add=0.05 back=#804020 times=2.6 shown=0.5");
}

#[test]
fn pointers_to_uniforms_and_sums_over_time_are_baked() {
    let text = "struct Wave { speed: f32, @size(12) phase: f32 /* @integrate(speed) */ }
        struct Params {
            waves: array<Wave, 2>,
            wind: vec2f,
            drift: vec2f, // @integrate(wind)
            time: f32, mask: u32,
        }
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var<uniform> clock: f32; // @integrate(time_scale)
        @group(0) @binding(2) var<uniform> time_scale: f32;
        override turn = 0.25; // @angle
        override twice = turn * 2; // @angle
        @fragment fn main() -> @location(0) vec4f {
            let all = &params;
            let wave = &(params.waves[3u & params.mask]);
            return vec4f((*wave).phase * clock, all.drift * (*all).time + twice, 1);
        }";
    assert_bakes(text, "waves[1].speed=0.5 wind=0.2,0.9 time_scale=2 turn=5");
}

const LIT: &str = "#include <lighting>\n#include <mesh>\n// @draw(sphere)
    @fragment fn main(s: Surface) -> @location(0) vec4f {
        return vec4f(0.4 * (incoming(light, s.position, s.normal) + ambient(s.normal)), 1);
    }";

#[test]
fn lights_sky_and_camera_reach_a_wgsl_bundle_and_are_named_for_other_languages() {
    let values = "light.sun.color=1,0,0 sky.top=#00ff00 camera.position=1,1,2";
    assert_bakes(LIT, values);
    let declared = "//! @light(sun, spot, intensity = 4, shadows = false) @sky(intensity = 2) @camera(fov = 30)";
    assert_bakes(&format!("{declared}\n{LIT}"), values);

    let folder = Folder::new();
    folder.write("a.wgsl", LIT);
    let (status, _, said) = run(&folder, "bundle a.wgsl -o a.spv --set light.sun.color=1,0,0 --set mesh.sphere=cube");
    assert_eq!(status, 0);
    assert!(
        said.contains("must set `light.sun.color`") && said.contains("must load `cube` as `mesh.sphere`"),
        "{said}"
    );
}

#[test]
fn hlsl_and_metal_say_what_else_a_dispatch_needs() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>; // @count(4)
        var<workgroup> tally: u32;
        struct Ids { @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u }
        fn last(ids: Ids) -> u32 { return ids.count.x - 1; }
        @compute @workgroup_size(2) fn main(ids: Ids) { out[ids.id.x] = last(ids) + arrayLength(&out) + tally; }
        @compute @workgroup_size(1) fn bare(@builtin(num_workgroups) count: vec3u) { out[0] = count.y; }",
    );
    ours(&folder, "bundle a.wgsl -o a.hlsl");
    assert!(folder.read("a.hlsl").starts_with("// num_workgroups: register b1,"));
    for (entry, reads_id) in [("main", true), ("bare", false)] {
        let listing = accepts(&folder, &format!("glslangValidator -D -V -H -S comp -e {entry} a.hlsl"));
        assert!(listing.contains("\"num_workgroups\""), "{listing}");
        assert_eq!(listing.matches("BuiltIn WorkgroupId").count(), usize::from(reads_id), "{listing}");
    }
    ours(&folder, "bundle a.wgsl -o a.metal");
    for line in [
        "// _buffer_sizes: buffer 1, a uint with the size in bytes of each of: out\n",
        "_buffer_sizes [[buffer(1)]]",
        "// main: entry point main_\n",
        "// main: dispatch threadgroups of 2 x 1 x 1\n//   tally: threadgroup memory 0, 16 bytes\n",
    ] {
        assert!(folder.read("a.metal").contains(line), "{line}");
    }
}

#[test]
fn a_long_chain_of_branches_stays_small_and_takes_the_same_branches() {
    let chain = |length: u32| {
        let links: String =
            (1..length).map(|at| format!("else if x < {at} && x > -9 {{ return {at}.0; }}\n")).collect();
        let pick = format!("fn pick(x: i32) -> f32 {{ if x < 0 {{ return 0.0; }} {links} else {{ return 255.0; }} }}");
        let count = pick.replace("pick", "count").replace("{ if", "{ var n = 0.0; if").replace("return", "n +=");
        let count = count.replace("} }", "} return n; }");
        format!("{pick}\n{count}\n{}", plain("pick(i32(uv.x * 48)) / 255, count(i32(uv.x * 48)) / 255, 0"))
    };
    let folder = Folder::new();
    folder.write("long.wgsl", chain(1100));
    for output in ["a.frag", "a.hlsl", "a.metal"] {
        ours(&folder, &format!("bundle long.wgsl -o {output}"));
        assert!(folder.read(output).len() < 3 << 20, "{output}");
    }
    ours(&folder, "bundle long.wgsl -o a.spv");
    accepts(&folder, "spirv-val --target-env vulkan1.1 a.spv");

    // The GLSL is turned back into WGSL, to be drawn.
    folder.write("short.wgsl", chain(40));
    ours(&folder, "bundle short.wgsl -o short.frag");
    let module = naga::front::glsl::Frontend::default()
        .parse(&naga::ShaderStage::Fragment.into(), &folder.read("short.frag"))
        .unwrap();
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
    let cut = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap();
    let picture = draw(&load(&folder.write("cut.wgsl", cut)), at([48, 1], 0.0));
    for x in 0..48 {
        let expected = if x < 39 { x as u8 + 1 } else { 255 };
        assert_eq!(picture.pixel(x, 0), [expected, expected, 0], "at {x}");
    }
}
