//! This module holds the camera and the microphone that the user has turned on.

use std::sync::Arc;

use super::sound::Microphone;
use super::video::Camera;

/// Loading an effect never opens a device. The window opens them, and plugs them into the assets that want them.
#[derive(Default)]
pub struct CaptureDevices {
    pub camera: Option<Camera>,
    pub microphone: Option<Arc<Microphone>>,
}
