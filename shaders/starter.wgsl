//! Ribbons of light. Change any number in this file and save.

struct Params {
    // shaderlive fills these, because of their names.
    time: f32,
    resolution: vec2f,

    // The rest become the panel. Add a line of your own!
    speed: f32,   // How fast the ribbons flow. @range(0, 4) @default(1)
    ribbons: i32, // How many there are. @range(1, 24) @default(9)
    sway: f32,    // How far they swing. @range(0, 0.6) @default(0.22)
    glow: f32,    // How far their light reaches. @range(0.1, 4) @log @default(1)
    tilt: f32,    // @angle @default(12)

    // @section("Colours")
    first: vec3f, // The first ribbon. @color @default(#ff5c3a)
    last: vec3f,  // The last ribbon. @color @default(#3a7bff)
    night: vec3f, // The background. @color @default(#0a0b1e)

    // Grows with `speed`, so that moving that slider never makes the picture jump.
    flow: f32, // @integrate(speed)
}
@group(0) @binding(0) var<uniform> params: Params;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    // From the centre, with y up, in units of the picture's height.
    let centered = (uv - 0.5) * vec2f(params.resolution.x / params.resolution.y, -1.0);
    let p = centered * cos(params.tilt) + vec2f(centered.y, -centered.x) * sin(params.tilt);

    var light = vec3f(0.0);
    for (var i = 0; i < params.ribbons; i++) {
        let share = f32(i) / max(f32(params.ribbons - 1), 1.0);
        let wave = sin(p.x * 2.6 + params.flow * 0.7 + share * 2.4) + 0.45 * sin(p.x * 5.3 - params.flow + share * 4.0);
        let gap = abs(p.y - params.sway * wave * (0.5 + 0.5 * share) + 0.16 * (share - 0.5));
        let shimmer = 1.0 + 0.35 * sin(p.x * 3.0 - params.time + share * 9.0);
        light += mix(params.first, params.last, share) * shimmer * params.glow * 0.008 / (gap + 0.003);
    }

    // Bright light rolls off to white instead of clipping.
    return vec4f(1.0 - (1.0 - params.night) * exp(-light), 1.0);
}
