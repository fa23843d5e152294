//! Describes a texture's type, and what a texture of that type can hold.

use naga::{ImageClass, ImageDimension, ScalarKind, TypeInner};

use super::format::TexelFormat;

/// The declared type of a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureType {
    pub dimension: ImageDimension,
    pub arrayed: bool,
    pub class: ImageClass,
}

impl TextureType {
    pub(super) fn of(ty: &TypeInner) -> Option<Self> {
        let TypeInner::Image { dim, arrayed, class } = *ty else { return None };
        Some(Self { dimension: dim, arrayed, class })
    }

    pub(super) fn takes_images(self) -> bool {
        self.class == ImageClass::Sampled { kind: ScalarKind::Float, multi: false }
            && !self.arrayed
            && self.dimension != ImageDimension::D3
    }

    pub(super) fn can_be_screen(self) -> bool {
        matches!(self.class, ImageClass::Storage { format, .. } if format == TexelFormat::SCREEN.0)
            && !self.arrayed
            && self.dimension == ImageDimension::D2
    }
}
