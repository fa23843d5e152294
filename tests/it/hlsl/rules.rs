//! HLSL's own rules, by value. Each case is the body of a function that returns a `float4`, and runs both through our
//! translation and through glslang's. `one` is 1, which no compiler can know.

use super::{VERT, glslang, open, screen_shader};
use crate::support::{at, draw};

const COMMON: &str = "static float one;
    #define V float4(1, 2, 3, 4) * one
    #define M float4x4(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17) * one
    #define WIDE float2x3(1, 2, 3, 4, 5, 6) * one
    struct Pair { float2 a; int b; };
    struct Nest { Pair pairs[2]; float2x2 turn; };";

fn functions(declarations: &str, cases: &[&str]) -> String {
    let functions = cases.iter().enumerate().map(|(index, body)| format!("float4 case{index}() {{ {body} }}\n"));
    format!("{COMMON}\n{declarations}\n{}", functions.collect::<String>())
}

/// A column of the picture has a case, and its rows have the top 24 bits of each component.
fn our_results(declarations: &str, cases: &[&str]) -> Vec<[f32; 4]> {
    let calls: String =
        (0..cases.len()).map(|index| format!("if ((int)p.x == {index}) result = case{index}();\n")).collect();
    let program = format!(
        "{}{VERT}
        float4 frag(float4 p : SV_POSITION) : SV_Target {{
            one = _Time.y; float4 result; {calls}
            return float4(((asuint(result[3 - (int)p.y]) >> uint3(24, 16, 8)) & 255) / 255.0, 1);
        }}",
        functions(declarations, cases)
    );
    let image = draw(&open(&screen_shader(&program)), at([cases.len() as u32, 4], 1.0));
    let number = |[high, middle, low]: [u8; 3]| f32::from_be_bytes([high, middle, low, 0]);
    (0..image.size[0]).map(|x| [0, 1, 2, 3].map(|y| number(image.pixel(x, y)))).collect()
}

#[track_caller]
fn assert_results(declarations: &str, cases: &[&str], expected: &[[f32; 4]]) {
    let is_near = |(ours, theirs): (&f32, &f32)| (ours - theirs).abs() <= 2e-4 * theirs.abs().max(1.0);
    let results = our_results(declarations, cases);
    let wrong =
        results.iter().zip(expected).zip(cases).filter(|((ours, theirs), _)| !ours.iter().zip(*theirs).all(is_near));
    let wrong: Vec<_> = wrong.map(|((ours, theirs), case)| format!("{case} gives {ours:?}, not {theirs:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn agree_with_glslang(declarations: &str, cases: &[&str]) {
    let calls: String = (0..cases.len()).map(|index| format!("results[{index}] = case{index}();\n")).collect();
    let expected =
        glslang::results(&functions(declarations, cases), &format!("one = results[0].x;\n{calls}"), cases.len());
    assert_results(declarations, cases, &expected);
}

#[test]
fn vectors_are_truncated_and_scalars_spread() {
    agree_with_glslang(
        "float3 three(float3 v) { return v * 2; } float2 cut() { return V; }",
        &[
            "float3 v = V; return float4(v, 9);",
            "float x = V + 1; return x;",
            "float2 v = (V).wzy + (V).xy; return v.xyxy;",
            "return float4((V) * float3(2, 3, 4), 1);",
            "return float4(three(V), three(one).y);",
            "return cut().yxyx;",
            "float3 v = 1; v += V; v *= 2; return v.xyzz;",
            "float4 v = V; v.zx = 7; v.yw = (V).wzy; return v;",
            "float x = one * 3; return x.xxxx + float4(x.xx, x.r, 0);",
            "return float4(dot(V, float3(1, 10, 100)), dot(V, 2), length((V).xy), distance(V, 1));",
            "return float4(lerp(V, float3(5, 5, 5), 0.25), max((V).y, 3));",
            "return lerp(0, V, float4(0, 0.5, 1, 2));",
            "return step(2.5, V) + smoothstep(0, 5, V) + clamp(V, 2, 3) + pow(V, 2);",
        ],
    );
}

#[test]
fn numbers_convert_between_all_kinds() {
    agree_with_glslang(
        "typedef float2 Point;",
        &[
            "int a = 2.9 * one, b = -2.9 * one; uint c = 3.9 * one; bool d = 0.1 * one; return float4(a, b, c, d);",
            "return float4(7 / 2, 7 / 2.0, (float)7 / 2, (int)(one * 7) / 2);",
            "return (V > 2) * 3 + (one > 0) + (one < 0);",
            "return float4((int3)(V * 1.7), (bool)(one - 1));",
            "return float4((Point)(V), (half)(V).w, (min16float)one);",
            "float a[4] = { 5, 6, 7, 8 }; return float4(a[one * 2.7], a[one > 0], (V)[one], 0);",
            "float r = 0; if (one * 0.5) r += 1; if (one - 1) r += 2; int n = 3; while (n--) r += 10; return r;",
            "return float4(!one, !(one - 1), -(int)(one > 0), ~(int)one);",
            "uint u = one; return float4(u - 2 > 5, (u << 4 | 3) ^ 1, -7 >> (int)one, 0xF0 & 60);",
            "return float4(1.5h, 2.f, .5e1, 010);",
            "vector<float, 3> v = V; matrix<float, 2, 2> m = { 1, 2, 3, 4 }; return float4(v, m[1][0]);",
        ],
    );
}

#[test]
fn matrices_have_rows_and_multiply_with_mul() {
    agree_with_glslang(
        "",
        &[
            "return (M)[1];",
            "float4x4 m = M; return float4(m[0][3], m._m12, m._41, m[one + 1].y);",
            "float4x4 m = M; m._m01 = 50; m[1].yw = 60; m._31 += 2; return m[0] + m[1] * 100 + m[2];",
            "return mul(M, V);",
            "return mul(V, M);",
            "return mul(M, transpose(M) + 1)[1];",
            "return ((M) / (M + 1) - 2)[3];",
            "return float4(mul(WIDE, (V).xyz), mul(WIDE, transpose(WIDE))[1]);",
            "return float4(mul((V).xy, WIDE), (WIDE)[1].z);",
            "return float4(mul((float3x3)(M), (V).xyz), determinant((float2x2)(M)));",
            "return float4(mul((V).xyz, (float3x3)(M)), mul(V, V));",
            "return mul(M, (V).xyz);",
            "float3x3 m = float3x3((V).xyz, (V).wzy, 7, 8, 9); return float4(m[1], m[2].x);",
            "float2x2 m = float2x2(V); return float4(m[1], m[0]);",
            "float3x4 m = (float3x4)(M); return float4(mul(m, V), m._m23);",
        ],
    );
}

#[test]
fn comparisons_and_choices_work_on_each_component() {
    agree_with_glslang(
        "static int calls; bool count() { calls++; return true; }",
        &[
            "return V == float4(1, 0, 3, 0);",
            "return V > 1 && V < 4;",
            "return V < 2 || !(V < 4);",
            "return V > 2 ? V : -1;",
            "return V > 2 ? 5 : 6.5;",
            "return one > 0 ? V : 0;",
            "return float4(any(V > 3), all(V > 1), any(V - V), all(V));",
            "calls = 0; bool b = one < 0 && count(); b = one > 0 || count(); return calls;",
            "calls = 0; float x = one > 0 ? count() + 1 : count() + 2; return float4(x, calls, 0, 0);",
            "Pair p = { float2(1, 2), 3 }, q = { float2(4, 5), 6 }; Pair r = p; if (one > 0) r = q; return float4(r.a, r.b, p.b);",
        ],
    );
}

#[test]
fn casts_and_lists_fill_structs_and_arrays() {
    agree_with_glslang(
        "static const float2 corners[] = { float2(1, 2), float2(3, 4), float2(5, 6) }; static float scaled = corners[2].x * 2;",
        &[
            "Pair p = (Pair)0; p.a.y += one; return float4(p.a, p.b, 0);",
            "Pair p = (Pair)(2.5 * one); return float4(p.a, p.b, 0);",
            "Nest n = (Nest)0; n.pairs[1].b = 3; return float4(n.turn[1], n.pairs[1].b, n.pairs[0].a.x);",
            "Pair p = { (V).zw, 7 }; return float4(p.a, p.b, 0);",
            "Nest n = { { { float2(1, 2), 3 }, { float2(4, 5), 6 } }, float2x2(V) }; return float4(n.pairs[1].a, n.turn[1]);",
            "float2x2 m = { { 1, 2 }, { 3, one } }; return float4(m[0], m[1]);",
            "float4 v = { (V).zy, 5, one }; return v;",
            "return float4(corners[one], scaled, corners[0].y);",
        ],
    );
}

#[test]
fn calls_choose_the_nearest_overload() {
    agree_with_glslang(
        "float pick(float x) { return 1; } float pick(int x) { return 2; } float pick(float3 x) { return 3; }
        float only(float2 v) { return v.x + 10 * v.y; }
        inline float scale(float x, float by = 2, float2 add = float2(3, 4)) { return x * by + add.y; }
        void split(in float3 v, out float2 low, inout float sum) { low = v.xy; sum += v.z; }
        void whole(out int n) { n = 5; }
        float later(float x); float twice(float x) { return later(later(x)); } float later(float x) { return x + 1; }",
        &[
            "return float4(pick(one), pick((int)one), pick((V).xyz), pick((int3)(V)));",
            "return float4(only(V), only(one), only(int2(3, 4)), twice(one));",
            "return float4(scale(one), scale(one, 5), scale(one, 5, 7), 0);",
            "float4 v = V; split(v.wzy, v.xy, v.w); return v;",
            "float x; whole(x); return x;",
            "float sum = 0; [unroll] for (int i = 0; i < 4; i++) { [branch] if (i == 2) continue; sum += i; } return sum;",
            "float r = 0; switch ((int)one) { case 0: r = 5; break; case 1: case 2: r = 6; break; default: r = 7; break; } return r;",
        ],
    );
}

#[test]
fn structs_have_member_functions_and_namespaces_hold_names() {
    agree_with_glslang(
        "struct Counter {
            float total;
            void add(float amount) { total += amount; }
            float twice(float amount) { add(amount); add(amount); return total; }
            float hidden(float total) { return total; }
        };
        class Maths { static float square(float x) { return x * x; } };
        namespace Shapes { float disc(float2 p) { return length(p) - 1; } }",
        &[
            "Counter c = { one }; c.add(2); float after = c.twice(10); return float4(c.total, after, c.hidden(5), 0);",
            "return float4(Maths::square(3 * one), Shapes::disc((V).zw), 0, 0);",
        ],
    );
}

#[test]
fn intrinsics_give_their_values() {
    let of_one = "abs acos asin atan ceil cos cosh degrees exp exp2 floor frac normalize radians rcp saturate sin sinh tan tanh \
        trunc isnan isinf isfinite";
    let of_positive = "log log2 log10 rsqrt sqrt round";
    let of_two = "atan2 fmod max min pow reflect step";
    let of_three = "clamp faceforward lerp mad smoothstep";
    let calls = |names: &'static str, arguments: &'static str| {
        names.split(' ').map(move |name| format!("return {name}({arguments});"))
    };
    let cases: Vec<String> = calls(of_one, "V * 0.4 - 0.9")
        .chain(calls(of_positive, "V * 1.3"))
        .chain(calls(of_two, "V * 1.7, (V).wxzy"))
        .chain(calls(of_three, "V * 0.3, V * 0.5 + 0.1, (V).wxzy"))
        .collect();
    let mut cases: Vec<&str> = cases.iter().map(String::as_str).collect();
    cases.extend([
        "float2 s, c; sincos((V).xy, s, c); return float4(s, c);",
        "float2 whole; float2 part = modf(float2(2.25, -3.5) * one, whole); return float4(whole, part);",
        "return float4(cross((V).xyz, (V).wzx), 0) + refract(normalize(-(V)), float4(0, 1, 0, 0), 0.7);",
        "return dst(V, V + 1) + sign(V - 2);",
        "uint u = 44 * one; return float4(countbits(u), firstbithigh(u), firstbitlow(u), reversebits(u) >> 24);",
        "return float4(asfloat(asuint(one) + 0x800000), asint(one) >> 23, f16tof32(f32tof16(0.3 * one)), f32tof16(one));",
        "return float4(min((int)one, -3), abs(-5 * (int)one) / 2, clamp((int)one, 2, 5), (7 * (int)one) % 4);",
    ]);
    agree_with_glslang("", &cases);
}

#[test]
fn random_mixtures_of_types_agree_with_glslang() {
    fn expression(random: &mut fastrand::Rng, depth: usize) -> String {
        let kind = ["float", "int"][random.usize(..2)];
        let size = random.usize(1..=4);
        let ty = if size == 1 { kind.to_owned() } else { format!("{kind}{size}") };
        if depth == 0 {
            let numbers: Vec<_> = (0..size).map(|_| format!("{} * one", f32::from(random.i8(-9..9)) / 2.0)).collect();
            return format!("{ty}({})", numbers.join(", "));
        }
        let [a, b] = [(); 2].map(|()| expression(random, depth - 1));
        match random.usize(..7) {
            0 => format!("({a} + {b})"),
            1 => format!("({a} - {b})"),
            2 => format!("({a} * {b})"),
            3 => format!("({a} + ({a} < {b}) * 2)"),
            4 => format!("(({ty}){a}.x - {b})"),
            5 => format!("max({a} * 0.5, {b} * 0.5)"),
            _ => format!("-({a})"),
        }
    }
    let mut random = fastrand::Rng::with_seed(17);
    // Only a scalar spreads, so the overloads show the size of a result, with its components.
    let declarations =
        "float4 show(float x) { return float4(x, -1, -1, -1); } float4 show(float2 v) { return float4(v, -2, -2); }
        float4 show(float3 v) { return float4(v, -3); } float4 show(float4 v) { return v; }";
    let cases: Vec<_> = (0..120).map(|_| format!("return show({} * 1.0);", expression(&mut random, 2))).collect();
    agree_with_glslang(declarations, &cases.iter().map(String::as_str).collect::<Vec<_>>());
}

/// glslang refuses these, makes invalid SPIR-V of them or departs from Direct3D's compiler, so the values are worked out from HLSL's reference.
#[test]
fn what_glslang_lacks_follows_the_reference() {
    let (cases, expected): (Vec<_>, Vec<_>) = [
        // A remainder has the sign of the dividend. glslang's has that of the divisor.
        ("return fmod(float4(5.5, -5.5, 5.5, -5.5) * one, float4(2, 2, -2, -2));", [1.5, -1.5, 1.5, -1.5]),
        ("return float4(5.5, -5.5, 5.5, -5.5) * one % float4(2, 2, -2, -2);", [1.5, -1.5, 1.5, -1.5]),
        ("return int4(7, -7, 7, -7) * (int)one % int4(4, 4, -4, -4);", [3.0, -3.0, 3.0, -3.0]),
        // `*` works on each component of a matrix. glslang's is a product.
        ("return ((M) * transpose(M))[2];", [27.0, 70.0, 121.0, 180.0]),
        ("float2x2 m = 3 * one; m *= float2x2(1, 2, 3, 4); return float4(m[0], m[1]);", [3.0, 6.0, 9.0, 12.0]),
        // `sign` gives integers, and `*=` multiplies before it converts.
        ("return sign(V - 2) / 2 + sign(V - 3);", [-1.0, -1.0, 0.0, 1.0]),
        ("int i = 7; i *= 2.5 * one; return i;", [17.0; 4]),
        ("return lit(0.5 * one, 0.7, 2);", [1.0, 0.5, 0.49, 1.0]),
        ("return float4(mul((float3x3)(M), V), mul(2, one));", [14.0, 38.0, 62.0, 2.0]),
        ("Vector v = V; FLOAT x = v.y; return x;", [2.0; 4]),
        ("float4x4 m = M; return float4(m._m00_m11_m22, m._14);", [1.0, 6.0, 11.0, 4.0]),
        (
            "float4x4 m = M; m._m01 = 50; m[1].yw = 60; m._m02_m10 = float2(70, 80); return m[0] + m[1] * 100;",
            [8001.0, 6050.0, 770.0, 6004.0],
        ),
        ("return abs(M - 8)[1] + lerp(M, transpose(M), 0.25)[0];", [4.0, 4.75, 5.5, 6.25]),
        ("return ldexp(V, float4(1, 2, -1, 0));", [2.0, 8.0, 1.5, 4.0]),
        ("return round(float4(0.5, 1.5, 2.5, -0.5) * one);", [0.0, 2.0, 2.0, 0.0]),
        ("float e; float m = frexp(12 * one, e); return float4(m, e, 0, 0);", [0.75, 4.0, 0.0, 0.0]),
        (
            "for (int i = 0; i < 3; i++) {} int seen = i; for (i = 0; i < 5; i++) {} return float4(seen, i, 0, 0);",
            [3.0, 5.0, 0.0, 0.0],
        ),
        ("float2 a[] = { 1, V, 6 }; return float4(a[1], a[2]);", [2.0, 3.0, 4.0, 6.0]),
        (
            "Pair p = (Pair)(V * 1.5); float a[2] = (float[2])p; return float4(a[0], a[1], p.b, 0);",
            [1.5, 3.0, 4.0, 0.0],
        ),
        ("Pair p = { 1, 2, 3 }; Pair q = (Pair)0; return (one > 0 ? p : q).a.xyxy;", [1.0, 2.0, 1.0, 2.0]),
        ("fixed3 v = 2.0.xxx; return fixed4(v, precision(v.x));", [2.0, 2.0, 2.0, 3.0]),
        ("_Given.y += 2; return _Given + fixedValue;", [5.0, 7.0, 5.0, 5.0]),
    ]
    .into_iter()
    .unzip();
    let declarations = "float4 _Given; const float fixedValue = 5;
        half precision(half x) { return x + 1; } float precision(float x) { return x + 1; }";
    assert_results(declarations, &cases, &expected);
}
