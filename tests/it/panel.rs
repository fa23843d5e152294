//! The interface, driven by label without a window.

mod host;
mod timeline;

use std::path::{Path, PathBuf};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use shaderlive::internals::diagnostic::Diagnostic;
use shaderlive::internals::live::{Activity, Clock, Reload, ReloadKind, Status};
use shaderlive::internals::params::{Edit, Mouse, ParameterStore};
use shaderlive::internals::ui::{
    self, Command, ControllersView, ExportCommand, ExportsView, Interface, PictureView, View,
};

use crate::support::{Folder, plain, report, shader, value};

const MEMBERS: &str = "time: f32,\nspeed: f32, // How fast. @range(0, 4) @default(1)\ncount: u32,\ntint: vec3f, // @default(#000000)
secret: f32, // @hidden\n// @section(\"More\")\non: u32, // @toggle\nmode: u32, // @choice(soft, hard)\nturn: f32, // @angle
spot: vec2f, // @pad\nsun: vec3f, // @direction\nglow: vec3f, // @color(hdr)\ngrid: mat2x2f,";

/// Stands in for the window: it obeys edits and the transport, and keeps the other commands.
pub struct Host {
    pub folder: Folder,
    pub interface: Interface,
    pub parameter_store: ParameterStore,
    clock: Clock,
    problems: Vec<Diagnostic>,
    pub controllers: ControllersView,
    pub exports: ExportsView,
    pub others: Vec<Command>,
    mouse: Mouse,
}

impl Host {
    fn frame(&mut self, ui: &mut egui::Ui) {
        let reload = Reload { kind: ReloadKind::Patched, took: std::time::Duration::from_micros(4200) };
        let is_listed = self.others.contains(&Command::ListEffects);
        let names = ["a", "c", "d", "e", "f", "g", "h", "more/b"].into_iter().filter(|_| is_listed);
        let effects: Vec<PathBuf> = names.map(|name| format!("fx/{name}.wgsl").into()).collect();
        let view = View {
            path: Path::new("fx/a.wgsl"),
            folder: Path::new("fx"),
            effects: &effects,
            parameter_store: &self.parameter_store,
            clock: &self.clock,
            problems: &self.problems,
            thumbnails: &Default::default(),
            assets: None,
            preset_pictures: &Default::default(),
            controllers: &self.controllers,
            exports: &self.exports,
            status: Status { activity: Activity::Idle, last_reload: Some(reload) },
            shows_linked_text: false,
            picture: PictureView { cost: Some(std::time::Duration::from_millis(12)), divisor: 4, is_preview: true },
            frame_time: Some(std::time::Duration::from_millis(20)),
            fullscreen: false,
        };
        let output = self.interface.show(ui, &view);
        self.mouse = output.mouse;
        for command in output.commands {
            match command {
                Command::Edit(edit) => _ = self.parameter_store.apply(edit).unwrap(),
                Command::Transport(transport) => self.clock.apply(transport),
                other => self.others.push(other),
            }
            ui.request_repaint();
        }
        self.parameter_store.seek(self.clock.time());
    }
}

pub type Panel = Harness<'static, Host>;

pub fn panel() -> Panel {
    panel_for(&shader(MEMBERS, "uv, 0"))
}

pub fn panel_for(text: &str) -> Panel {
    let folder = Folder::new();
    folder.write("presets/a/fast.json", r#"{"speed": 3}"#);
    let parameter_store = folder.parameter_store(text);
    let host = Host {
        folder,
        parameter_store,
        interface: Interface::default(),
        clock: Clock::default(),
        problems: Vec::new(),
        controllers: ControllersView::default(),
        exports: ExportsView::default(),
        others: Vec::new(),
        mouse: Mouse::default(),
    };
    let builder = Harness::builder()
        .with_size([1000.0, 900.0])
        .with_pixels_per_point(2.0)
        .with_max_steps(20)
        .with_context_setup(ui::install);
    builder.build_ui_state(|ui, host: &mut Host| host.frame(ui), host)
}

pub fn click(panel: &mut Panel, role: Role, label: &str) {
    panel.get_by_role_and_label(role, label).click();
    panel.run();
}

pub fn press(panel: &mut Panel, modifiers: Modifiers, key: Key) {
    panel.key_press_modifiers(modifiers, key);
    panel.run();
}

/// Replaces the text of the field that has the focus, and presses Enter.
pub fn enter(panel: &mut Panel, text: &str) {
    press(panel, Modifiers::COMMAND, Key::A);
    panel.event(egui::Event::Text(text.into()));
    panel.run();
    press(panel, Modifiers::NONE, Key::Enter);
}

pub fn drag(panel: &mut Panel, from: egui::Pos2, by: egui::Vec2) {
    panel.hover_at(from);
    panel.drag_at(from);
    (1..=4).for_each(|step| panel.hover_at(from + by * step as f32 / 4.0));
    panel.drop_at(from + by);
    panel.run();
}

fn drag_control(panel: &mut Panel, label: &str, by: egui::Vec2) {
    let center = panel.get_by_role_and_label(Role::Slider, label).rect().center();
    drag(panel, center, by);
}

#[derive(Debug)]
struct Dropped(PathBuf);
impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }
    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(panel: &mut Panel, path: PathBuf) {
    panel.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    panel.run();
}

fn shown(panel: &Panel, name: &str) -> Vec<f64> {
    value(&panel.state().parameter_store, name)
}

#[test]
fn a_slider_drag_is_one_undo_step_and_never_moves_the_shaders_mouse() {
    let mut panel = panel();
    assert!(panel.query_by_label("Reset speed").is_none());
    drag_control(&mut panel, "speed", vec2(-600.0, 0.0));
    assert_eq!((shown(&panel, "speed"), panel.state().mouse.press), (vec![0.0], None));
    press(&mut panel, Modifiers::COMMAND, Key::Z);
    assert_eq!(shown(&panel, "speed"), [1.0]);
    click(&mut panel, Role::Button, "Redo");
    click(&mut panel, Role::Button, "Reset speed");
    assert_eq!(shown(&panel, "speed"), [1.0]);
}

#[test]
fn the_mouse_is_in_physical_pixels() {
    let mut panel = panel();
    drag(&mut panel, egui::pos2(108.0, 58.0), vec2(20.0, 0.0));
    // The harness leaves a margin of 8 points.
    let (press, end) = ([200.0, 100.0], [240.0, 100.0]);
    let drag = shaderlive::internals::params::Drag { ends: Some([press, end]), ..Default::default() };
    assert_eq!(panel.state().mouse, Mouse { position: Some(end), press: Some(press), down: false, drag });
}

#[test]
fn a_decimal_comma_or_quotes_in_a_field_are_named() {
    let mut panel = panel();
    for (field, text, cause) in [("speed value", "2,5", "decimal point"), ("Playback speed", "\"2\"", "without quotes")]
    {
        click(&mut panel, Role::SpinButton, field);
        enter(&mut panel, text);
        panel.get_by_label_contains(cause);
    }
    assert_eq!((shown(&panel, "speed"), panel.state().clock.speed()), (vec![1.0], 1.0));
}

#[test]
fn every_kind_of_control_sets_its_value() {
    let mut panel = panel();
    for (field, text, name, expected) in [
        ("speed value", "12.5", "speed", &[12.5][..]),
        ("count", "-3", "count", &[0.0]),
        ("grid[1][0]", "7", "grid", &[1.0, 0.0, 7.0, 1.0]),
        ("glow intensity value", "3", "glow", &[3.0; 3]),
    ] {
        click(&mut panel, Role::SpinButton, field);
        enter(&mut panel, text);
        assert_eq!(shown(&panel, name), expected);
    }
    click(&mut panel, Role::TextInput, "tint hex");
    enter(&mut panel, "ff3300");
    click(&mut panel, Role::CheckBox, "on");
    click(&mut panel, Role::ComboBox, "mode");
    click(&mut panel, Role::Button, "hard");
    drag_control(&mut panel, "turn dial", vec2(0.0, -50.0));
    drag_control(&mut panel, "spot pad", vec2(90.0, -90.0));
    drag_control(&mut panel, "sun trackball", vec2(0.0, 56.0));
    assert_eq!(
        ["tint", "on", "mode", "turn", "spot"].map(|name| shown(&panel, name)).concat(),
        [1.0, 0.2, 0.0, 1.0, 1.0, 90.0, 1.0, -1.0]
    );
    assert!(shown(&panel, "sun")[2] > 0.9);
}

#[test]
fn looking_at_a_value_does_not_change_it() {
    let mut panel = panel();
    panel.state_mut().parameter_store.apply(Edit::Set("speed".into(), vec![9.876543])).unwrap();
    panel.state_mut().parameter_store.apply(Edit::Set("tint".into(), vec![0.1234, 0.5, 0.9])).unwrap();
    let before = panel.state().parameter_store.values().clone();
    for (role, label) in [
        (Role::SpinButton, "speed value"),
        (Role::TextInput, "tint hex"),
        (Role::ColorWell, "tint"),
        (Role::TextInput, "Search"),
    ] {
        click(&mut panel, role, label);
    }
    assert_eq!(panel.state().parameter_store.values(), &before);
}

#[test]
fn sections_fold_and_search_finds_names_and_tooltips() {
    let mut panel = panel();
    let rows = |panel: &Panel| ["speed", "turn", "secret"].map(|name| panel.query_all_by_label(name).next().is_some());
    assert_eq!(rows(&panel), [true, true, false]);
    click(&mut panel, Role::Button, "More");
    assert_eq!(rows(&panel), [true, false, false]);
    for (search, expected) in [("TUR", [false, true, false]), ("fast", [true, false, false])] {
        press(&mut panel, Modifiers::COMMAND, Key::F);
        enter(&mut panel, search);
        assert_eq!(rows(&panel), expected);
    }
}

#[test]
fn presets_are_loaded_saved_renamed_and_deleted() {
    let mut panel = panel();
    let names = |panel: &Panel| {
        panel
            .state()
            .parameter_store
            .presets()
            .iter()
            .map(|path| shaderlive::internals::files::disk::stem(path))
            .collect::<Vec<_>>()
    };
    let is_marked = |panel: &Panel, name| panel.get_by_label(name).accesskit_node().description().is_some();
    click(&mut panel, Role::Button, "fast");
    assert_eq!(panel.get_by_role_and_label(Role::Slider, "speed").accesskit_node().numeric_value(), Some(3.0));
    assert!(!is_marked(&panel, "fast"));
    click(&mut panel, Role::CheckBox, "on");
    assert!(is_marked(&panel, "fast"));
    click(&mut panel, Role::Button, "Save as");
    enter(&mut panel, "../x");
    panel.get_by_label("a name cannot hold `/`");
    enter(&mut panel, "mine");
    assert!(panel.state().folder.read("presets/a/mine.json").contains("\"on\": true") && !is_marked(&panel, "mine"));
    click(&mut panel, Role::Button, "Rename");
    enter(&mut panel, "yours");
    click(&mut panel, Role::Button, "Delete");
    assert_eq!(names(&panel), ["fast"]);
    click(&mut panel, Role::Button, "Undo");
    assert_eq!(names(&panel), ["fast", "yours"]);
    click(&mut panel, Role::Button, "Write values into the source as defaults");
    assert!(panel.state().folder.read("a.wgsl").contains("@range(0, 4) @default(3)"));
}

#[test]
fn the_overlay_quotes_each_line_once_and_in_order() {
    let mut panel = panel();
    let file = shaderlive::internals::diagnostic::File::new("a.wgsl", "first\nsecond line\nthird");
    let problem = file.place(13..17).error("wrong").see(file.place(6..12), "beside").see(file.place(0..5), "above");
    panel.state_mut().problems = vec![problem];
    panel.run();
    let tops =
        ["| first", "^ above", "| second line", "^ beside"].map(|text| panel.get_by_label_contains(text).rect().top());
    assert!(tops.is_sorted(), "{tops:?}");
}

#[test]
fn the_overlay_shows_the_line_and_a_click_opens_it() {
    let mut panel = panel();
    panel.state_mut().problems = report(&plain("uv, oops")).problems;
    panel.run();
    panel.get_by_label_contains("return vec4f(uv, oops, 1.0);");
    panel.get_by_label_contains("^^^^ unknown identifier");
    panel.get_by_label("a.wgsl:2:22").click();
    panel.run();
    assert_eq!(panel.state().others, [Command::OpenInEditor(panel.state().problems[0].place().clone())]);
    press(&mut panel, Modifiers::NONE, Key::Escape);
    assert!(panel.query_by_label("a.wgsl:2:22").is_none());
    panel.get_by_label("1 error").click();
    panel.run();
    panel.get_by_label("a.wgsl:2:22");
}

#[test]
fn the_transport_the_status_line_and_the_keys_work() {
    let mut panel = panel();
    panel.get_by_label("last reload 4.2 ms, numbers patched");
    for label in ["12.0 ms to draw", "50 fps", "preview at 1/4"] {
        panel.get_by_label(label);
    }
    click(&mut panel, Role::Button, "Pause");
    drag_control(&mut panel, "Scrub", vec2(2000.0, 0.0));
    [Key::ArrowLeft, Key::CloseBracket, Key::S, Key::F, Key::PageDown]
        .into_iter()
        .for_each(|key| press(&mut panel, Modifiers::NONE, key));
    let clock = &panel.state().clock;
    assert_eq!((clock.is_paused(), clock.time(), clock.speed()), (true, 29.0, 2.0));
    assert_eq!(
        panel.state().others,
        [Command::Export(ExportCommand::Screenshot), Command::ToggleFullscreen, Command::OpenNeighbour(1)]
    );
    press(&mut panel, Modifiers::NONE, Key::H);
    press(&mut panel, Modifiers::NONE, Key::F1);
    assert!(panel.query_by_label("Search").is_none() && panel.query_by_label("Hide or show the panel").is_some());
}

#[test]
fn the_status_line_sets_the_render_scale_and_turns_soft_frames_off() {
    let mut panel = panel();
    click(&mut panel, Role::Link, "Picture settings");
    click(&mut panel, Role::Button, "50%");
    click(&mut panel, Role::CheckBox, "Soft frames and previews");
    let Host { interface, parameter_store, .. } = panel.state();
    let size = interface.layout(parameter_store, [641, 360]).drawn_size();
    assert_eq!((size, interface.picture_settings.soft_frames), ([321, 180], false));
}

#[test]
fn the_bars_controls_never_overlap_however_narrow_the_window() {
    let mut panel = panel();
    for recording in [None, Some(std::time::Duration::from_secs(700))] {
        panel.state_mut().exports.recording = recording;
        panel.state_mut().controllers.has_track = true;
        for width in (540..1000).step_by(10) {
            panel.set_size(vec2(width as f32, 600.0));
            panel.run();
            let keys = panel.get_by_role_and_label(Role::Button, "Keys").rect();
            let controls = [Role::Button, Role::SpinButton, Role::Slider].map(|role| panel.query_all_by_role(role));
            let mut row: Vec<_> = controls.into_iter().flatten().map(|control| control.rect()).collect();
            row.retain(|rect| rect.y_range().contains(keys.center().y) && rect.left() <= keys.left());
            row.sort_by(|a, b| a.left().total_cmp(&b.left()));
            assert!(row.len() > 2 && row.windows(2).all(|pair| pair[0].right() <= pair[1].left()), "{width}: {row:?}");
        }
    }
}

#[test]
fn effects_are_picked_or_dropped_and_so_are_presets() {
    let mut panel = panel();
    click(&mut panel, Role::ComboBox, "Effect");
    click(&mut panel, Role::Button, "more/b");
    for path in ["c.wgsl".into(), panel.state().folder.write("far.JSON", r#"{"count": 5}"#)] {
        drop_file(&mut panel, path);
    }
    assert_eq!(
        panel.state().others,
        [Command::ListEffects, Command::Open("fx/more/b.wgsl".into()), Command::Open("c.wgsl".into())]
    );
    assert_eq!(shown(&panel, "count"), [5.0]);
}

#[test]
fn a_slot_takes_a_file_from_its_list_or_by_a_drop() {
    let textures =
        "@group(0) @binding(0) var first: texture_2d<f32>; @group(0) @binding(1) var second: texture_2d<f32>;";
    let mut panel = panel_for(&(textures.to_owned() + &plain("uv, 0")));
    let held = |panel: &Panel, slot| panel.state().parameter_store.values().swapped(slot).map(|origin| origin.label());
    let photo = panel.state().folder.write("art/photo.png", "");
    click(&mut panel, Role::ComboBox, "first");
    click(&mut panel, Role::Button, "art/photo.png");
    drop_file(&mut panel, photo.with_file_name("clip.MP4"));
    click(&mut panel, Role::Button, "second");
    assert_eq!([held(&panel, "first"), held(&panel, "second")], [Some("photo.png".into()), Some("clip.MP4".into())]);
    click(&mut panel, Role::Button, "Reset first");
    assert_eq!(held(&panel, "first"), None);

    click(&mut panel, Role::ComboBox, "first");
    panel.event(egui::Event::Text("checker".into()));
    panel.run();
    press(&mut panel, Modifiers::NONE, Key::Enter);
    assert_eq!(held(&panel, "first"), Some("checker".into()));
    click(&mut panel, Role::ComboBox, "first");
    [Key::Escape, Key::H].into_iter().for_each(|key| press(&mut panel, Modifiers::NONE, key));
    assert!(panel.state().interface.panel_hidden);
}

#[test]
fn dragging_the_picture_orbits_the_camera_and_can_be_written_back() {
    let mut panel = panel_for(&format!("//! @camera(fov = 30)\n{}", shader("view: mat4x4f,", "params.view[0].xyz")));
    drag(&mut panel, egui::pos2(300.0, 300.0), vec2(-200.0, 0.0));
    let position = shown(&panel, "camera.position");
    assert!(
        position[0] > 1.0 && position[1] == 0.0 && (position[0].hypot(position[2]) - 4.0).abs() < 0.01,
        "{position:?}"
    );
    click(&mut panel, Role::Button, "Write the camera into the source");
    assert_eq!(
        crate::support::load(&panel.state().folder.path("a.wgsl")).parameters["camera.position"].default,
        position
    );
}

#[test]
fn an_effect_that_reads_the_keyboard_gets_the_plain_keys() {
    let mut panel = panel_for(&format!(
        "@group(0) @binding(0) var keyboard: texture_2d<f32>;\n{}",
        plain("textureLoad(keyboard, vec2(0), 0).rgb")
    ));
    press(&mut panel, Modifiers::NONE, Key::S);
    press(&mut panel, Modifiers::ALT, Key::S);
    assert_eq!(
        panel.state().others,
        [
            Command::Key { code: 83, is_down: true },
            Command::Key { code: 83, is_down: false },
            Command::Export(ExportCommand::Screenshot),
            Command::Key { code: 83, is_down: false }
        ]
    );
}

#[test]
fn a_long_name_gets_a_line_of_its_own_and_perform_comes_last() {
    let long = "edge_distortion_strength";
    let panel = panel_for(&shader(&format!("a: f32,\n{long}: f32,"), "uv, 0"));
    let label = |name| panel.get_by_role_and_label(Role::Label, name).rect();
    let field = |name| panel.get_by_role_and_label(Role::SpinButton, name).rect();
    assert!(label("a").right() < field("a").left() && label("a").y_range().intersects(field("a").y_range()));
    assert!(label(long).width() > 140.0 && label(long).bottom() <= field(long).top());
    assert!(panel.get_by_label("Perform").rect().top() > field(long).bottom());
}
