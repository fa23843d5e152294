//! This module owns what is plugged into the window: MIDI and OSC controllers, the camera, the microphone and the speaker.

mod hardware;
mod hub;
pub mod osc;
mod signal;
mod switches;

pub use hub::Controllers;
pub use osc::LONGEST_FADE;
pub use signal::Signal;
pub use switches::{Device, LearnTarget, Switches};
