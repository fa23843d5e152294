// This is the game's own shader, which shaderlive never sees. It draws a floor and a ring of towers.

@group(0) @binding(0) var<uniform> view_projection: mat4x4f;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

const TOWERS = 12.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Fragment {
    // Each instance is a cube of six faces with two triangles each.
    let face = index / 6;
    let corner = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1))[index % 6];
    let side = f32(face % 2) * 2 - 1;
    let point = array(vec3f(side, corner), vec3f(corner.x, side, corner.y), vec3f(corner, side))[face / 2];
    let light = array(0.35, 1.0, 0.6)[face / 2];
    if instance == 0 {
        return Fragment(view_projection * vec4f(point * vec3f(60, 1, 60) - vec3f(0, 1, 0), 1), vec3f(0.1, 0.25, 0.1));
    }
    let angle = f32(instance) / TOWERS * radians(360.0);
    let height = 0.6 + 0.4 * f32(instance % 3);
    let world = point * vec3f(0.5, height, 0.5) + vec3f(5 * cos(angle), height, 5 * sin(angle));
    return Fragment(view_projection * vec4f(world, 1), light * (0.5 + 0.45 * cos(angle + vec3f(0, 2, 4))));
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return vec4f(in.color, 1);
}
