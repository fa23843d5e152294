//! Normal mapping under many lights: one base pass, and one more pass for each other light.
//! @linear @samples(4)
//! @camera(position = (3.6, 3.1, 5.6), target = (0, 0.75, 0), fov = 36)
//! @sky(top = #52648c, horizon = #1c2032, ground = #2a221e)
//! @light(sun, directional, direction = (-0.5, -0.7, -0.5), color = #c4d6ff, intensity = 0.45, shadows)
//! @light(lamp, point, position = (-1.6, 2.3, 1.9), color = #ffb060, intensity = 8, range = 9, shadows)
//! @light(spot, spot, position = (2.6, 4.2, -2.2), direction = (-0.5, -0.75, 0.45), color = #8fe0ff, intensity = 32, cone = 44, shadows)
//! @light(red, point, position = (2.4, 0.5, 1.5), color = #ff4040, intensity = 1.6, range = 3)
//! @light(green, point, position = (-2.6, 0.5, -1.4), color = #40ff90, intensity = 1.6, range = 3)
//! @light(blue, point, position = (0.2, 0.5, -3), color = #5070ff, intensity = 2.5, range = 3)
//! @light(pink, point, position = (0.2, 0.4, 2.6), color = #ff60e0, intensity = 1, range = 2.5)

#include <lighting>
#include <mesh>
#include <noise>
#include <sdf>

struct Params {
    // @section("Material")
    tint: vec3f,
    bumpiness: f32, // @range(0, 3) @default(1)
    specular: f32,  // The highlight's strength. @range(0, 2) @default(0.5)
    shininess: f32, // The highlight's sharpness. @range(2, 256) @log @default(48)
    albedo_tiling: vec2f,
    albedo_offset: vec2f,
    normal_tiling: vec2f,
    normal_offset: vec2f,
    vertex_lights: u32, // Lights the last four lights per vertex, which saves their passes. @toggle
}
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var albedo_map: texture_2d<f32>; // @buffer(size = 512, mips)
@group(0) @binding(2) var normal_map: texture_2d<f32>; // @buffer(size = 512, format = rgba8unorm, mips, data)
@group(0) @binding(3) var tiled: sampler;              // @wrap(repeat)

const MINOR_LIGHTS = 4u;

// A tile of 4 x 8 bricks: the height at `uv`, and which brick it is.
fn bricks(uv: vec2f) -> vec3f {
    let p = vec2f(uv.x * 4.0 + 0.5 * floor(uv.y * 8.0), uv.y * 8.0);
    let brick = vec2f(floor(p.x) % 4.0, floor(p.y));
    let inside = -sd_rectangle((fract(p) - 0.5) * vec2f(2.0, 1.0), vec2f(0.85, 0.35));
    let grain = fbm2(fract(p) * vec2f(8.0, 4.0) + 9.0 * brick, 3);
    return vec3f(smoothstep(-0.12, 0.02, inside) * (1.0 + 0.22 * grain), brick);
}

struct Maps {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
}

// @target(albedo_map, normal_map) @once
@fragment
fn draw_maps(@location(0) uv: vec2f) -> Maps {
    let here = bricks(uv);
    let slope = vec2f(bricks(uv + vec2f(0.002, 0.0)).x, bricks(uv - vec2f(0.0, 0.002)).x) - here.x;
    let stone = mix(vec3f(0.62, 0.5, 0.42), vec3f(0.42, 0.4, 0.42), hash2(here.yz).x) * (0.75 + 0.25 * hash2(here.yz).y);
    return Maps(vec4f(stone * mix(0.25, 1.0, here.x), 1.0), vec4f(0.5 + 0.5 * normalize(vec3f(-3.5 * slope, 1.0)), 1.0));
}

// The vertex colour carries the light of the minor lights.
@vertex
fn place(vertex: MeshVertex) -> Surface {
    var surface = to_world(vertex);
    // Bricks keep about one size on the floor and on the mesh.
    surface.uv *= select(vec2f(3.0, 2.0), vec2f(8.0), length(transform.model[0].xyz) > 4.0);
    surface.color = vec4f(0.0);
    for (var index = max(light_count, MINOR_LIGHTS + 1u) - MINOR_LIGHTS; index < light_count && params.vertex_lights != 0u; index++) {
        let facing = saturate(dot(surface.normal, to_light(lights[index], surface.position)));
        surface.color += vec4f(lights[index].color * attenuation(lights[index], surface.position) * facing, 0.0);
    }
    return surface;
}

// What `light` adds, and with `is_base`, the ambient and the per-vertex light.
fn shade(surface: Surface, is_base: bool) -> vec4f {
    let albedo = textureSample(albedo_map, tiled, surface.uv * params.albedo_tiling + params.albedo_offset).rgb * params.tint;
    let texel = textureSample(normal_map, tiled, surface.uv * params.normal_tiling + params.normal_offset).rgb;
    let normal = map_normal(texel, surface.normal, surface.tangent, params.bumpiness);

    let towards = to_light(light, surface.position);
    let lambert = saturate(dot(normal, towards));
    let highlight = params.specular * pow(saturate(dot(normal, normalize(towards + to_camera(surface.position)))), params.shininess);
    let direct = (albedo + highlight) * lambert * incoming(light, surface.position, normalize(surface.normal));
    let color = direct + f32(is_base) * albedo * (ambient(normal) + surface.color.rgb);
    let fade = smoothstep(10.0, 4.0, length(surface.position.xz));
    return vec4f(mix(f32(is_base) * sky_color(vec3f(1.0, 0.0, 0.0)), color, fade), 1.0);
}

@fragment
fn background() -> @location(0) vec4f {
    return vec4f(sky_color(vec3f(1.0, 0.0, 0.0)), 1.0);
}

// @draw(sphere, position = (0, 1, 0)) @draw(plane(48), scale = 10)
@fragment
fn base(surface: Surface) -> @location(0) vec4f {
    return shade(surface, true);
}

// @draw(sphere, position = (0, 1, 0)) @draw(plane(48), scale = 10)
// @per_light @enabled(!vertex_lights) @blend(add)
@fragment
fn every_other_light(surface: Surface) -> @location(0) vec4f {
    return shade(surface, false);
}

// @draw(sphere, position = (0, 1, 0)) @draw(plane(48), scale = 10)
// @per_light(skip = MINOR_LIGHTS) @enabled(vertex_lights) @blend(add)
@fragment
fn major_lights(surface: Surface) -> @location(0) vec4f {
    return shade(surface, false);
}
