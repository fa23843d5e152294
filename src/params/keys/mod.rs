//! Animates values by keyframes.
//!
//! A [`KeyList`] is what the user has set, and holds values as presets spell them, so it outlives any one version of
//! the effect. A [`Track`] is such a list as one version reads it. [`Values`](super::Values) carry their tracks.

mod animate;
mod bake;
mod editing;
pub(super) mod list;
pub(super) mod text;
pub(super) mod track;
mod user_keys;

pub use list::{Ease, Key, KeyList, KeyLists, LATEST_TIME, MAX_KEYS, microseconds};
pub use track::{Motion, Role, Track};
