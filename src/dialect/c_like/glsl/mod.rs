//! This module holds what is GLSL's alone.

mod item;
mod language;
mod operator;
pub mod types;
