// Turns the floating-point screen into the bytes that are shown or saved.

override linear: bool;
@group(0) @binding(0) var screen: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index << 1, index) & vec2u(2)) * 2 - 1, 0, 1);
}

@fragment
fn resolve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var color = saturate(textureLoad(screen, vec2u(pixel.xy), 0).rgb);
    if linear {
        color = select(1.055 * pow(color, vec3f(1 / 2.4)) - 0.055, color * 12.92, color < vec3f(0.0031308));
    }
    // Drivers may round a tie either way; this makes 0.5 give 128 on all of them.
    return vec4f(color + 0.01 / 255, 1);
}
