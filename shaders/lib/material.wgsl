// The material of the part that is being drawn, as its model's file gives it.

#include <color>
#include <lighting>
#include <mesh>

// A material at one point, with its textures applied. The colours are in the effect's colour space.
struct Material {
    base_color: vec4f, // Times the vertex colour. Its alpha is 1 unless the material blends.
    emissive: vec3f,
    normal: vec3f,     // In the world. It faces the camera on the back of a two-sided part.
    metallic: f32,
    smoothness: f32,
    occlusion: f32,    // The share of ambient light that arrives.
}

// Takes a mesh's uvs to those of one map.
struct MaterialUvTransform {
    u: vec3f,
    uses_second_uv: f32,
    v: vec3f,
}

// The numbers of a glTF material, in linear light. Each switch is 0 or 1.
struct MaterialFactors {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    is_blended: f32,
    is_double_sided: f32,
    has_srgb_vertex_colors: f32,
    gives_srgb: f32,
    uv_transforms: array<MaterialUvTransform, 5>, // In the order of the maps below.
}

@group(0) @binding(0) var<uniform> material_factors: MaterialFactors;         // @bind(material)
@group(0) @binding(1) var material_base_color: texture_2d<f32>;               // @bind(base_color_map)
@group(0) @binding(2) var material_base_color_sampler: sampler;               // @bind(base_color_map)
@group(0) @binding(3) var material_metallic_roughness: texture_2d<f32>;       // @bind(metallic_roughness_map)
@group(0) @binding(4) var material_metallic_roughness_sampler: sampler;       // @bind(metallic_roughness_map)
@group(0) @binding(5) var material_normal: texture_2d<f32>;                   // @bind(normal_map)
@group(0) @binding(6) var material_normal_sampler: sampler;                   // @bind(normal_map)
@group(0) @binding(7) var material_occlusion: texture_2d<f32>;                // @bind(occlusion_map)
@group(0) @binding(8) var material_occlusion_sampler: sampler;                // @bind(occlusion_map)
@group(0) @binding(9) var material_emissive: texture_2d<f32>;                 // @bind(emissive_map)
@group(0) @binding(10) var material_emissive_sampler: sampler;                // @bind(emissive_map)

// The host carries the mesh's second set of uvs here, past any vertex stage, if one of its maps needs them.
var<private> material_second_uv: vec2f;

fn material_uv(placing: MaterialUvTransform, uv: vec2f) -> vec2f {
    let chosen = vec3f(select(uv, material_second_uv, placing.uses_second_uv > 0.0), 1.0);
    return vec2f(dot(placing.u, chosen), dot(placing.v, chosen));
}

// The drawn part's material at a point. It discards the holes of a masked one. A built-in shape is white plastic.
fn material(surface: Surface) -> Material {
    let factors = material_factors;
    let color_texel = textureSample(material_base_color, material_base_color_sampler, material_uv(factors.uv_transforms[0], surface.uv));
    let metal_texel = textureSample(material_metallic_roughness, material_metallic_roughness_sampler, material_uv(factors.uv_transforms[1], surface.uv));
    let normal_texel = textureSample(material_normal, material_normal_sampler, material_uv(factors.uv_transforms[2], surface.uv));
    let occlusion_texel = textureSample(material_occlusion, material_occlusion_sampler, material_uv(factors.uv_transforms[3], surface.uv));
    let emissive_texel = textureSample(material_emissive, material_emissive_sampler, material_uv(factors.uv_transforms[4], surface.uv));
    let across_face = cross(dpdx(surface.position), dpdy(surface.position));

    let vertex_color = select(surface.color.rgb, srgb_to_linear(surface.color.rgb), factors.has_srgb_vertex_colors > 0.0);
    let color = factors.base_color * color_texel * vec4f(vertex_color, surface.color.a);
    // An alpha that equals the cutoff is drawn, though interpolating the vertex colour may have rounded it down.
    if factors.alpha_cutoff > 0.0 && color.a < factors.alpha_cutoff - 1e-5 {
        discard;
    }
    let emissive = factors.emissive * emissive_texel.rgb;
    let mapped = map_normal(normal_texel.rgb, surface.normal, surface.tangent, factors.normal_scale);
    let normal = select(normalize(surface.normal), mapped, factors.normal_scale != 0.0);
    let is_back = dot(across_face, surface.normal) * dot(across_face, to_camera(surface.position)) < 0.0;
    return Material(
        vec4f(select(color.rgb, linear_to_srgb(color.rgb), factors.gives_srgb > 0.0), select(1.0, color.a, factors.is_blended > 0.0)),
        select(emissive, linear_to_srgb(emissive), factors.gives_srgb > 0.0),
        select(normal, -normal, is_back && factors.is_double_sided > 0.0),
        factors.metallic * metal_texel.b,
        1.0 - factors.roughness * metal_texel.g,
        mix(1.0, occlusion_texel.r, factors.occlusion_strength),
    );
}
