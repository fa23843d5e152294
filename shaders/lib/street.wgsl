// A backdrop with depth and bright lights: a wet street at dusk.
//! @linear @samples(4)
//! @camera(position = (1.2, 2.2, 12), target = (-0.6, 5.2, -12), fov = 50)

#include <mesh>
#include <noise>

struct Params {
    traffic: f32, // How fast the cars drive. @range(0, 20) @default(6)
    zenith: vec3f, // @color @default(#27407e)
    dusk: vec3f,   // The horizon, and the haze. @color @default(#f09a72)
    lamps: vec3f,  // @color @default(#ffc27a)
    windows: f32,  // The share that is lit. @range(0, 1) @default(0.42)
    driven: f32,   // @integrate(traffic)
}
@group(0) @binding(0) var<uniform> params: Params;

const HALF_WIDTH = 8.0;
const BLOCK = 9.0;

fn dusk_sky(ray: vec3f) -> vec3f {
    let glow = exp(-7.0 * max(ray.y, 0.0));
    return mix(mix(params.zenith, 0.25 * params.dusk + 1.2 * params.zenith, sqrt(glow)), params.dusk, glow);
}

fn hazy(color: vec3f, position: vec3f) -> vec4f {
    let away = distance(position, transform.camera_position);
    return vec4f(mix(dusk_sky(-to_camera(position)), color, exp(-away * away * 3.5e-5)), 1.0);
}

// How much of the street lamps' light falls on a point.
fn lamplight(p: vec3f) -> vec3f {
    let offset = vec3f(abs(p.x) - 5.5, p.y - 5.0, (fract(p.z / 14.0 + 0.5) - 0.5) * 14.0);
    return params.lamps * 14.0 / (6.0 + dot(offset, offset));
}

// Buildings on both sides, and after them the lamp posts.
@vertex
fn place_block(vertex: MeshVertex, @builtin(instance_index) index: u32) -> Surface {
    let side = f32(index % 2u) * 2.0 - 1.0;
    let row = f32(index / 2u);
    let random = hash3(vec3f(row, side, 5.0));
    var size = vec3f(5.0, 5.0 + 9.0 * random.x * random.x + 0.25 * row, 0.47 * BLOCK);
    var center = vec3f(side * (HALF_WIDTH + size.x + 1.5 * random.y), size.y, 22.0 - row * BLOCK);
    if index >= 48u {
        size = vec3f(0.06, 2.5, 0.06);
        center = vec3f(side * 5.5, size.y, (24.0 - row) * 14.0);
    }
    var moved = vertex;
    moved.position = center + size * vertex.position;
    moved.color = vec4f(random, f32(index < 48u));
    return to_world(moved);
}

// @draw(cube, vertex = place_block, instances = 68)
@fragment
fn buildings(surface: Surface) -> @location(0) vec4f {
    let p = surface.position;
    let grid = vec2f(select(p.x, p.z, abs(surface.normal.x) > 0.5) / 1.7, p.y / 2.4);
    let blur = fwidth(grid) + 1e-4;
    let inside = saturate((vec2f(0.29, 0.26) - abs(fract(grid) - 0.5)) / blur + 0.5);
    let room = hash3(vec3f(grid, sign(p.x) + 3.0 * surface.normal.z + 0.5));

    let wall = mix(vec3f(0.2, 0.1, 0.08), vec3f(0.13, 0.15, 0.2), surface.color.z) * (lamplight(p) + 2.2 * params.zenith + 0.1);
    let lit = mix(vec3f(1.0, 0.5, 0.16), vec3f(0.55, 0.8, 1.0), room.y * room.y * room.y) * (0.25 + 1.1 * room.z);
    let shop = (0.55 + 0.45 * cos(6.28 * (surface.color.y + vec3f(0.0, 0.33, 0.67)))) * 1.3;
    let glass = select(select(0.35 * params.zenith, lit, room.x < params.windows), shop, p.y < 2.4);
    return hazy(mix(wall, glass, inside.x * inside.y) * mix(0.05, 1.0, surface.color.a), p);
}

// @draw(plane, vertex = mesh_vertex, scale = 400)
@fragment
fn road(surface: Surface) -> @location(0) vec4f {
    let p = surface.position;
    let ray = -to_camera(p);
    let wet = 0.6 + 0.4 * noise2(p.xz * vec2f(0.5, 0.9));
    let dash = saturate((0.08 - abs(p.x)) / fwidth(p.x) + 0.5) * step(0.5, fract(p.z / 5.0));
    let paving = select(0.045 + 0.45 * dash, 0.11, abs(p.x) > 5.0);
    // The road mirrors the strip of sky between the buildings.
    let open = smoothstep(0.32, 0.0, abs(ray.x + transform.camera_position.x * 0.01));
    let mirrored = dusk_sky(vec3f(ray.x, -ray.y, ray.z)) * wet * (0.12 + 0.88 * open) * exp(7.0 * min(ray.y, 0.0));
    return hazy(paving * (lamplight(p) + 2.0 * params.zenith) + mirrored, p);
}

// @draw(cube, vertex = mesh_vertex, scale = 500) @cull(front) @depth(write = false)
@fragment
fn sky(surface: Surface) -> @location(0) vec4f {
    return vec4f(dusk_sky(-to_camera(surface.position)), 1.0);
}

struct Glow {
    @builtin(position) pixel: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
    @location(2) core: f32,
}

// Street lamps, then pairs of car lights. Each comes twice: itself, and its streak on the wet road.
@vertex
fn place_glow(@location(0) position: vec3f, @builtin(instance_index) index: u32) -> Glow {
    let number = index / 2u;
    let side = f32(number % 2u) * 2.0 - 1.0;
    var center = vec3f(side * 5.5, 5.1, -14.0 * f32(number / 2u));
    var color = params.lamps;
    var size = vec2f(2.2);
    if number >= 20u {
        let car = f32(number / 2u - 10u);
        let lane = f32(number / 2u % 2u) * 2.0 - 1.0;
        let along = fract(car * 0.382 - lane * params.driven / 150.0);
        center = vec3f(lane * 2.4 + side * 0.7, 0.7, 8.0 - 150.0 * (1.0 - along));
        color = select(vec3f(0.9, 0.9, 0.8), vec3f(1.0, 0.05, 0.03), lane > 0.0) * smoothstep(0.0, 0.2, along) * smoothstep(1.0, 0.93, along);
        size = vec2f(1.0);
    }
    let back = to_camera(center);
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), back));
    var corner = center + 0.6 * back + right * position.x * size.x + cross(back, right) * position.y * size.y;
    let is_streak = index % 2u == 1u;
    if is_streak {
        let eye = transform.camera_position;
        let share = center.y / (center.y + max(eye.y, 0.1)) + 0.2 * position.y * min(center.y, 1.0);
        corner = mix(center, eye, share) * vec3f(1.0, 0.0, 1.0) + vec3f(0.0, 0.03, 0.0) - right * position.x * size.x * 0.6 * (1.0 - share);
    }
    return Glow(transform.view_projection * vec4f(corner, 1.0), position.xy, color, f32(!is_streak));
}

// @draw(quad, vertex = place_glow, instances = 72) @blend(add) @cull(none)
@fragment
fn glows(glow: Glow) -> @location(0) vec4f {
    let away = length(glow.corner);
    let halo = saturate(1.0 - away);
    return vec4f(glow.color * (0.55 * halo * halo * mix(1.0, halo, glow.core) + 7.0 * glow.core * smoothstep(0.14, 0.08, away)), 0.0);
}
