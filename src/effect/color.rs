//! Converts colours between sRGB numbers and linear light.

/// Returns how many times brighter an HDR colour is than the picker's colour.
pub fn intensity(color: &[f64]) -> f64 {
    color[..3].iter().copied().fold(1.0, f64::max)
}

pub fn decode_srgb(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

pub fn encode_srgb(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// Decodes the picker's colour, and keeps the intensity and the alpha as they are.
pub fn to_linear(color: &[f64]) -> Vec<f64> {
    let intensity = intensity(color);
    let mut linear = color.to_vec();
    for channel in &mut linear[..3] {
        *channel = decode_srgb(*channel / intensity) * intensity;
    }
    linear
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intensity_and_an_alpha_are_not_decoded() {
        let linear = to_linear(&[4.0, 2.0, 0.0, 0.5]);
        for (found, expected) in linear.into_iter().zip([4.0, 4.0 * 0.21404, 0.0, 0.5]) {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }
}
