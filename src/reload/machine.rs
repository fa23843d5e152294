//! The state machine that makes every decision of the reload path. It has no thread, clock, file or device.
//!
//! Each text that is read becomes a numbered revision. The machine works on the newest one that may still give a
//! picture, and keeps three promises:
//!
//! - The newest good revision ends up showing, in its best tier.
//! - Nothing older than what shows is ever shown, since showing a revision drops all those before it. A preview is
//!   only offered, and drops none. It is withdrawn if its revision fails to build.
//! - The problems that are reported are those of the newest text.

use std::time::Instant;

use super::ahead::Ahead;
use super::protocol::{Action, AheadEvent, BuildAim, BuildNews, Change, Event, Payloads, PlanId, PlanOutcome};
use super::revision::{BestBuild, Revision, TextState};
use super::status::{Activity, ReloadKind, ShownSave};
use super::timers::{GRACE, PendingRead, TYPING_PAUSE, Timers};
use crate::compile::Tier;

/// Revisions that were overtaken are kept in case the newer ones fail. This bounds their memory while builds are slow.
pub const MAX_REVISIONS: usize = 16;

pub struct Machine<P: Payloads> {
    /// These run from the oldest to the newest. Only the first can have a build, and that is the one that shows.
    revisions: Vec<Revision<P>>,
    timers: Timers,
    /// This is the reading that the driver is about to answer.
    reading: Option<PendingRead>,
    /// This is what the driver was last asked to build.
    building: Option<(PlanId, BuildAim)>,
    /// This is the last program shown that was no guess. Guesses are made from it.
    guess_base: Option<P::Program>,
    /// This is the number of the revision whose preview is on offer.
    previewed: Option<u64>,
    ahead: Ahead<P>,
    reported_problems: Vec<P::Problem>,
    reported_activity: Activity,
    /// The step under way gathers its actions here.
    actions: Vec<Action<P>>,
}

impl<P: Payloads> Machine<P> {
    /// Makes a machine that reads the files at its first tick.
    pub fn new(now: Instant) -> Self {
        let mut timers = Timers::default();
        timers.note(Change::Unknown, now);
        Self {
            revisions: Vec::new(),
            timers,
            reading: None,
            building: None,
            guess_base: None,
            previewed: None,
            ahead: Ahead::new(),
            reported_problems: Vec::new(),
            reported_activity: Activity::Compiling,
            actions: Vec::new(),
        }
    }

    pub fn step(&mut self, event: Event<P>, now: Instant) -> Vec<Action<P>> {
        match event {
            // These two wait for the tick, so that a burst of them is handled once.
            Event::Changed(change) => self.timers.note(change, now),
            Event::ValuesChanged => self.outdate_plans(),
            Event::Tick => match self.timers.expire(now) {
                Some(read) => self.start_reading(read),
                None => self.advance(),
            },
            Event::Idle => {
                self.report_problems();
                self.report_activity();
                self.advance_ahead();
            }
            Event::TextUnchanged => {
                self.take_unchanged_text();
                self.advance();
            }
            Event::TextRead { source, guess } => {
                self.take_new_text(source, guess, now);
                self.advance();
            }
            Event::Parsed { revision, text, can_be_planned, problems } => {
                if let Some(revision) = self.revision_mut(revision) {
                    revision.text = if can_be_planned { TextState::Good(text) } else { TextState::Broken(text) };
                    revision.text_problems = problems;
                }
                self.advance();
            }
            Event::Planned { revision, outcome } => {
                if matches!(outcome, PlanOutcome::New(_)) {
                    self.timers.note_new_plan(now);
                }
                if let Some(revision) = self.revision_mut(revision) {
                    revision.take_plan(outcome);
                }
                self.advance();
            }
            Event::Build(id, news) => {
                self.take_build_news(id, news);
                self.advance();
            }
            Event::Ahead(event) => self.take_ahead_event(event, now),
        }
        std::mem::take(&mut self.actions)
    }

    /// Returns when the machine next needs a tick, if nothing else happens.
    pub fn deadline(&self) -> Option<Instant> {
        self.timers.deadline()
    }

    /// Returns whether the next tick may release errors that were held back for a save in progress.
    pub fn grace_has_ended(&self, now: Instant) -> bool {
        self.timers.errors_after.is_some_and(|after| after <= now)
    }

    /// Returns whether all that has happened is answered by a program or by a reported error.
    pub fn is_caught_up(&self) -> bool {
        let holds_errors = self.revisions.last().is_some_and(|newest| !newest.problems().eq(&self.reported_problems));
        !self.timers.has_pending_read() && !holds_errors && self.activity() != Activity::Compiling
    }

    /// Returns the newest text, good or not, once it is parsed.
    pub fn newest_text(&self) -> Option<&P::Text> {
        self.revisions.last()?.parsed_text()
    }

    /// Returns the plans that show or may yet show.
    pub fn plans(&self) -> impl Iterator<Item = &P::Plan> {
        self.revisions.iter().filter_map(|revision| revision.plan.as_ref())
    }

    fn revision_mut(&mut self, number: u64) -> Option<&mut Revision<P>> {
        self.revisions.iter_mut().find(|revision| revision.id.revision == number)
    }

    /// Returns the index of the revision to work on, which is the newest that may still give a picture.
    fn target(&self) -> Option<usize> {
        self.revisions.iter().rposition(Revision::is_viable)
    }

    fn outdate_plans(&mut self) {
        for revision in &mut self.revisions {
            revision.is_outdated = true;
        }
        // A guess holds the earlier values, and only a parsed text can be planned for the new ones.
        self.timers.parse_after = None;
    }

    fn start_reading(&mut self, read: PendingRead) {
        // The first reading cannot have caught a save in progress, so its errors are reported at once.
        if !self.revisions.is_empty() {
            self.timers.errors_after = Some(read.due + GRACE);
        }
        self.reading = Some(read);
        let known = self.newest_text().cloned();
        let guess_from = self.guess_base.clone().filter(|_| self.picture_is_current());
        self.actions.push(Action::Read { known, guess_from });
    }

    /// Returns whether the picture has the user's present values, with no newer revision on its way.
    fn picture_is_current(&self) -> bool {
        let Some(oldest) = self.revisions.first() else { return false };
        oldest.shown_tier().is_some() && !oldest.is_outdated && self.target().is_none_or(|index| index == 0)
    }

    /// The text is the same, but the files that it loads may not be, and a save asks for another try.
    fn take_unchanged_text(&mut self) {
        let Some(read) = self.reading.take() else { return };
        for revision in &mut self.revisions {
            revision.is_outdated = true;
            revision.saved_at.get_or_insert(read.due);
        }
        if read.follows_save {
            self.revisions.iter_mut().for_each(Revision::retry);
            self.actions.push(Action::Retry);
        }
    }

    fn take_new_text(&mut self, source: P::Source, guess: Option<P::Program>, now: Instant) {
        let Some(read) = self.reading.take() else { return };
        let number = self.revisions.last().map_or(1, |newest| newest.id.revision + 1);
        self.drop_overtaken_revisions();
        self.revisions.push(Revision::new(number, source, read.due));
        // A typed guess is a number that is being dragged, and parsing its text would hold up the next one.
        self.timers.parse_after = (read.follows_typing && guess.is_some()).then_some(now + GRACE);
        if let Some(program) = guess {
            self.show(self.revisions.len() - 1, Tier::Guessed, program);
        }
    }

    /// Makes room for a new revision. One that cannot give a picture mattered only for its problems.
    fn drop_overtaken_revisions(&mut self) {
        self.revisions.retain(|revision| revision.best.is_some() || revision.is_viable());
        if self.revisions.len() >= MAX_REVISIONS {
            let oldest_unshown = usize::from(self.revisions[0].best.is_some());
            self.revisions.remove(oldest_unshown);
        }
    }

    fn take_build_news(&mut self, id: PlanId, news: BuildNews<P>) {
        // News of any other plan is late, and must change neither the picture nor the problems.
        let Some(index) = self.target().filter(|index| self.revisions[*index].id == id) else { return };
        let revision = &mut self.revisions[index];
        match news {
            BuildNews::Compiling => revision.has_compiled = true,
            BuildNews::Previewed(program) => self.offer_preview(index, program),
            BuildNews::Failed(problem) => revision.fail(problem),
            BuildNews::Finished => revision.is_finished = true,
            BuildNews::Built { tier, program, problems } => {
                if revision.shown_tier().is_none_or(|shown| shown < tier) {
                    revision.build_problems = problems;
                    self.guess_base = Some(program.clone());
                    self.show(index, tier, program);
                }
            }
        }
    }

    fn offer_preview(&mut self, index: usize, program: P::Program) {
        let revision = &self.revisions[index];
        if revision.shown_tier().is_some() {
            return;
        }
        // The time of the save stays with the revision, since its build is the first to show it if this is not drawn.
        let save = revision.saved_at.map(|saved_at| ShownSave { kind: ReloadKind::Previewed, saved_at });
        self.previewed = Some(revision.id.revision);
        self.report_problems();
        self.actions.push(Action::OfferPreview { program, save });
    }

    /// Withdraws the preview once neither its revision nor a newer one can be built.
    fn withdraw_failed_preview(&mut self) {
        let target = self.target().map(|index| self.revisions[index].id.revision);
        if self.previewed.take_if(|previewed| target < Some(*previewed)).is_some() {
            self.actions.push(Action::WithdrawPreview);
        }
    }

    fn show(&mut self, index: usize, tier: Tier, program: P::Program) {
        self.revisions.drain(..index);
        self.previewed = None;
        let revision = &mut self.revisions[0];
        let kind = match tier {
            _ if revision.has_compiled => ReloadKind::Compiled,
            Tier::Exact => ReloadKind::Cached,
            _ => ReloadKind::Patched,
        };
        let save = revision.saved_at.take().map(|saved_at| ShownSave { kind, saved_at });
        let best = revision.best.insert(BestBuild { id: revision.id, tier, program });
        let program = best.program.clone();
        // The problems go first, so that no frame shows the new picture under the old errors.
        self.report_problems();
        self.actions.push(Action::Show { program, save });
    }

    /// Asks for the next thing that the target revision lacks: its parsed text, its plan, or a build.
    fn advance(&mut self) {
        self.withdraw_failed_preview();
        let Some(index) = self.target() else { return self.stop_building() };
        let revision = &mut self.revisions[index];
        let id = revision.id;
        let TextState::Good(text) = &revision.text else {
            if self.timers.parse_after.is_some() {
                self.stop_building();
            } else if let Some(source) = revision.take_source() {
                self.actions.push(Action::Parse { revision: id.revision, source });
            }
            return;
        };
        let Some(plan) = revision.plan.as_ref().filter(|_| !revision.is_outdated) else {
            let current = revision.plan.clone();
            return self.actions.push(Action::Plan { revision: id.revision, text: text.clone(), current });
        };
        if revision.is_finished {
            return self.stop_building();
        }
        let aim = match revision.shown_tier() {
            None => BuildAim::FirstPicture { is_late: self.timers.late_after.is_none() },
            Some(_) if self.timers.exact_after.is_some() => BuildAim::ImproveTo(Tier::Lifted),
            Some(_) => BuildAim::ImproveTo(Tier::Exact),
        };
        if self.building.replace((id, aim)) != Some((id, aim)) {
            self.actions.push(Action::Build { id, plan: plan.clone(), aim });
        }
    }

    fn stop_building(&mut self) {
        if self.building.take().is_some() {
            self.actions.push(Action::StopBuilding);
        }
    }

    fn take_ahead_event(&mut self, event: AheadEvent<P>, now: Instant) {
        // What is no answer to an action waits until the driver is idle, since a save may follow in the same batch.
        let is_answer = !matches!(event, AheadEvent::Typed | AheadEvent::BuildEnded);
        if matches!(event, AheadEvent::Typed) {
            self.timers.typing_until = Some(now + TYPING_PAUSE);
        }
        self.ahead.take(event);
        if is_answer {
            self.advance_ahead();
        }
    }

    /// Works on the outside editor's text, unless the user is waiting to see a save.
    fn advance_ahead(&mut self) {
        if !self.timers.has_pending_read() && self.activity() != Activity::Compiling {
            self.actions.extend(self.ahead.next_action(self.timers.typing_until.is_some()));
        }
    }

    fn report_problems(&mut self) {
        // The problems of a text are not known before it is parsed.
        let Some(newest) = self.revisions.last().filter(|newest| newest.parsed_text().is_some()) else { return };
        let may_be_saving = self.timers.errors_after.is_some() && newest.problems().any(P::is_error);
        if !may_be_saving && !newest.problems().eq(&self.reported_problems) {
            self.reported_problems = newest.problems().cloned().collect();
            self.actions.push(Action::ReportProblems(self.reported_problems.clone()));
        }
    }

    fn report_activity(&mut self) {
        let activity = self.activity();
        if activity != self.reported_activity {
            self.reported_activity = activity;
            self.actions.push(Action::ReportActivity(activity));
        }
    }

    fn activity(&self) -> Activity {
        let Some(index) = self.target() else { return Activity::Idle };
        let revision = &self.revisions[index];
        match revision.shown_tier() {
            None => Activity::Compiling,
            Some(_) if revision.is_finished => Activity::Idle,
            Some(_) => Activity::Optimising,
        }
    }
}
