//! What a shader reads from an image file: mipmaps, precision, EXR's channels and colour profiles.

use std::sync::Arc;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, SpecificChannels, Vec2, WritableImage};
use image::{ImageEncoder, Rgb, Rgba};
use moxcms::ColorProfile;
use shaderlive::internals::compile::Program;
use shaderlive::internals::gpu::Gpu;
use shaderlive::internals::params::UserValues;
use shaderlive::internals::pipeline::Plan;
use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::commands::run;
use crate::support::{Folder, Still, assert_near, at, draw, gpu, image_file, load, problems};

pub const FIRST_TEXEL: &str = "textureLoad(picture, vec2i(0), 0)";
pub const LAST_MIP: &str = "textureSampleLevel(picture, bilinear, vec2f(0.5), 20)";

/// An effect that draws the bytes of `value`, a `vec4f` read from `picture`, so that none of its precision is lost.
pub fn reader(is_linear: bool, annotation: &str, value: &str) -> String {
    let (mode, shown) = if is_linear { ("//! @linear", "srgb_to_linear(byte)") } else { ("", "byte") };
    let ty = if value.contains("vec3f") { "texture_cube" } else { "texture_2d" };
    format!(
        "{mode}\n#include <color>
        @group(0) @binding(0) var picture: {ty}<f32>; // {annotation}
        @group(0) @binding(1) var bilinear: sampler;
        @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
            let bits = bitcast<vec4u>({value})[u32(pixel.y)];
            let byte = vec3f(f32((bits >> (8 * u32(pixel.x))) & 255) / 255);
            return vec4f({shown}, 1);
        }}"
    )
}

/// The value that a [`reader`] draws at `time`, and the warnings about its file.
#[track_caller]
pub fn read_on(gpu: &Gpu, folder: &Folder, text: &str, time: f64) -> ([f32; 4], Vec<String>) {
    let effect = load(&folder.write("reader.wgsl", text));
    let values = UserValues::default().values(&effect);
    let program = Arc::new(Program::build(gpu, &Plan::new(effect, values.clone(), gpu.driver).unwrap()).unwrap());
    let image = Still::new(gpu.clone()).draw(&program, &values, at([4, 4], time)).unwrap();
    let value = [0, 1, 2, 3].map(|y| f32::from_le_bytes([0, 1, 2, 3].map(|x| image.pixel(x, y)[0])));
    (value, program.file_warnings().iter().map(ToString::to_string).collect())
}

#[track_caller]
pub fn read(folder: &Folder, is_linear: bool, annotation: &str, value: &str) -> [f32; 4] {
    let (value, warnings) = read_on(&gpu(), folder, &reader(is_linear, annotation, value), 0.0);
    assert_eq!(warnings, [""; 0]);
    value
}

#[track_caller]
pub fn assert_within(found: [f32; 4], expected: [f32; 4], tolerance: f32) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// Both are from 0 to 255.
#[track_caller]
pub fn assert_color(folder: &Folder, annotation: &str, [red, green, blue]: [u8; 3], tolerance: f32) {
    let found = read(folder, false, annotation, FIRST_TEXEL).map(|channel| channel * 255.0);
    assert_within(found, [red, green, blue, 255].map(f32::from), tolerance + 0.01);
}

fn grey(level: f32) -> [f32; 4] {
    [level, level, level, 1.0]
}

#[test]
fn the_last_mipmap_is_the_mean_at_any_size_and_depth() {
    let folder = Folder::new();
    for [width, height] in [[3, 3], [5, 1], [1, 7], [255, 255], [240, 135], [100, 6]] {
        // Only the far edges are white, which a filter that rounds sizes down would leave out.
        let is_white = |x: u32, y: u32| x >= width - width / 3 || y >= height - height / 3;
        let path = image_file(&folder, "a.png", [width, height], |x, y| [255 * u8::from(is_white(x, y)); 3]);
        let image = image::open(path).unwrap();
        image.to_rgb16().save(folder.path("deep.png")).unwrap();
        image.to_rgb32f().save(folder.path("a.exr")).unwrap();
        let mean = image.to_rgb32f().iter().sum::<f32>() / (3 * width * height) as f32;
        for (name, tolerance) in [("a.png", 1.5 / 255.0), ("deep.png", 1e-4), ("a.exr", 1e-3)] {
            assert_within(read(&folder, false, &format!("@image(\"{name}\", data)"), LAST_MIP), grey(mean), tolerance);
            let encoded = 1.055 * mean.powf(1.0 / 2.4) - 0.055;
            assert_within(read(&folder, false, &format!("@image(\"{name}\")"), LAST_MIP), grey(encoded), tolerance);
        }
    }
}

#[test]
fn cubes_and_buffers_of_odd_sizes_keep_their_mean() {
    let folder = Folder::new();
    // Each face has three texels a side, and the middle one of the face towards -z is black.
    image_file(&folder, "sky.png", [12, 6], |x, y| [255 * u8::from(!matches!((x, y), (5 | 6, 2 | 3))); 3]);
    let texel = |x: f32, y: f32, level: u32| {
        let value = format!("textureSampleLevel(picture, bilinear, vec3f({x}, {y}, -1), {level})");
        read(&folder, false, "@image(\"sky.png\", data)", &value)[0]
    };
    let third = 2.0 / 3.0;
    let mean =
        (texel(0.0, 0.0, 0) + 2.0 * (texel(third, 0.0, 0) + texel(0.0, third, 0)) + 4.0 * texel(third, third, 0)) / 9.0;
    assert!(mean < 0.9 && (texel(0.0, 0.0, 9) - mean).abs() < 0.005, "{mean}");

    for [width, height] in [[3, 3], [7, 1], [30, 11]] {
        let paint = format!(
            "// @target(picture)\n@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                return vec4f(step({width} - 1, at.x), step({height} - 1, at.y), 0, 1); }}\n@fragment fn main"
        );
        let text = reader(false, &format!("@buffer(size = ({width}, {height}), mips)"), LAST_MIP);
        let (found, _) = read_on(&gpu(), &folder, &text.replace("@fragment fn main", &paint), 0.0);
        assert_within(found, [1.0 / width as f32, 1.0 / height as f32, 0.0, 1.0], 2e-3);
    }
}

#[test]
fn opengl_dialects_average_bytes_unless_a_channel_is_srgb() {
    let folder = Folder::new();
    image_file(&folder, "a.png", [16, 16], |x, _| [255 * u8::from(x >= 8), 188, 0]);
    let color_of = |name: &str, text: &str| draw(&load(&folder.write(name, text)), at([2, 2], 0.0)).pixel(0, 0);
    let code = "void mainImage(out vec4 o, vec2 p) { o = textureLod(iChannel0, vec2(0.5), 20.0); }";
    assert_near(color_of("a.glsl", &format!("#iChannel0 \"file://a.png\"\n{code}")), [127.5, 188.0, 0.0], 0.5);
    for (srgb, green) in [("false", 188.0), ("true", 128.0)] {
        let sampler = serde_json::json!({"filter": "mipmap", "srgb": srgb});
        let input = serde_json::json!({"channel": 0, "ctype": "texture", "src": "/media/a.png", "sampler": sampler});
        let export = serde_json::json!({"renderpass": [{"type": "image", "code": code, "inputs": [input]}]});
        assert_near(color_of("a.json", &export.to_string()), [127.5, green, 0.0], 1.0);
    }
    let both = problems(&reader(false, "@image(\"a.png\", data, gamma)", LAST_MIP));
    assert!(both[0].contains("takes `data` or `gamma`, not both"), "{both:?}");
}

#[test]
fn deep_images_keep_every_level_or_say_that_the_adapter_cannot() {
    let folder = Folder::new();
    let shorts = [40_008u16, 40_009, 1, 65_534];
    image::ImageBuffer::from_pixel(3, 1, Rgba(shorts)).save(folder.path("a.png")).unwrap();
    let levels = shorts.map(|short| f32::from(short) / 65_535.0);
    let floats = [1000.2, 100_000.0, -1e-9, 0.5];
    image::ImageBuffer::from_pixel(3, 1, Rgba(floats)).save(folder.path("a.exr")).unwrap();
    for annotation in ["@image(\"a.png\")", "@image(\"a.png\", data)"] {
        assert_within(read(&folder, false, annotation, FIRST_TEXEL), levels, 1e-6);
    }
    let light = read(&folder, true, "@image(\"a.png\")", FIRST_TEXEL);
    assert_within(light, [0.330_919_8, 0.330_938, 1.18e-6, levels[3]], 1e-6);
    assert_eq!(read(&folder, false, "@image(\"a.exr\", data)", FIRST_TEXEL), floats);

    let text = reader(false, "@image(\"a.png\", data)", FIRST_TEXEL);
    let mut modest = gpu();
    modest.driver.has_unorm16 = false;
    let (found, warnings) = read_on(&modest, &folder, &text, 0.0);
    assert_eq!((found, warnings.len()), (levels, 0));
    modest.driver.filters_float32 = false;
    let filtered = reader(false, "@image(\"a.png\", data)", LAST_MIP);
    for exact in [text, filtered.replace(": sampler;", ": sampler; // @filter(nearest)")] {
        let (found, warnings) = read_on(&modest, &folder, &exact, 0.0);
        assert_eq!((found, warnings.len()), (levels, 0));
    }
    let (found, warnings) = read_on(&modest, &folder, &filtered, 0.0);
    assert_within(found, levels, 5e-4);
    assert!(warnings[0].contains("a.png` is rounded to half floats"), "{warnings:?}");
}

fn write_exr(folder: &Folder, channels: &[(&str, f32)]) {
    let channel = |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value; 4]));
    let channels = AnyChannels::sort(channels.iter().map(channel).collect());
    exr::prelude::Image::from_channels((2, 2), channels).write().to_file(folder.path("a.exr")).unwrap();
}

#[test]
fn an_exr_may_have_any_channels() {
    let folder = Folder::new();
    type Channels<'a> = &'a [(&'a str, f32)];
    let cases: [(Channels, [f32; 4]); 10] = [
        (&[("Y", 0.25)], grey(0.25)),
        (&[("Y", 0.25), ("A", 0.5)], [0.5; 4]),
        (&[("Y", 0.25), ("Z", 9.0)], grey(0.25)),
        (&[("Z", 1234.5)], grey(1234.5)),
        (&[("R", 0.25)], grey(0.25)),
        (&[("R", 0.25), ("G", 2.0)], [0.25, 2.0, 0.0, 1.0]),
        (&[("N.X", 1.0), ("N.Y", 2.0), ("N.Z", -3.0)], [1.0, 2.0, -3.0, 1.0]),
        (&[("layer.R", 1.0), ("layer.G", 2.0), ("layer.B", 3.0), ("Z", 7.0)], [1.0, 2.0, 3.0, 1.0]),
        (&[("V.AO.R", 9.0), ("V.Combined.R", 1.0), ("V.Combined.G", 2.0)], [1.0, 2.0, 0.0, 1.0]),
        (&[("R", 1.0), ("G", 2.0), ("B", 3.0), ("A", 0.0)], [1.0, 2.0, 3.0, 0.0]),
    ];
    for (channels, expected) in cases {
        write_exr(&folder, channels);
        let (found, _) = read_on(&gpu(), &folder, &reader(true, "@image(\"a.exr\")", FIRST_TEXEL), 0.0);
        assert_eq!(found, expected, "{channels:?}");
    }
    write_exr(&folder, &[("diffuse.R", 1.0), ("specular.R", 2.0)]);
    let (status, out, _) = run(&folder, "check reader.wgsl --format short");
    assert!(status == 0 && out.contains("warning: `a.exr` has 2 layers, of which only `diffuse` is read"), "{out}");
    write_exr(&folder, &[("Y", 1.0), ("RY", 0.1), ("BY", 0.1)]);
    let (status, out, _) = run(&folder, "check reader.wgsl --format short");
    assert!(status == 1 && out.contains("is not supported (luminance and chroma channels)"), "{out}");
}

#[test]
fn an_exr_is_converted_from_its_primaries_and_its_faint_pixels_count_little() {
    let folder = Folder::new();
    // This is sRGB's red in XYZ over that of white, beside a pixel that covers next to nothing.
    let pixel =
        |Vec2(x, _): Vec2<usize>| if x == 0 { (0.4339f32, 0.2126f32, 0.0177f32, 1f32) } else { (0.0, 1e-3, 0.0, 1e-4) };
    let mut image = exr::prelude::Image::from_channels((2, 1), SpecificChannels::rgba(pixel));
    let [red, green, blue, white] = [(1.0, 0.0), (0.0, 1.0), (0.0, 0.0), (0.3127, 0.329)].map(Vec2::from);
    image.attributes.chromaticities = Some(exr::meta::attribute::Chromaticities { red, green, blue, white });
    image.write().to_file(folder.path("a.exr")).unwrap();
    assert_within(read(&folder, true, "@image(\"a.exr\")", FIRST_TEXEL), [1.0, 0.0, 0.0, 1.0], 2e-3);
    assert_within(read(&folder, true, "@image(\"a.exr\")", LAST_MIP), [1.0, 0.0, 0.0, 0.5], 5e-3);
}

#[test]
fn a_radiance_file_may_name_any_program() {
    let folder = Folder::new();
    for program in ["RADIANCE", "RGBE"] {
        let header = format!("#?{program}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        folder.write("a.hdr", [header.as_bytes(), &[128, 64, 32, 146]].concat());
        assert_eq!(read(&folder, true, "@image(\"a.hdr\")", FIRST_TEXEL), [131_072.0, 65_536.0, 32_768.0, 1.0]);
    }
}

/// In Display P3, this is sRGB's (200, 30, 30).
const P3_RED: [u8; 3] = [184, 50, 41];

fn write_with_profile(folder: &Folder, name: &str, image: impl Into<image::DynamicImage>, icc: &[u8]) {
    fn write(mut encoder: impl ImageEncoder, image: &image::DynamicImage, icc: &[u8]) {
        encoder.set_icc_profile(icc.to_vec()).unwrap();
        image.write_with_encoder(encoder).unwrap();
    }
    let file = std::fs::File::create(folder.path(name)).unwrap();
    match name.rsplit('.').next() {
        Some("png") => write(image::codecs::png::PngEncoder::new(file), &image.into(), icc),
        Some("webp") => write(image::codecs::webp::WebPEncoder::new_lossless(file), &image.into(), icc),
        _ => write(image::codecs::jpeg::JpegEncoder::new_with_quality(file, 100), &image.into(), icc),
    }
}

#[test]
fn an_icc_profile_converts_colours_but_never_data() {
    let folder = Folder::new();
    let red = image::RgbImage::from_pixel(8, 8, Rgb(P3_RED));
    let p3 = ColorProfile::new_display_p3().encode().unwrap();
    write_with_profile(&folder, "deep.png", image::DynamicImage::from(red.clone()).into_rgb16(), &p3);
    ["a.png", "a.webp", "a.jpg"].iter().for_each(|name| write_with_profile(&folder, name, red.clone(), &p3));
    for name in ["a.png", "deep.png", "a.webp", "a.jpg"] {
        assert_color(&folder, &format!("@image(\"{name}\")"), [200, 30, 30], 2.0);
        assert_color(&folder, &format!("@image(\"{name}\", data)"), P3_RED, 1.0);
    }
    let linear_grey = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    write_with_profile(&folder, "a.png", image::GrayImage::from_pixel(1, 1, [128].into()), &linear_grey);
    assert_color(&folder, "@image(\"a.png\")", [188; 3], 1.0);
    write_with_profile(&folder, "a.png", red.clone(), &ColorProfile::new_srgb().encode().unwrap());
    assert_color(&folder, "@image(\"a.png\")", P3_RED, 0.0);

    write_with_profile(&folder, "a.png", red, &p3[..100]);
    let (status, _, error) = run(&folder, "render reader.wgsl -o out.png --size 4x4");
    assert!(status == 0 && error.contains("`a.png` is taken as sRGB, since its colour profile"), "{error}");
}

/// Writes one pixel. `tags` are further ones with a single number.
fn write_tiff<C: ColorType>(folder: &Folder, samples: &[C::Inner], tags: &[(Tag, u16)])
where
    [C::Inner]: TiffValue,
{
    let mut encoder = TiffEncoder::new(std::fs::File::create(folder.path("a.tif")).unwrap()).unwrap();
    let mut image = encoder.new_image::<C>(1, 1).unwrap();
    tags.iter().for_each(|&(tag, number)| image.encoder().write_tag(tag, number).unwrap());
    image.write_data(samples).unwrap();
}

#[test]
fn a_tiff_keeps_its_precision_and_gets_straight_alpha() {
    let folder = Folder::new();
    let texel = |space: &str| read(&folder, false, &format!("@image(\"a.tif\"{space})"), FIRST_TEXEL);
    write_tiff::<colortype::Gray32Float>(&folder, &[1234.567], &[]);
    assert_eq!(texel(", data"), grey(1234.567));
    write_tiff::<colortype::RGB16>(&folder, &[1, 32_768, 65_535], &[]);
    assert_within(texel(""), [1.0 / 65_535.0, 32_768.0 / 65_535.0, 1.0, 1.0], 1e-6);
    write_tiff::<colortype::RGBA8>(&folder, &[51, 17, 0, 51], &[(Tag::ExtraSamples, 1)]);
    assert_within(texel(""), [1.0, 1.0 / 3.0, 0.0, 0.2], 1e-3);
    assert_within(texel(", data"), [0.2, 0.2 / 3.0, 0.0, 0.2], 1e-3);

    write_tiff::<colortype::CMYK8>(&folder, &[0; 4], &[]);
    assert!(run(&folder, "check reader.wgsl").1.contains("a TIFF that is neither grey nor RGB"));
}

#[test]
fn a_png_may_name_its_colours_in_chunks() {
    let folder = Folder::new();
    let cases: [(_, &[u8], [u8; 3], [u8; 3]); 6] = [
        (b"cICP", &[12, 13, 0, 1], P3_RED, [200, 30, 30]),
        (b"cICP", &[1, 13, 0, 1], P3_RED, P3_RED),
        (b"cICP", &[1, 13, 0, 0], [16, 235, 16], [0, 255, 0]),
        // In PQ, 0.4 is 32.4 cd/m², which is 0.16 of white.
        (b"cICP", &[9, 16, 0, 1], [102; 3], [111; 3]),
        (b"gAMA", &100_000u32.to_be_bytes(), [128; 3], [188; 3]),
        (b"gAMA", &45_455u32.to_be_bytes(), [9, 128, 200], [9, 128, 200]),
    ];
    for (chunk, contents, stored, expected) in cases {
        let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("a.png")).unwrap(), 1, 1);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().unwrap();
        writer.write_chunk(png::chunk::ChunkType(*chunk), contents).unwrap();
        writer.write_image_data(&stored).unwrap();
        writer.finish().unwrap();
        assert_color(&folder, "@image(\"a.png\")", expected, 1.0);
        assert_color(&folder, "@image(\"a.png\", data)", stored, 0.0);
    }
}
