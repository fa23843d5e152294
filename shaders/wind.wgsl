//! Streaks that show which way the wind blows, over any backdrop.
//! @over("water.wgsl")

#include <noise>
#include <sdf>

struct Params {
    resolution: vec2f,
    rotation: f32, // At 0 the wind blows to the left. @angle @range(0, 360) @default(15)
    speed: f32,    // In widths of the picture a second. @range(0, 4) @default(2)
    density: f32,  // @range(0, 2) @default(0.4)
    wind_color: vec3f,
    travel: f32,   // @integrate(speed)
}
@group(0) @binding(0) var<uniform> params: Params;
// Red times alpha is a streak's strength. @buffer(size = 1024, format = rgba8unorm, mips, data)
@group(0) @binding(1) var streaks: texture_2d<f32>;
@group(0) @binding(2) var tiled: sampler; // @wrap(repeat)

// @target(streaks) @once
@fragment
fn draw_streaks(@location(0) uv: vec2f) -> @location(0) vec4f {
    var strength = 0.0;
    for (var rows = 40.0; rows < 100.0; rows += 23.0) {
        // One wisp to a row, with a round head and a long tail. Whole waves keep the tile seamless.
        let y = (uv.y + 0.012 * sin(6.2832 * (uv.x + 2.0 * uv.y + rows / 7.0))) * rows;
        let random = hash3(vec3f((floor(y) + rows) % rows, rows, 0.0));
        let along = fract(uv.x - random.x) / mix(0.15, 0.55, random.y);
        let body = smoothstep(0.0, 0.15, along) * smoothstep(1.0, 0.15, along);
        let across = abs(fract(y) - 0.5) * 1024.0 / rows;
        strength += body * (0.85 * smoothstep(0.8 + 2.0 * body * random.z, 0.3, across) + 0.3 * smoothstep(512.0 / rows, 0.0, across));
    }
    return vec4f(vec3f(strength), 1.0);
}

// Blending mixes the backdrop towards the wind's colour by the alpha.
// @blend(alpha)
@fragment
fn blow(@location(0) uv: vec2f) -> @location(0) vec4f {
    let square = vec2f(uv.x, (1.0 - uv.y) * params.resolution.y / params.resolution.x);
    let at = rotate2(square, params.rotation) + vec2f(fract(params.travel), 0.0);
    let streak = textureSample(streaks, tiled, vec2f(at.x, 1.0 - at.y));
    return vec4f(params.wind_color, params.density * streak.r * streak.a);
}
