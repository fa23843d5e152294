//! The part of the state machine that builds an outside editor's text before it is saved.
//!
//! Such a text is no revision: it never shows, and its problems are not reported. Its pipelines only wait for the save.

use super::protocol::{Action, AheadEvent, Payloads};

enum Progress<P: Payloads> {
    /// The newest text has not been looked at.
    Unread,
    /// The newest text has this plan, of which some builds may not have started.
    Planned(P::Plan),
    /// Nothing more can be done for the newest text.
    Done,
}

pub struct Ahead<P: Payloads> {
    progress: Progress<P>,
    running_builds: usize,
}

impl<P: Payloads> Ahead<P> {
    pub fn new() -> Self {
        Self { progress: Progress::Done, running_builds: 0 }
    }

    pub fn take(&mut self, event: AheadEvent<P>) {
        match event {
            AheadEvent::Typed => self.progress = Progress::Unread,
            AheadEvent::Planned(Some(plan)) => self.progress = Progress::Planned(plan),
            AheadEvent::Planned(None) | AheadEvent::NothingToBuild => self.progress = Progress::Done,
            AheadEvent::BuildStarted => self.running_builds += 1,
            AheadEvent::BuildEnded => self.running_builds -= 1,
        }
    }

    /// Returns the next thing to do for the newest text. A build cannot be cancelled, and each key makes it stale, so
    /// only one runs while keys keep coming. Once they pause, the newest text need not wait for that one.
    pub fn next_action(&self, is_typing: bool) -> Option<Action<P>> {
        let most_builds = if is_typing { 1 } else { 2 };
        if self.running_builds >= most_builds {
            return None;
        }
        match &self.progress {
            Progress::Unread => Some(Action::PlanAhead),
            Progress::Planned(plan) => Some(Action::BuildAhead(plan.clone())),
            Progress::Done => None,
        }
    }
}
