//! One material that is lit in some places only. No light of any kind changes the rest.
//! @linear @samples(4)
//! @camera(position = (0, 1.3, 4.1), target = (0, 0, 0), fov = 36)
//! @sky(top = #9db4dc, horizon = #4a4658, ground = #2b211e)
//! @light(key, directional, direction = (0.6, -0.6, -0.5), color = #fff0dc, intensity = 1.1, shadows)
//! @light(rim, point, position = (2.2, 1.2, -0.6), color = #70b8ff, intensity = 9)
//! @light(fill, spot, position = (-1.8, -2.2, 2.2), direction = (0.5, 0.6, -0.6), color = #ff7a5a, intensity = 7, cone = 50)

#include <lighting>
#include <mesh>
#include <noise>

struct Params {
    threshold: f32, // Where the mask is above this, the surface is lit. @range(0, 1) @default(0.42)

    // @section("Lit part")
    albedo: vec3f,   // @color @default(#e8b866)
    metallic: f32,   // @range(0, 1) @default(0.85)
    smoothness: f32, // @range(0, 1) @default(0.62)

    // @section("Unlit part")
    flat_color: vec3f, // @default(#16c8c0)

    // @section("Both")
    emission: vec3f, // @color(hdr) @default(#000000)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var mask: texture_2d<f32>; // Its red channel. @buffer(size = (1024, 512), data)
@group(0) @binding(2) var bilinear: sampler;

// Bands of noise, laid out so that they meet around a sphere.
// @target(mask) @once
@fragment
fn draw_mask(@location(0) uv: vec2f) -> @location(0) vec4f {
    let turn = uv * vec2f(6.2832, 3.1416);
    let p = vec3f(sin(turn.x) * sin(turn.y), cos(turn.y), cos(turn.x) * sin(turn.y));
    return vec4f(vec3f(0.5 + 0.5 * sin(9.0 * p.y + 4.0 * p.x + 5.0 * noise3(p * 1.8 + 4.0))), 1.0);
}

// 1 on the lit part and 0 on the other, with an edge one pixel wide.
fn lit_share(surface: Surface) -> f32 {
    let past = textureSample(mask, bilinear, surface.uv).r - params.threshold;
    return saturate(past / max(fwidth(past), 1e-5) + 0.5);
}

fn direct(surface: Surface) -> vec3f {
    let normal = normalize(surface.normal);
    let sent = reflectance(params.albedo, params.metallic, params.smoothness, normal, to_camera(surface.position), to_light(light, surface.position));
    return sent * incoming(light, surface.position, normal);
}

@fragment
fn background(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(mix(vec3f(0.035, 0.04, 0.065), vec3f(0.004, 0.004, 0.008), smoothstep(0.1, 0.7, distance(uv, vec2f(0.5)))), 1.0);
}

// @draw(sphere)
@fragment
fn base(surface: Surface) -> @location(0) vec4f {
    let normal = normalize(surface.normal);
    let mirrored = reflect(-to_camera(surface.position), normal);
    let reflection = mix(ambient(mirrored), sky_color(mirrored), params.smoothness) * mix(vec3f(0.04), params.albedo, params.metallic);
    let lit = direct(surface) + params.albedo * (1.0 - params.metallic) * ambient(normal) + reflection;
    return vec4f(mix(params.flat_color, lit, lit_share(surface)) + params.emission, 1.0);
}

// @draw(sphere) @per_light @blend(add)
@fragment
fn other_lights(surface: Surface) -> @location(0) vec4f {
    return vec4f(direct(surface) * lit_share(surface), 0.0);
}
