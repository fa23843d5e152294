//! Rain on a window. Drop a photo or a video on it to look out at that.
//! @over(<street>) @fps(60)

#include <noise>

struct Params {
    frame: u32,
    resolution: vec2f,

    // @section("Rain")
    drop_rate: f32,   // Drops that land in a frame. @range(0, 8) @default(1)
    drop_radius: f32, // In texels of the drop map. @range(2, 14) @default(6)
    runners: u32,     // Drops that slide and leave a trail. @range(0, 40) @default(5)
    slide: f32,       // How fast they slide, in texels a second. @range(0, 200) @default(55)
    drift: f32,       // Blows them sideways, as on a train. @range(-3, 3) @default(0)
    slid: f32,        // @integrate(slide)

    // @section("Glass")
    contrast: f32,   // Darkens the drops' rims. @range(0, 1) @default(0.15)
    smoothness: f32, // @range(0, 1) @default(0.5)
    metallic: f32,   // @range(0, 1) @default(0)
    tint: vec3f,
    show_map: u32,   // Shows the drop map itself. @toggle
}
@group(0) @binding(0) var<uniform> params: Params;

const SIDE = 400.0;
const REST = vec4f(0.5, 0.5, 0.0, 1.0);

// Inside a drop, red and green hold the offset from its middle, and blue the distance.
@group(0) @binding(1) var drop_map: texture_2d<f32>;   // @buffer(size = SIDE, start = REST, data)
@group(0) @binding(2) var glass: texture_2d<f32>;      // Multiplies the view. @image(white)
@group(0) @binding(3) var scene_color: texture_2d<f32>;
@group(0) @binding(4) var tiled: sampler;              // @wrap(repeat)
@group(0) @binding(5) var clamped: sampler;

struct Stamp {
    @builtin(position) texel: vec4f,
    @location(0) offset: vec2f, // In radii, with y up.
}

// A square around a drop, four times over, so that it wraps at the map's edges.
fn stamp(index: u32, center: vec2f, radius: f32) -> Stamp {
    var corners = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
    let at = fract(center / SIDE) * 2.0 - 1.0;
    let wrap = vec2f(vec2u(index / 6u, index / 12u) % 2u) * select(vec2f(2.0), vec2f(-2.0), at > vec2f(0.0));
    return Stamp(vec4f(at + wrap + corners[index % 6u] * radius * 2.0 / SIDE, 0.0, 1.0), corners[index % 6u]);
}

@vertex
fn falling(@builtin(vertex_index) index: u32, @builtin(instance_index) drop: u32) -> Stamp {
    let random = hash3(vec3f(f32(params.frame), f32(drop), 0.0));
    let lands = f32(drop) + hash1(f32(params.frame)) < params.drop_rate;
    return stamp(index, random.xy * SIDE, params.drop_radius * mix(0.75, 1.25, random.z) * f32(lands));
}

@vertex
fn running(@builtin(vertex_index) index: u32, @builtin(instance_index) drop: u32) -> Stamp {
    // Each runs for 260 texels, by fits and starts, and then begins again somewhere else.
    let runs = params.slid * mix(0.6, 1.4, hash1(f32(drop))) / 260.0 + f32(drop) * 0.618;
    let random = hash3(vec3f(runs, f32(drop), 1.0));
    let run = fract(runs) * 260.0;
    let along = run + 9.0 * sin(run / 11.0 + 6.0 * random.z);
    let way = normalize(vec2f(params.drift, -1.0));
    let wander = 5.0 * noise2(vec2f(along / 40.0, 100.0 * random.z));
    return stamp(index, random.xy * SIDE + way * along + vec2f(-way.y, way.x) * wander, params.drop_radius * 0.8);
}

fn drop_texel(offset: vec2f) -> vec4f {
    if length(offset) > 1.0 {
        discard;
    }
    return vec4f(0.5 + 0.5 * offset, length(offset), 1.0);
}

// Drops dry from the middle outward.
// @target(drop_map) @every(10)
@fragment
fn dry(@builtin(position) texel: vec4f) -> @location(0) vec4f {
    let old = textureLoad(drop_map, vec2u(texel.xy), 0);
    return mix(old, REST, 0.1 * (1.05 - old.b));
}

// @target(drop_map) @draw(vertices(24), vertex = falling, instances = 8)
// @draw(vertices(24), vertex = running, instances = runners)
@fragment
fn land(drop: Stamp) -> @location(0) vec4f {
    let old = textureLoad(drop_map, vec2u(drop.texel.xy), 0);
    let fresh = drop_texel(drop.offset);
    // Touching drops merge.
    return select(fresh, old, old.b > 0.2 && old.b < fresh.b);
}

// Stretches studio-range BT.601 luma and darkens it, and leaves chroma alone.
fn rim(color: vec3f, k: f32) -> vec3f {
    let luma = (16.0 + dot(color, vec3f(65.481, 128.553, 24.966))) / 255.0;
    let stretched = saturate((luma - k) / max(1.0 - 2.0 * k, 0.01)) * (1.0 - k);
    return color + (stretched - min(luma, 1.0)) * 255.0 / 219.0;
}

@fragment
fn window(@location(0) uv: vec2f) -> @location(0) vec4f {
    let drop = textureSample(drop_map, tiled, uv * vec2f(params.resolution.x / params.resolution.y, 1.0));
    let bend = 0.25 * (drop.b - 0.5) * (drop.rg - 0.5);
    let seen = textureSample(scene_color, clamped, uv + vec2f(bend.x, -bend.y));
    let color = rim(seen.rgb, params.contrast * drop.b) * params.tint * textureSample(glass, clamped, uv).rgb;

    let slope = 2.0 * (drop.rg - 0.5);
    let normal = vec3f(slope, sqrt(saturate(1.0 - dot(slope, slope))));
    let glint = pow(saturate(dot(normal, normalize(vec3f(-0.4, 0.6, 0.7)))), exp2(2.0 + 7.0 * params.smoothness));
    let highlight = glint * smoothstep(0.1, 0.5, length(slope)) * params.smoothness * mix(vec3f(1.0), 4.0 * color, params.metallic);
    return vec4f(select(color + highlight, drop.rgb, params.show_map != 0u), seen.a);
}
