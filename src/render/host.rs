//! This module holds what a host hands in for a frame: its colour, its depth, textures for slots, and its camera.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use wgpu::{TextureFormat, TextureView};

use super::host_camera::HostCamera;
use crate::effect::{Content, Effect, Resource};
use crate::gpu;

pub const SCENE_COLOR: &str = "scene_color";
pub const SCENE_DEPTH: &str = "scene_depth";

/// Returns whether a host's texture can take the place of `resource`: it has a slot, or a type that no file fits.
pub fn can_fill(effect: &Effect, resource: &Resource) -> bool {
    effect.slots.contains_key(&resource.id) || resource.content() == Some(&Content::Blank)
}

/// This is one of the host's textures, to be read or drawn into.
#[derive(Clone)]
pub struct HostTexture {
    pub view: TextureView,
    given: TextureView,
}

impl HostTexture {
    /// A view does not tell its format, which may be the sRGB twin of its texture's. Where the view can only be of
    /// the whole texture, one with the texture's own format takes its place. The stored bytes mean the same in both.
    pub fn new(view: &TextureView) -> Self {
        let texture = view.texture();
        let format = texture.format();
        let has_twin = format.add_srgb_suffix() != format.remove_srgb_suffix();
        let is_one_image = texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1;
        let own_view = (has_twin && is_one_image).then(|| texture.create_view(&Default::default()));
        Self { view: own_view.unwrap_or_else(|| view.clone()), given: view.clone() }
    }

    pub fn stands_for(&self, view: &TextureView) -> bool {
        self.given == *view
    }

    pub fn size(&self) -> [u32; 2] {
        gpu::size_of(&self.view)
    }

    pub fn format(&self) -> TextureFormat {
        self.view.texture().format()
    }

    pub fn has_mips(&self) -> bool {
        self.view.texture().mip_level_count() > 1
    }

    /// Returns whether the view surely has this size. A view of a texture with mipmaps may be of any level.
    pub fn has_size(&self, size: [u32; 2]) -> bool {
        self.size() == size && !self.has_mips()
    }

    /// Returns whether shaders read and write linear light here. Any other texture holds sRGB numbers.
    pub fn is_linear(&self) -> bool {
        use TextureFormat::*;
        let format = self.format();
        let is_float = matches!(format, R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float)
            || matches!(format, Rg11b10Ufloat | Rgb9e5Ufloat | Bc6hRgbUfloat | Bc6hRgbFloat);
        is_float || format.is_srgb()
    }
}

#[derive(Clone, Default)]
pub struct HostInputs {
    /// The keys are [`SCENE_COLOR`], [`SCENE_DEPTH`] and the ids of an effect's textures.
    pub textures: BTreeMap<String, HostTexture>,
    pub camera: Option<HostCamera>,
}

impl HostInputs {
    pub const NONE: &Self = &Self { textures: BTreeMap::new(), camera: None };

    pub fn color(&self) -> Option<&HostTexture> {
        self.textures.get(SCENE_COLOR)
    }

    pub fn depth(&self) -> Option<&HostTexture> {
        self.textures.get(SCENE_DEPTH)
    }

    /// Returns the names of the textures that `effect` has no place for.
    pub fn unused_by<'a>(&'a self, effect: &'a Effect) -> impl Iterator<Item = &'a str> {
        let has_place = |name: &str| {
            let mut resources = effect.layers().into_iter().flat_map(|layer| layer.resources.values());
            [SCENE_COLOR, SCENE_DEPTH].contains(&name) || resources.any(|it| it.id == name && can_fill(effect, it))
        };
        self.textures.keys().map(String::as_str).filter(move |name| !has_place(name))
    }

    /// Returns a hash of all about the textures that decides whether a frame can be drawn with them.
    pub fn layout_hash(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        for (name, host_texture) in &self.textures {
            let texture = host_texture.view.texture();
            (name, texture.format(), texture.size(), texture.sample_count(), texture.dimension()).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Returns a hash that differs once any texture has been replaced by another.
    pub fn identity_hash(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        for host_texture in self.textures.values() {
            host_texture.view.hash(&mut hasher);
        }
        hasher.finish()
    }
}
