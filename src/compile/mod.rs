//! From passes to pipelines, asking the driver for as little as possible.
//!
//! For each pass the cheapest step applies: a cached pipeline, then the lifted pipeline with new
//! numbers, then a compile.

mod body;
mod builder;
mod extract;
mod operands;
mod pipeline;
mod plan;
mod shortcut;
mod workers;

pub use builder::{Builder, BuiltPass, Program};
pub use pipeline::{Bindings, MARKS_FORMAT, Pipeline};
pub use plan::{Code, Plan};
pub use workers::Built;
