//! This module plans the pipelines that an effect needs, and builds one of them on the thread that asks.
//!
//! A [`Plan`] is plain data and calls no driver. Which of its pipelines is built when is left to `compile`.

mod bindings;
mod build;
mod desc;
mod fixed;
mod interpreted;
mod interpreter_bindings;
mod parts;
mod plan;
mod planner;
mod shader;
mod translate;
pub mod warm_up;

pub use bindings::{PAINT_FORMAT, visibility_inputs};
pub use build::{Pipeline, create_compute, create_render};
pub use desc::{PipelineDesc, PipelineKey, StageCode, Stages};
pub use fixed::FixedState;
pub use interpreted::{common_interpreters, interpreter_slowdown};
pub use interpreter_bindings::{BindingSource, Interpreted};
pub use parts::Run;
pub use plan::{DrawJobs, Job, Plan};
pub use planner::{PassPlanner, Variant};
pub use shader::decides_coverage;
