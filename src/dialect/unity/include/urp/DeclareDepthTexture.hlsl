// A stand-in for the Universal Render Pipeline's depth texture.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

Texture2D _CameraDepthTexture;
SamplerState sampler_CameraDepthTexture;
float4 _CameraDepthTexture_TexelSize;

float SampleSceneDepth(float2 uv) { return _CameraDepthTexture.Sample(sampler_CameraDepthTexture, uv).r; }
float LoadSceneDepth(uint2 pixel) { return _CameraDepthTexture[pixel].r; }
