//! Models in an effect: the names in them, swapping them, saving their files, and importing them.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde_json::json;
use shaderlive::LiveEffect;

use super::builder::Gltf;
use super::{BASE_COLOR, BLACK, BLUE, GREEN, RED, WHITE, colored, picture, quarters, shaded};
use crate::commands::run;
use crate::support::{Folder, Live, PATIENCE, gpu, image_file};

/// Writes `a.gltf`, with a square in each of three quarters. `Hop` puts the red one into the fourth.
fn three_squares(folder: &Folder) -> Gltf {
    let mut file = Gltf::square();
    file.json["scenes"][0]["nodes"] = json!([]);
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    for (([x, y], name), color) in
        [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5]].iter().zip(["Head", "Tail", "Paw"]).zip(colors)
    {
        let mut material = colored(color);
        material["name"] = format!("{name} fur").into();
        file.add_part(json!({"name": name, "translation": [x, y, 0], "scale": [0.5, 0.5, 0.5]}), material);
    }
    file.json["nodes"][0] = json!({"name": "Back", "children": [2, 3]});
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file.animate("Hide", (1, "scale"), "STEP", &[0.0], &[[0.0; 3]]);
    file.animate("Hop", (1, "translation"), "STEP", &[0.0], &[[0.5, -0.5, 0.0]]);
    file.write(&folder.path("a.gltf"));
    file
}

#[test]
fn parts_are_picked_by_node_or_material_in_any_pass() {
    let folder = Folder::new();
    three_squares(&folder);
    let show = |parts: &str, color| {
        quarters(&picture(&folder, &shaded(&format!("@draw(\"a.gltf\", parts = {parts})"), color), "", 0.0))
    };
    assert_eq!(show("(\"Head\", \"paw fur\")", BASE_COLOR), [RED, BLACK, BLUE, BLACK]);
    assert_eq!(show("\"Back\"", BASE_COLOR), [BLACK, GREEN, BLUE, BLACK]);
    assert_eq!(show("Tail", "vec4f(1)"), [BLACK, WHITE, BLACK, BLACK]);
}

#[test]
fn the_user_picks_another_animation_or_none() {
    let folder = Folder::new();
    three_squares(&folder);
    let show = |draws: &str, assignments| quarters(&picture(&folder, &shaded(draws, BASE_COLOR), assignments, 0.0));
    let hopping = "@draw(\"a.gltf\", animation = \"Hop\")";
    assert_eq!(show("@draw(\"a.gltf\")", ""), [RED, GREEN, BLUE, BLACK]);
    assert_eq!(show("@draw(\"a.gltf\")", "mesh.a.animation=Hop"), [BLACK, GREEN, BLUE, RED]);
    assert_eq!(show(hopping, "mesh.a.animation=hide"), [BLACK, GREEN, BLUE, BLACK]);
    assert_eq!(show(hopping, "mesh.a.animation=none"), [RED, GREEN, BLUE, BLACK]);
    let both = format!("{hopping} @draw(\"a.gltf\")");
    assert_eq!(show(&both, ""), [RED, GREEN, BLUE, RED]);
    assert_eq!(show(&both, "mesh.a.animation2=Hide"), [BLACK, GREEN, BLUE, RED]);
}

#[test]
fn the_panel_lists_the_animations_of_a_model_that_has_any() {
    let folder = Folder::new();
    three_squares(&folder);
    let path = folder.write("a.wgsl", shaded("@draw(\"a.gltf\") @draw(sphere)", "vec4f(1)"));
    let mut effect = LiveEffect::open(&gpu().device, &gpu().queue, path).unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    let show = |ui: &mut egui::Ui, effect: &mut LiveEffect| drop(shaderlive::panel::show(ui, effect));
    let mut panel = Harness::builder().with_size([400.0, 800.0]).build_ui_state(show, effect);
    let shown = |panel: &Harness<LiveEffect>| panel.get_by_label("mesh.a.animation").value().unwrap();
    assert!(shown(&panel) == "none" && panel.query_by_label("mesh.sphere.animation").is_none());
    for label in ["mesh.a.animation", "Hop"] {
        panel.get_by_label(label).click();
        panel.run_steps(3);
    }
    assert_eq!(shown(&panel), "Hop");
    panel.state_mut().set("mesh.a.animation", "hide").unwrap();
    panel.run_steps(1);
    assert_eq!(shown(&panel), "Hide");
}

#[test]
fn a_swapped_model_takes_the_size_and_place_of_the_one_that_it_replaces() {
    let folder = Folder::new();
    three_squares(&folder);
    let mut large = Gltf::square();
    large.json["nodes"][0] = json!({"mesh": 0, "name": "Body", "scale": [50, 50, 50], "translation": [50, 50, 0]});
    large.animate("Idle", (0, "scale"), "STEP", &[0.0], &[[50.0; 3]]);
    large.write(&folder.path("large.gltf"));
    let show = |arguments: &str, swapped: &str| {
        let text = shaded(&format!("@draw(\"large.gltf\", {arguments})"), BASE_COLOR);
        let image = picture(&folder, &text, &format!("mesh.large={swapped}"), 0.0);
        [(5, 0), (7, 1), (4, 3), (2, 5)].map(|(x, y)| image.pixel(x, y))
    };
    assert_eq!(show("scale = 0.01", "large.gltf"), [WHITE, WHITE, WHITE, BLACK]);
    assert_eq!(show("scale = 0.01", "quad"), [WHITE, WHITE, WHITE, BLACK]);
    assert_eq!(show("scale = 0.01", "a.gltf"), [RED, GREEN, BLUE, BLACK]);
    assert_eq!(show("fit", "a.gltf"), [GREEN, GREEN, GREEN, BLUE]);
    // The names were for the other model, so this one is drawn whole and plays its first animation.
    assert_eq!(show("scale = 0.01, parts = Body, animation = Idle", "a.gltf"), [BLACK, GREEN, BLUE, BLACK]);
}

#[test]
fn a_name_that_the_model_lacks_is_reported_at_its_place() {
    let folder = Folder::new();
    three_squares(&folder);
    let said = |arguments: &str, command: &str| {
        folder.write("a.wgsl", shaded(&format!("@draw({arguments})"), BASE_COLOR));
        let (status, out, errors) = run(&folder, command);
        (status, out + &errors)
    };
    for command in ["check a.wgsl", "render a.wgsl -o a.png --size 1x1"] {
        for (arguments, expected) in [
            ("\"a.gltf\", animation = \"Hopp\"", ["a.wgsl:3:32", "no animation called `Hopp`", "it has: Hide, Hop"]),
            ("\"a.gltf\", parts = (Head, Tale)", ["a.wgsl:3:35", "no node or material called `Tale`", "Paw fur"]),
            ("sphere, animation = Run", ["a.wgsl:3:30", "`sphere` has no animation", "it has none"]),
        ] {
            let (status, said) = said(arguments, command);
            assert!(status == 1 && expected.iter().all(|part| said.contains(part)), "{command}: {said}");
        }
    }
    folder.write("presets/a/p.json", r#"{"mesh.a.animation": "Fly"}"#);
    let (status, said) = said("\"a.gltf\"", "check a.wgsl");
    assert!(status == 0 && said.contains("p.json:1:22") && said.contains("no animation called `Fly`"), "{said}");
}

#[test]
fn a_save_of_any_file_of_a_model_shows_and_a_bad_one_leaves_the_last_picture() {
    let folder = Folder::new();
    let mut file = Gltf::square();
    file.json["images"] = json!([{"uri": "maps/skin.png"}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.primitive()["material"] = 0.into();
    file.write(&folder.path("a.gltf"));
    let mut live = Live::open(&folder.write("a.wgsl", shaded("@draw(\"a.gltf\")", BASE_COLOR)));
    live.shows(WHITE);
    assert!(live.problems().concat().contains("the texture `maps/skin.png`"), "{:?}", live.problems());
    for color in [RED, GREEN] {
        image_file(&folder, "maps/skin.png", [1, 1], |_, _| color);
        live.shows(color);
    }
    let fails_with = |live: &mut Live, reason: &str| {
        live.until(reason, |live| live.problems().concat().contains(reason));
        live.shows(GREEN);
    };
    folder.write("a.bin", "short");
    fails_with(&mut live, "a.wgsl:3:4: error: cannot load");
    file.write(&folder.path("a.gltf"));
    live.until("no problem", |live| live.problems().is_empty());
    folder.write("a.wgsl", shaded("@draw(\"a.gltf\", animation = Run)", "vec4f(1)"));
    fails_with(&mut live, "no animation called `Run`");

    folder.write("b.obj", "mtllib b.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nusemtl m\nf 1 2 3");
    folder.write("b.mtl", "newmtl m\nKd 0 0 1");
    folder.write("a.wgsl", shaded("@draw(\"b.obj\")", BASE_COLOR));
    live.shows(BLUE);
    folder.write("b.mtl", "newmtl m\nKd 1 0 0.0");
    live.shows(RED);
}

#[test]
fn a_model_counts_once_against_pass_runs_and_its_parts_have_a_limit_of_their_own() {
    let folder = Folder::new();
    let mut file = Gltf::square();
    for _ in 0..4100 {
        file.add_part(json!({"scale": [0, 0, 0]}), json!({}));
    }
    file.write(&folder.path("a.gltf"));
    let render = |annotation: &str| {
        folder.write("a.wgsl", shaded(&format!("@draw(\"a.gltf\") {annotation}"), BASE_COLOR));
        run(&folder, "render a.wgsl -o a.png --size 1x1")
    };
    assert_eq!(render("").0, 0);
    let (status, _, said) = render("@repeat(16)");
    assert!(status == 1 && said.contains("may draw 65536 parts of models at most, and this makes 65616"), "{said}");
}

#[test]
fn an_import_brings_a_models_textures_and_no_output_replaces_one() {
    let folder = Folder::new();
    image_file(&folder, "fx/maps/skin.png", [1, 1], |_, _| GREEN);
    folder.write("fx/maps/notes.png", "private");
    folder.write("fx/models/a.mtl", "newmtl m\nmap_Kd ../maps/skin.png\nmap_Ke ../maps/notes.png");
    folder.write("fx/models/a.obj", "mtllib a.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nusemtl m\nf 1 2 3");
    folder.write("fx/a.wgsl", shaded("@draw(\"models/a.obj\", fit)", BASE_COLOR));
    let (status, _, said) = run(&folder, "render fx/a.wgsl -o fx/maps/skin.png");
    assert!(status == 1 && said.contains("is a source of the effect"), "{said}");

    let (status, _, said) = run(&folder, "import fx/a.wgsl -o out");
    assert!(status == 0 && said.contains("cannot copy") && said.contains("notes.png"), "{said}");
    std::fs::remove_dir_all(folder.path("fx")).unwrap();
    assert_eq!(run(&folder, "render out/a.wgsl -o a.png --size 8x8").0, 0);
    assert_eq!(crate::support::read_png(&folder.path("a.png")).pixel(4, 4), GREEN);
}
