//! Images, videos and meshes: loading, watching, swapping, and failing.

use std::path::Path;
use std::process::Command;

use shaderlive::internals::assets::{Asset, AssetRequest, Clip, Mesh, Video};
use shaderlive::internals::effect::{SlotKind, SlotSource, Space};
use shaderlive::internals::params::Edit;

use crate::commands::{command, run};
use crate::support::{Folder, Live, assert_near, at, draw, image_file, load, plain, read_png};

fn showing(annotation: &str) -> String {
    let bindings = format!(
        "// {annotation}\n@group(0) @binding(0) var picture: texture_2d<f32>;\n@group(0) @binding(1) var bilinear: sampler;\n"
    );
    bindings + &plain("textureSample(picture, bilinear, uv).rgb")
}

#[test]
fn images_show_their_own_colours_in_either_colour_space() {
    let folder = Folder::new();
    for name in ["a.png", "a.JPG", "a.webp", "a.gif", "a.TGA", "a.bmp"] {
        image_file(&folder, name, [8, 8], |_, _| [200, 100, 50]);
        for (mode, data, expected) in [
            ("", "", [200.0, 100.0, 50.0]),
            ("//! @linear\n", "", [200.0, 100.0, 50.0]),
            ("//! @linear\n", ", data", [229.0, 168.0, 122.0]),
        ] {
            let effect =
                load(&folder.write("a.wgsl", mode.to_owned() + &showing(&format!("@image(\"{name}\"{data})"))));
            assert_near(draw(&effect, at([2, 2], 0.0)).pixel(0, 0), expected, 2.0);
        }
    }
    for name in ["a.hdr", "a.exr"] {
        image::Rgb32FImage::from_pixel(4, 2, image::Rgb([0.5, 0.25, 8.0])).save(folder.path(name)).unwrap();
        assert_near(
            draw(&load(&folder.write("a.wgsl", showing(&format!("@image(\"{name}\")")))), at([2, 2], 0.0)).pixel(0, 0),
            [188.0, 137.0, 255.0],
            1.0,
        );
    }
}

#[test]
fn mipmaps_keep_brightness_and_a_panorama_becomes_a_cube_and_a_sky() {
    let folder = Folder::new();
    image_file(&folder, "fine.png", [64, 64], |x, y| [((x + y) % 2 * 255) as u8; 3]);
    assert_near(
        draw(&load(&folder.write("a.wgsl", showing("@image(\"fine.png\")"))), at([2, 2], 0.0)).pixel(0, 0),
        [188.0; 3],
        1.0,
    );

    image_file(&folder, "sky.png", [64, 32], |x, y| [255 * u8::from(y < 16), 255 * u8::from(x >= 32), 255]);
    let cube = showing("@image(\"sky.png\")")
        .replace("2d", "cube")
        .replace("bilinear, uv)", "bilinear, vec3f(0.5, -0.5, -1))");
    assert_eq!(draw(&load(&folder.write("a.wgsl", cube)), at([2, 2], 0.0)).pixel(0, 0), [0, 255, 255]);
    let sky = format!("//! @sky(\"sky.png\")\n#include <lighting>\n{}", plain("ambient(vec3f(0, 1, 0))"));
    assert_near(draw(&load(&folder.write("a.wgsl", sky)), at([2, 2], 0.0)).pixel(0, 0), [255.0, 127.5, 255.0], 2.0);
}

#[test]
fn a_missing_or_corrupt_file_is_an_error_at_its_annotation_and_the_last_picture_stays() {
    let folder = Folder::new();
    image_file(&folder, "a.png", [2, 2], |_, _| [1, 2, 3]);
    let mut live = Live::open(&folder.write("a.wgsl", showing("@image(\"a.png\")")));
    live.shows([1, 2, 3]);
    let whole = std::fs::read(image_file(&folder, "a.png", [2, 2], |_, _| [4, 5, 6])).unwrap();
    live.shows([4, 5, 6]);
    ["cut.png", "cut.mp4", "cut.glb", "cut.obj"].iter().for_each(|name| drop(folder.write(name, &whole[..50])));
    let drawing = |name: &str| {
        format!("// @draw(\"{name}\")\n{}#include <mesh>", plain("1, 1, 1").replace("@location(0) uv: vec2f", ""))
    };
    let texts = ["gone.png", "cut.png"].map(|name| (name, showing(&format!("@image(\"{name}\")")))).into_iter();
    let texts = texts.chain(["gone.mp4", "cut.mp4"].map(|name| (name, showing(&format!("@video(\"{name}\")")))));
    for (name, text) in texts.chain(["gone.obj", "cut.glb", "cut.obj"].map(|name| (name, drawing(name)))) {
        folder.write("a.wgsl", text);
        live.until(name, |live| {
            live.problems()
                .iter()
                .any(|problem| problem.contains("a.wgsl:1:4: error: cannot load") && problem.contains(name))
        });
        live.shows([4, 5, 6]);
        assert_eq!([run(&folder, "check a.wgsl").0, run(&folder, "render a.wgsl -o out.png").0], [1, 1]);
    }
    folder.write("cut.obj", "v -9 -9 0\nv 9 -9 0\nv 0 99 0\nf 1 2 3\n");
    live.shows([255; 3]);
}

#[test]
fn a_swapped_file_rests_the_passes_that_drew_it_and_is_saved_relative_to_the_effect() {
    let folder = Folder::new();
    let paint = "// @target(picture)\n@fragment fn paint() -> @location(0) vec4f { return vec4f(1); }\n";
    let mut live = Live::open(&folder.write("shaders/a.wgsl", paint.to_owned() + &showing("@buffer")));
    live.shows([255; 3]);
    live.session
        .edit(Edit::SetFile("picture".into(), image_file(&folder, "art/a b.png", [2, 2], |_, _| [9; 3])))
        .unwrap();
    live.shows([9; 3]);
    live.session.edit(Edit::SavePreset("mine".into())).unwrap();
    assert!(folder.read("presets/a/mine.json").contains(r#""picture": "../art/a b.png""#));
    assert_eq!(run(&folder, "render shaders/a.wgsl --preset mine -o out.png --size 2x2").0, 0);
    assert_eq!(read_png(&folder.path("out.png")).pixel(0, 0), [9; 3]);

    std::fs::remove_file(folder.path("art/a b.png")).unwrap();
    live.shows([255; 3]);
    live.until("the missing file", |live| live.saw_error);
}

/// Ten frames a second for three seconds, each as grey as eight times its number.
fn make_video(path: &Path) {
    let source = "color=size=32x16:rate=10:duration=3,format=rgb24,geq=r=8*N:g=8*N:b=8*N";
    let status = Command::new("ffmpeg")
        .args([
            "-v", "error", "-f", "lavfi", "-i", source, "-c:v", "libx264", "-qp", "0", "-g", "12", "-pix_fmt",
            "yuv420p",
        ])
        .arg(path)
        .status();
    assert!(status.expect("scripts/test installs ffmpeg").success());
}

#[test]
fn a_video_follows_the_clock_through_jumps_and_loops() {
    let folder = Folder::new();
    for name in ["-a b;c.mp4", "a.mkv"] {
        make_video(&folder.path(name));
        let video = Video::play(Clip::probe(&folder.path(name), Space::Srgb).unwrap(), || ()).unwrap();
        for frame in (0..35).chain([17, 17, 3, 29, 600, 11, 12, 13]) {
            let bytes = video.frame_at(f64::from(frame) / 10.0, true).unwrap().unwrap();
            assert_near([bytes[0], bytes[1], bytes[2]], [f64::from(frame % 30 * 8); 3], 2.0);
        }
    }
    folder.write("a.wgsl", plain("uv, 0").replace("@fragment", "// @color_mask(b)\n@fragment"));
    assert_eq!(run(&folder, "render a.wgsl '--over=-a b;c.mp4' --time 1.25 -o out.png --size 8x8").0, 0);
    assert_near(read_png(&folder.path("out.png")).pixel(4, 4), [96.0, 96.0, 0.0], 2.0);
}

#[test]
fn a_video_cannot_name_other_files_and_without_ffmpeg_says_what_to_install() {
    let folder = Folder::new();
    make_video(&folder.path("real.mp4"));
    assert!(Clip::probe(&folder.write("list.mp4", "ffconcat version 1.0\nfile real.mp4\n"), Space::Srgb).is_err());

    folder.write("a.wgsl", showing("@video(\"real.mp4\")"));
    let output = command(&folder, "render a.wgsl -o out.png").env("PATH", "").output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("install ffmpeg"),
        "{output:?}"
    );
}

fn mesh(origin: SlotSource, fit: bool) -> Mesh {
    let Ok(Asset::Mesh(model)) = AssetRequest::new(origin, SlotKind::Mesh, fit).load(|| ()) else { panic!("no mesh") };
    model.mesh
}

#[test]
fn built_in_meshes_face_outwards_and_reach_from_minus_one_to_one() {
    for name in SlotKind::Mesh.builtins() {
        let mesh = mesh(SlotSource::Builtin(name, 3), false);
        assert_eq!(
            mesh.vertices.iter().flat_map(|vertex| vertex.position).fold(0.0, |reach, at| at.abs().max(reach)),
            1.0,
            "{name}"
        );
        let mut derived = mesh.clone();
        derived.generate_normals();
        derived.generate_tangents();
        let agree = |a: &[f32], b: &[f32]| {
            a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / a.iter().map(|a| a * a).sum::<f32>() > 0.95
        };
        let pairs = mesh
            .vertices
            .iter()
            .zip(&derived.vertices)
            .filter(|(vertex, _)| *name != "sphere" || vertex.position[1].abs() < 0.99);
        assert!(
            pairs.into_iter().all(
                |(given, derived)| agree(&given.normal, &derived.normal) && agree(&given.tangent, &derived.tangent)
            ),
            "{name}"
        );
    }
}

#[test]
fn obj_and_gltf_files_get_the_normals_and_tangents_that_they_lack() {
    let folder = Folder::new();
    let obj = folder.write("a.OBJ", "\u{feff}mtllib gone.mtl\r\nv 0 0 0\r\nv 4 0 0\r\nv 4 4 0\r\nv 0 4 0\r\nvt 0 0\r\nvt 1 0\r\nvt 1 1\r\nvt 0 1\r\nf 1/1 2/2 3/3 4/4\r\n");
    let corner = mesh(SlotSource::File(obj), true).vertices[0];
    assert_eq!(
        (corner.position, corner.uv, corner.normal, corner.tangent),
        ([-1.0, -1.0, 0.0], [0.0, 1.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0])
    );

    folder.write("my data.bin", bytemuck::cast_slice(&[0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"translation": [0, 0, 5], "children": [1]}, {"mesh": 0, "scale": [-2, 1, 1], "children": [0]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "my%20data.bin", "byteLength": 36}]}"#;
    let mirrored = mesh(SlotSource::File(folder.write("a.gltf", gltf)), false);
    assert_eq!(
        (mirrored.vertices[1].position, mirrored.vertices[1].normal, &mirrored.triangles[..]),
        ([-2.0, 0.0, 5.0], [0.0, 0.0, 1.0], &[[2, 1, 0]][..])
    );
}
