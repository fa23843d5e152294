// These functions stand between an effect's code and Unity. An export takes those that it names. Each begins at a line
// that starts with `//:`, which has its name and may limit it to a pipeline or to an effect's colour space.

//: MirrorZ
// The effect's world is right-handed, which is Unity's with z turned around.
float3 MirrorZ(float3 p) { return float3(p.x, p.y, -p.z); }

//: MirrorMatrix
static const float4x4 MirrorMatrix = float4x4(1, 0, 0, 0,  0, 1, 0, 0,  0, 0, -1, 0,  0, 0, 0, 1);

//: FlipY
// The effect's uv starts at the top left, and Unity's at the bottom left.
float2 FlipY(float2 uv) { return float2(uv.x, 1.0 - uv.y); }

//: DownwardY
// Gives 1 where `ddy` goes down the picture, as in the effect, and -1 where it goes up.
float DownwardY() {
#if UNITY_UV_STARTS_AT_TOP
    return _ProjectionParams.x;
#else
    return -_ProjectionParams.x;
#endif
}

//: LoopedTime
// What lies before the start of the loop plays once.
float LoopedTime(float start, float lap) { return _Time.y - lap * max(floor((_Time.y - start) / lap), 0.0); }

//: ScreenSize built-in
float2 ScreenSize() { return _ScreenParams.xy; }

//: ScreenSize urp
float2 ScreenSize() { return _ScaledScreenParams.xy; }

//: ToUnityClip
// The effect's clip space has y up, and its depth runs from 0 at the near plane to 1 at the far one.
float4 ToUnityClip(float4 p) {
#if UNITY_REVERSED_Z
    return float4(p.x, p.y * _ProjectionParams.x, p.w - p.z, p.w);
#else
    return float4(p.x, p.y * _ProjectionParams.x, p.z + UNITY_NEAR_CLIP_VALUE * (p.w - p.z), p.w);
#endif
}

//: FromUnityClip
// Makes a matrix that leads into Unity's clip space lead into the effect's.
float4x4 FromUnityClip(float4x4 m) {
#if UNITY_REVERSED_Z
    float4 depth = m[3] - m[2];
#else
    float4 depth = (m[2] - UNITY_NEAR_CLIP_VALUE * m[3]) / (1.0 - UNITY_NEAR_CLIP_VALUE);
#endif
    return float4x4(m[0], m[1] * _ProjectionParams.x, depth, m[3]);
}

//: ClipToWorld
// Unity's inverse projection starts from OpenGL's clip space, where depth runs from -1 to 1.
float4x4 ClipToWorld() {
    float4x4 toOpenGl = float4x4(1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 2, -1,  0, 0, 0, 1);
    return mul(MirrorMatrix, mul(UNITY_MATRIX_I_V, mul(unity_CameraInvProjection, toOpenGl)));
}

//: ToUnityDepth
float ToUnityDepth(float depth) {
#if UNITY_REVERSED_Z
    return 1.0 - depth;
#else
    return depth;
#endif
}

//: PixelAt
// The centre of the pixel at `uv`, counted from the top left.
float2 PixelAt(float2 uv) { return floor(uv * ScreenSize()) + 0.5; }

//: PixelOf
// Gives WGSL's `position` of a fragment: its pixel, its depth, and 1 over its distance along the view axis.
float4 PixelOf(float4 p) { return float4(PixelAt(float2(0.5, -0.5) * p.xy / p.w + 0.5), p.z / p.w, 1.0 / p.w); }

//: TexelUv
float2 TexelUv(float2 texel, float2 size) { return (texel + 0.5) / size; }

//: GrabUv built-in
// Some platforms keep the grabbed picture upside down.
float2 GrabUv(float2 uv) { return ComputeGrabScreenPos(ToUnityClip(float4(FlipY(uv) * 2.0 - 1.0, 0.0, 1.0))).xy; }

//: GrabUv urp
float2 GrabUv(float2 uv) { return FlipY(uv); }

//: EyeDepth built-in
// Turns a texel of the depth texture into a distance along the view axis.
float4 EyeDepth(float4 texel) { return float4(LinearEyeDepth(texel.r), 0.0, 0.0, 1.0); }

//: EyeDepth urp
// Turns a texel of the depth texture into a distance along the view axis.
float4 EyeDepth(float4 texel) { return float4(LinearEyeDepth(texel.r, _ZBufferParams), 0.0, 0.0, 1.0); }

//: DecodeSrgb
float3 DecodeSrgb(float3 c) { return lerp(c / 12.92, pow(abs(c + 0.055) / 1.055, 2.4), step(0.04045, c)); }

//: EncodeSrgb
float3 EncodeSrgb(float3 c) { return lerp(c * 12.92, 1.055 * pow(abs(c), 1.0 / 2.4) - 0.055, step(0.0031308, c)); }

//: FromUnityColor linear
// The effect works in linear light, whichever colour space the project has.
float4 FromUnityColor(float4 color) {
#ifdef UNITY_COLORSPACE_GAMMA
    color.rgb = DecodeSrgb(color.rgb);
#endif
    return color;
}

//: FromUnityColor srgb
// The effect works on sRGB numbers, whichever colour space the project has.
float4 FromUnityColor(float4 color) {
#ifndef UNITY_COLORSPACE_GAMMA
    color.rgb = EncodeSrgb(color.rgb);
#endif
    return color;
}

//: ToUnityColor linear
float4 ToUnityColor(float4 color) {
#ifdef UNITY_COLORSPACE_GAMMA
    color.rgb = EncodeSrgb(color.rgb);
#endif
    return color;
}

//: ToUnityColor srgb
float4 ToUnityColor(float4 color) {
#ifndef UNITY_COLORSPACE_GAMMA
    color.rgb = DecodeSrgb(color.rgb);
#endif
    return color;
}

//: SceneLight
// One of Unity's lights, in the effect's world.
struct SceneLight {
    uint kind; // 0 for directional, 1 for a point, and 2 for a spot.
    float3 position;
    float3 direction; // Where the light travels.
    float range;
    float3 color;
    float2 cone; // The cosines of where a spot ends and where it is full.
    int index; // This is -1 for a light that Unity gives no shadows.
};

//: MakeSceneLight
// The w of `place` is 0 if it points at a directional light.
SceneLight MakeSceneLight(float4 place, float3 color, int index) {
    SceneLight source;
    source.kind = place.w == 0.0 ? 0u : 1u;
    source.position = MirrorZ(place.xyz);
    source.direction = -source.position;
    source.range = 1000.0;
    source.color = FromUnityColor(float4(color, 1.0)).rgb;
    source.cone = float2(-2.0, -1.0);
    source.index = index;
    return source;
}

//: PassLight built-in
SceneLight PassLight() {
    SceneLight source = MakeSceneLight(_WorldSpaceLightPos0, _LightColor0.rgb, 0);
#if defined(POINT) || defined(SPOT)
    source.range = 1.0 / length(unity_WorldToLight[2].xyz);
#endif
#if defined(SPOT)
    source.kind = 2u;
    source.direction = MirrorZ(normalize(unity_WorldToLight[2].xyz));
    source.cone = cos(atan(0.5 * length(unity_WorldToLight[3].xyz) * source.range) * float2(1.0, 0.8));
#endif
    return source;
}

//: PassLight urp
SceneLight PassLight() { return MakeSceneLight(float4(_MainLightPosition.xyz, 0.0), _MainLightColor.rgb, 0); }

//: SceneLightCount built-in
int SceneLightCount() { return 5; }

//: SceneLightCount urp
int SceneLightCount() {
#ifdef _ADDITIONAL_LIGHTS
    return min(1 + GetAdditionalLightsCount(), 16);
#else
    return 1;
#endif
}

//: SceneLightAt built-in
// After the light of the pass come the four that Unity lights for each vertex.
SceneLight SceneLightAt(int index) {
    int i = max(index - 1, 0);
    float4 place = float4(unity_4LightPosX0[i], unity_4LightPosY0[i], unity_4LightPosZ0[i], 1.0);
    SceneLight source = MakeSceneLight(place, unity_LightColor[i].rgb, -1);
    source.range = 5.0 * rsqrt(max(unity_4LightAtten0[i], 1e-6));
    if (index == 0) {
        source = PassLight();
    }
    return source;
}

//: SceneLightAt urp
// After the main light come the additional ones.
SceneLight SceneLightAt(int index) {
    int i = GetPerObjectLightIndex(max(index - 1, 0));
    float4 falloff = _AdditionalLightsAttenuation[i];
    SceneLight source = MakeSceneLight(_AdditionalLightsPosition[i], _AdditionalLightsColor[i].rgb, index);
    source.range = rsqrt(max(abs(falloff.x), 1e-6));
    if (falloff.z > 0.0) {
        source.kind = 2u;
        source.direction = -MirrorZ(_AdditionalLightsSpotDir[i].xyz);
        source.cone = float2(-falloff.w, 1.0 - falloff.w) / falloff.z;
    }
    if (index == 0) {
        source = PassLight();
    }
    return source;
}

//: FragmentInput
// Unity's macros for shadows read this.
static Varyings FragmentInput;

//: SceneShadow built-in
float SceneShadow(int index, float3 position) {
#ifdef SHADER_STAGE_VERTEX
    return 1.0;
#else
    float3 worldPos = MirrorZ(position);
    return UNITY_SHADOW_ATTENUATION(FragmentInput, worldPos);
#endif
}

//: SceneLightShare built-in
// The share of the pass's light that reaches a point, by Unity's falloff, cookie and shadow.
float SceneLightShare(int index, float3 position) {
#ifdef SHADER_STAGE_VERTEX
    return 1.0;
#else
    float3 worldPos = MirrorZ(position);
    UNITY_LIGHT_ATTENUATION(share, FragmentInput, worldPos);
    return share;
#endif
}

//: UniversalLight
Light UniversalLight(int index, float3 position) {
    float3 positionWS = MirrorZ(position);
    Light source = GetMainLight(TransformWorldToShadowCoord(positionWS), positionWS, half4(1, 1, 1, 1));
    if (index > 0) {
        source = GetAdditionalLight(uint(index - 1), positionWS, half4(1, 1, 1, 1));
    }
    return source;
}

//: SceneShadow urp
float SceneShadow(int index, float3 position) { return UniversalLight(index, position).shadowAttenuation; }

//: SceneLightShare urp
// The share of a light that reaches a point, by Unity's falloff and shadow.
float SceneLightShare(int index, float3 position) {
    Light source = UniversalLight(index, position);
    return source.distanceAttenuation * source.shadowAttenuation;
}

//: SceneAmbient built-in
float3 SceneAmbient(float3 normal) { return FromUnityColor(float4(ShadeSH9(float4(MirrorZ(normal), 1.0)), 1.0)).rgb; }

//: SceneAmbient urp
float3 SceneAmbient(float3 normal) { return FromUnityColor(float4(SampleSH(MirrorZ(normal)), 1.0)).rgb; }

//: ShadowCasterClip built-in
// Moves a position of the effect's own vertex stage by the light's biases.
float4 ShadowCasterClip(float4 p, Attributes v) {
    p += UnityClipSpaceShadowCasterPos(v.vertex, v.normal) - UnityObjectToClipPos(v.vertex.xyz);
    return UnityApplyLinearShadowBias(p);
}

//: ShadowCasterClip urp
float3 _LightDirection;
float3 _LightPosition;

// Moves a position of the effect's own vertex stage by the light's biases, and keeps it behind the near plane.
float4 ShadowCasterClip(float4 p, Attributes v) {
    float3 positionWS = TransformObjectToWorld(v.vertex.xyz);
#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
    float3 towardsLight = normalize(_LightPosition - positionWS);
#else
    float3 towardsLight = _LightDirection;
#endif
    float3 biased = ApplyShadowBias(positionWS, TransformObjectToWorldNormal(v.normal), towardsLight);
    p += mul(UNITY_MATRIX_VP, float4(biased - positionWS, 0.0));
#if UNITY_REVERSED_Z
    p.z = min(p.z, p.w * UNITY_NEAR_CLIP_VALUE);
#else
    p.z = max(p.z, p.w * UNITY_NEAR_CLIP_VALUE);
#endif
    return p;
}
