//! Surface shaders get their inputs, their light and their blending. The values are worked out from Unity's manual.

use super::{open, read};
use crate::support::{assert_near, at, draw};

/// A quad fills the picture. A light of 0.8 meets it at 60 degrees, from the right, and the sky gives 0.1.
const SCENE: &str = "//! @camera(position = (0, 0, 1), fov = 90) @sky(top = (0.1, 0.1, 0.1), horizon = (0.1, 0.1, 0.1), ground = (0.1, 0.1, 0.1))
    //! @light(sun, directional, direction = (-0.8660254, 0, -0.5), intensity = 0.8)";
const INPUT: &str = "struct Input { float2 uv_MainTex; };";

fn shader(scene: &str, options: &str, code: &str) -> String {
    format!(
        "{scene}\nShader \"Test\" {{ Properties {{ _Cutoff (\"\", Float) = 0.5 }}\n// @draw(quad)\nSubShader {{ CGPROGRAM\n\
        #pragma surface surf {options}\n{code}\nENDCG }} }}"
    )
}

/// Checks the pixel at the quad's centre.
#[track_caller]
fn assert_shows(options: &str, code: &str, expected: [f64; 3]) {
    let image = draw(&open(&shader(SCENE, options, code)), at([5, 5], 0.0));
    assert_near(image.pixel(2, 2), expected.map(|share| share * 255.0), 2.0);
}

fn surf(body: &str) -> String {
    format!("{INPUT} void surf(Input IN, inout SurfaceOutput o) {{ {body} }}")
}

#[test]
fn lambert_adds_the_light_the_sky_and_the_emission() {
    let code = surf("o.Albedo = float3(1, 0.5, 0); o.Emission.b = 0.3;");
    assert_shows("Lambert", &code, [0.5, 0.25, 0.3]);
    assert_shows("Lambert noambient", &code, [0.4, 0.2, 0.3]);
    let lamp = format!("{SCENE}\n//! @light(lamp, directional, direction = (0, 0, -1), intensity = 0.2)");
    for (options, red) in [("Lambert", 0.7), ("Lambert noforwardadd", 0.5)] {
        let image = draw(&open(&shader(&lamp, options, &code)), at([5, 5], 0.0));
        assert_near(image.pixel(2, 2), [red * 255.0, red * 127.5, 76.5], 2.0);
    }
}

#[test]
fn a_normal_that_is_written_is_in_tangent_space() {
    // This normal leans along u, and so faces the light.
    assert_shows("Lambert", &surf("o.Albedo = 1; o.Normal = float3(0.866, 0, 0.5);"), [0.9; 3]);
    let through =
        format!("void lean(out float3 n) {{ n = float3(0.866, 0, 0.5); }} {}", surf("o.Albedo = 1; lean(o.Normal);"));
    assert_shows("Lambert", &through, [0.9; 3]);
    // One that is only read is in the world, where a quad faces -z.
    assert_shows("Lambert", &surf("o.Emission = -o.Normal;"), [0.0, 0.0, 1.0]);
}

#[test]
fn each_input_is_filled_by_its_name() {
    for (member, statement, expected) in [
        ("float2 uv_MainTex;", "o.Emission.rg = IN.uv_MainTex;", [0.5, 0.5, 0.0]),
        ("float3 worldPos;", "o.Emission = IN.worldPos + 0.25;", [0.25; 3]),
        ("float3 viewDir;", "o.Emission = -IN.viewDir;", [0.0, 0.0, 1.0]),
        ("float3 viewDir;", "o.Normal = float3(0, 0, 1); o.Emission = IN.viewDir;", [0.0, 0.0, 1.0]),
        ("float4 screenPos;", "o.Emission = IN.screenPos.xyw / IN.screenPos.w;", [0.5, 0.5, 1.0]),
        ("float4 tint : COLOR; float side : VFACE;", "o.Emission = IN.tint * IN.side * 0.4;", [0.4; 3]),
        ("float3 worldRefl;", "o.Emission = -IN.worldRefl;", [0.0, 0.0, 1.0]),
        (
            "float3 worldNormal; INTERNAL_DATA",
            "o.Normal = float3(0.6, 0.8, 0); o.Emission = WorldNormalVector(IN, o.Normal);",
            [0.6, 0.8, 0.0],
        ),
        (
            "float3 worldRefl; INTERNAL_DATA",
            "o.Normal = float3(0, 0.7071, 0.7071); o.Emission = WorldReflectionVector(IN, o.Normal);",
            [0.0, 1.0, 0.0],
        ),
    ] {
        let code = format!("struct Input {{ {member} }}; void surf(Input IN, inout SurfaceOutput o) {{ {statement} }}");
        assert_shows("Lambert", &code, expected);
    }
}

#[test]
fn the_users_own_functions_are_called() {
    let lit = surf("o.Albedo = 1;");
    let three =
        "half4 LightingOwn(SurfaceOutput s, half3 lightDir, half atten) { return half4(lightDir.x * atten, 0, 0, 1); }";
    assert_shows("Own", &format!("{three} {lit}"), [0.966, 0.1, 0.1]);
    let four = "half4 LightingOwn(SurfaceOutput s, half3 l, half3 viewDir, half a) { return half4(-viewDir * _LightColor0.rgb, 1); }";
    assert_shows("Own noambient", &format!("{four} {lit}"), [0.0, 0.0, 0.8]);
    let global = "half4 LightingOwn(SurfaceOutput s, UnityGI gi) { return half4(gi.light.color.r, gi.indirect.diffuse.g, 0, 1); }
        void LightingOwn_GI(SurfaceOutput s, UnityGIInput data, inout UnityGI gi) { LightingLambert_GI(s, data, gi); }";
    assert_shows("Own", &format!("{global} {lit}"), [0.8, 0.1, 0.0]);
    let last = "void last(Input IN, SurfaceOutput o, inout fixed4 color) { color.gb *= IN.uv_MainTex; }";
    assert_shows("Lambert finalcolor:last", &format!("{lit} {last}"), [0.5, 0.25, 0.25]);
    let moved = "struct Input { float2 uv_MainTex; float own; };
        void move(inout appdata_base v, out Input o) { UNITY_INITIALIZE_OUTPUT(Input, o); v.vertex.x += 0.5; o.own = 0.75; }
        void surf(Input IN, inout SurfaceOutput o) { o.Emission = float3(IN.uv_MainTex, IN.own); }";
    assert_shows("Lambert vertex:move", moved, [0.25, 0.5, 0.75]);
}

#[test]
fn alpha_counts_only_with_an_option() {
    let code = surf("o.Emission = 0.8; o.Alpha = 0.25;");
    assert_shows("Lambert", &code, [0.8; 3]);
    assert_shows("Lambert alpha:fade", &code, [0.2; 3]);
    assert_shows("Lambert alphatest:_Cutoff", &code, [0.0; 3]);
    assert_shows("Lambert alphatest:_Cutoff", &code.replace("0.25", "0.75"), [0.8; 3]);
}

#[test]
fn standard_is_matte_or_mirrors() {
    let color = |body: &str| {
        let code = format!("{INPUT} void surf(Input IN, inout SurfaceOutputStandard o) {{ {body} }}");
        // The sky's colours are in sRGB, where 0.349 stands for 0.1.
        let scene = format!("{} @linear", SCENE.replace("0.1", "0.349"));
        draw(&open(&shader(&scene, "Standard", &code)), at([5, 5], 0.0)).pixel(2, 2)
    };
    // A rough white surface sends back about what Lambert's does, 0.5, which is 188 in sRGB.
    assert_near(color("o.Albedo = 1;"), [188.0; 3], 6.0);
    // A smooth red metal shows only the sky, in red, until it is turned halfway to the light.
    let metal = "o.Albedo = float3(1, 0, 0); o.Metallic = 1; o.Smoothness = 0.9;";
    assert_near(color(metal), [89.0, 0.0, 0.0], 3.0);
    assert_eq!(color(&format!("{metal} o.Normal = float3(0.5, 0, 0.866);"))[0], 255);
}

#[test]
fn mistakes_are_told_in_the_pragma() {
    for (options, code, expected) in [
        ("Standrad", surf(""), "6:22: error: there is no lighting function `LightingStandrad`"),
        ("Lambert", INPUT.into(), "6:17: error: there is no function `surf`"),
        ("Lambert vertex:vert", surf(""), "6:37: error: there is no function `vert`"),
        ("Lambert alhpa", surf(""), "6:30: warning: a surface shader has no option `alhpa`"),
        ("Standard", surf(""), "6:9: error: `LightingStandard_GI` cannot take (SurfaceOutput, UnityGIInput, UnityGI)"),
        ("Lambert", surf("\no.Metallic = 1;"), "8:3: error: `SurfaceOutput` has no `Metallic`"),
    ] {
        assert_eq!(read(&shader(SCENE, options, &code)).problems[0].to_string(), format!("a.shader:{expected}"));
    }
}
