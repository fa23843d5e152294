//! This module makes models, from files or as built-in shapes: their triangles, materials and animations.

mod animation;
mod deformable;
mod geometry;
mod gltf;
mod images;
pub mod load;
mod material;
mod model;
mod mtl;
mod obj;
mod outline;
mod polygon;
mod rig;
pub mod shape;
mod side_file;

pub use geometry::{Bounds, Mesh, Vertex};
pub use load::side_files_of;
pub use material::{Filter, MapSampler, Material, PartState};
pub use model::Model;
pub use outline::ModelOutline;
pub use rig::{Pose, Rig};
pub use side_file::{SideFile, SideFileKind};
