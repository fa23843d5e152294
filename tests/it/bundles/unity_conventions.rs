//! A round trip hides errors that cancel. So here an exported shader's `vert` and `frag` are compiled by glslang, and
//! called with the values that Unity's documentation gives for one vertex, on each kind of platform.

use crate::engines::ours;
use crate::hlsl::glslang;
use crate::support::Folder;

/// The red of the vertex colour picks what the fragment returns.
const EFFECT: &str = "#include <lighting>
#include <mesh>
@group(0) @binding(0) var<uniform> resolution: vec2f;
@group(0) @binding(1) var picture: texture_2d<f32>; // @image(checker)
@group(0) @binding(2) var scene_color: texture_2d<f32>;
@group(0) @binding(3) var scene_depth: texture_2d<f32>;
@group(0) @binding(4) var smooth_: sampler;
// @draw(quad)
@fragment fn show(s: Surface) -> @location(0) vec4f {
    var all = array(
        vec4f(s.position, 0),
        vec4f(s.normal, 0),
        vec4f(cross(s.normal, s.tangent.xyz) * s.tangent.w, 0),
        vec4f(s.uv, 0, 0),
        s.pixel,
        vec4f(transform.camera_position, 0),
        vec4f(to_light(light, s.position), 0),
        textureSampleLevel(picture, smooth_, vec2f(0.25), 0),
        textureLoad(scene_depth, vec2u(s.pixel.xy), 0),
        textureSampleLevel(scene_color, smooth_, s.pixel.xy / resolution, 0),
    );
    return all[u32(s.color.r)];
}";

/// The camera stands at z = -4 and looks along +z, with its planes at 1 and 5 and a view of 90 degrees. The object stands
/// at z = -2. A texture gives the place where it is read, and the depth texture has something 4 away in its upper half.
const UNITY: &str = "#define UNITY_COLORSPACE_GAMMA
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_SETUP_INSTANCE_ID(v)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i)
#define UNITY_MATRIX_VP mul(UNITY_MATRIX_P, UNITY_MATRIX_V)
static const float4x4 UNITY_MATRIX_V = float4x4(1, 0, 0, 0,  0, 1, 0, 0,  0, 0, -1, -4,  0, 0, 0, 1);
static const float4x4 unity_ObjectToWorld = float4x4(1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, -2,  0, 0, 0, 1);
static const float4x4 unity_WorldToObject = float4x4(1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 2,  0, 0, 0, 1);
static const float3 _WorldSpaceCameraPos = float3(0, 0, -4);
static const float4 _ScreenParams = float4(200, 100, 1.005, 1.01);
static const float4 _ProjectionParams = float4(FLIP, 1, 5, 0.2);
static const float4 _WorldSpaceLightPos0 = float4(0.6, 0, -0.8, 0);
static const float4 _LightColor0 = float4(1, 1, 1, 1);
#if UNITY_REVERSED_Z
#define UNITY_UV_STARTS_AT_TOP 1
#define UNITY_NEAR_CLIP_VALUE 1.0
static const float4x4 UNITY_MATRIX_P = float4x4(0.5, 0, 0, 0,  0, FLIP, 0, 0,  0, 0, 0.25, 1.25,  0, 0, -1, 0);
static const float4 _ZBufferParams = float4(4, 1, 0.8, 0.2);
static const float2 RawDepths = float2(0, 0.0625);
static const float GrabScale = -1;
#else
#define UNITY_NEAR_CLIP_VALUE (-1.0)
static const float4x4 UNITY_MATRIX_P = float4x4(0.5, 0, 0, 0,  0, FLIP, 0, 0,  0, 0, -1.5, -2.5,  0, 0, -1, 0);
static const float4 _ZBufferParams = float4(-4, 5, -0.8, 1);
static const float2 RawDepths = float2(1, 0.9375);
static const float GrabScale = 1;
#endif
float LinearEyeDepth(float raw) { return 1 / (_ZBufferParams.z * raw + _ZBufferParams.w); }
float4 ComputeGrabScreenPos(float4 p) { return float4((float2(p.x, p.y * GrabScale) + p.w) / 2, p.zw); }
float4 ReadImage(int state, float2 uv, float level) { return float4(uv, 0, 1); }
float4 ReadDepth(int state, float2 uv, float level) { return uv.y > 0.5 ? RawDepths.y : RawDepths.x; }
";

/// Unity's Quad faces -z, and this is its top left corner as the camera sees it.
const CALLS: &str = "Attributes v;
v.vertex = float4(-0.5, 0.5, 0, 1);
v.normal = float3(0, 0, -1);
v.tangent = float4(1, 0, 0, -1);
v.uv = float2(0, 1);
for (int index = 0; index < 10; index++) {
    v.color = float4(index, 0, 0, 0);
    results[index] = frag(vert_mesh_vertex(v));
}
results[10] = vert_mesh_vertex(v).pos;
v.vertex = float4(0.5, 0.5, 0, 1);
results[11] = vert_mesh_vertex(v).pos;
v.vertex = float4(-0.5, -0.5, 0, 1);
results[12] = vert_mesh_vertex(v).pos;";

/// Returns the shared code and that of the first pass, with stand-ins for what only Unity has.
fn program(shader: &str) -> String {
    let between = |start: &str| shader.split_once(start).unwrap().1.split_once("ENDCG").unwrap().0;
    let is_kept = |line: &&str| !["#include", "#pragma", "Texture2D"].iter().any(|it| line.trim().starts_with(it));
    let code: Vec<_> = between("CGINCLUDE").lines().chain(between("CGPROGRAM").lines()).filter(is_kept).collect();
    let code =
        code.join("\n").replace("SamplerState ", "static int ").replace("_CameraDepthTexture.SampleLevel", "ReadDepth");
    code.replace("_GrabTexture.SampleLevel", "ReadImage").replace("_Picture.SampleLevel", "ReadImage")
}

#[test]
fn uv_winding_handedness_and_depth_follow_unitys_documentation() {
    let folder = Folder::new();
    folder.write("a.wgsl", EFFECT);
    ours(&folder, "bundle a.wgsl -o a.shader");
    let shader = folder.read("a.shader");
    // Unity draws the faces that run clockwise on the screen, unless the pass has a `Cull`.
    assert!(!shader.contains("Cull "));
    for (platform, is_reversed, flip, depth, grab_y) in [
        ("Direct3D, into a texture", 1, -1.0, 0.75, 0.625),
        ("Direct3D, into the window", 1, 1.0, 0.75, 0.375),
        ("OpenGL", 0, 1.0, 0.5, 0.625),
    ] {
        let defines = format!("#define UNITY_REVERSED_Z {is_reversed}\n#define FLIP ({flip:?})\n");
        let found = glslang::results(&format!("{defines}{UNITY}{}", program(&shader)), CALLS, 13);
        let expected = [
            ("the position, in a right-handed world", [-0.5, 0.5, 2.0, 0.0]),
            ("the normal, towards the camera", [0.0, 0.0, 1.0, 0.0]),
            ("the bitangent, up the image", [0.0, 1.0, 0.0, 0.0]),
            ("the uv of the top left", [0.0; 4]),
            ("the pixel from the top left, its depth from the near plane, and 1 / w", [87.5, 37.5, 0.625, 0.5]),
            ("the camera", [0.0, 0.0, 4.0, 0.0]),
            ("the way to the light", [0.6, 0.0, 0.8, 0.0]),
            ("where an image is read, from the bottom left", [0.25, 0.75, 0.0, 1.0]),
            ("the scene's distance", [4.0, 0.0, 0.0, 1.0]),
            ("where the grabbed picture is read", [0.4375, grab_y, 0.0, 1.0]),
            ("the top left corner in clip space", [-0.25, 0.5 * flip, depth, 2.0]),
            ("the top right corner, which comes next clockwise", [0.25, 0.5 * flip, depth, 2.0]),
            ("the bottom left corner", [-0.25, -0.5 * flip, depth, 2.0]),
        ];
        for ((what, expected), found) in expected.into_iter().zip(found) {
            let is_close =
                expected.iter().zip(found).all(|(expected, found): (&f32, f32)| (expected - found).abs() < 1e-4);
            assert!(is_close, "{platform}: {what} is {found:?}, not {expected:?}");
        }
    }
}
