//! This module turns a plan into a [`Program`], asking the driver for as little as possible.
//!
//! For each pass the cheapest step applies: a cached pipeline, then the lifted pipeline with new
//! numbers, then a compile, in which a draft may come first.

mod asset_loader;
mod builder;
mod feeds;
mod foresight;
mod prober;
mod program;
mod tiled;
mod workers;

pub use asset_loader::{AssetLoader, Delivery};
pub use builder::Builder;
pub use prober::Prober;
pub use program::{BuiltJob, Fitted, Probe, Program};
pub use tiled::check_tiling;
pub use workers::Built;

pub use crate::pipeline::{Fixed, MARKS_FORMAT, PAINT_FORMAT, Pipeline, Plan, Route, create_compute, create_render};
pub use crate::probe::{Event, Focus, Goal, LOG_BYTES, Role, Site, Trace, UNPAINTED, Variable};
pub use crate::rewrite::guard::{Cause, REPORT_BYTES, ReportWord, Verdict};
pub use crate::rewrite::tile::Tile;
