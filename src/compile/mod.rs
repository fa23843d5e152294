//! This module turns a plan into a [`Program`], asking the driver for as little as possible.
//!
//! `tier.rs` lists the ways in which a program can be built, `builder.rs` chooses among them for the window, and
//! `scheduler.rs` runs every build. Which plan is built, and when, is left to `reload`.

mod asset_loader;
mod build_thread;
mod build_times;
mod builder;
mod guess;
mod playback;
mod previewer;
mod prober;
mod program;
mod scheduler;
mod tier;
mod tiled;

pub use asset_loader::{AssetEvent, AssetLoader, FinishedLoad, PlanAssets};
pub use build_thread::Priority;
pub use builder::Builder;
pub use previewer::{PREVIEW_AFTER, Previewer};
pub use prober::Prober;
pub use program::{AttachedProbe, BuiltJob, Probe, Program};
pub use scheduler::{FinishedBuild, Scheduler};
pub use tier::Tier;
pub use tiled::check_tiling;
