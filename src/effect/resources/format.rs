//! Describes the formats of the textures that passes write.

use naga::common::wgsl::ToWgsl;
use naga::{ScalarKind, StorageFormat};

/// Every device can draw into these formats. Each is listed with the bytes of one texel.
const FORMATS: &[(StorageFormat, u64)] = {
    use StorageFormat::*;
    &[
        (Rgba16Float, 8),
        (Rg16Float, 4),
        (R16Float, 2),
        (Rgba32Float, 16),
        (Rg32Float, 8),
        (R32Float, 4),
        (Rgba8Unorm, 4),
        (Rg8Unorm, 2),
        (R8Unorm, 1),
        (Rgb10a2Unorm, 4),
        (Rgba32Uint, 16),
        (Rg32Uint, 8),
        (R32Uint, 4),
        (Rgba16Uint, 8),
        (Rgba8Uint, 4),
        (Rgba32Sint, 16),
        (Rg32Sint, 8),
        (R32Sint, 4),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelFormat(pub StorageFormat);

impl TexelFormat {
    pub const SCREEN: Self = Self(StorageFormat::Rgba16Float);

    pub fn drawable() -> impl Iterator<Item = Self> {
        FORMATS.iter().map(|&(format, _)| Self(format))
    }

    pub fn name(self) -> &'static str {
        self.0.to_wgsl()
    }

    pub fn kind(self) -> ScalarKind {
        naga::Scalar::from(self.0).kind
    }

    pub fn channels(self) -> usize {
        // A name starts with a letter for each channel. One with three letters, such as `rgb10a2unorm`, has alpha too.
        let letters = self.name().find(|c: char| c.is_ascii_digit());
        letters.filter(|&letters| letters <= 2).unwrap_or(4)
    }

    /// A storage texture may have a format that is not drawable, which only compute passes write.
    pub fn is_drawable(self) -> bool {
        FORMATS.iter().any(|(format, _)| *format == self.0)
    }

    pub fn bytes(self) -> u64 {
        FORMATS.iter().find(|(format, _)| *format == self.0).map_or(16, |(_, bytes)| *bytes)
    }
}
