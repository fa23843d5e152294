//! HLSL and GLSL bundles read like their source, and give its values when another compiler builds them.

use crate::commands::run;
use crate::engines::{accepts, ours};
use crate::hlsl::glslang;
use crate::support::{Folder, load, plain, shaders};
use crate::wgsl::assert_holds;

/// Bundles `a.wgsl`, which must need no warning, and returns the code.
#[track_caller]
fn bundled(folder: &Folder, output: &str) -> String {
    let (status, _, said) = run(folder, &format!("bundle a.wgsl -o {output}"));
    assert_eq!((status, said.as_str()), (0, ""), "{output}");
    folder.read(output.split(' ').next().unwrap())
}

/// The conditions must hold in WGSL, and in both bundles as glslang compiles them. `one` is 1, and no constant.
#[track_caller]
fn assert_hold_in_bundles(declarations: &str, statements: &str, conditions: &[&str]) {
    assert_holds(declarations, statements, conditions);
    assert_hold_in_compute(
        &format!("{declarations}\nstruct Memory {{ results: array<vec4f> }}"),
        statements,
        conditions,
    );
}

/// `declarations` has a struct `Memory` for the one buffer, which starts with `results`.
#[track_caller]
fn assert_hold_in_compute(declarations: &str, statements: &str, conditions: &[&str]) {
    let stores =
        conditions.iter().enumerate().map(|(at, it)| format!("memory.results[{at}] = vec4f(2.0 * f32(all({it})));\n"));
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        format!(
            "{declarations}\n@group(0) @binding(0) var<storage, read_write> memory: Memory; // @count(bytes = 1024)
            @compute @workgroup_size(1) fn main() {{\nlet one = i32(memory.results[0].x);\n{statements}\n{}}}",
            stores.collect::<String>()
        ),
    );
    for (output, options) in [("a.hlsl", "-D -S comp -e main"), ("a.comp", "")] {
        let code = bundled(&folder, output);
        // glslang measures a `ByteAddressBuffer` in words, where Direct3D does so in bytes.
        folder.write(output, code.replace("data.GetDimensions(count);", "data.GetDimensions(count); count *= 4;"));
        accepts(&folder, &format!("glslangValidator -V {options} -o a.spv {output}"));
        let results = glslang::run(&bytemuck::pod_collect_to_vec(&std::fs::read(folder.path("a.spv")).unwrap()), 64);
        let failed: Vec<_> = conditions.iter().zip(results).filter(|(_, result)| *result != [2.0; 4]).collect();
        assert!(failed.is_empty(), "{failed:?} in\n{code}");
    }
}

#[test]
fn the_code_reads_like_its_source() {
    let folder = Folder::new();
    let text = "// By someone.

const TAU = 6.2832; // A whole turn.

/* Adds waves up,
   each half as high. */
fn waves(p: vec2f, count: i32) -> f32 {
    var sum = 0.0;

    for (var i = 0; i < count; i++) {
        // The first is the widest.
        sum += sin(TAU * p.x * f32(i)) / exp2(f32(i));
    }
    return select(0, mix(sum, 1, fract(p.y)), p.x > 0.5);
}
";
    folder.write("a.wgsl", format!("{text}{}", plain("vec3f(waves(uv, 4))")));
    let hlsl = "static const float TAU = 6.2832; // A whole turn.

// Adds waves up,
// each half as high.
float waves(float2 p, int count) {
    float sum = 0.0;

    for (int i = 0; i < count; i++) {
        // The first is the widest.
        sum += sin(TAU * p.x * float(i)) / exp2(float(i));
    }
    return p.x > 0.5 ? lerp(sum, 1.0, frac(p.y)) : 0.0;
}
";
    let glsl = hlsl.replace("static ", "").replace("float2", "vec2").replace("lerp", "mix").replace("frac", "fract");
    for (output, expected) in [("a.hlsl", hlsl), ("a.frag", &glsl)] {
        let code = bundled(&folder, output);
        assert!(code.contains(expected) && code.contains("// By someone.\n"), "{code}");
    }
}

#[test]
fn every_example_is_readable_and_each_of_its_entry_points_compiles() {
    let folder = Folder::new();
    for path in std::fs::read_dir(shaders()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        for output in ["a.hlsl", "a.glsl", "a.wgsl"] {
            let (status, _, said) = run(&folder, &format!("bundle '{}' -o {output}", path.display()));
            assert!(status == 0 && !said.contains("hard to edit"), "{}: {said}", path.display());
        }
        let module = naga::front::wgsl::parse_str(&folder.read("a.wgsl")).unwrap();
        for entry in &module.entry_points {
            let stage = &format!("{:?}", entry.stage).to_lowercase()[..4];
            accepts(&folder, &format!("glslangValidator -l -S {stage} -DENTRY_{} a.glsl", entry.name));
            let code = folder.read("a.hlsl");
            let renamed = code.lines().find_map(|line| line.strip_prefix(&format!("// {}: entry point ", entry.name)));
            accepts(
                &folder,
                &format!("glslangValidator -D -V -S {stage} -e {} a.hlsl", renamed.unwrap_or(&entry.name)),
            );
        }
    }
}

#[test]
fn arithmetic_keeps_its_values() {
    let declarations = "const HALF = 1 / 2; const THREE = 3; const ALL = 0xffffffff; const BIG = 1 << 40;
        const WHOLE = array(1, 2, 3); const FADE = saturate(vec2(0.5, 2.0)) % 0.75;
        fn last(all: array<f32, 3>) -> f32 { return all[2]; }";
    let statements = "let zero = one - 1; let least = one << 31; let f = f32(one); let v = vec3(one, -one, 2);";
    let conditions = [
        "f * HALF == 0 && f * THREE / 2 == 1.5 && f * (7 / 2) == 3",
        "u32(one) + ALL == 0 && f * (BIG >> 38) == 4 && u32(one) * THREE == 3",
        "last(WHOLE) == 3 && WHOLE[one] == 2 && all(FADE == vec2(0.5, 0.25))",
        "-7.5 * f % 2 == -1.5 && all(vec2(7.5, -7.5) * f % -2 == vec2(1.5, -1.5))",
        "-one % 3 == -1 && 7 % (-3 * one) == 1 && -7 * one / 2 == -3",
        "vec2(-7, 7) % vec2(3 * one, zero) == vec2(-1, 0)",
        "5 / zero == 5 && 5u / u32(zero) == 5 && 5u % u32(zero) == 0",
        "least / -one == least && least % -one == 0 && least == -2147483648",
        "one << (33u * u32(one)) == 2 && least >> 31 == -1",
        "i32(-1.5 * f) == -1 && u32(-1.5f) == 0 && all(vec2u(vec2(2.5, 3.5) * f) == vec2u(2, 3))",
        "(v > vec3(0)) == vec3(true, false, true)",
        "(!(v == vec3(1)) & (v < vec3(2)) | vec3(one == 1, false, false)) == vec3(true, true, false)",
        "select(vec3(0), v, v > vec3(0)) == vec3(1, 0, 2)",
        "select(vec2(1.0), vec2(f * 2), vec2(true, false)) == vec2(2.0, 1.0)",
        "2 * select(1, 2, one == 1) + 1 == 5 && - -one == 1 && one - -one == 2 && ~one == -2",
        "sign(-3 * f) / 2 == -0.5 && round(2.5 * f) == 2 && fma(f, 2, 3) == 5 && abs(u32(one)) == 1",
        "bitcast<u32>(f) == 0x3f800000u && bitcast<f32>(0x40000000 * one) == 2 && bitcast<u32>(-one) == ALL",
        "abs(asinh(f) - 0.88137) < 1e-4 && abs(atan2(f, -f) - 2.35619) < 1e-4 && 0x1p-1 * f == .5",
        "mat2x3(1, 2, 3, 4, 5, 6) * vec2(f, 10) == vec3(41, 52, 63)",
        "vec3(f, 10, 100) * mat2x3(1, 2, 3, 4, 5, 6) == vec2(321, 654)",
        "(mat2x2(f, 2, 3, 4) * mat3x2(1, 0, 0, 1, 1, 1))[2] == vec2(4, 6)",
        "(transpose(mat2x3(f, 2, 3, 4, 5, 6)) * 2)[1] == vec2(4, 10)",
        "vec3f(f).zy + vec2f() + mat2x2f()[1] == vec2(1)",
    ];
    assert_hold_in_bundles(declarations, statements, &conditions);
}

#[test]
fn control_flow_scopes_and_pointers_keep_their_meaning() {
    let declarations = "struct Pair { sample: i32, in: array<vec2f, 2> }
        alias Row = array<Pair, 12>;
        const TWO = 2;
        const FIRST = Pair(TWO, array(vec2(5), vec2(6)));
        var<private> calls: i32;
        var<private> rows: Row;
        fn bump() -> i32 { calls++; return calls; }
        fn texture(p: i32) -> i32 { { var p = p + 1; { let p = p * 2; return lerp(p); } } }
        fn lerp(größe: i32) -> i32 { let gl_x__y = größe; return gl_x__y; }
        fn swap(pair: ptr<function, Pair>, by: ptr<private, i32>) { pair.in = array(pair.in[1], (*pair).in[0]); *by += 10; }
        fn kind(x: u32) -> i32 {
            switch x { case 1, TWO: { return 1; } case 5, default { if x == 5 { break; } return 2; } case 3 {} }
            return 3;
        }
        fn doubled(x: i32) -> array<i32, 2> { loop { return array(x, 2 * x); } }";
    let statements = "var pair = Pair(one, array(vec2(1, 2), vec2(3, 4)));
        let both = select(bump(), bump(), one == 0);
        _ = bump();
        let neither = (one == 0) & (bump() > 0);
        swap(&pair, &calls);
        var at = 0;
        let chosen = &pair.in[at];
        at++;
        chosen.y *= 2;
        (*chosen).x %= 2;
        pair.in[1].yx += vec2(10, 20);
        var turn = mat2x2f(0, 1, -1, 0);
        turn *= mat2x2f(1, 0, 1, 1);
        var sum = 0;
        var i = 0;
        loop {
            let step = 1;
            if i % 2 == 1 { continue; }
            sum += i;
            continuing { let step = step * one; i += step; break if i > 6; }
        }
        while (i > 0) { i -= 3; if i == 4 { sum += 100; } else if i == 1 { sum += 1000; } else { let sum = 5; i -= sum; } }
        rows[11].sample--;";
    let conditions = [
        "both == 1 && !neither && calls == 14",
        "pair.in[0] == vec2(1, 8)",
        "pair.in[1] == vec2(21, 12)",
        "turn[1] == vec2(-1, 1)",
        "sum == 1112 && i == -7",
        "texture(one) == 4 && doubled(one)[1] == 2",
        "vec4(kind(u32(one)), kind(3), kind(4), kind(5)) == vec4(1, 3, 2, 3)",
        "rows[11].sample == -1 && rows[one].in[1].y == 0 && Pair().sample == 0 && FIRST.in[one].x == 6",
    ];
    assert_hold_in_bundles(declarations, statements, &conditions);
}

#[test]
fn buffers_keep_their_layout() {
    let declarations = "struct Spaced { @size(12) a: u32, b: vec2f, @align(32) turn: mat2x2f, list: array<vec3i, 2> }
        struct Memory { results: array<vec4f, 16>, spaced: array<Spaced, 2>, count: atomic<u32>, rest: array<vec2u> }
        var<workgroup> tally: array<i32, 20>;";
    let statements = "let at = &memory.spaced[one];
        *at = Spaced(1, vec2(2, 3), mat2x2(4, 5, 6, 7), array(vec3(8), vec3(9, 10, 11)));
        memory.spaced[0] = *at;
        at.list[one].z++;
        at.b.y *= 1 + 1;
        atomicStore(&memory.count, 5);
        let before = atomicAdd(&memory.count, 2);
        atomicSub(&memory.count, 1);
        tally[one] += 3;
        workgroupBarrier();
        let count = arrayLength(&memory.rest);";
    let conditions = [
        "memory.spaced[0].a == 1 && memory.spaced[0].turn[1].x == 6 && all(memory.spaced[0].list[1].yz == vec2(10, 11))",
        "at.list[1].z == 12 && at.b.y == 6",
        "before == 5 && atomicLoad(&memory.count) == 6",
        // The buffer has 1,024 bytes, and the last array starts at 456.
        "count == 71 && memory.rest[70].y == bitcast<u32>(1f)",
        "tally[1] == 3 && tally[19] == 0",
    ];
    assert_hold_in_compute(declarations, statements, &conditions);
}

#[test]
fn uniforms_keep_their_offsets() {
    let folder = Folder::new();
    let text = "struct Wave { height: f32, way: vec3f }
        struct Params { a: f32, b: vec2f, c: f32, d: vec3f, @size(20) e: u32, waves: array<Wave, 2>, @align(64) last: f32, turn: mat3x3f }
        @group(0) @binding(3) var<uniform> params: Params;";
    let color =
        "params.turn * params.d * params.a * params.b.x * params.c * f32(params.e) * params.last * params.waves[0].way";
    let effect = load(&folder.write("a.wgsl", format!("{text}\n{}", plain(color))));
    assert!(bundled(&folder, "a.hlsl").contains("cbuffer params : register(b3)"));
    assert!(bundled(&folder, "a.frag").contains("// params: uniform block 0, in params_block\n"));
    for command in ["-D -V -S frag -e main a.hlsl", "-V a.frag"] {
        let listing = accepts(&folder, &format!("glslangValidator -l -q {command}"));
        for field in effect.uniforms["params"].fields.iter().filter(|field| !field.name.starts_with("waves[1]")) {
            let expected = format!("{}: offset {},", field.name.trim_start_matches("waves[0]"), field.offset);
            assert!(field.name.ends_with("height") || listing.contains(&expected), "{expected} in {listing}");
        }
    }
}

#[test]
fn textures_of_each_kind_compile_in_each_version() {
    let folder = Folder::new();
    let text = "#include <lighting>
        @group(0) @binding(0) var flat: texture_2d<f32>; // @image(checker)
        @group(0) @binding(1) var sky: texture_cube<f32>; // @image(checker)
        @group(2) @binding(2) var smooth_: sampler;
        fn read(image: texture_2d<f32>, by: sampler, uv: vec2f) -> vec4f {
            let same = image;
            return textureSample(same, by, uv, vec2(1, 0)) + textureSampleBias(image, by, uv, 1) + textureLoad(image, vec2u(uv), 0)
                + textureSampleGrad(image, by, uv, dpdx(uv), dpdy(uv)) / f32(textureDimensions(image, 1).x);
        }";
    let color =
        "(read(flat, smooth_, uv) + textureSampleLevel(sky, smooth_, uv.xyx, 2)).rgb * shadow(light, uv.xyx, uv.yxy)";
    folder.write("a.wgsl", format!("{text}\n{}", plain(color)));
    for version in ["330", "460", "300es", "320es"] {
        bundled(&folder, &format!("a.frag --glsl-version {version}"));
        bundled(&folder, &format!("a.vert --glsl-version {version}"));
        accepts(&folder, "glslangValidator -l a.vert a.frag");
    }
    assert!(bundled(&folder, "a.hlsl").contains("SamplerState smooth_ : register(s2, space2);"));
    accepts(&folder, "glslangValidator -D -V -S frag -e main a.hlsl");
}

#[test]
fn what_has_no_readable_form_is_named_and_still_bundles() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("vec3f(f32(extractBits(u32(uv.x), 1, 2)))"));
    for (output, options) in [("a.hlsl", "-D -V -S frag -e main"), ("a.frag", "")] {
        let (status, _, said) = run(&folder, &format!("bundle a.wgsl -o {output}"));
        assert!(status == 0 && said.contains("no readable form for `extractBits`"), "{said}");
        accepts(&folder, &format!("glslangValidator {options} {output}"));
    }
}

#[test]
fn gradients_and_curves_go_beside_every_bundle() {
    let folder = Folder::new();
    let ramps = "@group(0) @binding(0) var heat: texture_2d<f32>; // @gradient(#000000, #ffffff)
        @group(0) @binding(1) var ease: texture_2d<f32>; // @curve((0, 0), (1, 2))\n";
    let color = "textureLoad(heat, vec2(0), 0).rgb * textureLoad(ease, vec2(1023, 0), 0).r";
    folder.write("a.wgsl", format!("{ramps}{}", plain(color)));
    for output in ["b.spv", "c.wgsl"] {
        ours(&folder, &format!("bundle a.wgsl -o {output} --set 'heat=#ff0000, #0000ff'"));
        let heat = image::open(folder.path(&format!("{}_heat.png", &output[..1]))).unwrap().into_rgb8();
        assert_eq!([heat[(0, 0)].0, heat[(1023, 0)].0], [[255, 0, 0], [0, 0, 255]]);
        let ease = image::open(folder.path(&format!("{}_ease.exr", &output[..1]))).unwrap().into_rgb32f();
        assert!((ease[(1023, 0)][0] - 2.0).abs() < 0.01);
    }
    assert!(folder.read("c.wgsl").contains("@gradient(#ff0000, #0000ff)"), "{}", folder.read("c.wgsl"));
}
