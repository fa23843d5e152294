//! This module turns image files and generated patterns into texels with mipmaps.

pub mod error;
mod file;
mod mipmap;
mod openexr;
pub mod panorama;
pub mod pattern;
pub mod pixels;
mod profile;
mod tiff;

pub use file::{ImageFile, ImageHeader, wgs_texture};
pub use pixels::{Pixels, Texel};
