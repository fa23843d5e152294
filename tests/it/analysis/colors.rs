//! Swatches stand on what is plainly a colour, and a new colour keeps the old one's spelling.

use super::Workspace;

/// Returns each swatch's text and bytes, and its text after `picked` is chosen.
fn swatches(text: &str, picked: [f32; 4]) -> Vec<(String, [u8; 4], String)> {
    let workspace = Workspace::new(text);
    let document = workspace.document();
    let found = document.colors().unwrap().into_iter().map(|swatch| {
        let bytes = swatch.rgba.map(|channel| (channel * 255.0).round() as u8);
        let old = text[swatch.range.clone()].to_owned();
        assert_eq!(document.recolor(swatch.range.clone(), swatch.rgba).unwrap().unwrap(), old);
        (old, bytes, document.recolor(swatch.range, picked).unwrap().unwrap())
    });
    found.collect()
}

#[track_caller]
fn assert_swatch(text: &str, old: &str, bytes: [u8; 4], new: &str) {
    assert_eq!(swatches(text, [1.0, 0.2, 0.5, 1.0]), [(old.into(), bytes, new.into())]);
}

#[test]
fn annotations_keep_their_spelling() {
    let uniform = |rest: &str| format!("// 🌊\r\nvar<uniform> {rest}");
    assert_swatch(&uniform("a: vec3f; // @default(#00FF00 * 4)"), "#00FF00", [0, 255, 0, 255], "#FF3380");
    assert_swatch(&uniform("a: vec4f; // @default(#00f8)"), "#00f8", [0, 0, 255, 136], "#ff3380ff");
    assert_swatch(&uniform("tint: vec3f; // @default(0, 0.2, 1)"), "0, 0.2, 1", [0, 51, 255, 255], "1, 0.2, 0.5");
    assert_swatch("//! @light(a, spot, color = (0,0,0), position = (1, 1, 1))", "0,0,0", [0, 0, 0, 255], "1,0.2,0.5");
    assert_eq!(swatches(&uniform("a: vec4f; // @default(#000)"), [1.0, 0.0, 0.0, 0.2])[0].2, "#f003");
    assert_eq!(swatches(&uniform("a: vec3f; // @default(#000)"), [1.0, 0.0, 0.0, 0.2])[0].2, "#f00");
    assert_eq!(swatches(&uniform("place: vec3f; // See #123. @default(0, 1, 0)"), [0.0; 4]), []);
}

#[test]
fn each_stop_of_a_gradient_has_a_swatch_that_takes_alpha() {
    let text = "var a: texture_2d<f32>; // @gradient(#000, (#ff4000, 0.3, 1), ((0, 0.2, 1), 1))\nvar b: texture_2d<f32>; // @curve((0, 1))";
    let picked: Vec<String> = swatches(text, [1.0, 0.0, 0.0, 0.2]).into_iter().map(|(.., new)| new).collect();
    assert_eq!(picked, ["#f003", "#ff000033", "1, 0.0, 0"]);
}

#[test]
fn a_vector_counts_where_a_name_or_a_pass_says_that_it_is_a_colour() {
    let old = "vec3(0., .2, 1f)";
    for code in [
        "const SKY_COLOR = $;",
        "fn f() { out.baseColor = mix($, b, vec3(0.5, 0.5, 0.5)) * light; }",
        "@fragment fn f() -> @location(0) vec4f { return vec4f($, 1); }",
        "fn paint(at: vec3f, tint: vec3f) {} fn f() { paint(vec3(0, 1, 0), $); }",
    ] {
        assert_swatch(&code.replace('$', old), old, [0, 51, 255, 255], "vec3(1.0, .2, 0.5f)");
    }
    let others =
        "fn f() { let up = vec3(0, 1, 0); let column = vec3(1, 0, 0); let col = vec3(dot(c, vec3(0.3, 0.6, 0.1)));
        let color = vec3(2.0, 0, 0); let rgb = vec3u(1, 0, 0); }";
    assert_eq!(swatches(others, [0.0; 4]), []);
}

#[test]
fn a_linear_effects_numbers_are_light() {
    let code = "//! @linear\nconst tint = vec3(0.2159, 0, 0);";
    assert_swatch(code, "vec3(0.2159, 0, 0)", [128, 0, 0, 255], "vec3(1.0, 0.0331, 0.214)");
    let default = "//! @linear\nvar<uniform> tint: vec3f; // @default(0.2, 0, 0)";
    assert_swatch(default, "0.2, 0, 0", [51, 0, 0, 255], "1.0, 0.2, 0.5");
}
