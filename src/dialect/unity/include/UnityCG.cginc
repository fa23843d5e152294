// A stand-in for UnityCG.cginc, written from what Unity's manual says of each name.

#define UNITY_CG_INCLUDED
#include "UnityShaderVariables.cginc"
#include "UnityInstancing.cginc"

#define UNITY_PI 3.14159265359
#define UNITY_TWO_PI 6.28318530718
#define UNITY_FOUR_PI 12.56637061436
#define UNITY_HALF_PI 1.57079632679
#define UNITY_INV_PI 0.31830988618
#define UNITY_INV_TWO_PI 0.15915494309
#define UNITY_INV_FOUR_PI 0.07957747155
#define UNITY_INV_HALF_PI 0.63661977237

#ifdef UNITY_COLORSPACE_GAMMA
#define unity_ColorSpaceGrey float4(0.5, 0.5, 0.5, 0.5)
#define unity_ColorSpaceDouble float4(2, 2, 2, 2)
#define unity_ColorSpaceDielectricSpec float4(0.2209, 0.2209, 0.2209, 0.7791)
#define unity_ColorSpaceLuminance float4(0.22, 0.707, 0.071, 0)
#define IsGammaSpace() true
#else
#define unity_ColorSpaceGrey float4(0.214, 0.214, 0.214, 0.5)
#define unity_ColorSpaceDouble float4(4.595, 4.595, 4.595, 2)
#define unity_ColorSpaceDielectricSpec float4(0.04, 0.04, 0.04, 0.96)
#define unity_ColorSpaceLuminance float4(0.2126, 0.7152, 0.0722, 1)
#define IsGammaSpace() false
#endif

struct appdata_img { float4 vertex : POSITION; float2 texcoord : TEXCOORD0; };
struct appdata_base { float4 vertex : POSITION; float3 normal : NORMAL; float4 texcoord : TEXCOORD0; };
struct appdata_tan { float4 vertex : POSITION; float4 tangent : TANGENT; float3 normal : NORMAL; float4 texcoord : TEXCOORD0; };
struct appdata_full
{
    float4 vertex : POSITION;
    float4 tangent : TANGENT;
    float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0;
    float4 texcoord1 : TEXCOORD1;
    float4 texcoord2 : TEXCOORD2;
    float4 texcoord3 : TEXCOORD3;
    float4 color : COLOR;
};
struct v2f_img { float4 pos : SV_POSITION; float2 uv : TEXCOORD0; };

v2f_img vert_img(appdata_img corner)
{
    v2f_img result;
    result.pos = UnityObjectToClipPos(corner.vertex);
    result.uv = corner.texcoord;
    return result;
}

// Spaces

float4 UnityWorldToClipPos(float3 position) { return mul(unity_MatrixVP, float4(position, 1)); }
float4 UnityViewToClipPos(float3 position) { return mul(glstate_matrix_projection, float4(position, 1)); }
float3 UnityWorldToViewPos(float3 position) { return mul(unity_MatrixV, float4(position, 1)).xyz; }
float3 StandInObjectToWorld(float3 position) { return mul(unity_ObjectToWorld, float4(position, 1)).xyz; }
float3 UnityObjectToViewPos(float3 position) { return UnityWorldToViewPos(StandInObjectToWorld(position)); }
float3 UnityObjectToWorldDir(float3 direction) { return normalize(mul((float3x3)unity_ObjectToWorld, direction)); }
float3 UnityWorldToObjectDir(float3 direction) { return normalize(mul((float3x3)unity_WorldToObject, direction)); }
float3 UnityObjectToWorldNormal(float3 normal) { return normalize(mul(normal, (float3x3)unity_WorldToObject)); }
float3 UnityWorldSpaceViewDir(float3 position) { return _WorldSpaceCameraPos - position; }
float3 UnityWorldSpaceLightDir(float3 position) { return _WorldSpaceLightPos0.xyz - _WorldSpaceLightPos0.w * position; }
float3 WorldSpaceViewDir(float4 vertex) { return UnityWorldSpaceViewDir(mul(unity_ObjectToWorld, vertex).xyz); }
float3 WorldSpaceLightDir(float4 vertex) { return UnityWorldSpaceLightDir(mul(unity_ObjectToWorld, vertex).xyz); }
float3 ObjSpaceViewDir(float4 vertex) { return mul((float3x3)unity_WorldToObject, WorldSpaceViewDir(float4(vertex.xyz, 1))); }
float3 ObjSpaceLightDir(float4 vertex) { return mul((float3x3)unity_WorldToObject, WorldSpaceLightDir(float4(vertex.xyz, 1))); }
float2 TransformViewToProjection(float2 offset) { return mul((float2x2)glstate_matrix_projection, offset); }
float3 TransformViewToProjection(float3 offset) { return mul((float3x3)glstate_matrix_projection, offset); }
float2 MultiplyUV(float4x4 transform, float2 uv) { return mul(transform, float4(uv, 0, 0)).xy; }

#define SCALED_NORMAL v.normal
#define TRANSFORM_TEX(uv, name) (uv.xy * name##_ST.xy + name##_ST.zw)
#define TRANSFORM_UV(index) v.texcoord.xy
#define COMPUTE_VIEW_NORMAL normalize(mul((float3x3)UNITY_MATRIX_IT_MV, v.normal))
#define TANGENT_SPACE_ROTATION \
    float3 binormal = v.tangent.w * cross(normalize(v.normal), normalize(v.tangent.xyz)); \
    float3x3 rotation = float3x3(v.tangent.xyz, binormal, v.normal)

// The screen

float4 ComputeScreenPos(float4 clipPosition) { return float4(0.5 * (clipPosition.xy + clipPosition.w), clipPosition.zw); }
float4 ComputeNonStereoScreenPos(float4 clipPosition) { return ComputeScreenPos(clipPosition); }
float4 ComputeGrabScreenPos(float4 clipPosition) { return ComputeScreenPos(clipPosition); }

float4 UnityPixelSnap(float4 clipPosition)
{
    float2 pixels = 0.5 * _ScreenParams.xy / clipPosition.w;
    return float4(round(clipPosition.xy * pixels) / pixels, clipPosition.zw);
}

#define UnityStereoTransformScreenSpaceTex(uv) (uv)
#define TransformStereoScreenSpaceTex(uv, w) (uv)
#define UnityStereoScreenSpaceUVAdjust(uv, placement) ((uv) * (placement).xy + (placement).zw)
#define UnityStereoClamp(uv, placement) (uv)

// Depth

float LinearEyeDepth(float raw) { return 1 / (_ZBufferParams.z * raw + _ZBufferParams.w); }
float Linear01Depth(float raw) { return LinearEyeDepth(raw) * _ProjectionParams.w; }

#define DECODE_EYEDEPTH(raw) LinearEyeDepth(raw)
#define COMPUTE_EYEDEPTH(result) result = -UnityObjectToViewPos(v.vertex.xyz).z
#define COMPUTE_DEPTH_01 (-UnityObjectToViewPos(v.vertex.xyz).z * _ProjectionParams.w)
#define UNITY_TRANSFER_DEPTH(result)
#define UNITY_OUTPUT_DEPTH(depth) return 0
#define UNITY_Z_0_FAR_FROM_CLIPSPACE(z) max((1 - (z) / _ProjectionParams.y) * _ProjectionParams.z, 0)

// Packing

float DecodeFloatRG(float2 digits) { return digits.x + digits.y / 255; }
float DecodeFloatRGBA(float4 digits) { return DecodeFloatRG(digits.xy) + DecodeFloatRG(digits.zw) / 65025; }
float2 EncodeFloatRG(float value) { return float2(floor(value * 255) / 255, frac(value * 255)); }

float4 EncodeFloatRGBA(float value)
{
    float3 rest = frac(value * float3(1, 255, 65025));
    return float4(floor(rest * 255) / 255, frac(rest.z * 255));
}

// A normal is packed by stereographic projection.
float2 EncodeViewNormalStereo(float3 normal) { return normal.xy / (normal.z + 1) / 1.7777 * 0.5 + 0.5; }

float3 DecodeViewNormalStereo(float4 texel)
{
    float2 projected = (texel.xy * 2 - 1) * 1.7777;
    float squared = dot(projected, projected);
    return float3(2 * projected, 1 - squared) / (1 + squared);
}

float4 EncodeDepthNormal(float depth, float3 normal) { return float4(EncodeViewNormalStereo(normal), EncodeFloatRG(depth)); }

void DecodeDepthNormal(float4 texel, out float depth, out float3 normal)
{
    depth = DecodeFloatRG(texel.zw);
    normal = DecodeViewNormalStereo(texel);
}

// Images are never compressed here, so a normal map has x, y and z in its red, green and blue.
float3 UnpackNormalWithScale(float4 texel, float scale)
{
    float2 slope = (texel.xy * 2 - 1) * scale;
    return float3(slope, sqrt(saturate(1 - dot(slope, slope))));
}

float3 UnpackNormal(float4 texel) { return UnpackNormalWithScale(texel, 1); }
float3 UnpackNormalDXT5nm(float4 texel) { return UnpackNormal(texel); }
float3 UnpackNormalmapRGorAG(float4 texel) { return UnpackNormal(texel); }
float3 DecodeHDR(float4 texel, float4 instructions) { return texel.rgb * instructions.x; }
float3 DecodeLightmap(float4 texel) { return texel.rgb; }

float2 ParallaxOffset(float texel, float height, float3 toCamera)
{
    float3 direction = normalize(toCamera);
    return (texel - 0.5) * height * direction.xy / (direction.z + 0.42);
}

// Colour

float Luminance(float3 color) { return dot(color, unity_ColorSpaceLuminance.rgb); }
float LinearRgbToLuminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }
float3 GammaToLinearSpace(float3 color) { return lerp(color / 12.92, pow(abs(color + 0.055) / 1.055, 2.4), step(0.04045, color)); }
float3 LinearToGammaSpace(float3 color) { return lerp(color * 12.92, 1.055 * pow(abs(color), 1 / 2.4) - 0.055, step(0.0031308, color)); }
float GammaToLinearSpaceExact(float value) { return GammaToLinearSpace(value.xxx).x; }
float LinearToGammaSpaceExact(float value) { return LinearToGammaSpace(value.xxx).x; }

#define UNITY_OPAQUE_ALPHA(alpha) alpha = 1.0

// Light

float3 ShadeSH9(float4 normal) { return StandInAmbient(normal.xyz); }
float3 SHEvalLinearL0L1(float4 normal) { return float3(dot(unity_SHAr, normal), dot(unity_SHAg, normal), dot(unity_SHAb, normal)); }
float3 SHEvalLinearL2(float4 normal) { return ShadeSH9(normal) - SHEvalLinearL0L1(normal); }

float StandInVertexLight(float3 toLight, float falloff, float3 normal)
{
    float squared = max(dot(toLight, toLight), 1e-6);
    return saturate(dot(normal, toLight) * rsqrt(squared)) / (1 + falloff * squared);
}

float3 Shade4PointLights(float4 x, float4 y, float4 z, float3 first, float3 second, float3 third, float3 fourth,
    float4 falloff, float3 position, float3 normal)
{
    return first * StandInVertexLight(float3(x.x, y.x, z.x) - position, falloff.x, normal)
        + second * StandInVertexLight(float3(x.y, y.y, z.y) - position, falloff.y, normal)
        + third * StandInVertexLight(float3(x.z, y.z, z.z) - position, falloff.z, normal)
        + fourth * StandInVertexLight(float3(x.w, y.w, z.w) - position, falloff.w, normal);
}

float3 ShadeVertexLightsFull(float4 vertex, float3 normal, int count, bool hasSpots)
{
    float3 position = UnityObjectToViewPos(vertex.xyz);
    float3 facing = normalize(mul((float3x3)UNITY_MATRIX_IT_MV, normal));
    float3 sum = UNITY_LIGHTMODEL_AMBIENT.rgb;
    for (int index = 0; index < count; index++)
    {
        float4 source = unity_LightPosition[index];
        sum += unity_LightColor[index].rgb * StandInVertexLight(source.xyz - source.w * position, unity_LightAtten[index].z, facing);
    }
    return sum;
}

float3 ShadeVertexLights(float4 vertex, float3 normal) { return ShadeVertexLightsFull(vertex, normal, 4, false); }

// The scene has no fog, and passes cast shadows with no ShadowCaster.

#define UNITY_FOG_COORDS(index)
#define UNITY_FOG_COORDS_PACKED(index, type) type fogCoord : TEXCOORD##index;
#define UNITY_TRANSFER_FOG(output, clipPosition)
#define UNITY_APPLY_FOG(coordinate, color)
#define UNITY_APPLY_FOG_COLOR(coordinate, color, fogColor)
#define UNITY_CALC_FOG_FACTOR(coordinate) float unityFogFactor = 1.0
#define UNITY_CALC_FOG_FACTOR_RAW(coordinate) float unityFogFactor = 1.0
#define UNITY_APPLY_DITHER_CROSSFADE(pixel)
#define V2F_SHADOW_CASTER_NOPOS
#define V2F_SHADOW_CASTER float4 pos : SV_POSITION
#define TRANSFER_SHADOW_CASTER(output) output.pos = UnityObjectToClipPos(v.vertex);
#define TRANSFER_SHADOW_CASTER_NORMALOFFSET(output) TRANSFER_SHADOW_CASTER(output)
#define SHADOW_CASTER_FRAGMENT(input) return 0;
