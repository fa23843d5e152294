//! This module works out which frames an export has, and at what rates it is drawn and stepped.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::settings::{DEFAULT_SECONDS, ExportSettings};

/// The frames and the simulation steps in a second. They differ where an effect with an `@fps` of its own lies over
/// a video, or goes into a GIF.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    pub frames: f64,
    pub steps: f64,
}

impl Rates {
    /// `default_fps` is the rate that the effect or its video gives, and `effect_fps` is the effect's own `@fps`.
    pub fn new(settings: &ExportSettings, default_fps: f64, effect_fps: Option<f64>) -> Self {
        Self {
            frames: settings.fps.unwrap_or(settings.output.format.rate_for(default_fps)),
            steps: settings.fps.or(effect_fps).unwrap_or(default_fps),
        }
    }

    /// Returns the step that `frame` shows.
    pub fn step_of(self, frame: u64) -> u64 {
        if self.frames == self.steps { frame } else { (frame as f64 / self.frames * self.steps).round() as u64 }
    }
}

/// What the frames of an export show.
#[derive(Clone, Copy, PartialEq)]
pub enum ValuesOverTime {
    Constant,
    Blended,
}

#[derive(Debug, PartialEq)]
pub struct Timing {
    /// These frames are written.
    pub frames: Range<u64>,
    /// A blend runs over these seconds, of which the frames may be only a part.
    pub blend_seconds: Range<f64>,
    /// A still has this time, which may lie between two frames.
    pub exact_time: Option<f64>,
}

impl Timing {
    /// `length` is the seconds of the effect's video or sound, if it has one.
    pub fn new(settings: &ExportSettings, fps: f64, length: Option<f64>, values: ValuesOverTime) -> Result<Self> {
        let blends = values == ValuesOverTime::Blended;
        let frames_in = |seconds: f64| (seconds * fps).round() as u64;
        let first = frames_in(settings.time);
        let from_first = |count: u64| first..first.saturating_add(count.max(1));
        let remaining = length.map(|length| frames_in(length).saturating_sub(first)).filter(|&count| count > 0);
        let whole = match (settings.duration.map(frames_in).or(remaining), &settings.frames) {
            (Some(count), _) => from_first(count),
            (None, Some(frames)) if frames.start == first || !blends => frames.clone(),
            (None, Some(_)) => bail!("to draw part of a blend, give the length of all of it with `--duration`"),
            (None, None) => from_first(frames_in(DEFAULT_SECONDS)),
        };
        let blend_seconds = whole.start as f64 / fps..(whole.end - 1) as f64 / fps;
        if settings.output.is_still() && settings.frames.is_none() {
            ensure!(!blends, "a blend needs several frames, or `--frames` and `--duration` to pick one");
            return Ok(Self { frames: from_first(1), blend_seconds, exact_time: Some(settings.time) });
        }
        Ok(Self { frames: settings.frames.clone().unwrap_or(whole), blend_seconds, exact_time: None })
    }
}

#[cfg(test)]
mod tests {
    use super::ValuesOverTime::{Blended, Constant};
    use super::*;
    use crate::export::output::Output;

    fn settings(name: &str) -> ExportSettings {
        ExportSettings::new(Output::new(name).unwrap())
    }

    #[test]
    fn an_effect_keeps_its_own_steps_in_a_gif_and_over_a_video() {
        let in_gif = Rates::new(&settings("a.gif"), 60.0, None);
        assert_eq!(in_gif, Rates { frames: 30.0, steps: 60.0 });
        assert_eq!([0, 1, 2].map(|frame| in_gif.step_of(frame)), [0, 2, 4]);

        let over_video = Rates::new(&settings("a.mp4"), 24.0, Some(60.0));
        assert_eq!([1, 2, 24].map(|frame| over_video.step_of(frame)), [3, 5, 60]);

        let asked = Rates::new(&ExportSettings { fps: Some(25.0), ..settings("a.mp4") }, 24.0, Some(60.0));
        assert_eq!(asked, Rates { frames: 25.0, steps: 25.0 });
    }

    #[test]
    fn the_length_is_the_duration_or_the_rest_of_the_media_or_ten_seconds() {
        let frames = |time, duration, length| {
            Timing::new(&ExportSettings { time, duration, ..settings("a.mp4") }, 30.0, length, Constant).unwrap().frames
        };
        assert_eq!(frames(1.0, Some(2.0), Some(9.0)), 30..90);
        assert_eq!(frames(1.0, None, Some(9.0)), 30..270);
        assert_eq!(frames(9.0, None, Some(9.0)), 270..570);
        assert_eq!(frames(0.0, None, None), 0..300);
        assert_eq!(frames(0.0, Some(0.001), None), 0..1);
    }

    #[test]
    fn a_still_keeps_a_time_between_frames_and_cannot_blend() {
        let still = ExportSettings { time: 0.51, ..settings("a.png") };
        let timing = Timing::new(&still, 10.0, None, Constant).unwrap();
        assert_eq!((timing.frames, timing.exact_time), (5..6, Some(0.51)));
        assert!(Timing::new(&still, 10.0, None, Blended).is_err());
    }

    #[test]
    fn part_of_a_blend_needs_the_length_of_all_of_it() {
        let part = ExportSettings { frames: Some(10..20), ..settings("a_%d.png") };
        assert!(Timing::new(&part, 10.0, None, Blended).is_err());
        let timing = Timing::new(&ExportSettings { duration: Some(4.1), ..part }, 10.0, None, Blended).unwrap();
        assert_eq!(timing, Timing { frames: 10..20, blend_seconds: 0.0..4.0, exact_time: None });
    }
}
