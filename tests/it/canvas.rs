//! The canvas: in the file, in presets, in exports, in a host's target and in the panel.

use egui::{Key, Modifiers, Role};
use shaderlive::internals::effect::{Canvas, CanvasShape};
use shaderlive::internals::params::{Edit, Viewport};

use crate::commands::run;
use crate::export::render;
use crate::media::{assert_close, frames};
use crate::panel::{click, panel_for, press};
use crate::support::{Folder, effect, image_file, plain, problems, read_png, report, shader};

/// Red and green count the pixels, and blue is the width.
fn ruler(annotation: &str) -> String {
    let color = "vec3f(floor(uv * params.resolution) * 10, params.resolution.x) / 255";
    format!("//! {annotation}\n{}", shader("resolution: vec2f,", color))
}

#[test]
fn the_annotation_gives_a_size_or_an_aspect_and_refuses_anything_else() {
    let text = |arguments: &str| format!("//! @canvas({arguments})\nconst SIDE = 64;\n{}", plain("uv, 0"));
    let shape = |arguments| {
        let canvas = effect(&text(arguments)).scene.canvas.unwrap();
        assert_eq!(effect(&format!("//! {canvas}\n{}", plain("uv, 0"))).scene.canvas, Some(canvas));
        canvas.shape
    };
    assert_eq!(shape("320, 180"), CanvasShape::Size([320, 180]));
    assert_eq!(shape("SIDE, SIDE, pixelated"), CanvasShape::Pixelated([64, 64]));
    assert_eq!(shape("aspect = 1.5"), CanvasShape::Aspect(1.5));
    assert_eq!(shape("aspect = (4, 2), transparent"), CanvasShape::Aspect(2.0));
    assert_eq!(shape("transparent"), CanvasShape::Free);
    for (arguments, complaint) in [
        ("", "either a width and a height"),
        ("320", "either a width and a height"),
        ("320, 180, aspect = 2", "either a width and a height"),
        ("0, 180", "from 1 to 16384"),
        ("-4, 180", "from 1 to 16384"),
        ("320.5, 180", "whole sides"),
        ("16385, 1", "from 1 to 16384"),
        ("aspect = 0", "from 0.05 to 20"),
        ("aspect = (1, 0)", "from 0.05 to 20"),
        ("aspect = 2, pixelated", "needs a width and a height"),
    ] {
        let found = problems(&text(arguments)).concat();
        assert!(found.starts_with("a.wgsl:1:") && found.contains(complaint), "{arguments}: {found}");
    }
    assert_eq!(report(&text("320, 180, pixellated")).problems[0].notes, ["did you mean `pixelated`?"]);
}

#[test]
fn a_picture_lies_in_the_middle_and_a_pixelated_one_grows_by_whole_steps() {
    let place = |shape: CanvasShape, area| {
        let Viewport { origin, size } = shape.letterbox(shape.size_for(area), area);
        [origin, size]
    };
    assert_eq!(place(CanvasShape::Free, [1001, 333]), [[0, 0], [1001, 333]]);
    assert_eq!(place(CanvasShape::Aspect(2.0), [1000, 700]), [[0, 100], [1000, 500]]);
    assert_eq!(place(CanvasShape::Size([320, 180]), [1000, 450]), [[100, 0], [800, 450]]);
    assert_eq!(place(CanvasShape::Pixelated([320, 180]), [1000, 450]), [[180, 45], [640, 360]]);
    assert_eq!(place(CanvasShape::Pixelated([320, 180]), [160, 400]), [[0, 155], [160, 90]]);

    // A picture that was made for an area is never stretched in it, and none leaves it.
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..20_000 {
        let area = [random.u32(1..4000), random.u32(1..4000)];
        let aspect = CanvasShape::Aspect(0.05 * 400_f64.powf(random.f64()));
        assert_eq!(place(aspect, area)[1], aspect.size_for(area), "{aspect:?} in {area:?}");
        let [origin, size] = place(CanvasShape::Pixelated([random.u32(1..=16_384), random.u32(1..600)]), area);
        assert!((0..2).all(|axis| size[axis] > 0 && origin[axis] + size[axis] <= area[axis]), "{area:?}");
    }
}

#[test]
fn a_preset_holds_the_canvas_only_where_it_differs_and_an_edited_annotation_applies() {
    let folder = Folder::new();
    let mut store = folder.parameter_store(&ruler("@canvas(32, 16)"));
    store.apply(Edit::SavePreset("plain".into())).unwrap();
    assert!(!folder.read("presets/a/plain.json").contains("canvas"));
    store.apply(Edit::Set("canvas.pixelated".into(), vec![1.0])).unwrap();
    store.apply(Edit::Set("canvas.size".into(), vec![8.0, 4.0])).unwrap();
    store.apply(Edit::SavePreset("small".into())).unwrap();
    let saved: serde_json::Value = serde_json::from_str(&folder.read("presets/a/small.json")).unwrap();
    let values = serde_json::json!({ "canvas.size": [8, 4], "canvas.pixelated": true });
    assert_eq!(saved, serde_json::json!({ "version": 1, "values": values }));

    store.apply(Edit::ResetAll).unwrap();
    assert_eq!(store.canvas().shape, CanvasShape::Size([32, 16]));
    store.apply(Edit::Undo).unwrap();
    assert_eq!((store.canvas().shape, store.problems().count()), (CanvasShape::Pixelated([8, 4]), 0));
    store.adopt(effect(&ruler("@canvas(aspect = 2)")));
    assert_eq!(store.canvas().shape, CanvasShape::Aspect(2.0));
}

#[test]
fn a_uniform_called_canvas_keeps_its_names() {
    let text =
        format!("struct C {{ aspect: vec3f }}\n@group(0) @binding(0) var<uniform> canvas: C;\n{}", plain("uv, 0"));
    let mut store = Folder::new().parameter_store(&text);
    store.apply(Edit::Set("canvas.aspect".into(), vec![2.0; 3])).unwrap();
    assert_eq!((crate::support::value(&store, "canvas.aspect"), store.canvas()), (vec![2.0; 3], Canvas::default()));
}

#[test]
fn render_takes_the_canvas_and_size_redraws_or_enlarges_it() {
    let folder = Folder::new();
    image_file(&folder, "photo.png", [50, 50], |_, _| [0; 3]);
    let picture = |annotation: &str, options: &str| {
        folder.write("a.wgsl", ruler(annotation));
        render(&folder, &format!("a.wgsl -o a.png {options}"));
        read_png(&folder.path("a.png"))
    };
    assert_eq!(picture("@canvas(12, 6)", "--over photo.png").size, [12, 6]);
    assert_eq!(picture("@canvas(aspect = (4, 3))", "").size, [960, 720]);
    assert_eq!(picture("", "--set canvas.size=7,5").size, [7, 5]);
    assert_eq!(picture("@canvas(12, 6)", "--size 24x20").pixel(23, 19), [230, 190, 24]);

    // Three times 4 x 2 leaves bars of 1 at the sides, and of 2 above and below.
    let enlarged = picture("@canvas(4, 2, pixelated)", "--size 14x10");
    for (x, y) in (0..14).flat_map(|x| (0..10).map(move |y| (x, y))) {
        let is_inside = (1..13).contains(&x) && (2..8).contains(&y);
        let expected = if is_inside { [(x - 1) / 3 * 10, (y - 2) / 3 * 10, 4] } else { [0; 3] };
        assert_eq!(enlarged.pixel(x, y).map(u32::from), expected, "at {x}, {y}");
    }
    render(&folder, "a.wgsl -o a.mp4 --size 64x32 --duration 0.1 --crf 1");
    assert_close(frames(&folder, "a.mp4")[0][24 * 64 + 56], [30, 10, 4, 255], 3);
    assert!(render(&folder, "a.wgsl -o a.png --size 3x3").contains("does not fit"));
    let (_, picked, _) = run(&folder, "render a.wgsl --size 400x200 --pick 3,1");
    let color = &serde_json::from_str::<serde_json::Value>(&picked).unwrap()["color"];
    assert_eq!([0, 1, 2].map(|index| (color[index].as_f64().unwrap() * 255.0).round()), [30.0, 10.0, 4.0]);
}

#[test]
fn a_transparent_canvas_keeps_its_alpha_where_the_format_has_any() {
    let folder = Folder::new();
    let pass = "@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 0.4); }";
    folder.write("a.wgsl", format!("//! @canvas(2, 2, transparent)\n{pass}"));
    let first_pixel = |name: &str, options: &str| {
        render(&folder, &format!("a.wgsl -o {name} {options}"));
        frames(&folder, name)[0][0]
    };
    assert_eq!(first_pixel("a.png", ""), [255, 0, 0, 102]);
    assert_eq!(first_pixel("a.png", "--set canvas.transparent=false"), [255, 0, 0, 255]);
    assert_close(first_pixel("a.mp4", "--duration 0.1 --size 16x16"), [255, 0, 0, 255], 3);
}

#[test]
fn the_menu_changes_the_canvas_in_one_undo_step_and_goes_back_to_the_files() {
    let mut panel = panel_for(&ruler("@canvas(64, 32, pixelated)"));
    let shape = |panel: &crate::panel::Panel| panel.state().parameter_store.canvas().shape;
    click(&mut panel, Role::Link, "Picture settings");
    click(&mut panel, Role::Button, "Aspect");
    assert_eq!(shape(&panel), CanvasShape::Aspect(2.0));
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(shape(&panel), CanvasShape::Pixelated([64, 32]));
    click(&mut panel, Role::Button, "256 × 256");
    click(&mut panel, Role::CheckBox, "Pixelated");
    click(&mut panel, Role::CheckBox, "Transparent");
    let chosen = Canvas { shape: CanvasShape::Size([256; 2]), is_transparent: true };
    assert_eq!(panel.state().parameter_store.canvas(), chosen);
    click(&mut panel, Role::Button, "Reset the canvas");
    assert!(shape(&panel) == CanvasShape::Pixelated([64, 32]) && !panel.state().parameter_store.is_modified());
}

#[test]
fn reflect_gives_the_canvas_with_its_settings_applied() {
    let folder = Folder::new();
    folder.write("a.wgsl", ruler("@canvas(64, 32)"));
    let (_, printed, _) = run(&folder, "reflect a.wgsl --set canvas.pixelated=true");
    let settings = &serde_json::from_str::<serde_json::Value>(&printed).unwrap()["settings"];
    let found = serde_json::json!([settings["canvas.size"], settings["canvas.pixelated"]]);
    assert_eq!(found, serde_json::json!([[64, 32], true]));
}
