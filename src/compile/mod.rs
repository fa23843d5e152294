//! From passes to pipelines, asking the driver for as little as possible.
//!
//! For each pass the cheapest step applies: a cached pipeline, then the lifted pipeline with new
//! numbers, then a compile, in which a draft may come first.

mod asset_loader;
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
mod pipeline_desc;
mod plan;
mod probe;
mod program;
mod shader;
mod shortcut;
mod tile;
mod translate;
mod warm_up;
mod workers;

pub use asset_loader::{AssetLoader, Delivery};
pub use builder::Builder;
pub use guard::{Cause, REPORT_BYTES, ReportWord, Verdict};
pub use pipeline::{MARKS_FORMAT, Pipeline, create_compute, create_render};
pub use pipeline_desc::{Code, Fixed, Stages};
pub use plan::{Plan, Route};
pub use probe::{
    Event, Fitted, Focus, Goal, LOG_BYTES, PAINT_FORMAT, Probe, Prober, Role, Site, Trace, UNPAINTED, Variable,
};
pub use program::{BuiltJob, Program};
pub use tile::{Tile, check_tiling};
pub use workers::Built;
