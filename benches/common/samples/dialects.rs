//! This module writes other tools' shaders of about any number of lines.

const INPUTS: usize = 20;

/// Writes a filter whose passes each call their share of many small functions.
pub fn isf(lines: usize, passes: usize) -> String {
    let input = |at| {
        format!("  {{ \"NAME\": \"amount{at}\", \"TYPE\": \"float\", \"MIN\": 0, \"MAX\": 2, \"DEFAULT\": 1 }},\n")
    };
    let inputs: String = (0..INPUTS).map(input).collect();
    let targets: String = (1..passes).map(|at| format!("{{ \"TARGET\": \"buffer{at}\" }}, ")).collect();
    let mut text = format!(
        "/*{{ \"INPUTS\": [\n{inputs}  {{ \"NAME\": \"inputImage\", \"TYPE\": \"image\" }}],\n\"PASSES\": [{targets}{{}}] }}*/\n"
    );
    let mut calls = vec![String::new(); passes];
    for at in 0..(lines - text.lines().count()) / 11 {
        text += &format!(
            "// This is ripple number {at}.
vec4 ripple{at}(vec2 uv, vec4 color) {{
    vec2 offset = uv - vec2(0.{at}1, 0.5);
    float wave = sin(length(offset) * {at}.5 - TIME) * amount{};
    if (wave > 0.25) {{
        color.rgb *= smoothstep(0.0, 1.0, wave);
    }}
    return mix(color, IMG_NORM_PIXEL(inputImage, uv + offset * wave), 0.1);
}}\n\n",
            at % INPUTS
        );
        calls[at % passes] += &format!("        gl_FragColor = ripple{at}(isf_FragNormCoord, gl_FragColor);\n");
    }
    let branch = |(at, calls): (usize, &String)| format!("    if (PASSINDEX == {at}) {{\n{calls}    }}\n");
    format!("{text}void main() {{\n{}}}\n", calls.iter().enumerate().map(branch).collect::<String>())
}

pub const PASS: &str = "Pass { CGPROGRAM
#pragma vertex vert_img
#pragma fragment frag
#include \"UnityCG.cginc\"
#include \"Lighting.cginc\"
#include \"AutoLight.cginc\"
CODE
half4 frag(v2f_img i) : SV_Target { return ripples(i.uv); }
ENDCG }";
pub const SURFACE: &str = "CGPROGRAM
#pragma surface surf Standard
CODE
struct Input { float2 uv_MainTex; };
void surf(Input IN, inout SurfaceOutputStandard o) { o.Albedo = ripples(IN.uv_MainTex); }
ENDCG";

/// Writes a shader whose `program` has many small functions in place of `CODE`. Our stand-ins come on top of its lines.
pub fn unity(lines: usize, program: &str) -> String {
    let properties: String = (0..INPUTS).map(|at| format!("_Amount{at} (\"Amount\", Range(0, 2)) = 1\n")).collect();
    let mut code: String = (0..INPUTS).map(|at| format!("half _Amount{at};\n")).collect();
    let mut calls = String::new();
    for at in 0..(lines - 2 * INPUTS).div_ceil(11) {
        code += &format!(
            "// This is ripple number {at}.
half4 ripple{at}(float2 uv, half4 color) {{
    float2 offset = uv - float2(0.{at}1, 0.5);
    float wave = sin(length(offset) * {at}.5 - _Time.y) * _Amount{};
    if (wave > 0.25) {{
        color.rgb *= smoothstep(0, 1, wave);
    }}
    return lerp(color, tex2D(_MainTex, uv + offset * wave), 0.1);
}}\n\n",
            at % INPUTS
        );
        calls += &format!("    color = ripple{at}(uv, color);\n");
    }
    let code = format!(
        "sampler2D _MainTex;\n{code}half4 ripples(float2 uv) {{\n    half4 color = 0;\n{calls}    return color;\n}}"
    );
    format!(
        "Shader \"Ripples\" {{ Properties {{\n{properties}_MainTex (\"Picture\", 2D) = \"white\" {{}}\n}} SubShader {{ {} }} }}\n",
        program.replace("CODE", &code)
    )
}
