//! This module writes an effect for use elsewhere: as one file of shader code, and as Rust structs for its uniforms.

mod annotations;
mod bake;
mod bindings;
mod branches;
mod edits;
mod glsl;
mod hlsl;
mod languages;
mod module;
mod msl;
mod naga_glsl;
mod naga_hlsl;
mod omissions;
mod readable;
pub mod rust;
mod uniforms;
mod wgsl;

pub use languages::{Language, bundle};
pub use omissions::omissions;
pub use wgsl::{joined, vertex_names};
