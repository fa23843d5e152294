//! What an export writes is what an effect reads from it, and transparency passes through a chain of effects.

use crate::clips::COPY;
use crate::export::render;
use crate::images::{assert_within, read};
use crate::media::assert_close;
use crate::support::{Folder, shaders};

/// Each is an exact half, as the screen holds it, in sRGB with straight alpha.
const COLORS: [[f32; 4]; 4] =
    [[0.75, 0.25, 0.125, 0.625], [0.0625, 0.875, 0.5, 0.25], [1.0, 0.0, 0.0, 1.0], [0.5, 0.5, 1.0, 0.875]];
const BAND_WIDTH: usize = 32;

fn encode(light: f32) -> f32 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// Colours are compared as the screen shows them, whichever space the effect works in.
fn shown([red, green, blue, alpha]: [f32; 4], is_linear: bool) -> [f32; 4] {
    if is_linear { [encode(red), encode(green), encode(blue), alpha] } else { [red, green, blue, alpha] }
}

fn bands(is_linear: bool, colors: &[[f32; 4]]) -> String {
    let list: Vec<String> = colors.iter().map(|[r, g, b, a]| format!("vec4f({r}, {g}, {b}, {a})")).collect();
    let mode = if is_linear { "//! @linear" } else { "" };
    format!(
        "{mode}\n@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
            var colors = array({}); return colors[u32(at.x) / {BAND_WIDTH}]; }}",
        list.join(", ")
    )
}

#[test]
fn every_export_reads_back_as_it_was_written() {
    let folder = Folder::new();
    let formats = [
        ("a.png", "--alpha", 0.5 / 255.0),
        ("deep.png", "--alpha --depth 16", 0.6 / 65_535.0),
        ("a.exr", "--alpha", 1.0 / 2048.0),
        ("a.gif", "--alpha", 0.5 / 255.0),
        ("a.webm", "--alpha", 3.0 / 255.0),
        ("a.mov", "--alpha", 3.0 / 255.0),
        ("opaque.webm", "", 3.0 / 255.0),
        ("opaque.mov", "", 3.0 / 255.0),
        ("a.mp4", "", 3.0 / 255.0),
    ];
    for is_linear in [false, true] {
        folder.write("a.wgsl", bands(is_linear, &COLORS));
        for (name, options, tolerance) in formats {
            render(&folder, &format!("a.wgsl -o {name} --size {}x16 --frames 0..1 {options}", 4 * BAND_WIDTH));
            let mut worst = 0.0f32;
            for (index, color) in COLORS.into_iter().enumerate() {
                let texel = format!("textureLoad(picture, vec2i({}, 8), 0)", index * BAND_WIDTH + BAND_WIDTH / 2);
                let found = shown(read(&folder, is_linear, &format!("@image(\"{name}\")"), &texel), is_linear);
                let expected = match (shown(color, is_linear), name) {
                    ([.., alpha], "a.gif") if alpha < 0.5 => [found[0], found[1], found[2], 0.0],
                    ([red, green, blue, _], _) if name == "a.gif" || options.is_empty() => [red, green, blue, 1.0],
                    (color, _) => color,
                };
                worst = found.iter().zip(expected).map(|(found, it)| (found - it).abs()).fold(worst, f32::max);
            }
            println!("{name}, linear {is_linear}: off by {:.4} of 255", worst * 255.0);
            // A GPU decodes bytes from sRGB only to within a fraction of a step.
            let slack = if is_linear && tolerance > 1e-3 { 0.3 / 255.0 } else { 1e-6 };
            assert!(worst <= tolerance + slack, "{name}, linear {is_linear}: off by {} of 255", worst * 255.0);
        }
    }
}

#[test]
fn a_video_of_odd_sides_reads_back_to_its_last_pixel() {
    let folder = Folder::new();
    folder.write("a.wgsl", bands(false, &[[0.125, 0.75, 0.25, 1.0]; 2]));
    for name in ["a.mp4", "a.webm", "a.mov"] {
        render(&folder, &format!("a.wgsl -o {name} --size 33x17 --frames 0..1"));
        let found = read(&folder, false, &format!("@video(\"{name}\")"), "textureLoad(picture, vec2i(32, 16), 0)");
        assert_within(found, [0.125, 0.75, 0.25, 1.0], 3.0 / 255.0);
    }
}

#[test]
fn an_exr_reads_back_past_white_and_below_black() {
    let folder = Folder::new();
    let color = [48.0, 2.5, -0.25, 0.375];
    for is_linear in [false, true] {
        folder.write("a.wgsl", bands(is_linear, &[color]));
        render(&folder, "a.wgsl -o a.exr --size 4x4 --alpha");
        let found = read(&folder, is_linear, "@image(\"a.exr\")", "textureLoad(picture, vec2i(1), 0)");
        assert_within(std::array::from_fn(|channel| found[channel] / color[channel]), [1.0; 4], 1.0 / 1024.0);
    }
}

fn exported(folder: &Folder, arguments: &str) -> image::RgbaImage {
    render(folder, &format!("{arguments} -o out.png --size 64x64"));
    image::open(folder.path("out.png")).unwrap().into_rgba8()
}

#[test]
fn alpha_passes_through_a_backdrop_a_filter_and_a_blend() {
    let folder = Folder::new();
    image::RgbaImage::from_pixel(2, 2, [200, 100, 50, 128].into()).save(folder.path("a.png")).unwrap();
    let half = bands(false, &[[0.784, 0.392, 0.196, 0.502]; 2]);
    folder.write("straight.wgsl", &half);
    folder.write("blended.wgsl", half.replace("@fragment", "// @blend(alpha)\n@fragment"));
    folder.write("copy.wgsl", COPY);
    folder.write("linear.wgsl", format!("//! @linear\n{COPY}"));
    folder.write(
        "veil.wgsl",
        bands(false, &[[0.0, 0.0, 1.0, 0.5]; 2]).replace("@fragment", "// @blend(alpha)\n@fragment"),
    );
    for backdrop in ["a.png", "straight.wgsl", "blended.wgsl"] {
        let over = |effect: &str| exported(&folder, &format!("{effect} --over {backdrop} --alpha")).get_pixel(9, 9).0;
        assert_close(over("copy.wgsl"), [200, 100, 50, 128], 1);
        assert_close(over("linear.wgsl"), [200, 100, 50, 128], 1);
        // Half of blue, and a quarter of the backdrop's colour, cover three quarters.
        assert_close(over("veil.wgsl"), [67, 33, 187, 191], 1);
    }
    assert_close(exported(&folder, "copy.wgsl --over a.png").get_pixel(9, 9).0, [100, 50, 25, 255], 1);
}

#[test]
fn the_examples_that_filter_a_backdrop_keep_its_transparency() {
    let folder = Folder::new();
    let square = |x: u32, y: u32| [255, 255, 255, if (8..24).contains(&x) && (24..40).contains(&y) { 255 } else { 0 }];
    image::RgbaImage::from_fn(64, 64, |x, y| square(x, y).into()).save(folder.path("a.png")).unwrap();
    let flat = "--set tube=false";
    for (example, options) in [("bloom", ""), ("crt", flat), ("rain", ""), ("zigzag", "")] {
        let image =
            exported(&folder, &format!("'{}/{example}.wgsl' --over a.png --alpha {options}", shaders().display()));
        assert!(image.get_pixel(16, 32)[3] == 255 && image.get_pixel(63, 0)[3] < 16, "{example}");
        if example == "bloom" {
            let halo = image.get_pixel(27, 32);
            assert!((20..235).contains(&halo[3]) && halo[0] > 250, "{halo:?}");
        }
    }
}
