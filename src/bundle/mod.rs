//! This module writes an effect for use elsewhere: as one file of shader code, as Unity shaders, and as Rust structs
//! for its uniforms.

mod annotations;
mod bake;
mod bindings;
mod branches;
mod edits;
mod glsl;
mod hlsl;
mod images;
mod languages;
mod module;
mod msl;
mod naga_glsl;
mod naga_hlsl;
mod omissions;
mod readable;
pub mod rust;
mod uniforms;
pub mod unity;
mod wgsl;

pub use images::{ImageContent, TextureImage, plain_stem};
pub use languages::{Language, bundle};
pub use omissions::omissions;
pub use wgsl::{joined, vertex_names};
