//! This module finds what is wrong with effects, without a device.
//!
//! `check.rs` gives the problems of one effect, for `shaderlive check` and for editors. The other files serve editors
//! alone: they find the effect that an open file belongs to, and the errors behind the first one.

mod check;
mod checker;
mod glsl_errors;
mod owner;
mod wgsl_errors;

pub use check::{AssetOutcome, check, load_asset};
pub use checker::{Checker, Findings, Workspace};
pub use owner::shaders_around;
