// A plain vertex stage for `@draw`, and its parts for writing your own.

struct Transform {
    model: mat4x4f,
    normal_matrix: mat3x3f,
    view_projection: mat4x4f,
    camera_position: vec3f,
}
@group(0) @binding(0) var<uniform> transform: Transform;

struct MeshVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
}

// A point on a mesh, in the world.
struct Surface {
    // Invariant, so that two passes over one mesh agree on its depth.
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
}

fn to_world(vertex: MeshVertex) -> Surface {
    let position = transform.model * vec4f(vertex.position, 1.0);
    let normal = normalize(transform.normal_matrix * vertex.normal);
    let tangent = vec4f(normalize((transform.model * vec4f(vertex.tangent.xyz, 0.0)).xyz), vertex.tangent.w);
    return Surface(transform.view_projection * position, position.xyz, normal, vertex.uv, tangent, vertex.color);
}

@vertex
fn mesh_vertex(vertex: MeshVertex) -> Surface {
    return to_world(vertex);
}

// The unit vector from a point to the camera.
fn to_camera(position: vec3f) -> vec3f {
    return normalize(transform.camera_position - position);
}

// The direction in which the camera looks through `uv`.
fn camera_ray(uv: vec2f) -> vec3f {
    let rows = transpose(transform.view_projection);
    return normalize(cross(rows[1].xyz - (1.0 - 2.0 * uv.y) * rows[3].xyz, rows[0].xyz - (2.0 * uv.x - 1.0) * rows[3].xyz));
}
