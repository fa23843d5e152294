//! Converts colours between sRGB numbers, linear light and hex.

use super::shape::Shape;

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

/// A colour as `#rrggbb` or `#rrggbbaa`, and how many times brighter than that it is.
pub struct Hex {
    pub digits: String,
    pub intensity: f64,
}

impl Hex {
    /// Returns `None` unless some spelling reads back as exactly this colour.
    pub fn of(color: &[f64]) -> Option<Self> {
        let at = |intensity: f64| {
            let digits = |(&component, scale): (&f64, f64)| {
                let byte = (component / scale * 255.0).round() as u8;
                (Shape::floats(1).nearest(f64::from(byte) / 255.0 * scale) == component).then(|| format!("{byte:02x}"))
            };
            let digits = color.iter().zip([intensity, intensity, intensity, 1.0]).map(digits).collect::<Option<_>>()?;
            Some(Self { digits, intensity })
        };
        at(1.0).or_else(|| {
            // The brightest channel may have been any byte. The intensity with the fewest decimals is the likeliest.
            let brightest = Some(intensity(color)).filter(|&brightest| brightest > 1.0)?;
            let mut intensities = [1.0, 1e1, 1e2, 1e3, 1e4].into_iter().flat_map(|steps| {
                (1..=255).rev().map(move |byte| (brightest * 255.0 / f64::from(byte) * steps).round() / steps)
            });
            intensities.find_map(at)
        })
    }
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
