// This shader draws one texture into another. The host declares `Source`, `Texel` and the constants before this text.
// `Corner` and the vertex stage come from cover.wgsl.

@group(0) @binding(0) var source: Source;

fn fetch(at: vec2f) -> Texel {
    return textureLoad(source, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

// Where alpha counts, texels are blended multiplied by it, so that a clear one lends no colour.
fn weighted(at: vec2f) -> vec4f {
    let color = vec4f(fetch(at));
    return vec4f(color.rgb * select(1.0, saturate(color.a), HAS_BACKGROUND && !UNPREMULTIPLY), color.a);
}

// This filters by hand, since not every format can be filtered.
fn filtered(uv: vec2f) -> vec4f {
    let at = uv * vec2f(textureDimensions(source)) - 0.5;
    let corner = floor(at);
    let top = mix(weighted(corner), weighted(corner + vec2f(1, 0)), fract(at.x));
    let bottom = mix(weighted(corner + vec2f(0, 1)), weighted(corner + 1), fract(at.x));
    return mix(top, bottom, fract(at.y));
}

// Returns the mean of the area that a pixel covers, or of its middle if that is over 16 texels wide.
fn averaged(uv: vec2f) -> vec4f {
    let center = uv * vec2f(textureDimensions(source));
    let span = clamp(fwidth(center), vec2f(1), vec2f(16));
    let low = center - span / 2;
    let high = center + span / 2;
    var sum = vec4f(0);
    for (var y = floor(low.y); y < high.y; y += 1) {
        for (var x = floor(low.x); x < high.x; x += 1) {
            let overlap = min(vec2(x, y) + 1, high) - max(vec2(x, y), low);
            sum += overlap.x * overlap.y * weighted(vec2(x, y));
        }
    }
    return sum / (span.x * span.y);
}

fn background(pixel: vec2f) -> vec3f {
    let square = vec2u(pixel) / 12;
    return vec3f(select(0.0, 0.24 + 0.08 * f32((square.x + square.y) % 2), CHEQUER));
}

fn decode(rgb: vec3f) -> vec3f {
    return select(pow((rgb + 0.055) / 1.055, vec3f(2.4)), rgb / 12.92, rgb < vec3f(0.04045));
}

// Returns the shares of three texels in a row. An odd side is halved with rounding down, so a new texel covers more than two.
fn footprint(index: f32, side: u32) -> vec3f {
    let half = f32(side / 2);
    return select(vec3f(0.5, 0.5, 0), vec3f(half - index, half, index + 1) / f32(side), side % 2 == 1);
}

// Returns the mean of exactly the area that a texel of the next mip level covers.
fn halved(texel: vec2f) -> vec4f {
    let size = textureDimensions(source);
    let across = footprint(texel.x, size.x);
    let down = footprint(texel.y, size.y);
    var sum = vec4f(0);
    for (var y = 0; y < 2 + i32(size.y % 2); y++) {
        for (var x = 0; x < 2 + i32(size.x % 2); x++) {
            var color = vec4f(fetch(2 * texel + vec2f(vec2(x, y))));
            if DECODE {
                color = vec4f(decode(color.rgb), color.a);
            }
            sum += across[x] * down[y] * color;
        }
    }
    // The mean of four bytes is often a tie, which each driver would round in its own way. An image's go to the even byte.
    return select(sum, round(round(sum * 1020) / 4) / 255, BYTES && !DECODE);
}

// Light that was added to nothing has to cover something, or straight alpha would lose it.
fn straight(color: vec4f) -> vec4f {
    let alpha = saturate(select(color.a, max(color.r, max(color.g, color.b)), color.a <= 0));
    return vec4f(color.rgb / select(alpha, 1.0, alpha == 0), alpha);
}

@fragment
fn blit(corner: Corner) -> @location(0) Texel {
    if INTEGERS {
        return fetch(corner.uv * vec2f(textureDimensions(source)));
    }
    var color = vec4f(textureLoad(source, vec2i(corner.pixel.xy), 0));
    if NEAREST {
        color = weighted(corner.uv * vec2f(textureDimensions(source)));
    } else if AVERAGED {
        color = averaged(corner.uv);
    } else if SCALED {
        color = filtered(vec2f(corner.uv.x, select(corner.uv.y, 1 - corner.uv.y, FLIPPED)));
    } else if HALVED {
        color = halved(floor(corner.pixel.xy));
    }
    if HAS_BACKGROUND && UNPREMULTIPLY {
        // Added light covers as much as it is bright, as it does in an export.
        color.a = max(color.a, max(color.r, max(color.g, color.b)));
    }
    if UNPREMULTIPLY || HAS_BACKGROUND {
        color = straight(color);
    }
    var rgb = select(color.rgb, saturate(color.rgb), SHOWN);
    if ENCODE {
        rgb = select(1.055 * pow(rgb, vec3f(1 / 2.4)) - 0.055, rgb * 12.92, rgb < vec3f(0.0031308));
    } else if DECODE {
        rgb = decode(rgb);
    }
    if HAS_BACKGROUND {
        rgb = mix(background(corner.pixel.xy), rgb, color.a);
    } else if PREMULTIPLY {
        rgb *= saturate(color.a);
    }
    // Drivers may round a tie either way; this makes 0.5 give 128 on all of them.
    return Texel(select(vec4f(rgb, select(color.a, 1, OPAQUE)), vec4f(rgb + 0.01 / 255, 1), SHOWN));
}
