//! The state machine's waits: when to read, when to report errors, and when edits count as paused.

use std::time::{Duration, Instant};

use super::protocol::Change;
use crate::compile::PREVIEW_AFTER;

/// A file that is empty, missing or broken for less than this is a save in progress.
pub const GRACE: Duration = Duration::from_millis(100);
/// A file is read this long after a sign of writing, if no event ends the save. Only Linux has such events.
pub const QUIET: Duration = if cfg!(target_os = "linux") { GRACE } else { Duration::from_millis(10) };
/// Edits must pause for this long before the exact build of patched numbers starts.
pub const SETTLE: Duration = Duration::from_millis(300);
/// Typing has paused when no key has come for this long. That is a little more than the gap between a fast typist's keys.
pub const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// One reading of the files, which serves every change since the last one.
#[derive(Clone, Copy, Debug)]
pub struct PendingRead {
    pub due: Instant,
    pub follows_save: bool,
    pub follows_typing: bool,
}

#[derive(Default)]
pub struct Timers {
    read: Option<PendingRead>,
    /// A text that was guessed while it was typed is not parsed before this time.
    pub parse_after: Option<Instant>,
    /// Errors are not reported before this time, since the rest of a save may yet come.
    pub errors_after: Option<Instant>,
    /// An exact build that would only replace patched numbers does not start before this time.
    pub exact_after: Option<Instant>,
    /// The first picture of the newest plan is late from this time on.
    pub late_after: Option<Instant>,
    /// The typing in an outside editor counts as paused from this time on.
    pub typing_until: Option<Instant>,
}

impl Timers {
    pub fn note(&mut self, change: Change, now: Instant) {
        let earlier = self.read.map(|read| read.due);
        let due = match change {
            Change::SaveFinished | Change::Typed => now,
            Change::SaveStarted | Change::FolderChanged => now + QUIET,
            // These leave a save in progress its time, and a long resize does not put its own reading off.
            Change::Resized => earlier.unwrap_or(now + GRACE),
            Change::Unknown => earlier.unwrap_or(now),
        };
        let read = self.read.get_or_insert(PendingRead { due, follows_save: false, follows_typing: false });
        read.due = due;
        read.follows_save |= matches!(change, Change::SaveStarted | Change::SaveFinished);
        read.follows_typing |= change == Change::Typed;
    }

    pub fn note_new_plan(&mut self, now: Instant) {
        self.exact_after = Some(now + SETTLE);
        self.late_after = Some(now + PREVIEW_AFTER);
    }

    pub fn has_pending_read(&self) -> bool {
        self.read.is_some()
    }

    /// Ends the waits that are over, and returns the reading if it is due.
    pub fn expire(&mut self, now: Instant) -> Option<PendingRead> {
        for wait in [&mut self.parse_after, &mut self.exact_after, &mut self.late_after, &mut self.typing_until] {
            wait.take_if(|end| *end <= now);
        }
        if self.read.is_none() {
            self.errors_after.take_if(|after| *after <= now);
        }
        self.read.take_if(|read| read.due <= now)
    }

    /// Returns when the next wait ends.
    pub fn deadline(&self) -> Option<Instant> {
        // Errors wait for a pending reading however long that takes, since it may mend them.
        let read_or_errors = self.read.map(|read| read.due).or(self.errors_after);
        [read_or_errors, self.parse_after, self.exact_after, self.late_after, self.typing_until]
            .into_iter()
            .flatten()
            .min()
    }
}
