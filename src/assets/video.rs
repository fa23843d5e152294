//! A texture that changes with time: a video or an animated image, the camera, or the picture of a sound.

use std::sync::Arc;

use parking_lot::Mutex;

use super::camera::{self, Camera};
use super::clip::Clip;
use super::sound::Microphone;
use super::video_decoder::VideoDecoder;

/// A frame's number, which keeps counting through the loops, and its RGBA bytes.
pub type Frame = (u64, Arc<Vec<u8>>);

/// Gives a clip's frames. It is quickest when they are asked for in order.
pub(super) trait Decoder {
    /// Returns the frame's RGBA bytes.
    fn frame(&mut self, number: u64) -> Result<Arc<Vec<u8>>, String>;
}

/// What the user has turned on. Loading an effect never opens a device: the window plugs these in.
#[derive(Default)]
pub struct CaptureDevices {
    pub camera: Option<Camera>,
    pub microphone: Option<Arc<Microphone>>,
}

enum Source {
    File(VideoDecoder),
    Camera { shown: Mutex<Option<Frame>>, blank: Frame },
}

pub struct Video {
    pub size: [u32; 2],
    source: Source,
}

impl Video {
    /// Waits for the first frame, so that a damaged file fails here.
    pub fn play(clip: Clip, on_frame: impl Fn() + Send + 'static) -> Result<Self, String> {
        VideoDecoder::open(clip, on_frame)
            .map(|video_decoder| Self { size: video_decoder.clip.size, source: Source::File(video_decoder) })
    }

    pub(super) fn camera() -> Self {
        let blank = (0, Arc::new([0, 0, 0, 255].repeat(camera::FRAME_BYTES / 4)));
        Self { size: camera::SIZE, source: Source::Camera { shown: Mutex::default(), blank } }
    }

    pub fn clip(&self) -> Option<&Clip> {
        if let Source::File(video_decoder) = &self.source { Some(&video_decoder.clip) } else { None }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.source, Source::Camera { .. })
    }

    /// Call it before each frame.
    pub fn plug(&self, devices: &CaptureDevices) {
        match &self.source {
            Source::File(_) => {}
            Source::Camera { shown, .. } => *shown.lock() = devices.camera.as_ref().and_then(Camera::newest),
        }
    }

    /// The frame for `time`. Without `wait`, the nearest before it that is ready, if any.
    pub fn frame_at(&self, time: f64, wait: bool) -> Result<Option<Arc<Vec<u8>>>, String> {
        match &self.source {
            Source::File(video_decoder) => Ok(video_decoder.frame_at(time, wait)?.map(|frame| frame.1)),
            Source::Camera { shown, blank } => Ok(Some(shown.lock().as_ref().unwrap_or(blank).1.clone())),
        }
    }
}
