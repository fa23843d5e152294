//! This module walks a stage's IR as if it ran it, with every call inlined, and builds a graph of its single words.

mod expression;
mod math;
mod operator;
mod place;
mod shape;
mod stage;
mod state;
mod statement;
mod texture;
mod writes;

pub use stage::{Vertex, lower};
