// This shader reads a depth buffer, into distances or into another depth buffer. The host declares `Depth` before this text.
// `Corner` and the vertex stage come from cover.wgsl.

// This is `DepthMapping` in host_camera.rs.
struct Mapping {
    coefficients: vec4f,
    empty_distance: f32,
    reversed: u32,
}

@group(0) @binding(0) var depth: Depth;
@group(0) @binding(1) var<uniform> mapping: Mapping;
@group(0) @binding(2) var distances: texture_storage_2d<r32float, write>;

// Returns 0 at the far plane and 1 at the near one.
fn from_far_plane(uv: vec2f) -> f32 {
    let stored = textureLoad(depth, vec2u(uv * vec2f(textureDimensions(depth))), 0).r;
    return select(1 - stored, stored, mapping.reversed != 0);
}

@compute @workgroup_size(8, 8)
fn to_distances(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(distances);
    if all(id.xy < size) {
        let t = from_far_plane((vec2f(id.xy) + 0.5) / vec2f(size));
        let k = mapping.coefficients;
        textureStore(distances, id.xy, vec4f(select((k.x + k.y * t) / (k.z + k.w * t), mapping.empty_distance, t <= 0)));
    }
}

@fragment
fn to_depth(corner: Corner) -> @builtin(frag_depth) f32 {
    return 1 - from_far_plane(corner.uv);
}
