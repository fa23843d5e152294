//! @light(sun, directional) @light(lamp, point)
Shader "Seed" {
    Properties { _Cutoff ("Cut-off", Range(0, 1)) = 0.5 _MainTex ("Picture", 2D) = "white" {} }
    SubShader {
        CGPROGRAM
        #pragma surface surf Banded vertex:sway finalcolor:tint alphatest:_Cutoff noambient
        sampler2D _MainTex;
        struct Input { float2 uv_MainTex; float3 viewDir, worldRefl; half4 color : COLOR; float height; INTERNAL_DATA };
        struct Wave { float phase; float at(float x) { return sin(x + phase); } };
        void sway(inout appdata_full v, out Input o) { Wave wave = { _Time.y }; o = (Input)0; o.height = v.vertex.y += wave.at(v.vertex.x); }
        half4 LightingBanded(SurfaceOutput s, half3 lightDir, half atten) { return floor(dot(s.Normal, lightDir) * 3) * atten; }
        void tint(Input IN, SurfaceOutput o, inout fixed4 color) { color *= IN.color; }
        void surf(Input IN, inout SurfaceOutput o) {
            o.Normal = UnpackNormal(tex2D(_MainTex, IN.uv_MainTex));
            o.Albedo = WorldReflectionVector(IN, o.Normal) > IN.height ? IN.viewDir : 0;
            o.Alpha = 1;
        }
        ENDCG
    }
}
