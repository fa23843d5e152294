//! This module holds the textures that the executor hands out.

use crate::gpu;

/// This is a finished picture, in floating point.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub view: wgpu::TextureView,
    /// The texels are linear light, which must be encoded to be shown.
    pub linear: bool,
    /// The colours are multiplied by alpha.
    pub premultiplied: bool,
}

impl Picture {
    pub fn size(&self) -> [u32; 2] {
        gpu::size_of(&self.view)
    }
}

/// This is a small picture of what a texture slot holds.
#[derive(Clone)]
pub struct Thumbnail {
    pub slot: String,
    pub view: wgpu::TextureView,
    /// This is the size of the slot's texture, and not of the thumbnail.
    pub size: [u32; 2],
}
