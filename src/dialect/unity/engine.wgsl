// What Unity's engine gives a shader, worked out from our scene. `host_X` is the value of the variable `X` or `_X`, and
// a form that starts with `host_blit_` or `host_vertex_lit_` takes its place in a pass of that kind.
//
// Unity's world is ours with z negated. A column here holds a row of HLSL, so each matrix is handed over transposed.

struct HostValues {
    time: f32,
    delta_time: f32,
    resolution: vec2f,
    model: mat4x4f,
    view: mat4x4f,
    projection: mat4x4f,
    camera_position: vec3f,
}

@group(2) @binding(0) var<uniform> host_values: HostValues;

struct HostVertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
    @location(4) color: vec4f,
}

const HOST_NEAR = 0.05;
const HOST_FAR = 1000.0;
const HOST_IDENTITY = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
const HOST_MIRROR = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1);

// Turns a point or a direction of either world into the other's.
fn host_mirror(v: vec3f) -> vec3f {
    return vec3f(v.xy, -v.z);
}

// Turns a clip position of either depth convention into the other's.
fn host_reverse_depth(clip: vec4f) -> vec4f {
    return vec4f(clip.xy, clip.w - clip.z, clip.w);
}

fn host_affine_inverse(m: mat4x4f) -> mat4x4f {
    let rows = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
    let turn = transpose(rows) * (1.0 / dot(rows[0], m[0].xyz));
    return mat4x4f(vec4f(turn[0], 0.0), vec4f(turn[1], 0.0), vec4f(turn[2], 0.0), vec4f(-(turn * m[3].xyz), 1.0));
}

fn host_perspective_inverse(m: mat4x4f) -> mat4x4f {
    let x = vec4f(1.0 / m[0].x, 0.0, 0.0, 0.0);
    let y = vec4f(0.0, 1.0 / m[1].y, 0.0, 0.0);
    return mat4x4f(x, y, vec4f(0.0, 0.0, 0.0, 1.0 / m[3].z), vec4f(0.0, 0.0, -1.0, m[2].z / m[3].z));
}

// A corner of the quad that `Graphics.Blit` draws.
fn host_corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u));
}

// Unity's `SV_Position` counts from the bottom, and has the eye depth in w.
fn host_pixel(position: vec4f) -> vec4f {
    return vec4f(position.x, host_values.resolution.y - position.y, 1.0 - position.z, 1.0 / position.w);
}

// With one sample to a pixel, `AlphaToMask` is a test against one half.
fn host_alpha_to_mask(color: vec4f, is_on: bool) -> vec4f {
    if is_on && color.a < 0.5 {
        discard;
    }
    return color;
}

fn host_texel_size(image: texture_2d<f32>) -> vec4f {
    let size = vec2f(textureDimensions(image));
    return vec4f(1.0 / size, size);
}

fn host_Time() -> vec4f {
    return host_values.time * vec4f(0.05, 1.0, 2.0, 3.0);
}

fn host_SinTime() -> vec4f {
    return sin(host_values.time * vec4f(0.125, 0.25, 0.5, 1.0));
}

fn host_CosTime() -> vec4f {
    return cos(host_values.time * vec4f(0.125, 0.25, 0.5, 1.0));
}

fn host_unity_DeltaTime() -> vec4f {
    return vec2f(host_values.delta_time, 1.0 / max(host_values.delta_time, 1e-6)).xyxy;
}

fn host_ScreenParams() -> vec4f {
    return vec4f(host_values.resolution, 1.0 + 1.0 / host_values.resolution);
}

fn host_ProjectionParams() -> vec4f {
    return vec4f(1.0, HOST_NEAR, HOST_FAR, 1.0 / HOST_FAR);
}

fn host_ZBufferParams() -> vec4f {
    return vec2f(HOST_FAR / HOST_NEAR - 1.0, 1.0).xyxy / vec2f(1.0, HOST_FAR).xxyy;
}

fn host_WorldSpaceCameraPos() -> vec3f {
    return host_mirror(host_values.camera_position);
}

fn host_unity_ObjectToWorld() -> mat4x4f {
    return transpose(HOST_MIRROR * host_values.model * HOST_MIRROR);
}

fn host_unity_WorldToObject() -> mat4x4f {
    return transpose(HOST_MIRROR * host_affine_inverse(host_values.model) * HOST_MIRROR);
}

fn host_unity_WorldTransformParams() -> vec4f {
    return vec4f(0.0, 0.0, 0.0, sign(determinant(host_values.model)));
}

fn host_unity_MatrixV() -> mat4x4f {
    return transpose(host_values.view * HOST_MIRROR);
}

fn host_unity_MatrixInvV() -> mat4x4f {
    return transpose(HOST_MIRROR * host_affine_inverse(host_values.view));
}

fn host_glstate_matrix_projection() -> mat4x4f {
    let rows = transpose(host_values.projection);
    return mat4x4f(rows[0], rows[1], rows[3] - rows[2], rows[3]);
}

fn host_unity_MatrixVP() -> mat4x4f {
    return host_unity_MatrixV() * host_glstate_matrix_projection();
}

fn host_unity_MatrixInvP() -> mat4x4f {
    return transpose(host_perspective_inverse(transpose(host_glstate_matrix_projection())));
}

fn host_unity_MatrixInvVP() -> mat4x4f {
    return host_unity_MatrixInvP() * host_unity_MatrixInvV();
}

// The camera's own projection follows OpenGL, whatever the platform.
fn host_unity_CameraProjection() -> mat4x4f {
    let rows = transpose(host_values.projection);
    return mat4x4f(rows[0], rows[1], 2.0 * rows[2] - rows[3], rows[3]);
}

fn host_unity_CameraInvProjection() -> mat4x4f {
    return transpose(host_perspective_inverse(transpose(host_unity_CameraProjection())));
}

// Unlike the view's space, the camera's has z forward.
fn host_unity_WorldToCamera() -> mat4x4f {
    return host_unity_MatrixV() * HOST_MIRROR;
}

fn host_unity_CameraToWorld() -> mat4x4f {
    return HOST_MIRROR * host_unity_MatrixInvV();
}

fn host_blit_unity_ObjectToWorld() -> mat4x4f {
    return HOST_IDENTITY;
}

fn host_blit_unity_WorldToObject() -> mat4x4f {
    return HOST_IDENTITY;
}

fn host_blit_unity_MatrixV() -> mat4x4f {
    return HOST_IDENTITY;
}

fn host_blit_glstate_matrix_projection() -> mat4x4f {
    return mat4x4f(2, 0, 0, -1, 0, 2, 0, -1, 0, 0, 0, 0.5, 0, 0, 0, 1);
}

fn host_blit_unity_MatrixVP() -> mat4x4f {
    return host_blit_glstate_matrix_projection();
}

// A light's position, or with 0 in w, the direction towards it.
fn host_light_position(source: Light) -> vec4f {
    let is_placed = source.kind != DIRECTIONAL;
    return vec4f(host_mirror(select(-source.direction, source.position, is_placed)), f32(is_placed));
}

fn host_WorldSpaceLightPos0() -> vec4f {
    return host_light_position(light);
}

fn host_LightColor0() -> vec4f {
    return vec4f(light.color, 1.0);
}

// Distances are in the light's range. For a spot light, xy / w runs from -0.5 to 0.5 across the cone.
fn host_unity_WorldToLight() -> mat4x4f {
    let z = select(vec3f(0.0, 0.0, 1.0), host_mirror(light.direction), light.kind != POINT);
    let x = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(z.y) > 0.999), z));
    let axes = mat3x3f(x, cross(z, x), z) * (1.0 / max(light.range, 1e-6));
    let shift = -(host_mirror(light.position) * axes);
    let depth = vec4f(axes[2], shift.z);
    let w = select(vec4f(0.0, 0.0, 0.0, 1.0), 2.0 * tan(acos(light.cone.x)) * depth, light.kind == SPOT);
    return mat4x4f(vec4f(axes[0], shift.x), vec4f(axes[1], shift.y), depth, w);
}

fn host_LightPositionRange() -> vec4f {
    return vec4f(host_mirror(light.position), 1.0 / max(light.range, 1e-6));
}

// One of the lights that the ForwardAdd pass leaves out. Any other is black.
fn host_minor_light(index: u32) -> Light {
    let count = min(host_minor_light_count(), light_count - 1u);
    if index >= count {
        return Light();
    }
    return lights[light_count - count + index];
}

fn host_minor_light_axis(axis: i32) -> vec4f {
    var along: vec4f;
    for (var index = 0u; index < 4u; index++) {
        along[index] = host_mirror(host_minor_light(index).position)[axis];
    }
    return along;
}

fn host_unity_4LightPosX0() -> vec4f {
    return host_minor_light_axis(0);
}

fn host_unity_4LightPosY0() -> vec4f {
    return host_minor_light_axis(1);
}

fn host_unity_4LightPosZ0() -> vec4f {
    return host_minor_light_axis(2);
}

fn host_unity_4LightAtten0() -> vec4f {
    let near = vec2f(host_minor_light(0u).range, host_minor_light(1u).range);
    let ranges = vec4f(near, host_minor_light(2u).range, host_minor_light(3u).range);
    return select(vec4f(1.0), 25.0 / (ranges * ranges), ranges > vec4f());
}

fn host_unity_LightColor() -> array<vec4f, 8> {
    var colors: array<vec4f, 8>;
    for (var index = 0u; index < 4u; index++) {
        colors[index] = vec4f(host_minor_light(index).color, 1.0);
    }
    return colors;
}

fn host_vertex_lit_unity_LightColor() -> array<vec4f, 8> {
    var colors: array<vec4f, 8>;
    for (var index = 0; index < 8; index++) {
        colors[index] = vec4f(lights[index].color, 1.0);
    }
    return colors;
}

fn host_unity_LightPosition() -> array<vec4f, 8> {
    var positions: array<vec4f, 8>;
    for (var index = 0; index < 8; index++) {
        positions[index] = host_light_position(lights[index]) * host_unity_MatrixV();
    }
    return positions;
}

fn host_unity_LightAtten() -> array<vec4f, 8> {
    var falloffs: array<vec4f, 8>;
    for (var index = 0; index < 8; index++) {
        let squared = max(lights[index].range * lights[index].range, 1e-6);
        falloffs[index] = vec4f(-1.0, 1.0, select(25.0 / squared, 0.0, lights[index].kind == DIRECTIONAL), squared);
    }
    return falloffs;
}

fn host_unity_AmbientSky() -> vec4f {
    return vec4f(sky_gradient[0].rgb, 1.0);
}

fn host_unity_AmbientEquator() -> vec4f {
    return vec4f(sky_gradient[1].rgb, 1.0);
}

fn host_unity_AmbientGround() -> vec4f {
    return vec4f(sky_gradient[2].rgb, 1.0);
}

fn host_unity_FogColor() -> vec4f {
    return host_unity_AmbientEquator();
}

// The constant and linear terms of one channel of the ambient light.
fn host_linear_harmonics(channel: i32) -> vec4f {
    let constant = sky_harmonics[0] - sky_harmonics[6];
    return vec4f(sky_harmonics[3][channel], sky_harmonics[1][channel], -sky_harmonics[2][channel], constant[channel]);
}

// The terms in xy, yz, zz and zx.
fn host_quadratic_harmonics(channel: i32) -> vec4f {
    let terms = vec4f(sky_harmonics[4][channel], sky_harmonics[5][channel], sky_harmonics[6][channel], sky_harmonics[7][channel]);
    return terms * vec4f(1.0, -1.0, 3.0, -1.0);
}

fn host_unity_SHAr() -> vec4f {
    return host_linear_harmonics(0);
}

fn host_unity_SHAg() -> vec4f {
    return host_linear_harmonics(1);
}

fn host_unity_SHAb() -> vec4f {
    return host_linear_harmonics(2);
}

fn host_unity_SHBr() -> vec4f {
    return host_quadratic_harmonics(0);
}

fn host_unity_SHBg() -> vec4f {
    return host_quadratic_harmonics(1);
}

fn host_unity_SHBb() -> vec4f {
    return host_quadratic_harmonics(2);
}

fn host_unity_SHC() -> vec4f {
    return vec4f(sky_harmonics[8].rgb, 1.0);
}

// Shadows are looked up a little above the surface, also for a vertex function that takes no normal.
var<private> host_mesh_normal: vec3f;

fn host_keep_normal(vertex: HostVertex) -> vec3f {
    host_mesh_normal = host_mirror(vertex.normal);
    return vertex.position;
}

fn host_StandInMeshNormal() -> vec3f {
    return host_mesh_normal;
}

fn host_StandInSky(ray: vec3f) -> vec3f {
    return sky_color(normalize(host_mirror(ray)));
}

fn host_StandInAmbient(normal: vec3f) -> vec3f {
    return ambient(host_mirror(normal));
}

fn host_StandInAttenuation(position: vec3f) -> f32 {
    return attenuation(light, host_mirror(position));
}

fn host_StandInShadow(position: vec3f, normal: vec3f) -> f32 {
    return shadow(light, host_mirror(position), normalize(host_mirror(normal)));
}

fn host_StandInLightCount() -> u32 {
    return light_count;
}

fn host_StandInLightPosition(index: u32) -> vec4f {
    return host_light_position(lights[index]);
}

fn host_StandInLightColor(index: u32) -> vec3f {
    return lights[index].color;
}

fn host_StandInLightAttenuation(index: u32, position: vec3f) -> f32 {
    return attenuation(lights[index], host_mirror(position));
}

// The shadow is looked up a few texels along `lift`.
fn host_StandInLightShadow(index: u32, position: vec3f, lift: vec3f) -> f32 {
    return shadow(lights[index], host_mirror(position), host_mirror(lift));
}

// Puts a vertex out of sight, unless the pass's light is of this kind.
fn host_for_light(clip: vec4f, kind: u32) -> vec4f {
    return select(vec4f(2.0, 2.0, 2.0, 1.0), clip, light.kind == kind);
}

// Red has a light's falloff by the squared share of its range, and alpha a round spot.
fn host_light_texel(uv: vec2f) -> vec4f {
    return vec4f(vec3f((1.0 - uv.x * uv.x) / (1.0 + 25.0 * uv.x)), 1.0 - smoothstep(0.39, 0.49, distance(uv, vec2f(0.5))));
}

// What a depth texture holds for a distance along the view axis.
fn host_raw_depth(distance: f32) -> f32 {
    return (1.0 / distance - host_ZBufferParams().w) / host_ZBufferParams().z;
}

fn host_view_position(distances: texture_2d<f32>, pixel: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(distances));
    let clip = (vec2f(pixel) + 0.5) / vec2f(size) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let ray = vec3f(clip / vec2f(host_values.projection[0].x, host_values.projection[1].y), -1.0);
    return ray * textureLoad(distances, clamp(pixel, vec2i(), size - 1), 0).r;
}

// The surface's direction along `step`, taken on the side that has no edge.
fn host_view_tangent(distances: texture_2d<f32>, pixel: vec2i, step: vec2i) -> vec3f {
    let here = host_view_position(distances, pixel);
    let ahead = host_view_position(distances, pixel + step) - here;
    let behind = here - host_view_position(distances, pixel - step);
    let size = textureDimensions(distances);
    let has_ahead = all(vec2u(pixel + step) < size);
    let has_behind = all(vec2u(pixel - step) < size);
    return select(ahead, behind, !has_ahead || (has_behind && abs(behind.z) < abs(ahead.z)));
}

// What `DecodeDepthNormal` reads. The normals are those of the depth's own slopes.
fn host_depth_normal(distances: texture_2d<f32>, pixel: vec2i) -> vec4f {
    let right = host_view_tangent(distances, pixel, vec2i(1, 0));
    let normal = normalize(cross(right, host_view_tangent(distances, pixel, vec2i(0, -1))));
    let depth = min(textureLoad(distances, pixel, 0).r / HOST_FAR, 0.99999) * 255.0;
    return vec4f(normal.xy / (normal.z + 1.0) / 1.7777 * 0.5 + 0.5, floor(depth) / 255.0, fract(depth));
}
