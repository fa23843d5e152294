// A stand-in for the textures that the Universal Render Pipeline's own materials share.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

Texture2D _BaseMap, _BumpMap, _EmissionMap;
SamplerState sampler_BaseMap, sampler_BumpMap, sampler_EmissionMap;

float Alpha(float textureAlpha, float4 color, float cutoff) { return AlphaDiscard(textureAlpha * color.a, cutoff); }
float4 SampleAlbedoAlpha(float2 uv, TEXTURE2D_PARAM(image, state)) { return image.Sample(state, uv); }

float3 SampleNormal(float2 uv, TEXTURE2D_PARAM(image, state), float scale = 1)
{
#ifdef _NORMALMAP
    return UnpackNormalScale(image.Sample(state, uv), scale);
#else
    return float3(0, 0, 1);
#endif
}

float3 SampleEmission(float2 uv, float3 color, TEXTURE2D_PARAM(image, state))
{
#ifdef _EMISSION
    return image.Sample(state, uv).rgb * color;
#else
    return 0;
#endif
}
