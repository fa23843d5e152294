//! Defines the textures and samplers that the drawn part's material fills, which `<material>` declares with `@bind`.

use naga::{ImageClass, ImageDimension, ScalarKind, TypeInner};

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
    Texture(MaterialMap),
    Sampler(MaterialMap),
}

impl MaterialInput {
    /// Returns the argument of its `@bind`.
    pub fn word(self) -> &'static str {
        let (Self::Texture(map) | Self::Sampler(map)) = self;
        map.word()
    }

    /// Returns what a variable of type `ty` takes of the material, if its `@bind` names a map.
    pub(super) fn read(comments: &Comments, ty: &TypeInner) -> Result<Option<Self>, Diagnostic> {
        let Some(bind) = comments.peek("bind") else { return Ok(None) };
        let is_named = |map: &MaterialMap| bind.only_argument().is_ok_and(|name| name.spelling() == map.word());
        let Some(map) = MaterialMap::ALL.into_iter().find(is_named) else { return Ok(None) };
        comments.get("bind")?;
        let floats = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        match *ty {
            TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } if class == floats => {
                Ok(Some(Self::Texture(map)))
            }
            TypeInner::Sampler { comparison: false } => Ok(Some(Self::Sampler(map))),
            _ => Err(bind.misuse(format!("puts `{}` into a `texture_2d<f32>` or a `sampler`", map.word()))),
        }
    }
}
