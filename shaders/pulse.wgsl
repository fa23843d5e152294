//! A halo that dances to sound. Drop a song on it, or choose "input" under Sound for the microphone.
//! @linear

#include <color>
#include <noise>

struct Params {
    resolution: vec2f,
    audio_level: f32,
    audio_bass: f32,
    audio_mid: f32,
    audio_treble: f32,

    // @section("Halo")
    radius: f32, // @range(0.1, 0.8) @default(0.4) @midi(21)
    reach: f32,  // How far the loudest bar reaches. @range(0, 1) @default(0.5) @midi(22)
    bars: u32,   // On each side. @range(8, 128) @default(44)
    punch: f32,  // How much the bass swells it. @range(0, 1) @default(0.4) @midi(23)
    spin: f32,   // Turns a second. @range(-0.25, 0.25) @default(0)
    turned: f32, // @integrate(spin)

    // @section("Light")
    low: vec3f,  // The colour of the bass. @color @default(#ff4d6d)
    high: vec3f, // The colour of the treble. @color @default(#3cc8ff)
    haze: f32,   // Lit by the mids. @range(0, 2) @default(0.7) @midi(24)
    sparks: f32, // Lit by the treble. @range(0, 2) @default(1)
    flown: f32,  // @integrate(0.12)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var sound: texture_2d<f32>; // The spectrum, above the waveform. @audio(beat)
@group(0) @binding(2) var bilinear: sampler;

const PI = 3.14159265;

// From 40 Hz at 0 to 10 kHz at 1, by octaves. The tilt evens out music's falling spectrum.
fn spectrum(along: f32) -> f32 {
    let hertz = 40.0 * exp2(8.0 * along);
    let level = textureSampleLevel(sound, bilinear, vec2f(hertz / 12000.0 + 0.5 / 512.0, 0.25), 0.0).r;
    return pow(level * mix(0.9, 1.4, along), 3.0);
}

// From -1 to 1, with its hiss averaged away.
fn waveform(along: f32) -> f32 {
    var sum = 0.0;
    for (var tap = -3; tap <= 3; tap++) {
        sum += textureSampleLevel(sound, bilinear, vec2f(along + f32(tap) * 2.0 / 512.0, 0.75), 0.0).r;
    }
    return sum / 3.5 - 1.0;
}

// A bright core that is `distance` away, with a glow around it.
fn neon(distance: f32, pixel: f32) -> f32 {
    return 1.5 * smoothstep(pixel, -pixel, distance) + 0.35 * exp(-max(distance, 0.0) * 110.0);
}

// Specks that fly outwards, in rings of cells that grow with the distance.
fn specks(turn: f32, distance: f32) -> f32 {
    let grid = vec2f(turn * 32.0, (log(distance) - 2.0 * params.flown) * 32.0 / PI);
    let random = hash3(vec3f(floor(grid), 7.0));
    let offset = fract(grid) - mix(vec2f(0.2), vec2f(0.8), random.xy);
    return exp(-dot(offset, offset) * 900.0) * smoothstep(0.5, 1.0, random.z);
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = 2.0 / params.resolution.y;
    let point = (uv - 0.5) * params.resolution * pixel;
    let distance = max(length(point), 1e-4);
    // 0 at the bottom and 1 at the top, on both sides.
    let turn = 2.0 * fract(atan2(point.x, point.y) / (2.0 * PI) + params.turned + 0.5) - 1.0;
    let along = abs(turn);
    let radius = params.radius * (1.0 + params.punch * params.audio_bass * params.audio_bass);
    let tint = mix(params.low, params.high, smoothstep(0.1, 0.9, along));

    // A bar's glow reaches its neighbours, so the nearest three count.
    let bars = f32(params.bars);
    var from_bars = 1.0;
    for (var side = -1.0; side <= 1.0; side += 1.0) {
        let middle = (clamp(floor(along * bars) + side, 0.0, bars - 1.0) + 0.5) / bars;
        let tip = radius + 0.03 + params.reach * spectrum(middle);
        let offset = vec2f((along - middle) * PI * distance, distance - clamp(distance, radius + 0.03, tip));
        from_bars = min(from_bars, length(offset));
    }
    var light = tint * neon(from_bars - 0.5 * radius / bars, pixel);

    // The waveform runs across the middle, and flattens towards the rim.
    let across = point.x / (0.85 * radius);
    let swing = 0.7 * radius * saturate(1.0 - across * across);
    let height = point.y + swing * waveform(0.5 + 0.5 * across);
    let from_wave = length(vec2f(0.8 * height, max(abs(across) - 1.0, 0.0) * radius));
    light += (mix(params.low, params.high, saturate(0.5 + 0.5 * across)) + 0.15) * neon(from_wave - 0.002, pixel);
    light += (tint + 0.3) * neon(abs(distance - radius) - 0.001, pixel) * (0.2 + params.audio_level);

    let outside = smoothstep(radius - 0.25, radius + 0.05, distance);
    let cloud = fbm2(point * 1.6 / (0.6 + distance) + vec2f(0.0, params.flown), 4);
    light += tint * params.haze * outside * (0.05 + params.audio_mid) * (0.3 + cloud * cloud) * exp(-2.6 * distance);
    light += (tint + 0.5) * params.sparks * specks(turn, distance) * smoothstep(radius, 2.0 * radius, distance) * (0.1 + 6.0 * params.audio_treble);
    return vec4f(tone_map(light + vec3f(0.004, 0.004, 0.01)), 1.0);
}
