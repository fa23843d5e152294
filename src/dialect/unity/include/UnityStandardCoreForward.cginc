// A stand-in for the forward passes of Unity's Standard shader, for copies of it. Detail and height maps are left out.

#include "SurfaceShader.cginc"

#ifndef UNITY_SETUP_BRDF_INPUT
#define UNITY_SETUP_BRDF_INPUT SpecularSetup
#endif

sampler2D _MainTex, _BumpMap, _OcclusionMap, _EmissionMap, _MetallicGlossMap, _SpecGlossMap;
float4 _Color, _MainTex_ST, _EmissionColor;
float _Cutoff, _BumpScale, _OcclusionStrength, _Metallic, _Glossiness, _GlossMapScale;

struct StandardVaryings { float4 pos : SV_POSITION; SurfacePoint world; float2 uv; };

StandardVaryings vertBase(SurfaceVertex mesh)
{
    StandardVaryings result = { UnityObjectToClipPos(mesh.vertex), SurfacePointOf(mesh), TRANSFORM_TEX(mesh.texcoord, _MainTex) };
    return result;
}

StandardVaryings vertAdd(SurfaceVertex mesh) { return vertBase(mesh); }

void SpecularSetup(float2 uv, inout SurfaceOutputStandardSpecular surface)
{
#ifdef _SPECGLOSSMAP
    float4 gloss = tex2D(_SpecGlossMap, uv) * float4(1, 1, 1, _GlossMapScale);
#else
    float4 gloss = float4(_SpecColor.rgb, _Glossiness);
#endif
    surface.Specular = gloss.rgb;
    surface.Smoothness = gloss.a;
}

void MetallicSetup(float2 uv, inout SurfaceOutputStandardSpecular surface)
{
#ifdef _METALLICGLOSSMAP
    float2 gloss = tex2D(_MetallicGlossMap, uv).ra * float2(1, _GlossMapScale);
#else
    float2 gloss = float2(_Metallic, _Glossiness);
#endif
    surface.Specular = lerp(unity_ColorSpaceDielectricSpec.rgb, surface.Albedo, gloss.x);
    surface.Albedo *= 1 - gloss.x;
    surface.Smoothness = gloss.y;
}

void RoughnessSetup(float2 uv, inout SurfaceOutputStandardSpecular surface)
{
    MetallicSetup(uv, surface);
    surface.Smoothness = 1 - surface.Smoothness;
}

float4 fragBase(StandardVaryings pixel) : SV_Target
{
    SurfaceFrame frame = SurfaceFrameAt(pixel.world);
    float4 albedo = tex2D(_MainTex, pixel.uv) * _Color;
#ifdef _ALPHATEST_ON
    clip(albedo.a - _Cutoff);
#endif
    SurfaceOutputStandardSpecular surface;
    surface.Albedo = albedo.rgb;
    surface.Alpha = albedo.a;
    surface.Normal = mul(UnpackScaleNormal(tex2D(_BumpMap, pixel.uv), _BumpScale), frame.axes);
    surface.Occlusion = LerpOneTo(tex2D(_OcclusionMap, pixel.uv).g, _OcclusionStrength);
    UNITY_SETUP_BRDF_INPUT(pixel.uv, surface);
    float attenuation = StandInAttenuation(frame.position) * StandInShadow(frame.position, frame.normal);
    UnityGI gi = SurfaceDirectLight(frame, attenuation);
#ifndef UNITY_PASS_FORWARDADD
    LightingStandardSpecular_GI(surface, SurfaceLightInput(frame, attenuation), gi);
    surface.Emission = tex2D(_EmissionMap, pixel.uv).rgb * _EmissionColor.rgb;
#endif
    return LightingStandardSpecular(surface, frame.toCamera, gi) + float4(surface.Emission, 0);
}

float4 fragAdd(StandardVaryings pixel) : SV_Target { return fragBase(pixel); }
