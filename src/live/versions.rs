//! Takes each good version of an effect to the screen: loads its files, builds it, then improves it.
//!
//! The frame thread only ever swaps in a whole program, and the newest version always wins.

use std::sync::Arc;
use std::time::Instant;

use crate::assets::Order;
use crate::compile::{AssetLoader, Builder, Plan, Program};
use crate::diagnostic::Diagnostic;
use crate::effect::Effect;
use crate::gpu::{Assets, Gpu};
use crate::params::UserValues;

/// The most that a reload had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Cached,
    Patched,
    Drafted,
    Compiled,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cached => "nothing to build",
            Self::Patched => "numbers patched",
            Self::Drafted => "draft compiled",
            Self::Compiled => "compiled",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The picture is older than the file.
    Compiling,
    /// The picture is current, but drawn by a draft while the exact build is under way.
    Drafting,
    /// The picture is current; builds that make it faster to run or to edit are under way.
    Optimising,
    Idle,
}

/// A program to swap in. If a save led to it, with how, and when the save was seen.
pub type Ready = (Program, Option<(Step, Instant)>);

struct Wanted {
    plan: Arc<Plan>,
    saved_at: Option<Instant>,
    has_compiled: bool,
}

struct Showing {
    plan: Arc<Plan>,
    assets: Assets,
    is_exact: bool,
    has_draft: bool,
}

pub struct Versions {
    gpu: Gpu,
    pub builder: Builder,
    pub asset_loader: AssetLoader,
    /// The newest that could be planned, whatever has become of it.
    newest: Option<Arc<Plan>>,
    wanted: Option<Wanted>,
    showing: Option<Showing>,
    /// What went wrong with the newest, after it was read.
    pub problems: Vec<Diagnostic>,
}

impl Versions {
    pub fn new(gpu: Gpu, builder: Builder, asset_loader: AssetLoader) -> Self {
        Self { gpu, builder, asset_loader, newest: None, wanted: None, showing: None, problems: Vec::new() }
    }

    pub fn newest(&self) -> Option<&Plan> {
        self.newest.as_deref()
    }

    /// Starts on a new text.
    pub fn want(&mut self, effect: Arc<Effect>, user_values: &UserValues, saved_at: Option<Instant>) {
        let mut user_values = user_values.clone();
        user_values.adopt(&effect);
        // With the defaults only: a tweak that is past a limit must leave a panel to take it back in.
        let planned = self.gpu.limits.check(&effect, &UserValues::default().values(&effect), [1, 1], 0);
        let planned = planned.and_then(|()| Plan::new(effect.clone(), user_values.values(&effect), self.gpu.driver));
        self.problems = planned.as_ref().err().cloned().into_iter().collect();
        if let Ok(plan) = planned.map(Arc::new) {
            self.wanted = Some(Wanted { plan: plan.clone(), saved_at, has_compiled: false });
            self.newest = Some(plan);
        }
    }

    /// A program for a text that is still to be read, if it is the showing one with another number.
    pub fn foresee(&mut self, text: &str) -> Option<Program> {
        let showing = self.showing.as_mut().filter(|_| self.wanted.is_none() && self.problems.is_empty())?;
        self.builder.foresee(&showing.plan, text, &showing.assets)
    }

    /// Plans the newest text again if its compiled-in values have changed, and returns whether they have.
    pub fn follow_user_values(&mut self, user_values: &UserValues) -> bool {
        let Some(plan) = self.newest.clone() else { return false };
        let mut adopted = user_values.clone();
        adopted.adopt(&plan.effect);
        let changed = !plan.suits(&adopted.values(&plan.effect));
        if changed {
            self.want(plan.effect.clone(), user_values, self.wanted.as_ref().and_then(|wanted| wanted.saved_at));
        }
        changed
    }

    /// Plans the newest text again if a file that it loads has changed.
    pub fn follow_files(&mut self, user_values: &UserValues, saved_at: Instant) {
        if let Some(plan) = self.newest.clone().filter(|plan| Order::all(&plan.effect, &plan.values) != plan.orders) {
            self.want(plan.effect.clone(), user_values, Some(saved_at));
        }
    }

    /// The wanted version if it is ready, or the exact build of the showing one. Starts what they still need.
    pub fn advance(&mut self) -> Option<Ready> {
        if let Some(wanted) = self.wanted.take() {
            return self.complete(wanted).map_err(|problem| self.problems = vec![problem]).ok()?;
        }
        let showing = self.showing.as_mut().filter(|showing| !showing.is_exact)?;
        let program = self.builder.assemble(&showing.plan, &showing.assets).ok()?.filter(Program::is_exact)?;
        (showing.is_exact, showing.has_draft) = (true, false);
        Some((program, None))
    }

    fn complete(&mut self, mut wanted: Wanted) -> Result<Option<Ready>, Diagnostic> {
        if let Some((assets, problems)) = self.asset_loader.gather(&wanted.plan.orders)? {
            self.problems = problems;
            if let Some(program) = self.builder.assemble(&wanted.plan, &assets)? {
                let (is_exact, has_draft) = (program.is_exact(), program.has_draft());
                let step = match wanted.has_compiled {
                    true if has_draft => Step::Drafted,
                    true => Step::Compiled,
                    false if is_exact => Step::Cached,
                    false => Step::Patched,
                };
                self.showing = Some(Showing { plan: wanted.plan, assets, is_exact, has_draft });
                return Ok(Some((program, wanted.saved_at.map(|saved_at| (step, saved_at)))));
            }
            wanted.has_compiled = true;
        }
        self.wanted = Some(wanted);
        Ok(None)
    }

    /// Uses spare time on the showing version. Its exact build waits until edits have `settled`.
    pub fn improve(&mut self, settled: bool) -> Activity {
        match &self.showing {
            _ if self.wanted.is_some() => Activity::Compiling,
            Some(showing) if self.builder.improve(&showing.plan, &showing.assets, settled) => {
                if showing.has_draft {
                    Activity::Drafting
                } else {
                    Activity::Optimising
                }
            }
            _ => Activity::Idle,
        }
    }
}
