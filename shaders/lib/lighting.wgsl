// The scene's lights, its ambient light and its shadows.

const DIRECTIONAL = 0u;
const POINT = 1u;
const SPOT = 2u;

struct Light {
    position: vec3f,        // @bind(light_position)
    kind: u32,              // @bind(light_kind)
    direction: vec3f,       // Where the light travels. @bind(light_direction)
    range: f32,             // @bind(light_range)
    color: vec3f,           // Times its intensity. @bind(light_color)
    shadow_layer: i32,      // -1 if it casts none. @bind(light_shadow_layer)
    cone: vec2f,            // Cosines of where a spot ends and where it is full. @bind(light_cone)
    shadow_matrix: mat4x4f, // @bind(light_shadow_matrix)
}

// The first light, or in a `@per_light` pass, each of the others in turn.
@group(0) @binding(0) var<uniform> light: Light;
@group(0) @binding(1) var<uniform> lights: array<Light, 16>;
@group(0) @binding(2) var<uniform> light_count: u32;               // @bind(light_count)
@group(0) @binding(3) var<uniform> sky_harmonics: array<vec4f, 9>; // @bind(sky_harmonic)
@group(0) @binding(4) var<uniform> sky_gradient: array<vec4f, 3>;  // @bind(sky_color)
@group(0) @binding(5) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(6) var shadow_sampler: sampler_comparison;

// The unit vector from a point to a light.
fn to_light(source: Light, position: vec3f) -> vec3f {
    return select(normalize(source.position - position), -source.direction, source.kind == DIRECTIONAL);
}

// The share of a light that its distance and its cone leave. It reaches 0 at the light's range.
fn attenuation(source: Light, position: vec3f) -> f32 {
    let offset = position - source.position;
    let squared = dot(offset, offset);
    let reach = squared / max(source.range * source.range, 1e-6);
    let window = saturate(1.0 - reach * reach);
    let cone = smoothstep(source.cone.x, source.cone.y, dot(normalize(offset), source.direction));
    return select(window * window / (1.0 + squared) * select(1.0, cone, source.kind == SPOT), 1.0, source.kind == DIRECTIONAL);
}

// Where a point lies in a light's shadow maps: in clip space, and with the layer in `layer`.
fn shadow_clip(source: Light, position: vec3f, layer: ptr<function, i32>) -> vec4f {
    *layer = source.shadow_layer;
    if source.kind != POINT {
        return source.shadow_matrix * vec4f(position, 1.0);
    }
    // A point light has six maps: towards +x, -x, +y, -y, +z and -z.
    let offset = position - source.position;
    let size = abs(offset);
    let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y > size.z), vec3f(1.0, 0.0, 0.0), size.x > max(size.y, size.z));
    let forward = axis * sign(offset);
    let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), axis.y > 0.0);
    *layer += i32(2.0 * axis.y + 4.0 * axis.z) + i32(dot(offset, axis) < 0.0);
    return source.shadow_matrix * vec4f(dot(offset, cross(forward, up)), dot(offset, up), -dot(offset, forward), 1.0);
}

// 1 where a light reaches a point, and 0 in its shadow. `normal` is the mesh's own, not a normal map's.
fn shadow(source: Light, position: vec3f, normal: vec3f) -> f32 {
    if source.shadow_layer < 0 {
        return 1.0;
    }
    // Looking from a little above the surface keeps it from shadowing itself.
    var layer = 0;
    let texel = 1.0 / f32(textureDimensions(shadow_maps).x);
    let lift = 3.0 * texel * shadow_clip(source, position, &layer).w / length(transpose(source.shadow_matrix)[0].xyz);
    let clip = shadow_clip(source, position + normal * lift, &layer);
    let at = clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
    let a = texel * vec2f(0.9, 0.35);
    let b = texel * vec2f(-0.35, 0.9);
    let lit = textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy + a, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy - a, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy + b, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy - b, layer, at.z);
    return select(1.0, lit / 4.0, all(at == saturate(at)));
}

// The light that arrives at a point from one source.
fn incoming(source: Light, position: vec3f, normal: vec3f) -> vec3f {
    return source.color * attenuation(source, position) * shadow(source, position, normal);
}

// The sky's light on a matte surface that faces along `n`.
fn ambient(n: vec3f) -> vec3f {
    let sum = sky_harmonics[0] + sky_harmonics[1] * n.y + sky_harmonics[2] * n.z + sky_harmonics[3] * n.x
        + sky_harmonics[4] * n.x * n.y + sky_harmonics[5] * n.y * n.z + sky_harmonics[6] * (3.0 * n.z * n.z - 1.0)
        + sky_harmonics[7] * n.x * n.z + sky_harmonics[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, vec3f(0.0));
}

// The sky as it looks along `ray`.
fn sky_color(ray: vec3f) -> vec3f {
    return mix(mix(sky_gradient[1], sky_gradient[0], sqrt(saturate(ray.y))), sky_gradient[2], saturate(-4.0 * ray.y)).rgb;
}

// Bends a normal by a texel of a tangent-space normal map whose green points up the image.
fn map_normal(texel: vec3f, normal: vec3f, tangent: vec4f, strength: f32) -> vec3f {
    let n = normalize(normal);
    let t = normalize(tangent.xyz - n * dot(tangent.xyz, n));
    let bend = texel * 2.0 - 1.0;
    return normalize((t * bend.x + cross(n, t) * tangent.w * bend.y) * strength + n * bend.z);
}

// What a metallic-smoothness surface sends to the eye of the light from one direction: Lambert and GGX.
fn reflectance(albedo: vec3f, metallic: f32, smoothness: f32, normal: vec3f, eye: vec3f, towards_light: vec3f) -> vec3f {
    let halfway = normalize(eye + towards_light);
    let roughness = max((1.0 - smoothness) * (1.0 - smoothness), 0.02);
    let facing = saturate(dot(normal, halfway));
    let spread = roughness / (facing * facing * (roughness * roughness - 1.0) + 1.0);
    let grazing = dot(towards_light, halfway);
    let highlight = spread * spread / (max(grazing * grazing, 0.1) * (4.0 * roughness + 2.0));
    return (albedo * (1.0 - metallic) + mix(vec3f(0.04), albedo, metallic) * highlight) * saturate(dot(normal, towards_light));
}
