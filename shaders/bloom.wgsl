//! Bloom: bright light is blurred down a chain of ever smaller buffers, and added back on the way up.
//! @over(<street>) @linear

#include <color>

struct Params {
    resolution: vec2f,
    threshold: f32, // Only light above this blooms. @range(0, 2) @default(0.55)
    intensity: f32, // @range(0, 6) @default(1.6)
    spread: f32,    // How much each wider blur counts. @range(0, 1.5) @default(0.9)
    stretch: f32,   // Widens it, as an anamorphic lens does. @range(1, 3) @default(1)
    tint: vec3f,
    exposure: f32,  // @range(0.25, 4) @log @default(1.2)
    transparent: u32, // @bind(transparent)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(1) @binding(0) var level1: texture_2d<f32>; // @buffer(scale = 0.5)
@group(1) @binding(1) var level2: texture_2d<f32>; // @buffer(scale = 0.25)
@group(1) @binding(2) var level3: texture_2d<f32>; // @buffer(scale = 0.125)
@group(1) @binding(3) var level4: texture_2d<f32>; // @buffer(scale = 0.0625)
@group(1) @binding(4) var level5: texture_2d<f32>; // @buffer(scale = 0.03125)

// Five filtered reads around `uv`, which serve both to shrink and to enlarge.
fn blur(source: texture_2d<f32>, uv: vec2f) -> vec4f {
    let step = vec2f(params.stretch, 1.0) / vec2f(textureDimensions(source));
    let corners = textureSample(source, bilinear, uv + step) + textureSample(source, bilinear, uv - step)
        + textureSample(source, bilinear, uv + step * vec2f(1.0, -1.0)) + textureSample(source, bilinear, uv - step * vec2f(1.0, -1.0));
    return (corners + textureSample(source, bilinear, uv)) / 5.0;
}

// The backdrop's alpha counts only in an export that keeps alpha.
fn backdrop(uv: vec2f) -> vec4f {
    let seen = textureSample(scene_color, bilinear, uv);
    return vec4f(seen.rgb, select(1.0, saturate(seen.a), params.transparent != 0u));
}

@fragment // @target(level1)
fn bright(@location(0) uv: vec2f) -> @location(0) vec4f {
    let seen = backdrop(uv);
    let color = seen.rgb * seen.a;
    let brightest = max(max(color.r, color.g), max(color.b, 1e-4));
    return vec4f(color * max(brightest - params.threshold, 0.0) / brightest, 1.0);
}

@fragment // @target(level2)
fn down2(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level1, uv); }

@fragment // @target(level3)
fn down3(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level2, uv); }

@fragment // @target(level4)
fn down4(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level3, uv); }

@fragment // @target(level5)
fn down5(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level4, uv); }

@fragment // @target(level4) @blend(add)
fn up4(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level5, uv) * params.spread; }

@fragment // @target(level3) @blend(add)
fn up3(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level4, uv) * params.spread; }

@fragment // @target(level2) @blend(add)
fn up2(@location(0) uv: vec2f) -> @location(0) vec4f { return blur(level3, uv) * params.spread; }

@fragment
fn compose(@location(0) uv: vec2f) -> @location(0) vec4f {
    let glow = textureSample(level2, bilinear, uv).rgb * params.intensity * params.tint / 3.0;
    let seen = backdrop(uv);
    // Where the backdrop is transparent, the glow covers as much as it is bright.
    let halo = tone_map(glow * params.exposure);
    let alpha = mix(max(max(halo.r, halo.g), halo.b), 1.0, seen.a);
    let color = mix(halo, tone_map((seen.rgb + glow) * params.exposure), seen.a);
    return vec4f(color / max(alpha, 1e-4), alpha);
}
