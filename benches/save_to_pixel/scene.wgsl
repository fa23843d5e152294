struct Globals { mouse: vec2f, time: f32 }
@group(0) @binding(0) var<uniform> globals: Globals;
fn hash(p: vec3f) -> f32 {
    return fract(sin(dot(p, vec3f(12.9, 78.2, 37.7))) * 43758.5);
}
fn grain(p: vec3f) -> f32 {
    let i: vec3f = floor(p);
    let f: vec3f = smoothstep(vec3f(0.0), vec3f(1.0), fract(p));
    let a: f32 = mix(hash(i), hash(i + vec3f(1.0, 0.0, 0.0)), f.x);
    let b: f32 = mix(hash(i + vec3f(0.0, 1.0, 0.0)), hash(i + vec3f(1.0, 1.0, 0.0)), f.x);
    return mix(a, b, f.y);
}
fn fbm(p: vec3f) -> f32 {
    var sum: f32 = 0.0;
    var gain: f32 = 0.5;
    var q: vec3f = p;
    for (var i: i32 = 0; i < 4; i++) { sum += gain * grain(q); q = q * 2.03; gain *= 0.5; }
    return sum;
}
fn blend(a: f32, b: f32, k: f32) -> f32 {
    let h: f32 = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}
SHAPES
fn shade(uv: vec2f) -> vec3f {
    let eye: vec3f = vec3f(0.0, 1.5, 5.0);
    let ray: vec3f = normalize(vec3f(uv.x, uv.y - 0.25, -1.2));
    var t: f32 = 0.0;
    for (var i: i32 = 0; i < 96; i++) {
        let d: f32 = field(eye + ray * t);
        if (d < 0.001 || t > 20.0) { break; }
        t += d;
    }
    let p: vec3f = eye + ray * t;
    let e: vec2f = vec2f(0.001, 0.0);
    let n: vec3f = normalize(vec3f(field(p + e.xyy) - field(p - e.xyy),
        field(p + e.yxy) - field(p - e.yxy), field(p + e.yyx) - field(p - e.yyx)));
    let sun: vec3f = normalize(vec3f(0.6, 0.7, 0.4));
    var lit: f32 = 1.0;
    var s: f32 = 0.02;
    for (var i: i32 = 0; i < 24; i++) {
        let d: f32 = field(p + sun * s);
        lit = min(lit, 8.0 * d / s);
        s += clamp(d, 0.02, 0.3);
    }
    var sky: f32 = 1.0;
    for (var i: i32 = 1; i < 5; i++) {
        let h: f32 = 0.05 * f32(i);
        sky -= (h - field(p + n * h)) * 0.8;
    }
    return vec3f(0.8, 0.6, 0.4) * fbm(p * 3.0) * (dot(n, sun) * lit + 0.3 * sky);
}
fn picture(pixel: vec2f) -> vec4f {
    let marched: vec3f = clamp(shade((pixel - vec2f(MIDDLE)) / HEIGHT), vec3f(0.0), vec3f(1.0));
    let stripe: f32 = step(0.5, fract(0.5 * pixel.x));
    return vec4f(MARK + dot(marched, vec3f(0.01)), fract(globals.time), 1.0 - 0.25 * stripe, 1.0);
}
@fragment
fn fs_main(@builtin(position) p: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    return picture(p.xy);
}
