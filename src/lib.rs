//! Live coding for WGSL effects. Data flows down this list, and each module imports only from those above it.

pub mod diagnostic;

pub mod source;

pub mod effect;

pub mod params;

pub mod engine;

pub mod assets;

pub mod gpu;

pub mod compile;

pub mod render;

pub mod export;

pub mod live;

pub mod ui;

pub mod cli;
