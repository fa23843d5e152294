//! Hover and signatures give types, values and docs.

use super::Workspace;

fn hover(marked: &str) -> (String, String) {
    let workspace = Workspace::new(marked);
    let hover = workspace.document().hover(workspace.offset).unwrap().unwrap_or_else(|| panic!("none in {marked}"));
    (hover.code, hover.docs)
}

/// Returns the active signature, with brackets around its active parameter.
fn signature(marked: &str) -> Option<String> {
    let workspace = Workspace::new(marked);
    let help = workspace.document().signature(workspace.offset).unwrap()?;
    let signature = &help.signatures[help.active];
    let mut label = signature.label.clone();
    if let Some(range) = signature.parameters.get(help.argument) {
        label.replace_range(range.clone(), &format!("[{}]", &signature.label[range.clone()]));
    }
    Some(label)
}

#[test]
fn types_are_inferred() {
    let globals =
        "var t: texture_2d<u32>; var d: texture_depth_2d; var s: sampler; var v: texture_storage_3d<r32sint, read>;
        struct S { n: atomic<i32>, all: array<vec3<f32>> } var<storage, read_write> b: S; alias M = mat4x3f;";
    for (value, ty) in [
        ("1", "i32"),
        ("sqrt(2)", "f32"),
        ("vec2(1, 2.0) < vec2f()", "vec2<bool>"),
        ("M() * vec4f()", "vec3f"),
        ("array(1, 2.5)", "array<f32, 2>"),
        ("textureLoad(t, vec2u(), 0).rg", "vec2u"),
        ("textureSample(d, s, vec2f())", "f32"),
        ("textureGather(1, t, s, vec2f())", "vec4u"),
        ("textureLoad(v, vec3u())", "vec4i"),
        ("textureDimensions(v)", "vec3u"),
        ("atomicAdd(&b.n, 1)", "i32"),
        ("atomicCompareExchangeWeak(&b.n, 1, 2).exchanged", "bool"),
        ("arrayLength(&b.all)", "u32"),
        ("frexp(b.all[0]).exp", "vec3i"),
    ] {
        assert_eq!(hover(&format!("{globals} fn f() {{ let §a = {value}; }}")).0, format!("let a: {ty}"), "{value}");
    }
    assert_eq!(hover("fn f(v: vec3f) { _ = v.z§y; }").0, "zy: vec2f");
    assert_eq!(hover("fn f() { let a§ = missing(1.0); }").0, "let a");
}

#[test]
fn a_constant_shows_its_value() {
    assert_eq!(hover("const N = 4u; const §M = N * N;").0, "const M: u32 = 16u");
    assert_eq!(hover("const §A = mix(vec2f(0), vec2f(1, 3), 0.5);").0, "const A: vec2f = vec2(0.5f, 1.5f)");
}

#[test]
fn docs_come_from_comments_annotations_the_host_and_the_library() {
    let uniform = |member: &str| hover(&format!("struct P {{\r\n {member}\r\n}}\r\nvar<uniform> params: P;")).1;
    assert_eq!(uniform("sp§eed: f32, // 速さ 🌊 @range(0, 2)"), "速さ 🌊\n\n`@range(0, 2)`");
    assert_eq!(uniform("i§Time: f32,"), "The host fills it with the time in seconds.");
    assert_eq!(uniform("ti§me: f32, // @log"), "`@log`");
    assert_eq!(uniform("t: f32, // @bind(d§t)"), "The host fills it with the seconds since the last frame.");
    assert_eq!(uniform("t: f32, // §@step(2)").lines().next(), Some("Makes the slider move in steps."));
    assert_eq!(hover("struct Hit { ti§me: f32 }").1, "");
    assert_eq!(hover("fn f() {\r\n // How far\r\n // it is.\r\n let d = 1;\r\n _ = d§; }").1, "How far it is.");
    assert_eq!(hover("fn f() { let d = 1; // Near.\n _ = d§; }").1, "Near.");
    let (code, docs) = hover("#include <noise>\nfn f() { noise§3( }");
    assert_eq!(code, "fn noise3(p: vec3f) -> f32");
    assert_eq!(docs, "Smooth value noise from -1 to 1.\n\nIt is from `<noise>`.");
    assert!(hover("#include <s§df>").1.contains("`sd_circle`"));
    assert_eq!(hover("// @depth(te§st = less)\nfn f() {}").1, "By default it is `less_equal`.");
}

#[test]
fn wgsls_own_words_are_explained_by_where_they_stand() {
    assert_eq!(hover("fn f() { _ = a§bs(1); }"), ("abs(x: T) -> T".into(), "Drops the sign of `x`.".into()));
    assert_eq!(hover("alias A = vec§2u;").0, "vec2u(x: u32, y: u32)\nvec2u(all: u32)");
    assert_eq!(hover("const position = 1; fn f(@builtin(posi§tion) p: vec4f) {}").0, "position: vec4f");
    assert_eq!(hover("@ver§tex fn f() {}").0, "@vertex");
    assert_eq!(hover("fn abs() {} fn f() { a§bs(); }").0, "fn abs()");
    let prose = Workspace::new("// the a§bs of it");
    assert!(prose.document().hover(prose.offset).unwrap().is_none());
}

#[test]
fn a_signature_follows_the_argument() {
    let body = |code: &str| {
        let globals =
            "fn g(a: array<f32, 2>, b: f32) -> f32 {} struct S { x: f32, y: i32 } var t: texture_2d_array<f32>;";
        signature(&format!("{globals} fn f() {{ {code}")).unwrap_or_default()
    };
    assert_eq!(body("g(§"), "g([a: array<f32, 2>], b: f32) -> f32");
    assert_eq!(body("g(array<f32, 2>(1, 2), (1 + §"), "g(a: array<f32, 2>, [b: f32]) -> f32");
    assert_eq!(body("S(1.0, /* , */ §) }"), "S(x: f32, [y: i32])");
    assert_eq!(body("select(a < b, c[max(1, 2)], §"), "select(if_false: T, if_true: T, [condition: bool]) -> T");
    assert_eq!(body("vec4f(vec3f(1), §"), "vec4f(xyz: vec3f, [w: f32])");
    assert_eq!(
        body("textureLoad(t, p, §"),
        "textureLoad(t: texture_array, texel: vec2i, [layer: i32], level: i32) -> vec4<T>"
    );
    assert_eq!(body("g(1, 2) §"), "");
    assert_eq!(signature("fn g(§a: f32) {}"), None);
    assert_eq!(signature("@workgroup_size(8, §").unwrap(), "@workgroup_size(x: u32, [y: u32], z: u32)");
    assert_eq!(signature("// @range(0, 1§").unwrap(), "@range(least, [greatest])");
    assert_eq!(signature("// @depth(write = §)").unwrap(), "@depth(test = …, [write = …], bias = …, slope_bias = …)");
}
