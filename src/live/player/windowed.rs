//! This module plays frames for the window: it decides when one starts, is dropped or is shown.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::Player;
use crate::compile::{Program, Tier};
use crate::diagnostic::Diagnostic;
use crate::effect::FrameMemory;
use crate::live::clock::Tick;
use crate::live::session::Session;
use crate::live::versions::{Attempt, Version};
use crate::live::window_frames::{Change, DroppedTicks, FrameRequest, ShownFrame, StartedFrame};
use crate::reload::Activity;
use crate::render::{HostInputs, Picture, WindowFrame};

/// A drag that rests for this long gets a full frame.
const DRAG_PAUSE: Duration = Duration::from_millis(150);

impl Player {
    pub fn shown(&self) -> Option<&ShownFrame> {
        self.window.shown.as_ref()
    }

    /// Returns the frame that shows, if `program` drew it.
    pub(super) fn shown_of(&self, program: &Arc<Program>) -> Option<&ShownFrame> {
        self.shown().filter(|shown| Arc::ptr_eq(&shown.program, program))
    }

    /// Returns the picture that shows, unless it is soft or a preview. No other may reach a file.
    pub fn exact_picture(&self) -> Option<&Picture> {
        self.shown().filter(|shown| shown.is_exact()).map(|shown| &shown.picture)
    }

    pub fn is_drawing(&self) -> bool {
        self.executor.is_drawing()
    }

    /// Returns how long the device takes for a full frame of what shows.
    pub fn frame_cost(&self) -> Option<Duration> {
        let shown = self.shown().filter(|shown| !shown.is_preview())?;
        Duration::try_from_secs_f64(self.executor.full_frame_seconds(&shown.program)?).ok()
    }

    /// Returns when a soft picture is to be replaced by a full one, if no frame is under way for that yet.
    pub fn sharpens_at(&self, now: Instant) -> Option<Instant> {
        let shown = self.shown()?;
        let is_waiting =
            shown.divisor > 1 && !shown.is_preview() && self.window.preview.is_none() && !self.is_drawing();
        let has_version = self.suspension.is_none() || !self.good.is_empty();
        (is_waiting && has_version).then(|| self.window.soft_until.map_or(now, |until| until.max(now)))
    }

    /// Returns whether [`Self::draw`] should be called without waiting for the display.
    pub fn is_due_at_once(&self, session: &Session) -> bool {
        let is_news = |program: &Arc<Program>, seen: &Weak<Program>| Arc::as_ptr(program) != seen.as_ptr();
        let now = Instant::now();
        session.program().is_some_and(|program| is_news(program, &self.window.seen_program))
            || session.preview().is_some_and(|preview| is_news(&preview.program, &self.window.seen_preview))
            || self.sharpens_at(now) == Some(now)
    }

    /// Returns whether the picture is of the session's program, or that has been found not to work.
    pub fn has_tried(&self, session: &Session) -> bool {
        let is_shown = |(shown, program): (&ShownFrame, &Arc<Program>)| {
            !shown.is_preview()
                && Arc::ptr_eq(&shown.program.effect, &program.effect)
                && shown.program.is_same_version(program)
        };
        self.suspension.is_some() || self.shown().zip(session.program()).is_some_and(is_shown)
    }

    /// Returns whether a save's first picture is ready and has not been presented. It would wait for the first slice
    /// of any frame that starts now.
    pub fn holds_new_save(&self, session: &Session) -> bool {
        session.has_undrawn_reload() && self.suspension.is_none() && self.has_tried(session)
    }

    /// Takes in the frame that another thread has finished, and returns whether there was one.
    pub fn collect(&mut self) -> bool {
        let Some(outcome) = self.finish() else { return false };
        if let (Err(problem), Some(started)) = (outcome, &self.window.last_started) {
            self.fail(started.attempt.clone(), problem);
        }
        true
    }

    /// Starts the frame that is due, unless one is under way that need not give way to it. Time stands still until
    /// there is something to draw.
    pub fn draw(&mut self, session: &Session, mut request: FrameRequest) {
        self.collect();
        let Some(newest) = self.newest_or_preview(session, &request) else { return };
        let version = self.window.preview.as_ref().or(self.best(&newest)).cloned();
        let last = self.window.last_started.as_ref().zip(version.as_ref());
        let change = last.and_then(|(last, version)| last.change_to(version, &request, self.window.has_sought));
        if !request.is_dragging {
            self.window.soft_until = None;
        } else if change.is_some() {
            self.window.soft_until = Some(request.now + DRAG_PAUSE);
        }
        // After a preview has failed, its last picture stays, since the session's program is older than that.
        let has_only_older_code = request.may_be_soft
            && self.executor.capture.is_none()
            && session.preview().is_some()
            && self.window.preview.is_none()
            && self.shown().is_some_and(ShownFrame::is_preview);
        if has_only_older_code
            || self.is_drawing() && !version.is_some_and(|version| self.drop_frame_for(&version, change, &request))
        {
            let was_down = self.window.last_started.as_ref().is_some_and(|last| last.mouse.down);
            if request.mouse.down && !was_down {
                self.window.missed_press = Some(request.mouse);
            }
        } else {
            request.mouse = self.window.missed_press.take().filter(|_| !request.mouse.down).unwrap_or(request.mouse);
            self.start_next(session, &newest, change, &request);
        }
        // A software driver shares the processor with its own compiler, which the user is waiting for. A preview's first
        // frame is waited for even more.
        let is_shown = |preview: &Version| self.shown_of(&preview.program).is_some();
        let is_compiling = self.gpu.driver.draws_on_cpu && session.status().activity == Activity::Compiling;
        self.executor.make_way(is_compiling && self.window.preview.as_ref().is_none_or(is_shown));
    }

    /// Follows the session's program and its preview. A new effect has only the preview at first.
    fn newest_or_preview(&mut self, session: &Session, request: &FrameRequest) -> Option<Attempt> {
        self.follow_preview(session, request);
        self.window.seen_program = session.program().map(Arc::downgrade).unwrap_or_default();
        let Some(newest) = self.newest(session, request.size, HostInputs::NONE) else {
            let version = self.window.preview.clone()?;
            return Some(Attempt { version, size: request.size, retries: 0, host_layout: 0 });
        };
        self.suspension.take_if(|suspension| !suspension.holds_for(&newest));
        Some(newest)
    }

    /// Drops the frame under way if `version` would then show sooner, and returns whether it did.
    fn drop_frame_for(&mut self, version: &Version, change: Option<Change>, request: &FrameRequest) -> bool {
        let Some(last) = &self.window.last_started else { return false };
        let is_worth_it = match change {
            None => false,
            Some(Change::ExactBuild) => true,
            Some(Change::Save) => !self.window.has_dropped,
            Some(Change::Drag) => last.divisor == 1 && self.softness(version, change, request).divisor > 1,
        };
        if !is_worth_it || !self.executor.drop_frame() {
            return false;
        }
        self.window.has_dropped = true;
        let has_state = last.attempt.version.program.effect.memory != FrameMemory::None;
        if has_state && last.ticks.ticks.iter().any(|tick| tick.advances) {
            self.window.dropped_ticks = Some(last.ticks.clone());
        }
        true
    }

    fn start_next(&mut self, session: &Session, newest: &Attempt, change: Option<Change>, request: &FrameRequest) {
        self.window.has_sought = false;
        let ticks = match self.window.dropped_ticks.take() {
            Some(DroppedTicks { ticks, keyboard }) => {
                self.keyboard.take_back_presses(&keyboard);
                ticks.into_iter().map(|tick| Tick { elapsed: 0.0, ..tick }).collect()
            }
            None => {
                let mut ticks = self.clock.tick(request.now, request.mouse, newest.version.program.effect.scene.fps);
                ticks.iter_mut().for_each(|tick| tick.moment.framing.transparent = request.is_transparent);
                self.window.kept_ticks.iter_mut().for_each(|kept| kept.extend(&ticks));
                ticks
            }
        };
        let play = |player: &mut Self, version: &Version, ticks: &[Tick]| {
            player.start(Attempt { version: version.clone(), ..newest.clone() }, ticks, change, request, &|| {
                session.has_new_code()
            })
        };
        if let Some(preview) = self.window.preview.clone() {
            // The exact build will tell what is wrong with a preview that fails.
            if play(self, &preview, &ticks).is_err() {
                self.give_up_preview(&preview);
            }
            return;
        }
        self.play_best(newest, ticks, play);
    }

    pub(super) fn start(
        &mut self,
        attempt: Attempt,
        ticks: &[Tick],
        change: Option<Change>,
        request: &FrameRequest,
        has_news: &dyn Fn() -> bool,
    ) -> Result<(), Diagnostic> {
        let version = &attempt.version;
        let softness = self.softness(version, change, request);
        let divisor = softness.divisor;
        let keyboard = self.keyboard.clone();
        let ready = self.ready(version, ticks)?;
        let steps: Vec<_> = ready.iter().map(|tick| tick.step(attempt.size)).collect();
        let frame = WindowFrame { softness, patience: request.patience, has_news, wake: &self.wake };
        if !self.executor.start(&version.program, &steps, frame)? {
            return Ok(());
        }
        let ticks = DroppedTicks { ticks: ticks.to_vec(), keyboard };
        self.window.last_started = Some(StartedFrame { attempt, mouse: request.mouse, divisor, ticks });
        self.finish().unwrap_or(Ok(()))
    }

    /// Shows the frame under way once it has ended well.
    fn finish(&mut self) -> Option<Result<(), Diagnostic>> {
        let outcome = self.executor.finish()?;
        let StartedFrame { attempt, divisor, .. } = self.window.last_started.as_ref()?;
        let version = attempt.version.clone();
        self.window.has_dropped = false;
        let picture = match outcome {
            Ok(picture) => picture,
            Err(_) if version.program.tier() == Tier::Preview => {
                self.give_up_preview(&version);
                return Some(Ok(()));
            }
            Err(problem) => return Some(Err(problem)),
        };
        let inspected = self.executor.capture.as_ref().and_then(|capture| capture.view.clone());
        let shown = ShownFrame {
            view: inspected.unwrap_or_else(|| picture.clone()),
            picture,
            program: version.program.clone(),
            divisor: *divisor,
            number: self.shown().map_or(0, |last| last.number + 1),
        };
        // Only a full frame proves that a version fits the frame budget.
        if shown.is_exact() {
            self.keep(version);
        }
        self.window.shown = Some(shown);
        Some(Ok(()))
    }
}
