//! Valid WGSL that naga lacks gives the values that the specification does, and mistakes in it are told at their place.

use crate::commands::run;
use crate::support::{Folder, at, color_of, draw, draw_with, effect, problems, read_png, report};

/// An effect whose pixel N is white if condition N holds after `statements`. `one` is 1, and no constant.
pub fn checking(declarations: &str, statements: &str, conditions: &[&str]) -> String {
    format!(
        "{declarations}\n@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
    let one = i32(pixel.y + 1.0);\n    {statements}
    var holds = array({});\n    return vec4f(f32(holds[u32(pixel.x)]));\n}}\n",
        conditions.iter().map(|condition| format!("all({condition})")).collect::<Vec<_>>().join(", ")
    )
}

#[track_caller]
pub fn assert_all_white(pixels: &[[u8; 3]], conditions: &[&str]) {
    let failed = conditions.iter().zip(pixels).filter(|(_, pixel)| **pixel != [255; 3]);
    assert_eq!(failed.map(|(condition, _)| *condition).collect::<Vec<_>>(), [""; 0]);
}

#[track_caller]
pub fn assert_holds(declarations: &str, statements: &str, conditions: &[&str]) {
    let image = draw(&effect(&checking(declarations, statements, conditions)), at([conditions.len() as u32, 1], 0.0));
    assert_all_white(&image.pixels, conditions);
}

#[test]
fn every_built_in_function_works_on_constants() {
    let conditions = [
        "mix(vec3(0.0, 2.0, 4.0), vec3(4.0), 0.25) == vec3(1.0, 2.5, 4.0)",
        "mix(HALF, 1f, sin(0.0)) == 0.5",
        "smoothstep(0.0, 2.0, 0.5) == 0.15625",
        "smoothstep(2.0, 0.0, 0.5) == 0.84375",
        "transpose(mat2x3(1, 2, 3, 4, 5, 6))[2] == vec2(3.0, 6.0)",
        "determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4)) == 18",
        "determinant(transpose(mat2x2(1, 2, 3, 4)) * mat2x2(2, 0, 0, 2)) == -8",
        "reflect(vec2(1.0, -1.0), vec2(0.0, 1.0)) == vec2(1.0)",
        "refract(vec2(1.0, 0.0), vec2(0.0, 1.0), 2.0) == vec2(0.0)",
        "refract(vec2(0.0, -1.0), vec2(0.0, 1.0), 0.5) == vec2(0.0, -1.0)",
        "faceForward(vec2(1.0, 2.0), vec2(1.0), vec2(1.0)) == vec2(-1.0, -2.0)",
        "ldexp(vec2(0.75), vec2(2, -1)) == vec2(3.0, 0.375)",
        "SPLIT.whole == -2 && SPLIT.fract == -0.25 && frexp(12.0).exp == 4 && frexp(12.0).fract == 0.75",
        "quantizeToF16(2049.0) == 2048",
        "bitcast<u32>(1.0) == 0x3f800000u && bitcast<i32>(0x80000000u) == -2147483648",
        "bitcast<vec2f>(vec2(0x40000000u)) == vec2(2.0)",
        "extractBits(0xf0, 4, 4) == -1 && extractBits(0xf0u, 4, 4) == 15 && insertBits(0xffu, 0u, 2, 2) == 0xf3",
        "pack4x8unorm(vec4(0, 0.5, 1, 2)) == 0xffff8000 && pack2x16snorm(vec2(-1, 1)) == 0x7fff8001",
        "pack4xI8Clamp(vec4(-300, 300, -1, 1)) == 0x01ff7f80 && pack2x16float(vec2(1, -2)) == 0xc0003c00",
        "unpack4x8snorm(0x00807f81) == vec4(-1, 1, -1, 0)",
        "unpack4xI8(0x01ff7f80) == vec4(-128, 127, -1, 1)",
        "select(vec3(1, 2, 3), vec3(vec2(4, 5), 6), vec3(true, true, false)) == vec3(4, 5, 3)",
        "vec3(1.0) * mat2x3(vec3(vec2(1.0), 2.0), vec3(3.0)) == vec2(4.0, 9.0)",
        "mix(Stop(vec2(2), 0.5).color, array(vec2f(), vec2(6f))[1], Stop().at + 0.25) == vec2(3.0)",
        "mix(0x1p-1, 0x1.8p1, 1e0) == 3",
    ];
    let mut declarations = String::from("struct Stop { color: vec2f, at: f32 } const HALF: f32 = 0.5;");
    declarations += "const SPLIT = modf(-2.25);\n";
    declarations.extend(conditions.iter().map(|condition| format!("const_assert all({condition});\n")));
    assert_holds(&declarations, "", &conditions);
    assert_holds(
        "const TINT = mix(1.0, 3.0, 0.5); var<private> table: array<f32, u32(TINT)>; alias Pair = vec2f;",
        "var parts = frexp(6.0); parts.exp += one; let half: f32 = TINT; let mix = 3; var v = vec3(Pair(), 2);",
        &["parts.exp == 4", "half == 2", "mix == 3", "v == vec3f(0, 0, 2)"],
    );
}

#[test]
fn a_function_of_the_users_own_is_not_folded() {
    assert_holds("fn mix(a: f32, b: f32, c: f32) -> f32 { return a + b + c; }", "", &["mix(1.0, 2.0, 0.5) == 3.5"]);
}

#[test]
fn any_pointer_can_be_an_argument() {
    let declarations = "requires unrestricted_pointer_parameters;
        struct Ray { t: f32, path: array<vec2f, 3>, turn: mat2x2f }
        var<private> kept: Ray;
        var<workgroup> sums: array<atomic<u32>, 2>;
        @group(0) @binding(0) var<storage, read_write> stored: array<u32>; // @count(3)
        @group(0) @binding(1) var<uniform> gain: vec2f; // @default(2, 3)
        fn advance(t: ptr<function, f32>) { *t += 1; }
        fn fill(v: ptr<function, vec2f>, x: f32) -> f32 { *v = vec2(x); return x; }
        fn through(ray: ptr<function, Ray>, i: i32) { advance(&ray.t); _ = fill(&(*ray).path[i], 7); }
        fn keep(v: ptr<private, vec2f>) { v.y = 5; }
        fn second(v: ptr<uniform, vec2f>) -> f32 { return v.y; }
        fn count(all: ptr<storage, array<u32>, read_write>) -> u32 { return arrayLength(all); }
        fn put(to: ptr<storage, u32, read_write>, sum: ptr<workgroup, atomic<u32>>) { *to = atomicAdd(sum, 1); }
        fn unused(all: ptr<storage, array<u32>, read_write>) {}
        // @threads(1)
        @compute @workgroup_size(1) fn sum() { for (var i = 0; i < 3; i++) { put(&stored[i], &sums[1]); } }";
    let statements = "var rays: array<Ray, 2>; var i = one; let first = &rays[i].t; i = 0;
        advance(first); through(&rays[1], 2 * one); _ = fill(&rays[0].turn[one], 4); keep(&kept.path[one]);";
    let conditions = [
        "rays[1].t == 2 && rays[0].t == 0",
        "rays[1].path[2] == vec2(7)",
        "rays[0].turn[1] == vec2(4)",
        "kept.path[1] == vec2(0, 5)",
        "second(&gain) == 3",
        "count(&stored) == 3 && stored[2] == 2",
    ];
    assert_holds(declarations, statements, &conditions);
}

#[test]
fn a_swizzle_can_be_assigned_to() {
    let declarations = "struct Named { xy: f32, rgb: vec3f } var<private> calls = 0;
        fn next() -> i32 { calls++; return calls; }
        fn swap(v: ptr<function, vec4f>) { v.xy = (*v).yx; (*v).zw *= 2; }
        fn named() -> Named { return Named(); }";
    let statements = "var a = vec4f(1, 2, 3, 4); swap(&a);
        var b = vec4f(); b.wzy.xy = vec2(1, 2); b.zyx[2 * one] = 9; (b.yx).x += 5;
        var n = named(); n.xy = 1; n.rgb = vec3(2); n.rgb.rb = vec2(3);
        var list = array(vec2(0), vec2(0), vec2(0)); list[next()].yx = vec2(next(), 8);
        var v = vec3i(); var sum = 0;
        for (v.xy = vec2(1, 10); v.x < 4; v.xy += vec2(1)) { if v.x == 2 { continue; } sum += v.y; }";
    let conditions = [
        "a == vec4f(2, 1, 6, 8)",
        "b == vec4f(9, 5, 2, 1)",
        "n.xy == 1 && all(n.rgb == vec3f(3, 2, 3))",
        "calls == 2 && all(list[1] == vec2(8, 2))",
        "sum == 22 && v.x == 4",
    ];
    assert_holds(declarations, statements, &conditions);
}

#[test]
fn a_function_may_end_in_a_loop_with_no_exit() {
    let declarations = "fn a(n: i32) -> i32 { for (var i = 0; ; i++) { if i > n { return i; } } }
        fn b(n: i32) -> vec2i { var i = 0; loop { switch i { case 3 { return vec2(i); } default { break; } } continuing { i += n; } } }
        fn c(n: i32) -> i32 { if n > 0 { loop { loop { break; } return 1; } } else { return 2; } }";
    assert_holds(declarations, "", &["a(one) == 2", "b(one) == vec2(3)", "c(one) == 1"]);
    for body in ["loop { break; }", "while true {}", "loop { continuing { break if true; } }", "if true { loop {} }"] {
        let said = problems(&checking(&format!("fn f() -> i32 {{ {body} }}"), "", &["true"]));
        assert_eq!(said, ["a.wgsl:1:4: error: `f` can end without returning its `i32`"], "{body}");
    }
}

#[test]
fn threads_and_workgroups_have_linear_indices() {
    let declarations = "requires linear_indexing;
        @group(0) @binding(0) var<storage, read_write> seen: array<vec4u, 48>;
        struct Thread { @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_index) group: u32 }
        // @workgroups(2, 3, 2)
        @compute @workgroup_size(2, 2) fn note(thread: Thread, @builtin(global_invocation_index) index: u32) {
            seen[index] = vec4(thread.id, thread.group);
        }";
    assert_holds(declarations, "", &["seen[6] == vec4u(2, 1, 0, 1)", "seen[47] == vec4u(3, 5, 1, 11)"]);
}

#[test]
fn rarer_forms_compile_and_have_their_values() {
    let statements = "var d = 0.0;
        @diagnostic(off, derivative_uniformity) if one > 0 @diagnostic(off, derivative_uniformity) { d = dpdx(pixel.x); }
        let zero = 0; let far = 33u; let past = 5; var pair = array(7, 7);
        var total = 0; loop { let x = 1; continuing { let x = x + 2; total += x; break if x == 3; } }";
    let conditions = [
        "d == 1",
        "7 / zero == 7 && one % zero == 0",
        "one << far == 2",
        "pair[past] == 7",
        "one--2 == 3",
        "total == 3",
    ];
    assert_holds("var<immediate> gain: f32;", statements, &conditions);
    let conditions =
        ["bitcast<u32>(halves) == 0xc0003c00", "bitcast<vec4h>(bitcast<vec2f>(halves.xyyx)) == halves.xyyx"];
    assert_holds("enable f16;", "let halves = vec2h(vec2(one, -2));", &conditions);
    for (result, value) in [("@location(0) vec4h", "vec4h(1, 0.5, 0, 1)"), ("Out", "Out(0.5, vec4h(1, 0.5, 0, 1))")] {
        let output = "struct Out { @builtin(frag_depth, greater) depth: f32, @location(0) color: vec4h }";
        let text = format!("enable f16; {output} @fragment fn main() -> {result} {{ return {value}; }}");
        assert_eq!(color_of(&text), [255, 128, 0]);
    }
}

/// Uniforms that break the older rules of layout, or that GLSL would lay out otherwise.
pub const UNUSUAL_UNIFORMS: (&str, &[&str]) = (
    "struct Small { a: f32 }
    struct Params {
        first: f32, // @default(1)
        steps: array<f32, 3>, // @default(2, 3, 4)
        small: Small, // @default(5)
        @size(20) after: i32, // @default(-6)
        turns: array<mat2x2f, 2>, // @default((1, 2, 3, 4), (5, 6, 7, 8))
        @align(64) last: u32, // @default(9)
    }
    struct Turn { m: mat3x2f, /* @default(1, 2, 3, 4, 5, 6) */
        after: f32, // @default(7)
    }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<uniform> turn: Turn;
    fn whole(copy: Params) -> f32 { return copy.steps[2] + f32(copy.last); }",
    &[
        "params.steps[one] == 3 && params.steps[0] == 2",
        "params.small.a == 5 && params.after == -6 && params.last == 9",
        "all(params.turns[one][one] == vec2f(7, 8)) && params.turns[0][1][one] == 4",
        "whole(params) == 13",
        "turn.m * vec3f(0, 0, 1) == vec2f(5, 6)",
        "turn.after == 7",
    ],
);

#[test]
fn a_uniform_may_be_laid_out_as_a_storage_buffer_is() {
    let (declarations, conditions) = UNUSUAL_UNIFORMS;
    assert_holds(declarations, "", conditions);
    assert_holds(&format!("override k = 1; {declarations}"), "_ = k;", conditions);
}

#[test]
fn a_pass_may_have_any_number_of_uniforms() {
    let uniform = |n| format!("@group(0) @binding({n}) var<uniform> v{n}: f32; // @default({n})\n");
    let declarations = (1..=40).map(uniform).collect::<String>() + "@group(1) @binding(0) var<uniform> time: f32;";
    let sum = (1..=40).map(|n| format!("v{n}")).collect::<Vec<_>>().join(" + ");
    let conditions = [&format!("{sum} == 920")[..], "v7 == 107 && v40 == 40", "time == 2"];
    let image = draw_with(&effect(&checking(&declarations, "", &conditions)), "v7=107", at([3, 1], 2.0));
    assert_all_white(&image.pixels, &conditions);
}

#[test]
fn mistakes_are_told_by_their_cause_at_their_place() {
    for (mistake, expected) in [
        ("uv.y = 1 - uv.y;", "3:1: error: `uv` is an argument, so it cannot change"),
        ("k.xy = uv;", "3:1: error: `k` is a `let`, so it cannot change"),
        ("c.xx = uv;", "3:1: error: this assigns to `x` twice"),
        ("c.xy = 1.0;", "3:8: error: cannot assign `f32` to a variable of type `vec2<f32>`"),
        ("c.xy = uv + nothing;", "3:13: error: no definition in scope for identifier: `nothing`"),
        ("c = pow(c, 2.2);", "3:12: error: `pow` cannot mix a `vec3f` with a single number"),
        ("c = step(uv.x, c);", "3:10: error: `step` cannot mix a `vec3f` with a single number"),
        ("let n: i32 = 1.5;", "3:5: error: the type of `n` is expected to be `i32`, but got `f32`"),
        ("c.x = smoothstep(1.0, 1.0, 0.5);", "3:7: error: `smoothstep` has no finite value for these constants"),
        ("c.xy = uv; if c { }", "3:12: error: a condition must be a `bool`, not `vec3<f32>`"),
        ("if uv > vec2(0) && true {}", "3:4: error: `&&` takes one `bool` on each side, not a vector"),
        ("half(&c);", "3:1: error: argument 1 of `half` must be `ptr<function, f32>`, not `ptr<function, vec3<f32>>`"),
        ("  if uv.x > 0 {\n    for (;;) {\n  }", "4:14: error: this `{` is never closed"),
        ("  if uv.x > 0 {", "3:15: error: this `{` is never closed"),
    ] {
        let text = format!(
            "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
  var c = mix(vec3(0.0), vec3(1.0), 0.5); let k = c; var pair: array<f32, 2>; half(&pair[1]);\n{mistake}
  return vec4f(c, 1);\n}}\nfn half(x: ptr<function, f32>) {{}}"
        );
        assert_eq!(problems(&text), [format!("a.wgsl:{expected}")]);
    }
}

#[test]
fn mistakes_come_with_advice() {
    for (mistake, advice) in [
        ("let k = 1.0; k = 2.0;", "declare it with `var`"),
        ("const k = 1.0; k = 2.0;", "declare it with `var`, or outside functions with `var<private>`"),
        ("level = 2.0;", "copy it into a `var` first"),
        ("if uv > vec2(0) && true {}", "put `all(…)` or `any(…)` around it"),
    ] {
        let text = format!(
            "override level = 1.0;
            @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ {mistake} return vec4f(level); }}"
        );
        assert_eq!(report(&text).problems[0].notes, [advice]);
    }
}

#[test]
fn rewritten_code_can_be_picked_and_bundled() {
    let folder = Folder::new();
    let text = "struct Ray { t: f32 }
fn advance(t: ptr<function, f32>) { *t += 0.5; }
@group(0) @binding(0) var<uniform> steps: array<f32, 2>; // @default(0.25, 1)
fn first(steps: ptr<uniform, array<f32, 2>>) -> f32 { return steps[0]; } @fragment fn main() -> @location(0) vec4f {
    var color = vec4f(mix(0.0, 1.0, 0.5));
    var ray: Ray;
    advance(&ray.t);
    color.rb = vec2(ray.t + 0.5, first(&steps));
    return color;
}";
    folder.write("a.wgsl", text);
    let (_, picked, said) = run(&folder, "render a.wgsl --size 2x2 --pick 0,0");
    let picked: serde_json::Value = serde_json::from_str(&picked).expect(&said);
    let values = picked["values"].as_array().unwrap().iter();
    let values: Vec<_> = values.map(|it| format!("{} {} {}", it["line"], it["name"], it["value"])).collect();
    assert!(
        values.contains(&"8 \"color.rb\" [1.0,0.25]".into()) && values.contains(&"2 \"*t\" 0.5".into()),
        "{values:?}"
    );
    assert_eq!(values.iter().filter(|value| value.starts_with('8')).count(), 1);

    for output in ["b.wgsl --bake", "b.spv", "b.hlsl", "b.metal", "b.frag"] {
        assert_eq!(run(&folder, &format!("bundle a.wgsl -o {output}")).0, 0, "{output}");
    }
    for tool in [["spirv-val", "b.spv"], ["glslangValidator", "b.frag"]] {
        let outcome = std::process::Command::new(tool[0]).arg(folder.path(tool[1])).output().unwrap();
        assert!(outcome.status.success(), "{outcome:?}");
    }
    assert_eq!(run(&folder, "render b.wgsl -o b.png --size 2x2").0, 0);
    assert_eq!(read_png(&folder.path("b.png")).pixel(0, 0), [255, 128, 64]);
}
