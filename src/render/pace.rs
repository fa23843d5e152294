//! This module says how a frame relates to the one before it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pace {
    /// The frame is a new one.
    Advance,
    /// The frame is a new one that nobody will see, so only what later frames depend on is drawn.
    StateOnly,
    /// The frame is the last one with other values, size or code. State stays where it is.
    Redraw,
}
