//! This module turns GLSL and HLSL into WGSL that reads like its source, with the same names, comments and order.
//!
//! naga has a GLSL front end, but it refuses many public shaders, and what comes out of it has no comments, no
//! expressions longer than a step, and no way back to the user's lines. docs/dialects.md has the measurements.
//!
//! | step | files |
//! |---|---|
//! | preprocess | `preprocess`, `macros` |
//! | parse | `parse`, `parse_statement` and `parse_expression`, into `syntax` |
//! | check types and write WGSL | a `translator` runs over each pass. `declare`, `statement`, `expression` and their neighbours add its methods |
//! | merge the passes | `module`, `wrap` |
//!
//! What the languages do differently is in `glsl/` and `hlsl/`. The parser asks a `Grammar`, and the translator a
//! `Language`.

mod assign;
mod builtin;
mod builtin_names;
mod call;
mod constant;
mod construct;
mod declare;
mod expression;
mod function;
mod glsl;
mod grammar;
pub mod hlsl;
mod macros;
mod module;
mod operator;
mod order;
mod parameter;
mod parse;
mod parse_expression;
mod parse_statement;
mod preprocess;
mod statement;
mod syntax;
mod texture;
mod translator;
mod types;
mod value;
mod wrap;

pub use glsl::channel::{Channel, ChannelSource, Filter, Wrap};
pub use glsl::pass::GlslPass;
pub use glsl::program::translate;
pub use hlsl::{Host, HostTexture, HostValue, Semantic, Stage, StageInput, StageKind, Stages};
pub use module::{Line, Section, WgslModule};
pub use preprocess::{PassCode, is_stand_in};
pub use types::{Dimension, Scalar, Type};
