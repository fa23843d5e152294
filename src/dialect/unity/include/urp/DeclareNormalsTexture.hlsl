// A stand-in for the Universal Render Pipeline's normals texture. Its normals are those of the depth's own slopes.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

Texture2D _CameraDepthNormalsTexture;
SamplerState sampler_CameraDepthNormalsTexture;

float3 SampleSceneNormals(float2 uv)
{
    float2 projected = (_CameraDepthNormalsTexture.Sample(sampler_CameraDepthNormalsTexture, uv).xy * 2 - 1) * 1.7777;
    return TransformViewToWorldDir(float3(2 * projected, 1 - dot(projected, projected)), true);
}

float3 LoadSceneNormals(uint2 pixel) { return SampleSceneNormals((pixel + 0.5) / _ScreenParams.xy); }
