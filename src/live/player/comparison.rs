//! This module plays what a wipe compares the picture with. It has a player of its own that takes the main one's
//! ticks, so both sides have one clock and share no state.

use std::sync::Arc;

use super::Player;
use crate::live::clock::{Tick, Transport};
use crate::live::compared::{Compared, ComparedVersion, SavedVersions};
use crate::live::session::Session;
use crate::live::versions::{Attempt, Version};
use crate::live::window_frames::FrameRequest;
use crate::render::Picture;

/// A side that is slower than the main picture takes at most this many of the steps that it has missed.
const MOST_WAITING_TICKS: usize = 16;

pub struct Comparison {
    version: ComparedVersion,
    player: Player,
    waiting_ticks: Vec<Tick>,
    /// This says why there is no version to play.
    notice: Option<String>,
}

impl Player {
    /// Makes it keep its ticks for a [`Comparison`], or stop that.
    pub fn keep_ticks(&mut self, is_wanted: bool) {
        self.window.kept_ticks = is_wanted.then(|| self.window.kept_ticks.take().unwrap_or_default());
    }
}

impl Comparison {
    pub fn new(subject: Compared, main: &Player) -> Self {
        let wake = Arc::clone(&main.wake);
        Self {
            version: ComparedVersion::new(subject, main.gpu.clone(), wake.clone()),
            player: Player::new(main.gpu.clone(), move || wake()),
            waiting_ticks: Vec::new(),
            notice: None,
        }
    }

    pub fn subject(&self) -> &Compared {
        &self.version.subject
    }

    /// Returns why it has no picture.
    pub fn notice(&self) -> Option<String> {
        self.notice.clone().or_else(|| Some(self.player.problem()?.message.clone()))
    }

    pub fn picture(&self) -> Option<&Picture> {
        let shown = self.player.shown().filter(|_| self.notice.is_none() && self.player.problem().is_none())?;
        Some(&shown.picture)
    }

    pub fn restart(&mut self) {
        self.player.transport(Transport::Restart);
        self.waiting_ticks.clear();
    }

    /// Draws the frame that `main` has just started, unless an earlier one is still under way.
    pub fn follow(&mut self, main: &mut Player, session: &Session, saved: &SavedVersions, request: FrameRequest) {
        self.player.collect();
        self.waiting_ticks.extend(main.window.kept_ticks.as_mut().map(std::mem::take).unwrap_or_default());
        if let Some(excess @ 1..) = self.waiting_ticks.len().checked_sub(MOST_WAITING_TICKS) {
            let elapsed: f64 = self.waiting_ticks.drain(..excess).map(|tick| tick.elapsed).sum();
            self.waiting_ticks[0].elapsed += elapsed;
        }
        let version = self.version.resolve(session, saved);
        self.notice = version.as_ref().err().cloned();
        match version {
            Ok(version) if !self.waiting_ticks.is_empty() && !self.player.is_drawing() => {
                self.start(version, main, session, FrameRequest { may_be_soft: false, ..request });
            }
            _ => {}
        }
    }

    fn start(&mut self, version: Version, main: &Player, session: &Session, request: FrameRequest) {
        let mut ticks = std::mem::take(&mut self.waiting_ticks);
        // The `@integrate` sums keep the sides in line. Only a preset, which may have other rates, goes on by itself.
        if self.player.window.last_started.is_none() || !matches!(self.subject(), Compared::Preset(_)) {
            self.player.integrals = main.integrals.clone();
            ticks.iter_mut().for_each(|tick| tick.elapsed = 0.0);
        }
        self.player.clock.set_loop(main.clock.looping());
        self.player.keyboard = main.keyboard.clone();
        let newest = Attempt { version, size: request.size, retries: session.retries(), host_layout: 0 };
        self.player.suspension.take_if(|suspension| !suspension.holds_for(&newest));
        self.player.good.clear();
        self.player.play_best(&newest, ticks, |player, _, ticks| {
            player.start(newest.clone(), ticks, None, &request, &|| session.has_new_code())
        });
    }
}
