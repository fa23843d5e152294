//! Render state, lights, grabs, and what a shader is shown on.

use shaderlive::internals::effect::BACKDROP;

use super::{color_of, color_with, effect, flat, pass, report, shader};
use crate::support::{Folder, assert_near, at, draw, draw_with, image_file, load};

const GREY: &str = "0.4, 0.4, 0.4, 0.25";

#[test]
fn each_blend_gives_what_its_equation_says() {
    for (commands, expected) in [
        ("Blend SrcAlpha OneMinusSrcAlpha", [0.6, 0.3, 0.2]),
        ("blend one one BlendOp RevSub", [0.0, 0.2, 0.4]),
        ("Blend DstColor SrcColor", [0.64, 0.16, 0.0]),
        ("Blend OneMinusDstColor One", [0.88, 0.52, 0.4]),
        ("Blend DstAlpha Zero, One One", [0.2, 0.05, 0.0]),
        ("Blend SrcAlpha Zero BlendOp Max", [0.8, 0.4, 0.4]),
        ("Blend One One Blend Off BlendOp Min", [0.8, 0.2, 0.0]),
        ("Blend 1 One One ColorMask GB", [0.4, 0.2, 0.0]),
        ("ColorMask 0", [0.4; 3]),
    ] {
        let passes = flat("", GREY) + &flat(commands, "0.8, 0.2, 0, 0.5");
        assert_near(color_of(&shader("", &passes)), expected.map(|channel| channel * 255.0), 1.0);
    }
}

#[test]
fn depth_and_stencil_decide_whether_a_second_pass_shows() {
    for (first, second, shows) in [
        ("", "ZTest Less", false),
        ("Blend One One", "ZTest Less", false),
        ("ZWrite Off", "ZTest Less", true),
        ("", "ZTest Less Offset 0, -10", true),
        ("", "Offset 0, 10", false),
        ("Stencil { Ref 6 Pass Replace WriteMask 3 }", "Stencil { Ref 2 Comp Equal }", true),
        ("Stencil { Pass IncrSat }", "Stencil { Ref 1 Comp NotEqual }", false),
        ("Stencil { PassBack IncrSat }", "Stencil { Ref 0 Comp Equal }", true),
        ("", "AlphaToMask On", false),
    ] {
        let color = color_of(&shader("", &(flat(first, "0, 0, 0, 1") + &flat(second, "1, 1, 1, 0.4"))));
        assert_eq!(color == [255; 3], shows, "{first}; {second}");
    }
}

#[test]
fn properties_set_the_state_by_unitys_numbers() {
    let properties = "[HideInInspector] _Src (\"\", Float) = 1
        [Enum(Opaque, 0, Additive, 1)] _Dst (\"Mode\", Float) = 0
        [Enum(UnityEngine.Rendering.CullMode)] _Cull (\"Cull\", Float) = 2
        _Test (\"Test\", Float) = 0
        _Mask (\"Mask\", Float) = 15";
    let state = "Blend [_Src] [_Dst] Cull [_Cull] ZTest [_Test] ColorMask [_Mask]";
    let effect = effect(&shader(properties, &(flat("", GREY) + &flat(state, "0.2, 0.2, 0.2, 1"))));
    for (settings, expected) in [
        ("", [51; 3]),
        ("_Dst=1", [153; 3]),
        ("_Src=2 _Mask=8", [20, 102, 102]),
        ("_Cull=Front", [102; 3]),
        ("_Test=5", [102; 3]),
    ] {
        assert_eq!(color_with(&effect, settings), expected, "{settings}");
    }
}

#[test]
fn a_grab_pass_copies_the_screen_where_it_stands() {
    let stripes = pass("", "", "return float4(i.uv, 0, 1);");
    let grabbed = pass("", "sampler2D _Behind;", "return tex2Dproj(_Behind, ComputeGrabScreenPos(i.clip)).gbra;");
    let passes = stripes + "GrabPass { \"_Behind\" }\n" + &flat("", GREY) + &grabbed;
    assert_eq!(draw(&effect(&shader("", &passes)), at([4, 4], 0.0)).pixel(0, 0), [223, 0, 32]);
}

fn lit_pass(commands: &str, pragma: &str) -> String {
    format!(
        "Pass {{ {commands} CGPROGRAM
        #pragma vertex vert
        #pragma fragment frag
        #pragma {pragma}
        #include \"Lighting.cginc\"
        #include \"AutoLight.cginc\"
        struct v2f {{ float4 pos : SV_POSITION; LIGHTING_COORDS(0, 1) }};
        v2f vert(appdata_img v) {{ v2f o; o.pos = mul(UNITY_MATRIX_MVP, v.vertex); TRANSFER_VERTEX_TO_FRAGMENT(o); return o; }}
        fixed4 frag(v2f i) : COLOR {{
            #ifdef SPOT
            return 0.2 * _LightColor0;
            #endif
            return _LightColor0 * LIGHT_ATTENUATION(i);
        }}
        ENDCG }}\n"
    )
}

#[test]
fn forward_passes_add_each_light_with_its_falloff_and_shadow() {
    let base = lit_pass("Tags { \"LightMode\" = \"ForwardBase\" }", "multi_compile_fwdbase");
    let add = lit_pass("Tags { \"LightMode\" = \"ForwardAdd\" } Blend One One", "multi_compile_fwdadd");
    let caster = flat("Tags { \"LightMode\" = \"ShadowCaster\" }", "1, 1, 1, 1");
    let lights = "//! @light(sun, directional, direction = (0, 0, -1), color = #f00, shadows)
        //! @light(lamp, point, position = (0, 0, 2), color = #0f0, range = 1000)
        //! @light(torch, spot, color = #00f)\n";
    let text = lights.to_owned() + &shader("", &(base + &add + &caster));
    assert_near(color_of(&text), [255.0, 51.0, 51.0], 1.0);
    let behind_camera = text.replace("@draw(quad)", "@draw(quad) @draw(quad, position = (0, 0, 3), scale = 0.5)");
    assert_near(color_of(&behind_camera), [0.0, 51.0, 51.0], 1.0);
}

#[test]
fn an_image_effect_filters_the_backdrop_pass_by_pass() {
    let folder = Folder::new();
    image_file(&folder, "photo.png", [4, 4], |_, y| if y < 2 { [200, 100, 0] } else { [0; 3] });
    let blit = |body: &str| {
        format!(
            "Pass {{ CGPROGRAM\n#pragma vertex vert_img\n#pragma fragment frag
            fixed4 frag(v2f_img i) : SV_Target {{ return {body}; }}\nENDCG }}"
        )
    };
    let text = format!(
        "//! @over(\"photo.png\")\nShader \"Hidden/Filter\" {{ Properties {{ _MainTex (\"\", 2D) = \"white\" {{}} }}
        SubShader {{ {} {} }} CGINCLUDE\n#include \"UnityCG.cginc\"\nsampler2D _MainTex;\nENDCG }}",
        blit("tex2D(_MainTex, i.uv).gbra"),
        blit("tex2D(_MainTex, i.uv) * i.uv.y"),
    );
    let effect = load(&folder.write("a.shader", text));
    let top_left = |settings| draw_with(&effect, settings, at([4, 4], 0.0)).pixel(0, 0);
    assert_near(top_left(""), [87.5, 0.0, 175.0], 1.0);
    assert_near(top_left("draw_pass_0=false"), [175.0, 87.5, 0.0], 1.0);
}

#[test]
fn a_shader_alone_is_shown_on_a_mesh_of_unitys_size_that_can_be_swapped() {
    let alone = |tags: &str, code: &str, body: &str| {
        effect(&format!("Shader \"Test\" {{ SubShader {{ Tags {{ {tags} }} {} }} }}", pass("", code, body)))
    };
    let sphere = alone("", "", "return length(i.local.xyz) * 0.8;");
    assert!(sphere.slots[BACKDROP].default.is_some());
    assert_near(color_with(&sphere, ""), [102.0; 3], 1.0);
    assert!(color_with(&sphere, "mesh.sphere=cube")[0] > 103);

    let pattern = "Shader \"Test\" { SubShader { Pass { CGPROGRAM\n#pragma vertex vert\n#pragma fragment frag
        float4 vert(float4 at : POSITION, inout float2 uv : TEXCOORD0) : POSITION { return UnityObjectToClipPos(at); }
        float4 frag(float2 uv : TEXCOORD0) : COLOR { return uv.xyxy; }\nENDCG } } }";
    assert!(effect(pattern).slots.contains_key("mesh.quad"));

    let clipped = "return float4(1, 1, 1, 1) * UnityGet2DClipping(i.local.xy, _ClipRect);";
    let image = alone("\"Queue\" = \"Transparent\"", "#include \"UnityUI.cginc\"\nfloat4 _ClipRect;", clipped);
    assert!(image.slots.contains_key("mesh.quad"));
    assert_eq!([color_with(&image, ""), color_with(&image, "_ClipRect=0.2,-1,1,1")], [[255; 3], [0; 3]]);
}

#[test]
fn a_pass_without_a_program_combines_its_textures() {
    let properties = "_Color (\"\", Color) = (0.2, 0.4, 0.1, 1) _MainTex (\"\", 2D) = \"red\" {}";
    let stages =
        "Color [_Color] SetTexture [_MainTex] { constantColor (0, 0, 0.2, 0) combine texture * primary DOUBLE }
        SetTexture [_MainTex] { combine previous + constant, texture }";
    assert_eq!(color_of(&shader(properties, &format!("Pass {{ {stages} }}"))), [102, 0, 51]);
}

#[test]
fn the_first_subshader_that_can_be_drawn_is_chosen() {
    let geometry = pass("", "#pragma geometry grow", "return 0;");
    let both = shader("", &format!("{geometry}}}\n// @draw(quad)\nSubShader {{ {}", flat("", GREY)));
    let outcome = report(&both);
    assert!(outcome.problems[0].message.contains("no geometry stage"));
    assert_eq!(color_with(&outcome.effect.unwrap(), ""), [102; 3]);
    assert!(report(&shader("", &geometry)).effect.is_none());
}
