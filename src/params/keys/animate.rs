//! Gives the values that keys come to at a time.

use std::collections::HashSet;

use super::list::{Ease, Key};
use super::track::{Motion, Role, Track, Tracks};
use crate::effect::{Effect, ParameterLocation};
use crate::params::values::Values;

impl Values {
    /// Returns the values at `time`. They still carry their keys, so they can be moved to any other time.
    pub fn at(&self, effect: &Effect, time: f64) -> Self {
        let mut values = self.clone();
        for (name, track) in self.moving_tracks() {
            if let Some(parameter) = effect.parameters.get(name) {
                values.set(parameter, track.value_at(parameter, time));
            } else {
                values.set_file(effect, name, track.keys[track.keys.index_at(time)].value.as_str());
            }
        }
        values
    }

    /// Returns the user's tracks, in the order of the effect's parameters and then of its slots.
    pub fn tracks(&self) -> impl Iterator<Item = (&String, &Track)> {
        self.tracks.iter().filter(|(_, track)| track.role != Role::Derived)
    }

    pub fn track(&self, name: &str) -> Option<&Track> {
        self.tracks.get(name).filter(|track| track.role != Role::Derived)
    }

    /// Returns the track of `name`, unless a tweak wins over it.
    pub fn playing_track(&self, name: &str) -> Option<&Track> {
        self.tracks.get(name).filter(|track| track.role == Role::Playing)
    }

    /// Tells whether the tracks of both were made at once, from the same keys and the same version of the effect.
    pub fn shares_tracks_with(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.tracks, &*other.tracks)
    }

    pub fn is_animated(&self) -> bool {
        self.moving_tracks().next().is_some()
    }

    fn moving_tracks(&self) -> impl Iterator<Item = (&String, &Track)> {
        self.tracks.iter().filter(|(_, track)| track.role != Role::Overruled)
    }

    fn rebuilt_tracks(&self) -> impl Iterator<Item = &Track> {
        self.moving_tracks().map(|(_, track)| track).filter(|track| track.motion == Motion::Rebuilt)
    }

    /// Returns a number that is the same for two times unless something is rebuilt between them.
    pub fn rebuilds_before(&self, time: f64) -> usize {
        self.rebuilt_tracks().map(|track| track.keys.index_at(time)).sum()
    }

    /// Returns the values at each time that has overrides, files or buffer lengths which no earlier time had.
    pub fn at_each_rebuild<'a>(&'a self, effect: &'a Effect) -> impl Iterator<Item = (f64, Self)> + 'a {
        let tracks: Vec<&Track> = self.rebuilt_tracks().collect();
        let mut seen = HashSet::new();
        let times = key_times(tracks.iter().copied()).into_iter().filter(move |&time| {
            let state = tracks.iter().map(|track| &track.keys[track.keys.index_at(time)].value);
            seen.insert(state.collect::<Vec<_>>())
        });
        times.map(|time| (time, self.at(effect, time)))
    }

    /// Adds `tracks`, moves to time 0, and works out the overrides that follow others.
    pub(in crate::params) fn animated(mut self, effect: &Effect, tracks: Tracks) -> Self {
        self.tracks = tracks.into();
        let underived = self.at(effect, 0.0);
        let mut values = underived.with_derived_overrides(effect);
        let derived = underived.derived_tracks(effect);
        if !derived.is_empty() {
            values.tracks.extend(derived);
        }
        values
    }

    /// Returns a track for each override that follows a keyed one.
    fn derived_tracks(&self, effect: &Effect) -> Tracks {
        let is_override = |name: &String| {
            effect.parameters.get(name).is_some_and(|it| matches!(it.location, ParameterLocation::Override { .. }))
        };
        let times = key_times(self.moving_tracks().filter(|(name, _)| is_override(name)).map(|(_, track)| track));
        if times.is_empty() {
            return Tracks::new();
        }
        let followers = effect.derived_overrides(&self.overrides(effect));
        let followers = followers.iter().filter_map(|(name, _)| effect.parameters.get(name));
        let followers: Vec<_> = followers.filter(|it| !self.tracks.contains_key(&it.name)).collect();
        if followers.is_empty() {
            return Tracks::new();
        }
        let steps: Vec<Self> = times.iter().map(|&time| self.at(effect, time).with_derived_overrides(effect)).collect();
        let tracks = followers.into_iter().map(|parameter| {
            let components: Vec<Vec<f64>> = steps.iter().map(|values| values.of(parameter).to_vec()).collect();
            let keys = times.iter().zip(&components);
            let keys = keys.map(|(&time, value)| Key { time, value: parameter.to_json(value), ease: Ease::Step });
            (parameter.name.clone(), Track::new(keys.collect(), components, Motion::Rebuilt, Role::Derived))
        });
        tracks.collect()
    }
}

/// Returns each time at which any of `tracks` has a key, in order.
pub(super) fn key_times<'a>(tracks: impl Iterator<Item = &'a Track>) -> Vec<f64> {
    let mut times: Vec<f64> = tracks.flat_map(|track| track.keys.iter().map(|key| key.time)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}
