//! The values that an effect runs with: tuning them, keeping them in presets and state, and packing them.

mod blend;
mod budget;
mod camera;
mod defaults;
mod history;
mod keyboard;
mod look;
mod midi;
mod orphans;
mod pack;
pub mod preset;
mod reconcile;
mod shared;
mod shelf;
pub mod sky;
mod stage;
pub mod state;
mod tuning;

pub use budget::{Limits, SHADOW_SIDE};
pub use camera::{Camera, DEPTH_RANGE};
pub use defaults::Selection;
pub use keyboard::Keyboard;
pub use look::{Assignment, Look, Values};
pub use midi::Controller;
pub use orphans::orphaned_presets;
pub use pack::{Drag, Framing, Inputs, Integrals, Moment, Mouse, Run, Span};
pub use shelf::Shelf;
pub use stage::Stage;
pub use tuning::{Edit, Tuning};
