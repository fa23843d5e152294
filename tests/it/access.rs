//! No output replaces an input, no name of ours follows a link, and a stranger's effect reads and copies only what it may.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use shaderlive::internals::files::staged::{self, Staged};
use shaderlive::internals::files::{Document, disk};
use shaderlive::internals::params::Edit;

use crate::commands::run;
use crate::support::{Folder, at, draw, image_file, largest_difference, load, plain, read_png, shader};

const SECRET: &str = "hunter2";
const GLSL: &str = "void mainImage(out vec4 c, in vec2 p) { c = vec4(1); }";
const TOY: &str = "#define N 1\n@compute @workgroup_size(1) fn f() { textureStore(screen, vec2u(0), vec4f(1)); }";

fn textured(file: &str) -> String {
    let texture = format!("@group(0) @binding(0) var t: texture_2d<f32>; // @image(\"{file}\")\n");
    texture + &plain("textureLoad(t, vec2u(0), 0).rgb")
}

fn picture(folder: &Folder, name: &str) -> PathBuf {
    image_file(folder, name, [2, 2], |_, _| [10, 200, 30])
}

fn link(folder: &Folder, name: &str, target: &str) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    symlink(folder.path(target), folder.path(name)).unwrap();
}

/// A glTF triangle whose buffer is the file `uri`, in an effect that draws it.
fn model_with_buffer(folder: &Folder, place: &str, uri: &str) {
    let corners: [f32; 9] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    folder.write(&format!("{place}{uri}"), [bytemuck::cast_slice(&corners), SECRET.as_bytes()].concat());
    let model = serde_json::json!({
        "asset": {"version": "2.0"},
        // A part that is not read must not hide the buffers.
        "cameras": [{"type": 7}],
        "buffers": [{"uri": uri, "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    });
    folder.write(&format!("{place}m.gltf"), model.to_string());
    let pass = |name: &str, more: &str| {
        format!("// @draw(\"m.gltf\"){more}\n@fragment fn {name}() -> @location(0) vec4f {{ return vec4f(1); }}\n")
    };
    folder.write(
        &format!("{place}mesh.wgsl"),
        format!("#include <mesh>\n{}{}", pass("f", ""), pass("g", " @blend(add)")),
    );
}

/// Every regular file below `name`, with its bytes.
fn files_below(folder: &Folder, name: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder.path(name)).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
}

/// The command must fail for this reason, quote no secret and change no file.
#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, reason: &str) {
    let before = files_below(folder, "");
    let (status, out, errors) = run(folder, arguments);
    let said = out + &errors;
    assert!(status == 1 && said.contains(reason) && !said.contains(SECRET), "{arguments}: {status}: {said}");
    assert!(files_below(folder, "") == before, "{arguments} changed a file");
}

#[track_caller]
fn succeed(folder: &Folder, arguments: &str) -> String {
    let (status, out, errors) = run(folder, arguments);
    assert_eq!(status, 0, "{arguments}: {out}{errors}");
    errors
}

#[test]
fn an_export_never_replaces_its_input_however_that_is_spelled() {
    let folder = Folder::new();
    folder.write("a.wgsl", textured("art/f2.png"));
    std::fs::hard_link(picture(&folder, "art/f2.png"), folder.path("hard.png")).unwrap();
    link(&folder, "soft.png", "art/f2.png");
    link(&folder, "door", "art");
    let outputs = ["art/f2.png", "./art/../art/f2.png", "new/../art/f2.png", "hard.png", "soft.png", "door/f2.png"];
    for output in outputs.into_iter().chain(["door/f%d.png --frames 0..3", "art/f2.png --watch"]) {
        assert_refused(&folder, &format!("render a.wgsl --size 2x2 -o {output}"), "is a source of the effect");
    }
    for output in ["art/f%d.png --frames 0..2", "art/f%d.png --frames 0..2", "art/f%02d.png --frames 0..3"] {
        succeed(&folder, &format!("render a.wgsl --size 2x2 -o {output}"));
    }
}

#[test]
fn every_kind_of_input_is_kept_from_an_output() {
    let folder = Folder::new();
    picture(&folder, "in.png");
    folder.write("plain.wgsl", plain("uv, 0"));
    folder.write("slot.wgsl", textured("checker"));
    folder.write("under.wgsl", format!("#include \"part.wgsl\"\n{}", textured("in.png")));
    folder.write("part.wgsl", "const K = 1;");
    folder.write("top.wgsl", format!("//! @over(\"under.wgsl\")\n{}", plain("uv, 0")));
    folder.write("sky.wgsl", format!("//! @sky(\"in.png\")\n{}", plain("uv, 0")));
    folder.write("presets/slot/p.json", r#"{"t": "in.png"}"#);
    folder.write("look.png", "{}");
    model_with_buffer(&folder, "", "data.png");
    succeed(&folder, "render plain.wgsl --size 16x16 --duration 0.1 --audio beat -o clip.mp4");
    for arguments in [
        "render plain.wgsl --over in.png -o in.png",
        "render plain.wgsl --over clip.mp4 -o clip.mp4",
        "render plain.wgsl --audio clip.mp4 -o clip.mp4",
        "render plain.wgsl --preset look.png -o look.png",
        "render top.wgsl -o in.png",
        "render sky.wgsl -o in.png",
        "render slot.wgsl --set t=in.png -o in.png",
        "render slot.wgsl --preset p -o in.png",
        "render slot.wgsl --to-preset p --frames 0..1 --duration 1 -o in.png",
        "render mesh.wgsl -o data.png",
        "bundle top.wgsl -o under.wgsl",
        "bundle top.wgsl -o new/../part.wgsl",
    ] {
        assert_refused(&folder, arguments, "is a source of the effect");
    }
}

#[test]
fn a_name_that_we_chose_follows_no_link() {
    let folder = Folder::new();
    folder.write("mine/notes.png", "notes");
    folder.write("a.wgsl", plain("uv, 0"));
    folder.write("LICENSE", "terms");
    for name in ["a.preview.png", "f1.png"] {
        link(&folder, name, "mine/notes.png");
    }
    link(&folder, "out/a", "mine");
    link(&folder, "presets", "mine");
    for arguments in
        ["a.wgsl --size 2x2", "render a.wgsl --frames 0..2 -o f%d.png", "import a.wgsl -o out", "new b --from wind"]
    {
        // `new` writes the example's backdrop before it comes to the presets.
        folder.write("water.wgsl", "");
        assert_refused(&folder, arguments, "is a symbolic link");
    }
}

#[test]
fn presets_are_not_saved_renamed_or_deleted_through_a_link() {
    for (name, target) in [("presets", "mine"), ("presets/a", "mine/a"), ("presets/a/x.json", "mine/a/x.json")] {
        let folder = Folder::new();
        let text = r#"{"values": {}}"#;
        folder.write("mine/a/x.json", text);
        link(&folder, name, target);
        let mut parameter_store = folder.parameter_store(&shader("k: f32,", "uv, 0"));
        let preset = folder.path("presets/a/x.json");
        parameter_store.apply(Edit::LoadPreset(preset.clone())).unwrap();
        assert!(parameter_store.apply(Edit::SavePreset("x".into())).unwrap_err().message.contains("symbolic link"));
        // Where the preset itself is the link, these act on the link alone.
        let _ = parameter_store.apply(Edit::RenamePreset(preset.clone(), "y".into()));
        let _ = parameter_store.apply(Edit::DeletePreset(preset));
        assert_eq!(folder.read("mine/a/x.json"), text);
    }
}

#[test]
fn a_name_that_the_user_gave_follows_a_link_to_the_same_kind_of_file() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("1, 0, 0"));
    folder.write("notes.txt", "notes");
    link(&folder, "latest.png", "renders/one.png");
    succeed(&folder, "render a.wgsl --size 2x2 -o latest.png");
    assert!(folder.path("latest.png").is_symlink());
    assert_eq!(read_png(&folder.path("renders/one.png")).pixel(0, 0), [255, 0, 0]);

    for name in ["out.png", "out.wgsl"] {
        link(&folder, name, "notes.txt");
    }
    assert_refused(&folder, "render a.wgsl -o out.png", "another kind of file");
    assert_refused(&folder, "bundle a.wgsl -o out.wgsl", "another kind of file");
    let mut document = Document::open(&folder.path("out.wgsl"));
    document.replace(0..0, "x", false);
    assert!(document.save().is_err() && folder.read("notes.txt") == "notes");
}

#[test]
fn a_file_that_is_no_shader_is_neither_included_nor_quoted() {
    let secrets = [
        format!("TOKEN={SECRET}\n"),
        format!("# if you need it\n{SECRET}\n"),
        format!("const token = '{SECRET}';\n"),
        format!("#define TOKEN \"{SECRET}\"\n"),
        format!("{{\"token\": \"{SECRET}\"}}"),
    ];
    for secret in secrets {
        let folder = Folder::new();
        folder.write("secret.json", &secret);
        for name in
            ["fx/linked.wgsl", "fx/linked.glsl", "fx/sidecar.wgsl.json", "fx/presets/fine/p.json", "fx/tabs/Common.txt"]
        {
            link(&folder, name, "secret.json");
        }
        let effects = [
            ("named.wgsl", format!("#include \"../secret.json\"\n{}", plain("uv, 0"))),
            ("through.wgsl", format!("#include \"linked.wgsl\"\n{}", plain("uv, 0"))),
            ("over.wgsl", format!("//! @over(\"linked.wgsl\")\n{}", plain("uv, 0"))),
            ("named.glsl", format!("#include \"../secret.json\"\n{GLSL}")),
            ("channel.glsl", format!("#iChannel0 \"file://linked.glsl\"\n{GLSL}")),
            ("tabs/Image.glsl", GLSL.into()),
            ("toy.wgsl", format!("#include \"linked\"\n{TOY}")),
            ("bevy.wgsl", format!("#import linked::f\n{}", plain("uv, 0"))),
        ];
        for (name, text) in effects {
            folder.write(&format!("fx/{name}"), text);
            assert_refused(&folder, &format!("check fx/{name}"), "is not a shader");
        }
        assert_refused(&folder, "check fx/linked.wgsl", "is not a shader");
        link(&folder, "fx/m.obj", "secret.json");
        folder.write(
            "fx/mesh.wgsl",
            "#include <mesh>\n// @draw(\"m.obj\")\n@fragment fn f() -> @location(0) vec4f { return vec4f(1); }",
        );
        assert_refused(&folder, "check fx/mesh.wgsl", "another kind of file");
        folder.write("fx/sidecar.wgsl", TOY);
        assert_refused(&folder, "check fx/sidecar.wgsl", "not a sidecar");
        folder.write("fx/fine.wgsl", plain("uv, 0"));
        assert_refused(&folder, "check fx/fine.wgsl", "not a preset");
    }
}

#[test]
fn shader_code_is_included_under_any_name() {
    let folder = Folder::new();
    folder.write("lib/part.inc", "// It's \"mine\".\n#include <noise>\nconst K = 1.0;\n");
    folder.write("lib/part.h", "#ifndef H\n#define H \\\n  1\nvec3 tint() { return vec3(H); }\n#endif\n");
    folder.write("fx/a.wgsl", format!("#include \"../lib/part.inc\"\n{}", plain("uv, K")));
    folder.write("fx/b.glsl", format!("#include \"../lib/part.h\"\n{GLSL}"));
    succeed(&folder, "check fx");
    let said = succeed(&folder, "bundle fx/a.wgsl -o out.wgsl");
    assert!(said.contains("lib/part.inc`, from outside"), "{said}");
}

#[test]
fn a_comment_ends_with_its_file() {
    let folder = Folder::new();
    folder.write("open.wgsl", "fn f() {}\n/* one /* two */");
    folder.write("other.wgsl", "const K = 1.0;");
    for (name, text) in [
        ("a.wgsl", format!("#include \"open.wgsl\"\n#include \"other.wgsl\"\n// */\n{}", plain("uv, 0"))),
        ("toy.wgsl", format!("#include \"open\"\n#include \"other\"\n// */\n{TOY}")),
        ("bevy.wgsl", format!("#import open::f\n#import other::K\n// */\n{}", plain("uv, K"))),
    ] {
        folder.write(name, text);
        assert_refused(
            &folder,
            &format!("check {name} --format short"),
            "open.wgsl:2:1: error: this comment is not closed",
        );
    }
    folder.write("open.glsl", "/* never closed");
    folder.write("level.glsl", "const float level = 1.;");
    let glsl = GLSL.replace("vec4(1)", "vec4(level)");
    let effect = load(&folder.write("a.glsl", format!("#include \"open.glsl\"\n#include \"level.glsl\"\n{glsl}")));
    assert_eq!(draw(&effect, at([1, 1], 0.0)).pixel(0, 0), [255; 3]);
}

#[test]
fn an_import_copies_no_file_of_the_wrong_kind() {
    let folder = Folder::new();
    folder.write("key", SECRET);
    folder.write("key.png", SECRET);
    link(&folder, "fx/linked.png", "key");
    for (file, reason) in [("../key", "it is no "), ("../key.png", "it is no "), ("linked.png", "another kind of file")]
    {
        folder.write("fx/a.wgsl", textured(file));
        assert_refused(&folder, "import fx/a.wgsl -o out", reason);
    }
    model_with_buffer(&folder, "fx/", "taxes.pdf");
    assert_refused(&folder, "import fx/mesh.wgsl -o out", "not a .bin file");
    model_with_buffer(&folder, "fx/", "../key");
    assert_refused(&folder, "render fx/mesh.wgsl -o out.png", "not a .bin file");
}

#[test]
fn an_import_leaves_out_what_nothing_reads_and_a_linked_licence() {
    let folder = Folder::new();
    picture(&folder, "private.png");
    folder.write("key", SECRET);
    link(&folder, "fx/LICENSE", "key");
    folder.write("fx/license.key", SECRET);
    let unused = "//! @sky(\"../private.png\", intensity = 2)\n\n@group(0) @binding(0) var t: texture_2d<f32>; // @image(\"../private.png\")\n";
    folder.write("fx/a.wgsl", format!("{unused}{}", plain("uv, 0")));
    folder.write(
        "fx/b.glsl",
        format!("#iChannel0 \"file://../key\"\n{}", GLSL.replace("vec4(1)", "texture(iChannel0, p)")),
    );
    let said = succeed(&folder, "import fx/a.wgsl -o out");
    assert!(said.contains("nothing reads") && said.contains("LICENSE` is not copied"), "{said}");
    succeed(&folder, "import fx/b.glsl -o out");
    let written: Vec<_> = files_below(&folder, "out").into_iter().map(|(path, _)| path).collect();
    assert_eq!(written, [folder.path("out/a.wgsl"), folder.path("out/b.wgsl")]);
    succeed(&folder, "check out");
}

#[test]
fn an_import_brings_backdrops_and_buffers_and_names_what_came_from_outside() {
    let folder = Folder::new();
    picture(&folder, "shared/t.png");
    image_file(&folder, "fx/t.png", [2, 2], |_, _| [90, 0, 0]);
    folder.write("shared/under.wgsl", textured("t.png"));
    let top = textured("t.png").replace("@fragment", "// @blend(add)\n@fragment");
    folder.write("fx/a.wgsl", format!("//! @over(\"../shared/under.wgsl\")\n\n{top}"));
    model_with_buffer(&folder, "fx/", "data/m.bin");
    let said = succeed(&folder, "import fx/a.wgsl -o out");
    let named: Vec<_> = said.lines().filter(|line| line.contains("from outside")).collect();
    assert!(named.len() == 2 && named[0].contains("shared/t.png") && named[1].contains("under.wgsl"), "{said}");
    succeed(&folder, "import fx/mesh.wgsl -o out");

    let show = |name: &str| draw(&load(&folder.path(name)), at([8, 8], 0.0));
    let originals = [show("fx/a.wgsl"), show("fx/mesh.wgsl")];
    for name in ["fx", "shared"] {
        std::fs::remove_dir_all(folder.path(name)).unwrap();
    }
    assert_eq!(originals[0].pixel(0, 0), [100, 200, 30]);
    assert_eq!(largest_difference(&originals[0], &show("out/a.wgsl")), 0);
    assert_eq!(largest_difference(&originals[1], &show("out/mesh.wgsl")), 0);
}

#[test]
fn a_write_clears_away_what_a_killed_one_left_and_nothing_else() {
    let folder = Folder::new();
    let living = Staged::new(&folder.path("clip.mp4")).unwrap();
    // A killed process leaves its file behind, with no lock on it.
    let leave = |staged: Staged| {
        let path = staged.path().to_owned();
        drop(staged);
        std::fs::write(&path, "half").unwrap();
        path
    };
    let abandoned = leave(Staged::new(&folder.path("a.json")).unwrap());
    let recording = leave(Staged::visible(&folder.path("take.mp4")).unwrap());
    let others =
        [".a.json.x7Qa2B", ".shaderlive-notes.tmp", "shaderlive-12345678.tmp"].map(|name| folder.write(name, ""));
    disk::write(&folder.path("b.json"), b"{}").unwrap();
    assert!(!abandoned.exists());
    staged::remove_abandoned(&folder.path("b.json"));
    assert!(living.path().exists() && recording.exists() && others.iter().all(|path| path.exists()));
    living.commit().unwrap();
}
