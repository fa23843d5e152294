//! From passes to pipelines, asking the driver for as little as possible.
//!
//! For each pass the cheapest step applies: a cached pipeline, then the lifted pipeline with new
//! numbers, then a compile, in which a draft may come first.

mod body;
mod builder;
mod draft;
mod extract;
mod feeds;
mod flatten;
mod foresight;
mod guard;
mod loops;
mod nesting;
mod pipeline;
mod plan;
mod probe;
mod program;
mod recipe;
mod shader;
mod shortcut;
mod supply;
mod tile;
mod translate;
mod warm_up;
mod workers;

pub use builder::Builder;
pub use guard::{Cause, REPORT_BYTES, ReportWord, Verdict};
pub use pipeline::{MARKS_FORMAT, Pipeline, create_compute, create_render};
pub use plan::{Plan, Route};
pub use probe::{
    Event, Fitted, Focus, Goal, LOG_BYTES, PAINT_FORMAT, Probe, Prober, Role, Site, Trace, UNPAINTED, Variable,
};
pub use program::{BuiltJob, Program};
pub use recipe::{Code, Fixed, Stages};
pub use supply::{Delivery, Supply};
pub use tile::{Tile, check_tiling};
pub use workers::Built;
