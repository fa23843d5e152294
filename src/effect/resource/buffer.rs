//! The textures that passes write: their formats, and what `@buffer` says of them.

use naga::common::wgsl::ToWgsl;
use naga::{ImageClass, ImageDimension, ScalarKind, StorageFormat};

use super::{Annotation, Operand, Scope, TextureType};
use crate::diagnostic::Diagnostic;

pub const KEYS: &[&str] = &["size", "scale", "format", "start", "mips", "data", "layers", "crop", "bottom_up"];
const MAX_LAYERS: f64 = 256.0;
/// The sizes that textures have which the screen gives no size to.
const ROW_LENGTH: f64 = 256.0;
const VOLUME_SIDE: u32 = 32;

/// The formats that every device can draw into, with their bytes a texel.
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
pub struct Format(pub StorageFormat);

impl Format {
    pub const SCREEN: Self = Self(StorageFormat::Rgba16Float);

    pub fn name(self) -> &'static str {
        self.0.to_wgsl()
    }

    pub fn kind(self) -> ScalarKind {
        naga::Scalar::from(self.0).kind
    }

    pub fn channels(self) -> usize {
        self.name().find(|c: char| c.is_ascii_digit()).map_or(4, |letters| if letters > 2 { 4 } else { letters })
    }

    /// A storage texture may have another format, which only compute passes write.
    pub fn is_drawable(self) -> bool {
        FORMATS.iter().any(|(format, _)| *format == self.0)
    }

    pub fn bytes(self) -> u64 {
        FORMATS.iter().find(|(format, _)| *format == self.0).map_or(16, |(_, bytes)| *bytes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Pixels([Operand; 2]),
    /// A share of the screen's size.
    Scale(Operand),
}

/// A texture that keeps its contents between frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub extent: Extent,
    pub format: Format,
    pub start: [Operand; 4],
    pub mips: bool,
    /// `None` unless it is an array of textures, or a volume.
    pub layers: Option<u32>,
    /// Whether its layers are the slices of a 3D texture.
    pub is_volume: bool,
    /// Whether a new size keeps the texels where they are, rather than stretching them.
    pub crop: bool,
    /// Whether its first row is the bottom of its picture, as in OpenGL.
    pub bottom_up: bool,
}

impl Buffer {
    /// What a texture of this type is when nothing more is said.
    pub(super) fn of_type(ty: TextureType) -> Self {
        let format = match ty.class {
            ImageClass::Storage { format, .. } => Format(format),
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => Format(StorageFormat::Rgba32Uint),
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => Format(StorageFormat::Rgba32Sint),
            _ => Format::SCREEN,
        };
        let (extent, layers) = match ty.dimension {
            ImageDimension::D1 => (Extent::Pixels([ROW_LENGTH, 1.0].map(Operand::Fixed)), None),
            ImageDimension::D3 => (Extent::Pixels([f64::from(VOLUME_SIDE); 2].map(Operand::Fixed)), Some(VOLUME_SIDE)),
            _ => (Extent::Scale(Operand::Fixed(1.0)), ty.arrayed.then_some(1)),
        };
        Self {
            extent,
            format,
            start: [0.0; 4].map(Operand::Fixed),
            mips: false,
            layers,
            is_volume: ty.dimension == ImageDimension::D3,
            crop: layers.is_some() || !format.is_drawable(),
            bottom_up: false,
        }
    }

    pub(super) fn read(annotation: &Annotation, ty: TextureType, scope: &Scope) -> Result<Self, Diagnostic> {
        let arguments = annotation.keyed(KEYS)?.without_positional()?;
        let mut buffer = Self::of_type(ty);
        if let Some(name) = arguments.get("format").filter(|name| name.spelling() != buffer.format.name()) {
            let formats = || FORMATS.iter().map(|&(format, _)| Format(format));
            let found = formats().find(|format| format.name().eq_ignore_ascii_case(name.spelling()));
            buffer.format = found.ok_or_else(|| {
                let known = formats().map(Format::name).collect::<Vec<_>>().join(", ");
                let problem =
                    name.place.clone().error(format!("a buffer cannot have the format `{}`", name.spelling()));
                problem.note(format!("it can have: {known}"))
            })?;
        }
        let is_row = ty.dimension == ImageDimension::D1;
        buffer.extent = match (arguments.get("size"), arguments.get("scale")) {
            (Some(_), Some(_)) => return Err(annotation.misuse("takes `size` or `scale`, not both")),
            (Some(length), None) if is_row => Extent::Pixels([scope.number(length)?, Operand::Fixed(1.0)]),
            (Some(size), None) => Extent::Pixels(scope.vector(size)?),
            (None, Some(_)) if is_row => return Err(annotation.misuse("on a 1D texture takes `size`, not `scale`")),
            (None, Some(scale)) => Extent::Scale(scope.number(scale)?),
            (None, None) => buffer.extent,
        };
        let sides = match &buffer.extent {
            Extent::Pixels(sides) => &sides[..],
            Extent::Scale(scale) => std::slice::from_ref(scale),
        };
        if sides.iter().any(|side| matches!(side, Operand::Fixed(side) if *side <= 0.0)) {
            return Err(annotation.misuse("needs a size above zero"));
        }
        buffer.layers = match arguments.get("layers").map(|layers| scope.number(layers)).transpose()? {
            None => buffer.layers,
            Some(Operand::Fixed(count)) if (1.0..=MAX_LAYERS).contains(&count) => Some(count as u32),
            Some(_) => return Err(annotation.misuse(format!("needs a fixed number of layers, from 1 to {MAX_LAYERS}"))),
        };
        buffer.mips = arguments.has("mips");
        if buffer.mips && buffer.layers.is_some() {
            return Err(annotation.misuse("takes `layers` or `mips`, not both"));
        }
        if (buffer.mips || arguments.has("start")) && (buffer.is_volume || !buffer.format.is_drawable()) {
            let what = if buffer.is_volume { "a 3D texture" } else { buffer.format.name() };
            return Err(annotation.misuse(format!("takes neither `mips` nor `start` for {what}")));
        }
        let start = arguments.get("start").map(std::slice::from_ref).unwrap_or_default();
        buffer.start = scope.color(start, &annotation.place)?;
        buffer.crop |= arguments.has("crop") || buffer.layers.is_some();
        buffer.bottom_up = arguments.has("bottom_up");
        Ok(buffer)
    }
}
