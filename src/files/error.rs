//! This module words the system's errors about files for the user.

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Place};

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Place::whole(path).error(format!("cannot {verb} `{}`: {}", path.display(), reason(error)))
}

/// Returns the system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
