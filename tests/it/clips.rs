//! What a shader reads from a video or an animated image: its timing, its colours, its alpha and its shape.

use shaderlive::internals::assets::{Asset, AssetRequest, Video};
use shaderlive::internals::effect::{SlotKind, Space};

use crate::commands::{command, run};
use crate::export::render;
use crate::images::{FIRST_TEXEL, LAST_MIP, assert_color, assert_within, read, read_on, reader};
use crate::media::ffmpeg;
use crate::support::{Folder, at, draw, gpu, load, read_png};

pub const COPY: &str = "@group(0) @binding(0) var scene_color: texture_2d<f32>;
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(scene_color, vec2i(at.xy), 0); }";

#[track_caller]
fn open(folder: &Folder, name: &str) -> Video {
    let kind = SlotKind::Texture { space: Space::Srgb, cube: false };
    match AssetRequest::new(kind.origin(name, &folder.path("")), kind, false).load(|| ()) {
        Ok(Asset::Video(video)) => video,
        other => panic!("{name} does not move: {:?}", other.err()),
    }
}

/// The red of the first pixel of each frame, in eighths.
fn numbers(video: &Video) -> Vec<u8> {
    let clip = video.clip().unwrap();
    let red = |frame: u64| video.frame_at(frame as f64 / clip.fps, true).unwrap().unwrap()[0];
    (0..clip.frames).map(|frame| red(frame).saturating_add(4) / 8).collect()
}

/// A source for ffmpeg, each of whose pictures is as grey as eight times its number. `time` gives its seconds.
fn counting(count: u32, time: &str) -> String {
    let pictures = format!("color=s=16x16:r=30,trim=end_frame={count},format=gbrp,geq=r=8*N:g=8*N:b=8*N");
    format!("-f lavfi -i \"{pictures},settb=1/3000,setpts='({time})/TB'\" -fps_mode passthrough -enc_time_base 1/3000")
}

#[test]
fn a_variable_rate_loses_no_picture() {
    let folder = Folder::new();
    let paused = "if(lt(N,15),N,N+60)/30";
    let burst = "if(lt(N,20),N/30,20/30+(N-20)/60)";
    let shaky = "N/30+0.012*mod(N*N,3)";
    for (name, time) in [("a.mp4", paused), ("a.mkv", paused), ("b.mkv", burst), ("b.mov", burst), ("c.webm", shaky)] {
        let codec = if name == "c.webm" { "-c:v libvpx-vp9 -lossless 1" } else { "-c:v libx264 -crf 1 -bf 2" };
        ffmpeg(&folder, &format!("{} {codec} -pix_fmt yuv420p {name}", counting(30, time)));
        let video = open(&folder, name);
        let mut shown = numbers(&video);
        if time == paused {
            assert_eq!((video.clip().unwrap().fps, shown.len(), shown[74], shown[75]), (30.0, 90, 14, 15), "{name}");
        }
        shown.dedup();
        assert_eq!(shown, (0..30).collect::<Vec<_>>(), "{name}");
        assert!(video.clip().unwrap().fps <= 60.0, "{name}");
    }
}

#[test]
fn a_clip_needs_no_stated_length() {
    let folder = Folder::new();
    for (name, options) in [("a.webm", "-c:v libvpx-vp9 -lossless 1 -f webm -live 1"), ("a.mkv", "-qp 0 -f matroska")] {
        folder.write(name, ffmpeg(&folder, &format!("{} -pix_fmt yuv420p {options} -", counting(10, "N/30"))));
        assert_eq!(numbers(&open(&folder, name)), (0..10).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn a_clip_that_is_cut_short_is_never_exported_frozen() {
    let folder = Folder::new();
    folder.write("a.wgsl", COPY);
    for (name, options) in [("a.mp4", "-movflags +faststart"), ("a.mkv", ""), ("a.flv", ""), ("a.avi", "")] {
        ffmpeg(&folder, &format!("-f lavfi -i testsrc2=s=64x64:r=10:d=4 -g 1 {options} {name}"));
        let whole = std::fs::read(folder.path(name)).unwrap();
        assert!(!render(&folder, &format!("a.wgsl --over {name} -o out.png")).contains("warning"));
        folder.write(name, &whole[..whole.len() / 2]);
        let (status, _, error) = run(&folder, &format!("render a.wgsl --over {name} -o out.gif"));
        assert!(status == 1 && error.contains("cannot play the video: it is cut short after"), "{name}: {error}");
        assert!(!folder.path("out.gif").exists());
        let said = render(&folder, &format!("a.wgsl --over {name} -o out.png --time 1"));
        assert!(said.contains(&format!("{name}` is cut short after")), "{said}");
    }
}

#[test]
fn a_clip_whose_end_was_never_downloaded_is_never_exported_frozen() {
    let folder = Folder::new();
    folder.write("a.wgsl", COPY);
    ffmpeg(&folder, "-f lavfi -i testsrc2=s=64x64:r=10:d=4 -g 1 -movflags +faststart a.mp4");
    let mut bytes = std::fs::read(folder.path("a.mp4")).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(0);
    folder.write("a.mp4", bytes);
    let (status, _, error) = run(&folder, "render a.wgsl --over a.mp4 -o out.gif");
    assert!(status == 1 && error.contains("it cannot be decoded at"), "{error}");
}

/// Writes a clip of 12 seconds, and overwrites a 25th of its bytes in the middle.
fn damaged_clip(folder: &Folder, name: &str, codec: &str) {
    ffmpeg(folder, &format!("-f lavfi -i testsrc2=s=64x64:r=25:d=12 -c:v {codec} -g 20 -pix_fmt yuv420p {name}"));
    let mut bytes = std::fs::read(folder.path(name)).unwrap();
    let length = bytes.len();
    bytes[length / 2..][..length / 25].fill(0);
    folder.write(name, bytes);
}

#[test]
fn damage_in_the_middle_fails_an_export_that_reaches_it() {
    let folder = Folder::new();
    folder.write("a.wgsl", COPY);
    for (name, codec) in [("a.mp4", "libx264 -preset veryfast"), ("a.avi", "mpeg4")] {
        damaged_clip(&folder, name, codec);
        let (status, _, error) = run(&folder, &format!("render a.wgsl --over {name} -o out.gif --fps 2"));
        assert!(status == 1 && error.contains("cannot play the video: it cannot be decoded at"), "{name}: {error}");
        assert!(!folder.path("out.gif").exists());
        render(&folder, &format!("a.wgsl --over {name} -o before.png --time 1"));
        render(&folder, &format!("a.wgsl --over {name} -o after.png --time 10"));
    }
}

#[test]
fn the_window_plays_on_through_damage() {
    let folder = Folder::new();
    damaged_clip(&folder, "a.mp4", "libx264 -preset veryfast");
    let video = open(&folder, "a.mp4");
    let times = (0..12).map(f64::from);
    assert!(times.filter(|&time| video.frame_at(time, true).is_err()).count() > 0);
    let shown = video.frame_at(11.0, false).unwrap().unwrap();
    assert!(*shown == *open(&folder, "a.mp4").frame_at(11.0, true).unwrap().unwrap());
}

#[test]
fn parts_that_the_container_loses_get_a_warning() {
    let folder = Folder::new();
    damaged_clip(&folder, "a.mkv", "libx264 -preset veryfast");
    let video = open(&folder, "a.mkv");
    assert_eq!(video.clip().unwrap().warnings, ["has parts that cannot be read, so pictures may be missing"]);
}

#[test]
fn webm_keeps_its_alpha() {
    let folder = Folder::new();
    for codec in ["libvpx -auto-alt-ref 0", "libvpx-vp9"] {
        ffmpeg(&folder, &format!("-y -f lavfi -i color=red@0.25:s=16x16:d=0.2,format=yuva420p -c:v {codec} a.webm"));
        assert_within(read(&folder, false, "@video(\"a.webm\")", FIRST_TEXEL), [1.0, 0.0, 0.0, 0.25], 3.0 / 255.0);
    }
}

/// Writes one frame of `color`, whose values are stored as they are.
fn flat_video(folder: &Folder, color: &str, size: &str, matrix: &str, tags: &str) {
    let filters = format!("scale=out_color_matrix={matrix}:flags=accurate_rnd+full_chroma_int,format=yuv444p12");
    let untag = "setparams=colorspace=unknown";
    let source = format!("-f lavfi -i color={color}:s={size}:d=0.04,format=rgb24,format=gbrp16,{filters},{untag}");
    ffmpeg(folder, &format!("-y {source} -c:v ffv1 {tags} a.mkv"));
}

#[test]
fn hdr_and_wide_gamut_video_is_converted_to_srgb() {
    let folder = Folder::new();
    let wide = "-colorspace bt2020nc -color_primaries bt2020 -color_trc";
    // Each stored colour is the expected one, converted by zimg with white at 203 cd/m².
    let cases = [
        ("0x93422f", format!("{wide} arib-std-b67"), [200, 30, 30]),
        ("0x7a4e3d", format!("{wide} smpte2084"), [200, 30, 30]),
        ("0x666666", format!("{wide} smpte2084"), [111; 3]),
        ("0xb83229", "-colorspace bt2020nc -color_primaries smpte432 -color_trc iec61966-2-1".into(), [200, 30, 30]),
        ("0x808080", format!("{wide} bt709"), [128; 3]),
        // White paper is near white, and leaves room for the brightest highlight.
        ("0xbfbfbf", format!("{wide} arib-std-b67"), [227; 3]),
        ("0xffffff", format!("{wide} smpte2084"), [255; 3]),
    ];
    for (stored, tags, expected) in cases {
        flat_video(&folder, stored, "16x16", "bt2020", &tags);
        assert_color(&folder, "@video(\"a.mkv\")", expected, 3.0);
        let [_, stored @ ..] = u32::from_str_radix(&stored[2..], 16).unwrap().to_be_bytes();
        assert_color(&folder, "@video(\"a.mkv\", data)", stored, 1.0);
    }
}

#[test]
fn untagged_video_has_the_matrix_of_its_size() {
    let folder = Folder::new();
    let cases = [("1280x720", "bt709", ""), ("720x576", "bt601", ""), ("1280x720", "bt601", "-colorspace smpte170m")];
    for (size, matrix, tags) in cases {
        flat_video(&folder, "0x20c040", size, matrix, tags);
        assert_color(&folder, "@video(\"a.mkv\")", [32, 192, 64], 1.0);
    }
}

#[test]
fn pixels_that_are_not_square_are_stretched() {
    let folder = Folder::new();
    for (aspect, turn, expected) in [("2", 0, [128, 32]), ("8/9", 0, [64, 36]), ("2", 90, [32, 128])] {
        ffmpeg(&folder, &format!("-y -f lavfi -i testsrc=s=64x32:d=0.1,setsar={aspect} -pix_fmt yuv420p a.mp4"));
        let mut bytes = std::fs::read(folder.path("a.mp4")).unwrap();
        if turn == 90 {
            // ffmpeg's option for a rotation differs between versions, so this writes the track's matrix.
            let matrix = bytes.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
            let rows = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
            bytes[matrix..][..20].copy_from_slice(rows.as_flattened());
        }
        folder.write("a.mp4", bytes);
        assert_eq!(open(&folder, "a.mp4").size, expected);
    }
}

const ANIMATIONS: [(&str, &str); 3] = [
    ("a.gif", "-vf split[a][b],[a]palettegen[p],[b][p]paletteuse -final_delay 100"),
    ("a.png", "-f apng -pix_fmt rgba -final_delay 1"),
    ("a.webp", "-c:v libwebp_anim -lossless 1 -pix_fmt bgra"),
];

#[test]
fn an_animated_image_plays_wherever_an_image_is_taken_and_needs_no_ffmpeg() {
    let folder = Folder::new();
    folder.write("copy.wgsl", COPY);
    for (name, options) in ANIMATIONS {
        ffmpeg(&folder, &format!("{} {options} {name}", counting(4, "min(N,1)*0.9+N/10").replace("1/3000", "1/100")));
        let video = open(&folder, name);
        assert_eq!(numbers(&video)[8..13], [0, 0, 1, 2, 3], "{name}");
        assert_eq!(video.frame_at(0.0, true).unwrap().unwrap()[0], 0);

        let code = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, vec2(0.5)); }";
        let channel = load(&folder.write("a.glsl", format!("#iChannel0 \"file://{name}\"\n{code}")));
        assert_eq!(draw(&channel, at([2, 2], 1.15)).pixel(0, 0), [16; 3], "{name}");
        for word in ["image", "video"] {
            let text = reader(false, &format!("@{word}(\"{name}\")"), LAST_MIP);
            assert_within(read_on(&gpu(), &folder, &text, 1.15).0.map(|it| it * 255.0), [16.0, 16.0, 16.0, 255.0], 0.1);
        }
        let mut call = command(&folder, &format!("render copy.wgsl --over {name} --time 1.15 -o out.png"));
        assert!(call.env("PATH", "").status().unwrap().success());
        assert_eq!(read_png(&folder.path("out.png")).pixels, [[16; 3]; 256]);

        let cube = reader(false, &format!("@image(\"{name}\")"), "textureSampleLevel(picture, bilinear, vec3f(1), 0)");
        assert!(read_on(&gpu(), &folder, &cube, 0.0).1[0].contains("only its first picture"));
        let whole = std::fs::read(folder.path(name)).unwrap();
        folder.write(name, &whole[..whole.len() - 20]);
        let told = if name == "a.webp" { "the image is damaged" } else { "is cut short after picture 3" };
        assert!(run(&folder, "check a.glsl").1.contains(told), "{name}");
    }
}
