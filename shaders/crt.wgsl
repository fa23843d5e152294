//! Pixel art on a CRT: the scene is cut down to a few pixels and colours, and a curved tube draws them line by line.
//! @over(<street>) @linear @canvas(aspect = (4, 3))

#include <color>
#include <sdf>

struct Params {
    resolution: vec2f,
    time: f32,
    // @section("Pixel art")
    pixels: vec2u,   // Across and down. @range(32, 400) @default(192, 144)
    shades: u32,     // Of each channel, or along the palette. @range(2, 16) @default(8)
    dither: f32,     // @range(0, 1) @default(0.55)
    recolor: f32,    // Swaps the scene's colours for the palette's, by brightness. @range(0, 1) @default(0.45)
    // @section("Tube")
    tube: u32,       // Without it, the pixels are shown as they are. @toggle @default(true)
    curvature: f32,  // @range(0, 1) @default(0.35)
    scanlines: f32,  // How thin the beam is. @range(0, 1) @default(0.85)
    softness: f32,   // Blends each pixel into the next along its line. @range(0.05, 1) @default(0.45)
    mask: u32,       // The pattern of the phosphors. @choice(aperture, slots, none)
    halation: f32,   // Light that spreads in the glass. @range(0, 1) @default(0.2)
    hum: f32,        // A bright band that rolls down the picture. @range(0, 1) @default(0.2)
    brightness: f32, // @range(0.5, 2.5) @default(1.1)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
// From the darkest shade to the lightest. @gradient(#0d0a24, #3b1f6b, #b8337a, #ff8a4c, #fff4c4)
@group(0) @binding(3) var palette: texture_2d<f32>;
// Grades the scene before its colours are cut down. @curve((0, 0), (0.3, 0.2), (0.65, 0.68), (1, 1))
@group(0) @binding(4) var contrast: texture_2d<f32>;
@group(1) @binding(0) var art: texture_2d<f32>;  // @buffer(size = pixels)
@group(1) @binding(1) var glow: texture_2d<f32>; // @buffer(size = pixels)

// Returns a pixel's threshold in a 4 x 4 Bayer pattern, from -0.5 to 0.5.
fn bayer(pixel: vec2u) -> f32 {
    let pairs = (vec2u(pixel.x ^ pixel.y) >> vec2u(0, 1)) % 2 * 2 + (vec2u(pixel.y) >> vec2u(0, 1)) % 2;
    return (f32(4 * pairs.x + pairs.y) + 0.5) / 16.0 - 0.5;
}

fn graded(level: f32) -> f32 {
    return textureSample(contrast, bilinear, vec2f(level, 0.5)).r;
}

@fragment // @target(art)
fn reduce(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    // Four reads across the pixel keep thin things from flickering as they move.
    var light = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = (vec2f(vec2u(corner % 2, corner / 2)) - 0.5) * 0.4 / params.resolution;
        light += saturate(textureSample(scene_color, bilinear, uv + offset)) / 4.0;
    }
    // Shades are spaced evenly in sRGB, where they look even. The fourth number is the brightness.
    let seen = vec4f(linear_to_srgb(light.rgb), linear_to_srgb(vec3f(luminance(light.rgb))).x);
    let levels = vec4f(graded(seen.r), graded(seen.g), graded(seen.b), graded(seen.a));
    let steps = f32(max(params.shades, 2u) - 1u);
    let shade = saturate(round(levels * steps + params.dither * bayer(vec2u(pixel.xy))) / steps);
    let swapped = textureSample(palette, bilinear, vec2f(shade.a, 0.5)).rgb;
    return vec4f(mix(srgb_to_linear(shade.rgb), swapped, params.recolor), step(0.5, light.a));
}

@fragment // @target(glow)
fn spread(@location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var index = 0u; index < 25u; index++) {
        let offset = vec2f(vec2u(index % 5, index / 5)) - 2.0;
        let color = textureSample(art, bilinear, uv + 1.5 * offset / params.resolution).rgb;
        sum += vec4f(color, 1.0) * exp(-0.35 * dot(offset, offset));
    }
    return sum / sum.a;
}

// Returns the light that one line casts on a point. A bright beam is wider, and none is thinner than the `blur`.
fn beam(point: vec2f, line: f32, blur: f32) -> vec3f {
    let between = fract(point.x - 0.5);
    let x = floor(point.x - 0.5) + 0.5 + saturate((between - 0.5) / params.softness + 0.5);
    let color = textureSampleLevel(art, bilinear, vec2f(x, line) / vec2f(params.pixels), 0.0).rgb;
    let width = mix(vec3f(0.5), 0.1 + 0.14 * sqrt(color), params.scanlines);
    let variance = width * width + 0.15 * blur * blur;
    return color * exp(-0.5 * (point.y - line) * (point.y - line) / variance) * inverseSqrt(6.283 * variance);
}

// The mask lies on the window's own pixels, since any other pitch would make moiré.
fn phosphors(pixel: vec2f) -> vec3f {
    let cell = vec2u(pixel / max(round(params.resolution.y / 900.0), 1.0));
    let stripes = select(vec3f(0.85), vec3f(1.3), vec3u(cell.x % 3) == vec3u(0, 1, 2));
    let is_gap = params.mask == 1u && (cell.y + cell.x / 3 % 2 * 2) % 4 == 0u;
    return select(stripes * select(1.0, 0.55, is_gap), vec3f(1.0), params.mask == 2u);
}

@fragment
fn screen(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    if params.tube == 0u {
        return textureLoad(art, vec2u(uv * vec2f(params.pixels)), 0);
    }
    let centered = (uv * 2.0 - 1.0) * 1.05;
    let bent = centered * (1.0 + 0.16 * params.curvature * centered.yx * centered.yx);
    let at = bent * 0.5 + 0.5;
    let point = at * vec2f(params.pixels);
    let line = floor(point.y) + 0.5;
    let blur = fwidth(point.y);
    let lines = beam(point, line - 1.0, blur) + beam(point, line, blur) + beam(point, line + 1.0, blur);
    let band = 1.0 + 0.5 * params.hum * pow(fract(at.y - params.time / 6.0), 4.0);
    let halo = textureSample(glow, bilinear, at).rgb * params.halation;
    let falloff = 1.0 - 0.4 * pow(saturate(length(bent) / 1.414), 3.0);
    let picture = (lines * phosphors(pixel.xy) * band + halo) * falloff * params.brightness;

    // The picture's edge is mirrored in the plastic around the glass.
    let half_size = vec2f(params.resolution.x / params.resolution.y, 1.0);
    let outside = sd_rectangle(bent * half_size, half_size - 0.07) - 0.07;
    let mirrored = textureSample(glow, bilinear, 1.0 - abs(1.0 - abs(at))).rgb;
    let frame = (0.004 + 0.2 * mirrored) * exp(-22.0 * outside) * saturate(outside * 70.0);
    return vec4f(mix(picture + 0.002, frame, saturate(outside / fwidth(outside) + 0.5)), 1.0);
}
