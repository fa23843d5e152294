//! This module holds the one syntax tree of WGSL, for everything that needs the structure of a text.
//!
//! It accepts any text, since half-typed files are the normal input, and reports no errors: that is left to naga.
//! What it cannot read becomes a `Missing` expression or an `Unknown` statement or declaration.

mod declarations;
pub mod formula;
pub mod lexer;
mod limits;
mod names;
mod parser;
mod span;
pub mod splice;
#[cfg(test)]
mod tests;
pub mod token;
mod tree;

pub use declarations::{DeclarationText, declarations, reachable};
pub use names::{Definition, Names};
pub use span::Span;
pub use tree::*;
