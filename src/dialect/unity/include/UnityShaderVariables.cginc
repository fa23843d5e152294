// A stand-in for the variables that Unity sets. Those that have no value here get theirs from engine.wgsl.

#include "HLSLSupport.cginc"

float4 _Time, _SinTime, _CosTime, unity_DeltaTime;
float3 _WorldSpaceCameraPos;
float4 _ProjectionParams, _ScreenParams, _ZBufferParams;
float4x4 unity_CameraProjection, unity_CameraInvProjection, unity_WorldToCamera, unity_CameraToWorld;
float4x4 unity_ObjectToWorld, unity_WorldToObject;
float4 unity_WorldTransformParams;
float4x4 unity_MatrixV, unity_MatrixInvV, unity_MatrixVP, glstate_matrix_projection;

float4 _WorldSpaceLightPos0, _LightPositionRange;
float4 unity_4LightPosX0, unity_4LightPosY0, unity_4LightPosZ0, unity_4LightAtten0;
float4 unity_LightColor[8], unity_LightPosition[8], unity_LightAtten[8];
float4 unity_SHAr, unity_SHAg, unity_SHAb, unity_SHBr, unity_SHBg, unity_SHBb, unity_SHC;
float4 unity_AmbientSky, unity_AmbientEquator, unity_AmbientGround, unity_FogColor;

UNITY_DECLARE_TEX2D(unity_Lightmap);

static const float4 unity_OrthoParams = float4(1, 1, 0, 0);
static const float4 unity_FogParams = float4(0, 0, 0, 1);
static const float4 unity_LODFade = float4(1, 1, 0, 0);
static const float4 unity_LightmapST = float4(1, 1, 0, 0);
static const float4 unity_DynamicLightmapST = float4(1, 1, 0, 0);
static const float4 unity_LightShadowBias = 0;
static const float4 _LightShadowData = 0;
static const int unity_StereoEyeIndex = 0;

// The reflection probes show the sky. Their type is no texture's, so that `StandInSampleCube` can tell them apart.
static const int unity_SpecCube0 = 0, samplerunity_SpecCube0 = 0, unity_SpecCube1 = 0, samplerunity_SpecCube1 = 0;
static const float4 unity_SpecCube0_HDR = float4(1, 1, 0, 0), unity_SpecCube1_HDR = float4(1, 1, 0, 0);
static const float4 unity_SpecCube0_ProbePosition = 0, unity_SpecCube0_BoxMin = float4(0, 0, 0, 1), unity_SpecCube0_BoxMax = 0;
static const float4 unity_SpecCube1_ProbePosition = 0, unity_SpecCube1_BoxMin = float4(0, 0, 0, 1), unity_SpecCube1_BoxMax = 0;

// The host supplies these. Each takes positions and directions in the world.
float3 StandInSky(float3 ray);
float3 StandInAmbient(float3 normal);
float StandInAttenuation(float3 position);
float StandInShadow(float3 position, float3 normal);

float4 StandInSampleCube(TextureCube cube, SamplerState state, float3 ray) { return cube.Sample(state, ray); }
float4 StandInSampleCube(TextureCube cube, SamplerState state, float3 ray, float level) { return cube.SampleLevel(state, ray, level); }
float4 StandInSampleCube(int probe, int state, float3 ray) { return float4(StandInSky(ray), 1); }
float4 StandInSampleCube(int probe, int state, float3 ray, float level)
{
    return float4(lerp(StandInSky(ray), StandInAmbient(normalize(ray)), saturate(level / 6)), 1);
}

#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_I_M unity_WorldToObject
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_MATRIX_VP unity_MatrixVP
#define UNITY_MATRIX_MV mul(unity_MatrixV, unity_ObjectToWorld)
#define UNITY_MATRIX_MVP mul(unity_MatrixVP, unity_ObjectToWorld)
#define UNITY_MATRIX_T_MV transpose(UNITY_MATRIX_MV)
#define UNITY_MATRIX_IT_MV transpose(mul(unity_WorldToObject, unity_MatrixInvV))
#define UNITY_MATRIX_TEXTURE0 float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
#define UNITY_MATRIX_TEXTURE1 UNITY_MATRIX_TEXTURE0
#define UNITY_MATRIX_TEXTURE2 UNITY_MATRIX_TEXTURE0
#define UNITY_MATRIX_TEXTURE3 UNITY_MATRIX_TEXTURE0
#define UNITY_LIGHTMODEL_AMBIENT unity_AmbientSky

// Unity rewrites these old names when it imports a shader.
#define _Object2World unity_ObjectToWorld
#define _World2Object unity_WorldToObject
#define _LightMatrix0 unity_WorldToLight
#define _CameraToWorld unity_CameraToWorld
#define _WorldToCamera unity_WorldToCamera
#define _Projector unity_Projector
#define _ProjectorClip unity_ProjectorClip
#define unity_Scale float4(1, 1, 1, 1)

float4 UnityObjectToClipPos(float3 position)
{
    return mul(unity_MatrixVP, mul(unity_ObjectToWorld, float4(position, 1)));
}

float4 UnityObjectToClipPos(float4 position) { return UnityObjectToClipPos(position.xyz); }
