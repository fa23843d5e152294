//! This module words the error for a file that breaks the glTF specification.

pub fn damaged(reason: impl std::fmt::Display) -> String {
    format!("the glTF file is damaged: {reason}")
}
