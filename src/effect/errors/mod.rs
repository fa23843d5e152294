//! Turns naga's errors into messages that name the user's mistake and say how to mend it.

pub mod advice;
pub mod explain;
mod mistakes;
