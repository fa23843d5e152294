//! One binary for all integration tests, since each one more would be linked with wgpu again.

#[path = "../harness/mod.rs"]
mod harness;
mod support;

mod annotations;
mod commands;
mod errors;
mod examples;
mod panel;
mod patching;
mod pixels;
mod presets;
mod saving;
mod window;
