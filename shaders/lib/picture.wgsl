// Shows the image or the video of an `@over`.

struct Params {
    resolution: vec2f,
    fit: u32, // @choice(cover, contain, stretch)
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

// @blend(alpha)
@fragment
fn show_picture(@location(0) uv: vec2f) -> @location(0) vec4f {
    let stretch = params.resolution / vec2f(textureDimensions(picture));
    let scale = select(max(stretch.x, stretch.y), min(stretch.x, stretch.y), params.fit == 1u);
    let at = select((uv - 0.5) * stretch / scale + 0.5, uv, params.fit == 2u);
    let color = textureSample(picture, bilinear, at);
    return select(vec4f(), color, all(at == saturate(at)));
}
