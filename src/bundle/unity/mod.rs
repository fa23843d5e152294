//! This module writes an effect as Unity shaders, for the built-in render pipeline or for URP.
//!
//! The effect's code keeps its own conventions: a right-handed world, uv and pixels from the top left, and depth from 0
//! at the near plane. The functions of `adapters.hlsl` convert at its edges. `export.rs` shows the order of the steps.

mod adapters;
pub mod assets;
mod context;
mod export;
mod host;
mod material;
mod passes;
mod pipeline;
mod plan;
mod properties;
mod scene;
mod shader;
mod source;
mod stages;
mod state;
mod uniforms;

pub use export::{UnityShader, export};
pub use pipeline::RenderPipeline;
