//! This module converts between times and places along the timeline, and picks the ruler's marks.

use egui::Rangef;

use super::animation::Animation;
use crate::params::keys::LATEST_TIME;

/// Numbered marks are at least this many points apart.
const LABEL_SPACING: f64 = 64.0;
/// The pointer snaps to frames where they are at least this wide, and otherwise to round times that are.
const NARROWEST_STEP: f64 = 3.0;
/// The pointer takes hold of whatever is this near.
pub const REACH: f32 = 7.0;
const SHORTEST_SPAN: f64 = 0.05;

/// These seconds are in sight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: f64,
    pub length: f64,
}

impl Span {
    /// Returns the span with `time` in the same place, and all else `factor` times as far from it.
    pub fn zoomed(self, factor: f64, time: f64) -> Self {
        let length = (self.length / factor).clamp(SHORTEST_SPAN, LATEST_TIME);
        Self { start: time - (time - self.start) * length / self.length, length }.moved(0.0)
    }

    pub fn moved(self, seconds: f64) -> Self {
        Self { start: (self.start + seconds).clamp(0.0, LATEST_TIME), ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scale {
    pub span: Span,
    /// The span lies between these places. A margin on each side keeps a key at either end whole.
    x: Rangef,
}

impl Scale {
    pub fn new(span: Span, area: Rangef) -> Self {
        let left = area.min + 10.0;
        Self { span, x: Rangef::new(left, (area.max - 28.0).max(left + 1.0)) }
    }

    pub fn seconds_in(&self, points: f32) -> f64 {
        f64::from(points / self.x.span()) * self.span.length
    }

    pub fn x_of(&self, time: f64) -> f32 {
        self.x.min + ((time - self.span.start) / self.span.length).clamp(-1.0, 2.0) as f32 * self.x.span()
    }

    pub fn time_at(&self, x: f32) -> f64 {
        self.span.start + self.seconds_in(x - self.x.min)
    }

    /// Returns the seconds between numbered marks.
    pub fn label_step(&self) -> f64 {
        round_step(self.seconds_in(1.0) * LABEL_SPACING)
    }

    /// Returns the nearest time that the pointer can mean at this scale.
    pub fn snap(&self, animation: &Animation, time: f64) -> f64 {
        let narrowest = self.seconds_in(1.0) * NARROWEST_STEP;
        let step = if narrowest > animation.frame_seconds { round_step(narrowest) } else { animation.frame_seconds };
        let end = animation.loop_end_near(time, self.seconds_in(REACH / 2.0));
        end.unwrap_or_else(|| animation.nearest_frame((time / step).round() * step))
    }
}

/// Returns the first of 1, 2, 5, 10 and so on, or of their tenths and so on, that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}
