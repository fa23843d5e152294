//! This crate runs WGSL effects in your own wgpu program, and reloads them as you save.
//!
//! ```no_run
//! use shaderlive::{LiveEffect, wgpu};
//!
//! # fn game(device: &wgpu::Device, queue: &wgpu::Queue, scene: &wgpu::TextureView, target: &wgpu::TextureView)
//! # -> Result<(), shaderlive::Error> {
//! let mut effect = LiveEffect::open(device, queue, "shaders/crt.wgsl")?;
//! effect.set("curvature", 0.4)?;
//! effect.set_texture("scene_color", scene)?;
//!
//! // In each frame, after your own passes:
//! # let mut encoder = device.create_command_encoder(&Default::default());
//! # let seconds = 0.0;
//! effect.draw(&mut encoder, target, seconds);
//! # Ok(()) }
//! ```
//!
//! Start at [`LiveEffect`]. `docs/library.md` is the guide, and `docs/format.md` describes an effect's file.
//!
//! | feature | adds |
//! |---|---|
//! | none | [`LiveEffect`]. Your own `wgpu` dependency chooses the back ends |
//! | `panel` | `panel::show`, which draws parameters, presets and problems in your egui |
//! | `app` (default) | the `shaderlive` program, which a game leaves out with `default-features = false` |
//! | `devices` | the program's speaker, microphone and MIDI |

// Data flows down this list, and each module imports only from those above it.
mod diagnostic;

mod stack;

mod syntax;

mod semantics;

mod ir;

mod polyfill;

mod files;

mod dialect;

mod source;

mod effect;

mod params;

#[cfg(feature = "app")]
mod bundle;

mod assets;

mod rewrite;

mod bytecode;

mod probe;

mod gpu;

mod pipeline;

mod compile;

mod reload;

mod render;

#[cfg(feature = "app")]
mod export;

mod live;

#[cfg(feature = "app")]
mod analysis;

#[warn(missing_docs)]
mod api;

#[cfg(feature = "panel")]
pub mod panel;

#[cfg(feature = "app")]
mod controllers;

#[cfg(feature = "app")]
mod link;

#[cfg(feature = "app")]
mod lsp;

#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
mod app;

#[cfg(feature = "app")]
mod cli;

pub use api::{Error, LiveEffect, Parameter, Problem, Value};
#[cfg(feature = "app")]
pub use cli::run;
/// Your device must come from this version of wgpu.
pub use wgpu;

/// This is for the project's own tests, benchmarks and fuzzer. Anything here may change in any release.
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(diagnostic, stack, syntax, files, dialect, source, effect, params, assets, rewrite, probe, gpu, pipeline);
    expose!(bytecode, compile, render, live);
    #[cfg(feature = "app")]
    expose!(analysis, export, controllers, ui, app, cli);
}
