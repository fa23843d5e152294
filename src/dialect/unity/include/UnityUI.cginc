// A stand-in for UnityUI.cginc.

// The rectangle has its least corner in xy, and its greatest in zw.
float UnityGet2DClipping(float2 position, float4 rectangle)
{
    return all(position >= rectangle.xy) && all(position <= rectangle.zw) ? 1.0 : 0.0;
}

float3 UIGammaToLinear(float3 color) { return pow(abs(color), 2.2); }
