//! A model burns away along a glowing edge. Drop your own on the window: it keeps its textures and animations.
//! @linear @samples(4) @loop(3)
//! @camera(position = (1.8, 0.8, 3.0), target = (0, -0.05, 0), fov = 40)
//! @light(sun, directional, direction = (-0.9, -1.1, -0.9), color = #fff1de, intensity = 1.2, shadows)
//! @sky(top = #8496bd, horizon = #465070, ground = #2a2630)

#include <material>
#include <noise>

struct Params {
    amount: f32,    // 0 is whole, and 1 is gone. The presets have keys for it. @range(0, 1) @default(0.42)
    tint: vec3f,    // Multiplies the model's own colours. @color @default(#ffffff)
    // @section("Pattern")
    scale: f32,     // @range(1, 30) @log @default(3.5)
    sweep: f32,     // 0 opens holes everywhere, and 1 wipes along the direction. @range(0, 1) @default(0.45)
    towards: vec3f, // @direction @default(-0.4, -0.9, -0.2)
    blocks: u32,    // Cuts cubes in place of ragged holes. @toggle
    // @section("Edge")
    width: f32,     // @range(0.01, 0.5) @default(0.14)
    // @section("Stage")
    stage: u32,     // Turn it off to export the model alone. @toggle @default(true)
}
@group(0) @binding(0) var<uniform> params: Params;
// From the cut inwards. Its alpha says how much of the surface it covers. @section("Edge")
// @gradient((#ffe9a8, 0, 6), (#ff6a10, 0.16, 2.5), (#8a1204, 0.34), (#0a0606, 0.52), #0a060600)
@group(0) @binding(1) var edge: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

// Returns when a point goes, from 0 to 1.
fn turn_of(position: vec3f) -> f32 {
    let cell = position * params.scale;
    let ragged = 0.5 + 0.42 * noise3(cell) + 0.18 * noise3(cell * 2.7) + 0.07 * noise3(cell * 7.0);
    let is_blocky = params.blocks == 1u;
    let along = 0.5 + 0.5 * dot(select(position, (floor(cell) + 0.5) / params.scale, is_blocky), params.towards);
    return saturate(mix(select(ragged, hash3(cell).x, is_blocky), along, params.sweep));
}

fn lit(look: Material, surface: Surface) -> vec3f {
    let sun = incoming(light, surface.position, normalize(surface.normal));
    let albedo = look.base_color.rgb;
    let eye = to_camera(surface.position);
    let direct = reflectance(albedo, look.metallic, look.smoothness, look.normal, eye, to_light(light, surface.position));
    return sun * direct + albedo * ambient(look.normal) * look.occlusion + look.emissive;
}

@fragment // @enabled(stage)
fn background(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(tone_map(sky_color(camera_ray(uv)) * 0.2), 1.0);
}

// @draw(plane, position = (0, -1, 0), scale = 5, shadows = false) @enabled(stage) @blend(alpha)
@fragment
fn ground(surface: Surface) -> @location(0) vec4f {
    let look = Material(vec4f(0.02, 0.024, 0.036, 1.0), vec3f(0.0), vec3f(0.0, 1.0, 0.0), 0.0, 0.0, 1.0);
    return vec4f(tone_map(lit(look, surface)), 1.0 - smoothstep(0.8, 4.0, length(surface.position.xz)));
}

// @draw(sphere) @cull(none)
@fragment
fn model(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var look = material(surface);
    // At 0 the whole edge lies before the first point, and at 1 the cut lies past the last.
    let inside = (turn_of(surface.position) - mix(-params.width, 1.001, params.amount)) / params.width;
    let glow = textureSample(edge, bilinear, vec2f(inside, 0.5));
    if inside < 0.0 {
        discard;
    }
    // The holes show the inside, which is in shade.
    look.base_color *= vec4f(params.tint * select(0.25, 1.0, is_front), 1.0);
    return vec4f(tone_map(mix(lit(look, surface), glow.rgb, glow.a)), look.base_color.a);
}
