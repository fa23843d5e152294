//! These tests drive `panel::show` by label, inside a host's own egui, and run the eframe example.

use std::path::Path;
use std::time::Duration;

use egui::{Key, Modifiers, Role, Theme};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use shaderlive::{LiveEffect, wgpu};
use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, MOTION_NOTIFY_EVENT};

use crate::harness::{Running, Screen};
use crate::support::{Folder, eventually, gpu, shader};

const MEMBERS: &str = "speed: f32, // @range(0, 4) @default(1)\n// @section(\"More\")\non: u32, // @toggle";
const EVERY_WIDGET: &str = "speed: vec2f, // @range(0, 4)\ntint: vec4f, // @color\nglow: vec3f, // @color(hdr)
mode: u32, // @choice(soft, hard)\nturn: f32, // @angle\nspot: vec2f, // @pad\nsun: vec3f, // @direction\ngrid: mat2x2f,";

struct Host {
    effects: Vec<LiveEffect>,
    changed_frames: usize,
}

fn ready(mut effect: LiveEffect) -> LiveEffect {
    effect.wait_until_ready(Duration::from_secs(120)).unwrap();
    effect
}

fn open(folder: &Folder, text: &str) -> LiveEffect {
    let gpu = gpu();
    ready(LiveEffect::open(&gpu.device, &gpu.queue, folder.write("a.wgsl", text)).unwrap())
}

fn host(effects: Vec<LiveEffect>, width: f32) -> Harness<'static, Host> {
    let frame = |ui: &mut egui::Ui, host: &mut Host| {
        for effect in &mut host.effects {
            if shaderlive::panel::show(ui, effect).changed() {
                host.changed_frames += 1;
            }
        }
    };
    // Messages name the test's folder, which has letters that egui's own fonts lack.
    let builder = Harness::builder().with_size([width, 1400.0]).with_max_steps(20).allow_missing_glyphs();
    builder.build_ui_state(frame, Host { effects, changed_frames: 0 })
}

fn click(host: &mut Harness<Host>, role: Role, label: &str) {
    host.get_by_role_and_label(role, label).click();
    host.run();
}

fn enter(host: &mut Harness<Host>, text: &str) {
    host.key_press_modifiers(Modifiers::COMMAND, Key::A);
    host.event(egui::Event::Text(text.into()));
    host.run();
    host.key_press(Key::Enter);
    host.run();
}

fn number(host: &Harness<Host>, effect: usize, name: &str) -> f64 {
    crate::support::value(host.state().effects[effect].parameter_store(), name)[0]
}

#[test]
fn each_drag_is_one_undo_step_and_the_host_hears_of_it() {
    let folder = Folder::new();
    let mut host = host(vec![open(&folder, &shader(MEMBERS, "uv, params.speed"))], 360.0);
    assert_eq!(host.state().changed_frames, 0);
    for distance in [-300.0, 300.0] {
        let start = host.get_by_role_and_label(Role::Slider, "speed").rect().center();
        host.hover_at(start);
        host.drag_at(start);
        for share in [0.05, 0.1, 1.0] {
            host.hover_at(start + egui::vec2(share * distance, 0.0));
        }
        host.drop_at(start + egui::vec2(distance, 0.0));
        host.run();
    }
    assert!(host.state().changed_frames > 0);
    assert_eq!(number(&host, 0, "speed"), 4.0);
    for (button, expected) in [("Undo", 0.0), ("Undo", 1.0), ("Redo", 0.0)] {
        click(&mut host, Role::Button, button);
        assert_eq!(number(&host, 0, "speed"), expected);
    }
}

#[test]
fn two_effects_with_the_same_names_share_no_state() {
    let folder = Folder::new();
    let text = shader(MEMBERS, "uv, params.speed");
    let mut host = host(vec![open(&folder, &text), open(&folder, &text)], 360.0);
    host.get_all_by_role_and_label(Role::CheckBox, "on").nth(1).unwrap().click();
    host.run();
    assert_eq!([number(&host, 0, "on"), number(&host, 1, "on")], [0.0, 1.0]);
    host.get_all_by_role_and_label(Role::Button, "More").next().unwrap().click();
    host.run();
    assert_eq!(host.get_all_by_role_and_label(Role::CheckBox, "on").count(), 1);
    host.get_all_by_role_and_label(Role::TextInput, "Search").nth(1).unwrap().click();
    host.run();
    enter(&mut host, "more");
    assert_eq!(host.get_all_by_role_and_label(Role::Slider, "speed").count(), 1);
}

#[test]
fn presets_load_and_save_and_the_panel_says_how_it_went() {
    let folder = Folder::new();
    folder.write("presets/a/fast.json", r#"{"speed": 3}"#);
    folder.write("presets/a/torn.json", "{");
    let mut host = host(vec![open(&folder, &shader(MEMBERS, "uv, params.speed"))], 360.0);
    click(&mut host, Role::Button, "fast");
    click(&mut host, Role::CheckBox, "on");
    assert_eq!(number(&host, 0, "speed"), 3.0);
    assert_eq!(host.get_by_label("fast").accesskit_node().description().as_deref(), Some("modified"));
    click(&mut host, Role::Button, "Save as");
    enter(&mut host, "mine");
    host.get_by_label("Saved the preset “mine”");
    assert!(folder.read("presets/a/mine.json").contains("\"on\": true"));
    click(&mut host, Role::Button, "torn");
    host.get_by_label_contains("torn.json");
}

#[test]
fn a_broken_save_is_quoted_while_the_controls_keep_working() {
    let folder = Folder::new();
    let mut host = host(vec![open(&folder, &shader(MEMBERS, "uv, params.speed"))], 480.0);
    click(&mut host, Role::SpinButton, "speed value");
    folder.write("a.wgsl", shader(MEMBERS, "uv, oops"));
    eventually("the error", || {
        host.step();
        host.query_by_label_contains("^^^^ unknown identifier").is_some()
    });
    host.get_by_label("The last good version is still running.");
    // The field has kept its focus, although the error has pushed it down.
    enter(&mut host, "2.5");
    assert_eq!(number(&host, 0, "speed"), 2.5);
    folder.write("a.wgsl", shader(&format!("{MEMBERS}\nadded: f32,"), "uv, params.added"));
    eventually("the new parameter", || {
        host.step();
        host.query_by_role_and_label(Role::SpinButton, "added").is_some()
            && host.query_by_label_contains("oops").is_none()
    });
}

#[test]
fn no_control_sticks_out_or_overlaps_at_any_width_or_font_size() {
    let folder = Folder::new();
    folder.write("presets/a/a preset whose name is rather long.json", "{}");
    let mut host = host(vec![open(&folder, &shader(EVERY_WIDGET, "uv, 0"))], 360.0);
    for (theme, scale) in [(Theme::Dark, 1.0), (Theme::Light, 1.6)] {
        host.ctx.set_theme(theme);
        host.ctx.style_mut_of(theme, |style| style.text_styles.values_mut().for_each(|font| font.size *= scale));
        let style = host.ctx.global_style();
        for width in (190..700).step_by(30).map(|width| width as f32 * scale) {
            host.set_size(egui::vec2(width, 1400.0));
            host.run();
            let roles =
                [Role::Button, Role::Slider, Role::SpinButton, Role::TextInput, Role::ComboBox, Role::ColorWell];
            let controls: Vec<_> = roles.into_iter().flat_map(|role| host.query_all_by_role(role)).collect();
            assert!(controls.len() > 30);
            for (index, control) in controls.iter().enumerate() {
                let rect = control.rect().shrink(0.6);
                assert!(rect.left() >= 0.0 && rect.right() <= width, "at {width}: {control:?}");
                let overlapping = controls[..index].iter().find(|other| other.rect().intersects(rect));
                assert!(overlapping.is_none(), "at {width}: {control:?} and {overlapping:?}");
            }
        }
        assert!(host.ctx.global_style() == style, "the panel changed the host's style");
    }
}

#[test]
fn what_the_program_supplies_or_embeds_has_no_controls() {
    let gpu = gpu();
    let text = format!("@group(0) @binding(1) var mask: texture_2d<f32>;\n{}", shader(MEMBERS, "uv, params.speed"));
    let mut effect = LiveEffect::embed(&gpu.device, &gpu.queue, &[("a.wgsl", &text)]).unwrap();
    effect.add_preset("fast", r#"{"speed": 3}"#).unwrap();
    let mut host = host(vec![ready(effect)], 360.0);
    click(&mut host, Role::Button, "fast");
    assert_eq!(number(&host, 0, "speed"), 3.0);
    assert!(host.query_by_label("Save as").is_none() && host.query_by_label_contains("Write values").is_none());

    host.get_by_role_and_label(Role::ComboBox, "mask");
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    host.state_mut().effects[0].set_texture("mask", &texture.create_view(&Default::default())).unwrap();
    host.run();
    host.get_by_label("set by the program");
    assert!(host.query_by_role_and_label(Role::ComboBox, "mask").is_none());
}

#[test]
fn the_eframe_example_follows_saves_and_its_panel_moves_the_picture() {
    let program = Path::new(env!("CARGO_BIN_EXE_shaderlive")).with_file_name("examples").join("eframe_app");
    assert!(program.exists(), "`cargo test` builds the examples, and `cargo test --test it` does not");
    let folder = Folder::new();
    let screen = Screen::start().unwrap();
    let text = |color| shader("blue: f32, // @range(0, 1) @default(0)", color);
    let path = folder.write("a.wgsl", text("1, 0, params.blue"));
    let mut command = screen.command(program, &folder.path(""));
    let _example = Running(command.arg(&path).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap());
    let picture = || screen.pixel([300, 300]).unwrap();
    eventually("the picture", || picture() == [255, 0, 0]);

    let slider = [950, 133];
    screen.send(MOTION_NOTIFY_EVENT, 0, slider).unwrap();
    screen.send(BUTTON_PRESS_EVENT, 1, slider).unwrap();
    eventually("the press on the slider", || picture()[2] > 0);
    screen.send(MOTION_NOTIFY_EVENT, 0, [1090, slider[1]]).unwrap();
    eventually("the slider's end", || picture() == [255, 0, 255]);
    screen.send(BUTTON_RELEASE_EVENT, 1, slider).unwrap();

    // The error's frame is the only red in the panel.
    let is_red = |[red, green, _]: [u8; 3]| red > green.saturating_add(60);
    let shows_error = || (780..800).any(|x| is_red(screen.pixel([x, 70]).unwrap()));
    assert!(!shows_error());
    folder.write("a.wgsl", text("oops"));
    eventually("the error", shows_error);
    assert_eq!(picture(), [255, 0, 255]);
    folder.write("a.wgsl", text("0, 1, params.blue"));
    eventually("the mended picture", || picture() == [0, 255, 255] && !shows_error());
}
