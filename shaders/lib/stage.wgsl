// A plain backdrop for looking at a material: a chequered floor below the origin, with a few shapes behind it.
//! @samples(4)
//! @camera(position = (0, 0.55, 2.1), fov = 40)
//! @light(sun, directional, direction = (0.5, -0.7, -0.6), color = #fff6e8, intensity = 0.75, shadows)
//! @sky(top = #3a4150, horizon = #596070, ground = #35322f)

#include <lighting>
#include <mesh>

fn lit(surface: Surface, albedo: vec3f) -> vec4f {
    let normal = normalize(surface.normal);
    let direct = saturate(dot(normal, to_light(light, surface.position))) * incoming(light, surface.position, normal);
    let haze = smoothstep(2.0, 12.0, length(surface.position.xz));
    return vec4f(mix(albedo * (direct + ambient(normal)), sky_color(vec3f(1.0, 0.0, 0.0)), haze), 1.0);
}

// @draw(sphere, position = (-1.3, -0.4, -2.2), scale = 0.35, shadows = false)
// @draw(cube, position = (1.3, -0.45, -2.2), rotation = 30, scale = 0.3, shadows = false)
@fragment
fn shapes(surface: Surface) -> @location(0) vec4f {
    return lit(surface, select(vec3f(0.62, 0.42, 0.3), vec3f(0.3, 0.48, 0.6), surface.position.x > 0.0));
}

// @draw(plane, position = (0, -0.75, 0), scale = 12, shadows = false)
@fragment
fn floor_tiles(surface: Surface) -> @location(0) vec4f {
    let waves = sin(6.2832 * surface.position.xz);
    let edges = clamp(waves / (fwidth(6.2832 * surface.position.xz) + 1e-4), vec2f(-1.0), vec2f(1.0));
    return lit(surface, vec3f(0.42 + 0.06 * edges.x * edges.y));
}

// Last, and only where nothing else is.
// @draw(cube, scale = 500, shadows = false) @cull(front) @depth(write = false)
@fragment
fn sky(surface: Surface) -> @location(0) vec4f {
    let ray = -to_camera(surface.position);
    return vec4f(sky_color(vec3f(ray.x, max(ray.y, 0.0), ray.z)), 1.0);
}
