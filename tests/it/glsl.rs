//! What GLSL means survives its translation, and its mistakes are told in its own terms.

mod evaluation;

use shaderlive::internals::diagnostic::File;
use shaderlive::internals::effect::Report;
use shaderlive::internals::source::Source;

use crate::support::{at, draw, report_of};

fn read(text: &str) -> Report {
    report_of(Source::join(File::new("a.glsl", text)))
}

/// Each of `checks` is the body of a function that must return true. `one` is 1, which no compiler can know.
#[track_caller]
fn hold(common: &str, checks: &[&str]) {
    let mut text = format!("float one;\n{common}\n");
    text.extend(checks.iter().enumerate().map(|(index, body)| format!("bool check{index}() {{ {body} }}\n")));
    let calls: String =
        (0..checks.len()).map(|index| format!("if (int(p.x) == {index}) ok = check{index}();\n")).collect();
    text += &format!("void mainImage(out vec4 o, vec2 p) {{ one = iTime; bool ok;\n{calls}o = vec4(ok); }}");
    let report = read(&text);
    let effect = report.effect.unwrap_or_else(|| panic!("{}\n{}", report.problems[0], report.sources[0].text));
    let image = draw(&effect, at([checks.len() as u32, 1], 1.0));
    let failed: Vec<_> = (0..).zip(checks).filter(|&(x, _)| image.pixel(x, 0) != [255; 3]).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn effects_happen_once_and_in_order() {
    hold(
        "int calls; int next() { return ++calls; }",
        &[
            "float a = one, b = a++ + a * 10.; return b == 21. && a == 2.;",
            "float a = one; vec3 v = vec3(a, a += 1., a *= 3.); return v == vec3(1, 2, 6);",
            "int i = 0; bool b = one < 0. && i++ == 0; b = one > 0. || ++i > 0; return b && i == 0;",
            "bool b = one < 0. && next() > 0; b = one > 0. || next() > 0; return calls == 0;",
            "int got = one > 0. ? next() : next() + 10; return got == 1 && calls == 1;",
            "int got = one < 0. ? next() : one < .5 ? next() + 10 : next() + 20; return got == 21;",
            "int a[3]; a[next()] += 5; return a[1] == 5 && calls == 1;",
            "int i = 0, a[3] = int[](4, 5, 6); int sum = a[i++] * 10 + a[i++]; return sum == 45 && i == 2;",
            "float a, b; a = b = one * 3.; return (a++, b--, a - b) == 2.;",
            "float a; one > 0. ? a = 2. : a = 3.; return a == 2.;",
        ],
    );
}

#[test]
fn swizzles_and_out_parameters_are_written_through() {
    hold(
        "vec2 g; struct S { vec3 v[2]; };
        void twice(inout vec2 v) { v *= 2.; }
        float split(float x, out float a, out float b) { a = x; b = a + 1.; x = 0.; return b; }
        void again(inout vec2 v) { twice(v); v.yx += vec2(1, 0); }",
        &[
            "vec4 v = vec4(1, 2, 3, 4) * one; v.wx = v.xw; return v == vec4(4, 2, 3, 1);",
            "vec3 v = vec3(1, 2, 3); v.yz *= mat2(0, 1, -1, 0) * one; return v == vec3(1, 3, -2);",
            "vec3 v; v.zyx.xy = vec2(one, 2); v.xz[int(one) - 1] = 7.; return v == vec3(7, 2, 1);",
            "vec3 v = vec3(1, 2, 3); twice(v.zx); return v == vec3(2, 2, 6);",
            "g = vec2(one); again(g); return g == vec2(2, 3);",
            "S s; s.v[1].xy = vec2(one); twice(s.v[1].yz); return s.v[1] == vec3(1, 2, 0);",
            "float x = one; vec2 v; return split(x, v.x, v.y) == 2. && x == 1. && v == vec2(1, 2);",
            "float whole, part = modf(2.25 * one, whole); return whole == 2. && part == .25;",
        ],
    );
}

#[test]
fn control_flow_keeps_its_meaning() {
    hold(
        "float unfinished(float x) { if (x > 5.) return x; }
        int pick(int x) { int r = 0; switch (x) { case 0: int k; r += 1; case 1: case 2: k = 10; r += k; break; default: r = 7; } return r; }",
        &[
            "return pick(0) == 11 && pick(2) == 10 && pick(9) == 7;",
            "float n, i; for (; i++ < 5.; n += i) if (i == 2.) continue; return n == 15. && i == 6.;",
            "int n; for (int i = 0, j = 4; i < j; i++, j--) { int j = 9; n += j; } return n == 18;",
            "int n; do { n++; if (n < 3) continue; } while (n < 3); return n == 3;",
            "float sum; for (int i; i < 3; i++) { float fresh; fresh += one; sum += fresh; } return sum == 3.;",
            "int i; if (one < 0.) return false; else if (++i > 1) return false; else if (i == 1) return true; return false;",
            "float x = one; { float x = x + 1.; if (x != 2.) return false; } return x == 1. && unfinished(x) == 0.;",
        ],
    );
}

#[test]
fn types_and_functions_follow_glsl() {
    hold(
        "struct P { float ref; ivec2 at; };
        const mat2 TURN = mat2(0, 1, -1, 0) * mat2(0, 1, -1, 0); const int N = int(sqrt(9.)) + 1;
        float f(float x) { return 1.; } float f(vec2 x) { return 2.; } float f(int x);
        float f(int x) { return 3.; }
        const int TABLE[] = int[](1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17); const int SECOND = TABLE[1];",
        &[
            "return f(one) + f(vec2(0)) * 10. + f(1) * 100. == 321.;",
            "return mod(-one, 3.) == 2. && mod(vec2(5, -5) * one, 2.) == vec2(1) && -7 / int(one * 2.) == -3;",
            "return vec3(vec4(1, 2, 3, 4) * one) == vec3(1, 2, 3) && float(ivec2(3, 4)) == 3. && vec4(mat2(one)) == vec4(1, 0, 0, 1);",
            "return mat2(vec4(1, 2, 3, 4) * one)[1] == vec2(3, 4) && mat3(mat2(2. * one))[2].z == 1. && (mat2(one) + 1.)[0] == vec2(2, 1);",
            "mat4 m = mat4(2, 0, 1, 3, 1, 1, 0, 2, 0, 4, 1, 0, 5, 0, 2, 1) * one; return distance(inverse(m) * (m * vec4(1, 2, 3, 4)), vec4(1, 2, 3, 4)) < .001;",
            "mat3 m = mat3(2, 0, 1, 1, 1, 0, 0, 4, 1) * one; return distance(inverse(m) * (m * vec3(1, 2, 3)), vec3(1, 2, 3)) < .001;",
            "return inverse(mat2(1, 2, 3, 4) * one) == mat2(-2, 1, 1.5, -.5) && TURN[0].x == -1.;",
            "return TABLE[int(one) * 16] == 17 && SECOND == 2;",
            "float a[N]; return a.length() == 4 && P(one, ivec2(2)) == P(1., ivec2(2)) && P(one, ivec2(2)) != P(1., ivec2(2, 3));",
            "return uint(-1) == 0xFFFFFFFFu && 0x7FFFFFFF + 1 == 0x80000000 && -uint(one) == ~0u && 010 == 8;",
            "return (ivec2(5, 6) >> 1 & 1) == ivec2(0, 1) && (1 | 2 ^ 3) == 1 && (true ^^ one > 0.) == false;",
            "return 1. / 0. > 1e38 && isinf(one / (one - 1.)) && !isnan(one) && floatBitsToUint(1.) == 0x3F800000u;",
            "return mix(1., 3., .5) == 2. && mix(vec2(0), vec2(1), bvec2(one > 0., false)) == vec2(1, 0) && step(.5, vec2(0, one)) == vec2(0, 1);",
            "float let = one, f32 = 2., select = 3., params = 4., vec2f = 5.; return vec2(let + f32 + select + params, one > 0. ? vec2f : iTime) == vec2(10, 5);",
            "return dFdy(gl_FragCoord.y) == 1. && abs(atan(one, 0.) - 1.5708) < .001;",
        ],
    );
}

#[test]
fn macros_expand_as_in_c() {
    hold(
        "#define TWO 2.\n#define ADD(a, b) (a + \\\n b)\n#define JOIN(a, b) a##b\n#define CALL ADD\n#define one one\n\
         #if defined(TWO) && !defined THREE && 7 / 2 == 3\n#define PICK 1\n#elif 1\n#define PICK 2\n#else\n$ not code\n#endif\n\
         /* not /* nested */ #undef TWO\n#define TWO 2.5",
        &[
            "return CALL(ADD(one, TWO), vec2(1, 2).y) == 5.5;",
            "float ab = 3.; return JOIN(a, b) == 3. && JOIN(1, 2) == 12 && PICK == 1;",
        ],
    );
}

#[test]
fn the_translation_reads_like_its_source() {
    let sum = ["sin(p.x * SPEED)"; 9].join(" + ");
    let text = format!(
        "#define SPEED 2. // Turns.\nvoid mainImage(out vec4 o, vec2 p) {{\n/* Waves. */\nfloat h = {sum};\nfor (int i; i < 2; i++) o.x += h; // Twice.\n}}"
    );
    let source = &read(&text).sources[0];
    for line in [
        "const SPEED = 2.0; // Turns.\n",
        "    // Waves.\n    let h = sin(",
        "\n        + sin(",
        "for (var i = 0; i < 2; i++) {",
        "(*o).x += h; // Twice.\n",
    ] {
        assert!(source.text.contains(line), "{}", source.text);
    }
    let at = source.text.find("h = sin").unwrap();
    assert_eq!(source.place(at..at + 1).written().to_string(), "a.glsl:4:7");
}

#[test]
fn line_ends_and_encodings_do_not_matter() {
    let text = "#define V \\\n 1. // é\nvoid mainImage(out vec4 o, vec2 p) {\n#ifdef V\no = vec4(V);\n#endif\n}\n";
    let marked =
        |text: &str| std::iter::once(0xfeff).chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = crate::support::Folder::new();
    for bytes in [text.replace('\n', "\r\n").into_bytes(), text.replace('\n', "\r").into_bytes(), marked(text)] {
        assert_eq!(Source::load(&folder.write("A.GLSL", bytes)).text, read(text).sources[0].text);
    }
}

#[test]
fn mistakes_are_told_at_their_place() {
    for (line, expected) in [
        ("vec3 c = vec2(1);", "2:10: error: the value of `c` must be `vec3`, not `vec2`"),
        ("float x = 1.\nx++;", "2:11: error: expected `;`, found `x`"),
        ("o = vec4(iTme);", "2:10: error: `iTme` is not declared"),
        ("o.xy = p + o.xyz;", "2:10: error: `+` cannot combine `vec2` and `vec3`"),
        ("o.x = p.z;", "2:9: error: `vec2` has no `z`"),
        ("o = vec4(p, 1);", "2:5: error: `vec4` needs 4 components, but gets 3"),
        ("o.x = dot(p, 1.);", "2:7: error: `dot` cannot take (vec2, float)"),
        ("iTime = 1.;", "2:1: error: `iTime` is read-only"),
        ("mainImage(o, p);", "2:1: error: `mainImage` calls itself, which GLSL does not allow"),
        ("#if 1", "2:1: error: this has no `#endif`"),
        ("break;", "2:1: error: the `break` is used outside of a `loop` or `switch` context"),
    ] {
        let report = read(&format!("void mainImage(out vec4 o, vec2 p) {{\n{line}\n}}"));
        assert_eq!(report.problems[0].to_string(), format!("a.glsl:{expected}"));
    }
}

#[test]
fn runaway_input_is_refused() {
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    for (text, expected) in [
        (format!("{doubling}M40"), "macros expand to more than"),
        (format!("float x = {}1.;", "(".repeat(100_000)), "nested more than"),
        (format!("void f() {}", "{".repeat(100_000)), "nested more than"),
        ("void a(); void b() { a(); } void a() { b(); } void mainImage(out vec4 o, vec2 p) {}".into(), "calls itself"),
    ] {
        let message = &read(&text).problems[0].message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn half_typed_shaders_never_crash() {
    let text = "#define S(x) smoothstep(0., 1., x)\n#if 1\nuniform vec3 tint[2]; // é\n#endif\nstruct R { vec2 a[2]; };\n\
        float f(inout R r, sampler2D s) { switch (iFrame) { case 1: r.a[0].yx *= mat2(1); default: break; } return texture(s, r.a[1]).x; }\n\
        void mainImage(out vec4 o, vec2 p) { R r; for (int i; i++ < 2; o += S(p.x > 1. ? f(r, iChannel0) : tint[i].x)); }";
    let (words, mut random) =
        (text.split_inclusive([' ', '(', ')', '.', '[', '\n']).collect::<Vec<_>>(), fastrand::Rng::with_seed(6));
    assert!(read(text).effect.is_some());
    for _ in 0..400 {
        let (mut changed, at) = (words.clone(), random.usize(..words.len()));
        match random.u8(..3) {
            0 => changed.truncate(at),
            1 => drop(changed.remove(at)),
            _ => changed[at] = words[random.usize(..words.len())],
        }
        let problems = read(&changed.concat()).problems;
        assert!(problems.iter().all(|problem| !problem.message.contains("crashed")), "{}", changed.concat());
    }
}
