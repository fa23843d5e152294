//! This module reads the geometry of a glTF file.

mod accessor;
mod error;
mod file;
mod primitive;
mod scene;

pub use file::buffer_files;
pub use scene::read;
