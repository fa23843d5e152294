//! Errors name the user's own file, line and column, in the user's terms.

use codespan_reporting::term::termcolor::NoColor;
use shaderlive::internals::diagnostic::{self, Format};
use shaderlive::internals::source::Source;

use crate::support::{Folder, plain, problems, report, report_of, shader};

fn human(text: &str) -> String {
    let mut out = NoColor::new(Vec::new());
    diagnostic::print(&mut out, &report(text).problems, Format::Human).unwrap();
    String::from_utf8(out.into_inner()).unwrap()
}

#[test]
fn an_error_shows_its_line_with_carets_and_notes() {
    let expected = "\
error: no definition in scope for identifier: `sped`
  ┌─ a.wgsl:2:22
  │
2 │     return vec4f(uv, sped, 1.0);
  │                      ^^^^ unknown identifier
  │
  = did you mean `speed`?

";
    assert_eq!(human(&(plain("uv, sped") + "const speed = 1.0;")), expected);
}

#[test]
fn validation_errors_speak_wgsl() {
    for (code, expected) in [
        (
            "fn f(a: vec2f, b: vec3f) -> vec2f { return a * b; }",
            "44: error: `*` cannot combine `vec2<f32>` and `vec3<f32>`",
        ),
        ("fn f(a: f32, b: i32) -> f32 { return a + b; }", "38: error: `+` cannot combine `f32` and `i32`"),
        ("fn f(a: vec2f) -> f32 { return a.yx; }", "32: error: `f` must return `f32`, not `vec2<f32>`"),
        ("fn f(a: f32) -> f32 { if a > 0 { return a; } }", "4: error: `f` can end without returning its `f32`"),
        ("fn f(a: vec2f) { let b = a[a.x]; }", "26: error: an index must be an `i32` or a `u32`, not `f32`"),
        (
            "fn f(t: texture_2d<f32>) { _ = textureLoad(t, vec2f(), 0); }",
            "32: error: `vec2<f32>` is no coordinate for this texture",
        ),
        ("fn f(a: f32) { if a + a { } }", "19: error: a condition must be a `bool`, not `f32`"),
        (
            "fn f(a: vec2f) { var b = 0.0; b = a.yx; }",
            "35: error: cannot assign `vec2<f32>` to a variable of type `f32`",
        ),
        ("fn f(a: vec2f) { let b = vec4f(a, 1.0); }", "26: error: `vec4<f32>` needs 4 components, but gets 3"),
        ("fn g(a: f32) {} fn f(a: vec2f) { g(a.yx); }", "36: error: argument 1 of `g` must be `f32`, not `vec2<f32>`"),
    ] {
        assert_eq!(problems(code), [format!("a.wgsl:1:{expected}")]);
    }
}

#[test]
fn everyday_mistakes_are_told_what_to_write_instead() {
    for (members, code, advice) in [
        ("a: f32", "let b = mod(x, 2.0);", "`x - y * floor(x / y)`"),
        ("a: f32", "let b = lerp(x, x, x);", "WGSL has `mix`"),
        ("a: f32", "let b = fbm2(vec2f(x));", "add `#include <noise>`"),
        ("time: f32", "let b = time;", "`time` is a member of `Params`"),
        ("time: f32", "let b = params.tme;", "did you mean `time`?"),
        ("a: f32", "let b = x > 0 ? 1 : 0;", "`select(if_false, if_true, condition)`"),
        ("a: f32", "let b = atan(x, x);", "`atan2(y, x)`"),
        ("a: f32", "float b = x;", "`let b = …`"),
        ("a: f32", "let b = x // why\nlet c = x;", "a `;` may be missing after this"),
        ("a: f32\nb: f32", "", "a `,` may be missing after this"),
        ("a: f32,\non: bool", "", "cannot hold `bool`\n  ┌─ a.wgsl:3:1"),
    ] {
        let shown = human(&format!("{}fn f(x: f32) {{ {code} }}", shader(members, "uv, 0")));
        assert!(shown.contains(advice) && !shown.contains("modf"), "{shown}");
    }
}

#[test]
fn places_survive_includes_tabs_crlf_and_cjk() {
    let folder = Folder::new();
    folder.write(
        "lib/inner.wgsl",
        "// 雨\r\n#include <noise>\r\n#include \"../a.wgsl\"\r\nfn f() {\r\n\t/* 雨雨 */ let x = oops;\r\n}",
    );
    let path = folder.write(
        "a.wgsl",
        format!("#include <sdf>\n#include \"lib/inner.wgsl\" // why\n/*\n#include \"no\"\n*/\n{}", plain("uv, later")),
    );
    let first = || report_of(Source::load(&path)).problems[0].place().to_string();
    assert_eq!(first(), format!("{}:5:19", folder.path("lib/inner.wgsl").display()));
    folder.write("lib/inner.wgsl", "#include <sdf>\n// no line end");
    assert_eq!(first(), format!("{}:7:22", path.display()));
}

#[test]
fn a_bad_include_is_an_error_at_its_line() {
    assert_eq!(
        problems("\n#include \"gone.wgsl\""),
        ["a.wgsl:2:10: error: cannot include `gone.wgsl`: No such file or directory"]
    );
    assert_eq!(
        problems("#include \"/dev/null\""),
        ["a.wgsl:1:10: error: cannot include `/dev/null`: it is not a regular file"]
    );
    assert_eq!(problems("#include <nope>"), ["a.wgsl:1:10: error: the library has no `nope`"]);
    assert_eq!(problems("#include \"half"), ["a.wgsl:1:1: error: `#include` needs a file name"]);
}

#[test]
fn faults_between_stages_are_errors_with_a_place() {
    let vertex = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }\n";
    assert_eq!(
        problems(&(vertex.to_owned() + &plain("uv, 0"))),
        ["a.wgsl:2:14: error: `uv: vec2<f32>` at `@location(0)` does not match the vertex stage"]
    );
    assert_eq!(problems("@fragment fn main() {}"), ["a.wgsl:1:14: error: `main` must return a colour"]);
    assert_eq!(problems(""), ["a.wgsl:1:1: error: there is no `@fragment` function to draw"]);
    assert!(problems(&format!("\nvar<uniform> x: f32;\n{}", plain("uv, x")))[0].starts_with("a.wgsl:2:"));
}

#[test]
fn a_file_cannot_send_commands_to_the_terminal() {
    let shown = human("/* \x1b]0;title\x07 \u{9b}2J */ oops \x1b[31m");
    assert!(shown.contains("title") && !shown.contains(['\x1b', '\x07', '\u{9b}']), "{shown:?}");
}

#[test]
fn a_warning_does_not_hide_an_error_at_its_place() {
    let found = problems(&plain("uv, \0"));
    assert!(found[0].starts_with("a.wgsl:2:22: error: "), "{found:?}");
}
