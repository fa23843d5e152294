//! This module stands in for `<material>`, with the properties of Unity's own lit shaders.

use super::context::Export;
use super::properties::{Properties, Property};

/// No parameter of an effect that has a material takes these names.
pub const NAMES: &str =
    "_MainTex _BaseMap _Color _BaseColor _Cutoff _Metallic _Glossiness _Smoothness _MetallicGlossMap
    _BumpMap _BumpScale _OcclusionMap _OcclusionStrength _EmissionMap _EmissionColor";

/// Adds the properties, and returns the body of `material`. `result` is the name of its struct.
pub fn body(properties: &mut Properties, export: &Export, result: &str, map_normal: &str) -> String {
    let [map, color, smoothness] = export
        .adapters
        .pipeline
        .either(["_MainTex", "_Color", "_Glossiness"], ["_BaseMap", "_BaseColor", "_Smoothness"]);
    let texture = |name, label, default| Property::new(name, label, "2D", format!("\"{default}\" {{}}"));
    let further = |name, label| texture(name, label, "white").with("[NoScaleOffset] ");
    let share = |name, label, default| Property::new(name, label, "Range(0, 1)", default);
    let declaration = format!("Texture2D {map};\nSamplerState sampler{map};\nfloat4 {map}_ST;");
    // Opened here, a shader on a model then shows the model's own texture, which is in linear light.
    let notes = if export.effect.linear && export.draws_model() { "@bind(base_color_map)" } else { "" }.into();
    let all = [
        Property { declaration, notes, ..texture(map, "Albedo", "white").with("[MainTexture] ") },
        Property::new(color, "Colour", "Color", "(1, 1, 1, 1)").with("[MainColor] "),
        share("_Cutoff", "Alpha cutoff", 0.0),
        further("_MetallicGlossMap", "Metallic (R) and smoothness (A)"),
        share("_Metallic", "Metallic", 0.0),
        share(smoothness, "Smoothness", 0.5),
        texture("_BumpMap", "Normal map", "bump").with("[NoScaleOffset] [Normal] "),
        Property::new("_BumpScale", "Normal scale", "Float", 1),
        further("_OcclusionMap", "Occlusion (G)"),
        share("_OcclusionStrength", "Occlusion strength", 1.0),
        further("_EmissionMap", "Emission map"),
        Property::new("_EmissionColor", "Emission", "Color", "(0, 0, 0, 1)").with("[HDR] "),
    ];
    for property in all {
        let key = property.name.clone();
        properties.add(&key, Property { section: Some("Material".into()), rank: usize::MAX, ..property });
    }
    format!(
        "float2 uv = TRANSFORM_TEX(FlipY(surface.uv), {map});
float4 metal = _MetallicGlossMap.Sample(sampler{map}, uv);
float3 bend = UnpackNormal(_BumpMap.Sample(sampler{map}, uv));
// Eight bits have no number for a flat normal.
bend.xy *= step(0.005, abs(bend.xy));

{result} part;
part.base_color = FromUnityColor({map}.Sample(sampler{map}, uv) * {color}) * surface.color;
part.emissive = FromUnityColor(_EmissionMap.Sample(sampler{map}, uv)).rgb * _EmissionColor.rgb;
part.normal = {map_normal}(0.5 + 0.5 * bend, surface.normal, surface.tangent, _BumpScale);
part.metallic = _Metallic * metal.r;
part.smoothness = {smoothness} * metal.a;
part.occlusion = lerp(1.0, _OcclusionMap.Sample(sampler{map}, uv).g, _OcclusionStrength);
clip(part.base_color.a - _Cutoff);
return part;"
    )
}
