//! One binary for all integration tests, since each one more would be linked with wgpu again.

#[path = "../harness/mod.rs"]
mod harness;
mod support;

mod annotations;
mod commands;
mod errors;
mod examples;
mod files;
mod panel;
mod passes;
mod patching;
mod pixels;
mod presets;
mod reference;
mod saving;
mod window;
