// A stand-in for Unity's physically based lighting, and for the Standard models of surface shaders. It is a likeness:
// there are no lightmaps, and the reflection probes show the sky.

#include "UnityStandardUtils.cginc"
#include "StandInBRDF.hlsl"

struct UnityLight { float3 color; float3 dir; float ndotl; };
struct UnityIndirect { float3 diffuse; float3 specular; };
struct UnityGI { UnityLight light; UnityIndirect indirect; };
struct Unity_GlossyEnvironmentData { float roughness; float3 reflUVW; };

struct UnityGIInput
{
    UnityLight light;
    float3 worldPos, worldViewDir;
    float atten;
    float3 ambient;
    float4 lightmapUV, boxMin[2], boxMax[2], probePosition[2], probeHDR[2];
};

#define UNITY_BRDF_PBS BRDF1_Unity_PBS
#define BRDF2_Unity_PBS BRDF1_Unity_PBS
#define BRDF3_Unity_PBS BRDF1_Unity_PBS
#define UNITY_PASS_TEXCUBE_SAMPLER(name, other) name, sampler##other
#define UNITY_GLOSSY_ENV_FROM_SURFACE(name, surface, data) \
    Unity_GlossyEnvironmentData name = UnityGlossyEnvironmentSetup(surface.Smoothness, data.worldViewDir, surface.Normal, 0);
#define UNITY_GI(gi, surface, data) gi = UnityGlobalIllumination(data, surface.Occlusion, surface.Smoothness, surface.Normal);

float SmoothnessToPerceptualRoughness(float smoothness) { return 1 - smoothness; }
float PerceptualRoughnessToRoughness(float perceptual) { return perceptual * perceptual; }
float RoughnessToPerceptualRoughness(float roughness) { return sqrt(roughness); }
float SmoothnessToRoughness(float smoothness) { return PerceptualRoughnessToRoughness(1 - smoothness); }
float BlinnTerm(float3 normal, float3 halfway) { return DotClamped(normal, halfway); }

float4 BRDF1_Unity_PBS(float3 diffuse, float3 specular, float diffuseShare, float smoothness, float3 normal, float3 toCamera,
    UnityLight source, UnityIndirect indirect)
{
    float3 direct = source.color * StandInReflectance(diffuse, specular, smoothness, normal, toCamera, source.dir);
    float3 mirrored = indirect.specular * StandInMirrored(specular, 1 - diffuseShare, smoothness, normal, toCamera);
    return float4(direct + diffuse * indirect.diffuse + mirrored, 1);
}

Unity_GlossyEnvironmentData UnityGlossyEnvironmentSetup(float smoothness, float3 toCamera, float3 normal, float3 specular)
{
    Unity_GlossyEnvironmentData glossy = { 1 - smoothness, reflect(-toCamera, normal) };
    return glossy;
}

float3 Unity_GlossyEnvironment(int probe, int state, float4 instructions, Unity_GlossyEnvironmentData glossy)
{
    return StandInBlurredSky(glossy.reflUVW, glossy.roughness);
}

float3 UnityGI_IndirectSpecular(UnityGIInput data, float occlusion, Unity_GlossyEnvironmentData glossy)
{
    return occlusion * StandInBlurredSky(glossy.reflUVW, glossy.roughness);
}

UnityGI UnityGI_Base(UnityGIInput data, float occlusion, float3 normal)
{
    UnityGI gi;
    gi.light = data.light;
    gi.light.color *= data.atten;
    gi.indirect.diffuse = occlusion * StandInAmbient(normal);
    return gi;
}

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float3 normal) { return UnityGI_Base(data, occlusion, normal); }

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float3 normal, Unity_GlossyEnvironmentData glossy)
{
    UnityGI gi = UnityGI_Base(data, occlusion, normal);
    gi.indirect.specular = UnityGI_IndirectSpecular(data, occlusion, glossy);
    return gi;
}

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float smoothness, float3 normal, bool reflects = true)
{
    UnityGI gi = UnityGlobalIllumination(data, occlusion, normal, UnityGlossyEnvironmentSetup(smoothness, data.worldViewDir, normal, 0));
    gi.indirect.specular *= reflects;
    return gi;
}

// With premultiplied alpha, the diffuse light fades and what the surface reflects stays.
float3 PreMultiplyAlpha(float3 diffuse, float alpha, float diffuseShare, out float coverage)
{
#ifdef _ALPHAPREMULTIPLY_ON
    coverage = lerp(1, alpha, diffuseShare);
    return diffuse * alpha;
#else
    coverage = alpha;
    return diffuse;
#endif
}

float4 StandInStandard(float3 diffuse, float3 specular, float diffuseShare, float smoothness, float alpha, float3 normal,
    float3 toCamera, UnityGI gi)
{
    float coverage;
    diffuse = PreMultiplyAlpha(diffuse, alpha, diffuseShare, coverage);
    float4 lit = BRDF1_Unity_PBS(diffuse, specular, diffuseShare, smoothness, normalize(normal), toCamera, gi.light, gi.indirect);
    return float4(lit.rgb, coverage);
}

struct SurfaceOutputStandard { float3 Albedo, Normal, Emission; float Metallic, Smoothness, Occlusion, Alpha; };

float4 LightingStandard(SurfaceOutputStandard surface, float3 toCamera, UnityGI gi)
{
    float3 specular;
    float diffuseShare;
    float3 diffuse = DiffuseAndSpecularFromMetallic(surface.Albedo, surface.Metallic, specular, diffuseShare);
    return StandInStandard(diffuse, specular, diffuseShare, surface.Smoothness, surface.Alpha, surface.Normal, toCamera, gi);
}

void LightingStandard_GI(SurfaceOutputStandard surface, UnityGIInput data, inout UnityGI gi)
{
    gi = UnityGlobalIllumination(data, surface.Occlusion, surface.Smoothness, surface.Normal);
}

struct SurfaceOutputStandardSpecular { float3 Albedo, Specular, Normal, Emission; float Smoothness, Occlusion, Alpha; };

float4 LightingStandardSpecular(SurfaceOutputStandardSpecular surface, float3 toCamera, UnityGI gi)
{
    float diffuseShare;
    float3 diffuse = EnergyConservationBetweenDiffuseAndSpecular(surface.Albedo, surface.Specular, diffuseShare);
    return StandInStandard(diffuse, surface.Specular, diffuseShare, surface.Smoothness, surface.Alpha, surface.Normal, toCamera, gi);
}

void LightingStandardSpecular_GI(SurfaceOutputStandardSpecular surface, UnityGIInput data, inout UnityGI gi)
{
    gi = UnityGlobalIllumination(data, surface.Occlusion, surface.Smoothness, surface.Normal);
}
