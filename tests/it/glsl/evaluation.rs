//! GLSL's operands are evaluated once and in order, and its constants may be what WGSL's may not.

use super::{hold, read};

#[test]
fn an_out_argument_is_located_once_at_the_call() {
    hold(
        "int n; int next() { return n++; } struct S { vec2 v; float a[2]; };
        void put(out float x) { x = 1.; } void put_and_count(out float x) { n++; x = 1.; }
        void add(inout float x) { x += 1.; } void add(inout vec2 x) { x += 1.; } void add(ivec2 x) {}
        void both(out int i, out float x) { i = 1; x = 5.; }
        float after(int first, inout float x) { x += 1.; return x; }
        float g; float bump() { return g += 10.; } float sum(float a, inout float b, float c) { return a + b + c; }",
        &[
            "float a[2]; int i = 0; put(a[i++]); return a[0] == 1. && a[1] == 0. && i == 1;",
            "float a[2]; put_and_count(a[n]); return a[0] == 1. && a[1] == 0.;",
            "float a[2] = float[](4., 8.); add(a[next()]); return a[0] == 5. && a[1] == 8. && n == 1;",
            "vec3 v = vec3(1, 2, 3); int i = 1; add(v[i++]); add(v.zx[--i]); return v == vec3(2, 3, 3) && i == 1;",
            "S s[2]; int i = 0; add(s[i++].v.yx); add(s[i].a[i--]); return s[0].v == vec2(1) && s[1].a[1] == 1.;",
            "mat2 m; int i = 0; put(m[i][++i]); return m == mat2(0, 1, 0, 0);",
            "float a[2]; int i = 0; float f = modf(2.5 * one, a[i++]); return f == .5 && a[0] == 2. && i == 1;",
            "float a[2]; int i = 0; both(i, a[i]); return i == 1 && a[0] == 5. && a[1] == 0.;",
            "float a[2]; after(next(), a[n]); return a[0] == 0. && a[1] == 1.;",
            "return after(int(bump()), g) == 11. && g == 11.;",
            "float a[2]; int i = 0; return sum(float(i), a[i], float(++i)) == 1. && i == 1;",
            "ivec2 v = ivec2(one); add(v.xx); add(ivec2(1)); return v == ivec2(1);",
        ],
    );
    for (line, expected) in [
        ("put(iTime);", "`iTime` is read-only"),
        ("put(o.x + 1.);", "this cannot be assigned to"),
        ("modf(p, o.xx);", "a swizzle that repeats a component cannot be assigned to"),
    ] {
        let report = read(&format!("void put(out float x) {{}} void mainImage(out vec4 o, vec2 p) {{ {line} }}"));
        assert_eq!(report.problems[0].message, expected);
    }
}

#[test]
fn what_stands_to_the_right_cannot_change_what_stood_to_the_left() {
    hold(
        "int n; float next() { return float(++n); } vec2 pair() { return vec2(next(), next()); }
        mat2 m; mat2 grow() { m += 1.; return mat2(1); } vec2 v; vec2 move() { v += 1.; return vec2(1); }",
        &[
            "int a[2], i = 0; a[i] = ++i; return a[0] == 1 && a[1] == 0;",
            "float a[2]; a[n] += next(); return a[0] == 1. && a[1] == 0.;",
            "vec3 a[3]; a[0].z = 7.; a[n].xy = pair(); return a[0] == vec3(1, 2, 7) && a[2] == vec3(0);",
            "int a[2]; int got = a[a[0]] = 1; return got == 1 && a[1] == 0;",
            "int a[2]; return ++a[a[0]] == 1;",
            "mat2 a = mat2(1, 2, 3, 4); int i = 0; return a[i][++i] == 2. && ivec2(i, 5)[--i] == 1;",
            "return mat2(next(), pair(), next()) == mat2(1, 2, 3, 4);",
            "return vec3(next(), mat2(next())) == vec3(1, 2, 0);",
            "return matrixCompMult(m, grow()) == mat2(0) && m != grow() + m;",
            "return m == grow() - mat2(1) && outerProduct(v, move()) == mat2(0);",
            "return pair().length() == 2 && n == 2;",
            "textureLodOffset(iChannel0, vec2(0), next(), ivec2(0)); return n == 1;",
        ],
    );
}

#[test]
fn a_loop_may_declare_its_condition() {
    hold(
        "",
        &[
            "int i, seen; while (bool more = i < 3) { i++; seen += int(more); } return i == 3 && seen == 3;",
            "int sum; for (int i = 0; bool go = i < 4; i += int(go)) { if (i == 1) continue; sum += i; } return sum == 5;",
            "bool b = true; int i; while (bool b = b && i++ < 2) b = false; return b && i == 3;",
        ],
    );
}

#[test]
fn line_directives_number_what_follows_and_leave_errors_in_place() {
    hold(
        "#define HERE __LINE__\n#define START 100\n#line START\nconst int A = __LINE__;\n\nconst int B = HERE;\n\
        #line (3 + 4) 9\nconst ivec2 C = ivec2(__LINE__, __FILE__);\n#line 50 \"a.glsl\"\n#if __LINE__ == 50\nconst int D = 1;\n#endif",
        &["return A == 100 && B == 102 && C == ivec2(7, 9) && D == 1;"],
    );
    for (version, line) in [("120", 21), ("330", 20), ("300 es", 20)] {
        let text =
            format!("#version {version}\n#line 20\n#if __LINE__ == {line}\n#error seen\n#endif\nvoid main() {{}}");
        assert_eq!(read(&text).problems[0].to_string(), "a.glsl:4:1: error: #error seen");
    }
}

#[test]
fn constants_that_wgsl_refuses_keep_their_glsl_values() {
    hold(
        "const float SQUARE = pow(-0.5, 2.); const uint MASK = ~0u << 4; const uint HASH = 0x9E3779B9u * 0x85EBCA6Bu;
        const float ZERO[2] = float[](0., 1.); struct S { float x; }; const S NONE = S(0.);",
        &[
            "return SQUARE == .25 && pow(vec2(-2, 2), vec2(3)) == vec2(-8, 8) && pow(0., 0.) == 1.;",
            "switch (0xFFFFFFF0u * uint(one)) { case MASK: return HASH == 3238976083u; } return false;",
            "return 1. / ZERO[0] > 1e38 && 1. / NONE.x > 1e38 && -1. / length(vec2(0)) < -1e38;",
            "return (mat2(1) / 0.)[0].x > 1e38 && 1. / smoothstep(1., 2., 0.) > 1e38 && intBitsToFloat(0x7F800000) > 1e38;",
            "const vec3 n = normalize(vec3(1, 2, 3)); return abs(acos(dot(n, n) - 1e-9)) < .001 && length(vec2(3e30, 4e30)) > 4.9e30;",
        ],
    );
}

#[test]
fn no_constant_expression_is_refused() {
    const NUMBERS: &[&str] = &["0.", "1.", "-1.", ".1", "-2.5", "1e30", "1e-30", "K", "T[0]", "float(z)"];
    const FORMS: &[&str] = &[
        "(# / #)",
        "(# * #)",
        "(# - #)",
        "pow(#, #)",
        "sqrt(#)",
        "log(#)",
        "exp(#)",
        "acos(#)",
        "atanh(#)",
        "acosh(#)",
        "inversesqrt(#)",
        "atan(#, #)",
        "mod(#, #)",
        "mix(#, #, #)",
        "smoothstep(#, #, #)",
        "clamp(#, #, #)",
        "length(vec2(#, #))",
        "normalize(vec2(#, #)).x",
        "reflect(vec2(#), vec2(#)).y",
        "refract(vec2(#), vec2(#), #).x",
        "cross(vec3(#), vec3(#, 0, 1)).x",
        "(mat2(#) * vec2(#)).x",
        "(mat2(#) / #)[0].x",
        "inverse(mat2(#))[1].y",
        "determinant(mat2(#))",
        "outerProduct(vec2(#), vec2(#))[0].x",
        "float(int(#) / int(#))",
        "float(int(#) % int(#))",
        "float(int(#) << int(#))",
        "float(uint(#) - uint(#))",
        "float(abs(int(#) * int(#)))",
        "T[int(#)]",
        "uintBitsToFloat(~floatBitsToUint(#))",
        "unpackHalf2x16(packHalf2x16(vec2(#))).x",
        "(# < # ? # : #)",
    ];
    fn expression(random: &mut fastrand::Rng, depth: u8) -> String {
        if depth == 0 {
            return NUMBERS[random.usize(..NUMBERS.len())].into();
        }
        let mut pieces = FORMS[random.usize(..FORMS.len())].split('#');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let inner = random.u8(..depth);
            text += &(expression(random, inner) + piece);
        }
        text
    }
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..1500 {
        let value = expression(&mut random, 3);
        let report = read(&format!(
            "const float K = .3 - .1 * 3.; const float T[2] = float[](0., -1.);
            void mainImage(out vec4 o, vec2 p) {{ int z = 0; o = vec4({value}); }}"
        ));
        assert!(report.effect.is_some(), "{value}: {}", report.problems[0]);
    }
}
