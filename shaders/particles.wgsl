//! 100,000 particles, moved by a compute pass along a strange attractor and drawn as instanced quads.
//! @linear @fps(60) @camera(position = (2.3, 1.6, 3), target = (0, 0.6, 0), fov = 45)

#include <color>
#include <noise>

struct Params {
    delta_time: f32,
    frame: u32,
    view: mat4x4f,
    projection: mat4x4f,

    count: u32,      // @range(1000, 1000000) @log @default(100000)
    speed: f32,      // @range(0, 3) @default(1)
    swirl: f32,      // How fast they circle the axis. @range(0, 8) @default(3.5)
    bulge: f32,      // @range(0.5, 1.1) @default(0.95)
    lifetime: f32,   // In seconds. @range(1, 30) @default(14)
    size: f32,       // @range(0.002, 0.04) @log @default(0.007)
    brightness: f32, // @range(0.02, 2) @log @default(0.22)
    slow: vec3f,     // @color @default(#2f6bff)
    fast: vec3f,     // @color @default(#ff8a3c)
}
@group(0) @binding(0) var<uniform> params: Params;

struct Particle {
    position: vec3f,
    life: f32, // Runs down from 1. The buffer starts as zeros, so all are born in the first frame.
}
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>; // @count(count)
@group(0) @binding(2) var<storage, read> moved: array<Particle>;           // @target(particles)
@group(0) @binding(3) var scene_color: texture_2d<f32>;

// The Aizawa system, with y as its axis.
fn flow(p: vec3f) -> vec3f {
    let around = (p.y - 0.7) * p.xz + params.swirl * vec2f(-p.z, p.x);
    let up = 0.6 + params.bulge * p.y - p.y * p.y * p.y / 3.0 - dot(p.xz, p.xz) * (1.0 + 0.25 * p.y) + 0.1 * p.y * p.x * p.x * p.x;
    return vec3f(around.x, up, around.y);
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&particles) {
        return;
    }
    var particle = particles[id.x];
    let random = hash3(vec3f(f32(id.x), f32(params.frame), 0.0));
    var steps = 1u;
    var dt = params.delta_time * params.speed;
    if particle.life <= 0.0 {
        // Born on one of a few threads, and already some way along it.
        particle = Particle((hash3(vec3f(f32(id.x % 24u))) - 0.5) * 0.6 + (random - 0.5) * 0.012, 0.2 + 0.8 * random.y);
        steps = 160u;
        dt = 0.05 * hash1(f32(id.x));
    }
    for (var step = 0u; step < steps; step++) {
        particle.position += flow(particle.position + flow(particle.position) * dt / 2.0) * dt;
    }
    particles[id.x] = Particle(particle.position, particle.life - params.delta_time / params.lifetime);
}

struct Spark {
    @builtin(position) pixel: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @builtin(instance_index) index: u32) -> Spark {
    let particle = moved[index];
    let seen = params.view * vec4f(particle.position, 1.0) + vec4f(position.xy * params.size, 0.0, 0.0);
    let color = mix(params.slow, params.fast, smoothstep(1.5, 5.0, length(flow(particle.position))));
    return Spark(params.projection * seen, position.xy, color * params.brightness * saturate(particle.life * 10.0));
}

// @draw(quad, instances = count) @blend(add) @clear(0.002, 0.002, 0.006)
@fragment
fn sparks(spark: Spark) -> @location(0) vec4f {
    return vec4f(spark.color * saturate(1.0 - dot(spark.corner, spark.corner)), 0.0);
}

@fragment
fn expose(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(tone_map(textureLoad(scene_color, vec2u(pixel.xy), 0).rgb), 1.0);
}
