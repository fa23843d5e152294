//! A saw-tooth edge that tints, cuts or tears a picture.

#include <noise>

struct Params {
    time: f32,
    resolution: vec2f,
    far_side: u32,  // What happens beyond the edge. @choice(tint, cut, tear) @default(tear)
    width: f32,     // How far the teeth reach. @range(0, 0.25) @default(0.03)
    frequency: f32, // Teeth from bottom to top. @range(1, 40) @default(8)
    gap: f32,       // How far a tear pulls the sides apart. @range(0, 0.4) @default(0.06)
    tint: vec4f,    // Alpha is its strength. @color @default(#19c2d8c0)
    paper: vec3f,   // What shows through a cut or a tear. @color @default(#f3ead8)
}
@group(0) @binding(0) var<uniform> params: Params;

// The triangle wave through (0, 0), (0.25, 1), (0.75, -1) and (1, 0).
fn tri(t: f32) -> f32 {
    return 1.0 - 4.0 * abs(fract(t + 0.25) - 0.5);
}

// How many pixels `uv` lies beyond the edge, measured square to it.
fn beyond_edge(uv: vec2f) -> f32 {
    let edge = 0.5 + params.width * tri((1.0 - uv.y) * params.frequency);
    let slope = 4.0 * params.width * params.frequency * params.resolution.x / params.resolution.y;
    return (uv.x - edge) * params.resolution.x * inverseSqrt(1.0 + slope * slope);
}

// Ridges at sunset.
fn picture(uv: vec2f) -> vec3f {
    let p = vec2f((uv.x - 0.5) * params.resolution.x / params.resolution.y, 1.0 - uv.y);
    let pixel = 1.0 / params.resolution.y;
    let to_sun = distance(p, vec2f(0.0, 0.6));
    var color = mix(vec3f(1.0, 0.62, 0.36), vec3f(0.27, 0.2, 0.5), smoothstep(0.4, 1.05, p.y));
    color += vec3f(0.5, 0.25, 0.1) * exp(-4.0 * to_sun);
    color = mix(color, vec3f(1.0, 0.95, 0.78), saturate((0.17 - to_sun) / pixel));
    for (var ridge = 0.0; ridge < 5.0; ridge += 1.0) {
        let near = ridge / 4.0;
        let x = p.x * (2.6 - near) + params.time * 0.03 * (1.0 + ridge);
        let top = 0.52 - 0.37 * near + 0.13 * fbm2(vec2f(x, 3.7 * ridge + 0.4), 4);
        let rock = mix(vec3f(0.86, 0.42, 0.42), vec3f(0.1, 0.07, 0.22), sqrt(near));
        color = mix(color, rock + vec3f(0.7, 0.35, 0.35) * (top - p.y) * (1.0 - near), saturate((top - p.y) / pixel));
    }
    return color;
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    // A tear moves each side half of the gap outwards.
    let pull = vec2f(select(0.0, params.gap / 2.0, params.far_side == 2u), 0.0);
    let past_near = beyond_edge(uv + pull);
    let past_far = beyond_edge(uv - pull);
    let near_cover = saturate(0.5 - past_near);
    let far_cover = select(saturate(0.5 + past_far), 0.0, params.far_side == 1u);

    let seen = picture(select(uv - pull, uv + pull, past_near + past_far < 0.0));
    let tinted = mix(seen, params.tint.rgb * (0.25 + dot(seen, vec3f(0.4, 0.6, 0.2))), params.tint.a);
    let far = select(seen, tinted, params.far_side == 0u);
    let shadow = 1.0 - 0.45 * exp(-max(past_near, 0.0) / (0.012 * params.resolution.y));
    return vec4f(seen * near_cover + far * far_cover + params.paper * shadow * (1.0 - near_cover - far_cover), 1.0);
}
