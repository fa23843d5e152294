// A stand-in for the Universal Render Pipeline's Core.hlsl, written from what its manual says of each name.

#define UNIVERSAL_PIPELINE_CORE_INCLUDED
#include "UnityShaderVariables.cginc"
#include "UnityInstancing.cginc"
#include "UnityLightingCommon.cginc"
#include "Packages/com.unity.render-pipelines.core/ShaderLibrary/Common.hlsl"

float4x4 unity_MatrixInvP, unity_MatrixInvVP;

#define UNITY_MATRIX_I_P unity_MatrixInvP
#define UNITY_MATRIX_I_VP unity_MatrixInvVP
#define _ScaledScreenParams _ScreenParams
#define _ScreenSize float4(_ScreenParams.xy, 1 / _ScreenParams.xy)
#define _TimeParameters float4(_Time.y, _SinTime.w, _CosTime.w, 0)
#define _MainLightPosition _WorldSpaceLightPos0
#define _MainLightColor _LightColor0
#define _GlossyEnvironmentColor unity_AmbientEquator

#define TEXTURE2D_X(name) TEXTURE2D(name)
#define TEXTURE2D_X_HALF(name) TEXTURE2D(name)
#define TEXTURE2D_X_FLOAT(name) TEXTURE2D(name)
#define TEXTURE2D_X_PARAM(name, state) TEXTURE2D_PARAM(name, state)
#define TEXTURE2D_X_ARGS(name, state) name, state
#define SAMPLE_TEXTURE2D_X(name, state, uv) SAMPLE_TEXTURE2D(name, state, uv)
#define SAMPLE_TEXTURE2D_X_LOD(name, state, uv, level) SAMPLE_TEXTURE2D_LOD(name, state, uv, level)
#define LOAD_TEXTURE2D_X(name, texel) LOAD_TEXTURE2D(name, texel)
#define LOAD_TEXTURE2D_X_LOD(name, texel, level) LOAD_TEXTURE2D_LOD(name, texel, level)
#define UnityStereoTransformScreenSpaceTex(uv) (uv)

SamplerState sampler_PointClamp, sampler_PointRepeat, sampler_LinearClamp, sampler_LinearRepeat;

// Spaces

float4x4 GetObjectToWorldMatrix() { return unity_ObjectToWorld; }
float4x4 GetWorldToObjectMatrix() { return unity_WorldToObject; }
float4x4 GetWorldToViewMatrix() { return unity_MatrixV; }
float4x4 GetViewToWorldMatrix() { return unity_MatrixInvV; }
float4x4 GetWorldToHClipMatrix() { return unity_MatrixVP; }
float4x4 GetViewToHClipMatrix() { return glstate_matrix_projection; }
float GetOddNegativeScale() { return unity_WorldTransformParams.w; }
float3 GetAbsolutePositionWS(float3 position) { return position; }
float3 GetCameraRelativePositionWS(float3 position) { return position; }

float3 StandInUnit(float3 direction, bool isNormalized) { return isNormalized ? SafeNormalize(direction) : direction; }

float3 TransformObjectToWorld(float3 position) { return mul(unity_ObjectToWorld, float4(position, 1)).xyz; }
float3 TransformWorldToObject(float3 position) { return mul(unity_WorldToObject, float4(position, 1)).xyz; }
float3 TransformWorldToView(float3 position) { return mul(unity_MatrixV, float4(position, 1)).xyz; }
float3 TransformViewToWorld(float3 position) { return mul(unity_MatrixInvV, float4(position, 1)).xyz; }
float4 TransformWorldToHClip(float3 position) { return mul(unity_MatrixVP, float4(position, 1)); }
float4 TransformWViewToHClip(float3 position) { return mul(glstate_matrix_projection, float4(position, 1)); }
float4 TransformObjectToHClip(float3 position) { return TransformWorldToHClip(TransformObjectToWorld(position)); }
float3 TransformObjectToWorldDir(float3 v, bool unit = true) { return StandInUnit(mul((float3x3)unity_ObjectToWorld, v), unit); }
float3 TransformWorldToObjectDir(float3 v, bool unit = true) { return StandInUnit(mul((float3x3)unity_WorldToObject, v), unit); }
float3 TransformObjectToWorldNormal(float3 v, bool unit = true) { return StandInUnit(mul(v, (float3x3)unity_WorldToObject), unit); }
float3 TransformWorldToObjectNormal(float3 v, bool unit = true) { return StandInUnit(mul(v, (float3x3)unity_ObjectToWorld), unit); }
float3 TransformWorldToViewDir(float3 v, bool unit = false) { return StandInUnit(mul((float3x3)unity_MatrixV, v), unit); }
float3 TransformViewToWorldDir(float3 v, bool unit = false) { return StandInUnit(mul((float3x3)unity_MatrixInvV, v), unit); }
float3 TransformWorldToHClipDir(float3 v, bool unit = false) { return StandInUnit(mul((float3x3)unity_MatrixVP, v), unit); }
float3 TransformTangentToWorld(float3 v, float3x3 axes, bool unit = false) { return StandInUnit(mul(v, axes), unit); }
float3 TransformWorldToTangent(float3 v, float3x3 axes, bool unit = true) { return StandInUnit(mul(axes, v), unit); }
#define TransformWorldToViewNormal TransformWorldToViewDir
#define TransformViewToWorldNormal TransformViewToWorldDir
#define TransformTangentToWorldDir TransformTangentToWorld

float3x3 CreateTangentToWorld(float3 normal, float3 tangent, float handedness)
{
    return float3x3(tangent, cross(normal, tangent) * handedness * GetOddNegativeScale(), normal);
}

float4 ComputeScreenPos(float4 clipPosition) { return float4(0.5 * (clipPosition.xy + clipPosition.w), clipPosition.zw); }
float2 GetNormalizedScreenSpaceUV(float2 pixel) { return pixel / _ScreenParams.xy; }
float4 GetScaledScreenParams() { return _ScreenParams; }

struct VertexPositionInputs { float3 positionWS, positionVS; float4 positionCS, positionNDC; };
struct VertexNormalInputs { float3 tangentWS, bitangentWS, normalWS; };

VertexPositionInputs GetVertexPositionInputs(float3 position)
{
    VertexPositionInputs spaces;
    spaces.positionWS = TransformObjectToWorld(position);
    spaces.positionVS = TransformWorldToView(spaces.positionWS);
    spaces.positionCS = TransformWorldToHClip(spaces.positionWS);
    spaces.positionNDC = ComputeScreenPos(spaces.positionCS);
    return spaces;
}

VertexNormalInputs GetVertexNormalInputs(float3 normal)
{
    VertexNormalInputs axes = { 1, 0, 0, 0, 1, 0, TransformObjectToWorldNormal(normal) };
    return axes;
}

VertexNormalInputs GetVertexNormalInputs(float3 normal, float4 tangent)
{
    return (VertexNormalInputs)CreateTangentToWorld(TransformObjectToWorldNormal(normal), TransformObjectToWorldDir(tangent.xyz), tangent.w);
}

// The camera

bool IsPerspectiveProjection() { return true; }
float3 GetCameraPositionWS() { return _WorldSpaceCameraPos; }
float3 GetCurrentViewPosition() { return _WorldSpaceCameraPos; }
float3 GetViewForwardDir() { return -unity_MatrixV[2].xyz; }
float3 GetWorldSpaceViewDir(float3 position) { return _WorldSpaceCameraPos - position; }
float3 GetWorldSpaceNormalizeViewDir(float3 position) { return normalize(GetWorldSpaceViewDir(position)); }
float3 GetObjectSpaceNormalizeViewDir(float3 position) { return normalize(TransformWorldToObject(_WorldSpaceCameraPos) - position); }
float3 GetViewDirectionTangentSpace(float4 tangent, float3 normal, float3 toCamera)
{
    return mul(CreateTangentToWorld(normalize(normal), normalize(tangent.xyz), tangent.w), toCamera);
}
float LinearDepthToEyeDepth(float raw) { return lerp(_ProjectionParams.z, _ProjectionParams.y, raw); }
float3 NormalizeNormalPerVertex(float3 normal) { return normalize(normal); }
float3 NormalizeNormalPerPixel(float3 normal) { return normalize(normal); }

// Alpha

float AlphaDiscard(float alpha, float cutoff, float offset = 0)
{
#ifdef _ALPHATEST_ON
    clip(alpha - cutoff + offset);
#endif
    return alpha;
}

float3 AlphaModulate(float3 albedo, float alpha)
{
#ifdef _ALPHAMODULATE_ON
    albedo = LerpWhiteTo(albedo, alpha);
#endif
    return albedo;
}

bool IsSurfaceTypeTransparent(float type) { return type >= 1; }
float OutputAlpha(float alpha, bool isTransparent = false) { return isTransparent ? alpha : 1; }

// The scene has no fog.

float ComputeFogFactor(float clipDepth) { return 0; }
float ComputeFogFactorZ0ToFar(float depth) { return 0; }
float InitializeInputDataFog(float4 position, float factor) { return 0; }
float ComputeFogIntensity(float factor) { return 0; }
float3 MixFog(float3 color, float factor) { return color; }
float3 MixFogColor(float3 color, float3 fogColor, float factor) { return color; }

struct InputData
{
    float3 positionWS;
    float4 positionCS;
    float3 normalWS, viewDirectionWS;
    float4 shadowCoord;
    float fogCoord;
    float3 vertexLighting, bakedGI;
    float2 normalizedScreenSpaceUV;
    float4 shadowMask;
    float3x3 tangentToWorld;
};

struct SurfaceData
{
    float3 albedo, specular;
    float metallic, smoothness;
    float3 normalTS, emission;
    float occlusion, alpha, clearCoatMask, clearCoatSmoothness;
};
