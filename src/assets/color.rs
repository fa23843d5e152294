//! This module converts colours with other primaries or another transfer curve, HDR among them, to those of an sRGB
//! screen. Video and PNG both name these by the code points of ITU-T H.273.

use std::sync::LazyLock;

use glam::{DMat3, Mat3A, Vec3A};
use moxcms::{
    Chromaticity, CicpColorPrimaries, CicpProfile, ColorPrimaries, ColorProfile, Matrix3d, MatrixCoefficients,
    TransferCharacteristics,
};

use crate::effect::{decode_srgb, encode_srgb};

/// White paper has this brightness in HDR, in cd/m² (ITU-R BT.2408).
const HDR_WHITE: f64 = 203.0;
/// HDR light of this many cd/m² becomes sRGB's white. It is the usual peak of a screen that HDR is mastered on.
const HDR_PEAK: f64 = 1000.0;
/// Video is mastered on screens of this gamma (ITU-R BT.1886).
const VIDEO_GAMMA: f64 = 2.4;

/// Says how a stored value stands for light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    Srgb,
    /// This is any curve of ordinary video. Such values are shown as they are, as players and browsers do.
    Video,
    /// Light is the value to this power.
    Power(f64),
    Pq,
    Hlg,
}

impl Curve {
    pub fn from_code(code: u8) -> Self {
        match code {
            8 => Self::Power(1.0),
            13 => Self::Srgb,
            16 => Self::Pq,
            18 => Self::Hlg,
            _ => Self::Video,
        }
    }

    pub fn is_hdr(self) -> bool {
        matches!(self, Self::Pq | Self::Hlg)
    }

    /// The result is 1 at white, or for HDR at its peak. The HDR curves are those of ITU-R BT.2100.
    fn light(self, value: f64) -> f64 {
        match self {
            Self::Srgb => decode_srgb(value),
            Self::Video => value.powf(VIDEO_GAMMA),
            Self::Power(exponent) => value.powf(exponent),
            Self::Pq => {
                let root = value.powf(1.0 / 78.843_75);
                let ratio = (root - 0.835_937_5).max(0.0) / (18.851_562_5 - 18.687_5 * root);
                10_000.0 * ratio.powf(1.0 / 0.159_301_757_812_5) / HDR_PEAK
            }
            Self::Hlg => {
                let scene = if value <= 0.5 {
                    value * value / 3.0
                } else {
                    (((value - 0.559_910_73) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
                };
                // This is the gamma for a peak of 1,000 cd/m², applied to each channel as ffmpeg's zscale does.
                scene.powf(1.2)
            }
        }
    }
}

/// Maps HDR light, with 1 at its peak, to what an sRGB screen can show. Shadows and midtones keep their brightness
/// beside white paper, and highlights are compressed along a logarithm.
fn tone_map(light: f64) -> f64 {
    const KNEE: f64 = 0.6;
    // With this, the curve reaches 1 at the peak.
    const SHOULDER: f64 = 0.1074;
    let light = light * HDR_PEAK / HDR_WHITE;
    if light <= KNEE { light } else { KNEE + SHOULDER * ((light - KNEE) / SHOULDER).ln_1p() }
}

/// Holds the matrix that takes linear light from a file's primaries to sRGB's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primaries(pub Mat3A);

impl Primaries {
    pub const SRGB: Self = Self(Mat3A::IDENTITY);

    pub fn from_code(code: u8) -> Self {
        let Ok(color_primaries) = CicpColorPrimaries::try_from(code) else { return Self::SRGB };
        let profile = ColorProfile::new_from_cicp(CicpProfile {
            color_primaries,
            transfer_characteristics: TransferCharacteristics::Srgb,
            matrix_coefficients: MatrixCoefficients::Identity,
            full_range: true,
        });
        Self::from_colorants(profile.colorant_matrix())
    }

    /// Takes the CIE x and y of red, green, blue and white.
    pub fn from_chromaticities(points: [(f32, f32); 4]) -> Self {
        let [red, green, blue, (white_x, white_y)] = points;
        // `colorants_matrix` would divide by each y, which is 0 for two of the primaries of XYZ itself.
        let columns = [red, green, blue].map(|(x, y)| [x, y, 1.0 - x - y].map(f64::from));
        let rows = Matrix3d { v: columns }.transpose();
        let white = Chromaticity::new(white_x, white_y).to_xyyb();
        Self::from_colorants(moxcms::adapt_to_d50_d(ColorProfile::rgb_to_xyz_d(rows, white.to_xyzd()), white))
    }

    /// Primaries that are meaningless, or that differ from sRGB's only by rounding, count as sRGB's.
    fn from_colorants(colorants: Matrix3d) -> Self {
        let srgb = ColorProfile::colorants_matrix(Chromaticity::D65.to_xyyb(), ColorPrimaries::BT_709);
        let matrix = DMat3::from_cols_array_2d(&srgb.inverse().mat_mul(colorants).v).transpose();
        let is_usable = matrix.is_finite() && matrix.determinant() != 0.0;
        if is_usable && !matrix.abs_diff_eq(DMat3::IDENTITY, 0.005) {
            Self(matrix.as_mat3().into())
        } else {
            Self::SRGB
        }
    }
}

/// Tabulates `function` for each 16-bit number, read as 0 to 1.
pub fn table(function: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..=u16::MAX).map(|short| function(f64::from(short) / 65_535.0) as f32).collect()
}

/// Encodes light from 0 to 1 through a table. It is indexed by the square root, which keeps dark values apart.
pub struct LightEncoder(Vec<u16>);

impl LightEncoder {
    fn new(encode: impl Fn(f64) -> f64) -> Self {
        Self(table(|root| encode(root * root)).iter().map(|value| (value * 65_535.0).round() as u16).collect())
    }

    pub fn srgb() -> &'static Self {
        static SRGB: LazyLock<LightEncoder> = LazyLock::new(|| LightEncoder::new(encode_srgb));
        &SRGB
    }

    fn video() -> &'static Self {
        static VIDEO: LazyLock<LightEncoder> =
            LazyLock::new(|| LightEncoder::new(|light| light.powf(1.0 / VIDEO_GAMMA)));
        &VIDEO
    }

    fn hdr() -> &'static Self {
        static HDR: LazyLock<LightEncoder> = LazyLock::new(|| LightEncoder::new(|light| encode_srgb(tone_map(light))));
        &HDR
    }

    pub fn encode(&self, light: Vec3A) -> [u16; 3] {
        let roots = light.clamp(Vec3A::ZERO, Vec3A::ONE).sqrt() * 65_535.0;
        roots.to_array().map(|root| self.0[usize::from(round_to_short(root))])
    }
}

/// Rounds a number from 0 to 65,535. Ties go to the even one, since rounding them all up would brighten each mip
/// level. `round_ties_even` is a slow library call on x86, while a float of 2²³ has a whole number in its low bits.
pub fn round_to_short(number: f32) -> u16 {
    (number + 8_388_608.0).to_bits() as u16
}

pub fn to_byte(short: u16) -> u8 {
    ((u32::from(short) + 128) / 257) as u8
}

pub struct Conversion {
    primaries: Primaries,
    to_light: Vec<f32>,
    encoder: &'static LightEncoder,
}

impl Conversion {
    /// Returns `None` if such values are right as they are. In a narrow range, black is 16 of 255 and white is 235.
    pub fn new(curve: Curve, primaries: Primaries, is_narrow: bool) -> Option<Self> {
        if matches!(curve, Curve::Srgb | Curve::Video) && primaries == Primaries::SRGB && !is_narrow {
            return None;
        }
        let widen = |value: f64| if is_narrow { ((value * 255.0 - 16.0) / 219.0).clamp(0.0, 1.0) } else { value };
        let encoder = match curve {
            Curve::Video => LightEncoder::video(),
            Curve::Pq | Curve::Hlg => LightEncoder::hdr(),
            Curve::Srgb | Curve::Power(_) => LightEncoder::srgb(),
        };
        Some(Self { primaries, to_light: table(|value| curve.light(widen(value))), encoder })
    }

    /// Colours that sRGB cannot show are clipped. Alpha stays as it is.
    pub fn apply(&self, [red, green, blue, alpha]: [u16; 4]) -> [u16; 4] {
        let light_of = |channel: u16| self.to_light[usize::from(channel)];
        let light = self.primaries.0 * Vec3A::new(light_of(red), light_of(green), light_of(blue));
        let [red, green, blue] = self.encoder.encode(light);
        [red, green, blue, alpha]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_round_to_the_even_number() {
        assert_eq!([0.5, 1.5, 2.5, 2.51, 65_535.0].map(round_to_short), [0, 2, 2, 3, 65_535]);
    }

    #[test]
    fn hdr_keeps_its_midtones_and_peaks_at_white() {
        assert!((tone_map(0.5 * HDR_WHITE / HDR_PEAK) - 0.5).abs() < 1e-9);
        assert!((tone_map(1.0) - 1.0).abs() < 0.001);
    }
}
