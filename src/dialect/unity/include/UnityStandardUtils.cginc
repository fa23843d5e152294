// A stand-in for the small helpers of Unity's Standard shader.

#include "UnityCG.cginc"
#include "UnityLightingCommon.cginc"

#define UNITY_SPECCUBE_LOD_STEPS 6

float DotClamped(float3 a, float3 b) { return saturate(dot(a, b)); }
float LambertTerm(float3 normal, float3 toLight) { return DotClamped(normal, toLight); }
float LerpOneTo(float value, float share) { return lerp(1, value, share); }
float3 LerpWhiteTo(float3 color, float share) { return lerp(1, color, share); }
float3 Unity_SafeNormalize(float3 v) { return v * rsqrt(max(dot(v, v), 0.001)); }
float3 UnpackScaleNormal(float4 texel, float scale) { return UnpackNormalWithScale(texel, scale); }
float3 BlendNormals(float3 a, float3 b) { return normalize(float3(a.xy + b.xy, a.z * b.z)); }
float SpecularStrength(float3 specular) { return max(specular.r, max(specular.g, specular.b)); }
float OneMinusReflectivityFromMetallic(float metallic) { return unity_ColorSpaceDielectricSpec.a * (1 - metallic); }
float3 BoxProjectedCubemapDirection(float3 ray, float3 position, float4 centre, float4 least, float4 greatest) { return ray; }

float3 EnergyConservationBetweenDiffuseAndSpecular(float3 albedo, float3 specular, out float diffuseShare)
{
    diffuseShare = 1 - SpecularStrength(specular);
    return albedo * diffuseShare;
}

float3 DiffuseAndSpecularFromMetallic(float3 albedo, float metallic, out float3 specular, out float diffuseShare)
{
    specular = lerp(unity_ColorSpaceDielectricSpec.rgb, albedo, metallic);
    diffuseShare = OneMinusReflectivityFromMetallic(metallic);
    return albedo * diffuseShare;
}
