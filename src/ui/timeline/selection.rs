//! This module holds which keys are selected, and makes the edits that act on them.

use std::collections::{BTreeMap, BTreeSet};

use crate::params::keys::{Ease, Key, KeyList, Track, microseconds};
use crate::params::{Edit, Values};

/// A key is known by its track's name and its time, so a selection outlives edits and reloads.
#[derive(Clone, Default, PartialEq)]
pub struct KeySelection(BTreeMap<String, BTreeSet<i64>>);

impl KeySelection {
    pub fn of(name: &str, time: f64) -> Self {
        let mut selection = Self::default();
        selection.extend(name, [time]);
        selection
    }

    pub fn extend(&mut self, name: &str, times: impl IntoIterator<Item = f64>) {
        self.0.entry(name.to_owned()).or_default().extend(times.into_iter().map(microseconds));
    }

    pub fn toggle(&mut self, name: &str, time: f64) {
        let times = self.0.entry(name.to_owned()).or_default();
        if !times.remove(&microseconds(time)) {
            times.insert(microseconds(time));
        }
    }

    pub fn contains(&self, name: &str, time: f64) -> bool {
        self.0.get(name).is_some_and(|times| times.contains(&microseconds(time)))
    }

    /// Returns the selected keys that `values` still has, each with its track.
    pub fn keys<'a>(&'a self, values: &'a Values) -> impl Iterator<Item = (&'a Track, &'a Key)> {
        let tracks = self.0.iter().filter_map(|(name, times)| Some((values.track(name)?, times)));
        tracks.flat_map(|(track, times)| {
            times.iter().filter_map(move |&time| Some((track, track.keys.key_at(time as f64 / 1e6)?)))
        })
    }

    pub fn first_time(&self, values: &Values) -> Option<f64> {
        self.keys(values).map(|(_, key)| key.time).reduce(f64::min)
    }

    /// Returns the edit that puts what `change` makes of each selected key in its place. Those win over other keys.
    fn edit(&self, values: &Values, change: impl Fn(Key) -> Option<Key>) -> Edit {
        let lists = self.0.keys().filter_map(|name| {
            let keys = values.track(name)?.keys.iter().cloned();
            let (selected, others): (Vec<Key>, Vec<Key>) = keys.partition(|key| self.contains(name, key.time));
            let is_changed = !selected.is_empty();
            let keys: KeyList = others.into_iter().chain(selected.into_iter().filter_map(&change)).collect();
            is_changed.then(|| (name.clone(), keys))
        });
        Edit::Keys(lists.collect())
    }

    pub fn deleted(&self, values: &Values) -> Edit {
        self.edit(values, |_| None)
    }

    pub fn eased(&self, values: &Values, ease: Ease) -> Edit {
        self.edit(values, |key| Some(Key { ease, ..key }))
    }

    /// Returns the edit that moves the keys by these seconds, but none before 0, and the selection after it.
    fn moved(&self, values: &Values, seconds: f64) -> (Edit, Self) {
        let shift = microseconds(seconds.max(-self.first_time(values).unwrap_or(0.0)));
        (self.edit(values, |key| Some(shifted(key, shift))), self.shifted(shift))
    }

    /// Returns the edit that repeats the keys from `time` on, and the selection of those copies.
    pub fn copied(&self, values: &Values, time: f64) -> (Edit, Self) {
        let shift = microseconds(time) - microseconds(self.first_time(values).unwrap_or(0.0));
        let lists = self.0.keys().filter_map(|name| {
            let keys = &values.track(name)?.keys;
            let copies = keys.iter().filter(|key| self.contains(name, key.time)).map(|key| shifted(key.clone(), shift));
            Some((name.clone(), keys.iter().cloned().chain(copies).collect()))
        });
        (Edit::Keys(lists.collect()), self.shifted(shift))
    }

    fn shifted(&self, shift: i64) -> Self {
        let shift_all = |times: &BTreeSet<i64>| times.iter().map(|time| time + shift).collect();
        Self(self.0.iter().map(|(name, times)| (name.clone(), shift_all(times))).collect())
    }
}

fn shifted(key: Key, shift: i64) -> Key {
    Key { time: (microseconds(key.time) + shift) as f64 / 1e6, ..key }
}

/// A move starts from the keys as they were when the drag began, so that those which it passes over come back.
pub struct KeyMove {
    values: Values,
    selection: KeySelection,
    /// The key that is dragged started at this time.
    pub from: f64,
    seconds: f64,
}

impl KeyMove {
    pub fn new(values: &Values, selection: &KeySelection, from: f64) -> Self {
        Self { values: values.clone(), selection: selection.clone(), from, seconds: 0.0 }
    }

    /// Takes the dragged key to `time`, and `selection` with it. There is no edit if it is there already.
    pub fn to(&mut self, time: f64, selection: &mut KeySelection) -> Option<Edit> {
        if std::mem::replace(&mut self.seconds, time - self.from) == self.seconds {
            return None;
        }
        let (edit, moved) = self.selection.moved(&self.values, self.seconds);
        *selection = moved;
        Some(edit)
    }
}
