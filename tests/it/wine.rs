//! The Windows build, under Wine. `scripts/test-windows` builds it, and runs these.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use shaderlive::internals::source::embedded;

use crate::editor::Editor;
use crate::harness::{Running, Save, Screen};
use crate::support::{Folder, eventually, plain, read_png, shader, shaders};

/// Neither the overlay nor a notice covers this pixel, wherever Wine puts the window's frame.
const INSIDE: [i16; 2] = [560, 380];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Wine needs a display even to draw without a window.
struct Wine {
    folder: Folder,
    screen: Screen,
}

fn program() -> String {
    std::env::var("WINE_SHADERLIVE").expect("scripts/test-windows sets this")
}

/// Without this option, a back end that does not start would give way to OpenGL unnoticed.
fn backend_option() -> String {
    format!("--backend {}", std::env::var("WINE_BACKEND").expect("scripts/test-windows sets this"))
}

/// Returns the path under which Windows programs find a file.
fn on_drive_z(path: &Path) -> String {
    format!("Z:{}", path.display())
}

impl Wine {
    fn start() -> Self {
        Self { folder: Folder::new(), screen: Screen::start().unwrap() }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.screen.command(program(), &self.folder.path(""));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.folder.path("")).env("LC_ALL", "C.UTF-8");
        command.env("SHADERLIVE_LINK_DIR", on_drive_z(&self.folder.path("link")));
        command
    }

    /// Returns the standard output, or on a failure all that was printed.
    fn run(&self, arguments: &str) -> Result<String, String> {
        let output = self.command(arguments).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let failure = || format!("{printed}{}{}", String::from_utf8_lossy(&output.stderr), output.status);
        if output.status.success() { Ok(printed) } else { Err(failure()) }
    }

    fn render(&self, arguments: &str) -> Result<String, String> {
        self.run(&format!("render {arguments} {}", backend_option()))
    }

    fn open(&self, arguments: &str) -> Running {
        let mut command =
            self.command(&format!("{arguments} --size 600x400 --no-panel --max-fps 20 {}", backend_option()));
        Running(command.spawn().unwrap())
    }

    #[track_caller]
    fn shows(&self, color: [u8; 3]) {
        eventually(&format!("{color:?}"), || self.screen.pixel(INSIDE).unwrap() == color);
    }
}

/// Wine's own processes would otherwise keep a display that is about to go.
impl Drop for Wine {
    fn drop(&mut self) {
        for option in ["--kill", "--wait"] {
            let _ = Command::new("wineserver").arg(option).status();
        }
    }
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn check_names_a_fault_in_an_include() {
    let wine = Wine::start();
    wine.folder.write("a.wgsl", format!("#include \"Parts\\b.wgsl\"\r\n{}", plain("uv, B")));
    wine.folder.write("parts/B.wgsl", "const B = 1.0;");
    assert_eq!(wine.run("check A.WGSL").unwrap(), "");
    wine.folder.write("parts/B.wgsl", "\r\nconst B = oops;");
    let message = wine.run("check a.wgsl").unwrap_err();
    assert!(message.to_lowercase().contains("b.wgsl:2:11"), "{message}");
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn the_examples_draw_as_on_linux() {
    let wine = Wine::start();
    let mut faults = Vec::new();
    let mut compared = 0;
    for (name, _) in embedded::examples() {
        let path = shaders().join(name).with_extension("wgsl");
        let arguments =
            |path: &str, output| format!("{} --size 160x90 --time 0.2 -o {output}", shlex::try_quote(path).unwrap());
        crate::export::render(&wine.folder, &arguments(path.to_str().unwrap(), "linux.png"));
        match wine.render(&arguments(&on_drive_z(&path), "windows.png")) {
            // Wine's DX12 has no multisampling, and few formats for storage textures.
            Err(message) if message.contains("is not supported") => println!("{name}: the adapter lacks it: {message}"),
            Err(message) => faults.push(format!("{name}: {message}")),
            Ok(_) => {
                let [linux, windows] =
                    ["linux.png", "windows.png"].map(|file| read_png(&wine.folder.path(file)).pixels);
                let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
                let differing = linux.iter().zip(&windows).filter(differs).count();
                println!("{name}: {differing} of {} pixels differ by more than 2", linux.len());
                faults.extend((differing * 100 > linux.len()).then(|| format!("{name}: {differing} pixels differ")));
                compared += 1;
            }
        }
    }
    assert!(faults.is_empty() && compared >= 5, "{compared} were compared: {faults:#?}");
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn a_guarded_loop_may_hold_a_gradient_or_a_barrier_and_is_still_stopped() {
    let wine = Wine::start();
    let blur = |condition: &str| {
        format!(
            "@group(0) @binding(0) var picture: texture_2d<f32>; // @image(white)
            @group(0) @binding(1) var bilinear: sampler;
            @group(0) @binding(2) var<uniform> taps: i32; // @default(64)
            @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
                var sum = vec4f();
                for (var i = 0; {condition}; i++) {{ sum += textureSample(picture, bilinear, uv + f32(i) * 0.001); }}
                return sum / 128.0;
            }}"
        )
    };
    let barriers = "@group(0) @binding(0) var<storage, read_write> total: u32;
        @group(0) @binding(1) var<uniform> rounds: u32; // @default(32)
        var<workgroup> count: atomic<u32>;
        @compute @workgroup_size(4) fn add(@builtin(local_invocation_index) index: u32) {
            for (var i = 0u; i < rounds; i++) { atomicAdd(&count, 1u); workgroupBarrier(); }
            if index == 0 { total = atomicLoad(&count); }
        }
        @fragment fn show() -> @location(0) vec4f { return vec4f(f32(total) / 255.0); }";
    for text in [&blur("i < 64"), &blur("i < taps"), barriers] {
        wine.folder.write("a.wgsl", text);
        wine.render("a.wgsl --size 8x8 -o a.png").unwrap();
        assert_eq!(read_png(&wine.folder.path("a.png")).pixel(4, 4), [128; 3], "{text}");
    }
    wine.folder.write("a.wgsl", blur("taps > 0"));
    let message = wine.render("a.wgsl --size 8x8 -o a.png --loop-budget 1000").unwrap_err();
    assert!(message.contains("did not end within 1000"), "{message}");
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn a_loop_may_store_at_any_index() {
    let wine = Wine::start();
    let text = "struct Stack { items: array<f32, 6> }
        @group(0) @binding(0) var<uniform> count: i32; // @default(3)
        @fragment fn main() -> @location(0) vec4f {
            var color = vec4f(0.0);
            var stack: Stack;
            for (var i = 0; i < count; i++) { stack.items[i + 1] = f32(i + 1) * 0.2; color[i] = stack.items[i]; }
            return color;
        }";
    wine.folder.write("a.wgsl", text);
    wine.render("a.wgsl --size 8x8 -o a.png").unwrap();
    assert_eq!(read_png(&wine.folder.path("a.png")).pixel(4, 4), [0, 51, 102]);
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn picking_reads_the_visible_surface() {
    let wine = Wine::start();
    wine.folder.write("a.wgsl", crate::picking::LAYERS);
    let report: Value = serde_json::from_str(&wine.render("a.wgsl --size 8x8 --pick 1,1").unwrap()).unwrap();
    assert_eq!((&report["values"][1]["name"], &report["values"][1]["value"]), (&json!("depth"), &json!(0.25)));
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn the_window_follows_each_style_of_save_whatever_the_case_of_a_name() {
    let wine = Wine::start();
    let effect = |color: &str| format!("#include \"PART.wgsl\"\n{}", plain(color));
    let path = wine.folder.write("Glow.wgsl", effect("1, 0, BLUE"));
    let part = wine.folder.write("part.wgsl", "const BLUE = 0.0;");
    let _window = wine.open("gLOW.wgsl");
    wine.shows(RED);
    for save in [Save::InPlace, Save::Rename, Save::Backup] {
        save.write(&path, &effect("0, 1, BLUE")).unwrap();
        wine.shows(GREEN);
        save.write(&part, "const BLUE = 1.0;").unwrap();
        wine.shows([0, 255, 255]);
        save.write(&path, &effect("1, 0, BLUE")).unwrap();
        save.write(&part, "const BLUE = 0.0;").unwrap();
        wine.shows(RED);
    }
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn a_preset_is_found_in_any_case_and_watched() {
    let wine = Wine::start();
    wine.folder
        .write("a.wgsl", shader("red: f32, // @default(0)\ngreen: f32, // @default(0)", "params.red, params.green, 0"));
    let preset = wine.folder.write("presets/a/Warm.json", r#"{"red": 1}"#);
    let _window = wine.open("a.wgsl --preset warm --set green=1");
    wine.shows([255, 255, 0]);
    Save::Rename.write(&preset, r#"{"red": 0}"#).unwrap();
    wine.shows(GREEN);
}

#[test]
#[ignore = "scripts/test-windows runs it"]
fn the_picture_follows_an_editor_over_the_pipe() {
    let wine = Wine::start();
    let path = wine.folder.write("a.wgsl", plain("1, 0, 0"));
    let _window = wine.open("a.wgsl");
    wine.shows(RED);
    let hello = json!({ "initializationOptions": { "followTyping": true } });
    let mut editor = Editor::talk_to(wine.command("lsp --stdio"), hello).unwrap();
    // VS Code spells a drive like this.
    let in_editor = Path::new("/z:").join(path.strip_prefix("/").unwrap());
    editor.open(&in_editor, &plain("1, 0, oops")).unwrap();
    assert_eq!(editor.problems(&in_editor).unwrap().len(), 1);
    editor.set_text(&in_editor, &plain("0, 0, 1")).unwrap();
    wine.shows(BLUE);
    drop(editor);
    wine.shows(RED);
}
