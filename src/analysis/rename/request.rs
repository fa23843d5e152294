//! This module defines the rename that the checks and the edits of presets are about.

use crate::analysis::index::Index;
use crate::analysis::mentions::Meaning;
use crate::diagnostic::Place;

/// Holds one rename, as one effect sees it.
pub struct Rename<'a, 't> {
    pub index: &'a Index<'t>,
    /// The old name is declared here.
    pub declared: &'a Place,
    pub meaning: &'a Meaning<'t>,
    pub new: &'a str,
}

impl Rename<'_, '_> {
    pub fn old(&self) -> &str {
        self.declared.text()
    }
}
