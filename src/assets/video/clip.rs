//! This module describes a video or an animated image as frames at a steady rate.

use std::path::Path;
use std::sync::Arc;

use super::animation::Animation;
use super::frame_source::FrameSource;
use super::stream::Stream;
use super::stream_reader::StreamReader;
use crate::effect::Space;

#[derive(Clone)]
enum ClipFile {
    Stream(Arc<Stream>),
    Animation(Arc<Animation>),
}

#[derive(Clone)]
pub struct Clip {
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u64,
    /// This is set if its frames have sRGB's transfer curve, rather than video's usual one.
    pub is_srgb: bool,
    /// These say what of the file cannot be shown.
    pub warnings: Vec<String>,
    /// This is the timestamp of its first frame, in seconds.
    pub(in crate::assets) start: f64,
    file: ClipFile,
}

impl Clip {
    /// Asks ffmpeg about a video file. The colours of `Space::Data` are left as they are.
    pub fn probe(path: &Path, space: Space) -> Result<Self, String> {
        let mut warnings = Vec::new();
        let stream = Stream::probe(path, space, &mut warnings)?;
        Ok(Self {
            size: stream.size,
            fps: stream.timing.fps,
            frames: stream.timing.frames,
            is_srgb: stream.is_srgb,
            warnings,
            start: stream.timing.start,
            file: ClipFile::Stream(stream.into()),
        })
    }

    pub(in crate::assets) fn of_animation(animation: Animation, warnings: Vec<String>) -> Self {
        Self {
            size: animation.header.size,
            fps: animation.fps,
            frames: animation.frames,
            is_srgb: true,
            warnings,
            start: 0.0,
            file: ClipFile::Animation(animation.into()),
        }
    }

    pub fn is_animated_image(&self) -> bool {
        matches!(self.file, ClipFile::Animation(_))
    }

    /// Fails if the file is cut short before frame `number`.
    pub(super) fn check_has(&self, number: u64) -> Result<(), String> {
        match &self.file {
            ClipFile::Stream(stream) if stream.timing.cut_at.is_some_and(|cut| number >= cut) => {
                Err(format!("it {}; give a whole file, or a shorter `--duration`", stream.timing.describe_cut()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn frame_source(&self) -> Box<dyn FrameSource + '_> {
        match &self.file {
            ClipFile::Stream(stream) => Box::new(StreamReader::new(stream)),
            ClipFile::Animation(animation) => Box::new(animation.frame_source()),
        }
    }
}
