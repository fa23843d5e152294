//! A GLSL uniform starts at the value that its source gives it.

use shaderlive::internals::assets::SAMPLE_RATE;

use super::{hold, read};

#[test]
fn arrays_matrices_and_structs_start_at_their_initialisers() {
    hold(
        "struct Light { vec3 color; float power[2]; bool on; }; const Light SUN = Light(vec3(1, .5, 0), float[](2., 3.), true);
        uniform float weights[] = float[](.25, .5, 1. / 4.); uniform Light lights[2] = Light[](SUN, Light(vec3(.5), SUN.power, false));
        uniform mat2 turn = mat2(0, 1, -1, 0); uniform mat3x2 wide = mat3x2(.25); uniform mat4 big = mat4(mat2(1, 2, 3, 4));
        uniform ivec2 cells[2] = { {1, -2}, ivec2(3), }; uniform bvec2 flags = not(bvec2(true, false)); uniform uint mask = ~0u << 4;
        uniform float angle = radians(90.); // @angle\n
        uniform float chosen = 1.; // @default(2)\n
        uniform float weights_0 = 3.; // It has no @default_value.\n",
        &[
            "return weights.length() == 3 && weights[int(one)] == .5 && weights[2] == .25;",
            "return lights[0] == SUN && lights[1].color == vec3(.5) && lights[1].power[1] == 3. && !lights[1].on;",
            "return turn * vec2(1, 0) == vec2(0, 1) && wide == mat3x2(.25) && big[1] == vec4(3, 4, 0, 0) && big[3].w == 1.;",
            "return cells[0] == ivec2(1, -2) && cells[1].y == 3 && flags == bvec2(false, true) && mask == 0xFFFFFFF0u;",
            "return abs(angle - 1.5708) < .001 && chosen == 2. && weights_0 == 3. && weights[0] == .25;",
        ],
    );
}

#[test]
fn an_initialiser_has_the_value_that_the_gpu_works_out() {
    let values = [
        "normalize($A)",
        "cross($A, $B) + vec3(dot($A, $B), length($A), distance($A, $B))",
        "reflect($A, $B) + refract(normalize($A), normalize($B), .5) + refract($A * .01, $B * .01, 9.) + faceforward($A, $A, $B)",
        "mix($A, $B, .25) + smoothstep(-4., 9., $A) + mod($A, 1.5) + fma($A, $B, $A) + clamp($A, 0., 1.) + roundEven($A / 2.)",
        "$M * $A + $A * $M + ($M * $M)[1] + transpose($M)[0] + inverse($M)[2] + determinant($M)",
        "outerProduct($A, $B)[1] + matrixCompMult($M, $M)[0] + ($M / 2. - $M + 1.)[1] + (-$M)[2] + $A.xy * mat3x2($M)",
        "mix($A, $B, lessThan($A, $B)) + vec3($A == $B, $M == $M, any(equal($A, $B))) + ($A.x > 0. ? $A : $B)",
        "unpackUnorm4x8(packUnorm4x8($A.xyzz / 7.)).xyz + unpackSnorm4x8(packSnorm4x8($A.xyzz / 7.)).zxy",
        "unpackHalf2x16(packHalf2x16($A.xy)).xyy + unpackSnorm2x16(packSnorm2x16($B.yz)).xyx + unpackUnorm2x16(packUnorm2x16($B.yx)).xxy",
        "atan($A, $B) + inversesqrt(abs($A)) + vec3(ivec3($A) / 2) + intBitsToFloat(floatBitsToInt($A))",
    ];
    let spelled = |value: &str, factor: &str| {
        let operands = [("$A", "vec3(1, -3, 5)"), ("$B", "vec3(2, .5, -1)"), ("$M", "mat3(2, 0, 1, 1, 3, 0, 0, 4, 1)")];
        operands
            .iter()
            .fold(value.to_owned(), |text, (name, operand)| text.replace(name, &format!("({operand}{factor})")))
    };
    let uniforms: String = values
        .iter()
        .enumerate()
        .map(|(at, value)| format!("uniform vec3 u{at} = {};\n", spelled(value, "")))
        .collect();
    let checks = values
        .iter()
        .enumerate()
        .map(|(at, value)| format!("return distance(u{at}, {}) < .001;", spelled(value, " * one")));
    hold(&uniforms, &checks.collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn an_initialiser_that_is_no_constant_is_an_error() {
    for value in ["iTime", "1. / 0."] {
        let report =
            read(&format!("uniform float a = {value};\nvoid mainImage(out vec4 o, vec2 p) {{ o = vec4(a); }}"));
        assert_eq!(
            report.problems[0].to_string(),
            "a.glsl:1:19: error: the start value of a uniform must be a finite constant"
        );
    }
}

#[test]
fn a_range_with_no_value_starts_at_its_low_end() {
    hold(
        "#iUniform float a in {2.0, 3.0}\n#iUniform int b in { -4, 4 } step 2\n#iUniform vec2 c in { .5, 1. }\n\
        #iUniform vec2 d in { vec2(1, 2), vec2(3, 4) }\n#iUniform float e = 2.5 in {2.0, 3.0}",
        &["return a == 2. && b == -4 && c == vec2(.5) && d == vec2(1, 2) && e == 2.5;"],
    );
}

#[test]
fn the_sample_rate_is_that_of_the_spectrum() {
    hold("", &[&format!("return iSampleRate == {SAMPLE_RATE}.;")]);
}
