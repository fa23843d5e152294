// A stand-in for AutoLight.cginc. A light's falloff and its shadows are those of the scene.

#include "UnityShaderVariables.cginc"

float4x4 unity_WorldToLight;
sampler2D _LightTexture0, _LightTextureB0;

#define unityShadowCoord float
#define unityShadowCoord2 float2
#define unityShadowCoord3 float3
#define unityShadowCoord4 float4
#define unityShadowCoord4x4 float4x4

// As in Unity, a pass gets shadows only if a `multi_compile` asks for them.
#ifdef STAND_IN_SHADOWS
float3 StandInMeshNormal;

float4 StandInClipToWorld(float4 clipPosition)
{
    float2 scale = float2(glstate_matrix_projection[0][0], glstate_matrix_projection[1][1]);
    return mul(unity_MatrixInvV, float4(clipPosition.xy / scale, -clipPosition.w, 1));
}

#define SHADOW_COORDS(index) float4 _ShadowCoord : TEXCOORD##index; float3 _ShadowNormal : SHADOW_NORMAL;
#define TRANSFER_SHADOW(output) \
    output._ShadowCoord = StandInClipToWorld(output.pos); \
    output._ShadowNormal = normalize(mul(StandInMeshNormal, (float3x3)unity_WorldToObject));
#define SHADOW_ATTENUATION(input) StandInShadow(input._ShadowCoord.xyz, input._ShadowNormal)
#define UNITY_SHADOW_ATTENUATION(input, position) StandInShadow(position, input._ShadowNormal)
#else
#define SHADOW_COORDS(index)
#define TRANSFER_SHADOW(output)
#define SHADOW_ATTENUATION(input) 1.0
#define UNITY_SHADOW_ATTENUATION(input, position) 1.0
#endif

#ifdef UNITY_PASS_FORWARDADD
#define DECLARE_LIGHT_COORDS(index) float3 _LightCoord : TEXCOORD##index;
#define COMPUTE_LIGHT_COORDS(output) output._LightCoord = mul(unity_ObjectToWorld, v.vertex).xyz;
#define LIGHT_ATTENUATION(input) (StandInAttenuation(input._LightCoord) * SHADOW_ATTENUATION(input))
#else
#define DECLARE_LIGHT_COORDS(index)
#define COMPUTE_LIGHT_COORDS(output)
#define LIGHT_ATTENUATION(input) SHADOW_ATTENUATION(input)
#endif

#define LIGHTING_COORDS(light, shadow) DECLARE_LIGHT_COORDS(light) SHADOW_COORDS(shadow)
#define TRANSFER_VERTEX_TO_FRAGMENT(output) COMPUTE_LIGHT_COORDS(output) TRANSFER_SHADOW(output)
#define UNITY_SHADOW_COORDS(index) SHADOW_COORDS(index)
#define UNITY_TRANSFER_SHADOW(output, uv) TRANSFER_SHADOW(output)
#define UNITY_LIGHTING_COORDS(light, shadow) LIGHTING_COORDS(light, shadow)
#define UNITY_TRANSFER_LIGHTING(output, uv) TRANSFER_VERTEX_TO_FRAGMENT(output)
#define UNITY_LIGHT_ATTENUATION(name, input, position) \
    float name = StandInAttenuation(position) * UNITY_SHADOW_ATTENUATION(input, position);
