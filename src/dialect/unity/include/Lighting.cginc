// A stand-in for Lighting.cginc, with the Lambert and BlinnPhong models of surface shaders.

#include "UnityPBSLighting.cginc"

#define UNITY_LIGHT_FUNCTION_APPLY_INDIRECT

struct SurfaceOutput { float3 Albedo, Normal, Emission; float Specular, Gloss, Alpha; };

float4 UnityLambertLight(SurfaceOutput surface, UnityLight source)
{
    return float4(surface.Albedo * source.color * max(dot(surface.Normal, source.dir), 0), surface.Alpha);
}

float4 UnityBlinnPhongLight(SurfaceOutput surface, float3 toCamera, UnityLight source)
{
    float facing = max(dot(surface.Normal, normalize(source.dir + toCamera)), 1e-6);
    float3 highlight = source.color * _SpecColor.rgb * surface.Gloss * pow(facing, 128 * surface.Specular);
    return UnityLambertLight(surface, source) + float4(highlight, 0);
}

float4 LightingLambert(SurfaceOutput surface, UnityGI gi)
{
    return UnityLambertLight(surface, gi.light) + float4(surface.Albedo * gi.indirect.diffuse, 0);
}

float4 LightingBlinnPhong(SurfaceOutput surface, float3 toCamera, UnityGI gi)
{
    return UnityBlinnPhongLight(surface, toCamera, gi.light) + float4(surface.Albedo * gi.indirect.diffuse, 0);
}

void LightingLambert_GI(SurfaceOutput surface, UnityGIInput data, inout UnityGI gi) { gi = UnityGI_Base(data, 1, surface.Normal); }
void LightingBlinnPhong_GI(SurfaceOutput surface, UnityGIInput data, inout UnityGI gi) { gi = UnityGI_Base(data, 1, surface.Normal); }
