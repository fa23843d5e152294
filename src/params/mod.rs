//! The values that an effect runs with: tuning them, keeping them in presets and state, and packing them.

mod camera;
mod defaults;
mod history;
mod look;
mod pack;
pub mod preset;
mod shelf;
pub mod state;
mod tuning;

pub use look::{Assignment, Look, Values};
pub use pack::{Inputs, Integrals, Moment, Mouse};
pub use shelf::Shelf;
pub use tuning::{Edit, Tuning};
