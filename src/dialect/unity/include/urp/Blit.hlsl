// A stand-in for the vertex stage and the texture of a full-screen pass.

#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

Texture2D _BlitTexture;
SamplerState sampler_BlitTexture;
float4 _BlitTexture_TexelSize;
static const float4 _BlitScaleBias = float4(1, 1, 0, 0);
static const float _BlitMipLevel = 0;

struct Attributes { uint vertexID : SV_VertexID; };
struct Varyings { float4 positionCS : SV_POSITION; float2 texcoord : TEXCOORD0; };

Varyings Vert(Attributes corner)
{
    Varyings result = { GetFullScreenTriangleVertexPosition(corner.vertexID), GetFullScreenTriangleTexCoord(corner.vertexID) };
    return result;
}

float4 FragBlit(Varyings pixel, SamplerState state) { return _BlitTexture.SampleLevel(state, pixel.texcoord, 0); }
float4 FragNearest(Varyings pixel) : SV_Target { return FragBlit(pixel, sampler_PointClamp); }
float4 FragBilinear(Varyings pixel) : SV_Target { return FragBlit(pixel, sampler_LinearClamp); }
