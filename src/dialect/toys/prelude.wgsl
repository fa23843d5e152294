struct Time {
    elapsed: f32, // @bind(time)
    delta: f32, // @bind(delta_time)
    frame: u32,
}
@group(0) @binding(2) var<uniform> time: Time;
struct Mouse {
    pos: POINTER, // @bind(drag)
    zoom: f32, // @bind(zoom)
    click: i32, // @bind(button)
    start: vec2i, // @bind(drag_start)
    delta: vec2i, // @bind(drag_step)
}
@group(0) @binding(3) var<uniform> mouse: Mouse;
@group(0) @binding(4) var key_states: texture_2d<f32>; // @bind(keyboard)
fn keyDown(code: u32) -> bool {
    return textureLoad(key_states, vec2u(code, 0), 0).x > 0.5;
}
fn keyboard_bits() -> array<vec4u, 2> {
    var bits: array<vec4u, 2>;
    for (var code = 0u; code < 256; code++) {
        bits[code / 128][code / 32 % 4] |= u32(keyDown(code)) << (code % 32);
    }
    return bits;
}
struct DispatchInfo {
    id: u32, // @bind(iteration)
}
@group(0) @binding(6) var<uniform> dispatch: DispatchInfo;
@group(0) @binding(8) var pass_in: texture_2d_array<f32>; // @buffer(layers = 4, format = FORMAT SIZE)
@group(0) @binding(9) var pass_out: texture_storage_2d_array<FORMAT, write>; // @target(pass_in)
@group(0) @binding(12) var nearest: sampler; // @filter(nearest)
@group(0) @binding(13) var bilinear: sampler; // @filter(bilinear)
@group(0) @binding(14) var trilinear: sampler;
@group(0) @binding(15) var nearest_repeat: sampler; // @filter(nearest) @wrap(repeat)
@group(0) @binding(16) var bilinear_repeat: sampler; // @filter(bilinear) @wrap(repeat)
@group(0) @binding(17) var trilinear_repeat: sampler; // @wrap(repeat)
fn passStore(layer: i32, at: vec2i, value: vec4f) {
    textureStore(pass_out, at, layer, value);
}
fn passLoad(layer: i32, at: vec2i, level: i32) -> vec4f {
    return textureLoad(pass_in, at, layer, level);
}
fn passSampleLevelBilinearRepeat(layer: i32, uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(pass_in, bilinear, fract(uv), layer, level);
}
// As on the site, a failed assertion does nothing.
fn assert(index: i32, holds: bool) {}
