//! This module decides whether the window's next frame is a preview, soft or full.
//!
//! After a change the pictures only ever get sharper: a preview or a soft frame where a full one would be late, and
//! then the full one.

use std::sync::Arc;

use super::Player;
use crate::compile::{Program, Tier};
use crate::live::session::{Preview, Session};
use crate::live::versions::Version;
use crate::live::window_frames::{Change, FrameRequest};
use crate::render::{SoftFrame, Softness};

/// A full frame that takes longer than this misses the display frame that it shares with the interface.
const LATE_SECONDS: f64 = 0.010;
/// Noticing and reading a save, and readying its program, take about this much of that time.
const SAVE_SECONDS: f64 = 0.003;
/// The first frame of a save gets this long. It shows for a moment only, and reading the save has taken time too.
const AFTER_SAVE_SECONDS: f64 = 0.003;
/// A drag's frames, and a preview's later ones, show for longer, so they get all that a display frame has room for.
const SOFT_SECONDS: f64 = LATE_SECONDS;
/// A soft frame or a preview must come this many times sooner than the picture that it stands in for.
const LEAST_GAIN: f64 = 2.0;
/// New code gets a preview only if its exact picture would miss the next two display frames. A save falls anywhere
/// within a frame, so on average the second of those comes this long after it.
const TWO_DISPLAY_FRAMES_SECONDS: f64 = 1.5 / 60.0;
/// A preview at a quarter of the width shows far more than a coarser one, so it may take this share of the
/// compile, within two display frames.
const QUARTER_SHARE_OF_WAIT: f64 = 0.2;
/// A pipeline that reads its numbers from a buffer takes about this many times as long as the exact one.
const LIFTED_SLOWDOWN: f64 = 1.5;

impl Player {
    /// A preview that is turned down leaves the one before it playing, which is newer than the session's program.
    pub(super) fn follow_preview(&mut self, session: &Session, request: &FrameRequest) {
        let offer = session.preview();
        let seen = offer.map(|offer| Arc::downgrade(&offer.program)).unwrap_or_default();
        let is_new = !std::mem::replace(&mut self.window.seen_preview, seen.clone()).ptr_eq(&seen);
        let Some(offer) = offer.filter(|_| request.may_be_soft && self.executor.capture.is_none()) else {
            self.window.preview = None;
            return;
        };
        let is_playing = self.window.preview.as_ref().is_some_and(|it| Arc::ptr_eq(&it.program, &offer.program));
        if is_playing || self.is_worth_previewing(offer, is_new) {
            self.window.preview = Some(Version { program: offer.program.clone(), values: offer.values.clone() });
            self.window.has_previewed |= self.window.shown.is_some();
        }
    }

    fn is_worth_previewing(&self, offer: &Preview, is_new: bool) -> bool {
        let program = &offer.program;
        let waited = offer.save.map_or(0.0, |save| save.saved_at.elapsed().as_secs_f64());
        // A build that was not worth it at first, and is late, is taken to need as long again.
        let to_wait = if is_new { program.expected_wait.as_secs_f64() } else { waited };
        let own_frame = self.frame_cost().unwrap_or_default().as_secs_f64();
        let exact_after = if is_new { waited + to_wait + own_frame } else { waited };
        if exact_after <= TWO_DISPLAY_FRAMES_SECONDS || self.window.failed_preview.as_ptr() == Arc::as_ptr(program) {
            return false;
        }
        let Some(frame) = self.first_preview(program) else { return false };
        // The interpreter's cost differs thirtyfold between GPUs, so it is tried once, as is a shader that has never
        // been timed. On a software driver that would take time from the compiler.
        let is_unknown = frame.seconds.is_none() || !self.window.has_previewed;
        is_unknown && !self.gpu.driver.draws_on_cpu || frame.seconds.is_some_and(|it| it * LEAST_GAIN <= to_wait)
    }

    fn first_preview(&self, program: &Program) -> Option<SoftFrame> {
        let quickest = self.executor.soft_frame(program, AFTER_SAVE_SECONDS, None)?;
        let quarter = Softness { divisor: 4, ..quickest.softness.clone() };
        let seconds = self.executor.frame_seconds(program, &quarter);
        let affordable = program.expected_wait.as_secs_f64() * QUARTER_SHARE_OF_WAIT;
        let affordable = affordable.min(TWO_DISPLAY_FRAMES_SECONDS);
        let is_better = quickest.softness.divisor > 4 && seconds.is_some_and(|seconds| seconds <= affordable);
        Some(if is_better { SoftFrame { softness: quarter, seconds } } else { quickest })
    }

    pub(super) fn give_up_preview(&mut self, preview: &Version) {
        self.window.failed_preview = Arc::downgrade(&preview.program);
        self.window.preview.take_if(|playing| Arc::ptr_eq(&playing.program, &preview.program));
    }

    pub(super) fn softness(&self, version: &Version, change: Option<Change>, request: &FrameRequest) -> Softness {
        let program = &version.program;
        let last_divisor = self.shown().map(|shown| shown.divisor);
        if program.tier() == Tier::Preview {
            let shown = self.shown_of(program);
            let frame = match shown {
                Some(_) => self.executor.soft_frame(program, SOFT_SECONDS, None),
                None => self.first_preview(program),
            };
            let softness = frame.map_or(Softness::NONE, |frame| frame.softness);
            // A preview that turns out slow loses frames, and not sharpness.
            let divisor = shown.map_or(softness.divisor, |shown| shown.divisor.min(softness.divisor));
            return Softness { divisor, ..softness };
        }
        // Nothing is known of an effect's first frame, and the window is blank until it ends.
        if request.may_be_soft && self.shown().is_none() && program.jobs.iter().any(|job| job.pipeline.has_long_loops) {
            return self.executor.soft_frame(program, 0.0, None).map_or(Softness::NONE, |it| it.softness);
        }
        let seconds = match change {
            _ if !request.may_be_soft => None,
            _ if self.window.soft_until.is_some_and(|until| request.now < until) => Some(SOFT_SECONDS),
            Some(Change::ExactBuild) if self.shown().is_some_and(|shown| shown.program.is_same_version(program)) => {
                None
            }
            Some(_) => Some(AFTER_SAVE_SECONDS),
            None => None,
        };
        let was_exact = self.shown().is_some_and(|shown| shown.program.is_exact());
        let slowdown = if was_exact && !program.is_exact() { LIFTED_SLOWDOWN } else { 1.0 };
        let late = if change == Some(Change::Save) { LATE_SECONDS - SAVE_SECONDS } else { LATE_SECONDS };
        let soft = || {
            let full = self.executor.full_frame_seconds(program).filter(|&full| full * slowdown > late)?;
            let frame = self.executor.soft_frame(program, seconds? / slowdown, last_divisor.filter(|&it| it > 1))?;
            (frame.seconds? * LEAST_GAIN <= full).then_some(frame.softness)
        };
        soft().unwrap_or(Softness::NONE)
    }
}
