//! Makes an image file of a gradient or a curve, for an engine that has no such textures of its own.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba32FImage};

use super::values::Values;
use crate::effect::{Parameter, Ramp, Widget};

/// This is a 16-bit PNG, or an EXR if any of its numbers lies outside 0 to 1.
pub struct RampImage {
    pub bytes: Vec<u8>,
    pub ending: &'static str,
    /// This is true for a gradient's PNG. A gradient's EXR holds linear light, and a curve is data.
    pub is_srgb: bool,
}

impl RampImage {
    /// Returns `None` unless the parameter is a gradient or a curve.
    pub fn of(parameter: &Parameter, values: &Values) -> Option<Self> {
        let Widget::Ramp(ramp) = parameter.widget else { return None };
        let components = values.of(parameter);
        let fits_png = components.iter().all(|number| (0.0..=1.0).contains(number));
        let mut texels: Vec<[f32; 4]> = ramp.texels(components, !fits_png).collect();
        if !fits_png {
            // An EXR's colours are multiplied by their alpha.
            for [red, green, blue, alpha] in &mut texels {
                [red, green, blue].into_iter().for_each(|channel| *channel *= *alpha);
            }
        }
        let floats = DynamicImage::from(Rgba32FImage::from_raw(Ramp::WIDTH, 1, texels.into_flattened())?);
        let (image, format) =
            if fits_png { (floats.into_rgba16().into(), ImageFormat::Png) } else { (floats, ImageFormat::OpenExr) };
        let mut bytes = Vec::new();
        DynamicImage::write_to(&image, Cursor::new(&mut bytes), format).ok()?;
        Some(Self { bytes, ending: format.extensions_str()[0], is_srgb: fits_png && ramp == Ramp::Gradient })
    }
}
