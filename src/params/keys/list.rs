//! Defines a keyframe, its ease, and the sorted list of one parameter's keyframes.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::params::copy_on_write::CopyOnWrite;

/// One effect may have this many keys in all.
pub const MAX_KEYS: usize = 50_000;
pub const LATEST_TIME: f64 = 1e6;

/// These are lists by the name of a parameter or a slot. An empty list says that it has no keys.
pub type KeyLists = IndexMap<String, KeyList>;

/// Keys are told apart by the microsecond, so that a frame meets its key whatever rounding its time has had.
pub fn microseconds(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}

/// How a value moves from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ease {
    #[default]
    Linear,
    Smooth,
    In,
    Out,
    Step,
}

impl Ease {
    pub const ALL: [Self; 5] = [Self::Linear, Self::Smooth, Self::In, Self::Out, Self::Step];

    pub fn word(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Smooth => "smooth",
            Self::In => "in",
            Self::Out => "out",
            Self::Step => "step",
        }
    }

    /// Returns how far the value has come, once this share of the time has passed.
    pub fn apply(self, share: f64) -> f64 {
        match self {
            Self::Linear => share,
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::In => share * share,
            Self::Out => share * (2.0 - share),
            Self::Step => 0.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub time: f64,
    /// For a slot, null stands for its own file.
    pub value: Value,
    /// This shapes the stretch that starts at this key.
    #[serde(default)]
    pub ease: Ease,
}

impl Key {
    /// Tells whether a slot can take its value.
    pub(in crate::params) fn names_a_file(&self) -> bool {
        self.value.is_string() || self.value.is_null()
    }
}

/// The keys of one parameter or slot, in order, and each at a time of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Key>")]
pub struct KeyList(CopyOnWrite<Vec<Key>>);

/// Of two keys at one time, the one that is given later stays.
impl From<Vec<Key>> for KeyList {
    fn from(mut keys: Vec<Key>) -> Self {
        for key in &mut keys {
            key.time = microseconds(key.time.clamp(0.0, LATEST_TIME)) as f64 / 1e6;
        }
        keys.reverse();
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        keys.dedup_by(|a, b| a.time == b.time);
        Self(keys.into())
    }
}

impl FromIterator<Key> for KeyList {
    fn from_iter<Keys: IntoIterator<Item = Key>>(keys: Keys) -> Self {
        Vec::from_iter(keys).into()
    }
}

impl std::ops::Deref for KeyList {
    type Target = [Key];

    fn deref(&self) -> &[Key] {
        &self.0
    }
}

impl KeyList {
    /// Returns how many keys lie at or before `time`.
    pub fn count_up_to(&self, time: f64) -> usize {
        self.partition_point(|key| key.time <= time + 0.5e-6)
    }

    /// Returns the index of the last key that `time` has reached, or else of the first.
    pub fn index_at(&self, time: f64) -> usize {
        self.count_up_to(time).saturating_sub(1)
    }

    pub fn key_at(&self, time: f64) -> Option<&Key> {
        self.get(self.index_at(time)).filter(|key| microseconds(key.time) == microseconds(time))
    }

    /// Sets the key at `time`. A new one takes the ease of the stretch that it lies in.
    pub fn with(&self, time: f64, value: Value) -> Self {
        let ease = self.get(self.index_at(time)).map(|key| key.ease).unwrap_or_default();
        self.iter().cloned().chain([Key { time, value, ease }]).collect()
    }

    pub fn without(&self, time: f64) -> Self {
        self.iter().filter(|key| microseconds(key.time) != microseconds(time)).cloned().collect()
    }
}
