// A stand-in for Unity's platform macros. The platform has reversed depth, and all its textures start at the bottom.

#define UNITY_VERSION 202230
#define SHADER_API_D3D11 1
#define SHADER_API_DESKTOP 1
#define SHADER_TARGET 45
#define UNITY_COMPILER_HLSL 1
#define UNITY_REVERSED_Z 1
#define UNITY_NEAR_CLIP_VALUE (1.0)
#define UNITY_NO_DXT5nm 1
#define UNITY_ATTEN_CHANNEL r

#define UNITY_BRANCH
#define UNITY_FLATTEN
#define UNITY_LOOP
#define UNITY_UNROLL
#define UNITY_FASTOPT
#define UNITY_VPOS_TYPE float4
#define UNITY_POSITION(name) float4 name : SV_POSITION
#define UNITY_PROJ_COORD(coordinates) coordinates
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;
#define CBUFFER_START(name)
#define CBUFFER_END
#define samplerRECT sampler2D
#define texRECT tex2D
#define texRECTproj tex2Dproj

#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_DECLARE_TEX2D_HALF(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_FLOAT(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_NOSAMPLER(name) Texture2D name
#define UNITY_SAMPLE_TEX2D(name, uv) name.Sample(sampler##name, uv)
#define UNITY_SAMPLE_TEX2D_LOD(name, uv, level) name.SampleLevel(sampler##name, uv, level)
#define UNITY_SAMPLE_TEX2D_SAMPLER(name, other, uv) name.Sample(sampler##other, uv)
#define UNITY_SAMPLE_TEX2D_SAMPLER_LOD(name, other, uv, level) name.SampleLevel(sampler##other, uv, level)
#define UNITY_SAMPLE_1CHANNEL(name, uv) tex2D(name, uv).a

// An array has one picture in all its layers.
#define UNITY_DECLARE_TEX2DARRAY(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_SAMPLE_TEX2DARRAY(name, at) UNITY_SAMPLE_TEX2D(name, (at).xy)
#define UNITY_SAMPLE_TEX2DARRAY_LOD(name, at, level) UNITY_SAMPLE_TEX2D_LOD(name, (at).xy, level)
#define UNITY_DECLARE_TEX3D(name) Texture3D name; SamplerState sampler##name
#define UNITY_SAMPLE_TEX3D(name, at) name.Sample(sampler##name, at)
#define UNITY_SAMPLE_TEX3D_LOD(name, at, level) name.SampleLevel(sampler##name, at, level)

#define UNITY_DECLARE_TEXCUBE(name) TextureCube name; SamplerState sampler##name
#define UNITY_ARGS_TEXCUBE(name) TextureCube name, SamplerState sampler##name
#define UNITY_PASS_TEXCUBE(name) name, sampler##name
#define UNITY_SAMPLE_TEXCUBE(name, ray) StandInSampleCube(name, sampler##name, ray)
#define UNITY_SAMPLE_TEXCUBE_LOD(name, ray, level) StandInSampleCube(name, sampler##name, ray, level)
#define UNITY_SAMPLE_TEXCUBE_SAMPLER(name, other, ray) StandInSampleCube(name, sampler##other, ray)
#define UNITY_SAMPLE_TEXCUBE_SAMPLER_LOD(name, other, ray, level) StandInSampleCube(name, sampler##other, ray, level)

#define UNITY_DECLARE_DEPTH_TEXTURE(name) sampler2D name
#define UNITY_DECLARE_SCREENSPACE_TEXTURE(name) sampler2D name;
#define UNITY_SAMPLE_SCREENSPACE_TEXTURE(name, uv) tex2D(name, uv)
#define UNITY_SAMPLE_DEPTH(texel) (texel).r
#define SAMPLE_DEPTH_TEXTURE(name, uv) (tex2D(name, uv).r)
#define SAMPLE_DEPTH_TEXTURE_PROJ(name, uv) (tex2Dproj(name, uv).r)
#define SAMPLE_DEPTH_TEXTURE_LOD(name, uv) (tex2Dlod(name, uv).r)
#define SAMPLE_RAW_DEPTH_TEXTURE(name, uv) tex2D(name, uv)
#define SAMPLE_RAW_DEPTH_TEXTURE_PROJ(name, uv) tex2Dproj(name, uv)
#define SAMPLE_RAW_DEPTH_TEXTURE_LOD(name, uv) tex2Dlod(name, uv)
