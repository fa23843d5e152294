//! The commands, through the real binary.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Running, Save, keep_under};
use crate::support::{Folder, eventually, plain, read_png, shader};

pub fn command(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlive"));
    command.args(shlex::split(arguments).unwrap()).current_dir(folder.path(""));
    keep_under(&mut command, &folder.path("")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// The exit status, standard output and standard error.
pub fn run(folder: &Folder, arguments: &str) -> (i32, String, String) {
    let output = command(folder, arguments).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn check_has_three_formats_and_three_statuses() {
    let folder = Folder::new();
    folder.write("shaders/good.wgsl", shader("a: f32,", "uv, 0"));
    folder.write("shaders/part.wgsl", "fn helper() { only_valid_when_included(); }");
    folder.write("presets/good/x.json", r#"{"b": 1}"#);
    let (status, out, _) = run(&folder, "check shaders --format short");
    assert!(status == 0 && out.ends_with("x.json:1:2: warning: the effect has no parameter `b`\n"), "{out}");
    assert_eq!(run(&folder, "check shaders --format short --deny-warnings"), (1, out, String::new()));
    folder.write("presets/good/x.json", r#"{"a": 1}"#);
    assert_eq!(run(&folder, "check shaders --deny-warnings").0, 0);

    folder.write("bad.wgsl", "/* 雨 */ oops");
    let (status, out, _) = run(&folder, "check bad.wgsl --format json");
    let first = &serde_json::from_str::<Value>(&out).unwrap()[0];
    assert_eq!(
        (status, &first["file"], &first["column"], &first["severity"]),
        (1, &json!("bad.wgsl"), &json!(9), &json!("error"))
    );
    assert!(run(&folder, "check bad.wgsl").1.contains("^^^^"));
    assert_eq!(
        [run(&folder, "check gone.wgsl").0, run(&folder, "check").0, run(&folder, "check a --format x").0],
        [1, 2, 2]
    );
}

#[test]
fn reflect_prints_the_layout() {
    let folder = Folder::new();
    folder.write("a.wgsl", shader("time: f32,\ntint: vec3f, // @default(#ff0000)", "params.tint"));
    let reflection: Value = serde_json::from_str(&run(&folder, "reflect a.wgsl").1).unwrap();
    let tint = &reflection["parameters"][0];
    assert_eq!(
        json!([tint["name"], tint["type"], tint["offset"], tint["default"]]),
        json!(["tint", "vec3<f32>", 16, [1, 0, 0]])
    );
    assert_eq!(
        json!([reflection["builtins"][0]["name"], reflection["resources"][0]["size"], reflection["passes"][0]["name"]]),
        json!(["time", 32, "main"])
    );
}

#[test]
fn new_writes_a_working_effect_and_never_overwrites() {
    let folder = Folder::new();
    assert_eq!(run(&folder, "new 'my fx' --from zigzag").0, 0);
    assert_eq!(
        run(&folder, "render 'my fx.wgsl' --preset lightning -o out.png --size 8x8"),
        (0, String::new(), String::new())
    );
    assert_eq!((run(&folder, "new sub/gust --from wind").0, run(&folder, "check sub/gust.wgsl").0), (0, 0));
    assert!(run(&folder, "new .").0 == 1 && !folder.path("..wgsl").exists());
    folder.write("my fx.wgsl", "mine");
    assert_eq!((run(&folder, "new 'my fx.wgsl'").0, &*folder.read("my fx.wgsl")), (1, "mine"));
}

#[test]
fn render_takes_presets_values_time_and_the_pointer() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        shader("time: f32, mouse: vec4f, tint: vec3f,", "params.tint + vec3f(params.time, params.mouse.z / 10, 0)"),
    );
    folder.write("presets/a/dark.json", r#"{"tint": [0, 0, 0.2]}"#);
    let pixel = |arguments: &str| {
        assert_eq!(run(&folder, &format!("render a.wgsl -o out/a.PNG --size 2x2 {arguments}")).0, 0);
        read_png(&folder.path("out/a.PNG")).pixel(0, 0)
    };
    assert_eq!(pixel("--preset dark --time 0.4 --mouse 8,1,down"), [102, 204, 51]);
    assert_eq!(pixel("--preset presets/a/dark.json --set tint=1,0.601,0"), [255, 128, 0]);
    for (arguments, status, cause) in [
        ("--set tnit=1", 2, "did you mean `tint`"),
        ("--set hue=1", 2, "it has: tint"),
        ("--set time=1", 2, "`--time`"),
        ("--set tint=red", 2, "a colour"),
        ("--preset light", 1, "has: dark"),
        ("--size 0x9", 2, "65535"),
    ] {
        let (found, _, said) = run(&folder, &format!("render a.wgsl -o never.png {arguments}"));
        assert!(found == status && said.contains(cause) && !folder.path("never.png").exists(), "{arguments}: {said}");
    }
}

#[test]
fn a_slip_in_a_call_is_named() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("uv, 0"));
    folder.write("b.jpg", "");
    for (arguments, expected) in [
        ("rendr a.wgsl -o a.png", "there is no command `rendr`; did you mean `render`?"),
        ("chek", "there is no command `chek`; did you mean `check`?"),
        ("--size 4x4 render a.wgsl", "the command comes first, as in `shaderlive render …`"),
        ("a.wgsl -o a.png", "`-o` is an option of `shaderlive render`, not of the window"),
        ("b.jpg", "`b.jpg` is not a shader. To draw an effect over it, name the effect and add `--over`"),
        ("a.wgsl b.wgsl", "the window opens one effect, or one folder of them"),
    ] {
        assert_eq!(run(&folder, arguments), (2, String::new(), format!("error: {expected}\n")));
    }
    // No line of the effect is to blame.
    let said = run(&folder, "render a.wgsl -o a.png --over gone.png").2;
    assert!(said.contains("cannot load `gone.png`") && !said.contains("@fragment"), "{said}");
}

#[test]
fn an_effect_needs_no_ending_and_a_stock_scene_no_brackets() {
    let folder = Folder::new();
    folder.write("a.wgsl", format!("// @blend(add)\n{}", plain("0, 0, 0")));
    let [short, long] = ["a --over hills", "a.wgsl --over '<hills>'"].map(|call| {
        assert_eq!(run(&folder, &format!("render {call} -o a.png --size 8x8")).0, 0);
        read_png(&folder.path("a.png")).pixels
    });
    assert!(short == long && short[0] != [0; 3]);
    assert_eq!(run(&folder, "check a").0, 0);
}

#[test]
fn a_presets_values_for_a_backdrop_that_was_swapped_are_no_mistake() {
    let folder = Folder::new();
    folder.write("a.wgsl", format!("//! @over(<street>)\n{}", plain("uv, 0")));
    folder.write("presets/a/own.json", r#"{"backdrop.traffic": 2, "camera.fov": 50}"#);
    folder.write("presets/a/bare.json", r#"{"@over": "none", "backdrop.traffic": 2, "gone": 1}"#);
    assert_eq!(run(&folder, "render a -o a.png --size 2x2 --preset own --over none").2, "");
    let warnings = run(&folder, "check a --format short").1;
    assert!(warnings.lines().count() == 1 && warnings.contains("`gone`"), "{warnings}");
}

#[test]
fn odd_and_huge_sizes_come_out_exactly() {
    let folder = Folder::new();
    folder.write("a.wgsl", "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { return vec4f(vec2f(vec2u(p.xy) % 251) / 255, 0, 1); }");
    for [width, height] in [[333, 77], [8000, 8000]] {
        assert_eq!(run(&folder, &format!("render a.wgsl -o a.png --size {width}x{height}")).0, 0);
        let image = read_png(&folder.path("a.png"));
        assert_eq!(image.size, [width, height]);
        for (x, y) in (0..height).map(|y| (y * 7 % width, y)).chain([(width - 1, height - 1)]) {
            assert_eq!(image.pixel(x, y), [(x % 251) as u8, (y % 251) as u8, 0]);
        }
    }
}

#[test]
fn a_write_that_fails_names_the_path_and_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("fract(sin(uv * 999 + uv.yx * 777) * 43758.5), 0"));
    let (status, _, said) = run(&folder, "render a.wgsl -o a.wgsl/out.png");
    assert!(status == 1 && said.contains("a.wgsl/out.png"), "{said}");

    // A limit on the size of files fails a write part of the way, as a full disk does.
    folder.write("out/a.png", "old");
    let script = "trap '' XFSZ; ulimit -f 2000; exec \"$0\" render a.wgsl -o out/a.png --size 3000x3000";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_shaderlive")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot write `out/a.png`"),
        "{output:?}"
    );
    assert_eq!((&*folder.read("out/a.png"), std::fs::read_dir(folder.path("out")).unwrap().count()), ("old", 1));
}

#[test]
fn watching_draws_each_save_and_so_does_a_window_without_a_display() {
    for (arguments, output) in [("render a.wgsl -o a.png --watch", "a.png"), ("a.wgsl", "a.preview.png")] {
        let folder = Folder::new();
        let path = folder.write("a.wgsl", "broken");
        let _running = Running(
            command(&folder, &format!("{arguments} --size 4x4 --set b=0.2")).stderr(Stdio::null()).spawn().unwrap(),
        );
        for red in [0, 1] {
            Save::Backup
                .write(&path, &shader(&format!("b: f32, // @default({red})"), &format!("{red}, 0, params.b")))
                .unwrap();
            eventually("the new picture", || {
                folder.path(output).exists() && read_png(&folder.path(output)).pixel(0, 0) == [red * 255, 0, 51]
            });
        }
    }
}

#[test]
fn with_no_path_the_examples_are_copied_but_never_overwritten() {
    let folder = Folder::new();
    folder.write("data/shaderlive/shaders/starter.wgsl", plain("0, 1, 0"));
    let _running = Running(command(&folder, "--size 4x4").stderr(Stdio::null()).spawn().unwrap());
    eventually("the preview", || folder.path("starter.preview.png").exists());
    assert_eq!(read_png(&folder.path("starter.preview.png")).pixel(0, 0), [0, 255, 0]);
    assert!(folder.path("data/shaderlive/presets/zigzag/lightning.json").exists());
}

#[test]
fn opengl_draws_the_full_screen_examples_as_vulkan_does() {
    let folder = Folder::new();
    for name in ["starter", "ripples", "life", "rain"] {
        let example = crate::support::shaders().join(name).with_extension("wgsl");
        let [gl, vulkan] = ["gl", "vulkan"].map(|backend| {
            let call =
                format!("render '{}' -o {backend}.png --size 96x54 --time 0.1 --backend {backend}", example.display());
            assert_eq!(run(&folder, &call), (0, String::new(), String::new()), "{name}");
            read_png(&folder.path(&format!("{backend}.png"))).pixels
        });
        let alike = gl.iter().zip(&vulkan).filter(|(a, b)| a.iter().zip(*b).all(|(a, b)| a.abs_diff(*b) <= 8));
        assert!(alike.count() * 100 >= gl.len() * 90, "{name}");
    }
}

#[test]
fn an_endless_loop_fails_a_render_and_writes_nothing() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        format!(
            "fn stuck(start: f32) -> f32 {{\nvar x = start;\nwhile x >= 0.0 {{ x = abs(x); }}\nreturn x; }}\n{}",
            plain("stuck(uv.x), uv")
        ),
    );
    for options in ["", "--size 4x4", "--backend gl", "--duration 0.1 --size 8x8"] {
        let output = if options.contains("duration") { "a.gif" } else { "a.png" };
        let (status, _, error) = run(&folder, &format!("render a.wgsl -o {output} {options}"));
        assert!(status == 1 && error.contains("a.wgsl:3:1") && !folder.path(output).exists(), "{options}: {error}");
    }
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let _watching = Running(command(&folder, "render a.wgsl -o a.png --size 4x4 --watch").stderr(log).spawn().unwrap());
    eventually("the error", || folder.read("log").contains("did not end"));
    folder.write("a.wgsl", plain("uv, 0"));
    eventually("the picture", || folder.path("a.png").exists());
    assert!(run(&folder, "render a.wgsl -o a.png --adapter nothing").2.contains("no adapter matches `nothing`"));
}

#[test]
fn json_escapes_what_a_terminal_would_obey() {
    let folder = Folder::new();
    let odd = "a\u{9b}b\u{202e}c\u{7f}";
    let name = format!("{odd}.wgsl");
    folder.write(&name, shader(&format!("x: f32, // {odd} @rnage(0, 1)"), "uv, params.x"));
    for (arguments, path) in [
        ("reflect", "/parameters/0/tooltip"),
        ("check --format json", "/0/file"),
        ("render --size 2x2 --pick 0,0", "/values/0/file"),
    ] {
        let out = run(&folder, &format!("{arguments} '{name}'")).1;
        assert!(out.is_ascii() && !out.contains('\u{7f}'), "{out}");
        let value: Value = serde_json::from_str(&out).unwrap();
        assert!(value.pointer(path).unwrap().as_str().unwrap().starts_with(odd), "{out}");
    }
}

#[test]
fn set_warns_of_a_decimal_comma_that_reads_as_two_numbers() {
    let folder = Folder::new();
    folder.write("a.wgsl", shader("spot: vec2f,", "params.spot, 0"));
    let (status, _, said) = run(&folder, "reflect a.wgsl --set spot=0,5");
    assert!(status == 0 && said.contains("warning: `0,5` is read as two numbers"), "{said}");
    assert_eq!(run(&folder, "reflect a.wgsl --set spot=0,5.0").2, "");
}
