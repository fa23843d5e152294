//! This module turns a surface shader into forward passes, as Unity's generator does. `options` reads its `#pragma`,
//! `passes` sets their state, and `stages` writes the vertex and fragment functions, with `input` and `lighting`.

mod input;
mod lighting;
mod options;
mod passes;
mod stages;

pub use options::Surface;
pub use passes::PassKind;
