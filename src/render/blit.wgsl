// Draws one texture into another. The host declares `Source`, `Texel` and the constants before this text.

@group(0) @binding(0) var source: Source;

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index << 1, index) & vec2u(2));
    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}

fn fetch(at: vec2f) -> Texel {
    return textureLoad(source, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

// By hand, since not every format can be filtered.
fn filtered(uv: vec2f) -> vec4f {
    let at = uv * vec2f(textureDimensions(source)) - 0.5;
    let corner = floor(at);
    let top = mix(vec4f(fetch(corner)), vec4f(fetch(corner + vec2f(1, 0))), fract(at.x));
    let bottom = mix(vec4f(fetch(corner + vec2f(0, 1))), vec4f(fetch(corner + 1)), fract(at.x));
    return mix(top, bottom, fract(at.y));
}

@fragment
fn blit(corner: Corner) -> @location(0) Texel {
    if INTEGERS {
        return fetch(corner.uv * vec2f(textureDimensions(source)));
    }
    var color = vec4f(textureLoad(source, vec2i(corner.pixel.xy), 0));
    if SCALED {
        color = filtered(corner.uv);
    }
    var rgb = select(color.rgb, saturate(color.rgb), SHOWN);
    if DEPTH {
        rgb = vec3f(NEAR * FAR / (NEAR + (1 - rgb.r) * (FAR - NEAR)));
    } else if ENCODE {
        rgb = select(1.055 * pow(rgb, vec3f(1 / 2.4)) - 0.055, rgb * 12.92, rgb < vec3f(0.0031308));
    } else if DECODE {
        rgb = select(pow((rgb + 0.055) / 1.055, vec3f(2.4)), rgb / 12.92, rgb < vec3f(0.04045));
    }
    // Drivers may round a tie either way; this makes 0.5 give 128 on all of them.
    return Texel(select(vec4f(rgb, color.a), vec4f(rgb + 0.01 / 255, 1), SHOWN));
}
