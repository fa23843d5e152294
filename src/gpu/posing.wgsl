// Morphs and skins each vertex of a model, so that any vertex stage reads it posed.

// Arrays keep the layout of the host's structs, which a vec3f would pad.
struct Vertex {
    position: array<f32, 3>,
    uv: array<f32, 2>,
    normal: array<f32, 3>,
    tangent: array<f32, 3>,
    handedness: f32,
    color: array<f32, 4>,
    uv2: array<f32, 2>,
}

struct Influence {
    joint: u32,
    weight: f32,
}

struct MorphOffset {
    weight_index: u32,
    position: array<f32, 3>,
    normal: array<f32, 3>,
    tangent: array<f32, 3>,
}

@group(0) @binding(0) var<storage, read> bind_pose: array<Vertex>;
@group(0) @binding(1) var<storage, read> ends: array<vec2u>;
@group(0) @binding(2) var<storage, read> influences: array<Influence>;
@group(0) @binding(3) var<storage, read> offsets: array<MorphOffset>;
@group(0) @binding(4) var<storage, read> joints: array<mat4x4f>;
@group(0) @binding(5) var<storage, read> weights: array<f32>;
@group(0) @binding(6) var<storage, read_write> posed: array<Vertex>;

fn vector(numbers: array<f32, 3>) -> vec3f {
    return vec3f(numbers[0], numbers[1], numbers[2]);
}

fn numbers(v: vec3f) -> array<f32, 3> {
    return array(v.x, v.y, v.z);
}

// A joint may be scaled to nothing.
fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return select(fallback, normalize(v / largest), largest > 0.0);
}

@compute @workgroup_size(256)
fn pose(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&posed) {
        return;
    }
    let start = select(ends[max(id.x, 1u) - 1u], vec2u(0u), id.x == 0u);
    let end = ends[id.x];
    let vertex = bind_pose[id.x];
    var position = vector(vertex.position);
    var normal = vector(vertex.normal);
    var tangent = vector(vertex.tangent);
    for (var index = start.y; index < end.y; index++) {
        let offset = offsets[index];
        let weight = weights[offset.weight_index];
        position += weight * vector(offset.position);
        normal += weight * vector(offset.normal);
        tangent += weight * vector(offset.tangent);
    }
    var skin = mat4x4f();
    for (var index = start.x; index < end.x; index++) {
        skin += joints[influences[index].joint] * influences[index].weight;
    }
    let turn = mat3x3f(skin[0].xyz, skin[1].xyz, skin[2].xyz);
    let cofactors = mat3x3f(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    let mirror = select(1.0, -1.0, dot(turn[0], cofactors[0]) < 0.0);
    posed[id.x] = Vertex(
        numbers((skin * vec4f(position, 1.0)).xyz),
        vertex.uv,
        numbers(unit_or(mirror * (cofactors * normal), vec3f(0.0, 1.0, 0.0))),
        numbers(unit_or(turn * tangent, vec3f(1.0, 0.0, 0.0))),
        mirror * vertex.handedness,
        vertex.color,
        vertex.uv2,
    );
}
