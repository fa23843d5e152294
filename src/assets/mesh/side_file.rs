//! This module describes a side file, which is any file that a model names.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SideFile {
    /// This is the path from the model's folder.
    pub name: PathBuf,
    pub kind: SideFileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SideFileKind {
    /// This holds a glTF model's vertices and keys.
    Buffer,
    /// This is an OBJ model's .mtl file.
    MaterialLibrary,
    Image,
}
