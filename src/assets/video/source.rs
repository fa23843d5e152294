//! This module gives one interface to every texture that moves: a video, an animated image or the camera.

use std::sync::Arc;

use parking_lot::Mutex;

use super::camera::{self, Camera};
use super::clip::Clip;
use super::decoder::VideoDecoder;
use super::frame_source::FrameBytes;
use crate::assets::devices::CaptureDevices;

enum VideoSource {
    File(VideoDecoder),
    Camera { newest: Mutex<Option<FrameBytes>>, blank: FrameBytes },
}

pub struct Video {
    pub size: [u32; 2],
    source: VideoSource,
}

impl Video {
    /// Waits for the first frame, so that a file which cannot be decoded fails here.
    pub fn play(clip: Clip, on_frame: impl Fn() + Send + 'static) -> Result<Self, String> {
        let decoder = VideoDecoder::open(clip, on_frame)?;
        Ok(Self { size: decoder.clip.size, source: VideoSource::File(decoder) })
    }

    /// Returns a video that is black until a camera is plugged in.
    pub(in crate::assets) fn camera() -> Self {
        let blank = Arc::new([0, 0, 0, 255].repeat(camera::FRAME_BYTES / 4));
        Self { size: camera::SIZE, source: VideoSource::Camera { newest: Mutex::default(), blank } }
    }

    pub fn clip(&self) -> Option<&Clip> {
        match &self.source {
            VideoSource::File(decoder) => Some(&decoder.clip),
            VideoSource::Camera { .. } => None,
        }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.source, VideoSource::Camera { .. })
    }

    /// Takes the camera's newest picture, if that is this video's source. Call it before each frame.
    pub fn plug(&self, devices: &CaptureDevices) {
        if let VideoSource::Camera { newest, .. } = &self.source {
            *newest.lock() = devices.camera.as_ref().and_then(Camera::newest);
        }
    }

    /// Returns the frame for `time`. Without `wait`, it returns the nearest earlier frame that is ready, if any.
    pub fn frame_at(&self, time: f64, wait: bool) -> Result<Option<FrameBytes>, String> {
        match &self.source {
            VideoSource::File(decoder) if wait => decoder.exact_frame(time),
            VideoSource::File(decoder) => decoder.nearest_frame(time),
            VideoSource::Camera { newest, blank } => Ok(Some(newest.lock().as_ref().unwrap_or(blank).clone())),
        }
    }
}
