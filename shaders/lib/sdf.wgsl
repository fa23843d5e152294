// Signed distances: negative inside a shape, positive outside. Each shape is centred on the origin.

fn sd_circle(p: vec2f, radius: f32) -> f32 {
    return length(p) - radius;
}

fn sd_rectangle(p: vec2f, half_size: vec2f) -> f32 {
    let past = abs(p) - half_size;
    return length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0);
}

fn sd_segment(p: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return distance(p, start + along * saturate(dot(p - start, along) / max(dot(along, along), 1e-12)));
}

fn sd_sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

fn sd_box(p: vec3f, half_size: vec3f) -> f32 {
    let past = abs(p) - half_size;
    return length(max(past, vec3f(0.0))) + min(max(past.x, max(past.y, past.z)), 0.0);
}

// A ring around the y axis.
fn sd_torus(p: vec3f, radius: f32, thickness: f32) -> f32 {
    return sd_circle(vec2f(length(p.xz) - radius, p.y), thickness);
}

// Upright, along the y axis.
fn sd_cylinder(p: vec3f, radius: f32, half_height: f32) -> f32 {
    return sd_rectangle(vec2f(length(p.xz), p.y), vec2f(radius, half_height));
}

// The union of two shapes, melted together where they are closer than `reach`.
fn smooth_union(a: f32, b: f32, reach: f32) -> f32 {
    let overlap = max(reach - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * reach, 1e-6);
}

// Turns a point anticlockwise, when y is up.
fn rotate2(p: vec2f, angle: f32) -> vec2f {
    return p * cos(angle) + vec2f(-p.y, p.x) * sin(angle);
}
