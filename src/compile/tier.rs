//! The tiers in which a program can be built. This is the one list of them, and their order.

use crate::pipeline::Variant;

/// A later tier replaces an earlier one on screen, and never the other way round. A program has the lowest tier of
/// its pipelines. `builder.rs` decides which to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// An interpreter runs the code that the driver is still compiling (`previewer.rs`). It is slow to run, and is no
    /// proof that the code builds.
    Preview,
    /// The program of the last text is given new floats, before the new text is parsed (`guess.rs`).
    Guessed,
    /// The pipeline reads its numbers from a buffer, so it serves every edit that changes only those.
    Lifted,
    /// The pipeline holds just what the source says, and is the fastest to run.
    Exact,
}

impl Tier {
    pub(super) fn of(variant: &Variant) -> Self {
        match variant {
            Variant { interpreted: Some(_), .. } => Self::Preview,
            Variant { numbers: Some(_), .. } => Self::Lifted,
            _ => Self::Exact,
        }
    }
}
