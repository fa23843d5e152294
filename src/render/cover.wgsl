// This vertex stage covers a target with one triangle. `uv` runs from 0 at the top left to 1 at the bottom right.

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}
