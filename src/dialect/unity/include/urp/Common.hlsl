// A stand-in for the render pipelines' core library: Common.hlsl, with its macros, colour, packing and materials.

#define UNITY_COMMON_INCLUDED
#include "HLSLSupport.cginc"

#define real float
#define real2 float2
#define real3 float3
#define real4 float4
#define real2x2 float2x2
#define real3x3 float3x3
#define real3x4 float3x4
#define real4x4 float4x4

#define PI 3.14159265359
#define TWO_PI 6.28318530718
#define FOUR_PI 12.56637061436
#define HALF_PI 1.57079632679
#define INV_PI 0.31830988618
#define INV_TWO_PI 0.15915494309
#define INV_FOUR_PI 0.07957747155
#define INV_HALF_PI 0.63661977237
#define FLT_EPS 5.9604645e-8
#define FLT_MIN 1.1754944e-38
#define FLT_MAX 3.4028234e38
#define HALF_EPS 4.8828125e-4
#define HALF_MIN 6.1035156e-5
#define HALF_MAX 65504.0
#define REAL_EPS FLT_EPS
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define UNITY_RAW_FAR_CLIP_VALUE (0.0)

#define ZERO_INITIALIZE(type, name) name = (type)0;
#define VERTEXID_SEMANTIC SV_VertexID
#define INSTANCEID_SEMANTIC SV_InstanceID
#define FRONT_FACE_SEMANTIC SV_IsFrontFace
#define FRONT_FACE_TYPE bool
#define IS_FRONT_VFACE(face, front, back) ((face) ? (front) : (back))
#define TRANSFORM_TEX(uv, name) ((uv.xy) * name##_ST.xy + name##_ST.zw)

#define SAMPLER(name) SamplerState name
#define TEXTURE2D(name) Texture2D name
#define TEXTURE2D_HALF(name) Texture2D name
#define TEXTURE2D_FLOAT(name) Texture2D name
#define TEXTURE2D_ARRAY(name) Texture2DArray name
#define TEXTURE3D(name) Texture3D name
#define TEXTURECUBE(name) TextureCube name
#define TEXTURE2D_PARAM(name, state) Texture2D name, SamplerState state
#define TEXTURE3D_PARAM(name, state) Texture3D name, SamplerState state
#define TEXTURECUBE_PARAM(name, state) TextureCube name, SamplerState state
#define TEXTURE2D_ARGS(name, state) name, state
#define TEXTURE3D_ARGS(name, state) name, state
#define TEXTURECUBE_ARGS(name, state) name, state
#define SAMPLE_TEXTURE2D(name, state, uv) name.Sample(state, uv)
#define SAMPLE_TEXTURE2D_LOD(name, state, uv, level) name.SampleLevel(state, uv, level)
#define SAMPLE_TEXTURE2D_BIAS(name, state, uv, bias) name.SampleBias(state, uv, bias)
#define SAMPLE_TEXTURE2D_GRAD(name, state, uv, across, up) name.SampleGrad(state, uv, across, up)
#define SAMPLE_TEXTURE2D_ARRAY(name, state, uv, layer) name.Sample(state, uv)
#define SAMPLE_TEXTURE2D_ARRAY_LOD(name, state, uv, layer, level) name.SampleLevel(state, uv, level)
#define SAMPLE_TEXTURE3D(name, state, at) name.Sample(state, at)
#define SAMPLE_TEXTURE3D_LOD(name, state, at, level) name.SampleLevel(state, at, level)
#define SAMPLE_TEXTURECUBE(name, state, ray) StandInSampleCube(name, state, ray)
#define SAMPLE_TEXTURECUBE_LOD(name, state, ray, level) StandInSampleCube(name, state, ray, level)
#define SAMPLE_DEPTH_TEXTURE(name, state, uv) name.Sample(state, uv).r
#define SAMPLE_DEPTH_TEXTURE_LOD(name, state, uv, level) name.SampleLevel(state, uv, level).r
#define LOAD_TEXTURE2D(name, texel) name.Load(int3(texel, 0))
#define LOAD_TEXTURE2D_LOD(name, texel, level) name.Load(int3(texel, level))
#define GATHER_TEXTURE2D(name, state, uv) name.Gather(state, uv)

// Each of these works on scalars and vectors alike.
#define STAND_IN_MATHS(T) \
    T Sq(T x) { return x * x; } \
    T Min3(T a, T b, T c) { return min(min(a, b), c); } \
    T Max3(T a, T b, T c) { return max(max(a, b), c); } \
    T PositivePow(T base, T power) { return pow(abs(base), power); } \
    T SRGBToLinear(T c) { return c <= 0.04045 ? c / 12.92 : pow(abs(c + 0.055) / 1.055, 2.4); } \
    T LinearToSRGB(T c) { return c <= 0.0031308 ? c * 12.92 : 1.055 * pow(abs(c), 1 / 2.4) - 0.055; }
STAND_IN_MATHS(float)
STAND_IN_MATHS(float2)
STAND_IN_MATHS(float3)

float4 SRGBToLinear(float4 color) { return float4(SRGBToLinear(color.rgb), color.a); }
float4 LinearToSRGB(float4 color) { return float4(LinearToSRGB(color.rgb), color.a); }
float4 PositivePow(float4 base, float4 power) { return pow(abs(base), power); }
#define SafePositivePow PositivePow
#define FastSRGBToLinear SRGBToLinear
#define FastLinearToSRGB LinearToSRGB

float DegToRad(float angle) { return radians(angle); }
float RadToDeg(float angle) { return degrees(angle); }
float Smoothstep01(float x) { return x * x * (3 - 2 * x); }
float Length2(float3 v) { return dot(v, v); }
float3 SafeNormalize(float3 v) { return v * rsqrt(max(dot(v, v), FLT_MIN)); }
float3 LerpWhiteTo(float3 color, float share) { return lerp(1, color, share); }
float LerpWhiteTo(float value, float share) { return lerp(1, value, share); }
float Remap(float from0, float from1, float to0, float to1, float x) { return lerp(to0, to1, (x - from0) / (from1 - from0)); }
float Remap01(float x, float scale, float start) { return saturate(x * scale - start); }
float InterleavedGradientNoise(float2 pixel, int frame) { return frac(52.9829189 * frac(dot(pixel + 5.588238 * frame, float2(0.06711056, 0.00583715)))); }

// Depth and the screen

float LinearEyeDepth(float raw, float4 terms) { return 1 / (terms.z * raw + terms.w); }
float LinearEyeDepth(float3 position, float4x4 view) { return abs(mul(view, float4(position, 1)).z); }
float Linear01Depth(float raw, float4 terms) { return 1 / (terms.x * raw + terms.y); }
float4 ComputeClipSpacePosition(float2 uv, float raw) { return float4(2 * uv - 1, raw, 1); }

float3 ComputeWorldSpacePosition(float2 uv, float raw, float4x4 clipToWorld)
{
    float4 position = mul(clipToWorld, ComputeClipSpacePosition(uv, raw));
    return position.xyz / position.w;
}

float3 ComputeViewSpacePosition(float2 uv, float raw, float4x4 clipToView)
{
    return ComputeWorldSpacePosition(uv, raw, clipToView) * float3(1, 1, -1);
}

float3 ComputeNormalizedDeviceCoordinatesWithZ(float3 position, float4x4 toClip)
{
    float4 projected = mul(toClip, float4(position, 1));
    return float3(0.5 * projected.xy / projected.w + 0.5, projected.z / projected.w);
}

float2 ComputeNormalizedDeviceCoordinates(float3 position, float4x4 toClip) { return ComputeNormalizedDeviceCoordinatesWithZ(position, toClip).xy; }
float2 GetFullScreenTriangleTexCoord(uint index) { return 2 * float2(index % 2, index / 2); }
float4 GetFullScreenTriangleVertexPosition(uint index, float z = 1) { return float4(2 * GetFullScreenTriangleTexCoord(index) - 1, z, 1); }

// Colour

float Luminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }
float3 Desaturate(float3 color, float saturation) { return lerp(dot(color, 1.0 / 3), color, saturation); }
float3 HsvToRgb(float3 hsv) { return hsv.z * lerp(1, saturate(abs(6 * frac(hsv.x + float3(3, 2, 1) / 3) - 3) - 1), hsv.y); }

float3 RgbToHsv(float3 color)
{
    float value = Max3(color.r, color.g, color.b);
    float chroma = value - Min3(color.r, color.g, color.b);
    float3 sixths = (color.gbr - color.brg) / max(chroma, 1e-6) + float3(0, 2, 4);
    float hue = value == color.r ? sixths.r : value == color.g ? sixths.g : sixths.b;
    return float3(frac(hue / 6), chroma / max(value, 1e-6), value);
}

// Normals and materials

float3 UnpackNormalScale(float4 texel, float scale)
{
    float2 slope = texel.xy * 2 - 1;
    return float3(slope * scale, sqrt(saturate(1 - dot(slope, slope))));
}

float3 UnpackNormal(float4 texel) { return UnpackNormalScale(texel, 1); }
float3 UnpackNormalRGB(float4 texel, float scale = 1) { return (texel.xyz * 2 - 1) * float3(scale, scale, 1); }
float3 UnpackNormalmapRGorAG(float4 texel, float scale = 1) { return UnpackNormalScale(texel, scale); }
float3 BlendNormal(float3 a, float3 b) { return normalize(float3(a.xy * b.z + b.xy * a.z, a.z * b.z)); }
float3 DecodeHDREnvironment(float4 texel, float4 instructions) { return texel.rgb * instructions.x; }
float PerceptualSmoothnessToPerceptualRoughness(float smoothness) { return 1 - smoothness; }
float PerceptualRoughnessToRoughness(float perceptual) { return perceptual * perceptual; }
float PerceptualSmoothnessToRoughness(float smoothness) { return Sq(1 - smoothness); }
float PerceptualRoughnessToMipmapLevel(float perceptual) { return 6 * perceptual; }
