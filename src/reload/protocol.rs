//! The events that the state machine hears, and the actions that it asks for.
//!
//! Its driver passes on all that has happened, then sends [`Event::Tick`], then the news of builds, and
//! [`Event::Idle`] last. It answers `Read`, `Parse`, `Plan`, `PlanAhead` and `BuildAhead` before it sends anything
//! else. News of a build may come at any time, however late.

use super::status::{Activity, ShownSave};
use crate::compile::Tier;

/// The things that the machine keeps and hands on without looking inside them.
pub trait Payloads {
    /// This is a text as it was read.
    type Source;
    /// This is a text once it is parsed, whether it is good or not.
    type Text: Clone;
    type Plan: Clone;
    type Program: Clone;
    type Problem: Clone + PartialEq;

    fn is_error(problem: &Self::Problem) -> bool;
}

/// Names one plan of one revision. A newer text, or a later plan of the same text, compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlanId {
    pub revision: u64,
    /// This is 0 until the revision is planned, and grows whenever it is planned again.
    pub plan: u64,
}

/// A reason to read the effect's files again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// A file is being written, and an event that ends the save may follow.
    SaveStarted,
    SaveFinished,
    /// A folder on the way to the files has changed, or events were lost.
    FolderChanged,
    /// The editor's unsaved text has changed.
    Typed,
    /// The picture has a size that the text may not hold.
    Resized,
    /// The user chose another backdrop, or a file may have changed before it was watched.
    Unknown,
}

pub enum Event<P: Payloads> {
    Changed(Change),
    /// The user's values have changed, and some of them may be compiled in.
    ValuesChanged,
    /// Starts whatever is due. The driver also sends this at the machine's deadline.
    Tick,
    /// The driver has nothing more to tell, so the problems and the activity can be published.
    Idle,
    /// Answers [`Action::Read`] when the files still hold the known text.
    TextUnchanged,
    /// Answers [`Action::Read`] with another text, and with a guess at its program if one could be made.
    TextRead {
        source: P::Source,
        guess: Option<P::Program>,
    },
    /// Answers [`Action::Parse`].
    Parsed {
        revision: u64,
        text: P::Text,
        can_be_planned: bool,
        problems: Vec<P::Problem>,
    },
    /// Answers [`Action::Plan`].
    Planned {
        revision: u64,
        outcome: PlanOutcome<P>,
    },
    Build(PlanId, BuildNews<P>),
    Ahead(AheadEvent<P>),
}

/// News of the text that an outside editor holds, which is built ahead of its save and never shown.
pub enum AheadEvent<P: Payloads> {
    Typed,
    /// Answers [`Action::PlanAhead`]. There is no plan if the text is broken, or if nothing is unsaved.
    Planned(Option<P::Plan>),
    /// Answers [`Action::BuildAhead`] when one build has started.
    BuildStarted,
    /// Answers [`Action::BuildAhead`] when each of the plan's builds has started before.
    NothingToBuild,
    BuildEnded,
}

pub enum PlanOutcome<P: Payloads> {
    /// The plan that the revision has still suits the user's values and the files that it loads.
    Kept,
    New(P::Plan),
    Failed(P::Problem),
}

pub enum BuildNews<P: Payloads> {
    /// No program can be had without waiting for the driver.
    Compiling,
    /// This program can stand in until the driver is done.
    Previewed(P::Program),
    /// A program is ready. Its problems are those of the files that it loads.
    Built {
        tier: Tier,
        program: P::Program,
        problems: Vec<P::Problem>,
    },
    Failed(P::Problem),
    /// Every tier of the plan has been built.
    Finished,
}

/// How much of a plan to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildAim {
    /// The user is waiting, so whichever tier comes soonest will do. Once it `is_late`, a preview is wanted
    /// whatever was predicted of the build.
    FirstPicture { is_late: bool },
    /// The plan shows, and spare time goes to the tiers up to this one.
    ImproveTo(Tier),
}

pub enum Action<P: Payloads> {
    /// Reads the files and compares them with `known`. If they differ from the text of `guess_from` only in floats,
    /// the answer can carry a guess.
    Read {
        known: Option<P::Text>,
        guess_from: Option<P::Program>,
    },
    Parse {
        revision: u64,
        source: P::Source,
    },
    /// Plans the text for the user's present values, unless `current` still suits them.
    Plan {
        revision: u64,
        text: P::Text,
        current: Option<P::Plan>,
    },
    /// Works on this plan in place of any other.
    Build {
        id: PlanId,
        plan: P::Plan,
        aim: BuildAim,
    },
    StopBuilding,
    /// Reads, parses and plans the outside editor's text.
    PlanAhead,
    /// Starts one of the exact builds that this plan lacks.
    BuildAhead(P::Plan),
    /// The user saved, so whatever has failed outside the machine is to be tried again.
    Retry,
    Show {
        program: P::Program,
        save: Option<ShownSave>,
    },
    /// This may be drawn in place of what shows, until the next `Show`, `OfferPreview` or `WithdrawPreview`.
    OfferPreview {
        program: P::Program,
        save: Option<ShownSave>,
    },
    /// The text of the preview has failed to build, so the last program that was shown is the newest again.
    WithdrawPreview,
    /// These are all the problems of the newest text.
    ReportProblems(Vec<P::Problem>),
    ReportActivity(Activity),
}
