//! This module generates the built-in textures.

use image::{DynamicImage, Rgba, RgbaImage};

pub fn generate(name: &str) -> DynamicImage {
    let solid = |texel| RgbaImage::from_pixel(1, 1, Rgba(texel));
    let grey = |level| Rgba([level, level, level, 255]);
    DynamicImage::from(match name {
        "white" => solid([255; 4]),
        "black" => solid([0, 0, 0, 255]),
        "grey" => solid([128, 128, 128, 255]),
        "red" => solid([255, 0, 0, 255]),
        "flat_normal" => solid([128, 128, 255, 255]),
        "checker" => RgbaImage::from_fn(256, 256, |x, y| grey(if (x / 32 + y / 32) % 2 == 0 { 230 } else { 60 })),
        "noise" => RgbaImage::from_fn(256, 256, |x, y| {
            Rgba((xxhash_rust::xxh3::xxh3_64(&[x as u8, y as u8]) as u32).to_le_bytes())
        }),
        _ => RgbaImage::from_fn(512, 512, |x, y| {
            test_card(x, y).map_or_else(|| grey(if x % 32 == 0 || y % 32 == 0 { 190 } else { 52 }), Rgba)
        }),
    })
}

/// Draws a disc of colour bars over a grey ramp, and corners that tell which way is up: red is the top left. Returns
/// `None` where the background shows.
fn test_card(x: u32, y: u32) -> Option<[u8; 4]> {
    const BARS: [[u8; 3]; 6] =
        [[235, 205, 60], [60, 200, 215], [70, 190, 90], [200, 70, 190], [225, 65, 55], [55, 85, 215]];
    let radius = (f64::from(x) - 255.5).hypot(f64::from(y) - 255.5);
    let [red, green, blue] = match (x / 64, y / 64) {
        (0, 0) => BARS[4],
        (7, 0) => BARS[2],
        (0, 7) => BARS[5],
        _ if radius > 226.0 => return None,
        _ if radius > 222.0 => [240; 3],
        (1..=6, 1..=3) => BARS[x as usize / 64 - 1],
        (_, 4) => [(x.saturating_sub(32) * 255 / 448).min(255) as u8; 3],
        (column @ 1..=6, 5) => [if (x >> ((6 - column) / 2 + 1)).is_multiple_of(2) { 235 } else { 20 }; 3],
        _ => [128; 3],
    };
    Some([red, green, blue, 255])
}
