// Quads leave their pixels here until they are drawn. Each word of the outputs has a layer, and one more layer is 0
// where a pixel is discarded. It is no texture, since lavapipe would compile the interpreter again for other sizes.

struct QuadOutputs {
    size: vec2u,
    words: array<u32>,
}

@group(2) @binding(0) var<storage, read_write> outputs: QuadOutputs;

fn output_index(pixel: vec2u, layer: u32) -> u32 {
    return (layer * outputs.size.y + pixel.y) * outputs.size.x + pixel.x;
}
