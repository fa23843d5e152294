//! Reads `@buffer`, which describes a texture that passes write.

use naga::{ImageClass, ImageDimension, ScalarKind, StorageFormat};

use super::format::TexelFormat;
use super::texture_type::TextureType;
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::annotations::operand::Operand;
use crate::effect::parameters::scope::Scope;
use crate::syntax::formula::Formula;

const MAX_LAYERS: f64 = 256.0;
/// A 1D or a 3D texture cannot take its size from the screen, and has these sizes by default.
const ROW_LENGTH: f64 = 256.0;
const VOLUME_SIDE: u32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Pixels([Operand; 2]),
    /// The size is this share of the screen's size.
    Scale(Operand),
    Formulas([Formula<SizeTerm>; 2]),
}

/// What a name in the formula for a side stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum SizeTerm {
    /// This is the screen's width for axis 0, and its height for axis 1.
    Screen(usize),
    Number(Operand),
}

impl Extent {
    pub fn follows_screen(&self) -> bool {
        match self {
            Self::Pixels(_) => false,
            Self::Scale(_) => true,
            Self::Formulas(sides) => {
                sides.iter().flat_map(Formula::names).any(|term| matches!(term, SizeTerm::Screen(_)))
            }
        }
    }

    fn read(size: &Argument, scope: &Scope) -> Result<Self, Diagnostic> {
        let (width, height) = match &size.term {
            Term::List(_, sides) if let [width, height] = &sides[..] => (width, height),
            _ => (size, size),
        };
        if [width, height].iter().any(|side| matches!(side.term, Term::Text(_))) {
            Ok(Self::Formulas([read_formula(width, scope)?, read_formula(height, scope)?]))
        } else {
            scope.vector(size).map(Self::Pixels)
        }
    }
}

fn read_formula(side: &Argument, scope: &Scope) -> Result<Formula<SizeTerm>, Diagnostic> {
    let quote = usize::from(matches!(side.term, Term::Text(_)));
    let text = side.place.file.place(side.place.range.start + quote..side.place.range.end - quote);
    Formula::parse(&text, |name| match name.text() {
        "screen_width" => Ok(SizeTerm::Screen(0)),
        "screen_height" => Ok(SizeTerm::Screen(1)),
        word => scope
            .number(&Argument { key: None, term: Term::Word(word.into()), place: name.clone() })
            .map(SizeTerm::Number),
    })
}

/// A texture that keeps its contents between frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub extent: Extent,
    pub format: TexelFormat,
    pub start: [Operand; 4],
    pub mips: bool,
    /// Only an array of textures or a volume has layers.
    pub layers: Option<u32>,
    /// This is true if its layers are the slices of a 3D texture.
    pub is_volume: bool,
    /// This is true if a new size keeps the texels where they are, rather than stretching them.
    pub crop: bool,
    /// This is true if its first row is the bottom of its picture, as in OpenGL.
    pub bottom_up: bool,
}

impl Buffer {
    /// Returns what a texture of this type is when nothing more is said.
    pub(super) fn of_type(ty: TextureType) -> Self {
        let format = match ty.class {
            ImageClass::Storage { format, .. } => TexelFormat(format),
            ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TexelFormat(StorageFormat::Rgba32Uint),
            ImageClass::Sampled { kind: ScalarKind::Sint, .. } => TexelFormat(StorageFormat::Rgba32Sint),
            _ => TexelFormat::SCREEN,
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
        let arguments = annotation.by_key()?.without_positional()?;
        let mut buffer = Self::of_type(ty);
        if let Some(name) = arguments.get("format").filter(|name| name.spelling() != buffer.format.name()) {
            let found = TexelFormat::drawable().find(|format| format.name().eq_ignore_ascii_case(name.spelling()));
            buffer.format = found.ok_or_else(|| {
                let known = TexelFormat::drawable().map(TexelFormat::name).collect::<Vec<_>>().join(", ");
                let problem =
                    name.place.clone().error(format!("a buffer cannot have the format `{}`", name.spelling()));
                problem.note(format!("it can have: {known}"))
            })?;
        }
        let is_row = ty.dimension == ImageDimension::D1;
        buffer.extent = match (arguments.get("size"), arguments.get("scale")) {
            (Some(_), Some(_)) => return Err(annotation.misuse("takes `size` or `scale`, not both")),
            (Some(length), None) if is_row => Extent::Pixels([scope.number(length)?, Operand::Fixed(1.0)]),
            (Some(size), None) => Extent::read(size, scope)?,
            (None, Some(_)) if is_row => return Err(annotation.misuse("on a 1D texture takes `size`, not `scale`")),
            (None, Some(scale)) => Extent::Scale(scope.number(scale)?),
            (None, None) => buffer.extent,
        };
        let sides = match &buffer.extent {
            Extent::Pixels(sides) => &sides[..],
            Extent::Scale(scale) => std::slice::from_ref(scale),
            Extent::Formulas(_) => &[],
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
