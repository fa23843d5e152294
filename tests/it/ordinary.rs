//! Files and numbers as people and their editors write them give the clean result, or a message that names the cause.

use shaderlive::internals::files::disk;
use shaderlive::internals::params::Edit;

use crate::commands::run;
use crate::support::{Folder, at, draw, image_file, load, plain, problems, shader, value};

const COMPUTE_TOY: &str = "#define RED 0.2\n@compute @workgroup_size(16, 16)
fn main_image(@builtin(global_invocation_id) id: vec3u) {
    textureStore(screen, id.xy, vec4f(RED, custom.gain, 1, 1));\n}\n";
const SIDECAR: &str = "// Mine\n{\"uniforms\": [\n{\"name\": \"gain\", \"value\": 0.4,},\n]}\n";
const EXPORT: &str = r#"{"renderpass": [ // By hand
{"type": "image", "inputs": [{"id": "257", "ctype": "buffer", "channel": 0.0}],
 "code": "void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, vec2(0.5)); }"},
{"type": "buffer", "outputs": [{"id": 257}], "code": "void mainImage(out vec4 c, in vec2 p) { c = vec4(0.2, 0.4, 1, 1); }"},
]}"#;

/// With each byte order mark and each line end.
fn encodings() -> impl Iterator<Item = impl Fn(&str) -> Vec<u8>> {
    let marks = [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    let ends = marks.into_iter().flat_map(|mark| ["\n", "\r\n"].map(|end| (mark, end)));
    ends.map(|(mark, end)| move |text: &str| disk::encode_like(mark, &text.replace('\n', end)))
}

#[test]
fn shaders_includes_and_sidecars_draw_the_same_in_any_encoding() {
    let native = format!("#include \"雨 part.WGSL\"\n{}", shader("g: f32, // 雨 @default(0.4)", "RED, params.g, 1"));
    let glsl = "#include \"雨 part.GLSL\"\nvoid mainImage(out vec4 c, in vec2 p) {\nc = vec4(RED, 0.4, 1, 1); // 雨\n}";
    let projects: [&[(&str, &str)]; 4] = [
        &[("a b.WGSL", &native), ("雨 part.WGSL", "// Red\nconst RED = 0.2;\n")],
        &[("a b.GLSL", glsl), ("雨 part.GLSL", "#define RED \\\n 0.2\n")],
        &[("a b.WGSL", COMPUTE_TOY), ("a b.WGSL.JSON", SIDECAR)],
        &[("a b.JSON", EXPORT)],
    ];
    for files in projects {
        let pictures = encodings().map(|encode| {
            let folder = Folder::new();
            let paths: Vec<_> = files.iter().map(|(name, text)| folder.write(name, encode(text))).collect();
            draw(&load(&paths[0]), at([2, 2], 0.0)).pixel(0, 0)
        });
        // compute.toys works in linear light.
        let expected = if files[0].1 == COMPUTE_TOY { [124, 170, 255] } else { [51, 102, 255] };
        assert_eq!(pictures.collect::<Vec<_>>(), [expected; 8], "{files:?}");
    }
}

#[test]
fn presets_load_the_same_in_any_encoding() {
    for encode in encodings() {
        let folder = Folder::new();
        let text = "// 雨\n{\"version\": 1, \"values\": {\n\"v\": [0.5, 2,], /* why */\n},}\n";
        folder.write("presets/a/雨 day.JSON", encode(text));
        let mut parameter_store = folder.parameter_store(&shader("v: vec2f,", "uv, 0"));
        parameter_store
            .apply(Edit::LoadPreset(parameter_store.preset_folder.find("雨 DAY".as_ref()).unwrap()))
            .unwrap();
        assert_eq!((value(&parameter_store, "v"), parameter_store.problems().count()), (vec![0.5, 2.0], 0));
    }
}

const COMMA: &str = "with a decimal point";
const QUOTES: &str = "without quotes";

#[test]
fn a_decimal_comma_or_a_quoted_number_in_an_annotation_is_named() {
    let member = |text: &str| shader(text, "uv, 0");
    let above = |text: &str| format!("{text}\n{}", plain("uv, 0"));
    for (text, cause) in [
        (member("a: f32, // @default(0,5)"), COMMA),
        (member("a: vec3f, // @default(0,5, 0,25, 1)"), COMMA),
        (member("a: f32, // @range(0, 1,5)"), COMMA),
        (member("a: f32, // @step(0,1)"), COMMA),
        (member("a: f32, // @default(\"0.5\")"), QUOTES),
        (member("a: f32, // @range(0, '2')"), QUOTES),
        (above("//! @fps(29,97)"), COMMA),
        (above("//! @camera(fov = 40,5)"), COMMA),
        (above("//! @camera(position = (0, 1,5, 4))"), COMMA),
        (above("//! @light(lamp, point, intensity = 1,5)"), COMMA),
        (above("//! @light(lamp, point, intensity = \"1.5\")"), QUOTES),
        (above("// @draw(cube, scale = 0,5)"), COMMA),
        (above("// @clear(0,5, 0,5, 0,5, 1)"), COMMA),
        (above("@group(0) @binding(0) var half: texture_2d<f32>; // @buffer(scale = 0,5)"), COMMA),
    ] {
        assert!(problems(&text).first().is_some_and(|problem| problem.contains(cause)), "{text}{:?}", problems(&text));
    }
}

#[test]
fn a_decimal_comma_or_a_quoted_number_in_json_or_an_option_is_named() {
    let folder = Folder::new();
    folder.write("a.wgsl", shader("a: f32, v: vec2f,", "uv, 0"));
    folder.write("toy.wgsl", COMPUTE_TOY);
    for (file, text, cause) in [
        ("presets/a/x.json", r#"{"a": -1,5}"#, COMMA),
        ("presets/a/x.json", r#"{"a": 1,05, "v": [0, 0]}"#, COMMA),
        ("presets/a/x.json", r#"{"v": [0,5, 1,5]}"#, COMMA),
        ("presets/a/x.json", r#"{"a": "1.5"}"#, QUOTES),
        ("presets/a/x.json", r#"{"v": ["1", "2"]}"#, QUOTES),
        ("presets/a/x.json", r#"{"v": "1, 2"}"#, QUOTES),
        ("presets/a/x.json", r#"{"version": "1", "values": {}}"#, QUOTES),
        ("toy.json", &SIDECAR.replace("0.4", "0,4"), COMMA),
        ("toy.json", &SIDECAR.replace("0.4", "\"0.4\""), QUOTES),
        ("export.json", &EXPORT.replace("0.0}", "\"0\"}"), QUOTES),
    ] {
        let path = folder.write(file, text);
        let said = run(&folder, "check . --format short").1;
        assert!(said.lines().any(|line| line.contains(file) && line.contains(cause)), "{text}: {said}");
        std::fs::remove_file(path).unwrap();
    }
    for (arguments, cause) in [
        ("--set a=1,5", COMMA),
        ("--set v=0,5,1,5", COMMA),
        ("--set 'a=\"1.5\"'", QUOTES),
        ("--time 1,5", COMMA),
        ("--time '\"1.5\"'", QUOTES),
        ("--fps 29,97", COMMA),
        ("--max-memory 1,5G", COMMA),
        ("--mouse 1,5,2,5", COMMA),
    ] {
        let (status, _, said) = run(&folder, &format!("render a.wgsl -o a.png {arguments}"));
        assert!(status == 2 && said.contains(cause), "{arguments}: {said}");
    }
}

#[test]
fn check_loads_the_files_that_only_a_preset_names() {
    let folder = Folder::new();
    let texture = "@group(0) @binding(0) var picture: texture_2d<f32>;\n";
    folder.write("a.wgsl", texture.to_owned() + &plain("textureLoad(picture, vec2(0), 0).rgb"));
    folder.write("behind.wgsl", shader("level: f32,", "uv, params.level"));
    image_file(&folder, "雨 good.PNG", [1, 1], |_, _| [0; 3]);
    for (values, expected) in [
        (r#"{"picture": "雨 good.PNG", "@over": "behind.wgsl", "backdrop.level": 2}"#, None),
        (r#"{"picture": "gone.png"}"#, Some("x.json:1:13: error: cannot load `gone.png`")),
        (r#"{"@over": "gone.png"}"#, Some("x.json:1:11: error: cannot load `gone.png`")),
        (r#"{"@over": "gone.wgsl"}"#, Some("x.json:1:11: error: ")),
    ] {
        folder.write("presets/a/x.json", values);
        let (status, said, _) = run(&folder, "check a.wgsl --format short");
        assert!(
            expected.map_or(said.is_empty(), |expected| status == 1 && said.contains(expected)),
            "{values}: {said}"
        );
    }
}
