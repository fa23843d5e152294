//! Fog, and a ring of light that sweeps over the game's world. Change anything here and save while the game runs.
//! @linear @over(<street>)

struct Params {
    time: f32,
    inverse_view_projection: mat4x4f,
    view: mat4x4f,
    camera_position: vec3f,
    fog_color: vec3f,  // @color @default(#6080c0)
    fog_distance: f32, // Half of a colour is lost over this distance. @range(1, 100) @default(30)
    ring_color: vec3f, // @color(hdr) @default(#ffa030)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@group(0) @binding(2) var scene_depth: texture_2d<f32>;

@fragment
fn main(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureLoad(scene_color, vec2i(pixel.xy), 0).rgb;
    let depth = textureLoad(scene_depth, vec2i(pixel.xy), 0).r;

    // The depth is measured along the view axis, so the ray is scaled to advance by 1 along that.
    let near = params.inverse_view_projection * vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1);
    let ray = near.xyz / near.w - params.camera_position;
    let world = params.camera_position + ray / -(params.view * vec4f(ray, 0)).z * depth;

    let ring = smoothstep(0.3, 0.0, abs(length(world.xz) - 1 - fract(params.time / 4) * 12));
    let visibility = exp2(-depth / params.fog_distance);
    return vec4f(mix(params.fog_color, color + ring * params.ring_color, visibility), 1);
}
