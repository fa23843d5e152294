//! This module owns what is plugged into the window: MIDI and OSC controllers, the camera, the microphone and the speaker.

mod hardware;
mod hub;
pub mod osc;

pub use hub::{Controllers, Device, Signal, Switches};
pub use osc::LONGEST_FADE;
