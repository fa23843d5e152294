// Turns depths into distances along the view axis. The host declares `Depth`, `NEAR` and `FAR` before this text.

@group(0) @binding(0) var depth: Depth;
@group(0) @binding(1) var distances: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(distances)) {
        let stored = textureLoad(depth, id.xy, 0).r;
        textureStore(distances, id.xy, vec4f(NEAR * FAR / (NEAR + (1 - stored) * (FAR - NEAR))));
    }
}
