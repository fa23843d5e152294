//! What a shader sees of space, textures and depth. Each expected value is worked out from Unity's manual.

use super::{color_of, effect, flat, pass, shader};
use crate::support::{Folder, at, draw, image_file, load};

/// Compares HLSL values at the pixel (1, 1) of a picture of 4 x 4 at 2 seconds. That is above and left of the middle.
#[track_caller]
fn assert_values(with_pass: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let check = |(index, (value, expected)): (usize, &(&str, &str))| {
        format!("if (!all(abs(({value}) - ({expected})) < 2e-4)) return float4({}, 0, 0, 255) / 255;\n", index + 1)
    };
    let body = cases.iter().enumerate().map(check).collect::<String>() + "return float4(0, 1, 0, 1);";
    let [failed, green, _] = draw(&effect(&with_pass(&body)), at([4, 4], 2.0)).pixel(1, 1);
    assert_eq!(cases.get(usize::from(failed).wrapping_sub(1)), None);
    assert_eq!(green, 255);
}

#[test]
fn a_quad_faces_the_camera_along_minus_z_with_uv_from_its_bottom_left() {
    assert_values(
        |body| shader("", &pass("", "", body)),
        &[
            ("i.uv", "float2(0.375, 0.625)"),
            ("i.local", "float4(-0.25, 0.25, 0, 1)"),
            ("i.normal", "float3(0, 0, -1)"),
            ("i.tangent", "float4(1, 0, 0, -1)"),
            ("cross(i.normal, i.tangent.xyz) * i.tangent.w", "float3(0, 1, 0)"),
            ("face", "1"),
            ("i.pos.xy", "float2(1.5, 2.5)"),
            ("ddy(i.uv.y)", "0.25"),
            ("ComputeScreenPos(i.clip).xy / i.clip.w", "float2(0.375, 0.625)"),
            ("_ScreenParams", "float4(4, 4, 1.25, 1.25)"),
            ("_Time", "float4(0.1, 2, 4, 6)"),
            ("_SinTime", "sin(float4(0.25, 0.5, 1, 2))"),
        ],
    );
}

#[test]
fn the_world_is_left_handed_and_depth_is_reversed() {
    let far_quad =
        |body: &str| shader("", &pass("", "", body)).replace("(quad)", "(quad, position = (0.5, 0, -3), scale = 8)");
    assert_values(
        far_quad,
        &[
            ("_WorldSpaceCameraPos", "float3(0, 0, -1)"),
            ("i.world", "float3(-1, 1, 3)"),
            ("unity_ObjectToWorld._m03_m13_m23", "float3(0.5, 0, 3)"),
            ("mul(unity_WorldToObject, float4(0.5, 8, 3, 1))", "float4(0, 1, 0, 1)"),
            // The view looks down -z, and the camera's own space down +z.
            ("UnityWorldToViewPos(i.world)", "float3(-1, 1, -4)"),
            ("mul(unity_CameraToWorld, float4(1, 2, 3, 0))", "float4(1, 2, 3, 0)"),
            ("mul(UNITY_MATRIX_I_V, float4(1, 2, 3, 1))", "float4(1, 2, -4, 1)"),
            // Clip z is the near distance at the near plane, and 0 at the far one.
            ("mul(UNITY_MATRIX_P, float4(0, 0, -0.05, 1)).zw", "float2(0.05, 0.05)"),
            ("mul(UNITY_MATRIX_P, float4(0, 0, -1000, 1)).z", "0"),
            ("i.pos.zw", "float2(0.05 * (1000 - 4) / (4 * (1000 - 0.05)), 4)"),
            ("float2(LinearEyeDepth(1), Linear01Depth(0))", "float2(0.05, 1)"),
            ("LinearEyeDepth(i.pos.z) / 4", "1"),
            // The camera's own projection follows OpenGL.
            ("mul(unity_CameraProjection, float4(0, 0, -0.05, 1)).z", "-0.05"),
            ("mul(unity_CameraInvProjection, mul(unity_CameraProjection, float4(1, 2, -3, 1)))", "float4(1, 2, -3, 1)"),
        ],
    );
}

#[test]
fn lights_are_given_in_unitys_world() {
    let lit = |body: &str| {
        let sun = "//! @light(sun, directional, direction = (0, -3, -4), color = #ff0000, intensity = 2)\n";
        sun.to_owned()
            + &shader("", &pass("Tags { \"LightMode\" = \"ForwardBase\" }", "#include \"Lighting.cginc\"", body))
    };
    let harmonics = "SHEvalLinearL0L1(float4(0.6, 0.48, 0.64, 1))
        + float3(dot(unity_SHBr, float4(0.288, 0.3072, 0.4096, 0.384)), dot(unity_SHBg, float4(0.288, 0.3072, 0.4096, 0.384)),
            dot(unity_SHBb, float4(0.288, 0.3072, 0.4096, 0.384))) + unity_SHC.rgb * (0.36 - 0.2304)";
    assert_values(
        lit,
        &[
            ("_WorldSpaceLightPos0", "float4(0, 0.6, -0.8, 0)"),
            ("_LightColor0.rgb", "float3(2, 0, 0)"),
            ("ShadeSH9(float4(0.6, 0.48, 0.64, 1))", harmonics),
        ],
    );
}

#[test]
fn a_triangle_that_runs_clockwise_is_a_front_face() {
    let triangle = |corners: &str| {
        format!(
            "Shader \"Test\" {{ SubShader {{\n// @draw(vertices(3))\nPass {{ CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            static const float2 corners[3] = {{ {corners} }};
            float4 vert(uint id : SV_VertexID) : SV_POSITION {{ return float4(corners[id], 0.5, 1); }}
            float4 frag() : SV_Target {{ return 1; }}
            ENDCG }} }} }}"
        )
    };
    assert_eq!(color_of(&triangle("float2(-1, -1), float2(0, 1), float2(1, -1)")), [255; 3]);
    assert_eq!(color_of(&triangle("float2(-1, -1), float2(1, -1), float2(0, 1)")), [0; 3]);
    assert_eq!(color_of(&shader("", &flat("Cull Front", "1, 1, 1, 1"))), [0; 3]);
}

#[test]
fn the_depth_texture_holds_reversed_depth_from_the_bottom_row() {
    // A quad 2 away fills the top half of the picture, behind the one that reads the depth.
    let behind = format!("// @draw(quad, position = (0, 2, -1), scale = 2)\n{}", flat("", "0, 0, 0, 1"));
    let textures = "sampler2D _CameraDepthTexture, _CameraDepthNormalsTexture;";
    let over_quad = |body: &str| {
        let folder = Folder::new();
        let backdrop = folder.write("behind.shader", shader("", &behind).replacen("// @draw(quad)", "", 1));
        let text = format!("//! @over(\"{}\")\n{}", backdrop.display(), shader("", &pass("", textures, body)));
        load(&folder.write("a.shader", text))
    };
    let effect = over_quad(
        "float depth; float3 normal;
        DecodeDepthNormal(tex2D(_CameraDepthNormalsTexture, i.uv), depth, normal);
        return float4(40 * 0.8 * tex2D(_CameraDepthTexture, i.uv).r, 200 * depth, normal.z, 1);",
    );
    let image = draw(&effect, at([8, 8], 0.0));
    assert_eq!(image.pixel(4, 1), [204, 102, 255]);
    assert_eq!(image.pixel(4, 6)[..2], [0, 255]);
}

#[test]
fn textures_start_at_their_bottom_left_and_tile() {
    let folder = Folder::new();
    image_file(&folder, "corners.png", [2, 2], |x, y| [255 * x as u8, 255 * y as u8, 0]);
    let property = "_MainTex (\"Image\", 2D) = \"white\" {} // @image(\"corners.png\") @filter(nearest)";
    let body = "return tex2D(_MainTex, TRANSFORM_TEX(i.uv, _MainTex)) + float4(0, 0, _MainTex_TexelSize.x, 0);";
    let code = "sampler2D _MainTex; float4 _MainTex_ST, _MainTex_TexelSize;";
    let effect = load(&folder.write("a.shader", shader(property, &pass("", code, body))));
    let top_left = |settings| crate::support::draw_with(&effect, settings, at([4, 4], 0.0)).pixel(0, 0);
    assert_eq!(top_left(""), [0, 0, 128]);
    assert_eq!(top_left("_MainTex_ST=0,0,0.1,0.1"), [0, 255, 128]);
    assert_eq!(top_left("_MainTex_ST=1,1,1.5,0"), [255, 0, 128]);
}
