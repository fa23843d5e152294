//! This module writes valid WGSL as HLSL or GLSL that a person can go on editing.
//!
//! It works on the syntax tree, since naga's IR has lost the comments, the `for` loops and the names of constants.
//! Values stay those of WGSL: where the other language leaves one open, a small function defines it. What has no plain
//! form there is an error whose text names it, as in "a pointer to a buffer as an argument".
//!
//! A [`Host`] declares what depends on the engine, such as bindings, and calls the entry points from its own.

mod buffer;
mod builtin;
mod code;
mod comments;
mod construct;
mod declaration;
mod expression;
mod identifiers;
mod layout;
mod operator;
mod stage;
mod statement;
mod target;
mod texture;
mod writer;

pub use code::indented;
pub use comments::{is_credit, line_comments, opening_comments};
pub use identifiers::Role;
pub use stage::{Stage, StageValue};
pub use target::Target;
pub use writer::{Host, PieceId, Writer};
