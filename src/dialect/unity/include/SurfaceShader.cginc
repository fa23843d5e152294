// What precedes the code of a surface shader, and what its generated stages are made of.

#include "Lighting.cginc"
#include "AutoLight.cginc"

#define INTERNAL_DATA float3x3 internalAxes; float3 internalToCamera;
#define WorldNormalVector(data, normal) mul(normal, data.internalAxes)
#define WorldReflectionVector(data, normal) reflect(-data.internalToCamera, WorldNormalVector(data, normal))

struct SurfaceVertex
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float4 color : COLOR;
    float4 texcoord : TEXCOORD0, texcoord1 : TEXCOORD1, texcoord2 : TEXCOORD2, texcoord3 : TEXCOORD3;
};

// The user's vertex may have fewer components of an attribute.
void SurfaceReplace(inout float3 attribute, float3 given) { attribute = given; }
void SurfaceReplace(inout float4 attribute, float2 given) { attribute.xy = given; }
void SurfaceReplace(inout float4 attribute, float3 given) { attribute.xyz = given; }
void SurfaceReplace(inout float4 attribute, float4 given) { attribute = given; }

// A point of the surface, in the world.
struct SurfacePoint { float3 position; float3 normal; float4 tangent; };

SurfacePoint SurfacePointOf(SurfaceVertex mesh)
{
    SurfacePoint world;
    world.position = mul(unity_ObjectToWorld, mesh.vertex).xyz;
    world.normal = UnityObjectToWorldNormal(mesh.normal);
    world.tangent = float4(UnityObjectToWorldDir(mesh.tangent.xyz), mesh.tangent.w * unity_WorldTransformParams.w);
    return world;
}

// The rows of `axes` are the tangent, the bitangent and the normal.
struct SurfaceFrame { float3 position; float3 normal; float3x3 axes; float3 toCamera; float3 toLight; };

SurfaceFrame SurfaceFrameAt(SurfacePoint world)
{
    SurfaceFrame frame;
    frame.position = world.position;
    frame.normal = normalize(world.normal);
    frame.axes = float3x3(world.tangent.xyz, cross(frame.normal, world.tangent.xyz) * world.tangent.w, frame.normal);
    frame.toCamera = normalize(UnityWorldSpaceViewDir(world.position));
    frame.toLight = normalize(UnityWorldSpaceLightDir(world.position));
    return frame;
}

UnityGI SurfaceDirectLight(SurfaceFrame frame, float attenuation)
{
    UnityGI gi;
    gi.light.color = _LightColor0.rgb * attenuation;
    gi.light.dir = frame.toLight;
    return gi;
}

UnityGIInput SurfaceLightInput(SurfaceFrame frame, float attenuation)
{
    UnityGIInput data;
    data.light = SurfaceDirectLight(frame, 1).light;
    data.worldPos = frame.position;
    data.worldViewDir = frame.toCamera;
    data.atten = attenuation;
    return data;
}
