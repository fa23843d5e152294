// A stand-in for UnitySprites.cginc: the stages of a plain sprite.

#include "UnityCG.cginc"

static const float4 _RendererColor = 1;
static const float2 _Flip = 1;
float4 _Color;
sampler2D _MainTex;

struct appdata_t { float4 vertex : POSITION; float4 color : COLOR; float2 texcoord : TEXCOORD0; };
struct v2f { float4 vertex : SV_POSITION; float4 color : COLOR; float2 texcoord : TEXCOORD0; };

float4 UnityFlipSprite(float3 position, float2 flip) { return float4(position * float3(flip, 1), 1); }
float4 SampleSpriteTexture(float2 uv) { return tex2D(_MainTex, uv); }

v2f SpriteVert(appdata_t corner)
{
    v2f result;
    result.vertex = UnityObjectToClipPos(corner.vertex);
    result.color = corner.color * _Color;
    result.texcoord = corner.texcoord;
    return result;
}

float4 SpriteFrag(v2f pixel) : SV_Target
{
    float4 color = pixel.color * SampleSpriteTexture(pixel.texcoord);
    return color * float4(color.aaa, 1);
}
