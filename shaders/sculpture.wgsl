//! A ray-marched sculpture with soft shadows and reflections. Drag to look around it.
//! @linear

#include <color>
#include <sdf>

struct Params {
    resolution: vec2f,
    mouse: vec4f,
    phase: f32, // @integrate(speed)

    // @section("Shape")
    speed: f32,     // @range(0, 3) @default(0.5)
    melt: f32,      // How far the drops flow into each other. @range(0, 1) @default(0.45)
    spread: f32,    // How far the drops travel. @range(0, 1.2) @default(0.62)
    ring: u32,      // @toggle @default(true)

    // @section("Materials")
    drops: vec3f,   // @color @default(#f0401c)
    metal: vec3f,   // The ring. @color @default(#ffc46b)
    ground: vec3f,  // @color @default(#7f93b2)
    gloss: f32,     // How much the drops and the ground mirror. @range(0, 1) @default(0.6)

    // @section("Light")
    sun: vec3f,       // Points at the sun. @direction @default(-0.6, 0.62, 0.5)
    sunlight: vec3f,  // @color(hdr) @default(2.6, 2.45, 2.2)
    sky: vec3f,       // @color @default(#4f8be0)
    haze: vec3f,      // The horizon. @color @default(#ecdfd6)
    softness: f32,    // Of the shadows. @range(0.01, 0.5) @log @default(0.12)

    // @section("View")
    orbit: f32,       // @angle @default(25)
    framing: vec2f,   // Shifts the picture. @pad @range(-0.5, 0.5)
}
@group(0) @binding(0) var<uniform> params: Params;

const CENTER = vec3f(0.0, 1.3, 0.0);
// Everything but the ground lies within this distance of the centre.
const REACH = 1.9;
const MISS = 1e4;

fn drops(p: vec3f) -> f32 {
    var d = sd_sphere(p, 0.45);
    for (var i = 1.0; i < 5.0; i += 1.0) {
        let at = sin(params.phase * vec3f(0.9, 0.7, 1.1) + i * vec3f(1.7, 2.5, 4.1));
        d = smooth_union(d, sd_sphere(p - at * params.spread * 0.85, 0.14 + 0.05 * i), params.melt);
    }
    return d;
}

fn ring(p: vec3f) -> f32 {
    let spun = rotate2(p.xz, 0.4 * params.phase);
    let tilted = rotate2(vec2f(spun.x, p.y), 0.45);
    return select(MISS, sd_torus(vec3f(tilted, spun.y), 1.3, 0.07), params.ring != 0u);
}

fn sculpture(p: vec3f) -> f32 {
    return min(drops(p - CENTER), ring(p - CENTER));
}

// Marches a ray. Returns how far away the sculpture is, and how much of a soft light gets past it.
fn march(origin: vec3f, ray: vec3f) -> vec2f {
    let closest = dot(CENTER - origin, ray);
    var t = max(closest - REACH, 0.02);
    var lit = 1.0;
    if distance(origin + ray * closest, CENTER) < REACH + 0.4 {
        for (var step = 0; step < 64 && t < closest + REACH; step++) {
            let d = sculpture(origin + ray * t);
            if d < 0.001 {
                return vec2f(t, 0.0);
            }
            lit = min(lit, d / min(params.softness * t, 0.4));
            t += d;
        }
    }
    return vec2f(MISS, smoothstep(0.0, 1.0, lit));
}

fn normal_at(p: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = vec3f(vec3u(corner, corner >> 1u, corner ^ (corner >> 1u)) & vec3u(1u)) * 2.0 - 1.0;
        sum += offset * sculpture(p + 0.002 * offset);
    }
    return normalize(sum);
}

fn sky(ray: vec3f) -> vec3f {
    let sun = smoothstep(0.975, 0.995, dot(ray, params.sun));
    return mix(params.haze, params.sky, 1.0 - exp(-7.0 * max(ray.y, 0.0))) + params.sunlight * sun * 5.0;
}

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let p = ((pixel.xy - 0.5 * params.resolution) / params.resolution.y - params.framing) * vec2f(1.0, -1.0);
    let drag = select(0.0, (params.mouse.x - params.mouse.z) / params.resolution.y, params.mouse.z > 0.0);
    let turn = params.orbit - 3.0 * drag;
    var origin = vec3f(6.0 * sin(turn), 2.3, 6.0 * cos(turn));
    let forward = normalize(CENTER - vec3f(0.0, 0.22, 0.0) - origin);
    let right = normalize(cross(forward, vec3f(0.0, 1.0, 0.0)));
    var ray = normalize(p.x * right + p.y * cross(right, forward) + 1.85 * forward);

    // Each bounce adds the light of one surface, and passes on what that surface mirrors.
    var light = vec3f(0.0);
    var carried = vec3f(1.0);
    for (var bounce = 0; bounce < 2; bounce++) {
        let to_sculpture = march(origin, ray).x;
        let t = min(to_sculpture, select(MISS, -origin.y / ray.y, ray.y < 0.0));
        if t >= MISS {
            break;
        }
        let hit = origin + ray * t;
        var normal = vec3f(0.0, 1.0, 0.0);
        var albedo = params.ground;
        var mirrored = vec3f(0.05 * params.gloss);
        var open = 1.0 - 0.9 / (1.0 + dot(hit - CENTER, hit - CENTER));
        if t == to_sculpture {
            normal = normal_at(hit);
            open = saturate(0.4 + 2.4 * sculpture(hit + 0.25 * normal));
            let is_ring = ring(hit - CENTER) < drops(hit - CENTER);
            albedo = select(params.drops, 0.15 * params.metal, is_ring);
            mirrored = select(2.0 * mirrored, 0.8 * params.metal, is_ring);
        }
        mirrored += (1.0 - mirrored) * params.gloss * pow(saturate(1.0 + dot(ray, normal)), 5.0);
        origin = hit + 0.004 * normal;
        let direct = params.sunlight * 0.45 * saturate(dot(normal, params.sun)) * march(origin, params.sun).y;
        let ambient = mix(0.4 * params.ground * params.haze, 0.5 * (params.sky + 0.4 * params.haze), 0.5 + 0.5 * normal.y);
        let clear = exp(-0.004 * max(t - 7.0, 0.0) * (t - 7.0));
        light += carried * mix(params.haze, albedo * (1.0 - mirrored) * (direct + open * ambient), clear);
        carried *= mirrored * clear;
        ray = reflect(ray, normal);
    }
    return vec4f(tone_map(1.3 * (light + carried * sky(ray))), 1.0);
}
