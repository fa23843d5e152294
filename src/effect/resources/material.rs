//! Defines the resources that the drawn part's material fills, which `<material>` declares with `@bind`.

use naga::{AddressSpace, ImageClass, ImageDimension, ScalarKind, StorageAccess, TypeInner};

use super::slot::Space;
use crate::diagnostic::Diagnostic;
use crate::effect::annotations::comments::Comments;

/// One of the textures of a glTF material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialMap {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl MaterialMap {
    pub const ALL: [Self; 5] =
        [Self::BaseColor, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];

    fn word(self) -> &'static str {
        match self {
            Self::BaseColor => "base_color_map",
            Self::MetallicRoughness => "metallic_roughness_map",
            Self::Normal => "normal_map",
            Self::Occlusion => "occlusion_map",
            Self::Emissive => "emissive_map",
        }
    }

    /// Returns what its image is read as, in any effect.
    pub fn space(self) -> Space {
        match self {
            Self::BaseColor | Self::Emissive => Space::Linear,
            Self::MetallicRoughness | Self::Normal | Self::Occlusion => Space::Data,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialInput {
    /// This is a storage buffer. Unlike a uniform, it is never gathered with others or folded into a preview's code, so
    /// each material's can be filled once and bound as it is.
    Factors,
    Texture(MaterialMap),
    Sampler(MaterialMap),
}

impl MaterialInput {
    /// This is the size of `MaterialFactors` in `<material>`.
    pub const FACTOR_BYTES: u32 = 64 + 32 * MaterialMap::ALL.len() as u32;

    /// Returns the argument of its `@bind`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Factors => "material",
            Self::Texture(map) | Self::Sampler(map) => map.word(),
        }
    }

    /// Returns what a variable takes of the material, if its `@bind` names such a thing. Its type has `bytes`.
    pub(super) fn read(
        comments: &Comments,
        ty: &TypeInner,
        space: AddressSpace,
        bytes: u32,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some(bind) = comments.peek("bind") else { return Ok(None) };
        let Ok(argument) = bind.only_argument() else { return Ok(None) };
        let map = MaterialMap::ALL.into_iter().find(|map| map.word() == argument.spelling());
        if map.is_none() && argument.spelling() != Self::Factors.word() {
            return Ok(None);
        }
        comments.get("bind")?;
        let floats = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        let picture = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class: floats };
        let is_read_only = space == AddressSpace::Storage { access: StorageAccess::LOAD };
        match map {
            Some(map) if *ty == picture => Ok(Some(Self::Texture(map))),
            Some(map) if matches!(ty, TypeInner::Sampler { comparison: false }) => Ok(Some(Self::Sampler(map))),
            Some(map) => Err(bind.misuse(format!("puts `{}` into a `texture_2d<f32>` or a `sampler`", map.word()))),
            None if is_read_only && bytes == Self::FACTOR_BYTES => Ok(Some(Self::Factors)),
            None => Err(bind.misuse("puts `material` into a `var<storage, read>` of `<material>`'s `MaterialFactors`")),
        }
    }
}
