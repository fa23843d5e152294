//! Finds the values in uniforms and overrides, and decides which the user tunes and which the host fills.

mod annotated_value;
pub mod builtin;
pub mod describe;
pub mod flat_values;
pub mod parameter;
mod ramp_spelling;
pub mod scope;
mod shared_default;
pub mod uniforms;
