//! Shaders for the Universal Render Pipeline find the stand-ins of its packages.

use super::open;
use crate::support::{assert_near, at, draw};

const LIBRARY: &str = "Packages/com.unity.render-pipelines.universal/ShaderLibrary";

/// Returns the upper right pixel of four on a quad that fills the picture, where the uv is (0.75, 0.75).
fn upper_right(include: &str, color: &str) -> [u8; 3] {
    let shader = format!(
        "//! @camera(position = (0, 0, 1), fov = 90) @light(sun, directional, direction = (0, -0.6, -0.8), intensity = 0.5)
        //! @light(lamp, point, position = (0.5, 0.5, 1), color = #ff0000, range = 1000)
        Shader \"Test\" {{
            Properties {{ _BaseMap (\"\", 2D) = \"white\" {{}} _Tint (\"\", Vector) = (0.2, 0.4, 0.6, 1) }}
            SubShader {{ Tags {{ \"RenderPipeline\" = \"UniversalPipeline\" }}
            // @draw(quad)
            Pass {{ Tags {{ \"LightMode\" = \"UniversalForward\" }} HLSLPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include \"{LIBRARY}/Core.hlsl\"
            #include \"{LIBRARY}/{include}\"
            TEXTURE2D(_BaseMap); SAMPLER(sampler_BaseMap);
            CBUFFER_START(UnityPerMaterial)
            float4 _BaseMap_ST; real4 _Tint;
            CBUFFER_END
            struct Varyings {{ float4 pixel : SV_POSITION; float2 uv : TEXCOORD0; float3 world : TEXCOORD1; float3 normal : TEXCOORD2; }};
            Varyings vert(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {{
                VertexPositionInputs spaces = GetVertexPositionInputs(position);
                Varyings o = {{ spaces.positionCS, TRANSFORM_TEX(uv, _BaseMap), spaces.positionWS, GetVertexNormalInputs(normal).normalWS }};
                return o;
            }}
            half4 frag(Varyings i) : SV_Target {{ return half4({color}, 1); }}
            ENDHLSL }} }} }}"
    );
    draw(&open(&shader), at([2, 2], 0.0)).pixel(1, 0)
}

#[test]
fn the_library_gives_the_values_of_its_manual() {
    for (include, color, expected) in [
        ("Core.hlsl", "SAMPLE_TEXTURE2D(_BaseMap, sampler_BaseMap, i.uv).rgb * _Tint.rgb", [0.2, 0.4, 0.6]),
        ("Core.hlsl", "i.uv.y, GetNormalizedScreenSpaceUV(i.pixel).y, i.world.y", [0.75, 0.75, 0.5]),
        ("Core.hlsl", "ComputeWorldSpacePosition(i.uv, i.pixel.z, UNITY_MATRIX_I_VP) + 0.25", [0.75, 0.75, 0.25]),
        (
            "Core.hlsl",
            "LinearEyeDepth(i.pixel.z, _ZBufferParams) / 2, -i.normal.z, -GetCameraPositionWS().z",
            [0.5, 1.0, 1.0],
        ),
        ("Core.hlsl", "HsvToRgb(RgbToHsv(_Tint.rgb) + float3(0.5, 0, 0))", [0.6, 0.4, 0.2]),
        ("Lighting.hlsl", "LightingLambert(GetMainLight().color, GetMainLight().direction, i.normal)", [0.4; 3]),
        (
            "Lighting.hlsl",
            "GetAdditionalLight(0, i.world).color.rg, GetAdditionalLightsCount() / 4.0",
            [1.0, 0.0, 0.25],
        ),
        ("DeclareDepthTexture.hlsl", "Linear01Depth(SampleSceneDepth(i.uv), _ZBufferParams).xxx", [1.0; 3]),
    ] {
        assert_near(upper_right(include, color), expected.map(|share| share * 255.0), 2.0);
    }
}

#[test]
fn a_full_screen_pass_reads_the_picture_upright() {
    let pass = |code: &str| {
        format!(
            "// @draw(screen)\nPass {{ HLSLPROGRAM\n#pragma vertex Vert\n#pragma fragment frag\n#include \"{LIBRARY}/Core.hlsl\"
            #include \"Packages/com.unity.render-pipelines.core/Runtime/Utilities/Blit.hlsl\"
            float4 frag(Varyings i) : SV_Target {{ return {code}; }}\nENDHLSL }}\n"
        )
    };
    let passes = pass("float4(i.texcoord, 0, 1)")
        + &pass("SAMPLE_TEXTURE2D_X(_BlitTexture, sampler_LinearClamp, i.texcoord).brga");
    let image = draw(&open(&format!("Shader \"Test\" {{ SubShader {{\n{passes}}} }}")), at([2, 2], 0.0));
    assert_near(image.pixel(0, 0), [0.0, 63.75, 191.25], 1.0);
}
