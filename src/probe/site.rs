//! This module names the places in a shader at which a probe records, and what a user can ask a probe for.

use std::path::PathBuf;

use crate::diagnostic::Place;
use crate::effect::ValuePart;

/// What a probe is built to do.
#[derive(Clone, Debug, PartialEq)]
pub enum ProbeGoal {
    /// It logs every value at one pixel.
    Log,
    /// It paints the last value that a variable had at each pixel.
    Paint(ProbedVariable),
    /// It paints the iterations of all loops at each pixel.
    PaintRounds,
}

/// A value, named in a way that outlasts most edits.
#[derive(Clone, Debug, PartialEq)]
pub struct ProbedVariable {
    pub file: PathBuf,
    pub line: usize,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SiteRole {
    Argument,
    /// The site is a `let`, a `var`, an assignment or a `return`.
    Value,
    Call,
    Discard,
    /// The site is the start of a loop's body.
    Round,
    /// The site is just after a loop.
    Leave,
    /// The site is any other statement, which is logged only to show that it ran.
    Step,
}

/// A statement or an argument at which a probe records.
#[derive(Clone, Debug)]
pub struct Site {
    /// This is in the user's own file, also for a dialect.
    pub place: Place,
    pub role: SiteRole,
    pub name: String,
    /// These are the scalars and vectors that its value consists of.
    pub parts: Vec<ValuePart>,
}

impl Site {
    pub fn variable(&self, part: usize) -> ProbedVariable {
        let name = format!("{}{}", self.name, self.parts[part].suffix);
        ProbedVariable { file: self.place.file.path.clone(), line: self.place.line(), name }
    }

    /// Returns how many entries the site logs each time that it runs. One without a value still logs that it ran.
    pub(super) fn entries(&self) -> usize {
        self.parts.len().max(1)
    }
}

/// One part of one site's value, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SitePart {
    pub site: usize,
    pub part: usize,
}
