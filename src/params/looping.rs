//! Defines the range of time that an effect repeats.

use super::values::Values;
use crate::effect::{Effect, Scene};

/// A frame that is meant to start a lap may fall short of it by this long, through rounding.
const SLACK_SECONDS: f64 = 0.5e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loop {
    pub start: f64,
    pub end: f64,
}

impl Loop {
    /// There is no loop unless its end comes after its start.
    pub fn of(effect: &Effect, values: &Values) -> Option<Self> {
        let start = values.setting(effect, Scene::LOOP_START).map_or(0.0, |start| start[0].max(0.0));
        let end = values.setting(effect, Scene::LOOP_END)?[0];
        (end - start >= Scene::SHORTEST_LOOP).then_some(Self { start, end })
    }

    pub fn length(self) -> f64 {
        self.end - self.start
    }

    /// Returns the effect's time once the clock has run for `time`. What lies before the start plays once.
    pub fn wrap(self, time: f64) -> f64 {
        let laps = ((time + SLACK_SECONDS - self.start) / self.length()).floor();
        if laps < 1.0 { time } else { (time - laps * self.length()).max(self.start) }
    }
}

/// Works like [`Loop::wrap`], where there may be no loop.
pub fn wrapped(looping: Option<Loop>, time: f64) -> f64 {
    looping.map_or(time, |looping| looping.wrap(time))
}
