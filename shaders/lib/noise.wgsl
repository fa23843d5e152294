// Hashes and noise. They work on integers, so every GPU gives the same picture.

// Scrambles three integers into three others.
fn scramble(seed: vec3u) -> vec3u {
    var v = seed * 747796405u + vec3u(2891336453u, 1181783497u, 3266489917u);
    v += v.yzx * v.zxy;
    v ^= v >> vec3u(16u);
    v += v.yzx * v.zxy;
    return v ^ (v >> vec3u(15u));
}

// Three numbers from 0 to 1, the same for every point of a unit cell.
fn hash3(p: vec3f) -> vec3f {
    return vec3f(scramble(bitcast<vec3u>(vec3i(floor(p)))) >> vec3u(8u)) / 16777216.0;
}

fn hash2(p: vec2f) -> vec2f {
    return hash3(vec3f(p, 0.0)).xy;
}

fn hash1(p: f32) -> f32 {
    return hash3(vec3f(p, 0.0, 0.0)).x;
}

// Smooth gradient noise from about -1 to 1, with features one unit across.
fn noise2(p: vec2f) -> f32 {
    let f = fract(p);
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let corners = vec4f(
        dot(hash2(p) - 0.5, f),
        dot(hash2(floor(p) + vec2f(1.0, 0.0)) - 0.5, f - vec2f(1.0, 0.0)),
        dot(hash2(floor(p) + vec2f(0.0, 1.0)) - 0.5, f - vec2f(0.0, 1.0)),
        dot(hash2(floor(p) + vec2f(1.0, 1.0)) - 0.5, f - vec2f(1.0, 1.0)),
    );
    let rows = mix(corners.xz, corners.yw, ease.x);
    return 3.0 * mix(rows.x, rows.y, ease.y);
}

// Smooth value noise from -1 to 1.
fn noise3(p: vec3f) -> f32 {
    let ease = smoothstep(vec3f(0.0), vec3f(1.0), fract(p));
    var sum = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = vec3f(vec3u(corner, corner >> 1u, corner >> 2u) & vec3u(1u));
        let weights = mix(1.0 - ease, ease, offset);
        sum += hash3(floor(p) + offset).x * weights.x * weights.y * weights.z;
    }
    return sum * 2.0 - 1.0;
}

// Layers of noise, each twice as fine and half as strong as the last.
fn fbm2(p: vec2f, octaves: i32) -> f32 {
    var sum = 0.0;
    var strength = 0.5;
    var q = p;
    for (var octave = 0; octave < octaves; octave++) {
        sum += strength * noise2(q);
        q = mat2x2f(1.6, 1.2, -1.2, 1.6) * q + 7.3;
        strength *= 0.5;
    }
    return sum;
}
