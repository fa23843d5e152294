//! This module shows the timeline: a ruler with the loop, and a lane for each parameter that has keys.

mod animation;
mod diamonds;
mod graph;
mod key_button;
mod lane_drawings;
mod lanes;
mod pane;
mod ruler;
mod scale;
mod selection;
mod tools;

pub use key_button::{key_all, key_buttons, key_instead_of_setting};
pub use pane::Timeline;
