//! Makes an image file of a gradient or a curve, for an engine that has no such textures of its own.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba32FImage};

use super::values::Values;
use crate::effect::{Parameter, Ramp, Widget};

/// This is a 16-bit PNG, or an EXR if any of its numbers lies outside 0 to 1.
pub struct RampImage {
    pub bytes: Vec<u8>,
    pub ending: &'static str,
    /// This is true for a gradient's PNG. Any other file holds just what the shader gets, so an EXR's colours are not
    /// multiplied by alpha: an engine would not divide them again.
    pub is_srgb: bool,
}

impl RampImage {
    /// Returns `None` unless the parameter is a gradient or a curve. `linear` is that of its effect.
    pub fn of(parameter: &Parameter, values: &Values, linear: bool) -> Option<Self> {
        let Widget::Ramp(ramp) = parameter.widget else { return None };
        let components = values.of(parameter);
        let fits_png = components.iter().all(|number| (0.0..=1.0).contains(number));
        let texels: Vec<[f32; 4]> = ramp.texels(components, linear && !fits_png).collect();
        let floats = DynamicImage::from(Rgba32FImage::from_raw(Ramp::WIDTH, 1, texels.into_flattened())?);
        let (image, format) =
            if fits_png { (floats.into_rgba16().into(), ImageFormat::Png) } else { (floats, ImageFormat::OpenExr) };
        let mut bytes = Vec::new();
        DynamicImage::write_to(&image, Cursor::new(&mut bytes), format).ok()?;
        Some(Self { bytes, ending: format.extensions_str()[0], is_srgb: fits_png && ramp == Ramp::Gradient })
    }
}
