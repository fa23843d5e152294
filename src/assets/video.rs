//! A texture that changes with time: a video or an animated image, the camera, or the picture of a sound.

use std::sync::Arc;

use parking_lot::Mutex;

use super::camera::{self, Camera};
use super::clip::Clip;
use super::sound::{Input, Sound};
use super::spectrum::{self, Analyser};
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
pub struct Devices {
    pub camera: Option<Camera>,
    pub microphone: Option<Arc<Input>>,
}

enum Source {
    File(VideoDecoder),
    Camera { shown: Mutex<Option<Frame>>, blank: Frame },
    Sound(Arc<Sound>, Box<Mutex<Analyser>>),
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

    pub(super) fn of_sound(sound: Sound) -> Self {
        Self { size: spectrum::SIZE, source: Source::Sound(Arc::new(sound), Box::default()) }
    }

    pub fn clip(&self) -> Option<&Clip> {
        if let Source::File(video_decoder) = &self.source { Some(&video_decoder.clip) } else { None }
    }

    pub fn sound(&self) -> Option<&Arc<Sound>> {
        if let Source::Sound(sound, _) = &self.source { Some(sound) } else { None }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.source, Source::Camera { .. })
    }

    /// Call it before each frame.
    pub fn plug(&self, devices: &Devices) {
        match &self.source {
            Source::File(_) => {}
            Source::Camera { shown, .. } => *shown.lock() = devices.camera.as_ref().and_then(Camera::newest),
            Source::Sound(sound, _) => sound.plug(devices.microphone.as_ref()),
        }
    }

    /// The frame for `time`. Without `wait`, the nearest before it that is ready, if any.
    pub fn frame_at(&self, time: f64, wait: bool) -> Result<Option<Frame>, String> {
        match &self.source {
            Source::File(video_decoder) => video_decoder.frame_at(time, wait),
            Source::Camera { shown, blank } => Ok(Some(shown.lock().as_ref().unwrap_or(blank).clone())),
            // No texture shows it, so it is decoded only if something listens.
            Source::Sound(sound, _) if sound.is_of_clip() => Ok(None),
            Source::Sound(sound, analyser) => Ok(Some((0, analyser.lock().at(sound, time, wait)?.texels.clone()))),
        }
    }

    /// The level of all of a sound, and of its bass, mid and treble. Zeros for a picture.
    pub fn levels_at(&self, time: f64, wait: bool) -> Result<[f64; 4], String> {
        let Source::Sound(sound, analyser) = &self.source else { return Ok([0.0; 4]) };
        Ok(analyser.lock().at(sound, time, wait)?.levels)
    }
}
