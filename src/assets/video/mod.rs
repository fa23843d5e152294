//! This module gives the frames of whatever moves: a video file, an animated image or the camera.
//!
//! A [`Clip`] describes a file, a `FrameSource` decodes its frames, and `decoder.rs` runs that ahead of the clock.

mod animation;
mod camera;
mod clip;
mod decoder;
mod frame_rate;
mod frame_source;
mod source;
mod stream;
mod stream_reader;
mod timing;

pub use animation::{Animation, Delays};
pub use camera::Camera;
pub use clip::Clip;
pub use source::Video;
