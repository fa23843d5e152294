//! Describes ambient light as nine spherical-harmonic coefficients.

use std::sync::LazyLock;

use glam::Vec3;

/// These are convolved for a matte surface and scaled, so that its light is the sum of each times its `terms` entry.
pub type Harmonics = [Vec3; 9];

fn terms(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y]
}

/// Each is the squared basis constant times 4π, times the cosine lobe's weight for its band.
const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 0.3125, 3.75, 0.9375];

/// Each sample is a direction, the light that comes from there, and the share of the sphere that it stands for.
pub fn project(samples: impl Iterator<Item = (Vec3, Vec3, f32)>) -> Harmonics {
    let mut sums = [glam::DVec3::ZERO; 9];
    let mut total = 0.0;
    for (direction, light, weight) in samples {
        total += f64::from(weight);
        for (sum, term) in sums.iter_mut().zip(terms(direction)) {
            *sum += (light * term * weight).as_dvec3();
        }
    }
    std::array::from_fn(|index| (sums[index] / total).as_vec3() * SCALES[index])
}

pub fn evaluate(harmonics: &Harmonics, normal: Vec3) -> Vec3 {
    harmonics.iter().zip(terms(normal)).map(|(coefficient, term)| coefficient * term).sum()
}

/// Returns the harmonics of a sky that fades from its horizon to its top and its ground, as the library's
/// `sky_color` does.
pub fn of_gradient(colors: [Vec3; 3]) -> Harmonics {
    // Each of the three colours takes one channel, and the result is linear in them.
    static SHARES: LazyLock<Harmonics> = LazyLock::new(|| {
        project((0..4096_u16).map(|index| {
            // Steps of the golden angle spread the directions evenly over the sphere.
            let turn = f32::from(index) * 2.399_963;
            let y = 1.0 - (f32::from(index) + 0.5) / 2048.0;
            let ring = (1.0 - y * y).sqrt();
            let top = y.max(0.0).sqrt();
            let ground = (-4.0 * y).clamp(0.0, 1.0);
            (Vec3::new(ring * turn.cos(), y, ring * turn.sin()), Vec3::new(top, 1.0 - top - ground, ground), 1.0)
        }))
    });
    SHARES.map(|share| colors[0] * share.x + colors[1] * share.y + colors[2] * share.z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sky_of_one_colour_lights_every_side_alike() {
        let color = Vec3::new(0.2, 0.5, 1.0);
        let harmonics = of_gradient([color; 3]);
        for normal in [Vec3::X, Vec3::NEG_Y, Vec3::ONE.normalize()] {
            assert!(evaluate(&harmonics, normal).abs_diff_eq(color, 1e-3));
        }
    }
}
