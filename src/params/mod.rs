//! Owns the values that an effect runs with: it edits them, keeps them in presets and state, and packs them for
//! shaders.

mod assignment;
mod blend;
mod camera;
mod canvas;
mod convert;
mod copy_on_write;
mod defaults;
mod edit;
mod history;
mod keyboard;
mod limits;
mod midi;
mod midi_mapping;
mod mouse;
mod orphans;
mod pack;
pub mod preset;
mod preset_folder;
mod reconcile;
mod scene_state;
mod sizes;
pub mod sky;
pub mod state;
mod store;
mod user_values;
mod values;

pub use assignment::Assignment;
pub use camera::{Camera, DEPTH_RANGE, Eye};
pub use canvas::Viewport;
pub use edit::{Edit, Selection};
pub use keyboard::Keyboard;
pub use limits::{Limits, SHADOW_SIDE};
pub use midi::Controller;
pub use mouse::{Drag, Mouse};
pub use orphans::orphaned_presets;
pub use pack::{DrawInputs, Framing, Inputs, Integrals, Moment, UpdateRate};
pub use preset_folder::PresetFolder;
pub use scene_state::SceneState;
pub use store::ParameterStore;
pub use user_values::UserValues;
pub use values::Values;
