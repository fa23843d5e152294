//! Sprite sheets, through the real binary and the panel.

use egui::Role;
use egui_kittest::kittest::Queryable;
use shaderlive::internals::export::{ExportDefaults, SpriteSheet};
use shaderlive::internals::ui::{Command, ExportCommand};

use crate::commands::run;
use crate::export::render;
use crate::panel::{click, panel_for};
use crate::support::{Folder, plain, read_png, shader};

/// Returns the red of each cell of 2 x 2 pixels, row by row.
fn reds(folder: &Folder, options: &str) -> Vec<u8> {
    render(folder, &format!("a.wgsl -o sheet.png --size 2x2 {options}"));
    let sheet = read_png(&folder.path("sheet.png"));
    let cells = (0..sheet.size[1] / 2).flat_map(|row| (0..sheet.size[0] / 2).map(move |column| (column, row)));
    cells.map(|(column, row)| sheet.pixel(2 * column + 1, 2 * row + 1)[0]).collect()
}

#[test]
fn frames_are_spread_evenly_row_by_row_with_the_end_left_out() {
    let folder = Folder::new();
    let text = shader("time: f32,\nlevel: f32, // @default(0)", "(params.time * 100 + params.level) / 255, 0, 0");
    folder.write("a.wgsl", &text);
    assert_eq!(reds(&folder, "--sheet 3x2 --duration 1.2"), [0, 20, 40, 60, 80, 100]);
    // Neither the start nor the length is rounded to the frames.
    assert_eq!(reds(&folder, "--sheet 1x3 --time 0.13 --duration 0.21 --fps 2"), [13, 20, 27]);
    folder.write("presets/a/high.json", r#"{"level": 90}"#);
    assert_eq!(reds(&folder, "--sheet 4x1 --duration 0.04 --to-preset high"), [0, 31, 62, 93]);
    folder.write("a.wgsl", format!("//! @loop(2)\n{text}"));
    assert_eq!(reds(&folder, "--sheet 2x2"), [0, 50, 100, 150]);
}

#[test]
fn an_effect_with_state_is_stepped_at_its_own_rate_between_the_cells() {
    let folder = Folder::new();
    let count = plain("(round(textureLoad(previous_frame, vec2(0), 0).r * 255) + 1) / 255, 0, 0");
    folder
        .write("a.wgsl", format!("//! @fps(10)\n@group(0) @binding(0) var previous_frame: texture_2d<f32>;\n{count}"));
    assert_eq!(reds(&folder, "--sheet 2x2 --time 1 --duration 2"), [11, 16, 21, 26]);
}

#[test]
fn each_cell_bleeds_its_own_colours_into_its_clear_texels() {
    let folder = Folder::new();
    // The first cell has red at its left and green at its right. The second has one faint blue texel, the third nothing.
    let text = "@group(0) @binding(0) var<uniform> time: f32;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            if time < 0.5 && at.x < 1 { return vec4f(1, 0, 0, 1); }
            if time < 0.5 && at.x > 4 { return vec4f(0, 1, 0, 1); }
            if time == 1 && at.x > 4 && at.y > 2 { return vec4f(0, 0, 1, 0.2); }
            return vec4f(0);
        }";
    folder.write("a.wgsl", text);
    for depth in [8, 16] {
        render(&folder, &format!("a.wgsl -o a.png --sheet 3x1 --size 5x3 --duration 3 --alpha --depth {depth}"));
        let sheet = image::open(folder.path("a.png")).unwrap().to_rgba8();
        let row = |columns: std::ops::Range<u32>| columns.map(|x| sheet.get_pixel(x, 0).0).collect::<Vec<_>>();
        assert_eq!(row(0..5), [[255, 0, 0, 255], [255, 0, 0, 0], [128, 128, 0, 0], [0, 255, 0, 0], [0, 255, 0, 255]]);
        assert_eq!((row(5..10), sheet.get_pixel(9, 2).0), (vec![[0, 0, 255, 0]; 5], [0, 0, 255, 51]));
        assert_eq!(row(10..15), [[0; 4]; 5]);
    }
    render(&folder, "a.wgsl -o a.exr --sheet 3x1 --size 5x3 --duration 3 --alpha");
    let sheet = image::open(folder.path("a.exr")).unwrap().to_rgba32f();
    assert_eq!([0, 1].map(|x| sheet.get_pixel(x, 0).0), [[1.0, 0.0, 0.0, 1.0], [0.0; 4]]);
}

#[test]
fn a_sheet_that_cannot_be_is_refused_and_leaves_no_file() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("uv, 0"));
    for (options, expected_status, complaint) in [
        ("-o s.png --sheet 8", 2, "COLUMNSxROWS"),
        ("-o s.png --sheet 0x4", 2, "COLUMNSxROWS"),
        ("-o s.png --sheet 4000000000x4000000000", 2, "1 to 4096 cells"),
        ("-o s.png --sheet 65x1 --size 256x256", 2, "16640 x 256"),
        ("-o s.png --sheet 16x16", 1, "make the cells smaller"),
        ("-o s.png --sheet 2x2 --frames 0..2", 2, "--frames"),
        ("-o s.gif --sheet 2x2", 2, "one .png or .exr"),
        ("-o s%d.png --sheet 2x2", 2, "one .png or .exr"),
    ] {
        let (status, _, said) = run(&folder, &format!("render a.wgsl {options}"));
        assert!(status == expected_status && said.contains(complaint), "{options}: {status} {said}");
    }
    assert!(["s.png", "s.gif", "s0.png"].iter().all(|name| !folder.path(name).exists()));
}

#[test]
fn the_panel_exports_a_sheet_of_the_canvas_with_its_alpha() {
    let mut panel = panel_for(&format!("//! @canvas(64, 48, transparent)\n{}", plain("uv, 0")));
    panel.state_mut().exports.natural = Some(ExportDefaults { size: [64, 48], fps: 60.0, seconds: 2.0 });
    click(&mut panel, Role::Button, "Export");
    click(&mut panel, Role::ComboBox, "Format");
    panel.get_by_label("PNG sprite sheet").click();
    panel.run();
    assert!(["32 frames in 512 × 192", "plays at 16 fps"].iter().all(|text| panel.query_by_label(text).is_some()));
    click(&mut panel, Role::Button, "Start");
    let [Command::Export(ExportCommand::Start(settings))] = &panel.state().others[..] else { panic!("no export") };
    assert_eq!(settings.output.sheet, Some(SpriteSheet { columns: 8, rows: 4 }));
    assert_eq!((settings.size, settings.duration, settings.output.alpha), (Some([64, 48]), Some(2.0), true));
}
