//! This module names what the player tries to draw, and why it may have stopped trying.

use std::sync::Arc;

use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::params::Values;
use crate::pipeline::Plan;

/// This is code with its values, since a slider can make a loop endless too. Keys are not applied to them yet.
#[derive(Clone)]
pub struct Version {
    pub program: Arc<Program>,
    pub values: Values,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.values == other.values
    }
}

/// A failed frame is tried again once any of this changes.
#[derive(Clone, PartialEq)]
pub struct Attempt {
    pub version: Version,
    pub size: [u32; 2],
    pub retries: u64,
    pub host_layout: u64,
}

pub enum SuspensionCause {
    /// The suspension also ends when time is set back.
    Failed(Attempt),
    /// The suspension lasts until the text changes.
    LostDevice(Arc<Plan>),
}

pub struct Suspension {
    pub cause: SuspensionCause,
    pub problem: Diagnostic,
}

impl Suspension {
    pub fn holds_for(&self, newest: &Attempt) -> bool {
        match &self.cause {
            SuspensionCause::Failed(failed) => failed == newest,
            SuspensionCause::LostDevice(plan) => plan.effect.source.same_as(&newest.version.program.effect.source),
        }
    }
}
