//! This module draws the application's picture in each frame, with the inspector's probes and the wipe's other side,
//! and hands it to the windows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::App;
use crate::live::{Comparison, FrameRequest, Inspector, Reload, ShownFrame};
use crate::render::{Presentation, Thumbnail};

/// The cost on show changes this often, since nobody could read it if it changed any faster.
const COST_SHOWN_FOR: Duration = Duration::from_millis(500);

impl App {
    /// Returns what the window shows in the picture's place.
    pub fn picture(&self) -> Option<Presentation<'_>> {
        let presentation = self.layout.in_window(&self.effect.player().shown()?.view);
        let columns = self.interface.wipe.columns_of(presentation.viewport.size[0]);
        let compared = self.wipe.comparison.as_ref().and_then(Comparison::picture).map(|other| (other, columns));
        Some(Presentation { compared, ..presentation })
    }

    /// Returns what a projector's window of this size shows, which is never the wipe or the inspector's view.
    pub fn projected_picture(&self, size: [u32; 2]) -> Option<Presentation<'_>> {
        Some(self.layout.on_projector(&self.effect.player().shown()?.picture, size))
    }

    pub(super) fn may_be_soft(&self) -> bool {
        let canvas = self.layout.canvas;
        // The layout follows a new canvas only once its effect is built, so a preview would have the wrong shape.
        let preview = self.effect.session().preview();
        self.interface.picture_settings.soft_frames
            && !self.exports.is_recording()
            && !canvas.shape.is_pixelated()
            && preview.is_none_or(|preview| preview.values.canvas(&preview.program.effect) == canvas)
    }

    pub(super) fn draw_picture(&mut self, request: FrameRequest) {
        let now = request.now;
        self.last_request = Some(request);
        let wants_previews = self.interface.picture_settings.soft_frames && !self.layout.canvas.shape.is_pixelated();
        self.effect.session_mut().set_previews(wants_previews);
        let old_problem = self.effect.player().problem().cloned();
        self.effect.session_mut().advance(now);
        self.controllers.feed_inputs(self.effect.session());
        let is_busy = self.exports.is_recording() || self.exports.is_exporting();
        self.preset_pictures
            .follow(self.effect.session(), !self.interface.panel_hidden && old_problem.is_none() && !is_busy);
        if let Err(error) = self.prepare_inspector() {
            self.report(&error);
        }

        self.wipe.choose(self.interface.wipe.subject(), &mut self.effect);
        if !self.effect.player().holds_new_save(self.effect.session()) {
            self.effect.play(request);
        }
        self.wipe.follow(&mut self.effect, request);
        let notice = self.wipe.comparison.as_ref().and_then(Comparison::notice);
        if std::mem::replace(&mut self.interface.wipe.notice, notice) != self.interface.wipe.notice {
            self.repaint_at = Some(now);
        }

        self.controllers.play_sound(self.effect.session(), &self.effect.player().clock, now);
        if let Err(error) = self.exports.take_picture(&self.effect, now) {
            self.report(&error);
        }
        if self.effect.player().problem() != old_problem.as_ref() {
            self.repaint_at = Some(now);
        }
    }

    /// Puts the inspector's probes into the next frame, or takes them out once it has closed.
    fn prepare_inspector(&mut self) -> Result<()> {
        let (session, player) = self.effect.parts_mut();
        if !self.interface.inspector.is_open {
            self.inspector = None;
            player.executor.capture = None;
            player.probed = None;
            return Ok(());
        }
        if self.inspector.is_none() {
            let waker = self.waker.clone();
            self.inspector = Some(Inspector::new(&self.gpu, move || waker())?);
        }
        if let Some(inspector) = &mut self.inspector {
            inspector.prepare(&self.interface.inspector.inspection, session, player);
        }
        Ok(())
    }

    /// Records the drawing of fresh thumbnails, unless none can be seen.
    pub fn thumbnails(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<Vec<Thumbnail>> {
        (!self.interface.panel_hidden || self.interface.inspector.is_open)
            .then(|| self.effect.player_mut().executor.thumbnails(encoder, &self.visible_slots))
    }

    /// Call it once the frame is on the screen. Returns the reload that the frame was the first to show.
    pub fn presented(&mut self) -> Option<Reload> {
        let now = Instant::now();
        let for_inspector = self.gather_findings();
        self.request_frame_at(for_inspector);
        self.follow_editors();
        self.note_version();
        let (session, player) = self.effect.parts_mut();
        let reload = if player.has_tried(session) { session.frame_finished() } else { None };
        if player.shown().zip(session.preview()).is_some_and(|(shown, it)| Arc::ptr_eq(&shown.program, &it.program)) {
            session.preview_shown();
        }
        // The status line was laid out before the picture was drawn, so it catches up in the next frame.
        if self.update_picture_view(now) || reload.is_some() {
            self.request_frame();
        }
        match self.effect.player().sharpens_at(now).zip(self.last_request) {
            // Waiting for the display would only delay the full picture.
            Some((due, request)) if due <= now => {
                self.effect.play(FrameRequest { now, patience: Duration::ZERO, ..request });
                self.request_frame();
            }
            later => self.request_frame_at(later.map(|(due, _)| due)),
        }
        reload
    }

    /// Returns when the inspector wants another frame.
    pub(super) fn gather_findings(&mut self) -> Option<Instant> {
        self.inspector.as_mut()?.gather(self.effect.player(), &mut self.interface.inspector.findings)
    }

    /// Returns whether the status line has something new to say.
    pub(super) fn update_picture_view(&mut self, now: Instant) -> bool {
        let player = self.effect.player();
        let old = self.picture_view;
        if old.cost.is_none() || !self.is_running() || now >= self.cost_read_at + COST_SHOWN_FOR {
            self.picture_view.cost = player.frame_cost().or(old.cost.filter(|_| player.shown().is_some()));
            self.cost_read_at = now;
        }
        self.picture_view.divisor = player.shown().map_or(1, |shown| shown.divisor);
        self.picture_view.is_preview = player.shown().is_some_and(ShownFrame::is_preview);
        self.picture_view != old
    }

    pub(super) fn note_version(&mut self) {
        if !self.shows_unsaved_text() {
            self.wipe.note_version(&self.effect);
        }
    }
}
