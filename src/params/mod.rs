//! The values that an effect runs with: tuning them, keeping them in presets and state, and packing them.

mod blend;
mod budget;
mod camera;
mod defaults;
mod history;
mod keyboard;
mod midi;
mod orphans;
mod pack;
pub mod preset;
mod preset_folder;
mod reconcile;
mod shared;
pub mod sky;
mod stage;
pub mod state;
mod store;
mod user_values;

pub use budget::{Limits, SHADOW_SIDE};
pub use camera::{Camera, DEPTH_RANGE, Eye};
pub use defaults::Selection;
pub use keyboard::Keyboard;
pub use midi::Controller;
pub use orphans::orphaned_presets;
pub use pack::{Drag, Framing, Inputs, Integrals, Moment, Mouse, Run, Span};
pub use preset_folder::PresetFolder;
pub use stage::Stage;
pub use store::{Edit, ParameterStore};
pub use user_values::{Assignment, UserValues, Values};
