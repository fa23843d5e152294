//! This module looks inside a fragment pass. It adds code that logs every value at one pixel, or paints one value at
//! all pixels, and it reads the log back. It needs no device: `compile/prober.rs` builds the pipelines.

mod deferral;
mod layout;
mod log;
mod marked_module;
mod marks;
mod paint;
mod site;
mod trace;
mod visibility;

pub use deferral::StoreCost;
pub use layout::{LOG_BYTES, PROBE_BINDING};
pub use log::add_logging;
pub use marked_module::MarkedModule;
pub use paint::{UNPAINTED, add_painting};
pub use site::{ProbeGoal, ProbedVariable, Site, SiteRole};
pub use trace::{Focus, Trace, TraceEvent};
pub use visibility::{Comparison, VisibilityTest, add_visibility_test};
