// This shader shows any texture for inspection. The host declares `Source`, `LOUPE` and `UNPAINTED` before this text.

struct Settings {
    // These are the texel at the target's top left, and the texels to one of its pixels.
    origin: vec2f,
    scale: vec2f,
    pick: vec2i,
    gain: f32,
    // Channels count from 1, and 0 shows the first three as a colour.
    channel: u32,
    components: u32,
    // The others are switches.
    fits_range: u32,
    encodes: u32,
    marks: u32,
    heats: u32,
    flips: u32,
}

// This holds the least and greatest finite values, as keys that start at zero and only grow, and then the texels round the pick.
struct Survey { low: atomic<u32>, high: atomic<u32>, loupe: array<vec4f, LOUPE * LOUPE> }

@group(0) @binding(0) var source: Source;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage, read_write> survey: Survey;
@group(0) @binding(3) var<uniform> range: vec4u;

fn is_inside(at: vec2i) -> bool {
    return all(at >= vec2i(0)) && all(at < vec2i(textureDimensions(source)));
}

fn texel(at: vec2i) -> vec4f {
    let row = select(at.y, i32(textureDimensions(source).y) - 1 - at.y, settings.flips != 0);
    return select(vec4f(UNPAINTED), vec4f(textureLoad(source, max(vec2(at.x, row), vec2i(0)), 0)), is_inside(at));
}

// Floats are judged by their bits, since a compiler may assume that no float is NaN or infinite.
fn magnitude(value: vec4f) -> vec4u {
    return bitcast<vec4u>(value) & vec4u(0x7fffffff);
}
const INFINITE = vec4u(0x7f800000);

fn is_painted(value: vec4f) -> bool {
    return bitcast<u32>(value.x) != bitcast<u32>(f32(UNPAINTED));
}

fn shown_part(value: vec4f) -> vec4f {
    if settings.channel > 0 {
        return vec4f(value[settings.channel - 1]);
    }
    return value.xyzz;
}

// Keys are in the same order as their floats.
fn key_of(number: f32) -> u32 {
    let bits = bitcast<u32>(number);
    return select(bits | 0x80000000, ~bits, bits >= 0x80000000);
}

fn number_of(key: u32) -> f32 {
    return bitcast<f32>(select(~key, key & 0x7fffffff, key >= 0x80000000));
}

@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < vec2u(LOUPE)) {
        survey.loupe[id.y * LOUPE + id.x] = texel(settings.pick + vec2i(id.xy) - LOUPE / 2);
    }
    var keys = vec2u(0);
    for (var index = 0; index < 64 * i32(settings.fits_range); index++) {
        let value = texel(vec2i(id.xy) * 8 + vec2(index % 8, index / 8));
        let part = shown_part(value);
        for (var component = 0; component < 3; component++) {
            if is_painted(value) && magnitude(part)[component] < INFINITE.x {
                keys = max(keys, vec2(~key_of(part[component]), key_of(part[component])));
            }
        }
    }
    if keys.y != 0 {
        atomicMax(&survey.low, keys.x);
        atomicMax(&survey.high, keys.y);
    }
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index << 1, index) & vec2u(2)) * 2 - 1, 0, 1);
}

@fragment
fn show(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let value = texel(vec2i(floor(settings.origin + pixel.xy * settings.scale)));
    if !is_painted(value) {
        let cell = vec2u(pixel.xy) / 8;
        return vec4f(vec3f(0.07 + 0.03 * f32((cell.x + cell.y) % 2)), 1);
    }
    var rgb = shown_part(value).rgb;
    let sizes = magnitude(select(shown_part(value), value, settings.channel == 0));
    if settings.marks != 0 && any(sizes > INFINITE) {
        return vec4f(1, 0, 1, 1);
    } else if settings.marks != 0 && any(sizes == INFINITE) {
        return vec4f(0, 1, 1, 1);
    }
    let is_stripe = settings.marks != 0 && settings.fits_range == 0 && u32(pixel.x + pixel.y) % 6 < 3;
    if is_stripe && any(rgb < vec3f(0)) {
        return vec4f(0.2, 0.4, 1, 1);
    } else if is_stripe && any(rgb > vec3f(1)) {
        return vec4f(1, 0.55, 0.1, 1);
    }
    if settings.fits_range != 0 {
        let low = number_of(~range.x);
        let high = number_of(range.y);
        rgb = select(vec3f(0.5), (rgb - low) / (high - low), high > low);
    }
    rgb = saturate(rgb * settings.gain);
    if settings.heats != 0 {
        rgb = smoothstep(vec3f(0, 0.35, 0.75), vec3f(0.55, 0.9, 1), rgb) + vec3f(0, 0, 0.45 * saturate(1 - abs(rgb.x * 4 - 0.8)));
    } else if settings.encodes != 0 {
        rgb = select(1.055 * pow(rgb, vec3f(1 / 2.4)) - 0.055, rgb * 12.92, rgb < vec3f(0.0031308));
    } else if settings.components == 2 && settings.channel == 0 {
        rgb.z = 0;
    }
    return vec4f(rgb, 1);
}
