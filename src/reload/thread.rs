//! The reload thread. It turns messages into the state machine's events, and carries out the machine's actions.
//!
//! Reading, parsing and planning happen right here, so a save that needs no compile crosses no other thread.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::builds::Builds;
use super::file_watch::FileWatch;
use super::machine::Machine;
use super::messages::{Input, LinkMode, Message, Update};
use super::protocol::{Action, AheadEvent, Change, Event, PlanOutcome};
use super::texts::{ParsedText, ReadText, RealPayloads, Texts};
use crate::compile::{AssetEvent, Priority, Program};
use crate::diagnostic::Diagnostic;

pub struct ReloadThread {
    machine: Machine<RealPayloads>,
    texts: Texts,
    builds: Builds,
    files: FileWatch,
    publish: Box<dyn Fn(Update) + Send>,
    /// These are the problems that the machine last reported.
    problems: Vec<Diagnostic>,
    /// This is true when the session's list of files may be out of date.
    must_publish_files: bool,
    /// This is true when other files may have to be watched.
    must_update_watch: bool,
    inputs_received: u64,
    /// This is the count of inputs that the session last heard were answered.
    inputs_answered: Option<u64>,
}

impl ReloadThread {
    pub fn new(texts: Texts, builds: Builds, files: FileWatch, publish: Box<dyn Fn(Update) + Send>) -> Self {
        Self {
            machine: Machine::new(Instant::now()),
            texts,
            builds,
            files,
            publish,
            problems: Vec::new(),
            must_publish_files: false,
            must_update_watch: false,
            inputs_received: 0,
            inputs_answered: None,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        // The effect's own folder is watched first, so that the first reading need not be repeated.
        self.files.set_sources(std::iter::empty(), std::iter::empty());
        self.watch();
        loop {
            self.work();
            let deadline = [self.machine.deadline(), self.files.deadline()].into_iter().flatten().min();
            let timeout = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            let first = match inbox.recv_timeout(timeout) {
                Ok(message) => Some(message),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::Input(input) => self.take_input(input),
                    Message::File(event) => {
                        let change = self.files.take_event(&event);
                        self.note(change);
                    }
                    Message::Built(build) => {
                        if build.priority == Priority::Ahead {
                            self.step(Event::Ahead(AheadEvent::BuildEnded));
                        }
                        self.builds.take_build(build);
                    }
                    Message::Asset(AssetEvent::Loaded(load)) => self.builds.take_load(*load),
                    Message::Asset(AssetEvent::VideoFrame) => (self.publish)(Update::VideoFrame),
                    Message::Stop(_scheduler) => return,
                }
            }
        }
    }

    fn take_input(&mut self, input: Input) {
        self.inputs_received += 1;
        match input {
            Input::Values { user_values, preset, time } => {
                self.files.set_preset(preset);
                if user_values.backdrop() != self.texts.user_values.backdrop() {
                    self.step(Event::Changed(Change::Unknown));
                }
                self.texts.user_values = *user_values;
                self.texts.time = time;
                self.step(Event::ValuesChanged);
            }
            Input::Size(size) => {
                self.texts.options.size = size;
                if self.machine.newest_text().is_none_or(|text| text.holds_other_size(size)) {
                    self.step(Event::Changed(Change::Resized));
                }
            }
            Input::Unsaved(texts) => {
                self.texts.options.unsaved = texts;
                self.step(Event::Changed(Change::Typed));
            }
            Input::Linked(linked) => {
                let before = std::mem::replace(&mut self.texts.linked, linked);
                if before.in_mode(LinkMode::Show) != self.texts.linked.in_mode(LinkMode::Show) {
                    self.step(Event::Changed(Change::Typed));
                }
                self.step(Event::Ahead(AheadEvent::Typed));
            }
            Input::Previews(are_on) => self.builds.set_previews(are_on),
        }
    }

    fn note(&mut self, change: Option<Change>) {
        if let Some(change) = change {
            self.step(Event::Changed(change));
        }
    }

    /// Does all that is due. The picture comes first, and housekeeping after it.
    fn work(&mut self) {
        let now = Instant::now();
        // An error is reported only if its file still stands as it was read.
        if self.files.poll_is_due(now) || self.machine.grace_has_ended(now) {
            let change = self.files.poll();
            self.note(change);
        }
        self.step(Event::Tick);
        while let Some(news) = self.builds.next_news() {
            self.step(news);
        }
        self.step(Event::Idle);
        self.follow_files(now);
        self.texts.forget_old();
        if self.machine.is_caught_up() && self.inputs_answered != Some(self.inputs_received) {
            self.inputs_answered = Some(self.inputs_received);
            (self.publish)(Update::CaughtUp(self.inputs_received));
        }
    }

    /// Gives the machine one event, and then the answers to its actions, until it asks for nothing more.
    fn step(&mut self, event: Event<RealPayloads>) {
        for action in self.machine.step(event, Instant::now()) {
            if let Some(answer) = self.perform(action) {
                self.step(answer);
            }
        }
    }

    /// Carries out one action, and returns its answer if it has one.
    fn perform(&mut self, action: Action<RealPayloads>) -> Option<Event<RealPayloads>> {
        match action {
            Action::Read { known, guess_from } => return Some(self.read(known.as_deref(), guess_from.as_deref())),
            Action::Parse { revision, source } => return Some(self.parse(revision, source)),
            Action::Plan { revision, text, current } => {
                let outcome = self.texts.plan(text.report.effect.as_ref()?, current.as_deref());
                self.must_update_watch |= matches!(outcome, PlanOutcome::New(_));
                return Some(Event::Planned { revision, outcome });
            }
            Action::Build { id, plan, aim } => self.builds.want(id, plan, aim),
            Action::StopBuilding => self.builds.stop(),
            Action::PlanAhead => return Some(Event::Ahead(AheadEvent::Planned(self.texts.plan_ahead()))),
            Action::BuildAhead(plan) => return Some(Event::Ahead(self.builds.build_ahead(&plan))),
            Action::Retry => {
                self.builds.retry_failed_loads();
                (self.publish)(Update::Retry);
            }
            Action::Show { program, save } => (self.publish)(Update::Program { program, save }),
            Action::OfferPreview { program, save } => (self.publish)(Update::Preview { program, save }),
            Action::WithdrawPreview => (self.publish)(Update::PreviewWithdrawn),
            Action::ReportProblems(problems) => {
                self.problems = problems;
                self.publish_problems();
            }
            Action::ReportActivity(activity) => (self.publish)(Update::Activity(activity)),
        }
        None
    }

    fn read(&mut self, known: Option<&ParsedText>, guess_from: Option<&Program>) -> Event<RealPayloads> {
        // A link may point elsewhere although the text is the same, and a file may change behind its unsaved text.
        self.must_update_watch = true;
        self.must_publish_files |=
            !self.texts.options.unsaved.is_empty() || !self.texts.linked.in_mode(LinkMode::Show).is_empty();
        let Some(source) = self.texts.read(known) else { return Event::TextUnchanged };
        let guess = match (&source, guess_from) {
            (ReadText::New(source), Some(base)) => self.builds.guess(base, &source.text),
            _ => None,
        };
        Event::TextRead { source, guess }
    }

    fn parse(&mut self, revision: u64, source: ReadText) -> Event<RealPayloads> {
        self.must_update_watch = true;
        self.must_publish_files = true;
        let mut text = self.texts.parse(source);
        if self.machine.plans().next().is_none() {
            text = self.texts.without_chosen_backdrop(text);
        }
        let can_be_planned = text.report.effect.is_some();
        Event::Parsed { revision, can_be_planned, problems: text.report.problems.clone(), text }
    }

    /// Tells the session which files make up the effect, and watches them and the presets.
    fn follow_files(&mut self, now: Instant) {
        let mut must_watch = false;
        // While a number is dragged its text is not parsed, and this waits too.
        if let Some(text) = self.machine.newest_text() {
            if std::mem::take(&mut self.must_publish_files) {
                (self.publish)(Update::Files(text.files()));
            }
            if std::mem::take(&mut self.must_update_watch) {
                let loaded = self.machine.plans().flat_map(|plan| plan.files());
                self.files.set_sources(text.dependencies().cloned(), loaded);
                must_watch = true;
            }
        }
        let presets_changed = self.files.take_preset_change(now);
        if must_watch || presets_changed {
            self.watch();
        }
        // Their folder is watched by now, so no save can fall between the session's reading and the watch.
        if presets_changed {
            (self.publish)(Update::PresetsChanged);
        }
    }

    fn watch(&mut self) {
        let had_problem = self.files.problem().is_some();
        let change = self.files.watch();
        self.note(change);
        if self.files.problem().is_some() != had_problem {
            self.publish_problems();
        }
    }

    fn publish_problems(&self) {
        (self.publish)(Update::Problems(self.problems.iter().chain(self.files.problem()).cloned().collect()));
    }
}
