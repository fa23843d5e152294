//! This module keeps the other side of the wipe in step with what the user has chosen, and with the main picture.

use crate::api::LiveEffect;
use crate::live::{Compared, Comparison, FrameRequest, SavedVersions};

#[derive(Default)]
pub struct WipeSide {
    /// This exists only while the wipe is open.
    pub comparison: Option<Comparison>,
    saved_versions: SavedVersions,
}

impl WipeSide {
    /// Call this before the effect plays its frame.
    pub fn choose(&mut self, subject: Option<&Compared>, effect: &mut LiveEffect) {
        effect.player_mut().keep_ticks(subject.is_some());
        if subject != self.comparison.as_ref().map(Comparison::subject) {
            let new = subject.map(|subject| Comparison::new(subject.clone(), effect.player()));
            if let Some(old) = std::mem::replace(&mut self.comparison, new) {
                // Dropping it waits for its frame, which may be waiting for a lock that this thread holds.
                let _ = crate::stack::spawn("drop", move || drop(old));
            }
        }
    }

    /// Call this after the effect has played the frame that `request` asked for.
    pub fn follow(&mut self, effect: &mut LiveEffect, request: FrameRequest) {
        let (session, player) = effect.parts_mut();
        if let Some(comparison) = &mut self.comparison {
            comparison.follow(player, session, &self.saved_versions, request);
        }
    }

    /// Call this while the picture is made from saved files alone.
    pub fn note_version(&mut self, effect: &LiveEffect) {
        let player = effect.player();
        if effect.session().is_caught_up() && player.problem().is_none() && player.has_tried(effect.session()) {
            self.saved_versions.note(effect.session());
        }
    }

    /// Forgets the effect or the device that it was working on.
    pub fn leave(&mut self, effect: &mut LiveEffect) {
        self.choose(None, effect);
        self.saved_versions = SavedVersions::default();
    }
}
