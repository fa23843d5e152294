//! This module gives the samples of a sound at any time, and what a shader gets of them.

mod beat;
mod microphone;
mod playhead;
mod sample;
mod source;
mod spectrum;
mod track;

pub use microphone::Microphone;
pub use playhead::Playhead;
pub use sample::{SAMPLE_RATE, Sample, sample_at};
pub use source::Sound;
