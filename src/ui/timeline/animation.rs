//! This module gathers what every part of the timeline reads of the effect, its keys and its clock.

use crate::effect::{Effect, Scene};
use crate::live::Transport;
use crate::params::keys::{LATEST_TIME, microseconds};
use crate::params::{Edit, Loop, Values};
use crate::ui::command::Command;
use crate::ui::view::View;

#[derive(Clone, Copy)]
pub struct Animation<'a> {
    pub effect: &'a Effect,
    /// These carry the tracks, also during a crossfade.
    pub values: &'a Values,
    pub looping: Option<Loop>,
    pub time: f64,
    pub is_paused: bool,
    pub frame_seconds: f64,
}

impl<'a> Animation<'a> {
    pub fn of(view: &View<'a>) -> Option<Self> {
        let effect = view.parameter_store.effect()?;
        let values = view.parameter_store.settled_values();
        Some(Self {
            effect,
            values,
            looping: Loop::of(effect, values),
            time: view.clock.time(),
            is_paused: view.clock.is_paused(),
            frame_seconds: view.clock.frame_seconds(),
        })
    }

    /// Returns the time of the nearest frame, or an end of the loop if that is as near.
    pub fn nearest_frame(&self, time: f64) -> f64 {
        let frame = (time / self.frame_seconds).round() * self.frame_seconds;
        self.loop_end_near(time, self.frame_seconds / 2.0).unwrap_or(frame).clamp(0.0, LATEST_TIME)
    }

    pub fn loop_end_near(&self, time: f64, reach: f64) -> Option<f64> {
        self.looping.iter().flat_map(|looping| [looping.start, looping.end]).find(|end| (end - time).abs() <= reach)
    }

    /// Returns where a key for `name` goes: on the one under the playhead, or else on the nearest frame.
    pub fn key_time(&self, name: &str) -> f64 {
        let is_on_key = self.values.track(name).is_some_and(|track| track.keys.key_at(self.time).is_some());
        if is_on_key { self.time } else { self.nearest_frame(self.time) }
    }

    pub fn last_key_time(&self) -> Option<f64> {
        self.values.tracks().filter_map(|(_, track)| Some(track.keys.last()?.time)).reduce(f64::max)
    }

    /// Pauses the clock at `time`.
    pub fn stop_at(&self, time: f64, commands: &mut Vec<Command>) {
        if !self.is_paused || microseconds(time) != microseconds(self.time) {
            commands.extend([Transport::Pause, Transport::Seek(time)].map(Command::Transport));
        }
    }

    /// Sets a key with the value that `name` has at `time` anyway, and stops there.
    pub fn add_key(&self, name: &str, time: f64, commands: &mut Vec<Command>) {
        let value = self.values.at(self.effect, time).to_json(self.effect, name);
        commands.push(Command::Edit(self.values.key_edit(name, time, value)));
        self.stop_at(time, commands);
    }
}

pub fn set_loop(looping: Loop, commands: &mut Vec<Command>) {
    let ends = [(Scene::LOOP_START, looping.start), (Scene::LOOP_END, looping.end)];
    commands.extend(ends.map(|(name, time)| Command::Edit(Edit::Set(name.into(), vec![time]))));
}
