//! Defines a resource: a texture, a storage buffer or a sampler that an effect declares.

use indexmap::IndexMap;
use naga::{AddressSpace, ImageClass, StorageFormat, TypeInner};

use super::buffer::Buffer;
use super::format::TexelFormat;
use super::material::MaterialInput;
use super::storage::Storage;
use super::texture_type::TextureType;
use crate::diagnostic::Place;
use crate::effect::annotations::keyword::{FilterMode, WrapMode};
use crate::effect::annotations::operand::KeywordOperand;

/// What a texture holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// The texture holds the file or pattern in its slot.
    Slot,
    Buffer(Box<Buffer>),
    /// The texture holds the gradient or the curve that is the parameter of its name.
    Ramp,
    /// This is `scene_color`, or a storage texture that names no other.
    Screen,
    SceneDepth,
    PreviousFrame,
    Keyboard,
    ShadowMaps,
    /// This is one texel of zeros, for a type that no image fits.
    Blank,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ResourceKind {
    Texture(Content),
    Storage(Storage),
    Sampler { filter: KeywordOperand<FilterMode>, wrap: KeywordOperand<WrapMode>, comparison: bool },
    Material(MaterialInput),
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: Place,
    /// The id is the same for every view of one resource, and different between the files of a chain.
    pub id: String,
    pub kind: ResourceKind,
    /// This is the annotation that decides its size or contents, or else its name.
    pub place: Place,
    pub ty: TypeInner,
    pub(in crate::effect) has_array: bool,
    pub(super) space: AddressSpace,
}

impl Resource {
    pub fn content(&self) -> Option<&Content> {
        if let ResourceKind::Texture(content) = &self.kind { Some(content) } else { None }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Some(Content::Buffer(buffer)) = self.content() { Some(buffer) } else { None }
    }

    pub fn storage(&self) -> Option<&Storage> {
        if let ResourceKind::Storage(storage) = &self.kind { Some(storage) } else { None }
    }

    pub fn material_input(&self) -> Option<MaterialInput> {
        if let ResourceKind::Material(input) = self.kind { Some(input) } else { None }
    }

    pub fn texture_type(&self) -> Option<TextureType> {
        TextureType::of(&self.ty)
    }

    pub fn is_bottom_up(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.bottom_up)
    }

    pub fn is_storage_texture(&self) -> bool {
        matches!(self.ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
    }

    pub fn is_writable(&self) -> bool {
        self.space.access().contains(naga::StorageAccess::STORE)
    }

    /// Returns the format, unless a file or the declared type decides it.
    pub fn format(&self) -> Option<TexelFormat> {
        match self.content()? {
            Content::Buffer(buffer) => Some(buffer.format),
            Content::Screen | Content::PreviousFrame | Content::Ramp => Some(TexelFormat::SCREEN),
            Content::SceneDepth => Some(TexelFormat(StorageFormat::R32Float)),
            Content::Keyboard => Some(TexelFormat(StorageFormat::R8Unorm)),
            Content::Slot | Content::ShadowMaps | Content::Blank => None,
        }
    }
}

pub type Resources = IndexMap<String, Resource>;
