//! Exports follow keys and loops.

use serde_json::json;

use super::{list, preset, ramp};
use crate::commands::run;
use crate::export::render;
use crate::media::{ffmpeg, samples};
use crate::support::{Folder, image_file, plain, read_png, shader};

/// Returns the colour of each frame that is written, by its number.
fn colors(folder: &Folder, arguments: &str) -> Vec<(u32, [u8; 3])> {
    let _ = std::fs::remove_dir_all(folder.path("out"));
    render(folder, &format!("a.wgsl -o out/%d.png --size 2x2 --fps 2 {arguments}"));
    let frames = (0..100).map(|number| (number, folder.path(&format!("out/{number}.png"))));
    frames.filter(|(_, path)| path.exists()).map(|(number, path)| (number, read_png(&path).pixel(0, 0))).collect()
}

fn channel(frames: &[(u32, [u8; 3])], channel: usize) -> Vec<u8> {
    frames.iter().map(|(_, color)| color[channel]).collect()
}

/// Shows a hundred times the time, the speed, and the sum of the speed.
fn speedometer(folder: &Folder, head: &str) {
    let members = "time: f32,\nspeed: f32, // @default(8)\nphase: f32, // @integrate(speed)";
    let color = "vec3f(params.time * 100, params.speed, params.phase) / 255";
    folder.write("a.wgsl", format!("{head}\n{}", shader(members, color)));
    folder.write("presets/a/rise.json", preset(json!({ "speed": ramp(json!(0), json!(96), "in") })));
}

#[test]
fn time_keys_and_sums_wrap_and_the_loop_is_the_default_length() {
    let folder = Folder::new();
    speedometer(&folder, "//! @loop(2)");
    // The speed is 24 t², and so its sum is 8 t³.
    let lap = [[0, 0, 0], [50, 6, 1], [100, 24, 8], [150, 54, 27]];
    assert_eq!(colors(&folder, "--preset rise"), (0..).zip(lap).collect::<Vec<_>>());
    assert_eq!(colors(&folder, "--preset rise --frames 7..10"), [(7, lap[3]), (8, lap[0]), (9, lap[1])]);
    assert_eq!(colors(&folder, "--preset rise --set loop.start=1"), [(2, lap[2]), (3, lap[3])]);
    let held = colors(&folder, "--preset rise --set speed=10 --set loop.end=1 --duration 2");
    assert_eq!([channel(&held, 1), channel(&held, 2)], [[10; 4], [0, 5, 0, 5]]);
    render(&folder, "a.wgsl --preset rise --set loop.start=1 --sheet 2x1 --size 2x2 -o sheet.png");
    assert_eq!([0, 2].map(|x| read_png(&folder.path("sheet.png")).pixel(x, 0)), lap[2..]);
    // Without the loop, the last speed holds.
    assert_eq!(colors(&folder, "--preset rise --set loop.end=0 --frames 5..6"), [(5, [250, 96, 112])]);
}

#[test]
fn a_blend_mixes_both_presets_at_each_time_in_any_range_of_frames() {
    let folder = Folder::new();
    speedometer(&folder, "");
    folder.write("presets/a/fall.json", preset(json!({ "speed": ramp(json!(96), json!(0), "linear") })));
    let blend = "--preset rise --to-preset fall --duration 2.5";
    let all = colors(&folder, blend);
    // The speed is 48 t - 12 t³, and so its sum is 24 t² - 3 t⁴.
    for ((_, color), time) in all.iter().zip([0.0, 0.5, 1.0, 1.5, 2.0_f64]) {
        let expected = [100.0 * time, 48.0 * time - 12.0 * time.powi(3), 24.0 * time * time - 3.0 * time.powi(4)];
        crate::support::assert_near(*color, expected, 0.6);
    }
    assert_eq!(colors(&folder, &format!("{blend} --frames 3..5")), all[3..]);
}

#[test]
fn overrides_those_that_follow_them_files_and_buffer_lengths_step() {
    let folder = Folder::new();
    let declarations = "override level = 1.0;\noverride twice = 2 * level;
@group(0) @binding(1) var photo: texture_2d<f32>; // @image(black)
@group(0) @binding(2) var<storage> cells: array<f32>; // @count(length)\n";
    let color = "twice / 255, textureLoad(photo, vec2(0), 0).r, f32(arrayLength(&cells)) / 255";
    folder.write("a.wgsl", format!("{declarations}{}", shader("length: u32,", color)));
    image_file(&folder, "dim.png", [1, 1], |_, _| [51; 3]);
    let keys = json!({
        "level": list(&[(0.0, json!(5), "linear"), (1.0, json!(20), "linear"), (2.0, json!(1), "linear")]),
        "photo": list(&[(0.0, json!(null), "linear"), (0.5, json!("dim.png"), "linear"), (1.5, json!("white"), "in")]),
        "length": ramp(json!(4), json!(8), "linear"),
    });
    folder.write("presets/a/steps.json", preset(keys));
    let all = colors(&folder, "--preset steps --duration 2.5");
    assert_eq!(
        [0, 1, 2].map(|index| channel(&all, index)),
        [[10, 10, 40, 40, 2], [0, 51, 51, 255, 255], [4, 4, 4, 4, 8]]
    );
    assert_eq!(colors(&folder, "--preset steps --frames 2..4"), all[2..4]);

    let (_, picked, _) = run(&folder, "render a.wgsl --preset steps --time 1 --size 2x2 --pick 0,0");
    let red = serde_json::from_str::<serde_json::Value>(&picked).unwrap()["color"][0].as_f64().unwrap();
    assert_eq!((red * 255.0).round(), 40.0);
    let (status, _, said) = run(&folder, "render a.wgsl --preset steps -o dim.png");
    assert!(status == 1 && said.contains("dim.png"), "a keyed file is an input: {said}");
}

#[test]
fn frames_and_buffers_run_on_and_a_range_equals_the_full_run() {
    let folder = Folder::new();
    let text = "//! @loop(1)
struct Params { time: f32, frame: f32, amount: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var kept: texture_2d<f32>; // @buffer(format = rgba32float)
// @target(kept) SCHEDULE
@fragment fn keep() -> @location(0) vec4f { return vec4f(KEPT); }\n";
    let text = format!("{text}{}", plain("vec3f(textureLoad(kept, vec2(0), 0).r, params.frame, 0) / 255"));
    let keys = list(&[(0.0, json!(1), "step"), (0.5, json!(10), "step")]);
    folder.write("presets/a/x.json", preset(json!({ "amount": keys })));
    for (schedule, kept, options, expected) in [
        ("", "textureLoad(kept, vec2(0), 0).r + params.amount", "", [1, 11, 12, 22]),
        ("@once", "params.amount + params.time * 100", "--set loop.end=0", [1, 60, 60, 60]),
    ] {
        folder.write("a.wgsl", text.replace("SCHEDULE", schedule).replace("KEPT", kept));
        let all = colors(&folder, &format!("--preset x --duration 2 {options}"));
        assert_eq!([channel(&all, 0), channel(&all, 1)], [expected, [0, 1, 2, 3]]);
        assert_eq!(colors(&folder, &format!("--preset x --frames 3..4 {options}")), all[3..]);
    }
}

#[test]
fn the_sound_wraps_in_the_middle_of_a_frame() {
    let folder = Folder::new();
    folder.write("a.wgsl", format!("//! @loop(0.25)\n{}", plain("uv, 0")));
    ffmpeg(&folder, "-f lavfi -i aevalsrc=t/2:d=1:s=48000 rise.wav");
    render(&folder, "a.wgsl --audio rise.wav -o a.mov --size 16x16 --fps 10 --duration 0.6");
    let heard = samples(&folder, "a.mov");
    assert_eq!(heard.len(), 28_800);
    assert!(heard[11_999] > heard[0] && heard[..16_800] == heard[12_000..]);
}

#[test]
fn a_video_backdrop_wraps_but_gives_the_length() {
    let folder = Folder::new();
    let pass = plain("textureLoad(scene_color, vec2(0), 0).rgb");
    folder.write("a.wgsl", format!("//! @loop(1)\n@group(0) @binding(0) var scene_color: texture_2d<f32>;\n{pass}"));
    ffmpeg(&folder, "-f lavfi -i color=s=16x16:r=2:d=2.5,format=gbrp,geq=r=N*50:g=0:b=0 -c:v ffv1 clip.mkv");
    assert_eq!(channel(&colors(&folder, "--over clip.mkv"), 0), [0, 50, 0, 50, 0]);
}
