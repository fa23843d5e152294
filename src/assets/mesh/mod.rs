//! This module makes triangle meshes, from model files or as built-in shapes.

mod geometry;
mod gltf;
pub mod model;
mod obj;
mod polygon;
pub mod shape;

pub use geometry::{Mesh, Vertex};
pub use model::buffers_of;
