//! The loop guard makes every loop of a shader end, and makes the shader tell when one had to be cut short.
//!
//! An invocation counts its iterations against a budget that it reads from a buffer, the *report*. One that runs out
//! writes a [`Verdict`] there and zeroes the budget, as the host can too. The rest of the frame then skips its loops.

mod instrument;
mod loops;
mod report;

pub use instrument::{BudgetSource, GuardOptions, Guarded, guard};
pub use loops::{counted_when_lifted, survey};
pub use report::{Cause, MAX_LOOP_BUDGET, REPORT_BINDING, REPORT_BYTES, ReportWord, Verdict};
