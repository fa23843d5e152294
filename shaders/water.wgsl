//! Stylised water over a scene with depth. Drag to look around.
//! @over(<pool>) @linear

#include <lighting>
#include <mesh>
#include <noise>

struct Params {
    time: f32,
    resolution: vec2f,

    // @section("Waves")
    wave_speed: f32, // @range(1, 10) @default(1)
    amplitude: f32,  // @range(0, 1) @default(0.5)
    frequency: f32,  // @range(0, 3) @default(1)
    distortion: f32, // How much the view through it wobbles. @range(0, 2) @default(0.5)
    shine: f32,      // How much the sun shades the waves and glints on them. @range(0, 1) @default(0.7)
    swell: f32,      // @integrate(wave_speed)

    // @section("Foam and shore")
    water_color: vec4f, // @color(hdr) @default(#0090c8d8)
    foam_color: vec4f,  // @default(#e4fbffe6)
    foam: f32,          // @range(0, 1) @default(0.6)
    cells: i32,         // Of foam, along a side. @range(1, 20) @default(5)
    edge_color: vec4f,  // @default(#ffffffe6)
    depth_factor: f32,  // Larger makes the shore narrower. @range(0, 10) @default(1)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var scene_color: texture_2d<f32>;
@group(0) @binding(2) var scene_depth: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;

// time / 20 * wave_speed, but summed frame by frame, so that moving the slider makes no jump.
fn phase() -> f32 {
    return params.swell / 20.0;
}

@vertex
fn waves(vertex: MeshVertex) -> Surface {
    var surface = to_world(vertex);
    let angles = phase() + surface.position.xz * params.frequency;
    let slopes = params.amplitude * params.frequency * cos(angles);
    surface.position.y += params.amplitude * (sin(angles.x) + sin(angles.y));
    surface.normal = vec3f(-slopes.x, 1.0, -slopes.y);
    surface.pixel = transform.view_projection * vec4f(surface.position, 1.0);
    surface.uv.y = 1.0 - surface.uv.y;
    return surface;
}

// How far the scene at `uv` lies behind the water, along the view axis.
fn depth_gap(surface: Surface, uv: vec2f) -> f32 {
    let texel = clamp(uv * params.resolution, vec2f(0.0), params.resolution - 1.0);
    return textureLoad(scene_depth, vec2u(texel), 0).r - 1.0 / surface.pixel.w;
}

// It writes depth, so that a near wave hides a far one.
// @draw(plane(96), scale = 5, shadows = false) @blend(alpha) @depth(write = true)
@fragment
fn refraction(surface: Surface) -> @location(0) vec4f {
    let uv = surface.pixel.xy / params.resolution;
    let offset = vec2f(1.0, -1.0) * 0.1 * params.distortion * sin(50.0 * surface.uv.y + 3.0 * params.time) * surface.pixel.w;
    // What stands in front of the water has a gap below zero, so it never smears.
    let behind = saturate(depth_gap(surface, uv + 1.5 * offset));
    return vec4f(textureSample(scene_color, bilinear, uv + offset * behind).rgb, 1.0);
}

// The distance to the nearest of the points that wander about in a grid of unit cells.
fn voronoi(p: vec2f) -> f32 {
    var nearest = 2.0;
    for (var index = 0; index < 9; index++) {
        let cell = floor(p) + vec2f(vec2(index % 3, index / 3) - 1);
        nearest = min(nearest, distance(p, cell + 0.5 + 0.5 * sin(hash2(cell) * 2.0 - 1.0 + phase())));
    }
    return nearest;
}

// @draw(plane(96), scale = 5) @blend(alpha)
@fragment
fn surface_color(surface: Surface) -> @location(0) vec4f {
    let foam = smoothstep(min(1.0 - params.foam, 0.999), 1.0, voronoi(surface.uv * f32(params.cells)));
    let water = mix(params.water_color, params.foam_color, foam);

    let normal = normalize(surface.normal);
    let sunlit = reflectance(water.rgb, 0.0, 0.8, normal, to_camera(surface.position), to_light(light, surface.position));
    let shaded = mix(water.rgb, sunlit * light.color + water.rgb * ambient(normal), params.shine);

    let shore = 1.0 - saturate(params.depth_factor * depth_gap(surface, surface.pixel.xy / params.resolution));
    return mix(vec4f(shaded, water.a), params.edge_color, shore);
}
