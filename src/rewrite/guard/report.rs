//! This module lays out the report: the words that a guarded shader and the host share.

pub const REPORT_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 2 };
pub const REPORT_BYTES: usize = 12;
/// A shader takes any larger budget for this one. Its 32-bit count must be able to pass the budget without wrapping.
/// It must be far from `i32::MAX`: Mesa 26's compiler never finishes a loop whose count may be just that.
pub const MAX_LOOP_BUDGET: u32 = 3 << 30;

/// A verdict's word holds its cause, then a bit for a fragment stage, then the culprit's number from 1.
pub(super) const CAUSE_SHIFT: u32 = 28;
pub(super) const FRAGMENT_BIT: u32 = 1 << 27;

#[derive(Clone, Copy)]
pub enum ReportWord {
    Budget,
    /// This is not zero once the shader runs, which some drivers do only after compiling it at its first draw.
    Begun,
    /// This is not zero once a loop was cut short.
    Verdict,
}

/// Why a loop was cut short. Where invocations differ, the report keeps the cause that is listed last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The budget had been zeroed.
    Stopped = 1,
    /// The driver ended the loop, at a limit of its own.
    DriverCap,
    OutOfBudget,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub cause: Cause,
    /// The verdict came from a fragment stage.
    pub is_fragment: bool,
    /// This is the index in [`super::survey`] of the loop that took most of the iterations.
    pub culprit: Option<usize>,
}

impl Verdict {
    /// Returns the word with which a fragment stage reports `cause` and blames no loop.
    pub fn word_of_fragment(cause: Cause) -> u32 {
        (cause as u32) << CAUSE_SHIFT | FRAGMENT_BIT
    }

    /// Returns `None` for the word of a shader whose loops all ran to their ends.
    pub fn decode(word: u32) -> Option<Self> {
        let causes = [Cause::Stopped, Cause::DriverCap, Cause::OutOfBudget];
        let culprit_number = (word & (FRAGMENT_BIT - 1)) as usize;
        Some(Self {
            cause: causes.into_iter().find(|&cause| cause as u32 == word >> CAUSE_SHIFT)?,
            is_fragment: word & FRAGMENT_BIT != 0,
            culprit: culprit_number.checked_sub(1),
        })
    }
}
