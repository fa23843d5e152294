//! Drives the state machine through seeded random histories, in place of the disk, the editor and the driver.

use std::time::{Duration, Instant};

use super::machine::{MAX_REVISIONS, Machine};
use super::protocol::{Action, AheadEvent, BuildAim, BuildNews, Change, Event, Payloads, PlanId, PlanOutcome};
use super::status::Activity;
use super::timers::{GRACE, SETTLE, TYPING_PAUSE};
use crate::compile::{PREVIEW_AFTER, Tier};

/// The stage at which a text fails.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    Parse,
    /// Planning fails while the user's value is odd.
    Plan,
    Build,
    /// Building fails only the first time, as when memory is short.
    FirstBuild,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct FakeText {
    /// This grows with each edit, so it tells which of two texts is the newer.
    edit: u32,
    /// Texts with the same code differ in one float.
    code: u32,
    flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct FakePlan {
    text: FakeText,
    /// This stands for the values that are compiled in, and only grows.
    value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct FakeProgram {
    plan: FakePlan,
    tier: Tier,
}

struct Fakes;

impl Payloads for Fakes {
    type Source = FakeText;
    type Text = FakeText;
    type Plan = FakePlan;
    type Program = FakeProgram;
    /// A problem is the number of the edit that has it.
    type Problem = u32;

    fn is_error(_: &u32) -> bool {
        true
    }
}

/// A build that has started, and that ends whether it is still wanted or not.
struct RunningBuild {
    id: PlanId,
    program: FakeProgram,
}

struct World {
    machine: Machine<Fakes>,
    now: Instant,
    on_disk: FakeText,
    value: u32,
    /// These are the texts that the machine has read, oldest first.
    read: Vec<FakeText>,
    parses: u32,
    running: Vec<RunningBuild>,
    /// These are the edits whose first build has failed.
    failed_once: Vec<u32>,
    showing: Option<FakeProgram>,
    preview: Option<FakeProgram>,
    /// This is the outside editor's unsaved text.
    linked: Option<FakeText>,
    /// These are the texts whose builds ahead of a save have started, and those that are still running.
    started_ahead: Vec<FakeText>,
    running_ahead: Vec<FakeText>,
    last_key: Instant,
    problems: Vec<u32>,
    activity: Activity,
}

impl World {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            machine: Machine::new(now),
            now,
            on_disk: FakeText { edit: 0, code: 0, flaw: None },
            value: 0,
            read: Vec::new(),
            parses: 0,
            running: Vec::new(),
            failed_once: Vec::new(),
            showing: None,
            preview: None,
            linked: None,
            started_ahead: Vec::new(),
            running_ahead: Vec::new(),
            last_key: now,
            problems: Vec::new(),
            activity: Activity::Compiling,
        }
    }

    fn send(&mut self, event: Event<Fakes>) {
        for action in self.machine.step(event, self.now) {
            if let Some(answer) = self.perform(action) {
                self.send(answer);
            }
        }
    }

    fn perform(&mut self, action: Action<Fakes>) -> Option<Event<Fakes>> {
        match action {
            Action::Read { known, guess_from } => return Some(self.read(known, guess_from)),
            Action::Parse { revision, source } => {
                self.parses += 1;
                let can_be_planned = source.flaw != Some(Flaw::Parse);
                let problems = if can_be_planned { Vec::new() } else { vec![source.edit] };
                return Some(Event::Parsed { revision, text: source, can_be_planned, problems });
            }
            Action::Plan { revision, text, current } => {
                let plan = FakePlan { text, value: self.value };
                let outcome = if current == Some(plan) {
                    PlanOutcome::Kept
                } else if self.fails_to_plan(text) {
                    PlanOutcome::Failed(text.edit)
                } else {
                    PlanOutcome::New(plan)
                };
                return Some(Event::Planned { revision, outcome });
            }
            Action::Build { id, plan, aim } => {
                let tiers = match aim {
                    BuildAim::FirstPicture { is_late: false } => vec![Tier::Lifted, Tier::Exact],
                    BuildAim::FirstPicture { is_late: true } => vec![Tier::Preview, Tier::Lifted, Tier::Exact],
                    BuildAim::ImproveTo(tier) => vec![tier],
                };
                let builds = tiers.into_iter().map(|tier| RunningBuild { id, program: FakeProgram { plan, tier } });
                self.running.extend(builds);
            }
            Action::Show { program, .. } => self.show(program),
            Action::OfferPreview { program, .. } => {
                self.check_is_not_older(program);
                self.preview = Some(program);
            }
            Action::WithdrawPreview => assert!(self.preview.take().is_some(), "there is no preview to withdraw"),
            Action::PlanAhead => {
                let good = self.linked.filter(|text| text.flaw != Some(Flaw::Parse));
                return Some(Event::Ahead(AheadEvent::Planned(good.map(|text| FakePlan { text, value: self.value }))));
            }
            Action::BuildAhead(plan) => return Some(Event::Ahead(self.build_ahead(plan.text))),
            Action::ReportProblems(problems) => {
                let newest = self.read.last().unwrap();
                assert!(problems.iter().all(|edit| *edit == newest.edit), "{problems:?} are not of {newest:?}");
                self.problems = problems;
            }
            Action::ReportActivity(activity) => self.activity = activity,
            Action::StopBuilding | Action::Retry => {}
        }
        None
    }

    fn read(&mut self, known: Option<FakeText>, guess_from: Option<FakeProgram>) -> Event<Fakes> {
        let text = self.on_disk;
        if known == Some(text) {
            return Event::TextUnchanged;
        }
        self.read.push(text);
        let guess = guess_from
            .filter(|base| base.plan.text.code == text.code && base.plan.text != text)
            .map(|base| FakeProgram { plan: FakePlan { text, ..base.plan }, tier: Tier::Guessed });
        Event::TextRead { source: text, guess }
    }

    fn fails_to_plan(&self, text: FakeText) -> bool {
        text.flaw == Some(Flaw::Plan) && self.value % 2 == 1
    }

    fn check_is_not_older(&self, program: FakeProgram) {
        assert!(self.read.contains(&program.plan.text), "{program:?} is of a text that was never read");
        for before in self.showing.iter().chain(&self.preview) {
            let is_older = program.plan.text.edit < before.plan.text.edit || program.plan.value < before.plan.value;
            assert!(!is_older, "{program:?} follows {before:?}");
        }
    }

    fn show(&mut self, program: FakeProgram) {
        assert_ne!(program.tier, Tier::Preview);
        self.check_is_not_older(program);
        self.preview = None;
        if let Some(before) = self.showing.replace(program) {
            let was_retried = self.failed_once.contains(&program.plan.text.edit);
            assert!(program.plan != before.plan || program.tier >= before.tier || was_retried, "{program:?} is worse");
        }
    }

    fn build_ahead(&mut self, text: FakeText) -> AheadEvent<Fakes> {
        assert_eq!(Some(text), self.linked, "a stale text is built ahead");
        assert_ne!(self.activity, Activity::Compiling, "a build ahead competes with a save");
        if self.started_ahead.contains(&text) {
            return AheadEvent::NothingToBuild;
        }
        let has_paused = self.now >= self.last_key + TYPING_PAUSE;
        assert!(self.running_ahead.len() <= usize::from(has_paused), "{:?} still run", self.running_ahead);
        self.started_ahead.push(text);
        self.running_ahead.push(text);
        AheadEvent::BuildStarted
    }

    fn type_outside(&mut self, flaw: Option<Flaw>) {
        // These numbers are far from those of the edits on disk.
        let edit = self.linked.map_or(1 << 20, |text| text.edit + 1);
        self.linked = Some(FakeText { edit, code: edit, flaw });
        self.last_key = self.now;
        self.send(Event::Ahead(AheadEvent::Typed));
    }

    fn end_build_ahead(&mut self) {
        self.running_ahead.remove(0);
        self.send(Event::Ahead(AheadEvent::BuildEnded));
    }

    fn tick(&mut self) {
        self.send(Event::Tick);
        self.send(Event::Idle);
    }

    fn wait(&mut self, duration: Duration) {
        self.now += duration;
        self.tick();
    }

    fn edit_code(&mut self, flaw: Option<Flaw>, change: Change) {
        let edit = self.on_disk.edit + 1;
        self.on_disk = FakeText { edit, code: edit, flaw };
        self.send(Event::Changed(change));
    }

    fn edit_number(&mut self, change: Change) {
        self.on_disk.edit += 1;
        self.send(Event::Changed(change));
    }

    fn end_build(&mut self, index: usize) {
        let RunningBuild { id, program } = self.running.remove(index);
        if program.tier == Tier::Preview {
            self.send(Event::Tick);
            self.send(Event::Build(id, BuildNews::Previewed(program)));
            return self.send(Event::Idle);
        }
        let FakeText { edit, flaw, .. } = program.plan.text;
        let fails_once = flaw == Some(Flaw::FirstBuild) && !self.failed_once.contains(&edit);
        if fails_once {
            self.failed_once.push(edit);
        }
        self.send(Event::Tick);
        if fails_once || flaw == Some(Flaw::Build) {
            self.send(Event::Build(id, BuildNews::Failed(edit)));
        } else {
            self.send(Event::Build(id, BuildNews::Built { tier: program.tier, program, problems: Vec::new() }));
            if program.tier == Tier::Exact {
                self.send(Event::Build(id, BuildNews::Finished));
            }
        }
        self.send(Event::Idle);
    }

    /// Ends every build in a random order, and every wait.
    fn come_to_rest(&mut self, random: &mut fastrand::Rng) {
        self.tick();
        for _ in 0..1000 {
            if !self.running.is_empty() {
                self.end_build(random.usize(..self.running.len()));
            } else if !self.running_ahead.is_empty() {
                self.end_build_ahead();
                self.tick();
            } else if let Some(deadline) = self.machine.deadline() {
                self.wait(deadline.saturating_duration_since(self.now));
            } else {
                return;
            }
        }
        panic!("the machine never comes to rest");
    }

    fn do_something(&mut self, random: &mut fastrand::Rng) {
        let flaws = [None, None, None, Some(Flaw::Parse), Some(Flaw::Plan), Some(Flaw::Build), Some(Flaw::FirstBuild)];
        let flaw = random.choice(flaws).unwrap();
        let change = random.choice([Change::SaveFinished, Change::SaveStarted, Change::Typed]).unwrap();
        match random.u32(..19) {
            0 | 1 => self.edit_code(flaw, change),
            2 => self.edit_number(change),
            3 | 4 => self.edit_number(Change::Typed),
            // A number can break a text, as a constant divisor of zero does.
            5 => {
                self.on_disk.flaw = flaw;
                self.edit_number(change);
            }
            // To the machine, a text that holds the picture's size is another text after a resize.
            6 => self.edit_code(self.on_disk.flaw, Change::Resized),
            7 => self.send(Event::Changed(random.choice([change, Change::Resized, Change::Unknown]).unwrap())),
            8 => {
                self.value += random.u32(..2);
                self.send(Event::ValuesChanged);
            }
            9 => self.wait(Duration::from_millis(random.u64(..400))),
            10 => self.wait(PREVIEW_AFTER),
            11 | 12 => self.type_outside(flaw),
            13 if !self.running_ahead.is_empty() => self.end_build_ahead(),
            _ if self.running.is_empty() => {}
            _ => self.end_build(random.usize(..self.running.len())),
        }
        // Otherwise the next thing happens in the same batch.
        if random.u32(..4) > 0 {
            self.tick();
        }
    }

    fn is_good(&self, text: FakeText) -> bool {
        !matches!(text.flaw, Some(Flaw::Parse | Flaw::Build)) && !self.fails_to_plan(text)
    }

    /// Saves the same text until each build that fails only once has had its second try.
    fn retry_to_rest(&mut self, random: &mut fastrand::Rng) {
        self.come_to_rest(random);
        loop {
            let failures = self.failed_once.len();
            self.send(Event::Changed(Change::SaveFinished));
            self.come_to_rest(random);
            if self.failed_once.len() == failures {
                return;
            }
        }
    }

    fn check_at_rest(&self) {
        assert_eq!(self.read.last(), Some(&self.on_disk));
        assert_eq!(self.activity, Activity::Idle);
        assert!(self.machine.is_caught_up());
        assert_eq!(self.preview, None);
        if let Some(linked) = self.linked.filter(|text| text.flaw != Some(Flaw::Parse)) {
            assert_eq!(self.started_ahead.last(), Some(&linked));
        }
        let exact = |text| Some(FakeProgram { plan: FakePlan { text, value: self.value }, tier: Tier::Exact });
        if self.is_good(self.on_disk) {
            assert_eq!(self.problems, [0; 0]);
            assert_eq!(self.showing, exact(self.on_disk));
            return;
        }
        assert_eq!(self.problems, [self.on_disk.edit]);
        // A text that failed and was then overtaken is not tried again, so only a flawless one is sure to show.
        let Some(&flawless) = self.read.iter().rfind(|text| text.flaw.is_none()) else { return };
        let shown = self.showing.expect("nothing shows").plan.text;
        assert!(shown.edit >= flawless.edit, "{shown:?} shows in place of {flawless:?}");
        if self.is_good(shown) {
            assert_eq!(self.showing, exact(shown));
        }
    }
}

/// Returns a world in which a good text shows, and nothing is left to do.
fn at_rest() -> World {
    let mut world = World::new();
    world.come_to_rest(&mut fastrand::Rng::with_seed(0));
    world
}

#[test]
fn the_newest_good_revision_shows_with_the_newest_problems_after_any_history() {
    for seed in 0..5000 {
        let history = std::panic::catch_unwind(|| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut world = World::new();
            for _ in 0..2 {
                for _ in 0..random.u32(1..30) {
                    world.do_something(&mut random);
                }
                // A save is needed only to retry, and would otherwise hide a lost change.
                world.come_to_rest(&mut random);
                if !world.failed_once.is_empty() {
                    world.retry_to_rest(&mut random);
                }
                world.check_at_rest();
            }
        });
        assert!(history.is_ok(), "the history with seed {seed} broke a promise");
    }
}

#[test]
fn a_drag_shows_each_number_at_once_and_parses_only_the_last() {
    let mut world = at_rest();
    for edit in 1..=20 {
        world.edit_number(Change::Typed);
        world.wait(GRACE / 2);
        assert_eq!(world.showing.unwrap().plan.text.edit, edit);
    }
    assert_eq!(world.parses, 1);
    world.wait(GRACE);
    assert_eq!(world.parses, 2);
}

#[test]
fn the_exact_build_of_patched_numbers_waits_until_edits_pause() {
    let mut world = at_rest();
    world.edit_number(Change::SaveFinished);
    world.tick();
    world.running.retain(|build| build.program.tier == Tier::Lifted);
    world.end_build(0);
    let builds_exact = |world: &World| world.running.iter().any(|build| build.program.tier == Tier::Exact);
    world.wait(SETTLE / 2);
    assert!(!builds_exact(&world));
    world.wait(SETTLE / 2);
    assert!(builds_exact(&world));
}

#[test]
fn an_error_is_reported_only_once_it_has_outlasted_a_save_in_progress() {
    let mut world = at_rest();
    world.edit_code(Some(Flaw::Parse), Change::SaveFinished);
    world.tick();
    world.wait(GRACE / 2);
    assert!(world.problems.is_empty() && !world.machine.is_caught_up());
    world.wait(GRACE / 2);
    assert_eq!(world.problems, [1]);
}

#[test]
fn typing_while_no_build_ends_keeps_a_bounded_number_of_revisions() {
    let mut world = at_rest();
    for _ in 0..100 {
        world.edit_code(None, Change::Typed);
        world.tick();
    }
    assert_eq!(world.machine.plans().count(), MAX_REVISIONS);
}

#[test]
fn a_preview_is_asked_for_once_the_build_is_late_and_withdrawn_if_that_fails() {
    let mut world = at_rest();
    let before = world.showing;
    world.edit_code(Some(Flaw::Build), Change::SaveFinished);
    world.tick();
    let preview = |world: &World| world.running.iter().position(|build| build.program.tier == Tier::Preview);
    assert_eq!(preview(&world), None);
    world.wait(PREVIEW_AFTER);
    world.end_build(preview(&world).unwrap());
    assert_eq!(world.preview.unwrap().plan.text.edit, 1);
    assert_eq!(world.activity, Activity::Compiling);
    world.end_build(0);
    assert_eq!((world.preview, world.showing), (None, before));
}

#[test]
fn ten_keys_a_second_run_one_build_at_a_time_and_a_pause_starts_the_newest() {
    let mut world = at_rest();
    for key in 0..600 {
        world.type_outside(None);
        world.tick();
        world.wait(Duration::from_millis(100));
        assert_eq!(world.running_ahead.len(), 1);
        if key % 3 == 1 {
            world.end_build_ahead();
        }
    }
    world.type_outside(None);
    world.tick();
    world.wait(TYPING_PAUSE);
    assert_eq!(world.running_ahead[1..], [world.linked.unwrap()]);
    assert_eq!((world.parses, world.showing.unwrap().plan.text.edit), (1, 0));
}
