// A stand-in for the variables that all of Unity's lighting code shares.

float4 _LightColor0;
float4 _SpecColor;
