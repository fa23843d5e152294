//! One numbered text of an effect, with all that has been made of it.

use std::time::Instant;

use super::protocol::{Payloads, PlanId, PlanOutcome};
use crate::compile::Tier;

pub enum TextState<P: Payloads> {
    Unparsed(P::Source),
    /// The driver has the source, and is about to answer.
    Parsing,
    Good(P::Text),
    Broken(P::Text),
}

/// The best program of a revision so far.
pub struct BestBuild<P: Payloads> {
    pub id: PlanId,
    pub tier: Tier,
    pub program: P::Program,
}

pub struct Revision<P: Payloads> {
    /// This is its number, with that of its present plan.
    pub id: PlanId,
    pub text: TextState<P>,
    pub plan: Option<P::Plan>,
    /// This is true when the user's values or the loaded files may have changed since it was read or planned.
    pub is_outdated: bool,
    /// This is true when its present plan could not be made, loaded or built.
    pub has_failed: bool,
    /// This is true once its present plan has had to wait for the driver.
    pub has_compiled: bool,
    /// This is true once every tier of its present plan is built.
    pub is_finished: bool,
    pub best: Option<BestBuild<P>>,
    /// This is when the save was seen, until a program has shown it.
    pub saved_at: Option<Instant>,
    pub text_problems: Vec<P::Problem>,
    /// These came from planning, loading or building. They stand until a later attempt has ended.
    pub build_problems: Vec<P::Problem>,
}

impl<P: Payloads> Revision<P> {
    pub fn new(number: u64, source: P::Source, saved_at: Instant) -> Self {
        Self {
            id: PlanId { revision: number, plan: 0 },
            text: TextState::Unparsed(source),
            plan: None,
            is_outdated: false,
            has_failed: false,
            has_compiled: false,
            is_finished: false,
            best: None,
            saved_at: Some(saved_at),
            text_problems: Vec::new(),
            build_problems: Vec::new(),
        }
    }

    pub fn parsed_text(&self) -> Option<&P::Text> {
        match &self.text {
            TextState::Good(text) | TextState::Broken(text) => Some(text),
            TextState::Unparsed(_) | TextState::Parsing => None,
        }
    }

    /// Hands over the source to be parsed, if that is still to be done.
    pub fn take_source(&mut self) -> Option<P::Source> {
        match std::mem::replace(&mut self.text, TextState::Parsing) {
            TextState::Unparsed(source) => Some(source),
            other => {
                self.text = other;
                None
            }
        }
    }

    /// Returns whether it may yet give a picture. One that has failed gets another chance with other values.
    pub fn is_viable(&self) -> bool {
        !matches!(self.text, TextState::Broken(_)) && (!self.has_failed || self.is_outdated)
    }

    /// Returns the tier that shows of its present plan.
    pub fn shown_tier(&self) -> Option<Tier> {
        self.best.as_ref().filter(|best| best.id == self.id).map(|best| best.tier)
    }

    pub fn take_plan(&mut self, outcome: PlanOutcome<P>) {
        self.is_outdated = false;
        match outcome {
            PlanOutcome::Kept => {
                // A save that changed nothing is no reload.
                if self.shown_tier().is_some() {
                    self.saved_at = None;
                }
            }
            PlanOutcome::New(plan) => self.replace_plan(Some(plan)),
            PlanOutcome::Failed(problem) => {
                self.replace_plan(None);
                self.fail(problem);
            }
        }
    }

    fn replace_plan(&mut self, plan: Option<P::Plan>) {
        self.id.plan += 1;
        self.plan = plan;
        self.has_failed = false;
        self.has_compiled = false;
        self.is_finished = false;
    }

    pub fn fail(&mut self, problem: P::Problem) {
        self.has_failed = true;
        self.build_problems = vec![problem];
    }

    /// Drops a plan that led to an error, so that it is made, loaded and built afresh.
    pub fn retry(&mut self) {
        if self.build_problems.iter().any(P::is_error) {
            self.plan = None;
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = &P::Problem> {
        self.build_problems.iter().chain(&self.text_problems)
    }
}
