// A flat backdrop: ridges at sunset.

#include <noise>

struct Params {
    resolution: vec2f,
    drift: f32,  // How fast the ridges pass. @range(0, 0.3) @default(0.03)
    travel: f32, // @integrate(drift)
}
@group(0) @binding(0) var<uniform> params: Params;

@fragment
fn hills(@location(0) uv: vec2f) -> @location(0) vec4f {
    let p = vec2f((uv.x - 0.5) * params.resolution.x / params.resolution.y, 1.0 - uv.y);
    let pixel = 1.0 / params.resolution.y;
    let to_sun = distance(p, vec2f(0.0, 0.6));
    var color = mix(vec3f(1.0, 0.62, 0.36), vec3f(0.27, 0.2, 0.5), smoothstep(0.4, 1.05, p.y));
    color += vec3f(0.5, 0.25, 0.1) * exp(-4.0 * to_sun);
    color = mix(color, vec3f(1.0, 0.95, 0.78), saturate((0.17 - to_sun) / pixel));
    for (var ridge = 0.0; ridge < 5.0; ridge += 1.0) {
        let near = ridge / 4.0;
        let x = p.x * (2.6 - near) + params.travel * (1.0 + ridge);
        let top = 0.52 - 0.37 * near + 0.13 * fbm2(vec2f(x, 3.7 * ridge + 0.4), 4);
        let rock = mix(vec3f(0.86, 0.42, 0.42), vec3f(0.1, 0.07, 0.22), sqrt(near));
        color = mix(color, rock + vec3f(0.7, 0.35, 0.35) * (top - p.y) * (1.0 - near), saturate((top - p.y) / pixel));
    }
    return vec4f(color, 1.0);
}
