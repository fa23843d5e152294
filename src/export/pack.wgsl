// This shader packs a finished picture into the bytes that an encoder takes. The host declares the constants before it.

struct Band {
    // The band's first pixel lies here in the picture.
    corner: vec2i,
    // Each invocation writes a group of four pixels, or for NV12, two rows of them.
    groups: u32,
    rows: u32,
}
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<uniform> band: Band;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

fn encode(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1 / 2.4)) - 0.055, light * 12.92, light < vec3f(0.0031308));
}

fn decode(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

fn fetch(at: vec2i) -> vec4f {
    let inside = all(vec2u(at) < textureDimensions(picture));
    let texel = select(vec4f(0), textureLoad(picture, at, 0), inside);
    return vec4f(texel.rgb, select(1.0, saturate(texel.a), ALPHA));
}

// Returns the pixel of the picture that a pixel of its enlargement repeats.
fn unzoomed(at: vec2i) -> vec2i {
    return select(at / ZOOM, vec2i(-1), at < vec2i(0));
}

// Returns a texel with straight alpha, clamped unless it is for floats.
fn straight(texel: vec4f) -> vec4f {
    var color = texel;
    if ALPHA && PREMULTIPLIED {
        // Light that was added to nothing has to cover something, or straight alpha would lose it.
        color.a = select(saturate(max(color.a, max(color.r, max(color.g, color.b)))), color.a, FLOATS);
        color = vec4f(color.rgb / select(color.a, 1.0, color.a == 0), color.a);
    }
    return select(saturate(color), color, FLOATS);
}

// Returns the mean of a pixel's samples, as linear light times alpha.
fn light(at: vec2i) -> vec4f {
    var sum = vec4f(0);
    for (var index = 0; index < SAMPLES * SAMPLES; index++) {
        let color = straight(fetch(unzoomed(at) * SAMPLES + vec2i(index % SAMPLES, index / SAMPLES)));
        let weight = select(color.a, 1.0, PREMULTIPLIED && color.a == 0);
        sum += vec4f(select(decode(color.rgb), color.rgb, LINEAR) * weight, color.a);
    }
    return sum / f32(SAMPLES * SAMPLES);
}

// Returns a pixel in sRGB, with straight alpha.
fn shown(at: vec2i) -> vec4f {
    if SAMPLES == 1 {
        let color = straight(fetch(unzoomed(at)));
        return vec4f(select(color.rgb, encode(color.rgb), LINEAR), color.a);
    }
    let mean = light(at);
    return vec4f(encode(saturate(mean.rgb / max(mean.a, 1e-6))), mean.a);
}

fn bytes(values: vec4f) -> u32 {
    return dot(vec4u(values + 0.5), vec4u(1, 1 << 8, 1 << 16, 1 << 24));
}

// Returns a pixel with two channels to a word, as half floats or as big-endian integers.
fn wide(at: vec2i) -> vec2u {
    if FLOATS {
        let color = clamp(light(at), vec4f(-65504), vec4f(65504));
        return vec2u(pack2x16float(color.rg), pack2x16float(color.ba));
    }
    let whole = vec4u(shown(at) * 65535 + 0.5);
    let swapped = (whole >> vec4u(8)) | ((whole & vec4u(255)) << vec4u(8));
    return swapped.xz | (swapped.yw << vec2u(16));
}

const LUMA = vec3f(0.2126, 0.7152, 0.0722);

// Writes four pixels' luma, as BT.709 in limited range. Returns the colours of the row's two chroma samples, which lie
// on its even pixels.
fn luma_row(at: vec2i, word: u32) -> mat2x3f {
    let row = mat4x3f(shown(at).rgb, shown(at + vec2i(1, 0)).rgb, shown(at + vec2i(2, 0)).rgb, shown(at + vec2i(3, 0)).rgb);
    words[word] = bytes(16 + 219 * (LUMA * row));
    let before = shown(at - vec2i(i32(at.x != band.corner.x), 0)).rgb;
    return mat2x3f(before + 2 * row[0] + row[1], row[1] + 2 * row[2] + row[3]) * 0.25;
}

fn chroma(color: vec3f) -> vec2f {
    return 128 + 112 * (color.br - dot(color, LUMA)) / (1 - LUMA.br);
}

@compute @workgroup_size(16, 8)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    let y = id.y * select(1u, 2u, NV12);
    if id.x >= band.groups || y >= band.rows {
        return;
    }
    let at = band.corner + vec2i(vec2u(4 * id.x, y));
    let group = y * band.groups + id.x;
    let to = group * PIXEL_BYTES;
    if NV12 {
        let colors = (luma_row(at, group) + luma_row(at + vec2i(0, 1), group + band.groups)) * 0.5;
        words[(band.rows + id.y) * band.groups + id.x] = bytes(vec4f(chroma(colors[0]), chroma(colors[1])));
    } else if PIXEL_BYTES <= 4 {
        let a = bytes(255 * shown(at));
        let b = bytes(255 * shown(at + vec2i(1, 0)));
        let c = bytes(255 * shown(at + vec2i(2, 0)));
        let d = bytes(255 * shown(at + vec2i(3, 0)));
        if PIXEL_BYTES == 4 {
            words[to] = a;
            words[to + 1] = b;
            words[to + 2] = c;
            words[to + 3] = d;
        } else {
            words[to] = (a & 0xffffff) | (b << 24);
            words[to + 1] = ((b >> 8) & 0xffff) | (c << 16);
            words[to + 2] = ((c >> 16) & 0xff) | (d << 8);
        }
    } else {
        for (var half = 0u; half < 2; half++) {
            let a = wide(at + vec2i(2 * i32(half), 0));
            let b = wide(at + vec2i(2 * i32(half) + 1, 0));
            let to = to + half * PIXEL_BYTES / 2;
            words[to] = a.x;
            if PIXEL_BYTES == 8 {
                words[to + 1] = a.y;
                words[to + 2] = b.x;
                words[to + 3] = b.y;
            } else {
                words[to + 1] = (a.y & 0xffff) | (b.x << 16);
                words[to + 2] = (b.x >> 16) | (b.y << 16);
            }
        }
    }
}
