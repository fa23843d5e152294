//! One binary for all integration tests, since each one more would be linked with wgpu again.

#[path = "../harness/mod.rs"]
mod harness;
mod support;

mod annotations;
mod commands;
mod drafts;
mod errors;
mod examples;
mod files;
mod guard;
mod panel;
mod passes;
mod patching;
mod pixels;
mod presets;
mod reference;
mod saving;
mod window;
