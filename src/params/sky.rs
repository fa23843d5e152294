//! Ambient light as nine spherical-harmonic coefficients.

use std::sync::LazyLock;

use glam::Vec3;

/// Already convolved for a matte surface and scaled, so that its light is the sum of each times its `terms` entry.
pub type Harmonics = [Vec3; 9];

fn terms(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y]
}

/// The squared basis constant times 4π, times the cosine lobe's weight for its band.
const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 0.3125, 3.75, 0.9375];

/// From the light that comes from each direction, with the share of the sphere that the direction stands for.
pub fn project(samples: impl Iterator<Item = (Vec3, Vec3, f32)>) -> Harmonics {
    let (mut sums, mut total) = ([glam::DVec3::ZERO; 9], 0.0);
    for (direction, light, weight) in samples {
        total += f64::from(weight);
        sums.iter_mut().zip(terms(direction)).for_each(|(sum, term)| *sum += (light * term * weight).as_dvec3());
    }
    std::array::from_fn(|index| (sums[index] / total).as_vec3() * SCALES[index])
}

pub fn evaluate(harmonics: &Harmonics, normal: Vec3) -> Vec3 {
    harmonics.iter().zip(terms(normal)).map(|(coefficient, term)| coefficient * term).sum()
}

/// Of a sky that fades from its horizon to its top and its ground, as the library's `sky_color` does.
pub fn of_gradient(colors: [Vec3; 3]) -> Harmonics {
    // Each of the three colours takes one channel, and the result is linear in them.
    static SHARES: LazyLock<Harmonics> = LazyLock::new(|| {
        project((0..4096_u16).map(|index| {
            let (y, turn) = (1.0 - (f32::from(index) + 0.5) / 2048.0, f32::from(index) * 2.399_963);
            let (ring, top, ground) = ((1.0 - y * y).sqrt(), y.max(0.0).sqrt(), (-4.0 * y).clamp(0.0, 1.0));
            (Vec3::new(ring * turn.cos(), y, ring * turn.sin()), Vec3::new(top, 1.0 - top - ground, ground), 1.0)
        }))
    });
    SHARES.map(|share| colors[0] * share.x + colors[1] * share.y + colors[2] * share.z)
}
