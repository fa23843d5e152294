//! Moving pictures from a file, as frames at a steady rate: a video, or an animated image.

use std::path::Path;
use std::sync::Arc;

use super::animation::Animation;
use super::stream::Stream;
use super::video::Decoder;
use crate::effect::Space;

#[derive(Clone)]
enum Source {
    Stream(Arc<Stream>),
    Animation(Arc<Animation>),
}

#[derive(Clone)]
pub struct Clip {
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u64,
    /// Whether its frames have sRGB's transfer curve, rather than video's usual one.
    pub is_srgb: bool,
    /// What of the file cannot be shown.
    pub warnings: Vec<String>,
    /// The timestamp of its first frame, in seconds.
    pub(super) start: f64,
    source: Source,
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
            source: Source::Stream(stream.into()),
        })
    }

    pub(super) fn of_animation(animation: Animation, warnings: Vec<String>) -> Self {
        Self {
            size: animation.header.size,
            fps: animation.fps,
            frames: animation.frames,
            is_srgb: true,
            warnings,
            start: 0.0,
            source: Source::Animation(animation.into()),
        }
    }

    pub fn is_animated_image(&self) -> bool {
        matches!(self.source, Source::Animation(_))
    }

    /// Fails if the file is cut short before frame `number`.
    pub(super) fn check_has(&self, number: u64) -> Result<(), String> {
        match &self.source {
            Source::Stream(stream) if stream.timing.cut_at.is_some_and(|cut| number >= cut) => {
                Err(format!("it {}; give a whole file, or a shorter `--duration`", stream.timing.describe_cut()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn decoder(&self) -> Box<dyn Decoder + '_> {
        match &self.source {
            Source::Stream(stream) => Box::new(stream.decoder()),
            Source::Animation(animation) => Box::new(animation.decoder()),
        }
    }
}
