//! This module holds the graphics device, what it can do, and the textures and buffers that are made on it.

#[cfg(feature = "app")]
mod choice;
mod device;
mod driver;
mod model;
mod open;
mod posing;
mod quirks;
mod texture;
mod unchecked;
mod upload;

#[cfg(feature = "app")]
pub use choice::Choice;
pub use device::{Bound, Gpu, Opener};
pub use driver::Driver;
pub use model::{GpuMaterial, GpuModel, white_map_spec};
pub use posing::{PoseInputs, Poser};
pub use quirks::Quirks;
pub use texture::{
    Attachments, DEPTH_FORMAT, SCREEN_FORMAT, SHADOW_FORMAT, SamplerSpec, TextureSpec, part_of, size_of,
    texture_format, view_dimension,
};
pub use unchecked::SharedWords;
pub use upload::{Assets, Loaded, preview_level};
