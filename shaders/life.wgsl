//! The Game of Life. Paint cells with the mouse.
//! @fps(20)

#include <noise>
#include <sdf>

struct Params {
    mouse: vec4f,
    previous_mouse: vec4f,
    resolution: vec2f,
    cell: f32,    // Cells for each pixel of the picture. @range(0.04, 0.5) @log @default(0.125)
    seeded: f32,  // The share that starts alive. @range(0, 0.6) @default(0.3)
    brush: f32,   // In cells. @range(0.5, 12) @default(2)
    erase: u32,   // Makes the brush kill. @toggle
    trail: f32,   // How long the dead keep glowing. @range(0, 0.99) @default(0.92)
    alive: vec3f, // @color @default(#f6ffd8)
    ember: vec3f, // @color @default(#18b890)
    dead: vec3f,  // @color @default(#0a1020)
}
@group(0) @binding(0) var<uniform> params: Params;
// Red is life, and green its afterglow. @buffer(scale = cell, data)
@group(0) @binding(1) var cells: texture_2d<f32>;

// @target(cells) @once
@fragment
fn seed(@builtin(position) cell: vec4f) -> @location(0) vec4f {
    return vec4f(f32(hash2(cell.xy).x < params.seeded), 0.0, 0.0, 1.0);
}

// A pass that reads its own target sees it as it was before the pass.
// @target(cells)
@fragment
fn generation(@builtin(position) cell: vec4f) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(cells));
    let here = textureLoad(cells, vec2i(cell.xy), 0);
    var crowd = 0.0;
    for (var index = 0; index < 9; index++) {
        crowd += round(textureLoad(cells, (vec2i(cell.xy) + vec2(index % 3, index / 3) - 1 + size) % size, 0).r);
    }
    var lives = crowd == 3.0 || (crowd == 4.0 && here.r > 0.5);

    let stroke_start = select(params.mouse.xy, params.previous_mouse.xy, params.previous_mouse.z > 0.0);
    if params.mouse.z > 0.0 && sd_segment(cell.xy, stroke_start, params.mouse.xy) < params.brush {
        lives = params.erase == 0u;
    }
    return vec4f(f32(lives), max(here.g * params.trail, here.r), 0.0, 1.0);
}

@fragment
fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let at = uv * vec2f(textureDimensions(cells));
    let cell = textureLoad(cells, vec2u(at), 0);
    let tile = saturate(0.5 - (sd_rectangle(fract(at) - 0.5, vec2f(0.25)) - 0.19) / params.cell);
    return vec4f(mix(params.dead, mix(mix(params.dead, params.ember, 0.04 + 0.8 * cell.g), params.alive, cell.r), tile), 1.0);
}
