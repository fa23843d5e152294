//! @camera(fov = 50)
struct Params {
    speed: f32, // @default(1)
    tint: vec3f,
    on: u32, // @toggle
    mode: u32, // @choice(soft, hard)
    keys: u32,
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var photo: texture_2d<f32>;

@fragment
fn main() -> @location(0) vec4f {
    return textureLoad(photo, vec2(0), 0) * params.speed;
}
