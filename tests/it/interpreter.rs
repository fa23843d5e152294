//! The interpreter draws what the exact build draws, and refuses what it cannot run.

mod generated;

use std::sync::Arc;

use shaderlive::internals::bytecode::{Invocation, Unsupported};
use shaderlive::internals::compile::{BuiltJob, Program};
use shaderlive::internals::effect::Effect;
use shaderlive::internals::export::{Image, PictureReader};
use shaderlive::internals::gpu::Driver;
use shaderlive::internals::params::{Inputs, Moment};
use shaderlive::internals::pipeline::{Pipeline, PipelineKey, Plan, common_interpreters};
use shaderlive::internals::render::{Executor, Pace, Softness};

use crate::slices::{Frames, patient_gpu};
use crate::support::{effect, gpu, largest_difference, plain, values_with};

const SIZE: [u32; 2] = [16, 8];

/// Returns the driver with as many registers for quads as a GPU has.
fn driver() -> Driver {
    let mut driver = gpu().driver;
    driver.quirks.compiles_arrays_slowly = false;
    driver
}

fn plan_of(effect: &Arc<Effect>) -> Plan {
    Plan::new(effect.clone(), values_with(effect, ""), gpu().driver).unwrap()
}

/// Returns the program with each job that has a fragment stage interpreted.
#[track_caller]
fn interpreted(exact: &Program) -> Program {
    static PIPELINES: std::sync::Mutex<Vec<(PipelineKey, Arc<Pipeline>)>> = std::sync::Mutex::new(Vec::new());
    let mut program = exact.clone();
    for (built, job) in program.jobs.iter_mut().zip(&exact.plan.jobs) {
        let variant = match job.interpreted(driver()) {
            Err(Unsupported::NoFragmentStage) => continue,
            other => Arc::new(other.unwrap()),
        };
        let desc = &variant.pipeline_desc;
        let mut pipelines = PIPELINES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if pipelines.iter().all(|(key, _)| *key != desc.key) {
            pipelines.push((desc.key, Arc::new(Pipeline::build(&gpu(), desc).unwrap())));
        }
        let (_, pipeline) = pipelines.iter().find(|(key, _)| *key == desc.key).unwrap();
        *built = BuiltJob { pipeline: pipeline.clone(), variant, ..built.clone() };
    }
    program
}

/// Returns `None` if the frame was cut short.
fn draw(program: Program, size: [u32; 2]) -> Option<Image> {
    let program = Arc::new(program);
    let mut executor = Executor::new(gpu(), true);
    let (integrals, keyboard) = Default::default();
    let moment = Moment { time: 1.5, ..Default::default() };
    let inputs = Inputs { values: &program.plan.values, integrals: &integrals, keyboard: &keyboard, moment, size };
    executor.draw(&program, &inputs, Pace::Advance).ok()?;
    executor.verify().ok()?;
    Some(PictureReader::new(gpu()).read(executor.picture().unwrap()).unwrap())
}

/// Returns the exact picture and the interpreted one.
#[track_caller]
pub fn pictures(effect: &Arc<Effect>, size: [u32; 2]) -> (Image, Image) {
    let exact = Program::build(&gpu(), &plan_of(effect)).unwrap();
    let preview = draw(interpreted(&exact), size).unwrap();
    (draw(exact, size).unwrap(), preview)
}

/// Returns the picture, which must not be of one colour.
#[track_caller]
fn assert_one_matches(text: &str, tolerance: u8) -> Image {
    let (exact, preview) = pictures(&effect(text), SIZE);
    assert!(exact.pixels.iter().any(|pixel| *pixel != exact.pixels[0]), "this draws one colour:\n{text}");
    let difference = largest_difference(&exact, &preview);
    assert!(difference <= tolerance, "the interpreter is off by {difference} for:\n{text}");
    exact
}

/// Tries both kinds of invocation on a text whose last pass is a [`stage`].
#[track_caller]
fn assert_matches(text: &str, tolerance: u8) -> Image {
    let [in_quads, in_pixels] = for_each_invocation(text);
    assert_one_matches(&in_pixels, tolerance);
    assert_one_matches(&in_quads, tolerance)
}

/// Returns the text, and then the same with a vertex stage of its own for the pass `main`.
#[track_caller]
fn for_each_invocation(text: &str) -> [String; 2] {
    let own_vertex = "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i % 2) * 4 - 1, f32(i / 2) * 4 - 1, 0, 1);
        }
        // @draw(vertices(3), vertex = corner) @cull(none)
        @fragment fn main(";
    let texts = [text.to_owned(), text.replace("@fragment fn main(", own_vertex)];
    assert_eq!(texts.each_ref().map(|text| invocation(text)), [Invocation::Quad, Invocation::Pixel]);
    texts
}

fn invocation(text: &str) -> Invocation {
    let variant = plan_of(&effect(text)).jobs.last().unwrap().interpreted(driver()).unwrap();
    variant.interpreted.unwrap().bytecode.interpreter.invocation
}

fn refusal(text: &str) -> Option<Unsupported> {
    plan_of(&effect(text)).jobs.last().unwrap().interpreted(driver()).err()
}

/// Returns a stage with these statements, in which `p` is the pixel.
fn stage(statements: &str) -> String {
    format!(
        "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{ let p = vec2i(at.xy);\n{statements}\n}}\n"
    )
}

/// Returns a stage in which each row of pixels shows one of these `vec3f`s. `v` and `w` change along the row, and `u` is
/// a uniform, so that the host works out what depends on it alone.
fn rows(expressions: &[&str]) -> String {
    let cases: String =
        (0..).zip(expressions).map(|(row, it)| format!("case {row} {{ shown = vec3f({it}); }}\n")).collect();
    let body = format!(
        "let v = vec3f(0.11, 0.23, 0.07) + at.x * vec3f(0.05, 0.03, 0.04); let w = 1.1 - v.yzx * 0.9;
        let u = params.u; let i = p.x * vec3i(1, -3, 77) - 5; let n = vec3u(i);
        var shown: vec3f;
        switch p.y {{ {cases} default {{}} }}
        return vec4f(0.5 + 0.5 * sin(shown), 1);"
    );
    format!(
        "struct Params {{ u: vec3f, // @default(0.3, 0.6, 0.8)\n}}\n@group(0) @binding(0) var<uniform> params: Params;\n{}",
        stage(&body)
    )
}

#[test]
fn generated_shaders_match_the_exact_build() {
    // A shader that keeps too many values for quads would try the same interpreter twice.
    let texts: Vec<_> = (0..32).map(generated::shader).filter(|text| invocation(text) == Invocation::Quad).collect();
    assert!(texts.len() >= 20, "only {} fit", texts.len());
    for text in texts {
        assert_matches(&text, 0);
    }
}

#[test]
fn built_in_functions_match_on_the_device_and_on_the_host() {
    let of_floats = [
        "sin(v) + 2 * cos(v * 3 + 1) + tan(v)",
        "asin(v) + 2 * acos(v) + 3 * atan(v) + atan2(v, -w)",
        "sinh(v) + 2 * cosh(v) + 3 * tanh(v) + asinh(v) + acosh(v + 1) + atanh(v * 0.5)",
        "exp(v) + 2 * exp2(v) + 3 * log(v) + log2(v) + pow(v, w) + pow(-v, vec3(2)) + ldexp(v, vec3(2))",
        "pow(v, vec3(1, 3, 4)) + 2 * pow(w, vec3(5, 6, 2)) + pow(-v.x, 2.0) + pow(w.y, 5.0)",
        "sqrt(v) + inverseSqrt(v) + v / w + radians(v) + degrees(v) / 50 + fma(v, w, v) + (v * 7) % 2",
        "ceil(v * 4.1) + round(v * 3.1) + trunc(v * -6.1) + modf(v * 3.1).fract + sign(v - 0.46) + step(w, v) + fract(v * 2.1)",
        "smoothstep(vec3(0.2), w + 1, v) + mix(v, w, 0.3) + 2 * mix(w, v, v) + clamp(v, vec3(0.3), w) + saturate(v * 2)",
        "v - 0.3 * floor(v / 0.3) + abs(v - 0.4) - w + min(v + 0.2, w) + 2 * max(v, w - 0.3)",
        "normalize(v) + cross(v, w) + distance(v, w) + length(v.xy) + dot(v.xyzx, w.xyzy) + length(v)",
        "reflect(v, w) + refract(normalize(v), -normalize(w), 1.2) + faceForward(v, w, v - 0.46)",
        "(mat3x3f(v, w, v * w) * transpose(mat3x3f(w, v, v))) * v + v * mat3x3f(w, v, w) + determinant(mat3x3f(v, w, v * v))",
        "(mat2x3f(v, w) * mat3x2f(v.xy, w.xy, v.zx))[1] + (v.xy * mat3x2f(v.xy, w.xy, v.zx)) + (mat2x3f(v, w) * v.x)[0]",
    ];
    let of_integers = [
        "i / 3 + i % 4 + 7 / i + abs(i) + sign(i) + clamp(i, vec3(-4), vec3(9))",
        "n / 7000000 + n % 5 + min(n, vec3(3)) + max(n % 7, vec3(2))",
        "(i >> vec3(2)) + (i << vec3(1)) + (~i & vec3(5)) + (i | vec3(6)) + vec3i(n >> vec3(29))",
        "countOneBits(n) + countLeadingZeros(n) + 2 * countTrailingZeros(n) + (reverseBits(n) >> vec3(27))",
        "firstLeadingBit(i) + 2 * firstTrailingBit(i) + vec3i(firstLeadingBit(n)) + dot(i, vec3(1, 2, 0))",
    ];
    let all: Vec<_> = of_floats.into_iter().chain(of_integers).collect();
    for expressions in all.chunks(6) {
        let text = rows(expressions);
        assert_matches(&text, 1);
        let from_uniform =
            text.replace("at.x * vec3f", "params.u * 9 * vec3f").replace("p.x * vec3i", "i32(params.u.y * 9) * vec3i");
        assert_matches(&from_uniform, 1);
    }
}

#[test]
fn a_smooth_step_of_no_width_keeps_its_direction() {
    // The width is 0 in turn as a constant, on the host and on the device.
    for width in ["0.0", "floor(params.level)", "floor(uv.x)"] {
        let text = crate::support::shader("level: f32, // @default(0.2)", &format!("edges({width}, uv.x - 0.5)"))
            + "fn edges(width: f32, x: f32) -> vec3f {
                return vec3f(smoothstep(0, width, x), smoothstep(-width, width, x), smoothstep(width, 0, x));
            }";
        let (_, preview) = pictures(&effect(&text), SIZE);
        // Two constant edges cannot tell which way they were meant, and rise.
        let [before, after] = if width == "0.0" { [0, 255] } else { [255, 0] };
        assert_eq!([preview.pixel(2, 0), preview.pixel(13, 0)], [[0, 0, before], [255, 255, after]], "{width}");
    }
}

#[test]
fn a_uniform_that_changes_needs_no_new_bytecode() {
    let text = crate::support::shader("level: f32, // @default(0.2)", "vec3f(sqrt(params.level), uv.x, 0)");
    let effect = effect(&text);
    let preview = Arc::new(interpreted(&Program::build(&gpu(), &plan_of(&effect)).unwrap()));
    let mut executor = Executor::new(gpu(), true);
    for (assignment, red) in [("level=0.04", 51), ("level=0.64", 204)] {
        let (integrals, keyboard, moment) = Default::default();
        let values = &values_with(&effect, assignment);
        let inputs = Inputs { values, integrals: &integrals, keyboard: &keyboard, moment, size: SIZE };
        executor.draw(&preview, &inputs, Pace::Advance).unwrap();
        assert_eq!(PictureReader::new(gpu()).read(executor.picture().unwrap()).unwrap().pixel(0, 0)[0], red);
    }
}

#[test]
fn arrays_of_any_kind_take_computed_indices() {
    let numbers = (0..300).map(|index| format!("{}.0", index * 7 % 31)).collect::<Vec<_>>().join(", ");
    let declarations = format!(
        "struct Item {{ weight: f32, color: vec3f }}
        struct Params {{ m: mat3x3f, colors: array<vec4f, 2>, // @default(0.1, 0.2, 0.3, 1, 0.5, 0.4, 0.2, 1)
        }}
        @group(0) @binding(0) var<uniform> params: Params;
        @group(0) @binding(1) var<storage, read_write> items: array<Item>; // @count(6)
        const TABLE = array({numbers});
        @compute @workgroup_size(6) fn fill(@builtin(local_invocation_index) i: u32) {{ // @threads(6)
            items[i] = Item(f32(i) / 8, vec3f(0.1, 0.2, 0.3) * f32(i));
        }}"
    );
    let body = "var large: array<f32, 32>;
        for (var i = 0; i < 16; i++) { large[i + p.y] = TABLE[i * 14 + p.x]; }
        let item = items[u32(p.x) % arrayLength(&items)];
        let color = item.color * item.weight + params.colors[p.y % 2].rgb + params.m[p.x % 3] * 0.1;
        return vec4f(color.xy, large[p.x + p.y] / 32, 1);";
    let text = declarations + "\n" + &stage(body);
    assert_matches(&text, 1);

    let too_large_for_quads = text.replace("array<f32, 32>", "array<f32, 160>").replace("+ p.y]", "* 9 + p.y]");
    assert_eq!(invocation(&too_large_for_quads), Invocation::Pixel);
    assert_one_matches(&too_large_for_quads, 1);
}

#[test]
fn derivatives_see_the_neighbouring_pixels() {
    let body = "var f = at.x * at.x + 3 * at.y;
        for (var i = 0; i < p.x % 3; i++) { f += 1; }
        return vec4f(vec3f(dpdxFine(f), dpdy(f), fwidthCoarse(f)) / 255, 1);";
    // Between the centres 2.5 and 3.5 the square grows by 6, and the loop runs twice less.
    assert_eq!(assert_matches(&stage(body), 0).pixel(2, 0), [4, 3, 7]);
}

#[test]
fn a_quad_that_a_branch_splits_has_no_slope_and_samples_the_full_size() {
    let text = "diagnostic(off, derivative_uniformity);
        @group(0) @binding(0) var stripes: texture_2d<f32>; // @buffer(size = 64, mips)
        @group(0) @binding(1) var blocky: sampler; // @filter(nearest)
        // @target(stripes)
        @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(f32(i32(at.x) % 2), 0, 0, 1);
        }\n";
    let body = "if p.x < 5 && p.y < 5 {
            let texel = vec2f(p * 4) + 1.5;
            return vec4f(textureSample(stripes, blocky, texel / 64).r, vec2f(dpdx(texel.x), dpdy(texel.y)) / 255, 1);
        }
        return vec4f(0, 0, 0, 1);";
    for text in for_each_invocation(&(text.to_owned() + &stage(body))) {
        let (_, preview) = pictures(&effect(&text), SIZE);
        let [blended, across, down] = preview.pixel(3, 3);
        assert!(blended.abs_diff(128) <= 1, "a whole quad sampled {blended}");
        assert_eq!([across, down], [4, 4]);
        for [x, y] in [[4, 2], [3, 4], [4, 4]] {
            assert_eq!(preview.pixel(x, y), [255, 0, 0], "at {x}, {y}");
        }
    }
}

#[test]
fn a_discarded_pixel_keeps_what_lay_under_it() {
    let body = "for (var i = 0; i < 9; i++) { if p.x == 3 { if i == 2 { discard; } } else if i == p.y { break; } }
        return vec4f(1, 0, 0, 1);";
    let picture = assert_matches(&(plain("0, 0, 1").replace("main", "under") + &stage(body)), 0);
    assert_eq!([picture.pixel(3, 4), picture.pixel(2, 4)], [[0, 0, 255], [255, 0, 0]]);
}

#[test]
fn full_screen_inputs_are_those_of_the_generated_vertex_stage() {
    let text = "@fragment fn main(@location(0) uv: vec2f, @location(1) position: vec3f, @location(2) color: vec4f)
        -> @location(0) vec4f { return vec4f(uv.y, position.y * 0.5 + 0.5, color.g * uv.x, 1); }";
    assert_eq!(assert_one_matches(text, 1).pixel(0, 0), [16, 239, 8]);
}

#[test]
fn textures_are_sampled_loaded_and_measured() {
    let text = "@group(0) @binding(0) var tiles: texture_2d<f32>; // @buffer(size = 32, mips)
        @group(0) @binding(1) var smooth_repeat: sampler; // @wrap(repeat)
        @group(0) @binding(2) var blocky: sampler; // @filter(nearest)
        // @target(tiles)
        @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4f(at.xy / 32, f32((i32(at.x) ^ i32(at.y)) & 2) / 2, 1);
        }\n";
    let body = "let uv = at.xy / vec2f(16, 8);
        let reads = array(
            textureSample(tiles, smooth_repeat, uv * vec2f(2, 1)),
            textureSampleBias(tiles, smooth_repeat, uv * vec2f(1, 0.5), -1),
            textureSampleLevel(tiles, blocky, uv * 1.3, 1),
            textureSampleGrad(tiles, smooth_repeat, uv, vec2f(0.125, 0), vec2f(0, 0.125)),
            textureLoad(tiles, p, 1),
            vec4f(vec3f(vec3(textureDimensions(tiles, 1), textureNumLevels(tiles))) / 255, 1));
        return reads[p.y % 6];";
    let picture = assert_matches(&(text.to_owned() + &stage(body)), 2);
    assert_eq!(picture.pixel(0, 5), [16, 16, 6]);
}

#[test]
fn soft_and_sliced_previews_of_any_size_match() {
    let body = "return vec4f(at.x / 255, at.y / 255, fwidth(at.x * 30 + at.y * 50) / 255, 1);";
    for text in for_each_invocation(&stage(body)) {
        let exact = Program::build(&gpu(), &plan_of(&effect(&text))).unwrap();
        let [mut exact, mut preview] =
            [exact.clone(), interpreted(&exact)].map(|program| Frames::of(patient_gpu(), program, [251, 201]));
        // A whole frame after a sliced one must not start where that one's last part did.
        for (frame, (divisor, slice_seconds)) in (0..).zip([(1, 0.0), (1, 1e9), (2, 0.0), (3, 1e9)]) {
            preview.executor.slice_seconds = slice_seconds;
            let softness = Softness { divisor, ..Softness::NONE };
            let [exact, preview] = [&mut exact, &mut preview].map(|frames| frames.draw(frame, softness.clone()));
            assert!(largest_difference(&exact, &preview) <= 1, "at 1/{divisor}:\n{text}");
            assert_eq!(preview.pixel(40, 40)[2], 80);
        }
    }
}

#[test]
fn steady_previews_make_no_resources() {
    let gpu = patient_gpu().counting_afresh();
    let exact = Program::build(&gpu, &plan_of(&effect(&plain("uv, 0")))).unwrap();
    let mut frames = Frames::of(gpu.clone(), interpreted(&exact), SIZE);
    let created = [0, 1, 2, 3, 4].map(|frame| {
        frames.draw(frame, Softness::NONE);
        gpu.resources_created()
    });
    assert!(created[2] > 0 && created[2] == created[4], "{created:?}");
}

#[test]
fn quads_reach_every_target_through_its_blending_and_depth_test() {
    let text = "@group(0) @binding(0) var shades: texture_2d<f32>; // @buffer(data)
        @group(0) @binding(1) var counts: texture_2d<f32>; // @buffer(data)
        struct Two { @location(0) shade: vec4f, @location(1) count: vec4f }
        // @target(shades, counts)
        @fragment fn fill(@builtin(position) at: vec4f) -> Two { return Two(vec4f(at.y / 8), vec4f(floor(at.x) * 10)); }
        struct Deep { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        // @depth(test = less)
        @fragment fn ramp(@location(0) uv: vec2f) -> Deep { return Deep(vec4f(0, 0, 1, 1), uv.x); }
        // @depth(test = less) @blend(alpha)
        @fragment fn over(@builtin(position) at: vec4f, @builtin(front_facing) is_front: bool) -> Deep {
            let p = vec2u(at.xy);
            let color = vec3f(textureLoad(shades, p, 0).r, textureLoad(counts, p, 0).r / 255, f32(is_front));
            return Deep(vec4f(color * at.w, 0.5 + at.z), 0.5);
        }";
    let picture = assert_one_matches(text, 1);
    assert_eq!([picture.pixel(2, 7), picture.pixel(12, 7)], [[0, 0, 255], [120, 60, 255]]);
}

#[test]
fn meshes_with_lights_shadows_and_holes_match() {
    let text = "//! @linear @camera(position = (0, 2, 5))
        //! @light(sun, directional, direction = (-1, -2, -1), shadows)
        #include <lighting>
        #include <mesh>
        // @draw(torus, rotation = (30, 0, 0)) @draw(plane, position = (0, -1, 0), scale = 4)
        @fragment fn main(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
            if surface.position.y > 0 && surface.position.x > 0.3 { discard; }
            let normal = normalize(surface.normal);
            let direct = saturate(dot(normal, to_light(light, surface.position))) * incoming(light, surface.position, normal);
            return vec4f(0.6 * (direct + ambient(normal)) * vec3f(1, f32(is_front), surface.uv.x), 1.0);
        }";
    let (exact, preview) = pictures(&effect(text), [64, 36]);
    assert!(exact.pixels.iter().collect::<std::collections::HashSet<_>>().len() > 50);
    assert!(largest_difference(&exact, &preview) <= 2);
}

#[test]
fn a_long_function_that_is_called_often_needs_few_registers() {
    let terms: String = (0..300).map(|n| format!("sum += abs(p.x - {n}) * p.y * sin(time + {n});\n")).collect();
    let text = format!(
        "@group(0) @binding(0) var<uniform> time: f32;\nfn f(p: vec2f) -> f32 {{ var sum = 0.0;\n{terms}return sum; }}\n"
    );
    let body = "var x = f(at.xy) - f(at.xz); for (var i = 0; i < p.x; i++) { x += f(vec2(x)); } return vec4f(x);";
    assert_eq!(refusal(&(text + &stage(body))), None);
}

#[test]
fn a_loop_that_never_ends_fails_the_frame_unless_its_pixel_is_discarded() {
    let endless = stage("var x = at.x; while x > 0 || p.x == 5 { x -= 1; } return vec4f(x);");
    let exact = Program::build(&gpu(), &plan_of(&effect(&endless))).unwrap();
    assert!(draw(interpreted(&exact), [8, 2]).is_none());
    assert!(draw(interpreted(&exact), [4, 2]).is_some());

    let discarded = endless.replace("x -= 1;", "x -= 1; if x < -9 { discard; }");
    let exact = Program::build(&gpu(), &plan_of(&effect(&discarded))).unwrap();
    assert!(draw(interpreted(&exact), [8, 2]).is_some());
}

#[test]
fn plain_passes_share_an_interpreter_that_is_known_ahead() {
    let common: Vec<_> = common_interpreters(driver()).iter().map(|(desc, _)| desc.key).collect();
    let textured =
        "@group(0) @binding(0) var image: texture_2d<f32>;\n".to_owned() + &plain("textureLoad(image, vec2(0), 0).rgb");
    for text in [plain("uv, 0"), stage("return sin(at);"), textured] {
        let variant = plan_of(&effect(&text)).jobs[0].interpreted(driver()).unwrap();
        assert!(common.contains(&variant.pipeline_desc.key), "{text}");
    }
}

#[test]
fn what_cannot_be_interpreted_is_refused_with_a_reason() {
    let counter = "@group(0) @binding(0) var<storage, read_write> count: u32;\n";
    assert_eq!(refusal(&(counter.to_owned() + &stage("count += 1; return at;"))), Some(Unsupported::WritesResource));
    assert!(matches!(refusal(&stage("return unpack4x8unorm(u32(p.x));")), Some(Unsupported::Feature(_))));
    let large = "var large: array<f32, 5000>; large[p.x] = 1; return vec4f(large[p.y]);";
    assert_eq!(refusal(&stage(large)), Some(Unsupported::TooManyValues));

    let doubling: String =
        (1..18).map(|n| format!("fn f{n}(x: f32) -> f32 {{ return f{0}(f{0}(x)); }}\n", n - 1)).collect();
    let text = format!("fn f0(x: f32) -> f32 {{ return sin(x); }}\n{doubling}{}", stage("return vec4f(f17(at.x));"));
    assert_eq!(refusal(&text), Some(Unsupported::TooLong));

    let plan = plan_of(&effect(&plain("uv, 0")));
    assert_eq!(plan.jobs[0].interpreted(Driver::USUAL).err(), Some(Unsupported::Device));
}
