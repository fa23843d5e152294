//! This module holds a host's view of a diagnostic.

use std::fmt;
use std::path::Path;

use crate::diagnostic::Diagnostic;

/// This is an error or a warning about an effect, at a place in one of its files.
///
/// It displays as one line, such as ``crt.wgsl:12:5: error: unknown name `colour` ``.
#[derive(Clone, PartialEq)]
pub struct Problem(Box<Diagnostic>);

impl Problem {
    pub(super) fn new(diagnostic: Diagnostic) -> Self {
        Self(Box::new(diagnostic))
    }

    /// Returns `true` for an error, and `false` for a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// Returns what is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Returns further explanations and advice.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Returns the file that holds the problem, which may be an include or a preset.
    pub fn path(&self) -> &Path {
        &self.0.place().file.path
    }

    /// Returns the line, counted from 1.
    pub fn line(&self) -> usize {
        self.0.place().line()
    }

    /// Returns the column, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.0.place().column()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A derived implementation would print the whole text of the file.
impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Problem").field(&self.to_string()).finish()
    }
}
