//! Ripples under the pointer, on an interface sprite that can be clipped and masked.
//! @over(<hills>)

#include <sdf>

struct Params {
    time: f32,
    resolution: vec2f,
    mouse: vec2f,

    // @section("Ripples")
    radius: f32,   // In pixels. @range(0, 600) @default(150)
    strength: f32, // @range(0, 1) @default(0.5)
    speed: f32,    // @range(0, 40) @default(10)

    // @section("Sprite")
    tint: vec4f,
    tiling: vec2f,
    offset: vec2f,
    clip_rect: vec4f, // Left, top, right and bottom, as shares of the picture. @default(0, 0, 1, 1)
    alpha_clip: u32,  // Discards what is clear, so that it leaves the stencil alone. @toggle
    channels: u32,    // The colour mask. @choice(rgba, rgb, rg, gb, rb, r, g, b, none)

    // @section("Stencil")
    porthole: f32,   // The radius of the round mask, which holds 1. @range(0, 1.2) @default(1.2)
    reference: u32,  // @range(0, 255) @default(1)
    comparison: u32, // @choice(equal, not_equal, always, never, less, less_equal, greater, greater_equal)
    operation: u32,  // @choice(keep, zero, replace, invert, increment_clamp, decrement_clamp, increment_wrap, decrement_wrap)
    read_mask: u32,  // @range(0, 255) @default(255)
    write_mask: u32, // @range(0, 255) @default(255)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var image: texture_2d<f32>; // @buffer(size = (1200, 800), format = rgba8unorm, mips)
@group(0) @binding(2) var tiled: sampler;         // @wrap(repeat)

fn rounded(p: vec2f, center: vec2f, half_size: vec2f, radius: f32) -> f32 {
    return saturate(0.5 - (sd_rectangle(p - center, half_size - radius) - radius));
}

// A music player, to have something to ripple.
// @target(image) @once
@fragment
fn draw_interface(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let p = pixel.xy;
    let accent = mix(vec3f(0.1, 0.85, 0.8), vec3f(0.65, 0.4, 1.0), p.x / 1200.0);
    var color = mix(vec3f(0.1, 0.12, 0.22), vec3f(0.05, 0.06, 0.12), p.y / 800.0);
    color = mix(color, vec3f(0.92), rounded(p, vec2f(290.0, 96.0), vec2f(200.0, 16.0), 16.0));
    color = mix(color, vec3f(0.4, 0.44, 0.58), rounded(p, vec2f(210.0, 146.0), vec2f(120.0, 10.0), 10.0));

    let bar = clamp(round(p.x / 30.0), 3.0, 37.0);
    let level = 40.0 + 130.0 * abs(sin(bar * 0.23) * (0.7 + 0.3 * sin(bar * 1.7)));
    color = mix(color, accent, rounded(p, vec2f(bar * 30.0, 380.0), vec2f(9.0, level), 9.0));
    color = mix(color, select(vec3f(0.22, 0.25, 0.38), accent, p.x < 720.0), rounded(p, vec2f(600.0, 596.0), vec2f(518.0, 5.0), 5.0));
    color = mix(color, vec3f(0.95), saturate(16.0 - distance(p, vec2f(720.0, 596.0))));

    let button = clamp(round((p.x - 600.0) / 150.0), -1.0, 1.0);
    let q = (p - vec2f(600.0 + 150.0 * button, 690.0)) * vec2f(select(1.0, -1.0, button < 0.0), 1.0) * (1.0 + 0.5 * abs(button));
    color = mix(color, select(vec3f(0.22, 0.25, 0.38), accent, button == 0.0), saturate(54.0 - length(q)));
    color = mix(color, vec3f(1.0), saturate(min(q.x + 14.0, 13.0 - 0.5 * q.x - 0.87 * abs(q.y))));
    return vec4f(color, 0.94 * rounded(p, vec2f(600.0, 400.0), vec2f(590.0, 390.0), 48.0));
}

// @stencil(ref = 1, pass = replace)
@fragment
fn mask(@builtin(position) pixel: vec4f) {
    if distance(pixel.xy, params.resolution / 2.0) > params.porthole * params.resolution.y {
        discard;
    }
}

struct Sprite {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Sprite {
    let stretch = vec2f(textureDimensions(image)) / params.resolution;
    let half_size = 0.8 * stretch / max(stretch.x, stretch.y);
    return Sprite(vec4f(position.xy * half_size, 0.0, 1.0), vec2f(uv.x, 1.0 - uv.y) * params.tiling + params.offset, color);
}

// @draw(quad) @blend(alpha) @depth(test = always) @color_mask(channels)
// @stencil(ref = reference, compare = comparison, pass = operation, read_mask = read_mask, write_mask = write_mask)
@fragment
fn ripple(sprite: Sprite) -> @location(0) vec4f {
    let d = distance(sprite.pixel.xy, params.mouse);
    let height = sqrt(max(params.radius * params.radius - d * d, 0.0));
    let shift = height * params.strength * 0.0002 * cos(0.2 * (d - 3.0 * params.time * params.speed));

    let texel = textureSample(image, tiled, vec2f(sprite.uv.x - shift, 1.0 - sprite.uv.y)) * params.tint * sprite.color;
    let at = sprite.pixel.xy / params.resolution;
    let alpha = texel.a * f32(all(at >= params.clip_rect.xy) && all(at <= params.clip_rect.zw));
    if params.alpha_clip != 0u && alpha < 0.001 {
        discard;
    }
    return vec4f(texel.rgb + 10.5 * params.strength * shift, alpha);
}
