//! Live coding for WGSL effects: save a shader, see it at once, tune it, keep the look.
//!
//! shaderlive is a program, and its contract is the effect format, the commands and the preset files, which
//! `README.md` and `docs/` describe. The library holds one function, [`run`], which is that program.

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

mod bundle;

mod assets;

mod rewrite;

mod probe;

mod gpu;

mod pipeline;

mod compile;

mod render;

mod export;

mod live;

mod api;

mod controllers;

mod ui;

mod app;

mod cli;

pub use api::{Error, LiveEffect, Parameter, Problem, Value};
pub use cli::run;
pub use wgpu;

/// For the project's own tests, benchmarks and fuzzer. Anything here may change in any release.
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(
        diagnostic,
        stack,
        syntax,
        files,
        dialect,
        source,
        effect,
        params,
        assets,
        rewrite,
        probe,
        gpu,
        pipeline,
        compile,
        render,
        export,
        live,
        controllers,
        ui,
        app,
        cli
    );
}
