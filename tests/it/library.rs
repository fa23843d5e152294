//! These tests use the public library as a game does, and check the pixels that it draws.

mod game;
mod host;
mod keys;

use std::sync::mpsc;
use std::time::Duration;

use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec3};
use host::Host;
use shaderlive::{Error, LiveEffect, Value};
use wgpu::TextureFormat::*;
use wgpu::TextureUsages;

use crate::support::{Folder, PATIENCE, assert_near, eventually, plain, shader, shaders};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Returns an effect that shows one texel of the texture `name`, times `scale`.
fn showing(name: &str, scale: &str) -> String {
    let color = format!("textureLoad({name}, vec2(2), 0).rgb * {scale}");
    format!("@group(0) @binding(1) var {name}: texture_2d<f32>;\n{}", plain(&color))
}

fn messages(effect: &LiveEffect) -> Vec<String> {
    effect.problems().iter().map(|problem| problem.message().to_owned()).collect()
}

#[test]
fn an_effect_follows_its_file_its_include_and_its_preset_and_survives_a_mistake() {
    let host = Host::new();
    let folder = Folder::new();
    let text =
        |green: &str| format!("#include \"red.wgsl\"\n{}", shader("blue: f32,", &format!("RED, {green}, params.blue")));
    folder.write("red.wgsl", "const RED = 1.0;");
    folder.write("presets/a/Dim.json", r#"{"blue": 0.2}"#);
    let mut effect = LiveEffect::open(&host.device, &host.queue, folder.write("a.wgsl", text("0"))).unwrap();
    effect.load_preset("dim").unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [255, 0, 51]);

    folder.write("red.wgsl", "const RED = 0.4;");
    host.comes_to_show(&mut effect, [102, 0, 51]);
    folder.write("presets/a/Dim.json", r#"{"blue": 0.6}"#);
    host.comes_to_show(&mut effect, [102, 0, 153]);

    folder.write("a.wgsl", text("oops"));
    eventually("the error", || host.draw(&mut effect, 0.0) == [102, 0, 153] && !effect.problems().is_empty());
    let problem = &effect.problems()[0];
    assert!(problem.is_error() && problem.message().contains("oops"));
    assert_eq!((problem.path(), problem.line(), problem.column()), (&*folder.path("a.wgsl"), 7, 23));

    let (sender, changes) = mpsc::channel();
    effect.on_change(move || _ = sender.send(()));
    folder.write("a.wgsl", text("1"));
    changes.recv_timeout(PATIENCE).unwrap();
    host.comes_to_show(&mut effect, [102, 255, 153]);
    assert_eq!(effect.problems(), []);
    effect.close();
}

#[test]
fn an_embedded_effect_takes_its_includes_and_presets_from_text_alone() {
    let host = Host::new();
    let folder = Folder::new();
    let on_disk = folder.write("a.wgsl", plain("1, 1, 1"));
    let text = format!(
        "\u{feff}#include \"lib/b.wgsl\"\r\n#include \"c.wgsl\"\r\n{}",
        shader("level: f32,", "B, C, params.level")
    );
    let [b, c] = ["lib/b.wgsl", "c.wgsl"].map(|name| folder.path(name).display().to_string());
    let files =
        [(on_disk.to_str().unwrap(), &*text), (&b, "#include \"../c.wgsl\"\nconst B = 0.2;"), (&c, "const C = 0.4;")];
    let mut effect = LiveEffect::embed(&host.device, &host.queue, &files).unwrap();
    effect.add_preset("low", r#"{"level": 0}"#).unwrap();
    effect.add_preset("high", r#"{"level": 0.8}"#).unwrap();
    assert!(matches!(effect.add_preset("bad", "{"), Err(Error::InvalidPreset(_))));
    assert!(matches!(effect.load_preset("bad"), Err(Error::UnknownPreset(_))));
    assert_eq!(effect.presets(), ["low", "high"]);
    effect.blend_presets("low", "high", 0.25).unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [51, 102, 51]);
    effect.blend_presets("low", "high", 0.75).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [51, 102, 153]);
    effect.fade_to_preset("low", Duration::from_millis(30)).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [51, 102, 153]);
    host.comes_to_show(&mut effect, [51, 102, 0]);

    folder.write("c.wgsl", "const C = 0.4;");
    let mut lacking = LiveEffect::embed(&host.device, &host.queue, &files[..2]).unwrap();
    let error = lacking.wait_until_ready(PATIENCE).unwrap_err();
    assert!(error.to_string().contains("not among the embedded files"), "{error}");
}

#[test]
fn parameters_are_set_before_and_after_the_first_build_and_misfits_are_named() {
    let host = Host::new();
    let members = "level: f32, // How red. @range(0, 2) @default(0.5)\nmode: u32, // @choice(off, on)\ntint: vec3f,";
    let text = shader(members, "params.level, f32(params.mode), params.tint.b * gain") + "override gain = 0.0;";
    let mut effect = LiveEffect::embed(&host.device, &host.queue, &[("a.wgsl", &text)]).unwrap();
    effect.set("level", 0.4_f32).unwrap();
    effect.set("gain", 1).unwrap();
    effect.set("levle", 1).unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [102, 0, 255]);
    assert_eq!(messages(&effect), ["the effect has no parameter `levle`"]);

    effect.set("mode", "on").unwrap();
    effect.set("tint", [0.0, 0.0, 0.2]).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [102, 255, 51]);
    assert_eq!(effect.get("mode"), Some(Value::Text("on".into())));
    let level = effect.parameters().into_iter().find(|parameter| parameter.name == "level").unwrap();
    assert_eq!((level.value, level.default, level.range), (0.4.into(), 0.5.into(), Some([0.0, 2.0])));
    assert_eq!(level.description, "How red.");

    assert!(matches!(effect.set("nothing", 1), Err(Error::UnknownParameter(_))));
    assert!(matches!(effect.set("level", f64::NAN), Err(Error::InvalidValue(_))));
    assert_eq!(effect.set("mode", 7).unwrap_err().to_string(), "`mode` must be one of: off, on");
}

#[test]
fn every_usual_target_shows_the_same_colour() {
    let host = Host::new();
    let mut encoded = host.embed(&plain("0.2, 0.4, 0.8"));
    let mut linear = host.embed(&format!("//! @linear\n{}", plain("0.0331, 0.1329, 0.6038")));
    for effect in [&mut encoded, &mut linear] {
        for format in [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb, Rgba16Float, Rgba32Float] {
            assert_eq!(host.draw_into(effect, &host.texture(format), 0.0), [51, 102, 204], "{format:?}");
        }
        let as_srgb = wgpu::TextureViewDescriptor { format: Some(Rgba8UnormSrgb), ..Default::default() };
        assert_eq!(host.draw_into(effect, &host.target().texture().create_view(&as_srgb), 0.0), [51, 102, 204]);
    }
}

#[test]
fn a_hosts_colours_reach_scene_color_and_slots_in_the_effects_own_space() {
    let host = Host::new();
    let light = [0.0331, 0.1329, 0.6038];
    let inputs = [(Bgra8Unorm, [0.2, 0.4, 0.8]), (Rgba8UnormSrgb, light), (Rgba16Float, light), (Rgba32Float, light)];
    for name in ["scene_color", "decal"] {
        // Half the light is another colour than half the sRGB number.
        for (heading, expected) in [("", [25.5, 51.0, 102.0]), ("//! @linear\n", [35.0, 73.0, 149.0])] {
            let mut effect = host.embed(&format!("{heading}{}", showing(name, "0.5")));
            for (format, color) in inputs {
                effect.set_texture(name, &host.filled(format, color)).unwrap();
                assert_near(host.draw(&mut effect, 0.0), expected, 1.0);
            }
            assert_eq!(effect.problems(), []);
        }
    }
}

#[test]
fn scene_color_replaces_the_backdrop_and_may_be_the_target_and_shows_while_nothing_works() {
    let host = Host::new();
    let text = format!("//! @over(\"missing.png\")\n{}", showing("scene_color", "0.2"));
    let mut effect = LiveEffect::embed(&host.device, &host.queue, &[("a.wgsl", &text)]).unwrap();
    let scene = host.filled(Rgba8Unorm, [1.0, 0.0, 1.0]);
    effect.set_texture("scene_color", &scene).unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    assert_eq!(host.draw_into(&mut effect, &scene, 0.0), [51, 0, 51]);
    effect.remove_texture("scene_color");
    assert!(effect.wait_until_ready(PATIENCE).unwrap_err().to_string().contains("missing.png"));

    let mut broken = LiveEffect::embed(&host.device, &host.queue, &[("a.wgsl", "fn (")]).unwrap();
    broken.set_texture("scene_color", &scene).unwrap();
    assert!(matches!(broken.wait_until_ready(PATIENCE), Err(Error::Build(_))));
    assert_eq!(host.draw(&mut broken, 0.0), [51, 0, 51]);
}

#[test]
fn a_hosts_depth_gives_distances_and_hides_meshes_under_any_projection() {
    let host = Host::new();
    let mut distances = host.embed(&showing("scene_depth", "vec3f(1, 0, 0) / 25.5"));
    let mut cube = host.embed("#include <mesh>\n// @draw(cube)\n@fragment fn main(surface: Surface) -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }");
    cube.set_texture("scene_color", &host.filled(Rgba8Unorm, [1.0, 0.0, 0.0])).unwrap();
    let view = Mat4::from_translation(Vec3::new(0.0, 0.0, -12.0));
    let projections = [
        directx::perspective(0.1, 1.0, 0.1, 100.0),
        directx::perspective_infinite_reverse(0.1, 1.0, 0.5),
        directx::orthographic(-1.0, 1.0, -1.0, 1.0, -5.0, 50.0),
    ];
    for projection in projections {
        for (wall, seen) in [(8.0, RED), (20.0, GREEN)] {
            let depth = projection.project_point3(Vec3::new(0.0, 0.0, -wall)).z;
            for effect in [&mut distances, &mut cube] {
                effect.set_camera(view.to_cols_array_2d(), projection.to_cols_array_2d()).unwrap();
                effect.set_texture("scene_depth", &host.filled(Depth32Float, [depth.into(); 3])).unwrap();
            }
            assert_eq!(host.draw(&mut distances, 0.0), [(wall * 10.0) as u8, 0, 0], "{projection}");
            assert_eq!(host.draw(&mut cube, 0.0), seen, "{projection}");
        }
    }
}

#[test]
fn draws_before_one_submit_keep_their_own_values_and_nothing_is_submitted_early() {
    let host = Host::new();
    let text = shader("time: f32, level: f32, mouse: vec2f,", "params.time, params.level, params.mouse.x / 255");
    let mut effects = [host.embed(&text), host.embed(&text)];
    for _ in 0..2 {
        let mut encoder = host.encoder();
        let targets = [0, 1, 2, 3, 4, 5].map(|step: u8| {
            let target = host.target();
            let effect = &mut effects[usize::from(step % 2)];
            effect.set("level", 1.0 - f64::from(step) * 0.2).unwrap();
            effect.set_mouse([step.into(), 0.0], false);
            assert!(effect.draw(&mut encoder, &target, f64::from(step) * 0.2));
            target
        });
        assert_eq!(host.color(&targets[5]), [0; 3]);
        host.queue.submit([encoder.finish()]);
        for (step, target) in (0..).zip(&targets) {
            assert_eq!(host.color(target), [51 * step, 255 - 51 * step, step]);
        }
    }
}

#[test]
fn a_dropped_encoder_loses_neither_a_start_colour_nor_a_once_pass_nor_state() {
    let host = Host::new();
    let mut effect = host.embed(
        "@group(0) @binding(0) var once: texture_2d<f32>; // @buffer
        @group(0) @binding(1) var count: texture_2d<f32>; // @buffer(start = (100, 0, 0, 0))
        // @target(once) @once
        @fragment fn first() -> @location(0) vec4f { return vec4f(1); }
        // @target(count)
        @fragment fn step() -> @location(0) vec4f { return textureLoad(count, vec2(0), 0) + 1; }
        @fragment fn show() -> @location(0) vec4f {
            return vec4f(textureLoad(once, vec2(0), 0).r, textureLoad(count, vec2(0), 0).r / 255, 0, 1);
        }",
    );
    let larger = host.texture_for(Rgba8Unorm, 8, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    assert!(effect.draw(&mut host.encoder(), &host.target(), 0.0));
    assert_eq!(host.draw(&mut effect, 0.0), [255, 101, 0]);
    assert_eq!(host.draw(&mut effect, 1.0), [255, 102, 0]);
    assert_eq!(host.draw(&mut effect, 1.0), [255, 102, 0]);
    assert!(effect.draw(&mut host.encoder(), &larger, 2.0));
    assert_eq!(host.draw_into(&mut effect, &larger, 3.0), [255, 103, 0]);
    effect.restart();
    assert_eq!(host.draw(&mut effect, 3.0), [255, 101, 0]);
}

#[test]
fn an_endless_loop_is_an_error_and_the_last_good_version_plays_on_while_values_change() {
    let host = Host::new();
    let folder = Folder::new();
    let text = |step: &str, color: &str| {
        let function =
            format!("fn spin() -> f32 {{ var x = 0.0; while x < params.end {{ x += {step}; }} return sign(x); }}\n");
        function + &shader("end: f32, stride: f32, unused: f32,", color)
    };
    let path = folder.write("a.wgsl", text("params.stride", "spin(), 0, 0"));
    let mut effect = LiveEffect::open(&host.device, &host.queue, path).unwrap();
    host.comes_to_show(&mut effect, RED);

    folder.write("a.wgsl", text("params.stride * 0", "0, spin(), 1"));
    eventually("the error", || {
        host.draw(&mut effect, 0.0);
        messages(&effect).iter().any(|message| message.contains("this loop did not end"))
    });
    for frame in 0..6 {
        effect.set("unused", frame).unwrap();
        assert_eq!(host.draw(&mut effect, frame.into()), RED);
        assert_eq!(effect.problems()[0].line(), 1);
    }

    folder.write("a.wgsl", text("params.stride", "0, spin(), 0"));
    host.comes_to_show(&mut effect, GREEN);
    assert_eq!(effect.problems(), []);

    effect.set("stride", 0).unwrap();
    host.draw(&mut effect, 0.0);
    assert_eq!(host.draw(&mut effect, 0.0), GREEN);
    assert_eq!(effect.problems().len(), 1);
    effect.set("stride", 0.5).unwrap();
    eventually("the error go", || host.draw(&mut effect, 0.0) == GREEN && effect.problems().is_empty());
}

#[test]
fn what_the_device_refuses_is_a_problem_and_never_reaches_the_host() {
    let host = Host::new();
    let mut effect = host.embed(&showing("decal", "1"));
    effect.set_texture("decal", &host.filled(Rgba8Uint, [1.0; 3])).unwrap();
    let mut encoder = host.encoder();
    assert!(!effect.draw(&mut encoder, &host.target(), 0.0));
    host.queue.submit([encoder.finish()]);
    assert!(messages(&effect)[0].contains("cannot draw this frame"), "{:?}", effect.problems());
    effect.set_texture("decal", &host.filled(Rgba8Unorm, [0.0, 0.0, 1.0])).unwrap();
    host.comes_to_show(&mut effect, BLUE);

    let unreadable = host.texture_for(Rgba8Unorm, 4, TextureUsages::RENDER_ATTACHMENT);
    assert!(effect.set_texture("decal", &unreadable).unwrap_err().to_string().contains("TEXTURE_BINDING"));
    assert!(matches!(effect.set_texture("scene_depth", &host.target()), Err(Error::InvalidTexture(_))));
    assert!(matches!(effect.set_camera([[0.0; 4]; 4], [[0.0; 4]; 4]), Err(Error::InvalidCamera)));
    effect.set_texture("decla", &host.target()).unwrap();
    assert!(!effect.draw(&mut host.encoder(), &host.texture(Depth32Float), 0.0));
    let expected = [
        "the target of `draw` must hold colours, and not whole numbers or depths",
        "the effect has no texture `decla` to hand in",
    ];
    assert_eq!(messages(&effect), expected);
    let missing = LiveEffect::open(&host.device, &host.queue, "no such.wgsl").unwrap_err();
    assert!(matches!(&missing, Error::Io(_)) && missing.to_string().contains("no such.wgsl"));
}

#[test]
fn examples_with_meshes_shadows_and_compute_draw_on_a_default_device_and_another_thread() {
    let host = Host::new();
    for name in ["lighting", "particles", "water"] {
        let mut effect = LiveEffect::open(&host.device, &host.queue, shaders().join(name)).unwrap();
        let draw = || {
            effect.wait_until_ready(PATIENCE).unwrap();
            for time in [0.0, 0.1] {
                let mut encoder = host.encoder();
                assert!(effect.draw(&mut encoder, &host.target(), time), "{:?}", effect.problems());
                host.queue.submit([encoder.finish()]);
            }
            assert_ne!(host.draw(&mut effect, 0.2), [0; 3], "{name}");
            assert_eq!(effect.problems(), [], "{name}");
            effect.close();
        };
        std::thread::scope(|scope| scope.spawn(draw).join().unwrap());
    }
}

#[test]
fn a_canvas_is_letterboxed_in_the_target_and_gets_the_mouse_in_its_own_pixels() {
    let host = Host::new();
    let color = "params.resolution.x / 5, params.mouse.x / 2.5, uv.x";
    let mut effect =
        host.embed(&format!("//! @canvas(2, 1, pixelated)\n{}", shader("resolution: vec2f, mouse: vec2f,", color)));
    effect.set_mouse([3.0, 2.0], false);
    // Twice the canvas fills the middle two rows of the four.
    assert_eq!(host.draw(&mut effect, 0.0), [102, 153, 191]);
    let larger = host.texture_for(Rgba8Unorm, 16, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    assert_eq!(host.draw_into(&mut effect, &larger, 0.0), [0; 3]);
    effect.set("canvas.size", [0, 0]).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [204, 255, 159]);
}

#[test]
fn a_canvas_past_the_memory_limit_is_refused_and_the_last_good_version_plays_on() {
    let (host, folder) = (Host::new(), Folder::new());
    let clock = shader("time: f32,", "params.time, 0, 0");
    let mut effect = LiveEffect::open(&host.device, &host.queue, folder.write("a.wgsl", &clock)).unwrap();
    effect.wait_until_ready(PATIENCE).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), [0; 3]);
    folder.write("a.wgsl", format!("//! @canvas(16384, 16384) @samples(4)\n{clock}"));
    eventually("the refusal", || {
        host.draw(&mut effect, 0.0);
        effect.problems().iter().any(|problem| problem.message().contains("MiB of GPU memory"))
    });
    assert_eq!(host.draw(&mut effect, 1.0), RED);
    assert!(crate::commands::run(&folder, "check a.wgsl").1.contains("MiB of GPU memory"));
}

#[test]
fn a_host_sets_and_reads_a_gradient() {
    let host = Host::new();
    let mut effect =
        host.embed(&showing("ramp", "1").replace("<f32>;", "<f32>; // @gradient(#f00)").replace("vec2(2)", "vec2(0)"));
    assert_eq!(host.draw(&mut effect, 0.0), RED);
    effect.set("ramp", "(#0f0, 0.25), #00f").unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), GREEN);
    let blue = [0.0, 0.0, 1.0, 1.0, 1.0];
    assert_eq!(effect.get("ramp"), Some(Value::Gradient(vec![[0.0, 1.0, 0.0, 1.0, 0.25], blue])));
    effect.set("ramp", Value::Gradient(vec![blue])).unwrap();
    assert_eq!(host.draw(&mut effect, 0.0), BLUE);
    assert!(matches!(effect.set("ramp", Value::Curve(vec![[0.0, 1.0]])), Err(Error::InvalidValue(_))));
}
