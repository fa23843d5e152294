//! All kinds. @linear @over(<pool>) @camera(position = (0, 2, 5), fov = 45) @samples(4) @fps(30)
//! @light(lamp, spot, cone = 30, color = #ffc080, shadows) @sky(top = #58c, intensity = 2) @audio(beat) @canvas(32, N, pixelated, transparent)
#include <mesh>
const N = 4;
struct Wave { /* @range(0, N) */ height: f32, way: vec3f /* @direction */ }
struct Params {
    // @section("Look") @range(0.1, 9) @log @step(0.1) @default(2) @midi(21)
    speed: f32,
    phase: f32, // @integrate(speed)
    clock: f32, // @bind(time)
    mode: u32, // @choice(alpha, add) @default(add)
    on: u32, // @toggle @hidden
    turn: f32, // @angle @default(speed)
    spot: vec2f, // @pad
    tint: vec4f, // @color(hdr) @default(#ff804080)
    waves: array<Wave, 2>, // @default(1, (0, 1, 0), 2, (1, 0, 0))
    grid: mat2x2f,
}
@group(0) @binding(0) var<uniform> params: Params;
override gain = 1.5; // @range(0, 2)
@group(0) @binding(1) var photo: texture_2d<f32>; // @image(noise, data)
@group(0) @binding(2) var trail: texture_2d<f32>; // @buffer(size = (N, 8), format = rgba8unorm, start = #fff, mips)
@group(0) @binding(3) var soft: sampler; // @filter(nearest) @wrap(mirror)
@group(0) @binding(4) var<storage, read_write> cells: array<f32>; // @count(N)
@group(0) @binding(5) var<storage> seen: array<f32>; // @target(cells)
@group(0) @binding(6) var heat: texture_2d<f32>; // @gradient(#0008, (#f40, 0.3, N), ((1, 1, 0), 0.3), #fff * 2)
@group(0) @binding(7) var fade: texture_1d<f32>; // @curve((0, 0), (0.3, N), (1, -1)) @range(-1, N)
// @threads(N) @every(2) @repeat(N) @enabled(!on)
@compute @workgroup_size(1) fn step() { cells[0] += gain; }
// @target(trail) @clear(0, 0, 0, 1) @once @color_mask(rg)
@fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(photo, soft, uv) * seen[0]; }
// @draw(plane(N), instances = 2, rotation = turn, scale = (1, speed, 1)) @blend(mode) @cull(none)
// @depth(test = less, write = false) @stencil(compare = equal, ref = N) @per_light(skip = 0)
@fragment fn show(s: Surface) -> @location(0) vec4f { return params.tint * textureSample(trail, soft, s.uv); }
