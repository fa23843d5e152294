// A stand-in for the Universal Render Pipeline's copy of the opaque scene.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

Texture2D _CameraOpaqueTexture;
SamplerState sampler_CameraOpaqueTexture;
float4 _CameraOpaqueTexture_TexelSize;

float3 SampleSceneColor(float2 uv) { return _CameraOpaqueTexture.Sample(sampler_CameraOpaqueTexture, uv).rgb; }
float3 LoadSceneColor(uint2 pixel) { return _CameraOpaqueTexture[pixel].rgb; }
