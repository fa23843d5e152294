#version 300 es
#iChannel0 "self"
#iChannel0::MinFilter "Nearest"
#iUniform float gain = 1.0 in { 0.0, 2.0 } step 0.1
#define N 3 // Rounds.
#define JOIN(a, b) a ## b
#define SQUARE(x) \
    ((x) * (x))
#if defined(N) && (N << 1) % 4 > 1 || !__LINE__
const vec2 WAYS[2] = vec2[](vec2(1, 0), vec2(0., 1e-2));
#elif 0x10 / 2
#error never
#else
#undef N
#endif
precision highp float;
struct Hit { float far; mat2 turn; int ids[2]; };
float total = .5;
float add(inout float to, float x) { return to += x; }
vec3 add(out vec3 to, const in vec3 x) { to = x; return mod(x, 2.).zyx; }
void JOIN(main, Image)(out vec4 o, vec2 p) {
    Hit hit = Hit(1., mat2(1), int[](1, 2));
    for (int i = 0; i < N; i++, total *= 2.) {
        switch (i & 1) { case 0: p *= hit.turn; default: p.yx -= WAYS[i % 2]; break; }
        do { if (add(p.x, SQUARE(gain)) > 1. ^^ bool(i)) continue; } while (--hit.far > 0.);
    }
    o = hit == hit ? texture(iChannel0, p / iResolution.xy) : vec4(add(o.rgb, iMouse.xyz), uint(iFrame) >> 1u);
}
