// A backdrop with depth: a dry pool, 10 units a side, whose water line is y = 0.
//! @linear @samples(4)
//! @camera(position = (7.4, 7.3, 7.2), target = (0.5, -1.1, 0.4), fov = 42)
//! @light(sun, directional, direction = (0.55, -0.75, -0.3), color = #fff2dc, intensity = 0.9, shadows)
//! @sky(top = #7fb0ec, horizon = #e2ecf5, ground = #c4ac90, intensity = 0.65)

#include <lighting>
#include <mesh>

struct Params {
    tiles: vec3f,  // @color @default(#cfeef0)
    deck: vec3f,   // @color @default(#c48a68)
    toys: vec3f,   // @color @default(#ff5a48)
}
@group(0) @binding(0) var<uniform> params: Params;

fn lit(surface: Surface, albedo: vec3f, smoothness: f32) -> vec4f {
    let normal = normalize(surface.normal);
    let direct = reflectance(albedo, 0.0, smoothness, normal, to_camera(surface.position), to_light(light, surface.position));
    let color = direct * incoming(light, surface.position, normal) + albedo * ambient(normal);
    let haze = smoothstep(14.0, 60.0, length(surface.position.xz));
    return vec4f(mix(color, sky_color(vec3f(1.0, 0.0, 0.0)), haze), 1.0);
}

// 1 on the joints of a grid of unit tiles, fading where they are finer than a pixel.
fn joints(p: vec2f) -> f32 {
    let blur = fwidth(p) + 1e-4;
    let lines = saturate((0.02 - abs(fract(p + 0.5) - 0.5)) / blur + 0.5) * saturate(0.08 / blur);
    return max(lines.x, lines.y);
}

// @draw(sphere, position = (2.2, 0.15, -2.2), scale = 0.95)
// @draw(torus, position = (1.4, 0.1, 2.3), rotation = (18, 0, 12), scale = 1.35)
@fragment
fn toys(surface: Surface) -> @location(0) vec4f {
    let stripe = sin(surface.uv.x * 25.1327);
    return lit(surface, mix(params.toys, vec3f(0.9), saturate(stripe / (fwidth(stripe) + 1e-4) + 0.5)), 0.75);
}

// The bed, which slopes down towards +x from 1.7 below the water line, then pillars, then the four sides.
// @draw(plane, position = (0, -3.05, 0), rotation = (0, 0, -15), scale = (5.3, 1, 5))
// @draw(cube, position = (-1.2, -0.8, -2.4), rotation = 20, scale = (0.55, 2.7, 0.55))
// @draw(cube, position = (-1.7, -1, 1), rotation = -15, scale = (0.55, 2.4, 0.55))
// @draw(cube, position = (-35, -1.95, 0), scale = (30, 3.05, 5))
// @draw(cube, position = (35, -1.95, 0), scale = (30, 3.05, 5))
// @draw(cube, position = (0, -1.95, -35), scale = (65, 3.05, 30))
// @draw(cube, position = (0, -1.95, 35), scale = (65, 3.05, 30))
@fragment
fn basin(surface: Surface) -> @location(0) vec4f {
    let p = surface.position;
    let facing = abs(surface.normal);
    let on_face = select(select(p.xy, p.zy, facing.x > facing.z), p.xz, facing.y > 0.5);
    let is_deck = facing.y > 0.99 && p.y > 0.85;
    let is_rim = max(abs(p.x), abs(p.z)) < 5.6;
    let joint = joints(on_face * select(1.6, 1.0 / 1.4, is_deck));
    let stone = select(params.tiles, select(params.deck, 0.3 + params.deck * 0.9, is_rim), is_deck);
    return lit(surface, stone * (1.0 - 0.35 * joint), 0.3);
}

// Last, and only where nothing else is.
// @draw(cube, scale = 500, shadows = false) @cull(front) @depth(write = false)
@fragment
fn sky(surface: Surface) -> @location(0) vec4f {
    let ray = -to_camera(surface.position);
    return vec4f(sky_color(vec3f(ray.x, max(ray.y, 0.0), ray.z)), 1.0);
}
