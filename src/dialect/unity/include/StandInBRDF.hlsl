// The metallic-smoothness model that both pipelines' stand-ins light with: Burley's diffuse, GGX, Smith and Schlick.

#include "UnityShaderVariables.cginc"

float Pow4(float x) { return x * x * x * x; }
float Pow5(float x) { return x * Pow4(x); }

float GGXTerm(float normalDotHalf, float roughness)
{
    float squared = roughness * roughness;
    float spread = normalDotHalf * normalDotHalf * (squared - 1) + 1;
    return squared / (3.14159265 * spread * spread + 1e-7);
}

float SmithJointGGXVisibilityTerm(float normalDotLight, float normalDotView, float roughness)
{
    return 0.5 / (lerp(2 * normalDotLight * normalDotView, normalDotLight + normalDotView, roughness) + 1e-5);
}

float3 FresnelLerp(float3 facing, float3 grazing, float cosine) { return lerp(facing, grazing, Pow5(1 - cosine)); }
float3 FresnelTerm(float3 facing, float cosine) { return FresnelLerp(facing, 1, cosine); }

float DisneyDiffuse(float normalDotView, float normalDotLight, float lightDotHalf, float perceptualRoughness)
{
    float grazing = 0.5 + 2 * perceptualRoughness * lightDotHalf * lightDotHalf;
    return lerp(1, grazing, Pow5(1 - normalDotLight)) * lerp(1, grazing, Pow5(1 - normalDotView));
}

// The share of a light that reaches the camera. As in Unity, a white matte surface that faces it gives 1.
float3 StandInReflectance(float3 diffuse, float3 specular, float smoothness, float3 normal, float3 toCamera, float3 toLight)
{
    float3 halfway = (toCamera + toLight) / max(length(toCamera + toLight), 1e-4);
    float normalDotView = abs(dot(normal, toCamera));
    float normalDotLight = saturate(dot(normal, toLight));
    float lightDotHalf = saturate(dot(toLight, halfway));
    float roughness = max((1 - smoothness) * (1 - smoothness), 0.002);
    float highlight = 3.14159265 * GGXTerm(saturate(dot(normal, halfway)), roughness)
        * SmithJointGGXVisibilityTerm(normalDotLight, normalDotView, roughness);
#ifdef UNITY_COLORSPACE_GAMMA
    highlight = sqrt(highlight);
#endif
    float matte = DisneyDiffuse(normalDotView, normalDotLight, lightDotHalf, 1 - smoothness);
    return normalDotLight * (diffuse * matte + highlight * any(specular) * FresnelTerm(specular, lightDotHalf));
}

// The share of its surroundings that a surface mirrors.
float3 StandInMirrored(float3 specular, float reflectivity, float smoothness, float3 normal, float3 toCamera)
{
    return FresnelLerp(specular, saturate(smoothness + reflectivity), abs(dot(normal, toCamera))) / (1 + Pow4(1 - smoothness));
}

float3 StandInBlurredSky(float3 ray, float perceptualRoughness)
{
    return UNITY_SAMPLE_TEXCUBE_LOD(unity_SpecCube0, ray, 6 * perceptualRoughness).rgb;
}
