//! A file past each limit, and files that a stranger might send. The tests and a benchmark share them.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

pub struct Case {
    /// What the refusal must say.
    pub message: &'static str,
    /// The first is the one that is opened.
    files: Vec<(String, Vec<u8>)>,
}

/// `text` so many times, with its number for each `$`, and the next number for each `$$`.
fn many(count: usize, text: &str) -> String {
    (0..count).map(|at| text.replace("$$", &(at + 1).to_string()).replace('$', &at.to_string())).collect()
}

fn pass(body: &str) -> String {
    format!("\n@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{\n{body}\nreturn vec4f(1);\n}}\n")
}

fn file(message: &'static str, name: &str, text: impl Into<Vec<u8>>) -> Case {
    Case { message, files: vec![(name.into(), text.into())] }
}

fn top(message: &'static str, text: impl AsRef<str>) -> Case {
    file(message, "a.wgsl", text.as_ref().to_owned() + &pass(""))
}

fn body(message: &'static str, text: String) -> Case {
    file(message, "a.wgsl", pass(&text))
}

fn glsl(message: &'static str, top: String, body: &str) -> Case {
    file(message, "a.glsl", format!("{top}\nvoid mainImage(out vec4 o, vec2 p) {{\n{body}\n}}"))
}

fn isf(message: &'static str, members: String, body: &str) -> Case {
    file(message, "a.fs", format!("/*{{\"ISFVSN\": 2, {members}}}*/\nvoid main() {{\n{body}\n}}"))
}

fn uniform(message: &'static str, rest: &str) -> Case {
    top(message, format!("@group(0) @binding(0) var<uniform> {rest}"))
}

fn texture(message: &'static str, annotation: &str) -> Case {
    top(message, format!("@group(0) @binding(0) var t: texture_2d<f32>; // {annotation}"))
}

fn model(message: &'static str, gltf: &str) -> Case {
    let text = "#include <mesh>\n// @draw(\"a.gltf\")\n@fragment fn f() -> @location(0) vec4f { return vec4f(); }";
    file(message, "a.wgsl", text).with("a.gltf", gltf)
}

fn unity(message: &'static str, properties: String, sub_shader: String) -> Case {
    file(message, "a.shader", format!("Shader \"A\" {{ Properties {{\n{properties}}} SubShader {{\n{sub_shader}}} }}"))
}

/// The `code` must declare `frag`.
fn unity_pass(code: &str) -> String {
    format!(
        "Pass {{ CGPROGRAM\n#pragma vertex vert_img\n#pragma fragment frag\n#include \"UnityCG.cginc\"\n{code}\nENDCG }}\n"
    )
}

fn hlsl(message: &'static str, top: String, body: &str) -> Case {
    unity(message, String::new(), unity_pass(&format!("{top}\nhalf4 frag() : SV_Target {{\n{body}\nreturn 1;\n}}")))
}

/// Its header alone.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = png::Encoder::new(&mut bytes, width, height)
        .write_header()
        .map(|mut it| it.write_chunk(png::chunk::IDAT, &[0]));
    bytes
}

pub fn cases() -> Vec<Case> {
    let nested =
        |open: &str, inside: &str, close: &str| [open.repeat(9000), inside.into(), close.repeat(9000)].concat();
    let chain = |case: Case, count: usize, text: &str| {
        (0..count).fold(case, |case, at| case.with(&format!("{at}.wgsl"), text.replace('$', &(at + 1).to_string())))
    };
    let preset = |message, text: String| top(message, "").with("presets/a/p.json", text);
    let doubling = |count, text: &str, last: &str| many(count, text) + &last.replace('$', &count.to_string());
    let storage = "@group(0) @binding(0) var<storage> a: array<vec4f>; // @count(4e9)";
    let remote = r#"{"asset": {"version": "2.0"}, "buffers": [{"byteLength": 1, "uri": "http://127.0.0.1:9/a"}]}"#;
    let keys = many(60_000, r#"{"time": $, "value": 0},"#);
    // An accessor with no buffer view holds zeros, so a small file can ask for many vertices.
    let zeros = |vertices: usize, copies: usize| {
        let accessor = json!({"componentType": 5126, "count": vertices, "type": "VEC3"});
        json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": Vec::from_iter(0..copies)}],
            "nodes": vec![json!({"mesh": 0}); copies], "accessors": [accessor],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        })
        .to_string()
    };
    vec![
        top("larger than the limit of 16 MiB", " ".repeat(16 << 20)),
        preset("larger than the limit of 16 MiB", " ".repeat(17 << 20)),
        preset("nesting depth", nested("{\"a\":", "1", "}")),
        chain(top("includes are nested more than 64 deep", "#include \"0.wgsl\""), 70, "#include \"$.wgsl\""),
        top("10000 `#include` lines", "#include <noise> ".repeat(50_000)),
        chain(
            top("nested more than 8 deep", "//! @over(\"0.wgsl\")"),
            10,
            &format!("//! @over(\"$.wgsl\"){}", pass("")),
        ),
        top("form a cycle: a.wgsl over a.wgsl", "//! @over(\"a.wgsl\")"),
        body("nested too deeply", format!("_ = {};", nested("(", "1", ")"))),
        body("nest", nested("{", "", "}")),
        body("20000 operators", format!("_ = uv{};", ". xy".repeat(30_000))),
        body("20000 `else`s", "if true {} else ".repeat(30_000) + "{}"),
        body("100000 names and operators in one function", "uv = uv * uv;\n".repeat(30_000)),
        top("100000 names and operators outside functions", many(50_000, "const a$ = a$$;\n")),
        top("20000 declarations", many(30_000, "fn h$() {}\n")),
        top("16000000 values", doubling(40, "const a$ = array(a$$, a$$);\n", "const a$ = 1.0;")),
        top("16000000 values", doubling(28, "struct A$ { a: A$$, b: A$$ }\n", "struct A$ { a: f32 }")),
        body("16000000 values", "let a0 = 1;".to_owned() + &many(40, "let a$$ = array(a$, a$);\n")),
        file(
            "5000000 operations",
            "a.wgsl",
            doubling(40, "fn h$() { h$$(); h$$(); }\n", "fn h$() {}") + &pass("h0();"),
        ),
        file("5000000 operations", "a.wgsl", doubling(15_000, "fn h$() { h$$(); }\n", "fn h$() {}") + &pass("h0();")),
        body("variables of a pass", "var a: array<vec4f, 9000000>; a[i32(uv.x)].x = 1;".into()),
        uniform("a uniform may take 65536 at most", "a: array<vec4f, 9999999>;"),
        top("65536 parameters at most", many(70, "@group(0) @binding($) var<uniform> a$: array<vec4f, 1000>;\n")),
        uniform("name may have 1000 bytes", &format!("{}: array<vec4f, 1000>;", "a".repeat(100_000))),
        uniform("1000 labels at most", &format!("a: u32; // @choice({})", many(2000, "c$, "))),
        uniform("nested too deeply", &format!("a: f32; // @default{}", "(".repeat(9000))),
        file("no definition in scope", "a.wgsl", format!("const {0}b = 1; const c = {0}d;", "a".repeat(100_000))),
        top("4096 pass runs", "// @repeat(4097)"),
        top("may stand 16 times", many(17, "//! @light(l$, point)\n")),
        texture("past the limit of 16384 a side", "@buffer(size = 16385)"),
        top("past the limit of 4096", storage),
        texture("1 to 16384 pixels a side", "@image(\"a.png\")").with("a.png", png(16_385, 16_385)),
        texture("the image is damaged", "@image(\"a.png\")").with("a.png", png(16_384, 16_384)),
        top("not a regular file", "#include \"/dev/zero\""),
        texture("not a regular file", "@image(\"/dev/zero\")"),
        texture("not a regular file", "@video(\"/dev/zero\")"),
        texture("No such file", "@video(\"http://127.0.0.1:9/a.mp4\")"),
        texture("it is damaged, or no MP4", "@video(\"a.mp4\")").with("a.mp4", "ffconcat version 1.0\nfile b.mp4\n"),
        preset("not a regular file", r#"{"@over": "/dev/zero"}"#.into()),
        preset("No such file", r#"{"@over": "http://127.0.0.1:9/a.mp4"}"#.into()),
        model("No such file", remote),
        glsl("nested more than 2000 deep", String::new(), &nested("{", "", "}")),
        glsl("2000000 tokens", many(60, "#define A$ A$$ A$$\n"), "A0"),
        glsl("2000000 tokens", format!("#define A(x) {}", "## ".repeat(9000)), &"A(1) ".repeat(9000)),
        glsl("256 parameters", format!("#define A({}z) z", many(9000, "p$, ")), ""),
        glsl("256 functions of one name", many(300, "void f(float a[$$]) {}\n"), ""),
        glsl("300000 tokens", String::new(), &";".repeat(400_000)),
        isf("256 KiB at most", " ".repeat(300_000), ""),
        isf("nesting depth", format!("\"a\": {}", nested("[", "", "]")), ""),
        isf("1000 inputs", format!("\"INPUTS\": [{}]", "{},".repeat(2000)), ""),
        isf("64 passes at most", format!("\"PASSES\": [{}]", "{},".repeat(100)), ""),
        isf("1000000 tokens", format!("\"PASSES\": [{}]", "{},".repeat(64)), &";".repeat(20_000)),
        isf("15 vectors at most", String::new(), "").with("a.vs", "varying mat4 a[1000000]; void main() {}"),
        texture("500 bytes", &format!("@buffer(size = (\"{}1\", 1))", "1 + ".repeat(9000))),
        texture("64 stops at most", &format!("@gradient({})", "#fff, ".repeat(9000))),
        texture("64 points at most", &format!("@curve({})", "(0, 1), ".repeat(9000))),
        top("16384", "//! @canvas(100000, 100000)"),
        preset("50000 keys at most", format!(r#"{{"version": 2, "values": {{}}, "keys": {{"a": [{keys}]}}}}"#)),
        model("limit of 16777216 vertices", &zeros(20_000_000, 1)),
        model("limit of 16777216 vertices", &zeros(30_000, 9000)),
        unity("1024 properties at most", many(2000, "_A$ (\"A\", Float) = 0\n"), String::new()),
        unity("256 SubShaders, passes and programs", String::new(), "Pass {}\n".repeat(9000)),
        unity("64 tags at most", String::new(), format!("Tags {{ {} }}", many(9000, "\"a$\" = \"b\" "))),
        unity("more than 64 times", String::new(), "Pass { Name \"B\" }".to_owned() + &"UsePass \"A/B\"\n".repeat(100)),
        unity(
            "4 MiB in all",
            String::new(),
            format!("CGINCLUDE\n{}ENDCG\n{}", "float a;\n".repeat(9000), unity_pass("").repeat(100)),
        ),
        hlsl("nested more than 2000 deep", String::new(), &nested("(", "1", ")")),
        hlsl("65536 components", "struct A { float4 a[90000]; };".into(), "A a = (A)1;"),
        unity(
            "64 inputs or outputs",
            String::new(),
            unity_pass("half4 frag(float4 a[9000] : TEXCOORD0) : SV_Target { return a[0]; }"),
        ),
        glsl("4 MiB at most", " ".repeat(5 << 20), ""),
        file("macros expand", "a.wgsl", format!("#define A0 x\n{}@compute", many(60, "#define A$$ A$ A$\n"))),
    ]
}

impl Case {
    fn with(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), contents.into()));
        self
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder.join("presets/a"))?;
        Ok(self.files.iter().try_for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes))?)
    }

    /// Runs it under caps on address space and processor time, and fails unless it is refused in a few lines.
    pub fn refuse(&self, folder: &Path, gibibytes: u32, seconds: u32) -> Result<()> {
        let script = format!("ulimit -v {} && ulimit -t {seconds} && exec \"$0\" check \"$1\" 2>&1", gibibytes << 20);
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_shaderlive"), &self.files[0].0];
        let output = Command::new("sh").args(arguments).current_dir(folder).output()?;
        let said = String::from_utf8_lossy(&output.stdout);
        let is_refused = output.status.code() == Some(1) && said.contains(self.message) && said.len() < 4000;
        ensure!(is_refused, "expected `{}`, but got {}: {said:.600}", self.message, output.status);
        Ok(())
    }
}
