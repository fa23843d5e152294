// Colour spaces and tone mapping.

fn srgb_to_linear(color: vec3f) -> vec3f {
    let curved = pow(max((color + 0.055) / 1.055, vec3f(0.0)), vec3f(2.4));
    return select(curved, color / 12.92, color <= vec3f(0.04045));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(color, vec3f(0.0)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, color * 12.92, color <= vec3f(0.0031308));
}

// The brightness of a colour in linear light.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Hue, saturation and value each run from 0 to 1.
fn hsv_to_rgb(hsv: vec3f) -> vec3f {
    let hue = saturate(abs(fract(hsv.x + vec3f(1.0, 2.0 / 3.0, 1.0 / 3.0)) * 6.0 - 3.0) - 1.0);
    return hsv.z * mix(vec3f(1.0), hue, hsv.y);
}

// Brings unbounded linear light into 0 to 1. Dark colours stay as they are, and highlights roll off.
fn tone_map(light: vec3f) -> vec3f {
    let x = max(light, vec3f(0.0));
    return x * inverseSqrt(1.0 + x * x);
}
