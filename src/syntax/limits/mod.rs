//! This module refuses WGSL that would cost naga its stack, minutes or gigabytes, since naga cannot be stopped once it
//! has begun.

mod length;
mod values;

use std::ops::Range;

use super::tree::Tree;

impl<'a> Tree<'a> {
    /// Parses a text that is meant for naga. The error says where it passes a limit, and which.
    pub fn parse_within_limits(text: &'a str) -> Result<Self, (Range<usize>, String)> {
        length::check(text)?;
        let tree = Self::parse(text);
        values::check(&tree)?;
        Ok(tree)
    }
}
