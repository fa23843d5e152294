//! This module is the public library: [`LiveEffect`], and the few types that its methods take and return.

mod deferred_drop;
mod drawing;
mod error;
mod internal;
mod live_effect;
mod parameters;
mod presets;
mod problem;
mod signal;
mod value;

pub use error::Error;
pub use live_effect::LiveEffect;
pub use parameters::Parameter;
pub use problem::Problem;
pub use value::Value;
