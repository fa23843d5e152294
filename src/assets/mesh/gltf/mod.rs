//! This module reads a glTF file.

mod accessor;
mod animation;
mod error;
mod file;
mod material;
mod nodes;
mod primitive;
mod scene;

pub use file::side_files;
pub(super) use scene::read;
