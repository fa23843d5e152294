// A stand-in for the Universal Render Pipeline's lights and shadows, and a likeness of its lighting models.
// The main light is the scene's first, and a shadow coordinate is a position in the world.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "StandInBRDF.hlsl"

#define DECLARE_LIGHTMAP_OR_SH(lightmapName, name, index) float3 name : TEXCOORD##index
#define OUTPUT_LIGHTMAP_UV(uv, placement, result)
#define OUTPUT_SH(normal, result)
#define OUTPUT_SH4(position, normal, toCamera, result, occlusion)
#define SAMPLE_GI(lightmapUV, harmonics, normal) SampleSH(normal)
#define SAMPLE_SHADOWMASK(uv) float4(1, 1, 1, 1)
#define LIGHT_LOOP_BEGIN(count) for (uint lightIndex = 0; lightIndex < count; lightIndex++) {
#define LIGHT_LOOP_END }
#define kDielectricSpec float4(0.04, 0.04, 0.04, 0.96)
#define kDieletricSpec kDielectricSpec

// The host supplies these. The lights count from 0, and w of a position is 0 for a direction.
uint StandInLightCount();
float4 StandInLightPosition(uint index);
float3 StandInLightColor(uint index);
float StandInLightAttenuation(uint index, float3 position);
float StandInLightShadow(uint index, float3 position, float3 normal);

struct Light { float3 direction, color; float distanceAttenuation, shadowAttenuation; uint layerMask; };

Light StandInLight(uint index, float3 position)
{
    float4 source = StandInLightPosition(index);
    Light result = { normalize(source.xyz - source.w * position), StandInLightColor(index), StandInLightAttenuation(index, position), 1, ~0u };
    return result;
}

// Nothing here says which way the surface faces, so the shadow is looked up a little towards the light.
Light StandInShadowedLight(uint index, float3 position)
{
    Light result = StandInLight(index, position);
    result.shadowAttenuation = StandInLightShadow(index, position, 3 * result.direction);
    return result;
}

float4 TransformWorldToShadowCoord(float3 position) { return float4(position, 1); }
float4 GetShadowCoord(VertexPositionInputs spaces) { return TransformWorldToShadowCoord(spaces.positionWS); }
float3 ApplyShadowBias(float3 position, float3 normal, float3 toLight) { return position; }
float GetMainLightShadowFade(float3 position) { return 0; }
float4 CalculateShadowMask(InputData pixel) { return 1; }

Light GetMainLight() { return StandInLight(0, 0); }

Light GetMainLight(float4 shadowCoord, float3 position = 0, float4 shadowMask = 1)
{
    // A shader that is compiled without shadows passes zeros.
    return shadowCoord.w == 0 ? GetMainLight() : StandInShadowedLight(0, shadowCoord.xyz);
}

float MainLightRealtimeShadow(float4 shadowCoord) { return GetMainLight(shadowCoord).shadowAttenuation; }
float MainLightShadow(float4 shadowCoord, float3 position, float4 mask, float4 channels) { return MainLightRealtimeShadow(shadowCoord); }
int GetAdditionalLightsCount() { return StandInLightCount() - 1; }
Light GetAdditionalLight(uint index, float3 position) { return StandInLight(index + 1, position); }
Light GetAdditionalLight(uint index, float3 position, float4 shadowMask) { return StandInShadowedLight(index + 1, position); }
float AdditionalLightRealtimeShadow(int index, float3 position, float3 toLight = 0) { return GetAdditionalLight(index, position, 1).shadowAttenuation; }
void MixRealtimeAndBakedGI(inout Light source, float3 normal, inout float3 baked, float4 shadowMask = 1) {}

float3 SampleSH(float3 normal) { return StandInAmbient(normal); }
float3 SampleSHVertex(float3 normal) { return 0; }
float3 SampleSHPixel(float3 harmonics, float3 normal) { return SampleSH(normal); }
float3 VertexLighting(float3 position, float3 normal) { return 0; }
float3 GlossyEnvironmentReflection(float3 ray, float roughness, float occlusion) { return occlusion * StandInBlurredSky(ray, roughness); }

float3 GlossyEnvironmentReflection(float3 ray, float3 position, float roughness, float occlusion, float2 uv = 0)
{
    return GlossyEnvironmentReflection(ray, roughness, occlusion);
}

float3 LightingLambert(float3 color, float3 toLight, float3 normal) { return color * saturate(dot(normal, toLight)); }

float3 LightingSpecular(float3 color, float3 toLight, float3 normal, float3 toCamera, float4 specular, float exponent)
{
    return color * specular.rgb * pow(saturate(dot(normal, SafeNormalize(toLight + toCamera))), exponent);
}

// One of the scene's lights, with the shadow that falls on a pixel.
Light StandInIncoming(uint index, InputData pixel)
{
    Light result = StandInLight(index, pixel.positionWS);
    result.shadowAttenuation = StandInLightShadow(index, pixel.positionWS, pixel.normalWS);
    return result;
}

struct BRDFData
{
    float3 albedo, diffuse, specular;
    float reflectivity, perceptualRoughness, roughness, roughness2, grazingTerm;
};

void InitializeBRDFData(float3 albedo, float metallic, float3 specular, float smoothness, float alpha, out BRDFData material)
{
#ifdef _SPECULAR_SETUP
    float reflectivity = Max3(specular.r, specular.g, specular.b);
#else
    float reflectivity = lerp(kDielectricSpec.r, 1, metallic);
    specular = lerp(kDielectricSpec.rgb, albedo, metallic);
#endif
    float3 diffuse = albedo * (1 - reflectivity);
#ifdef _ALPHAPREMULTIPLY_ON
    diffuse *= alpha;
#endif
    float rough = 1 - smoothness;
    BRDFData result = { albedo, diffuse, specular, reflectivity, rough, Sq(rough), Pow4(rough), saturate(smoothness + reflectivity) };
    material = result;
}

void InitializeBRDFData(SurfaceData surface, out BRDFData material)
{
    InitializeBRDFData(surface.albedo, surface.metallic, surface.specular, surface.smoothness, surface.alpha, material);
}

float3 LightingPhysicallyBased(BRDFData material, Light source, float3 normal, float3 toCamera)
{
    float3 arriving = source.color * source.distanceAttenuation * source.shadowAttenuation;
    return arriving * StandInReflectance(material.diffuse, material.specular, 1 - material.perceptualRoughness, normal, toCamera, source.direction);
}

float3 GlobalIllumination(BRDFData material, float3 ambient, float occlusion, float3 normal, float3 toCamera)
{
    float3 sky = StandInBlurredSky(reflect(-toCamera, normal), material.perceptualRoughness);
    float3 mirrored = StandInMirrored(material.specular, material.reflectivity, 1 - material.perceptualRoughness, normal, toCamera);
    return occlusion * (material.diffuse * ambient + sky * mirrored);
}

float3 GlobalIllumination(BRDFData material, float3 ambient, float occlusion, float3 position, float3 normal, float3 toCamera)
{
    return GlobalIllumination(material, ambient, occlusion, normal, toCamera);
}

// The scene has no screen-space occlusion.
struct AmbientOcclusionFactor { float indirectAmbientOcclusion, directAmbientOcclusion; };
struct LightingData { float3 giColor, mainLightColor, additionalLightsColor, vertexLightingColor, emissionColor; };

AmbientOcclusionFactor GetScreenSpaceAmbientOcclusion(float2 uv) { return (AmbientOcclusionFactor)1; }

float4 CalculateFinalColor(LightingData parts, float alpha)
{
    return float4(parts.giColor + parts.mainLightColor + parts.additionalLightsColor + parts.vertexLightingColor + parts.emissionColor, alpha);
}

float4 UniversalFragmentPBR(InputData pixel, SurfaceData surface)
{
    BRDFData material;
    InitializeBRDFData(surface, material);
    float3 color = surface.emission + GlobalIllumination(material, pixel.bakedGI, surface.occlusion, pixel.normalWS, pixel.viewDirectionWS);
    for (uint index = 0; index < StandInLightCount(); index++)
    {
        color += LightingPhysicallyBased(material, StandInIncoming(index, pixel), pixel.normalWS, pixel.viewDirectionWS);
    }
    return float4(color, surface.alpha);
}

float4 UniversalFragmentPBR(InputData pixel, float3 albedo, float metallic, float3 specular, float smoothness, float occlusion,
    float3 emission, float alpha)
{
    SurfaceData surface = { albedo, specular, metallic, smoothness, float3(0, 0, 1), emission, occlusion, alpha, 0, 1 };
    return UniversalFragmentPBR(pixel, surface);
}

float4 UniversalFragmentBlinnPhong(InputData pixel, SurfaceData surface)
{
    float3 color = surface.emission + surface.albedo * pixel.bakedGI;
    for (uint index = 0; index < StandInLightCount(); index++)
    {
        Light source = StandInIncoming(index, pixel);
        source.color *= source.distanceAttenuation * source.shadowAttenuation;
        color += surface.albedo * LightingLambert(source.color, source.direction, pixel.normalWS);
#if defined(_SPECGLOSSMAP) || defined(_SPECULAR_COLOR)
        float exponent = exp2(10 * surface.smoothness + 1);
        color += LightingSpecular(source.color, source.direction, pixel.normalWS, pixel.viewDirectionWS, surface.specular.rgbb, exponent);
#endif
    }
    return float4(color, surface.alpha);
}

float4 UniversalFragmentBlinnPhong(InputData pixel, float3 albedo, float4 specular, float smoothness, float3 emission, float alpha,
    float3 normal = 0)
{
    SurfaceData surface = { albedo, specular.rgb, 0, smoothness, normal, emission, 1, alpha, 0, 1 };
    return UniversalFragmentBlinnPhong(pixel, surface);
}
