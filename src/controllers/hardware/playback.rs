//! This module tells the speaker's thread where the clock is in a sound.

use std::sync::Arc;
use std::time::Instant;

use crate::assets::Sound;

/// The clock stood at `time` in `sound` at the instant `at`, and was running at `speed`.
#[derive(Clone)]
#[cfg_attr(not(feature = "devices"), expect(dead_code, reason = "only the speaker reads it"))]
pub struct PlaybackPosition {
    pub sound: Arc<Sound>,
    pub time: f64,
    pub at: Instant,
    pub speed: f64,
}
