//! A saw-tooth edge that tints, cuts or tears a picture.
//! @over(<hills>)

struct Params {
    resolution: vec2f,
    far_side: u32,  // What happens beyond the edge. @choice(tint, cut, tear) @default(tear)
    width: f32,     // How far the teeth reach. @range(0, 0.25) @default(0.03)
    frequency: f32, // Teeth from bottom to top. @range(1, 40) @default(8)
    gap: f32,       // How far a tear pulls the sides apart. @range(0, 0.4) @default(0.06)
    tint: vec4f,    // Alpha is its strength. @color @default(#19c2d8c0)
    paper: vec3f,   // What shows through a cut or a tear. @color @default(#f3ead8)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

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

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    // A tear moves each side half of the gap outwards.
    let pull = vec2f(select(0.0, params.gap / 2.0, params.far_side == 2u), 0.0);
    let past_near = beyond_edge(uv + pull);
    let past_far = beyond_edge(uv - pull);
    let near_cover = saturate(0.5 - past_near);
    let far_cover = select(saturate(0.5 + past_far), 0.0, params.far_side == 1u);

    let seen = textureSample(scene_color, bilinear, select(uv - pull, uv + pull, past_near + past_far < 0.0));
    let tinted = mix(seen.rgb, params.tint.rgb * (0.25 + dot(seen.rgb, vec3f(0.4, 0.6, 0.2))), params.tint.a);
    let far = select(seen.rgb, tinted, params.far_side == 0u);
    let shadow = 1.0 - 0.45 * exp(-max(past_near, 0.0) / (0.012 * params.resolution.y));
    let paper_cover = 1.0 - near_cover - far_cover;
    return vec4f(seen.rgb * near_cover + far * far_cover + params.paper * shadow * paper_cover, mix(seen.a, 1.0, paper_cover));
}
