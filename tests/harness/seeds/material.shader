Shader "Seeds/Material" {
    Properties {
        [Header(Surface)] [HDR] _Color ("Tint", Color) = (1, 1, 1, 1)
        _MainTex ("Image", 2D) = "white" {} // @wrap(clamp)
        _Amount ("Amount", Range(0, 1)) = 0
        [Enum(Low, 1, High, 5)] _Level ("Level", Float) = 1
        [Enum(UnityEngine.Rendering.BlendMode)] _Source ("Source", Float) = 1
    }
    CGINCLUDE
    #include "UnityCG.cginc"
    sampler2D _MainTex;
    float4 _Color, _MainTex_ST;
    float _Amount, _Level;
    ENDCG
    SubShader {
        Tags { "Queue" = "Transparent" }
        GrabPass {}
        Pass { Material { Diffuse [_Color] } Lighting On SetTexture [_MainTex] { combine texture * primary DOUBLE } }
        Pass {
            Blend [_Source] Zero Offset -1, -1 Stencil { Ref 1 Pass Replace }
            CGPROGRAM
            #pragma vertex vert_img
            #pragma fragment frag
            #pragma multi_compile DIM BRIGHT
            fixed4 frag(v2f_img i) : SV_Target {
                fixed4 color = tex2D(_MainTex, TRANSFORM_TEX(i.uv, _MainTex)) * _Color;
                #ifdef BRIGHT
                color.b = _Amount + _Level / 25;
                #endif
                return color;
            }
            ENDCG
        }
    }
    Fallback "Diffuse"
}
