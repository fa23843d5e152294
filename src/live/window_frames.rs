//! This module holds what the window asks of the player, what it gets, and what the player remembers of its frames.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::clock::Tick;
use super::versions::{Attempt, Version};
use crate::compile::{Program, Tier};
use crate::params::{Keyboard, Mouse};
use crate::render::Picture;

/// The window waits this long for a frame at most, and so still has time for its own within a display frame.
const WINDOW_PATIENCE: Duration = Duration::from_millis(12);

#[derive(Clone, Copy)]
pub struct FrameRequest {
    pub now: Instant,
    pub size: [u32; 2],
    pub mouse: Mouse,
    /// The user holds a button down, so more changes are about to follow.
    pub is_dragging: bool,
    /// The frame may be soft, or a preview.
    pub may_be_soft: bool,
    /// The screen starts clear, as in an export with alpha.
    pub is_transparent: bool,
    /// The caller waits for a frame that should take no longer than this.
    pub patience: Duration,
}

impl FrameRequest {
    pub fn in_window(now: Instant, size: [u32; 2]) -> Self {
        Self { may_be_soft: true, patience: WINDOW_PATIENCE, ..Self::exact(now, size) }
    }

    /// Asks for a full frame, and waits for it.
    pub fn exact(now: Instant, size: [u32; 2]) -> Self {
        Self {
            now,
            size,
            mouse: Mouse::default(),
            is_dragging: false,
            may_be_soft: false,
            is_transparent: false,
            patience: Duration::MAX,
        }
    }
}

/// This is the last frame that has finished.
pub struct ShownFrame {
    pub picture: Picture,
    /// This is the picture, or what the inspector shows in its place.
    pub view: Picture,
    pub program: Arc<Program>,
    /// The picture has the full width divided by this.
    pub divisor: u32,
    /// This grows with each new picture.
    pub number: u64,
}

impl ShownFrame {
    pub fn is_preview(&self) -> bool {
        self.program.tier() == Tier::Preview
    }

    pub fn is_exact(&self) -> bool {
        self.divisor == 1 && !self.is_preview()
    }
}

/// This says why a new frame is more urgent than the next one of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Save,
    /// The user is dragging a value, the camera, the time or the window's edge.
    Drag,
    /// The exact build of the preview is ready.
    ExactBuild,
}

pub(super) struct StartedFrame {
    pub attempt: Attempt,
    pub mouse: Mouse,
    pub divisor: u32,
    pub ticks: DroppedTicks,
}

/// An effect with state must take every step, so the next frame takes those of a dropped one.
#[derive(Clone)]
pub(super) struct DroppedTicks {
    pub ticks: Vec<Tick>,
    pub keyboard: Keyboard,
}

#[derive(Default)]
pub(super) struct WindowFrames {
    pub shown: Option<ShownFrame>,
    pub last_started: Option<StartedFrame>,
    /// A frame has been dropped since the last one finished. The next one is not, or quick saves would show nothing.
    pub has_dropped: bool,
    pub dropped_ticks: Option<DroppedTicks>,
    /// While there is a comparison, these are the ticks that it has not taken yet.
    pub kept_ticks: Option<Vec<Tick>>,
    pub has_sought: bool,
    /// The button went down while a frame was under way, and may be up again before the next.
    pub missed_press: Option<Mouse>,
    /// A drag keeps its frames soft until this time, so that its short pauses do not make the picture shimmer.
    pub soft_until: Option<Instant>,
    /// This preview plays until its exact build is there.
    pub preview: Option<Version>,
    /// An edit has been previewed.
    pub has_previewed: bool,
    /// This preview has failed, and is not tried again.
    pub failed_preview: Weak<Program>,
    /// The last call saw these, so any other program or preview is news.
    pub seen_program: Weak<Program>,
    pub seen_preview: Weak<Program>,
}

impl StartedFrame {
    /// `has_sought` says that the time has been set since this frame.
    pub fn change_to(&self, version: &Version, request: &FrameRequest, has_sought: bool) -> Option<Change> {
        let last = &self.attempt.version;
        let program = &version.program;
        let has_new_values = last.values != version.values;
        let has_new_text = !Arc::ptr_eq(&last.program.effect, &program.effect);
        let has_moved_mouse = || self.mouse.drag != request.mouse.drag && program.effect.reads_mouse();
        if !last.program.is_same_version(program) || has_new_text && has_new_values {
            Some(Change::Save)
        } else if last.program.tier() == Tier::Preview && program.tier() != Tier::Preview {
            Some(Change::ExactBuild)
        } else if self.attempt.size != request.size
            || request.is_dragging && (has_new_values || has_sought || has_moved_mouse())
        {
            Some(Change::Drag)
        } else {
            None
        }
    }
}
