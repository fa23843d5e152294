//! The language server's problems, fixes and answers, over the protocol.

use std::path::Path;

use serde_json::{Value, json};
use shaderlive::internals::source::embedded;

use crate::editor::{Editor, place, range, uri};
use crate::support::{Folder, plain, shader, shaders};

pub fn start(folder: &Folder, hello: Value) -> Editor {
    Editor::start(env!("CARGO_BIN_EXE_shaderlive"), &folder.path(""), hello).unwrap()
}

/// Returns each problem as `line: message`, with lines from 1 and without notes.
fn brief(problems: &Value) -> Vec<String> {
    let one = |problem: &Value| {
        let message = problem["message"].as_str().unwrap().lines().next().unwrap();
        format!("{}: {message}", problem["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    problems.as_array().into_iter().flatten().map(one).collect()
}

/// Saves and opens a file, and returns its problems.
fn problems_of(editor: &mut Editor, folder: &Folder, name: &str, text: &str) -> Vec<String> {
    let path = folder.write(name, text);
    editor.open(&path, text).unwrap();
    brief(&editor.problems(&path).unwrap().into())
}

/// Waits until a file, open or not, has one problem for each of `expected`, which starts with it.
#[track_caller]
fn expect_problems(editor: &mut Editor, path: &Path, expected: &[&str]) {
    let holds = |editor: &Editor| {
        let found = editor.published.get(&uri(path)).map(|last| brief(&last["diagnostics"]));
        found.is_some_and(|found| {
            found.len() == expected.len() && expected.iter().all(|start| found.iter().any(|one| one.starts_with(start)))
        })
    };
    editor.until(holds).unwrap();
}

/// Applies the edits of an ASCII text.
fn edited(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.map(str::len).sum::<usize>() + position["character"].as_u64().unwrap() as usize
    };
    let mut edits: Vec<&Value> = edits.as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(offset(&edit["range"]["start"])));
    let mut result = text.to_owned();
    for edit in edits {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        result.replace_range(range, edit["newText"].as_str().unwrap());
    }
    result
}

#[test]
fn the_examples_their_presets_and_the_library_have_no_problems() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    let root = shaders().parent().unwrap();
    let is_ours =
        |path: &Path| path.is_file() && path.extension().is_some_and(|ending| ending == "wgsl" || ending == "json");
    for top in ["shaders", "presets/water"] {
        for path in shaderlive::internals::source::folder::files_in(&root.join(top), 2, is_ours) {
            editor.open(&path, &std::fs::read_to_string(&path).unwrap()).unwrap();
            assert_eq!(editor.problems(&path).unwrap(), Vec::<Value>::new(), "{}", path.display());
            editor.tell("didClose", &path).unwrap();
        }
    }
}

#[test]
fn several_errors_show_at_once_in_wgsl_and_in_dialects() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    let mut lines = |name, text: &str| {
        let problems = problems_of(&mut editor, &folder, name, text);
        let mut lines: Vec<usize> =
            problems.iter().map(|one| one.split(':').next().unwrap().parse().unwrap()).collect();
        lines.sort();
        lines
    };
    let helpers =
        "fn a() -> f32 { return 1 +; }\nfn b() -> f32 { return nothing; }\nfn c() -> f32 { return a() + b(); }\n";
    assert_eq!(lines("a.wgsl", &format!("{helpers}{}", plain("c(), 0, true + 1"))), [1, 2, 5]);
    assert_eq!(lines("b.wgsl", &shader("a: f32, // @rnage(0, 2)", "parms.a, ligth, 0")), [2, 6, 6]);
    let toy = "#define N 2\n@compute @workgroup_size(1) fn main_image(@builtin(global_invocation_id) id: vec3u) {\n\
        let a = first * N;\ntextureStore(screen, id.xy, vec4f(second));\n}";
    assert_eq!(lines("toy.wgsl", toy), [3, 4]);
    let glsl = "float a() { return 1. +; }\nfloat b() { return nothing; }\n\
        void mainImage(out vec4 c, vec2 p) {\nc = vec4(a() + b(), 1);\n}";
    assert_eq!(lines("toy.glsl", glsl), [1, 2, 4]);
}

#[test]
fn an_includes_problems_show_in_it_and_follow_its_unsaved_text() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({ "rootUri": uri(&folder.path("")) }));
    let text = format!("#include \"../lib/common.wgsl\"\n{}", shader("time: f32", "wave(), 0, 0"));
    let effect = folder.write("effects/a.wgsl", &text);
    let common = folder.path("lib/common.wgsl");

    // Opened alone, it is read as a part of the effect, which declares `params`.
    let good = "fn wave() -> f32 { return sin(params.time); }";
    assert_eq!(problems_of(&mut editor, &folder, "lib/common.wgsl", good), [""; 0]);
    editor.set_text(&common, &good.replace("time", "tme")).unwrap();
    expect_problems(&mut editor, &common, &["1: invalid field accessor `tme`"]);
    editor.open(&effect, &text).unwrap();
    expect_problems(&mut editor, &effect, &["1: in common.wgsl, line 1: invalid field accessor"]);

    editor.set_text(&common, &good.replace("wave", "ripple")).unwrap();
    expect_problems(&mut editor, &effect, &["7: no definition in scope"]);
    expect_problems(&mut editor, &common, &[]);
    editor.tell("didClose", &common).unwrap();
    expect_problems(&mut editor, &effect, &[]);

    folder.write("lib/common.wgsl", "fn wave() -> f32 { return; }");
    editor
        .notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": uri(&common), "type": 2 }] }))
        .unwrap();
    expect_problems(&mut editor, &effect, &["1: in common.wgsl"]);

    // Nothing includes this one, so its unknown names may be anybody's.
    let lone = "fn a() -> f32 { return params.x + helper(); }\nfn b() -> f32 { return true; }";
    let problems = problems_of(&mut editor, &folder, "lib/lone.wgsl", lone);
    assert!(problems.len() == 1 && problems[0].starts_with("2: "), "{problems:?}");
}

#[test]
fn presets_files_and_tabs_have_their_problems() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    let text = shader("speed: f32", "params.speed, 0, 0");
    let effect = folder.write("shaders/a.wgsl", &text);
    let preset = folder.path("presets/a/fast.json");
    let problems = problems_of(&mut editor, &folder, "presets/a/fast.json", "{\n\"sped\": 2}");
    assert_eq!(problems, ["2: the effect has no parameter `sped`"]);
    editor.open(&effect, &text.replace("speed", "sped")).unwrap();
    expect_problems(&mut editor, &preset, &[]);

    folder.write("shaders/broken.png", "no picture");
    let texture = "@group(0) @binding(1) var picture: texture_2d<f32>; // @image(\"broken.png\")\n";
    editor.set_text(&effect, &format!("{texture}{}", plain("textureLoad(picture, vec2i(), 0).rgb"))).unwrap();
    expect_problems(&mut editor, &effect, &["1: cannot load"]);

    let image = "void mainImage(out vec4 c, vec2 p) { c = shade(); }";
    folder.write("tabs/Image.glsl", image);
    let problems = problems_of(&mut editor, &folder, "tabs/Common.glsl", "\nvec4 shade() { return vec4(iTme); }");
    assert_eq!(problems, ["2: `iTme` is not declared"]);
    let export =
        json!({ "Shader": { "renderpass": [{ "type": "image", "code": image, "inputs": [], "outputs": [] }] } });
    let problems = problems_of(&mut editor, &folder, "export.json", &export.to_string());
    assert_eq!(problems, ["1: in export.json#Image, line 1: there is no function `shade`"]);

    editor.open_uri("untitled:Untitled-1", &plain("oops")).unwrap();
    editor
        .until(|editor| {
            editor.published.get("untitled:Untitled-1").is_some_and(|last| brief(&last["diagnostics"]).len() == 1)
        })
        .unwrap();
}

#[test]
fn files_of_other_programs_get_no_problems() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    for (name, text) in [
        ("package.json", "{\"name\": \"game\", \"version\": \"2\"}"),
        ("presets/synth/lead.json", "[1, 2"),
        ("graph.json", "{\"renderpass\": 1}"),
        ("mesh.frag", "#version 450\nlayout(std430) buffer B { int n[]; };\nvoid main() { atomicAdd(n[0], 1); }"),
        ("mesh.glsl", "void main() { gl_Position = ftransform(); }"),
        ("helpers.glsl", "float f() { return u_other; }"),
        ("module.wgsl", "#define_import_path a::b\nfn f() {}"),
        ("notes.txt", "not code"),
    ] {
        assert_eq!(problems_of(&mut editor, &folder, name, text), [""; 0], "{name}");
    }
}

#[test]
fn each_quick_fix_leaves_no_problem() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    let in_function = |body: &str| {
        format!("{}fn f(x: f32, v: vec3f) {{\n    {body}\n}}\n", shader("speed: f32", "params.speed, 0, 0"))
    };
    folder.write("a.wgsl", in_function(""));
    let cases = [
        ("1.wgsl", in_function("let color = x;\n    _ = colr;"), "_ = color;"),
        ("2.wgsl", in_function("_ = params.sped;"), "_ = params.speed;"),
        ("3.wgsl", in_function("_ = speed;"), "_ = params.speed;"),
        ("4.wgsl", in_function("_ = lerp(x, x, x);"), "mix(x, x, x)"),
        ("5.wgsl", in_function("_ = atan(x, x);"), "atan2(x, x)"),
        ("6.wgsl", in_function("vec3 c = v;"), "var c: vec3f = v;"),
        ("7.wgsl", in_function("let a = x\n    _ = a;"), "let a = x;"),
        ("8.wgsl", in_function("let a = x;\n    a = 2;"), "var a = x;"),
        ("9.wgsl", in_function("x = 2;"), "fn f(x_in: f32, v: vec3f) {\n    var x = x_in;\n    x = 2;"),
        ("10.wgsl", in_function("_ = max(v, 0.0);"), "max(v, vec3f(0.0))"),
        ("11.wgsl", in_function("_ = noise2(v.xy);"), "#include <noise>\n"),
        ("12.wgsl", shader("a: f32, // @rnage(0, 2)", "params.a, 0, 0"), "@range(0, 2)"),
        ("13.glsl", "void mainImage(out vec4 color, vec2 p) { colr = vec4(1); }".into(), "{ color ="),
        ("presets/a/b.json", "{\"sped\": 1}".into(), "{\"speed\": 1}"),
    ];
    for (name, text, expected) in cases {
        assert_eq!(problems_of(&mut editor, &folder, name, &text).len(), 1, "{name}");
        let path = folder.path(name);
        let everywhere = json!({ "textDocument": { "uri": uri(&path) }, "range": range([[0, 0], [99, 0]]) });
        let actions = editor.ask("textDocument/codeAction", everywhere.clone()).unwrap();
        assert_eq!(actions[0]["kind"], "quickfix", "{name}");
        let fixed = edited(&text, &actions[0]["edit"]["changes"][uri(&path)]);
        assert!(fixed.contains(expected), "{fixed}");
        editor.set_text(&path, &fixed).unwrap();
        assert_eq!(editor.ask("textDocument/codeAction", everywhere).unwrap(), json!([]), "{name}");
        assert_eq!(editor.problems(&path).unwrap(), Vec::<Value>::new(), "{name}");
    }
}

#[test]
fn columns_are_right_after_emoji_and_cjk_with_any_line_end_and_a_byte_order_mark() {
    let folder = Folder::new();
    let utf16: fn(&str) -> usize = |text| text.encode_utf16().count();
    for (offered, length) in [(json!(["utf-32"]), utf16), (json!(["utf-16", "utf-8"]), str::len)] {
        let mut editor = start(&folder, json!({ "capabilities": { "general": { "positionEncodings": offered } } }));
        for (index, (mark, line_end)) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")].into_iter().enumerate() {
            let declaration = format!("{mark}/* 🌧 */ const ");
            let usage = "/* 👩‍👧 é */ const 量 = 雨 + ";
            let text = format!("{declaration}雨 = 1.0;\n{usage}typo;\n{}", plain("量, 0, 0")).replace('\n', line_end);
            let path = folder.write(&format!("a {index} #.wgsl"), &text);
            editor.open(&path, &text).unwrap();
            let typo = range([[1, length(usage)], [1, length(usage) + 4]]);
            assert_eq!(editor.problems(&path).unwrap()[0]["range"], typo);

            // The second change counts in the text that the first has left.
            let name = [[0, length(&declaration)], [0, length(&declaration) + length("雨")]];
            let after_name = range([name[1], name[1]]);
            editor
                .change(&path, json!([{ "range": typo, "text": "雨" }, { "range": after_name, "text": ": f32" }]))
                .unwrap();
            assert_eq!(editor.problems(&path).unwrap(), Vec::<Value>::new());
            let definition = editor.ask("textDocument/definition", place(&path, [1, length(usage)])).unwrap();
            assert_eq!(definition, json!({ "uri": uri(&path), "range": range(name) }));
        }
    }
}

#[test]
fn hovers_keep_comments_as_text_and_the_library_opens_read_only() {
    let folder = Folder::new();
    let mut editor =
        start(&folder, json!({ "capabilities": { "textDocument": { "hover": { "contentFormat": ["markdown"] } } } }));
    let text = "#include <noise>\n// See ![a](b) <b>\nfn f() -> f32 {\nreturn f() +\nnoise2(vec2f()); }";
    let path = folder.write("a.wgsl", text);
    editor.open(&path, text).unwrap();
    let hover = editor.ask("textDocument/hover", place(&path, [3, 7])).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().contains(r"See !\[a\](b) \<b>"), "{hover}");

    let definition = editor.ask("textDocument/definition", place(&path, [4, 1])).unwrap();
    let copy =
        definition["uri"].as_str().unwrap().strip_prefix(&uri(&folder.path(""))).map(|rest| folder.path(rest)).unwrap();
    assert!(copy.metadata().unwrap().permissions().readonly());
    let library = std::fs::read_to_string(&copy).unwrap();
    let start = ["line", "character"].map(|key| definition["range"]["start"][key].as_u64().unwrap() as usize);
    assert!(library.lines().nth(start[0]).unwrap()[start[1]..].starts_with("noise2("));

    // The copy is served like any file, but its names stay.
    editor.open(&copy, &library).unwrap();
    assert_eq!(editor.problems(&copy).unwrap(), Vec::<Value>::new());
    assert!(editor.ask("textDocument/hover", place(&copy, start)).unwrap().is_object());
    assert!(editor.ask("textDocument/prepareRename", place(&copy, start)).is_err());
}

/// With `EVERY_PREFIX` set, this takes every prefix, and otherwise a sample.
#[test]
fn every_request_is_answered_at_random_places_in_half_typed_examples() {
    const REQUEST_FAILED: i32 = -32803;
    let folder = Folder::new();
    let mut editor = start(&folder, json!({}));
    let mut random = fastrand::Rng::with_seed(15);
    let methods = "completion hover signatureHelp definition references documentHighlight prepareRename rename \
        documentSymbol documentColor colorPresentation codeAction inlayHint";
    for (name, text) in embedded::examples() {
        let path = folder.write(&format!("{name}/a.wgsl"), text);
        editor.open(&path, "").unwrap();
        let every_end = text.char_indices().map(|(end, _)| end);
        let count = if std::env::var_os("EVERY_PREFIX").is_some() { text.len() } else { 8 };
        for end in random.choose_multiple(every_end, count) {
            let prefix = &text[..end];
            editor.set_text(&path, prefix).unwrap();
            let lines = prefix.lines().count();
            for method in methods.split_whitespace() {
                let at = if random.bool() {
                    [lines.saturating_sub(1), 999]
                } else {
                    [random.usize(..=lines), random.usize(..60)]
                };
                let mut parameters = place(&path, at);
                parameters["range"] = range([at, [at[0] + random.usize(..2), random.usize(..60)]]);
                parameters["color"] = json!({ "red": 1, "green": 0.5, "blue": 0, "alpha": 1 });
                parameters["newName"] = json!("renamed");
                if method == "references" {
                    parameters["context"] = json!({ "includeDeclaration": true });
                }
                if let Err(error) = editor.try_asking(&format!("textDocument/{method}"), parameters).unwrap() {
                    assert!(error.code == REQUEST_FAILED, "{name}, {end} bytes, {method} at {at:?}: {error:?}");
                }
            }
            editor.problems(&path).unwrap();
        }
        editor.tell("didClose", &path).unwrap();
    }
    // A panic that is caught still says so.
    assert!(!folder.read("server.log").contains("panicked"), "{}", folder.read("server.log"));
}

#[test]
fn malformed_messages_do_not_end_the_server() {
    let folder = Folder::new();
    let mut editor = start(&folder, json!({ "initializationOptions": { "followTyping": "yes" } }));
    let path = folder.path("a.wgsl");
    for broken in [
        &b"Content-Length: 2\r\n\r\n{]"[..],
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"no header\n",
        b"Content-Length: 3\r\n\r\n\xff\xfe\x00",
    ] {
        editor.write(broken).unwrap();
        assert_eq!(editor.ask("textDocument/hover", place(&path, [0, 0])).unwrap(), Value::Null);
    }
    editor.notify("textDocument/didOpen", json!([])).unwrap();
    assert_eq!(editor.try_asking("textDocument/hover", json!(3)).unwrap().unwrap_err().code, -32602);
    assert_eq!(editor.try_asking("no/such", json!({})).unwrap().unwrap_err().code, -32601);
    editor.open(&path, "fn").unwrap();
    editor.change(&path, json!([{ "range": range([[7, 7], [0, 1]]), "text": " f() {}" }])).unwrap();
    assert_eq!(editor.problems(&path).unwrap(), Vec::<Value>::new());
    assert!(editor.heard.iter().any(|(_, warning)| warning["message"].to_string().contains("`followTyping` must be")));

    editor.ask("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null).unwrap();
    assert!(editor.server.0.wait().unwrap().success());
}
