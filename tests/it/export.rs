//! Exports through the real binary, decoded again by ffmpeg.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::commands::{command, run};
use crate::harness::Running;
use crate::media::{assert_close, beeps, ffmpeg, frames, onsets, samples, streams};
use crate::support::{Folder, eventually, largest_difference, plain, read_png, shader, shaders};

/// Orange on the left, and on the right a grey of ten times the frame's number.
fn counter() -> String {
    shader("frame: f32,", "select(vec3f(1, 0.4, 0.2), vec3f(params.frame * 10 / 255), uv.x > 0.5)")
}

/// Returns what it said.
#[track_caller]
pub fn render(folder: &Folder, arguments: &str) -> String {
    let (status, _, said) = run(folder, &format!("render {arguments}"));
    assert_eq!(status, 0, "{said}");
    said
}

fn names(folder: &Folder, inner: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path(inner)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_format_has_the_right_frames_size_and_colours() {
    let folder = Folder::new();
    folder.write("a.wgsl", counter());
    for (width, height) in [(64, 32), (67, 35)] {
        for (name, tolerance) in
            [("-a b;c.mp4", 3), ("a 100%d.webm", 3), ("雨.MOV", 1), ("http:a.gif", 0), ("s/a_%03d.png", 0)]
        {
            render(&folder, &format!("a.wgsl -o '{name}' --size {width}x{height} --duration 0.8 --fps 25"));
            let (video, frames) = (&streams(&folder, name)[0], frames(&folder, name));
            assert_eq!(json!([video["width"], video["height"], frames.len()]), json!([width, height, 20]), "{name}");
            for (number, frame) in (0..).zip(frames) {
                assert_close(frame[width * 16 + 8], [255, 102, 51, 255], tolerance);
                assert_close(frame[width * height - 1], [10 * number, 10 * number, 10 * number, 255], tolerance);
            }
            if tolerance > 0 {
                let tags = ["color_space", "color_primaries", "color_transfer", "color_range", "r_frame_rate"]
                    .map(|key| &video[key]);
                assert_eq!(tags, ["bt709", "bt709", "iec61966-2-1", "tv", "25/1"], "{name}");
            }
        }
    }
    assert_eq!(names(&folder, "").len(), 6, "{:?}", names(&folder, ""));
    // A GIF takes every second frame of 60, and its delays of whole hundredths add up.
    render(&folder, "a.wgsl -o b.gif --size 8x8 --duration 0.3");
    assert_eq!(
        (frames(&folder, "b.gif")[4][7][0], &streams(&folder, "b.gif")[0]["duration"]),
        (80, &json!("0.300000"))
    );
}

#[test]
fn deep_pictures_and_alpha_keep_their_values() {
    let folder = Folder::new();
    let text = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        if uv.x > 0.75 { discard; }\n return vec4f(0.5, 0.2501, 2.0, 0.6); }";
    folder.write("a.wgsl", text);
    folder.write("blended.wgsl", format!("// @blend(alpha)\n{}", text.replace("2.0", "1.0")));
    folder.write("linear.wgsl", format!("//! @linear\n{text}"));
    for name in ["a.png", "a.webm", "a.mov"] {
        for effect in ["a", "blended"] {
            render(&folder, &format!("{effect}.wgsl -o {name} --size 64x16 --frames 0..1 --alpha"));
            let frame = &frames(&folder, name)[0];
            assert_close(frame[3], [128, 64, 255, 153], if name == "a.png" { 0 } else { 3 });
            assert_eq!(frame[63][3], 0);
        }
    }
    render(&folder, "a.wgsl -o a.gif --size 8x8 --frames 0..2 --alpha");
    assert_eq!(
        frames(&folder, "a.gif").iter().map(|frame| [frame[0][3], frame[7][3]]).collect::<Vec<_>>(),
        [[255, 0]; 2]
    );

    let open = |arguments: &str, name: &str| {
        render(&folder, &format!("{arguments} -o {name} --size 7x3"));
        image::open(folder.path(name)).unwrap()
    };
    let deep = open("a.wgsl --depth 16", "b.png").into_rgb16();
    assert_eq!(
        [0, 1, 4, 6].map(|x| deep.get_pixel(x, 2).0),
        [[32768, 16384, 65535], [32768, 16384, 65535], [32768, 16384, 65535], [0; 3]]
    );
    assert!(open("a.wgsl --depth 16 --alpha", "b.png").into_rgba16().get_pixel(1, 1).0[3].abs_diff(39_321) < 32);
    let near = |found: [f32; 4], expected: [f32; 4]| {
        assert!(found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 2e-3), "{found:?}")
    };
    near(open("linear.wgsl", "a.exr").into_rgba32f().get_pixel(1, 1).0, [0.5, 0.25, 2.0, 1.0]);
    near(open("linear.wgsl --alpha", "a.exr").into_rgba32f().get_pixel(1, 1).0, [0.3, 0.15, 1.2, 0.6]);
    near(open("a.wgsl", "a.exr").into_rgba32f().get_pixel(1, 1).0, [0.21404, 0.05088, 4.9538, 1.0]);
}

#[test]
fn supersampling_averages_light_and_tiles_leave_no_seam() {
    let folder = Folder::new();
    folder.write("lines.wgsl", shader("resolution: vec2f,", "vec3f(floor(uv.x * params.resolution.x) % 2)"));
    render(&folder, "lines.wgsl -o a.png --size 5x3 --supersample 2");
    assert_eq!(read_png(&folder.path("a.png")).pixels, [[188; 3]; 15]);

    let flat = "@group(0) @binding(0) var<uniform> resolution: vec2f; @group(0) @binding(1) var<uniform> mouse: vec2f;
        @fragment fn main(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(uv.y, at.x / resolution.x, distance(at.xy, mouse) / resolution.y, 1); }";
    folder.write("flat.wgsl", flat);
    let mesh = "//! @camera(position = (1, 2, 3)) @light(sun, directional, direction = (-1, -2, -1), shadows)
        #include <lighting>\n#include <mesh>\n// @draw(torus) @draw(plane, position = (0, -1, 0), scale = 9)
        @fragment fn main(at: Surface) -> @location(0) vec4f { return vec4f(0.1 * at.position + 0.5 * incoming(light, at.position, at.normal), 1); }";
    folder.write("mesh.wgsl", mesh);
    for arguments in ["flat.wgsl --mouse 20,30 --supersample 3", "mesh.wgsl"] {
        render(&folder, &format!("{arguments} --size 101x75 -o whole.png"));
        render(&folder, &format!("{arguments} --size 101x75 -o tiled.png --tile 40"));
        let [whole, tiled] = ["whole.png", "tiled.png"].map(|name| read_png(&folder.path(name)));
        // A triangle's edge may snap to the other side of a pixel's centre.
        let differing =
            whole.pixels.iter().zip(&tiled.pixels).filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 1));
        assert!(differing.count() <= if arguments == "mesh.wgsl" { 8 } else { 0 }, "{arguments}");
    }
    // The comparison above would also hold if `--tile` did nothing.
    let said = run(&folder, &format!("render '{}/bloom.wgsl' --size 101x75 --tile 40 -o b.png", shaders().display())).2;
    assert!(said.contains("cannot be drawn in tiles"), "{said}");

    render(&folder, "flat.wgsl --size 40000x2 -o wide.png");
    let wide = read_png(&folder.path("wide.png"));
    assert!((0..40_000).all(|x| (f64::from(wide.pixel(x, 1)[1]) - f64::from(x) / 40_000.0 * 255.0).abs() < 0.7));

    let (status, _, said) =
        run(&folder, &format!("render '{}/bloom.wgsl' --size 40000x2 -o b.png", shaders().display()));
    assert!(
        status == 1 && said.contains("cannot be drawn in tiles: `") && said.contains("16384 pixels a side"),
        "{said}"
    );
}

/// 30 frames at 29.97, each as grey as eight times its number, with beeps at frames 6 and 21.
fn make_clip(folder: &Folder, name: &str, options: &str) {
    let picture = "-f lavfi -i color=size=64x36:rate=30000/1001,trim=end_frame=30,format=rgb24,geq=r=8*N:g=8*N:b=8*N";
    let sound = beeps(&[0.2, 0.7], 1.5);
    ffmpeg(folder, &format!("{picture} {sound} -c:v libx264 -crf 4 -g 12 -pix_fmt yuv420p {options} 'file:{name}'"));
}

#[test]
fn a_clip_gives_its_size_rate_length_and_sound_frame_for_frame() {
    let folder = Folder::new();
    folder.write("a.wgsl", plain("0, 0, 0").replace("@fragment", "// @blend(add)\n@fragment"));
    for (clip, out) in [("-in;.mp4", "out.mp4"), ("in.mkv", "out.webm"), ("in.ts", "out.mov")] {
        make_clip(&folder, clip, "");
        let said = render(&folder, &format!("a.wgsl '--over={clip}' -o {out}"));
        assert!(said.contains("64 x 36, 30 frames at 29.97 fps, with sound"), "{said}");
        assert_eq!(streams(&folder, out)[0]["r_frame_rate"], "30000/1001");
        let greys: Vec<u8> =
            frames(&folder, out).iter().map(|frame| ((f64::from(frame[99][1]) / 8.0).round()) as u8).collect();
        assert_eq!(greys, (0..30).collect::<Vec<_>>(), "{clip}");
        let (sound, source) = (samples(&folder, out), &streams(&folder, clip)[0]);
        let start: f64 = source["start_time"].as_str().unwrap().parse().unwrap();
        let expected: Vec<f64> = onsets(&samples(&folder, clip)).iter().map(|at| at - start).collect();
        let lag: f64 = streams(&folder, out)[0]["start_time"].as_str().unwrap().parse().unwrap();
        // Before version 6.1, ffmpeg puts the picture later by Opus's delay of 6.5 ms.
        let (found, slack) = (onsets(&sound), if out == "out.webm" { 0.008 } else { 0.002 });
        assert!(
            found.len() == 2 && (0..2).all(|at| (found[at] - lag - expected[at]).abs() < slack),
            "{out}: {found:?}, {expected:?}"
        );
        assert!(sound.len().abs_diff(48_048) < 1500, "{}", sound.len());
    }
    render(&folder, "a.wgsl --over in.mkv -o part.mov --frames 15..30");
    assert_eq!(samples(&folder, "part.mov").len(), 24_024);
    assert!((onsets(&samples(&folder, "part.mov"))[0] - (0.7 - 0.5005)).abs() < 0.003);
    render(&folder, "a.wgsl --over in.mkv -o quiet.mp4 --audio silence");
    assert_eq!(streams(&folder, "quiet.mp4").len(), 1);
}

#[test]
fn any_range_equals_those_frames_of_a_full_run() {
    let folder = Folder::new();
    let source = "-f lavfi -i testsrc2=size=64x36:rate=24:duration=4";
    ffmpeg(&folder, &format!("{source} -g 10 -bf 2 -pix_fmt yuv420p steady.mp4"));
    ffmpeg(
        &folder,
        &format!("{source} -vf 'select=gt(random(0)\\,0.3)' -fps_mode vfr -g 10 -pix_fmt yuv420p uneven.mp4"),
    );
    let cases = [
        ("rain", "--over steady.mp4 --set drop_rate=8"),
        ("rain", "--over uneven.mp4 --preset drizzle --to-preset downpour"),
        ("life", "--size 192x108 --duration 1.2 --fps 60"),
        ("pulse", "--size 48x27 --duration 1.2 --preset radar --to-preset eclipse"),
    ];
    for (index, (example, options)) in cases.into_iter().enumerate() {
        let call = format!("'{}/{example}.wgsl' {options}", shaders().display());
        render(&folder, &format!("{call} -o full{index}/%d.png"));
        render(&folder, &format!("{call} -o part{index}/%d.png --frames 57..62"));
        assert_eq!(names(&folder, &format!("part{index}")), ["57.png", "58.png", "59.png", "60.png", "61.png"]);
        let picture = |run: &str, number: u32| read_png(&folder.path(&format!("{run}{index}/{number}.png")));
        (57..62).for_each(|number| {
            assert_eq!(largest_difference(&picture("full", number), &picture("part", number)), 0, "{call}")
        });
        assert!(largest_difference(&picture("part", 57), &picture("part", 61)) > 20, "{call}");
    }
}

#[test]
fn a_pass_that_runs_once_sees_time_zero_in_any_range() {
    let folder = Folder::new();
    let seed = "@group(0) @binding(1) var seed: texture_2d<f32>; // @buffer
        // @once @target(seed)\n@fragment fn sow() -> @location(0) vec4f { return vec4f(0.2 + params.time); }";
    folder.write(
        "a.wgsl",
        format!("{seed}\n{}", shader("time: f32,", "textureLoad(seed, vec2u(), 0).r, params.time, 0")),
    );
    render(&folder, "a.wgsl --frames 2..3 --fps 5 --size 2x2 -o a.png");
    assert_eq!(read_png(&folder.path("a.png")).pixel(0, 0), [51, 102, 0]);
}

#[test]
fn a_blend_runs_from_the_first_frame_to_the_last() {
    let folder = Folder::new();
    let members = "level: f32,\nsum: f32, // @integrate(level)";
    folder.write("a.wgsl", format!("override on = false;\n{}", shader(members, "params.level, f32(on), params.sum")));
    folder.write("presets/a/from.json", r#"{"level": 0}"#);
    folder.write("presets/a/to.json", r#"{"level": 0.8, "on": true}"#);
    render(&folder, "a.wgsl --preset from --to-preset to -o %d.png --frames 0..5 --fps 4 --size 2x2");
    let found = [0, 1, 2, 3, 4].map(|number| read_png(&folder.path(&format!("{number}.png"))).pixel(0, 0));
    assert_eq!(found, [[0, 0, 0], [51, 0, 6], [102, 255, 25], [153, 255, 57], [204, 255, 102]]);
    assert!(run(&folder, "render a.wgsl --to-preset to -o %d.png --frames 2..5").2.contains("--duration"));
}

#[test]
fn a_wrong_call_is_refused_before_anything_is_drawn() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("-o a.avi", ".webm"),
        ("-o a.png --frames 0..2", "a_%04d.png"),
        ("-o a.mp4 --alpha", "no alpha"),
        ("-o a.mp4 --frames 5..5", "A..B"),
        ("-o a.gif --fps 60", "50 frames"),
        ("-o a.exr --depth 16", "only PNG"),
        ("-o a.png --size 60000x60000", "at most"),
    ] {
        let (status, _, said) = run(&folder, &format!("render gone.wgsl {arguments}"));
        assert!(status == 2 && said.contains(words), "{arguments}: {said}");
    }
}

/// A `PATH` on which `program` is this shell script.
pub fn path_with(folder: &Folder, program: &str, script: &str) -> String {
    let path = std::env::var("PATH").unwrap();
    let file = folder.write(&format!("bin/{program}"), format!("#!/bin/sh\nPATH='{path}'\n{script}\n"));
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}:{path}", folder.path("bin").display())
}

#[test]
fn a_failure_is_told_plainly_and_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("a.wgsl", shader("time: f32,", "fract(sin(uv.xyx * 999 + uv.yxy * 777 + params.time) * 9999)"));
    let fails = |mut command: Command, name: &str, words: &str| {
        folder.write(&format!("out/{name}"), "old");
        let output = command.output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && said.contains(words) && said.contains(name), "{said}");
        assert_eq!((names(&folder, "out"), folder.read(&format!("out/{name}"))), (vec![name.to_owned()], "old".into()));
        std::fs::remove_dir_all(folder.path("out")).unwrap();
    };
    for (script, words) in [
        (None, "install it"),
        (Some("head -c 200000 >/dev/null; echo 'out of cheese' >&2; exit 3"), "out of cheese"),
        (Some("head -c 200000 >/dev/null; kill -9 $$"), "SIGKILL"),
        (Some("exec sleep 600"), "has stalled"),
        (Some("cat >/dev/null; exec sleep 600"), "has stalled"),
    ] {
        let mut command = command(&folder, "render a.wgsl --size 256x256 --frames 0..30 -o out/a.mp4");
        command.args(["--stall-timeout", if words == "has stalled" { "0.5" } else { "60" }]);
        command.env("PATH", script.map(|script| path_with(&folder, "ffmpeg", script)).unwrap_or_default());
        fails(command, "a.mp4", words);
    }
    // Writes past a limit on a file's size fail as those to a full disk do.
    for (name, frames) in [("a.mp4", 30), ("a.gif", 30), ("a.png", 1), ("a.exr", 1)] {
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_shaderlive")]);
        limited.args(format!("render a.wgsl --size 256x256 --frames 0..{frames} -o out/{name}").split(' '));
        limited.current_dir(folder.path("")).env("MESA_SHADER_CACHE_DISABLE", "true");
        fails(limited, name, "File too large");
    }
}

#[test]
fn cancelling_leaves_whole_pictures_and_no_broken_video() {
    for name in ["a.mp4", "a.gif", "%d.png"] {
        let folder = Folder::new();
        folder.write("a.wgsl", counter());
        folder.write("out/.keep", "");
        let mut command = command(&folder, &format!("render a.wgsl --size 320x180 --duration 99999 -o out/{name}"));
        let mut running = Running(command.stderr(Stdio::null()).spawn().unwrap());
        let is_written = |name: &String| folder.path("out").join(name).metadata().is_ok_and(|file| file.len() > 0);
        eventually("some output", || names(&folder, "out").iter().any(is_written));
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", running.0.id())]).status().unwrap().success());
        assert_eq!(running.0.wait().unwrap().code(), Some(130));
        let left = &names(&folder, "out")[1..];
        assert_eq!(left.is_empty(), name != "%d.png", "{left:?}");
        left.iter().for_each(|name| assert_eq!(read_png(&folder.path("out").join(name)).size, [320, 180]));
    }
}

#[test]
fn a_frame_whose_loop_was_cut_short_is_never_written() {
    let folder = Folder::new();
    let text = "@group(0) @binding(0) var<uniform> frame: u32;
        @fragment fn main() -> @location(0) vec4f { var sum = 0.0; while sum < 1 { sum += f32(frame != 5); } return vec4f(sum); }";
    folder.write("a.wgsl", text);
    for name in ["%d.png", "a.mp4"] {
        let (status, _, said) = run(&folder, &format!("render a.wgsl --size 8x8 --frames 0..9 -o out/{name}"));
        assert!(status == 1 && said.contains("did not end"), "{said}");
        assert!(names(&folder, "out").iter().all(|name| name.as_str() < "5.png"), "{:?}", names(&folder, "out"));
    }
}
